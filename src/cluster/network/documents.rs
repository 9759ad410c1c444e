//! EndpointSlices and Endpoints as documents. Both are views of the controller's slices.

use std::rc::Rc;

use serde_json::Value;

use super::listing::{Endpoint, EndpointPort};
use crate::cluster::Cluster;
use crate::cluster::store::Id;
use crate::manifest::json::{Json, object, omit_empty};
use crate::manifest::order;
use crate::manifest::time::timestamp;

/// An Endpoints object lists no more addresses than this.
const ENDPOINTS_CAPACITY: usize = 1000;

pub fn render_slice(cluster: &Cluster, id: Id, document: &mut Value) {
    let Some(slice) = cluster.network.slices.get(id) else { return };
    let endpoints = slice.listed.endpoints.iter().map(|endpoint| {
        let mut document = target(cluster, endpoint);
        document.put("addresses", vec![endpoint.ip.to_string()].into());
        let Endpoint { is_ready, is_serving, is_terminating, .. } = **endpoint;
        document.put("conditions", object! {"ready": is_ready, "serving": is_serving, "terminating": is_terminating});
        document
    });
    let ports = slice.listed.ports.iter().filter(|_| !slice.listed.endpoints.is_empty());
    *document.slot("endpoints") = omit_empty(endpoints.collect());
    *document.slot("ports") = omit_empty(ports.map(|port| port_document(port, true)).collect());
    note_trigger(document, cluster, slice.service);
}

fn note_trigger(document: &mut Value, cluster: &Cluster, service: Id) {
    if let Some(time) = cluster.network.services.get(service).and_then(|service| service.triggered) {
        let annotations = document.slot("metadata.annotations");
        annotations.put("endpoints.kubernetes.io/last-change-trigger-time", timestamp(time).into());
    }
}

pub fn render_endpoints(cluster: &Cluster, id: Id, document: &mut Value) {
    let Some(service) = cluster.service_behind(id) else { return };
    let subsets = subsets(cluster, service).into_iter().map(|Subset { mut ports, endpoints }| {
        let mut endpoints: Vec<_> = endpoints.into_iter().map(|endpoint| (endpoint.ip.to_string(), endpoint)).collect();
        order::sort(&mut endpoints, &|left, right| left.0.cmp(&right.0));
        order::sort(&mut ports, &|left, right| port_hash(left).cmp(&port_hash(right)));
        let addresses = |is_ready: bool| {
            let chosen = endpoints.iter().filter(|entry| entry.1.is_ready == is_ready).map(|(ip, endpoint)| {
                let mut document = target(cluster, endpoint);
                document.put("ip", ip.as_str().into());
                document
            });
            omit_empty(chosen.collect())
        };
        let ports = omit_empty(ports.iter().map(|port| port_document(port, false)).collect());
        object! {"addresses": addresses(true), "notReadyAddresses": addresses(false), "ports": ports}
    });
    document.put("subsets", omit_empty(subsets.collect()));
    note_trigger(document, cluster, service);
}

/// Ports that the very same endpoints have.
struct Subset<'a> {
    ports: Vec<&'a EndpointPort>,
    endpoints: Vec<&'a Endpoint>,
}

fn subsets(cluster: &Cluster, service: Id) -> Vec<Subset<'_>> {
    let listings = || cluster.slices_of(service).map(|slice| &slice.1.listed);
    let endpoints_with = |port: Option<&EndpointPort>| -> Vec<&Endpoint> {
        let having = listings().filter(|listed| port.is_none_or(|port| listed.ports.contains(port)));
        let endpoints = having.flat_map(|listed| &listed.endpoints).map(Rc::as_ref);
        endpoints.filter(|endpoint| endpoint.is_ready || !endpoint.is_terminating).take(ENDPOINTS_CAPACITY).collect()
    };
    let mut subsets = Vec::new();
    if cluster.network.services[service].spec.ports.is_empty() {
        subsets.push(Subset { ports: Vec::new(), endpoints: endpoints_with(None) });
    }
    for port in listings().flat_map(|listed| &listed.ports) {
        if subsets.iter().all(|subset| !subset.ports.contains(&port)) {
            let endpoints = endpoints_with(Some(port));
            match subsets.iter_mut().find(|subset| subset.endpoints == endpoints) {
                Some(subset) => subset.ports.push(port),
                None => subsets.push(Subset { ports: vec![port], endpoints }),
            }
        }
    }
    subsets.retain(|subset| !subset.endpoints.is_empty());
    subsets
}

/// The controller orders ports by the MD5 of Go's dump of each.
fn port_hash(EndpointPort { name, number, protocol }: &EndpointPort) -> [u8; 16] {
    let fields = format!("Name:(string){name} Port:(int32){number} Protocol:(v1.Protocol){protocol}");
    md5::compute(format!("(v1.EndpointPort){{{fields} AppProtocol:(*string)<nil>}}")).0
}

fn target(cluster: &Cluster, endpoint: &Endpoint) -> Value {
    let name = &endpoint.name;
    let pod = object! {"kind": "Pod", "name": name.name(), "namespace": name.namespace(), "uid": cluster.store.uid(endpoint.pod)};
    object! {"hostname": endpoint.hostname.as_deref(), "nodeName": endpoint.node.name(), "targetRef": pod}
}

fn port_document(port: &EndpointPort, keeps_empty_name: bool) -> Value {
    let name = Some(&*port.name).filter(|name| keeps_empty_name || !name.is_empty());
    object! {"name": name, "port": port.number, "protocol": &*port.protocol}
}
