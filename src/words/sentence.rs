//! Words that are kept apart from their values, to be put together in whichever language is asked for.

use std::fmt::Display;

use super::Language;

/// It has no `Display`, so that each use must choose between `english` and `said`.
#[derive(Clone, Debug, PartialEq)]
pub struct Sentence(Words);

#[derive(Clone, Debug, PartialEq)]
enum Words {
    /// A name, a number or Kubernetes' own message.
    Verbatim(String),
    Template {
        one: &'static str,
        many: &'static str,
        count: u64,
        values: Vec<Sentence>,
    },
    Joined(&'static str, Vec<Sentence>),
}

pub trait Value {
    fn to_sentence(&self) -> Sentence;
}

pub type Values<'a> = &'a [&'a dyn Value];

impl<T: Display> Value for T {
    fn to_sentence(&self) -> Sentence {
        verbatim(self)
    }
}

impl Value for Sentence {
    fn to_sentence(&self) -> Sentence {
        self.clone()
    }
}

fn verbatim(value: &dyn Display) -> Sentence {
    Sentence(Words::Verbatim(value.to_string()))
}

pub fn sentence(template: &'static str, values: Values) -> Sentence {
    plural(1, template, template, values)
}

/// The count chooses the template. It is shown only if it is among the values too.
pub fn plural(count: u64, one: &'static str, many: &'static str, values: Values) -> Sentence {
    Sentence(Words::Template { one, many, count, values: values.iter().map(|value| value.to_sentence()).collect() })
}

/// A list, with punctuation that every language shares.
pub fn joined(separator: &'static str, parts: Vec<Sentence>) -> Sentence {
    Sentence(Words::Joined(separator, parts))
}

impl Sentence {
    pub fn english(&self) -> String {
        self.spoken(Language::default())
    }

    /// In the language of the lab that is being drawn.
    pub fn said(&self) -> String {
        self.spoken(Language::current())
    }

    /// The English without its values, or nothing if this is no template.
    pub fn template(&self) -> &'static str {
        match self.0 {
            Words::Template { one, .. } => one,
            _ => "",
        }
    }

    fn spoken(&self, language: Language) -> String {
        let mut text = String::new();
        self.write(language, &mut text);
        text
    }

    fn write(&self, language: Language, out: &mut String) {
        match &self.0 {
            Words::Verbatim(text) => out.push_str(text),
            Words::Template { one, many, count, values } => {
                let english = if *count == 1 { one } else { many };
                fill(language.translate(one, *count).unwrap_or(english), values, language, out);
            }
            Words::Joined(separator, parts) => {
                for (place, part) in parts.iter().enumerate() {
                    out.push_str(if place == 0 { "" } else { separator });
                    part.write(language, out);
                }
            }
        }
    }
}

/// `{}` is the next value and `{0}` the first. Any other brace is text.
fn fill(template: &str, values: &[Sentence], language: Language, out: &mut String) {
    let (mut pieces, mut next) = (template.split('{'), values.iter());
    out.push_str(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (value, length) = match piece.as_bytes() {
            [b'}', ..] => (next.next(), 1),
            [digit @ b'0'..=b'9', b'}', ..] => (values.get(usize::from(digit - b'0')), 2),
            _ => (None, 0),
        };
        match value {
            Some(value) => value.write(language, out),
            None => out.push('{'),
        }
        out.push_str(&piece[value.map_or(0, |_| length)..]);
    }
}
