//! StatefulSets.

use serde_json::Value;

use super::replica_set::{default_workload, selector_and_template};
use super::storage::validate_claim;
use super::{Rules, fill, fill_each, old_spec};
use crate::api::field::Field;
use crate::api::names;
use crate::manifest::json::Json;

pub const STATEFUL_SET: Rules = Rules { name: names::dns_label, default: default_set, validate: validate_set };

const MUTABLE: [&str; 7] = [
    "replicas",
    "ordinals",
    "template",
    "updateStrategy",
    "revisionHistoryLimit",
    "persistentVolumeClaimRetentionPolicy",
    "minReadySeconds",
];

fn default_set(document: &mut Value, _: Option<&Value>) {
    default_workload(
        document,
        "replicas=1 revisionHistoryLimit=10 podManagementPolicy=OrderedReady persistentVolumeClaimRetentionPolicy={}",
    );
    if document.at("spec.updateStrategy.type").is_null() {
        fill(document.slot("spec.updateStrategy"), "type=RollingUpdate rollingUpdate={}");
    }
    // The feature is alpha, and off.
    document.unset("spec.updateStrategy.rollingUpdate.maxUnavailable");
    fill_each(
        document.slot("spec"),
        "updateStrategy.rollingUpdate partition=0
         persistentVolumeClaimRetentionPolicy whenDeleted=Retain whenScaled=Retain
         volumeClaimTemplates apiVersion=v1 kind=PersistentVolumeClaim spec.volumeMode=Filesystem status.phase=Pending",
    );
}

fn validate_set(root: &Field, old: Option<&Value>) {
    let spec = root.at("spec");
    if !spec.is_a_choice("podManagementPolicy") {
        spec.invalid("podManagementPolicy", "must be 'OrderedReady' or 'Parallel'");
    }
    let strategy = spec.at("updateStrategy");
    if !strategy.is_a_choice("type") {
        strategy.invalid("", "must be 'RollingUpdate' or 'OnDelete'");
    } else if strategy.text("type") == "OnDelete" && strategy.has("rollingUpdate") {
        strategy.invalid("rollingUpdate", "only allowed for updateStrategy 'RollingUpdate'");
    } else {
        strategy.not_negative("rollingUpdate.partition");
    }
    spec.at("persistentVolumeClaimRetentionPolicy").check_every_choice();
    // An update is only told that these cannot change.
    for claim in spec.at("volumeClaimTemplates").items() {
        if old.is_none() { validate_claim(&claim.at("spec")) } else { claim.mark_checked() }
    }
    spec.not_negative("replicas minReadySeconds ordinals.start");
    if old.is_none() && spec.has("serviceName") {
        spec.name("serviceName", names::dns_label);
    }
    if spec.int("revisionHistoryLimit") < 0 {
        spec.warn(
            "revisionHistoryLimit",
            "a negative value retains all historical revisions; a value >= 0 is recommended",
        );
    }
    selector_and_template(&spec, "statefulset", "StatefulSet");
    if let Some(old) = old_spec(old)
        && spec
            .value
            .entries()
            .chain(old.entries())
            .any(|(key, _)| !MUTABLE.contains(&key.as_str()) && old[key] != spec.value[key])
    {
        let (others, last) = (MUTABLE[..6].join("', '"), MUTABLE[6]);
        spec.forbidden(
            "",
            &format!("updates to statefulset spec for fields other than '{others}' and '{last}' are forbidden"),
        );
    }
}
