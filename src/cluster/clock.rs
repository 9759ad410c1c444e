//! The virtual clock and what is due on it.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use rustc_hash::FxHashMap;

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

/// Timers are kept in a list for each millisecond. A heap of them all would outgrow the processor's cache.
#[derive(Clone, Default)]
pub struct Clock {
    now: Time,
    /// The probes that are due now. They go first, in a fixed order, so that skipping some of them reorders nothing.
    probes: BinaryHeap<Reverse<(ContainerId, ProbeKind)>>,
    /// The other timers that are due now, in the order that they were set.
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
        match timer {
            _ if time > self.now => {
                let timers = self.later.entry(time).or_default();
                if timers.is_empty() {
                    self.times.push(Reverse(time));
                }
                timers.push(timer);
            }
            Timer::Probe(container, kind) => self.probes.push(Reverse((container, kind))),
            _ => self.due.push_back(timer),
        }
    }

    pub fn next_time(&self) -> Option<Time> {
        let is_idle = self.probes.is_empty() && self.due.is_empty();
        if is_idle { self.times.peek().map(|time| time.0) } else { Some(self.now) }
    }

    pub fn take_next(&mut self) -> Option<Timer> {
        self.advance(self.next_time()?);
        self.probes
            .pop()
            .map(|Reverse((container, kind))| Timer::Probe(container, kind))
            .or_else(|| self.due.pop_front())
    }

    /// Moves forward, though never past a timer.
    pub fn advance(&mut self, to: Time) {
        self.now = self.now.max(to.min(self.next_time().unwrap_or(to)));
        if self.times.peek() == Some(&Reverse(self.now)) {
            self.times.pop();
            self.later.remove(&self.now).into_iter().flatten().for_each(|timer| self.at(self.now, timer));
        }
    }
}

/// The first time after `now` that is a whole number of periods from `anchor`.
pub fn next_tick(anchor: Time, period: Time, now: Time) -> Time {
    if now < anchor { anchor } else { now + period - (now - anchor) % period }
}
