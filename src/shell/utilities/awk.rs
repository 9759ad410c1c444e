//! The `awk` of one-liners: `[CONDITION] [{print TERM, ...}]`.
//! A condition is `/pattern/`, or a term compared with a term or matched against a pattern.

use super::posix::{Dialect, split_delimited, translate};
use super::regex::Regex;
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
            (subject.trim_ascii(), Some(Regex::new(&translate(pattern, Dialect::Extended), false, run.effort)?))
        }
        None => (condition, None),
    };
    let separator = run.call.value('F').filter(|separator| *separator != " ").map(|text| text.replace("\\t", "\t"));
    let effort = run.effort;
    // One character stands for itself.
    let dialect =
        if separator.as_ref().is_some_and(|text| text.len() > 1) { Dialect::Extended } else { Dialect::Fixed };
    let separator = separator.map(|text| Regex::new(&translate(&text, dialect), false, effort)).transpose()?;
    let render = |line: &str, number| -> Result<(bool, String), String> {
        // The program is read again for each line, and each of its fields may be the whole line.
        effort.spend(program.len(), 1)?;
        effort.spend(program.matches('$').count(), line.len())?;
        let fields = match &separator {
            Some(separator) if !line.is_empty() => separator.split(line, effort)?,
            _ => line.split_ascii_whitespace().collect(),
        };
        let record = Record { line, fields, number };
        let is_selected = match &regex {
            Some(regex) => {
                let term = subject.trim_end_matches('~').trim_end_matches('!');
                let text = record.terms(if term.is_empty() { "$0" } else { term }).ok_or_else(refusal)?;
                regex.is_match(&text, effort)? != subject.contains('!')
            }
            None => subject.is_empty() || record.holds(subject).ok_or_else(refusal)?,
        };
        Ok((is_selected, record.terms(printed).ok_or_else(refusal)?))
    };
    render("", 0)?;
    let mut length = 0;
    for line in run.text().split_terminator('\n') {
        run.call.memory.seen += 1;
        if let (true, text) = render(line, run.call.memory.seen)? {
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
        let number = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
        let by_value = number(&left).zip(number(&right)).and_then(|(left, right)| left.partial_cmp(&right));
        Some(compare(operator, by_value.unwrap_or(left.cmp(&right)) as i64, 0))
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
