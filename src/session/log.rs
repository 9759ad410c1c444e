//! What the user did, and when. With the seed, that is the whole session.

use std::rc::Rc;

use crate::commands::job::Pace;
use crate::manifest::time::Time;

/// The number of the entry that started a job.
pub type JobId = u64;

/// A moment of a session. Steps count timers and actions, so they order what happens at one time.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct Position {
    pub time: Time,
    pub step: u64,
}

impl Position {
    /// After everything that happens at a time.
    pub fn at(time: Time) -> Position {
        Position { time, step: u64::MAX }
    }

    pub fn is_within(self, limit: Position) -> bool {
        self.time <= limit.time && self.step <= limit.step
    }
}

/// An action other than a cut happens after every timer of its millisecond, so a time and the log's order are enough to place it.
#[derive(Clone)]
pub struct Entry {
    pub time: Time,
    pub action: Action,
    /// When and with what status the job that it started ended.
    pub end: Option<(Time, i32)>,
    /// The pods that its script names.
    pub pods: Vec<NamedPod>,
}

#[derive(Clone)]
pub struct NamedPod {
    pub namespace: String,
    pub name: String,
    /// The topmost owner, such as `Deployment/web`.
    pub owner: String,
}

#[derive(Clone, PartialEq)]
pub enum Action {
    Start {
        terminal: u32,
        script: Rc<str>,
        pace: Pace,
    },
    Input(JobId, Rc<str>),
    CloseInput(JobId),
    Interrupt(JobId),
    /// Ctrl+C between two slices of a long command, after this many of them.
    Cut(JobId, u64),
    WriteFile(Rc<str>, Rc<str>),
    RemoveFile(Rc<str>),
}

impl Action {
    /// The running job that it is aimed at.
    pub fn job(&self) -> Option<JobId> {
        match self {
            Action::Input(job, _) | Action::CloseInput(job) | Action::Interrupt(job) | Action::Cut(job, _) => {
                Some(*job)
            }
            _ => None,
        }
    }

    /// Roughly the bytes that it takes.
    pub fn size(&self) -> usize {
        match self {
            Action::Start { script: text, .. } | Action::Input(_, text) | Action::WriteFile(_, text) => {
                256 + text.len()
            }
            _ => 256,
        }
    }
}

impl Entry {
    /// The script, file or input that it holds.
    pub fn text(&mut self) -> Option<&mut Rc<str>> {
        match &mut self.action {
            Action::Start { script: text, .. } | Action::Input(_, text) | Action::WriteFile(_, text) => Some(text),
            _ => None,
        }
    }
}
