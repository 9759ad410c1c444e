//! Volumes, mounts and the downward API.

use crate::api::field::{Field, shown};
use crate::api::names;
use crate::manifest::json::Json;
use crate::manifest::text::Seen;

/// In the order in which the server counts them.
const SOURCES: &str =
    "emptyDir hostPath secret nfs persistentVolumeClaim downwardAPI configMap projected csi ephemeral image";

const VOLUME_FIELDS: [&str; 5] =
    ["metadata.annotations", "metadata.labels", "metadata.name", "metadata.namespace", "metadata.uid"];

const RESOURCES: [&str; 6] = [
    "limits.cpu",
    "limits.ephemeral-storage",
    "limits.memory",
    "requests.cpu",
    "requests.ephemeral-storage",
    "requests.memory",
];

/// Gives the names of the valid volumes.
pub fn validate_all(volumes: &Field) -> Seen {
    let mut valid = Seen::default();
    for volume in volumes.items() {
        let before = volume.fault_count();
        if let Some(key) = volume.only_one(SOURCES, "volume type") {
            source(key, &volume.at(key));
        }
        volume.required_name("name", names::dns_label);
        if valid.has(volume.text("name")) {
            volume.duplicate("name");
        }
        if volume.fault_count() == before {
            valid.repeats(volume.text("name"));
        }
    }
    valid
}

fn source(key: &str, source: &Field) {
    let required = match key {
        "hostPath" => "path",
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
    for item in source.at("items").items() {
        // The server reports an item of the downward API as if it were the volume.
        let item = if key == "downwardAPI" { source.holding(&item) } else { item };
        item.require(if key == "downwardAPI" { "path" } else { "key path" });
        item.name("path", names::relative_path);
        mode(&item, "mode");
        if item.has("fieldRef") {
            field_reference(&item.at("fieldRef"), &VOLUME_FIELDS);
        } else if key == "downwardAPI" && !item.has("resourceFieldRef") {
            item.missing("", "one of fieldRef and resourceFieldRef is required");
        }
    }
    for projection in source.at("sources").items() {
        for key in ["secret", "configMap"].into_iter().filter(|key| projection.has(key)) {
            projection.at(key).require("name");
        }
        projection.at_least(
            "serviceAccountToken.expirationSeconds",
            600,
            "may not specify a duration less than 10 minutes",
        );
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
            mount.fault("name", "Not found", &shown(mount.get("name")));
        }
        mount.require("mountPath");
        if paths.repeats(mount.text("mountPath")) {
            mount.invalid("mountPath", "must be unique");
        }
        if mount.has("subPath") {
            mounts.name_as("subPath", mount.text("subPath"), names::relative_path);
        }
    }
}

pub fn field_reference(reference: &Field, supported: &[&str]) {
    let path = reference.text("fieldPath");
    let is_known = supported.contains(&path)
        || VOLUME_FIELDS.contains(&path)
        || path == "status.phase"
        || path == "spec.restartPolicy";
    let subscripted = path.strip_suffix("']").and_then(|rest| rest.split_once("['"));
    match subscripted {
        _ if !reference.require("fieldPath") => {}
        Some(("metadata.labels" | "metadata.annotations", key)) => {
            reference.name_as("", &key.to_ascii_lowercase(), names::qualified_name);
        }
        _ if is_known || path.starts_with("status.podIP") || path == "spec.nodeName" => {
            reference.one_of("fieldPath", supported)
        }
        _ => reference.invalid("fieldPath", &format!("error converting fieldPath: field label not supported: {path}")),
    }
}

pub fn resource_reference(reference: &Field) {
    if reference.require("resource") && !reference.get("resource").text().contains(".hugepages-") {
        reference.one_of("resource", &RESOURCES);
    }
}
