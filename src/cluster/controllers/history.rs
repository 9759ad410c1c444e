//! ControllerRevisions: the templates that a StatefulSet or a DaemonSet has had.

use std::rc::Rc;

use serde_json::Value;

use super::deployment::name_hash;
use crate::api::kinds;
use crate::api::model::count;
use crate::cluster::pods::Template;
use crate::cluster::store::{Id, Name};
use crate::cluster::{Cascade, Cluster, chance};
use crate::manifest::json::{Json, object};
use crate::manifest::order;

/// The label that says which revision a pod was made from.
pub const POD_REVISION: &str = "controller-revision-hash";
/// Leaves room in a name for the hash.
const LONGEST_PREFIX: usize = 223;

#[derive(Clone, Default)]
pub struct History {
    /// By number, so the last has the workload's template.
    pub revisions: Vec<Rc<Snapshot>>,
    /// The workload was written since the list was made.
    pub is_stale: bool,
}

pub struct Snapshot {
    pub id: Id,
    pub number: u32,
    /// The value of `POD_REVISION` on its pods.
    pub label: String,
    pub key: u32,
    pub colour: u32,
    pub template: Value,
    pub pod: Template,
}

pub fn revision_key(label: &str) -> u32 {
    chance::mix(chance::hash(&[label])) as u32
}

/// The template in a ControllerRevision.
pub fn template_of_revision(revision: &Value) -> Value {
    let mut template = revision.at("data.spec.template").clone();
    template.unset("$patch");
    template
}

impl History {
    pub fn with_key(&self, key: u32) -> Option<&Snapshot> {
        self.revisions.iter().find(|revision| revision.key == key).map(|revision| &**revision)
    }
}

impl Snapshot {
    /// The template, labelled for a pod of this revision.
    pub fn pod_template(&self) -> Value {
        let mut template = self.template.clone();
        template.slot("metadata.labels").put(POD_REVISION, self.label.as_str().into());
        template
    }
}

impl Cluster {
    /// The revision with the workload's template, which is made or renumbered if need be.
    pub(super) fn newest_revision(&mut self, owner: Id) -> Rc<Snapshot> {
        let history = &self.rosters[owner].history;
        if history.is_stale || history.revisions.iter().any(|revision| self.store.get(revision.id).is_none()) {
            self.read_history(owner);
        }
        self.rosters[owner].history.revisions.last().cloned().expect("the history ends in the workload's template")
    }

    fn read_history(&mut self, owner: Id) {
        let (object, selector) = (self.store[owner].clone(), self.rosters[owner].selector.clone());
        let mut ids = self.store.select(kinds::CONTROLLER_REVISION, Some(object.name.namespace()), &selector);
        for &id in &ids {
            if self.store[id].content.controller.is_none() {
                self.edit_list(id, "ownerReferences", Some(self.store.controller_reference(owner)), &|_| false);
            }
        }
        ids.retain(|&id| self.store[id].content.controller == Some(owner));
        let number = |cluster: &Cluster, id: Id| count(&cluster.store[id].document()["revision"]);
        order::sort(&mut ids, &|&left, &right| number(self, left).cmp(&number(self, right)));
        let next = ids.last().map_or(0, |&id| number(self, id)) + 1;
        let is_same = |&id: &Id| template_of_revision(self.store[id].document()) == object.spec()["template"];
        match ids.iter().rposition(is_same) {
            Some(place) if place + 1 == ids.len() => {}
            Some(place) => {
                self.edit(ids[place], &|revision| revision.put("revision", next.into()));
                ids[place..].rotate_left(1);
            }
            None => ids.push(self.create_revision(owner, next)),
        }
        let known = std::mem::take(&mut self.rosters[owner].history).revisions;
        let mut revisions = Vec::new();
        for id in ids {
            let earlier = known.iter().find(|revision| revision.id == id).map(|revision| revision.colour);
            let colour = earlier.unwrap_or_else(|| self.next_colour(known.last().map(|last| last.colour)));
            let revision = &self.store[id];
            let label = revision.content.labels.get(POD_REVISION).map_or(revision.name.name(), String::as_str);
            let (key, template) = (revision_key(label), template_of_revision(revision.document()));
            let pod = self.pod_template(owner, &template);
            revisions.push(Rc::new(Snapshot {
                id,
                number: number(self, id),
                label: label.into(),
                key,
                colour,
                template,
                pod,
            }));
        }
        if known.last().map(|old| old.id) != revisions.last().map(|new| new.id) {
            self.begin_rollout(owner);
        }
        self.rosters[owner].history = History { revisions, is_stale: false };
    }

    fn create_revision(&mut self, owner: Id, number: u32) -> Id {
        let object = &self.store[owner];
        let (namespace, name) = (object.name.namespace(), object.name.name());
        let name_with = |hash: &str| format!("{}-{hash}", name.get(..LONGEST_PREFIX).unwrap_or(name));
        let is_free =
            |hash: &String| self.store.find(kinds::CONTROLLER_REVISION, namespace, &name_with(hash)).is_none();
        let mut template = object.spec()["template"].clone();
        // Hashes depend on what they collided with, and pods keep theirs even if someone deletes the revision.
        let known = &self.rosters[owner].history.revisions;
        let same = known.iter().filter(|old| old.template == template);
        let earlier = same.filter_map(|old| old.label.rsplit('-').next()).map(str::to_owned);
        let fresh = (0..).map(|collisions| name_hash(&template, collisions));
        let unused = fresh.filter(|hash| known.iter().all(|old| !old.label.ends_with(hash)));
        let hash = earlier.chain(unused).find(is_free).unwrap_or_default();
        let mut labels = template.at("metadata.labels").clone();
        let label = if object.kind == kinds::DAEMON_SET { POD_REVISION } else { "controller.kubernetes.io/hash" };
        labels.put(label, hash.as_str().into());
        template.put("$patch", "replace".into());
        let document = object! {
            "apiVersion": "apps/v1", "kind": "ControllerRevision", "revision": number,
            "metadata": object! {
                "labels": labels, "annotations": object.document().at("metadata.annotations").clone(),
                "ownerReferences": vec![self.store.controller_reference(owner)],
            },
            "data": object! {"spec": object! {"template": template}},
        };
        self.insert(kinds::CONTROLLER_REVISION, Name::new(namespace, &name_with(&hash)), self.store.content(document))
    }

    /// Forgets the oldest revisions past the limit. The newest, `kept` and those with pods always stay.
    pub(super) fn trim_revisions(&mut self, owner: Id, kept: Id) {
        let (roster, limit) = (&self.rosters[owner], count(&self.store[owner].spec()["revisionHistoryLimit"]));
        let older = roster.history.revisions.split_last().map_or(&[][..], |parts| parts.1);
        let unused = older.iter().filter(|old| old.id != kept && roster.pods_of(old.key).next().is_none());
        let counted = if self.daemon_sets.has(owner) { older.len() } else { unused.clone().count() };
        for id in unused.take(counted.saturating_sub(limit as usize)).map(|old| old.id).collect::<Vec<_>>() {
            self.delete_object(id, Cascade::Background, None);
            self.rosters[owner].history.revisions.retain(|revision| revision.id != id);
        }
    }
}
