//! Scripts as nested lists of operations, which a process can stop in and resume.

mod commands;
mod compound;
mod tokens;
mod words;

use std::cell::OnceCell;
use std::rc::Rc;

pub use tokens::Parser;

pub type Code = Rc<Vec<Op>>;
pub type Word = Vec<Part>;

/// `Expand` leaves fields on the process; the operations after it take them.
pub enum Op {
    Expand(Word, Expansion),
    /// Runs the code, then undoes its redirections and temporary assignments.
    Command(Code),
    Assign {
        name: String,
        is_temporary: bool,
    },
    Redirect {
        descriptor: u8,
        kind: Redirection,
    },
    Execute,
    /// Runs code whose failure is an answer, so `set -e` lets it pass.
    Test(Code),
    Not,
    /// What to run after a success, and after a failure.
    Branch(Code, Code),
    /// A `for` loop over the fields if it names a variable; otherwise it repeats until `Leave`.
    Loop(Option<String>, Code),
    Leave,
    /// One arm of a `case`: the first field is the subject and the others are patterns.
    Arm(Code),
    /// Runs each stage in a process of its own. A subshell has one stage.
    Pipeline(Vec<Code>),
    Background(Code),
    Define(Rc<Function>),
}

pub struct Function {
    pub name: String,
    pub body: Code,
    /// Roughly the memory that it takes.
    pub weight: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Expansion {
    /// Split at blanks, with braces and file names expanded.
    Fields,
    Text,
    /// Quoted characters stay escaped.
    Pattern,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Redirection {
    Read,
    Document,
    Write,
    Append,
    Duplicate,
}

pub struct Part {
    pub piece: Piece,
    pub is_quoted: bool,
}

pub enum Piece {
    Text(String),
    /// `${name<operator><argument>}`; the operator `len` stands for `${#name}`.
    Variable {
        name: String,
        operator: &'static str,
        argument: Word,
    },
    Substitution(Code),
    Arithmetic(Word),
    /// A here-document, whose text follows the end of its command's line.
    Document(Rc<OnceCell<Word>>),
}

pub struct SyntaxError {
    pub message: String,
    /// More text could still mend it.
    pub is_incomplete: bool,
}

/// The text of a word that has no quotes or expansions.
pub fn bare(word: &Word) -> Option<&str> {
    match word.as_slice() {
        [Part { piece: Piece::Text(text), is_quoted: false }] => Some(text),
        _ => None,
    }
}

/// The length of the variable name that `text` starts with.
pub fn name_length(text: &str) -> usize {
    let is_name = |(index, byte): &(usize, u8)| {
        byte.is_ascii_alphabetic() || *byte == b'_' || *index > 0 && byte.is_ascii_digit()
    };
    text.bytes().enumerate().take_while(is_name).count()
}

/// The word that stands for exactly this text.
pub fn quote(text: &str) -> String {
    format!("'{}'", text.replace("'", "'\\''"))
}

/// Drops what editors add to a saved script: a byte order mark and carriage returns.
pub fn clean(script: &str) -> String {
    script.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// Whether a terminal should ask for another line: an open quote, loop or here-document, or a final backslash.
pub fn is_incomplete(script: &str) -> bool {
    lack_of(script).is_some()
}

/// What keeps a script from being whole.
pub enum Lack {
    /// The line that ends a here-document.
    Delimiter(String),
    Other,
}

pub fn lack_of(script: &str) -> Option<Lack> {
    let script = clean(script);
    let mut parser = Parser::new(&script, 0);
    let is_cut_short = loop {
        match parser.statement() {
            Ok(Some(_)) => {}
            Ok(None) => break parser.ends_in_backslash,
            Err(error) => break error.is_incomplete,
        }
    };
    parser.open_document.map(Lack::Delimiter).or(is_cut_short.then_some(Lack::Other))
}
