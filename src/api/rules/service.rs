//! Services. The cluster allocates their addresses and node ports.

use serde_json::Value;

use super::{Rules, fill, for_each, metadata, old_spec};
use crate::api::field::Field;
use crate::api::names;
use crate::manifest::json::{Json, object};
use crate::manifest::text::Seen;

pub const SERVICE: Rules = Rules { name: names::service_name, default, validate };

fn has_cluster_ip(spec: &Value) -> bool {
    spec["type"] != "ExternalName"
}

fn has_node_ports(spec: &Value) -> bool {
    matches!(spec["type"].text(), "NodePort" | "LoadBalancer")
}

/// Whether a load balancer needs a port on which to ask each node if it has endpoints.
pub fn needs_health_port(spec: &Value) -> bool {
    spec["type"] == "LoadBalancer" && spec["externalTrafficPolicy"] == "Local"
}

fn is_reached_from_outside(spec: &Value) -> bool {
    has_node_ports(spec) || (spec["type"] == "ClusterIP" && !spec["externalIPs"].is_null())
}

fn default(document: &mut Value, old: Option<&Value>) {
    let spec = document.slot("spec");
    fill(spec, "type=ClusterIP sessionAffinity=None");
    for_each(spec, "ports", &|port| {
        fill(port, "protocol=TCP");
        if port["targetPort"].int() == 0 && port["targetPort"].text().is_empty() {
            port.put("targetPort", port["port"].clone());
        }
    });
    match spec["sessionAffinity"].text() {
        "ClientIP" => fill(spec, "sessionAffinityConfig.clientIP.timeoutSeconds=10800"),
        _ => spec.put("sessionAffinityConfig", Value::Null),
    }
    if let Some(old) = old_spec(old) {
        keep_allocations(spec, old);
        drop_what_the_old_type_needed(spec, old);
    }
    if is_reached_from_outside(spec) {
        fill(spec, "externalTrafficPolicy=Cluster");
    }
    if spec["type"] == "LoadBalancer" {
        fill(spec, "allocateLoadBalancerNodePorts=true");
    }
    if let Some(address) = spec.get("clusterIP").or(spec["clusterIPs"].get(0)).cloned() {
        spec.put("clusterIPs", vec![address.clone()].into());
        spec.put("clusterIP", address);
    }
    if spec["clusterIP"] == "None" && spec["selector"].is_null() {
        fill(spec, r#"ipFamilies=["IPv4","IPv6"] ipFamilyPolicy=RequireDualStack"#);
    }
    if has_cluster_ip(spec) {
        fill(spec, r#"internalTrafficPolicy=Cluster ipFamilies=["IPv4"] ipFamilyPolicy=SingleStack"#);
    }
}

/// An update need not repeat what the cluster allocated.
fn keep_allocations(spec: &mut Value, old: &Value) {
    if has_cluster_ip(spec) && spec["clusterIP"].is_null() {
        spec.put("clusterIP", old["clusterIP"].clone());
    }
    if needs_health_port(spec) && spec["healthCheckNodePort"].is_null() {
        spec.put("healthCheckNodePort", old["healthCheckNodePort"].clone());
    }
    if has_node_ports(spec) {
        let (taken, mut earlier) = (node_ports(spec), Value::Null);
        for port in old["ports"].items().iter().filter(|port| !taken.has(&port["nodePort"].to_string())) {
            earlier.put(port["name"].text(), port["nodePort"].clone());
        }
        for_each(spec, "ports", &|port| {
            if port["nodePort"].is_null() {
                port.put("nodePort", earlier[port["name"].text()].clone());
            }
        });
    }
}

fn node_ports(spec: &Value) -> Seen {
    Seen::of(spec["ports"].items(), &|port| port["nodePort"].to_string())
}

fn drop_what_the_old_type_needed(spec: &mut Value, old: &Value) {
    let unneeded = [
        (!has_cluster_ip(spec), "clusterIP clusterIPs ipFamilies ipFamilyPolicy internalTrafficPolicy"),
        (!is_reached_from_outside(spec), "externalTrafficPolicy"),
        (spec["type"] != "LoadBalancer", "allocateLoadBalancerNodePorts loadBalancerClass"),
        (!needs_health_port(spec), "healthCheckNodePort"),
    ];
    for key in unneeded.iter().filter(|(is_unneeded, _)| *is_unneeded).flat_map(|(_, keys)| keys.split(' ')) {
        if spec[key] == old[key] {
            spec.put(key, Value::Null);
        }
    }
    if has_node_ports(old) && !has_node_ports(spec) {
        let earlier = node_ports(old);
        for_each(spec, "ports", &|port| {
            if earlier.has(&port["nodePort"].to_string()) {
                port.put("nodePort", Value::Null);
            }
        });
    }
}

fn validate(root: &Field, old: Option<&Value>) {
    let spec = root.at("spec");
    let (is_headless, service_type) = (spec.text("clusterIP") == "None", spec.text("type"));
    // The server settles the addresses and their families first, and goes no further if it cannot.
    let before = spec.fault_count();
    if !is_headless && has_cluster_ip(spec.value) {
        spec.each_name("clusterIPs", names::ip_address);
    }
    let mut families = Seen::default();
    for family in spec.at("ipFamilies").items() {
        family.choice("");
        family.unique("", &mut families);
    }
    spec.choice("ipFamilyPolicy");
    // A headless Service with no selector needs no address of any family.
    if spec.fault_count() == before && has_cluster_ip(spec.value) && (!is_headless || spec.has("selector")) {
        if spec.text("ipFamilyPolicy") == "RequireDualStack" {
            spec.invalid("ipFamilyPolicy", "this cluster is not configured for dual-stack services");
        }
        for family in spec.at("ipFamilies").items().filter(|family| family.value == "IPv6") {
            family.invalid("", "not configured on this cluster");
        }
    }
    if spec.fault_count() > before {
        root.forget_faults(before);
        return root.mark_checked();
    }
    if old_spec(old).is_some_and(|old| {
        has_cluster_ip(old) && has_cluster_ip(spec.value) && old["clusterIP"] != *spec.get("clusterIP")
    }) {
        spec.invalid_as("clusterIPs[0]", &spec.shown("clusterIPs"), "may not change once set");
    }
    if !is_headless && has_cluster_ip(spec.value) {
        spec.require("ports");
    }
    if is_headless && has_node_ports(spec.value) {
        spec.invalid_as("clusterIPs[0]", "\"None\"", &format!("may not be set to 'None' for {service_type} services"));
    }
    if !has_cluster_ip(spec.value) {
        spec.forbid("clusterIPs", "may not be set for ExternalName services");
        if spec.require("externalName") {
            spec.name_as("externalName", spec.text("externalName").trim_end_matches('.'), names::subdomain);
        }
    }
    validate_ports(&spec);
    metadata::labels(&spec.at("selector"));
    spec.choice("sessionAffinity");
    spec.within(
        "sessionAffinityConfig.clientIP.timeoutSeconds",
        1,
        86400,
        "must be greater than 0 and less than 86400",
    );
    spec.each_name("externalIPs", names::ip_address);
    spec.choice("type");
    validate_port_numbers(&spec);
    let ranges = spec.renamed("loadBalancerSourceRanges", "LoadBalancerSourceRanges");
    let why = "may only be used when `type` is 'LoadBalancer'";
    if service_type != "LoadBalancer" {
        ranges.forbid("", why);
    }
    ranges.each_name("", |range| names::cidr(range.trim_ascii()));
    if service_type == "LoadBalancer" {
        spec.name("loadBalancerClass", names::qualified_name);
    } else {
        spec.forbid("loadBalancerClass allocateLoadBalancerNodePorts", why);
    }
    if spec.has("externalTrafficPolicy") && !is_reached_from_outside(spec.value) {
        spec.invalid("externalTrafficPolicy", "may only be set for externally-accessible services");
    }
    spec.choice("externalTrafficPolicy");
    if spec.has("healthCheckNodePort") && !needs_health_port(spec.value) {
        let why = "may only be set when `type` is 'LoadBalancer' and `externalTrafficPolicy` is 'Local'";
        spec.invalid("healthCheckNodePort", why);
    } else if old_spec(old).is_some_and(|old| {
        needs_health_port(old)
            && needs_health_port(spec.value)
            && old["healthCheckNodePort"] != *spec.get("healthCheckNodePort")
    }) {
        spec.forbidden("healthCheckNodePort", "field is immutable");
    }
    spec.choice("internalTrafficPolicy");
    spec.one_of("trafficDistribution", &["PreferClose", "PreferSameZone", "PreferSameNode"]);
    warn(root, &spec);
}

fn warn(root: &Field, spec: &Field) {
    const HINTS: &str = "service.kubernetes.io/topology-aware-hints";
    if root.get("metadata.annotations").get(HINTS).is_some() {
        let advice = "please use service.kubernetes.io/topology-mode instead";
        root.warn_plainly(format!("annotation {HINTS} is deprecated, {advice}"));
    }
    let (is_headless, is_alias) = (spec.text("clusterIP") == "None", !has_cluster_ip(spec.value));
    for (is_ignored, name, when) in [
        (is_headless && spec.has("loadBalancerIP"), "loadBalancerIP", "for headless services"),
        (is_headless && spec.has("externalIPs"), "externalIPs", "for headless services"),
        (is_headless && spec.text("sessionAffinity") != "None", "SessionAffinity", "for headless services"),
        (is_alias && spec.has("externalIPs"), "externalIPs", "when spec.type is \"ExternalName\""),
        (!is_alias && spec.has("externalName"), "externalName", "when spec.type is not \"ExternalName\""),
    ] {
        if is_ignored {
            root.warn_plainly(format!("spec.{name} is ignored {when}"));
        }
    }
}

fn validate_ports(spec: &Field) {
    let mut seen = Seen::default();
    for port in spec.at("ports").items() {
        if spec.get("ports").items().len() > 1 {
            port.require("name");
        }
        port.name("name", names::dns_label);
        port.unique("name", &mut seen);
        port.port("port");
        port.choice("protocol");
        port.port("targetPort");
        port.name("appProtocol", names::qualified_name);
    }
}

fn validate_port_numbers(spec: &Field) {
    let mut seen = Seen::default();
    for port in spec.at("ports").items() {
        if spec.text("type") == "ClusterIP" {
            port.forbid("nodePort", "may not be used when `type` is 'ClusterIP'");
        }
        // Two different ports with one node port are refused when that is allocated.
        let binding = ["protocol", "port", "nodePort"].map(|key| port.get(key).to_string()).join(" ");
        if port.has("nodePort") && seen.repeats(&binding) {
            port.duplicate("nodePort");
        }
    }
    for port in spec.at("ports").items() {
        let identity = object! {"protocol": port.text("protocol"), "port": port.int("port")};
        if seen.repeats(&identity.to_string()) {
            port.replaced(&identity).duplicate("");
        }
    }
}
