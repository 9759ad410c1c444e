//! The grammar of commands.

use std::rc::Rc;

use super::tokens::{Parsed, Parser, invalid, unsupported};
use super::words::{Context, text_word};
use super::{Code, Expansion, Op, Piece, Redirection, Word, bare, name_length};

const CLOSERS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];

impl Parser<'_> {
    /// The next line's commands, with any lines that complete them.
    pub fn statement(&mut self) -> Parsed<Option<Code>> {
        self.parts = 0;
        self.skip_lines()?;
        if self.rest().is_empty() {
            return Ok(None);
        }
        let mut ops = Vec::new();
        while self.item(&mut ops)? && !self.is_at_line_end() {}
        if !self.is_at_line_end() {
            return Err(self.unexpected());
        }
        self.eat("\n");
        self.read_documents()?;
        Ok(Some(Rc::new(ops)))
    }

    /// Commands up to whatever closes them. There may be none.
    pub(super) fn list(&mut self) -> Parsed<Code> {
        self.descend()?;
        let mut ops = Vec::new();
        loop {
            self.skip_lines()?;
            let next = self.peek();
            if matches!(next, "" | ")" | ";;")
                || CLOSERS.contains(&next)
                || !(self.item(&mut ops)? || self.is_at_line_end())
            {
                self.depth -= 1;
                return Ok(Rc::new(ops));
            }
        }
    }

    pub(super) fn body(&mut self) -> Parsed<Code> {
        let code = self.list()?;
        if code.is_empty() { Err(self.unexpected()) } else { Ok(code) }
    }

    pub(super) fn body_until(&mut self, closer: &str) -> Parsed<Code> {
        let code = self.body()?;
        self.expect(closer)?;
        Ok(code)
    }

    /// Pipelines joined by `&&` and `||`. True if `;` or `&` follows.
    fn item(&mut self, ops: &mut Vec<Op>) -> Parsed<bool> {
        let mut chain = Vec::new();
        let mut joint = "";
        loop {
            let pipeline = self.pipeline()?;
            let next = self.peek();
            let continues = matches!(next, "&&" | "||");
            let step = if continues { vec![Op::Test(Rc::new(pipeline))] } else { pipeline };
            match joint {
                "" => chain = step,
                "&&" => chain.push(Op::Branch(Rc::new(step), Code::default())),
                _ => chain.push(Op::Branch(Code::default(), Rc::new(step))),
            }
            if !continues {
                break;
            }
            joint = next;
            self.eat(joint);
            self.skip_lines()?;
        }
        if self.eat_token("&") {
            ops.push(Op::Background(Rc::new(chain)));
            return Ok(true);
        }
        ops.append(&mut chain);
        Ok(self.eat_token(";"))
    }

    fn pipeline(&mut self) -> Parsed<Vec<Op>> {
        let is_negated = self.eat_token("!");
        let mut stages = Vec::new();
        let mut stage = vec![self.command()?];
        while let pipe @ ("|" | "|&") = self.peek() {
            self.eat(pipe);
            self.skip_lines()?;
            if pipe == "|&" {
                stage.insert(0, Op::Redirect { descriptor: 2, kind: Redirection::Duplicate });
                stage.insert(0, literal("1"));
            }
            stages.push(Rc::new(stage));
            stage = vec![self.command()?];
        }
        if !stages.is_empty() {
            stages.push(Rc::new(stage));
            stage = vec![Op::Pipeline(stages)];
        }
        Ok(if is_negated { vec![Op::Test(Rc::new(stage)), Op::Not] } else { stage })
    }

    pub(super) fn command(&mut self) -> Parsed<Op> {
        self.count_part()?;
        let keyword = self.peek();
        if self.rest().starts_with("((") {
            return Err(unsupported("(( ))"));
        }
        if CLOSERS.contains(&keyword) {
            return Err(self.unexpected());
        }
        let start = self.position;
        self.eat(keyword);
        let mut compound = match keyword {
            "(" => vec![Op::Pipeline(vec![self.body_until(")")?])],
            "{" => vec![Op::Command(self.body_until("}")?)],
            "if" => self.conditional()?,
            "while" | "until" => self.while_loop(keyword == "until")?,
            "for" => self.for_loop()?,
            "case" => self.case()?,
            "[[" => self.double_brackets()?,
            "function" => {
                let name = self.peek();
                self.eat(name);
                return self.function(name);
            }
            _ if !keyword.is_empty() && !keyword.contains(['=', '$', '"', '\'', '<', '>']) && self.peek() == "(" => {
                return self.function(keyword);
            }
            _ => {
                self.position = start;
                return self.simple_command();
            }
        };
        let mut ops = Vec::new();
        while self.redirection(&mut ops)? {}
        ops.append(&mut compound);
        Ok(Op::Command(Rc::new(ops)))
    }

    /// Words expand first, then redirections apply, then assignments: so `echo $(cat f) >f` keeps its text.
    fn simple_command(&mut self) -> Parsed<Op> {
        let (mut ops, mut redirections, mut assignments) = (Vec::new(), Vec::new(), Vec::new());
        let mut declares = false;
        loop {
            if self.redirection(&mut redirections)? {
                continue;
            }
            let name = &self.rest()[..name_length(self.rest())];
            let after = &self.rest()[name.len()..];
            let assigns = !name.is_empty() && after.starts_with('=');
            if assigns && after.starts_with("=(") {
                return Err(unsupported("an array"));
            }
            if ops.is_empty() && !name.is_empty() && (assigns || after.starts_with("+=")) {
                self.eat(name);
                let appends = self.eat("+");
                self.eat("=");
                let mut value = self.word(Context::Bare)?;
                if appends {
                    let piece = Piece::Variable { name: name.into(), operator: "-", argument: Word::new() };
                    value.insert(0, super::Part { piece, is_quoted: true });
                }
                assignments.push((name, value));
                continue;
            }
            let Some(word) = self.next_word()? else { break };
            declares |= ops.is_empty() && matches!(bare(&word), Some("export" | "local"));
            ops.push(Op::Expand(word, if declares && assigns { Expansion::Text } else { Expansion::Fields }));
        }
        let is_temporary = !ops.is_empty();
        ops.append(&mut redirections);
        for (name, value) in assignments {
            ops.extend([Op::Expand(value, Expansion::Text), Op::Assign { name: name.into(), is_temporary }]);
        }
        if ops.is_empty() {
            return Err(self.unexpected());
        }
        ops.push(Op::Execute);
        Ok(Op::Command(Rc::new(ops)))
    }

    fn redirection(&mut self, ops: &mut Vec<Op>) -> Parsed<bool> {
        self.skip_blanks();
        let descriptor = match self.rest().as_bytes() {
            [digit @ b'0'..=b'9', b'<' | b'>', ..] => Some(digit - b'0'),
            _ => None,
        };
        self.position += usize::from(descriptor.is_some());
        let operator = self.peek();
        let (default, kind) = match operator {
            "<" => (0, Redirection::Read),
            "<<" | "<<-" | "<<<" => (0, Redirection::Document),
            ">" | ">|" | "&>" => (1, Redirection::Write),
            ">>" | "&>>" => (1, Redirection::Append),
            ">&" => (1, Redirection::Duplicate),
            "<&" => return Err(unsupported(operator)),
            _ => return Ok(false),
        };
        self.eat(operator);
        let descriptor = descriptor.unwrap_or(default);
        if descriptor > 2 || (descriptor == 0) != (default == 0) {
            return Err(unsupported(&format!("{descriptor}{operator}")));
        }
        if self.rest().trim_start_matches([' ', '<', '>']).starts_with('(') {
            return Err(unsupported("process substitution"));
        }
        let mut target = self.required_word()?;
        match operator {
            "<<" | "<<-" => target = self.defer_document(&target, operator == "<<-"),
            "<<<" => target.append(&mut text_word("\n", true)),
            _ => {}
        }
        ops.extend([Op::Expand(target, Expansion::Text), Op::Redirect { descriptor, kind }]);
        if operator.starts_with('&') {
            ops.extend([literal("1"), Op::Redirect { descriptor: 2, kind: Redirection::Duplicate }]);
        }
        Ok(true)
    }

    pub(super) fn next_word(&mut self) -> Parsed<Option<Word>> {
        self.skip_blanks();
        let word = self.word(Context::Bare)?;
        Ok((!word.is_empty()).then_some(word))
    }

    pub(super) fn required_word(&mut self) -> Parsed<Word> {
        match self.next_word()? {
            Some(word) => Ok(word),
            None if self.rest().is_empty() => Err(invalid("syntax error near unexpected token `newline'".into())),
            None => Err(self.unexpected()),
        }
    }
}

pub fn literal(text: &str) -> Op {
    Op::Expand(text_word(text, true), Expansion::Text)
}
