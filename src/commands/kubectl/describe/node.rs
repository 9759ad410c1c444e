//! Nodes, with what the pods on them ask for.

use super::{LABELS, Page};
use crate::api::Quantity;
use crate::commands::kubectl::fields::fill;
use crate::commands::kubectl::filter::documents;
use crate::commands::kubectl::pods::has_ended;
use crate::commands::kubectl::prelude::*;
use crate::commands::kubectl::text::pairs;
use crate::manifest::order::sort;

const RESOURCES: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

/// The requests and the limits of each of `RESOURCES`, in thousandths.
type Demands = [[u64; 2]; 3];

pub struct Resident {
    node: String,
    /// The first and the last cells of its row.
    name: String,
    age: String,
    demands: Demands,
}

/// Every live pod in order of its node, listed once however many nodes are described.
#[derive(Default)]
pub struct Residents(Option<Vec<Resident>>);

impl Residents {
    pub fn on(&mut self, cluster: &Cluster, node: &str) -> &[Resident] {
        let pods = self.0.get_or_insert_with(|| {
            let mut pods = Vec::new();
            for pod in documents(cluster, kinds::POD, None, &Selector::default()).filter(|pod| !has_ended(pod)) {
                let cell = |template| fill(template, &pod, cluster.now());
                pods.push(Resident {
                    node: cell("{spec.nodeName}"),
                    name: cell("{metadata.namespace}\t{metadata.name}"),
                    age: cell("{metadata.creationTimestamp|age}"),
                    demands: RESOURCES
                        .map(|resource| ["requests", "limits"].map(|side| demand(&pod["spec"], side, resource))),
                });
            }
            sort(&mut pods, &|left, right| left.node.cmp(&right.node));
            pods
        });
        &pods[pods.partition_point(|pod| *pod.node < *node)..pods.partition_point(|pod| *pod.node <= *node)]
    }
}

pub fn node(page: &mut Page, node: &Value, pods: &[Resident]) {
    let status = &node["status"];
    page.add(0, "Roles:\t{metadata.labels|node-roles?<none>}\n", node);
    page.add(0, LABELS, node);
    let scheduling = "CreationTimestamp:\t{metadata.creationTimestamp|date}\nTaints:\t{spec.taints|taints?<none>}\n\
        Unschedulable:\t{spec.unschedulable?false}\nConditions:\n";
    page.add(0, scheduling, node);
    page.header(1, "Type\tStatus\tLastHeartbeatTime\tLastTransitionTime\tReason\tMessage");
    let condition = "{type} \t{status} \t{lastHeartbeatTime|date} \t{lastTransitionTime|date} \t{reason} \t{message}\n";
    page.add_each(1, condition, &status["conditions"]);
    page.write(0, "Addresses:\n");
    page.add_each(1, "{type}:\t{address}\n", &status["addresses"]);
    for (title, key) in [("Capacity", "capacity"), ("Allocatable", "allocatable")] {
        page.heading(0, title, &status[key]);
        page.write(1, &(pairs(&status[key], ":\t", "\n") + "\n"));
    }
    let system = "System Info:\n?  Kernel Version:\t{kernelVersion}\n?  OS Image:\t{osImage}\n\
        ?  Operating System:\t{operatingSystem}\n?  Architecture:\t{architecture}\n\
        ?  Container Runtime Version:\t{containerRuntimeVersion}\n  Kubelet Version:\t{kubeletVersion}\n";
    page.add(0, system, &status["nodeInfo"]);
    page.add(0, "?PodCIDR:\t{podCIDR}\n?PodCIDRs:\t{podCIDRs.*}\n", &node["spec"]);
    allocations(page, &status["allocatable"], pods);
}

fn allocations(page: &mut Page, allocatable: &Value, pods: &[Resident]) {
    let share = |pods: &[Resident], index: usize| {
        let whole = milli(&allocatable[RESOURCES[index]]).max(1);
        let side = |side: usize| {
            let amount = pods.iter().fold(0u64, |sum, pod| sum.saturating_add(pod.demands[index][side]));
            format!("{} ({}%)", amount_text(amount, RESOURCES[index]), amount.saturating_mul(100) / whole)
        };
        format!("{}\t{}", side(0), side(1))
    };
    page.write(0, &format!("Non-terminated Pods:\t({} in total)\n", pods.len()));
    page.write(1, "Namespace\tName\t\tCPU Requests\tCPU Limits\tMemory Requests\tMemory Limits\tAge\n");
    page.write(1, "---------\t----\t\t------------\t----------\t---------------\t-------------\t---\n");
    for pod in pods.chunks(1) {
        page.write(1, &format!("{}\t\t{}\t{}\t{}\n", pod[0].name, share(pod, 0), share(pod, 1), pod[0].age));
    }
    page.write(0, "Allocated resources:\n  (Total limits may be over 100 percent, i.e., overcommitted.)\n");
    page.header(1, "Resource\tRequests\tLimits");
    for (index, resource) in RESOURCES.iter().enumerate() {
        page.write(1, &format!("{resource}\t{}\n", share(pods, index)));
    }
}

pub fn milli(quantity: &Value) -> u64 {
    Quantity::parse(quantity.text()).map_or(0, |quantity| u64::try_from(quantity.milli()).unwrap_or(u64::MAX))
}

/// Containers and sidecars run together; each plain init container runs beside only the sidecars before it.
fn demand(spec: &Value, side: &str, resource: &str) -> u64 {
    let amount = |container: &Value| milli(&container["resources"][side][resource]);
    let (mut running, mut peak) = (0u64, 0);
    for init in spec["initContainers"].items() {
        let with_it = running.saturating_add(amount(init));
        peak = with_it.max(peak);
        if init["restartPolicy"] == "Always" {
            running = with_it;
        }
    }
    spec["containers"].items().iter().fold(running, |sum, main| sum.saturating_add(amount(main))).max(peak)
}

fn amount_text(milli: u64, resource: &str) -> String {
    if !milli.is_multiple_of(1000) {
        return format!("{milli}m");
    }
    let mut amount = milli / 1000;
    let mut suffix = "";
    for larger in ["Ki", "Mi", "Gi", "Ti"] {
        if resource == "cpu" || amount == 0 || !amount.is_multiple_of(1024) {
            break;
        }
        (amount, suffix) = (amount / 1024, larger);
    }
    format!("{amount}{suffix}")
}
