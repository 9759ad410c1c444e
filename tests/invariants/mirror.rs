//! The cluster as a client sees it. Checks read these documents, not the engine's running counts.

use std::collections::HashMap;
use std::rc::Rc;

use rollout_lab::api::{Kind, Selector};
use rollout_lab::cluster::Cluster;
use rollout_lab::manifest::json::Json;
use serde_json::Value;

pub type Documents = Vec<Rc<Value>>;

/// Building documents is most of a session's cost, so each is kept until its resource version changes.
#[derive(Default)]
pub struct Mirror(HashMap<u64, Rc<Value>>);

impl Mirror {
    pub fn get(&mut self, cluster: &Cluster, kind: &Kind, name: &str) -> Option<Rc<Value>> {
        let known = self.0.entry(cluster.version(kind, "default", name)?);
        Some(known.or_insert_with(|| cluster.get(kind, "default", name).ok().unwrap().into()).clone())
    }

    pub fn list(&mut self, cluster: &Cluster, kind: &Kind) -> Documents {
        names(cluster, kind).iter().filter_map(|name| self.get(cluster, kind, name)).collect()
    }

    /// The objects of a kind that this one controls.
    pub fn owned(&mut self, cluster: &Cluster, kind: &Kind, owner: &Value) -> Documents {
        self.list(cluster, kind).into_iter().filter(|object| object.is_controlled_by(owner)).collect()
    }
}

pub fn names(cluster: &Cluster, kind: &Kind) -> Vec<String> {
    cluster.names(kind, Some("default"), &Selector::default()).into_iter().map(|(_, name)| name).collect()
}

pub trait Object: Json {
    fn name(&self) -> &str {
        self.at("metadata.name").text()
    }

    fn uid(&self) -> &str {
        self.at("metadata.uid").text()
    }

    fn node(&self) -> &str {
        self.at("spec.nodeName").text()
    }

    fn owners(&self) -> &[Value] {
        self.at("metadata.ownerReferences").items()
    }

    fn is_controlled_by(&self, owner: &Value) -> bool {
        self.owners().iter().any(|reference| reference["controller"].is_true() && reference["uid"] == owner.uid())
    }

    fn is_deleted(&self) -> bool {
        !self.at("metadata.deletionTimestamp").is_null()
    }

    fn has_condition(&self, condition: &str) -> bool {
        self.at("status.conditions").items().iter().any(|own| own["type"] == condition && own["status"] == "True")
    }

    fn has_ended(&self) -> bool {
        matches!(self.at("status.phase").text(), "Succeeded" | "Failed")
    }

    fn is_active(&self) -> bool {
        !self.is_deleted() && !self.has_ended()
    }

    fn is_ready(&self) -> bool {
        self.is_active() && self.has_condition("Ready")
    }

    /// Of a StatefulSet's pod.
    fn ordinal(&self) -> i64 {
        self.name().rsplit('-').next().unwrap().parse().unwrap()
    }
}

impl Object for Value {}

pub fn count(documents: &Documents, is_counted: impl Fn(&Value) -> bool) -> i64 {
    documents.iter().filter(|document| is_counted(document)).count() as i64
}
