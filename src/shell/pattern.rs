//! File-name patterns and braces. In both, a backslash makes the next character plain.

use super::effort::Effort;
use super::limits::{MAX_BYTES, MAX_WORDS, TOO_LARGE};

pub fn matches(pattern: &str, text: &str, effort: &Effort) -> Result<bool, String> {
    effort.spend(1, pattern.len() + text.len())?;
    let (pattern, text): (Vec<char>, Vec<char>) = (pattern.chars().collect(), text.chars().collect());
    let (mut at, mut read) = (0, 0);
    let mut last_star = None;
    while read < text.len() {
        // Finding the end of a class may take the rest of the pattern.
        effort.spend(if pattern.get(at) == Some(&'[') { pattern.len() - at } else { 1 }, 1)?;
        if pattern.get(at) == Some(&'*') {
            at += 1;
            last_star = Some((at, read));
        } else if let Some(length) = match_one(&pattern[at..], text[read]) {
            (at, read) = (at + length, read + 1);
        } else if let Some((after, swallowed)) = &mut last_star {
            *swallowed += 1;
            (at, read) = (*after, *swallowed);
        } else {
            return Ok(false);
        }
    }
    Ok(pattern[at..].iter().all(|rest| *rest == '*'))
}

/// The length of the pattern's first element, if that matches the character.
fn match_one(pattern: &[char], character: char) -> Option<usize> {
    let class_end = || pattern.iter().skip(2).position(|found| *found == ']');
    match pattern {
        ['?', ..] => Some(1),
        ['\\', plain, ..] => (*plain == character).then_some(2),
        ['[', first, ..] if class_end().is_some() => {
            let end = class_end()? + 2;
            let is_negated = matches!(first, '!' | '^');
            (is_in_class(&pattern[1 + usize::from(is_negated)..end], character) != is_negated).then_some(end + 1)
        }
        [plain, ..] => (*plain == character).then_some(1),
        [] => None,
    }
}

fn is_in_class(mut class: &[char], character: char) -> bool {
    while let [first, '-', last, rest @ ..] | [first @ last, rest @ ..] = class {
        if (*first..=*last).contains(&character) {
            return true;
        }
        class = rest;
    }
    false
}

/// The bytes that no backslash guards, with their positions.
pub fn active_bytes(pattern: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut is_escaped = false;
    pattern.bytes().enumerate().filter(move |(_, byte)| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && *byte == b'\\';
        !was_escaped && !is_escaped
    })
}

pub fn plain(pattern: &str) -> String {
    let mut text = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        text.push(if character == '\\' { characters.next().unwrap_or('\\') } else { character });
    }
    text
}

/// `a{1..2}{x,y}` is `a1x a1y a2x a2y`.
pub fn expand_braces(word: String) -> Result<Vec<String>, String> {
    let (mut words, mut pending) = (Vec::new(), vec![word]);
    let mut size = 0;
    while let Some(word) = pending.pop() {
        let Some((open, close, choices)) = first_braces(&word) else {
            words.push(word);
            continue;
        };
        for choice in choices.iter().rev() {
            pending.push([&word[..open], choice, &word[close + 1..]].concat());
            size += word.len() + choice.len() - (close - open);
            if size > MAX_BYTES {
                return Err(TOO_LARGE.into());
            }
        }
        if words.len() + pending.len() > MAX_WORDS {
            return Err(format!("braces expand to more than {MAX_WORDS} words"));
        }
    }
    Ok(words)
}

/// The first pair of braces that holds a list or a range: where it opens and closes, and its choices.
fn first_braces(word: &str) -> Option<(usize, usize, Vec<String>)> {
    // For each open brace: its position, then those of its commas.
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut first = None;
    for (position, byte) in active_bytes(word) {
        match (byte, open.last_mut()) {
            (b'{', _) => open.push(vec![position]),
            (b',', Some(marks)) => marks.push(position),
            (b'}', Some(_)) => {
                let mut marks = open.pop()?;
                marks.push(position);
                let is_pair = marks.len() > 2 || range(&word[marks[0] + 1..position]).is_some();
                if is_pair && first.as_ref().is_none_or(|found: &Vec<usize>| marks[0] < found[0]) {
                    first = Some(marks);
                }
            }
            _ => {}
        }
    }
    let marks = first?;
    let (start, end) = (marks[0], marks[marks.len() - 1]);
    if marks.len() > 2 {
        return Some((start, end, marks.windows(2).map(|pair| word[pair[0] + 1..pair[1]].into()).collect()));
    }
    let inside = &word[start + 1..end];
    let (from, to) = range(inside)?;
    let width = if inside.starts_with('0') { inside.find('.')? } else { 0 };
    let choices = (0..=from.abs_diff(to).min(MAX_WORDS as u64) as i64).map(|step| {
        let value = if from < to { from + step } else { from - step };
        if inside.as_bytes()[0].is_ascii_alphabetic() {
            char::from(value as u8).into()
        } else {
            format!("{value:0width$}")
        }
    });
    Some((start, end, choices.collect()))
}

fn range(text: &str) -> Option<(i64, i64)> {
    match text.as_bytes() {
        [from, b'.', b'.', to] if from.is_ascii_alphabetic() && to.is_ascii_alphabetic() => {
            Some((i64::from(*from), i64::from(*to)))
        }
        bytes if bytes.len() > 42 => None,
        _ => text.split_once("..").and_then(|(from, to)| Some((from.parse().ok()?, to.parse().ok()?))),
    }
}
