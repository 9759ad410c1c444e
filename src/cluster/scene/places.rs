//! Keeps pods where they stood in the scene before, so that none slides over when its neighbour leaves.

use super::{GroupView, Scene};
use crate::manifest::order::sort;

impl Scene {
    /// A StatefulSet's pods stay in the order of their ordinals, and a Job's in that of their starts.
    pub fn keeping_places(mut self, before: &Scene) -> Scene {
        for (workload, old) in self.workloads.iter_mut().zip(&before.workloads) {
            for group in workload.groups.iter_mut().filter(|group| matches!(group.kind, "ReplicaSet" | "")) {
                if let Some(old) = old.groups.iter().find(|old| old.name == group.name) {
                    keep_places(group, old);
                }
            }
        }
        self
    }
}

/// A new pod takes the first free place. Pods close up once they would fill less than half of their row.
fn keep_places(group: &mut GroupView, before: &GroupView) {
    let place_of = |name: &str| before.pods.iter().find(|old| old.name == name).map(|old| old.place);
    let kept: Vec<Option<usize>> = group.pods.iter().map(|pod| place_of(&pod.name)).collect();
    let mut free = (0..).filter(|place| !kept.contains(&Some(*place)));
    for (pod, kept) in group.pods.iter_mut().zip(&kept) {
        pod.place = kept.or_else(|| free.next()).unwrap_or_default();
    }
    sort(&mut group.pods, &|left, right| left.place.cmp(&right.place));
    if group.pods.last().is_some_and(|last| last.place >= 2 * group.pods.len()) {
        group.pods.iter_mut().enumerate().for_each(|(place, pod)| pod.place = place);
    }
}
