//! The parser pays for every open bracket at every token, and reads a whole document before it counts levels. This
//! finds in one pass whether that would take long.
//!
//! Only the parser knows whether a bracket opens a collection or is text. So each is taken to open one, and is followed
//! from there by the rules of flow style, in which a quote or a comment can hide a closing bracket.

/// Up to here the parser's own limit applies.
const FREE_DEPTH: u32 = 128;
/// Levels past that, summed over all tokens. Text can hold thousands of unmatched brackets before it comes to this.
const MAX_WORK: u32 = 100_000_000;

#[derive(Clone, Copy)]
enum Place {
    BetweenTokens,
    Plain,
    PlainAfterBlank,
    PlainAfterColon,
    /// An anchor or an alias.
    Name,
    Tag,
    VerbatimTag,
    Comment,
    SingleQuoted,
    DoubleQuoted,
    Escaped,
}

use Place::*;

const PLACES: [Place; 11] = [
    BetweenTokens,
    Plain,
    PlainAfterBlank,
    PlainAfterColon,
    Name,
    Tag,
    VerbatimTag,
    Comment,
    SingleQuoted,
    DoubleQuoted,
    Escaped,
];

pub fn is_too_deep(source: &str) -> bool {
    if source.matches(['[', '{']).nth(FREE_DEPTH as usize).is_none() {
        return false;
    }
    // For each place that some reading has come to, the greatest depth of any such reading.
    let (mut depths, mut work) = ([0_u32; PLACES.len()], 0);
    source.chars().any(|character| {
        let before = std::mem::take(&mut depths);
        depths[BetweenTokens as usize] = matches!(character, '[' | '{').into();
        for (place, depth) in PLACES.into_iter().zip(before).filter(|both| both.1 > 0) {
            let (next, change) = step(place, character);
            depths[next as usize] = depths[next as usize].max(depth.saturating_add_signed(change));
        }
        if character != ' ' {
            work += depths[BetweenTokens as usize].saturating_sub(FREE_DEPTH);
        }
        work > MAX_WORK
    })
}

/// Where a character leads, and how it changes the depth.
fn step(place: Place, character: char) -> (Place, i32) {
    let is_break = matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let is_blank = is_break || matches!(character, ' ' | '\t');
    let next = match (place, character) {
        (Comment, _) if is_break => BetweenTokens,
        (SingleQuoted, '\'') | (DoubleQuoted, '"') | (VerbatimTag, '>') => BetweenTokens,
        (DoubleQuoted, '\\') => Escaped,
        (Escaped, _) => DoubleQuoted,
        (Comment | SingleQuoted | DoubleQuoted | VerbatimTag, _) => place,
        (_, '[' | '{') => return (BetweenTokens, 1),
        (_, ']' | '}') => return (BetweenTokens, -1),
        (_, ',') | (BetweenTokens | Name, '?' | ':') | (BetweenTokens, '\u{feff}') => BetweenTokens,
        (Plain | PlainAfterBlank, _) if is_blank => PlainAfterBlank,
        _ if is_blank => BetweenTokens,
        (Tag, '<') => VerbatimTag,
        (Name | Tag, _) => place,
        (BetweenTokens | PlainAfterBlank, '#') => Comment,
        (BetweenTokens, '\'') => SingleQuoted,
        (BetweenTokens, '"') => DoubleQuoted,
        (BetweenTokens, '&' | '*') => Name,
        (BetweenTokens, '!') => Tag,
        (_, ':') => PlainAfterColon,
        _ => Plain,
    };
    (next, 0)
}

#[cfg(test)]
mod tests {
    use super::is_too_deep;

    #[test]
    fn nothing_hides_an_open_bracket() {
        let quoted = [r#"["]","#, r#"['"]''',"#, r#"["\"]","#, "[&a ']',", "{a: ']', b: "];
        for level in ["[", "{a: ", "[ #]\n", "[a #]\n,", "[!<]> a,"].iter().chain(&quoted) {
            assert!(is_too_deep(&format!("a: it's \"\nb: {}", level.repeat(20_000))), "{level}");
        }
    }

    #[test]
    fn long_documents_and_unmatched_brackets_in_text_pass() {
        assert!(!is_too_deep(&format!("a: |\n{}", "  \\e[31m it's red\n".repeat(3000))));
        assert!(!is_too_deep(&r#"{"a": ["b", "c]"], "d": {"e": "it's"}}, "#.repeat(20_000)));
    }
}
