//! Memory pressure: when its pods use more than a node has to give, the kubelet evicts them one at a time.

use std::cmp::Reverse;

use super::{Disruption, NodeReason};
use crate::cluster::clock::{Timer, next_tick};
use crate::cluster::events::Note;
use crate::cluster::store::Id;
use crate::cluster::{Cluster, delays};
use crate::manifest::time::Time;

/// Pods of this priority and above are never evicted by a kubelet.
const CRITICAL: i64 = 2_000_000_000;
const MEBIBYTE: u64 = 1 << 20;
/// The default `memory.available` threshold, which a node keeps in hand beyond its allocatable memory.
const THRESHOLD: u64 = 100 * MEBIBYTE;

#[derive(Clone, Copy)]
pub struct Pressure {
    pub is_high: bool,
    pub since: Time,
    /// When the kubelet last found too little memory.
    last_shortage: Time,
    check_due: Option<Time>,
}

impl Pressure {
    pub fn new(now: Time) -> Pressure {
        Pressure { is_high: false, since: now, last_shortage: 0, check_due: None }
    }
}

impl Cluster {
    /// What the pod's running containers use, each by its image's profile.
    pub(in crate::cluster) fn memory_used(&self, pod: Id) -> u64 {
        let runs = self.pods[pod].containers.iter().filter_map(|container| container.live());
        runs.fold(0, |sum, run| sum.saturating_add(run.memory))
    }

    pub(in crate::cluster) fn memory_used_on(&self, node: Id) -> u64 {
        self.pods_on(node).into_iter().fold(0, |sum, pod| sum.saturating_add(self.memory_used(pod)))
    }

    /// Has the kubelet look at the node's memory on its next round.
    pub(in crate::cluster) fn watch_memory(&mut self, node: Id) {
        if self.nodes[node].pressure.check_due.is_none() {
            let due = next_tick(self.nodes[node].phase, delays::MEMORY_CHECK_PERIOD, self.now());
            self.nodes[node].pressure.check_due = Some(due);
            self.clock.at(due, Timer::Revisit(node));
        }
    }

    pub(super) fn check_memory(&mut self, id: Id) {
        let (now, node) = (self.now(), &mut self.nodes[id]);
        let is_checking = node.pressure.check_due.take_if(|due| *due <= now).is_some();
        let (allocatable, pressure) = (node.allocatable.memory, node.pressure);
        let used = if is_checking { self.memory_used_on(id) } else { 0 };
        if used > allocatable {
            self.nodes[id].pressure.last_shortage = now;
            self.record(id, Note::warning("EvictionThresholdMet", "Attempting to reclaim memory", "".into()));
            self.set_pressure(id, true);
            self.clock.after(delays::PRESSURE_TRANSITION, Timer::Revisit(id));
            self.evict_hungriest(id, THRESHOLD.saturating_sub(used - allocatable));
            self.watch_memory(id);
        } else if now >= pressure.last_shortage + delays::PRESSURE_TRANSITION {
            self.set_pressure(id, false);
        }
    }

    fn set_pressure(&mut self, id: Id, is_high: bool) {
        let (since, pressure) = (self.now(), &mut self.nodes[id].pressure);
        if pressure.is_high != is_high {
            *pressure = Pressure { is_high, since, ..*pressure };
            self.touch(id);
            self.announce_node(id, if is_high { "NodeHasInsufficientMemory" } else { "NodeHasSufficientMemory" });
        }
    }

    /// Pods that use more than they asked for go first, then those of low priority, then the furthest over.
    fn evict_hungriest(&mut self, node: Id, available: u64) {
        let rank = |id: &Id| {
            let (used, spec) = (self.memory_used(*id), &self.pods[*id].spec);
            let excess = i128::from(used) - i128::from(spec.requests.memory);
            (excess <= 0, spec.placement.priority, Reverse(excess))
        };
        let can_go = |id: &Id| self.memory_used(*id) > 0 && self.pods[*id].spec.placement.priority < CRITICAL;
        let Some(id) = self.pods_on(node).into_iter().filter(can_go).min_by_key(rank) else { return };
        let mut message = format!(
            "The node was low on resource: memory. Threshold quantity: 100Mi, available: {}Ki. ",
            available >> 10
        );
        for run in self.pods[id].containers.iter().filter_map(|container| container.live()) {
            if run.memory > run.spec.requests.memory {
                let request = run.spec.written["resources"]["requests"]["memory"].as_str().unwrap_or("0");
                message += &format!(
                    "Container {} was using {}Ki, request is {request}, has larger consumption of memory. ",
                    run.spec.name,
                    run.memory >> 10
                );
            }
        }
        let [used, requested] =
            [self.memory_used(id), self.pods[id].spec.requests.memory].map(|bytes| bytes / MEBIBYTE);
        self.pods[id].disruption = Some((Disruption::Pressure, self.now()));
        self.evict_from_node(id, message.into(), NodeReason::OutOfMemory { used, requested });
    }
}
