//! The Job controller: it runs pods until enough have succeeded, too many have failed, or time is up.

mod attempts;
mod status;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use self::status::Status;
pub use self::status::Verdict;
use super::moves::{Hold, Move};
use super::ranges::Ranges;
use super::replica_set::BURST;
use crate::api::model::{count, seconds};
use crate::api::{ApiError, kinds, shown_selector};
use crate::cluster::clock::Timer;
use crate::cluster::events::Note;
use crate::cluster::server::Behaviour;
use crate::cluster::store::{Id, Index};
use crate::cluster::{Cascade, Cluster};
use crate::manifest::json::Json;
use crate::manifest::time::Time;

pub const BEHAVIOUR: Behaviour = Behaviour {
    admit: add_selector,
    written: Cluster::job_written,
    removed: |cluster, id| {
        cluster.roster_removed(id);
        cluster.jobs.remove(id);
    },
    render: status::render,
    reconcile: Cluster::sync_job,
};

#[derive(Clone, Default)]
pub struct Job {
    pub spec: Spec,
    pub succeeded: u32,
    pub failed: u32,
    /// How it is going to end, once that is certain.
    pub verdict: Option<Verdict>,
    /// When it ended, which is once its last pod has stopped.
    pub finished: Option<Time>,
    pub started: Option<Time>,
    /// Whether it was suspended, and since when, if it ever has been.
    suspension: Option<(bool, Time)>,
    /// Pods whose outcome is yet to be counted.
    open: Index,
    /// Those of them that someone has deleted.
    deleted: Index,
    /// Deleted pods that still run.
    stopping: u32,
    /// Of the containers of active pods.
    restarts: u32,
    /// Failures since the last success, and the time of the latest.
    streak: (u32, Time),
    indexes: Indexes,
    /// The times at which the controller is already due to look: after news of a pod, and for its own reasons.
    looks: [Time; 2],
    status: Status,
}

#[derive(Clone, Copy, Default)]
pub struct Spec {
    pub parallelism: u32,
    pub completions: Option<u32>,
    pub backoff_limit: u32,
    pub is_suspended: bool,
    is_indexed: bool,
    limit_per_index: Option<u32>,
    /// A deleted pod is replaced only once it has stopped.
    awaits_stop: bool,
    deadline: Option<Time>,
}

/// The progress of an Indexed Job.
#[derive(Clone, Default)]
struct Indexes {
    /// Those that need no pod now.
    taken: Ranges,
    succeeded: Ranges,
    failed: Ranges,
    failures: FxHashMap<u64, u32>,
    /// Indexes under the time at which they may be tried again.
    resting: Index,
}

impl Spec {
    fn read(spec: &Value) -> Spec {
        Spec {
            parallelism: count(&spec["parallelism"]),
            completions: spec.get("completions").map(count),
            backoff_limit: count(&spec["backoffLimit"]),
            is_suspended: spec["suspend"].is_true(),
            is_indexed: spec["completionMode"] == "Indexed",
            limit_per_index: spec.get("backoffLimitPerIndex").map(count),
            awaits_stop: spec["podReplacementPolicy"] == "Failed",
            deadline: spec.get("activeDeadlineSeconds").map(seconds),
        }
    }
}

/// Unless told otherwise, the server ties a new Job to its pods by its UID.
fn add_selector(cluster: &Cluster, job: &mut Value, old: Option<Id>) -> Result<(), ApiError> {
    if old.is_none() && !job.at("spec.manualSelector").is_true() {
        let (name, uid) = (job.at("metadata.name").text().to_owned(), cluster.store.uid(cluster.store.next_id()));
        let has_own = !job.at("spec.selector").is_null();
        for (key, value) in [("job-name", &name), ("controller-uid", &uid)] {
            let labels = job.slot("spec.template.metadata.labels");
            labels.put(key, value.as_str().into());
            labels.put(&format!("batch.kubernetes.io/{key}"), value.as_str().into());
        }
        job.slot("spec.selector.matchLabels").put("batch.kubernetes.io/controller-uid", uid.into());
        if has_own {
            let detail =
                format!("Invalid value: {}: `selector` not auto-generated", shown_selector(job.at("spec.selector")));
            return Err(ApiError::invalid_field(kinds::JOB, &name, "spec.selector", &detail));
        }
    }
    if job.at("metadata.labels").is_null() {
        let labels = job.at("spec.template.metadata.labels").clone();
        job.slot("metadata").put("labels", labels);
    }
    Ok(())
}

impl Cluster {
    fn job_written(&mut self, id: Id) {
        if !self.jobs.has(id) {
            self.jobs.insert(id, Job::default());
        }
        self.jobs[id].spec = Spec::read(self.store[id].spec());
        self.roster_written(id);
    }

    pub(in crate::cluster) fn is_in_job(&self, pod: Id) -> bool {
        self.store[pod].content.controller.is_some_and(|owner| self.jobs.has(owner))
    }

    fn sync_job(&mut self, id: Id) {
        self.claim(id, kinds::POD);
        self.give_up_deleted_attempts(id);
        let mut hold = None;
        if self.jobs[id].finished.is_none() && self.store[id].deletion.is_none() {
            self.note_suspension(id);
            if self.jobs[id].verdict.is_none() {
                self.jobs[id].verdict = self.judge_job(id);
            }
            match self.jobs[id].verdict.clone() {
                Some(verdict) => self.wind_up_job(id, verdict),
                None => hold = self.run_job(id).err(),
            }
        }
        self.set_hold(id, hold);
        self.report_job(id);
        self.expire_job(id);
    }

    fn note_suspension(&mut self, id: Id) {
        let (now, job) = (self.now(), &mut self.jobs[id]);
        let is_suspended = job.spec.is_suspended;
        let has_changed = job.suspension.is_some_and(|state| state.0) != is_suspended;
        if !is_suspended && (has_changed || job.started.is_none()) {
            job.started = Some(now);
        }
        if has_changed {
            job.suspension = Some((is_suspended, now));
            let (reason, message) =
                if is_suspended { ("Suspended", "Job suspended") } else { ("Resumed", "Job resumed") };
            self.record(id, Note::normal(reason, message, "".into()));
        }
    }

    fn run_job(&mut self, id: Id) -> Result<(), Hold> {
        let (job, active) = (&self.jobs[id], self.rosters[id].counts().active);
        let (spec, settled) = (job.spec, job.succeeded + job.indexes.failed.count(0, u32::MAX));
        let wanted = match spec.completions {
            _ if spec.is_suspended => 0,
            Some(completions) => completions.saturating_sub(settled).min(spec.parallelism),
            // The pods share a queue of work, and one that succeeds has found it empty.
            None if job.succeeded > 0 => active,
            None => spec.parallelism,
        };
        let missing = wanted.saturating_sub(active + if spec.awaits_stop { job.stopping } else { 0 });
        let why = match spec.is_suspended {
            true => Move::AttemptCancelled { is_suspended: true },
            false => Move::AttemptSurplus { wanted },
        };
        self.stop_attempts(id, active.saturating_sub(wanted), why);
        if spec.is_suspended {
            return Err(Hold::Suspended);
        }
        let (failures, latest) = self.jobs[id].streak;
        let (delay, deadline) = (attempts::back_off(failures), self.job_deadline(id).unwrap_or(Time::MAX));
        if missing > 0 && self.now() < latest + delay {
            self.look_at_job(id, deadline.min(latest + delay));
            return Err(Hold::BackOff { failures, delay });
        }
        let rested = self.wake_rested_indexes(id);
        self.look_at_job(id, deadline.min(rested));
        _ = (0..missing.min(BURST)).all(|_| self.start_attempt(id));
        Ok(())
    }

    fn job_deadline(&self, id: Id) -> Option<Time> {
        let job = &self.jobs[id];
        Some(job.started.filter(|_| !job.spec.is_suspended)? + job.spec.deadline?)
    }

    fn look_at_job(&mut self, id: Id, time: Time) {
        if time != Time::MAX && std::mem::replace(&mut self.jobs[id].looks[1], time) != time {
            self.clock.at(time, Timer::Revisit(id));
        }
    }

    fn wind_up_job(&mut self, id: Id, verdict: Verdict) {
        let active = self.rosters[id].counts().active;
        self.jobs[id].failed += if verdict.has_failed { active } else { 0 };
        self.stop_attempts(id, active, Move::AttemptCancelled { is_suspended: false });
        if self.jobs[id].stopping > 0 {
            return;
        }
        self.jobs[id].finished = Some(self.now());
        let Verdict { has_failed, reason, message, .. } = verdict;
        let note = match has_failed {
            true => Note::warning(reason, "{}", Rc::clone(&message)),
            false => Note::normal("Completed", "Job completed", "".into()),
        };
        self.record(id, note);
        self.explain_move(id, id, Move::JobEnded { has_failed, message });
        self.notify_owners(&self.store[id].content.clone());
    }

    fn expire_job(&mut self, id: Id) {
        let ttl = self.store[id].spec().get("ttlSecondsAfterFinished").map(seconds);
        let Some((finished, ttl)) = self.jobs[id].finished.zip(ttl) else { return };
        if self.now() < finished + ttl {
            self.look_at_job(id, finished + ttl);
        } else if self.store[id].deletion.is_none() {
            self.explain_move(id, id, Move::JobExpired { ttl });
            self.delete_object(id, Cascade::Foreground, None);
        }
    }
}
