//! The field managers of each object.
//!
//! Only users' writes are noted as they happen. What controllers wrote is worked out when someone asks, from how the
//! object has changed since, so it costs them nothing.

use std::rc::Rc;

use serde_json::Value;

use super::room::size;
use super::{WriteOptions, Written};
use crate::api::managed::{self, Manager, Owners};
use crate::api::{self, ApiError, Kind, kinds};
use crate::cluster::Cluster;
use crate::cluster::pods::{add_first_status, without_admitted};
use crate::cluster::store::{Content, Id, Object};
use crate::manifest::json::{Json, object, omit_empty};
use crate::manifest::time::{Time, timestamp};

const CONTROLLERS: &str = "kube-controller-manager";
/// An update that waits to be worked out holds on to its documents, so only a few small ones may.
const MAX_WAITING_UPDATES: u8 = 2;
const MAX_WAITING_BYTES: usize = 16 << 10;

/// The last write by a user.
#[derive(Clone)]
pub struct LastWrite {
    record: Record,
    time: Time,
    content: Rc<Content>,
}

#[derive(Clone)]
pub(super) enum Record {
    /// The document as it was sent. Most objects are never asked about, so their fields are not yet listed.
    Created(Manager, Value),
    Updated(Rc<Update>),
    Known(Owners),
}

/// All that is needed to work out the owners after an update.
pub(super) struct Update {
    /// As it was before.
    object: Object,
    earlier: Option<LastWrite>,
    /// How many updates in a row have not been worked out, this one included.
    waiting: u8,
    manager: Manager,
    time: Time,
    live: Value,
    written: Value,
}

impl Update {
    fn owners(&self) -> Owners {
        let mut owners = owners_of(&self.object, self.earlier.as_ref(), &self.live);
        let tracked = managed::as_tracked(self.object.kind, &self.written, Some(&self.live));
        owners.update(&self.manager, &timestamp(self.time), &self.live, &tracked);
        owners.forget_old_updates();
        owners
    }
}

impl Cluster {
    pub(super) fn note_write(&mut self, id: Id, record: Record) {
        if let Some(content) = self.store.get(id).map(|object| object.content.clone()) {
            self.last_writes.insert(id, LastWrite { record, time: self.now(), content });
        }
    }

    /// The record of a manager's replacing the `live` object.
    pub(super) fn record_update(&self, id: Id, manager: Manager, live: &Value, written: Value) -> Record {
        let (object, earlier) = (self.store[id].clone(), self.last_writes.get(id).cloned());
        let waiting = match earlier.as_ref().map(|earlier| &earlier.record) {
            Some(Record::Updated(update)) => update.waiting + 1,
            _ => 1,
        };
        let may_wait = waiting <= MAX_WAITING_UPDATES && size(live) + size(&written) <= MAX_WAITING_BYTES;
        let update = Update { object, earlier, waiting, manager, time: self.now(), live: live.clone(), written };
        if may_wait { Record::Updated(Rc::new(update)) } else { Record::Known(update.owners()) }
    }

    fn owners(&self, id: Id, live: &Value) -> Owners {
        owners_of(&self.store[id], self.last_writes.get(id), live)
    }

    /// Adds `metadata.managedFields` to the document of a live object.
    pub fn add_managed_fields(&self, document: &mut Value) {
        let Some(kind) = Kind::of(document["apiVersion"].text(), document["kind"].text()) else { return };
        let Some(id) = self.store.id_of(document.at("metadata.uid").text()).filter(|&id| self.store.get(id).is_some())
        else {
            return;
        };
        let mut owners = self.owners(id, document);
        let mut status = object! {"status": document["status"].clone()};
        // A Job's conditions are owned whole, as a text is.
        if let Some(conditions) = status.pointer_mut("/status/conditions").filter(|_| kind == kinds::JOB) {
            *conditions = conditions.to_string().into();
        }
        let (first, writer) = first_status(kind, document);
        let since = self.last_writes.get(id).map_or(self.store[id].created, |last| last.time);
        owners.update(&Manager::updating(writer, "status"), &latest_time(document, since), &first, &status);
        document.slot("metadata").put("managedFields", omit_empty(owners.into_list(kind)));
    }

    /// Server-side apply.
    pub fn apply(
        &mut self,
        kind: &'static Kind,
        configuration: &Value,
        options: WriteOptions,
        is_forced: bool,
    ) -> Result<Written, ApiError> {
        let [namespace, name] = ["namespace", "name"].map(|key| configuration["metadata"][key].text());
        let id = self.store.find(kind, namespace, name);
        let live = id.map(|id| self.render(id)).unwrap_or_default();
        let owners = id.map(|id| self.owners(id, &live)).unwrap_or_default();
        let (manager, now) = (options.manager.clone().unwrap_or_default().name, timestamp(self.now()));
        let applied = managed::apply(configuration, &live, owners, (&manager, &now), is_forced)?;
        let (dry_run, options) = (options.dry_run, WriteOptions { manager: None, ..options });
        let written = match id {
            Some(_) => self.update(kind, applied.document, options),
            None => self.create(kind, applied.document, options),
        }?;
        if let Some(id) = self.store.find(kind, namespace, name).filter(|_| !dry_run) {
            self.note_write(id, Record::Known(applied.owners));
        }
        Ok(written)
    }
}

/// The owners of all but the status.
fn owners_of(object: &Object, last: Option<&LastWrite>, live: &Value) -> Owners {
    let own_part = |document: &Value| {
        let mut document = document.clone();
        if object.kind == kinds::POD {
            without_admitted(document.slot("spec"));
        }
        document
    };
    let current = own_part(object.document());
    let Some(last) = last else {
        let maker = Manager::updating(if object.kind == kinds::NODE { "kubelet" } else { CONTROLLERS }, "");
        return Owners::of_new(object.kind, &maker, object.created, &current);
    };
    let mut owners = match &last.record {
        Record::Created(manager, written) => Owners::of_new(object.kind, manager, object.created, written),
        Record::Updated(update) => update.owners(),
        Record::Known(owners) => owners.clone(),
    };
    let (time, mut known) = (latest_time(live, last.time), own_part(&last.content.document));
    // An autoscaler sets the replicas of a workload that no controller owns.
    if object.content.controller.is_none() && known.at("spec.replicas") != current.at("spec.replicas") {
        let before = known.clone();
        *known.slot("spec.replicas") = current.at("spec.replicas").clone();
        owners.update(&Manager::updating(CONTROLLERS, "scale"), &time, &before, &known);
    }
    // A Deployment's revision is written along with its status.
    let subresource = if object.kind == kinds::DEPLOYMENT { "status" } else { "" };
    owners.update(&Manager::updating(CONTROLLERS, subresource), &time, &known, &current);
    owners
}

/// The status that the server itself gave an object, and who has written the rest.
fn first_status(kind: &Kind, live: &Value) -> (Value, &'static str) {
    let mut first = object! {"spec": live["spec"].clone()};
    api::start_status(kind, &mut first);
    let is_bound = !live.at("spec.nodeName").is_null();
    if kind == kinds::POD {
        add_first_status(&mut first, 0);
        // Binding adds this condition, and so does a scheduling gate.
        if is_bound || !first.at("status.conditions").is_null() {
            let mut scheduled =
                live.at("status.conditions").items().iter().filter(|each| each["type"] == "PodScheduled");
            let mut scheduled = scheduled.next().cloned().unwrap_or_default();
            scheduled.unset("observedGeneration");
            *first.slot("status.conditions") = vec![scheduled].into();
        }
    }
    let writer = match kind {
        _ if kind == kinds::POD && !is_bound => "kube-scheduler",
        _ if kind == kinds::POD || kind == kinds::NODE => "kubelet",
        _ => CONTROLLERS,
    };
    (object! {"status": first["status"].take()}, writer)
}

/// When a controller last wrote, as far as the object's conditions tell.
fn latest_time(live: &Value, since: Time) -> String {
    let conditions = live.at("status.conditions").items().iter();
    let times =
        conditions.flat_map(|condition| ["lastTransitionTime", "lastUpdateTime"].map(|key| condition[key].text()));
    times.max().unwrap_or_default().max(&timestamp(since)).to_owned()
}
