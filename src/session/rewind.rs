//! A session's past, and the futures that acting in the past leaves behind.

use std::mem::replace;

use super::log::{Entry, Position};
use super::world::World;
use super::{Session, size};
use crate::cluster::Cluster;
use crate::manifest::time::Time;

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

    /// Jumps to the nearest known moment before a position, if that is nearer than here. Looks cannot follow, so they end.
    pub(super) fn start_toward(&mut self, target: Position) {
        self.end_looks(&|_| true);
        let here = self.position();
        let present = self.present.as_ref().filter(|present| present.position().is_within(target));
        let start = present.unwrap_or(self.checkpoints.before(target));
        if !here.is_within(target) || here.step < start.position().step {
            self.restore(start.clone());
        }
    }

    /// As `tick`, but drops what jobs print.
    pub(super) fn tick_silently(&mut self, limit: Time) -> bool {
        let earlier = self.reports.len();
        let has_moved = self.tick(limit);
        self.reports.truncate(earlier);
        has_moved
    }

    /// A copy to run ahead on.
    pub(super) fn scout(&self) -> Session {
        Session { forgotten: self.forgotten, ..Session::starting_from(self.unwatched_world(), self.log.clone()) }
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

    pub(super) fn restore(&mut self, world: World) {
        let left = replace(&mut self.world, world);
        self.present.get_or_insert(left);
        self.notice_present();
    }
}
