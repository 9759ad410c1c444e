//! What every stored object has, whatever its kind.

use std::rc::Rc;

use serde_json::Value;

use super::Id;
use crate::api::{Kind, Labels};
use crate::manifest::json::Json;
use crate::manifest::time::Time;

/// `namespace/name`, cheap to copy into events and reasons.
#[derive(Clone)]
pub struct Name {
    key: Rc<str>,
    slash: u32,
}

impl PartialEq for Name {
    fn eq(&self, other: &Name) -> bool {
        is_same_text(&self.key, &other.key)
    }
}

/// Equal texts are mostly one text, and WebAssembly would compare them a byte at a time.
pub fn is_same_text(one: &str, other: &str) -> bool {
    std::ptr::eq(one, other) || one == other
}

impl Name {
    pub fn new(namespace: &str, name: &str) -> Name {
        Name { key: [namespace, "/", name].concat().into(), slash: namespace.len() as u32 }
    }

    pub fn namespace(&self) -> &str {
        &self.key[..self.slash as usize]
    }

    pub fn name(&self) -> &str {
        &self.key[self.slash as usize + 1..]
    }

    pub fn key(&self) -> &Rc<str> {
        &self.key
    }
}

/// What was written, and the parts of it that indexes need. The pods of a template share one.
#[derive(Clone, Default)]
pub struct Content {
    /// Without status, and without the metadata that the server keeps.
    pub document: Value,
    pub labels: Labels,
    /// The `label_key` of each.
    pub label_keys: Vec<u64>,
    pub owners: Vec<Id>,
    pub controller: Option<Id>,
    /// The size of the document when a user last wrote it. It is 0 for what only controllers write.
    pub written_bytes: u64,
}

#[derive(Clone)]
pub struct Object {
    pub kind: &'static Kind,
    pub name: Name,
    pub content: Rc<Content>,
    pub created: Time,
    pub deletion: Option<Deletion>,
    pub generation: u32,
    pub version: u64,
}

#[derive(Clone, Copy)]
pub struct Deletion {
    pub requested: Time,
    pub grace: Time,
}

impl Object {
    pub fn document(&self) -> &Value {
        &self.content.document
    }

    pub fn spec(&self) -> &Value {
        &self.document()["spec"]
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.document()["metadata"]["annotations"][key].as_str()
    }

    pub fn finalizers(&self) -> &[Value] {
        self.document()["metadata"]["finalizers"].items()
    }
}
