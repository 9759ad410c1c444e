//! Endpoints that users write, for a Service with no selector. An Endpoints object is mirrored into slices.

use std::net::Ipv4Addr;

use serde_json::Value;

use crate::api::{Selector, kinds, labels_json};
use crate::cluster::Cluster;
use crate::cluster::store::Id;
use crate::manifest::json::{Json, object};

impl Cluster {
    pub(super) fn mirror_endpoints(&mut self, id: Id) {
        let (name, content) = (self.store[id].name.clone(), self.store[id].content.clone());
        let service = self.store.find(kinds::SERVICE, name.namespace(), name.name());
        let is_wanted = service.is_some_and(|service| self.network.services[service].spec.selector.is_none())
            && !content.labels.contains_key("endpointslice.kubernetes.io/skip-mirror");
        for mirror in self.store.dependents(id).collect::<Vec<_>>() {
            self.remove(mirror);
        }
        let mut labels = labels_json(&content.labels);
        labels.put("kubernetes.io/service-name", name.name().into());
        labels.put("endpointslice.kubernetes.io/managed-by", "endpointslicemirroring-controller.k8s.io".into());
        for subset in content.document["subsets"].items().iter().filter(|_| is_wanted) {
            let listed = |field: &str, is_ready: bool| {
                subset[field].items().iter().map(move |address| {
                    object! {"addresses": vec![address["ip"].clone()], "conditions": object! {"ready": is_ready}}
                })
            };
            let endpoints: Value = listed("addresses", true).chain(listed("notReadyAddresses", false)).collect();
            self.new_slice(id, labels.clone(), object! {"endpoints": endpoints, "ports": subset["ports"].clone()});
        }
    }

    /// The ready addresses in a Service's written slices, with the port of this name or, for `None`, with 0.
    pub(super) fn written_targets(&self, service: Id, port_name: Option<&str>) -> Vec<(Ipv4Addr, u16)> {
        let (name, mut targets) = (&self.store[service].name, Vec::new());
        if self.network.services[service].spec.selector.is_some() {
            return targets;
        }
        let selector = Selector::from_map(&object! {"kubernetes.io/service-name": name.name()});
        for slice in self.store.select(kinds::ENDPOINT_SLICE, Some(name.namespace()), &selector) {
            let document = self.store[slice].document();
            let named = |name: &str| document["ports"].items().iter().find(|port| port["name"].text() == name);
            let Some(port) = port_name.map_or(Some(0), |name| named(name).map(|port| port["port"].int() as u16)) else {
                continue;
            };
            let ready =
                document["endpoints"].items().iter().filter(|endpoint| endpoint.at("conditions.ready") != false);
            targets.extend(ready.filter_map(|endpoint| Some((endpoint["addresses"][0].text().parse().ok()?, port))));
        }
        targets
    }
}
