//! A document as a set of fields, each named as `managedFields` names it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use crate::manifest::json::{Json, compact};
use crate::manifest::schema::{Form, Shape};

/// Each step is `f:name`, `k:{"name":"web"}` for an item with a key, or `v:"text"` for an item of a set.
pub type Path = Vec<String>;
pub type FieldSet = BTreeSet<Path>;

/// Types, and then fields, that are owned and replaced whole. From the server's /openapi/v2.
const ATOMIC_TYPES: &str = "ConfigMapKeySelector FileKeySelector LabelSelector LocalObjectReference NodeSelector \
    ObjectFieldSelector ObjectReference OwnerReference ResourceFieldSelector RoleRef ScopeSelector SecretKeySelector \
    SecretReference ServiceBackendPort TypedLocalObjectReference";
const ATOMIC_FIELDS: [&str; 2] = ["nodeSelector", "selector"];
/// Each field repeats the path to it. To keep that short, what lies deeper or under a longer name is owned whole.
const MAX_UNTYPED_DEPTH: u8 = 4;
const LONGEST_STEP: usize = 256;
/// Of the metadata, only these have owners.
const OWNED_METADATA: [&str; 5] = ["annotations", "finalizers", "generateName", "labels", "ownerReferences"];

/// The type of a value, and how its parts are told apart.
#[derive(Clone, Copy)]
pub struct Layout {
    pub shape: Shape,
    is_atomic: bool,
    /// How many levels above it the schema ended.
    untyped_depth: u8,
    /// The first key of a list's items, which is empty in a set. A list with none is atomic.
    key: Option<&'static str>,
}

impl Layout {
    pub fn of(shape: Shape) -> Layout {
        let own = shape.name();
        let is_atomic = !own.is_empty() && ATOMIC_TYPES.split(' ').any(|name| name == own);
        Layout { shape, is_atomic, untyped_depth: 0, key: None }
    }

    fn field(self, name: &str) -> Layout {
        if let Form::Map(item) = self.shape.form() {
            return Layout::of(item);
        }
        let field = self.shape.field_or_any(name);
        // The schema has nothing below a status.
        let key = match name {
            "conditions" if self.shape == Shape::ANY => Some("type"),
            "podIPs" if self.shape == Shape::ANY => Some("ip"),
            _ => field.merge_key(),
        };
        let layout = Layout::of(field.shape);
        let untyped_depth = self.untyped_depth + u8::from(self.shape == Shape::ANY);
        let is_atomic = layout.is_atomic || ATOMIC_FIELDS.contains(&name) || untyped_depth > MAX_UNTYPED_DEPTH;
        Layout { key: key.filter(|_| !is_atomic), is_atomic, untyped_depth, ..layout }
    }

    /// Each part with its step, or `None` if the value is owned whole.
    pub fn parts(self, value: &Value) -> Option<Vec<(String, &Value, Layout)>> {
        let part = |step: String, value, layout: Layout| {
            let layout =
                if step.len() > LONGEST_STEP { Layout { is_atomic: true, key: None, ..layout } } else { layout };
            (step, value, layout)
        };
        match (value, self.key) {
            (Value::Object(map), _) if !self.is_atomic => {
                Some(map.iter().map(|(name, child)| part(format!("f:{name}"), child, self.field(name))).collect())
            }
            (Value::Array(items), Some(key)) => {
                let layout = Layout { untyped_depth: self.untyped_depth, ..Layout::of(self.shape.item()) };
                Some(items.iter().map(|item| part(item_step(item, key), item, layout)).collect())
            }
            _ => None,
        }
    }
}

fn item_step(item: &Value, key: &str) -> String {
    if key.is_empty() {
        return format!("v:{}", compact(item));
    }
    let mut keys = Value::Object(Map::new());
    keys.put(key, item[key].clone());
    match key {
        "port" | "containerPort" => keys.put("protocol", item.get("protocol").cloned().unwrap_or("TCP".into())),
        "topologyKey" => keys.put("whenUnsatisfiable", item["whenUnsatisfiable"].clone()),
        _ => {}
    }
    format!("k:{}", compact(&keys))
}

/// Every field that can have an owner, with its value unless it has parts.
pub fn fields(document: &Value, shape: Shape) -> BTreeMap<Path, Option<&Value>> {
    let mut found = BTreeMap::new();
    let mut pending = vec![(Path::new(), document, Layout::of(shape))];
    while let Some((path, value, layout)) = pending.pop() {
        let parts = layout.parts(value);
        if value.is_array() && parts.as_ref().is_some_and(Vec::is_empty) {
            continue;
        }
        let leaf = parts.is_none().then_some(value);
        for (step, part, layout) in parts.into_iter().flatten() {
            let is_owned = match path.as_slice() {
                [] => !matches!(&step[2..], "apiVersion" | "kind"),
                [top] if top == "f:metadata" => OWNED_METADATA.contains(&&step[2..]),
                _ => true,
            };
            if is_owned {
                pending.push(([path.as_slice(), &[step]].concat(), part, layout));
            }
        }
        // Go writes a pod's containers even when there are none, so nobody adds that list.
        if !path.is_empty() && path != ["f:metadata"] && !path.ends_with(&["f:spec".into(), "f:containers".into()]) {
            found.insert(path, leaf);
        }
    }
    found
}

pub struct Difference {
    /// Added, or given another value.
    pub changed: FieldSet,
    pub removed: FieldSet,
}

pub fn difference(old: &Value, new: &Value, shape: Shape) -> Difference {
    let (mut old, mut changed) = (fields(old, shape), FieldSet::new());
    for (path, value) in fields(new, shape) {
        if old.remove(&path) != Some(value) {
            changed.insert(path);
        }
    }
    Difference { changed, removed: old.into_keys().collect() }
}

/// The fields that a configuration has an opinion on: its leaves, its list items, and its empty objects.
pub fn stated(configuration: &Value, shape: Shape) -> FieldSet {
    let all = fields(configuration, shape);
    let mut paths = all.keys().peekable();
    let mut stated = FieldSet::new();
    while let Some(path) = paths.next() {
        let has_parts = paths.peek().is_some_and(|next| next.starts_with(path));
        if path[0] != "f:status" && (!has_parts || path[path.len() - 1].starts_with("k:")) {
            stated.insert(path.clone());
        }
    }
    stated
}

/// As `fieldsV1`, a tree in which `.` marks a member that has members below it.
pub fn tree(set: &FieldSet) -> Value {
    let mut root = Value::Object(Map::new());
    for path in set.iter().rev() {
        let mut node = &mut root;
        for step in path {
            if node[step].is_null() {
                node.put(step, Map::new().into());
            }
            node = &mut node[step];
        }
        if node.entries().next().is_some() {
            node.put(".", Map::new().into());
        }
    }
    root
}

/// `.spec.containers[name="web"].image`
pub fn spelt(path: &Path) -> String {
    let step = |step: &String| match step.split_at(2) {
        ("f:", name) => format!(".{name}"),
        ("v:", value) => format!("[={value}]"),
        (_, keys) => {
            let keys: Value = serde_json::from_str(keys).unwrap_or_default();
            format!("[{}]", keys.entries().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(","))
        }
    };
    path.iter().map(step).collect()
}
