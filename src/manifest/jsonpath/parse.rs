//! Template text to steps.

use serde_json::Value;

use super::Step;

/// Bounds the depth of nested ranges.
const MAX_ACTIONS: usize = 1000;

pub fn actions(mut text: &str) -> Result<Vec<Vec<Step>>, String> {
    let mut actions = Vec::new();
    while !text.is_empty() {
        if actions.len() == MAX_ACTIONS {
            return Err(format!("the template is over Rollout Lab's limit of {MAX_ACTIONS} parts"));
        }
        if let Some(inside) = text.strip_prefix('{') {
            text = inside;
            actions.push(steps(&mut text)?);
        } else {
            actions.push(vec![Step::Constant(take_until(&mut text, "{").into())]);
        }
    }
    Ok(actions)
}

fn take_until<'a>(text: &mut &'a str, stops: &str) -> &'a str {
    let taken;
    (taken, *text) = text.split_at(text.find(|character| stops.contains(character)).unwrap_or(text.len()));
    taken
}

const WORD_ENDS: &str = " \r\n.,[]$@{}";

/// Reads up to and past the closing brace.
fn steps(text: &mut &str) -> Result<Vec<Step>, String> {
    let mut steps = Vec::new();
    loop {
        let first = text.chars().next().filter(|first| *first != '\n' && *first != '\r').ok_or("unclosed action")?;
        if first.is_ascii_alphanumeric() || "_+-".contains(first) {
            steps.push(word(text)?);
            continue;
        }
        *text = &text[first.len_utf8()..];
        match first {
            '}' => return Ok(steps),
            ' ' | '@' | '$' => {}
            '.' if text.starts_with('.') => {
                if matches!(steps.last(), Some(Step::Descendants)) {
                    return Err("invalid multiple recursive descent".to_owned());
                }
                steps.push(Step::Descendants);
                if !text[1..].starts_with(|next: char| next.is_ascii_alphanumeric() || next == '_') {
                    *text = &text[1..];
                }
            }
            '.' => steps.push(field(text)),
            '"' | '\'' => steps.push(Step::Constant(quoted(text, first)?.into())),
            '[' if text.starts_with("?(") => steps.push(filter(text)?),
            '[' => steps.append(&mut brackets(text)?),
            _ => return Err(format!("unrecognized character in action: U+{:04X} '{first}'", u32::from(first))),
        }
    }
}

fn path(text: &str) -> Result<Vec<Step>, String> {
    steps(&mut format!("{text}}}").as_str())
}

fn word(text: &mut &str) -> Result<Step, String> {
    let is_number = text.starts_with(|first: char| first.is_ascii_digit() || first == '+' || first == '-');
    let word = take_until(text, if is_number { " }" } else { WORD_ENDS });
    match serde_json::from_str::<Value>(word.trim_start_matches('+')) {
        Ok(constant) if !constant.is_null() => Ok(Step::Constant(constant)),
        _ if is_number => Err(format!("cannot parse number {word}")),
        _ => Ok(Step::Word(word.to_owned())),
    }
}

fn field(text: &mut &str) -> Step {
    let mut name = take_until(text, WORD_ENDS).to_owned();
    while name.ends_with('\\') && !text.is_empty() {
        name += &text[..1];
        *text = &text[1..];
        name += take_until(text, WORD_ENDS);
    }
    if name == "*" { Step::Children } else { Step::Field(name.replace('\\', "")) }
}

fn quoted(text: &mut &str, quote: char) -> Result<String, String> {
    let mut unquoted = String::new();
    let mut characters = text.chars();
    loop {
        match characters.next().filter(|next| *next != '\n').ok_or("unterminated quoted string")? {
            '\\' => unquoted.push(match characters.next() {
                Some('n') => '\n',
                Some('t') => '\t',
                Some('r') => '\r',
                Some(same @ ('\\' | '"' | '\'')) => same,
                _ => return Err(format!("unquote string {quote}{} error invalid syntax", take_until(text, "}"))),
            }),
            character if character == quote => break,
            character => unquoted.push(character),
        }
    }
    *text = characters.as_str();
    Ok(unquoted)
}

fn filter(text: &mut &str) -> Result<Step, String> {
    let mut quote = None;
    let end = text.find(|character| {
        match quote {
            None if character == '"' || character == '\'' => quote = Some(character),
            Some(open) if open == character => quote = None,
            _ => {}
        }
        character == ')' && quote.is_none()
    });
    let (test, rest) = text.split_at(end.ok_or("unterminated filter")?);
    *text = rest.strip_prefix(")]").ok_or("unclosed array expect ]")?;
    let mut rest = &test[2..];
    let left = path(take_until(&mut rest, "!<>="))?;
    let right = rest.trim_start_matches(['!', '<', '>', '=']);
    Ok(Step::Filter { left, operator: rest[..rest.len() - right.len()].to_owned(), right: path(right)? })
}

fn brackets(text: &mut &str) -> Result<Vec<Step>, String> {
    let inside = take_until(text, "]\n");
    *text = text.strip_prefix(']').ok_or("unterminated array")?;
    if !inside.contains(',') {
        return subscript(inside);
    }
    let mut paths = Vec::new();
    for part in inside.split(',') {
        paths.push(subscript(part.trim_ascii())?);
    }
    Ok(vec![Step::Union(paths)])
}

fn subscript(text: &str) -> Result<Vec<Step>, String> {
    if let Some(key) = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        return path(&format!(".{key}"));
    }
    let mut numbers = [None; 3];
    let range = if text == "*" { ":" } else { text };
    for (number, part) in numbers.iter_mut().zip(range.splitn(3, ':')).filter(|(_, part)| !part.is_empty()) {
        *number = Some(i64::from(part.parse::<i32>().map_err(|_| format!("invalid array index {text}"))?));
    }
    let [start, end, stride] = numbers;
    Ok(vec![Step::Slice {
        start: start.unwrap_or(0),
        end,
        stride: stride.unwrap_or(1),
        is_single: !range.contains(':'),
    }])
}
