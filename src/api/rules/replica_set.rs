//! ReplicaSets, and the rules for a selector and its template that all workloads share.

use serde_json::Value;

use super::{METADATA_ONLY, Rules, fill, for_each, metadata, old_spec, pod};
use crate::api::field::Field;
use crate::api::{Selector, labels_of};
use crate::manifest::json::Json;

pub const POD_NAMES: &str = "Pod names and hostnames";

pub const REPLICA_SET: Rules = Rules {
    default: |document, _| default_workload(document, "replicas=1"),
    validate: |root, old| {
        metadata::warn_of_host_name(root, old, POD_NAMES);
        let spec = root.at("spec");
        spec.not_negative("replicas minReadySeconds");
        selector_and_template(&spec, "deployment", "ReplicaSet");
        spec.immutable("selector", old_spec(old));
    },
    ..METADATA_ONLY
};

pub const REPLICATION_CONTROLLER: Rules =
    Rules { default: default_controller, validate: validate_controller, ..METADATA_ONLY };

pub fn default_workload(document: &mut Value, defaults: &str) {
    fill(document.slot("spec"), defaults);
    for_each(document, "spec.template.spec", &pod::default_spec);
}

/// The server's messages call the workload `noun` in one place and `owner` in another.
pub fn selector_and_template(spec: &Field, noun: &str, owner: &str) {
    let selector = Selector::from_label_selector(spec.get("selector"));
    let is_present = spec.has("selector");
    if owner != "DaemonSet" {
        spec.require("selector");
    }
    if !metadata::label_selector(&spec.at("selector")) {
        return spec.invalid("selector", if owner == "StatefulSet" { "" } else { "invalid label selector" });
    }
    if is_present && selector.is_empty() {
        spec.invalid("selector", &format!("empty selector is invalid for {noun}"));
    }
    template(&spec.at("template"), is_present.then_some(&selector), owner);
}

fn template(template: &Field, selector: Option<&Selector>, owner: &str) {
    matching_labels(template, selector);
    pod::validate_template(template);
    template.one_of("spec.restartPolicy", &["Always"]);
    template.forbid("spec.activeDeadlineSeconds", &format!("activeDeadlineSeconds in {owner} is not Supported"));
}

/// No selector matches nothing.
pub fn matching_labels(template: &Field, selector: Option<&Selector>) {
    if !selector.is_some_and(|selector| selector.matches(&labels_of(template.get("metadata.labels")))) {
        template.invalid("metadata.labels", "`selector` does not match template `labels`");
    }
}

fn default_controller(document: &mut Value, _: Option<&Value>) {
    default_workload(document, "replicas=1");
    let labels = document.at("spec.template.metadata.labels").clone();
    for path in ["spec.selector", "metadata.labels"] {
        if document.at(path).is_null() && !labels.is_null() {
            *document.slot(path) = labels.clone();
        }
    }
}

fn validate_controller(root: &Field, _: Option<&Value>) {
    let spec = root.at("spec");
    spec.not_negative("replicas minReadySeconds");
    spec.require("selector");
    if spec.require("template") {
        template(&spec.at("template"), Some(&Selector::from_map(spec.get("selector"))), "ReplicationController");
    }
}
