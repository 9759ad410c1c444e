//! PriorityClasses, and the priority that a pod gets from one.

use serde_json::Value;

use crate::api::{ApiError, Kind, kinds};
use crate::cluster::Cluster;
use crate::cluster::clock::Timer;
use crate::cluster::server::Behaviour;
use crate::cluster::store::Id;
use crate::manifest::json::Json;
use crate::manifest::text::go_value;

pub const BEHAVIOUR: Behaviour = Behaviour {
    admit: admit_class,
    written: Cluster::refresh_templates_soon,
    removed: Cluster::refresh_templates_soon,
    ..Behaviour::STORED
};

const TEMPLATE_HOLDERS: [&Kind; 4] = [kinds::REPLICA_SET, kinds::STATEFUL_SET, kinds::DAEMON_SET, kinds::JOB];

fn admit_class(cluster: &Cluster, class: &mut Value, old: Option<Id>) -> Result<(), ApiError> {
    let Some(other) = cluster.default_class().filter(|&other| class["globalDefault"].is_true() && Some(other) != old)
    else {
        return Ok(());
    };
    let other = cluster.store[other].name.name();
    let why = format!("PriorityClass {other} is already marked as default. Only one default can exist");
    Err(ApiError::forbidden(kinds::PRIORITY_CLASS, class.at("metadata.name").text(), &why))
}

impl Cluster {
    fn default_class(&self) -> Option<Id> {
        let mut classes = self.store.all(kinds::PRIORITY_CLASS, None).into_iter();
        classes.find(|&id| self.store[id].document()["globalDefault"].is_true())
    }

    /// The class that a pod's spec names, if it names one. The error says why the pod is refused.
    pub(super) fn named_class(&self, spec: &Value) -> Result<Option<Id>, String> {
        let name = spec["priorityClassName"].text();
        if name.is_empty() {
            return Ok(None);
        }
        let class = self.store.find(kinds::PRIORITY_CLASS, "", name);
        class.map(Some).ok_or_else(|| format!("no PriorityClass with name {name} was found"))
    }

    /// Writes the priority into a pod's spec. The error says why the pod is refused.
    pub(super) fn add_priority(&self, spec: &mut Value) -> Result<(), String> {
        let class = self.named_class(spec)?.or_else(|| self.default_class()).map(|id| self.store[id].document());
        let class = class.unwrap_or(&Value::Null);
        let policy = class["preemptionPolicy"].as_str().unwrap_or("PreemptLowerPriority");
        spec.put("priorityClassName", class.at("metadata.name").clone());
        let mut refusal = Ok(());
        for (field, computed, what) in [
            ("preemptionPolicy", Value::from(policy), "string value of PreemptionPolicy"),
            ("priority", class["value"].int().into(), "integer value of priority"),
        ] {
            if let Some(given) = spec.get(field).filter(|given| **given != computed) {
                refusal = Err(format!(
                    "the {what} ({}) must not be provided in pod spec; priority admission controller computed {} from \
                     the given PriorityClass name",
                    go_value(given),
                    go_value(&computed)
                ));
            }
            spec.put(field, computed);
        }
        refusal
    }

    /// A controller keeps its template as admission left it, so it must read it again when what admission adds has changed.
    pub(in crate::cluster) fn refresh_templates_soon(&mut self, _cause: Id) {
        let has_templates = TEMPLATE_HOLDERS.iter().any(|kind| self.store.count(kind) > 0);
        if has_templates && !std::mem::replace(&mut self.are_templates_stale, true) {
            self.clock.after(0, Timer::RefreshTemplates);
        }
    }

    pub(in crate::cluster) fn refresh_templates(&mut self) {
        self.are_templates_stale = false;
        for kind in TEMPLATE_HOLDERS {
            self.store.all(kind, None).into_iter().for_each(|id| (Behaviour::of(kind).written)(self, id));
        }
    }
}
