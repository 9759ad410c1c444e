//! The Recreate strategy: no new pod until every old one is gone.

use super::Pass;
use crate::cluster::Cluster;
use crate::cluster::controllers::replica_set::{Counts, ReplicaSet};
use crate::cluster::reasons::ScaleCause;

impl Cluster {
    pub(super) fn recreate(&mut self, pass: &mut Pass) {
        let mut has_shrunk = false;
        for &old in &pass.old {
            has_shrunk |= self.resize(pass, old, 0, ScaleCause::Recreate);
        }
        if has_shrunk || self.has_old_pods(pass) {
            self.deployments[pass.id].last_look = Some(self.reported_counts(pass));
            return;
        } else if self.has_missed_the_end(pass) {
            return;
        }
        self.deployments[pass.id].last_look = None;
        let new = pass.new.unwrap_or_else(|| self.create_new_set(pass));
        self.resize(pass, new, pass.spec.replicas, ScaleCause::Replicas);
    }

    /// Terminating pods are in no ReplicaSet's status.
    fn reported_counts(&self, pass: &Pass) -> [u32; 3] {
        let mut total = Counts::default();
        pass.all().for_each(|set| total.add(self.replica_sets[set].status, 1));
        [total.active, total.ready, total.available]
    }

    /// The real controller hears of a pod's end only if it was the last of all. With new pods about, as after a change
    /// of strategy in mid-rollout, it sleeps until a status changes or its deadline is due.
    pub(super) fn has_missed_the_end(&self, pass: &Pass) -> bool {
        let deployment = &self.deployments[pass.id];
        let is_short = |new: &ReplicaSet| new.status.active > 0 && new.replicas != pass.spec.replicas;
        pass.new.is_some_and(|new| is_short(&self.replica_sets[new]))
            && deployment.last_look == Some(self.reported_counts(pass))
            && !self.is_past_deadline(pass)
    }

    pub(super) fn has_old_pods(&self, pass: &Pass) -> bool {
        pass.old.iter().map(|&old| &self.replica_sets[old]).any(|old| old.status.active + old.status.terminating > 0)
    }
}
