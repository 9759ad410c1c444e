//! PodDisruptionBudgets, and the Eviction API that they guard.

use std::rc::Rc;

use serde_json::Value;

use crate::api::model::{count, share_of, strings};
use crate::api::{ApiError, Kind, Selector, kinds};
use crate::cluster::events::Note;
use crate::cluster::nodes::{Disruption, NodeReason};
use crate::cluster::pods::{Condition, Phase};
use crate::cluster::reasons::{Actor, Reason};
use crate::cluster::server::Behaviour;
use crate::cluster::store::Id;
use crate::cluster::{Cluster, DeleteOptions};
use crate::manifest::json::{Json, object};
use crate::manifest::time::{Time, timestamp};

pub const BEHAVIOUR: Behaviour = Behaviour {
    written: |cluster, id| cluster.refile_budget(id, true),
    removed: |cluster, id| cluster.refile_budget(id, false),
    render,
    reconcile: Cluster::sync_budget,
    ..Behaviour::STORED
};

const UNMANAGED: &str = "Pods selected by this PodDisruptionBudget (selector: {}) were found to be unmanaged. As a \
    result, the status of the PDB cannot be calculated correctly, which may result in undefined behavior. To account \
    for these pods please set \".spec.minAvailable\" field of the PDB to an integer value.";

#[derive(Clone, Default)]
pub struct Budget {
    /// `None` selects no pod.
    selector: Option<Rc<Selector>>,
    healthy: u32,
    /// How many of its pods each controller has, with 0 for no controller.
    owners: Vec<(Id, u32)>,
    /// How it stood when the controller last looked, and since when it has or has not allowed a disruption.
    status: Option<(Standing, Time)>,
    observed_generation: u32,
}

#[derive(Clone, Copy, PartialEq, Default)]
pub struct Standing {
    pub expected: u32,
    pub healthy: u32,
    pub needed: u32,
    pub allowed: u32,
    /// The kind of a controller with no replicas to count from, which makes the rest unknown.
    pub uncountable: Option<&'static Kind>,
}

/// What one pod adds to one budget's counts.
#[derive(Clone, Copy, PartialEq)]
pub struct Budgeted {
    pub budget: Id,
    owner: Id,
    is_healthy: bool,
}

impl Cluster {
    fn refile_budget(&mut self, id: Id, is_staying: bool) {
        let written = self.store[id].spec().get("selector").filter(|_| is_staying);
        let selector = written.map(|selector| Rc::new(Selector::from_label_selector(selector)));
        if !self.budgets.has(id) {
            self.budgets.insert(id, Budget::default());
        }
        let old = std::mem::replace(&mut self.budgets[id].selector, selector.clone());
        let mut pods = Vec::new();
        for (selector, is_filed) in [(old, false), (selector, true)] {
            let Some(selector) = selector else { continue };
            self.store.file_selector(id, &selector, is_filed);
            pods.extend(self.store.select(kinds::POD, Some(self.store[id].name.namespace()), &selector));
        }
        pods.into_iter().for_each(|pod| self.recount_budgets(pod, true));
        if is_staying { self.wake(id) } else { drop(self.budgets.remove(id)) }
    }

    pub(in crate::cluster) fn recount_budgets(&mut self, id: Id, is_staying: bool) {
        if self.budgets.len() > 0 {
            self.move_between_budgets(id, is_staying);
        }
    }

    fn move_between_budgets(&mut self, id: Id, is_staying: bool) {
        let object = &self.store[id];
        let (labels, owner) = (&object.content.labels, object.content.controller.unwrap_or_default());
        let is_healthy = object.deletion.is_none() && self.pods[id].holds(Condition::Ready);
        let mut budgets = self.store.selecting(kinds::POD_DISRUPTION_BUDGET, id);
        budgets.retain(|&budget| {
            is_staying && self.budgets[budget].selector.as_ref().is_some_and(|own| own.matches(labels))
        });
        let new: Vec<Budgeted> = budgets.into_iter().map(|budget| Budgeted { budget, owner, is_healthy }).collect();
        if self.pods[id].budgeted == new {
            return;
        }
        let old = std::mem::replace(&mut self.pods[id].budgeted, new.clone());
        for (entry, sign) in old.iter().map(|entry| (entry, -1)).chain(new.iter().map(|entry| (entry, 1))) {
            let Budget { healthy, owners, .. } = &mut self.budgets[entry.budget];
            *healthy = healthy.saturating_add_signed(sign * i32::from(entry.is_healthy));
            match owners.iter_mut().find(|counted| counted.0 == entry.owner) {
                Some(counted) => counted.1 = counted.1.saturating_add_signed(sign),
                None => owners.push((entry.owner, 1)),
            }
            owners.retain(|counted| counted.1 > 0);
            self.wake(entry.budget);
        }
    }

    /// A plain `minAvailable` needs only the pods. Anything else is measured against their controllers' replicas.
    pub(in crate::cluster) fn budget_standing(&self, id: Id) -> Standing {
        let (budget, spec) = (&self.budgets[id], self.store[id].spec());
        let (least, most) = (&spec["minAvailable"], &spec["maxUnavailable"]);
        let workloads =
            if least.is_number() || least.is_null() && most.is_null() { Vec::new() } else { self.workloads_behind(id) };
        if let Some(&other) = workloads.iter().find(|&&workload| self.store[workload].spec()["replicas"].is_null()) {
            return Standing { uncountable: Some(self.store[other].kind), ..Standing::default() };
        }
        let replicas = |workload: Id| count(&self.store[workload].spec()["replicas"]);
        let expected = match least {
            Value::Number(_) => budget.owners.iter().map(|counted| counted.1).sum(),
            _ => workloads.into_iter().map(replicas).fold(0, u32::saturating_add),
        };
        let needed = match most {
            Value::Null => share_of(least, expected, true),
            _ => expected.saturating_sub(share_of(most, expected, true)),
        };
        let allowed = if expected == 0 { 0 } else { budget.healthy.saturating_sub(needed) };
        Standing { expected, healthy: budget.healthy, needed, allowed, uncountable: None }
    }

    pub(in crate::cluster) fn pods_under_budget(&self, id: Id) -> Vec<Id> {
        let select =
            |selector: &Rc<Selector>| self.store.select(kinds::POD, Some(self.store[id].name.namespace()), selector);
        self.budgets[id].selector.as_ref().map_or(Vec::new(), select)
    }

    pub(in crate::cluster) fn workloads_behind(&self, id: Id) -> Vec<Id> {
        let (budget, mut workloads) = (&self.budgets[id], Vec::new());
        for (id, owner) in budget.owners.iter().filter_map(|counted| Some((counted.0, self.store.get(counted.0)?))) {
            let workload = owner.content.controller.filter(|&above| self.deployments.has(above)).unwrap_or(id);
            if !workloads.contains(&workload) {
                workloads.push(workload);
            }
        }
        workloads
    }

    fn sync_budget(&mut self, id: Id) {
        let (now, standing, generation) = (self.now(), self.budget_standing(id), self.store[id].generation);
        let (budget, spec) = (&self.budgets[id], self.store[id].spec());
        if budget.status.is_some_and(|status| status.0 == standing) && budget.observed_generation == generation {
            return;
        }
        if let Some(kind) = standing.uncountable {
            let template = "Failed to calculate the number of expected pods: {}";
            self.record(id, Note::warning("CalculateExpectedPodCountFailed", template, without_scale(kind).into()));
        } else if budget.owners.is_empty() {
            self.record(id, Note::normal("NoPods", "No matching pods found", "".into()));
        } else if !spec["minAvailable"].is_number() && budget.owners.iter().any(|counted| counted.0 == 0) {
            self.record(id, Note::warning("UnmanagedPods", UNMANAGED, go_selector(&spec["selector"]).into()));
        }
        let budget = &mut self.budgets[id];
        let unchanged = budget.status.filter(|status| (status.0.allowed > 0) == (standing.allowed > 0));
        (budget.status, budget.observed_generation) =
            (Some((standing, unchanged.map_or(now, |old| old.1))), generation);
        self.touch(id);
    }

    /// The pods that could not go, were these to go in this order, without some budget being broken.
    pub(in crate::cluster) fn beyond_budgets(&self, pods: &[Id]) -> Vec<Id> {
        let (mut charged, mut beyond) = (Vec::new(), Vec::new());
        for &pod in pods {
            let budgets = &self.pods[pod].budgeted;
            charged.extend(budgets.iter().map(|entry| entry.budget));
            let charges = |budget: Id| charged.iter().filter(|&&other| other == budget).count() as u32;
            if budgets.iter().any(|entry| charges(entry.budget) > self.budget_standing(entry.budget).allowed) {
                beyond.push(pod);
            }
        }
        beyond
    }

    /// Deletes a pod if its budget allows. The reason of a refusal that is worth trying again is `TooManyRequests`.
    pub fn evict(&mut self, namespace: &str, name: &str, options: DeleteOptions) -> Result<(), ApiError> {
        let id = self.require(kinds::POD, namespace, name)?;
        let (pod, object) = (&self.pods[id], &self.store[id]);
        let (subject, is_news) = (object.name.clone(), object.deletion.is_none() && !options.dry_run);
        let budget = match pod.budgeted[..] {
            _ if pod.phase != Phase::Running || object.deletion.is_some() => None,
            [] => None,
            [only] => Some(only),
            _ => {
                let why =
                    "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.";
                return Err(ApiError::new("", why.to_owned()));
            }
        };
        let mut reason = NodeReason::Evicted { budget: None };
        if let Some(Budgeted { budget, is_healthy, .. }) = budget {
            let (Standing { healthy, needed, allowed, .. }, object) =
                (self.budget_standing(budget), &self.store[budget]);
            let frees_unhealthy =
                object.spec()["unhealthyPodEvictionPolicy"] == "AlwaysAllow" || (1..=healthy).contains(&needed);
            if allowed == 0 && (is_healthy || !frees_unhealthy) {
                let reason = NodeReason::Protected { budget: object.name.clone(), healthy, needed };
                if is_news && !std::mem::replace(&mut self.pods[id].was_spared, true) {
                    self.decide(Actor::EvictionApi, subject, Reason::Node(reason));
                }
                let why = "Cannot evict pod as it would violate the pod's disruption budget.";
                return Err(ApiError::new("TooManyRequests", why.to_owned()));
            }
            reason =
                NodeReason::Evicted { budget: Some((object.name.clone(), allowed.saturating_sub(is_healthy.into()))) };
        }
        if is_news {
            self.decide(Actor::EvictionApi, subject, Reason::Node(reason));
            self.pods[id].disruption = Some((Disruption::Eviction, self.now()));
        }
        self.delete(kinds::POD, namespace, name, options)
    }
}

fn without_scale(kind: &Kind) -> String {
    format!("{} does not implement the scale subresource", kind.resource())
}

/// As Go prints a label selector.
fn go_selector(selector: &Value) -> String {
    let labels: String =
        selector["matchLabels"].entries().map(|(key, value)| format!("{key}: {},", value.text())).collect();
    let requirement = |term: &Value| {
        let (key, operator, values) = (term["key"].text(), term["operator"].text(), strings(&term["values"]).join(" "));
        format!("LabelSelectorRequirement{{Key:{key},Operator:{operator},Values:[{values}],}},")
    };
    let terms: String = selector["matchExpressions"].items().iter().map(requirement).collect();
    format!(
        "&LabelSelector{{MatchLabels:map[string]string{{{labels}}},MatchExpressions:[]LabelSelectorRequirement{{{terms}}},}}"
    )
}

fn render(cluster: &Cluster, id: Id, document: &mut Value) {
    let budget = &cluster.budgets[id];
    let standing = budget.status.map(|status| status.0).unwrap_or_default();
    let generation = Some(budget.observed_generation).filter(|&number| number > 0 && standing.uncountable.is_none());
    let condition = budget.status.map(|(_, since)| {
        let (status, reason) = match standing {
            Standing { uncountable: Some(_), .. } => ("False", "SyncFailed"),
            Standing { allowed: 0, .. } => ("False", "InsufficientPods"),
            _ => ("True", "SufficientPods"),
        };
        vec![object! {
            "type": "DisruptionAllowed", "status": status, "reason": reason, "observedGeneration": generation,
            "message": standing.uncountable.map_or(String::new(), without_scale), "lastTransitionTime": timestamp(since),
        }]
    });
    let status = object! {
        "currentHealthy": standing.healthy, "desiredHealthy": standing.needed, "disruptionsAllowed": standing.allowed,
        "expectedPods": standing.expected, "conditions": condition,
        "observedGeneration": generation,
    };
    document.put("status", status);
}
