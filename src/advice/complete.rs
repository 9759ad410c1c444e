//! Completion and hover. They go by indentation alone, because text that is being typed seldom parses.

use std::ops::Range;

use super::descriptions;
use super::layout::{content, is_blank, line_at};
use crate::api::{Kind, kinds};
use crate::manifest::schema::{Form, Shape};
use crate::words::say;

#[derive(Default)]
pub struct Completions {
    /// An option replaces the text from here to the cursor.
    pub from: usize,
    pub options: Vec<Completion>,
}

pub struct Completion {
    pub label: String,
    pub insert: String,
    pub detail: String,
}

pub struct Hover {
    pub range: Range<usize>,
    pub title: String,
    /// Empty until the descriptions are installed.
    pub description: String,
}

/// The fields that may follow at the cursor, or after a key the values that it may have.
pub fn complete(text: &str, offset: usize) -> Completions {
    let line = line_at(text, offset);
    let Some(before) = text.get(line.start..offset) else { return Completions::default() };
    let typed = content(before);
    let column = before.len() - typed.len();
    let context = Context::at(text, &line, column);
    let option = |label: &str, insert: String, detail: String| Completion { label: label.to_owned(), insert, detail };
    if let Some((key, value)) = typed.split_once(": ") {
        let values = context.values_of(key, column);
        return Completions {
            from: offset - value.len(),
            options: values.iter().map(|value| option(value, value.clone(), String::new())).collect(),
        };
    }
    let indent = " ".repeat(column + 2);
    let is_wanted = |name: &str| name != "status" && !context.siblings.contains(&name) && !typed.starts_with('#');
    let options = context.shape.fields().iter().filter(|field| is_wanted(field.name)).map(|field| {
        let opening = match field.shape.form() {
            Form::List(_) => format!("\n{indent}- "),
            Form::Struct | Form::Map(_) => format!("\n{indent}"),
            _ => " ".to_owned(),
        };
        option(field.name, format!("{}:{opening}", field.name), type_name(field.shape))
    });
    Completions { from: line.start + column, options: options.collect() }
}

pub fn hover(text: &str, offset: usize) -> Option<Hover> {
    let line = line_at(text, offset);
    let (column, key) = key_of(&text[line.clone()])?;
    let range = line.start + column..line.start + column + key.len();
    let owner = Context::at(text, &line, column).shape;
    let field = owner.field(key).filter(|_| (range.start..=range.end).contains(&offset))?;
    let description =
        descriptions::of_type(owner.name()).iter().find(|entry| entry.field == key).map(|entry| entry.description());
    Some(Hover {
        range,
        title: format!("{key}: {}", type_name(field.shape)),
        description: description.unwrap_or_default(),
    })
}

fn type_name(shape: Shape) -> String {
    match shape.form() {
        Form::IntOrText => say("int or string").to_owned(),
        _ => shape.go_name().replace("v1.", ""),
    }
}

fn key_of(line: &str) -> Option<(usize, &str)> {
    let rest = content(line);
    Some((line.len() - rest.len(), rest.split_once(':').filter(|_| !is_blank(line))?.0))
}

/// What surrounds a key.
struct Context<'a> {
    kind: &'a str,
    /// The struct that it is in.
    shape: Shape,
    siblings: Vec<&'a str>,
}

impl<'a> Context<'a> {
    fn at(text: &'a str, line: &Range<usize>, column: usize) -> Context<'a> {
        let is_inside = |line: &&str| !line.starts_with("---");
        let above: Vec<&str> = text[..line.start].lines().rev().take_while(is_inside).collect();
        let below: Vec<&str> = text[line.end..].lines().skip(1).take_while(is_inside).collect();
        let header =
            |key| above.iter().chain(&below).find_map(|line| line.strip_prefix(key)?.split_ascii_whitespace().next());
        let kind = header("kind:").unwrap_or_default();
        let mut parents = Vec::new();
        let mut depth = column;
        for (column, key) in above.iter().filter_map(|line| key_of(line)) {
            if column < depth {
                parents.push(key);
                depth = column;
            }
        }
        // Until the kind is written, offer what nearly every kind has.
        let root = Shape::of(header("apiVersion:").unwrap_or_default(), if kind.is_empty() { "Pod" } else { kind });
        let shape = parents.iter().rev().fold(root, |shape, key| match shape.field_or_any(key).shape {
            list if matches!(list.form(), Form::List(_)) => list.item(),
            inner => inner,
        });
        let starts_item = |line: &str| line.trim_ascii_start().starts_with("- ");
        let mut siblings = Vec::new();
        for (lines, is_above) in
            [(&above, true), (&below, false)].into_iter().skip(usize::from(starts_item(&text[line.clone()])))
        {
            for (line, (other_column, key)) in lines.iter().filter_map(|line| Some((line, key_of(line)?))) {
                let is_edge = other_column == column && starts_item(line);
                if other_column == column && (is_above || !is_edge) {
                    siblings.push(key);
                }
                if other_column < column || is_edge {
                    break;
                }
            }
        }
        Context { kind, shape, siblings }
    }

    fn values_of(&self, key: &str, column: usize) -> Vec<String> {
        let shape = self.shape.field_or_any(key).shape;
        let words = match (key, column, shape.form()) {
            ("kind", 0, _) => kinds::ALL.iter().map(|kind| kind.kind).collect(),
            ("apiVersion", 0, _) => match Kind::named(self.kind) {
                Some(kind) => return vec![kind.api_version()],
                None => vec!["apps/v1", "v1", "batch/v1"],
            },
            (.., Form::Bool) => vec!["true", "false"],
            _ => shape.choices(),
        };
        words.into_iter().filter(|word| !word.is_empty()).map(str::to_owned).collect()
    }
}
