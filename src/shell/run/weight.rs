//! Roughly how much memory a shell holds. The figure is the same on every platform.

use super::Shell;
use super::process::{Frame, Process, Task};
use crate::shell::limits::BYTES_PER_STEP;
use crate::shell::scope::{Variable, weight_of};

/// Parsed code takes about this many times the room of its text.
const CODE_FACTOR: u64 = 32;
const FRAME_BYTES: u64 = 128;
const LEAST_CHANGE: u64 = 4096;

#[derive(Clone, Default)]
pub struct Weighing {
    bytes: Option<u64>,
    pub steps_since: u64,
}

impl Shell {
    /// It is weighed afresh only once it may have changed by a quarter, so weighing costs less than running does.
    pub fn weigh(&mut self) -> u64 {
        let handled = self.weighing.steps_since * BYTES_PER_STEP as u64;
        self.weighing.bytes.filter(|bytes| handled < LEAST_CHANGE.max(bytes / 4)).unwrap_or_else(|| {
            let piped: u64 = self.pipes.iter().map(|pipe| pipe.bytes.len() as u64).sum();
            let bytes = piped + self.processes.iter().map(Process::weight).sum::<u64>();
            self.weighing = Weighing { bytes: Some(bytes), steps_since: 0 };
            bytes
        })
    }
}

impl Process {
    fn weight(&self) -> u64 {
        let functions: u64 = self.scope.functions.iter().map(|function| function.source_bytes as u64).sum();
        let traps: u64 = self.traps.iter().map(|(signal, handler)| (signal.len() + handler.len()) as u64).sum();
        let words: u64 =
            [&self.scope.arguments, &self.fields, &self.remembered].map(|words| weight_of(words)).iter().sum();
        let frames: u64 = self.frames.iter().map(|frame| FRAME_BYTES + frame.weight()).sum();
        self.scope.variables.iter().map(Variable::weight).sum::<u64>()
            + CODE_FACTOR * functions
            + traps
            + words
            + frames
    }
}

impl Frame {
    fn weight(&self) -> u64 {
        match self {
            Frame::Script { text, .. } => CODE_FACTOR * text.len() as u64,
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
