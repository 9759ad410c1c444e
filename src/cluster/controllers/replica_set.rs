//! The ReplicaSet controller: it keeps a number of pods in being, and counts how they fare.

use std::cmp::Reverse;
use std::rc::Rc;

use serde_json::Value;

use super::deployment::{Revision, fingerprint};
use super::scale_down::{Health, Rank, ScaleDownOrder};
use crate::api::model::{count, seconds};
use crate::api::{ApiError, Selector, kinds};
use crate::cluster::clock::Timer;
use crate::cluster::events::Note;
use crate::cluster::look_ahead::BATCH;
use crate::cluster::pods::{Phase, Template, refuse_too_many};
use crate::cluster::reasons::{Actor, Choice, Reason};
use crate::cluster::server::Behaviour;
use crate::cluster::store::Id;
use crate::cluster::{Cascade, Cluster};
use crate::manifest::json::{Json, object, omit_empty};
use crate::manifest::time::{SECOND, Time, timestamp};

pub const BEHAVIOUR: Behaviour = Behaviour {
    admit: |_, document, _| refuse_too_many(kinds::REPLICA_SET, document),
    written: Cluster::replica_set_written,
    removed: Cluster::replica_set_removed,
    render,
    reconcile: Cluster::sync_replica_set,
};

/// The most pods made or deleted in one pass.
pub const BURST: u32 = 500;
const LONGEST_RETRY: Time = 1000 * SECOND;

#[derive(Clone, Default)]
pub struct ReplicaSet {
    pub replicas: u32,
    pub min_ready: Time,
    pub selector: Rc<Selector>,
    pub template: Template,
    pub revision: Revision,
    /// How its pods stand now.
    pub counts: Counts,
    /// How they stood when the controller last looked, which is all that others see.
    pub status: Counts,
    pub observed_generation: u32,
    pub failure: Option<Failure>,
    /// Made for the first scale-down, so a ReplicaSet that only grows pays nothing for it.
    order: Option<ScaleDownOrder>,
}

#[derive(Clone, Copy, PartialEq, Default)]
pub struct Counts {
    /// Neither terminating nor finished.
    pub active: u32,
    pub ready: u32,
    pub available: u32,
    /// Deleted, but not yet gone.
    pub terminating: u32,
}

/// Why pods cannot be made.
#[derive(Clone)]
pub struct Failure {
    pub message: Rc<str>,
    pub since: Time,
    pub retry_at: Time,
}

impl Failure {
    pub fn after(earlier: Option<&Failure>, error: &ApiError, now: Time) -> Failure {
        let since = earlier.map_or(now, |earlier| earlier.since);
        // Waiting as long as it has failed so far doubles the wait each time.
        Failure { message: error.message.as_str().into(), since, retry_at: now + (now - since).clamp(5, LONGEST_RETRY) }
    }
}

/// What one pod adds to its ReplicaSet's counts.
#[derive(Clone, Copy, PartialEq)]
pub struct Counted {
    set: Id,
    counts: Counts,
    /// `None` unless it is active.
    rank: Option<Rank>,
}

impl Counts {
    pub fn add(&mut self, other: Counts, sign: i32) {
        let add = |total: u32, part: u32| total.saturating_add_signed(sign * part as i32);
        *self = Counts {
            active: add(self.active, other.active),
            ready: add(self.ready, other.ready),
            available: add(self.available, other.available),
            terminating: add(self.terminating, other.terminating),
        };
    }
}

impl Cluster {
    fn replica_set_written(&mut self, id: Id) {
        let content = self.store[id].content.clone();
        let spec = &content.document["spec"];
        if !self.replica_sets.has(id) {
            let selector = Rc::new(Selector::from_label_selector(&spec["selector"]));
            self.store.file_selector(id, &selector, true);
            self.replica_sets.insert(id, ReplicaSet { selector, ..Default::default() });
            self.claim_soon(id);
        }
        let template = self.pod_template(id, &spec["template"]);
        let set = &mut self.replica_sets[id];
        set.replicas = count(&spec["replicas"]);
        set.template = template;
        set.revision.read(content.document.at("metadata.annotations"), fingerprint(&spec["template"]));
        let min_ready = seconds(&spec["minReadySeconds"]);
        if std::mem::replace(&mut set.min_ready, min_ready) != min_ready {
            self.store.dependents(id).collect::<Vec<_>>().into_iter().for_each(|pod| self.recount_pod(pod));
        }
        self.offer(id, kinds::DEPLOYMENT);
        self.wake(id);
    }

    fn replica_set_removed(&mut self, id: Id) {
        for pod in self.store.dependents(id).collect::<Vec<_>>() {
            self.count_pod(pod, None);
        }
        if let Some(set) = self.replica_sets.remove(id) {
            self.store.file_selector(id, &set.selector, false);
        }
    }

    /// The ReplicaSets of the same Deployment, this one included.
    fn siblings(&self, id: Id) -> Vec<Id> {
        self.store[id].content.controller.map_or(Vec::new(), |deployment| self.sets_of(deployment))
    }

    /// Oldest first.
    pub(in crate::cluster) fn sets_of(&self, deployment: Id) -> Vec<Id> {
        self.store.dependents(deployment).filter(|&id| self.replica_sets.has(id)).collect()
    }

    fn change_crowds(&mut self, id: Id, node: Id, sign: i32) {
        let Some(deployment) = self.store[id].content.controller else { return };
        for sibling in self.store.dependents(deployment) {
            if let Some(order) = self.replica_sets.get_mut(sibling).and_then(|set| set.order.as_mut()) {
                order.change_crowd(node, sign);
            }
        }
    }

    fn sync_replica_set(&mut self, id: Id) {
        self.claim(id, kinds::POD);
        let (generation, set) = (self.store[id].generation, &mut self.replica_sets[id]);
        let (existing, desired) = (set.counts.active, set.replicas);
        if set.status != set.counts || set.observed_generation != generation {
            (set.status, set.observed_generation) = (set.counts, generation);
            self.replica_set_changed(id);
        }
        if self.store[id].deletion.is_some() {
            return;
        }
        let surplus = self.first_to_go(id, existing.saturating_sub(desired).min(BURST));
        for (gone, &(pod, choice)) in surplus.iter().enumerate() {
            if gone.is_multiple_of(BATCH) {
                self.read_pods(|| surplus[gone..].iter().take(BATCH).map(|next| next.0));
            }
            let name = self.store[pod].name.clone();
            self.record(id, Note::normal("SuccessfulDelete", "Deleted pod: {}", name.name().into()));
            let existing = existing - gone as u32;
            self.decide(Actor::Controller(kinds::REPLICA_SET), name, Reason::PodSurplus { existing, desired, choice });
            self.delete_object(pod, Cascade::Background, None);
        }
        if existing >= desired || self.replica_sets[id].failure.as_ref().is_none_or(|old| old.retry_at <= self.now()) {
            let outcome =
                (existing..desired.min(existing + BURST)).try_for_each(|existing| self.add_replica(id, existing));
            self.note_outcome(id, outcome);
        }
    }

    fn first_to_go(&mut self, id: Id, count: u32) -> Vec<(Id, Choice)> {
        if count == 0 {
            return Vec::new();
        }
        let order = self.replica_sets[id].order.take().unwrap_or_else(|| self.scale_down_order(id));
        self.replica_sets[id].order.insert(order).first(count as usize)
    }

    fn scale_down_order(&self, id: Id) -> ScaleDownOrder {
        let ranks = |set: Id| {
            let counted = self.store.dependents(set).filter_map(|pod| self.pods.get(pod)?.counted);
            counted.filter(move |counted| counted.set == set).filter_map(|counted| counted.rank)
        };
        let mut order = ScaleDownOrder::default();
        for rank in self.siblings(id).into_iter().flat_map(ranks).filter(|rank| rank.node != 0) {
            order.change_crowd(rank.node, 1);
        }
        ranks(id).for_each(|rank| order.set(rank, true));
        order
    }

    fn add_replica(&mut self, id: Id, existing: u32) -> Result<(), ApiError> {
        let set = &self.replica_sets[id];
        let (desired, template) = (set.replicas, set.template.clone());
        let pod = self.create_from_template(&self.store[id].name.clone(), &template, None)?;
        let name = self.store[pod].name.clone();
        self.record(id, Note::normal("SuccessfulCreate", "Created pod: {}", name.name().into()));
        self.decide(Actor::Controller(kinds::REPLICA_SET), name, Reason::PodCreated { existing, desired });
        Ok(())
    }

    fn note_outcome(&mut self, id: Id, outcome: Result<(), ApiError>) {
        let (now, earlier) = (self.now(), self.replica_sets[id].failure.take());
        if let Err(error) = &outcome {
            let failure = Failure::after(earlier.as_ref(), error, now);
            self.record(id, Note::warning("FailedCreate", "Error creating: {}", failure.message.clone()));
            self.clock.at(failure.retry_at, Timer::Revisit(id));
            self.replica_sets[id].failure = Some(failure);
        }
        if earlier.is_some() != outcome.is_err() {
            self.replica_set_changed(id);
        }
    }

    fn replica_set_changed(&mut self, id: Id) {
        if let Some(deployment) = self.touch(id).content.controller {
            self.wake(deployment);
        }
    }

    /// Whether the pod has been ready for long enough. If it has yet to be, it is counted again then.
    pub(super) fn is_available(&mut self, pod: Id, min_ready: Time) -> bool {
        let Some(time) = self.pods[pod].ready_since().map(|since| since + min_ready) else { return false };
        if self.now() < time {
            self.clock.at(time, Timer::PodAvailable(pod));
        }
        time <= self.now()
    }

    /// Brings the counts of the pod's controller up to date with the pod.
    pub(in crate::cluster) fn recount_pod(&mut self, id: Id) {
        if !self.pods.has(id) {
            return;
        }
        self.review_member(id);
        let object = &self.store[id];
        let Some((set, min_ready)) =
            object.content.controller.and_then(|set| Some((set, self.replica_sets.get(set)?.min_ready)))
        else {
            return self.count_pod(id, None);
        };
        let is_available = self.is_available(id, min_ready);
        let (object, pod) = (&self.store[id], &self.pods[id]);
        let is_active = object.deletion.is_none() && !pod.phase.is_final();
        let ready_since = pod.ready_since().filter(|_| is_active);
        let counts = Counts {
            active: is_active.into(),
            ready: ready_since.is_some().into(),
            available: (is_active && is_available).into(),
            terminating: object.deletion.is_some().into(),
        };
        let rank = Rank {
            health: match pod.phase {
                _ if pod.node.is_none() => Health::Unscheduled,
                Phase::Pending => Health::Pending,
                _ if ready_since.is_none() => Health::Unready,
                _ => Health::Ready,
            },
            cost: pod.deletion_cost,
            crowd: Reverse(0),
            ready_since: Reverse(ready_since.unwrap_or_default()),
            restarts: Reverse(pod.restarts()),
            pod: Reverse(id),
            node: pod.node.unwrap_or_default(),
        };
        self.count_pod(id, Some(Counted { set, counts, rank: is_active.then_some(rank) }));
    }

    pub(in crate::cluster) fn count_pod(&mut self, id: Id, new: Option<Counted>) {
        let Some(pod) = self.pods.get_mut(id) else { return };
        if new.is_none() || pod.counted.is_none() {
            self.loose_pods.set(0, id, new.is_none() && pod.member.is_none());
        }
        if pod.counted == new {
            return;
        }
        let old = std::mem::replace(&mut pod.counted, new);
        let place = |counted: Option<Counted>| Some((counted?.set, counted?.rank?.node)).filter(|place| place.1 != 0);
        let are_counts_same = old.map(|old| (old.set, old.counts)) == new.map(|new| (new.set, new.counts));
        for (counted, sign) in [(old, -1), (new, 1)] {
            let Some(Counted { set: id, counts, rank }) = counted else { continue };
            let set = &mut self.replica_sets[id];
            set.counts.add(counts, sign);
            set.order.take_if(|_| set.counts.active == 0 && new.is_none_or(|new| new.rank.is_none()));
            if let Some((order, rank)) = set.order.as_mut().zip(rank) {
                order.set(rank, sign > 0);
            }
            if let Some((_, node)) = place(counted).filter(|_| place(old) != place(new)) {
                self.change_crowds(id, node, sign);
            }
            if !are_counts_same {
                self.wake(id);
            }
        }
    }
}

fn render(cluster: &Cluster, id: Id, document: &mut Value) {
    let set = &cluster.replica_sets[id];
    *document.slot("spec.replicas") = set.replicas.into();
    set.revision.render(document);
    let counted = |count: u32| omit_empty(count.into());
    let failure = set.failure.as_ref().map(|failure| {
        vec![object! {
            "type": "ReplicaFailure", "status": "True", "reason": "FailedCreate", "message": &*failure.message,
            "lastTransitionTime": timestamp(failure.since),
        }]
    });
    let status = object! {
        "replicas": set.status.active, "fullyLabeledReplicas": counted(set.status.active),
        "readyReplicas": counted(set.status.ready), "availableReplicas": counted(set.status.available),
        "observedGeneration": counted(set.observed_generation), "conditions": failure,
    };
    document.put("status", status);
}
