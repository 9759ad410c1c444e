//! The scheduler's words when a pod fits nowhere.

use std::rc::Rc;

use super::filters::Objection::{self, *};
use super::filters::Objections;
use crate::api::model::Placement;
use crate::cluster::store::Id;
use crate::manifest::order;

const WORDS: [(Objection, &str); 16] = [
    (Cordoned, "node(s) were unschedulable"),
    (Taint, "node(s) had untolerated taint(s)"),
    (NodeAffinity, "node(s) didn't match Pod's node affinity/selector"),
    (HostPort, "node(s) didn't have free ports for the requested pod ports"),
    (PodCount, "Too many pods"),
    (Cpu, "Insufficient cpu"),
    (Memory, "Insufficient memory"),
    (Device, "Insufficient "),
    (
        ExclusiveClaim,
        "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod",
    ),
    (Volume, "node(s) didn't match PersistentVolume's node affinity"),
    (NoVolume, "node(s) didn't find available persistent volumes to bind"),
    (NoTopologyLabel, "node(s) didn't match pod topology spread constraints (missing required label)"),
    (Skew, "node(s) didn't match pod topology spread constraints"),
    (PodAffinity, "node(s) didn't match pod affinity rules"),
    (AntiAffinity, "node(s) didn't match pod anti-affinity rules"),
    (OthersAntiAffinity, "node(s) didn't satisfy existing pods anti-affinity rules"),
];

/// No pod's removal would answer these.
const LASTING: Objections =
    Objections::of(&[Cordoned, Taint, NodeAffinity, Volume, NoVolume, NoTopologyLabel, PodAffinity, TooLarge]);

#[derive(Clone)]
pub struct Refusal {
    pub message: Rc<str>,
    pub objections: Objections,
}

/// How many nodes had each objection.
#[derive(Default)]
pub struct Census {
    pub total: usize,
    pub objections: Objections,
    /// The nodes where taking pods away could help.
    pub crowded: Vec<Id>,
    counts: [u16; WORDS.len()],
    remarks: Vec<(usize, &'static str)>,
}

impl Objection {
    pub fn words(self) -> &'static str {
        WORDS.get(self as usize).map_or("", |entry| entry.1)
    }
}

impl Census {
    /// Tells whether the node fits.
    pub fn add(&mut self, node: Id, objections: Objections) -> bool {
        if objections.is_empty() {
            return true;
        }
        self.total += 1;
        self.objections.add(objections);
        self.crowded.extend((!objections.meets(LASTING)).then_some(node));
        for (count, (objection, _)) in self.counts.iter_mut().zip(WORDS) {
            *count += u16::from(objections.has(objection));
        }
        false
    }

    /// Nodes that were not looked at, because the pod's affinity names another.
    pub fn add_unnamed(&mut self, count: usize) {
        self.remark(count, "node(s) didn't satisfy plugin(s) [NodeAffinity]");
        self.objections.add(NodeAffinity.into());
    }

    pub fn remark(&mut self, count: usize, words: &'static str) {
        self.total += count;
        self.remarks.push((count, words));
    }

    pub fn sentence(&self, placement: &Placement) -> String {
        let counted = self.counts.iter().zip(WORDS).map(|(count, entry)| (usize::from(*count), entry.1));
        let mut parts = Vec::new();
        for (count, words) in counted.chain(self.remarks.iter().copied()).filter(|counted| counted.0 > 0) {
            match words == Device.words() {
                true => parts.extend(placement.devices.iter().map(|device| format!("{count} {words}{device}"))),
                false => parts.push(format!("{count} {words}")),
            }
        }
        order::sort(&mut parts, &String::cmp);
        format!("0/{} nodes are available: {}.", self.total, parts.join(", "))
    }
}

/// The first sentence of a refusal, without its full stop.
pub fn without_preemption(message: &str) -> &str {
    message.split(". ").next().unwrap_or_default().trim_end_matches('.')
}
