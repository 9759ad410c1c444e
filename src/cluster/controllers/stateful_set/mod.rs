//! The StatefulSet controller: a pod for each ordinal, started upward, and removed and updated downward.

mod claims;
mod steps;

use std::rc::Rc;

use serde_json::Value;

use super::history::Snapshot;
use super::ranges::Ranges;
use super::roster::Member;
use crate::api::kinds;
use crate::api::model::count;
use crate::cluster::Cluster;
use crate::cluster::pods::refuse_too_many;
use crate::cluster::server::Behaviour;
use crate::cluster::store::{Id, Index};
use crate::manifest::json::{Json, object, omit_empty};

pub const BEHAVIOUR: Behaviour = Behaviour {
    admit: |_, document, _| refuse_too_many(kinds::STATEFUL_SET, document),
    written: Cluster::stateful_set_written,
    removed: |cluster, id| {
        cluster.roster_removed(id);
        cluster.stateful_sets.remove(id);
    },
    render,
    reconcile: Cluster::sync_stateful_set,
};

#[derive(Clone, Default)]
pub struct StatefulSet {
    pub spec: Spec,
    /// The revision that the last finished update left, which pods below the partition keep.
    pub current: Option<Rc<Snapshot>>,
    filled: Ranges,
    /// Pods under their ordinals: those that are not available,
    unsound: Index,
    /// those that are not terminating,
    staying: Index,
    /// those that have ended unasked,
    ended: Index,
    /// and those that wait for a claim which has been deleted.
    unclaimed: Index,
    /// How its pods stand now, terminating ones included.
    totals: Totals,
    /// What the controller last reported.
    status: Status,
}

#[derive(Clone, Copy, Default)]
pub struct Spec {
    pub start: u32,
    pub replicas: u32,
    pub is_ordered: bool,
    pub is_rolling: bool,
    pub partition: Option<u32>,
    /// Whether claims go when the set is deleted, and when it is scaled down.
    deletes_claims: (bool, bool),
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Totals {
    replicas: u32,
    ready: u32,
    available: u32,
}

#[derive(Clone, Default, PartialEq)]
struct Status {
    generation: u32,
    totals: Totals,
    /// The name of each revision, and how many pods have it.
    current: (String, u32),
    updated: (String, u32),
}

impl Spec {
    fn read(spec: &Value) -> Spec {
        let deletes = |when: &str| spec["persistentVolumeClaimRetentionPolicy"][when] == "Delete";
        Spec {
            start: count(spec.at("ordinals.start")),
            replicas: count(&spec["replicas"]),
            is_ordered: spec["podManagementPolicy"] != "Parallel",
            is_rolling: spec.at("updateStrategy.type") != "OnDelete",
            partition: spec.at("updateStrategy.rollingUpdate").get("partition").map(count),
            deletes_claims: (deletes("whenDeleted"), deletes("whenScaled")),
        }
    }

    /// The ordinal after the last.
    fn end(&self) -> u32 {
        self.start + self.replicas
    }

    fn wants(&self, ordinal: u32) -> bool {
        (self.start..self.end()).contains(&ordinal)
    }
}

impl Cluster {
    fn stateful_set_written(&mut self, id: Id) {
        if !self.stateful_sets.has(id) {
            self.stateful_sets.insert(id, StatefulSet::default());
        }
        let spec = Spec::read(self.store[id].spec());
        let old = std::mem::replace(&mut self.stateful_sets[id].spec, spec);
        self.roster_written(id);
        let has_rescaled = spec.deletes_claims.1 && (old.start, old.replicas) != (spec.start, spec.replicas);
        if (old.deletes_claims != spec.deletes_claims || has_rescaled) && self.store[id].deletion.is_none() {
            self.members_of(id).into_iter().for_each(|pod| self.settle_claim_owners(id, pod));
        }
    }

    pub(super) fn ordinal_of(&self, set: Id, pod: Id) -> Option<u32> {
        let digits = self.store[pod].name.name().strip_prefix(self.store[set].name.name())?.strip_prefix('-')?;
        digits.parse().ok().filter(|&ordinal: &u32| ordinal < u32::MAX && ordinal.to_string() == digits)
    }

    pub(super) fn count_ordinal(&mut self, pod: Id, member: Member, sign: i32) {
        let (set, ordinal, is_here) = (&mut self.stateful_sets[member.owner], member.slot.into(), sign > 0);
        set.filled.set(member.slot, is_here);
        set.unsound.set(ordinal, pod, is_here && !member.is_sound());
        set.staying.set(ordinal, pod, is_here && !member.is_terminating);
        set.ended.set(ordinal, pod, is_here && !member.is_terminating && member.is_finished);
        let Totals { replicas, ready, available } = &mut set.totals;
        for (total, counts) in [(replicas, true), (ready, member.is_ready), (available, member.is_available)] {
            *total = total.saturating_add_signed(sign * i32::from(counts));
        }
        self.wake(member.owner);
    }

    fn sync_stateful_set(&mut self, id: Id) {
        self.claim(id, kinds::POD);
        if self.store[id].deletion.is_some() {
            return;
        }
        let newest = self.newest_revision(id);
        let kept = self.stateful_sets[id].current.clone().filter(|current| self.store.get(current.id).is_some());
        let mut current = kept.unwrap_or(newest.clone());
        let hold = self.step_stateful_set(id, &current, &newest).err();
        self.set_hold(id, hold);
        self.sample_roster(id);

        let (roster, set) = (&self.rosters[id], &self.stateful_sets[id]);
        let tally = |revision: &Snapshot| (revision.label.clone(), roster.counts_of(revision.key).active);
        if set.spec.is_rolling && tally(&newest).1.min(set.totals.ready) >= set.spec.replicas {
            current = newest.clone();
        }
        let (generation, totals) = (self.store[id].generation, set.totals);
        let status = Status { generation, totals, current: tally(&current), updated: tally(&newest) };
        if status != set.status {
            self.stateful_sets[id].status = status;
            self.touch(id);
        }
        self.trim_revisions(id, current.id);
        self.stateful_sets[id].current = Some(current);
    }
}

fn render(cluster: &Cluster, id: Id, document: &mut Value) {
    let Status { generation, totals, current, updated } = &cluster.stateful_sets[id].status;
    let status = object! {
        "replicas": totals.replicas, "availableReplicas": totals.available,
        "readyReplicas": omit_empty(totals.ready.into()),
        "currentRevision": omit_empty(current.0.as_str().into()), "currentReplicas": omit_empty(current.1.into()),
        "updateRevision": omit_empty(updated.0.as_str().into()), "updatedReplicas": omit_empty(updated.1.into()),
        "observedGeneration": omit_empty((*generation).into()), "collisionCount": (*generation > 0).then_some(0),
    };
    document.put("status", status);
}
