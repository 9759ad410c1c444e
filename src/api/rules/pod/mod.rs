//! Pods and pod templates.

mod container;
mod defaults;
mod overlap;
mod placement;
mod probe;
mod security;
mod update;
mod volume;
mod warnings;

use serde_json::Value;

pub use defaults::{add_default_tolerations, default_pod, default_spec, means_latest};
pub use placement::node_selector;
pub use volume::validate_source;

use super::{METADATA_ONLY, Rules, metadata, old_spec};
use crate::api::field::Field;
use crate::api::names;
use crate::manifest::json::{Json, object};
use crate::manifest::text::{Seen, quote};

pub const DELETION_COST: &str = "controller.kubernetes.io/pod-deletion-cost";

pub const POD: Rules = Rules {
    default: |document, old| {
        default_spec(document.slot("spec"));
        default_pod(document.slot("spec"));
        old_spec(old).inspect(|old| defaults::keep_admitted(document.slot("spec"), old));
    },
    validate: validate_pod,
    ..METADATA_ONLY
};

pub fn validate_template(template: &Field) {
    metadata::labels(&template.renamed("metadata.labels", "labels"));
    metadata::annotations(&template.renamed("metadata.annotations", "annotations"));
    validate_spec(&template.at("spec"), template.parent_value(), "");
    warnings::of_pod(template);
    template.forbid("spec.ephemeralContainers", "ephemeral containers not allowed in pod template");
}

fn validate_pod(root: &Field, old: Option<&Value>) {
    metadata::warn_of_host_name(root, old, "the Pod's hostname");
    warnings::of_pod(root);
    if let Some(cost) = root.get("metadata.annotations")[DELETION_COST].as_str()
        && cost.parse::<i32>().is_err()
    {
        root.invalid_as(&format!("metadata.annotations[{DELETION_COST}]"), &quote(cost), "must be a 32bit integer");
    }
    let spec = root.at("spec");
    validate_spec(&spec, &Value::Null, root.text("metadata.name"));
    for container in
        spec.at("containers").items().filter(|container| container.text("image").trim() != container.text("image"))
    {
        container.invalid("image", "must not have leading or trailing whitespace");
    }
    match old_spec(old) {
        Some(old) => update::validate(&spec, old),
        None => {
            if spec.has("schedulingGates") {
                spec.forbid("nodeName", "cannot be set until all schedulingGates have been cleared");
            }
            spec.forbid("ephemeralContainers", "cannot be set on create; use the ephemeralcontainers updates instead")
        }
    }
}

/// `owner` is the spec that holds the template. A template has no `pod_name`.
fn validate_spec(spec: &Field, owner: &Value, pod_name: &str) {
    let mut volumes = Seen::default();
    match owner["volumeClaimTemplates"].items() {
        [] if !spec.has("volumes") => {}
        [] => volume::validate_all(&spec.at("volumes"), pod_name, &mut volumes),
        claims => {
            let written = spec.at("volumes");
            volume::validate_all(&written.replaced(&with_claims(claims, written.value)), pod_name, &mut volumes);
            written.mark_checked();
        }
    }
    container::validate_all(spec, &volumes);
    spec.choice("restartPolicy");
    spec.choice("dnsPolicy");
    metadata::labels(&spec.at("nodeSelector"));
    security::of_pod(&spec.at("securityContext"));
    if spec.get("hostPID").is_true() && spec.get("shareProcessNamespace").is_true() {
        spec.invalid_as(
            "securityContext.shareProcessNamespace",
            "true",
            "ShareProcessNamespace and HostPID cannot both be enabled",
        );
    }
    placement::affinity(&spec.at("affinity"));
    if spec.text("dnsPolicy") == "None" || spec.has("dnsConfig") {
        validate_dns(spec);
    }
    spec.at("readinessGates").items().for_each(|gate| gate.name("conditionType", names::qualified_name));
    spec.when("schedulingGates", validate_gates);
    spec.when("topologySpreadConstraints", placement::spread);
    spec.name("serviceAccountName", names::subdomain);
    spec.name("nodeName", names::subdomain);
    spec.between("activeDeadlineSeconds", 1, i32::MAX.into());
    // A StatefulSet gives its pods these itself.
    if owner["podManagementPolicy"].is_null() {
        spec.name("hostname", names::dns_label);
        spec.name("subdomain", names::dns_label);
    }
    spec.at("tolerations").items().for_each(|toleration| placement::toleration(&toleration));
    spec.when("hostAliases", validate_aliases);
    spec.name("priorityClassName", names::subdomain);
    spec.name("runtimeClassName", names::subdomain);
    spec.when("os", |os| {
        if os.require("name") {
            os.holding(&os.at("name")).one_of("", &["linux", "windows"]);
        }
    });
}

/// The server checks a StatefulSet's volumes as its pods will have them: each claim template first, in place of any
/// volume of its name.
fn with_claims(claims: &[Value], volumes: &Value) -> Value {
    let (mut taken, mut all) = (Seen::default(), Vec::new());
    for name in claims.iter().map(|claim| claim.at("metadata.name").text()).filter(|name| !taken.repeats(name)) {
        all.push(object! {"name": name, "persistentVolumeClaim": object! {"claimName": name}});
    }
    all.extend(volumes.items().iter().filter(|volume| !taken.has(volume["name"].text())).cloned());
    all.into()
}

fn validate_dns(spec: &Field) {
    let config = spec.at("dnsConfig");
    if !config.has("") {
        return config.missing("", "must provide `dnsConfig` when `dnsPolicy` is None");
    }
    match config.get("nameservers").items().len() {
        0 if spec.text("dnsPolicy") == "None" => {
            return config.missing("nameservers", "must provide at least one DNS nameserver when `dnsPolicy` is None");
        }
        4.. => config.invalid("nameservers", "must not have more than 3 nameservers"),
        _ => {}
    }
    config.each_name("nameservers", names::ip_address);
    config.each_name("searches", names::search_domain);
    for option in config.at("options").items().filter(|option| !option.has("name")) {
        option.missing("", "must not be empty");
    }
}

fn validate_gates(gates: &Field) {
    let mut seen = Seen::default();
    for gate in gates.items() {
        let name = gate.at("name");
        let gate = gate.holding(&name);
        gate.name("", names::qualified_name);
        gate.unique("", &mut seen);
    }
}

fn validate_aliases(aliases: &Field) {
    for alias in aliases.items() {
        alias.name("ip", names::ip_address);
        alias.each_name("hostnames", names::subdomain);
    }
}
