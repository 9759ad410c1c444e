//! The grammar of words: quotes, expansions and here-documents.

use std::cell::OnceCell;
use std::rc::Rc;

use super::tokens::{Parsed, Parser, invalid, unsupported};
use super::{Part, Piece, SyntaxError, Word, name_length};
use crate::shell::escapes::{Escapes, unescape};

#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Bare,
    Quoted,
    Document,
    /// The argument in `${name:-argument}`.
    Braces,
    /// The pattern in `${name/pattern/replacement}`.
    Replaced,
    Arithmetic,
}

pub struct PendingDocument {
    delimiter: String,
    is_literal: bool,
    strips_tabs: bool,
    text: Rc<OnceCell<Word>>,
}

const OPERATORS: [&str; 15] = [":-", ":=", ":+", ":?", "-", "=", "+", "?", "##", "#", "%%", "%", "//", "/", ":"];

pub fn text_word(text: &str, is_quoted: bool) -> Word {
    vec![Part { piece: Piece::Text(text.into()), is_quoted }]
}

fn push_text(word: &mut Word, text: &str, is_quoted: bool) {
    match word.last_mut() {
        Some(Part { piece: Piece::Text(last), is_quoted: was_quoted }) if *was_quoted == is_quoted => {
            last.push_str(text)
        }
        _ => word.append(&mut text_word(text, is_quoted)),
    }
}

fn unmatched(closer: &str) -> SyntaxError {
    SyntaxError { message: format!("unexpected EOF while looking for matching `{closer}'"), is_incomplete: true }
}

impl<'a> Parser<'a> {
    fn next_character(&mut self) -> &'a str {
        let rest = self.rest();
        let length = rest.chars().next().map_or(0, char::len_utf8);
        self.position += length;
        &rest[..length]
    }

    pub(super) fn eat_continuation(&mut self) -> bool {
        let continues = self.eat("\\\n") || self.rest() == "\\" && self.eat("\\");
        self.ends_in_backslash |= continues && self.rest().is_empty();
        continues
    }

    fn close(&mut self, closer: &str) -> Parsed<()> {
        if self.eat(closer) { Ok(()) } else { Err(unmatched(closer)) }
    }

    /// Reads up to the character that ends a word in this context, and leaves that character.
    pub(super) fn word(&mut self, context: Context) -> Parsed<Word> {
        self.descend()?;
        let (enders, escapable) = match context {
            Context::Bare => (" \t\n;&|()<>", ""),
            Context::Quoted => ("\"", "$`\\\""),
            Context::Document => ("", "$`\\"),
            Context::Braces => ("}", ""),
            Context::Replaced => ("/}", ""),
            Context::Arithmetic => (")", "$`\\"),
        };
        let is_quoted = !escapable.is_empty();
        let mut word = Word::new();
        while self.rest().bytes().next().is_some_and(|byte| !enders.as_bytes().contains(&byte)) {
            if self.eat_continuation() {
                continue;
            }
            let pieces = word.len();
            match self.next_character() {
                "\\" if !is_quoted || escapable.as_bytes().contains(&self.rest().as_bytes()[0]) => {
                    push_text(&mut word, self.next_character(), true);
                }
                "'" if !is_quoted => push_text(&mut word, self.quoted_until("'", false)?, true),
                "$" if !is_quoted && self.eat("'") => {
                    let bytes = unescape(self.quoted_until("'", true)?, Escapes::Format);
                    push_text(&mut word, &String::from_utf8_lossy(&bytes), true);
                }
                "\"" if !is_quoted => {
                    let mut inside = self.word(Context::Quoted)?;
                    self.close("\"")?;
                    if inside.is_empty() {
                        push_text(&mut word, "", true);
                    }
                    word.append(&mut inside);
                }
                "(" if context == Context::Arithmetic => {
                    push_text(&mut word, "(", true);
                    word.append(&mut self.word(context)?);
                    self.close(")")?;
                    push_text(&mut word, ")", true);
                }
                "`" => word.push(Part { piece: self.backticks()?, is_quoted }),
                "$" => match self.dollar()? {
                    Some(piece) => word.push(Part { piece, is_quoted }),
                    None => push_text(&mut word, "$", is_quoted),
                },
                character => push_text(&mut word, character, is_quoted),
            }
            if word.len() > pieces {
                self.count_part()?;
            }
        }
        self.depth -= 1;
        Ok(word)
    }

    fn quoted_until(&mut self, closer: &str, has_escapes: bool) -> Parsed<&'a str> {
        let start = self.position;
        while !self.eat(closer) {
            match self.next_character() {
                "" => return Err(unmatched(closer)),
                "\\" if has_escapes => drop(self.next_character()),
                _ => {}
            }
        }
        Ok(&self.text[start..self.position - 1])
    }

    /// Reads a text that stands inside this one, and that more lines cannot complete.
    fn nested<T>(&mut self, text: &str, read: fn(&mut Parser) -> Parsed<T>) -> Parsed<T> {
        let mut parser = Parser { depth: self.depth, parts: self.parts, ..Parser::new(text, 0) };
        let parsed = read(&mut parser).map_err(|error| invalid(error.message));
        self.parts = parser.parts;
        parsed
    }

    fn backticks(&mut self) -> Parsed<Piece> {
        let script = self.quoted_until("`", true)?.replace("\\`", "`").replace("\\$", "$").replace("\\\\", "\\");
        self.nested(&script, |parser| {
            parser.list().and_then(|code| parser.expect("").map(|()| Piece::Substitution(code)))
        })
    }

    fn dollar(&mut self) -> Parsed<Option<Piece>> {
        if self.eat("((") {
            let expression = self.word(Context::Arithmetic)?;
            self.close("))")?;
            return Ok(Some(Piece::Arithmetic(expression)));
        }
        if self.eat("(") {
            let code = self.list()?;
            self.expect(")").map_err(|error| if error.is_incomplete { unmatched(")") } else { error })?;
            return Ok(Some(Piece::Substitution(code)));
        }
        if self.eat("{") {
            return self.braced_variable().map(Some);
        }
        let name = self.variable_name();
        Ok((!name.is_empty()).then(|| Piece::Variable { name, operator: "", argument: Word::new() }))
    }

    fn variable_name(&mut self) -> String {
        let rest = self.rest();
        let is_special = rest.bytes().next().is_some_and(|byte| b"?$!#@*0123456789".contains(&byte));
        let length = if is_special { 1 } else { name_length(rest) };
        self.position += length;
        rest[..length].into()
    }

    fn braced_variable(&mut self) -> Parsed<Piece> {
        let wants_length = !self.rest().starts_with("#}") && self.eat("#");
        let name = self.variable_name();
        let operator = OPERATORS.into_iter().find(|operator| self.eat(operator)).unwrap_or_default();
        let replaces = operator.starts_with('/');
        let mut argument = self.word(if replaces { Context::Replaced } else { Context::Braces })?;
        if replaces {
            // The replacement rides at the end of the pattern.
            self.eat("/");
            let replacement = Rc::new(OnceCell::from(self.word(Context::Braces)?));
            argument.push(Part { piece: Piece::Document(replacement), is_quoted: true });
        }
        self.close("}")?;
        if name.is_empty() || operator.is_empty() && !argument.is_empty() {
            return Err(unsupported("this form of ${...}"));
        }
        Ok(Piece::Variable { name, operator: if wants_length { "len" } else { operator }, argument })
    }

    pub(super) fn defer_document(&mut self, delimiter: &Word, strips_tabs: bool) -> Word {
        let text = Rc::new(OnceCell::new());
        let mut pending =
            PendingDocument { delimiter: String::new(), is_literal: false, strips_tabs, text: text.clone() };
        for part in delimiter {
            if let Piece::Text(text) = &part.piece {
                pending.delimiter.push_str(text);
                pending.is_literal |= part.is_quoted;
            }
        }
        self.documents.push(pending);
        vec![Part { piece: Piece::Document(text), is_quoted: true }]
    }

    /// Reads the here-documents that the line just ended announced.
    pub(super) fn read_documents(&mut self) -> Parsed<()> {
        for document in std::mem::take(&mut self.documents) {
            let mut body = String::new();
            loop {
                let Some(line) = self.rest().split_inclusive('\n').next() else {
                    self.open_document = Some(document.delimiter);
                    break;
                };
                self.position += line.len();
                let line = if document.strips_tabs { line.trim_start_matches('\t') } else { line };
                let line = line.trim_end_matches('\n');
                if line == document.delimiter {
                    break;
                }
                body.push_str(line);
                body.push('\n');
            }
            let word = match document.is_literal {
                true => text_word(&body, true),
                false => self.nested(&body, |parser| parser.word(Context::Document))?,
            };
            document.text.get_or_init(|| word);
        }
        Ok(())
    }
}
