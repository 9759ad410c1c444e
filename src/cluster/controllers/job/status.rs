//! Deciding how a Job ends, and reporting on it.

use std::rc::Rc;

use serde_json::Value;

use super::Job;
use crate::api::model::count;
use crate::cluster::Cluster;
use crate::cluster::controllers::ranges::Ranges;
use crate::cluster::store::Id;
use crate::manifest::json::{Json, object, omit_empty};
use crate::manifest::time::{Time, timestamp};

#[derive(Clone, PartialEq)]
pub struct Verdict {
    pub has_failed: bool,
    pub reason: &'static str,
    pub message: Rc<str>,
    time: Time,
}

/// What the controller last reported.
#[derive(Clone, Default, PartialEq)]
pub struct Status {
    /// Active, ready, terminating, succeeded and failed pods.
    pods: Option<[u32; 5]>,
    /// Completed and failed.
    indexes: [Ranges; 2],
    started: Option<Time>,
    suspension: Option<(bool, Time)>,
    verdict: Option<Verdict>,
    finished: Option<Time>,
}

impl Verdict {
    pub fn failure(reason: &'static str, message: &str, time: Time) -> Verdict {
        Verdict { has_failed: true, reason, message: message.into(), time }
    }
}

impl Cluster {
    pub(super) fn judge_job(&self, id: Id) -> Option<Verdict> {
        let (now, job, written) = (self.now(), &self.jobs[id], self.store[id].spec());
        let failure = |reason, message| Some(Verdict::failure(reason, message, now));
        let success =
            |reason, message: &str| Some(Verdict { has_failed: false, reason, message: message.into(), time: now });
        let (completions, lost) = (job.spec.completions.unwrap_or(1), job.indexes.failed.count(0, u32::MAX));
        let restarts_in_place = written.at("template.spec.restartPolicy") == "OnFailure";
        if job.failed > job.spec.backoff_limit || (restarts_in_place && job.restarts >= job.spec.backoff_limit.max(1)) {
            failure("BackoffLimitExceeded", "Job has reached the specified backoff limit")
        } else if self.job_deadline(id).is_some_and(|deadline| deadline <= now) {
            failure("DeadlineExceeded", "Job was active longer than specified deadline")
        } else if written.get("maxFailedIndexes").is_some_and(|most| lost > count(most)) {
            failure("MaxFailedIndexesExceeded", "Job has exceeded the specified maximal number of failed indexes")
        } else if lost > 0 && lost + job.succeeded >= completions {
            failure("FailedIndexes", "Job has failed indexes")
        } else if let Some(place) = written.at("successPolicy.rules").items().iter().position(|rule| meets(job, rule)) {
            success("SuccessPolicy", &format!("Matched rules at index {place}"))
        } else if job.succeeded >= completions && self.rosters[id].counts().active == 0 {
            success("CompletionsReached", "Reached expected number of succeeded pods")
        } else {
            None
        }
    }

    pub(super) fn report_job(&mut self, id: Id) {
        let (job, counts) = (&self.jobs[id], self.rosters[id].counts());
        let status = Status {
            pods: Some([counts.active, counts.ready, job.stopping, job.succeeded, job.failed]),
            indexes: [job.indexes.succeeded.clone(), job.indexes.failed.clone()],
            started: job.started,
            suspension: job.suspension,
            verdict: job.verdict.clone(),
            finished: job.finished,
        };
        if status != job.status {
            self.jobs[id].status = status;
            self.touch(id);
        }
    }
}

/// Whether a rule of the `successPolicy` is met.
fn meets(job: &Job, rule: &Value) -> bool {
    let needed = rule.get("succeededCount").map(count);
    let Some(listed) = rule["succeededIndexes"].as_str() else {
        return needed.is_some_and(|least| job.succeeded >= least);
    };
    let (mut all, mut succeeded) = (0_u32, 0_u32);
    for run in listed.split(',') {
        let (first, last) = run.split_once('-').unwrap_or((run, run));
        let [first, last] = [first, last].map(|number| number.parse().unwrap_or(u32::MAX - 1).min(u32::MAX - 1));
        all = all.saturating_add((last + 1).saturating_sub(first));
        succeeded = succeeded.saturating_add(job.indexes.succeeded.count(first, last + 1));
    }
    succeeded >= needed.unwrap_or(all)
}

pub fn render(cluster: &Cluster, id: Id, document: &mut Value) {
    let Job { status, spec, .. } = &cluster.jobs[id];
    let Some([active, ready, terminating, succeeded, failed]) = status.pods else {
        return document.put("status", object! {});
    };
    let mut conditions = Vec::new();
    let mut add = |kind: &str, holds: bool, reason: &str, message: &str, time: Time| {
        conditions.push(object! {
            "type": kind, "status": if holds { "True" } else { "False" }, "reason": reason, "message": message,
            "lastProbeTime": timestamp(time), "lastTransitionTime": timestamp(time),
        });
    };
    match status.suspension {
        Some((true, time)) => add("Suspended", true, "JobSuspended", "Job suspended", time),
        Some((false, time)) => add("Suspended", false, "JobResumed", "Job resumed", time),
        None => {}
    }
    if let Some(Verdict { has_failed, reason, message, time }) = &status.verdict {
        let (first, last) = if *has_failed { ("FailureTarget", "Failed") } else { ("SuccessCriteriaMet", "Complete") };
        add(first, true, reason, message, *time);
        status.finished.inspect(|&time| add(last, true, reason, message, time));
    }
    let is_complete = status.verdict.as_ref().is_some_and(|verdict| !verdict.has_failed);
    let counted = |count: u32| omit_empty(count.into());
    let status = object! {
        "active": counted(active), "succeeded": counted(succeeded), "failed": counted(failed),
        "ready": ready, "terminating": terminating, "uncountedTerminatedPods": object! {},
        "completedIndexes": omit_empty(spec.is_indexed.then(|| status.indexes[0].to_string()).into()),
        "failedIndexes": spec.limit_per_index.map(|_| status.indexes[1].to_string()),
        "startTime": status.started.map(timestamp),
        "completionTime": status.finished.filter(|_| is_complete).map(timestamp),
        "conditions": omit_empty(conditions.into()),
    };
    document.put("status", status);
}
