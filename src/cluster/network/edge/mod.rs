//! The cluster's edge: one built-in proxy that serves every Ingress and every HTTPRoute with a Gateway.

mod view;

use std::net::Ipv4Addr;
use std::rc::Rc;

use serde_json::Value;

use crate::api::kinds;
use crate::api::model::{Pattern, Port, RouteSpec, Rule, ServicePort};
use crate::cluster::Cluster;
use crate::cluster::chance::Purpose;
use crate::cluster::server::Behaviour;
use crate::cluster::store::Id;
use crate::manifest::json::{Json, object};
use crate::manifest::time::timestamp;

pub const ROUTE: Behaviour = Behaviour {
    written: Cluster::route_written,
    removed: Cluster::route_removed,
    render: render_route,
    ..Behaviour::STORED
};
pub const GATEWAY: Behaviour = Behaviour { render: render_gateway, ..Behaviour::STORED };

pub const EDGE: Ipv4Addr = Ipv4Addr::new(10, 77, 0, 2);

/// An HTTP request, as far as routing looks at it.
#[derive(Clone, Default)]
pub struct Ask {
    pub host: String,
    /// With its query.
    pub path: String,
    pub method: String,
    pub headers: Vec<(String, String)>,
}

impl Ask {
    /// Takes `Name: value` or `Name=value`.
    pub fn add_header(&mut self, line: &str) {
        let (name, value) = line.split_once([':', '=']).unwrap_or((line, ""));
        match name.eq_ignore_ascii_case("host") {
            true => self.host = value.trim().split(':').next().unwrap_or_default().to_owned(),
            false => self.headers.push((name.to_owned(), value.trim().to_owned())),
        }
    }

    /// How well a rule suits it, in the Gateway API's order of precedence. `None` if it does not.
    fn fit(&self, rule: &Rule, is_ingress: bool) -> Option<[usize; 6]> {
        let (path, query) = self.path.split_once('?').unwrap_or((&self.path, ""));
        let host_fit = |host: &String| match host.strip_prefix('*') {
            // An Ingress's wildcard stands for one label, and an HTTPRoute's for any number.
            Some(ending) => self
                .host
                .strip_suffix(ending)
                .filter(|labels| !is_ingress || !labels.contains('.'))
                .map(|_| ending.len()),
            None => host.eq_ignore_ascii_case(&self.host).then_some(usize::MAX),
        };
        let host = if rule.hosts.is_empty() { 0 } else { rule.hosts.iter().filter_map(host_fit).max()? };
        let has_header = |(name, pattern): &(String, Pattern)| {
            self.headers.iter().any(|given| given.0.eq_ignore_ascii_case(name) && pattern.matches(&given.1))
        };
        let has_parameter = |(name, pattern): &(String, Pattern)| {
            query
                .split('&')
                .filter_map(|pair| pair.split_once('='))
                .any(|given| given.0 == name && pattern.matches(given.1))
        };
        let is_match = rule.path.as_ref().is_none_or(|pattern| pattern.matches(path))
            && rule.method.as_ref().is_none_or(|method| *method == self.method)
            && rule.headers.iter().all(has_header)
            && rule.query.iter().all(has_parameter);
        let is_exact = matches!(rule.path, Some(Pattern::Exact(_)));
        let length = rule.path.as_ref().map_or(0, |pattern| 1 + pattern.text().len());
        is_match.then_some([
            host,
            is_exact.into(),
            length,
            rule.method.is_some().into(),
            rule.headers.len(),
            rule.query.len(),
        ])
    }
}

impl Cluster {
    fn route_written(&mut self, id: Id) {
        let object = &self.store[id];
        let read = if object.kind == kinds::INGRESS { RouteSpec::of_ingress } else { RouteSpec::of_http_route };
        let (spec, routes) = (Rc::new(read(object.spec())), &mut self.network.routes);
        routes.retain(|route| route.0 != id);
        routes.insert(routes.partition_point(|route| route.0 < id), (id, spec));
    }

    fn route_removed(&mut self, id: Id) {
        self.network.routes.retain(|route| route.0 != id);
        self.forget_traffic(id);
    }

    pub(in crate::cluster) fn route_spec(&self, id: Id) -> Option<&RouteSpec> {
        self.network.routes.iter().find(|route| route.0 == id).map(|route| &*route.1)
    }

    /// An HTTPRoute does nothing until a Gateway that it names exists.
    pub(in crate::cluster) fn is_attached(&self, route: Id) -> bool {
        let object = &self.store[route];
        object.kind == kinds::INGRESS
            || object.spec()["parentRefs"].items().iter().any(|parent| self.has_gateway(route, parent))
    }

    fn has_gateway(&self, route: Id, parent: &Value) -> bool {
        let namespace = parent["namespace"].as_str().unwrap_or(self.store[route].name.namespace());
        self.store.find(kinds::GATEWAY, namespace, parent["name"].text()).is_some()
    }

    /// Whether a rule names this host, which then resolves to the edge.
    pub(super) fn is_edge_host(&self, host: &str) -> bool {
        let names = |named: &String| named.strip_prefix('*').map_or(named == host, |ending| host.ends_with(ending));
        self.network.routes.iter().flat_map(|route| &route.1.rules).any(|rule| rule.hosts.iter().any(names))
    }

    /// The Service that gets a request, or the status that the edge answers with itself.
    pub(in crate::cluster) fn route_at_edge(&self, ask: &Ask, count: u64) -> Result<(Id, &ServicePort), u16> {
        let attached = self.network.routes.iter().filter(|route| self.is_attached(route.0));
        let rules = attached.flat_map(|route| route.1.rules.iter().map(|rule| (route.0, rule)));
        // Of equal rules the oldest wins, and `max_by_key` takes the last.
        let (_, route, rule) = rules
            .rev()
            .filter_map(|(route, rule)| Some((ask.fit(rule, self.store[route].kind == kinds::INGRESS)?, route, rule)))
            .max_by_key(|found| found.0)
            .ok_or(404_u16)?;
        let missing = if self.store[route].kind == kinds::INGRESS { 503_u16 } else { 500 };
        let total: u64 = rule.backends.iter().map(|backend| u64::from(backend.weight)).sum();
        let mut luck = self.draw_for(Purpose::Route, route, !count).checked_rem(total).ok_or(missing)?;
        let backend = rule
            .backends
            .iter()
            .find(|backend| luck.checked_sub(backend.weight.into()).map(|left| luck = left).is_none());
        backend.and_then(|backend| self.backend_of(route, &backend.service, &backend.port)).ok_or(missing)
    }

    pub(in crate::cluster) fn backend_of(&self, route: Id, service: &str, port: &Port) -> Option<(Id, &ServicePort)> {
        let service = self.store.find(kinds::SERVICE, self.store[route].name.namespace(), service)?;
        let is_named = |own: &&ServicePort| match port {
            Port::Number(number) => own.port == *number,
            Port::Name(name) => *own.name == **name,
        };
        Some((service, self.network.services[service].spec.ports.iter().find(is_named)?))
    }
}

fn condition(cluster: &Cluster, id: Id, kind: &str, failure: Option<&str>) -> Value {
    object! {
        "type": kind, "status": if failure.is_none() { "True" } else { "False" }, "reason": failure.unwrap_or(kind), "message": "",
        "observedGeneration": cluster.store[id].generation, "lastTransitionTime": timestamp(cluster.store[id].created),
    }
}

fn render_route(cluster: &Cluster, id: Id, document: &mut Value) {
    let object = &cluster.store[id];
    if object.kind == kinds::INGRESS {
        return document.put("status", object! {"loadBalancer": object! {}});
    }
    let mut backends = cluster.route_spec(id).into_iter().flat_map(|spec| &spec.rules).flat_map(|rule| &rule.backends);
    let is_missing = backends.any(|backend| cluster.backend_of(id, &backend.service, &backend.port).is_none());
    let parents =
        object.spec()["parentRefs"].items().iter().filter(|parent| cluster.has_gateway(id, parent)).map(|parent| {
            let resolved = condition(cluster, id, "ResolvedRefs", is_missing.then_some("BackendNotFound"));
            let conditions = vec![condition(cluster, id, "Accepted", None), resolved];
            object! {"parentRef": parent.clone(), "controllerName": "rollout-lab/edge", "conditions": conditions}
        });
    document.put("status", object! {"parents": parents.collect::<Value>()});
}

fn render_gateway(cluster: &Cluster, id: Id, document: &mut Value) {
    let conditions = ["Accepted", "Programmed"].map(|kind| condition(cluster, id, kind, None)).to_vec();
    let address = object! {"type": "IPAddress", "value": EDGE.to_string()};
    document.put("status", object! {"addresses": vec![address], "conditions": conditions});
}
