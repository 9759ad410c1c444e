//! A script running in a terminal's shell.

use super::command::{Headway, Settings};
use super::terminal::{PROGRAMS, Programs, Terminal};
use super::workspace::Workspace;
use crate::cluster::Cluster;
use crate::manifest::time::{HOUR, Time};
use crate::shell::{Io, Poll, Shell, Stream};

/// What every job shares.
#[derive(Clone)]
pub struct Surroundings {
    pub cluster: Cluster,
    pub files: Workspace,
    pub settings: Settings,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// Its first calls cost no time, so that it answers while the clock is paused. Its input stays open.
    Typed,
    /// Each call costs its real latency, and an endless wait gives up.
    Scripted,
    /// It may only read, and its calls cost no time.
    Query,
    /// It may only read, at the pace of a typed command.
    Look,
}

/// The shell outlives the script, and with it the variables and whatever was started with `&`.
#[derive(Clone)]
pub struct Job {
    shell: Shell,
    programs: Programs,
    io: Io,
    is_running: bool,
    /// How many slices its programs have ended since its script began.
    pub slices: u64,
    /// When to poll it next.
    pub wakes_at: Option<Time>,
    /// Whether to poll it after each change in the cluster too.
    pub is_watching: bool,
}

impl Default for Job {
    fn default() -> Self {
        Job::in_shell(Shell::new(Vec::new()))
    }
}

impl Job {
    fn in_shell(shell: Shell) -> Job {
        Job {
            shell,
            programs: Programs::default(),
            io: Io::default(),
            is_running: false,
            slices: 0,
            wakes_at: None,
            is_watching: false,
        }
    }

    /// An idle job with the same variables.
    pub fn fork(&self) -> Job {
        Job::in_shell(self.shell.fork())
    }

    /// Every name that starts a command.
    pub fn commands() -> impl Iterator<Item = &'static str> {
        PROGRAMS.into_iter().chain(Shell::commands())
    }

    pub fn start(&mut self, script: &str, pace: Pace) {
        self.shell.patience = (pace == Pace::Scripted).then_some(HOUR);
        self.shell.run(script);
        self.programs.set_pace(pace);
        self.io.input.clear();
        (self.io.is_input_open, self.is_running, self.slices) = (pace == Pace::Typed, true, 0);
    }

    pub fn is_running(&self) -> bool {
        self.is_running
    }

    /// Some while a program is between two slices of its work.
    pub fn headway(&self) -> Option<Headway> {
        self.programs.headway()
    }

    pub fn is_busy(&self) -> bool {
        self.headway().is_some()
    }

    /// Whether a job that may only read has tried to do more.
    pub fn was_refused(&self) -> bool {
        self.programs.was_refused
    }

    /// A script that gives another job's shell the variables of this one.
    pub fn assignments_for(&self, other: &Job) -> String {
        self.shell.assignments_for(&other.shell)
    }

    /// Whether anything at all is left, in the background too.
    pub fn is_alive(&self) -> bool {
        self.is_running || self.shell.background().is_some()
    }

    pub fn wants_input(&self) -> bool {
        self.is_running && self.io.is_input_open && self.shell.wants_input(&|id| self.programs.reads_input(id))
    }

    /// Whether a change in the cluster may have given it something to do.
    pub fn may_have_news(&self, cluster: &Cluster) -> bool {
        self.is_watching && (self.wakes_at == Some(cluster.now()) || self.programs.may_have_news(cluster))
    }

    pub fn give_input(&mut self, text: &str) {
        self.io.input.extend_from_slice(text.as_bytes());
    }

    pub fn close_input(&mut self) {
        self.io.is_input_open = false;
    }

    pub fn interrupt(&mut self, surroundings: &mut Surroundings) {
        self.shell.interrupt(&mut Terminal { programs: &mut self.programs, surroundings });
    }

    /// As `interrupt`, but a long command that was started with `&` ends too.
    pub fn cut(&mut self, surroundings: &mut Surroundings) {
        self.interrupt(surroundings);
        if self.is_busy() {
            self.kill(surroundings);
        }
    }

    /// Ends the script and its background jobs.
    pub fn kill(&mut self, surroundings: &mut Surroundings) {
        self.shell.kill_all(&mut Terminal { programs: &mut self.programs, surroundings });
    }

    /// Runs until everything waits. Gives what was printed, and the script's status if it has just ended.
    pub fn poll(&mut self, surroundings: &mut Surroundings) -> (Vec<(Stream, Vec<u8>)>, Option<i32>) {
        let poll = self.shell.poll(&mut Terminal { programs: &mut self.programs, surroundings }, &mut self.io);
        self.slices += u64::from(std::mem::take(&mut self.programs.has_sliced));
        let status = match poll {
            Poll::Done(status) if std::mem::take(&mut self.is_running) => Some(status),
            _ => None,
        };
        (self.wakes_at, self.is_watching) = match self.shell.background().unwrap_or(poll) {
            Poll::Waiting { until, watching } => (until, watching),
            Poll::Done(_) => (None, false),
        };
        (std::mem::take(&mut self.io.output), status)
    }
}
