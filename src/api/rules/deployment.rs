//! Deployments and DaemonSets, which roll out within a surge and a number unavailable.

use serde_json::Value;

use super::replica_set::{POD_NAMES, default_workload, selector_and_template};
use super::{METADATA_ONLY, Rules, fill, metadata, old_spec};
use crate::api::field::Field;
use crate::api::names;
use crate::manifest::json::Json;

pub const DEPLOYMENT: Rules = Rules {
    default: |document, _| {
        default_workload(document, "replicas=1 revisionHistoryLimit=10 progressDeadlineSeconds=600");
        default_strategy(document.slot("spec.strategy"), "rollingUpdate.maxSurge=25% rollingUpdate.maxUnavailable=25%");
    },
    validate: validate_deployment,
    ..METADATA_ONLY
};

/// An annotation that counts a DaemonSet's templates.
pub const TEMPLATE_GENERATION: &str = "deprecated.daemonset.template.generation";

pub const DAEMON_SET: Rules = Rules {
    default: |document, old| {
        default_workload(document, "revisionHistoryLimit=10");
        let earlier = old.and_then(|old| old.at("metadata.annotations")[TEMPLATE_GENERATION].text().parse().ok());
        let is_new = old.is_none_or(|old| old.at("spec.template") != document.at("spec.template"));
        let generation = earlier.unwrap_or(0_u64) + u64::from(is_new);
        document.slot("metadata.annotations").put(TEMPLATE_GENERATION, generation.to_string().into());
        default_strategy(
            document.slot("spec.updateStrategy"),
            "rollingUpdate.maxSurge=0 rollingUpdate.maxUnavailable=1",
        );
    },
    validate: validate_daemon_set,
    ..METADATA_ONLY
};

fn default_strategy(strategy: &mut Value, rolling_defaults: &str) {
    fill(strategy, "type=RollingUpdate");
    if strategy["type"] == "RollingUpdate" {
        fill(strategy, rolling_defaults);
    }
}

fn validate_deployment(root: &Field, old: Option<&Value>) {
    metadata::warn_of_host_name(root, old, POD_NAMES);
    let spec = root.at("spec");
    spec.not_negative("replicas");
    selector_and_template(&spec, "deployment", "ReplicaSet");
    let strategy = spec.at("strategy");
    match strategy.text("type") {
        "Recreate" => strategy.forbid("rollingUpdate", "may not be specified when strategy `type` is 'Recreate'"),
        "RollingUpdate" => {
            let rolling = strategy.at("rollingUpdate");
            if [count_or_percent(&rolling, "maxUnavailable"), count_or_percent(&rolling, "maxSurge")] == [0, 0] {
                rolling.invalid("maxUnavailable", "may not be 0 when `maxSurge` is 0");
            }
            at_most_all(&rolling, "maxUnavailable");
        }
        _ => strategy.unsupported_as("", &strategy.shown(""), &["Recreate", "RollingUpdate"]),
    }
    spec.not_negative("minReadySeconds revisionHistoryLimit progressDeadlineSeconds");
    if spec.int("progressDeadlineSeconds") <= spec.int("minReadySeconds") {
        spec.invalid("progressDeadlineSeconds", "must be greater than minReadySeconds");
    }
    spec.immutable("selector", old_spec(old));
}

fn validate_daemon_set(root: &Field, old: Option<&Value>) {
    let spec = root.at("spec");
    spec.immutable("selector", old_spec(old));
    selector_and_template(&spec, "daemonset", "DaemonSet");
    spec.not_negative("minReadySeconds revisionHistoryLimit");
    let strategy = spec.at("updateStrategy");
    match strategy.text("type") {
        "OnDelete" => {}
        "RollingUpdate" => {
            let rolling = strategy.at("rollingUpdate");
            match [count_or_percent(&rolling, "maxUnavailable"), count_or_percent(&rolling, "maxSurge")] {
                [0, 0] => rolling.missing("maxUnavailable", "cannot be 0 when maxSurge is 0"),
                [0, _] | [_, 0] => {}
                _ => rolling.invalid("maxSurge", "may not be set when maxUnavailable is non-zero"),
            }
            at_most_all(&rolling, "maxUnavailable");
            at_most_all(&rolling, "maxSurge");
        }
        _ => strategy.unsupported_as("", &strategy.shown(""), &["RollingUpdate", "OnDelete"]),
    }
}

/// Checks a count or a percentage, and gives its number.
pub fn count_or_percent(parent: &Field, key: &str) -> i64 {
    parent.not_negative(key);
    parent.name(key, names::percent);
    parent.text(key).trim_end_matches('%').parse().unwrap_or(parent.int(key))
}

pub fn at_most_all(parent: &Field, key: &str) {
    if parent.text(key).strip_suffix('%').and_then(|number| number.parse::<i64>().ok()) > Some(100) {
        parent.invalid(key, "must not be greater than 100%");
    }
}
