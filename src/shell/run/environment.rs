//! The builtins that declare, pass on and print variables.

use super::builtins::Outcome;
use super::process::Frame;
use super::{Runner, Step};
use crate::shell::Io;
use crate::shell::syntax::name_length;
use crate::shell::utilities::Call;

impl Runner<'_> {
    pub(super) fn declare(&mut self, builtin: &str, arguments: &[String]) -> Result<(), String> {
        for argument in Call::parse("", arguments)?.operands {
            let (name, value) =
                argument.split_once('=').map_or((argument.as_str(), None), |(name, value)| (name, Some(value)));
            if name.is_empty() || name_length(name) < name.len() {
                return Err(format!("`{argument}': not a valid identifier"));
            }
            if builtin == "local" {
                self.process.keep(name, true);
            }
            let variable = self.process.scope.entry(name);
            variable.is_exported = builtin == "export";
            variable.value = variable.value.take().filter(|_| builtin == "export");
            if let Some(value) = value {
                self.process.scope.set(name, value)?;
            }
        }
        Ok(())
    }

    pub(super) fn run_with_environment(&mut self, arguments: &[String]) -> Step {
        let operands = Call::parse("+", arguments)?.operands;
        let (assignments, command) = operands.split_at(operands.iter().take_while(|text| text.contains('=')).count());
        self.process.push_restore(None);
        for (name, value) in assignments.iter().filter_map(|text| text.split_once('=')) {
            self.process.keep(name, false);
            self.process.scope.set(name, value)?.is_exported = true;
        }
        self.process.frames.push(Frame::Invoke(if command.is_empty() {
            vec!["printenv".into()]
        } else {
            command.to_vec()
        }));
        Ok(())
    }

    pub(super) fn print_environment(&mut self, names: &[String]) -> Outcome {
        let exported = self.process.scope.variables.iter().filter(|variable| variable.is_exported);
        let pairs = exported.filter_map(|variable| Some((&*variable.name, variable.value.as_deref()?)));
        let (mut printed, mut status) = (Io::default(), 0);
        for wanted in names {
            match pairs.clone().find(|(name, _)| name == wanted) {
                Some((_, value)) => printed.println(value),
                None => status = 1,
            }
        }
        pairs.filter(|_| names.is_empty()).for_each(|(name, value)| printed.println(&format!("{name}={value}")));
        self.forward(printed)?;
        Ok(Some(status))
    }
}
