//! Giving Services their cluster IPs and node ports.

use std::collections::BTreeSet;
use std::net::Ipv4Addr;
use std::ops::RangeInclusive;

use serde_json::Value;

use crate::api::{ApiError, kinds, needs_health_port};
use crate::cluster::Cluster;
use crate::cluster::chance::{self, Purpose};
use crate::cluster::store::Id;
use crate::manifest::json::Json;

/// 10.96.0.0/16. No address is as low as a port, so the two share an index.
pub const SERVICE_ADDRESSES: RangeInclusive<u32> = 0x0a60_0001..=0x0a60_fffe;
const NODE_PORTS: RangeInclusive<u32> = 30000..=32767;
/// A dry run reserves nothing. It answers with the network's own address, and counts ports up from past their range.
const TRIAL_ADDRESS: u32 = 0x0a60_0000;
const TRIAL_PORT: u32 = 32768;

struct Allocation<'a> {
    cluster: &'a Cluster,
    /// The Service, if it exists.
    own: Option<Id>,
    is_trial: bool,
    name: String,
    key: u64,
    /// The ports that the Service names or has been given.
    taken: BTreeSet<u32>,
    /// Counts its ports and then the draws for them.
    draws: u64,
    /// The highest port that this write has taken.
    highest: Option<u32>,
}

impl Cluster {
    /// Checks the cluster IP and node ports that a Service asks for, and picks those that it leaves open.
    pub(super) fn allocate(&self, document: &mut Value, own: Option<Id>, is_trial: bool) -> Result<(), ApiError> {
        let [namespace, name] = ["namespace", "name"].map(|field| document["metadata"][field].text().to_owned());
        let spec = document.slot("spec");
        if spec["type"] == "ExternalName" {
            return Ok(());
        }
        let taken = spec["ports"].items().iter().map(|port| port["nodePort"].int() as u32).collect();
        let draws = spec["ports"].items().len() as u64;
        let key = chance::hash(&[&namespace, &name]);
        let mut allocation = Allocation { cluster: self, own, is_trial, name, key, taken, draws, highest: None };
        allocation.cluster_ip(spec)?;
        if spec["type"] != "ClusterIP" {
            allocation.node_ports(spec)?;
        }
        if needs_health_port(spec) { allocation.health_port(spec) } else { Ok(()) }
    }
}

impl Allocation<'_> {
    fn invalid(&self, field: &str, detail: &str) -> ApiError {
        ApiError::invalid_field(kinds::SERVICE, &self.name, field, &format!("Invalid value: {detail}"))
    }

    fn is_free(&self, number: u32) -> bool {
        self.cluster.holder_of(number).is_none_or(|holder| Some(holder) == self.own)
    }

    fn pick(&self, range: RangeInclusive<u32>, draw: u64) -> Result<u32, ApiError> {
        let luck = chance::draw(self.cluster.seed, Purpose::Address, self.key, draw);
        let start = range.start() + (luck % u64::from(range.end() - range.start())) as u32;
        let found =
            (start..=*range.end()).chain(range).find(|number| self.is_free(*number) && !self.taken.contains(number));
        found.ok_or_else(|| internal_error("range is full"))
    }

    fn cluster_ip(&self, spec: &mut Value) -> Result<(), ApiError> {
        let mut ip = spec["clusterIP"].text().to_owned();
        if ip.is_empty() {
            let bits = if self.is_trial { TRIAL_ADDRESS } else { self.pick(SERVICE_ADDRESSES, 0)? };
            ip = Ipv4Addr::from_bits(bits).to_string();
        } else if let Some(cause) = ip.parse().ok().map(Ipv4Addr::to_bits).and_then(|bits| match bits {
            _ if !SERVICE_ADDRESSES.contains(&bits) => Some(format!(
                "the provided IP ({ip}) is not in the valid range. The range of valid IPs is 10.96.0.0/16"
            )),
            _ => (!self.is_trial && !self.is_free(bits)).then(|| "provided IP is already allocated".to_owned()),
        }) {
            return Err(self.invalid("spec.clusterIPs", &format!("[\"{ip}\"]: failed to allocate IP {ip}: {cause}")));
        }
        spec.put("clusterIPs", vec![ip.as_str()].into());
        spec.put("clusterIP", ip.into());
        Ok(())
    }

    fn next_port(&mut self) -> Result<u32, ApiError> {
        let next = self.highest.unwrap_or(TRIAL_PORT).wrapping_add(1);
        let port = if self.is_trial { next } else { self.pick(NODE_PORTS, self.draws)? };
        self.highest = Some(port);
        self.taken.insert(port);
        self.draws += 1;
        Ok(port)
    }

    /// Takes a port that the Service names, or says why it cannot.
    fn take_port(&mut self, port: u32, is_shared: bool) -> Result<(), &'static str> {
        if !self.is_trial && !NODE_PORTS.contains(&port) {
            return Err("provided port is not in the valid range. The range of valid ports is 30000-32767");
        } else if is_shared || !self.is_free(port) {
            return Err("provided port is already allocated");
        }
        if self.cluster.holder_of(port).is_none() {
            self.highest = self.highest.max(Some(port));
        }
        Ok(())
    }

    fn node_ports(&mut self, spec: &mut Value) -> Result<(), ApiError> {
        let needs_them = spec["allocateLoadBalancerNodePorts"] != false;
        // Only the protocols of one port may share a node port, and in a new Service they do.
        let (mut node_port_of, mut port_of) = (Value::Null, serde_json::Map::new());
        for port in spec["ports"].items().iter().rev().filter(|port| !port["nodePort"].is_null()) {
            node_port_of.put(&port["port"].to_string(), port["nodePort"].clone());
        }
        for (place, port) in spec.get_mut("ports").map(Json::items_mut).unwrap_or_default().iter_mut().enumerate() {
            let (number, asked) = (port["port"].to_string(), port["nodePort"].int());
            if asked != 0 {
                let is_shared = *port_of.entry(asked.to_string()).or_insert(number.as_str().into()) != number;
                self.take_port(asked as u32, is_shared).map_err(|why| {
                    self.invalid(&format!("spec.ports[{place}].nodePort"), &format!("{asked}: {why}"))
                })?;
            } else if needs_them {
                if self.own.is_some() || node_port_of[&number].is_null() {
                    node_port_of.put(&number, self.next_port()?.into());
                }
                port.put("nodePort", node_port_of[&number].clone());
            }
        }
        Ok(())
    }

    fn health_port(&mut self, spec: &mut Value) -> Result<(), ApiError> {
        let Some(asked) = spec["healthCheckNodePort"].as_i64() else {
            spec.put("healthCheckNodePort", self.next_port()?.into());
            return Ok(());
        };
        self.take_port(asked as u32, self.taken.contains(&(asked as u32)))
            .map_err(|why| internal_error(&format!("failed to allocate requested HealthCheck NodePort {asked}: {why}")))
    }
}

fn internal_error(why: &str) -> ApiError {
    ApiError::new("InternalError", format!("Internal error occurred: {why}"))
}
