//! Works out what `kubectl apply` sends.

use serde_json::{Map, Value};

use super::{DELETE_SCALARS, DIRECTIVE, Keyed, RETAIN_KEYS, SET_ORDER, check_types};
use crate::manifest::json::{Json, object_from};
use crate::manifest::schema::{Field, Shape};

/// The strategic patch that gives `live` all that `wanted` says, and removes what only `last` said.
pub fn three_way(last: &Value, wanted: &Value, live: &Value, shape: Shape) -> Result<Value, String> {
    Versions { last, wanted, live }.object_patch(shape, false).map(Value::Object)
}

type Patch = Map<String, Value>;

struct Versions<'a> {
    last: &'a Value,
    wanted: &'a Value,
    live: &'a Value,
}

impl Versions<'_> {
    fn object_patch(&self, shape: Shape, retains_keys: bool) -> Result<Patch, String> {
        let mut patch = Patch::new();
        for (key, _) in self.last.entries().filter(|(key, _)| self.wanted.get(key).is_none()) {
            patch.insert(key.clone(), Value::Null);
        }
        for (key, wanted) in self.wanted.entries() {
            let (field, live) = (shape.field_or_any(key), &self.live[key]);
            let inner = Versions { last: &self.last[key], wanted, live };
            match field.merge_key() {
                Some(merge_key) if wanted.is_array() && !live.items().is_empty() => {
                    inner.list_patch(field, merge_key, &mut patch)?;
                }
                _ if wanted.is_object() && live.is_object() && !field.is_atomic() => {
                    let changes = inner.object_patch(field.shape, field.retains_keys())?;
                    if !changes.is_empty() {
                        patch.insert(key.clone(), Value::Object(changes));
                    }
                }
                _ if self.live.get(key) == Some(wanted) && !field.is_atomic() => {}
                _ => drop(patch.insert(key.clone(), wanted.clone())),
            }
        }
        if retains_keys {
            let kept = self.wanted.entries().filter(|(_, value)| !value.is_null());
            let kept: Vec<Value> = kept.map(|(key, _)| key.as_str().into()).collect();
            let has_others = self.live.entries().any(|(key, _)| self.wanted.get(key).is_none());
            if !kept.is_empty() && (has_others || !patch.is_empty()) {
                patch.insert(RETAIN_KEYS.to_owned(), kept.into());
            }
        }
        Ok(patch)
    }

    fn list_patch(&self, field: &Field, key: &str, patch: &mut Patch) -> Result<(), String> {
        check_types(self.live.items(), self.wanted.items())?;
        let (last, wanted, live) = (
            Keyed::new(self.last.items(), key)?,
            Keyed::new(self.wanted.items(), key)?,
            Keyed::new(self.live.items(), key)?,
        );
        let reference =
            |item: &Value| if key.is_empty() { item.clone() } else { object_from(&mut [(key, item[key].clone())]) };
        let (mut changes, mut deleted_scalars) = (Vec::new(), Vec::new());
        for (position, item) in wanted.items.iter().enumerate() {
            // Items may share a key, as a port does over TCP and UDP. Those pair up by position.
            let counterpart = live.items.get(position).filter(|other| reference(other) == reference(item));
            let Some(counterpart) = counterpart.or(live.find(item)) else {
                changes.push(item.clone());
                continue;
            };
            let earlier = last.items.get(position).filter(|other| reference(other) == reference(item));
            let versions =
                Versions { last: earlier.or(last.find(item)).unwrap_or(&Value::Null), wanted: item, live: counterpart };
            let mut change = versions.object_patch(field.shape.item(), field.retains_keys())?;
            if !change.is_empty() {
                change.insert(key.to_owned(), item[key].clone());
                changes.push(Value::Object(change));
            }
        }
        for mut gone in last.items.iter().filter(|item| wanted.find(item).is_none()).map(reference) {
            if key.is_empty() {
                deleted_scalars.push(gone);
            } else {
                gone.put(DIRECTIVE, "delete".into());
                changes.push(gone);
            }
        }
        let order: Vec<Value> = wanted.items.iter().map(reference).collect();
        let is_same = changes.is_empty()
            && deleted_scalars.is_empty()
            && live.items.iter().map(reference).eq(order.iter().cloned());
        for (prefix, list) in [("", changes), (DELETE_SCALARS, deleted_scalars), (SET_ORDER, order)] {
            if !is_same && !list.is_empty() {
                patch.insert(format!("{prefix}{}", field.name), list.into());
            }
        }
        Ok(())
    }
}
