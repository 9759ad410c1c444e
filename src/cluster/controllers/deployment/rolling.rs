//! The RollingUpdate strategy: grow the new ReplicaSet up to the ceiling, shrink the old ones down to the floor.

use super::Pass;
use crate::cluster::Cluster;
use crate::cluster::reasons::ScaleCause;
use crate::cluster::store::Id;

impl Cluster {
    pub(super) fn roll(&mut self, pass: &mut Pass) {
        if pass.new.is_none() {
            self.create_new_set(pass);
            self.grow_new_set(pass);
        }
        if !self.grow_new_set(pass) {
            self.shrink_old_sets(pass);
        }
    }

    fn grow_new_set(&mut self, pass: &Pass) -> bool {
        let Some(new) = pass.new else { return false };
        let (total, ceiling, size) = (self.total_replicas(pass), pass.spec.ceiling(), self.replica_sets[new].replicas);
        let to = (size + ceiling.saturating_sub(total)).min(pass.spec.replicas);
        let cause =
            if total == size || to < size { ScaleCause::Replicas } else { ScaleCause::Surge { total, ceiling } };
        self.resize(pass, new, to, cause)
    }

    /// With 10 replicas, maxUnavailable 2 and maxSurge 3, say 10 old pods exist and 3 new ones, none available.
    /// The floor is 8, so 13 - 8 - 3 = 2 old pods may go. Unavailable ones go first, since they cost nothing.
    fn shrink_old_sets(&mut self, pass: &Pass) {
        let Some(new) = pass.new else { return };
        let old: Vec<Id> = pass.old.iter().copied().filter(|&set| self.replica_sets[set].replicas > 0).collect();
        let (floor, new_set) = (pass.spec.floor(), &self.replica_sets[new]);
        let standing = self.total_replicas(pass) - new_set.replicas + new_set.status.available;
        let mut removable = standing.saturating_sub(floor);
        if removable == 0 {
            return;
        }
        for &id in &old {
            let set = &self.replica_sets[id];
            // A status that has not caught up with the last scale-down would count pods that are leaving.
            let Some(unavailable) = set.replicas.checked_sub(set.status.available) else { return };
            let removed = unavailable.min(removable);
            removable -= removed;
            self.resize(pass, id, set.replicas - removed, ScaleCause::Unavailable);
        }
        let available = old.iter().chain([&new]).map(|&set| self.replica_sets[set].status.available).sum::<u32>();
        let mut spare = available.saturating_sub(floor);
        for &id in &old {
            let size = self.replica_sets[id].replicas;
            let removed = size.min(spare);
            spare -= removed;
            self.resize(pass, id, size - removed, ScaleCause::AboveFloor { available, floor });
        }
    }
}
