//! Takes the values of Secrets out of a saved session.
//!
//! A value is found by its place, in a Secret's manifest or a `kubectl` flag, or because the cluster has held it. It is
//! then also replaced wherever else it stands, which catches variables, `--from-file` and `echo | base64`.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use regex_lite::Regex;

use super::{Saved, Session};
use crate::api::{Selector, kinds};
use crate::cluster::Cluster;
use crate::manifest::json::Json;
use crate::manifest::order::sort;
use crate::manifest::text::Seen;

const HIDDEN: &str = "redacted";
const HIDDEN_BASE64: &str = "cmVkYWN0ZWQ=";
/// A shorter one would be part of some value by chance.
const SHORTEST_PIECE: usize = 4;
/// A quoted word, in the shell or in YAML.
const QUOTED: &str = r#""(?:[^"\\]|\\.)*"|'[^']*'"#;

/// Every value that a Secret in the cluster has had when a job ended, in Base64.
#[derive(Default)]
pub struct SecretValues {
    values: Vec<String>,
    seen: Seen,
}

impl SecretValues {
    pub fn note(&mut self, cluster: &Cluster) {
        for secret in cluster.list(kinds::SECRET, None, &Selector::default()) {
            let new = secret["data"].entries().map(|(_, value)| value.text()).filter(|value| !self.seen.repeats(value));
            self.values.extend(new.map(str::to_owned));
        }
    }
}

impl Session {
    /// Replaces the values of Secrets in what this session has saved, and tells whether there were any.
    pub fn hide_secrets(&self, saved: &mut Saved) -> bool {
        let logged = saved.log.iter_mut().filter_map(|entry| entry.text());
        let mut texts: Vec<_> = logged.chain(saved.drafts.iter_mut().map(|(_, text)| text)).collect();
        let originals: Vec<_> = texts.iter().map(|text| (**text).clone()).collect();
        let patterns = Patterns::new();
        let mut values = Values::default();
        let mut latest = SecretValues::default();
        latest.note(self.latest());
        self.secrets.values.iter().chain(&latest.values).for_each(|value| values.add(value, true));
        let held: String = values.all.iter().flat_map(|(value, _)| [value, "\0"]).collect();
        for text in &mut texts {
            let pieces = patterns.pieces(text).filter(|piece| piece.len() >= SHORTEST_PIECE && held.contains(piece));
            pieces.for_each(|piece| values.add(piece, false));
            **text = patterns.hide_by_place(text, &mut values).into();
        }
        // The longest go first, since one value may hold another.
        sort(&mut values.all, &|left, right| right.0.len().cmp(&left.0.len()));
        for text in &mut texts {
            **text = values.all.iter().fold(text.to_string(), |text, value| hide_value(&text, value)).into();
        }
        texts.iter().zip(&originals).any(|(text, original)| **text != *original)
    }
}

/// Each value, plain and in Base64, with what stands for it.
#[derive(Default)]
struct Values {
    all: Vec<(String, &'static str)>,
    seen: Seen,
}

impl Values {
    fn add(&mut self, value: &str, is_base64: bool) {
        let (plain, encoded) = match BASE64.decode(value).ok().filter(|_| is_base64) {
            Some(bytes) => (String::from_utf8_lossy(&bytes).into_owned(), value.to_owned()),
            None => (value.to_owned(), BASE64.encode(value)),
        };
        for (form, stand_in) in [(plain.trim(), HIDDEN), (&encoded, HIDDEN_BASE64)] {
            if !form.is_empty() && !self.seen.repeats(form) {
                self.all.push((form.into(), stand_in));
            }
        }
    }
}

struct Patterns {
    about_secret: Regex,
    /// `data:` or `stringData:` in block style, and in flow style with what its braces hold.
    block: Regex,
    flow: Regex,
    flow_value: Regex,
    flag: Regex,
    piece: Regex,
}

impl Patterns {
    fn new() -> Patterns {
        let regex = |parts: &[&str]| Regex::new(&parts.concat()).expect("the pattern is valid");
        Patterns {
            about_secret: regex(&[r#"kind\\?"?\s*:\s*\\?["']?Secret\b|(?:create|patch)\b[^\n|;]*\ssecrets?\b"#]),
            block: regex(&[r"(?m)^([ \t]*)(data|stringData):[ \t]*(?:#.*)?\r?\n"]),
            flow: regex(&[r#"\b(data|stringData)["']?\s*:\s*\{((?:"#, QUOTED, r"|[^}])*)"]),
            flow_value: regex(&[r":\s*(", QUOTED, r"|[^,\s]+)"]),
            flag: regex(&[
                r#"--(?:from-literal[= ](?:'[^'=]*=([^']*)|"[^"=]*=([^"]*)|[^\s=]*=((?:"#,
                QUOTED,
                r"|\\.|[^\s;|&])+))|docker-password[= ]((?:",
                QUOTED,
                r"|\\.|[^\s;|&])+))",
            ]),
            piece: regex(&[
                r"(?m)(?:(?:^|[;&]|\bexport) *\w+=|\b(?:echo(?: -n)?|printf(?: %s)?) )(",
                QUOTED,
                r"|[^\s;|&>)]+)|\A(\S+)\s*\z",
            ]),
        }
    }

    /// What the shell may have built a value from: a variable's value, an echoed word, or a file of one word.
    fn pieces<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        self.piece.captures_iter(text).filter_map(|found| found.get(1).or(found.get(2))).map(|at| unquoted(at.as_str()))
    }

    fn hide_by_place(&self, text: &str, values: &mut Values) -> String {
        let mut hidden = String::new();
        for document in text.split_inclusive("\n---") {
            let mut done = 0;
            for (place, is_base64) in self.places(document) {
                let word = &document[place.clone()];
                let value = unquoted(word);
                // What the shell works out is no value yet. The cluster's copy finds where that came from.
                let is_expanded = value.starts_with("$(") || (word.starts_with(['$', '"']) && is_variable(value));
                if place.start >= done && !value.is_empty() && !is_expanded {
                    values.add(value, is_base64);
                    let start = place.start + word.find(value).unwrap_or(0);
                    hidden.extend([&document[done..start], if is_base64 { HIDDEN_BASE64 } else { HIDDEN }]);
                    done = start + value.len();
                }
            }
            hidden += &document[done..];
        }
        hidden
    }

    /// Where a document or script has values of Secrets, in order, and whether each is in Base64.
    fn places(&self, document: &str) -> Vec<(Range<usize>, bool)> {
        let mut places = Vec::new();
        if !self.about_secret.is_match(document) {
            return places;
        }
        for found in self.block.captures_iter(document) {
            let start = found.get(0).map_or(0, |heading| heading.end());
            let values = block_values(&document[start..], found[1].len());
            places.extend(values.into_iter().map(|at| (start + at.start..start + at.end, &found[2] == "data")));
        }
        for found in self.flow.captures_iter(document) {
            let start = found.get(2).map_or(0, |pairs| pairs.start());
            let values = self.flow_value.captures_iter(&found[2]).filter_map(|pair| pair.get(1));
            places.extend(values.map(|at| (start + at.start()..start + at.end(), &found[1] == "data")));
        }
        for found in self.flag.captures_iter(document) {
            places.extend(found.iter().skip(1).flatten().map(|value| (value.range(), false)));
        }
        sort(&mut places, &|left, right| left.0.start.cmp(&right.0.start));
        places
    }
}

/// What a value's quotes hold, if nothing but a comment follows them.
fn unquoted(word: &str) -> &str {
    let inner = |quote: char| word.strip_prefix(quote)?.rsplit_once(quote);
    match inner('"').or(inner('\'')) {
        Some((value, rest)) if rest.is_empty() || rest.starts_with(" #") => value,
        _ => word,
    }
}

fn is_variable(word: &str) -> bool {
    let name = word.strip_prefix('$').unwrap_or("!").trim_matches(['{', '}']);
    name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
}

/// The values of a block mapping that is indented by more than `indent`. One may span several lines.
fn block_values(text: &str, indent: usize) -> Vec<Range<usize>> {
    let (mut values, mut start, mut key_indent) = (Vec::<Range<usize>>::new(), 0, None);
    for line in text.split_inclusive('\n') {
        let (content, line_start) = (line.trim(), start);
        let (depth, end) = (line.len() - line.trim_start().len(), start + line.trim_end().len());
        start += line.len();
        if content.is_empty() || (content.starts_with('#') && key_indent.is_none_or(|keys| depth <= keys)) {
            continue;
        } else if depth <= indent {
            break;
        }
        match values.last_mut() {
            Some(value) if depth > *key_indent.get_or_insert(depth) => {
                *value = if value.start == value.end { line_start + depth } else { value.start }..end;
            }
            _ => {
                key_indent.get_or_insert(depth);
                let value = content.split_once(':').map_or(content, |(_, value)| value.trim_start());
                values.push(end - value.len()..end);
            }
        }
    }
    values
}

/// A plain word or a small number may also be an image or a port, so it goes only where it is given as a value.
fn hide_value(text: &str, (value, stand_in): &(String, &str)) -> String {
    let is_common = value.len() < 4 || (value.len() < 12 && value.bytes().all(|byte| byte.is_ascii_lowercase()));
    let is_common = is_common || (value.len() < 6 && value.bytes().all(|byte| byte.is_ascii_digit()));
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric();
    let (mut hidden, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(value.as_str()) {
        let (before, after) = (&text[..start], &text[start + value.len()..]);
        let lead = before.trim_end_matches(['"', '\'']);
        let is_given = ["echo ", "echo -n ", "printf ", "%s ", "<<< ", "value: "].iter().any(|end| lead.ends_with(end))
            || lead.strip_suffix('=').is_some_and(is_assignment)
            || ((before.is_empty() || before.ends_with('\n')) && after.lines().next().is_none_or(str::is_empty));
        if !before.ends_with(is_in_word) && !after.starts_with(is_in_word) && (is_given || !is_common) {
            hidden.extend([&text[done..start], stand_in]);
            done = start + value.len();
        }
    }
    hidden + &text[done..]
}

/// Whether text ends in a name that starts a command or a line, as in a script or an env file.
fn is_assignment(text: &str) -> bool {
    let before = text.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
    let before = before.trim_end_matches(' ');
    before.is_empty() || before.ends_with(['\n', ';', '\'', '"']) || before.ends_with("export")
}
