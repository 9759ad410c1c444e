//! Endpoints, Ingresses and NetworkPolicies.

use serde_json::Value;

use super::{METADATA_ONLY, Rules, fill, fill_each, metadata};
use crate::api::field::Field;
use crate::api::names;
use crate::manifest::json::Json;

pub const ENDPOINTS: Rules = Rules {
    default: |document, _| fill_each(document, "subsets.ports protocol=TCP"),
    validate: validate_endpoints,
    ..METADATA_ONLY
};

pub const INGRESS: Rules = Rules { validate: validate_ingress, ..METADATA_ONLY };

pub const NETWORK_POLICY: Rules = Rules {
    default: |document, _| {
        let has_egress = !document.at("spec.egress").is_null();
        fill(
            document,
            if has_egress { r#"spec.policyTypes=["Ingress","Egress"]"# } else { r#"spec.policyTypes=["Ingress"]"# },
        );
        fill_each(document, "spec.ingress|egress.ports protocol=TCP");
    },
    validate: |root, _| {
        metadata::label_selector(&root.at("spec.podSelector"));
    },
    ..METADATA_ONLY
};

fn validate_endpoints(root: &Field, _: Option<&Value>) {
    root.warn("", "v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice");
    for subset in root.at("subsets").items() {
        if !subset.has("addresses") && !subset.has("notReadyAddresses") {
            subset.missing("", "must specify `addresses` or `notReadyAddresses`");
        }
        for key in ["addresses", "notReadyAddresses"] {
            subset.at(key).items().for_each(|address| address.name("ip", names::ip_address));
        }
        for port in subset.at("ports").items() {
            if subset.get("ports").items().len() > 1 {
                port.require("name");
            }
            port.name("name", names::dns_label);
            port.port("port");
        }
    }
}

fn validate_ingress(root: &Field, _: Option<&Value>) {
    let spec = root.at("spec");
    if !spec.has("rules") && !spec.has("defaultBackend") {
        spec.invalid_as("", "null", "either `defaultBackend` or `rules` must be specified");
    }
    for rule in spec.at("rules").items() {
        if !rule.text("host").starts_with("*.") {
            rule.name("host", names::subdomain);
        }
        if rule.has("http") {
            rule.require("http.paths");
        }
        for path in rule.at("http.paths").items() {
            match path.text("pathType") {
                "" => path.missing("pathType", "pathType must be specified"),
                "Exact" | "Prefix" if !path.text("path").starts_with('/') => {
                    path.invalid_as("path", &format!("\"{}\"", path.text("path")), "must be an absolute path");
                }
                _ => {}
            }
            if path.has("pathType") {
                validate_backend(&path.at("backend"));
            }
        }
    }
}

fn validate_backend(backend: &Field) {
    if backend.has("service") {
        backend.required_name("service.name", names::service_name);
        backend.port("service.port.number");
        if !backend.has("service.port.number") && !backend.has("service.port.name") {
            backend.missing("", "port name or number is required");
        }
    } else if !backend.has("resource") {
        backend.invalid_as("", "\"\"", "resource or service backend is required");
    }
}
