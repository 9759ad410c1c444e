//! ResourceQuotas and LimitRanges.

use serde_json::Value;

use super::{METADATA_ONLY, Rules, fill, for_each, old_spec};
use crate::api::field::Field;
use crate::api::{Quantity, names};
use crate::manifest::json::Json;
use crate::manifest::text::{Seen, quote};

pub const QUOTA: Rules = Rules { validate: validate_quota, ..METADATA_ONLY };

pub const LIMIT_RANGE: Rules = Rules {
    default: |document, _| {
        for_each(document, "spec.limits", &default_limit);
        fill(document, "spec.limits=null");
    },
    validate: |root, _| {
        let mut types = Seen::default();
        root.at("spec.limits").items().for_each(|limit| validate_limit(&limit, &mut types));
    },
    ..METADATA_ONLY
};

const COUNTED: &str = "pods services services.nodeports services.loadbalancers replicationcontrollers resourcequotas \
    secrets configmaps persistentvolumeclaims";
const COMPUTE: &str = "cpu memory requests.cpu requests.memory limits.cpu limits.memory";
const STORAGE: &str = "requests.storage ephemeral-storage requests.ephemeral-storage limits.ephemeral-storage";
const SCOPES: &str =
    "Terminating NotTerminating BestEffort NotBestEffort PriorityClass CrossNamespacePodAffinity VolumeAttributesClass";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|item| item == word)
}

fn validate_quota(root: &Field, old: Option<&Value>) {
    let (spec, hard) = (root.at("spec"), root.at("spec.hard"));
    let is_standard = |name: &str| [COUNTED, COMPUTE, STORAGE].iter().any(|list| is_among(list, name));
    for (name, amount) in hard.entries() {
        if !is_standard(name) && !name.contains('/') && !name.contains("hugepages-") {
            if name != "storage" {
                amount.invalid_as("", &quote(name), "must be a standard resource type or fully qualified");
            }
            amount.invalid_as("", &quote(name), "must be a standard resource for quota");
        }
        match Quantity::of(amount.value).milli() {
            ..0 => amount.invalid("", "must be greater than or equal to 0"),
            milli if milli % 1000 != 0 && is_among(COUNTED, name) => amount.invalid("", "must be an integer"),
            _ => {}
        }
    }
    let mut scopes = Seen::default();
    for scope in spec.get("scopes").items().iter().map(Json::text).filter(|scope| !scopes.repeats(scope)) {
        let is_in_scope = |name: &str| name == "pods" || (scope != "BestEffort" && is_among(COMPUTE, name));
        if !is_among(SCOPES, scope) {
            spec.invalid("scopes", "unsupported scope");
        } else if hard.entries().any(|(name, _)| is_standard(name) && !is_in_scope(name)) {
            spec.invalid("scopes", "unsupported scope applied to resource");
        }
    }
    if ["Terminating", "BestEffort"].iter().any(|scope| scopes.has(scope) && scopes.has(&format!("Not{scope}"))) {
        spec.invalid("scopes", "conflicting scopes");
    }
    spec.immutable("scopes", old_spec(old));
}

fn default_limit(limit: &mut Value) {
    if limit["type"] != "Container" {
        return;
    }
    for (from, to) in [("max", "default"), ("default", "defaultRequest"), ("min", "defaultRequest")] {
        for (resource, amount) in limit[from].clone().entries() {
            if limit[to][resource].is_null() {
                limit.slot(to).put(resource, amount.clone());
            }
        }
    }
}

/// Pairs of fields of which the first must not exceed the second, and the one that takes the blame.
const ORDERED: [(&str, &str, &str); 6] = [
    ("min", "max", "min"),
    ("min", "defaultRequest", "defaultRequest"),
    ("defaultRequest", "max", "defaultRequest"),
    ("defaultRequest", "default", "defaultRequest"),
    ("min", "default", "default"),
    ("default", "max", "default"),
];

fn validate_limit(limit: &Field, types: &mut Seen) {
    match limit.text("type") {
        "Container" => {}
        "Pod" => limit.forbid("default defaultRequest", "may not be specified when `type` is 'Pod'"),
        "PersistentVolumeClaim" if limit.has("min.storage") || limit.has("max.storage") => {}
        "PersistentVolumeClaim" => {
            limit.missing("limits", "either minimum or maximum storage value is required, but neither was provided");
        }
        other if other.contains('/') || !names::qualified_name(other).is_empty() => {
            limit.name("type", names::qualified_name);
        }
        _ => limit.invalid("type", "must be a standard limit type or fully qualified"),
    }
    limit.unique("type", types);
    for (lower, upper, blamed) in ORDERED {
        for (resource, small) in limit.get(lower).entries() {
            let Some(large) = limit.get(upper).get(resource) else { continue };
            if Quantity::of(small).milli() > Quantity::of(large).milli() {
                let words = |field| match field {
                    "defaultRequest" => "default request",
                    "default" if lower == "defaultRequest" => "default limit",
                    _ => field,
                };
                let (small, large) = (small.text(), large.text());
                let shown =
                    if lower == "min" && upper == "defaultRequest" || lower == "default" { large } else { small };
                let why = format!("{} value {small} is greater than {} value {large}", words(lower), words(upper));
                limit.invalid_as(&format!("{blamed}[{resource}]"), &quote(shown), &why);
            }
        }
    }
    limit.at("maxLimitRequestRatio").entries().for_each(|(resource, ratio)| validate_ratio(limit, resource, &ratio));
}

fn validate_ratio(limit: &Field, resource: &str, ratio: &Field) {
    let [given, least, most] = [ratio.value, &limit.get("min")[resource], &limit.get("max")[resource]]
        .map(|amount| Quantity::of(amount).milli() as f64 / 1000.0);
    if given < 1.0 {
        ratio.invalid("", &format!("ratio {} is less than 1", ratio.text("")));
    }
    if least > 0.0 && most > 0.0 && given > most / least {
        ratio.invalid("", &format!("ratio {} is greater than max/min = {:.6}", ratio.text(""), most / least));
    }
}
