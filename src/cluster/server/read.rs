//! Objects as documents. Reading changes nothing.

use serde_json::Value;

use super::Behaviour;
use crate::api::{ApiError, Kind, Selector, kinds};
use crate::cluster::Cluster;
use crate::cluster::store::{Id, Object};
use crate::manifest::json::Json;
use crate::manifest::order;
use crate::manifest::time::{SECOND, timestamp};

impl Cluster {
    pub fn get(&self, kind: &Kind, namespace: &str, name: &str) -> Result<Value, ApiError> {
        if kind == kinds::EVENT {
            let mut events = self.list_events(Some(namespace)).into_iter();
            return events
                .find(|event| event.at("metadata.name") == name)
                .ok_or_else(|| ApiError::not_found(kind, name));
        }
        self.require(kind, namespace, name).map(|id| self.render(id))
    }

    /// In the order of their names. `None` lists every namespace.
    pub fn list(&self, kind: &Kind, namespace: Option<&str>, selector: &Selector) -> Vec<Value> {
        if kind == kinds::EVENT {
            return if selector.matches(&Default::default()) { self.list_events(namespace) } else { Vec::new() };
        }
        self.store.select(kind, namespace, selector).into_iter().map(|id| self.render(id)).collect()
    }

    /// The pods of one node, in the order of their names.
    pub fn list_on_node(&self, node: &str, selector: &Selector) -> Vec<Value> {
        let mut pods = self.store.find(kinds::NODE, "", node).map_or(Vec::new(), |node| self.pods_on(node));
        pods.retain(|&pod| selector.matches(&self.store[pod].content.labels));
        order::sort(&mut pods, &|&left, &right| self.store[left].name.key().cmp(self.store[right].name.key()));
        pods.into_iter().map(|id| self.render(id)).collect()
    }

    /// The namespace and name of each object that `list` would give, with no document built.
    pub fn names(&self, kind: &Kind, namespace: Option<&str>, selector: &Selector) -> Vec<(String, String)> {
        let names = self.store.select(kind, namespace, selector).into_iter().map(|id| &self.store[id].name);
        names.map(|name| (name.namespace().to_owned(), name.name().to_owned())).collect()
    }

    pub fn version(&self, kind: &Kind, namespace: &str, name: &str) -> Option<u64> {
        self.store.find(kind, namespace, name).map(|id| self.store[id].version)
    }

    pub(in crate::cluster) fn require(&self, kind: &Kind, namespace: &str, name: &str) -> Result<Id, ApiError> {
        self.store.find(kind, namespace, name).ok_or_else(|| ApiError::not_found(kind, name))
    }

    pub(in crate::cluster) fn render(&self, id: Id) -> Value {
        let object = &self.store[id];
        let mut document = object.document().clone();
        self.stamp(&mut document, id, object);
        (Behaviour::of(object.kind).render)(self, id, &mut document);
        document
    }

    /// Adds the metadata that the server keeps.
    pub(super) fn stamp(&self, document: &mut Value, id: Id, object: &Object) {
        let kind = object.kind;
        let has_generation = kind == kinds::POD
            || kind == kinds::ENDPOINT_SLICE
            || kind == kinds::PRIORITY_CLASS
            || kind.group == kinds::MUTATING_WEBHOOK_CONFIGURATION.group
            || (document["spec"].is_object()
                && kind != kinds::LEASE
                && kind != kinds::HORIZONTAL_POD_AUTOSCALER
                && (!kind.group.is_empty() || kind.kind == "ReplicationController"));
        let metadata = document.slot("metadata");
        metadata.put("name", object.name.name().into());
        metadata.put("namespace", kind.namespaced.then(|| object.name.namespace()).into());
        metadata.put("uid", self.store.uid(id).into());
        metadata.put("creationTimestamp", timestamp(object.created).into());
        metadata.put("resourceVersion", (object.version > 0).then(|| object.version.to_string()).into());
        metadata.put("generation", has_generation.then_some(object.generation).into());
        if let Some(deletion) = object.deletion {
            metadata.put("deletionTimestamp", timestamp(deletion.requested + deletion.grace).into());
            metadata.put("deletionGracePeriodSeconds", (deletion.grace / SECOND).into());
        }
    }
}

/// Takes out what `stamp` and the status add, leaving what a writer decides.
pub(super) fn unstamp(document: &mut Value) {
    document.unset("status");
    let metadata = document.slot("metadata");
    for field in
        "uid creationTimestamp resourceVersion generation deletionTimestamp deletionGracePeriodSeconds managedFields"
            .split(' ')
    {
        metadata.unset(field);
    }
}
