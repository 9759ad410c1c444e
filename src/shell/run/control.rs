//! One step of a process: the next statement, operation or round of a loop.

use std::mem::take;

use super::process::{Frame, Loop, Task};
use super::streams::whole_lines;
use super::{Halt, Runner, Step};
use crate::shell::effort::Effort;
use crate::shell::expand::{Expander, Stop};
use crate::shell::limits::{BYTES_PER_STEP, MAX_FRAMES, PATIENT_ROUNDS, TERMINAL_FUEL};
use crate::shell::pattern::matches;
use crate::shell::syntax::{Expansion, Op, Parser, Word, clean, is_incomplete};

impl Runner<'_> {
    pub(super) fn step(&mut self) -> Step {
        let depth = self.process.frames.len() - 1;
        if depth > MAX_FRAMES {
            return Err(Halt::Abandon("maximum function nesting level exceeded".into()));
        }
        if self.process.due_trap.is_some() && self.take_signal() {
            return Ok(());
        }
        match &mut self.process.frames[depth] {
            Frame::Block { code, next } if *next < code.len() => {
                let (code, index) = (code.clone(), *next);
                *next += 1;
                return self.operate(&code[index]);
            }
            Frame::Script { .. } => return self.next_statement(),
            Frame::Prompt(_) => return self.next_typed_lines(),
            Frame::Loop(_) => return self.next_round(),
            Frame::Task { .. } => return self.poll_task(),
            &mut Frame::Join { first, capture, deadline } => return self.join(first, capture, deadline),
            Frame::Invoke(argv) => {
                let argv = take(argv);
                self.process.frames.pop();
                return self.invoke(&argv);
            }
            Frame::Restore { arguments: Some(_), .. } => {
                self.unwind(depth);
                return self.finish(self.process.scope.status);
            }
            Frame::Status(status) => self.process.scope.status = *status,
            Frame::Block { .. } | Frame::Test | Frame::Restore { .. } => {}
        }
        self.unwind(depth);
        Ok(())
    }

    /// A handler runs between commands. Of the commands that take time, it interrupts only `wait`.
    fn take_signal(&mut self) -> bool {
        match self.process.frames.last() {
            Some(Frame::Task { task: Task::Wait(_), .. }) => {
                self.process.frames.pop();
                self.process.scope.status = 143;
            }
            Some(Frame::Restore { .. } | Frame::Loop(_) | Frame::Script { .. } | Frame::Prompt(_)) => {}
            _ => return false,
        }
        let handler = self.process.due_trap.take().unwrap_or_default();
        self.run_trap(&handler);
        true
    }

    /// Ends a command.
    pub(super) fn finish(&mut self, status: i32) -> Step {
        self.process.scope.status = status;
        let is_fatal = status != 0 && self.process.scope.has_option('e') && !self.process.is_in_test();
        if is_fatal { Err(Halt::Exit(status)) } else { Ok(()) }
    }

    fn next_statement(&mut self) -> Step {
        let Some(Frame::Script { text, position, is_queued, .. }) = self.process.frames.pop() else { return Ok(()) };
        if is_queued && !self.host.is_container() {
            self.shell.fuel = TERMINAL_FUEL;
        }
        let mut parser = Parser::new(&text, position);
        let statement = parser.statement();
        self.spend((parser.position - position) / BYTES_PER_STEP);
        let code_weight = parser.weight();
        self.shell.weighing.handled += code_weight;
        match statement {
            Ok(Some(code)) => {
                if let Some(delimiter) = parser.open_document.filter(|_| !self.host.is_container()) {
                    self.complain(&format!("warning: here-document delimited by end-of-file (wanted `{delimiter}')"));
                }
                self.process.frames.push(Frame::Script {
                    text: text.clone(),
                    position: parser.position,
                    is_queued,
                    code_weight,
                });
                self.process.push_code(&code);
            }
            Ok(None) => {}
            Err(error) => {
                self.complain(&error.message);
                self.process.scope.status = 2;
            }
        }
        Ok(())
    }

    fn next_typed_lines(&mut self) -> Step {
        let (lines, has_ended) = self.read(&whole_lines);
        if lines.is_empty() && !has_ended {
            return self.wait(None);
        }
        let Some(Frame::Prompt(mut pending)) = self.process.frames.pop() else { return Ok(()) };
        pending.push_str(&clean(&String::from_utf8_lossy(&lines)));
        if !has_ended {
            let is_whole = !is_incomplete(&pending);
            self.process.frames.push(Frame::Prompt(if is_whole { String::new() } else { take(&mut pending) }));
        }
        self.process.push_script(&pending);
        Ok(())
    }

    fn next_round(&mut self) -> Step {
        let Some(Frame::Loop(mut round)) = self.process.frames.pop() else { return Ok(()) };
        round.status = if round.rounds == 0 { 0 } else { self.process.scope.status };
        round.rounds += 1;
        match &mut round.values {
            Some((name, values)) => match values.pop() {
                Some(value) => drop(self.process.scope.set(name, &value)?),
                None => {
                    self.process.scope.status = round.status;
                    return Ok(());
                }
            },
            None if round.rounds > PATIENT_ROUNDS => drop(self.check_patience(round.started)?),
            None => {}
        }
        let body = round.body.clone();
        self.process.frames.push(Frame::Loop(round));
        self.process.push_code(&body);
        Ok(())
    }

    /// The depths of the loops that are running, innermost first.
    pub(super) fn loops(&self) -> impl Iterator<Item = usize> {
        (0..self.process.frames.len()).rev().filter(|depth| matches!(self.process.frames[*depth], Frame::Loop(_)))
    }

    fn operate(&mut self, op: &Op) -> Step {
        let process = &mut self.process;
        match op {
            Op::Expand(word, expansion) => return self.expand(word, *expansion),
            Op::Command(code) => {
                process.substitution_status = 0;
                process.push_restore(None);
                process.push_code(code);
            }
            Op::Assign { name, is_temporary } => {
                let value = process.fields.pop().unwrap_or_default();
                if *is_temporary {
                    process.keep(name, false);
                }
                process.scope.set(name, &value)?.is_exported |= is_temporary;
                if process.scope.has_option('x') {
                    self.warn(&format!("+ {name}={value}"));
                }
            }
            Op::Redirect { descriptor, kind } => {
                let target = process.fields.pop().unwrap_or_default();
                if let Err(message) = self.redirect(*descriptor, *kind, target) {
                    self.complain(&message);
                    self.unwind(self.process.frames.len() - 1);
                    return self.finish(1);
                }
            }
            Op::Execute => return self.execute(),
            Op::Test(code) => {
                process.frames.push(Frame::Test);
                process.push_code(code);
            }
            Op::Not => process.scope.status = i32::from(process.scope.status == 0),
            Op::Branch(success, failure) => {
                process.push_code(if process.scope.status == 0 { success } else { failure })
            }
            Op::Loop(name, body) => {
                process.fields.reverse();
                let values = name.clone().map(|name| (name, take(&mut process.fields)));
                let started = self.host.now();
                process.frames.push(Frame::Loop(Loop { body: body.clone(), values, started, rounds: 0, status: 0 }));
            }
            Op::Leave => {
                let depth = self.loops().next().unwrap_or(0);
                if let Frame::Loop(round) = &self.process.frames[depth] {
                    self.process.scope.status = round.status;
                }
                self.unwind(depth);
            }
            Op::Arm(body) => {
                let (effort, mut is_chosen) = (Effort::new(self.host), false);
                for pattern in process.fields.split_off(1) {
                    is_chosen = is_chosen || matches(&pattern, &process.fields[0], &effort)?;
                }
                self.spend(effort.steps());
                if is_chosen {
                    self.unwind(self.process.frames.len() - 1);
                    self.process.push_code(body);
                }
            }
            Op::Pipeline(stages) => return self.start_pipeline(stages),
            Op::Background(code) => return self.start_background(code),
            Op::Define(function) => {
                process.scope.functions.retain(|other| other.name != function.name);
                process.scope.functions.push(function.clone());
                process.scope.status = 0;
            }
        }
        Ok(())
    }

    fn expand(&mut self, word: &Word, expansion: Expansion) -> Step {
        let mut expander = Expander {
            effort: Effort::new(self.host),
            scope: &mut self.process.scope,
            host: self.host,
            random: &mut self.shell.random,
            remembered: &mut self.process.remembered,
            recalled: 0,
            bytes_handled: 0,
        };
        let result = expander.fields(word, expansion);
        let steps = expander.bytes_handled / BYTES_PER_STEP + expander.effort.steps();
        self.spend(steps);
        match result {
            Ok(mut fields) => {
                self.process.remembered.clear();
                self.process.fields.append(&mut fields);
                Ok(())
            }
            Err(Stop::Failed(message)) => Err(Halt::Fatal(message)),
            Err(Stop::Substitute(code)) => {
                if let Some(Frame::Block { next, .. }) = self.process.frames.last_mut() {
                    *next -= 1;
                }
                self.start_substitution(&code)
            }
        }
    }

    fn execute(&mut self) -> Step {
        let argv = take(&mut self.process.fields);
        let Some(name) = argv.first() else { return self.finish(self.process.substitution_status) };
        if self.process.scope.has_option('x') {
            self.warn(&format!("+ {}", argv.join(" ")));
        }
        let function = self.process.scope.functions.iter().find(|function| function.name == *name);
        let Some(body) = function.map(|function| function.body.clone()) else { return self.invoke(&argv) };
        let arguments = std::mem::replace(&mut self.process.scope.arguments, argv[1..].to_vec());
        self.process.push_restore(Some(arguments));
        self.process.push_code(&body);
        Ok(())
    }
}
