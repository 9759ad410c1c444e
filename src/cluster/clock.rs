//! The virtual clock and what is due on it.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use rustc_hash::FxHashMap;

use super::kubelet::{ContainerId, RunTimer};
use super::store::Id;
use crate::api::model::ProbeKind;
use crate::manifest::order;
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

impl Timer {
    /// The pod that it is about, for those timers that every pod has.
    pub fn pod(self) -> Option<Id> {
        match self {
            Timer::Schedule(pod) | Timer::SyncPod(pod) | Timer::ResumePod(pod) | Timer::Endpoint { pod, .. } => {
                Some(pod)
            }
            Timer::Run { container, .. } | Timer::Probe(container, _) => Some(container.pod),
            _ => None,
        }
    }

    /// Among the timers of one millisecond, probes go first, in a fixed order, so that skipping some of them reorders
    /// nothing. The others go in the order that they were set.
    fn place(&self) -> u64 {
        match *self {
            Timer::Probe(container, kind) => container.probe_key(kind),
            _ => u64::MAX,
        }
    }
}

/// Timers are kept in a list for each millisecond. A heap of them all would outgrow the processor's cache.
#[derive(Clone, Default)]
pub struct Clock {
    now: Time,
    /// Those that are due now, in order.
    due: VecDeque<Timer>,
    later: FxHashMap<Time, Vec<Timer>>,
    /// The keys of `later`.
    times: BinaryHeap<Reverse<Time>>,
}

impl Clock {
    pub fn now(&self) -> Time {
        self.now
    }

    pub fn after(&mut self, delay: Time, timer: Timer) {
        self.at(self.now + delay, timer);
    }

    pub fn at(&mut self, time: Time, timer: Timer) {
        if time > self.now {
            let timers = self.later.entry(time).or_default();
            if timers.is_empty() {
                self.times.push(Reverse(time));
            }
            timers.push(timer);
        } else if let Timer::Probe(..) = timer {
            self.due.insert(self.due.partition_point(|other| other.place() <= timer.place()), timer);
        } else {
            self.due.push_back(timer);
        }
    }

    pub fn due(&self) -> impl Iterator<Item = Timer> {
        self.due.iter().copied()
    }

    pub fn next_time(&self) -> Option<Time> {
        if self.due.is_empty() { self.times.peek().map(|time| time.0) } else { Some(self.now) }
    }

    pub fn take_due(&mut self) -> Option<Timer> {
        self.due.pop_front()
    }

    /// Moves forward, though never past a timer.
    pub fn advance(&mut self, to: Time) {
        self.now = self.now.max(to.min(self.next_time().unwrap_or(to)));
        if self.times.peek() == Some(&Reverse(self.now)) {
            self.times.pop();
            let mut timers = self.later.remove(&self.now).unwrap_or_default();
            if !timers.is_sorted_by_key(Timer::place) {
                order::sort(&mut timers, &|left, right| left.place().cmp(&right.place()));
            }
            self.due = timers.into();
        }
    }
}

/// The first time after `now` that is a whole number of periods from `anchor`.
pub fn next_tick(anchor: Time, period: Time, now: Time) -> Time {
    if now < anchor { anchor } else { now + period - (now - anchor) % period }
}
