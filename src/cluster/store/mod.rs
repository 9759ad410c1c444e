//! Every object, with indexes by name, label, owner and selector.

mod index;
mod object;
mod table;

use std::collections::BTreeMap;
use std::ops::{self, Bound};
use std::rc::Rc;

use serde_json::Value;

pub use index::{Index, pair};
pub use object::{Content, Deletion, Name, Object, is_same_text};
pub use table::{Id, Table};

use super::chance::{Purpose, draw, hash, mix};
use crate::api::{Kind, Labels, Selector, kinds, labels_of};
use crate::manifest::json::{Json, object};
use crate::manifest::order;
use crate::manifest::time::Time;

/// Stands for an owner whose UID this cluster never gave out.
const NOBODY: Id = 0;

#[derive(Clone)]
pub struct Store {
    seed: u64,
    objects: Table<Object>,
    /// By `Kind::index`.
    names: Vec<Rc<BTreeMap<Rc<str>, Id>>>,
    by_label: Index,
    by_owner: Index,
    /// Objects that select others, each under one term of its selector.
    by_selector: Index,
    last_id: Id,
    version: u64,
    pub written_bytes: u64,
}

impl Store {
    pub fn new(seed: u64) -> Store {
        Store {
            seed,
            objects: Table::default(),
            names: vec![Rc::default(); kinds::ALL.len()],
            by_label: Index::default(),
            by_owner: Index::default(),
            by_selector: Index::default(),
            last_id: NOBODY,
            version: 0,
            written_bytes: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.objects.len()
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn get(&self, id: Id) -> Option<&Object> {
        self.objects.get(id)
    }

    pub fn find(&self, kind: &Kind, namespace: &str, name: &str) -> Option<Id> {
        let namespace = if kind.namespaced { namespace } else { "" };
        self.names[kind.index()].get([namespace, "/", name].concat().as_str()).copied()
    }

    pub fn count(&self, kind: &Kind) -> usize {
        self.names[kind.index()].len()
    }

    /// In the order of their names.
    pub fn select(&self, kind: &Kind, namespace: Option<&str>, selector: &Selector) -> Vec<Id> {
        let namespace = if kind.namespaced { namespace } else { Some("") };
        let rarest_term = namespace.and_then(|namespace| self.by_label.rarest(&terms(kind, namespace, selector)));
        let mut ids = match rarest_term {
            Some(term) => self.by_label.list(term),
            None => {
                let prefix = namespace.map_or(String::new(), |namespace| format!("{namespace}/"));
                let names = self.names[kind.index()].range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded));
                names.take_while(|entry| entry.0.starts_with(&prefix)).map(|entry| *entry.1).collect()
            }
        };
        ids.retain(|&id| selector.matches(&self[id].content.labels));
        if rarest_term.is_some() {
            order::sort(&mut ids, &|&left, &right| self[left].name.key().cmp(self[right].name.key()));
        }
        ids
    }

    pub fn all(&self, kind: &Kind, namespace: Option<&str>) -> Vec<Id> {
        self.select(kind, namespace, &Selector::default())
    }

    /// Oldest first.
    pub fn dependents(&self, owner: Id) -> impl Iterator<Item = Id> {
        self.by_owner.get(owner.into())
    }

    /// Files or unfiles an object as one that selects others, for `selecting` to find.
    pub fn file_selector(&mut self, id: Id, selector: &Selector, is_filed: bool) {
        let (kind, namespace) = (self[id].kind, self[id].name.namespace());
        let terms = terms(kind, namespace, selector);
        let catch_all = scope(kind, namespace);
        if is_filed {
            self.by_selector.insert(self.by_selector.rarest(&terms).unwrap_or(catch_all), id);
        } else {
            terms.iter().chain([&catch_all]).for_each(|&term| self.by_selector.remove(term, id));
        }
    }

    /// The objects of a kind whose selectors may match this object.
    pub fn selecting(&self, kind: &Kind, id: Id) -> Vec<Id> {
        self.selecting_labels(kind, self[id].name.namespace(), &self[id].content.label_keys)
    }

    pub fn selecting_labels(&self, kind: &Kind, namespace: &str, label_keys: &[u64]) -> Vec<Id> {
        let scope = scope(kind, namespace);
        let mut ids = self.by_selector.list(scope);
        for label in label_keys {
            ids.extend(self.by_selector.get(scope ^ label));
        }
        ids
    }

    pub fn insert(&mut self, kind: &'static Kind, name: Name, content: Rc<Content>, now: Time) -> Id {
        self.last_id += 1;
        let id = self.last_id;
        Rc::make_mut(&mut self.names[kind.index()]).insert(name.key().clone(), id);
        self.objects
            .insert(id, Object { kind, name, content, created: now, deletion: None, generation: 1, version: 0 });
        self.file(id, true);
        id
    }

    pub fn replace_content(&mut self, id: Id, content: Rc<Content>) {
        self.file(id, false);
        self.objects[id].content = content;
        self.file(id, true);
    }

    /// Gives the object a new resource version, and lends it for changes that no index depends on.
    pub fn bump(&mut self, id: Id) -> &mut Object {
        self.version += 1;
        let object = &mut self.objects[id];
        object.version = self.version;
        object
    }

    pub fn remove(&mut self, id: Id) {
        self.file(id, false);
        if let Some(object) = self.objects.remove(id) {
            Rc::make_mut(&mut self.names[object.kind.index()]).remove(object.name.key());
        }
        self.version += 1;
    }

    fn file(&mut self, id: Id, is_filed: bool) {
        let object = &self.objects[id];
        match is_filed {
            true => self.written_bytes += object.content.written_bytes,
            false => self.written_bytes -= object.content.written_bytes,
        }
        let scope = scope(object.kind, object.name.namespace());
        for label in &object.content.label_keys {
            self.by_label.set(scope ^ label, id, is_filed);
        }
        for &owner in &object.content.owners {
            self.by_owner.set(owner.into(), id, is_filed);
        }
    }

    pub fn content(&self, document: Value) -> Rc<Content> {
        let references = document.at("metadata.ownerReferences").items();
        let owner = |reference: &Value| self.id_of(reference["uid"].text()).unwrap_or(NOBODY);
        let labels = labels_of(document.at("metadata.labels"));
        Rc::new(Content {
            written_bytes: 0,
            label_keys: label_keys(&labels),
            labels,
            owners: references.iter().map(owner).collect(),
            controller: references.iter().find(|reference| reference["controller"].is_true()).map(owner),
            document,
        })
    }

    pub fn next_id(&self) -> Id {
        self.last_id + 1
    }

    /// The first group holds the id, masked by the last, so that `id_of` needs no table.
    pub fn uid(&self, id: Id) -> String {
        let [middle, tail] = [0, 1].map(|part| draw(self.seed, Purpose::Uid, id.into(), part));
        let (head, tail) = (id ^ tail as u32, tail & 0xffff_ffff_ffff);
        let (time, version, variant) = (middle as u16, middle >> 52, 0x8000 | ((middle >> 16) & 0x3fff));
        format!("{head:08x}-{time:04x}-4{version:03x}-{variant:04x}-{tail:012x}")
    }

    pub fn id_of(&self, uid: &str) -> Option<Id> {
        let number = |digits: Option<&str>| Id::from_str_radix(digits?, 16).ok();
        Some(number(uid.get(..8))? ^ number(uid.get(28..))?).filter(|&id| self.uid(id) == uid)
    }

    pub fn controller_reference(&self, owner: Id) -> Value {
        let object = &self[owner];
        object! {
            "apiVersion": object.kind.api_version(), "kind": object.kind.kind, "name": object.name.name(),
            "uid": self.uid(owner), "controller": true, "blockOwnerDeletion": true,
        }
    }
}

impl ops::Index<Id> for Store {
    type Output = Object;

    fn index(&self, id: Id) -> &Object {
        &self.objects[id]
    }
}

pub fn label_key(key: &str, value: &str) -> u64 {
    hash(&[key, value])
}

pub fn label_keys(labels: &Labels) -> Vec<u64> {
    labels.iter().map(|(key, value)| label_key(key, value)).collect()
}

/// With a `label_key` mixed in, it is a term: what objects are filed under.
fn scope(kind: &Kind, namespace: &str) -> u64 {
    mix(hash(&[namespace]) ^ kind.index() as u64)
}

fn terms(kind: &Kind, namespace: &str, selector: &Selector) -> Vec<u64> {
    selector.equalities().map(|(key, value)| scope(kind, namespace) ^ label_key(key, value)).collect()
}
