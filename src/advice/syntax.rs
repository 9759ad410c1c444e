//! Why a text is not YAML, and characters that are not what they look like.

use super::layout::{content, is_blank, line_at};
use super::memory::{Memo, Parsed};
use super::{Diagnostic, Fix, Review, Severity};
use crate::manifest::text::is_invisible;
use crate::manifest::yaml::{self, SyntaxError};
use crate::words::{marked, say, say_with};

const MISALIGNED: &str = marked("This line does not line up with the keys or dashes above it. Check its indentation.");
const TAB: &str = marked("This line is indented with a tab. YAML allows only spaces there.");
/// How often a text with syntax errors is read again to find more.
const MAX_READS: usize = 12;
const TEMPLATE: &str = marked(
    "`{{ }}` belongs to a Helm template, which is not YAML yet. Paste what `helm template` prints, \
    or write the value here.",
);

/// A part of the parser's message, and what it usually means.
const CAUSES: [(&str, &str); 9] = [
    (
        "mapping values",
        marked(
            "A key cannot start here. Check this line's indentation, and the colon on the line above. A value that holds `: ` needs quotes.",
        ),
    ),
    ("expected key", MISALIGNED),
    ("expected '-'", MISALIGNED),
    ("sequence entries", marked("A list starts on the line after its key.")),
    ("expected ':'", marked("A key needs a colon, and then a space.")),
    ("expected ',' or", marked("A bracket is not closed, or a comma is missing.")),
    ("end of stream", marked("A quote is opened and never closed.")),
    ("any token", marked("A value that starts with this character needs quotes.")),
    (
        "unknown anchor",
        marked("`*` refers to a value marked with `&` further up. If it is meant as text, it needs quotes."),
    ),
];

pub fn explain(review: &mut Review, error: &SyntaxError) {
    let text = review.text;
    let mut line = line_at(text, error.offset);
    // The parser misses a colon only when it meets the next line.
    let mut is_past_it = error.message.contains("expected ':'");
    while line.start > 0 && (is_past_it || is_blank(&text[line.clone()])) {
        (line, is_past_it) = (line_at(text, line.start - 1), false);
    }
    let words = &text[line.clone()];
    let range = line.start + (words.len() - words.trim_ascii_start().len())..line.start + words.trim_ascii_end().len();
    let range = range.start.min(range.end)..range.end;
    let cause = CAUSES.iter().find(|(sign, _)| error.message.contains(sign));
    let explanation = match cause {
        _ if words.contains("{{") => TEMPLATE,
        _ if content(words).starts_with("```") => marked("This line is Markdown from around the example. Remove it."),
        _ if content(words).starts_with("...") => marked("`...` stands for lines that the example left out."),
        _ => cause.map_or(marked("This cannot be read as YAML."), |(_, explanation)| explanation),
    };
    let diagnostic = review.error(&range, say(explanation), &error.message);
    if words[..range.start - line.start].contains('\t') {
        diagnostic.range.start = line.start;
        diagnostic.explanation = say(TAB).to_owned();
        let spaced = untabbed(text);
        diagnostic.fix =
            Fix::between(say("Indent with spaces"), text, &spaced).filter(|_| yaml::read_text(&spaced).error.is_none());
    }
}

fn untabbed(text: &str) -> String {
    let mut spaced = String::new();
    for line in text.split_inclusive('\n') {
        let rest = line.trim_start_matches([' ', '\t']);
        spaced += &line[..line.len() - rest.len()].replace('\t', "  ");
        spaced += rest;
    }
    spaced
}

fn is_odd_space(character: char) -> bool {
    !matches!(character, ' '..='~' | '\t' | '\r' | '\n') && is_invisible(character)
}

/// The first odd space that is in some line's indentation, or on the line of an error or the line above.
fn odd_space(text: &str, error_offset: usize) -> Option<(usize, char)> {
    let line = line_at(text, error_offset);
    let nearby = line_at(text, line.start.saturating_sub(1)).start..line.end;
    let mut is_indentation = true;
    text.char_indices().find(|&(offset, character)| {
        let is_byte_order_mark = (offset, character) == (0, '\u{feff}');
        let is_culprit = is_odd_space(character) && (is_indentation || nearby.contains(&offset));
        is_indentation = character == '\n' || (is_indentation && matches!(character, ' ' | '-'));
        is_culprit && !is_byte_order_mark
    })
}

/// One pasted character causes errors that seem to be about other things, so it is reported in their place.
pub fn blame_spaces(review: &mut Review) {
    let text = review.text;
    let error = review.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
    let culprit = error.and_then(|error| odd_space(text, error.range.start).zip(Some(error.message.clone())));
    if let Some(((offset, odd), message)) = culprit {
        let name = if odd == '\u{a0}' {
            say("a no-break space").to_owned()
        } else {
            say_with("the invisible character U+{}", &[&format!("{:04X}", u32::from(odd))])
        };
        let explanation =
            say_with("This is {}, often copied from a web page. YAML reads it as part of a word.", &[&name]);
        let plain = |character: char| {
            if is_odd_space(character) { character.is_whitespace().then_some(' ') } else { Some(character) }
        };
        let cleaned: String = text.chars().filter_map(plain).collect();
        review.diagnostics.clear();
        review.error(&(offset..offset + odd.len_utf8()), &explanation, &message).fix =
            Fix::between(say("Use plain spaces"), text, &cleaned);
    }
}

/// The parser stops at its first error, so each bad line is blanked and the text read again. Blanking can cause
/// errors of its own, so only what is wrong in a line by itself is reported.
pub fn look_further(review: &mut Review, mut documents: Memo<Parsed>) {
    let mut rest = review.text.to_owned();
    for _ in 0..MAX_READS {
        if !rest.contains("{{") && !rest.contains(|character| character == '\t' || is_odd_space(character)) {
            return;
        }
        let Some(error) = documents.read(&rest).1 else { return };
        let mut trial = Review { text: &rest, diagnostics: Vec::new(), ..*review };
        explain(&mut trial, &error);
        blame_spaces(&mut trial);
        // A fix would be for the blanked text.
        let found = Diagnostic { fix: None, ..trial.diagnostics.remove(0) };
        let (line, words) = (line_at(&rest, found.range.start), &rest[found.range.clone()]);
        let is_own_fault = words.contains("{{") || words.starts_with(is_odd_space) || found.explanation == say(TAB);
        let is_known = review.diagnostics.iter().any(|known| {
            let mends = |fix: &Fix| known.explanation == found.explanation && fix.range.end > line.start;
            known.range == found.range || known.fix.as_ref().is_some_and(mends)
        });
        if is_own_fault && !is_known {
            review.diagnostics.push(found);
        }
        rest.replace_range(line.clone(), &" ".repeat(line.len()));
    }
}

pub fn curly_quotes(review: &mut Review) {
    if review.text.is_ascii() {
        return;
    }
    let mut start = 0;
    for line in review.text.split_inclusive('\n') {
        let rest = content(line);
        let value = rest.split_once(": ").map_or(rest, |(_, value)| value).trim_ascii_start();
        let is_value = value.len() < rest.len() || line.trim_ascii_start().starts_with("- ");
        if is_value
            && !is_blank(line)
            && !review.is_full()
            && value.trim_start_matches('[').starts_with(['“', '”', '‘', '’'])
        {
            let from = start + line.len() - value.len();
            let range = from..from + value.trim_ascii_end().len();
            let straight = review.text[range.clone()].replace(['“', '”'], "\"").replace(['‘', '’'], "'");
            review
                .remark(
                    Severity::Warning,
                    &range,
                    say("Curly quotes are not quotes to YAML. They become part of the value."),
                )
                .fix = Fix::new(say("Use straight quotes"), &range, &straight);
        }
        start += line.len();
    }
}
