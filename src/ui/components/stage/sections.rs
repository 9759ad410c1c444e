//! Sorts the scene into sections: workloads, with the Services that join them.

use rollout_lab::cluster::scene::{Scene, ServiceView, WorkloadView};

/// With more pods than this, cards need a second row, so they are lower.
const MAX_TALL_CARDS: u32 = 7;
/// With more pods than this, a section draws them as small tiles.
const MAX_CARDS: u32 = 16;

#[derive(Default)]
pub struct Section<'a> {
    pub services: Vec<&'a ServiceView>,
    pub workloads: Vec<&'a WorkloadView>,
}

pub fn sections(scene: &Scene) -> Vec<Section<'_>> {
    // Each workload points to an earlier one that shares a Service with it, or to itself.
    let mut joined: Vec<usize> = (0..scene.workloads.len()).collect();
    for service in &scene.services {
        for pair in service.workloads.windows(2) {
            let (left, right) = (first_of(&joined, pair[0]), first_of(&joined, pair[1]));
            joined[left.max(right)] = left.min(right);
        }
    }
    let mut sections: Vec<Section> = joined.iter().map(|_| Section::default()).collect();
    for (index, workload) in scene.workloads.iter().enumerate() {
        sections[first_of(&joined, index)].workloads.push(workload);
    }
    for service in &scene.services {
        match service.workloads.first() {
            Some(index) => sections[first_of(&joined, *index)].services.push(service),
            None => sections.push(Section { services: vec![service], workloads: Vec::new() }),
        }
    }
    sections.retain(|section| !section.workloads.is_empty() || !section.services.is_empty());
    sections
}

fn first_of(joined: &[usize], mut index: usize) -> usize {
    while joined[index] != index {
        index = joined[index];
    }
    index
}

impl Section<'_> {
    pub fn key(&self) -> String {
        match self.workloads.first() {
            Some(workload) => workload_key(workload),
            None => [&self.services[0].namespace, "/", &self.services[0].name].concat(),
        }
    }

    /// The most pods that the section expects, so that its size and style hold still during a rollout.
    pub fn width_in_pods(&self) -> u32 {
        let expected = |workload: &&WorkloadView| {
            let present = workload.groups.iter().fold(0, |sum, group| sum + group.current);
            workload.rollout.as_ref().map_or(present, |rollout| rollout.ceiling.max(rollout.replicas))
        };
        self.workloads.iter().map(expected).fold(0, u32::saturating_add)
    }

    pub fn pod_style(&self) -> &'static str {
        match self.width_in_pods() {
            _ if self.is_dense() => "dense",
            0..=MAX_TALL_CARDS => "",
            _ => "stacked",
        }
    }

    pub fn is_dense(&self) -> bool {
        let groups = self.workloads.iter().flat_map(|workload| &workload.groups);
        self.width_in_pods() > MAX_CARDS
            || groups.fold(0, |sum, group| sum + group.current + group.terminating) > 2 * MAX_CARDS
    }
}

pub fn workload_key(workload: &WorkloadView) -> String {
    [workload.kind, "/", &workload.namespace, "/", &workload.name].concat()
}
