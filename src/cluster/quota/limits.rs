//! LimitRanges: defaults for containers that state no resources, and bounds on containers, pods and claims.

use serde_json::Value;

use crate::api::model::{containers_in, pod_amount};
use crate::api::{self, ApiError, FieldValidation, Kind, Quantity, bracketed, kinds};
use crate::cluster::Cluster;
use crate::manifest::json::Json;

/// What is asked for on one side (`requests` or `limits`) of one resource.
type Amounts<'a> = &'a dyn Fn(&str, &str) -> Option<Quantity>;

impl Cluster {
    fn limits_in(&self, namespace: &str) -> Vec<&Value> {
        if self.store.count(kinds::LIMIT_RANGE) == 0 {
            return Vec::new();
        }
        let ranges = self.store.all(kinds::LIMIT_RANGE, Some(namespace));
        ranges.into_iter().flat_map(|id| self.store[id].spec()["limits"].items()).collect()
    }

    /// The pod with its namespace's defaults filled in, or `None` if it needs none.
    pub(in crate::cluster) fn with_default_resources(
        &self,
        namespace: &str,
        name: &str,
        pod: &Value,
    ) -> Result<Option<Value>, ApiError> {
        let mut limits = self.limits_in(namespace);
        limits.retain(|limit| limit["type"] == "Container");
        if limits.is_empty() { Ok(None) } else { filled_from(&limits, name, pod) }
    }

    pub(in crate::cluster) fn check_limits(
        &self,
        kind: &Kind,
        namespace: &str,
        name: &str,
        spec: &Value,
    ) -> Result<(), ApiError> {
        let mut faults = Vec::new();
        let stated =
            |holder: &Value, side: &str, resource: &str| holder["resources"][side].get(resource).map(Quantity::of);
        for limit in self.limits_in(namespace) {
            match (kind.kind, limit["type"].text()) {
                ("Pod", "Container") => {
                    for container in containers_in(spec) {
                        check(limit, &|side, resource| stated(container, side, resource), &mut faults);
                    }
                }
                ("Pod", "Pod") => check(limit, &|side, resource| pod_amount(spec, side, resource), &mut faults),
                ("PersistentVolumeClaim", "PersistentVolumeClaim") => {
                    check(limit, &|_, resource| stated(spec, "requests", resource), &mut faults);
                }
                _ => {}
            }
        }
        if faults.is_empty() { Ok(()) } else { Err(ApiError::forbidden(kind, name, &bracketed(&faults))) }
    }
}

fn check(limit: &Value, amounts: Amounts, faults: &mut Vec<String>) {
    let noun = limit["type"].text();
    let capped = if noun == "PersistentVolumeClaim" { "request" } else { "limit" };
    for (field, title, sign, sides) in
        [("min", "minimum", -1, ["request", "limit"]), ("max", "maximum", 1, [capped, "request"])]
    {
        for (resource, bound) in limit[field].entries() {
            let lead = format!("{title} {resource} usage per {noun} is {}", bound.text());
            let amount = |side: &str| amounts(&format!("{side}s"), resource);
            let is_past = |amount: &Quantity| (amount.milli() - Quantity::of(bound).milli()).signum() == sign;
            let past =
                sides.iter().find_map(|side| Some(format!("{lead}, but {side} is {}", amount(side).filter(is_past)?)));
            let unstated = amount(sides[0]).is_none().then(|| format!("{lead}.  No {} is specified", sides[0]));
            add_once(faults, unstated.or(past));
        }
    }
    for (resource, most) in limit["maxLimitRequestRatio"].entries() {
        let [request, cap] = ["requests", "limits"].map(|side| amounts(side, resource).map_or(0, Quantity::milli));
        let lead = format!("{resource} max limit to request ratio per {noun} is {}, but", most.text());
        let fault = match (request, cap) {
            (0, _) => Some(format!("{lead} no request is specified or request is 0")),
            (_, 0) => Some(format!("{lead} no limit is specified or limit is 0")),
            _ => {
                let millionths = cap.saturating_mul(1_000_000).saturating_add(request / 2) / request;
                let ratio =
                    format!("{lead} provided ratio is {}.{:06}", millionths / 1_000_000, millionths % 1_000_000);
                (millionths > Quantity::of(most).milli().saturating_mul(1000)).then_some(ratio)
            }
        };
        add_once(faults, fault);
    }
}

fn add_once(faults: &mut Vec<String>, fault: Option<String>) {
    let fault = fault.filter(|fault| !faults.contains(fault));
    faults.extend(fault);
}

fn filled_from(limits: &[&Value], name: &str, pod: &Value) -> Result<Option<Value>, ApiError> {
    let (mut pod, mut notes) = (pod.clone(), Vec::new());
    for (list, noun) in [("containers", "container"), ("initContainers", "init container")] {
        for container in pod.slot("spec").get_mut(list).map(Json::items_mut).unwrap_or_default() {
            for (side, field, word) in [("requests", "defaultRequest", "request"), ("limits", "default", "limit")] {
                let mut filled = Vec::new();
                for (resource, amount) in limits.iter().flat_map(|limit| limit[field].entries()) {
                    if container["resources"][side][resource].is_null() {
                        container.slot("resources").slot(side).put(resource, amount.clone());
                        filled.push(resource.as_str());
                    }
                }
                if !filled.is_empty() {
                    notes.push(format!("{} {word} for {noun} {}", filled.join(", "), container["name"].text()));
                }
            }
        }
    }
    if notes.is_empty() {
        return Ok(None);
    }
    let note = format!("LimitRanger plugin set: {}", notes.join("; "));
    pod.slot("metadata.annotations").put("kubernetes.io/limit-ranger", note.into());
    // A default limit can be below a request that the container states.
    let mut trial = pod.clone();
    *trial.slot("metadata.name") = name.into();
    api::admit(kinds::POD, &mut trial, None, FieldValidation::Ignore)?;
    Ok(Some(pod))
}
