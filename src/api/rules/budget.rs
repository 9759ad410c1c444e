//! PodDisruptionBudgets.

use serde_json::Value;

use super::deployment::{at_most_all, count_or_percent};
use super::{METADATA_ONLY, Rules, metadata};
use crate::api::field::Field;
use crate::api::names;

pub const DISRUPTION_BUDGET: Rules = Rules { name: names::path_segment, validate, ..METADATA_ONLY };

fn validate(root: &Field, _: Option<&Value>) {
    let spec = root.at("spec");
    if spec.has("minAvailable") && spec.has("maxUnavailable") {
        spec.invalid("", "minAvailable and maxUnavailable cannot be both set");
    }
    for key in ["minAvailable", "maxUnavailable"] {
        count_or_percent(&spec, key);
        at_most_all(&spec, key);
    }
    metadata::label_selector(&spec.at("selector"));
}
