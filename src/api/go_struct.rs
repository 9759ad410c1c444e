//! A value as the server's messages show it: as JSON of its own structs, whose fields have capitals and are all there.

use serde_json::{Map, Value};

use crate::manifest::diff;
use crate::manifest::json::{Json, compact};
use crate::manifest::schema::{Form, Shape};
use crate::manifest::text::quote;

const STRUCTS: &str = include_str!("go_structs.txt");
/// These keep their JSON names and leave out what is empty, but have an order of their own.
const METADATA_ORDER: &str = "name generateName namespace labels annotations";
const SELECTOR_ORDER: &str = "matchLabels matchExpressions";
/// The server keeps these fields of a pod's spec in its security context.
const HOST_FIELDS: &str = "hostNetwork hostPID hostIPC shareProcessNamespace hostUsers";

/// A label selector.
pub fn shown_selector(selector: &Value) -> String {
    shown(selector, Shape::ANY)
}

pub fn shown(value: &Value, shape: Shape) -> String {
    value.as_str().map_or_else(|| marshal(value, shape, None), quote)
}

/// What the server prints below its refusal to change a spec.
pub fn difference(old: &Value, new: &Value, shape: Shape) -> String {
    diff::by_longest_runs(&marshal(old, shape, Some(0)), &marshal(new, shape, Some(0)))
}

/// A decoded value with the empty lists and maps that were `written` in it, wherever Go's structs show them.
pub fn with_empties(value: &Value, written: &Value, shape: Shape) -> Value {
    let is_empty = written.as_array().is_some_and(Vec::is_empty) || written.as_object().is_some_and(Map::is_empty);
    match (shape.form(), value) {
        (Form::List(_) | Form::Map(_), Value::Null) if is_empty => written.clone(),
        (Form::List(item), Value::Array(items)) => {
            items.iter().enumerate().map(|(index, each)| with_empties(each, &written[index], item)).collect()
        }
        (Form::Struct, Value::Object(_)) if go_fields(shape).is_some() => {
            let mut copy = value.clone();
            for (key, child) in written.entries() {
                copy.put(key, with_empties(&value[key], child, shape.field_or_any(key).shape));
            }
            copy
        }
        _ => value.clone(),
    }
}

fn go_fields(shape: Shape) -> Option<&'static str> {
    STRUCTS.lines().find_map(|line| line.strip_prefix(shape.name())?.strip_prefix(' '))
}

/// With a `depth`, there is a line for each field.
fn marshal(value: &Value, shape: Shape, depth: Option<usize>) -> String {
    let inner = depth.map(|depth| depth + 1);
    let (open, parts, close) = match value {
        Value::Array(items) => ('[', items.iter().map(|item| marshal(item, shape.item(), inner)).collect(), ']'),
        Value::Object(_) => ('{', members(value, shape, inner), '}'),
        _ => return compact(value),
    };
    let new_line = |depth: Option<usize>| match depth {
        Some(depth) if !parts.is_empty() => format!("\n{}", " ".repeat(depth)),
        _ => String::new(),
    };
    format!("{open}{}{}{}{close}", new_line(inner), parts.join(&format!(",{}", new_line(inner))), new_line(depth))
}

fn members(object: &Value, shape: Shape, depth: Option<usize>) -> Vec<String> {
    let member = |name: &str, text: &str| format!("{}:{}{text}", quote(name), if depth.is_some() { " " } else { "" });
    let written = |name: &str, key: &str, object: &Value| {
        member(name, &marshal(&object[key], shape.field_or_any(key).shape, depth))
    };
    let in_order = |order: &str| {
        order.split(' ').filter(|key| !object[key].is_null()).map(|key| written(key, key, object)).collect()
    };
    let Some(fields) = go_fields(shape) else {
        return match shape.name() {
            "ObjectMeta" => in_order(METADATA_ORDER),
            _ if object["matchExpressions"].is_array() => in_order(SELECTOR_ORDER),
            _ => object.entries().map(|(key, _)| written(key, key, object)).collect(),
        };
    };
    let mut object = object.clone();
    for key in HOST_FIELDS.split(' ').filter(|_| shape.name() == "PodSpec") {
        let value = object.unset(key);
        object.slot("securityContext").put(key, value);
    }
    let mut found = Vec::new();
    for field in fields.split(' ') {
        let (name, zero) = field.split_once('=').unwrap_or((field, "null"));
        match object.entries().find(|(key, _)| key.eq_ignore_ascii_case(name)) {
            _ if name == "metadata" => found.extend(members(&object[name], Shape::metadata(), depth)),
            Some((key, _)) => found.push(written(name, key, &object)),
            None => found.push(member(name, zero)),
        }
    }
    found
}
