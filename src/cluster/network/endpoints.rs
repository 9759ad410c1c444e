//! The EndpointSlice controller. A change to a pod touches only that pod's endpoint.

use std::rc::Rc;

use serde_json::Value;

use super::documents;
use super::listing::{Endpoint, EndpointPort, Listing};
use super::proxy::Routes;
use crate::api::{kinds, labels_json};
use crate::cluster::clock::Timer;
use crate::cluster::reasons::{Actor, EndpointState, Reason};
use crate::cluster::server::Behaviour;
use crate::cluster::store::Id;
use crate::cluster::{Cluster, delays};
use crate::manifest::json::{Json, object};
use crate::manifest::time::Time;

pub const ENDPOINT_SLICE: Behaviour =
    Behaviour { removed: Cluster::slice_removed, render: documents::render_slice, ..Behaviour::STORED };
pub const ENDPOINTS: Behaviour = Behaviour {
    written: Cluster::mirror_endpoints,
    removed: Cluster::endpoints_removed,
    render: documents::render_endpoints,
    ..Behaviour::STORED
};

const SLICE_SIZE: usize = 100;

#[derive(Clone, Default)]
pub struct Slice {
    pub service: Id,
    pub listed: Listing,
    /// What the proxies have caught up with.
    pub routed: Routes,
    pub changed: Time,
}

impl Cluster {
    /// Has every Service that lists the pod, or ought to, look at it again.
    pub(in crate::cluster) fn review_endpoints(&mut self, pod: Id) {
        if self.pods[pod].reported_ip().is_none() {
            return;
        }
        let mut services = self.store.selecting(kinds::SERVICE, pod);
        services.retain(|&service| !self.network.members.has(service.into(), pod));
        let unlisted = services.len();
        for slice in self.network.slices_with.get(pod.into()) {
            let service = self.network.slices[slice].service;
            services.insert(unlisted + services[unlisted..].partition_point(|&other| other < service), service);
        }
        for service in services {
            self.clock.after(delays::CONTROLLER, Timer::Endpoint { service, pod });
        }
    }

    pub(super) fn sync_service(&mut self, id: Id) {
        let service = &mut self.network.services[id];
        let spec = service.spec.clone();
        let (true, Some(selector)) = (std::mem::take(&mut service.is_stale), &spec.selector) else { return };
        self.keep_endpoints_object(id);
        let mut pods: Vec<Id> = self.endpoints_of(id).map(|endpoint| endpoint.pod).collect();
        pods.extend(self.store.select(kinds::POD, Some(self.store[id].name.namespace()), selector));
        pods.into_iter().for_each(|pod| self.sync_endpoint(id, pod));
        if self.slices_of(id).next().is_none() {
            self.add_slice(id);
        }
        let labels = self.slice_labels(id);
        for slice in self.slices_of(id).map(|slice| slice.0).collect::<Vec<_>>() {
            self.relabel(slice, &labels);
        }
    }

    pub(in crate::cluster) fn sync_endpoint(&mut self, service: Id, pod: Id) {
        if self.network.services.get(service).is_none_or(|service| service.spec.selector.is_none()) {
            return;
        }
        let (endpoint, ports) = self.wanted_endpoint(service, pod).unzip();
        let slice = self.slice_with(service, pod);
        let old = slice.and_then(|slice| self.network.slices[slice].listed.get(pod)).cloned();
        let staying = slice.filter(|&slice| Some(&self.network.slices[slice].listed.ports) == ports.as_ref());
        if old.as_deref() == endpoint.as_ref() && staying == slice {
            return;
        }
        self.explain_endpoint(service, old.as_deref(), endpoint.as_ref());
        if let Some(slice) = slice.filter(|_| staying.is_none()) {
            self.set_endpoint(slice, pod, None);
        }
        if let Some((endpoint, ports)) = endpoint.zip(ports) {
            let slice = staying.unwrap_or_else(|| self.slice_with_room(service, ports));
            self.set_endpoint(slice, pod, Some(endpoint));
        }
    }

    fn slice_with(&self, service: Id, pod: Id) -> Option<Id> {
        self.network.slices_with.get(pod.into()).find(|&slice| self.network.slices[slice].service == service)
    }

    fn wanted_endpoint(&self, service: Id, id: Id) -> Option<(Endpoint, Vec<EndpointPort>)> {
        let (spec, pod) =
            (&self.network.services[service].spec, self.pods.get(id).filter(|pod| !pod.phase.is_final())?);
        let (object, written) = (&self.store[id], &pod.spec.written);
        spec.selector.as_ref().filter(|selector| selector.matches(&object.content.labels))?;
        let (is_serving, is_terminating) = (pod.ready_since().is_some(), object.deletion.is_some());
        let is_named = || written["subdomain"] == self.store[service].name.name();
        let endpoint = Endpoint {
            pod: id,
            name: object.name.clone(),
            node: self.store[pod.node?].name.clone(),
            ip: pod.reported_ip()?,
            version: self.version_of(id),
            hostname: pod.spec.hostname.clone().filter(|_| is_named()),
            is_ready: spec.publishes_not_ready || (is_serving && !is_terminating),
            is_serving,
            is_terminating,
        };
        let ports = spec.ports.iter().filter_map(|port| {
            let number = pod.spec.port_number(&port.target)?;
            Some(EndpointPort { name: port.name.clone(), number, protocol: port.protocol.clone() })
        });
        Some((endpoint, ports.collect()))
    }

    fn explain_endpoint(&mut self, service: Id, old: Option<&Endpoint>, new: Option<&Endpoint>) {
        let state = |endpoint: Option<&Endpoint>| match endpoint {
            None => EndpointState::Gone,
            Some(endpoint) if endpoint.is_ready => EndpointState::Ready,
            Some(endpoint) if endpoint.is_terminating => EndpointState::Terminating,
            Some(_) => EndpointState::NotReady,
        };
        let is_news = (state(old) == EndpointState::Ready) != (state(new) == EndpointState::Ready);
        if let Some(endpoint) = old.or(new).filter(|_| is_news) {
            let reason = Reason::Endpoint { service: self.store[service].name.clone(), state: state(new) };
            self.decide(Actor::Controller(kinds::ENDPOINT_SLICE), endpoint.name.clone(), reason);
        }
    }

    fn slice_with_room(&mut self, service: Id, ports: Vec<EndpointPort>) -> Id {
        let find = |suits: &dyn Fn(&Listing) -> bool| {
            self.network.roomy.get(service.into()).find(|&slice| suits(&self.network.slices[slice].listed))
        };
        let found = find(&|listed| listed.ports == ports).or_else(|| find(&|listed| listed.endpoints.is_empty()));
        let slice = found.unwrap_or_else(|| self.add_slice(service));
        self.network.slices[slice].listed.ports = ports;
        slice
    }

    fn set_endpoint(&mut self, id: Id, pod: Id, endpoint: Option<Endpoint>) {
        let (now, network) = (self.now(), &mut self.network);
        let slice = &mut network.slices[id];
        let (is_listed, is_ready) = (endpoint.is_some(), endpoint.as_ref().is_some_and(|new| new.is_ready));
        let old = slice.listed.set(pod, endpoint.map(Rc::new));
        let is_new_write = std::mem::replace(&mut slice.changed, now) != now;
        if is_listed != old.is_some() {
            network.roomy.set(slice.service.into(), id, slice.listed.endpoints.len() < SLICE_SIZE);
            network.members.set(slice.service.into(), pod, is_listed);
            network.slices_with.set(pod.into(), id, is_listed);
        }
        let Some(service) = network.services.get_mut(slice.service) else { return };
        service.triggered = is_listed.then_some(now);
        service.total = service.total + u32::from(is_listed) - u32::from(old.is_some());
        service.ready = service.ready + u32::from(is_ready) - u32::from(old.is_some_and(|old| old.is_ready));
        if let Some(endpoints) = service.endpoints {
            self.touch(endpoints);
        }
        self.touch(id).generation += u32::from(is_new_write);
        self.tell_proxies(id);
    }

    fn add_slice(&mut self, service: Id) -> Id {
        let id = self.new_slice(service, self.slice_labels(service), object! {});
        self.network.slices.insert(id, Slice { service, changed: self.now(), ..Slice::default() });
        self.network.roomy.insert(service.into(), id);
        id
    }

    /// `document` holds any endpoints and ports.
    pub(super) fn new_slice(&mut self, owner: Id, labels: Value, mut document: Value) -> Id {
        let (name, owners) = (self.store[owner].name.clone(), vec![self.store.controller_reference(owner)]);
        let prefix = format!("{}-", name.name());
        let name = self.generate_name(kinds::ENDPOINT_SLICE, name.namespace(), &prefix, false);
        document.put("apiVersion", kinds::ENDPOINT_SLICE.api_version().into());
        document.put("kind", "EndpointSlice".into());
        document.put("addressType", "IPv4".into());
        document.put("metadata", object! {"generateName": prefix, "labels": labels, "ownerReferences": owners});
        self.add_to_store(kinds::ENDPOINT_SLICE, name, self.store.content(document))
    }

    fn inherited_labels(&self, service: Id) -> Value {
        let mut labels = labels_json(&self.store[service].content.labels);
        let is_headless = self.network.services[service].spec.cluster_ip.is_none();
        labels.put("service.kubernetes.io/headless", is_headless.then_some("").into());
        labels
    }

    fn slice_labels(&self, service: Id) -> Value {
        let mut labels = self.inherited_labels(service);
        labels.put("kubernetes.io/service-name", self.store[service].name.name().into());
        labels.put("endpointslice.kubernetes.io/managed-by", "endpointslice-controller.k8s.io".into());
        labels
    }

    fn relabel(&mut self, id: Id, labels: &Value) {
        if self.store[id].document().at("metadata.labels") != labels {
            self.edit(id, &|document| document.slot("metadata").put("labels", labels.clone()));
        }
    }

    fn keep_endpoints_object(&mut self, service: Id) {
        let (name, mut labels) = (self.store[service].name.clone(), self.inherited_labels(service));
        labels.put("endpoints.kubernetes.io/managed-by", "endpoint-controller".into());
        let id = self.store.find(kinds::ENDPOINTS, name.namespace(), name.name()).unwrap_or_else(|| {
            let metadata = object! {"name": name.name(), "labels": labels.clone()};
            self.install_document(
                object! {"apiVersion": "v1", "kind": "Endpoints", "metadata": metadata},
                name.namespace(),
            )
        });
        self.relabel(id, &labels);
        self.network.services[service].endpoints = Some(id);
    }

    fn endpoints_removed(&mut self, id: Id) {
        if let Some(service) = self.service_behind(id) {
            self.network.services[service].endpoints = None;
            self.review_service(service);
        }
    }

    /// The Service that an Endpoints object is kept for.
    pub(super) fn service_behind(&self, endpoints: Id) -> Option<Id> {
        let name = &self.store[endpoints].name;
        let service = self.store.find(kinds::SERVICE, name.namespace(), name.name())?;
        (self.network.services.get(service)?.endpoints == Some(endpoints)).then_some(service)
    }

    fn slice_removed(&mut self, id: Id) {
        let Some(slice) = self.network.slices.get(id).cloned() else { return };
        slice.listed.endpoints.iter().for_each(|endpoint| self.set_endpoint(id, endpoint.pod, None));
        self.network.roomy.remove(slice.service.into(), id);
        self.network.slices.remove(id);
        // The controller itself removes only spare empty slices. Any other must be replaced.
        if !slice.listed.endpoints.is_empty() || self.slices_of(slice.service).next().is_none() {
            self.review_service(slice.service);
        }
    }

    pub(super) fn slices_of(&self, service: Id) -> impl Iterator<Item = (Id, &Slice)> {
        self.store.dependents(service).filter_map(|id| Some((id, self.network.slices.get(id)?)))
    }

    /// In the order that their pods were made.
    pub(in crate::cluster) fn endpoints_of(&self, service: Id) -> impl Iterator<Item = &Endpoint> {
        self.network
            .members
            .get(service.into())
            .filter_map(move |pod| self.network.slices[self.slice_with(service, pod)?].listed.get(pod).map(Rc::as_ref))
    }
}
