//! Resizing ReplicaSets, and following a change of `replicas` without starting a rollout.

use super::Pass;
use crate::api::kinds;
use crate::cluster::Cluster;
use crate::cluster::events::Note;
use crate::cluster::reasons::{Actor, Reason, ScaleCause};
use crate::cluster::store::Id;
use crate::manifest::order;

impl Cluster {
    /// Whether `replicas` has changed since the ReplicaSets were last sized.
    pub(super) fn is_scaling(&self, pass: &Pass) -> bool {
        let sized_for = |set: Id| self.replica_sets[set].revision.sized_for;
        self.active_sets(pass).into_iter().filter_map(sized_for).any(|sized_for| sized_for.0 != pass.spec.replicas)
    }

    fn active_sets(&self, pass: &Pass) -> Vec<Id> {
        pass.all().filter(|&set| self.replica_sets[set].replicas > 0).collect()
    }

    pub(super) fn scale(&mut self, pass: &Pass) {
        let (active, replicas) = (self.active_sets(pass), pass.spec.replicas);
        if active.len() <= 1 {
            if let Some(only) = active.first().copied().or(pass.all().last()) {
                self.resize(pass, only, replicas, ScaleCause::Replicas);
                self.note_sizing(pass, only);
            }
            return;
        }
        let is_saturated = pass.new.map(|new| &self.replica_sets[new]).is_some_and(|new| {
            [new.replicas, new.status.available, new.revision.sized_for.unwrap_or_default().0] == [replicas; 3]
        });
        if is_saturated {
            for &old in &pass.old {
                self.resize(pass, old, 0, ScaleCause::AboveFloor { available: replicas, floor: pass.spec.floor() });
            }
        } else {
            self.scale_in_proportion(pass, active);
        }
    }

    /// From 5 replicas to 8 with maxSurge 1, the ceiling goes from 6 to 9. ReplicaSets of 4 and 2 become
    /// 4 × 9/6 = 6 and 2 × 9/6 = 3. What rounding leaves over goes to the largest.
    fn scale_in_proportion(&mut self, pass: &Pass, mut active: Vec<Id>) {
        let total = i64::from(self.total_replicas(pass));
        let ceiling = if pass.spec.replicas == 0 { 0 } else { i64::from(pass.spec.ceiling()) };
        let change = ceiling - total;
        order::sort(&mut active, &|left, right| {
            let by_age = if change > 0 { right.cmp(left) } else { left.cmp(right) };
            self.replica_sets[*right].replicas.cmp(&self.replica_sets[*left].replicas).then(by_age)
        });
        let mut left = change;
        let mut sizes: Vec<i64> = Vec::new();
        for &id in &active {
            let set = &self.replica_sets[id];
            let size = i64::from(set.replicas);
            let old_ceiling = set.revision.sized_for.map_or(total, |sized_for| sized_for.1.max(1).into());
            let share = (2 * size * ceiling + old_ceiling) / (2 * old_ceiling) - size;
            let share = if left == 0 {
                0
            } else if change > 0 {
                share.min(left)
            } else {
                share.max(left)
            };
            left -= share;
            sizes.push(size + share);
        }
        sizes[0] += left;
        for (id, size) in active.into_iter().zip(sizes) {
            self.resize(pass, id, size.max(0) as u32, ScaleCause::Proportional { replicas: pass.spec.replicas });
            self.note_sizing(pass, id);
        }
    }

    /// Tells whether the size changed.
    pub(super) fn resize(&mut self, pass: &Pass, id: Id, to: u32, cause: ScaleCause) -> bool {
        let (from, revision) = (self.replica_sets[id].replicas, self.replica_sets[id].revision.number);
        if from == to {
            return false;
        }
        self.replica_sets[id].replicas = to;
        self.note_sizing(pass, id);
        let now = self.now();
        let object = self.touch(id);
        // A ReplicaSet is born with its first size.
        object.generation += u32::from(object.created != now);
        let template = if to > from { "Scaled up replica set {}" } else { "Scaled down replica set {}" };
        let detail = format!("{} from {from} to {to}", self.store[id].name.name());
        self.record(pass.id, Note::normal("ScalingReplicaSet", template, detail.into()));
        let name = self.store[pass.id].name.clone();
        self.decide(Actor::Controller(kinds::DEPLOYMENT), name, Reason::Scaled { revision, from, to, cause });
        self.wake(id);
        true
    }

    pub(super) fn note_sizing(&mut self, pass: &Pass, id: Id) {
        let sized_for = Some((pass.spec.replicas, pass.spec.ceiling()));
        if std::mem::replace(&mut self.replica_sets[id].revision.sized_for, sized_for) != sized_for {
            self.touch(id);
            self.wake(pass.id);
        }
    }
}
