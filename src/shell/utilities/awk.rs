//! The `awk` of one-liners: `[CONDITION] [{print TERM, ...}]`.
//! A condition is `/pattern/`, or a term compared with a term or matched against a pattern.

use super::regex::{Dialect, compile, split_delimited, translate};
use super::{Outcome, Run, count};
use crate::shell::arithmetic::compare;
use crate::shell::escapes::{Escapes, unescape};
use crate::shell::limits::{MAX_BYTES, TOO_LARGE, not_simulated};

struct Record<'a> {
    line: &'a str,
    fields: Vec<&'a str>,
    number: usize,
}

pub fn awk(run: &mut Run) -> Outcome {
    let program = run.call.value('e').unwrap_or_default().to_owned();
    let refusal = || not_simulated("a program other than '[CONDITION] {print ...}'");
    let (condition, action) = match program.trim_ascii().strip_suffix('}').and_then(|text| text.rsplit_once('{')) {
        Some((condition, action)) => (condition.trim_ascii(), action.trim_ascii().trim_end_matches(';')),
        None => (program.trim_ascii(), "print"),
    };
    let printed = action.strip_prefix("print").ok_or_else(refusal)?;
    let printed = if printed.is_empty() { "$0" } else { printed };
    let (subject, regex) = match condition.strip_suffix('/').and_then(|text| text.split_once('/')) {
        Some((subject, pattern)) => {
            (subject.trim_ascii(), Some(compile(&translate(pattern, Dialect::Extended), false)?))
        }
        None => (condition, None),
    };
    let separator = run.call.value('F').filter(|separator| *separator != " ").map(|text| text.replace("\\t", "\t"));
    let render = |line: &str, number| {
        let fields = match &separator {
            Some(separator) => line.split(separator.as_str()).collect(),
            None => line.split_ascii_whitespace().collect(),
        };
        let record = Record { line, fields, number };
        let is_selected = match &regex {
            Some(regex) => {
                let term = subject.trim_end_matches('~').trim_end_matches('!');
                regex.is_match(&record.terms(if term.is_empty() { "$0" } else { term })?) != subject.contains('!')
            }
            None => subject.is_empty() || record.holds(subject)?,
        };
        Some((is_selected, record.terms(printed)?))
    };
    render("", 0).ok_or_else(refusal)?;
    let mut length = 0;
    for line in run.text().split_terminator('\n') {
        run.call.memory.seen += 1;
        if let Some((true, text)) = render(line, run.call.memory.seen) {
            length += text.len();
            if length > MAX_BYTES {
                return Err(TOO_LARGE.into());
            }
            run.io.println(&text);
        }
    }
    Ok(0)
}

impl Record<'_> {
    fn holds(&self, condition: &str) -> Option<bool> {
        let operator = ["==", "!=", "<=", ">=", "<", ">"].into_iter().find(|operator| condition.contains(operator))?;
        let (left, right) = condition.split_once(operator)?;
        let (left, right) = (self.terms(left)?, self.terms(right)?);
        Some(match (left.parse(), right.parse()) {
            (Ok(left), Ok(right)) => compare(operator, left, right),
            _ => compare(operator, left.cmp(&right) as i64, 0),
        })
    }

    /// Fields, strings, numbers, `NR` and `NF`, side by side. A comma is a space.
    fn terms(&self, mut rest: &str) -> Option<String> {
        let mut text = String::new();
        loop {
            rest = rest.trim_ascii_start();
            if let Some(after) = rest.strip_prefix('"') {
                let string;
                (string, rest) = split_delimited(after, '"')?;
                text += &String::from_utf8_lossy(&unescape(&string, Escapes::Format));
            } else if let Some(after) = rest.strip_prefix(',') {
                text.push(' ');
                rest = after;
            } else if rest.is_empty() || text.len() > MAX_BYTES {
                return Some(text);
            } else {
                let (is_field, term) = (rest.starts_with('$'), rest.strip_prefix('$').unwrap_or(rest));
                let name;
                (name, rest) = term.split_at(term.bytes().take_while(u8::is_ascii_alphanumeric).count());
                let number = match name {
                    "NR" => self.number,
                    "NF" => self.fields.len(),
                    _ => count(name).ok()?,
                };
                match number {
                    _ if !is_field => text += &number.to_string(),
                    0 => text += self.line,
                    _ => text += self.fields.get(number - 1).unwrap_or(&""),
                }
            }
        }
    }
}
