//! Commands that only read, typed in the past. They show that moment, and stay out of the log.
//!
//! No rule could tell from its text what a script will do, so it is tried out on a copy of the world first.

use super::log::JobId;
use super::world::{Report, Reports, World, poll_job};
use super::{Draft, Session};
use crate::commands::job::{Job, Pace, Surroundings};
use crate::manifest::time::{HOUR, Time};
use crate::shell::Files;

/// Far above the number of any entry.
const FIRST_ID: JobId = 1 << 62;
/// A trial that has only read for this many steps, this long, this much output or these slices is taken to go on so.
const TRIAL_STEPS: u32 = 10_000;
const TRIAL_TIME: Time = HOUR;
const TRIAL_REPORTS: usize = 50;
const TRIAL_SLICES: u64 = 32;
const INTERRUPTED: i32 = 130;

#[derive(Default)]
pub struct Looks {
    /// Those that wait, such as `kubectl get -w`.
    running: Vec<(JobId, Job)>,
    count: u64,
    /// For each terminal, a script that sets the variables which looks have set. The next action logs it.
    assignments: Vec<(u32, String)>,
}

impl Looks {
    pub fn has(&self, job: JobId) -> bool {
        self.running.iter().any(|(id, _)| *id == job)
    }

    pub fn busy(&self) -> Option<(JobId, &Job)> {
        self.running.iter().find(|(_, job)| job.is_busy()).map(|(id, job)| (*id, job))
    }

    pub fn next_time(&self) -> Option<Time> {
        self.running.iter().filter_map(|(_, job)| job.wakes_at).min()
    }

    pub fn take_assignments(&mut self, terminal: u32) -> Option<String> {
        let index = self.assignments.iter().position(|(own, _)| *own == terminal)?;
        Some(self.assignments.remove(index).1).filter(|script| !script.is_empty())
    }

    pub fn poll(&mut self, surroundings: &mut Surroundings, reports: &mut Reports) {
        for (id, job) in &mut self.running {
            if job.is_watching || job.wakes_at.is_some_and(|time| time <= surroundings.cluster.now()) {
                let kept = (surroundings.files.clone(), surroundings.settings.clone());
                poll_job(*id, job, surroundings, reports);
                (surroundings.files, surroundings.settings) = kept;
            }
        }
        self.running.retain(|(_, job)| job.is_alive());
    }
}

impl Session {
    /// Starts a script as a look, if this is a moment that an action would disturb and the script only reads.
    pub(super) fn look(&mut self, terminal: u32, script: &str, drafts: &[Draft]) -> Option<JobId> {
        // Stepping can stop between two timers of one millisecond, and an action would run the rest first.
        let is_glance = self.world.next_time() == Some(self.now())
            && matches!(script.split(' ').next(), Some("kubectl" | "k" | "lab"));
        if !self.is_in_past() && !is_glance {
            return None;
        }
        let mut trial = self.world.surroundings.clone();
        write_drafts(&mut trial, drafts);
        let own = self.world.fork(terminal);
        let mut job = own.fork();
        if let Some((_, assignments)) = self.looks.assignments.iter().find(|(own, _)| *own == terminal) {
            job.start(assignments, Pace::Query);
            job.poll(&mut trial);
        }
        job.start(script, Pace::Look);

        let (id, mut tried, mut reports) = (FIRST_ID + self.looks.count, job.clone(), Vec::new());
        let before = traces(&trial);
        poll_job(id, &mut tried, &mut trial, &mut reports);
        while tried.is_busy() && tried.slices < TRIAL_SLICES {
            poll_job(id, &mut tried, &mut trial, &mut reports);
        }
        let waits = tried.is_alive();
        if waits && !self.is_in_past() {
            return None;
        }
        run_trial(&mut tried, &mut trial);
        if tried.was_refused() || traces(&trial) != before {
            return None;
        }
        self.looks.count += 1;
        if waits {
            job.wakes_at = Some(self.now());
            self.looks.running.push((id, job));
            self.looks.poll(&mut self.world.surroundings, &mut self.reports);
        } else {
            self.reports.append(&mut reports);
            self.looks.take_assignments(terminal);
            self.looks.assignments.push((terminal, tried.assignments_for(&own)));
        }
        Some(id)
    }

    pub(super) fn end_looks(&mut self, is_chosen: &dyn Fn(JobId) -> bool) {
        for (id, job) in self.looks.running.iter_mut().filter(|(id, _)| is_chosen(*id)) {
            self.reports.extend(job.is_running().then_some((*id, Report::Exit(INTERRUPTED))));
            job.kill(&mut self.world.surroundings);
        }
        self.looks.running.retain(|(id, _)| !is_chosen(*id));
    }

    /// A copy of the world without the watches that looks hold in its cluster.
    pub(super) fn unwatched_world(&self) -> World {
        let mut world = self.world.clone();
        for (_, job) in &self.looks.running {
            job.clone().kill(&mut world.surroundings);
        }
        world
    }
}

fn write_drafts(surroundings: &mut Surroundings, drafts: &[Draft]) {
    for (name, text) in drafts {
        surroundings.files.write(name, text.as_bytes(), false).ok();
    }
}

/// What a script can change outside the cluster.
fn traces(surroundings: &Surroundings) -> (u64, Option<String>) {
    (surroundings.files.memory.revision(), surroundings.settings.namespace.clone())
}

fn is_undecided(job: &Job, reports: &Reports) -> bool {
    job.is_alive() && !job.was_refused() && reports.len() < TRIAL_REPORTS && job.slices < TRIAL_SLICES
}

fn run_trial(job: &mut Job, trial: &mut Surroundings) {
    let (limit, mut reports) = (trial.cluster.now() + TRIAL_TIME, Vec::new());
    for _ in 0..TRIAL_STEPS {
        let next = job.wakes_at.into_iter().chain(trial.cluster.next_time()).min().filter(|time| *time <= limit);
        let Some(time) = next.filter(|_| is_undecided(job, &reports)) else {
            return;
        };
        let is_clusters_turn = !job.is_busy() && trial.cluster.next_time() == Some(time);
        if is_clusters_turn {
            trial.cluster.step();
        } else {
            trial.cluster.advance_clock(time);
        }
        if job.is_watching || !is_clusters_turn {
            poll_job(0, job, trial, &mut reports);
        }
    }
}
