//! What a child process copies from its parent: variables, functions, arguments and options.

use std::rc::Rc;

use super::files::normal_path;
use super::limits::{BYTES_PER_STEP, MAX_BYTES, TOO_LARGE};
use super::syntax::Function;

/// The room that a word or a variable takes besides its text.
const ITEM_BYTES: usize = 48;

#[derive(Clone)]
pub struct Variable {
    pub name: Rc<str>,
    /// `None` once unset.
    pub value: Option<Rc<str>>,
    pub is_exported: bool,
}

impl Variable {
    pub fn weight(&self) -> u64 {
        (ITEM_BYTES + self.name.len() + self.value.as_deref().map_or(0, str::len)) as u64
    }
}

pub fn weight_of(words: &[String]) -> u64 {
    words.iter().map(|word| (ITEM_BYTES + word.len()) as u64).sum()
}

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub functions: Vec<Rc<Function>>,
    /// `$1` and on.
    pub arguments: Vec<String>,
    /// The letters of `set -eux`, and `p` for `pipefail`.
    pub options: String,
    pub folder: String,
    pub status: i32,
    pub last_background: u32,
}

impl Scope {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.iter().find(|variable| *variable.name == *name)?.value.as_deref()
    }

    pub fn entry(&mut self, name: &str) -> &mut Variable {
        let index = self.variables.iter().position(|variable| *variable.name == *name).unwrap_or_else(|| {
            self.variables.push(Variable { name: name.into(), value: None, is_exported: false });
            self.variables.len() - 1
        });
        &mut self.variables[index]
    }

    pub fn set(&mut self, name: &str, value: &str) -> Result<&mut Variable, String> {
        // Each counts for at least a KiB, which bounds their number too.
        let others = self.pairs().filter(|(other, _)| *other != name).map(|(_, value)| value.len().max(1024));
        if others.sum::<usize>() + value.len() > MAX_BYTES {
            return Err(format!("{name}: variables would hold {TOO_LARGE}"));
        }
        let variable = self.entry(name);
        variable.value = Some(value.into());
        Ok(variable)
    }

    /// What a copy costs. Only arguments are copied with their text.
    pub fn copying_steps(&self) -> usize {
        let text: usize = self.arguments.iter().map(String::len).sum();
        (self.variables.len() + self.functions.len() + self.arguments.len()) / 8 + text / BYTES_PER_STEP
    }

    fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variables.iter().map(|variable| (&*variable.name, variable.value.as_deref().unwrap_or_default()))
    }

    pub fn has_option(&self, letter: char) -> bool {
        self.options.contains(letter)
    }

    /// Where a name that a command was given leads.
    pub fn path(&self, name: &str) -> String {
        if self.folder.is_empty() || name.starts_with('/') {
            name.into()
        } else {
            format!("/{}", normal_path(&format!("{}/{name}", self.folder)))
        }
    }
}
