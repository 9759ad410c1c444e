//! What kubectl itself makes of a file, before it asks the server anything.

use serde_json::Value;

use super::conform::{conform_metadata, decoding_error, json_type};
use super::{Kind, bracketed, kinds};
use crate::manifest::json::{Json, compact};
use crate::manifest::text::quote;
use crate::manifest::yaml;

const NO_MAPPING: &str = "resource mapping not found";

#[derive(Clone)]
pub struct Manifest {
    pub kind: &'static Kind,
    pub value: Value,
}

/// The objects in a file and kubectl's errors, in order. A document that cannot be read ends the list.
/// `source` is the file's name, or `STDIN`.
pub fn decode(source: &str, bytes: &[u8], validates: bool) -> Vec<Result<Manifest, String>> {
    let stream = yaml::read(bytes);
    let mut results = Vec::new();
    for document in stream.documents {
        if let Some(error) = header_error(source, &document.value).filter(|_| validates) {
            results.push(Err(error));
            return results;
        }
        for value in list_items(document.value) {
            // kubectl takes an empty version for that of the core group, and then asks the server at a wrong address.
            let unversioned = Kind::of("v1", value["kind"].text()).filter(|_| value["apiVersion"] == "");
            let kind =
                recognise(source, &value).or_else(|why| unversioned.filter(|_| why.starts_with(NO_MAPPING)).ok_or(why));
            results.push(kind.map(|kind| Manifest { kind, value }));
        }
    }
    results.extend(stream.error.map(|error| Err(format!("error parsing {source}: {}", error.message))));
    results
}

/// The items of a `List`, or else the document alone.
pub fn list_items(mut document: Value) -> Vec<Value> {
    if !document["items"].is_array() {
        return vec![document];
    }
    let Value::Array(mut items) = document.unset("items") else { return Vec::new() };
    // The items of a `PodList` need not say what they are.
    for item in
        items.iter_mut().filter(|item| item.is_object() && item["kind"].is_null() && item["apiVersion"].is_null())
    {
        item.put("kind", document["kind"].text().trim_end_matches("List").into());
        item.put("apiVersion", document["apiVersion"].clone());
    }
    items
}

/// What is wrong with `apiVersion` and `kind`, which is all that kubectl validates by itself.
pub fn header_error(source: &str, document: &Value) -> Option<String> {
    let mut faults = Vec::new();
    let items = if document["kind"] == "List" { document["items"].items() } else { &[] };
    for object in std::iter::once(document).chain(items) {
        if !object.is_object() {
            faults.push("invalid object to validate".to_owned());
            continue;
        }
        for key in ["apiVersion", "kind"] {
            match &object[key] {
                Value::Null => faults.push(format!("{key} not set")),
                Value::String(text) if key != "kind" && text.matches('/').count() > 1 => {
                    faults.push(format!("unexpected GroupVersion string: {text}"));
                }
                Value::String(_) => {}
                _ => faults.push(format!("{key} isn't string type")),
            }
        }
    }
    let advice = "if you choose to ignore these errors, turn validation off with --validate=false";
    (!faults.is_empty())
        .then(|| format!("error validating {}: error validating data: {}; {advice}", quote(source), bracketed(&faults)))
}

/// The kind of an object whose metadata kubectl can read.
pub fn recognise(source: &str, object: &Value) -> Result<&'static Kind, String> {
    let (api_version, name) = (object["apiVersion"].text(), object["kind"].text());
    let unreadable = if !object.is_object() {
        Some(format!("json: cannot unmarshal {} into Go value of type unstructured.detector", json_type(object)))
    } else if name.is_empty() {
        Some(format!("Object 'Kind' is missing in '{}'", compact(object)))
    } else {
        decoding_error(&conform_metadata(&mut object["metadata"].clone(), "metadataOnlyObject"), false)
    };
    if let Some(why) = unreadable {
        return Err(format!("unable to decode {}: {why}", quote(source)));
    }
    // kubectl also knows each kind in lower case, which the server then refuses.
    let proper_name = kinds::ALL.iter().map(|kind| kind.kind).find(|known| known.to_ascii_lowercase() == name);
    Kind::of(api_version, proper_name.unwrap_or(name)).ok_or_else(|| {
        let metadata = |key: &str| quote(object["metadata"][key].text());
        format!(
            "{NO_MAPPING} for name: {} namespace: {} from {}: no matches for kind {} in version {}\n\
             ensure CRDs are installed first",
            metadata("name"),
            metadata("namespace"),
            quote(source),
            quote(name),
            quote(api_version.strip_prefix('/').unwrap_or(api_version)),
        )
    })
}
