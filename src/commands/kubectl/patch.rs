//! `kubectl patch`.

use super::prelude::*;
use crate::api::FieldValidation;
use crate::api::conform::{Misfit, Problem, conform, decoding_error, fatal_misfit, json_type, shape_of};
use crate::manifest::json::{compact, decoder_error};
use crate::manifest::patch::{apply_operations, merge, strategic_merge};
use crate::manifest::schema::{Form, Shape};
use crate::manifest::yaml;

pub const VERBS: &[Verb] = &[Verb {
    name: "patch",
    usage: "TYPE NAME | TYPE/NAME | -f FILE  -p PATCH",
    summary: "Change some fields of an object",
    flags: "patch,p= patch-file= type= local record @files @write !subresource=",
    run,
}];

fn run(call: &mut Call) -> Outcome {
    let patch = read_patch(call)?;
    let style = call.args.value("type").unwrap_or("strategic").to_ascii_lowercase();
    for Object { kind, document: live, .. } in call.find(&call.args.words)? {
        let mut patched = match style.as_str() {
            "strategic" if patch.is_object() => write_strategic(call, kind, live.clone(), &patch),
            _ => write_plain(call, kind, live.clone(), &patch, &style),
        }?;
        patched.put("status", live["status"].clone());
        // Alone among the verbs, it does not say that a run was dry.
        let dry_run = std::mem::take(&mut call.dry_run);
        call.report(kind, &patched, if patched == live { "patched (no change)" } else { "patched" })?;
        call.dry_run = dry_run;
    }
    Ok(())
}

fn read_patch(call: &Call) -> Outcome<Value> {
    let text = match (call.args.text("patch"), call.args.text("patch-file")) {
        ("", "") => return Err("must specify --patch or --patch-file containing the contents of the patch".into()),
        (text, "") => text.to_owned(),
        ("", path) => {
            let missing = || format!("unable to read patch file: open {path}: no such file or directory");
            yaml::decode_text(&call.files.read(path).ok_or_else(missing)?)
        }
        _ => return Err("cannot specify --patch and --patch-file together".into()),
    };
    match call.args.value("type") {
        Some(style) if !["json", "merge", "strategic"].contains(&style.to_ascii_lowercase().as_str()) => {
            return Err(format!("--type must be one of [json merge strategic], not {}", quote(style)).into());
        }
        _ => {}
    }
    // kubectl takes whatever starts with a brace for JSON, and sends it unread.
    if let Some(error) = serde_json::from_str::<Value>(&text).err().filter(|_| text.trim_start().starts_with('{')) {
        let lead = if matches!(call.args.text("type"), "" | "strategic") { "" } else { "error decoding patch: " };
        return Err(ApiError::bad_request(format!("{lead}{}", decoder_error(&error, &text))).into());
    }
    let stream = yaml::read_text(&text);
    match stream.error {
        Some(error) => {
            let why = error.message.trim_start_matches("error converting YAML to JSON: ");
            Err(format!("unable to parse {}: {why}", quote(&text)).into())
        }
        None => Ok(stream.documents.into_iter().next().map(|document| document.value).unwrap_or_default()),
    }
}

pub fn write_strategic(call: &mut Call, kind: &'static Kind, live: Value, patch: &Value) -> Result<Value, ApiError> {
    let mut patched = live.clone();
    strategic_merge(&mut patched, patch, shape_of(&live)).map_err(|why| ApiError::new("", why))?;
    patched.put("kind", live["kind"].clone());
    wrap_integers(&mut patched, shape_of(&live));
    let misfits = conform(&mut patched.clone());
    let is_strict = call.write_options().validation == FieldValidation::Strict;
    match fatal_misfit(&misfits).map(conversion_error).or_else(|| decoding_error(&misfits, is_strict)) {
        Some(why) if call.dry_run != DryRun::Client => Err(invalid_patch(&go_value(&without_lists(patch)), &why)),
        _ => write(call, kind, &live, patched),
    }
}

/// The server casts the numbers of a strategic patch to 32 bits, where its JSON decoder would refuse a large one.
fn wrap_integers(value: &mut Value, shape: Shape) {
    match (shape.form(), value) {
        (Form::Int32, number) if number.is_i64() => *number = (number.int() as i32).into(),
        (Form::List(item), Value::Array(items)) => items.iter_mut().for_each(|each| wrap_integers(each, item)),
        (Form::Struct, Value::Object(map)) => {
            map.iter_mut().for_each(|(key, each)| wrap_integers(each, shape.field_or_any(key).shape));
        }
        _ => {}
    }
}

fn write_plain(
    call: &mut Call,
    kind: &'static Kind,
    live: Value,
    patch: &Value,
    style: &str,
) -> Result<Value, ApiError> {
    let mut patched = live.clone();
    match (style, patch) {
        ("merge", Value::Object(_)) => merge(&mut patched, patch),
        ("json", Value::Array(operations)) => apply_operations(&mut patched, operations).ok_or_else(|| {
            ApiError::new("Invalid", "the server rejected our request due to an error in our request".to_owned())
        })?,
        _ => {
            let lead = if style == "strategic" { "" } else { "error decoding patch: " };
            let expected = if style == "json" { "[]handlers.jsonPatchOp" } else { "map[string]interface {}" };
            let found = json_type(patch);
            return Err(ApiError::bad_request(format!(
                "{lead}json: cannot unmarshal {found} into Go value of type {expected}"
            )));
        }
    }
    match decoding_error(&conform(&mut patched.clone()), false) {
        Some(why) => Err(invalid_patch(&compact(&patched), &why)),
        None => write(call, kind, &live, patched),
    }
}

/// Writes a changed copy of a live object, which must still name that object.
pub fn write(call: &mut Call, kind: &'static Kind, live: &Value, changed: Value) -> Result<Value, ApiError> {
    let (name, old_name) = (changed.at("metadata.name").text(), live.at("metadata.name").text());
    if name != old_name {
        return Err(ApiError::bad_request(format!(
            "the name of the object ({name}) does not match the name on the URL ({old_name})"
        )));
    }
    if changed.at("metadata.namespace") != live.at("metadata.namespace") {
        let why = "the namespace of the provided object does not match the namespace sent on the request";
        return Err(ApiError::bad_request(why.to_owned()));
    }
    call.update(kind, changed)
}

fn invalid_patch(shown: &str, why: &str) -> ApiError {
    ApiError::new("Invalid", format!("patch: Invalid value: {}: {why}", quote(shown)))
}

/// The server converts a patched object field by field, and words its errors differently from its JSON decoder.
fn conversion_error(misfit: &Misfit) -> String {
    let found = match &misfit.found {
        Value::Number(number) if number.is_f64() => "float64",
        Value::Number(_) => "int64",
        Value::Array(_) => "slice",
        Value::Object(_) => "map",
        other => json_type(other),
    };
    match misfit.shape.form() {
        Form::Base64 if misfit.problem == Problem::Unreadable => {
            format!("error decoding from json: {}", misfit.message)
        }
        _ if misfit.problem == Problem::Unreadable => misfit.message.clone(),
        Form::Text if misfit.found.is_number() => format!("cannot convert {found} to {}", misfit.shape.go_name()),
        Form::Int32 | Form::Int64 if found == "float64" => {
            format!("cannot convert float64 to {}", misfit.shape.go_name())
        }
        Form::IntOrText => {
            let number = if misfit.found.is_number() { format!(" {}", misfit.found) } else { String::new() };
            format!("json: cannot unmarshal {}{number} into Go value of type int32", json_type(&misfit.found))
        }
        Form::List(_) => format!("cannot restore slice from {found}"),
        Form::Map(_) => format!("cannot restore map from {found}"),
        Form::Struct => format!("cannot restore struct from: {found}"),
        Form::Text => "unrecognized type: string".to_owned(),
        _ => format!("unrecognized type: {}", misfit.shape.go_name()),
    }
}

/// The server shows the patch after it has used up the lists that had an order to set.
fn without_lists(patch: &Value) -> Value {
    let mut rest = patch.clone();
    for (key, change) in patch.entries() {
        let is_used_up = key.starts_with('$') || patch.get(format!("$setElementOrder/{key}")).is_some();
        if is_used_up || change.is_object() {
            rest.put(key, if is_used_up { Value::Null } else { without_lists(change) });
        }
    }
    rest
}
