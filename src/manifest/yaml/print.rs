//! YAML as `kubectl -o yaml` lays it out.

use std::cmp::Ordering;
use std::fmt::Write;

use serde_json::Value;

use super::scalar::needs_quotes;
use crate::manifest::order::sort;

/// A line is folded at its first space past this column.
const WIDTH: usize = 80;

pub fn print(value: &Value) -> String {
    let mut printer = Printer::default();
    printer.node(value, 0);
    printer.end_line();
    printer.out
}

#[derive(Default)]
struct Printer {
    out: String,
    column: usize,
}

impl Printer {
    fn write(&mut self, text: &str) {
        self.out.push_str(text);
        self.column += text.chars().count();
    }

    fn end_line(&mut self) {
        if self.column > 0 {
            self.out.push('\n');
            self.column = 0;
        }
    }

    /// Stays on the line if it holds only the dash of a list item.
    fn indent_to(&mut self, indent: usize) {
        if self.column > indent {
            self.end_line();
        }
        while self.column < indent {
            self.write(" ");
        }
    }

    fn node(&mut self, value: &Value, indent: usize) {
        match value {
            Value::Object(map) if !map.is_empty() => {
                let mut entries: Vec<(&String, &Value)> = map.iter().collect();
                sort(&mut entries, &|left, right| natural_order(left.0.as_bytes(), right.0.as_bytes()));
                for (key, value) in entries {
                    self.indent_to(indent);
                    self.text(key, None);
                    self.write(":");
                    self.entry_value(value, indent);
                }
            }
            Value::Array(items) if !items.is_empty() => {
                for item in items {
                    self.indent_to(indent);
                    self.write("- ");
                    self.node(item, indent + 2);
                }
            }
            Value::String(text) => self.text(text, Some(indent.max(2))),
            _ => self.write(&value.to_string()),
        }
    }

    fn entry_value(&mut self, value: &Value, indent: usize) {
        match value {
            Value::Array(items) if !items.is_empty() => self.end_line(),
            Value::Object(map) if !map.is_empty() => self.end_line(),
            _ => self.write(" "),
        }
        self.node(value, if value.is_array() { indent } else { indent + 2 });
    }

    /// `indent` is that of further lines. A key has none.
    fn text(&mut self, text: &str, indent: Option<usize>) {
        let is_printable = text.chars().all(|character| character == '\n' || is_printable(character));
        match indent {
            Some(indent) if is_printable && text.contains('\n') && !text.contains(" \n") && !text.ends_with(' ') => {
                self.block(text, indent);
            }
            _ if !is_printable || text.contains('\n') || needs_quotes(text) => self.folded(&escape(text), "\"", indent),
            _ if looks_like_syntax(text) => self.folded(&text.replace('\'', "''"), "'", indent),
            _ => self.folded(text, "", indent),
        }
    }

    fn block(&mut self, text: &str, indent: usize) {
        self.write(if text.starts_with([' ', '\n']) { "|2" } else { "|" });
        match text.strip_suffix('\n') {
            None => self.write("-"),
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => self.write("+"),
            Some(_) => {}
        }
        self.end_line();
        for line in text.split_terminator('\n') {
            if !line.is_empty() {
                self.indent_to(indent);
            }
            self.out.push_str(line);
            self.out.push('\n');
            self.column = 0;
        }
    }

    fn folded(&mut self, text: &str, quote: &str, indent: Option<usize>) {
        self.write(quote);
        let words: Vec<&str> = text.split(' ').collect();
        self.write(words[0]);
        for (index, pair) in words.windows(2).enumerate() {
            let is_last = index + 2 == words.len();
            let may_fold = !pair[0].is_empty() && (!pair[1].is_empty() || (quote == "\"" && !is_last));
            match indent {
                Some(indent) if may_fold && self.column > WIDTH => {
                    self.end_line();
                    self.indent_to(indent);
                    self.write(if pair[1].is_empty() { "\\" } else { "" });
                }
                _ => self.write(" "),
            }
            self.write(pair[1]);
        }
        self.write(quote);
    }
}

fn is_printable(character: char) -> bool {
    matches!(character, ' '..='~' | '\u{a0}'..='\u{fffd}') && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

fn looks_like_syntax(text: &str) -> bool {
    let starts_with_indicator =
        text.strip_prefix(['-', '?']).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
    starts_with_indicator
        || text.starts_with(|first| " #,[]{}&*!|>'\"%@`".contains(first))
        || text.starts_with("---")
        || text.starts_with("...")
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #")
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        let code = u32::from(character);
        let _ = match character {
            '"' | '\\' => write!(escaped, "\\{character}"),
            '\x07'..='\r' => write!(escaped, "\\{}", char::from(b"abtnvfr"[code as usize - 7])),
            '\0' => escaped.write_str("\\0"),
            '\x1b' => escaped.write_str("\\e"),
            _ if is_printable(character) => escaped.write_char(character),
            ..='\u{ff}' => write!(escaped, "\\x{code:02X}"),
            '\u{100}'..='\u{ffff}' => write!(escaped, "\\u{code:04X}"),
            _ => write!(escaped, "\\U{code:08X}"),
        };
    }
    escaped
}

/// Numbers by their size, so that `key2` comes before `key10`, and all else before letters.
fn natural_order(left: &[u8], right: &[u8]) -> Ordering {
    let same = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    let rank = |key: &[u8]| {
        let digits = key[same..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        key.get(same).map(|&byte| (byte.is_ascii_alphabetic() || !byte.is_ascii(), digits, byte))
    };
    rank(left).cmp(&rank(right))
}
