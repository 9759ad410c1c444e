//! Takes each object through what kubectl and the server would do, and puts their errors on their keys.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::layout::{key_at, line_at, value_at, word_after};
use super::memory::{Memo, Parsed, Placed};
use super::verdict::Verdict;
use super::{Fix, MAX_DIAGNOSTICS, Review, Severity, fragment, misfit, nearest};
use crate::api::{self, ApiError, Cause, Kind, kinds};
use crate::manifest::json::Json;
use crate::manifest::text::quote;
use crate::manifest::yaml::Mark;
use crate::words::{marked, say, say_with};

/// A document, or an item of a List.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub value: &'a Value,
    pub marks: &'a Mark,
}

/// A valid object in the text.
pub struct Object<'a> {
    pub verdict: Rc<Verdict>,
    pub marks: &'a Mark,
    /// The part of the text whose start its marks count from.
    pub part: &'a Range<usize>,
}

/// The file name in kubectl's messages.
const SOURCE: &str = "STDIN";

/// A part of the server's message, and what it means. The first that matches is used.
const MEANINGS: [(&str, &str); 16] = [
    ("does not match template", marked("The pods must carry every label that `spec.selector` asks for.")),
    (
        "immutable",
        marked("This cannot change once the object exists. Delete the object first, or give this one another name."),
    ),
    (
        "may not change",
        marked("This cannot change once the object exists. Delete the object first, or give this one another name."),
    ),
    (
        "RFC 1123",
        marked("This name may hold only lower-case letters, digits and `-`, and cannot start or end with `-`."),
    ),
    (
        "DNS-1035",
        marked("A Service's name may hold only lower-case letters, digits and `-`, and starts with a letter."),
    ),
    (
        "a valid label",
        marked("A label's value may hold only letters, digits, `-`, `_` and `.`. Other text belongs in an annotation."),
    ),
    (
        "name part",
        marked("This key may hold only letters, digits, `-`, `_` and `.`, after an optional `example.com/`."),
    ),
    ("at least one letter", marked("In quotes, a port is a name. Write a port's number without them.")),
    ("percent string", marked("Write a whole number without quotes, or a whole percentage such as `25%`.")),
    ("is 0", marked("With no extra pod allowed and none allowed to be missing, a rollout could never start.")),
    ("a handler type", marked("Say how to check: `httpGet`, `tcpSocket`, `exec` or `grpc`.")),
    ("(octal)", marked("A file mode needs its leading zero, as in `0644`.")),
    ("Not found", marked("No valid entry under `volumes` has this name.")),
    ("Duplicate value", marked("An earlier item has the same value.")),
    ("limit of", marked("A container cannot request more than its limit.")),
    ("fractional byte", marked("A small `m` means thousandths of a byte. For megabytes, write `Mi` or `M`.")),
];

pub fn examine<'a>(
    review: &mut Review,
    (part, Parsed { value, marks, .. }): &'a Placed,
    verdicts: &mut Memo<Rc<Verdict>>,
    objects: &mut Vec<Object<'a>>,
) {
    let repeated = repeats(marks);
    if repeated.iter().any(|key| key.name == "kind") {
        let start = line_at(review.text, repeated[0].range.start).start;
        let explanation =
            say("A second object starts here with no `---` before it. kubectl would silently mix the two.");
        review.remark(Severity::Warning, &repeated[0].range, explanation).fix =
            Fix::new(say("Insert ---"), &(start..start), "---\n");
        return;
    }
    warn_of_repeats(review, marks);
    if let Some(message) = api::header_error(SOURCE, value) {
        let is_fragment = fragment::is_fragment(value);
        let explanation = match is_fragment {
            true => {
                say("This is a piece of a manifest. It has to go into a whole one, which has `apiVersion` and `kind`.")
            }
            false => say("Every object starts with `apiVersion` and `kind`, spelt just so and not indented."),
        };
        review.error(&key_at(marks, ""), explanation, &message).is_fragment = is_fragment;
        return;
    }
    let mut examine_item = |value: &Rc<Value>, marks: &'a Mark| {
        let written = Written { value, marks };
        match Kind::of(value["apiVersion"].text(), value["kind"].text()) {
            _ if review.is_full() => {}
            None => unknown_kind(review, written),
            Some(kind) => {
                let verdict = verdicts.judge(kind, value, review.cluster, review.namespace);
                explain_verdict(review, written, &verdict);
                if verdict.misfits.is_empty() && verdict.causes.is_empty() {
                    objects.push(Object { verdict, marks, part });
                }
            }
        }
    };
    if !value["items"].is_array() {
        return examine_item(value, marks);
    }
    let list = marks.children.iter().rfind(|child| child.name == "items");
    for (item, marks) in
        api::list_items(Value::clone(value)).into_iter().zip(list.map_or(&[][..], |list| &list.children))
    {
        examine_item(&Rc::new(item), marks);
    }
}

/// The second and later marks of keys that are written more than once.
fn repeats(mark: &Mark) -> Vec<&Mark> {
    let mut seen = FxHashSet::default();
    mark.children.iter().filter(|child| child.name != "<<" && !seen.insert(child.name.as_str())).collect()
}

fn warn_of_repeats(review: &mut Review, mark: &Mark) {
    for key in repeats(mark) {
        if !review.is_full() {
            review.remark(
                Severity::Warning,
                &key.range,
                &say_with("`{}` is written twice, and only the last one counts.", &[&key.name]),
            );
        }
    }
    mark.children.iter().for_each(|child| warn_of_repeats(review, child));
}

fn explain_verdict(review: &mut Review, document: Written, verdict: &Verdict) {
    let Verdict { kind, misfits, causes, warnings, .. } = verdict;
    for misfit in misfits {
        if !review.is_full() {
            misfit::explain(review, document, misfit);
        }
    }
    // What a misfit left missing is not a second mistake.
    let is_echo = |cause: &Cause| {
        ["Required value", "Not found", ": 0:", ": null:", "elector"].iter().any(|sign| cause.detail.contains(sign))
    };
    for cause in causes.iter().filter(|cause| misfits.is_empty() || !is_echo(cause)) {
        if !review.is_full() {
            explain_cause(
                review,
                document.marks,
                cause,
                &ApiError::invalid(kind, verdict.name(), vec![cause.clone()]).to_string(),
            );
        }
    }
    for warning in warnings.iter().take(MAX_DIAGNOSTICS).filter(|_| causes.is_empty()) {
        let (path, detail) = warning.split_once(": ").unwrap_or(("kind", warning));
        review.remark(Severity::Warning, &key_at(document.marks, path), &meaning(detail)).message =
            format!("Warning: {warning}");
    }
}

fn unknown_kind(review: &mut Review, document: Written) {
    let (api_version, name) = (document.value["apiVersion"].text(), document.value["kind"].text());
    let message = api::recognise(SOURCE, document.value).err().unwrap_or_default();
    let names: Vec<&str> = kinds::ALL.iter().map(|kind| kind.kind).collect();
    // A group with a domain of its own is an add-on's, even if the kind's name is also a built-in one.
    let is_add_on = api_version.contains('.') && !api_version.contains(".k8s.io/");
    let (key, written, meant, explanation) = match nearest(name, &names).and_then(Kind::named).filter(|_| !is_add_on) {
        Some(kind) if kind.kind == name => (
            "apiVersion",
            api_version,
            kind.api_version(),
            say_with("Kubernetes 1.34 serves {} as `{}`.", &[&name, &kind.api_version()]),
        ),
        Some(kind) => (
            "kind",
            name,
            kind.kind.to_owned(),
            say_with("There is no kind `{}`. Did you mean `{}`?", &[&name, &kind.kind]),
        ),
        None => (
            "kind",
            "",
            String::new(),
            say_with(
                "{} is not built into Kubernetes, and this cluster has no add-ons. Apply goes on without it.",
                &[&name],
            ),
        ),
    };
    let fix = value_at(review.text, document.marks, key, written).and_then(|range| Fix::change_to(&range, &meant));
    review.error(&key_at(document.marks, key), &explanation, &message).fix = fix.filter(|_| !meant.is_empty());
}

fn explain_cause(review: &mut Review, marks: &Mark, cause: &Cause, message: &str) {
    let path = [
        (".template.labels", ".template.metadata.labels"),
        (".template.annotations", ".template.metadata.annotations"),
        ("clusterIPs[0]", "clusterIP"),
    ]
    .iter()
    .fold(cause.field.clone(), |path, (servers, written)| path.replace(servers, written));
    let mut explanation = meaning(&cause.detail);
    let mut fix = None;
    if cause.detail == "Required value" {
        explanation = say_with("`{}` is missing here.", &[&path.rsplit('.').next().unwrap_or_default()]);
    } else if let Some((shown, supported)) = cause.detail.split_once(": supported values: ") {
        let choices: Vec<&str> = supported.split(", ").map(|choice| choice.trim_matches('"')).collect();
        let written = shown.split('"').nth(1).unwrap_or_default();
        explanation = say_with("This must be `{}`.", &[&choices.join(say("` or `"))]);
        fix = nearest(written, &choices)
            .and_then(|meant| Fix::change_to(&value_at(review.text, marks, &path, written)?, meant));
    } else if cause.detail.contains("at least one letter") || cause.detail.contains("percent string") {
        let word = word_after(review.text, &key_at(marks, &path));
        let bare = review.text[word.clone()].trim_matches(['"', '\'']);
        fix = Fix::new(say("Remove the quotes"), &word, bare).filter(|_| bare.parse::<i32>().is_ok());
    }
    review.error(&culprit(review.text, marks, &path, &cause.detail), &explanation, message).fix = fix;
}

/// The server names only the map when one label in it is wrong.
fn culprit(text: &str, marks: &Mark, path: &str, detail: &str) -> Range<usize> {
    let shown = detail.strip_prefix("Invalid value: ").unwrap_or_default();
    let value = shown.split('"').nth(1).filter(|value| !value.is_empty() && shown.starts_with('"'));
    let is_shown = |entry: &&Mark| {
        let rest_of_line = text[entry.range.end..].lines().next().unwrap_or_default();
        shown.starts_with(&quote(&entry.name))
            || value.is_some_and(|value| rest_of_line.trim_start_matches([':', ' ', '"', '\'']).starts_with(value))
    };
    let entry = marks.trail(path).pop().and_then(|map| map.children.iter().find(is_shown));
    entry.map_or_else(|| key_at(marks, path), |entry| entry.range.clone())
}

/// Failing a better wording, the server's own reason as a sentence.
fn meaning(detail: &str) -> String {
    if let Some((_, meaning)) = MEANINGS.iter().find(|(sign, _)| detail.contains(sign)) {
        return say(meaning).to_owned();
    }
    let reason = detail.lines().next().unwrap_or_default().split(" (e.g.").next().unwrap_or_default();
    let mut sentence = reason.rsplit(": ").next().unwrap_or_default().to_owned() + ".";
    let starts_with_field =
        sentence.split(' ').next().is_some_and(|word| word.contains(|c: char| c.is_ascii_uppercase()));
    if let Some(first) = sentence.get_mut(..1).filter(|_| !starts_with_field) {
        first.make_ascii_uppercase();
    }
    sentence
}
