//! The Recreate strategy: no new pod until every old one is gone.

use super::Pass;
use crate::cluster::Cluster;
use crate::cluster::reasons::ScaleCause;

impl Cluster {
    pub(super) fn recreate(&mut self, pass: &mut Pass) {
        let mut has_shrunk = false;
        for &old in &pass.old {
            has_shrunk |= self.resize(pass, old, 0, ScaleCause::Recreate);
        }
        if has_shrunk || self.has_old_pods(pass) {
            return;
        }
        let new = pass.new.unwrap_or_else(|| self.create_new_set(pass));
        self.resize(pass, new, pass.spec.replicas, ScaleCause::Replicas);
    }

    pub(super) fn has_old_pods(&self, pass: &Pass) -> bool {
        pass.old.iter().map(|&old| &self.replica_sets[old]).any(|old| old.status.active + old.status.terminating > 0)
    }
}
