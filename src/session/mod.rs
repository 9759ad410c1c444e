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
pub use crate::commands::workspace::Folder;
use crate::manifest::time::Time;
use crate::shell::{MAX_BYTES, MemoryFiles, Stream};

/// Past this, the oldest history is forgotten.
const MAX_LOG_BYTES: usize = 2 * MAX_BYTES;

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
    pub fn gitops_warning(&self, namespace: &str, object: &str) -> Option<crate::words::Sentence> {
        crate::commands::lab::gitops_warning(&self.world.surroundings.settings, namespace, object)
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
        self.query_with(script, &[])
    }

    /// As `query`, as if these files had been written.
    pub fn query_with(&mut self, script: &str, drafts: &[Draft]) -> Outcome {
        let surroundings = &mut self.world.surroundings;
        let kept = (surroundings.files.clone(), surroundings.settings.clone());
        looks::write_drafts(surroundings, drafts);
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

    /// When something next happens. `None` once everything has settled for good.
    pub fn next_time(&self) -> Option<Time> {
        let entry = self.log.get(self.next_entry()).map(|entry| entry.time);
        [entry, self.world.next_time(), self.looks.next_time()].into_iter().flatten().min()
    }

    /// Runs up to a time. False if that needs more than `max_steps`; the next call goes on from there.
    pub fn advance(&mut self, to: Time, max_steps: u32) -> bool {
        for _ in 0..max_steps {
            if !self.tick(to) {
                self.pass_time(to);
                return true;
            }
        }
        false
    }

    pub fn log(&self) -> &[Entry] {
        &self.log
    }

    /// The entries before this one have happened.
    fn next_entry(&self) -> usize {
        (self.world.actions - self.forgotten) as usize
    }

    fn pass_time(&mut self, to: Time) {
        self.world.pass_time(to.min(self.next_time().unwrap_or(to)));
        self.notice_present();
    }

    /// Runs the next timer or logged action, unless it comes after `limit`.
    fn tick(&mut self, limit: Time) -> bool {
        let Some(time) = self.next_time().filter(|time| *time <= limit) else { return false };
        let seen = self.reports.len();
        if self.looks.busy().is_some() {
            // Finishing the step polls it.
        } else if self.is_cut_due() {
            self.replay_entry();
        } else if self.world.next_time() == Some(time) {
            self.world.tick(time, &mut self.reports);
        } else {
            self.world.pass_time(time);
            if self.log.get(self.next_entry()).is_some_and(|entry| entry.time == time) {
                self.replay_entry();
            }
        }
        self.finish_step(seen);
        true
    }

    fn is_cut_due(&self) -> bool {
        let Some(Entry { time, action: Action::Cut(id, slices), .. }) = self.log.get(self.next_entry()) else {
            return false;
        };
        *time == self.now() && self.world.busy().is_some_and(|(busy, job)| busy == *id && job.slices >= *slices)
    }

    /// `seen` is how many reports there were before the step.
    fn finish_step(&mut self, seen: usize) {
        for index in seen..self.reports.len() {
            if let (job, Report::Exit(status)) = self.reports[index] {
                self.note_end(job, status);
                self.secrets.note(&self.world.surroundings.cluster);
            }
        }
        self.looks.poll(&mut self.world.surroundings, &mut self.reports);
        self.notice_present();
        if !self.is_headless && self.checkpoints.is_due(&self.world) && self.world.busy().is_none() {
            self.checkpoint();
        }
    }

    fn act_on_job(&mut self, action: Action) {
        if action.job().and_then(|job| self.world.job(job)).is_some_and(Job::is_running) {
            self.act(action);
        }
    }

    /// Logs an action and runs it. In the past, it starts a new future.
    fn act(&mut self, action: Action) -> JobId {
        let time = self.now();
        while self.world.next_time() == Some(time) && !matches!(action, Action::Cut(..)) {
            self.tick(time);
        }
        self.branch();
        let (id, seen) = (self.world.actions, self.reports.len());
        self.log_bytes += action.size();
        self.log.push(Entry { time, pods: self.pods_named_by(&action), action: action.clone(), end: None });
        self.world.act(&action, &mut self.reports);
        self.finish_step(seen);
        if self.log_bytes > MAX_LOG_BYTES {
            self.forget_oldest();
        }
        id
    }

    fn forget_oldest(&mut self) {
        self.checkpoint();
        self.futures.clear();
        while self.log_bytes > MAX_LOG_BYTES {
            let count = (self.checkpoints.forget_oldest() - self.forgotten) as usize;
            self.log_bytes -= size(&self.log[..count]);
            self.log.drain(..count);
            self.forgotten += count as u64;
        }
    }
}

fn size(entries: &[Entry]) -> usize {
    entries.iter().map(|entry| entry.action.size()).sum()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
