//! The Gateway API's kinds. They are custom resources, so the schema table does not cover them.

use serde_json::Value;

use super::{METADATA_ONLY, Rules, fill_each};
use crate::api::field::Field;

pub const GATEWAY: Rules = Rules { validate: validate_gateway, ..METADATA_ONLY };
pub const HTTP_ROUTE: Rules =
    Rules { default: |document, _| fill_each(document, DEFAULTS), validate: validate_route, ..METADATA_ONLY };

const DEFAULTS: &str = r#"spec rules=[{}]
    spec.parentRefs group=gateway.networking.k8s.io kind=Gateway
    spec.rules matches=[{}]
    spec.rules.matches path.type=PathPrefix path.value=/
    spec.rules.matches.headers|queryParams type=Exact
    spec.rules.backendRefs group="" kind=Service weight=1"#;

fn validate_gateway(root: &Field, _: Option<&Value>) {
    root.require("spec.gatewayClassName spec.listeners");
}

fn validate_route(root: &Field, _: Option<&Value>) {
    let spec = root.at("spec");
    allow(&spec, "parentRefs[] hostnames[] rules[]");
    for parent in spec.at("parentRefs").items() {
        allow(&parent, "group kind name namespace sectionName port#");
        parent.require("name");
    }
    for rule in spec.at("rules").items() {
        allow(&rule, "name matches[] filters[] backendRefs[] timeouts{}");
        for matcher in rule.at("matches").items() {
            allow(&matcher, "path{} headers[] queryParams[] method");
            allow(&matcher.at("path"), "type value");
            matcher.one_of("path.type", &["Exact", "PathPrefix", "RegularExpression"]);
            for term in matcher.at("headers").items().chain(matcher.at("queryParams").items()) {
                allow(&term, "type name value");
                term.require("name value");
                term.one_of("type", &["Exact", "RegularExpression"]);
            }
        }
        for backend in rule.at("backendRefs").items() {
            allow(&backend, "group kind name namespace port# weight# filters[]");
            backend.require("name port");
            backend.port("port");
            backend.between("weight", 0, 1_000_000);
        }
    }
}

/// A key is followed by `[]` for a list, `{}` for an object, `#` for a whole number, or nothing for text.
fn allow(holder: &Field, keys: &str) {
    for (key, _) in holder.entries() {
        let value = holder.get(key);
        let (is_right, noun) = match keys
            .split(' ')
            .find_map(|known| known.strip_prefix(key).filter(|mark| !mark.contains(char::is_alphabetic)))
        {
            None => (false, ""),
            Some("[]") => (value.is_array(), "array"),
            Some("{}") => (value.is_object(), "object"),
            Some("#") => (value.is_i64(), "integer"),
            Some(_) => (value.is_string(), "string"),
        };
        if noun.is_empty() {
            holder.forbidden(key, "unknown field");
        } else if !is_right {
            holder.invalid(key, &format!("must be of type {noun}"));
        }
    }
}
