//! Services and their endpoints.

use super::{LABELS, Page};
use crate::commands::kubectl::prelude::*;
use crate::commands::kubectl::views::first_three;

pub fn service(page: &mut Page, cluster: &Cluster, service: &Value) {
    let spec = &service["spec"];
    page.add(0, LABELS, service);
    let addresses = "Selector:\t{selector|pairs?<none>}\nType:\t{type}\n?IP Family Policy:\t{ipFamilyPolicy}\n\
        IP Families:\t{ipFamilies.*?<none>}\nIP:\t{clusterIP}\nIPs:\t{clusterIPs.*?<none>}\n\
        ?External IPs:\t{externalIPs.*}\n?Desired LoadBalancer IP:\t{loadBalancerIP}\n?External Name:\t{externalName}\n";
    page.add(0, addresses, spec);
    let slices = slices_of(cluster, service);
    for port in spec["ports"].items() {
        page.add(0, "Port:\t{name?<unset>}\t{port}/{protocol}\nTargetPort:\t{targetPort}/{protocol}\n", port);
        if !port["nodePort"].is_null() {
            page.add(0, "NodePort:\t{name?<unset>}\t{nodePort}/{protocol}\n", port);
        }
        let ready = ready_endpoints(&slices, port["name"].text());
        page.write(0, &format!("Endpoints:\t{ready}\n"));
    }
    let policies = "Session Affinity:\t{sessionAffinity}\n?External Traffic Policy:\t{externalTrafficPolicy}\n\
        ?Internal Traffic Policy:\t{internalTrafficPolicy}\n?HealthCheck NodePort:\t{healthCheckNodePort}\n\
        ?LoadBalancer Source Ranges:\t{loadBalancerSourceRanges.*}\n?Traffic Distribution:\t{trafficDistribution}\n";
    page.add(0, policies, spec);
}

pub fn slices_of(cluster: &Cluster, service: &Value) -> Vec<Value> {
    let owned = Selector::from_map(&object! {"kubernetes.io/service-name": service.at("metadata.name").text()});
    cluster.list(kinds::ENDPOINT_SLICE, Some(service.at("metadata.namespace").text()), &owned)
}

pub fn ready_endpoints(slices: &[Value], port_name: &str) -> String {
    if slices.is_empty() {
        return "<none>".to_owned();
    }
    let mut all = String::new();
    for slice in slices {
        for port in slice["ports"].items().iter().filter(|port| port["name"].text() == port_name) {
            for endpoint in slice["endpoints"].items().iter().filter(|each| each.at("conditions.ready") != false) {
                all += &format!("{}:{},", endpoint["addresses"][0].text(), port["port"].int());
            }
        }
    }
    first_three(&all)
}

pub fn endpoints(page: &mut Page, endpoints: &Value) {
    page.add(0, LABELS, endpoints);
    page.write(0, "Subsets:\n");
    for subset in endpoints["subsets"].items() {
        page.add(
            1,
            "Addresses:\t{addresses.*.ip?<none>}\nNotReadyAddresses:\t{notReadyAddresses.*.ip?<none>}\n",
            subset,
        );
        if !subset["ports"].is_null() {
            ports(page, 1, &subset["ports"]);
        }
        page.write(0, "\n");
    }
}

pub fn endpoint_slice(page: &mut Page, slice: &Value) {
    page.add(0, LABELS, slice);
    page.add(0, "AddressType:\t{addressType}\n", slice);
    match slice["ports"].items() {
        [] => page.write(0, "Ports: <unset>\n"),
        _ => ports(page, 0, &slice["ports"]),
    }
    page.write(0, if slice["endpoints"].items().is_empty() { "Endpoints: <none>\n" } else { "Endpoints:\n" });
    for endpoint in slice["endpoints"].items() {
        let state = "- Addresses:\t{addresses|list}\n  Conditions:\n    Ready:\t{conditions.ready?<unset>}\n  \
            Hostname:\t{hostname?<unset>}\n?  TargetRef:\t{targetRef.kind}/{targetRef.name}\n  \
            NodeName:\t{nodeName?<unset>}\n  Zone:\t{zone?<unset>}\n";
        page.add(1, state, endpoint);
    }
}

fn ports(page: &mut Page, level: usize, ports: &Value) {
    page.heading(level, "Ports", ports);
    page.header(level + 1, "Name\tPort\tProtocol");
    page.add_each(level + 1, "{name?<unset>}\t{port?<unset>}\t{protocol}\n", ports);
}
