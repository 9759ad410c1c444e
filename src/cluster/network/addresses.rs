//! Giving out pod addresses, and finding who has an address or a port.

use crate::cluster::Cluster;
use crate::cluster::store::Id;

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
}
