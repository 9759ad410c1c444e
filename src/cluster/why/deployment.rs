//! Why a Deployment or a ReplicaSet is as it is.

use super::Inquiry;
use crate::cluster::controllers::Progress;
use crate::cluster::reasons::Waiting;
use crate::cluster::store::Id;
use crate::cluster::traffic::Loss;
use crate::manifest::time::{SECOND, Time};
use crate::words::sentence;

impl Inquiry<'_> {
    pub(super) fn deployment(&mut self, id: Id) {
        let cluster = self.cluster;
        let (deployment, sets) = (&cluster.deployments[id], cluster.sets_of(id));
        let new =
            sets.iter().copied().find(|&set| cluster.replica_sets[set].revision.fingerprint == deployment.fingerprint);
        if deployment.status.is(Progress::DeadlineExceeded) {
            let deadline = deployment.spec.progress_deadline.unwrap_or_default() / SECOND;
            self.say(
                id,
                "has made no progress for {} s, its deadline. Nothing is rolled back by itself.",
                &[&deadline],
            );
        }
        match deployment.waiting {
            Some(Waiting::Paused) => {
                self.say(id, "is paused, so a change to its template starts no rollout.", &[]);
                return self.advise(id, "spec.paused", "kubectl rollout resume {}", &[&self.title(id)]);
            }
            Some(Waiting::Asleep) => {
                self.say(id, "uses Recreate, whose controller does not notice that the old pods are gone while a new one exists.", &[]);
                return self.advise(id, "metadata.annotations", "any change to the Deployment wakes the controller.", &[]);
            }
            Some(Waiting::OldPods) => {
                self.say(id, "uses Recreate, which starts no new pod while an old one remains.", &[]);
                let mut old_pods = sets.iter().filter(|&&set| Some(set) != new).flat_map(|&set| cluster.store.dependents(set));
                return old_pods.find(|&pod| cluster.pods.has(pod)).into_iter().for_each(|pod| self.pod(pod));
            }
            Some(Waiting::NewPods { available, floor, total, ceiling, .. }) => self.say(
                id,
                "cannot go on until a new pod is available: it has {} available against a floor of {}, and {} in all against a ceiling of {}.",
                &[&available, &floor, &total, &ceiling],
            ),
            Some(Waiting::LastPods { available, replicas }) => self.say(id, "has {} of {} pods available.", &[&available, &replicas]),
            None if new.is_none() => return self.say(id, "has not been seen by its controller yet.", &[]),
            None => return self.complete_deployment(id, new),
        }
        new.into_iter().for_each(|new| self.replica_set(new));
    }

    /// Kubernetes is content, but the pods may still be restarting or failing requests.
    fn complete_deployment(&mut self, id: Id, new: Option<Id>) {
        let cluster = self.cluster;
        self.say(
            id,
            "has rolled out, and all {} of its pods are available.",
            &[&cluster.deployments[id].spec.replicas],
        );
        let pods = || new.into_iter().flat_map(|new| cluster.store.dependents(new));
        if let Some(pod) = pods().find(|&pod| cluster.pods.has(pod) && cluster.is_cut_off(pod)) {
            self.chain.steps.clear();
            self.say(id, "has all its pods available, and yet one cannot be reached.", &[]);
            return self.pod(pod);
        }
        if let Some(pod) = pods().find(|&pod| self.is_troubled(pod)) {
            self.chain.steps.clear();
            self.say(id, "looks rolled out, but its pods do not stay up.", &[]);
            return self.pod(pod);
        }
        let lost = cluster.records.of.get(id).map(|record| record.rollout.requests.lost).unwrap_or_default();
        let worst =
            Loss::ALL.into_iter().filter(|&loss| lost[loss as usize] > 0).max_by_key(|&loss| lost[loss as usize]);
        if let Some((loss, pod)) = worst.zip(pods().next()) {
            self.chain.steps.clear();
            self.say(
                id,
                "has rolled out, but {} requests have failed since it began, most as \"{}\".",
                &[&lost.iter().sum::<u64>(), &sentence(loss.words(), &[])],
            );
            self.remedy_loss(id, pod, loss);
        }
    }

    pub(super) fn replica_set(&mut self, id: Id) {
        let cluster = self.cluster;
        let set = &cluster.replica_sets[id];
        if let Some(failure) = &set.failure {
            return self.refused_pods(id, &failure.message);
        }
        self.say(id, "has {} of {} pods available.", &[&set.counts.available, &set.replicas]);
        let is_staying = |pod: &Id| {
            cluster.pods.get(*pod).is_some_and(|pod| !pod.phase.is_final()) && cluster.store[*pod].deletion.is_none()
        };
        let pods = || cluster.store.dependents(id).filter(is_staying);
        let is_ready = |&pod: &Id| cluster.pods[pod].ready_since().is_some();
        let is_young =
            |&pod: &Id| cluster.pods[pod].ready_since().is_some_and(|since| cluster.now() < since + set.min_ready);
        let worst = pods().find(|&pod| self.is_troubled(pod)).or_else(|| pods().find(|pod| !is_ready(pod)));
        if let Some(pod) = worst.or_else(|| pods().find(is_young)) {
            let owner = cluster.store[id].content.controller.filter(|&owner| cluster.deployments.has(owner));
            self.unavailable_pod(pod, owner.unwrap_or(id), set.min_ready);
        }
    }

    /// `min_ready` is a setting of `workload`.
    pub(super) fn unavailable_pod(&mut self, pod: Id, workload: Id, min_ready: Time) {
        let cluster = self.cluster;
        let left = cluster.pods[pod].ready_since().map_or(0, |since| (since + min_ready).saturating_sub(cluster.now()));
        if left == 0 || self.is_troubled(pod) || cluster.store[pod].deletion.is_some() {
            return self.pod(pod);
        }
        let (wait, left) = (min_ready / SECOND, left.div_ceil(SECOND));
        self.say(pod, "is Ready, but counts as available only after {} s of that. {} s remain.", &[&wait, &left]);
        self.advise(workload, "spec.minReadySeconds", "lower it to go faster, or wait.", &[]);
    }

    /// The API server refuses a controller's pods.
    pub(super) fn refused_pods(&mut self, controller: Id, message: &str) {
        self.say(controller, "cannot make pods: {}", &[&message]);
        self.remedy_refusal(controller, message);
        if message.contains("service account") {
            self.advise_template(controller, "serviceAccountName", "name one that exists, or create it.", &[]);
        } else if message.contains("PriorityClass") {
            self.advise_template(controller, "priorityClassName", "name one that exists, or create it.", &[]);
        }
    }
}
