//! HorizontalPodAutoscalers, and their metrics as `get` shows them too.

use super::{LABELS, Page};
use crate::commands::kubectl::fields::fill;
use crate::commands::kubectl::prelude::*;

/// Each metric's field, its source in the spec, and the current value in the status.
fn metrics(autoscaler: &Value) -> impl Iterator<Item = (&str, &Value, &Value)> {
    autoscaler.at("spec.metrics").items().iter().enumerate().filter_map(|(place, metric)| {
        let (field, source) = metric.entries().find(|entry| entry.1.is_object())?;
        Some((field.as_str(), source, &autoscaler.at("status.currentMetrics")[place][field]["current"]))
    })
}

fn level(value: &Value, is_percentage: bool) -> String {
    match &value["averageUtilization"] {
        Value::Null if is_percentage => "<unknown>".to_owned(),
        percent if is_percentage => format!("{percent}%"),
        _ => value["averageValue"].as_str().or(value["value"].as_str()).unwrap_or("<unknown>").to_owned(),
    }
}

/// The TARGETS column.
pub fn targets(autoscaler: &Value) -> String {
    let shown = metrics(autoscaler).map(|(_, source, current)| {
        let is_percentage = source.at("target.averageUtilization").is_number();
        format!(
            "{}{}/{}",
            fill("?{name}: ", source, 0),
            level(current, is_percentage),
            level(&source["target"], is_percentage)
        )
    });
    match &shown.collect::<Vec<_>>()[..] {
        [first, second, more @ ..] if !more.is_empty() => format!("{first}, {second} + {} more...", more.len()),
        all => all.join(", "),
    }
}

pub(super) fn autoscaler(page: &mut Page, autoscaler: &Value) {
    let (spec, status) = (&autoscaler["spec"], &autoscaler["status"]);
    page.add(0, LABELS, autoscaler);
    page.add(0, "CreationTimestamp:\t{creationTimestamp|date}\n", &autoscaler["metadata"]);
    page.add(0, "Reference:\t{kind}/{name}\nMetrics:\t( current / target )\n", &spec["scaleTargetRef"]);
    for (field, source, current) in metrics(autoscaler) {
        let is_percentage = source.at("target.averageUtilization").is_number();
        let subject = match field {
            "resource" => "resource {name} on pods",
            "containerResource" => "resource {name} of container \"{container}\" on pods",
            "pods" => "\"{metric.name}\" on pods",
            "object" => "\"{metric.name}\" on {describedObject.kind}/{describedObject.name} (target value)",
            _ => "\"{metric.name}\" (target value)",
        };
        let [scale, amount] =
            if is_percentage { ["  (as a percentage of request)", "? ({averageValue})"] } else { ["", ""] };
        let (now, goal) =
            (level(current, is_percentage) + &fill(amount, current, 0), level(&source["target"], is_percentage));
        page.write(1, &format!("{}{scale}:\t{now} / {goal}\n", fill(subject, source, 0)));
    }
    page.add(0, "Min replicas:\t{minReplicas}\nMax replicas:\t{maxReplicas}\n", spec);
    if let Some(behaviour) = spec.get("behavior") {
        page.write(0, "Behavior:\n");
        for (title, rules) in [("Scale Up:\n", &behaviour["scaleUp"]), ("Scale Down:\n", &behaviour["scaleDown"])] {
            page.write(1, title);
            page.add(2, "?Stabilization Window: {stabilizationWindowSeconds} seconds\nSelect Policy: {selectPolicy}\nPolicies:\n", rules);
            page.add_each(3, "- Type: {type}\tValue: {value}\tPeriod: {periodSeconds} seconds\n", &rules["policies"]);
        }
    }
    page.add(
        0,
        "{spec.scaleTargetRef.kind} pods:\t{status.currentReplicas?0} current / {status.desiredReplicas} desired\n",
        autoscaler,
    );
    if !status["conditions"].is_null() {
        page.write(0, "Conditions:\n");
        page.header(1, "Type\tStatus\tReason\tMessage");
        page.add_each(1, "{type}\t{status}\t{reason}\t{message}\n", &status["conditions"]);
    }
}
