//! One YAML document to a value with marks. This is the only file that uses serde_yaml, which reads YAML 1.2.
//!
//! The text that it lends is a slice of the source. That gives each key's position, and tells whether a scalar was
//! quoted, which is what the 1.1 types need.

use std::fmt;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::de::{DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::{Map, Value};

use super::depth::is_too_deep;
use super::{Document, Mark, SyntaxError, scalar};
use crate::manifest::json::Json;
use crate::manifest::text::{Seen, quote};

const TOO_DEEP: &str = "yaml: exceeded max depth of 128";
const TOO_REPETITIVE: &str = "yaml: document contains excessive aliasing";

/// Reads the first document in a part of `text`. `budget` is how many nodes and bytes may still be built.
pub fn parse(text: &str, part: Range<usize>, budget: &mut usize) -> Result<Document, SyntaxError> {
    let source = &text[part.clone()];
    // kubectl ends every line that it reads, the last one too.
    if !source.ends_with(['\n', '\r']) {
        return match parse(&[&text[..part.end], "\n"].concat(), part.start..part.end + 1, budget) {
            Ok(Document { value, marks }) => Ok(Document { value, marks: Mark { range: part, ..marks } }),
            Err(error) => Err(SyntaxError { offset: error.offset.min(part.end), ..error }),
        };
    }
    let fail =
        |problem: &str, offset| SyntaxError { message: format!("error converting YAML to JSON: {problem}"), offset };
    if is_too_deep(source) {
        return Err(fail(TOO_DEEP, part.start));
    }
    let mut builder = Builder { text, latest: part.start..part.start, budget, refusal: None };
    let first = serde_yaml::Deserializer::from_str(source).next();
    let parsed = first.map_or(Ok(Node::default()), |document| (&mut builder).deserialize(document));
    let node = parsed.map_err(|error| {
        let (problem, offset) = in_go_words(&error, source);
        fail(if *builder.budget == 0 { TOO_REPETITIVE } else { &problem }, part.start + offset)
    })?;
    let reused = || {
        source
            .contains('*')
            .then(|| reused_anchor(source, &node.value))?
            .map(|(why, offset)| (why, part.start + offset))
    };
    match builder.refusal.or_else(reused) {
        Some((why, offset)) => Err(fail(&why, offset)),
        None => {
            Ok(Document { value: node.value, marks: Mark { name: String::new(), range: part, children: node.marks } })
        }
    }
}

/// After an anchor is defined a second time, serde_yaml takes the next anchor for it, so such a document is refused.
fn reused_anchor(source: &str, value: &Value) -> Option<(String, usize)> {
    let words = source.lines().flat_map(|line| line.split('#').next().unwrap_or_default().split([' ', '[', ',']));
    let mut seen = Seen::default();
    let mut anchors = words.filter(|word| word.len() > 1 && word.starts_with('&') && !word.starts_with("&&"));
    let reused = anchors.find(|anchor| seen.repeats(anchor))?;
    let is_syntax = || !value.to_string().contains(reused);
    let why = format!("defining the anchor {reused} twice is not simulated in Rollout Lab");
    (anchors.next().is_some() && is_syntax()).then(|| (why, reused.as_ptr().addr() - source.as_ptr().addr()))
}

fn in_go_words(error: &serde_yaml::Error, source: &str) -> (String, usize) {
    let full = error.to_string().replace("hexadecimal", "hexdecimal");
    let problem = [" at line ", " at position ", ", while "]
        .iter()
        .fold(full.as_str(), |text, end| text.split_once(end).map_or(text, |(problem, _)| problem));
    let (line, offset) = error.location().map_or((1, 0), |location| (location.line(), location.index()));
    let offset = full.split_once(" at position ").and_then(|(_, position)| position.parse().ok()).unwrap_or(offset);
    // Go counts from 0 for an error of grammar, from 1 for one of spelling, and names no line for the first.
    let is_grammar = ["key", "'-'", "',' or", "node content", "<document start>"]
        .iter()
        .any(|expected| problem.strip_prefix("did not find expected ").is_some_and(|rest| rest.starts_with(expected)));
    let message = match problem {
        "recursion limit exceeded" => TOO_DEEP.to_owned(),
        "repetition limit exceeded" => TOO_REPETITIVE.to_owned(),
        "unknown anchor" => {
            let alias = source.get(offset + 1..).unwrap_or_default();
            let name = alias.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_').next();
            format!("yaml: unknown anchor '{}' referenced", name.unwrap_or_default())
        }
        _ if line == 1 => format!("yaml: {problem}"),
        _ => format!("yaml: line {}: {problem}", line - usize::from(is_grammar)),
    };
    (message, offset)
}

#[derive(Default)]
struct Node {
    value: Value,
    marks: Vec<Mark>,
}

struct Builder<'a> {
    text: &'a str,
    /// The last scalar whose place is known.
    latest: Range<usize>,
    budget: &'a mut usize,
    /// The first thing that JSON cannot hold, and where. An error of syntax further on comes before it.
    refusal: Option<(String, usize)>,
}

impl Builder<'_> {
    fn refuse(&mut self, why: &str) {
        self.refusal.get_or_insert((why.to_owned(), self.latest.start));
    }

    fn node<E: Error>(&mut self, value: Value, marks: Vec<Mark>) -> Result<Node, E> {
        *self.budget = self.budget.saturating_sub(1 + value.text().len());
        if *self.budget == 0 { Err(E::custom(TOO_REPETITIVE)) } else { Ok(Node { value, marks }) }
    }

    fn leaf<E: Error>(&mut self, value: Value) -> Result<Node, E> {
        self.node(value, Vec::new())
    }

    /// Whether the scalar just read had no quotes and no `!!str`.
    fn is_plain(&self) -> bool {
        let before = &self.text[..self.latest.start];
        !before.ends_with(['"', '\'']) && !before.trim_ascii_end().ends_with("!!str")
    }
}

impl<'de> DeserializeSeed<'de> for &mut Builder<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Builder<'_> {
    type Value = Node;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E: Error>(self) -> Result<Node, E> {
        self.leaf(Value::Null)
    }

    fn visit_none<E: Error>(self) -> Result<Node, E> {
        self.leaf(Value::Null)
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<Node, E> {
        self.leaf(flag.into())
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Node, E> {
        self.leaf(number.into())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Node, E> {
        self.leaf(number.into())
    }

    fn visit_i128<E: Error>(self, number: i128) -> Result<Node, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u128<E: Error>(self, number: u128) -> Result<Node, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Node, E> {
        let name = if number.is_nan() {
            "NaN"
        } else if number > 0.0 {
            "+Inf"
        } else {
            "-Inf"
        };
        if !number.is_finite() {
            self.refuse(&format!("json: unsupported value: {name}"));
        }
        self.leaf(scalar::float(number).into())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Node, E> {
        self.leaf(text.into())
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Node, E> {
        let start = text.as_ptr().addr() - self.text.as_ptr().addr();
        self.latest = start..start + text.len();
        let typed = if self.is_plain() && !text.is_empty() { scalar::typed(text) } else { None };
        self.leaf(typed.unwrap_or_else(|| text.into()))
    }

    /// A tag of the author's own, such as `!Ref`, makes a scalar text and is otherwise ignored.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Node, A::Error> {
        let mut node = tagged.variant_seed(&mut *self)?.1.newtype_variant_seed(self)?;
        if node.value.is_number() || node.value.is_boolean() {
            node.value = node.value.to_string().into();
        }
        Ok(node)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Node, A::Error> {
        let (mut items, mut marks) = (Vec::new(), Vec::new());
        while let Some(mut item) = sequence.next_element_seed(&mut *self)? {
            if item.value == self.text[self.latest.clone()]
                && self.text[..self.latest.start].trim_end_matches(['"', '\'', ' ']).ends_with("!!binary")
            {
                item.value = decoded(item.value.text()).inspect_err(|why| self.refuse(why)).unwrap_or_default();
            }
            let range = item.marks.first().map_or(&self.latest, |first| &first.range).clone();
            marks.push(Mark { name: items.len().to_string(), range, children: item.marks });
            items.push(item.value);
        }
        self.node(Value::Array(items), marks)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut mapping: A) -> Result<Node, A::Error> {
        let (mut map, mut marks) = (Map::new(), Vec::new());
        while let Some(key) = mapping.next_key_seed(&mut *self)? {
            let name = key_text(key.value).inspect_err(|why| self.refuse(why)).unwrap_or_default();
            let (range, is_merge) = (self.latest.clone(), name == "<<" && self.is_plain());
            let mut node = mapping.next_value_seed(&mut *self)?;
            // serde_yaml drops this tag.
            if self.text[range.end..].trim_start_matches(['"', '\'', ':', ' ']).starts_with("!!binary") {
                node.value = decoded(node.value.text()).inspect_err(|why| self.refuse(why)).unwrap_or_default();
            }
            if is_merge {
                merge(&mut map, &node.value).unwrap_or_else(|why| self.refuse(why));
            } else {
                map.insert(name.clone(), node.value);
            }
            marks.push(Mark { name, range, children: node.marks });
        }
        self.node(Value::Object(map), marks)
    }
}

fn decoded(base64: &str) -> Result<Value, &'static str> {
    let bytes = BASE64.decode(base64.replace(['\r', '\n'], ""));
    Ok(String::from_utf8_lossy(&bytes.map_err(|_| "yaml: !!binary value contains invalid base64 data")?).into())
}

fn key_text(key: Value) -> Result<String, String> {
    match key {
        Value::String(text) => Ok(text),
        other => odd_key_text(other),
    }
}

fn odd_key_text(key: Value) -> Result<String, String> {
    match key {
        Value::Null => Err("unsupported map key of type: %!s(<nil>), key: <nil>".to_owned()),
        Value::Array(_) => Err(format!("yaml: invalid map key: []interface {{}}{key}")),
        // What a template's `{{ .Values.name }}` is, to a YAML parser.
        Value::Object(map) => {
            let entries: Vec<String> = map.keys().map(|key| quote(key) + ":interface {}(nil)").collect();
            Err(format!("yaml: invalid map key: map[interface {{}}]interface {{}}{{{}}}", entries.join(", ")))
        }
        _ => Ok(key.to_string()),
    }
}

/// A merge overrides the keys above it, and the first of its sources wins.
fn merge(map: &mut Map<String, Value>, sources: &Value) -> Result<(), &'static str> {
    for source in if sources.is_array() { sources.items() } else { std::slice::from_ref(sources) }.iter().rev() {
        for (key, value) in source.as_object().ok_or("yaml: map merge requires map or sequence of maps as the value")? {
            map.insert(key.clone(), value.clone());
        }
    }
    Ok(())
}
