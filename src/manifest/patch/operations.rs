//! JSON Patch: a list of operations on places that JSON Pointers name.

use serde_json::Value;

use crate::manifest::json::Json;
use crate::manifest::yaml::MAX_INPUT_BYTES;

/// A pointer may not reach deeper than a document can be read.
const MAX_POINTER_STEPS: usize = 64;

/// Gives `None` if an operation fails, since the server does not say why either.
pub fn apply_operations(target: &mut Value, operations: &[Value]) -> Option<()> {
    // Copying a document into itself doubles it, so the copies have a budget.
    let mut copy_budget = MAX_INPUT_BYTES;
    for operation in operations {
        let (path, from) = (operation["path"].as_str()?, operation["from"].as_str());
        let value = match operation["op"].text() {
            "add" => operation.get("value")?.clone(),
            "replace" => {
                remove(target, path).or_else(|| parent(target, path)?.0.is_object().then_some(Value::Null))?;
                operation.get("value")?.clone()
            }
            "move" => remove(target, from?)?,
            "copy" => {
                let copy = target.pointer_mut(from?)?.to_string();
                copy_budget = copy_budget.checked_sub(copy.len())?;
                serde_json::from_str(&copy).ok()?
            }
            "remove" if remove(target, path).is_some() => continue,
            "test" if target.pointer_mut(path).map_or(&Value::Null, |found| found) == &operation["value"] => continue,
            _ => return None,
        };
        add(target, path, value)?;
    }
    Some(())
}

fn parent<'a>(target: &'a mut Value, path: &str) -> Option<(&'a mut Value, String)> {
    let (parent, key) = path.rsplit_once('/').filter(|_| path.matches('/').count() <= MAX_POINTER_STEPS)?;
    Some((target.pointer_mut(parent)?, key.replace("~1", "/").replace("~0", "~")))
}

/// A negative index counts from the end.
fn index(key: &str, length: usize) -> Option<usize> {
    let index = key.parse::<i32>().ok()?;
    usize::try_from(if index < 0 { index + length as i32 } else { index }).ok().filter(|index| *index < length)
}

fn add(target: &mut Value, path: &str, value: Value) -> Option<()> {
    match parent(target, path)? {
        (Value::Object(map), key) => drop(map.insert(key, value)),
        (Value::Array(items), key) if key == "-" => items.push(value),
        (Value::Array(items), key) => items.insert(index(&key, items.len() + 1)?, value),
        _ => return None,
    }
    Some(())
}

fn remove(target: &mut Value, path: &str) -> Option<Value> {
    match parent(target, path)? {
        (Value::Object(map), key) => map.remove(&key),
        (Value::Array(items), key) => Some(items.remove(index(&key, items.len())?)),
        _ => None,
    }
}
