//! What one object counts for under each name that a quota can limit.

use serde_json::Value;

use crate::api::model::{containers_in, pod_amount};
use crate::api::{Kind, Quantity, kinds};
use crate::cluster::pods::quality_of_service;
use crate::manifest::json::Json;
use crate::manifest::order;

/// `None` where the name does not concern the object.
pub fn usage(name: &str, kind: &Kind, document: &Value, has_ended: bool) -> Option<Quantity> {
    let (spec, count) = (&document["spec"], |count: usize| Some(Quantity::default().with_milli(count as i128 * 1000)));
    if let Some(resource) = name.strip_prefix("count/") {
        return count((resource == kind.resource()).into());
    }
    let name = match name.split_once(".storageclass.storage.k8s.io/") {
        Some((class, name)) => (spec["storageClassName"] == class).then_some(name)?,
        None => name,
    };
    match (kind.kind, name) {
        _ if has_ended => None,
        _ if name == kind.plural && kind.group.is_empty() => count(1),
        ("Pod", _) => {
            let (side, resource) = side_and_resource(name);
            pod_amount(spec, side, resource)
        }
        ("PersistentVolumeClaim", "requests.storage") => Some(Quantity::of(spec.at("resources.requests.storage"))),
        ("Service", "services.loadbalancers") => count((spec["type"] == "LoadBalancer").into()),
        ("Service", "services.nodeports") => {
            count(spec["ports"].items().iter().filter(|port| !port["nodePort"].is_null()).count())
        }
        _ => None,
    }
}

/// A bare `cpu` means `requests.cpu`.
fn side_and_resource(name: &str) -> (&str, &str) {
    name.split_once('.').filter(|parts| ["requests", "limits"].contains(&parts.0)).unwrap_or(("requests", name))
}

/// A quota on CPU or memory needs every container to state its own. Lists those that do not, as the server does.
pub fn unstated(hard: &Value, spec: &Value) -> String {
    let mut faults = Vec::new();
    for (name, _) in hard.entries() {
        let (side, resource) = side_and_resource(name);
        let silent = containers_in(spec).filter(|container| container["resources"][side][resource].is_null());
        let mut names: Vec<&str> = silent.map(|container| container["name"].text()).collect();
        order::sort(&mut names, &|left, right| left.cmp(right));
        if ["cpu", "memory"].contains(&resource) && !names.is_empty() {
            faults.push(format!("{name} for: {}", names.join(",")));
        }
    }
    faults.join("; ")
}

/// A quota with scopes counts only the pods that are in all of them.
pub fn is_in_scope(quota: &Value, kind: &Kind, document: &Value) -> bool {
    let spec = &document["spec"];
    let holds = |scope: &str, expression: &Value| match scope {
        _ if kind != kinds::POD => false,
        "Terminating" | "NotTerminating" => spec["activeDeadlineSeconds"].is_null() == scope.starts_with("Not"),
        "BestEffort" | "NotBestEffort" => (quality_of_service(spec) == "BestEffort") != scope.starts_with("Not"),
        "PriorityClass" => {
            let class = &spec["priorityClassName"];
            match expression["operator"].text() {
                "In" => expression["values"].items().contains(class),
                "NotIn" => !expression["values"].items().contains(class),
                operator => class.is_null() == (operator == "DoesNotExist"),
            }
        }
        _ => false,
    };
    quota["scopes"].items().iter().all(|scope| holds(scope.text(), &Value::Null))
        && quota.at("scopeSelector.matchExpressions").items().iter().all(|term| holds(term["scopeName"].text(), term))
}
