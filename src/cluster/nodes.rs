//! Nodes. They are all alike: 2 CPUs, 4Gi and room for 110 pods.

use std::net::Ipv4Addr;

use serde_json::Value;

use super::Cluster;
use super::chance::Purpose;
use super::delays::RELIST_PERIOD;
use super::server::Behaviour;
use super::store::Id;
use crate::api::model::Resources;
use crate::api::{ApiError, kinds};
use crate::manifest::json::{Json, object};
use crate::manifest::time::{Time, timestamp};

pub const BEHAVIOUR: Behaviour = Behaviour {
    admit: |cluster, _, old| cluster.check_room_for_nodes(old.is_none().into()),
    written: Cluster::node_written,
    removed: Cluster::node_removed,
    render,
    ..Behaviour::STORED
};

pub const MAX_NODES: u32 = 5100;
pub const POD_CAPACITY: u32 = 110;
pub const ALLOCATABLE: Resources = Resources { cpu_milli: 2000, memory: 4 << 30 };
/// Where the API server and the cluster's DNS answer.
pub const CONTROL_PLANE: Ipv4Addr = Ipv4Addr::new(10, 77, 0, 1);

#[derive(Clone, Default)]
pub struct Node {
    /// Counts from 1, and decides the node's addresses.
    number: u32,
    pub pods: u32,
    pub requested: Resources,
    /// Where in each second the kubelet lists its containers.
    pub phase: Time,
    /// The last part of the pod address that was given out last.
    pub last_host: u8,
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
    pub fn add_nodes(&mut self, count: u32) -> Result<Vec<String>, ApiError> {
        self.check_room_for_nodes(count)?;
        let mut names = Vec::new();
        for number in self.scheduler.nodes_added + 1.. {
            let name = format!("node-{number}");
            if names.len() == count as usize {
                break;
            } else if self.store.find(kinds::NODE, "", &name).is_none() {
                let labels = object! {
                    "beta.kubernetes.io/arch": "amd64", "beta.kubernetes.io/os": "linux",
                    "kubernetes.io/arch": "amd64", "kubernetes.io/hostname": name.as_str(), "kubernetes.io/os": "linux",
                };
                let metadata = object! {"name": name.as_str(), "labels": labels};
                self.install_document(
                    object! {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": object! {}},
                    "",
                );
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
        if !self.nodes.has(id) {
            self.scheduler.nodes_added += 1;
            let phase = self.draw_for(Purpose::Phase, id, 0) % RELIST_PERIOD;
            let node = Node { number: self.scheduler.nodes_added, phase, last_host: 1, ..Node::default() };
            self.network.addresses.insert(node.ip().to_bits().into(), id);
            self.nodes.insert(id, node);
        }
        self.offer_node(id);
    }

    fn node_removed(&mut self, id: Id) {
        self.withdraw_node(id);
        self.network.addresses.remove(self.nodes[id].ip().to_bits().into(), id);
        self.nodes.remove(id);
    }
}

fn render(cluster: &Cluster, id: Id, document: &mut Value) {
    let object = &cluster.store[id];
    let capacity = object! {"cpu": "2", "memory": "4Gi", "pods": POD_CAPACITY.to_string()};
    let condition = |[kind, status, reason, message]: [&str; 4]| {
        object! {
            "type": kind, "status": status, "reason": reason, "message": message,
            "lastHeartbeatTime": timestamp(cluster.now()), "lastTransitionTime": timestamp(object.created),
        }
    };
    let conditions = [
        ["MemoryPressure", "False", "KubeletHasSufficientMemory", "kubelet has sufficient memory available"],
        ["DiskPressure", "False", "KubeletHasNoDiskPressure", "kubelet has no disk pressure"],
        ["PIDPressure", "False", "KubeletHasSufficientPID", "kubelet has sufficient PID available"],
        ["Ready", "True", "KubeletReady", "kubelet is posting ready status"],
    ];
    let status = object! {
        "addresses": vec![
            object! {"type": "InternalIP", "address": cluster.nodes[id].ip().to_string()},
            object! {"type": "Hostname", "address": object.name.name()},
        ],
        "allocatable": capacity.clone(), "capacity": capacity,
        "conditions": conditions.into_iter().map(condition).collect::<Value>(),
        "nodeInfo": object! {
            "architecture": "amd64", "containerRuntimeVersion": "containerd://1.6.20", "kernelVersion": "simulated",
            "kubeletVersion": "v1.34.3", "operatingSystem": "linux", "osImage": "Rollout Lab",
        },
    };
    document.put("status", status);
}
