//! Pods that fit nowhere, and trying them again when something that stood in their way has changed.

use super::filters::{Applicant, Objections};
use super::refusal::Refusal;
use super::search::{CANDIDATES, FEW_NODES};
use crate::api::model::PodSpec;
use crate::cluster::clock::Timer;
use crate::cluster::store::{Id, Index};
use crate::cluster::{Cluster, chance, delays};
use crate::manifest::order;

#[derive(Clone, Default)]
pub struct Queue {
    /// Pods under their class. A class fails alike, so a retry stops at its first failure.
    classes: Index,
    /// Pods that can go to one node only, under its name.
    tied: Index,
    /// Every objection that a waiting pod has met since the queue was last empty.
    awaited: Objections,
    /// The objections that may have been answered since the last retry: anywhere, and on the nodes in `freed`.
    eased: Objections,
    eased_on_freed: Objections,
    freed: Vec<Id>,
}

/// A pod's place in the queue.
#[derive(Clone, Copy)]
pub struct Waiting {
    key: u64,
    is_tied: bool,
    pub objections: Objections,
}

fn only_node(spec: &PodSpec) -> Option<&str> {
    spec.node_name.as_deref().or(spec.placement.only_node())
}

impl Queue {
    fn file(&mut self, waiting: Waiting, pod: Id, is_filed: bool) {
        if waiting.is_tied { &mut self.tied } else { &mut self.classes }.set(waiting.key, pod, is_filed);
    }

    fn is_retry_due(&self) -> bool {
        !self.eased.is_empty() || !self.freed.is_empty()
    }
}

impl Cluster {
    pub(super) fn enqueue(&mut self, id: Id, class: u64, objections: Objections) {
        self.dequeue(id);
        let pod = &mut self.pods[id];
        let node = only_node(&pod.spec).map(|name| chance::hash(&[name]));
        // A pod that has room being cleared for it is in a class of its own.
        let key = node.unwrap_or(if pod.nominated.is_some() { id.into() } else { class });
        let waiting = Waiting { key, is_tied: node.is_some(), objections };
        pod.waiting = Some(waiting);
        self.scheduler.queue.file(waiting, id, true);
        self.scheduler.queue.awaited.add(objections);
    }

    pub(super) fn dequeue(&mut self, id: Id) {
        let Some(waiting) = self.pods[id].waiting.take() else { return };
        let queue = &mut self.scheduler.queue;
        queue.file(waiting, id, false);
        if queue.classes.is_empty() && queue.tied.is_empty() {
            queue.awaited = Objections::default();
        }
    }

    /// A newcomer to a class that is already waiting needs no search of its own.
    pub(super) fn refusal_of_class(&self, applicant: &Applicant) -> Option<Refusal> {
        let classes = &self.scheduler.queue.classes;
        if classes.is_empty() || self.pods[applicant.pod].waiting.is_some() {
            return None;
        }
        self.refusal_of(classes.first(applicant.class())?)
    }

    fn refusal_of(&self, id: Id) -> Option<Refusal> {
        Some(Refusal { message: self.pods[id].unschedulable.clone()?, objections: self.pods[id].waiting?.objections })
    }

    /// These objections may have been answered, on one node or on any.
    pub(in crate::cluster) fn retry_soon(&mut self, eased: Objections, node: Option<Id>) {
        self.note_room(node);
        let queue = &mut self.scheduler.queue;
        if !queue.awaited.meets(eased) {
            return;
        }
        if !queue.is_retry_due() {
            self.clock.after(delays::SCHEDULING, Timer::RetryPending);
        }
        if node.is_some() { &mut queue.eased_on_freed } else { &mut queue.eased }.add(eased);
        queue.freed.extend(node);
    }

    pub(in crate::cluster) fn retry_pending(&mut self) {
        let queue = &mut self.scheduler.queue;
        if !queue.is_retry_due() {
            return;
        }
        let (anywhere, mut eased) = (std::mem::take(&mut queue.eased), std::mem::take(&mut queue.eased_on_freed));
        let mut freed = std::mem::take(&mut queue.freed);
        freed.retain(|&node| self.nodes.has(node));
        eased.add(anywhere);
        for first in self.first_in_line(!anywhere.is_empty(), &freed) {
            let Some(waiting) = self.pods.get(first).and_then(|pod| pod.waiting) else { continue };
            let is_confined = self.nodes.len() > FEW_NODES && !self.outranks_any(first);
            match waiting.objections {
                objections if !objections.meets(eased) => {}
                _ if waiting.is_tied => self.retry_tied(first),
                objections if is_confined && !objections.meets(anywhere) => self.fill(waiting.key, &freed),
                _ => self.retry_class(waiting.key),
            }
        }
    }

    /// The first pod of each class, and the tied pods that may have a chance, by priority and then by age.
    fn first_in_line(&self, is_any_node_changed: bool, freed: &[Id]) -> Vec<Id> {
        let (queue, mut pods) = (&self.scheduler.queue, Vec::new());
        let mut next_class = Some(0);
        while let Some((class, pod)) = next_class.and_then(|class| queue.classes.from(class).next()) {
            pods.push(pod);
            next_class = class.checked_add(1);
        }
        if is_any_node_changed {
            pods.extend(queue.tied.from(0).map(|entry| entry.1));
        } else {
            pods.extend(freed.iter().flat_map(|&node| queue.tied.get(chance::hash(&[self.nodes[node].name.name()]))));
        }
        let rank = |pod: &Id| (-self.pods[*pod].spec.placement.priority, *pod);
        order::sort(&mut pods, &|left, right| rank(left).cmp(&rank(right)));
        pods.dedup();
        pods
    }

    fn retry_tied(&mut self, id: Id) {
        if let Some(name) = &self.pods[id].spec.clone().node_name {
            return self.hand_to_kubelet(id, name);
        }
        let applicant = self.applicant(id);
        self.attempt(&applicant);
    }

    fn retry_class(&mut self, class: u64) {
        while let Some(pod) = self.scheduler.queue.classes.first(class) {
            let (earlier, applicant) = (self.pods[pod].unschedulable.clone(), self.applicant(pod));
            self.attempt(&applicant);
            let Some(refusal) = self.refusal_of(pod).filter(|_| self.scheduler.queue.classes.has(class, pod)) else {
                continue;
            };
            if earlier.as_ref() != Some(&refusal.message) {
                self.scheduler.queue.classes.list(class).into_iter().for_each(|pod| self.refuse(pod, class, &refusal));
            }
            break;
        }
    }

    /// Offers a class only the nodes that have gained room, as no other can have become a fit.
    fn fill(&mut self, class: u64, mut nodes: &[Id]) {
        while let Some(pod) = self.scheduler.queue.classes.first(class) {
            let applicant = self.applicant(pod);
            let fits = |node: &Id| self.objections(&applicant, *node).is_empty();
            nodes = &nodes[nodes.iter().position(fits).unwrap_or(nodes.len())..];
            let fitting: Vec<Id> = nodes.iter().copied().take(CANDIDATES).filter(fits).collect();
            let Some(node) = self.best(&applicant, &fitting) else { break };
            self.assign(pod, node);
        }
    }
}
