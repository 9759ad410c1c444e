//! EndpointSlices and Endpoints as documents. Both are views of the controller's slices.

use serde_json::Value;

use super::endpoints::{Endpoint, EndpointPort};
use crate::cluster::Cluster;
use crate::cluster::store::Id;
use crate::manifest::json::{Json, object, omit_empty};
use crate::manifest::order;
use crate::manifest::time::timestamp;

/// Endpoints, each with its address as text, that share their ports.
type Subset<'a> = (&'a [EndpointPort], Vec<(String, &'a Endpoint)>);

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
    document
        .slot("metadata.annotations")
        .put("endpoints.kubernetes.io/last-change-trigger-time", timestamp(slice.changed).into());
}

pub fn render_endpoints(cluster: &Cluster, id: Id, document: &mut Value) {
    let Some(service) = cluster.service_behind(id) else { return };
    let has_ports = !cluster.network.services[service].spec.ports.is_empty();
    let mut subsets: Vec<Subset> = Vec::new();
    let listings =
        cluster.slices_of(service).map(|slice| &slice.1.listed).filter(|listed| !has_ports || !listed.ports.is_empty());
    let listed = listings.flat_map(|listed| listed.endpoints.iter().map(|endpoint| (&listed.ports[..], endpoint)));
    for (ports, endpoint) in
        listed.filter(|listed| listed.1.is_ready || !listed.1.is_terminating).take(ENDPOINTS_CAPACITY)
    {
        match subsets.iter_mut().find(|subset| subset.0 == ports) {
            Some(subset) => subset.1.push((endpoint.ip.to_string(), endpoint)),
            None => subsets.push((ports, vec![(endpoint.ip.to_string(), endpoint)])),
        }
    }
    let subsets = subsets.into_iter().map(|(ports, mut endpoints)| {
        order::sort(&mut endpoints, &|left, right| left.0.cmp(&right.0));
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
