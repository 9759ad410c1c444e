//! The node controller: it notices a node that has fallen silent, and shows a node's state as taints.

use super::{NodeReason, UNSCHEDULABLE};
use crate::api::{ApiError, kinds};
use crate::cluster::clock::{Timer, next_tick};
use crate::cluster::events::Note;
use crate::cluster::pods::Condition;
use crate::cluster::reasons::{Actor, Reason};
use crate::cluster::store::Id;
use crate::cluster::{Cluster, delays};
use crate::manifest::json::{Json, object, omit_empty};
use crate::manifest::time::{Time, timestamp};

const UNREACHABLE: &str = "node.kubernetes.io/unreachable";

#[derive(Clone, Copy)]
pub struct Health {
    pub link: Link,
    /// What the API server believes, and since when.
    pub is_ready: bool,
    pub since: Time,
    /// When an unreachable node's pods start to count down their tolerations.
    evicts_from: Option<Time>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    Up,
    Down {
        last_heartbeat: Time,
    },
    /// The network is back, and the kubelet will find that out at this time.
    Mended(Time),
}

impl Health {
    pub fn new(now: Time) -> Health {
        Health { link: Link::Up, is_ready: true, since: now, evicts_from: None }
    }

    pub fn is_connected(&self) -> bool {
        !matches!(self.link, Link::Down { .. })
    }

    /// When a node that is still thought ready will be marked NotReady.
    pub fn deadline(&self) -> Option<Time> {
        let Link::Down { last_heartbeat } = self.link else { return None };
        self.is_ready.then(|| next_tick(0, delays::NODE_MONITOR_PERIOD, last_heartbeat + delays::NODE_GRACE))
    }
}

impl Cluster {
    /// Cuts a node's network, or mends it. Tells whether that is a change.
    pub fn connect_node(&mut self, name: &str, is_connected: bool) -> Result<bool, ApiError> {
        let id = self.require(kinds::NODE, "", name)?;
        let (now, registered, health) = (self.now(), self.store[id].created, &mut self.nodes[id].health);
        if is_connected == health.is_connected() {
            return Ok(false);
        }
        let last_heartbeat = now - (now - registered) % delays::HEARTBEAT_PERIOD;
        health.link =
            if is_connected { Link::Mended(now + delays::RECONNECTION) } else { Link::Down { last_heartbeat } };
        self.changes += 1;
        self.wake(id);
        Ok(true)
    }

    /// Whether the network cannot reach the pod's node.
    pub(in crate::cluster) fn is_cut_off(&self, pod: Id) -> bool {
        self.pods[pod].node.is_some_and(|node| !self.nodes[node].health.is_connected())
    }

    /// Whether a cut lies between a pod and a client, which with `None` is outside the nodes.
    pub(in crate::cluster) fn are_parted(&self, client: Option<Id>, pod: Id) -> bool {
        let is_local = client.is_some_and(|client| self.pods[client].node == self.pods[pod].node);
        !is_local && (self.is_cut_off(pod) || client.is_some_and(|client| self.is_cut_off(client)))
    }

    /// Whether the pod's kubelet and the API server hear nothing of each other.
    pub(in crate::cluster) fn is_kubelet_silent(&self, pod: Id) -> bool {
        self.pods[pod].node.is_some_and(|node| self.nodes[node].health.link != Link::Up)
    }

    pub(super) fn check_heartbeat(&mut self, id: Id) {
        let (now, health) = (self.now(), self.nodes[id].health);
        match (health.link, health.deadline()) {
            (Link::Mended(due), _) | (_, Some(due)) if now < due => self.clock.at(due, Timer::Revisit(id)),
            (Link::Mended(_), _) => {
                self.nodes[id].health.link = Link::Up;
                self.changes += 1;
                self.pods_on(id).into_iter().for_each(|pod| self.catch_up_with_pod(pod));
                if !health.is_ready {
                    self.set_node_ready(id, true);
                }
            }
            (_, Some(_)) => {
                self.set_node_ready(id, false);
                for pod in self.pods_on(id) {
                    if self.pods[pod].holds(Condition::Ready) {
                        self.pods[pod].set(Condition::Ready, false, now);
                        self.record(pod, Note::warning("NodeNotReady", "Node is not ready", "".into()));
                        self.pod_changed(pod);
                    }
                }
            }
            _ => {}
        }
    }

    fn set_node_ready(&mut self, id: Id, is_ready: bool) {
        let (since, node) = (self.now(), &mut self.nodes[id]);
        node.health = Health { is_ready, since, evicts_from: None, ..node.health };
        let (name, pods) = (node.name.clone(), node.pods);
        self.fleet.unreachable.set(0, id, !is_ready);
        self.touch(id);
        self.announce_node(id, if is_ready { "NodeReady" } else { "NodeNotReady" });
        let reason = if is_ready { NodeReason::Back } else { NodeReason::Silent { pods } };
        self.decide(Actor::Controller(kinds::NODE), name, Reason::Node(reason));
        self.review_outage();
    }

    pub(super) fn announce_node(&mut self, id: Id, state: &'static str) {
        let detail = format!("{} status is now: {state}", self.store[id].name.name());
        self.record(id, Note::normal(state, "Node {}", detail.into()));
    }

    pub(super) fn review_outage(&mut self) {
        self.fleet.unreachable.list(0).into_iter().for_each(|node| self.wake(node));
    }

    /// With so many nodes silent the fault is more likely the controller's own, so it evicts nothing.
    pub(in crate::cluster) fn is_outage_widespread(&self) -> bool {
        let (silent, all) = (self.fleet.unreachable.get(0).count(), self.nodes.len());
        silent == all || silent > 2 && silent * 100 >= all * 55
    }

    /// Unreachable nodes take turns, from the controller's next pass on.
    fn is_being_emptied(&mut self, id: Id) -> bool {
        let (now, health) = (self.now(), self.nodes[id].health);
        if health.is_ready || self.is_outage_widespread() {
            self.nodes[id].health.evicts_from = None;
            return false;
        }
        if health.evicts_from.is_none() {
            let turn = next_tick(0, delays::NODE_MONITOR_PERIOD, now).max(self.fleet.next_eviction);
            self.fleet.next_eviction = turn + delays::NODE_EVICTION_INTERVAL;
            self.nodes[id].health.evicts_from = Some(turn);
            self.clock.at(turn, Timer::Revisit(id));
        }
        health.evicts_from.is_some_and(|turn| turn <= now)
    }

    pub(super) fn align_taints(&mut self, id: Id) {
        let is_being_emptied = self.is_being_emptied(id);
        let (node, old) = (&self.nodes[id], self.store[id].spec()["taints"].items());
        let mut taints = old.to_vec();
        for (key, effect, is_wanted) in [
            (UNSCHEDULABLE, "NoSchedule", node.cordon.is_some()),
            ("node.kubernetes.io/memory-pressure", "NoSchedule", node.pressure.is_high),
            (UNREACHABLE, "NoSchedule", !node.health.is_ready),
            (UNREACHABLE, "NoExecute", is_being_emptied),
        ] {
            match taints.iter().position(|taint| taint["key"] == key && taint["effect"] == effect) {
                Some(place) if !is_wanted => drop(taints.remove(place)),
                None if is_wanted => {
                    taints.push(object! {"key": key, "effect": effect, "timeAdded": timestamp(self.now())})
                }
                _ => {}
            }
        }
        if taints != old {
            self.edit(id, &|document| document.slot("spec").put("taints", omit_empty(taints.clone().into())));
        }
    }
}
