//! Creating and updating objects, for users and for controllers.

use std::rc::Rc;

use serde_json::Value;

use super::Behaviour;
use super::managers::Record;
use super::read::unstamp;
use crate::api::managed::Manager;
use crate::api::{self, ApiError, FieldValidation, Kind, kinds};
use crate::cluster::Cluster;
use crate::cluster::chance::{self, Purpose};
use crate::cluster::pods::add_first_status;
use crate::cluster::store::{Content, Id, Name, Object};
use crate::manifest::json::{Json, omit_empty};
use crate::manifest::time::timestamp;

/// A generated name keeps this much of its prefix, so that it fits in a DNS label.
const LONGEST_PREFIX: usize = 58;

#[derive(Clone, Default)]
pub struct WriteOptions {
    pub dry_run: bool,
    pub validation: FieldValidation,
    /// `None` for a controller.
    pub manager: Option<Manager>,
}

pub struct Written {
    pub document: Value,
    pub warnings: Vec<String>,
}

impl Cluster {
    pub fn create(
        &mut self,
        kind: &'static Kind,
        mut document: Value,
        options: WriteOptions,
    ) -> Result<Written, ApiError> {
        refuse_events(kind)?;
        let namespace =
            if kind.namespaced { document.at("metadata.namespace").text().to_owned() } else { String::new() };
        if kind.namespaced {
            self.require_open_namespace(kind, &namespace, document.at("metadata.name").text())?;
        }
        let record = options.manager.map(|manager| Record::Created(manager, document.clone()));
        let warnings = api::admit(kind, &mut document, None, options.validation)?;
        if !options.dry_run && !document.at("metadata.resourceVersion").text().is_empty() {
            return Err(ApiError::new("", "resourceVersion should not be set on objects to be created".to_owned()));
        }
        let name = match document.at("metadata.name").text() {
            "" => self.generate_name(kind, &namespace, document.at("metadata.generateName").text(), options.dry_run),
            name => Name::new(&namespace, name),
        };
        *document.slot("metadata.name") = name.name().into();
        self.admit(kind, &name, &mut document, None, options.dry_run)?;
        if self.store.find(kind, &namespace, name.name()).is_some() {
            return Err(ApiError { warnings, ..ApiError::already_exists(kind, name.name()) });
        }
        let status = document["status"].clone();
        unstamp(&mut document);
        let bytes = if record.is_some() { self.check_room(&document, 0)? } else { 0 };
        if options.dry_run {
            let content = Rc::default();
            let object = Object { kind, name, content, created: self.now(), deletion: None, generation: 1, version: 0 };
            self.stamp(&mut document, self.store.next_id(), &object);
            document.put("status", status);
            if kind == kinds::POD {
                add_first_status(&mut document, self.now());
            } else if kind == kinds::PERSISTENT_VOLUME {
                *document.slot("status.lastPhaseTransitionTime") = timestamp(self.now()).into();
            }
            return Ok(Written { document, warnings });
        }
        let id = self.insert(kind, name, self.counted_content(document, bytes));
        if let Some(record) = record {
            self.note_write(id, record);
        }
        Ok(Written { document: self.render(id), warnings })
    }

    pub fn update(
        &mut self,
        kind: &'static Kind,
        mut document: Value,
        options: WriteOptions,
    ) -> Result<Written, ApiError> {
        refuse_events(kind)?;
        let metadata = &document["metadata"];
        let id = self.require(kind, metadata["namespace"].text(), metadata["name"].text())?;
        let mut object = self.store[id].clone();
        if !["", &object.version.to_string()].contains(&metadata["resourceVersion"].text()) {
            return Err(ApiError::conflict(kind, object.name.name()));
        }
        let mut old = self.render(id);
        let sent = options.manager.filter(|_| !options.dry_run).map(|manager| (manager, document.clone()));
        let warnings = api::admit(kind, &mut document, Some(&old), options.validation)?;
        self.admit(kind, &object.name, &mut document, Some(id), options.dry_run)?;
        let record = sent.map(|(manager, sent)| self.record_update(id, manager, &old, sent));
        let status = old.unset("status");
        unstamp(&mut document);
        unstamp(&mut old);
        object.generation += u32::from(kind.is_new_generation(&old, &document));
        if !options.dry_run && document != old {
            let before = object.content.written_bytes;
            let bytes = if record.is_some() { self.check_room(&document, before)? } else { before };
            self.touch(id).generation = object.generation;
            object.version = self.store[id].version;
            self.rewrite(id, document.clone(), bytes);
            if let Some(record) = record {
                self.note_write(id, record);
            }
        }
        self.stamp(&mut document, id, &object);
        document.put("status", status);
        Ok(Written { document, warnings })
    }

    /// The checks and defaults that depend on the cluster.
    fn admit(
        &self,
        kind: &'static Kind,
        name: &Name,
        document: &mut Value,
        old: Option<Id>,
        is_trial: bool,
    ) -> Result<(), ApiError> {
        if kind == kinds::SERVICE {
            self.allocate(document, old, is_trial)?;
        }
        (Behaviour::of(kind).admit)(self, document, old)?;
        self.check_quotas(kind, name.namespace(), name.name(), document, old)
    }

    fn require_open_namespace(&self, kind: &Kind, namespace: &str, name: &str) -> Result<(), ApiError> {
        let id = self.require(kinds::NAMESPACE, "", namespace)?;
        if self.store[id].deletion.is_none() {
            return Ok(());
        }
        let why = format!("unable to create new content in namespace {namespace} because it is being terminated");
        Err(ApiError::forbidden(kind, name, &why))
    }

    pub(in crate::cluster) fn generate_name(
        &mut self,
        kind: &Kind,
        namespace: &str,
        prefix: &str,
        is_trial: bool,
    ) -> Name {
        let prefix = prefix.get(..LONGEST_PREFIX).unwrap_or(prefix);
        let key = chance::draw(self.seed, Purpose::Name, chance::hash(&[kind.kind, namespace, prefix]), 0);
        let mut count = self.name_counts.get(&key).copied().unwrap_or_default();
        loop {
            let name = [prefix, &chance::name_suffix(key, count)].concat();
            count += 1;
            if self.store.find(kind, namespace, &name).is_none() {
                if !is_trial {
                    self.name_counts.insert(key, count);
                }
                return Name::new(namespace, &name);
            }
        }
    }

    /// Stores an object that needs no checking.
    pub(in crate::cluster) fn insert(&mut self, kind: &'static Kind, name: Name, content: Rc<Content>) -> Id {
        let id = self.add_to_store(kind, name, content);
        (Behaviour::of(kind).written)(self, id);
        self.check_owners(id);
        id
    }

    /// As `insert`, for a controller that sets up the object's state itself.
    pub(in crate::cluster) fn add_to_store(&mut self, kind: &'static Kind, name: Name, content: Rc<Content>) -> Id {
        let id = self.store.insert(kind, name, content, self.now());
        self.store.bump(id);
        self.note_change(id, "ADDED");
        self.charge_quotas(id, true);
        id
    }

    /// Marks the object as changed.
    pub(in crate::cluster) fn touch(&mut self, id: Id) -> &mut Object {
        self.note_change(id, "MODIFIED");
        self.store.bump(id)
    }

    /// Changes a document as a controller does, with no checks.
    pub(in crate::cluster) fn edit(&mut self, id: Id, change: &dyn Fn(&mut Value)) {
        let mut document = self.render(id);
        unstamp(&mut document);
        change(&mut document);
        self.touch(id);
        self.rewrite(id, document, self.store[id].content.written_bytes);
    }

    /// Sets an annotation that no controller needs to hear of.
    pub(in crate::cluster) fn annotate(&mut self, id: Id, key: &str, value: &str) {
        if self.store[id].annotation(key) != Some(value) {
            let content = Rc::make_mut(&mut self.touch(id).content);
            content.document.slot("metadata.annotations").put(key, value.into());
        }
    }

    /// Adds an item to a list in the metadata, or with `None` only takes out those that `is_dropped` names.
    pub(in crate::cluster) fn edit_list(
        &mut self,
        id: Id,
        field: &str,
        added: Option<Value>,
        is_dropped: &dyn Fn(&Value) -> bool,
    ) {
        self.edit(id, &|document| {
            let metadata = document.slot("metadata");
            let kept = metadata[field].items().iter().filter(|item| !is_dropped(item)).cloned();
            metadata.put(field, omit_empty(kept.chain(added.clone()).collect()));
        });
    }

    fn rewrite(&mut self, id: Id, document: Value, written_bytes: u64) {
        let old = self.store[id].content.clone();
        self.store.replace_content(id, self.counted_content(document, written_bytes));
        (Behaviour::of(self.store[id].kind).written)(self, id);
        self.charge_quotas(id, true);
        self.notify_owners(&old);
        self.check_owners(id);
        self.remove_if_finalized(id);
    }
}

pub(super) fn refuse_events(kind: &Kind) -> Result<(), ApiError> {
    if kind != kinds::EVENT {
        return Ok(());
    }
    Err(ApiError::new("MethodNotAllowed", "writing or deleting events is not simulated in Rollout Lab".to_owned()))
}
