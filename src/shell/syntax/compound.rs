//! The grammar of functions, conditions and loops.

use std::rc::Rc;

use super::commands::literal;
use super::tokens::{Parsed, Parser, unsupported};
use super::{Expansion, Function, Op, name_length};

impl Parser<'_> {
    pub(super) fn function(&mut self, name: &str) -> Parsed<Op> {
        if self.eat_token("(") {
            self.expect(")")?;
        }
        self.skip_lines()?;
        self.descend()?;
        let before = self.weight() + self.position as u64;
        let body = Rc::new(vec![self.command()?]);
        self.depth -= 1;
        let weight = self.weight() + (self.position + name.len()) as u64 - before;
        Ok(Op::Define(Rc::new(Function { name: name.into(), body, weight })))
    }

    pub(super) fn conditional(&mut self) -> Parsed<Vec<Op>> {
        self.descend()?;
        let condition = self.body_until("then")?;
        let then = self.body()?;
        let otherwise = if self.eat_token("elif") {
            Rc::new(self.conditional()?)
        } else if self.eat_token("else") {
            self.body_until("fi")?
        } else {
            self.expect("fi")?;
            Rc::new(vec![Op::Not])
        };
        self.depth -= 1;
        Ok(vec![Op::Test(condition), Op::Branch(then, otherwise)])
    }

    pub(super) fn while_loop(&mut self, is_until: bool) -> Parsed<Vec<Op>> {
        let condition = self.body_until("do")?;
        let (body, leave) = (self.body_until("done")?, Rc::new(vec![Op::Leave]));
        let branch = if is_until { Op::Branch(leave, body) } else { Op::Branch(body, leave) };
        Ok(vec![Op::Loop(None, Rc::new(vec![Op::Test(condition), branch]))])
    }

    pub(super) fn for_loop(&mut self) -> Parsed<Vec<Op>> {
        let name = self.peek();
        if name == "(" {
            return Err(unsupported("for (( ))"));
        }
        if name.is_empty() || name_length(name) < name.len() {
            return Err(self.unexpected());
        }
        self.eat(name);
        self.skip_lines()?;
        let mut ops = Vec::new();
        if self.eat_token("in") {
            while let Some(word) = self.next_word()? {
                ops.push(Op::Expand(word, Expansion::Fields));
            }
        } else {
            ops.push(Op::Expand(Parser::new("\"$@\"", 0).required_word()?, Expansion::Fields));
        }
        self.eat_token(";");
        self.skip_lines()?;
        self.expect("do")?;
        ops.push(Op::Loop(Some(name.into()), self.body_until("done")?));
        Ok(ops)
    }

    pub(super) fn case(&mut self) -> Parsed<Vec<Op>> {
        let mut ops = vec![Op::Expand(self.required_word()?, Expansion::Text)];
        self.skip_lines()?;
        self.expect("in")?;
        self.skip_lines()?;
        while !self.eat_token("esac") {
            self.eat_token("(");
            ops.push(Op::Expand(self.required_word()?, Expansion::Pattern));
            while self.eat_token("|") {
                ops.push(Op::Expand(self.required_word()?, Expansion::Pattern));
            }
            self.expect(")")?;
            ops.push(Op::Arm(self.list()?));
            if self.peek() != "esac" {
                self.expect(";;")?;
            }
            self.skip_lines()?;
        }
        ops.extend([literal("*"), Op::Arm(Rc::new(vec![Op::Execute]))]);
        Ok(ops)
    }

    /// `[[ ]]` is `test` without splitting, and with patterns to the right of a comparison.
    pub(super) fn double_brackets(&mut self) -> Parsed<Vec<Op>> {
        let mut ops = vec![literal("[[")];
        let mut expansion = Expansion::Text;
        while !self.eat_token("]]") {
            let token = self.peek();
            ops.push(match token {
                "=~" | "(" | "<" | ">" => return Err(unsupported(&format!("{token} in [[ ]]"))),
                "&&" | "||" if self.eat(token) => literal(if token == "&&" { "-a" } else { "-o" }),
                _ => Op::Expand(self.required_word()?, expansion),
            });
            expansion = if matches!(token, "=" | "==" | "!=") { Expansion::Pattern } else { Expansion::Text };
        }
        ops.push(Op::Execute);
        Ok(ops)
    }
}
