//! One pass over a StatefulSet: fill the ordinals, remove those past the end, then update. Each stage that must wait
//! ends the pass, which is why a pod that is never ready keeps even a corrected template from being rolled out.

use super::Spec;
use crate::cluster::Cluster;
use crate::cluster::controllers::history::Snapshot;
use crate::cluster::controllers::moves::{Hold, Move};
use crate::cluster::controllers::replica_set::BURST;
use crate::cluster::events::Note;
use crate::cluster::store::{Id, Index};
use crate::manifest::json::{Json, omit_empty};

/// The pods of an index whose ordinals are at least `start` and below `end`.
fn within(index: &Index, start: u32, end: u32) -> impl DoubleEndedIterator<Item = Id> {
    index.between(start.into(), end.into()).map(|entry| entry.1)
}

/// Those whose ordinals the set does not want.
fn outside<'a>(index: &'a Index, spec: &Spec) -> impl DoubleEndedIterator<Item = Id> + use<'a> {
    within(index, 0, spec.start).chain(within(index, spec.end(), u32::MAX))
}

impl Cluster {
    pub(super) fn step_stateful_set(&mut self, id: Id, current: &Snapshot, newest: &Snapshot) -> Result<(), Hold> {
        self.restore_claims(id);
        self.fill_ordinals(id, current, newest)?;
        self.drop_ordinals(id)?;
        self.update_ordinals(id, newest)
    }

    fn in_order(&self, pod: Id) -> Hold {
        Hold::InOrder { pod: self.store[pod].name.clone(), is_leaving: self.store[pod].deletion.is_some() }
    }

    fn fill_ordinals(&mut self, id: Id, current: &Snapshot, newest: &Snapshot) -> Result<(), Hold> {
        let spec = self.stateful_sets[id].spec;
        for _ in 0..BURST {
            let set = &self.stateful_sets[id];
            let gap = set.filled.first_gap(spec.start).min(spec.end());
            let in_the_way = within(&set.unsound, spec.start, gap).next().filter(|_| spec.is_ordered);
            let ended = within(&set.ended, spec.start, spec.end()).next();
            if let Some(pod) = ended.filter(|_| !spec.is_ordered || ended == in_the_way) {
                self.delete_member(id, pod, Move::Ended);
            } else if let Some(pod) = in_the_way {
                return Err(self.in_order(pod));
            } else if gap == spec.end() {
                break;
            } else {
                let held = spec.partition.unwrap_or(if spec.is_rolling { set.status.current.1 } else { 0 });
                self.create_ordinal(id, gap, if gap - spec.start < held { current } else { newest });
                if let Some(failure) = &self.rosters[id].failure {
                    return Err(Hold::Refused(failure.message.clone()));
                }
            }
        }
        Ok(())
    }

    fn create_ordinal(&mut self, id: Id, ordinal: u32, revision: &Snapshot) {
        if self.is_backing_off(id) {
            return;
        }
        let set = self.store[id].clone();
        let name = format!("{}-{ordinal}", set.name.name());
        let mut template = revision.pod_template();
        let labels = template.slot("metadata.labels");
        labels.put("statefulset.kubernetes.io/pod-name", name.as_str().into());
        labels.put("apps.kubernetes.io/pod-index", ordinal.to_string().into());
        let spec = template.slot("spec");
        spec.put("hostname", name.as_str().into());
        spec.put("subdomain", omit_empty(set.spec()["serviceName"].clone()));
        self.add_claim_volumes(id, &name, spec);
        let template = self.pod_template(id, &template);
        let outcome =
            self.create_claims(id, &name).and_then(|()| self.create_from_template(&set.name, &template, Some(&name)));
        let what = format!("create Pod {name} in StatefulSet {}", set.name.name());
        if let Ok(pod) = outcome {
            let spec = self.stateful_sets[id].spec;
            let follows_another = spec.is_ordered && ordinal > spec.start;
            self.record(id, Note::normal("SuccessfulCreate", "{} successful", what.as_str().into()));
            self.explain_move(id, pod, Move::OrdinalFilled { revision: revision.number, follows_another });
            self.settle_claim_owners(id, pod);
        }
        self.note_creation(id, outcome.err(), &format!("{what} failed error: "));
    }

    fn drop_ordinals(&mut self, id: Id) -> Result<(), Hold> {
        let spec = self.stateful_sets[id].spec;
        for _ in 0..BURST {
            let set = &self.stateful_sets[id];
            let surplus = if spec.is_ordered { &self.rosters[id].by_slot } else { &set.staying };
            let Some(pod) = outside(surplus, &spec).next_back() else { break };
            let member = self.member(pod);
            // Of several broken pods, only the first may go before it has recovered.
            let must_recover = !member.is_sound() && outside(&set.unsound, &spec).next() != Some(pod);
            if spec.is_ordered && (member.is_terminating || must_recover) {
                return Err(self.in_order(pod));
            }
            self.settle_claim_owners(id, pod);
            self.delete_member(id, pod, Move::OrdinalDropped { replicas: spec.replicas });
        }
        Ok(())
    }

    fn update_ordinals(&mut self, id: Id, newest: &Snapshot) -> Result<(), Hold> {
        let (roster, set) = (&self.rosters[id], &self.stateful_sets[id]);
        let (spec, outdated) = (set.spec, roster.counts().active - roster.counts_of(newest.key).active);
        if outdated == 0 {
            return Ok(());
        } else if !spec.is_rolling {
            return Err(Hold::OnDelete { outdated });
        }
        let partition = spec.partition.unwrap_or_default();
        let lowest = spec.start.saturating_add(partition);
        let older = roster.tallies.iter().filter(|tally| tally.0 != newest.key);
        let highest_of = |key| roster.pods_of(key).rev().find(|&pod| self.member(pod).slot < spec.end());
        let unsound = within(&set.unsound, lowest, spec.end()).next_back();
        let candidates = older.filter_map(|tally| highest_of(tally.0)).chain(unsound);
        let highest = candidates.max_by_key(|&pod| self.member(pod).slot);
        let Some(pod) = highest.filter(|&pod| self.member(pod).slot >= lowest) else {
            return Err(Hold::Partition { partition, outdated });
        };
        let (member, name) = (self.member(pod), self.store[pod].name.clone());
        let is_outdated = member.revision != newest.key;
        if is_outdated && !member.is_terminating {
            self.delete_member(id, pod, Move::Outdated { revision: newest.number });
        }
        Err(Hold::Updating { pod: name, is_leaving: is_outdated || member.is_terminating })
    }
}
