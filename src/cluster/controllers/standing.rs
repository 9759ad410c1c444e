//! How far the rollout of a StatefulSet or a DaemonSet has come, for the stage, the timeline and the report.

use super::history::Snapshot;
use super::replica_set::Counts;
use crate::cluster::Cluster;
use crate::cluster::history::{Level, Standing};
use crate::cluster::store::Id;

impl Cluster {
    pub(in crate::cluster) fn pods_wanted(&self, id: Id) -> u32 {
        self.stateful_sets.get(id).map_or_else(|| self.daemon_sets[id].desired(), |set| set.spec.replicas)
    }

    pub(in crate::cluster) fn roster_standing(&self, id: Id) -> Standing {
        let (roster, wanted) = (&self.rosters[id], self.pods_wanted(id));
        let (unavailable, surge) = match self.daemon_sets.get(id) {
            None => (self.stateful_sets[id].spec.is_rolling.into(), 0),
            Some(set) if set.may_surge => (0, self.daemon_limit(id)),
            Some(set) => (if set.is_rolling { self.daemon_limit(id) } else { 0 }, 0),
        };
        let level = |revision: &Snapshot| {
            let (Counts { active, ready, available, terminating }, colour) =
                (roster.counts_of(revision.key), revision.colour);
            Level { colour, active, terminating, ready, available, requests: revision.pod.spec.requests }
        };
        let newest = roster.history.revisions.last();
        let updated = newest.map_or(0, |newest| roster.counts_of(newest.key).available);
        Standing {
            revision: newest.map_or(0, |newest| newest.number),
            floor: wanted.saturating_sub(unavailable),
            ceiling: wanted + surge.min(wanted),
            is_complete: updated == wanted && roster.counts().active == wanted,
            levels: roster.history.revisions.iter().map(|revision| level(revision)).collect(),
        }
    }

    pub(super) fn sample_roster(&mut self, id: Id) {
        self.sample(id, &self.roster_standing(id));
    }

    /// Whether its latest rollout came to its end, whatever has happened since.
    pub(in crate::cluster) fn has_rolled_out(&self, id: Id) -> bool {
        self.records.of.get(id).is_some_and(|record| record.rollout.is_complete)
    }
}
