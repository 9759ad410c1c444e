//! Volumes, mounts and the downward API.

use crate::api::field::Field;
use crate::api::names;
use crate::api::rules::metadata::at_most_bytes;
use crate::api::rules::storage::validate_claim;
use crate::manifest::json::Json;
use crate::manifest::text::{Seen, quote};

/// In the order in which the server counts them.
const SOURCES: &str =
    "emptyDir hostPath secret nfs persistentVolumeClaim downwardAPI configMap projected csi ephemeral image";

const VOLUME_FIELDS: [&str; 5] =
    ["metadata.annotations", "metadata.labels", "metadata.name", "metadata.namespace", "metadata.uid"];

/// The other fields that the server knows by name, though it may not support them in this place.
const POD_FIELDS: &str = "spec.nodeName spec.restartPolicy spec.serviceAccountName spec.schedulerName status.phase \
    status.hostIP status.hostIPs status.podIP status.podIPs";

const RESOURCES: [&str; 6] = [
    "limits.cpu",
    "limits.ephemeral-storage",
    "limits.memory",
    "requests.cpu",
    "requests.ephemeral-storage",
    "requests.memory",
];

/// Adds the names of the valid volumes.
pub fn validate_all(volumes: &Field, pod_name: &str, valid: &mut Seen) {
    for volume in volumes.items() {
        let before = volume.fault_count();
        if let Some(key) = volume.only_one(SOURCES, "volume type") {
            validate_source(key, &volume.at(key));
        }
        if volume.has("ephemeral") && volume.has("name") && !pod_name.is_empty() {
            let claim = format!("{pod_name}-{}", volume.text("name"));
            for complaint in names::subdomain(&claim) {
                volume.invalid("name", &format!("PVC name {}: {complaint}", quote(&claim)));
            }
        }
        volume.required_name("name", names::dns_label);
        if valid.has(volume.text("name")) {
            volume.duplicate("name");
        }
        if volume.fault_count() == before {
            valid.repeats(volume.text("name"));
        }
    }
}

pub fn validate_source(key: &str, source: &Field) {
    let required = match key {
        "hostPath" | "local" => "path",
        "secret" => "secretName",
        "nfs" => "server path",
        "persistentVolumeClaim" => "claimName",
        "configMap" => "name",
        "csi" => "driver",
        "ephemeral" => "volumeClaimTemplate",
        _ => "",
    };
    source.require(required);
    mode(source, "defaultMode");
    match key {
        "emptyDir" if source.text("sizeLimit").starts_with('-') => {
            source.forbidden("sizeLimit", "SizeLimit field must be a valid resource quantity");
        }
        "hostPath" | "local" => {
            source.name("path", names::descending_path);
            source.choice("type");
        }
        "nfs" if !source.text("path").starts_with('/') => source.invalid("path", "must be an absolute path"),
        "csi" => {
            at_most_bytes(source, "driver", source.text("driver").len(), 63);
            source.name("driver", |name| names::subdomain(&name.to_ascii_lowercase()));
        }
        "ephemeral" => source.when("volumeClaimTemplate.spec", validate_claim),
        "projected" => projections(source),
        _ => files(key, source),
    }
}

fn files(key: &str, source: &Field) {
    for item in source.at("items").items() {
        // The server reports an item of the downward API as if it were the volume.
        let item = if key == "downwardAPI" { source.holding(&item) } else { item };
        item.require(if key == "downwardAPI" { "path" } else { "key path" });
        item.name("path", names::relative_path);
        if item.has("fieldRef") {
            field_reference(&item.at("fieldRef"), &VOLUME_FIELDS);
        } else if key == "downwardAPI" && !item.has("resourceFieldRef") {
            item.missing("", "one of fieldRef and resourceFieldRef is required");
        }
        mode(&item, "mode");
    }
}

fn projections(volume: &Field) {
    let mut paths = Seen::default();
    for projection in volume.at("sources").items() {
        for key in ["secret", "configMap", "downwardAPI"].into_iter().filter(|key| projection.has(key)) {
            let source = projection.at(key);
            source.require(if key == "downwardAPI" { "" } else { "name" });
            files(key, &source);
            for item in source.at("items").items().filter(|item| item.has("path") && paths.repeats(item.text("path"))) {
                let name = if key == "downwardAPI" { item.text("path") } else { source.text("name") };
                volume.invalid_as("", &quote(name), "conflicting duplicate paths");
            }
        }
        let token = projection.at("serviceAccountToken");
        token.at_least("expirationSeconds", 600, "may not specify a duration less than 10 minutes");
        if token.has("") && !token.has("path") {
            volume.missing("path", "");
        }
        if projection.value.entries().count() > 1 {
            projection.forbidden("", "may not specify more than 1 volume type per source");
        }
    }
}

fn mode(owner: &Field, key: &str) {
    owner.within(key, 0, 0o777, "must be a number between 0 and 0777 (octal), both inclusive");
}

pub fn mounts(mounts: &Field, volumes: &Seen) {
    let mut paths = Seen::default();
    for mount in mounts.items() {
        mount.require("name");
        if !volumes.has(mount.text("name")) {
            mount.fault("name", "Not found", &mount.shown("name"));
        }
        mount.require("mountPath");
        if paths.repeats(mount.text("mountPath")) {
            mount.invalid("mountPath", "must be unique");
        }
        if mount.has("subPath") {
            mounts.name_as("subPath", mount.text("subPath"), names::relative_path);
        }
        if mount.has("subPath") && mount.has("subPathExpr") {
            mount.invalid("subPathExpr", "subPathExpr and subPath are mutually exclusive");
        }
        mount.mark_checked();
        let mount = mounts.holding(&mount);
        mount.choice("mountPropagation");
        let is_privileged = mounts.parent_value().at("securityContext.privileged").is_true();
        if mount.text("mountPropagation") == "Bidirectional" && !is_privileged {
            let why = "Bidirectional mount propagation is available only to privileged containers";
            mount.forbidden("mountPropagation", why);
        }
    }
}

pub fn field_reference(reference: &Field, supported: &[&str]) {
    let path = reference.text("fieldPath");
    if reference.text("apiVersion") != "v1" {
        let why = format!("error converting fieldPath: unsupported pod version: {}", reference.text("apiVersion"));
        return reference.invalid("fieldPath", &why);
    }
    let subscripted = path.strip_suffix("']").and_then(|rest| rest.split_once("['"));
    match subscripted {
        _ if !reference.require("fieldPath") => {}
        Some(("metadata.labels" | "metadata.annotations", key)) => {
            reference.name_as("", &key.to_ascii_lowercase(), names::qualified_name);
        }
        _ if POD_FIELDS.split(' ').chain(VOLUME_FIELDS).any(|known| known == path) => {
            reference.one_of("fieldPath", supported)
        }
        _ => reference.invalid("fieldPath", &format!("error converting fieldPath: field label not supported: {path}")),
    }
}

pub fn resource_reference(reference: &Field) {
    if reference.require("resource") && !reference.get("resource").text().contains(".hugepages-") {
        reference.one_of("resource", &RESOURCES);
    }
    let (name, divisors) = match reference.text("resource").split_once('.') {
        Some(("limits" | "requests", "cpu")) => ("cpu", "1m and 1"),
        Some(("limits" | "requests", "memory")) => {
            ("memory", "1, 1k, 1M, 1G, 1T, 1P, 1E, 1Ki, 1Mi, 1Gi, 1Ti, 1Pi, 1Ei")
        }
        _ => return,
    };
    let divisor = reference.text("divisor");
    if divisor != "0" && !divisors.split([',', ' ']).any(|allowed| allowed == divisor) {
        let why = format!("only divisor's values {divisors} are supported with the {name} resource");
        reference.invalid_as("divisor", &reference.shown("resource"), &why);
    }
}
