//! Text as Go programs show it, and finding repeats and near misses among words.

use std::fmt::Write;

use serde_json::{Map, Value};

/// Spaces other than the plain one, and characters that take no room.
pub fn is_invisible(character: char) -> bool {
    let is_format = matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}');
    character != ' ' && (is_format || character.is_whitespace() || character.is_control())
}

/// Go's `%q`.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        let code = u32::from(character);
        let _ = match character {
            '"' | '\\' => write!(quoted, "\\{character}"),
            '\x07'..='\r' => write!(quoted, "\\{}", char::from(b"abtnvfr"[code as usize - 7])),
            _ if !is_invisible(character) => quoted.write_char(character),
            _ if character.is_ascii() => write!(quoted, "\\x{code:02x}"),
            _ => write!(quoted, "\\u{code:04x}"),
        };
    }
    quoted + "\""
}

/// Go's `%v`: `map[app:web ports:[80 443]]`.
pub fn go_value(value: &Value) -> String {
    let joined = |parts: &mut dyn Iterator<Item = String>| parts.collect::<Vec<_>>().join(" ");
    match value {
        Value::Null => "<nil>".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) => format!("[{}]", joined(&mut items.iter().map(go_value))),
        Value::Object(map) => {
            format!("map[{}]", joined(&mut map.iter().map(|(key, value)| format!("{key}:{}", go_value(value)))))
        }
        _ => value.to_string(),
    }
}

/// How many letters must be added, dropped or changed to turn one word into the other.
pub fn edit_distance(left: &str, right: &str) -> usize {
    let mut row: Vec<usize> = (0..=right.len()).collect();
    for letter in left.bytes() {
        let mut diagonal = row[0];
        row[0] += 1;
        for (index, other) in right.bytes().enumerate() {
            let replaced = diagonal + usize::from(letter != other);
            diagonal = row[index + 1];
            row[index + 1] = replaced.min(diagonal + 1).min(row[index] + 1);
        }
    }
    row[right.len()]
}

/// A set of texts, for finding duplicates.
#[derive(Default)]
pub struct Seen(Map<String, Value>);

impl Seen {
    pub fn of(items: &[Value], text: &dyn Fn(&Value) -> String) -> Seen {
        let mut seen = Seen::default();
        for item in items {
            seen.repeats(&text(item));
        }
        seen
    }

    /// Adds a text, and tells whether it was there already.
    pub fn repeats(&mut self, text: &str) -> bool {
        self.0.insert(text.to_owned(), Value::Null).is_some()
    }

    pub fn has(&self, text: &str) -> bool {
        self.0.contains_key(text)
    }
}
