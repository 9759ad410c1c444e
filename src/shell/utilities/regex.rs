//! A regular expression that pays for each search beforehand, since regex-lite cannot be stopped during one.

use regex_lite::{Captures, RegexBuilder};

use crate::shell::effort::Effort;

const MAX_PARTS: usize = 10_000;
/// A search keeps each group's place for each part.
const MAX_GROUPS: usize = 32;
/// Compiling one part costs as much as comparing it with this many bytes.
const COMPILING_BYTES: usize = 256;

pub struct Regex {
    compiled: regex_lite::Regex,
    /// The pattern, if it is only text, which std finds in linear time.
    plain: Option<String>,
    parts: usize,
    /// How many bytes past its match a search may read, that the next one reads again.
    overshoot: usize,
}

impl Regex {
    /// Takes what `posix::translate` gives.
    pub fn new(pattern: &str, ignores_case: bool, effort: &Effort) -> Result<Regex, String> {
        let (parts, overshoot) = measure(pattern)?;
        effort.spend(parts, COMPILING_BYTES)?;
        let compiled = RegexBuilder::new(pattern).case_insensitive(ignores_case).build();
        let compiled = compiled.map_err(|error| format!("invalid regular expression: {error}"))?;
        let is_plain = !ignores_case && !pattern.contains(|character| super::posix::SPECIAL.contains(character));
        Ok(Regex { compiled, plain: is_plain.then(|| pattern.to_owned()), parts, overshoot })
    }

    pub fn is_match(&self, line: &str, effort: &Effort) -> Result<bool, String> {
        effort.spend(if self.plain.is_some() { 1 } else { self.parts }, line.len() + 1)?;
        Ok(self.plain.as_ref().map_or_else(|| self.compiled.is_match(line), |plain| line.contains(plain.as_str())))
    }

    pub fn split<'a>(&self, line: &'a str, effort: &Effort) -> Result<Vec<&'a str>, String> {
        if let Some(plain) = self.plain.as_deref().filter(|plain| !plain.is_empty()) {
            return Ok(line.split(plain).collect());
        }
        let (mut pieces, mut start) = (Vec::new(), 0);
        for groups in self.matches(line, effort)? {
            if let Some(gap) = groups?.get(0).filter(|gap| !gap.is_empty()) {
                pieces.push(&line[std::mem::replace(&mut start, gap.end())..gap.start()]);
            }
        }
        pieces.push(&line[start..]);
        Ok(pieces)
    }

    /// Stop at the first error.
    pub fn matches<'a>(
        &'a self,
        line: &'a str,
        effort: &'a Effort,
    ) -> Result<impl Iterator<Item = Result<Captures<'a>, String>>, String> {
        let may_match = self.plain.is_none() || self.is_match(line, effort)?;
        if may_match {
            effort.spend(self.parts, line.len() + 1)?;
        }
        let found = may_match.then(|| self.compiled.captures_iter(line)).into_iter().flatten();
        Ok(found.map(move |groups| {
            let rest = line.len() - groups.get(0).map_or(0, |whole| whole.end());
            effort.spend(self.parts, self.overshoot.min(rest)).map(|()| groups)
        }))
    }
}

/// A pattern's parts, with each `{N}` written out, and its overshoot.
///
/// A search reads on past a match while a preferred one is still possible. If the pattern is one chain of characters, the
/// next match cannot end before that reading has, so nothing is read a third time. Only a fork, as in `.*x|a`, can have
/// every match read the rest of the line.
fn measure(pattern: &str) -> Result<(usize, usize), String> {
    let (mut parts, mut last, mut groups) = (0, 0, 0);
    let (mut opened_at, mut has_fork, mut is_endless) = (Vec::new(), false, false);
    let mut rest = pattern;
    while let Some(first) = rest.chars().next() {
        let mut after = &rest[first.len_utf8()..];
        match first {
            '(' => {
                groups += usize::from(!after.starts_with("?:"));
                after = after.strip_prefix("?:").unwrap_or(after);
                opened_at.push(parts);
            }
            ')' => {
                parts += 1;
                last = parts - opened_at.pop().unwrap_or(0);
                has_fork |= after.starts_with(['*', '+', '?', '{']);
            }
            '{' if after.starts_with(|next: char| next.is_ascii_digit()) => {
                let counts;
                (counts, after) = after.split_once('}').unwrap_or((after, ""));
                let most = counts.split(',').filter_map(|count| super::count(count.trim_ascii()).ok()).max();
                let copies = last * most.unwrap_or(0).min(MAX_PARTS);
                is_endless |= counts.trim_ascii_end().ends_with(',');
                (parts, last) = (parts + copies, last + copies);
            }
            '*' | '+' | '?' | '|' => {
                has_fork |= first == '|';
                is_endless |= matches!(first, '*' | '+');
                (parts, last) = (parts + 1, last + 1);
            }
            _ => {
                after = after_atom(rest);
                // The ranges of a class are tried in turn, but each is quick.
                last = 1 + (rest.len() - after.len()) / 16;
                parts += last;
            }
        }
        if parts > MAX_PARTS || groups > MAX_GROUPS {
            return Err(format!("a regular expression may have at most {MAX_PARTS} parts and {MAX_GROUPS} groups"));
        }
        rest = after;
    }
    let overshoot = match (has_fork, is_endless) {
        (false, _) => 0,
        (true, false) => parts,
        (true, true) => usize::MAX,
    };
    Ok((parts + 1, overshoot))
}

/// What follows a character, an escape or a class.
fn after_atom(pattern: &str) -> &str {
    let (mut characters, mut depth) = (pattern.chars(), 0);
    while let Some(character) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            '[' => depth += 1,
            ']' if depth > 0 => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            break;
        }
    }
    characters.as_str()
}
