//! Pods that are made to leave their nodes, and the controller that does so for NoExecute taints.

use super::NodeReason;
use crate::api::model::Taint;
use crate::cluster::clock::{Timer, next_tick};
use crate::cluster::events::Note;
use crate::cluster::reasons::{Actor, Reason};
use crate::cluster::store::Id;
use crate::cluster::{Cascade, Cluster, delays};
use crate::manifest::time::Time;

/// The cause in a pod's DisruptionTarget condition.
#[derive(Clone, Copy, PartialEq)]
pub enum Disruption {
    Preemption,
    Taint,
    Eviction,
    Pressure,
}

impl Disruption {
    /// The reason and the message. The kubelet's message is that of the pod's status.
    pub fn words(self) -> (&'static str, Option<&'static str>) {
        match self {
            Disruption::Preemption => {
                ("PreemptionByScheduler", Some("default-scheduler: preempting to accommodate a higher priority pod"))
            }
            Disruption::Taint => ("DeletionByTaintManager", Some("Taint manager: deleting due to NoExecute taint")),
            Disruption::Eviction => ("EvictionByEvictionAPI", Some("Eviction API: evicting")),
            Disruption::Pressure => ("TerminationByKubelet", None),
        }
    }
}

impl Cluster {
    pub(in crate::cluster) fn disrupt(&mut self, pod: Id, cause: Disruption, grace: Option<Time>) {
        self.pods[pod].disruption = Some((cause, self.now()));
        self.delete_object(pod, Cascade::Background, grace);
    }

    /// The NoExecute taint of its node that the pod can bear least, and for how long.
    pub(in crate::cluster) fn expelling_taint(&self, id: Id) -> Option<(&Taint, Time)> {
        let pod = &self.pods[id];
        let taints = self.nodes[pod.node?].taints.iter().filter(|taint| taint.effect == "NoExecute");
        let borne = taints.map(|taint| (taint, pod.spec.placement.tolerance(taint).unwrap_or_default()));
        borne.filter(|borne| borne.1 < Time::MAX).min_by_key(|borne| borne.1)
    }

    /// Someone has vouched, with a taint, that the pod's silent node is really off.
    fn is_written_off(&self, pod: Id) -> bool {
        let node = self.pods[pod].node.map(|node| &self.nodes[node]).filter(|node| !node.health.is_ready);
        node.is_some_and(|node| node.taints.iter().any(|taint| taint.key == "node.kubernetes.io/out-of-service"))
    }

    pub(in crate::cluster) fn review_tolerations(&mut self, id: Id) {
        if self.store[id].deletion.is_some() {
            let next_pass = next_tick(0, delays::POD_COLLECTION_PERIOD, self.now()) - self.now();
            return self.plan_eviction(id, self.is_written_off(id).then_some(next_pass));
        }
        let delay = self.expelling_taint(id).map(|borne| borne.1);
        if delay.is_none() && self.pods[id].eviction_due.is_some() {
            self.record(id, Note::normal("TaintManagerEviction", "Cancelling deletion of Pod {object}", "".into()));
        }
        self.plan_eviction(id, delay);
    }

    /// A countdown that has begun goes on, unless the new one would end sooner. `None` stops it.
    pub(in crate::cluster) fn plan_eviction(&mut self, id: Id, delay: Option<Time>) {
        let (planned, due) = (self.pods[id].eviction_due, delay.map(|delay| self.now() + delay));
        if planned != due && planned.zip(due).is_none_or(|(planned, due)| due < planned) {
            self.pods[id].eviction_due = due;
            self.changes += 1;
            due.into_iter().for_each(|due| self.clock.at(due, Timer::EvictPod(id)));
        }
    }

    pub(in crate::cluster) fn evict_if_due(&mut self, id: Id) {
        let now = self.now();
        if self.pods.get_mut(id).and_then(|pod| pod.eviction_due.take_if(|due| *due == now)).is_none() {
            return;
        }
        let name = self.store[id].name.clone();
        if self.store[id].deletion.is_some() && self.is_written_off(id) {
            self.decide(Actor::GarbageCollector, name, Reason::Node(NodeReason::WrittenOff));
            self.delete_object(id, Cascade::Background, Some(0));
        } else if let Some((taint, tolerated)) = self.expelling_taint(id) {
            let reason = NodeReason::Expelled { taint: taint.to_string().into(), tolerated };
            self.decide(Actor::TaintController, name, Reason::Node(reason));
            self.record(id, Note::normal("TaintManagerEviction", "Marking for deletion Pod {object}", "".into()));
            self.disrupt(id, Disruption::Taint, None);
        } else if self.pods[id].node.is_none() {
            self.decide(Actor::GarbageCollector, name, Reason::Node(NodeReason::NoSuchNode));
            self.delete_object(id, Cascade::Background, None);
        }
    }
}
