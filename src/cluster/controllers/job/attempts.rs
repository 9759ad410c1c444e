//! A Job's pods: starting and stopping them, and counting how each one ends.

use serde_json::Value;

use super::Verdict;
use crate::api::model::count;
use crate::cluster::clock::Timer;
use crate::cluster::controllers::moves::Move;
use crate::cluster::controllers::roster::Member;
use crate::cluster::pods::Phase;
use crate::cluster::store::Id;
use crate::cluster::{Cluster, delays};
use crate::manifest::json::{Json, object};
use crate::manifest::order;
use crate::manifest::time::Time;

const INDEX: &str = "batch.kubernetes.io/job-completion-index";

/// The wait after so many failures in a row.
pub fn back_off(failures: u32) -> Time {
    failures.checked_sub(1).map_or(0, |earlier| (delays::FIRST_BACK_OFF << earlier.min(10)).min(delays::JOB_BACK_OFF))
}

impl Cluster {
    pub(in crate::cluster::controllers) fn completion_index(&self, pod: Id) -> u32 {
        self.store[pod].annotation(INDEX).and_then(|index| index.parse::<i32>().ok()).unwrap_or(0).max(0) as u32
    }

    /// Tells whether it did.
    pub(super) fn start_attempt(&mut self, id: Id) -> bool {
        let (object, job) = (&self.store[id], &self.jobs[id]);
        let (mut template, mut prefix) = (object.spec()["template"].clone(), format!("{}-", object.name.name()));
        if job.spec.is_indexed {
            let index = job.indexes.taken.first_gap(0);
            if Some(index) >= job.spec.completions {
                return false;
            }
            prefix = format!("{prefix}{index}-");
            add_index(&mut template, object.name.name(), index);
            let failures = job.indexes.failures.get(&index.into()).copied().unwrap_or_default();
            let failures = job.spec.limit_per_index.map(|_| failures.to_string());
            template.slot("metadata.annotations").put("batch.kubernetes.io/job-index-failure-count", failures.into());
        }
        let why =
            Move::AttemptStarted { succeeded: job.succeeded, completions: job.spec.completions, failed: job.failed };
        self.add_member(id, &prefix, &template, why)
    }

    /// Pods that the controller stops do not count as failures. The least advanced go first.
    pub(super) fn stop_attempts(&mut self, id: Id, count: u32, why: Move) {
        if count == 0 {
            return;
        }
        let mut pods = self.jobs[id].open.list(0);
        pods.retain(|&pod| self.member(pod).counts().active > 0);
        let progress = |pod: Id| (self.pods[pod].node.is_some(), self.member(pod).is_ready, !pod);
        order::sort(&mut pods, &|&left, &right| progress(left).cmp(&progress(right)));
        for pod in pods.into_iter().take(count as usize) {
            let (index, job) = (self.member(pod).slot, &mut self.jobs[id]);
            job.open.remove(0, pod);
            job.indexes.taken.set(index, job.indexes.succeeded.has(index));
            self.delete_member(id, pod, why.clone());
        }
    }

    pub(in crate::cluster::controllers) fn count_attempt(&mut self, pod: Id, member: Member, sign: i32) {
        let (now, job) = (self.now(), &mut self.jobs[member.owner]);
        let is_active = member.counts().active > 0;
        job.stopping =
            job.stopping.saturating_add_signed(sign * i32::from(member.is_terminating && !member.is_finished));
        if is_active {
            job.restarts = job.restarts.saturating_add_signed(sign * member.restarts as i32);
        }
        if is_active && sign > 0 {
            job.open.insert(0, pod);
            job.indexes.taken.set(member.slot, true);
        }
        if job.looks[0] <= now {
            job.looks[0] = now + delays::JOB_BATCH;
            self.clock.at(job.looks[0], Timer::Revisit(member.owner));
        }
    }

    /// Counts the pod's outcome if it now has one. `earlier` is how the pod stood before it changed.
    pub(in crate::cluster::controllers) fn settle_attempt(&mut self, pod: Id, earlier: Member) {
        let (id, job) = (earlier.owner, &mut self.jobs[earlier.owner]);
        match self.pods[pod].member.filter(|member| member.owner == id && !member.is_finished) {
            _ if !job.open.has(0, pod) => {}
            None => self.count_outcome(id, pod, earlier.slot),
            Some(member) => job.deleted.set(0, pod, member.is_terminating && !job.spec.awaits_stop),
        }
    }

    /// A deleted pod that still runs when the controller looks has failed. One that exits 0 sooner has succeeded.
    pub(super) fn give_up_deleted_attempts(&mut self, id: Id) {
        self.jobs[id].deleted.list(0).into_iter().for_each(|pod| self.count_outcome(id, pod, self.member(pod).slot));
    }

    fn count_outcome(&mut self, id: Id, pod: Id, index: u32) {
        let now = self.now();
        let (job, phase) = (&mut self.jobs[id], self.pods[pod].phase);
        job.open.remove(0, pod);
        job.deleted.remove(0, pod);
        if phase == Phase::Succeeded {
            job.succeeded += u32::from(!job.spec.is_indexed || !job.indexes.succeeded.has(index));
            job.indexes.succeeded.set(index, true);
            job.streak = (0, 0);
            return;
        }
        let rule = self.failure_rule(id, pod);
        let (job, action) = (&mut self.jobs[id], rule.as_ref().map_or("Count", |rule| &rule.0));
        job.failed += u32::from(action != "Ignore");
        if let Some(limit) = job.spec.limit_per_index {
            let failures = job.indexes.failures.entry(index.into()).or_default();
            *failures += u32::from(action != "Ignore");
            if *failures > limit || action == "FailIndex" {
                job.indexes.failed.set(index, true);
            } else {
                job.indexes.resting.insert(now + back_off((*failures).max(1)), index);
            }
        } else {
            job.streak = (job.streak.0 + 1, now);
            job.indexes.taken.set(index, job.indexes.succeeded.has(index));
        }
        if let Some((_, message)) = rule.filter(|rule| rule.0 == "FailJob") {
            job.verdict.get_or_insert(Verdict::failure("PodFailurePolicy", &message, now));
        }
    }

    /// Frees the indexes whose wait is over, and tells when the next one's is.
    pub(super) fn wake_rested_indexes(&mut self, id: Id) -> Time {
        let (now, indexes) = (self.now(), &mut self.jobs[id].indexes);
        while let Some((time, index)) = indexes.resting.from(0).next() {
            if now < time {
                return time;
            }
            indexes.resting.remove(time, index);
            indexes.taken.set(index, false);
        }
        Time::MAX
    }

    /// The action of the first rule of the `podFailurePolicy` that a failed pod meets, and the words for it.
    fn failure_rule(&self, job: Id, pod: Id) -> Option<(String, String)> {
        let rules = self.store[job].spec().at("podFailurePolicy.rules").as_array()?;
        let (status, name) = (self.render(pod).unset("status"), self.store[pod].name.key());
        rules.iter().enumerate().find_map(|(place, rule)| {
            let codes = &rule["onExitCodes"];
            let containers = ["containerStatuses", "initContainerStatuses"].map(|list| status[list].items()).concat();
            let by_code = containers.iter().find_map(|container| {
                let (code, own) = (container.at("state.terminated.exitCode"), container["name"].text());
                let is_meant = !codes.is_null() && codes["containerName"].as_str().is_none_or(|named| named == own);
                let matches = codes["values"].items().contains(code) == (codes["operator"] == "In");
                (is_meant && count(code) != 0 && matches)
                    .then(|| format!("Container {own} for pod {name} failed with exit code {}", code.int()))
            });
            let by_condition = rule["onPodConditions"].items().iter().find_map(|pattern| {
                let wanted = pattern["status"].as_str().unwrap_or("True");
                let matches = |held: &Value| held["type"] == pattern["type"] && held["status"] == wanted;
                let is_met = status["conditions"].items().iter().any(matches);
                is_met.then(|| format!("Pod {name} has condition {}", pattern["type"].text()))
            });
            let action = rule["action"].text();
            Some((action.to_owned(), format!("{} matching {action} rule at index {place}", by_code.or(by_condition)?)))
        })
    }
}

fn add_index(template: &mut Value, job: &str, index: u32) {
    for map in ["metadata.labels", "metadata.annotations"] {
        template.slot(map).put(INDEX, index.to_string().into());
    }
    let spec = template.slot("spec");
    spec.put("hostname", format!("{job}-{index}").into());
    let field = object! {"apiVersion": "v1", "fieldPath": format!("metadata.labels['{INDEX}']")};
    let variable = object! {"name": "JOB_COMPLETION_INDEX", "valueFrom": object! {"fieldRef": field}};
    for list in ["initContainers", "containers"] {
        for container in spec.get_mut(list).map(Json::items_mut).unwrap_or_default() {
            let own = container["env"].items();
            if own.iter().all(|other| other["name"] != variable["name"]) {
                container.put("env", own.iter().chain([&variable]).cloned().collect());
            }
        }
    }
}
