//! Giving out pod addresses, cluster IPs and node ports.

use std::net::Ipv4Addr;
use std::ops::RangeInclusive;

use serde_json::Value;

use crate::api::{ApiError, kinds};
use crate::cluster::Cluster;
use crate::cluster::chance::{self, Purpose};
use crate::cluster::store::Id;
use crate::manifest::json::Json;

/// 10.96.0.0/16. No address is as low as a port, so the two share an index.
pub const SERVICE_ADDRESSES: RangeInclusive<u32> = 0x0a60_0001..=0x0a60_fffe;
const NODE_PORTS: RangeInclusive<u32> = 30000..=32767;

impl Cluster {
    pub(in crate::cluster) fn holder_of(&self, address_or_port: u32) -> Option<Id> {
        self.network.addresses.first(address_or_port.into())
    }

    /// Takes the node's next free address, so that one is used again as late as can be.
    pub(in crate::cluster) fn assign_address(&mut self, pod: Id) -> bool {
        let Some(id) = self.pods[pod].node else { return false };
        let (node, spec) = (&self.nodes[id], &self.pods[pod].spec);
        if spec.uses_host_network() || spec.host_ports().next().is_some() {
            self.network.on_hosts.insert(id.into(), pod);
        }
        if spec.uses_host_network() {
            self.pods[pod].ip = Some(node.ip());
            return true;
        }
        let mut hosts = (node.last_host + 1..=254).chain(2..=node.last_host);
        let Some(host) = hosts.find(|&host| self.holder_of(node.pod_ip(host).to_bits()).is_none()) else {
            return false;
        };
        let ip = node.pod_ip(host);
        self.nodes[id].last_host = host;
        self.pods[pod].ip = Some(ip);
        self.network.addresses.insert(ip.to_bits().into(), pod);
        true
    }

    pub(in crate::cluster) fn release_address(&mut self, pod: Id) {
        if let Some(ip) = self.pods[pod].ip {
            self.network.addresses.remove(ip.to_bits().into(), pod);
            self.network.on_hosts.remove(self.pods[pod].node.unwrap_or_default().into(), pod);
        }
    }

    /// The pod that takes connections to a port of a node, and the port that they arrive at.
    pub(super) fn behind_host_port(&self, node: Id, port: u16) -> Option<(Id, u16)> {
        self.network.on_hosts.get(node.into()).find_map(|pod| match &self.pods[pod].spec {
            spec if spec.uses_host_network() => self.listener(pod, port).map(|_| (pod, port)),
            spec => spec.host_ports().find(|ports| ports.0 == port).map(|ports| (pod, ports.1)),
        })
    }

    /// Checks the cluster IP and node ports that a Service asks for, and picks those that it leaves open.
    pub(super) fn allocate(&self, document: &mut Value, own: Option<Id>) -> Result<(), ApiError> {
        let [namespace, name] = ["namespace", "name"].map(|field| document["metadata"][field].text().to_owned());
        let invalid = |field: &str, detail: &str| ApiError::invalid_field(kinds::SERVICE, &name, field, detail);
        let is_free = |number: u32| self.holder_of(number).is_none_or(|holder| Some(holder) == own);
        let pick = |range: RangeInclusive<u32>, taken: &[i64]| {
            let luck =
                chance::draw(self.seed, Purpose::Address, chance::hash(&[&namespace, &name]), taken.len() as u64);
            let start = range.start() + (luck % u64::from(range.end() - range.start())) as u32;
            let found =
                (start..=*range.end()).chain(range).find(|&number| is_free(number) && !taken.contains(&number.into()));
            found.ok_or_else(|| ApiError::new("InternalError", "Internal error occurred: range is full".to_owned()))
        };
        let spec = document.slot("spec");
        if spec["type"] == "ExternalName" {
            return Ok(());
        }
        let mut ip = spec["clusterIP"].text().to_owned();
        if ip.is_empty() {
            ip = Ipv4Addr::from_bits(pick(SERVICE_ADDRESSES, &[])?).to_string();
        } else if let Some(cause) = ip.parse().ok().map(Ipv4Addr::to_bits).and_then(|bits| match bits {
            _ if !SERVICE_ADDRESSES.contains(&bits) => Some(format!(
                "the provided IP ({ip}) is not in the valid range. The range of valid IPs is 10.96.0.0/16"
            )),
            _ => (!is_free(bits)).then(|| "provided IP is already allocated".to_owned()),
        }) {
            return Err(invalid(
                "spec.clusterIPs",
                &format!("Invalid value: [\"{ip}\"]: failed to allocate IP {ip}: {cause}"),
            ));
        }
        spec.put("clusterIPs", vec![ip.as_str()].into());
        spec.put("clusterIP", ip.into());
        if spec["ipFamilies"].is_null() {
            spec.put("ipFamilies", vec!["IPv4"].into());
        }
        if spec["ipFamilyPolicy"].is_null() {
            spec.put("ipFamilyPolicy", "SingleStack".into());
        }
        let needs_node_ports = spec["type"] != "ClusterIP" && spec["allocateLoadBalancerNodePorts"] != false;
        let mut taken: Vec<i64> = spec["ports"].items().iter().map(|port| port["nodePort"].int()).collect();
        let mut first_users = serde_json::Map::new();
        for (place, port) in spec.get_mut("ports").map(Json::items_mut).unwrap_or_default().iter_mut().enumerate() {
            let asked = port["nodePort"].int() as u32;
            // Only the protocols of one port may share a node port.
            let is_shared = *first_users.entry(asked.to_string()).or_insert(port["port"].clone()) != port["port"];
            let cause = match asked {
                0 if needs_node_ports => {
                    taken.push(pick(NODE_PORTS, &taken)?.into());
                    port.put("nodePort", taken.last().copied().into());
                    continue;
                }
                0 => continue,
                _ if !NODE_PORTS.contains(&asked) => "not in the valid range. The range of valid ports is 30000-32767",
                _ if !is_free(asked) || is_shared => "already allocated",
                _ => continue,
            };
            return Err(invalid(
                &format!("spec.ports[{place}].nodePort"),
                &format!("Invalid value: {asked}: provided port is {cause}"),
            ));
        }
        Ok(())
    }
}
