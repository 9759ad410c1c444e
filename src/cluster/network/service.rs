//! Services: how they enter and leave the cluster, and the variables that tell pods about them.

use std::rc::Rc;

use crate::api::kinds;
use crate::api::model::ServiceSpec;
use crate::cluster::Cluster;
use crate::cluster::server::Behaviour;
use crate::cluster::store::Id;
use crate::manifest::json::{Json, object};
use crate::manifest::time::Time;

pub const BEHAVIOUR: Behaviour = Behaviour {
    written: Cluster::service_written,
    removed: Cluster::service_removed,
    render: |_, _, document| document.put("status", object! {"loadBalancer": object! {}}),
    reconcile: Cluster::sync_service,
    ..Behaviour::STORED
};

#[derive(Clone, Default)]
pub struct Service {
    pub spec: Rc<ServiceSpec>,
    /// The Endpoints object that the controller keeps for it.
    pub(super) endpoints: Option<Id>,
    /// Every pod must be looked at again, not only those that change.
    pub(super) is_stale: bool,
    /// When its endpoints last changed. A pod's leaving has no time of its own, and clears this.
    pub(super) triggered: Option<Time>,
    pub total: u32,
    pub ready: u32,
    /// Counts the requests that it has routed, for the draw that routes the next.
    pub(super) requests: u64,
}

impl Cluster {
    fn service_written(&mut self, id: Id) {
        if self.network.services.has(id) {
            self.file_service(id, false);
        } else {
            self.network.services.insert(id, Service::default());
        }
        self.network.services[id].triggered = Some(self.now());
        self.network.services[id].spec = Rc::new(ServiceSpec::read(self.store[id].spec()));
        self.file_service(id, true);
        self.review_service(id);
        let name = &self.store[id].name;
        if let Some(endpoints) = self.store.find(kinds::ENDPOINTS, name.namespace(), name.name()) {
            self.mirror_endpoints(endpoints);
        }
        self.attribute_traffic(id);
    }

    pub(super) fn review_service(&mut self, id: Id) {
        if let Some(service) = self.network.services.get_mut(id).filter(|service| service.spec.selector.is_some()) {
            service.is_stale = true;
            self.wake(id);
        }
    }

    fn service_removed(&mut self, id: Id) {
        self.file_service(id, false);
        self.network.services.remove(id);
        self.forget_traffic(id);
        let name = &self.store[id].name;
        if let Some(endpoints) = self.store.find(kinds::ENDPOINTS, name.namespace(), name.name()) {
            self.remove(endpoints);
        }
    }

    fn file_service(&mut self, id: Id, is_filed: bool) {
        let spec = self.network.services[id].spec.clone();
        if let Some(selector) = &spec.selector {
            self.store.file_selector(id, selector, is_filed);
        }
        let node_ports = spec.ports.iter().filter_map(|port| port.node_port).chain(spec.health_port).map(u32::from);
        for number in node_ports.chain(spec.cluster_ip.map(|ip| ip.to_bits())) {
            self.network.addresses.set(number.into(), id, is_filed);
        }
    }

    /// `WEB_SERVICE_HOST` and the like, for the Services that were there when a container started.
    pub(in crate::cluster) fn service_variables(&self, pod: Id, started: Time) -> Vec<(String, String)> {
        let mut services = Vec::from_iter(self.store.find(kinds::SERVICE, "default", "kubernetes"));
        if self.pods[pod].spec.written["enableServiceLinks"] != false {
            services.extend(self.store.all(kinds::SERVICE, Some(self.store[pod].name.namespace())));
        }
        let shout = |name: &str| name.to_ascii_uppercase().replace('-', "_");
        let mut variables = Vec::new();
        for id in services.into_iter().filter(|&id| self.store[id].created <= started) {
            let (spec, prefix) = (&self.network.services[id].spec, shout(self.store[id].name.name()));
            let Some(ip) = spec.cluster_ip else { continue };
            let mut add =
                |name: &str, value: &dyn ToString| variables.push((format!("{prefix}_{name}"), value.to_string()));
            add("SERVICE_HOST", &ip);
            for (place, port) in spec.ports.iter().enumerate() {
                let (number, protocol) = (port.port, port.protocol.to_ascii_lowercase());
                let (url, link) = (format!("{protocol}://{ip}:{number}"), format!("PORT_{number}_{}", port.protocol));
                if place == 0 {
                    add("SERVICE_PORT", &number);
                    add("PORT", &url);
                }
                if !port.name.is_empty() {
                    add(&format!("SERVICE_PORT_{}", shout(&port.name)), &number);
                }
                for (ending, value) in
                    [("", &url as &dyn ToString), ("_PROTO", &protocol), ("_PORT", &number), ("_ADDR", &ip)]
                {
                    add(&format!("{link}{ending}"), value);
                }
            }
        }
        variables
    }
}
