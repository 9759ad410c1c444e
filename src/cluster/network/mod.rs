//! Services, their endpoints, and getting a request from a client to a pod.

mod addresses;
mod clients;
mod dns;
mod documents;
mod edge;
mod endpoints;
mod listing;
mod proxy;
mod service;
mod written;

pub use clients::{CLIENTS, Reply};
pub use edge::{Ask, GATEWAY, ROUTE};
pub use endpoints::{ENDPOINT_SLICE, ENDPOINTS};
pub use service::BEHAVIOUR as SERVICE;

use std::rc::Rc;

use super::store::{Id, Index, Table};
use crate::api::model::RouteSpec;

#[derive(Clone, Default)]
pub struct Network {
    pub services: Table<service::Service>,
    slices: Table<endpoints::Slice>,
    /// Pods, nodes and Services under their addresses, and Services under their node ports.
    pub addresses: Index,
    /// Under their nodes, the pods that use a node's network or one of its ports.
    on_hosts: Index,
    /// Pods under the Services that list them.
    members: Index,
    /// Slices under the pods that they list.
    slices_with: Index,
    /// Slices that are not full, under their Services.
    roomy: Index,
    proxy: proxy::Proxy,
    /// Ingresses and HTTPRoutes, oldest first.
    routes: Vec<(Id, Rc<RouteSpec>)>,
    /// Each local port of `kubectl port-forward`, with its pod and the pod's port.
    pub forwards: Vec<(u16, Id, u16)>,
}
