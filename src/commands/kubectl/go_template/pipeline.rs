//! What stands inside an action: operands, functions and pipes.

use std::borrow::Cow;
use std::rc::Rc;

use base64::Engine;

use super::malformed;
use crate::commands::kubectl::prelude::*;
use crate::shell::MAX_BYTES;

type Variables<'a> = [(&'a str, Rc<Cow<'a, Value>>)];

/// Splits at each separator that is outside quotes and brackets.
fn split(text: &str, separator: char) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0, false);
    let parts = text.split(|letter| {
        is_quoted ^= letter == '"';
        depth += i32::from(!is_quoted && letter == '(') - i32::from(!is_quoted && letter == ')');
        letter == separator && depth == 0 && !is_quoted
    });
    parts.filter(|part| !part.is_empty()).collect()
}

pub fn is_true(value: &Value) -> bool {
    size(value) > 0 || value.is_true() || value.as_f64().is_some_and(|number| number != 0.0)
}

fn size(value: &Value) -> usize {
    value.items().len() + value.as_object().map_or(0, |map| map.len()) + value.text().len()
}

pub fn pipeline<'a>(text: &str, dot: &'a Value, variables: &'a Variables) -> Outcome<Cow<'a, Value>> {
    let mut piped = None;
    for command in split(text, '|') {
        let words = split(command, ' ');
        let (name, mut arguments) = (words.first().copied().unwrap_or_default(), Vec::new());
        for word in words.iter().skip(1) {
            arguments.push(operand(word, dot, variables)?);
        }
        arguments.extend(piped);
        piped = Some(match arguments.is_empty() && name != "println" {
            true => operand(name, dot, variables)?,
            false => Cow::Owned(function(name, &arguments)?),
        });
        if piped.as_ref().is_some_and(|value| value.text().len() > MAX_BYTES) {
            return Err(format!("a text in a template may hold {} MiB", MAX_BYTES >> 20).into());
        }
    }
    piped.ok_or_else(|| malformed("missing value for command"))
}

fn function(name: &str, arguments: &[Cow<Value>]) -> Outcome<Value> {
    Ok(match (name, arguments) {
        ("index", [first, keys @ ..]) => {
            let step = |value, key: &Cow<Value>| match key.as_str() {
                Some(key) => Value::get(value, key),
                None => Value::get(value, key.int() as usize),
            };
            keys.iter().try_fold(&**first, step).cloned().unwrap_or_default()
        }
        ("len", [value]) => size(value).into(),
        ("base64decode", [value]) => {
            let bytes = base64::engine::general_purpose::STANDARD.decode(value.text());
            String::from_utf8_lossy(&bytes.map_err(|_| "base64 decode failed")?).into()
        }
        ("not", [value]) => (!is_true(value)).into(),
        ("and" | "or", [others @ .., last]) => {
            Value::clone(others.iter().find(|value| is_true(value) == (name == "or")).unwrap_or(last))
        }
        ("eq", [first, others @ ..]) => others.contains(first).into(),
        ("ne", [left, right]) => (left != right).into(),
        ("lt" | "le" | "gt" | "ge", [left, right]) => {
            let order = (left.int(), left.text()).cmp(&(right.int(), right.text()));
            (if order.is_eq() { name.ends_with('e') } else { order.is_lt() == name.starts_with('l') }).into()
        }
        ("println", _) => (arguments.iter().map(|value| go_value(value)).collect::<Vec<_>>().join(" ") + "\n").into(),
        ("printf", [format, values @ ..]) => printf(format.text(), values)?.into(),
        _ => return Err(unsupported(name)),
    })
}

/// `%s`, `%d`, `%v` and `%q`, with a width.
fn printf(format: &str, values: &[Cow<Value>]) -> Outcome<String> {
    let (mut text, mut rest, mut values) = (String::new(), format, values.iter());
    while let Some((before, tail)) = rest.split_once('%') {
        let (width, tail) = tail.split_at(tail.find(|letter| !matches!(letter, '-' | '0'..='9')).unwrap_or(tail.len()));
        let mut letters = tail.chars();
        let mut next = || values.next().map(|value| go_value(value)).ok_or_else(|| malformed("printf lacks a value"));
        let shown = match letters.next() {
            Some('%') => "%".to_owned(),
            Some('s' | 'd' | 'v') if !width.starts_with('0') => next()?,
            Some('q') => quote(&next()?),
            _ => return Err(unsupported(format)),
        };
        let columns = width.trim_start_matches('-').parse::<u8>().unwrap_or_default().into();
        text += before;
        text += &if width.starts_with('-') { format!("{shown:columns$}") } else { format!("{shown:>columns$}") };
        rest = letters.as_str();
    }
    Ok(text + rest)
}

fn operand<'a>(word: &str, dot: &'a Value, variables: &'a Variables) -> Outcome<Cow<'a, Value>> {
    fn field<'v>(value: &'v Value, path: &str) -> &'v Value {
        path.strip_prefix('.').filter(|path| !path.is_empty()).map_or(value, |path| value.at(path))
    }
    if let Some((inner, path)) = word.strip_prefix('(').and_then(|rest| rest.rsplit_once(')')) {
        return Ok(Cow::Owned(field(&*pipeline(inner, dot, variables)?, path).clone()));
    }
    Ok(match word.chars().next() {
        Some('.') => Cow::Borrowed(field(dot, word)),
        Some('$') => {
            let (name, path) = word.split_at(word.find('.').unwrap_or(word.len()));
            let found = variables.iter().rfind(|(known, _)| *known == name);
            Cow::Borrowed(field(
                &found.ok_or_else(|| malformed(&format!("undefined variable {}", quote(name))))?.1,
                path,
            ))
        }
        Some('[' | '{') => return Err(unsupported(word)),
        _ => Cow::Owned(serde_json::from_str(word).map_err(|_| unsupported(word))?),
    })
}

fn unsupported(word: &str) -> Failure {
    not_simulated(&format!("{} in a go-template", quote(word)))
}
