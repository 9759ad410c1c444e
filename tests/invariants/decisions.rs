//! What must hold at the moment that a controller or the scheduler acts.

use std::rc::Rc;

use rollout_lab::api::{Kind, Quantity, kinds};
use rollout_lab::cluster::REVISION;
use rollout_lab::cluster::reasons::{Decision, Move, Reason, ScaleCause};
use rollout_lab::manifest::json::Json;
use serde_json::Value;

use crate::ensure;
use crate::mirror::{Documents, Object, count};
use crate::play::Play;

/// `maxSurge` or `maxUnavailable` as a number of pods.
fn share(written: &Value, total: i64, rounds_up: bool) -> i64 {
    let percent = written.text().trim_end_matches('%').parse::<i64>();
    percent.map_or(written.int(), |percent| (percent * total + if rounds_up { 99 } else { 0 }) / 100)
}

impl Play {
    /// The decisions of one step, latest first.
    pub fn check_decisions(&mut self, decisions: &[Decision]) {
        for Decision { subject, reason, .. } in decisions {
            match *reason {
                // Shares go by the annotations of each ReplicaSet, which are stale in one that was scaled by hand.
                Reason::Scaled { cause: ScaleCause::Proportional { .. }, .. }
                    if self.script.contains("scale replicasets") => {}
                Reason::Scaled { from, to, .. } if to > from => self.check_ceiling(),
                // Following a change of `replicas` is no part of a rollout, and keeps no floor.
                Reason::Scaled { cause: ScaleCause::Replicas | ScaleCause::Proportional { .. }, .. } => {}
                Reason::Scaled { revision, from, to, .. } => self.check_floor(revision, from, to),
                Reason::Scheduled { ref node } => self.check_room(node.name()),
                Reason::Move { ref action, .. } => self.check_move(action, subject.name()),
                _ => {}
            }
        }
    }

    fn workload_and(&mut self, kind: &Kind) -> (Rc<Value>, Documents) {
        let workload = self.get(self.kind, "web").expect("its controller has just acted");
        let owned = self.owned(kind, &workload);
        (workload, owned)
    }

    fn check_ceiling(&mut self) {
        let (deployment, sets) = self.workload_and(kinds::REPLICA_SET);
        let replicas = deployment.at("spec.replicas").int();
        let ceiling = replicas + share(deployment.at("spec.strategy.rollingUpdate.maxSurge"), replicas, true);
        let total: i64 = sets.iter().map(|set| set.at("spec.replicas").int()).sum();
        ensure!("ceiling", total <= ceiling, "the ReplicaSets were scaled up to {total}, past {ceiling}");
    }

    fn check_floor(&mut self, revision: u32, from: u32, to: u32) {
        let (deployment, sets) = self.workload_and(kinds::REPLICA_SET);
        let (replicas, limits) = (deployment.at("spec.replicas").int(), deployment.at("spec.strategy.rollingUpdate"));
        let available = |set: &Value| set.at("status.availableReplicas").int();
        let revision_of = |set: &Value| set.at("metadata.annotations")[REVISION].text().parse::<u32>().ok();
        let is_shrunk = |set: &Value| revision_of(set) == Some(revision);
        if limits.is_null() || !sets.iter().any(|set| is_shrunk(set) && available(set).min(from.into()) > to.into()) {
            return;
        }
        let at_least = i64::from(share(&limits["maxSurge"], replicas, true) == 0);
        let floor = replicas - share(&limits["maxUnavailable"], replicas, false).max(at_least);
        // As in Kubernetes, the new ReplicaSet's status is believed even if it has just been scaled down.
        let newest = sets.iter().map(|set| revision_of(set)).max().flatten();
        let size = |set: &Value| if revision_of(set) == newest { i64::MAX } else { set.at("spec.replicas").int() };
        let left: i64 = sets.iter().map(|set| available(set).min(size(set))).sum();
        ensure!("floor", left >= floor, "scaling down left {left} available pods, below {floor}");
    }

    fn check_room(&mut self, name: &str) {
        let (node, mut pods) = (self.get(kinds::NODE, name).unwrap(), self.list(kinds::POD));
        pods.retain(|pod| pod.node() == name && !pod.has_ended());
        for resource in ["cpu", "memory"] {
            let containers = pods.iter().flat_map(|pod| pod.at("spec.containers").items());
            let asked: i128 = containers.map(|own| Quantity::of(&own.at("resources.requests")[resource]).milli()).sum();
            let room = Quantity::of(&node.at("status.allocatable")[resource]).milli();
            ensure!("room", asked <= room, "the pods of {name} request {asked}m of {resource}, and it has {room}m");
        }
    }

    fn check_move(&mut self, action: &Move, pod: &str) {
        match (action, self.kind.kind) {
            (Move::OrdinalFilled { .. }, _) => self.check_start_order(pod),
            (Move::Outdated { .. }, "StatefulSet") => self.check_update_order(pod),
            (Move::Outdated { .. }, _) => self.check_daemon_floor(pod),
            (Move::DaemonSurged { node }, _) => self.check_daemon_ceiling(node.name()),
            _ => {}
        }
    }

    fn check_start_order(&mut self, name: &str) {
        let (set, pods) = self.workload_and(kinds::POD);
        let (start, ordinal) = (set.at("spec.ordinals.start").int(), self.get(kinds::POD, name).unwrap().ordinal());
        let wanted = start..start + set.at("spec.replicas").int();
        ensure!("ordinals", wanted.contains(&ordinal), "{name} was made, outside {wanted:?}");
        let ready = count(&pods, |pod| pod.is_ready() && (start..ordinal).contains(&pod.ordinal()));
        let is_parallel = set.at("spec.podManagementPolicy") == "Parallel";
        ensure!("ordinals", is_parallel || ready == ordinal - start, "{name} was made before those below were ready");
    }

    fn check_update_order(&mut self, name: &str) {
        let (set, pods) = self.workload_and(kinds::POD);
        let ordinal: i64 = name["web-".len()..].parse().unwrap();
        let end = set.at("spec.ordinals.start").int() + set.at("spec.replicas").int();
        let ready = count(&pods, |pod| pod.is_ready() && (ordinal + 1..end).contains(&pod.ordinal()));
        ensure!("floor", ready == end - ordinal - 1, "{name} was taken for an update before those above were ready");
    }

    fn check_daemon_floor(&mut self, name: &str) {
        let (set, pods) = self.workload_and(kinds::POD);
        // A pod that is ready, but not yet for minReadySeconds, may go at no cost.
        if set.at("spec.minReadySeconds").int() == 0
            && pods.iter().any(|pod| pod.name() == name && pod.has_condition("Ready"))
        {
            let desired = set.at("status.desiredNumberScheduled").int();
            let floor = desired - share(set.at("spec.updateStrategy.rollingUpdate.maxUnavailable"), desired, true);
            let left = count(&pods, Value::is_ready);
            ensure!("floor", left >= floor, "taking {name} left {left} ready daemons, below {floor}");
        }
    }

    /// A node whose old pod is not available gets its new one out of turn.
    fn check_daemon_ceiling(&mut self, node: &str) {
        let (set, pods) = self.workload_and(kinds::POD);
        if set.at("spec.minReadySeconds").int() == 0 && pods.iter().any(|pod| pod.node() == node && pod.is_ready()) {
            let desired = set.at("status.desiredNumberScheduled").int();
            let surge = share(set.at("spec.updateStrategy.rollingUpdate.maxSurge"), desired, true);
            let ceiling = desired + set.at("status.numberMisscheduled").int() + surge;
            let total = count(&pods, Value::is_active);
            ensure!("ceiling", total <= ceiling, "a surge made {total} daemons, past {ceiling}");
        }
    }
}
