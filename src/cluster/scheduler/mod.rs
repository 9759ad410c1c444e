//! The scheduler. It weighs a few of the emptiest nodes that fit, so a choice costs the same in any cluster.

mod filters;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::clock::Timer;
use super::events::Note;
use super::pods::Condition;
use super::reasons::{Actor, Reason};
use super::store::{Id, Index, pair};
use super::{Cluster, delays};
use crate::api::kinds;
use crate::api::model::PodSpec;

const CANDIDATES: usize = 8;

#[derive(Clone, Default)]
pub struct Scheduler {
    pub nodes_added: u32,
    /// Nodes under their numbers of pods.
    by_load: Index,
    /// Pods under their nodes.
    placed: Index,
    /// How many pods each node has of each group.
    spread: FxHashMap<u64, u32>,
    /// Pods that fit nowhere, under their group. The pods of a group fail alike, so a retry stops at the first.
    pending: Index,
    is_retry_due: bool,
    /// Holds until a node changes, and spares the rest of a group the search.
    last_refusal: Option<(Rc<PodSpec>, Rc<str>)>,
}

impl Cluster {
    pub(super) fn schedule_soon(&mut self, pod: Id) {
        self.clock.after(delays::SCHEDULING, Timer::Schedule(pod));
    }

    pub(super) fn schedule(&mut self, id: Id) {
        let Some(pod) = self.pods.get(id).filter(|_| self.store[id].deletion.is_none()) else { return };
        let (spec, name, now) = (pod.spec.clone(), self.store[id].name.clone(), self.now());
        if let Some(named) = spec.written["nodeName"].as_str() {
            if let Some(node) = self.store.find(kinds::NODE, "", named) {
                self.bind(id, node);
            }
            return;
        }
        match self.choose_node(id, &spec) {
            Ok(node) => {
                let node_name = self.store[node].name.clone();
                self.bind(id, node);
                self.record(
                    id,
                    Note::normal("Scheduled", "Successfully assigned {object} to {}", node_name.name().into()),
                );
                self.decide(Actor::Scheduler, name, Reason::Scheduled { node: node_name });
            }
            Err(message) if self.pods[id].unschedulable.as_ref() != Some(&message) => {
                self.scheduler.pending.insert(self.pods[id].group.into(), id);
                self.pods[id].unschedulable = Some(message.clone());
                self.pods[id].set(Condition::Scheduled, false, now);
                self.touch(id);
                self.record(id, Note::warning("FailedScheduling", "{}", message.clone()));
                self.decide(Actor::Scheduler, name, Reason::Unschedulable { message });
            }
            Err(_) => {}
        }
    }

    fn choose_node(&mut self, pod: Id, spec: &Rc<PodSpec>) -> Result<Id, Rc<str>> {
        if let Some((_, message)) = self.scheduler.last_refusal.as_ref().filter(|refused| Rc::ptr_eq(&refused.0, spec))
        {
            return Err(message.clone());
        }
        let nodes = || self.scheduler.by_load.from(0).map(|entry| entry.1);
        let fitting = nodes().filter(|&node| self.objections(spec, node) == 0).take(CANDIDATES);
        // Like the default topology spread, this keeps the pods of one ReplicaSet apart.
        let spread = &self.scheduler.spread;
        let siblings = |node: &Id| spread.get(&pair(*node, self.pods[pod].group)).copied().unwrap_or_default();
        if let Some(node) = fitting.min_by_key(siblings) {
            return Ok(node);
        }
        let message: Rc<str> = self.refusal(spec, &mut nodes()).into();
        self.scheduler.last_refusal = Some((spec.clone(), message.clone()));
        Err(message)
    }

    fn bind(&mut self, id: Id, node: Id) {
        let now = self.now();
        self.scheduler.pending.remove(self.pods[id].group.into(), id);
        self.scheduler.placed.insert(node.into(), id);
        let pod = &mut self.pods[id];
        (pod.node, pod.unschedulable) = (Some(node), None);
        pod.set(Condition::Scheduled, true, now);
        self.occupy(id, node, true);
        self.note_node(id, node);
        self.pod_changed(id);
        self.tell_kubelet(id);
    }

    fn occupy(&mut self, pod: Id, id: Id, is_arriving: bool) {
        let change =
            |total: u64, part: u64| if is_arriving { total.wrapping_add(part) } else { total.wrapping_sub(part) };
        let (requests, group) = (self.pods[pod].spec.requests, self.pods[pod].group);
        let node = &mut self.nodes[id];
        self.scheduler.by_load.remove(node.pods.into(), id);
        node.pods = change(node.pods.into(), 1) as u32;
        node.requested.cpu_milli = change(node.requested.cpu_milli, requests.cpu_milli);
        node.requested.memory = change(node.requested.memory, requests.memory);
        self.scheduler.by_load.insert(node.pods.into(), id);
        let siblings = self.scheduler.spread.remove(&pair(id, group)).unwrap_or_default();
        if let count @ 1.. = change(siblings.into(), 1) as u32 {
            self.scheduler.spread.insert(pair(id, group), count);
        }
        self.scheduler.last_refusal = None;
    }

    /// A finished pod keeps its node's name, but not its room there.
    pub(super) fn free_room(&mut self, id: Id) {
        if let Some(node) = self.pods[id].node {
            self.occupy(id, node, false);
            self.retry_soon();
        }
    }

    pub(super) fn unschedule(&mut self, id: Id) {
        self.scheduler.pending.remove(self.pods[id].group.into(), id);
        self.scheduler.placed.remove(self.pods[id].node.unwrap_or_default().into(), id);
        if !self.pods[id].phase.is_final() {
            self.free_room(id);
        }
    }

    pub(super) fn offer_node(&mut self, id: Id) {
        self.scheduler.by_load.insert(self.nodes[id].pods.into(), id);
        self.retry_soon();
    }

    /// The node's pods go with it.
    pub(super) fn withdraw_node(&mut self, id: Id) {
        for pod in self.scheduler.placed.list(id.into()) {
            self.remove(pod);
        }
        self.scheduler.by_load.remove(self.nodes[id].pods.into(), id);
        self.retry_soon();
    }

    fn retry_soon(&mut self) {
        self.scheduler.last_refusal = None;
        if !self.scheduler.is_retry_due && self.scheduler.pending.from(0).next().is_some() {
            self.scheduler.is_retry_due = true;
            self.clock.after(delays::SCHEDULING, Timer::RetryPending);
        }
    }

    pub(super) fn retry_pending(&mut self) {
        self.scheduler.is_retry_due = false;
        let mut next_group = 0;
        while let Some(&(group, pod)) = self.scheduler.pending.from(next_group).next() {
            self.schedule(pod);
            next_group = group + u64::from(self.scheduler.pending.has(group, pod));
        }
    }
}
