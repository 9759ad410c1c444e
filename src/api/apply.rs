//! What `kubectl apply` makes of a manifest and the object that it names.

use serde_json::Value;

use super::conform::shape_of;
use super::rules::upgrade_autoscaler;
use crate::manifest::json::{Json, compact, without_nulls};
use crate::manifest::patch::{strategic_merge, three_way};

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The record of the last apply as JSON text, or empty.
pub fn last_applied(object: &Value) -> &str {
    object.at("metadata.annotations")[LAST_APPLIED].text()
}

/// A copy with annotations, though perhaps none, and no record of an apply among them.
pub fn unrecorded(manifest: &Value) -> Value {
    let mut copy = manifest.clone();
    let annotations = copy.slot("metadata.annotations");
    annotations.put(LAST_APPLIED, "".into());
    annotations.put(LAST_APPLIED, Value::Null);
    copy
}

/// A copy that records itself as the last configuration applied.
pub fn recorded(manifest: &Value) -> Value {
    let mut copy = unrecorded(manifest);
    let record = compact(&copy) + "\n";
    copy.slot("metadata.annotations").put(LAST_APPLIED, record.into());
    copy
}

/// The patch that takes a live object to what a manifest wants.
pub fn patch(wanted: &Value, live: &Value) -> Result<Value, String> {
    let mut manifests = [serde_json::from_str(last_applied(live)).unwrap_or_default(), wanted.clone()];
    manifests.iter_mut().for_each(upgrade_autoscaler);
    let [last, wanted] = &manifests;
    three_way(last, wanted, live, shape_of(wanted))
}

/// The document that applying would write.
pub fn applied(wanted: &Value, live: Option<&Value>) -> Result<Value, String> {
    let Some(live) = live else { return Ok(without_nulls(wanted)) };
    let mut merged = live.clone();
    strategic_merge(&mut merged, &patch(wanted, live)?, shape_of(wanted))?;
    Ok(merged)
}
