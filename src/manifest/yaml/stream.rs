//! Bytes to text, and text to documents.

use std::ops::Range;

use serde_json::Value;

use super::parse::parse;
use super::{Document, Mark, Stream, SyntaxError};
use crate::manifest::json::syntax_error;

pub const MAX_INPUT_BYTES: usize = 4 << 20;
/// How many nodes and bytes aliases may add to what the text itself could hold.
const MAX_ALIAS_GROWTH: usize = 1 << 20;

/// UTF-16 if a byte order mark says so, and otherwise UTF-8.
pub fn decode_text(bytes: &[u8]) -> String {
    let unit = match bytes {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => return String::from_utf8_lossy(rest).into_owned(),
    };
    String::from_utf16_lossy(&bytes[2..].as_chunks().0.iter().copied().map(unit).collect::<Vec<u16>>())
}

pub fn read(bytes: &[u8]) -> Stream {
    read_text(&decode_text(bytes))
}

pub fn read_text(text: &str) -> Stream {
    let mut documents = Vec::new();
    let mut stream = read_with(text, &mut |part, budget| {
        let document = parse(text, part, budget)?;
        let has_content = !document.value.is_null();
        documents.extend(has_content.then_some(document));
        Ok(has_content)
    });
    stream.documents.append(&mut documents);
    stream
}

/// Takes the arguments of `parse`, and tells whether the document has any content.
type ReadYaml<'a> = &'a mut dyn FnMut(Range<usize>, &mut usize) -> Result<bool, SyntaxError>;

/// Gives the JSON documents that the text starts with, and leaves each after them to `read_yaml`.
pub fn read_with(text: &str, read_yaml: ReadYaml) -> Stream {
    let mut documents = Vec::new();
    let error = read_into(text, &mut documents, read_yaml).err();
    Stream { documents, error }
}

fn read_into(text: &str, documents: &mut Vec<Document>, read_yaml: ReadYaml) -> Result<(), SyntaxError> {
    if text.len() > MAX_INPUT_BYTES {
        return Err(SyntaxError { message: "the input is over Rollout Lab's limit of 4 MiB".to_owned(), offset: 0 });
    }
    let mut budget = 2 * text.len() + MAX_ALIAS_GROWTH;
    let mut start = text.len() - text.trim_start_matches('\u{feff}').len();
    let may_be_json = text[start..].trim_ascii_start().starts_with('{');
    let mut json_error = may_be_json.then(|| read_json(text, &mut start, documents, &mut budget).err()).flatten();
    while start < text.len() {
        let (end, next) = next_separator(text, start)?;
        match read_yaml(start..end, &mut budget) {
            Ok(true) => json_error = None,
            Ok(false) => {}
            Err(error) => return Err(json_error.map_or(error, |(message, offset)| SyntaxError { message, offset })),
        }
        start = next;
    }
    Ok(())
}

/// Reads JSON objects for as long as there are some, and moves `start` past them. What is left may still be YAML.
fn read_json(
    text: &str,
    start: &mut usize,
    documents: &mut Vec<Document>,
    budget: &mut usize,
) -> Result<(), (String, usize)> {
    while text[*start..].trim_ascii_start().starts_with('{') {
        let rest = &text[*start..];
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        let Some(value) = values.next() else { break };
        let value = value.map_err(|error| json_error(&error, rest, *start))?;
        let range = *start..*start + values.byte_offset();
        *start = range.end;
        let marks = parse(text, range.clone(), budget).map(|document| document.marks);
        documents.push(Document { value, marks: marks.unwrap_or(Mark { range, ..Mark::default() }) });
    }
    if !documents.is_empty() && text[*start..].trim_ascii().is_empty() {
        *start = text.len();
    }
    Ok(())
}

fn json_error(error: &serde_json::Error, source: &str, start: usize) -> (String, usize) {
    let (problem, offset) = syntax_error(error, source);
    let message = if error.is_eof() { problem } else { format!("json: offset {}: {problem}", start + offset + 1) };
    (message, start + offset)
}

/// The end of the document at `start`, and the start of the next. Like kubectl, this looks at lines, not at syntax.
fn next_separator(text: &str, start: usize) -> Result<(usize, usize), SyntaxError> {
    let rest = &text[start..];
    for (at, _) in rest.match_indices("---").filter(|(at, _)| *at == 0 || rest[..*at].ends_with(['\n', '\r'])) {
        let (offset, line) = (start + at, rest[at..].split_inclusive(['\n', '\r']).next().unwrap_or_default());
        let trailer = line[3..].trim();
        if !trailer.is_empty() && !trailer.starts_with('#') {
            return Err(SyntaxError { message: format!("invalid Yaml document separator: {trailer}"), offset });
        }
        if at > 0 {
            let end = offset + line.len();
            return Ok((offset, end + usize::from(line.ends_with('\r') && text[end..].starts_with('\n'))));
        }
    }
    Ok((text.len(), text.len()))
}
