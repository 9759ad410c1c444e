//! A node's status as a document.

use serde_json::Value;

use super::POD_CAPACITY;
use super::health::Link;
use crate::api::Quantity;
use crate::cluster::Cluster;
use crate::cluster::store::Id;
use crate::manifest::json::{Json, object};
use crate::manifest::time::{Time, timestamp};

pub fn render(cluster: &Cluster, id: Id, document: &mut Value) {
    let node = &cluster.nodes[id];
    let (health, pressure, created) = (node.health, node.pressure, cluster.store[id].created);
    let heartbeat = if let Link::Down { last_heartbeat } = health.link { last_heartbeat } else { cluster.now() };
    let condition = |(kind, mut words, since): (&str, [&str; 3], Time)| {
        if !health.is_ready {
            words = ["Unknown", "NodeStatusUnknown", "Kubelet stopped posting node status."];
        }
        object! {
            "type": kind, "status": words[0], "reason": words[1], "message": words[2],
            "lastHeartbeatTime": timestamp(heartbeat), "lastTransitionTime": timestamp(since.max(health.since)),
        }
    };
    let memory = match pressure.is_high {
        true => ["True", "KubeletHasInsufficientMemory", "kubelet has insufficient memory available"],
        false => ["False", "KubeletHasSufficientMemory", "kubelet has sufficient memory available"],
    };
    let conditions = [
        ("MemoryPressure", memory, pressure.since),
        ("DiskPressure", ["False", "KubeletHasNoDiskPressure", "kubelet has no disk pressure"], created),
        ("PIDPressure", ["False", "KubeletHasSufficientPID", "kubelet has sufficient PID available"], created),
        ("Ready", ["True", "KubeletReady", "kubelet is posting ready status"], created),
    ];
    let capacity = object! {
        "cpu": Quantity::of_milli(node.allocatable.cpu_milli).to_string(),
        "memory": Quantity::of_bytes(node.allocatable.memory).to_string(), "pods": POD_CAPACITY.to_string(),
        "hugepages-1Gi": "0", "hugepages-2Mi": "0",
    };
    let status = object! {
        "addresses": vec![
            object! {"type": "InternalIP", "address": node.ip().to_string()},
            object! {"type": "Hostname", "address": node.name.name()},
        ],
        "allocatable": capacity.clone(), "capacity": capacity,
        "conditions": conditions.into_iter().map(condition).collect::<Value>(),
        "daemonEndpoints": object! {"kubeletEndpoint": object! {"Port": 10250}},
        "nodeInfo": object! {
            "architecture": "amd64", "containerRuntimeVersion": "containerd://1.6.20", "kernelVersion": "simulated",
            "kubeletVersion": "v1.34.3", "operatingSystem": "linux", "osImage": "Rollout Lab",
        },
    };
    document.put("status", status);
}
