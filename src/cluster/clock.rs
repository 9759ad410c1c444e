//! The virtual clock and what is due on it.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::kubelet::{ContainerId, RunTimer};
use super::store::Id;
use crate::api::model::ProbeKind;
use crate::manifest::time::Time;

/// A timer is never cancelled: when it fires, its handler checks that it still matters.
#[derive(Clone, Copy)]
pub enum Timer {
    /// The object's controller looks at it.
    Reconcile(Id),
    /// As `Reconcile`, at a time that the controller chose.
    Revisit(Id),
    Collect(Id),
    PodAvailable(Id),
    Schedule(Id),
    RetryPending,
    RefreshTemplates,
    EvictPod(Id),
    Autoscale(Id),
    SyncPod(Id),
    ResumePod(Id),
    PodDeadline(Id),
    Run {
        container: ContainerId,
        run: u32,
        timer: RunTimer,
    },
    Probe(ContainerId, ProbeKind),
    Process(Id),
    Endpoint {
        service: Id,
        pod: Id,
    },
    ProxySync,
    Traffic(Id),
}

#[derive(Clone)]
struct Entry {
    time: Time,
    place: u64,
    timer: Timer,
}

#[derive(Clone, Default)]
pub struct Clock {
    now: Time,
    sequence: u64,
    due: BinaryHeap<Entry>,
}

impl Clock {
    pub fn now(&self) -> Time {
        self.now
    }

    pub fn after(&mut self, delay: Time, timer: Timer) {
        self.at(self.now + delay, timer);
    }

    pub fn at(&mut self, time: Time, timer: Timer) {
        self.sequence += 1;
        // Probes go first, in a fixed order, so that skipping some of them reorders nothing.
        let place = match timer {
            Timer::Probe(container, kind) => container.key() * 4 + kind as u64,
            _ => (1 << 63) + self.sequence,
        };
        self.due.push(Entry { time: time.max(self.now), place, timer });
    }

    pub fn next_time(&self) -> Option<Time> {
        self.due.peek().map(|entry| entry.time)
    }

    pub fn take_next(&mut self) -> Option<Timer> {
        let entry = self.due.pop()?;
        self.now = entry.time;
        Some(entry.timer)
    }

    /// Moves forward, though never past a timer.
    pub fn advance(&mut self, to: Time) {
        self.now = self.now.max(to.min(self.next_time().unwrap_or(to)));
    }
}

impl Ord for Entry {
    /// Reversed, because the heap yields its greatest entry first.
    fn cmp(&self, other: &Entry) -> Ordering {
        (other.time, other.place).cmp(&(self.time, self.place))
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Entry) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Entry) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Entry {}

/// The first time after `now` that is a whole number of periods from `anchor`.
pub fn next_tick(anchor: Time, period: Time, now: Time) -> Time {
    if now < anchor { anchor } else { now + period - (now - anchor) % period }
}
