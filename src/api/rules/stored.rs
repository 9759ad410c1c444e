//! Kinds with few rules: Namespaces, Nodes and RBAC.

use serde_json::Value;

use super::{METADATA_ONLY, Rules, fill, for_each};
use crate::api::field::Field;
use crate::api::names;
use crate::manifest::json::Json;
use crate::manifest::text::{Seen, quote};

pub const NAMESPACE: Rules = Rules {
    name: names::dns_label,
    default: |document, _| {
        let name = document.at("metadata.name").clone();
        document.slot("metadata.labels").put("kubernetes.io/metadata.name", name);
        fill(document, r#"spec.finalizers=["kubernetes"]"#);
    },
    ..METADATA_ONLY
};

pub const NODE: Rules = Rules {
    validate: |root, _| {
        let mut seen = Seen::default();
        root.at("spec.taints").items().for_each(|taint| taint.mark_checked());
        for taint in root.renamed("spec.taints", "metadata.taints").items() {
            taint.name("key", names::qualified_name);
            taint.name("value", names::label_value);
            if taint.require("effect") {
                taint.one_of("effect", &["NoSchedule", "PreferNoSchedule", "NoExecute"]);
            }
            let [key, value, effect] = ["key", "value", "effect"].map(|field| quote(taint.text(field)));
            if seen.repeats(&[&*key, &effect].concat()) {
                let shown =
                    format!(r#"Duplicate value: {{"Key":{key},"Value":{value},"Effect":{effect},"TimeAdded":null}}"#);
                taint.fault("", &shown, "taints must be unique by key and effect pair");
            }
        }
    },
    ..METADATA_ONLY
};

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

pub const ROLE: Rules = Rules { name: names::path_segment, validate: validate_role, ..METADATA_ONLY };
pub const ROLE_BINDING: Rules =
    Rules { name: names::path_segment, default: default_binding, validate: validate_binding };

fn validate_role(root: &Field, _: Option<&Value>) {
    for rule in root.at("rules").items() {
        for (key, why) in [
            ("verbs", "verbs must contain at least one value"),
            ("apiGroups", "resource rules must supply at least one api group"),
            ("resources", "resource rules must supply at least one resource"),
        ] {
            if !rule.has(key) && (key == "verbs" || !rule.has("nonResourceURLs")) {
                rule.missing(key, why);
            }
        }
    }
}

fn default_binding(document: &mut Value, _: Option<&Value>) {
    for_each(document, "roleRef|subjects", &|reference| {
        if reference["kind"] != "ServiceAccount" && reference["apiGroup"].text().is_empty() {
            reference.put("apiGroup", RBAC_GROUP.into());
        }
    });
}

fn validate_binding(root: &Field, old: Option<&Value>) {
    let is_cluster_wide = root.text("kind") == "ClusterRoleBinding";
    root.one_of("roleRef.apiGroup", &[RBAC_GROUP]);
    root.one_of("roleRef.kind", &["Role", "ClusterRole"][usize::from(is_cluster_wide)..]);
    root.require("roleRef.name");
    for subject in root.at("subjects").items() {
        subject.require("name");
        subject.one_of("kind", &["ServiceAccount", "User", "Group"]);
        if is_cluster_wide && subject.text("kind") == "ServiceAccount" {
            subject.require("namespace");
        }
    }
    if old.is_some_and(|old| old["roleRef"] != *root.get("roleRef")) {
        root.invalid("roleRef", "cannot change roleRef");
    }
}
