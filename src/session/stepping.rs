//! One step of a session: a timer, a slice of a long command, a logged action or a new one.

use super::log::{Action, Entry, JobId};
use super::world::Report;
use super::{Session, size};
use crate::commands::job::Job;
use crate::manifest::time::Time;
use crate::shell::MAX_BYTES;

/// Past this, the oldest history is forgotten.
const MAX_LOG_BYTES: usize = 2 * MAX_BYTES;

impl Session {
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

    /// The entries before this one have happened.
    pub(super) fn next_entry(&self) -> usize {
        (self.world.actions - self.forgotten) as usize
    }

    pub(super) fn pass_time(&mut self, to: Time) {
        self.world.pass_time(to.min(self.next_time().unwrap_or(to)));
        self.notice_present();
    }

    /// Runs the next timer or logged action, unless it comes after `limit`.
    pub(super) fn tick(&mut self, limit: Time) -> bool {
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

    pub(super) fn act_on_job(&mut self, action: Action) {
        if action.job().and_then(|job| self.world.job(job)).is_some_and(Job::is_running) {
            self.act(action);
        }
    }

    /// Logs an action and runs it. In the past, it starts a new future.
    pub(super) fn act(&mut self, action: Action) -> JobId {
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
