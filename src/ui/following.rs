//! Which of several workloads the timeline charts and the stage keeps in view.

use rollout_lab::cluster::scene::{Scene, WorkloadView};

pub fn key(workload: &WorkloadView) -> String {
    [&workload.namespace, "/", &workload.name].concat()
}

/// The first workload that has begun a rollout between two scenes. One that has only been made is not counted.
pub fn newly_rolling(before: &Scene, after: &Scene) -> Option<String> {
    let revision = |workload: &WorkloadView| workload.groups.iter().map(|group| group.revision).max().unwrap_or(0);
    let has_rolled = |(old, new): &(&WorkloadView, &WorkloadView)| {
        (1..revision(new)).contains(&revision(old)) && (&old.namespace, &old.name) == (&new.namespace, &new.name)
    };
    before.workloads.iter().zip(&after.workloads).find(has_rolled).map(|pair| key(pair.1))
}
