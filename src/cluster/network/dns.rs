//! The cluster's DNS. It knows `cluster.local` and nothing else.

use std::net::Ipv4Addr;

use super::edge::EDGE;
use crate::api::kinds;
use crate::cluster::Cluster;
use crate::cluster::store::Id;

/// An ExternalName may point at another Service, but not for ever.
const MOST_ALIASES: usize = 8;

pub enum Answer {
    Addresses(Vec<Ipv4Addr>),
    Alias(String),
    NoSuchName,
    ServerFailure,
}

impl Cluster {
    pub(in crate::cluster) fn hostname(&self, pod: Id) -> &str {
        match (&self.pods[pod].spec, self.pods[pod].node) {
            (spec, Some(node)) if spec.uses_host_network() => self.store[node].name.name(),
            (spec, _) => spec.hostname.as_deref().unwrap_or(self.store[pod].name.name()),
        }
    }

    /// With the domain of its headless Service, if it names one as its subdomain.
    pub(in crate::cluster) fn full_hostname(&self, pod: Id) -> String {
        let (host, spec) = (self.hostname(pod), &self.pods[pod].spec);
        match spec.written["subdomain"].as_str().filter(|_| !spec.uses_host_network()) {
            Some(service) => format!("{host}.{service}.{}.svc.cluster.local", self.store[pod].name.namespace()),
            None => host.to_owned(),
        }
    }

    pub(super) fn look_up(&self, name: &str) -> Answer {
        let name = name.trim_end_matches('.').to_ascii_lowercase();
        let Some(local) = name.strip_suffix(".cluster.local") else { return Answer::ServerFailure };
        let (host, service, namespace) = match local.split('.').collect::<Vec<_>>()[..] {
            [service, namespace, "svc"] => (None, service, namespace),
            [host, service, namespace, "svc"] => (Some(host), service, namespace),
            _ => return Answer::NoSuchName,
        };
        let Some(id) = self.store.find(kinds::SERVICE, namespace, service) else { return Answer::NoSuchName };
        let spec = &self.network.services[id].spec;
        let addresses: Vec<Ipv4Addr> = match (host, spec.cluster_ip, &spec.external_name) {
            (None, _, Some(alias)) => return Answer::Alias(alias.clone()),
            (None, Some(ip), _) => vec![ip],
            _ => {
                let named = self.endpoints_of(id).filter(|endpoint| {
                    let own_name =
                        || endpoint.hostname.clone().unwrap_or_else(|| endpoint.ip.to_string().replace('.', "-"));
                    endpoint.is_ready && host.is_none_or(|host| host == own_name())
                });
                let written =
                    self.written_targets(id, None).into_iter().filter(|_| host.is_none()).map(|target| target.0);
                named.map(|endpoint| endpoint.ip).chain(written).collect()
            }
        };
        if addresses.is_empty() { Answer::NoSuchName } else { Answer::Addresses(addresses) }
    }

    /// The name with each suffix of the pod's search path.
    pub(super) fn search_names(&self, pod: Id, name: &str) -> [String; 3] {
        let own = format!("{}.svc.", self.store[pod].name.namespace());
        [own.as_str(), "svc.", ""].map(|middle| format!("{name}.{middle}cluster.local"))
    }

    /// The first name on the search path that exists, and its answer.
    pub(super) fn search(&self, pod: Id, name: &str) -> Option<(String, Answer)> {
        let names = self.search_names(pod, name).into_iter().chain([name.to_owned()]);
        let mut answers = names.map(|name| (self.look_up(&name), name)).map(|(answer, name)| (name, answer));
        answers.find(|found| matches!(found.1, Answer::Addresses(_) | Answer::Alias(_)))
    }

    /// As a program in a pod resolves a host. The user's machine cannot ask the cluster's DNS.
    pub(super) fn resolve(&self, from: Option<Id>, host: &str) -> Option<Ipv4Addr> {
        if let Ok(ip) = (if host == "localhost" { "127.0.0.1" } else { host }).parse() {
            return Some(ip);
        }
        let Some(pod) = from.filter(|_| !self.is_edge_host(host)) else {
            return self.is_edge_host(host).then_some(EDGE);
        };
        if host == self.hostname(pod) || host == self.full_hostname(pod) {
            return self.pods[pod].ip;
        }
        // A pod on its node's network asks the node's DNS, unless it says otherwise.
        let spec = &self.pods[pod].spec;
        if spec.uses_host_network() && spec.written["dnsPolicy"] != "ClusterFirstWithHostNet" {
            return None;
        }
        let mut answer = self.search(pod, host)?.1;
        for _ in 0..MOST_ALIASES {
            match answer {
                Answer::Addresses(addresses) => return addresses.first().copied(),
                Answer::Alias(alias) => answer = self.look_up(&alias),
                Answer::NoSuchName | Answer::ServerFailure => break,
            }
        }
        None
    }
}
