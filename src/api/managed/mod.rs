//! Who owns which field of an object: `managedFields`, and the server-side apply that rests on them.

mod apply;
mod fields;

use serde_json::Value;

pub use apply::{Applied, apply};

use self::fields::{FieldSet, difference, tree};
use super::conform::{conform, shape_of};
use super::{Kind, TEMPLATE_GENERATION, kinds, rules};
use crate::manifest::json::{Json, for_each, object};
use crate::manifest::order::sort;
use crate::manifest::time::{Time, timestamp};

#[derive(Clone, PartialEq, Default)]
pub struct Manager {
    pub name: String,
    /// It owns what it stated in a server-side apply, rather than what it changed.
    pub applies: bool,
    /// `scale`, `status` or empty.
    pub subresource: &'static str,
}

#[derive(Clone)]
struct Entry {
    manager: Manager,
    /// When it last changed something. Empty if the server keeps no time for it.
    time: String,
    fields: FieldSet,
}

#[derive(Clone, Default)]
pub struct Owners(Vec<Entry>);

impl Manager {
    pub fn updating(name: &str, subresource: &'static str) -> Manager {
        Manager { name: name.to_owned(), applies: false, subresource }
    }
}

impl Owners {
    /// Gives a manager the fields that it changed, and takes those that it removed from everyone.
    pub fn update(&mut self, manager: &Manager, time: &str, old: &Value, new: &Value) {
        let found = difference(old, new, shape_of(new));
        self.release(&found.changed);
        self.release(&found.removed);
        if !found.changed.is_empty() {
            let entry = self.entry(manager);
            entry.fields.extend(found.changed);
            entry.time = if manager.subresource == "scale" { String::new() } else { time.to_owned() };
        }
    }

    fn release(&mut self, fields: &FieldSet) {
        self.0.iter_mut().for_each(|entry| entry.fields.retain(|path| !fields.contains(path)));
        self.0.retain(|entry| !entry.fields.is_empty());
    }

    fn entry(&mut self, manager: &Manager) -> &mut Entry {
        let place = self.0.iter().position(|entry| entry.manager == *manager).unwrap_or(self.0.len());
        if place == self.0.len() {
            self.0.push(Entry { manager: manager.clone(), time: String::new(), fields: FieldSet::new() });
        }
        &mut self.0[place]
    }

    /// Like the server, this keeps ten managers that update, and folds older ones into one.
    pub fn forget_old_updates(&mut self) {
        const MAX_UPDATERS: usize = 10;
        let ancient = Manager::updating("ancient-changes", "");
        self.sort();
        while self.0.iter().filter(|entry| !entry.manager.applies).count() > MAX_UPDATERS {
            let oldest = self.0.iter().position(|entry| !entry.manager.applies && entry.manager != ancient);
            let Entry { time, fields, .. } = self.0.remove(oldest.unwrap_or_default());
            let folded = self.entry(&ancient);
            folded.fields.extend(fields);
            folded.time = time;
        }
    }

    fn sort(&mut self) {
        let rank = |Entry { manager, time, .. }: &Entry| (!manager.applies, time.clone(), manager.name.clone());
        sort(&mut self.0, &|left, right| rank(left).cmp(&rank(right)));
    }

    /// As `metadata.managedFields`.
    pub fn into_list(mut self, kind: &Kind) -> Value {
        self.sort();
        let text = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let entry = |Entry { manager, time, fields }: &Entry| {
            object! {
                "apiVersion": kind.api_version(), "fieldsType": "FieldsV1", "fieldsV1": tree(fields),
                "manager": manager.name.as_str(), "operation": if manager.applies { "Apply" } else { "Update" },
                "subresource": text(manager.subresource), "time": text(time),
            }
        };
        self.0.iter().filter(|entry| !entry.fields.is_empty()).map(entry).collect()
    }

    /// The owners of an object that one manager has just made from this document.
    pub fn of_new(kind: &Kind, manager: &Manager, created: Time, written: &Value) -> Owners {
        let mut blank = object! {"apiVersion": kind.api_version(), "kind": kind.kind};
        conform(&mut blank);
        let mut owners = Owners::default();
        owners.update(manager, &timestamp(created), &blank, &as_tracked(kind, written, None));
        owners
    }
}

/// A written document at the point where the server notes who changed what: with its defaults, but without what
/// admission, allocation or a status add. `live` is the object that it replaces.
pub fn as_tracked(kind: &Kind, written: &Value, live: Option<&Value>) -> Value {
    let mut document = written.clone();
    document.put("apiVersion", written.get("apiVersion").cloned().unwrap_or(kind.api_version().into()));
    document.put("kind", kind.kind.into());
    conform(&mut document);
    let decoded = document["spec"].clone();
    (rules::of(kind).default)(&mut document, live);
    let added_later = match kind {
        _ if kind == kinds::SERVICE => "clusterIP clusterIPs ipFamilies ipFamilyPolicy",
        _ if kind == kinds::NAMESPACE => "finalizers",
        _ => "",
    };
    for key in added_later.split_terminator(' ') {
        for_each(&mut document, "spec", &|spec| spec.put(key, decoded[key].clone()));
    }
    if let Some(counted) = live.and_then(|live| live.at("metadata.annotations").get(TEMPLATE_GENERATION)) {
        document.slot("metadata.annotations").put(TEMPLATE_GENERATION, counted.clone());
    }
    document.put("status", live.map(|live| live["status"].clone()).unwrap_or_default());
    document
}
