//! Nodes, with what the pods on them ask for.

use super::{LABELS, Page};
use crate::api::Quantity;
use crate::commands::kubectl::fields::fill;
use crate::commands::kubectl::pods::{condition, has_ended};
use crate::commands::kubectl::prelude::*;
use crate::commands::kubectl::text::pairs;

const RESOURCES: [&str; 5] = ["cpu", "memory", "ephemeral-storage", "hugepages-1Gi", "hugepages-2Mi"];

pub fn node(page: &mut Page, cluster: &Cluster, node: &Value) {
    let status = &node["status"];
    page.add(0, "Roles:\t{metadata.labels|node-roles?<none>}\n", node);
    page.add(0, LABELS, node);
    let scheduling = "CreationTimestamp:\t{metadata.creationTimestamp|date}\nTaints:\t{spec.taints|taints?<none>}\n\
        Unschedulable:\t{spec.unschedulable?false}\nLease:\n  HolderIdentity:\t{metadata.name}\n  AcquireTime:\t<unset>\n";
    page.add(0, scheduling, node);
    page.add(0, "  RenewTime:\t{lastHeartbeatTime|date}\nConditions:\n", condition(node, "Ready"));
    page.header(1, "Type\tStatus\tLastHeartbeatTime\tLastTransitionTime\tReason\tMessage");
    let row = "{type} \t{status} \t{lastHeartbeatTime|date} \t{lastTransitionTime|date} \t{reason} \t{message}\n";
    page.add_each(1, row, &status["conditions"]);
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
    let mut pods = cluster.list_on_node(node.at("metadata.name").text(), &Selector::default());
    pods.retain(|pod| !has_ended(pod));
    allocations(page, &status["allocatable"], &pods);
}

fn allocations(page: &mut Page, allocatable: &Value, pods: &[Value]) {
    let share = |pods: &[Value], resource: &str| {
        let whole = milli(&allocatable[resource]);
        let side = |side: &str| {
            let amount = pods.iter().fold(0u64, |sum, pod| sum.saturating_add(demand(&pod["spec"], side, resource)));
            format!(
                "{} ({}%)",
                amount_text(amount, resource),
                amount.saturating_mul(100).checked_div(whole).unwrap_or(0)
            )
        };
        format!("{}\t{}", side("requests"), side("limits"))
    };
    page.write(0, &format!("Non-terminated Pods:\t({} in total)\n", pods.len()));
    page.write(1, "Namespace\tName\t\tCPU Requests\tCPU Limits\tMemory Requests\tMemory Limits\tAge\n");
    page.write(1, "---------\t----\t\t------------\t----------\t---------------\t-------------\t---\n");
    for pod in pods.chunks(1) {
        let [name, age] =
            ["{namespace}\t{name}", "{creationTimestamp|age}"].map(|cell| fill(cell, &pod[0]["metadata"], page.now));
        page.write(1, &format!("{name}\t\t{}\t{}\t{age}\n", share(pod, "cpu"), share(pod, "memory")));
    }
    page.write(0, "Allocated resources:\n  (Total limits may be over 100 percent, i.e., overcommitted.)\n");
    page.header(1, "Resource\tRequests\tLimits");
    for resource in RESOURCES {
        page.write(1, &format!("{resource}\t{}\n", share(pods, resource)));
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
