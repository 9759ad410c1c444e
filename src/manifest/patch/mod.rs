//! The three kinds of patch, and the one that `kubectl apply` works out.

mod operations;
mod strategic;
mod three_way;

use serde_json::{Map, Value};

pub use operations::apply_operations;
pub use strategic::strategic_merge;
pub use three_way::three_way;

use super::json::Json;
use super::text::go_value;

const DIRECTIVE: &str = "$patch";
const RETAIN_KEYS: &str = "$retainKeys";
const SET_ORDER: &str = "$setElementOrder/";
const DELETE_SCALARS: &str = "$deleteFromPrimitiveList/";

/// A JSON merge patch: objects merge, null removes, and all else replaces.
pub fn merge(target: &mut Value, patch: &Value) {
    if !patch.is_object() {
        return target.clone_from(patch);
    }
    if !target.is_object() {
        *target = Value::Object(Map::new());
    }
    for (key, change) in patch.entries() {
        let mut child = target.get_mut(key).map(Value::take).unwrap_or_default();
        merge(&mut child, change);
        target.put(key, child);
    }
}

/// The items of a list that is merged, found by their merge key.
struct Keyed<'a> {
    items: &'a [Value],
    key: &'a str,
    /// The first position of each identity.
    positions: Map<String, Value>,
}

impl<'a> Keyed<'a> {
    fn new(items: &'a [Value], key: &'a str) -> Result<Keyed<'a>, String> {
        let mut positions = Map::new();
        for (position, item) in items.iter().enumerate() {
            positions.entry(identity(item, key)?).or_insert(position.into());
        }
        Ok(Keyed { items, key, positions })
    }

    fn position(&self, item: &Value) -> Option<usize> {
        Some(self.positions.get(&identity(item, self.key).ok()?)?.int() as usize)
    }

    fn find(&self, item: &Value) -> Option<&'a Value> {
        self.position(item).map(|position| &self.items[position])
    }
}

fn identity(item: &Value, key: &str) -> Result<String, String> {
    match item.get(key) {
        _ if key.is_empty() => Ok(item.to_string()),
        Some(identity) => Ok(identity.to_string()),
        None => Err(format!("map: {} does not contain declared merge key: {key}", go_value(item))),
    }
}

fn check_types(old: &[Value], new: &[Value]) -> Result<(), String> {
    let mut types = old.iter().chain(new).map(std::mem::discriminant);
    let first = types.next();
    if types.all(|other| Some(other) == first) {
        return Ok(());
    }
    Err(format!("list element types are not identical: {}", go_value(&vec![old, new].into())))
}

#[cfg(test)]
mod tests;
