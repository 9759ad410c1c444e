//! kube-proxy: routing a connection by endpoint tables that trail the API server's by up to a second.

use std::net::{Ipv4Addr, SocketAddrV4};
use std::rc::Rc;

use super::edge::{Ask, EDGE};
use super::listing::{Endpoint, EndpointPort};
use crate::api::model::ServicePort;
use crate::api::{ApiError, kinds};
use crate::cluster::chance::Purpose;
use crate::cluster::clock::Timer;
use crate::cluster::images::Response;
use crate::cluster::kubelet::ContainerId;
use crate::cluster::nodes::CONTROL_PLANE;
use crate::cluster::server::SERVICE_ADDRESSES;
use crate::cluster::store::{Id, Index};
use crate::cluster::{Cluster, delays};
use crate::manifest::time::Time;

/// The proxies of all nodes hear the same news at the same time, so one stands for them all.
#[derive(Clone, Default)]
pub struct Proxy {
    /// The slices that have changed since the last sync.
    unsynced: Index,
    next_sync: Time,
    /// Counts the requests that did not come through a Service.
    direct_requests: u64,
}

/// One slice as the proxies know it.
#[derive(Clone, Default)]
pub struct Routes {
    ports: Vec<EndpointPort>,
    /// The ready ones, and then the terminating ones that still serve.
    endpoints: [Vec<Rc<Endpoint>>; 2],
}

pub struct Target<'a> {
    pub ip: Ipv4Addr,
    pub port: u16,
    /// `None` for an address that a user wrote.
    pub endpoint: Option<&'a Endpoint>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Failure {
    Refused,
    NoRoute,
    /// Nothing ever comes back.
    Silence,
    /// The address is that of the API server, or of something outside the cluster.
    NotSimulated,
}

impl Cluster {
    pub(super) fn tell_proxies(&mut self, slice: Id) {
        let (now, proxy) = (self.now(), &mut self.network.proxy);
        if proxy.unsynced.is_empty() {
            let start = proxy.next_sync.max(now);
            proxy.next_sync = start + delays::PROXY_SYNC_PERIOD;
            self.clock.at(start + delays::PROXY_SYNC, Timer::ProxySync);
        }
        proxy.unsynced.insert(0, slice);
    }

    pub(in crate::cluster) fn sync_proxies(&mut self) {
        for id in std::mem::take(&mut self.network.proxy.unsynced).get(0) {
            let Some(slice) = self.network.slices.get_mut(id) else { continue };
            let having = |is_wanted: fn(&Endpoint) -> bool| {
                slice.listed.endpoints.iter().filter(|one| is_wanted(one)).cloned().collect()
            };
            let endpoints = [having(|one| one.is_ready), having(|one| one.is_serving && one.is_terminating)];
            slice.routed = Routes { ports: slice.listed.ports.clone(), endpoints };
            let (service, is_empty) = (slice.service, slice.listed.endpoints.is_empty());
            if is_empty && self.slices_of(service).nth(1).is_some() {
                self.remove(id);
            }
        }
    }

    /// An HTTP request from a pod or, with `None`, from the user's machine.
    pub(super) fn request(&mut self, from: Option<Id>, to: SocketAddrV4, ask: &Ask) -> Result<Response, Failure> {
        let service = self.service_at(to).map(|found| found.0);
        let count = match service {
            Some(service) => &mut self.network.services[service].requests,
            None => &mut self.network.proxy.direct_requests,
        };
        *count += 1;
        let count = *count;
        // On the user's machine the edge is also at localhost, as with kind's port mappings.
        let is_local =
            from.is_none() && to.ip().is_loopback() && self.network.forwards.iter().all(|forward| forward.0 != 80);
        if to.port() == 80 && (*to.ip() == EDGE || (is_local && !self.network.routes.is_empty())) {
            return self.fly(None, ask, count).1.ok_or(Failure::Silence);
        }
        let container = self.connect(from, to, count)?;
        self.charge_request(container);
        self.respond(container, &ask.path, Some(self.draw_for(Purpose::Failure, container.pod, count)))
            .ok_or(Failure::Silence)
    }

    /// Connects to `host:port`. The error is `None` when the host has no address.
    pub(in crate::cluster) fn reach(&self, from: Id, target: &str) -> Result<ContainerId, Option<Failure>> {
        let address =
            target.split_once(':').and_then(|(host, port)| self.resolve(Some(from), host).zip(port.parse().ok()));
        let (ip, port) = address.ok_or(None)?;
        self.connect(Some(from), SocketAddrV4::new(ip, port), self.now()).map_err(Some)
    }

    /// The pod that has the target's address now. One on its node's network shares that of the node.
    pub(in crate::cluster) fn pod_behind(&self, target: &Target) -> Option<Id> {
        let holder = self.holder_of(target.ip.to_bits())?;
        if !self.nodes.has(holder) {
            return self.pods.has(holder).then_some(holder);
        }
        let listed = target.endpoint.map(|endpoint| endpoint.pod).filter(|&pod| self.pods.has(pod));
        self.behind_host_port(holder, target.port).map(|found| found.0).or(listed)
    }

    fn connect(&self, from: Option<Id>, to: SocketAddrV4, count: u64) -> Result<ContainerId, Failure> {
        let (ip, port) = match self.service_at(to) {
            Some((service, port)) => {
                let (state, only_on) = (&self.network.services[service], self.local_node(from, to, service));
                // Under a Local policy, packets are dropped when the only endpoints are elsewhere.
                let failure = if only_on.is_some() && state.ready > 0 { Failure::Silence } else { Failure::Refused };
                self.route(from, only_on, service, port, count).map(|to| (to.ip, to.port)).ok_or(failure)?
            }
            None => (*to.ip(), to.port()),
        };
        let (pod, port) = match (self.holder_of(ip.to_bits()), from) {
            (_, Some(client)) if ip.is_loopback() => (client, port),
            (_, None) if ip.is_loopback() => {
                let forward =
                    self.network.forwards.iter().find(|forward| forward.0 == port && self.pods.has(forward.1));
                forward.map(|forward| (forward.1, forward.2)).ok_or(Failure::Refused)?
            }
            (Some(pod), _) if self.pods.has(pod) && self.are_parted(from, pod) => return Err(Failure::Silence),
            (Some(pod), Some(_)) if self.pods.has(pod) => (pod, port),
            (Some(pod), None) if self.pods.has(pod) && to.ip() != &ip => (pod, port),
            (Some(node), _) if self.nodes.has(node) => match self.behind_host_port(node, port) {
                Some((pod, _)) if self.are_parted(from, pod) => return Err(Failure::Silence),
                found => found.ok_or(Failure::Refused)?,
            },
            (None, Some(_)) if ip.octets()[..2] == [10, 244] => return Err(Failure::NoRoute),
            (holder, _) if holder.is_some() || SERVICE_ADDRESSES.contains(&ip.to_bits()) => {
                return Err(Failure::Silence);
            }
            _ if ip.octets()[0] == 10 && ip != CONTROL_PLANE => return Err(Failure::NoRoute),
            _ => return Err(Failure::NotSimulated),
        };
        self.listener(pod, port).ok_or(Failure::Refused)
    }

    /// The node that a Local traffic policy confines a connection to.
    fn local_node(&self, from: Option<Id>, to: SocketAddrV4, service: Id) -> Option<Id> {
        let spec = self.store[service].spec();
        match (self.holder_of(to.ip().to_bits()).filter(|&holder| holder != service), from) {
            (None, Some(pod)) => self.pods[pod].node.filter(|_| spec["internalTrafficPolicy"] == "Local"),
            (node, None) => node.filter(|_| spec["externalTrafficPolicy"] == "Local"),
            _ => None,
        }
    }

    /// The Service behind a cluster IP or a node port.
    fn service_at(&self, to: SocketAddrV4) -> Option<(Id, &ServicePort)> {
        let holder = self.holder_of(to.ip().to_bits())?;
        let is_node = self.nodes.has(holder);
        let service = if is_node { self.holder_of(to.port().into())? } else { holder };
        let mut ports = self.network.services.get(service)?.spec.ports.iter().filter(|port| &*port.protocol == "TCP");
        ports
            .find(|port| (if is_node { port.node_port } else { Some(port.port) }) == Some(to.port()))
            .map(|port| (service, port))
    }

    /// Picks a ready endpoint at random or, when there is none, a terminating one that still serves.
    pub(in crate::cluster) fn route(
        &self,
        from: Option<Id>,
        only_on: Option<Id>,
        service: Id,
        port: &ServicePort,
        count: u64,
    ) -> Option<Target<'_>> {
        let spec = &self.network.services[service].spec;
        let counter = if spec.has_client_affinity { from.unwrap_or_default().into() } else { count };
        let luck = self.draw_for(Purpose::Route, service, counter);
        let pick = |choices: usize| luck.checked_rem(choices as u64).map(|place| place as usize);
        let tables = |class: usize| {
            self.slices_of(service).map(|slice| &slice.1.routed).filter_map(move |routes| {
                Some((&routes.endpoints[class], routes.ports.iter().find(|target| target.name == port.name)?.number))
            })
        };
        let anywhere = |class: usize| {
            let mut place = pick(tables(class).map(|table| table.0.len()).sum())?;
            tables(class).find_map(|(endpoints, port)| {
                let endpoint = endpoints.get(place);
                place = place.saturating_sub(endpoints.len());
                Some((endpoint?, port))
            })
        };
        let on_node = |class: usize, node: Id| {
            let all =
                tables(class).flat_map(|(endpoints, port)| endpoints.iter().map(move |endpoint| (endpoint, port)));
            let near: Vec<_> = all.filter(|found| found.0.node == self.store[node].name).collect();
            pick(near.len()).map(|place| near[place])
        };
        let found = (0..2).find_map(|class| only_on.map_or_else(|| anywhere(class), |node| on_node(class, node)));
        found.map(|(endpoint, port)| Target { ip: endpoint.ip, port, endpoint: Some(endpoint) }).or_else(|| {
            let targets = self.written_targets(service, Some(&port.name));
            pick(targets.len()).map(|place| Target { ip: targets[place].0, port: targets[place].1, endpoint: None })
        })
    }

    /// Lets requests to a port on the user's machine reach one pod, with no Service between.
    pub fn forward(&mut self, namespace: &str, pod: &str, local_port: u16, pod_port: u16) -> Result<(), ApiError> {
        let pod = self.require(kinds::POD, namespace, pod)?;
        if self.network.forwards.iter().any(|forward| forward.0 == local_port) {
            return Err(ApiError::new("", format!("listen tcp4 127.0.0.1:{local_port}: bind: address already in use")));
        }
        self.network.forwards.push((local_port, pod, pod_port));
        self.changes += 1;
        Ok(())
    }

    pub fn stop_forward(&mut self, local_port: u16) {
        self.network.forwards.retain(|forward| forward.0 != local_port);
        self.changes += 1;
    }
}
