//! What one EndpointSlice lists.

use std::net::Ipv4Addr;
use std::rc::Rc;

use crate::cluster::store::{Id, Name};
use crate::cluster::traffic::Version;

/// Endpoints whose pods all resolve the Service's ports to the same numbers.
#[derive(Clone, Default)]
pub struct Listing {
    pub ports: Vec<EndpointPort>,
    pub endpoints: Vec<Rc<Endpoint>>,
    /// The pod of each endpoint, so that a search reads one short list and not a hundred endpoints.
    pods: Vec<Id>,
}

impl Listing {
    fn place_of(&self, pod: Id) -> Option<usize> {
        self.pods.iter().rposition(|&listed| listed == pod)
    }

    pub fn get(&self, pod: Id) -> Option<&Rc<Endpoint>> {
        Some(&self.endpoints[self.place_of(pod)?])
    }

    /// Gives the pod's earlier endpoint. A new one comes last.
    pub fn set(&mut self, pod: Id, endpoint: Option<Rc<Endpoint>>) -> Option<Rc<Endpoint>> {
        match (self.place_of(pod), endpoint) {
            (Some(place), Some(endpoint)) => Some(std::mem::replace(&mut self.endpoints[place], endpoint)),
            (Some(place), None) => {
                self.pods.remove(place);
                Some(self.endpoints.remove(place))
            }
            (None, endpoint) => {
                self.pods.extend(endpoint.is_some().then_some(pod));
                self.endpoints.extend(endpoint);
                None
            }
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct EndpointPort {
    pub name: Rc<str>,
    pub number: u16,
    pub protocol: Rc<str>,
}

#[derive(PartialEq)]
pub struct Endpoint {
    pub pod: Id,
    pub is_ready: bool,
    pub is_serving: bool,
    pub is_terminating: bool,
    pub name: Name,
    pub node: Name,
    pub ip: Ipv4Addr,
    pub version: Version,
    /// Set when the pod names this Service as its subdomain.
    pub hostname: Option<String>,
}
