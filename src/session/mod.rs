//! A session is a seed and a log of what the user did. Everything else follows from those, and can be replayed.

mod checkpoints;
pub mod compare;
mod complete;
mod headless;
pub mod journey;
mod link;
mod log;
mod looks;
mod replay;
mod rewind;
mod saved;
mod script;
mod secrets;
mod stepping;
mod world;

use std::mem::take;
use std::rc::Rc;

use checkpoints::Checkpoints;
pub use headless::{MAX_UNASKED_STEPS, run_within};
pub use link::MAX_LINK_LENGTH;
pub use log::{Action, Entry, JobId, NamedPod, Position};
use looks::Looks;
pub use replay::Divergence;
pub use rewind::Future;
pub use saved::{Saved, Unreadable};
pub use script::seed_of;
use secrets::SecretValues;
use world::{Report, Reports, World};

use crate::cluster::Cluster;
pub use crate::commands::command::Headway;
use crate::commands::job::{Job, Pace};
use crate::commands::lab;
pub use crate::commands::workspace::Folder;
use crate::manifest::time::Time;
use crate::shell::{MemoryFiles, Stream};
use crate::words::Sentence;

/// A file's name, and text for it that is not in the log yet.
pub type Draft = (Rc<str>, Rc<str>);

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Outcome {
    /// Standard output and error together, in order.
    pub output: String,
    pub status: i32,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Printed {
    /// Playing on from the past has started a job of the log again, in this terminal and with this script.
    Replayed(u32, Rc<str>),
    Out(String),
    Err(String),
    Exit(i32),
}

pub struct Session {
    world: World,
    /// The furthest that the session has come, while it shows an earlier moment.
    present: Option<World>,
    /// After a rewind, the later entries lie ahead.
    log: Vec<Entry>,
    log_bytes: usize,
    /// How many entries a full log has lost from its start.
    forgotten: u64,
    futures: Vec<Future>,
    looks: Looks,
    divergences: Vec<Divergence>,
    secrets: SecretValues,
    checkpoints: Checkpoints,
    /// A script that runs to its end has no timeline to serve, so it takes no checkpoints. A seek takes them on its way.
    is_headless: bool,
    reports: Reports,
}

impl Session {
    pub fn new(seed: u64) -> Session {
        Session::from_cluster(Cluster::new(seed))
    }

    pub fn from_cluster(cluster: Cluster) -> Session {
        Session::starting_from(World::new(cluster), Vec::new())
    }

    /// A session whose commands also read the files of a folder. What they write stays in memory.
    pub fn in_folder(seed: u64, folder: Rc<dyn Folder>) -> Session {
        let mut world = World::new(Cluster::new(seed));
        world.surroundings.files.below = Some(folder);
        Session::starting_from(world, Vec::new())
    }

    /// A session at its start, whose log plays as time advances.
    pub fn replay(seed: u64, log: Vec<Entry>) -> Session {
        Session::starting_from(World::new(Cluster::new(seed)), log)
    }

    fn starting_from(world: World, log: Vec<Entry>) -> Session {
        Session {
            checkpoints: Checkpoints::new(&world),
            is_headless: false,
            world,
            present: None,
            log_bytes: size(&log),
            log,
            forgotten: 0,
            futures: Vec::new(),
            looks: Looks::default(),
            divergences: Vec::new(),
            secrets: SecretValues::default(),
            reports: Vec::new(),
        }
    }

    pub fn cluster(&self) -> &Cluster {
        &self.world.surroundings.cluster
    }

    pub fn now(&self) -> Time {
        self.cluster().now()
    }

    pub fn position(&self) -> Position {
        self.world.position()
    }

    /// The namespace of kubectl's current context.
    pub fn namespace(&self) -> &str {
        self.world.surroundings.settings.namespace.as_deref().unwrap_or("default")
    }

    /// What `lab why` adds to a remedy for this object, if GitOps would undo it.
    pub fn gitops_warning(&self, namespace: &str, object: &str) -> Option<Sentence> {
        lab::gitops_warning(&self.world.surroundings.settings, namespace, object)
    }

    pub fn files(&self) -> &MemoryFiles {
        &self.world.surroundings.files.memory
    }

    pub fn write_file(&mut self, name: &str, text: &str) {
        self.act(Action::WriteFile(name.into(), text.into()));
    }

    pub fn remove_file(&mut self, name: &str) {
        self.act(Action::RemoveFile(name.into()));
    }

    /// Starts a typed command. Each terminal keeps its variables, and may run several jobs at once.
    pub fn start(&mut self, terminal: u32, script: &str) -> JobId {
        self.start_with(terminal, script, &[]).0
    }

    /// As `start`, after writing the files that an editor holds. Also tells whether it wrote them: in the past, a
    /// command that only reads sees them, but leaves no trace.
    pub fn start_with(&mut self, terminal: u32, script: &str, drafts: &[Draft]) -> (JobId, bool) {
        if let Some(job) = self.look(terminal, script, drafts) {
            return (job, false);
        }
        for (name, text) in drafts {
            self.act(Action::WriteFile(name.clone(), text.clone()));
        }
        if let Some(assignments) = self.looks.take_assignments(terminal) {
            self.act(Action::Start { terminal, script: assignments.into(), pace: Pace::Typed });
        }
        (self.act(Action::Start { terminal, script: script.into(), pace: Pace::Typed }), true)
    }

    pub fn input(&mut self, job: JobId, text: &str) {
        self.act_on_job(Action::Input(job, text.into()));
    }

    /// Ctrl+D.
    pub fn close_input(&mut self, job: JobId) {
        self.act_on_job(Action::CloseInput(job));
    }

    /// Ctrl+C.
    pub fn interrupt(&mut self, job: JobId) {
        self.end_looks(&|id| id == job);
        match self.world.busy().filter(|(busy, _)| *busy == job).map(|(_, busy)| busy.slices) {
            Some(slices) => _ = self.act(Action::Cut(job, slices)),
            None => self.act_on_job(Action::Interrupt(job)),
        }
    }

    /// The job that is between two slices of a long command. Each step does another, and no time passes until it ends.
    pub fn busy(&self) -> Option<(JobId, Headway)> {
        let (id, job) = self.looks.busy().or(self.world.busy())?;
        Some((id, job.headway()?))
    }

    pub fn is_running(&self, job: JobId) -> bool {
        self.looks.has(job) || self.world.job(job).is_some_and(Job::is_running)
    }

    /// The log's jobs that are running at this moment, each with its terminal.
    pub fn running(&self) -> impl Iterator<Item = (u32, JobId)> {
        self.world.running()
    }

    pub fn wants_input(&self, job: JobId) -> bool {
        self.world.job(job).is_some_and(Job::wants_input)
    }

    /// What jobs have printed since the last call. After its `Exit`, a job's background commands may print more.
    pub fn take_output(&mut self) -> Vec<(JobId, Printed)> {
        let printed = |report| match report {
            Report::Bytes(Stream::Out, bytes) => Printed::Out(text(&bytes)),
            Report::Bytes(Stream::Err, bytes) => Printed::Err(text(&bytes)),
            Report::Exit(status) => Printed::Exit(status),
            Report::Replayed(terminal, script) => Printed::Replayed(terminal, script),
        };
        take(&mut self.reports).into_iter().map(|(job, report)| (job, printed(report))).collect()
    }

    /// Runs a script that only reads. It is not logged, takes no time, and is cut short if it waits.
    pub fn query(&mut self, script: &str) -> Outcome {
        let surroundings = &mut self.world.surroundings;
        let kept = (surroundings.files.clone(), surroundings.settings.clone());
        let mut job = Job::default();
        job.start(script, Pace::Query);
        let (mut printed, mut status) = job.poll(surroundings);
        while job.is_busy() && status.is_none() {
            let more;
            (more, status) = job.poll(surroundings);
            printed.extend(more);
        }
        job.kill(surroundings);
        (surroundings.files, surroundings.settings) = kept;
        Outcome { output: printed.iter().map(|(_, bytes)| text(bytes)).collect(), status: status.unwrap_or(1) }
    }

    /// Whole words that could replace the last word of a command line.
    pub fn complete(&self, line: &str) -> Vec<String> {
        complete::complete(line, self.namespace(), &self.world.surroundings)
    }

    pub fn log(&self) -> &[Entry] {
        &self.log
    }
}

fn size(entries: &[Entry]) -> usize {
    entries.iter().map(|entry| entry.action.size()).sum()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
