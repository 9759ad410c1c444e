//! One YAML document to a value with marks.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Map, Value};

use super::events::{Event, Parser, Token};
use super::{Document, Mark, SyntaxError, scalar};
use crate::manifest::json::Json;
use crate::manifest::text::quote;

const MAX_DEPTH: usize = 128;
const TOO_DEEP: &str = "yaml: exceeded max depth of 128";

/// Why, and where in the source.
type Refusal = (String, usize);

/// Reads the first document in a part of `text`. `budget` is how many nodes and bytes may still be built.
pub fn parse(text: &str, part: Range<usize>, budget: &mut usize) -> Result<Document, SyntaxError> {
    let source = &text[part.clone()];
    let node = load(source).and_then(|events| {
        let mut builder = Builder { source, start: part.start, events: &events, next: 0, latest: 0..0, budget };
        if events.is_empty() { Ok(Node::default()) } else { builder.node(0) }
    });
    match node {
        Ok(Node { value, marks }) => {
            Ok(Document { value, marks: Mark { name: String::new(), range: part, children: marks } })
        }
        Err((why, offset)) => Err(SyntaxError {
            message: format!("error converting YAML to JSON: {why}"),
            offset: part.start + offset.min(source.len()),
        }),
    }
}

/// Each event, and for an alias the place of the event that it stands for.
fn load(source: &str) -> Result<Vec<(Event, usize)>, Refusal> {
    // kubectl ends every line that it reads, the last one too.
    let ended = (!source.ends_with(['\n', '\r'])).then(|| [source, "\n"].concat());
    let mut parser = Parser::new(ended.as_deref().unwrap_or(source));
    let (mut events, mut anchors, mut open) = (Vec::new(), Map::new(), Vec::new());
    loop {
        let event = match parser.next_event() {
            Ok(Some(event)) => event,
            Ok(None) => return Ok(events),
            Err(problem) => {
                let line = if problem.line == 0 { String::new() } else { format!("line {}: ", problem.line) };
                let message = problem.message.replace("hexadecimal", "hexdecimal");
                return Err((format!("yaml: {line}{message}"), problem.offset));
            }
        };
        if !event.anchor.is_empty() {
            anchors.insert(event.anchor.clone(), events.len().into());
        }
        let (mut target, offset) = (0, event.range.start);
        match &event.token {
            Token::StartList | Token::StartMap if open.len() == MAX_DEPTH => return Err((TOO_DEEP.to_owned(), offset)),
            Token::StartList | Token::StartMap => open.push(events.len()),
            Token::End => drop(open.pop()),
            Token::Alias(name) => {
                let unknown = || (format!("yaml: unknown anchor '{name}' referenced"), offset);
                target = anchors.get(name).ok_or_else(unknown)?.int() as usize;
                if open.contains(&target) {
                    return Err((format!("yaml: anchor '{name}' value contains itself"), offset));
                }
            }
            Token::Scalar { .. } => {}
        }
        events.push((event, target));
    }
}

#[derive(Default)]
struct Node {
    value: Value,
    marks: Vec<Mark>,
}

struct Builder<'a> {
    source: &'a str,
    /// Where the source lies in the whole text.
    start: usize,
    events: &'a [(Event, usize)],
    next: usize,
    /// The last scalar that stands in the source just as it reads, without its quotes.
    latest: Range<usize>,
    budget: &'a mut usize,
}

impl Builder<'_> {
    fn refusal(&self, why: &str) -> Refusal {
        (why.to_owned(), self.latest.start)
    }

    fn latest_in_text(&self) -> Range<usize> {
        self.start + self.latest.start..self.start + self.latest.end
    }

    fn take_end(&mut self) -> bool {
        let is_end = matches!(self.events[self.next].0.token, Token::End);
        // Rust 1.96 miscompiles `self.next += usize::from(is_end)` here in release builds, and nothing is added.
        if is_end {
            self.next += 1;
        }
        is_end
    }

    fn node(&mut self, depth: usize) -> Result<Node, Refusal> {
        let (event, target) = &self.events[self.next];
        self.next += 1;
        let length = if let Token::Scalar { text, tag, .. } = &event.token { text.len() + tag.len() } else { 0 };
        *self.budget = self.budget.saturating_sub(1 + length);
        match &event.token {
            _ if *self.budget == 0 => Err(self.refusal("yaml: document contains excessive aliasing")),
            Token::Scalar { text, tag, is_plain } => {
                let written = self.source.get(event.range.clone()).unwrap_or_default();
                let inner = if *is_plain { Some(written) } else { written.strip_suffix(['"', '\'']) };
                if let Some(inner) = inner.filter(|inner| !written.is_empty() && inner.ends_with(text.as_str())) {
                    let end = event.range.start + inner.len();
                    self.latest = end - text.len()..end;
                }
                Ok(Node { value: typed(text, tag, *is_plain).map_err(|why| self.refusal(&why))?, marks: Vec::new() })
            }
            Token::Alias(_) => {
                let after = std::mem::replace(&mut self.next, *target);
                let node = self.node(depth);
                self.next = after;
                node
            }
            _ if depth == MAX_DEPTH => Err(self.refusal(TOO_DEEP)),
            Token::StartList => self.list(depth + 1),
            _ => self.map(depth + 1),
        }
    }

    fn list(&mut self, depth: usize) -> Result<Node, Refusal> {
        let (mut items, mut marks) = (Vec::new(), Vec::new());
        while !self.take_end() {
            let item = self.node(depth)?;
            let range = item.marks.first().map_or(self.latest_in_text(), |first| first.range.clone());
            marks.push(Mark { name: items.len().to_string(), range, children: item.marks });
            items.push(item.value);
        }
        Ok(Node { value: Value::Array(items), marks })
    }

    fn map(&mut self, depth: usize) -> Result<Node, Refusal> {
        let (mut map, mut marks) = (Map::new(), Vec::new());
        while !self.take_end() {
            let is_plain = matches!(self.events[self.next].0.token, Token::Scalar { is_plain: true, .. });
            let name = key_text(self.node(depth)?.value).map_err(|why| self.refusal(&why))?;
            let range = self.latest_in_text();
            let node = self.node(depth)?;
            if is_plain && name == "<<" {
                merge(&mut map, node.value).map_err(|why| self.refusal(why))?;
            } else {
                map.insert(name.clone(), node.value);
            }
            marks.push(Mark { name, range, children: node.marks });
        }
        Ok(Node { value: Value::Object(map), marks })
    }
}

/// A tag of the author's own, such as `!Ref`, makes a scalar text and is otherwise ignored.
fn typed(text: &str, tag: &str, is_plain: bool) -> Result<Value, String> {
    let wanted = match tag.strip_prefix("tag:yaml.org,2002:") {
        Some("binary") => return Ok(decoded(text)?),
        Some(wanted @ ("null" | "bool" | "int" | "float")) => Some(wanted),
        _ if is_plain && tag.is_empty() => None,
        _ => return Ok(text.into()),
    };
    if let Some(name) = scalar::special_float(text) {
        return Err(format!("json: unsupported value: {name}"));
    }
    let value = scalar::typed(text).unwrap_or_else(|| text.into());
    let found = match &value {
        Value::Null => "null",
        Value::Bool(_) => "bool",
        Value::Number(number) if number.is_f64() || wanted == Some("float") => "float",
        Value::Number(_) => "int",
        _ => "str",
    };
    match wanted {
        Some(wanted) if wanted != found => Err(format!("yaml: cannot decode !!{found} `{text}` as a !!{wanted}")),
        _ => Ok(value),
    }
}

fn decoded(base64: &str) -> Result<Value, &'static str> {
    let bytes = BASE64.decode(base64.replace(['\r', '\n'], ""));
    Ok(String::from_utf8_lossy(&bytes.map_err(|_| "yaml: !!binary value contains invalid base64 data")?).into())
}

fn key_text(key: Value) -> Result<String, String> {
    match key {
        Value::String(text) => Ok(text),
        Value::Bool(_) | Value::Number(_) => Ok(key.to_string()),
        Value::Null => Err("unsupported map key of type: %!s(<nil>), key: <nil>".to_owned()),
        Value::Array(_) => Err(format!("yaml: invalid map key: []interface {{}}{key}")),
        // What a template's `{{ .Values.name }}` is, to a YAML parser.
        Value::Object(map) => {
            let entries: Vec<String> = map.keys().map(|key| quote(key) + ":interface {}(nil)").collect();
            Err(format!("yaml: invalid map key: map[interface {{}}]interface {{}}{{{}}}", entries.join(", ")))
        }
    }
}

/// A merge overrides the keys above it, and the first of its sources wins.
fn merge(map: &mut Map<String, Value>, sources: Value) -> Result<(), &'static str> {
    for source in if let Value::Array(items) = sources { items } else { vec![sources] }.into_iter().rev() {
        let Value::Object(entries) = source else {
            return Err("yaml: map merge requires map or sequence of maps as the value");
        };
        map.extend(entries);
    }
    Ok(())
}
