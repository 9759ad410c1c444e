//! What the pods on a node add to the scheduler's running counts.

use super::filters::Objection::*;
use super::filters::Objections;
use super::scores::assumed;
use super::topology::{Entry, adjust};
use crate::api::model::PodRule;
use crate::cluster::Cluster;
use crate::cluster::store::{Id, pair};

/// What the coming and going of pods can answer. They count as one, because a node's first objection hides its others.
pub const CROWDING: Objections =
    Objections::of(&[HostPort, PodCount, Cpu, Memory, Skew, PodAffinity, AntiAffinity, OthersAntiAffinity]);

/// Kept with a pod for as long as it holds room on its node.
#[derive(Clone, PartialEq, Default)]
pub struct Presence {
    /// It counts for the default spread of its group.
    is_sibling: bool,
    entries: Vec<Entry>,
}

pub fn priority_key(priority: i64) -> u64 {
    priority.wrapping_sub(i64::MIN) as u64
}

impl Cluster {
    pub(super) fn take_room(&mut self, id: Id) {
        self.pods[id].presence = Some(Presence::default());
        self.occupy(id, 1);
        self.recount_presence(id);
    }

    /// A finished pod keeps its node's name, but not its room there.
    pub(in crate::cluster) fn free_room(&mut self, id: Id) {
        let Some((node, presence)) = self.pods[id].node.zip(self.pods[id].presence.clone()) else { return };
        self.set_presence(id, Presence::default());
        self.occupy(id, -1);
        self.pods[id].presence = None;
        presence.entries.iter().for_each(|entry| self.drop_tally_if_idle(entry.tally));
        self.retry_soon(CROWDING, Some(node));
    }

    /// Counts a pod out and in again without telling anyone, to try what its absence would do.
    pub(super) fn suppose(&mut self, id: Id, sign: i32) {
        self.occupy(id, sign);
        for entry in self.pods[id].presence.clone().unwrap_or_default().entries {
            self.count_entry(entry, sign);
        }
    }

    fn occupy(&mut self, id: Id, sign: i32) {
        let pod = &self.pods[id];
        let (Some(place), spec) = (pod.node, &pod.spec) else { return };
        let node = &mut self.nodes[place];
        node.pods = node.pods.saturating_add_signed(sign);
        node.requested = node.requested.plus(spec.requests, sign);
        node.assumed = node.assumed.plus(assumed(spec.requests), sign);
        self.scheduler.by_priority.set(priority_key(spec.placement.priority), id, sign > 0);
        for &port in &spec.placement.host_ports {
            self.scheduler.ports.set(pair(place, port), id, sign > 0);
        }
    }

    pub(super) fn recount_presence(&mut self, id: Id) {
        let Some(pod) = self.pods.get(id).filter(|pod| pod.presence.is_some()) else { return };
        let (spec, node) = (pod.spec.clone(), pod.node.unwrap_or_default());
        let avoiding = spec.placement.pod_terms.iter().enumerate().filter(|term| term.1.rule == PodRule::Avoid);
        let own: Vec<Id> = avoiding.map(|term| self.tally_for(id, term.0)).collect();
        let entries = self.entries_for(id, node, &own);
        self.set_presence(id, Presence { is_sibling: self.store[id].deletion.is_none(), entries });
    }

    fn set_presence(&mut self, id: Id, new: Presence) {
        let pod = &mut self.pods[id];
        let (Some(node), Some(presence)) = (pod.node, &mut pod.presence) else { return };
        let old = std::mem::replace(presence, new.clone());
        if old.is_sibling != new.is_sibling {
            adjust(&mut self.scheduler.siblings, pair(node, pod.group), if new.is_sibling { 1 } else { -1 });
        }
        for (entries, others, sign) in [(&old.entries, &new.entries, -1), (&new.entries, &old.entries, 1)] {
            for &entry in entries.iter().filter(|entry| !others.contains(entry)) {
                if self.count_entry(entry, sign) {
                    self.retry_soon(CROWDING, None);
                } else if sign < 0 {
                    self.retry_soon(CROWDING, Some(node));
                }
            }
        }
    }

    /// Brackets a change to a node's labels or taints, which may move it and its pods to other domains.
    pub(in crate::cluster) fn withdraw_node(&mut self, id: Id) {
        self.pods_on(id).into_iter().for_each(|pod| self.set_presence(pod, Presence::default()));
        self.count_node(id, -1);
        self.scheduler.ring.remove(id.into(), id);
    }

    pub(in crate::cluster) fn offer_node(&mut self, id: Id) {
        self.scheduler.ring.insert(id.into(), id);
        self.count_node(id, 1);
        self.pods_on(id).into_iter().for_each(|pod| self.recount_presence(pod));
    }
}
