//! HorizontalPodAutoscalers.

use serde_json::Value;

use super::{METADATA_ONLY, Rules, fill};
use crate::api::field::Field;
use crate::api::{Quantity, names};
use crate::manifest::json::{Json, object};
use crate::manifest::text::quote;

pub const AUTOSCALER: Rules = Rules { default: default_autoscaler, validate: validate_autoscaler, ..METADATA_ONLY };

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
    const TYPES: [&str; 5] = ["ContainerResource", "External", "Object", "Pods", "Resource"];
    if !metric.has("type") {
        metric.missing("type", "must specify a metric source type");
    }
    metric.one_of("type", &TYPES);
    let mut present = ["object", "external", "pods", "resource", "containerResource"].to_vec();
    present.retain(|key| metric.has(key));
    present.first().inspect(|key| validate_source(key, &metric.at(key)));
    let kind = TYPES.into_iter().find(|kind| *kind == metric.text("type"));
    let expected = kind.map_or(String::new(), |kind| kind[..1].to_ascii_lowercase() + &kind[1..]);
    if kind.is_some() && !metric.has(&expected) {
        metric.missing(&expected, "must populate information for the given metric source");
    }
    for other in present.iter().filter(|key| present.len() > 1 && **key != expected) {
        metric.forbidden(other, "must populate the given metric source only");
    }
}

fn validate_source(key: &str, source: &Field) {
    let is_resource = matches!(key, "resource" | "containerResource");
    if is_resource && !source.has("name") {
        source.missing("name", "must specify a resource name");
    } else if !is_resource && !source.has("metric.name") {
        source.missing("metric.name", "must specify a metric name");
    }
    source.name("metric.name", names::path_segment);
    let target = source.at("target");
    if !target.has("type") {
        target.missing("type", "must specify a metric target type");
    }
    if !matches!(target.text("type"), "Utilization" | "Value" | "AverageValue") {
        target.invalid("type", "must be either Utilization, Value, or AverageValue");
    }
    for amount in ["value", "averageValue"] {
        if target.has(amount) && Quantity::of(target.get(amount)).milli() <= 0 {
            target.invalid(amount, "must be positive");
        }
    }
    target.at_least("averageUtilization", 1, "must be greater than 0");
    match (target.has("averageUtilization"), target.has("averageValue")) {
        (_, false) if key == "pods" => target.missing("averageValue", "must specify a positive target averageValue"),
        (false, false) if is_resource => {
            target.missing("averageUtilization", "must set either a target raw value or a target utilization");
        }
        (true, true) if is_resource => {
            target.forbidden("averageValue", "may not set both a target raw value and a target utilization");
        }
        _ => {}
    }
}

fn validate_scaling_rules(rules: &Field) {
    rules.at_least("stabilizationWindowSeconds", 0, "must be greater than or equal to zero");
    rules.within("stabilizationWindowSeconds", i64::MIN, 3600, "must be less than or equal to 3600");
    rules.one_of("selectPolicy", &["Disabled", "Max", "Min"]);
    if rules.get("policies").as_array().is_some_and(Vec::is_empty) {
        rules.missing("policies", "must specify at least one Policy");
    }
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
    ["kind", "name"].into_iter().for_each(|key| target.required_name(key, names::path_segment));
    if !target.text("apiVersion").contains('/') && target.text("kind") != "ReplicationController" {
        target.invalid_as("apiVersion", &quote(target.text("apiVersion")), "apiVersion must specify API group");
    }
    spec.at("metrics").items().for_each(|metric| validate_metric(&metric));
    let is_apart_from_pods = |metric: &Value| matches!(metric["type"].text(), "Object" | "External");
    if spec.get("minReplicas") == 0 && !spec.get("metrics").items().iter().any(is_apart_from_pods) {
        spec.forbidden(
            "metrics",
            "must specify at least one Object or External metric to support scaling to zero replicas",
        );
    }
    ["behavior.scaleUp", "behavior.scaleDown"].into_iter().for_each(|path| validate_scaling_rules(&spec.at(path)));
}
