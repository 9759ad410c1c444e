//! Tells, without running it, whether a container's command would really run.

use super::limits::MAX_NESTING;
use super::run::{BUILTINS, Shell, shell_script};
use super::syntax::{Op, Parser, Piece, Word};
use super::utilities::{Call, program_name};

/// Stands for a word that only running would tell.
const UNKNOWN: &str = "1";

impl Shell {
    /// Whether the command, and any script that it gives to `sh -c`, uses only the syntax, commands and flags that
    /// are simulated. `knows` tells the host's own programs.
    pub fn understands(argv: &[String], knows: &dyn Fn(&str) -> bool) -> bool {
        Reader { knows, functions: Vec::new(), depth: 0 }.command(argv)
    }
}

struct Reader<'a> {
    knows: &'a dyn Fn(&str) -> bool,
    functions: Vec<String>,
    depth: usize,
}

impl Reader<'_> {
    fn command(&mut self, argv: &[String]) -> bool {
        let Some((path, arguments)) = argv.split_first() else { return true };
        self.depth += 1;
        let is_understood = match program_name(path) {
            _ if self.depth > MAX_NESTING => false,
            "sh" | "ash" | "bash" => match shell_script(arguments) {
                Ok((_, Some(script), _)) => self.script(script),
                Ok((_, None, file)) => file.is_empty(),
                Err(_) => false,
            },
            "exec" | "env" | "nohup" => {
                self.command(&arguments[arguments.iter().take_while(|text| text.contains('=')).count()..])
            }
            "timeout" => self.command(arguments.get(1..).unwrap_or_default()),
            "trap" => arguments.first().is_some_and(|handler| handler == "-" || self.script(handler)),
            "set" => shell_script(arguments).is_ok(),
            // What these run, or where, depends on files of the real image.
            "." | "source" | "eval" | "watch" | "xargs" | "cd" => false,
            name if BUILTINS.split(' ').any(|builtin| builtin == name) => true,
            name => Call::accepts(name, arguments) || self.functions.contains(path) || (self.knows)(name),
        };
        self.depth -= 1;
        is_understood
    }

    fn script(&mut self, script: &str) -> bool {
        let mut parser = Parser::new(script, 0);
        loop {
            match parser.statement() {
                Ok(Some(code)) if self.code(&code) => {}
                outcome => return matches!(outcome, Ok(None)),
            }
        }
    }

    fn code(&mut self, code: &[Op]) -> bool {
        let mut fields = Vec::new();
        code.iter().all(|op| match op {
            Op::Expand(word, _) => {
                fields.push(sketch(word));
                self.word(word)
            }
            Op::Assign { .. } | Op::Redirect { .. } => fields.pop().is_some(),
            Op::Execute => self.command(&fields),
            Op::Not | Op::Leave => true,
            Op::Branch(success, failure) => self.code(success) && self.code(failure),
            Op::Pipeline(stages) => stages.iter().all(|stage| self.code(stage)),
            Op::Define(function) => {
                self.functions.push(function.name.clone());
                self.code(&function.body)
            }
            Op::Command(code) | Op::Test(code) | Op::Loop(_, code) | Op::Arm(code) | Op::Background(code) => {
                self.code(code)
            }
        })
    }

    fn word(&mut self, word: &Word) -> bool {
        word.iter().all(|part| match &part.piece {
            Piece::Text(_) => true,
            Piece::Variable { argument: inner, .. } | Piece::Arithmetic(inner) => self.word(inner),
            Piece::Substitution(code) => self.code(code),
            Piece::Document(text) => text.get().is_none_or(|inner| self.word(inner)),
        })
    }
}

/// The word's text, with a stand-in for each expansion.
fn sketch(word: &Word) -> String {
    word.iter().map(|part| if let Piece::Text(text) = &part.piece { text } else { UNKNOWN }).collect()
}
