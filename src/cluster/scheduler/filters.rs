//! Whether a pod fits on a node.

use std::rc::Rc;

use crate::api::model::{PodRule, PodSpec, PodTerm, Resources, Taint};
use crate::cluster::store::{Id, Name, pair};
use crate::cluster::{Cluster, chance};

/// In the order of the scheduler's filters.
#[derive(Clone, Copy, PartialEq)]
pub enum Objection {
    Cordoned,
    Taint,
    NodeAffinity,
    HostPort,
    PodCount,
    Cpu,
    Memory,
    Device,
    ExclusiveClaim,
    Volume,
    NoVolume,
    NoTopologyLabel,
    Skew,
    PodAffinity,
    AntiAffinity,
    OthersAntiAffinity,
    /// It asks for more than the empty node has.
    TooLarge,
}

#[derive(Clone, Copy, PartialEq, Default)]
pub struct Objections(u32);

impl Objections {
    pub const ALL: Objections = Objections(u32::MAX);

    pub const fn of(list: &[Objection]) -> Objections {
        match list {
            [] => Objections(0),
            [first, rest @ ..] => Objections(1 << *first as u32 | Objections::of(rest).0),
        }
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn has(self, objection: Objection) -> bool {
        self.meets(objection.into())
    }

    pub fn meets(self, other: Objections) -> bool {
        self.0 & other.0 != 0
    }

    pub fn add(&mut self, other: Objections) {
        self.0 |= other.0;
    }

    fn add_if(&mut self, applies: bool, objection: Objection) {
        self.0 |= u32::from(applies) << objection as u32;
    }
}

impl From<Objection> for Objections {
    fn from(objection: Objection) -> Objections {
        Objections(1 << objection as u32)
    }
}

/// A pod in search of a node, with what need not be worked out again for each.
pub struct Applicant {
    pub pod: Id,
    pub spec: Rc<PodSpec>,
    /// For each of its pod terms: the tally, and whether the pod itself would count in it.
    tallies: Vec<(Id, bool)>,
    /// The tallies of other pods' anti-affinity that select it.
    avoided_by: Vec<Id>,
    name: Name,
    /// A hash of those tallies.
    company: u64,
}

impl Applicant {
    /// Pods of one class fit on the same nodes.
    pub fn class(&self) -> u64 {
        chance::hash(&[self.name.namespace(), &self.spec.placement.likeness]) ^ chance::mix(self.company)
    }

    pub fn terms(&self) -> impl Iterator<Item = (&PodTerm, Id, bool)> {
        self.spec.placement.pod_terms.iter().zip(&self.tallies).map(|(term, tally)| (term, tally.0, tally.1))
    }

    pub fn has_preferences(&self) -> bool {
        let placement = &self.spec.placement;
        let is_preference = |term: &PodTerm| matches!(term.rule, PodRule::Prefer(_));
        !placement.node_preferences.is_empty() || placement.pod_terms.iter().any(is_preference)
    }
}

impl Cluster {
    pub(super) fn applicant(&mut self, pod: Id) -> Applicant {
        let spec = self.pods[pod].spec.clone();
        let own: Vec<Id> = (0..spec.placement.pod_terms.len()).map(|term| self.tally_for(pod, term)).collect();
        let mut selecting = self.tallies_selecting(pod);
        let tallies: Vec<_> = own.into_iter().map(|tally| (tally, selecting.contains(&tally))).collect();
        selecting.retain(|&tally| self.tally(tally).is_held());
        let mut company = 0;
        for (tally, counts_itself) in tallies.iter().copied().chain(selecting.iter().map(|&tally| (tally, true))) {
            company = chance::mix(company ^ self.tally(tally).key) ^ u64::from(counts_itself);
        }
        Applicant { pod, spec, tallies, avoided_by: selecting, name: self.store[pod].name.clone(), company }
    }

    /// Whether the pod's nodeSelector and required node affinity allow the node.
    pub(in crate::cluster) fn node_suits(&self, pod: &PodSpec, node: Id) -> bool {
        let node = &self.nodes[node];
        pod.placement.selects(node.name.name(), &node.content.labels)
    }

    /// Whether the node has a taint of this effect that the pod does not tolerate.
    pub(in crate::cluster) fn untolerated(&self, pod: &PodSpec, node: Id, effect: &str) -> bool {
        self.nodes[node].taints.iter().any(|taint| taint.effect == effect && pod.placement.tolerance(taint).is_none())
    }

    pub(in crate::cluster) fn repelling_taint(&self, pod: &PodSpec, node: Id) -> Option<&Taint> {
        let repels = |taint: &&Taint| taint.effect != "PreferNoSchedule" && pod.placement.tolerance(taint).is_none();
        self.nodes[node].taints.iter().find(repels)
    }

    /// Those of the first filter that has any.
    pub(super) fn objections(&self, applicant: &Applicant, node: Id) -> Objections {
        let spec = &*applicant.spec;
        if self.nodes[node].cordon.as_ref().is_some_and(|taint| spec.placement.tolerance(taint).is_none()) {
            return Objection::Cordoned.into();
        }
        if self.repelling_taint(spec, node).is_some() {
            return Objection::Taint.into();
        }
        let objections = self.own_objections(applicant.pod, spec, node);
        if !objections.is_empty() {
            return objections;
        }
        let of_volumes = self.volume_objection(applicant.pod, node);
        of_volumes.or_else(|| self.objection_of_neighbours(applicant, node)).map_or(objections, Objections::from)
    }

    /// What a kubelet, too, checks before it takes a pod.
    fn own_objections(&self, pod: Id, spec: &PodSpec, id: Id) -> Objections {
        if !self.node_suits(spec, id) {
            return Objection::NodeAffinity.into();
        }
        if spec.placement.host_ports.iter().any(|&port| self.scheduler.ports.first(pair(id, port)).is_some()) {
            return Objection::HostPort.into();
        }
        let node = &self.nodes[id];
        let (mut pods, mut taken) = (node.pods, node.requested);
        for other in self.scheduler.nominated.get(id.into()).filter(|&other| other != pod) {
            let other = &self.pods[other].spec;
            if other.placement.priority >= spec.placement.priority {
                (pods, taken) = (pods + 1, taken.plus(other.requests, 1));
            }
        }
        let (Resources { cpu_milli, memory }, room) = (spec.requests, node.allocatable);
        let needs_device = !spec.placement.devices.is_empty();
        let mut objections = Objections::default();
        objections.add_if(pods >= crate::cluster::nodes::POD_CAPACITY, Objection::PodCount);
        objections.add_if(cpu_milli > room.cpu_milli.saturating_sub(taken.cpu_milli), Objection::Cpu);
        objections.add_if(memory > room.memory.saturating_sub(taken.memory), Objection::Memory);
        objections.add_if(needs_device, Objection::Device);
        objections.add_if(needs_device || cpu_milli > room.cpu_milli || memory > room.memory, Objection::TooLarge);
        objections
    }

    fn objection_of_neighbours(&self, applicant: &Applicant, node: Id) -> Option<Objection> {
        let node = &self.nodes[node];
        for (term, tally, counts_itself) in applicant.terms() {
            let tally = self.tally(tally);
            let objection = match (term.rule, tally.selected_beside(node)) {
                (PodRule::Spread { is_required: true, .. }, None) => Objection::NoTopologyLabel,
                (PodRule::Spread { is_required: true, max_skew }, Some(count))
                    if count + u32::from(counts_itself) > tally.fewest() + max_skew =>
                {
                    Objection::Skew
                }
                // The first of a group that wants to be together may go anywhere.
                (PodRule::Join, Some(0)) if counts_itself && tally.selected == 0 => continue,
                (PodRule::Join, None | Some(0)) => Objection::PodAffinity,
                (PodRule::Avoid, Some(1..)) => Objection::AntiAffinity,
                _ => continue,
            };
            return Some(objection);
        }
        let is_avoided = applicant.avoided_by.iter().any(|&tally| self.tally(tally).is_held_beside(node));
        is_avoided.then_some(Objection::OthersAntiAffinity)
    }

    /// The reason and the message with which a kubelet turns a pod away.
    pub(super) fn kubelet_refusal(&self, pod: Id, id: Id) -> Option<(&'static str, String)> {
        let (spec, node) = (&self.pods[pod].spec, &self.nodes[id]);
        let lack = |name: &str, amount: fn(&Resources) -> u64| {
            let [asked, used, capacity] = [&spec.requests, &node.requested, &node.allocatable].map(amount);
            format!("Node didn't have enough resource: {name}, requested: {asked}, used: {used}, capacity: {capacity}")
        };
        let failed = |filter: &str, objection: Objection| format!("Predicate {filter} failed: {}", objection.words());
        Some(match self.own_objections(pod, spec, id) {
            found if found.has(Objection::PodCount) => {
                let pods = node.pods;
                (
                    "OutOfpods",
                    format!("Node didn't have enough resource: pods, requested: 1, used: {pods}, capacity: {pods}"),
                )
            }
            found if found.has(Objection::Cpu) => ("OutOfcpu", lack("cpu", |amounts| amounts.cpu_milli)),
            found if found.has(Objection::Memory) => ("OutOfmemory", lack("memory", |amounts| amounts.memory)),
            found if found.has(Objection::NodeAffinity) => {
                ("NodeAffinity", failed("NodeAffinity", Objection::NodeAffinity))
            }
            found if found.has(Objection::HostPort) => ("NodePorts", failed("NodePorts", Objection::HostPort)),
            _ => return None,
        })
    }
}
