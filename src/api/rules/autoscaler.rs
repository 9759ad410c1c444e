//! What bounds the number of replicas: autoscalers and disruption budgets.

use serde_json::Value;

use super::deployment::{at_most_all, count_or_percent};
use super::{METADATA_ONLY, Rules, fill, metadata};
use crate::api::field::{Field, shown};
use crate::api::names;

pub const AUTOSCALER: Rules = Rules {
    default: |document, _| fill(document, "spec.minReplicas=1"),
    validate: validate_autoscaler,
    ..METADATA_ONLY
};

pub const DISRUPTION_BUDGET: Rules = Rules { name: names::path_segment, validate: validate_budget, ..METADATA_ONLY };

fn validate_autoscaler(root: &Field, _: Option<&Value>) {
    let spec = root.at("spec");
    spec.at_least("minReplicas", 1, "must be greater than or equal to 1");
    spec.at_least("maxReplicas", 1, "must be greater than 0");
    spec.at_least("maxReplicas", spec.int("minReplicas"), "must be greater than or equal to `minReplicas`");
    let target = spec.at("scaleTargetRef");
    target.require("kind name");
    if !target.text("apiVersion").contains('/') && target.text("kind") != "ReplicationController" {
        target.invalid_as("apiVersion", &shown(&target.text("apiVersion").into()), "apiVersion must specify API group");
    }
}

fn validate_budget(root: &Field, _: Option<&Value>) {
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
