//! Nodes: their size, their health, and what makes pods leave them.

mod document;
mod eviction;
mod health;
mod memory;
mod reasons;

use std::net::Ipv4Addr;
use std::rc::Rc;

pub use eviction::Disruption;
pub use reasons::NodeReason;

use super::Cluster;
use super::chance::Purpose;
use super::delays::RELIST_PERIOD;
use super::scheduler::Objections;
use super::server::Behaviour;
use super::store::{Content, Id, Index, Name};
use crate::api::model::{Resources, Taint};
use crate::api::{ApiError, kinds};
use crate::manifest::json::{Json, object};
use crate::manifest::time::Time;

pub const BEHAVIOUR: Behaviour = Behaviour {
    admit: |cluster, _, old| cluster.check_room_for_nodes(old.is_none().into()),
    written: Cluster::node_written,
    removed: Cluster::node_removed,
    render: document::render,
    reconcile: Cluster::sync_node,
};

pub const MAX_NODES: u32 = 5100;
pub const POD_CAPACITY: u32 = 110;
pub const USUAL_SIZE: Resources = Resources { cpu_milli: 2000, memory: 4 << 30 };
/// Where the API server and the cluster's DNS answer.
pub const CONTROL_PLANE: Ipv4Addr = Ipv4Addr::new(10, 77, 0, 1);
/// How the keys begin of the taints that stand for a node's state.
pub const BUILT_IN_TAINTS: &str = "node.kubernetes.io/";
const UNSCHEDULABLE: &str = "node.kubernetes.io/unschedulable";

#[derive(Clone)]
pub struct Node {
    /// Counts from 1, and decides the node's addresses.
    number: u32,
    pub id: Id,
    pub name: Name,
    /// The labels by which the scheduler has counted it and its pods.
    pub content: Rc<Content>,
    pub taints: Vec<Taint>,
    /// While it is cordoned, what a pod must tolerate to go there all the same.
    pub cordon: Option<Taint>,
    pub allocatable: Resources,
    pub pods: u32,
    pub requested: Resources,
    /// As `requested`, with an allowance for each pod that asks for nothing.
    pub assumed: Resources,
    pub health: health::Health,
    pub pressure: memory::Pressure,
    /// Where in each second the kubelet lists its containers.
    pub phase: Time,
    /// The last part of the pod address that was given out last.
    pub last_host: u8,
}

/// What the node controller knows of the nodes as a whole.
#[derive(Clone, Default)]
pub struct Fleet {
    added: u32,
    unreachable: Index,
    /// When it may start to empty another unreachable node.
    next_eviction: Time,
}

impl Node {
    pub fn ip(&self) -> Ipv4Addr {
        Ipv4Addr::from_bits(CONTROL_PLANE.to_bits() + 9 + self.number)
    }

    /// Node 1 has 10.244.1.0/24. After 255 nodes the second part counts down.
    pub fn pod_ip(&self, host: u8) -> Ipv4Addr {
        Ipv4Addr::new(10, 244 - (self.number / 256 % 128) as u8, self.number as u8, host)
    }
}

impl Cluster {
    /// Gives the new nodes' names.
    pub fn add_nodes(&mut self, count: u32, size: Resources) -> Result<Vec<String>, ApiError> {
        self.check_room_for_nodes(count)?;
        let mut names = Vec::new();
        for number in self.fleet.added + 1.. {
            let name = format!("node-{number}");
            if names.len() == count as usize {
                break;
            } else if self.store.find(kinds::NODE, "", &name).is_none() {
                let labels = object! {
                    "beta.kubernetes.io/arch": "amd64", "beta.kubernetes.io/os": "linux",
                    "kubernetes.io/arch": "amd64", "kubernetes.io/hostname": name.as_str(), "kubernetes.io/os": "linux",
                };
                let annotations = object! {
                    "node.alpha.kubernetes.io/ttl": "0", "volumes.kubernetes.io/controller-managed-attach-detach": "true",
                };
                let metadata = object! {"name": name.as_str(), "labels": labels, "annotations": annotations};
                let document = object! {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": object! {}};
                let id = self.install_document(document, "");
                self.nodes[id].allocatable = size;
                names.push(name);
            }
        }
        Ok(names)
    }

    fn check_room_for_nodes(&self, more: u32) -> Result<(), ApiError> {
        if more <= MAX_NODES - self.nodes.len() as u32 {
            return Ok(());
        }
        Err(ApiError::new("Forbidden", format!("Rollout Lab holds at most {MAX_NODES} nodes")))
    }

    fn node_written(&mut self, id: Id) {
        if self.nodes.has(id) {
            self.withdraw_node(id);
        } else {
            self.register_node(id);
        }
        let (content, node) = (self.store[id].content.clone(), &mut self.nodes[id]);
        let spec = &content.document["spec"];
        let taints: Vec<Taint> = spec["taints"].items().iter().map(Taint::read).collect();
        let is_cordoned = spec["unschedulable"].is_true();
        let is_news =
            node.content.labels != content.labels || node.taints != taints || node.cordon.is_some() != is_cordoned;
        node.cordon = is_cordoned.then(|| Taint::read(&object! {"key": UNSCHEDULABLE, "effect": "NoSchedule"}));
        (node.content, node.taints) = (content, taints);
        self.offer_node(id);
        if is_news {
            self.retry_soon(Objections::ALL, None);
        }
        self.tell_daemon_sets(id);
        if self.nodes[id].cordon.is_some() || !self.nodes[id].taints.is_empty() || self.nodes[id].pods > 0 {
            self.wake(id);
        }
    }

    fn register_node(&mut self, id: Id) {
        self.fleet.added += 1;
        let node = Node {
            number: self.fleet.added,
            id,
            name: self.store[id].name.clone(),
            content: Rc::default(),
            taints: Vec::new(),
            cordon: None,
            allocatable: USUAL_SIZE,
            pods: 0,
            requested: Resources::default(),
            assumed: Resources::default(),
            health: health::Health::new(self.now()),
            pressure: memory::Pressure::new(self.now()),
            phase: self.draw_for(Purpose::Phase, id, 0) % RELIST_PERIOD,
            last_host: 1,
        };
        self.network.addresses.insert(node.ip().to_bits().into(), id);
        self.nodes.insert(id, node);
        self.retry_soon(Objections::ALL, None);
        self.review_outage();
    }

    fn node_removed(&mut self, id: Id) {
        self.forget_node(id);
        self.tell_daemon_sets(id);
        self.network.addresses.remove(self.nodes[id].ip().to_bits().into(), id);
        self.fleet.unreachable.remove(0, id);
        self.nodes.remove(id);
        self.review_outage();
    }

    fn sync_node(&mut self, id: Id) {
        self.check_heartbeat(id);
        self.check_memory(id);
        self.align_taints(id);
        self.pods_on(id).into_iter().for_each(|pod| self.review_tolerations(pod));
    }
}
