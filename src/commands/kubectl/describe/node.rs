//! Nodes, with what the pods on them ask for.

use super::{LABELS, Page};
use crate::api::Quantity;
use crate::api::model::PodSpec;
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
    let specs: Vec<PodSpec> = pods.iter().map(|pod| PodSpec::read(&pod["spec"])).collect();
    let share = |specs: &[PodSpec], resource: &str| {
        let side = |side: &str| {
            let amount = specs.iter().fold(Quantity::default(), |sum, spec| sum.plus(spec.demand(side, resource), 1));
            let percent = amount.milli().saturating_mul(100).checked_div(Quantity::of(&allocatable[resource]).milli());
            format!("{amount} ({}%)", percent.unwrap_or_default())
        };
        format!("{}\t{}", side("requests"), side("limits"))
    };
    page.write(0, &format!("Non-terminated Pods:\t({} in total)\n", pods.len()));
    page.write(1, "Namespace\tName\t\tCPU Requests\tCPU Limits\tMemory Requests\tMemory Limits\tAge\n");
    page.write(1, "---------\t----\t\t------------\t----------\t---------------\t-------------\t---\n");
    for (pod, spec) in pods.iter().zip(specs.chunks(1)) {
        let [name, age] =
            ["{namespace}\t{name}", "{creationTimestamp|age}"].map(|cell| fill(cell, &pod["metadata"], page.now));
        page.write(1, &format!("{name}\t\t{}\t{}\t{age}\n", share(spec, "cpu"), share(spec, "memory")));
    }
    page.write(0, "Allocated resources:\n  (Total limits may be over 100 percent, i.e., overcommitted.)\n");
    page.header(1, "Resource\tRequests\tLimits");
    for resource in RESOURCES {
        page.write(1, &format!("{resource}\t{}\n", share(&specs, resource)));
    }
}
