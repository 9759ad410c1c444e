//! Roughly how much memory a shell holds. The figure is the same on every platform.

use super::Shell;
use super::process::{Frame, Process, Task};
use crate::shell::limits::MAX_SHELL_BYTES;
use crate::shell::scope::{Variable, weight_of};

const FRAME_BYTES: u64 = 128;
const LEAST_CHANGE: u64 = 4 << 10;
const MOST_CHANGE: u64 = 4 << 20;

#[derive(Clone, Default)]
pub struct Weighing {
    bytes: Option<u64>,
    /// The bytes that the shell has read, written or parsed since.
    pub handled: u64,
}

impl Shell {
    /// A shell that is too large may still run what does not add to it.
    pub(super) fn check_growth(&mut self) -> Result<(), String> {
        let before = self.weighing.bytes.unwrap_or(u64::MAX);
        if self.weigh() > before.max(MAX_SHELL_BYTES) {
            return Err(format!(
                "the shell's variables, functions and pipes hold more than {} MiB",
                MAX_SHELL_BYTES >> 20
            ));
        }
        Ok(())
    }

    /// It is weighed afresh only once it may have changed by a quarter or by much, so weighing costs little.
    pub fn weigh(&mut self) -> u64 {
        let handled = self.weighing.handled;
        self.weighing.bytes.filter(|bytes| handled < (bytes / 4).clamp(LEAST_CHANGE, MOST_CHANGE)).unwrap_or_else(
            || {
                let piped: u64 = self.pipes.iter().map(|pipe| pipe.bytes.len() as u64).sum();
                let bytes = piped + self.processes.iter().map(Process::weight).sum::<u64>();
                self.weighing = Weighing { bytes: Some(bytes), handled: 0 };
                bytes
            },
        )
    }
}

impl Process {
    fn weight(&self) -> u64 {
        let functions: u64 = self.scope.functions.iter().map(|function| function.weight).sum();
        let traps: u64 = self.traps.iter().map(|(signal, handler)| (signal.len() + handler.len()) as u64).sum();
        let words: u64 =
            [&self.scope.arguments, &self.fields, &self.remembered].map(|words| weight_of(words)).iter().sum();
        let frames: u64 = self.frames.iter().map(|frame| FRAME_BYTES + frame.weight()).sum();
        self.scope.variables.iter().map(Variable::weight).sum::<u64>() + functions + traps + words + frames
    }
}

impl Frame {
    fn weight(&self) -> u64 {
        match self {
            Frame::Script { text, code_weight, .. } => text.len() as u64 + code_weight,
            Frame::Prompt(text) => text.len() as u64,
            Frame::Invoke(words) | Frame::Task { task: Task::Read { names: words, .. }, .. } => weight_of(words),
            Frame::Restore { variables, arguments, .. } => {
                variables.iter().map(Variable::weight).sum::<u64>() + arguments.as_deref().map_or(0, weight_of)
            }
            Frame::Loop(round) => round.values.as_ref().map_or(0, |(_, values)| weight_of(values)),
            Frame::Task { task: Task::Filter(call), .. } => call.weight(),
            Frame::Block { .. } | Frame::Test | Frame::Join { .. } | Frame::Status(_) | Frame::Task { .. } => 0,
        }
    }
}
