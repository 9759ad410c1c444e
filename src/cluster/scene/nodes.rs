//! Nodes, autoscalers and disruption budgets as the stage draws them.

use super::Countdown;
use crate::api::kinds;
use crate::api::model::Resources;
use crate::cluster::autoscaler::Outcome;
use crate::cluster::nodes::{BUILT_IN_TAINTS, POD_CAPACITY};
use crate::cluster::store::Id;
use crate::cluster::{Cluster, delays};
use crate::manifest::json::Json;
use crate::words::{Sentence, Value, marked, sentence};

const MAX_DRAWN: usize = 48;

#[derive(Clone, PartialEq, Default)]
pub struct FleetView {
    /// The oldest nodes; `total` counts them all.
    pub nodes: Vec<NodeView>,
    pub total: u32,
    pub policies: Vec<PolicyView>,
}

#[derive(Clone, PartialEq)]
pub struct NodeView {
    pub id: Id,
    pub name: String,
    /// What Kubernetes believes, which lags behind `is_connected`.
    pub is_ready: bool,
    pub is_connected: bool,
    pub is_cordoned: bool,
    pub is_short_of_memory: bool,
    /// Until a silent node is marked NotReady.
    pub countdown: Option<Countdown>,
    /// Its zone, and the taints that someone has put on it.
    pub marks: Vec<Sentence>,
    pub requested: Resources,
    pub allocatable: Resources,
    /// Those that hold room on it.
    pub pods: u32,
    pub pod_capacity: u32,
}

/// An autoscaler or a disruption budget.
#[derive(Clone, PartialEq)]
pub struct PolicyView {
    pub kind: &'static str,
    pub namespace: String,
    pub name: String,
    /// The kind and name of the workload that it acts on.
    pub workload: (&'static str, String),
    pub summary: Sentence,
    pub is_warning: bool,
}

impl Cluster {
    pub(super) fn fleet_view(&self) -> FleetView {
        let autoscalers = self.store.all(kinds::HORIZONTAL_POD_AUTOSCALER, None).into_iter().take(MAX_DRAWN);
        let budgets = self.store.all(kinds::POD_DISRUPTION_BUDGET, None).into_iter().take(MAX_DRAWN);
        let policies = autoscalers.filter_map(|id| self.autoscaler_view(id));
        FleetView {
            nodes: self.nodes_by_age().take(MAX_DRAWN).map(|id| self.node_view(id)).collect(),
            total: self.nodes.len() as u32,
            policies: policies.chain(budgets.filter_map(|id| self.budget_view(id))).collect(),
        }
    }

    fn node_view(&self, id: Id) -> NodeView {
        let node = &self.nodes[id];
        let zone = node.content.labels.get("topology.kubernetes.io/zone").map(|zone| sentence("zone {}", &[&zone]));
        let taints = node.taints.iter().filter(|taint| !taint.key.starts_with(BUILT_IN_TAINTS));
        let countdown =
            |until: u64| Countdown { label: marked("NotReady in {}s"), from: until - delays::NODE_GRACE, until };
        NodeView {
            id,
            name: node.name.name().to_owned(),
            is_ready: node.health.is_ready,
            is_connected: node.health.is_connected(),
            is_cordoned: node.cordon.is_some(),
            is_short_of_memory: node.pressure.is_high,
            countdown: node.health.deadline().map(countdown),
            marks: zone.into_iter().chain(taints.map(Value::to_sentence)).collect(),
            requested: node.requested,
            allocatable: node.allocatable,
            pods: node.pods,
            pod_capacity: POD_CAPACITY,
        }
    }

    fn policy_view(&self, id: Id, workload: Id, summary: Sentence, is_warning: bool) -> Option<PolicyView> {
        let (object, workload) = (&self.store[id], self.store.get(workload)?);
        Some(PolicyView {
            kind: object.kind.kind,
            namespace: object.name.namespace().to_owned(),
            name: object.name.name().to_owned(),
            workload: (workload.kind.kind, workload.name.name().to_owned()),
            summary,
            is_warning,
        })
    }

    fn autoscaler_view(&self, id: Id) -> Option<PolicyView> {
        let (spec, outcome) = (self.store[id].spec(), self.autoscalers.all[id].outcome.as_ref());
        let state = match outcome {
            Some(Outcome::Measured { reading, .. }) => {
                sentence("{} {}, target {}", &[&reading.resource, &reading.usage, &reading.target])
            }
            Some(Outcome::Disabled) => sentence("off at 0 replicas", &[]),
            _ => sentence("no metrics", &[]),
        };
        let summary = sentence("{} to {} pods · {}", &[&spec["minReplicas"].int(), &spec["maxReplicas"].int(), &state]);
        self.policy_view(id, self.scale_target(id).ok()?, summary, outcome.is_some_and(Outcome::is_warning))
    }

    fn budget_view(&self, id: Id) -> Option<PolicyView> {
        let standing = self.budget_standing(id);
        let summary = sentence("needs {} · {} may be evicted", &[&standing.needed, &standing.allowed]);
        self.policy_view(id, *self.workloads_behind(id).first()?, summary, standing.allowed == 0)
    }

    /// Until a pod is deleted for a taint of its node.
    pub(super) fn eviction_countdown(&self, pod: Id) -> Option<Countdown> {
        let (until, (_, tolerated)) = self.pods[pod]
            .eviction_due
            .zip(self.expelling_taint(pod))
            .filter(|_| self.store[pod].deletion.is_none())?;
        Some(Countdown { label: marked("evict {}s"), from: until.saturating_sub(tolerated), until })
    }
}
