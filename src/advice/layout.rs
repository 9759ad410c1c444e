//! Lines, indentation and where things are in a manifest's text.

use std::ops::Range;

use crate::manifest::schema::{Form, Shape};
use crate::manifest::yaml::Mark;

/// The line around an offset, without its line break.
pub fn line_at(text: &str, offset: usize) -> Range<usize> {
    let bytes = text.as_bytes();
    let offset = offset.min(bytes.len());
    let start = bytes[..offset].iter().rposition(|byte| *byte == b'\n').map_or(0, |newline| newline + 1);
    start..bytes[offset..].iter().position(|byte| *byte == b'\n').map_or(bytes.len(), |length| offset + length)
}

pub fn is_blank(line: &str) -> bool {
    matches!(line.trim_ascii().bytes().next(), None | Some(b'#'))
}

/// A line without its indentation and its dashes.
pub fn content(line: &str) -> &str {
    let mut rest = line.trim_start_matches(' ');
    while let Some(item) = rest.strip_prefix("- ") {
        rest = item.trim_start_matches(' ');
    }
    rest
}

/// The column of a key, unless it is inside braces or after something else on its line.
pub fn column(text: &str, key: &Mark) -> Option<usize> {
    let before = &text[line_at(text, key.range.start).start..key.range.start];
    (content(before).is_empty() && text[key.range.clone()] == key.name).then_some(before.len())
}

/// From a key to the end of the last line of its value.
pub fn block(text: &str, key: &Mark) -> Option<Range<usize>> {
    let column = column(text, key)?;
    let mut end = line_at(text, key.range.start).end;
    let mut offset = end;
    for line in text[end..].split('\n').skip(1) {
        offset += 1 + line.len();
        let indent = line.len() - line.trim_start_matches(' ').len();
        match indent > column || (indent == column && line[indent..].starts_with("- ")) {
            _ if is_blank(line) && (indent <= column || indent == line.len()) => {}
            true => end = offset,
            false => break,
        }
    }
    Some(key.range.start..end)
}

/// The key that a path leads to, or the nearest that is written.
pub fn key_at(marks: &Mark, path: &str) -> Range<usize> {
    let trail = marks.trail(path);
    trail[1..]
        .last()
        .copied()
        .or(marks.children.first())
        .map_or(marks.range.start..marks.range.start, |mark| mark.range.clone())
}

/// The first word after a key, with any quotes around it.
pub fn word_after(text: &str, key: &Range<usize>) -> Range<usize> {
    let rest =
        text[key.end..].trim_start_matches(['"', '\'']).trim_start_matches([':', ',', '[', ' ', '\t', '\r', '\n']);
    let rest = rest.strip_prefix("- ").unwrap_or(rest);
    let start = text.len() - rest.len();
    start..start + rest.find([',', ']', '}', ' ', '\t', '\r', '\n']).unwrap_or(rest.len())
}

/// The value of the key at `path`, inside any quotes, if it is this one word.
pub fn value_at(text: &str, marks: &Mark, path: &str, value: &str) -> Option<Range<usize>> {
    let word = word_after(text, &key_at(marks, path));
    let quotes = usize::from(text[word.clone()].starts_with(['"', '\'']));
    (text[word.clone()].trim_matches(['"', '\'']) == value)
        .then(|| word.start + quotes..word.start + quotes + value.len())
}

/// A struct or a map in a document.
pub struct Place<'a> {
    pub mark: &'a Mark,
    pub shape: Shape,
    /// As a JSON Pointer.
    pub pointer: String,
}

/// In the order of the text, each before those inside it.
pub fn places<'a>(mark: &'a Mark, shape: Shape, pointer: String, found: &mut Vec<Place<'a>>) {
    let is_list = matches!(shape.form(), Form::List(_));
    if matches!(shape.form(), Form::Struct | Form::Map(_)) {
        found.push(Place { mark, shape, pointer: pointer.clone() });
    }
    for child in &mark.children {
        if let Some(inner) =
            if is_list { Some(shape.item()) } else { shape.field(&child.name).map(|field| field.shape) }
        {
            places(child, inner, format!("{pointer}/{}", child.name), found);
        }
    }
}
