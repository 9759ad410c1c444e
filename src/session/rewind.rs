//! Moving through a session's time, and the futures that acting in the past leaves behind.

use std::mem::{replace, take};

use super::log::{Entry, Position};
use super::world::{Report, World};
use super::{Session, size};
use crate::cluster::Cluster;
use crate::manifest::time::{HOUR, Time};

/// How far `step` and `skip_ahead` look. Traffic alone would keep them going for ever.
const MAX_SKIPPED_STEPS: u32 = 200_000;
const LONGEST_SKIP: Time = 24 * HOUR;
/// A skip goes this far past a change, to take in the controllers' answers to it.
const ECHO: Time = 100;
const MAX_FUTURES: usize = 8;

/// What had happened before the user went back and did something else.
pub struct Future {
    log: Vec<Entry>,
    end: World,
}

impl Future {
    pub fn end(&self) -> Time {
        self.end.position().time
    }
}

impl Session {
    pub fn is_in_past(&self) -> bool {
        self.present.is_some() || self.next_entry() < self.log.len()
    }

    /// The cluster at the furthest moment that the session has reached.
    pub fn latest(&self) -> &Cluster {
        &self.present.as_ref().unwrap_or(&self.world).surroundings.cluster
    }

    /// Takes a checkpoint now, besides those that are taken as work adds up.
    pub fn checkpoint(&mut self) {
        self.checkpoints.add(self.unwatched_world());
    }

    pub fn checkpoints(&self) -> impl Iterator<Item = Position> {
        self.checkpoints.positions()
    }

    /// Goes to any position, silently. The log's later entries stay ahead until a new action replaces them.
    pub fn seek(&mut self, target: Position) {
        self.silently(&mut |session| {
            let here = session.position();
            let present = session.present.as_ref().filter(|present| present.position().is_within(target));
            let start = present.unwrap_or(session.checkpoints.before(target));
            if !here.is_within(target) || here.step < start.position().step {
                session.restore(start.clone());
            }
            while session.position().step < target.step && session.tick(target.time) {
                session.reports.clear();
            }
            session.pass_time(target.time);
        });
    }

    /// Runs until the next decision or logged action. Unless it is replaying, it also stops when a job prints or ends.
    /// False, with no time gone by, if none of these is coming.
    pub fn step(&mut self) -> bool {
        (self.looks.next_time().is_some() || self.scout().run_to_stop()) && self.run_to_stop()
    }

    fn run_to_stop(&mut self) -> bool {
        let (stops, reports) = (self.world.stops(), self.reports.len());
        for _ in 0..MAX_SKIPPED_STEPS {
            if !self.tick(Time::MAX) {
                break;
            } else if self.world.stops() != stops || (self.reports.len() > reports && !self.is_in_past()) {
                return true;
            }
        }
        false
    }

    /// A copy to run ahead on.
    fn scout(&self) -> Session {
        Session { forgotten: self.forgotten, ..Session::starting_from(self.unwatched_world(), self.log.clone()) }
    }

    /// Goes back to the latest decision or logged action before this moment.
    pub fn step_back(&mut self) {
        self.silently(&mut |session| {
            let here = session.position();
            let before = session.seek_stop(session.world.stops());
            if session.position() == here {
                session.seek_stop(before);
            }
        });
    }

    /// Goes to the step that brought the count of stops to `count`, and gives the count before that step.
    fn seek_stop(&mut self, count: u64) -> u64 {
        self.restore(self.checkpoints.latest(&|world| world.stops() < count).clone());
        let mut before = 0;
        while self.world.stops() < count {
            before = self.world.stops();
            if !self.tick(Time::MAX) {
                break;
            }
        }
        before
    }

    /// Runs on until a workload or Service changes, a job ends or a logged action comes. Retries that change nothing
    /// are passed over, unless nothing else is coming. False if nothing at all is.
    pub fn skip_ahead(&mut self) -> bool {
        let mut scout = self.scout();
        let (before, limit) = (outline(self.cluster()), self.now() + LONGEST_SKIP);
        let (mut decisions, mut target) = (self.cluster().decision_count(), None);
        for _ in 0..MAX_SKIPPED_STEPS {
            if !scout.tick(limit) {
                break;
            }
            let has_decided = replace(&mut decisions, scout.cluster().decision_count()) != decisions;
            if scout.world.actions != self.world.actions
                || take(&mut scout.reports).iter().any(|report| matches!(report.1, Report::Exit(_)))
                || (has_decided && outline(scout.cluster()) != before)
            {
                target = Some(scout.now());
                break;
            }
            target = target.or(has_decided.then(|| scout.now()));
        }
        target.or(self.looks.next_time()).is_some_and(|time| self.advance(time + ECHO, u32::MAX))
    }

    /// Oldest first.
    pub fn futures(&self) -> &[Future] {
        &self.futures
    }

    /// When a future and the session's own log part ways.
    pub fn parting(&self, future: &Future) -> Time {
        let is_same = |(own, other): &(&Entry, &Entry)| own.time == other.time && own.action == other.action;
        let shared = self.log.iter().zip(&future.log).take_while(is_same).count();
        let first = [&self.log, &future.log].into_iter().filter_map(|log| Some(log.get(shared)?.time)).min();
        first.unwrap_or(future.end())
    }

    /// Goes to the end of one of the `futures`. The session's own takes its place, so nothing is lost.
    pub fn bring_back(&mut self, index: usize) {
        let Some(parting) = self.futures.get(index).map(|future| self.parting(future)) else { return };
        self.end_looks(&|_| true);
        let future = self.futures.remove(index);
        let own_end = replace(&mut self.world, future.end);
        let end = self.present.take().unwrap_or(own_end);
        self.futures.push(Future { log: replace(&mut self.log, future.log), end });
        self.log_bytes = size(&self.log);
        self.checkpoints.forget_after(parting.checked_sub(1).map_or(Position::default(), Position::at));
    }

    /// Sets aside what lies ahead, to make room for a new action.
    pub fn branch(&mut self) {
        if !self.is_in_past() {
            return;
        }
        if self.futures.len() == MAX_FUTURES {
            self.futures.remove(0);
        }
        let end = self.present.take().unwrap_or_else(|| self.unwatched_world());
        self.futures.push(Future { log: self.log.clone(), end });
        self.log.truncate(self.next_entry());
        self.log_bytes = size(&self.log);
        self.checkpoints.forget_after(self.position());
        for (_, job) in self.world.running() {
            if let Some(entry) = job.checked_sub(self.forgotten).and_then(|index| self.log.get_mut(index as usize)) {
                entry.end = None;
            }
        }
    }

    pub(super) fn notice_present(&mut self) {
        self.present.take_if(|present| present.position().is_within(self.world.position()));
    }

    fn restore(&mut self, world: World) {
        let left = replace(&mut self.world, world);
        self.present.get_or_insert(left);
        self.notice_present();
    }

    /// Ends the looks, since they cannot follow a jump, and drops what jobs print on the way.
    fn silently(&mut self, jump: &mut dyn FnMut(&mut Session)) {
        self.end_looks(&|_| true);
        let earlier = take(&mut self.reports);
        jump(self);
        self.reports = earlier;
    }
}

/// The counts and states that show how far each rollout has come.
fn outline(cluster: &Cluster) -> Vec<u32> {
    let scene = cluster.scene();
    let mut counts: Vec<u32> = scene.services.iter().map(|service| service.ready).collect();
    for workload in &scene.workloads {
        counts.extend(workload.rollout.as_ref().map(|rollout| rollout.state as u32));
        for group in &workload.groups {
            counts.extend([group.desired, group.current, group.ready, group.available]);
        }
    }
    counts
}
