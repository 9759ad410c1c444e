//! The part of Go's templates that tutorials use: fields, `range`, `if`, `else`, `index`, `len` and `base64decode`.

use std::borrow::Cow;

use base64::Engine;

use super::prelude::*;

const MAX_ACTIONS: usize = 200;
const MAX_ACTION_BYTES: usize = 400;

/// Text, and the action that follows it.
type Piece<'a> = (&'a str, &'a str);

pub fn render(template: &str, document: &Value) -> Outcome<String> {
    let mut pieces: Vec<Piece> = Vec::new();
    let mut rest = template;
    while let Some((text, tail)) = rest.split_once("{{") {
        let (action, tail) = tail.split_once("}}").ok_or_else(|| malformed("unclosed action"))?;
        let (text, action) = action.strip_prefix("- ").map_or((text, action), |action| (text.trim_ascii_end(), action));
        let (action, tail) =
            action.strip_suffix(" -").map_or((action, tail), |action| (action, tail.trim_ascii_start()));
        if pieces.len() == MAX_ACTIONS || action.len() > MAX_ACTION_BYTES {
            return Err(malformed(&format!("the limit is {MAX_ACTIONS} actions of {MAX_ACTION_BYTES} bytes")));
        }
        pieces.push((text, action.trim_ascii()));
        rest = tail;
    }
    let mut output = String::new();
    run(&pieces, rest, document, &mut output)?;
    Ok(output)
}

fn malformed(why: &str) -> Failure {
    format!("error parsing template: {why}").into()
}

fn run(mut pieces: &[Piece], last_text: &str, dot: &Value, output: &mut String) -> Outcome {
    while let Some(((text, action), rest)) = pieces.split_first() {
        *output += text;
        pieces = rest;
        let Some((keyword @ ("range" | "if"), argument)) = action.split_once(' ') else {
            let value = pipeline(action, dot)?;
            *output += &if value.is_null() { "<no value>".to_owned() } else { go_value(&value) };
            continue;
        };
        let (middle, end) = branches(rest)?;
        let value = pipeline(argument, dot)?;
        let is_empty = match &*value {
            Value::Array(items) => items.is_empty(),
            Value::Object(map) => map.is_empty(),
            scalar => crate::manifest::json::omit_empty(scalar.clone()).is_null(),
        };
        if is_empty && middle < end {
            run(&rest[middle + 1..end], rest[end].0, dot, output)?;
        } else if !is_empty && keyword == "if" {
            run(&rest[..middle], rest[middle].0, dot, output)?;
        } else {
            for item in value.items().iter().chain(value.entries().map(|(_, item)| item)) {
                run(&rest[..middle], rest[middle].0, item, output)?;
            }
        }
        pieces = &rest[end + 1..];
    }
    *output += last_text;
    Ok(())
}

/// Where the first branch of a block ends, and where the block does.
fn branches(pieces: &[Piece]) -> Outcome<(usize, usize)> {
    let (mut depth, mut middle) = (0, None);
    for (index, (_, action)) in pieces.iter().enumerate() {
        match *action {
            "end" if depth == 0 => return Ok((middle.unwrap_or(index), index)),
            "else" if depth == 0 => middle = Some(index),
            "end" => depth -= 1,
            _ => depth += i32::from(action.starts_with("range ") || action.starts_with("if ")),
        }
    }
    Err(malformed("unexpected EOF"))
}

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

fn pipeline<'a>(text: &str, dot: &'a Value) -> Outcome<Cow<'a, Value>> {
    let mut piped = None;
    for command in split(text, '|') {
        let words = split(command, ' ');
        let mut arguments = Vec::new();
        for word in words.iter().skip(1) {
            arguments.push(operand(word, dot)?);
        }
        arguments.extend(piped);
        piped = Some(Cow::Owned(match (words.first().copied().unwrap_or_default(), arguments.as_slice()) {
            (word, []) => {
                piped = Some(operand(word, dot)?);
                continue;
            }
            ("index", [first, keys @ ..]) => {
                let step =
                    |value: &'_ Value, key: &Value| value.get(key.text()).or(value.get(key.int() as usize)).cloned();
                keys.iter().fold(Value::clone(first), |value, key| step(&value, key).unwrap_or_default())
            }
            ("len", [value]) => (value.items().len() + value.entries().count() + value.text().len()).into(),
            ("base64decode", [value]) => {
                let bytes = base64::engine::general_purpose::STANDARD.decode(value.text());
                String::from_utf8_lossy(&bytes.map_err(|_| "base64 decode failed")?).into()
            }
            (word, _) => return Err(unsupported(word)),
        }));
    }
    piped.ok_or_else(|| malformed("missing value for command"))
}

fn operand<'a>(word: &str, dot: &'a Value) -> Outcome<Cow<'a, Value>> {
    let field = |value: &'_ Value, path: &str| path.strip_prefix('.').map_or(value, |path| value.at(path)).clone();
    if let Some((inner, path)) = word.strip_prefix('(').and_then(|rest| rest.rsplit_once(')')) {
        return Ok(Cow::Owned(field(&*pipeline(inner, dot)?, path)));
    }
    Ok(match word.strip_prefix('.') {
        Some("") => Cow::Borrowed(dot),
        Some(path) => Cow::Borrowed(dot.at(path)),
        None if word.starts_with(['[', '{']) => return Err(unsupported(word)),
        None => Cow::Owned(serde_json::from_str(word).map_err(|_| unsupported(word))?),
    })
}

fn unsupported(word: &str) -> Failure {
    not_simulated(&format!("{} in a go-template", quote(word)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(template: &str) -> String {
        let document =
            object! {"items": vec![object! {"name": "a"}, object! {"name": ""}], "none": Vec::<Value>::new()};
        render(template, &document).unwrap_or_else(|failure| failure.line(true))
    }

    #[test]
    fn blocks_nest_and_trim() {
        assert_eq!(rendered("{{range .items}} {{- if .name}}{{.name}}{{else}}?{{end -}} {{end}}."), "a?.");
        assert_eq!(rendered("{{range .none}}x{{else}}empty{{end}}"), "empty");
    }

    #[test]
    fn the_rest_of_the_language_is_refused() {
        assert_eq!(rendered("{{range .items}}"), "error: error parsing template: unexpected EOF");
        assert!(rendered("{{printf \"%s\" .items}}").contains("not simulated"));
        assert!(rendered("{{range [1,2]}}{{end}}").contains("not simulated"));
    }
}
