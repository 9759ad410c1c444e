//! Pods and pod templates.

mod container;
mod defaults;
mod placement;
mod probe;
mod volume;

use serde_json::Value;

pub use defaults::{default_pod, default_spec, means_latest};

use super::{METADATA_ONLY, Rules, metadata, old_spec};
use crate::api::field::Field;
use crate::api::names;
use crate::manifest::diff;
use crate::manifest::json::{Json, pretty};

pub const POD: Rules = Rules {
    default: |document, _| {
        default_spec(document.slot("spec"));
        default_pod(document.slot("spec"));
    },
    validate: validate_pod,
    ..METADATA_ONLY
};

const MAX_ID: i64 = i32::MAX as i64;

pub fn validate_template(template: &Field) {
    metadata::labels(&template.renamed("metadata.labels", "labels"));
    metadata::annotations(&template.renamed("metadata.annotations", "annotations"));
    validate_spec(&template.at("spec"), template.parent_value()["volumeClaimTemplates"].items());
    template.forbid("spec.ephemeralContainers", "ephemeral containers not allowed in pod template");
}

fn validate_pod(root: &Field, old: Option<&Value>) {
    metadata::warn_of_host_name(root, old, "the Pod's hostname");
    let spec = root.at("spec");
    validate_spec(&spec, &[]);
    for container in
        spec.at("containers").items().filter(|container| container.text("image").trim() != container.text("image"))
    {
        container.invalid("image", "must not have leading or trailing whitespace");
    }
    match old_spec(old) {
        Some(old) => validate_update(&spec, old),
        None => {
            if spec.has("schedulingGates") {
                spec.forbid("nodeName", "cannot be set until all schedulingGates have been cleared");
            }
            spec.forbid("ephemeralContainers", "cannot be set on create; use the ephemeralcontainers updates instead")
        }
    }
}

/// `claims` are a StatefulSet's claim templates, which containers mount as volumes.
fn validate_spec(spec: &Field, claims: &[Value]) {
    let mut volumes = volume::validate_all(&spec.at("volumes"));
    for claim in claims {
        volumes.repeats(claim.at("metadata.name").text());
    }
    container::validate_all(spec, &volumes);
    spec.choice("restartPolicy");
    spec.choice("dnsPolicy");
    metadata::labels(&spec.at("nodeSelector"));
    for key in ["securityContext.fsGroup", "securityContext.runAsUser", "securityContext.runAsGroup"] {
        spec.between(key, 0, MAX_ID);
    }
    placement::affinity(&spec.at("affinity"));
    if spec.text("dnsPolicy") == "None" && !spec.has("dnsConfig") {
        spec.missing("dnsConfig", "must provide `dnsConfig` when `dnsPolicy` is None");
    }
    spec.each_name("dnsConfig.nameservers", names::ip_address);
    placement::spread(&spec.at("topologySpreadConstraints"));
    spec.name("serviceAccountName", names::subdomain);
    spec.name("nodeName", names::subdomain);
    spec.between("activeDeadlineSeconds", 1, MAX_ID);
    spec.name("hostname", names::dns_label);
    spec.name("subdomain", names::dns_label);
    spec.at("tolerations").items().for_each(|toleration| placement::toleration(&toleration));
    for alias in spec.at("hostAliases").items() {
        alias.name("ip", names::ip_address);
        alias.each_name("hostnames", names::subdomain);
    }
    spec.at("readinessGates").items().for_each(|gate| gate.name("conditionType", names::qualified_name));
    spec.name("priorityClassName", names::subdomain);
    spec.name("runtimeClassName", names::subdomain);
}

fn validate_update(spec: &Field, old: &Value) {
    let mut allowed = old.clone();
    for key in ["containers", "initContainers"] {
        let containers = spec.get(key).items();
        if containers.len() != old[key].items().len() {
            return spec.forbidden(key, "pod updates may not add or remove containers");
        }
        for (container, earlier) in containers.iter().zip(allowed.get_mut(key).map_or(&mut [][..], Json::items_mut)) {
            earlier.put("image", container["image"].clone());
        }
    }
    let timeless = |toleration: &Value| ["key", "operator", "value", "effect"].map(|key| toleration[key].clone());
    let is_kept =
        |earlier: &Value| spec.get("tolerations").items().iter().any(|now| timeless(now) == timeless(earlier));
    if !old["tolerations"].items().iter().all(is_kept) {
        spec.forbidden("tolerations", "existing toleration can not be modified except its tolerationSeconds");
    }
    for key in ["activeDeadlineSeconds", "tolerations", "schedulingGates"] {
        allowed.put(key, spec.get(key).clone());
    }
    if allowed != *spec.value {
        let rule = "pod updates may not change fields other than `spec.containers[*].image`,`spec.initContainers[*].image`,\
            `spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing tolerations),\
            `spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)";
        spec.forbidden("", &format!("{rule}\n{}", diff::unified(&pretty(&allowed), &pretty(spec.value))));
    }
}
