//! Applies a strategic merge patch: a merge patch that pairs list items by a key and obeys `$` directives.

use serde_json::{Map, Value};

use super::{DELETE_SCALARS, DIRECTIVE, Keyed, RETAIN_KEYS, SET_ORDER, check_types, identity};
use crate::manifest::json::{Json, without_nulls};
use crate::manifest::order::sort;
use crate::manifest::schema::Shape;
use crate::manifest::text::{Seen, go_value};

pub fn strategic_merge(target: &mut Value, patch: &Value, shape: Shape) -> Result<(), String> {
    if !patch.is_object() {
        target.clone_from(patch);
        return Ok(());
    }
    if !target.is_object() || patch.get(DIRECTIVE).is_some() {
        *target = Value::Object(Map::new());
    }
    match patch.get(DIRECTIVE).map(Json::text) {
        None | Some("replace") => {}
        Some("delete") => return Ok(()),
        Some(other) => return Err(format!("unknown patch type: {other} in map: {}", go_value(patch))),
    }
    if let (Some(kept), Some(map)) = (patch.get(RETAIN_KEYS), target.as_object_mut()) {
        let kept = Seen::of(kept.items(), &|key| key.text().to_owned());
        map.retain(|key, _| kept.has(key));
    }
    for (key, change) in patch.entries() {
        let name = key.strip_prefix(SET_ORDER).or(key.strip_prefix(DELETE_SCALARS)).unwrap_or(key);
        if name == DIRECTIVE || name == RETAIN_KEYS || (name != key && patch.get(name).is_some()) {
            continue;
        }
        let field = shape.field_or_any(name);
        let mut child = target.get_mut(name).map(Value::take).filter(|_| !field.is_atomic()).unwrap_or_default();
        match field.merge_key() {
            Some(merge_key) if change.is_array() => {
                let list = ListPatch {
                    changes: patch[name].items(),
                    order: patch.get(format!("{SET_ORDER}{name}")).map(Json::items),
                    deleted_scalars: patch[format!("{DELETE_SCALARS}{name}")].items(),
                    key: merge_key,
                    item_shape: field.shape.item(),
                };
                child = list.apply(child.items())?.into();
            }
            _ if name != key => {}
            _ => strategic_merge(&mut child, change, field.shape)?,
        }
        target.put(name, child);
    }
    Ok(())
}

struct ListPatch<'a> {
    changes: &'a [Value],
    order: Option<&'a [Value]>,
    deleted_scalars: &'a [Value],
    key: &'a str,
    item_shape: Shape,
}

impl ListPatch<'_> {
    fn apply(&self, original: &[Value]) -> Result<Vec<Value>, String> {
        let having = |directive: &str| -> Vec<Value> {
            self.changes.iter().filter(|change| change[DIRECTIVE].text() == directive).cloned().collect()
        };
        let changes = having("");
        // A list that is new is taken as it stands, even with items that lack the key.
        if original.is_empty() || !having("replace").is_empty() {
            return Ok(changes.iter().map(without_nulls).collect());
        }
        check_types(original, self.changes)?;
        let deletions = [having("delete").as_slice(), self.deleted_scalars].concat();
        let deletions = Keyed::new(&deletions, self.key)?;
        let mut merged: Vec<Value> = original.iter().filter(|item| deletions.find(item).is_none()).cloned().collect();
        let kept_count = merged.len();
        let mut positions = Keyed::new(&merged, self.key)?.positions;
        for change in &changes {
            let position = positions.entry(identity(change, self.key)?).or_insert(merged.len().into()).int() as usize;
            merged.resize(merged.len().max(position + 1), Value::Null);
            strategic_merge(&mut merged[position], change, self.item_shape)?;
        }
        // The server merges in place, so with an order to set it takes the items that fill a gap for old ones.
        let known_count = if self.order.is_some() { original.len() } else { kept_count };
        Ok(arrange(merged, &Keyed::new(self.order.unwrap_or(&changes), self.key)?, known_count))
    }
}

/// Puts the items that the patch names in its order. Each other item stays ahead of the old items that followed it.
fn arrange(mut merged: Vec<Value>, order: &Keyed, known_count: usize) -> Vec<Value> {
    let ranks: Vec<Option<usize>> = merged.iter().map(|item| order.position(item)).collect();
    let mut named: Vec<usize> = (0..merged.len()).filter(|index| ranks[*index].is_some()).collect();
    sort(&mut named, &|left, right| ranks[*left].cmp(&ranks[*right]));
    let mut others = (0..merged.len()).filter(|index| ranks[*index].is_none()).peekable();
    let mut arranged = Vec::new();
    for index in named {
        while let Some(other) = others.next_if(|other| *other < index && index < known_count) {
            arranged.push(merged[other].take());
        }
        arranged.push(merged[index].take());
    }
    arranged.extend(others.map(|other| merged[other].take()));
    arranged
}
