//! A session is a seed and a log of what the user did. Everything else follows from those, and can be replayed.

mod checkpoints;
mod complete;
mod log;
mod world;

use std::mem::take;
use std::rc::Rc;

use checkpoints::Checkpoints;
pub use log::{Action, Entry, JobId, Position};
use world::{Report, Reports, World};

use crate::cluster::Cluster;
use crate::commands::job::{Job, Pace};
pub use crate::commands::workspace::Folder;
use crate::manifest::time::Time;
use crate::shell::{MAX_BYTES, MemoryFiles, Stream};

/// The terminal that `run` uses.
const HEADLESS: u32 = u32::MAX;
/// Bounds a script that sleeps for years beside a cluster that never rests.
const MAX_HEADLESS_STEPS: u64 = 20_000_000;
const MAX_OUTPUT_BYTES: usize = 4 * MAX_BYTES;
/// Past this, the oldest history is forgotten.
const MAX_LOG_BYTES: usize = 2 * MAX_BYTES;
/// How far `step` looks for a decision.
const MAX_QUIET_STEPS: u32 = 10_000;

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Outcome {
    /// Standard output and error together, in order.
    pub output: String,
    pub status: i32,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Printed {
    Out(String),
    Err(String),
    Exit(i32),
}

pub struct Session {
    world: World,
    log: Vec<Entry>,
    log_bytes: usize,
    /// The entries before this one have happened. After a rewind, the others lie ahead.
    next_entry: usize,
    checkpoints: Checkpoints,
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
        let (checkpoints, log_bytes) = (Checkpoints::new(&world), size(&log));
        Session { world, log, log_bytes, next_entry: 0, checkpoints, reports: Vec::new() }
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

    pub fn files(&self) -> &MemoryFiles {
        &self.world.surroundings.files.memory
    }

    pub fn write_file(&mut self, name: &str, text: &str) {
        self.act(Action::WriteFile(name.into(), text.into()));
    }

    pub fn remove_file(&mut self, name: &str) {
        self.act(Action::RemoveFile(name.into()));
    }

    /// Runs a script to its end, jumping the clock over every wait.
    pub fn run(&mut self, script: &str) -> Outcome {
        let mut output = Vec::new();
        let status = self.stream(script, &mut |bytes| {
            output.extend_from_slice(bytes);
            output.len() <= MAX_OUTPUT_BYTES
        });
        if output.len() > MAX_OUTPUT_BYTES {
            output.extend_from_slice(b"error: stopped after 64 MiB of output\n");
        }
        Outcome { output: text(&output), status }
    }

    /// As `run`, but hands over the output as it comes. If `print` gives false, the script is interrupted.
    pub fn stream(&mut self, script: &str, print: &mut dyn FnMut(&[u8]) -> bool) -> i32 {
        let mut others = take(&mut self.reports);
        let job = self.act(Action::Start { terminal: HEADLESS, script: script.into(), pace: Pace::Scripted });
        let (mut status, mut is_wanted) = (None, true);
        loop {
            for (from, report) in take(&mut self.reports) {
                match report {
                    _ if from != job => others.push((from, report)),
                    Report::Bytes(_, bytes) => is_wanted = is_wanted && print(&bytes),
                    Report::Exit(code) => status = Some(code),
                }
            }
            if let Some(status) = status {
                self.reports = others;
                return status;
            }
            if !is_wanted {
                self.interrupt(job);
            } else if self.position().step - job > MAX_HEADLESS_STEPS || !self.tick(Time::MAX) {
                print(b"error: gave up on a script with no end in sight\n");
                is_wanted = false;
            }
        }
    }

    /// Starts a typed command. Each terminal keeps its variables, and may run several jobs at once.
    pub fn start(&mut self, terminal: u32, script: &str) -> JobId {
        self.act(Action::Start { terminal, script: script.into(), pace: Pace::Typed })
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
        self.act_on_job(Action::Interrupt(job));
    }

    pub fn is_running(&self, job: JobId) -> bool {
        self.world.job(job).is_some_and(Job::is_running)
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
        };
        take(&mut self.reports).into_iter().map(|(job, report)| (job, printed(report))).collect()
    }

    /// Runs a script that only reads. It is not logged, takes no time, and is cut short if it waits.
    pub fn query(&mut self, script: &str) -> Outcome {
        let surroundings = &mut self.world.surroundings;
        let kept = (surroundings.files.clone(), surroundings.settings.clone());
        let mut job = Job::default();
        job.start(script, Pace::Query);
        let (printed, status) = job.poll(surroundings);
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
        self.due_entry().map(|entry| entry.position.time).or_else(|| self.world.next_time())
    }

    /// Runs up to a time. False if that needs more than `max_steps`; the next call goes on from there.
    pub fn advance(&mut self, to: Time, max_steps: u32) -> bool {
        for _ in 0..max_steps {
            if !self.tick(to) {
                self.world.pass_time(to);
                return true;
            }
        }
        false
    }

    /// Runs until the cluster makes its next decision, or a job prints or ends.
    pub fn step(&mut self) {
        let before = (self.cluster().decision_count(), self.reports.len());
        for _ in 0..MAX_QUIET_STEPS {
            if !self.tick(Time::MAX) || (self.cluster().decision_count(), self.reports.len()) != before {
                return;
            }
        }
    }

    pub fn log(&self) -> &[Entry] {
        &self.log
    }

    /// The log as a script that `rollout-lab run` plays.
    pub fn script(&self) -> String {
        log::script(&self.log)
    }

    /// Takes a checkpoint now, besides those that are taken as work adds up.
    pub fn checkpoint(&mut self) {
        self.checkpoints.take(&self.world);
    }

    pub fn checkpoints(&self) -> impl Iterator<Item = Position> {
        self.checkpoints.positions()
    }

    /// Goes to any position, silently. The log's later entries stay ahead until a new action replaces them.
    pub fn seek(&mut self, target: Position) {
        let (here, checkpoint) = (self.position(), self.checkpoints.before(target));
        if !here.is_within(target) || here.step < checkpoint.position().step {
            self.world = checkpoint.clone();
            self.next_entry = self.entries_before(self.position().step);
        }
        while self.position().step < target.step && self.tick(target.time) {
            self.reports.clear();
        }
        self.reports.clear();
        self.world.pass_time(target.time.min(self.next_time().unwrap_or(Time::MAX)));
    }

    fn entries_before(&self, step: u64) -> usize {
        self.log.partition_point(|entry| entry.position.step < step)
    }

    /// The entry that lies ahead, if no timer comes before it.
    fn due_entry(&self) -> Option<&Entry> {
        let is_due = |entry: &&Entry| entry.position.step <= self.position().step || self.world.next_time().is_none();
        self.log.get(self.next_entry).filter(is_due)
    }

    /// Runs the next timer or logged action, unless it comes after `limit`.
    fn tick(&mut self, limit: Time) -> bool {
        let Some(time) = self.next_time().filter(|time| *time <= limit) else { return false };
        let seen = self.reports.len();
        if let Some(action) = self.due_entry().map(|entry| entry.action.clone()) {
            self.next_entry += 1;
            self.world.pass_time(time);
            self.world.act(&action, &mut self.reports);
        } else {
            self.world.tick(time, &mut self.reports);
        }
        for (job, report) in &self.reports[seen..] {
            if let Report::Exit(status) = report {
                let (index, end) = (self.entries_before(*job), self.position());
                if let Some(entry) = self.log.get_mut(index).filter(|entry| entry.position.step == *job) {
                    entry.end = Some((end, *status));
                }
            }
        }
        self.checkpoints.consider(&self.world);
        true
    }

    fn act_on_job(&mut self, action: Action) {
        if action.job().is_some_and(|job| self.is_running(job)) {
            self.act(action);
        }
    }

    /// Logs an action and runs it. In the past, it starts a new future.
    fn act(&mut self, action: Action) -> JobId {
        let position = self.position();
        self.log_bytes = self.log_bytes + action.size() - size(&self.log[self.next_entry..]);
        self.log.truncate(self.next_entry);
        self.checkpoints.forget_after(position);
        self.log.push(Entry { position, action, end: None });
        self.tick(position.time);
        if self.log_bytes > MAX_LOG_BYTES {
            self.checkpoint();
        }
        while self.log_bytes > MAX_LOG_BYTES {
            let start = self.checkpoints.forget_oldest();
            let count = self.entries_before(start);
            self.log_bytes -= size(&self.log[..count]);
            self.log.drain(..count);
            self.next_entry -= count;
        }
        position.step
    }
}

fn size(entries: &[Entry]) -> usize {
    entries.iter().map(|entry| entry.action.size()).sum()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
