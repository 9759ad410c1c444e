//! Which of several workloads the timeline charts and the stage keeps in view.

use rollout_lab::cluster::scene::WorkloadView;

pub fn key(workload: &WorkloadView) -> String {
    [&workload.namespace, "/", &workload.name].concat()
}
