//! Why a pod is not ready, or not gone.

use super::Inquiry;
use crate::cluster::kubelet::{ContainerId, Hook};
use crate::cluster::pods::Phase;
use crate::cluster::store::Id;
use crate::manifest::json::Json;

impl Inquiry<'_> {
    /// Whether waiting will not help it, even if it happens to be ready just now.
    pub(super) fn is_troubled(&self, pod: Id) -> bool {
        self.cluster.pods.has(pod) && self.troubled_container(pod).is_some()
    }

    fn troubled_container(&self, pod: Id) -> Option<ContainerId> {
        let cluster = self.cluster;
        let is_staying = cluster.store[pod].deletion.is_none();
        cluster
            .containers_of(pod)
            .find(|&id| is_staying && (cluster.container(id).blocked.is_some() || self.keeps_ending(id)))
    }

    pub(super) fn pod(&mut self, id: Id) {
        let cluster = self.cluster;
        let pod = &cluster.pods[id];
        let unready = || cluster.containers_of(id).find(|&container| !cluster.container(container).reported.is_ready);
        if self.placement(id) {
            return;
        }
        if cluster.store[id].deletion.is_some() {
            self.terminating(id);
        } else if self.claims_of_pod(id) {
        } else if let Some(message) = &pod.unschedulable {
            self.unschedulable(id, message);
        } else if pod.phase == Phase::Succeeded {
            self.say(id, "has done its work and exited.", &[]);
        } else if pod.failure.as_ref().is_some_and(|failure| failure.0 == "DeadlineExceeded") {
            self.say(id, "ran for longer than it was allowed to.", &[]);
            self.advise_template(id, "activeDeadlineSeconds", "allow more time.", &[]);
        } else if let Some(message) = pod.worker.mount_failure.as_ref().filter(|_| pod.ip.is_none()) {
            self.say(id, "cannot start until its volumes are there: {}", &[message]);
            self.advise_template(
                id,
                &format!("volumes[{}]", pod.volumes.len()),
                "create what it names, or name something that exists.",
                &[],
            );
        } else if let Some(container) = self.troubled_container(id).or_else(unready) {
            self.container(container);
        } else if let Some(gate) = pod.spec.readiness_gates().first().filter(|_| pod.started.is_some()) {
            self.say(
                id,
                "waits for the condition {}, which no controller here sets.",
                &[&gate["conditionType"].text()],
            );
            self.advise_template(id, "readinessGates", "remove the gate.", &[]);
        } else if pod.started.is_none() {
            self.say(id, "has not reached a node yet.", &[]);
        } else {
            self.say(id, "is Ready.", &[]);
        }
    }

    fn terminating(&mut self, id: Id) {
        let cluster = self.cluster;
        let stopping = cluster.containers_of(id).find_map(|id| Some((id, cluster.container(id).live()?)));
        match (
            stopping.and_then(|(container, run)| Some((container, run.hook, run.stopping?))),
            cluster.store[id].finalizers(),
        ) {
            (Some((container, Some(Hook::PreStop), _)), _) => {
                self.say(id, "is terminating, and its preStop hook is still running.", &[]);
                self.advise_container(container, "lifecycle.preStop", "shorten it, or wait.", &[]);
            }
            (Some((_, _, stopping)), _) => {
                self.say(
                    id,
                    "has had SIGTERM and has not exited. SIGKILL comes in {} s.",
                    &[&self.seconds_until(stopping.deadline)],
                );
                self.advise_template(
                    id,
                    "terminationGracePeriodSeconds",
                    "lower it, or have the app exit on SIGTERM.",
                    &[],
                );
            }
            (None, [finalizer, ..]) => {
                self.say(id, "is held back by the finalizer {}.", &[&finalizer.text()]);
                self.advise(id, "metadata.finalizers", "remove it.", &[]);
            }
            (None, []) => self.say(id, "is terminating, and will be gone in a moment.", &[]),
        }
    }
}
