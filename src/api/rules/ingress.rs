//! Ingresses and their classes.

use serde_json::Value;

use super::{METADATA_ONLY, Rules};
use crate::api::field::Field;
use crate::api::names;
use crate::manifest::text::quote;

pub const INGRESS: Rules = Rules { validate, ..METADATA_ONLY };

pub const CLASS: Rules = Rules {
    validate: |root, old| {
        if root.require("spec.controller") {
            controller(&root.at("spec.controller"));
        }
        root.immutable("spec.controller", old);
    },
    ..METADATA_ONLY
};

const CLASS_ANNOTATION: &str = "kubernetes.io/ingress.class";

fn validate(root: &Field, old: Option<&Value>) {
    let spec = root.at("spec");
    if !spec.has("rules") && !spec.has("defaultBackend") {
        spec.invalid_as("", "null", "either `defaultBackend` or `rules` must be specified");
    }
    spec.when("defaultBackend", backend);
    for rule in spec.at("rules").items() {
        if rule.has("host") && names::ip_address(rule.text("host")).is_empty() {
            rule.invalid("host", "must be a DNS name, not an IP address");
        }
        rule.name("host", names::wildcard_or_subdomain);
        if rule.has("http") {
            rule.require("http.paths");
        }
        rule.at("http.paths").items().for_each(|entry| path(&entry));
    }
    for tls in spec.at("tls").items() {
        tls.each_name("hosts", names::wildcard_or_subdomain);
        tls.name("secretName", names::subdomain);
    }
    spec.name("ingressClassName", names::subdomain);
    let Some(class) = root.get("metadata.annotations").get(CLASS_ANNOTATION).filter(|_| old.is_none()) else { return };
    if !spec.has("ingressClassName") {
        let advice = "please use 'spec.ingressClassName' instead";
        root.warn_plainly(format!("annotation \"{CLASS_ANNOTATION}\" is deprecated, {advice}"));
    } else if class != spec.get("ingressClassName") {
        let why = "must match `ingressClassName` when both are specified";
        root.invalid_as(&format!("annotations.{CLASS_ANNOTATION}"), &class.to_string(), why);
    }
}

fn controller(name: &Field) {
    let Some((domain, path)) = name.text("").split_once('/').filter(|both| !both.0.is_empty() && !both.1.is_empty())
    else {
        return name.invalid("", "must be a domain-prefixed path (such as \"acme.io/foo\")");
    };
    name.name_as("", domain, names::subdomain);
    if !path.chars().all(|character| character.is_ascii_alphanumeric() || "/-._~%!$&'()*+,;=:".contains(character)) {
        let why = r"Invalid path (regex used for validation is '[A-Za-z0-9/\-._~%!$&'()*+,;=:]+')";
        name.invalid_as("", &quote(path), why);
    }
}

fn path(entry: &Field) {
    let path = entry.text("path");
    let refuse = |why: &str| entry.invalid_as("path", &quote(path), why);
    match entry.get("pathType").as_str() {
        None => return entry.missing("pathType", "pathType must be specified"),
        Some("Exact" | "Prefix") => {
            if !path.starts_with('/') {
                refuse("must be an absolute path");
            }
            for part in ["//", "/./", "/../", "%2f", "%2F"].into_iter().filter(|part| path.contains(part)) {
                refuse(&format!("must not contain '{part}'"));
            }
            for end in ["/..", "/."].into_iter().filter(|end| path.ends_with(end)) {
                refuse(&format!("cannot end with '{end}'"));
            }
        }
        Some("ImplementationSpecific") if !path.is_empty() && !path.starts_with('/') => {
            refuse("must be an absolute path");
        }
        Some(_) => entry.choice("pathType"),
    }
    backend(&entry.at("backend"));
}

fn backend(backend: &Field) {
    let refuse = |why: &str| backend.invalid_as("", "\"\"", why);
    match (backend.has("service"), backend.has("resource")) {
        (true, true) => return refuse("cannot set both resource and service backends"),
        (false, false) => return refuse("resource or service backend is required"),
        (false, true) => return,
        (true, false) => backend.required_name("service.name", names::service_name),
    }
    match ["service.port.name", "service.port.number"].map(|path| backend.has(path).then_some(path)) {
        [Some(_), Some(_)] => refuse("cannot set both port name & port number"),
        [Some(path), None] | [None, Some(path)] => backend.port(path),
        [None, None] => backend.missing("", "port name or number is required"),
    }
}
