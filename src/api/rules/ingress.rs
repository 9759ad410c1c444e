//! Ingresses.

use serde_json::Value;

use super::{METADATA_ONLY, Rules};
use crate::api::field::Field;
use crate::api::names;
use crate::manifest::text::quote;

pub const INGRESS: Rules = Rules { validate, ..METADATA_ONLY };

fn validate(root: &Field, _: Option<&Value>) {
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
