//! What bounds the number of replicas: autoscalers and disruption budgets.

use serde_json::Value;

use super::deployment::{at_most_all, count_or_percent};
use super::{METADATA_ONLY, Rules, fill, metadata};
use crate::api::field::{Field, shown};
use crate::api::{Quantity, names};
use crate::manifest::json::{Json, object};

pub const AUTOSCALER: Rules = Rules { default: default_autoscaler, validate: validate_autoscaler, ..METADATA_ONLY };

pub const DISRUPTION_BUDGET: Rules = Rules { name: names::path_segment, validate: validate_budget, ..METADATA_ONLY };

const USUAL_BEHAVIOUR: &str = concat!(
    r#"scaleUp.stabilizationWindowSeconds=0 scaleUp.selectPolicy=Max scaleDown.selectPolicy=Max "#,
    r#"scaleUp.policies=[{"type":"Pods","value":4,"periodSeconds":15},{"type":"Percent","value":100,"periodSeconds":15}] "#,
    r#"scaleDown.policies=[{"type":"Percent","value":100,"periodSeconds":15}]"#,
);

fn cpu_metric(percent: Value) -> Value {
    let target = object! {"type": "Utilization", "averageUtilization": percent};
    vec![object! {"type": "Resource", "resource": object! {"name": "cpu", "target": target}}].into()
}

/// An autoscaler that was written as `autoscaling/v1` is kept as v2. Any other document stays as it is.
pub fn upgrade_autoscaler(document: &mut Value) {
    if document["apiVersion"] == "autoscaling/v1" {
        document.put("apiVersion", "autoscaling/v2".into());
        if let percent @ Value::Number(_) = document.unset("spec.targetCPUUtilizationPercentage") {
            *document.slot("spec.metrics") = cpu_metric(percent);
        }
    }
}

fn default_autoscaler(document: &mut Value, _: Option<&Value>) {
    upgrade_autoscaler(document);
    fill(document, "spec.minReplicas=1");
    let spec = document.slot("spec");
    if spec["metrics"].items().is_empty() {
        spec.put("metrics", cpu_metric(80.into()));
    }
    spec.get_mut("behavior").into_iter().for_each(|behaviour| fill(behaviour, USUAL_BEHAVIOUR));
}

fn validate_metric(metric: &Field) {
    let types = ["ContainerResource", "External", "Object", "Pods", "Resource"];
    let Some(kind) = types.into_iter().find(|kind| *kind == metric.text("type")) else {
        return metric.unsupported_as("type", &shown(&metric.text("type").into()), &types);
    };
    let field = kind[..1].to_ascii_lowercase() + &kind[1..];
    let source = metric.at(&field);
    if !source.has("") {
        return source.missing("", "must populate information for the given metric source");
    }
    source.at_least("target.averageUtilization", 1, "must be greater than 0");
    if !kind.ends_with("Resource") {
        return;
    }
    if !source.has("name") {
        source.missing("name", "must specify a resource name");
    }
    match ["target.averageUtilization", "target.averageValue"].map(|path| source.has(path)) {
        [false, false] => {
            source.missing("target.averageUtilization", "must set either a target raw value or a target utilization")
        }
        [true, true] => {
            source.forbidden("target.averageValue", "may not set both a target raw value and a target utilization")
        }
        [false, true] if Quantity::of(source.get("target.averageValue")).milli() <= 0 => {
            source.invalid("target.averageValue", "must be positive");
        }
        _ => {}
    }
}

fn validate_scaling_rules(rules: &Field) {
    rules.at_least("stabilizationWindowSeconds", 0, "must be greater than or equal to zero");
    rules.within("stabilizationWindowSeconds", i64::MIN, 3600, "must be less than or equal to 3600");
    rules.one_of("selectPolicy", &["Disabled", "Max", "Min"]);
    for policy in rules.at("policies").items() {
        policy.one_of("type", &["Percent", "Pods"]);
        policy.at_least("value periodSeconds", 1, "must be greater than zero");
        policy.within("periodSeconds", i64::MIN, 1800, "must be less than or equal to 1800");
    }
}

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
    spec.at("metrics").items().for_each(|metric| validate_metric(&metric));
    ["behavior.scaleUp", "behavior.scaleDown"].into_iter().for_each(|path| validate_scaling_rules(&spec.at(path)));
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
