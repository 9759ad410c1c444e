//! The state of one process: what it is in the middle of, and where its streams lead.

use std::rc::Rc;

use crate::manifest::time::Time;
use crate::shell::scope::{Scope, Variable};
use crate::shell::syntax::Code;
use crate::shell::utilities::Call;
use crate::shell::{ProgramId, Stream};

/// Processes and pipes draw their ids from one counter.
pub type Id = u32;

/// The shell's own process, and the pipe that holds its standard input.
pub const ROOT: Id = 1;
/// A pipe that does not exist reads as empty.
pub const NO_PIPE: Id = 0;

#[derive(Clone, Default)]
pub struct Process {
    pub id: Id,
    pub parent: Id,
    /// The background job that it belongs to, or `ROOT` in the foreground.
    pub job: Id,
    pub frames: Vec<Frame>,
    pub scope: Scope,
    pub streams: Streams,
    /// The words expanded so far for the command at hand.
    pub fields: Vec<String>,
    /// What the word at hand has already computed.
    pub remembered: Vec<String>,
    /// The status of a command that only assigns.
    pub substitution_status: i32,
    /// Whether an ancestor is testing its result, so that `set -e` does not apply.
    pub is_tested: bool,
    /// Signal names and their handlers.
    pub traps: Vec<(String, String)>,
    /// A handler to run once the current command ends.
    pub due_trap: Option<String>,
    pub children: Vec<Child>,
}

#[derive(Clone)]
pub struct Child {
    pub id: Id,
    pub status: Option<i32>,
}

#[derive(Clone)]
pub enum Frame {
    /// A script that was queued from outside gets fresh fuel for each statement.
    Script {
        text: Rc<str>,
        position: usize,
        is_queued: bool,
        /// That of the statement that is running.
        code_weight: u64,
    },
    /// A shell that reads commands from its input, with the lines that are not a whole command yet.
    Prompt(String),
    Block {
        code: Code,
        next: usize,
    },
    Invoke(Vec<String>),
    Test,
    /// What to put back when a command or a function ends. Only a function has arguments.
    Restore {
        streams: Streams,
        variables: Vec<Variable>,
        arguments: Option<Vec<String>>,
    },
    Loop(Loop),
    /// Waits for the children from `first` on, and for what they print if `capture` names a pipe.
    Join {
        first: Id,
        capture: Id,
        deadline: Option<Time>,
    },
    /// Sets the status, after a trap has run.
    Status(i32),
    Task {
        task: Task,
        started: Time,
    },
}

#[derive(Clone)]
pub struct Loop {
    pub body: Code,
    /// The variable of a `for` loop, and the values that are left, last first.
    pub values: Option<(String, Vec<String>)>,
    pub started: Time,
    pub rounds: usize,
    /// The status when this round began.
    pub status: i32,
}

/// A command that may have to wait.
#[derive(Clone)]
pub enum Task {
    Sleep(Option<Time>),
    Program(Program),
    Filter(Call),
    Follow {
        path: String,
        offset: usize,
    },
    Read {
        names: Vec<String>,
        /// With `-r`, a backslash is a character like any other.
        is_raw: bool,
    },
    /// `wait`, for one child or all.
    Wait(Option<Id>),
}

/// One of the host's programs.
#[derive(Clone)]
pub struct Program {
    pub id: ProgramId,
    /// The time until which it last asked to wait, and how often that has changed.
    pub until: Option<Time>,
    pub postponements: usize,
}

#[derive(Clone)]
pub struct Streams {
    pub input: Id,
    pub out: Sink,
    pub err: Sink,
}

impl Default for Streams {
    fn default() -> Self {
        Streams { input: ROOT, out: Sink::Shell(Stream::Out), err: Sink::Shell(Stream::Err) }
    }
}

#[derive(Clone)]
pub enum Sink {
    Shell(Stream),
    Pipe(Id),
    File(Rc<str>),
    Null,
}

#[derive(Clone, Default)]
pub struct Pipe {
    pub id: Id,
    pub bytes: Vec<u8>,
    pub consumed: usize,
    /// The pipe goes when this process ends.
    pub reader: Id,
    /// More may come until this process ends.
    pub writer: Option<Id>,
}

impl Pipe {
    pub fn unread(&self) -> &[u8] {
        &self.bytes[self.consumed..]
    }

    /// Reading line by line moves the rest only now and then.
    pub fn take(&mut self, count: usize) -> Vec<u8> {
        let taken = self.unread()[..count].to_vec();
        self.consumed += count;
        if self.consumed * 2 >= self.bytes.len() {
            self.bytes = self.take_all();
        }
        taken
    }

    pub fn take_all(&mut self) -> Vec<u8> {
        let mut bytes = std::mem::take(&mut self.bytes);
        bytes.drain(..std::mem::take(&mut self.consumed));
        bytes
    }
}

impl Process {
    pub fn push_code(&mut self, code: &Code) {
        self.frames.push(Frame::Block { code: code.clone(), next: 0 });
    }

    pub fn push_script(&mut self, text: &str) {
        self.frames.push(Frame::Script { text: text.into(), position: 0, is_queued: false, code_weight: 0 });
    }

    pub fn push_restore(&mut self, arguments: Option<Vec<String>>) {
        self.frames.push(Frame::Restore { streams: self.streams.clone(), variables: Vec::new(), arguments });
    }

    /// Has the variable put back when the innermost command ends, or the innermost function.
    pub fn keep(&mut self, name: &str, until_return: bool) {
        for frame in self.frames.iter_mut().rev() {
            if let Frame::Restore { variables, arguments, .. } = frame
                && (arguments.is_some() || !until_return)
            {
                return variables.push(self.scope.entry(name).clone());
            }
        }
    }

    pub fn is_in_test(&self) -> bool {
        self.is_tested || self.frames.iter().any(|frame| matches!(frame, Frame::Test))
    }

    pub fn trap(&self, signal: &str) -> Option<String> {
        self.traps.iter().find(|trap| trap.0 == signal).map(|trap| trap.1.clone())
    }

    pub fn task(&self) -> Option<&Task> {
        match self.frames.last() {
            Some(Frame::Task { task, .. }) => Some(task),
            _ => None,
        }
    }
}
