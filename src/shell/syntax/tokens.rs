//! The parser's place in a script, the tokens there, and its errors.

use super::SyntaxError;
use super::words::PendingDocument;
use crate::shell::limits::{MAX_NESTING, MAX_PARTS, not_simulated};

const PART_BYTES: u64 = 512;

pub type Parsed<T> = Result<T, SyntaxError>;

pub struct Parser<'a> {
    pub(super) text: &'a str,
    pub position: usize,
    pub(super) depth: usize,
    /// How many words and pieces of words the statement has so far.
    pub(super) parts: usize,
    pub(super) documents: Vec<PendingDocument>,
    /// The delimiter of a here-document that the text ended in.
    pub open_document: Option<String>,
    pub ends_in_backslash: bool,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, position: usize) -> Self {
        Parser {
            text,
            position,
            depth: 0,
            parts: 0,
            documents: Vec::new(),
            open_document: None,
            ends_in_backslash: false,
        }
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let is_next = self.rest().starts_with(text);
        self.position += if is_next { text.len() } else { 0 };
        is_next
    }

    pub(super) fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat_continuation() {}
        if self.rest().starts_with('#') {
            self.position += self.rest().find('\n').unwrap_or(self.rest().len());
        }
    }

    pub(super) fn skip_lines(&mut self) -> Parsed<()> {
        while self.eat_token("\n") {
            self.read_documents()?;
        }
        Ok(())
    }

    pub(super) fn is_at_line_end(&mut self) -> bool {
        matches!(self.peek(), "" | "\n")
    }

    /// The next operator, or the next word as far as it could be a keyword.
    pub(super) fn peek(&mut self) -> &'a str {
        self.skip_blanks();
        let rest = self.rest();
        let operators = ["&&", "||", ";;", "|&", "&>>", "&>", "<<<", "<<-", "<<", ">>", ">&", ">|", "<&"];
        let end = rest.bytes().position(|byte| b" \t\n;&|()<>".contains(&byte)).unwrap_or(rest.len());
        match end {
            0 if !rest.is_empty() => operators.into_iter().find(|known| rest.starts_with(known)).unwrap_or(&rest[..1]),
            _ => &rest[..end],
        }
    }

    pub(super) fn eat_token(&mut self, token: &str) -> bool {
        self.peek() == token && self.eat(token)
    }

    pub(super) fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat_token(token) { Ok(()) } else { Err(self.unexpected()) }
    }

    pub(super) fn unexpected(&mut self) -> SyntaxError {
        match self.peek() {
            "" => SyntaxError { message: "syntax error: unexpected end of file".into(), is_incomplete: true },
            "\n" => invalid("syntax error near unexpected token `newline'".into()),
            token => invalid(format!("syntax error near unexpected token `{token}'")),
        }
    }

    /// Roughly the memory that the statement's code takes so far, besides its text.
    pub fn weight(&self) -> u64 {
        self.parts as u64 * PART_BYTES
    }

    pub(super) fn count_part(&mut self) -> Parsed<()> {
        self.parts += 1;
        if self.parts > MAX_PARTS {
            Err(invalid(format!("a statement has more than {MAX_PARTS} words")))
        } else {
            Ok(())
        }
    }

    pub(super) fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING { Err(invalid(format!("nested more than {MAX_NESTING} deep"))) } else { Ok(()) }
    }
}

pub fn invalid(message: String) -> SyntaxError {
    SyntaxError { message, is_incomplete: false }
}

pub fn unsupported(what: &str) -> SyntaxError {
    invalid(not_simulated(what))
}
