//! Translation in the manner of gettext: the English is the key, and static/languages/ has the rest.
//!
//! The page calls `say` and its kin, which answer in the language of the lab that is being drawn. The engine makes a
//! `Sentence`, which commands print in English, so that a session gives the same bytes in every language.

mod language;
mod sentence;
mod terms;

pub use language::Language;
pub use sentence::{Sentence, Value, Values, joined, plural, sentence};
pub use terms::term;

/// A text with no values.
pub fn say(text: &'static str) -> &'static str {
    Language::current().translate(text, 1).unwrap_or(text)
}

/// A template with `{}` for each value. Values are never translated, unless they are sentences.
pub fn say_with(template: &'static str, values: Values) -> String {
    sentence(template, values).said()
}

/// `1 pod`, `2 pods`: the count is the only value.
pub fn say_count(count: impl Into<u64>, one: &'static str, many: &'static str) -> String {
    let count = count.into();
    plural(count, one, many, &[&count]).said()
}

/// Marks a text in a table for translation. `say` translates it where it is shown.
pub const fn marked(text: &'static str) -> &'static str {
    text
}
