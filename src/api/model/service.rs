use std::net::Ipv4Addr;
use std::rc::Rc;

use serde_json::Value;

use super::{Port, count};
use crate::api::Selector;
use crate::manifest::json::Json;

#[derive(Default)]
pub struct ServiceSpec {
    /// `None` when the Service leaves its endpoints to someone else.
    pub selector: Option<Selector>,
    /// `None` when headless or an external name.
    pub cluster_ip: Option<Ipv4Addr>,
    pub external_name: Option<String>,
    pub ports: Vec<ServicePort>,
    pub health_port: Option<u16>,
    pub publishes_not_ready: bool,
    pub has_client_affinity: bool,
}

pub struct ServicePort {
    pub name: Rc<str>,
    pub port: u16,
    pub target: Port,
    pub node_port: Option<u16>,
    pub protocol: Rc<str>,
}

impl ServiceSpec {
    pub fn read(spec: &Value) -> ServiceSpec {
        let external_name = (spec["type"].text() == "ExternalName").then(|| spec["externalName"].text().to_owned());
        let selector = Selector::from_map(&spec["selector"]);
        let port = |port: &Value| ServicePort {
            name: port["name"].text().into(),
            port: count(&port["port"]) as u16,
            target: Port::read(&port["targetPort"]),
            node_port: Some(count(&port["nodePort"]) as u16).filter(|&number| number != 0),
            protocol: port["protocol"].text().into(),
        };
        ServiceSpec {
            selector: (!selector.is_empty() && external_name.is_none()).then_some(selector),
            cluster_ip: spec["clusterIP"].text().parse().ok(),
            external_name,
            ports: spec["ports"].items().iter().map(port).collect(),
            health_port: spec.get("healthCheckNodePort").map(|port| count(port) as u16),
            publishes_not_ready: spec["publishNotReadyAddresses"].is_true(),
            has_client_affinity: spec["sessionAffinity"].text() == "ClientIP",
        }
    }

    pub fn first_tcp_port(&self) -> Option<&ServicePort> {
        self.ports.iter().find(|port| &*port.protocol == "TCP" && self.external_name.is_none())
    }
}
