//! Why a StatefulSet, a DaemonSet, a Job or a CronJob is as it is.

use super::Inquiry;
use crate::api::kinds;
use crate::cluster::controllers::Hold;
use crate::cluster::pods::Phase;
use crate::cluster::store::Id;
use crate::manifest::json::Json;
use crate::manifest::time::{SECOND, timestamp};
use crate::words::{marked, sentence};

impl Inquiry<'_> {
    /// A StatefulSet or a DaemonSet.
    pub(super) fn pod_set(&mut self, id: Id) {
        let cluster = self.cluster;
        let (roster, wanted) = (&cluster.rosters[id], cluster.pods_wanted(id));
        let goal = |is_leaving: &bool| sentence(if *is_leaving { "is gone" } else { "is available" }, &[]);
        match &roster.hold {
            Some(Hold::Refused(message)) => return self.refused_pods(id, message),
            Some(Hold::InOrder { pod, is_leaving }) => {
                let template = marked("does nothing more until {} {}, as OrderedReady takes one pod at a time.");
                self.say(id, template, &[&pod.name(), &goal(is_leaving)]);
                return self.awaited_pod(id, pod.name());
            }
            Some(Hold::Updating { pod, is_leaving }) => {
                self.say(id, "updates no lower ordinal until {} {}.", &[&pod.name(), &goal(is_leaving)]);
                return self.awaited_pod(id, pod.name());
            }
            Some(Hold::Partition { partition, outdated }) => {
                self.say(
                    id,
                    "keeps the {} pods below its partition of {} on an older revision.",
                    &[outdated, partition],
                );
                return self.advise(id, "spec.updateStrategy.rollingUpdate.partition", "lower it to update them.", &[]);
            }
            Some(Hold::OnDelete { outdated }) => {
                self.say(
                    id,
                    "uses OnDelete, so {} of its pods keep an older revision until they are deleted.",
                    &[outdated],
                );
                return self.advise(id, "spec.updateStrategy.type", "use RollingUpdate, or delete the pods.", &[]);
            }
            Some(Hold::NodeLimit { busy, limit, .. }) => {
                let template =
                    marked("updates no other node until a pod is available: it waits on {} against a limit of {}.");
                self.say(id, template, &[busy, limit]);
            }
            _ if wanted == 0 && cluster.daemon_sets.has(id) => return self.no_node_suits(id),
            _ => self.say(id, "has {} of {} pods available.", &[&roster.counts().available, &wanted]),
        }
        let pods = cluster.members_of(id);
        let troubled = pods.iter().find(|&&pod| self.is_troubled(pod));
        if let Some(&pod) = troubled.or_else(|| pods.iter().find(|&&pod| !cluster.member(pod).is_sound())) {
            self.unavailable_pod(pod, id, roster.min_ready);
        }
    }

    fn awaited_pod(&mut self, set: Id, name: &str) {
        let cluster = self.cluster;
        let Some(pod) = cluster.store.find(kinds::POD, cluster.store[set].name.namespace(), name) else { return };
        let roster = &cluster.rosters[set];
        self.unavailable_pod(pod, set, roster.min_ready);
        let is_outdated =
            cluster.pods[pod].member.zip(roster.history.revisions.last()).is_some_and(|(member, newest)| {
                member.revision != newest.key && !member.is_ready && !member.is_terminating
            });
        if is_outdated {
            self.say(
                pod,
                "still has an older template. A StatefulSet does not replace a pod that it is waiting for.",
                &[],
            );
            self.advise(pod, "", "kubectl delete {}", &[&self.title(pod)]);
        }
    }

    fn no_node_suits(&mut self, id: Id) {
        let cluster = self.cluster;
        let nodes = cluster.store.all(kinds::NODE, None);
        if nodes.iter().any(|&node| cluster.node_suits(&cluster.daemon_sets[id].pod, node)) {
            self.say(id, "wants no pods: every node that it selects has a taint that it does not tolerate.", &[]);
            self.advise_template(id, "tolerations", "tolerate the taint, or remove it.", &[]);
        } else {
            self.say(id, "wants no pods: no node matches its nodeSelector and affinity.", &[]);
            self.advise_template(id, "nodeSelector", "name labels that a node has, or label a node.", &[]);
        }
    }

    pub(super) fn job(&mut self, id: Id) {
        let cluster = self.cluster;
        let (job, pods) = (&cluster.jobs[id], cluster.members_of(id));
        let last_failed = pods.iter().copied().filter(|&pod| cluster.pods[pod].phase == Phase::Failed).max();
        match (&job.verdict, &cluster.rosters[id].hold) {
            (Some(verdict), _) if !verdict.has_failed => self.say(id, "is complete: {}.", &[&verdict.message]),
            (Some(verdict), _) => {
                self.say(id, "has failed ({}): {}.", &[&verdict.reason, &verdict.message]);
                match last_failed {
                    _ if verdict.reason == "DeadlineExceeded" => {
                        self.advise(
                            id,
                            "spec.activeDeadlineSeconds",
                            "allow more time, and create the Job again.",
                            &[],
                        );
                    }
                    Some(pod) => self.pod(pod),
                    None => {
                        self.advise_template(id, "restartPolicy", "with Never, a failed pod and its log are kept.", &[])
                    }
                }
            }
            (None, Some(Hold::Refused(message))) => self.refused_pods(id, message),
            (None, Some(Hold::Suspended)) => self.suspended(id),
            (None, Some(Hold::BackOff { failures, delay })) => {
                self.say(
                    id,
                    "waits {} s before it tries again, after {} failures in a row.",
                    &[&(delay / SECOND), failures],
                );
                last_failed.into_iter().for_each(|pod| self.pod(pod));
            }
            (None, _) => {
                let (active, completions) = (cluster.rosters[id].counts().active, job.spec.completions.unwrap_or(1));
                self.say(
                    id,
                    "has {} of {} completions, with {} more at work.",
                    &[&job.succeeded, &completions, &active],
                );
                let at_work = || pods.iter().copied().filter(|&pod| cluster.member(pod).counts().active > 0);
                let is_stuck = |&pod: &Id| self.is_troubled(pod) || cluster.pods[pod].phase == Phase::Pending;
                at_work().find(is_stuck).into_iter().for_each(|pod| self.pod(pod));
            }
        }
    }

    pub(super) fn cron_job(&mut self, id: Id) {
        let cluster = self.cluster;
        let (spec, runs) = (cluster.store[id].spec(), cluster.runs_of(id));
        match &cluster.cron_jobs[id].hold {
            Some(Hold::Suspended) => self.suspended(id),
            Some(Hold::Refused(message)) => self.refused_pods(id, message),
            Some(Hold::EarlierJob(earlier)) => {
                self.say(id, "is due, but starts no Job while {} runs.", &[&earlier.name()]);
                self.advise(id, "spec.concurrencyPolicy", "Allow runs both, and Replace stops the earlier one.", &[]);
                runs.last().into_iter().for_each(|&job| self.job(job));
            }
            Some(Hold::NextRun(time)) => {
                let has_failed = |job: &&Id| cluster.jobs[**job].verdict.as_ref().is_some_and(|end| end.has_failed);
                let template = match runs.last().filter(has_failed) {
                    Some(_) => marked("runs next at {}, and its last run went wrong."),
                    None => marked("runs next at {}."),
                };
                self.say(id, template, &[&timestamp(*time)]);
                runs.last().filter(has_failed).into_iter().for_each(|&job| self.job(job));
            }
            _ => {
                self.say(id, "has the schedule {}, a date that never comes.", &[&spec["schedule"].text()]);
                self.advise(id, "spec.schedule", "name a day that exists.", &[]);
            }
        }
    }

    fn suspended(&mut self, id: Id) {
        self.say(id, "is suspended, so it starts nothing.", &[]);
        self.advise(id, "spec.suspend", r#"kubectl patch {} -p '{"spec":{"suspend":false}}'"#, &[&self.title(id)]);
    }

    /// What to change when a ResourceQuota or a LimitRange is behind a refusal.
    pub(super) fn remedy_refusal(&mut self, controller: Id, message: &str) {
        let store = &self.cluster.store;
        let named = message.split_once("exceeded quota: ").and_then(|parts| parts.1.split(',').next());
        if let Some(quota) =
            named.and_then(|name| store.find(kinds::RESOURCE_QUOTA, store[controller].name.namespace(), name))
        {
            self.say(quota, "has no room for more.", &[]);
            self.advise(quota, "spec.hard", "raise it. A rollout that surges needs room for its extra pods.", &[]);
        } else if message.contains("failed quota: ") {
            let advice = marked("state what the quota counts, or add a LimitRange with defaults.");
            self.advise_template(controller, "containers[0].resources", advice, &[]);
        } else if message.contains(" per Container ") || message.contains(" per Pod ") {
            self.advise_template(controller, "containers[0].resources", "keep within the namespace's LimitRange.", &[]);
        }
    }
}
