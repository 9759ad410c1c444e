//! Server-side apply: merging a configuration into a live object, and the conflicts that stop it.

use serde_json::{Map, Value};

use super::fields::{FieldSet, Layout, Path, difference, spelt, stated};
use super::{Manager, Owners};
use crate::api::ApiError;
use crate::api::apply::{LAST_APPLIED, last_applied, unrecorded};
use crate::api::conform::{conform, decoding_error, json_type, shape_of};
use crate::api::rules::upgrade_autoscaler;
use crate::manifest::json::{Json, compact, without_nulls};
use crate::manifest::order::sort;
use crate::manifest::schema::Form;
use crate::manifest::text::{Seen, go_value, quote};

/// The manager whose applies take over from client-side ones, and the manager of those.
const KUBECTL: &str = "kubectl";
const CLIENT_SIDE: &str = "kubectl-client-side-apply";

pub struct Applied {
    /// What is to be written.
    pub document: Value,
    pub owners: Owners,
}

/// `live` is null for a new object.
pub fn apply(
    configuration: &Value,
    live: &Value,
    mut owners: Owners,
    (name, time): (&str, &str),
    is_forced: bool,
) -> Result<Applied, ApiError> {
    refuse_misfits(configuration)?;
    let mut configuration = without_nulls(configuration);
    configuration.unset("status");
    upgrade_autoscaler(&mut configuration);
    let (shape, manager) = (shape_of(&configuration), Manager { applies: true, ..Manager::updating(name, "") });
    let mut document = merged(live, &configuration, Layout::of(shape));
    let mut changed = difference(live, &document, shape).changed;
    let takes_over = name == KUBECTL && !last_applied(live).is_empty();
    if takes_over {
        // What still is as the last client-side apply left it may be changed freely.
        let last: Value = serde_json::from_str(last_applied(live)).unwrap_or_default();
        let drifted = difference(live, &last, shape).changed;
        let last = stated(&last, shape);
        changed.retain(|path| !last.contains(path) || drifted.contains(path));
    }
    if !is_forced {
        refuse_conflicts(&owners, &manager, &changed, live["apiVersion"].text())?;
    }
    let mut earlier = std::mem::take(&mut owners.entry(&manager).fields);
    if takes_over {
        earlier.append(&mut owners.entry(&Manager::updating(CLIENT_SIDE, "")).fields);
        let record = ["f:metadata", "f:annotations", &format!("f:{LAST_APPLIED}")].map(str::to_owned).to_vec();
        owners.entry(&Manager { name: "kubectl-last-applied".to_owned(), ..manager.clone() }).fields.insert(record);
    }
    let wanted = stated(&configuration, shape);
    let kept = wanted.iter().chain(owners.0.iter().flat_map(|entry| &entry.fields)).cloned().collect();
    document = Pruning { earlier, kept }.pruned(&document, Layout::of(shape), &mut Path::new());
    let found = difference(live, &document, shape);
    let old_time = std::mem::take(&mut owners.entry(&manager).time);
    owners.release(&found.changed);
    owners.release(&found.removed);
    let entry = owners.entry(&manager);
    entry.fields = wanted;
    entry.time = if document == *live && !old_time.is_empty() { old_time } else { time.to_owned() };
    if takes_over {
        let mut record = unrecorded(&configuration);
        if record.at("metadata.annotations").entries().next().is_none() {
            record.unset("metadata.annotations");
        }
        document.slot("metadata.annotations").put(LAST_APPLIED, (compact(&record) + "\n").into());
    }
    Ok(Applied { document, owners })
}

fn refuse_misfits(configuration: &Value) -> Result<(), ApiError> {
    if !configuration.at("metadata.managedFields").is_null() {
        return Err(ApiError::bad_request("metadata.managedFields must be nil".to_owned()));
    }
    let [namespace, name] = ["namespace", "name"].map(|key| configuration["metadata"][key].text());
    let (version, kind) = (configuration["apiVersion"].text(), configuration["kind"].text());
    let versioned_kind = format!("{}{version}, Kind={kind}", if version.contains('/') { "" } else { "/" });
    let subject = format!("({namespace}/{name}; {versioned_kind})");
    let message = if let Some(misfit) = first_misfit(configuration, Layout::of(shape_of(configuration))) {
        format!("failed to create typed patch object {subject}: {misfit}")
    } else if let Some(why) = decoding_error(&conform(&mut configuration.clone()), false) {
        let why = format!("unable to convert unstructured object to {versioned_kind}: {why}");
        format!("failed to convert new object {subject} to proper version: {why}")
    } else {
        return Ok(());
    };
    Err(ApiError::new("", message))
}

/// `PATH: WHY`, for the first field whose name or type the schema does not allow, or whose key repeats.
fn first_misfit(value: &Value, layout: Layout) -> Option<String> {
    let why = match layout.shape.form() {
        _ if value.is_null() => return None,
        Form::Int32 | Form::Int64 if !value.is_number() => {
            format!("expected numeric (int or float), got {}", json_type(value))
        }
        Form::Text if !value.is_string() => format!("expected string, got &value.valueUnstructured{{Value:{value}}}"),
        Form::Bool if !value.is_boolean() => format!("expected boolean, got &{{{}}}", go_value(value)),
        Form::List(_) if !value.is_array() => format!("expected list, got &{{{}}}", go_value(value)),
        Form::Map(_) | Form::Struct if !value.is_object() => format!("expected map, got &{{{}}}", go_value(value)),
        form => {
            let mut seen = Seen::default();
            return layout.parts(value)?.into_iter().find_map(|(step, part, inner)| {
                let is_unknown = matches!(form, Form::Struct) && layout.shape.field(&step[2..]).is_none();
                match (seen.repeats(&step), spelt(&vec![step])) {
                    (true, key) => Some(format!(": duplicate entries for key {key}")),
                    (_, name) if is_unknown => Some(format!("{name}: field not declared in schema")),
                    (_, name) => first_misfit(part, inner).map(|below| name + &below),
                }
            });
        }
    };
    Some(format!(": {why}"))
}

/// Items that the configuration names come in its order, and each other item stays behind the one that it followed.
fn merged(live: &Value, configuration: &Value, layout: Layout) -> Value {
    let (Some(old), Some(new)) = (layout.parts(live), layout.parts(configuration)) else {
        return configuration.clone();
    };
    let mut places = Map::new();
    for (place, (step, ..)) in new.iter().enumerate() {
        places.insert(step.clone(), place.into());
    }
    let mut parts: Vec<(usize, &str, Value)> = Vec::new();
    let mut after = 0;
    for (step, part, layout) in &old {
        match places.remove(step).map(|place| place.int() as usize) {
            Some(place) => {
                after = 2 * place + 2;
                parts.push((after - 1, step, merged(part, new[place].1, *layout)));
            }
            None => parts.push((after, step, (*part).clone())),
        }
    }
    for place in places.values().map(|place| place.int() as usize) {
        parts.push((2 * place + 1, &new[place].0, new[place].1.clone()));
    }
    sort(&mut parts, &|left, right| left.0.cmp(&right.0));
    assembled(configuration, parts.into_iter().map(|(_, step, part)| (step.to_owned(), part)).collect())
}

/// A list or an object, as `like` is.
fn assembled(like: &Value, parts: Vec<(String, Value)>) -> Value {
    if like.is_array() {
        return parts.into_iter().map(|(_, part)| part).collect();
    }
    let mut map = Map::new();
    for (step, part) in parts {
        map.insert(step[2..].to_owned(), part);
    }
    map.into()
}

/// Takes out what a manager applied earlier, and nobody wants now.
struct Pruning {
    earlier: FieldSet,
    kept: FieldSet,
}

impl Pruning {
    fn pruned(&self, value: &Value, layout: Layout, path: &mut Path) -> Value {
        let Some(parts) = layout.parts(value) else { return value.clone() };
        let mut remaining = Vec::new();
        for (step, part, layout) in parts {
            path.push(step.clone());
            let reaches = |set: &FieldSet| set.range(path.clone()..).next().is_some_and(|next| next.starts_with(path));
            // An item goes once nobody owns it, even if someone owns a field in it.
            let is_wanted = if step.starts_with("f:") { reaches(&self.kept) } else { self.kept.contains(path) };
            if is_wanted || !reaches(&self.earlier) || *path == ["f:metadata"] {
                remaining.push((step, self.pruned(part, layout, path)));
            }
            path.pop();
        }
        assembled(value, remaining)
    }
}

fn refuse_conflicts(owners: &Owners, applier: &Manager, changed: &FieldSet, version: &str) -> Result<(), ApiError> {
    let mut conflicts: Vec<(String, Vec<String>)> = Vec::new();
    for entry in owners.0.iter().filter(|entry| entry.manager != *applier) {
        let Manager { name, applies, subresource } = &entry.manager;
        let through =
            if subresource.is_empty() { String::new() } else { format!(" with subresource {}", quote(subresource)) };
        let using = if *applies { String::new() } else { format!(" using {version}") };
        let mut paths: Vec<&Path> = entry.fields.intersection(changed).collect();
        // The server lists the fields of an object before those that lie deeper in it.
        sort(&mut paths, &|left, right| left[..left.len() - 1].cmp(&right[..right.len() - 1]));
        if !paths.is_empty() {
            conflicts.push((format!("{}{through}{using}", quote(name)), paths.into_iter().map(spelt).collect()));
        }
    }
    sort(&mut conflicts, &|left, right| left.0.cmp(&right.0));
    let list =
        |(manager, paths): &(String, Vec<String>)| format!("conflicts with {manager}:\n- {}", paths.join("\n- "));
    let message = match conflicts.iter().map(|conflict| conflict.1.len()).sum() {
        0_usize => return Ok(()),
        1 => format!("1 conflict: conflict with {}: {}", conflicts[0].0, conflicts[0].1[0]),
        count => format!("{count} conflicts: {}", conflicts.iter().map(list).collect::<Vec<_>>().join("\n")),
    };
    Err(ApiError::new("Conflict", format!("Apply failed with {message}")))
}
