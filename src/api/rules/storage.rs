//! Claims, volumes and their classes.

use serde_json::Value;

use super::{METADATA_ONLY, Rules, fill, fill_each, metadata, old_spec, pod};
use crate::api::field::Field;
use crate::api::{Quantity, names};
use crate::manifest::json::Json;

pub const CLAIM: Rules = Rules {
    default: |document, _| fill(document, "spec.volumeMode=Filesystem"),
    validate: |root, old| {
        validate_claim(&root.at("spec"));
        let why = "deprecated since v1.8; use \"storageClassName\" attribute instead";
        metadata::warn_of_annotation(root, "volume.beta.kubernetes.io/storage-class", why);
        warn_of_fraction(root, "spec.resources.requests", "storage");
        old.inspect(|old| validate_claim_update(&root.at("spec"), old));
        root.renamed("spec", "").immutable("volumeMode", old_spec(old));
    },
    ..METADATA_ONLY
};

pub const VOLUME: Rules = Rules {
    default: |document, _| {
        fill(document, "spec.persistentVolumeReclaimPolicy=Retain spec.volumeMode=Filesystem");
        fill_each(document, "spec.hostPath type=");
    },
    validate: validate_volume,
    ..METADATA_ONLY
};

pub const CLASS: Rules = Rules {
    default: |document, _| fill(document, "reclaimPolicy=Delete volumeBindingMode=Immediate"),
    validate: |root, old| {
        root.required_name("provisioner", |name| names::qualified_name(&name.to_ascii_lowercase()));
        root.one_of("reclaimPolicy", &["Delete", "Retain"]);
        for field in ["parameters", "provisioner", "reclaimPolicy"] {
            if old.is_some_and(|old| old[field] != *root.get(field)) {
                root.forbidden(field, &format!("updates to {field} are forbidden."));
            }
        }
        root.immutable("volumeBindingMode", old);
    },
    ..METADATA_ONLY
};

/// The fields of a volume's spec that do not say where its data is.
const NOT_SOURCES: &str = "accessModes capacity claimRef mountOptions nodeAffinity persistentVolumeReclaimPolicy \
    storageClassName volumeAttributesClassName volumeMode";

/// The name and settings of the place where a volume's data is.
pub fn volume_source(spec: &Value) -> Option<(&String, &Value)> {
    spec.entries().find(|(key, _)| !NOT_SOURCES.split(' ').any(|other| other == *key))
}

pub fn validate_claim(spec: &Field) {
    if !spec.has("accessModes") {
        spec.missing("accessModes", "at least 1 access mode is required");
    }
    metadata::label_selector(&spec.at("selector"));
    validate_modes(&spec.at("accessModes"));
    let size = spec.renamed("resources.requests.storage", "resources[storage]");
    if size.require("") && Quantity::of(size.value).milli() <= 0 {
        size.invalid("", "must be greater than zero");
    }
    if spec.has("storageClassName") {
        spec.name("storageClassName", names::subdomain);
    }
    spec.choice("volumeMode");
}

/// `name` is a resource that is counted in bytes, and `path` leads to the map that holds it.
pub fn warn_of_fraction(owner: &Field, path: &str, name: &str) {
    let amount = &owner.get(path)[name];
    if Quantity::of(amount).milli() % 1000 != 0 {
        owner.warn(
            &format!("{path}[{name}]"),
            &format!("fractional byte value {amount} is invalid, must be an integer"),
        );
    }
}

fn validate_modes(modes: &Field) {
    modes.items().for_each(|mode| modes.holding(&mode).choice(""));
    if modes.value.items().len() > 1 && modes.value.items().contains(&"ReadWriteOncePod".into()) {
        modes.forbidden("", "may not use ReadWriteOncePod with other access modes");
    }
}

fn validate_claim_update(spec: &Field, old: &Value) {
    const SIZE: &str = "resources.requests.storage";
    let (mut allowed, is_bound) = (old["spec"].clone(), old.at("status.phase") == "Bound");
    for field in ["volumeName", "storageClassName", "volumeAttributesClassName"] {
        if allowed[field].is_null() || (is_bound && field == "volumeAttributesClassName") {
            allowed.put(field, spec.get(field).clone());
        }
    }
    if is_bound {
        *allowed.slot(SIZE) = spec.get(SIZE).clone();
    }
    let rule =
        "spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims";
    spec.must_stay(&allowed, rule);
    let [size, earlier, capacity] = [spec.get(SIZE), old["spec"].at(SIZE), old.at("status.capacity.storage")]
        .map(|size| Quantity::of(size).milli());
    if size < earlier && size <= capacity {
        spec.forbidden(SIZE, "field can not be less than status.capacity");
    }
}

fn validate_volume(root: &Field, old: Option<&Value>) {
    let spec = root.at("spec");
    spec.require("accessModes");
    validate_modes(&spec.at("accessModes"));
    spec.require("capacity");
    if !spec.has("capacity.storage") {
        spec.unsupported_as("capacity", &spec.shown("capacity"), &["storage"]);
    }
    for (_, size) in spec.at("capacity").entries().filter(|(_, size)| Quantity::of(size.value).milli() <= 0) {
        if size.text("").starts_with('-') {
            size.invalid("", "must be a valid resource quantity");
        }
        size.invalid("", "must be greater than zero");
    }
    spec.choice("persistentVolumeReclaimPolicy");
    if spec.text("persistentVolumeReclaimPolicy") == "Recycle" {
        let why = "The Recycle reclaim policy is deprecated. Instead, the recommended approach is to use dynamic provisioning.";
        spec.warn("persistentVolumeReclaimPolicy", why);
    }
    if spec.has("nodeAffinity") && !spec.has("nodeAffinity.required") {
        spec.missing("nodeAffinity.required", "must specify required node constraints");
    }
    spec.when("nodeAffinity.required", pod::node_selector);
    for key in ["hostPath", "nfs", "local"].into_iter().filter(|key| spec.has(key)) {
        pod::validate_source(key, &spec.at(key));
    }
    if spec.has("local") && !spec.has("nodeAffinity") {
        spec.missing("nodeAffinity", "Local volume requires node affinity");
    }
    let source = volume_source(spec.value);
    if source.is_none() {
        spec.missing("", "must specify a volume type");
    }
    spec.name("storageClassName", names::subdomain);
    if old_spec(old).is_some_and(|old| volume_source(old) != source) {
        spec.forbidden("persistentvolumesource", "spec.persistentvolumesource is immutable after creation");
    }
    spec.immutable("volumeMode", old_spec(old));
}
