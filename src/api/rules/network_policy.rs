//! NetworkPolicies, which are checked and stored.

use serde_json::Value;

use super::{METADATA_ONLY, Rules, fill, fill_each, metadata};
use crate::api::field::Field;
use crate::api::names;
use crate::manifest::json::Json;

pub const NETWORK_POLICY: Rules = Rules {
    default: |document, _| {
        let has_egress = !document.at("spec.egress").is_null();
        fill(
            document,
            if has_egress { r#"spec.policyTypes=["Ingress","Egress"]"# } else { r#"spec.policyTypes=["Ingress"]"# },
        );
        fill_each(document, "spec.ingress|egress.ports protocol=TCP");
    },
    validate,
    ..METADATA_ONLY
};

fn validate(root: &Field, _: Option<&Value>) {
    let spec = root.at("spec");
    metadata::label_selector(&spec.at("podSelector"));
    for (direction, peers) in [("ingress", "from"), ("egress", "to")] {
        for rule in spec.at(direction).items() {
            rule.at("ports").items().for_each(|entry| port(&entry));
            rule.at(peers).items().for_each(|entry| peer(&entry));
        }
    }
    if spec.get("policyTypes").items().len() > 2 {
        spec.invalid("policyTypes", "may not specify more than two policyTypes");
    }
}

fn port(entry: &Field) {
    entry.one_of("protocol", &["TCP", "UDP", "SCTP"]);
    let is_range = entry.has("endPort");
    match entry.get("port") {
        Value::Null if is_range => entry.invalid("endPort", "may not be specified when `port` is not specified"),
        Value::String(_) if is_range => entry.invalid("endPort", "may not be specified when `port` is non-numeric"),
        _ => {}
    }
    entry.port("port");
    if is_range && entry.get("port").is_number() {
        if entry.int("endPort") < entry.int("port") {
            entry.invalid_as("endPort", &entry.shown("port"), "must be greater than or equal to `port`");
        }
        entry.port("endPort");
    }
}

fn peer(peer: &Field) {
    metadata::label_selector(&peer.at("podSelector"));
    metadata::label_selector(&peer.at("namespaceSelector"));
    peer.when("ipBlock", block);
    match peer.value.entries().count() {
        0 => peer.missing("", "must specify a peer"),
        2.. if peer.has("ipBlock") => peer.forbidden("", "may not specify both ipBlock and another peer"),
        _ => {}
    }
}

fn block(block: &Field) {
    block.required_name("cidr", names::cidr);
    let Some(outer) = names::network_prefix(block.text("cidr")) else { return };
    for exception in block.at("except").items() {
        exception.name("", names::cidr);
        if names::network_prefix(exception.text("")).is_some_and(|inner| inner == outer || !inner.starts_with(&outer)) {
            exception.invalid("", "must be a strict subset of `cidr`");
        }
    }
}
