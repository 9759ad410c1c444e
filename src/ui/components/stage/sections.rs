//! Sorts the scene into sections: workloads, with the Services and routes that join them.

use rollout_lab::cluster::scene::{GroupView, RouteView, Scene, ServiceView, WorkloadView};
use rollout_lab::manifest::order::sort;

use crate::state::Selection;

/// With more pods than this, cards need a second row, so they are lower.
const MAX_TALL_CARDS: u32 = 7;
/// With more pods than this, a section draws them as small tiles.
const MAX_CARDS: u32 = 16;

#[derive(Default)]
pub struct Section<'a> {
    pub routes: Vec<&'a RouteView>,
    pub services: Vec<&'a ServiceView>,
    pub workloads: Vec<&'a WorkloadView>,
    /// Drawn in two lines, to leave room for the others.
    pub is_folded: bool,
}

pub fn sections(scene: &Scene) -> Vec<Section<'_>> {
    let Scene { workloads, services, routes, .. } = scene;
    // Workloads, Services and routes in one list. Each points to an earlier one of its section, or to itself.
    let (first_service, first_route) = (workloads.len(), workloads.len() + services.len());
    let mut joined: Vec<usize> = (0..first_route + routes.len()).collect();
    let mut join = |left, right| {
        let (left, right) = (first_of(&joined, left), first_of(&joined, right));
        joined[left.max(right)] = left.min(right);
    };
    let mut is_served = vec![false; workloads.len()];
    for (index, service) in services.iter().enumerate() {
        for &workload in &service.workloads {
            join(workload, first_service + index);
            is_served[workload] = true;
        }
    }
    for (index, route) in routes.iter().enumerate() {
        let places = route.rules.iter().flat_map(|rule| &rule.backends).filter_map(|backend| backend.place);
        places.for_each(|service| join(first_service + service, first_route + index));
    }
    for index in 1..workloads.len() {
        if is_served[index - 1] != is_served[index] && are_rivals(&workloads[index - 1], &workloads[index]) {
            join(index - 1, index);
        }
    }
    let mut sections: Vec<Section> = joined.iter().map(|_| Section::default()).collect();
    for index in 0..joined.len() {
        let section = &mut sections[first_of(&joined, index)];
        match index {
            _ if index < first_service => section.workloads.push(&workloads[index]),
            _ if index < first_route => section.services.push(&services[index - first_service]),
            _ => section.routes.push(&routes[index - first_route]),
        }
    }
    sections.retain(|section| section.workloads.len() + section.services.len() + section.routes.len() > 0);
    for section in &mut sections {
        sort(&mut section.services, &|left, right| left.workloads.first().cmp(&right.workloads.first()));
    }
    sections
}

/// Two tags of one image, as blue and green are. They stay together, so that a switch moves only the wires.
fn are_rivals(left: &WorkloadView, right: &WorkloadView) -> bool {
    let images = [left, right].map(|workload| workload.groups.last().and_then(|group| group.images.rsplit_once(':')));
    left.namespace == right.namespace
        && matches!(images, [Some(one), Some(other)] if one.0 == other.0 && one.1 != other.1)
}

fn first_of(joined: &[usize], mut index: usize) -> usize {
    while joined[index] != index {
        index = joined[index];
    }
    index
}

impl Section<'_> {
    /// Whether the object is drawn here.
    pub fn shows(&self, Selection { kind, namespace, name }: &Selection) -> bool {
        let is_in_group = |group: &GroupView| group.name == *name || group.pods.iter().any(|pod| pod.name == *name);
        let is_in = |workload: &&WorkloadView| workload.name == *name || workload.groups.iter().any(is_in_group);
        match kind.as_str() {
            "service" => self.services.iter().any(|service| service.namespace == *namespace && service.name == *name),
            _ => self.workloads.iter().any(|workload| workload.namespace == *namespace && is_in(workload)),
        }
    }

    /// Routes need their wires, and a crowd its drawing.
    pub fn can_fold(&self) -> bool {
        let mut groups = self.workloads.iter().flat_map(|workload| &workload.groups);
        self.routes.is_empty() && groups.all(|group| group.crowd.is_empty())
    }

    pub fn key(&self) -> String {
        match (self.workloads.first(), self.services.first()) {
            (Some(workload), _) => workload_key(workload),
            (None, Some(service)) => [&service.namespace, "/", &service.name].concat(),
            (None, None) => [self.routes[0].kind, "/", &self.routes[0].namespace, "/", &self.routes[0].name].concat(),
        }
    }

    /// The most pods that the section expects, so that its size and style hold still during a rollout.
    pub fn width_in_pods(&self) -> u32 {
        let expected = |workload: &&WorkloadView| {
            // A Job's finished pods stay on its card.
            let shown = |group: &GroupView| if group.kind == "Job" { group.pods.len() as u32 } else { group.current };
            let present = workload.groups.iter().map(shown).sum();
            workload.rollout.as_ref().map_or(present, |rollout| rollout.ceiling.max(rollout.replicas))
        };
        self.workloads.iter().map(expected).fold(0, u32::saturating_add)
    }

    pub fn pod_style(&self) -> &'static str {
        match self.width_in_pods() {
            _ if self.is_folded => "dense folded",
            _ if self.is_dense() => "dense",
            0..=MAX_TALL_CARDS => "",
            _ => "stacked",
        }
    }

    pub fn is_dense(&self) -> bool {
        let groups = self.workloads.iter().flat_map(|workload| &workload.groups);
        self.is_folded
            || self.width_in_pods() > MAX_CARDS
            || groups.fold(0, |sum, group| sum + group.current + group.terminating) > 2 * MAX_CARDS
    }
}

pub fn workload_key(workload: &WorkloadView) -> String {
    [workload.kind, "/", &workload.namespace, "/", &workload.name].concat()
}
