//! The scheduler: filter the nodes, score those that remain, and preempt if none does.

mod filters;
mod occupancy;
mod preemption;
mod queue;
mod refusal;
mod scores;
mod search;
mod topology;

pub use filters::{Objection, Objections};
pub use occupancy::Presence;
pub use queue::Waiting;
pub use refusal::without_preemption;

use rustc_hash::FxHashMap;

use self::filters::Applicant;
use self::refusal::Refusal;
use super::clock::Timer;
use super::events::Note;
use super::pods::Condition;
use super::reasons::{Actor, Reason};
use super::store::{Id, Index};
use super::{Cluster, delays};
use crate::api::kinds;
use crate::manifest::json::Json;

#[derive(Clone, Default)]
pub struct Scheduler {
    /// Every node, under its own id.
    ring: Index,
    /// Where in the ring the next search starts.
    cursor: Id,
    dead_end: Option<search::DeadEnd>,
    /// Pods under their nodes.
    placed: Index,
    /// Pods that hold room, under their priority.
    by_priority: Index,
    /// Pods under a node and one of its ports.
    ports: Index,
    /// How many pods each node has of each group.
    siblings: FxHashMap<u64, u32>,
    /// Pods under the nodes that are being cleared for them.
    nominated: Index,
    tallies: topology::Tallies,
    queue: queue::Queue,
}

impl Cluster {
    pub(super) fn schedule_soon(&mut self, pod: Id) {
        self.clock.after(delays::SCHEDULING, Timer::Schedule(pod));
    }

    pub(super) fn schedule(&mut self, id: Id) {
        // Pods that have waited come first.
        self.retry_pending();
        let is_unplaced = |pod: &&super::pods::Pod| pod.node.is_none() && self.store[id].deletion.is_none();
        let Some(spec) = self.pods.get(id).filter(is_unplaced).map(|pod| pod.spec.clone()) else { return };
        if let Some(name) = &spec.node_name {
            return self.hand_to_kubelet(id, name);
        }
        if spec.is_gated() {
            let now = self.now();
            self.pods[id].set(Condition::Scheduled, false, now);
            self.touch(id);
        } else if let Some(why) = self.claims_refusal(id) {
            // No change to a node can help, so the pod waits in a class of its own for news of its claims.
            let message = format!("0/{} nodes are available: {why}. not found", self.nodes.len()).into();
            self.refuse(id, id.into(), &Refusal { message, objections: Objections::default() });
        } else if ["", "default-scheduler"].contains(&spec.written["schedulerName"].text()) {
            let applicant = self.applicant(id);
            match self.refusal_of_class(&applicant) {
                Some(refusal) => self.refuse(id, applicant.class(), &refusal),
                None => self.attempt(&applicant),
            }
        }
    }

    fn attempt(&mut self, applicant: &Applicant) {
        match self.find_node(applicant) {
            Ok(node) => self.assign(applicant.pod, node),
            Err(census) => {
                let refusal = self.preempt(applicant, &census);
                self.refuse(applicant.pod, applicant.class(), &refusal);
            }
        }
    }

    fn assign(&mut self, id: Id, node: Id) {
        let (name, node_name) = (self.store[id].name.clone(), self.store[node].name.clone());
        self.bind(id, node);
        self.bind_waiting_claims(id, node);
        self.record(id, Note::normal("Scheduled", "Successfully assigned {object} to {}", node_name.name().into()));
        self.decide(Actor::Scheduler, name, Reason::Scheduled { node: node_name });
    }

    fn refuse(&mut self, id: Id, class: u64, refusal: &Refusal) {
        let (now, message) = (self.now(), refusal.message.clone());
        self.enqueue(id, class, refusal.objections);
        if self.pods[id].unschedulable.replace(message.clone()).as_ref() != Some(&message) {
            self.pods[id].set(Condition::Scheduled, false, now);
            self.touch(id);
            self.record(id, Note::warning("FailedScheduling", "{}", message.clone()));
            self.decide(Actor::Scheduler, self.store[id].name.clone(), Reason::Unschedulable { message });
        }
    }

    /// A pod that names its node passes the scheduler by, but that node's kubelet may turn it away.
    fn hand_to_kubelet(&mut self, id: Id, name: &str) {
        let Some(node) = self.store.find(kinds::NODE, "", name) else {
            self.enqueue(id, 0, Objection::NodeAffinity.into());
            return self.plan_eviction(id, Some(delays::ORPHANED_POD));
        };
        match self.kubelet_refusal(id, node) {
            Some((reason, why)) => {
                self.put_on(id, node);
                self.reject_pod(id, reason, &why);
            }
            None => self.bind(id, node),
        }
    }

    fn bind(&mut self, id: Id, node: Id) {
        let now = self.now();
        self.put_on(id, node);
        self.pods[id].set(Condition::Scheduled, true, now);
        self.take_room(id);
        self.pod_changed(id);
        self.tell_kubelet(id);
        self.review_tolerations(id);
    }

    fn put_on(&mut self, id: Id, node: Id) {
        self.dequeue(id);
        self.nominate(id, None);
        self.scheduler.placed.insert(node.into(), id);
        let pod = &mut self.pods[id];
        (pod.node, pod.unschedulable, pod.eviction_due) = (Some(node), None, None);
        self.note_node(id, node);
    }

    pub(super) fn nodes_by_age(&self) -> impl Iterator<Item = Id> {
        self.scheduler.ring.from(0).map(|entry| entry.1)
    }

    /// Oldest first, finished ones included.
    pub(super) fn pods_on(&self, node: Id) -> Vec<Id> {
        self.scheduler.placed.list(node.into())
    }

    /// Someone has changed the pod's labels or spec, or marked it for deletion.
    pub(super) fn review_placement(&mut self, id: Id) {
        let pod = &self.pods[id];
        if pod.node.is_some() {
            self.recount_presence(id);
            self.review_tolerations(id);
        } else if self.store[id].deletion.is_some() {
            self.dequeue(id);
            self.nominate(id, None);
        } else if pod.conditions[Condition::Scheduled as usize].is_some() {
            self.schedule_soon(id);
        }
    }

    /// The pod is leaving the cluster.
    pub(super) fn unschedule(&mut self, id: Id) {
        self.dequeue(id);
        self.nominate(id, None);
        self.free_room(id);
        self.scheduler.placed.remove(self.pods[id].node.unwrap_or_default().into(), id);
    }
}
