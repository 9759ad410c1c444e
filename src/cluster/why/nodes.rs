//! Why a pod has no node or has lost it, why a node is as it is, and why a budget holds up a drain.

use super::Inquiry;
use crate::api::model::PodRule;
use crate::cluster::nodes::BUILT_IN_TAINTS;
use crate::cluster::pods::Condition;
use crate::cluster::scheduler::Objection::*;
use crate::cluster::scheduler::{Objections, without_preemption};
use crate::cluster::store::Id;
use crate::manifest::json::Json;
use crate::manifest::time::{SECOND, Time};
use crate::words::marked;

impl Inquiry<'_> {
    pub(super) fn seconds_until(&self, time: Time) -> Time {
        time.saturating_sub(self.cluster.now()).div_ceil(SECOND)
    }

    /// Tells whether the pod's trouble lies with its node, or with the lack of one.
    pub(super) fn placement(&mut self, id: Id) -> bool {
        let cluster = self.cluster;
        let (pod, steps) = (&cluster.pods[id], self.chain.steps.len());
        let is_leaving = cluster.store[id].deletion.is_some();
        match (pod.node, &pod.failure) {
            (Some(node), _) if !cluster.nodes[node].health.is_connected() && !pod.phase.is_final() => {
                self.on_silent_node(id, node);
            }
            _ if is_leaving => {}
            (Some(node), Some(("Evicted", message))) => {
                self.say(id, "was evicted from {}. {}", &[&cluster.store[node].name.name(), &message.trim_end()]);
                let advice = marked("request what the app really uses, so that it goes only where that is free.");
                self.advise_template(id, "containers[0].resources.requests.memory", advice, &[]);
            }
            (Some(_), Some((reason, message))) if *reason != "DeadlineExceeded" => {
                self.say(id, "names its node, whose kubelet turned it away. {}", &[message]);
                self.advise_template(id, "nodeName", "remove it, and let the scheduler choose.", &[]);
            }
            (Some(_), _) => {}
            (None, _) => self.unplaced(id),
        }
        self.chain.steps.len() > steps
    }

    fn on_silent_node(&mut self, id: Id, node: Id) {
        let (pod, name) = (&self.cluster.pods[id], self.cluster.store[node].name.name());
        match pod.eviction_due {
            _ if self.cluster.store[id].deletion.is_some() => {
                self.say(
                    id,
                    "stays Terminating, because only the kubelet on {} can confirm that it has stopped.",
                    &[&name],
                );
            }
            Some(due) => {
                self.say(
                    id,
                    "is cut off on {}, and is deleted when its toleration ends in {} s.",
                    &[&name, &self.seconds_until(due)],
                );
            }
            None if pod.holds(Condition::Ready) => {
                self.say(id, "still counts as Ready, though it is cut off on {}.", &[&name])
            }
            None => self.say(id, "is cut off on {}.", &[&name]),
        }
        self.node(node);
    }

    fn unplaced(&mut self, id: Id) {
        let cluster = self.cluster;
        let (pod, spec) = (&cluster.pods[id], &cluster.pods[id].spec.written);
        if let Some(node) = pod.nominated {
            self.say(id, "has preempted pods on {}, and waits for them to stop.", &[&cluster.store[node].name.name()]);
            let victim = cluster.pods_on(node).into_iter().find(|&other| cluster.store[other].deletion.is_some());
            victim.into_iter().for_each(|victim| self.pod(victim));
        } else if pod.spec.is_gated() {
            self.say(id, "is held back by the scheduling gate {}.", &[&spec["schedulingGates"][0]["name"].text()]);
            self.advise(id, "spec.schedulingGates", "remove it.", &[]);
        } else if let Some(name) = spec["nodeName"].as_str().filter(|_| pod.waiting.is_some()) {
            self.say(id, "names the node {}, which does not exist.", &[&name]);
            self.advise_template(id, "nodeName", "name one that does, or remove the field.", &[]);
        } else if let Some(name) = spec["schedulerName"].as_str().filter(|name| *name != "default-scheduler") {
            self.say(id, "waits for the scheduler {}, which does not run here.", &[&name]);
            self.advise_template(id, "schedulerName", "remove it.", &[]);
        }
    }

    /// A node that is shut to the pod, and would otherwise do, comes first; then the filter that nodes got furthest with.
    pub(super) fn unschedulable(&mut self, id: Id, message: &str) {
        let cluster = self.cluster;
        self.say(id, "fits on no node: {}.", &[&without_preemption(message)]);
        let Some(objections) = cluster.pods[id].waiting.map(|waiting| waiting.objections).filter(|met| !met.is_empty())
        else {
            return;
        };
        let spec = &cluster.pods[id].spec;
        let is_shut = |node: &Id| cluster.node_suits(spec, *node) && cluster.repelling_taint(spec, *node).is_some();
        if let Some(node) = cluster.nodes_by_age().find(is_shut) {
            self.node(node);
            if let Some(taint) =
                cluster.repelling_taint(spec, node).filter(|taint| !taint.key.starts_with(BUILT_IN_TAINTS))
            {
                let advice = marked("tolerate it, or take it off with `kubectl taint node {} {}-`.");
                self.advise_template(id, "tolerations", advice, &[&cluster.store[node].name.name(), taint]);
            }
            return;
        }
        let has = |list| objections.meets(Objections::of(list));
        let (field, advice) = match () {
            _ if cluster.nodes.len() == 0 => return self.advise(id, "", "lab node add 1", &[]),
            _ if has(&[AntiAffinity, HostPort, Cpu, Memory, PodCount])
                && !has(&[TooLarge])
                && self.is_surge_deadlock(id) =>
            {
                return;
            }
            _ if has(&[OthersAntiAffinity]) => {
                return self.advise(id, "metadata.labels", "another pod's anti-affinity selects them.", &[]);
            }
            _ if has(&[AntiAffinity]) => {
                ("affinity.podAntiAffinity", marked("make it preferred, or give it a node with `lab node add 1`."))
            }
            _ if has(&[PodAffinity]) => {
                ("affinity.podAffinity", marked("start a pod that it selects, or make it preferred."))
            }
            _ if has(&[Skew]) => {
                ("topologySpreadConstraints", marked("raise maxSkew, or use whenUnsatisfiable: ScheduleAnyway."))
            }
            _ if has(&[NoTopologyLabel]) => {
                ("topologySpreadConstraints", marked("use a topologyKey that nodes have, or label them."))
            }
            _ if has(&[ExclusiveClaim, Volume, NoVolume]) => {
                ("volumes", marked("use a claim that one of these nodes can mount."))
            }
            _ if has(&[Device]) => ("containers[0].resources.limits", marked("no node here has such a device.")),
            _ if has(&[TooLarge]) => ("containers[0].resources.requests", marked("ask for no more than one node has.")),
            _ if has(&[Cpu, Memory]) => {
                ("containers[0].resources.requests", marked("ask for less, or make room with `lab node add 1`."))
            }
            _ if has(&[HostPort]) => {
                ("containers[0].ports", marked("a hostPort allows one pod on each node. Use a Service instead."))
            }
            _ if has(&[PodCount]) => return self.advise(id, "", "lab node add 1", &[]),
            _ if spec.placement.node_selector.is_empty() => {
                ("affinity.nodeAffinity", marked("name labels that a node has, or label a node."))
            }
            _ => ("nodeSelector", marked("name labels that a node has, or label a node.")),
        };
        self.advise_template(id, field, advice, &[]);
    }

    /// The pod needs the place of an old pod, and no old pod may go until it is available.
    fn is_surge_deadlock(&mut self, id: Id) -> bool {
        let cluster = self.cluster;
        let owner = |id: Id| cluster.store.get(id)?.content.controller;
        let Some((set, top)) = owner(id).and_then(|set| Some((set, owner(set)?))) else { return false };
        let allows_none = cluster
            .deployments
            .get(top)
            .and_then(|top| top.spec.limits)
            .is_some_and(|limits| limits.max_unavailable == 0);
        let has_old_pods =
            cluster.sets_of(top).into_iter().any(|other| other != set && cluster.replica_sets[other].counts.ready > 0);
        if allows_none && has_old_pods {
            let avoids = cluster.pods[id].spec.placement.pod_terms.iter().any(|term| term.rule == PodRule::Avoid);
            let template = match avoids {
                true => marked(
                    "has an old pod on every node, which the new one may not join, and may remove none of them first.",
                ),
                false => marked("has old pods in the room that the new one needs, and may remove none of them first."),
            };
            self.say(top, template, &[]);
            let advice = marked("1 lets an old pod go first. Or make room with `lab node add 1`.");
            self.advise(top, "spec.strategy.rollingUpdate.maxUnavailable", advice, &[]);
        }
        allows_none && has_old_pods
    }

    pub(super) fn node(&mut self, id: Id) {
        let cluster = self.cluster;
        let (node, name) = (&cluster.nodes[id], cluster.store[id].name.name());
        if !node.health.is_connected() {
            match node.health.deadline() {
                Some(due) => self.say(
                    id,
                    "sends no heartbeats. Kubernetes will mark it NotReady in {} s.",
                    &[&self.seconds_until(due)],
                ),
                None if cluster.is_outage_widespread() => {
                    self.say(id, "is NotReady. So many nodes are that Kubernetes evicts from none.", &[])
                }
                None => self.say(id, "is NotReady, because its heartbeats have stopped.", &[]),
            }
            self.advise(id, "", "lab node reconnect {}", &[&name]);
        } else if node.pressure.is_high {
            self.say(id, "has lately run out of memory, and takes no new pods until 5 minutes after that.", &[]);
        } else if node.cordon.is_some() {
            self.say(id, "is cordoned, so it takes no new pods.", &[]);
            self.advise(id, "spec.unschedulable", "kubectl uncordon {}", &[&name]);
        } else if let Some(taint) = node.taints.iter().find(|taint| taint.effect != "PreferNoSchedule") {
            self.say(id, "has the taint {}, and takes only pods that tolerate it.", &[taint]);
        } else {
            let [cpu, memory] = node.requested.percentages(node.allocatable);
            self.say(
                id,
                "is Ready, with {} pods that request {}% of its CPU and {}% of its memory.",
                &[&node.pods, &cpu, &memory],
            );
        }
    }

    /// A node that was asked about by name may be in the middle of a drain.
    pub(super) fn node_or_drain(&mut self, id: Id) {
        let cluster = self.cluster;
        let staying = cluster.pods_on(id).into_iter().filter(|&pod| cluster.store[pod].deletion.is_none());
        let mut budgets =
            staying.flat_map(|pod| cluster.pods[pod].budgeted.iter().map(move |entry| (pod, entry.budget)));
        let is_draining = cluster.nodes[id].cordon.is_some() && cluster.nodes[id].health.is_connected();
        let Some((pod, budget)) = budgets.find(|both| is_draining && cluster.budget_standing(both.1).allowed == 0)
        else {
            return self.node(id);
        };
        self.say(id, "is cordoned, but a drain cannot evict {}.", &[&cluster.store[pod].name.name()]);
        self.budget(budget);
    }

    pub(super) fn budget(&mut self, id: Id) {
        let cluster = self.cluster;
        let (standing, pods) = (cluster.budget_standing(id), cluster.pods_under_budget(id));
        let field = if cluster.store[id].spec()["minAvailable"].is_null() {
            "spec.maxUnavailable"
        } else {
            "spec.minAvailable"
        };
        if pods.is_empty() {
            self.say(id, "selects no pod, so it protects nothing.", &[]);
            return self.advise(id, "spec.selector", "match the labels of the pods.", &[]);
        } else if standing.expected == 0 {
            self.say(id, "allows no eviction: its pods have no controller with replicas to count from.", &[]);
            return self.advise(id, "spec.minAvailable", "only a whole number here works for such pods.", &[]);
        }
        self.say(
            id,
            "has {} healthy and needs {}, so it allows {} to be evicted.",
            &[&standing.healthy, &standing.needed, &standing.allowed],
        );
        let is_ailing =
            |pod: &Id| cluster.store[*pod].deletion.is_none() && !cluster.pods[*pod].holds(Condition::Ready);
        match pods.into_iter().find(is_ailing) {
            _ if standing.allowed > 0 => {}
            Some(pod) if standing.expected > standing.needed => self.pod(pod),
            _ => self.advise(id, field, "leave one pod to spare, or run one more replica.", &[]),
        }
    }
}
