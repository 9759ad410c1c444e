//! Endpoints and EndpointSlices that users write.

use serde_json::Value;

use super::{METADATA_ONLY, Rules, fill, fill_each};
use crate::api::field::Field;
use crate::api::names;
use crate::manifest::json::Json;
use crate::manifest::text::Seen;

pub const ENDPOINTS: Rules = Rules {
    default: |document, _| fill_each(document, "subsets.ports protocol=TCP"),
    validate: validate_endpoints,
    ..METADATA_ONLY
};

pub const SLICE: Rules = Rules {
    default: |document, _| {
        fill_each(document, "ports name= protocol=TCP");
        fill(document, "endpoints=null ports=null");
    },
    validate: validate_slice,
    ..METADATA_ONLY
};

fn validate_endpoints(root: &Field, _: Option<&Value>) {
    root.warn_plainly("v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice".to_owned());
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

fn validate_slice(root: &Field, old: Option<&Value>) {
    if root.require("addressType") {
        root.choice("addressType");
    }
    let mut seen = Seen::default();
    for port in root.at("ports").items() {
        if port.has("name") {
            port.name("name", names::dns_label);
        }
        if seen.repeats(port.text("name")) {
            port.duplicate("name");
        }
        port.choice("protocol");
        port.name("appProtocol", names::qualified_name);
    }
    for endpoint in root.at("endpoints").items() {
        if !endpoint.has("addresses") {
            endpoint.missing("addresses", "must contain at least 1 address");
        }
        if root.text("addressType").starts_with("IPv") && root.is_a_choice("addressType") {
            endpoint.each_name("addresses", names::ip_address);
        }
        endpoint.name("nodeName", names::subdomain);
        endpoint.name("hostname", names::dns_label);
    }
    root.immutable("addressType", old);
}
