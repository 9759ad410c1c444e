//! YAML and JSON as kubectl reads them, and YAML as it prints it.

mod depth;
mod parse;
mod print;
mod scalar;
mod stream;

use std::ops::Range;

use serde_json::Value;

pub use parse::parse;
pub use print::print;
pub use stream::{MAX_INPUT_BYTES, decode_text, read, read_text, read_with};

/// The documents that are not empty, up to the first that cannot be read.
#[derive(Default)]
pub struct Stream {
    pub documents: Vec<Document>,
    pub error: Option<SyntaxError>,
}

pub struct Document {
    pub value: Value,
    /// Its range is the whole document.
    pub marks: Mark,
}

pub struct SyntaxError {
    /// What kubectl prints after `error parsing FILE: `.
    pub message: String,
    /// Where the parser gave up, in bytes of the text.
    pub offset: usize,
}

/// Where a key or a list item was written. A key that is written twice has two marks.
#[derive(Default)]
pub struct Mark {
    /// The key, or the item's index.
    pub name: String,
    /// The bytes of the key. For an item, those of its first key or its text, or else of the last thing before it.
    pub range: Range<usize>,
    pub children: Vec<Mark>,
}

impl Mark {
    /// The marks on the way to a field such as `spec.ports[0].name` or `data[a.b]`, as far as it was written.
    pub fn trail(&self, mut path: &str) -> Vec<&Mark> {
        let mut trail = vec![self];
        loop {
            path = path.trim_start_matches(['.', '[', ']']);
            let is_next = |child: &&Mark| {
                path.strip_prefix(&child.name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[', ']']))
            };
            let Some(child) = trail[trail.len() - 1].children.iter().rev().find(is_next) else { return trail };
            path = &path[child.name.len()..];
            trail.push(child);
        }
    }
}

#[cfg(test)]
mod tests;
