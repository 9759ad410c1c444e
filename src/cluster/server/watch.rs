//! Watches. With none open, a change costs nothing here.

use std::mem;

use serde_json::Value;

use crate::api::{Kind, Selector, kinds, labels_of};
use crate::cluster::Cluster;
use crate::cluster::store::Id;
use crate::manifest::json::Json;

pub type WatchId = u32;

/// `ADDED`, `MODIFIED` or `DELETED`.
type Change = &'static str;

#[derive(Clone, Default)]
pub struct Watches {
    open: Vec<Watch>,
    last_id: WatchId,
    /// Objects whose documents are yet to be sent. They are built once the change is whole.
    changed: Vec<(Id, Change)>,
}

#[derive(Clone)]
struct Watch {
    id: WatchId,
    kind: &'static Kind,
    namespace: Option<String>,
    selector: Selector,
    changes: Vec<(Change, Value)>,
}

/// One version of one object.
#[derive(Clone, Copy, PartialEq)]
pub struct Sighting(Id, u64);

impl Cluster {
    pub fn sight(&self, kind: &Kind, namespace: &str, name: &str) -> Option<Sighting> {
        self.store.find(kind, namespace, name).map(|id| Sighting(id, self.store[id].version))
    }

    pub fn has_changed_since(&self, Sighting(id, version): Sighting) -> bool {
        self.store.get(id).is_none_or(|object| object.version != version)
    }

    pub fn watch(&mut self, kind: &'static Kind, namespace: Option<&str>, selector: Selector) -> WatchId {
        self.send_changes();
        self.watches.last_id += 1;
        let (id, namespace) = (self.watches.last_id, namespace.filter(|_| kind.namespaced).map(str::to_owned));
        self.watches.open.push(Watch { id, kind, namespace, selector, changes: Vec::new() });
        if kind == kinds::EVENT {
            // Skipped probes send their events to no one.
            self.wake_all_probes();
        }
        id
    }

    pub fn take_changes(&mut self, id: WatchId) -> Vec<(Change, Value)> {
        self.send_changes();
        self.watches
            .open
            .iter_mut()
            .find(|watch| watch.id == id)
            .map_or(Vec::new(), |watch| mem::take(&mut watch.changes))
    }

    pub fn unwatch(&mut self, id: WatchId) {
        self.watches.open.retain(|watch| watch.id != id);
    }

    pub(in crate::cluster) fn is_watched(&self, kind: &Kind) -> bool {
        self.watches.open.iter().any(|watch| watch.kind == kind)
    }

    pub(super) fn note_change(&mut self, id: Id, change: Change) {
        self.rouse_autoscalers();
        let kind = self.store[id].kind;
        if !self.is_watched(kind) {
            return;
        }
        if change == "DELETED" {
            self.send_changes();
            self.announce(kind, change, &self.render(id));
        } else if self.watches.changed.last().is_none_or(|last| last.0 != id) {
            self.watches.changed.push((id, change));
        }
    }

    fn send_changes(&mut self) {
        for (id, change) in mem::take(&mut self.watches.changed) {
            if let Some(object) = self.store.get(id) {
                self.announce(object.kind, change, &self.render(id));
            }
        }
    }

    pub(in crate::cluster) fn announce(&mut self, kind: &Kind, change: Change, document: &Value) {
        let metadata = &document["metadata"];
        let labels = labels_of(&metadata["labels"]);
        for watch in &mut self.watches.open {
            let is_in_scope =
                watch.namespace.as_ref().is_none_or(|namespace| namespace == metadata["namespace"].text());
            if watch.kind == kind && is_in_scope && watch.selector.matches(&labels) {
                watch.changes.push((change, document.clone()));
            }
        }
    }
}
