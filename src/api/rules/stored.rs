//! Kinds with few rules: Namespaces, Nodes and RBAC.

use serde_json::Value;

use super::{METADATA_ONLY, Rules, fill, for_each};
use crate::api::field::Field;
use crate::api::names;
use crate::manifest::json::Json;
use crate::manifest::text::Seen;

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
            if seen.repeats(&[taint.text("key"), taint.text("effect")].join(":")) {
                let problem = format!("Duplicate value: {}", taint.shown(""));
                taint.fault("", &problem, "taints must be unique by key and effect pair");
            }
        }
    },
    ..METADATA_ONLY
};

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

pub const ROLE: Rules =
    Rules { name: names::path_segment, default: |document, _| fill(document, "rules=null"), validate: validate_role };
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
        if rule.has("nonResourceURLs") && root.text("kind") == "Role" {
            rule.invalid("nonResourceURLs", "namespaced rules cannot apply to non-resource URLs");
        }
    }
}

fn default_binding(document: &mut Value, _: Option<&Value>) {
    let add_group = |reference: &mut Value| {
        if reference["apiGroup"].text().is_empty() {
            reference.put("apiGroup", RBAC_GROUP.into());
        }
    };
    for_each(document, "roleRef", &add_group);
    for_each(document, "subjects", &|subject| {
        if matches!(subject["kind"].text(), "User" | "Group") {
            add_group(subject);
        }
    });
}

fn validate_binding(root: &Field, old: Option<&Value>) {
    let is_cluster_wide = root.text("kind") == "ClusterRoleBinding";
    root.one_of("roleRef.apiGroup", &[RBAC_GROUP]);
    root.one_of("roleRef.kind", &["Role", "ClusterRole"][usize::from(is_cluster_wide)..]);
    root.required_name("roleRef.name", names::path_segment);
    for subject in root.at("subjects").items() {
        subject.require("name");
        subject.one_of("kind", &["ServiceAccount", "User", "Group"]);
        match subject.text("kind") {
            "User" | "Group" => subject.one_of("apiGroup", &[RBAC_GROUP]),
            "ServiceAccount" => validate_account(&subject, is_cluster_wide),
            _ => {}
        }
    }
    if old.is_some_and(|old| old["roleRef"] != *root.get("roleRef")) {
        root.invalid("roleRef", "cannot change roleRef");
    }
}

fn validate_account(subject: &Field, is_cluster_wide: bool) {
    subject.when("name", |name| name.name("", names::subdomain));
    subject.one_of("apiGroup", &[""]);
    if is_cluster_wide {
        subject.require("namespace");
    }
}
