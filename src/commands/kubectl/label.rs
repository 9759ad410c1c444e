//! `kubectl label` and `kubectl annotate`.

use super::prelude::*;
use super::resolve::split_changes;
use super::text::pairs;
use crate::api::names;

const USAGE: &str = "TYPE NAME... | TYPE/NAME... KEY=VALUE... KEY-...";
const FLAGS: &str =
    "overwrite list record selector,l= field-selector= all all-namespaces,A resource-version= local @files @write";

pub const VERBS: &[Verb] = &[
    Verb { name: "label", usage: USAGE, summary: "Set or remove labels", flags: FLAGS, run },
    Verb { name: "annotate", usage: USAGE, summary: "Set or remove annotations", flags: FLAGS, run },
];

/// A key, and its value or `None` to remove it.
type Change<'a> = (&'a str, Option<&'a str>);

fn run(call: &mut Call) -> Outcome {
    let args = call.args;
    let is_label = call.verb.name == "label";
    let (noun, field) = if is_label { ("label", "labels") } else { ("annotation", "annotations") };
    let (targets, words) = split_changes(&args.words, noun)?;
    let changes = parse_changes(words, is_label)?;
    if targets.is_empty() && !call.has_files() {
        return Err("one or more resources must be specified as <resource> <name> or <resource>/<name>".into());
    }
    if changes.is_empty() && !args.is_on("list") {
        return Err(format!("at least one {noun} update is required").into());
    }
    for Object { kind, mut document, .. } in call.find(targets)? {
        let before = document["metadata"][field].clone();
        let refusals = refusals(&before, &changes, is_label);
        if !refusals.is_empty() && !args.is_on("overwrite") {
            refusals.into_iter().for_each(|refusal| call.defer(refusal.into()));
            continue;
        }
        let mut after = before.clone();
        for (key, value) in &changes {
            if is_label && value.is_none() && before[key].is_null() {
                call.io.println(&format!("label {} not found.", quote(key)));
            }
            after.put(key, (*value).into());
        }
        let done = match after.entries().count() < before.entries().count() {
            _ if !is_label => "annotated",
            _ if after == before => "not labeled",
            true => "unlabeled",
            false => "labeled",
        };
        let listing = pairs(&after, "=", "\n");
        document.slot("metadata").put(field, crate::manifest::json::omit_empty(after));
        match call.patch(kind, document) {
            Ok(_) if args.is_on("list") && listing.is_empty() => {}
            Ok(_) if args.is_on("list") => call.io.println(&listing),
            Ok(document) => call.report(kind, &document, done)?,
            Err(error) => call.defer(error.into()),
        }
    }
    Ok(())
}

fn parse_changes(words: &[String], is_label: bool) -> Outcome<Vec<Change<'_>>> {
    let mut changes: Vec<Change> = Vec::new();
    for word in words {
        let (key, value) = match word.split_once('=') {
            Some((key, value)) => (key, Some(value)),
            None => (word.strip_suffix('-').unwrap_or(word), None),
        };
        let complaints = names::label_value(value.unwrap_or_default());
        if is_label && !complaints.is_empty() {
            return Err(format!("invalid label value: {}: {}", quote(word), complaints.join(";")).into());
        }
        if changes.iter().any(|(other, earlier)| *other == key && earlier.is_some() != value.is_some()) {
            return Err(match is_label {
                true => "can not both modify and remove a label in the same command".into(),
                false => {
                    format!("can not both modify and remove the following annotation(s) in the same command: {key}")
                        .into()
                }
            });
        }
        changes.push((key, value));
    }
    Ok(changes)
}

/// Why the changes need `--overwrite`, if they do.
fn refusals(present: &Value, changes: &[Change], is_label: bool) -> Vec<String> {
    let mut clashes = Vec::new();
    for (key, value) in changes.iter().filter(|(key, _)| is_label || *key != "kubernetes.io/change-cause") {
        if let Some(old) = present[key].as_str().filter(|old| value.is_some_and(|new| new != *old)) {
            let reason = if is_label { ", and --overwrite is false" } else { "" };
            clashes.push(format!("'{key}' already has a value ({old}){reason}"));
        }
    }
    if is_label || clashes.is_empty() {
        return clashes;
    }
    vec![format!("--overwrite is false but found the following declared annotation(s): {}", clashes.join("; "))]
}
