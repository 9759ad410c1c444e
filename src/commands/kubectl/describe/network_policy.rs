//! NetworkPolicies.

use super::{LABELS, Page};
use crate::commands::kubectl::prelude::*;

pub fn policy(page: &mut Page, policy: &Value) {
    let spec = &policy["spec"];
    let created = policy.at("metadata.creationTimestamp").text().replace('T', " ").replace('Z', " +0000 UTC");
    page.write(0, &format!("Created on:\t{created}\n"));
    page.add(0, LABELS, policy);
    let all = "<none> (Allowing the specific traffic to all pods in this namespace)";
    page.add(0, &format!("Spec:\n  PodSelector:     {{podSelector|selector?{all}}}\n"), spec);
    for (policy_type, peers, title, others) in
        [("Ingress", "from", "From", "source"), ("Egress", "to", "To", "destination")]
    {
        let direction = policy_type.to_ascii_lowercase();
        if !spec["policyTypes"].items().contains(&policy_type.into()) {
            page.write(1, &format!("Not affecting {direction} traffic\n"));
            continue;
        }
        page.write(1, &format!("Allowing {direction} traffic:\n"));
        if spec[&direction].is_null() {
            page.write(2, &format!("<none> (Selected pods are isolated for {direction} connectivity)\n"));
        }
        for (index, rule) in spec[&direction].items().iter().enumerate() {
            page.write(2, if index == 0 { "" } else { "----------\n" });
            ports(page, &rule["ports"]);
            if rule[peers].is_null() {
                page.write(2, &format!("{title}: <any> (traffic not restricted by {others})\n"));
            }
            rule[peers].items().iter().for_each(|each| peer(page, title, each));
        }
    }
    page.add(1, "Policy Types: {policyTypes|list}\n", spec);
}

fn ports(page: &mut Page, ports: &Value) {
    if ports.is_null() {
        page.write(2, "To Port: <any> (traffic allowed to all ports)\n");
    }
    for port in ports.items() {
        let range = if port["endPort"].is_null() { ": {port?<nil>}" } else { " Range: {port}-{endPort}" };
        page.add(2, &format!("To Port{range}/{{protocol}}\n"), port);
    }
}

fn peer(page: &mut Page, title: &str, peer: &Value) {
    page.write(2, &format!("{title}:\n"));
    for (key, template) in [
        ("namespaceSelector", "NamespaceSelector: {|selector?<none>}\n"),
        ("podSelector", "PodSelector: {|selector?<none>}\n"),
        ("ipBlock", "IPBlock:\n  CIDR: {cidr}\n  Except: {except|list}\n"),
    ] {
        peer.get(key).inspect(|value| page.add(3, template, value));
    }
}
