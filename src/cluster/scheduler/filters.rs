//! Whether a pod fits on a node, and the scheduler's words when it fits on none.

use serde_json::Value;

use crate::api::model::PodSpec;
use crate::cluster::Cluster;
use crate::cluster::nodes::{ALLOCATABLE, POD_CAPACITY};
use crate::cluster::store::Id;
use crate::manifest::json::Json;
use crate::manifest::order;

/// The first three rule a node out whatever runs on it, and only the first of those that applies is reported.
const OBJECTIONS: [&str; 6] = [
    "node(s) were unschedulable",
    "node(s) had untolerated taint(s)",
    "node(s) didn't match Pod's node affinity/selector",
    "Too many pods",
    "Insufficient cpu",
    "Insufficient memory",
];
const LASTING: u8 = 0b111;

impl Cluster {
    /// A bit for each of `OBJECTIONS`.
    pub(super) fn objections(&self, pod: &PodSpec, id: Id) -> u8 {
        let (object, node) = (&self.store[id], &self.nodes[id]);
        let repels = |taint: &Value| taint["effect"] != "PreferNoSchedule" && !is_tolerated(taint, pod);
        let applies = [
            object.spec()["unschedulable"].is_true(),
            object.spec()["taints"].items().iter().any(repels),
            !pod.node_selector.matches(&object.content.labels),
            node.pods >= POD_CAPACITY,
            pod.requests.cpu_milli > ALLOCATABLE.cpu_milli.saturating_sub(node.requested.cpu_milli),
            pod.requests.memory > ALLOCATABLE.memory.saturating_sub(node.requested.memory),
        ];
        let bits = applies.iter().rev().fold(0_u8, |bits, &applies| bits << 1 | u8::from(applies));
        if bits & LASTING == 0 { bits } else { 1 << bits.trailing_zeros() }
    }

    pub(super) fn refusal(&self, pod: &PodSpec, nodes: &mut dyn Iterator<Item = Id>) -> String {
        let is_oversized = pod.requests.cpu_milli > ALLOCATABLE.cpu_milli || pod.requests.memory > ALLOCATABLE.memory;
        let (mut counts, mut total, mut hopeless) = ([0; OBJECTIONS.len()], 0, 0);
        for bits in nodes.map(|node| self.objections(pod, node)) {
            total += 1;
            hopeless += u32::from(bits & LASTING != 0 || is_oversized);
            counts.iter_mut().enumerate().for_each(|(place, count)| *count += u32::from(bits >> place & 1));
        }
        if total == 0 {
            return "no nodes available to schedule pods".to_owned();
        }
        let preemption = ["No preemption victims found for incoming pod", "Preemption is not helpful for scheduling"];
        format!(
            "{} no new claims to deallocate, preemption: {}",
            tally(total, &counts, &OBJECTIONS),
            tally(total, &[total - hopeless, hopeless], &preemption)
        )
    }
}

fn tally(total: u32, counts: &[u32], words: &[&str]) -> String {
    let counted = counts.iter().zip(words).filter(|counted| *counted.0 > 0);
    let mut parts: Vec<String> = counted.map(|(count, words)| format!("{count} {words}")).collect();
    order::sort(&mut parts, &String::cmp);
    format!("0/{total} nodes are available: {}.", parts.join(", "))
}

fn is_tolerated(taint: &Value, pod: &PodSpec) -> bool {
    pod.written["tolerations"].items().iter().any(|toleration| {
        let covers = |field: &str| ["", taint[field].text()].contains(&toleration[field].text());
        covers("key")
            && covers("effect")
            && (toleration["operator"] == "Exists" || toleration["value"] == taint["value"])
    })
}
