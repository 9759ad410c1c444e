//! The CronJob controller: a Job each time the schedule comes due, and a short history of finished ones.

use serde_json::Value;

use super::moves::{Hold, Move};
use crate::api::model::{count, seconds};
use crate::api::{Schedule, TimeZone, kinds};
use crate::cluster::clock::Timer;
use crate::cluster::events::Note;
use crate::cluster::server::Behaviour;
use crate::cluster::store::{Id, Name};
use crate::cluster::{Cascade, Cluster, WriteOptions};
use crate::manifest::json::{Json, object, omit_empty};
use crate::manifest::time::{Time, timestamp, unix_seconds};

pub const BEHAVIOUR: Behaviour = Behaviour {
    written: Cluster::cron_job_written,
    removed: |cluster, id| drop(cluster.cron_jobs.remove(id)),
    render,
    reconcile: Cluster::sync_cron_job,
    ..Behaviour::STORED
};

#[derive(Clone, Default)]
pub struct CronJob {
    pub hold: Option<Hold>,
    schedule: Option<Schedule>,
    /// The first run that is still to come. `None` for a date that never does.
    next: Option<Time>,
    /// The latest run that has come due and has not been started. Earlier ones are lost.
    due: Option<Time>,
    /// When the controller is already due to look.
    alarm: Option<Time>,
    status: Status,
}

#[derive(Clone, Default, PartialEq)]
struct Status {
    active: Vec<(Id, Name)>,
    last_run: Option<Time>,
    last_success: Option<Time>,
}

/// The Job that a CronJob's template describes, without a name. `kubectl create job --from` makes the same.
pub fn job_from_cron_job(cron_job: &Value, annotation: (&str, &str)) -> Value {
    let (template, own) = (cron_job.at("spec.jobTemplate"), &cron_job["metadata"]);
    let owner = object! {
        "apiVersion": "batch/v1", "kind": "CronJob", "name": own["name"].clone(), "uid": own["uid"].clone(),
        "controller": true,
    };
    let mut metadata = object! {
        "labels": template.at("metadata.labels").clone(), "annotations": template.at("metadata.annotations").clone(),
        "ownerReferences": vec![owner],
    };
    metadata.slot("annotations").put(annotation.0, annotation.1.into());
    object! {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": template["spec"].clone()}
}

impl Cluster {
    fn cron_job_written(&mut self, id: Id) {
        if !self.cron_jobs.has(id) {
            self.cron_jobs.insert(id, CronJob::default());
        }
        let (object, cron_job) = (&self.store[id], &mut self.cron_jobs[id]);
        cron_job.schedule = Schedule::parse(object.spec()["schedule"].text()).ok();
        let since = cron_job.status.last_run.unwrap_or(object.created);
        let zone = object.spec()["timeZone"].as_str().and_then(TimeZone::named);
        cron_job.next = cron_job.schedule.and_then(|schedule| schedule.next_after(since, zone.as_ref()));
        cron_job.due = None;
        self.wake(id);
    }

    fn sync_cron_job(&mut self, id: Id) {
        if self.store[id].deletion.is_some() {
            return;
        }
        let before = self.cron_jobs[id].status.clone();
        self.review_runs(id);
        let is_suspended = self.store[id].spec()["suspend"].is_true();
        self.cron_jobs[id].hold = if is_suspended { Some(Hold::Suspended) } else { self.follow_schedule(id) };
        self.changes += 1;
        if before != self.cron_jobs[id].status {
            self.touch(id);
        }
    }

    /// Its Jobs, oldest first.
    pub(in crate::cluster) fn runs_of(&self, cron_job: Id) -> Vec<Id> {
        self.store.dependents(cron_job).filter(|&job| self.jobs.has(job)).collect()
    }

    /// `None` until the Job has finished.
    fn has_run_failed(&self, id: Id) -> Option<bool> {
        let job = self.jobs.get(id)?;
        job.finished.and(job.verdict.as_ref()).map(|verdict| verdict.has_failed)
    }

    fn review_runs(&mut self, id: Id) {
        for (job, name) in std::mem::take(&mut self.cron_jobs[id].status.active) {
            let name_text = name.name();
            if let Some(has_failed) = self.has_run_failed(job) {
                let detail = format!("{name_text}, condition: {}", if has_failed { "Failed" } else { "Complete" });
                self.record(id, Note::normal("SawCompletedJob", "Saw completed job: {}", detail.into()));
            } else if self.jobs.has(job) {
                self.cron_jobs[id].status.active.push((job, name));
            } else {
                self.record(id, Note::normal("MissingJob", "Active job went missing: {}", name_text.into()));
            }
        }
        for (has_failed, field) in [(false, "successfulJobsHistoryLimit"), (true, "failedJobsHistoryLimit")] {
            let (mut runs, limit) = (self.runs_of(id), count(&self.store[id].spec()[field]));
            runs.retain(|&job| self.has_run_failed(job) == Some(has_failed) && self.store[job].deletion.is_none());
            if !has_failed {
                let latest = runs.iter().filter_map(|&job| self.jobs[job].finished).max();
                let status = &mut self.cron_jobs[id].status;
                status.last_success = status.last_success.max(latest);
            }
            for &job in &runs[..runs.len().saturating_sub(limit as usize)] {
                self.delete_run(id, job, Move::JobForgotten { limit });
            }
        }
    }

    fn delete_run(&mut self, id: Id, job: Id, why: Move) {
        self.record(id, Note::normal("SuccessfulDelete", "Deleted job {}", self.store[job].name.name().into()));
        self.explain_move(id, job, why);
        self.delete_object(job, Cascade::Background, None);
    }

    fn follow_schedule(&mut self, id: Id) -> Option<Hold> {
        let (now, content, cron_job) = (self.now(), self.store[id].content.clone(), &mut self.cron_jobs[id]);
        let (spec, was_due) = (&content.document["spec"], cron_job.due);
        let zone = spec["timeZone"].as_str().and_then(TimeZone::named);
        while let Some(time) = cron_job.next.filter(|&time| time <= now) {
            (cron_job.due, cron_job.next) = (Some(time), cron_job.schedule?.next_after(time, zone.as_ref()));
        }
        if let Some(time) = cron_job.next.filter(|&time| cron_job.alarm.replace(time) != Some(time)) {
            self.clock.at(time, Timer::Revisit(id));
        }
        let deadline = spec.get("startingDeadlineSeconds").map(seconds);
        cron_job.due.take_if(|due| deadline.is_some_and(|deadline| *due + deadline < now));
        let next = cron_job.next.map(Hold::NextRun);
        let Some(due) = cron_job.due else { return next };
        match (spec["concurrencyPolicy"].text(), cron_job.status.active.first().cloned()) {
            ("Forbid", Some((_, earlier))) => {
                let message = "Not starting job because prior execution is running and concurrency policy is Forbid";
                self.record(id, Note::normal("JobAlreadyActive", message, "".into()));
                if was_due != Some(due) {
                    self.explain_move(id, id, Move::JobSkipped);
                }
                return Some(Hold::EarlierJob(earlier));
            }
            ("Replace", _) => {
                let active = std::mem::take(&mut cron_job.status.active);
                active.into_iter().for_each(|(job, _)| self.delete_run(id, job, Move::JobReplaced));
            }
            _ => {}
        }
        self.start_run(id, due).err().or(next)
    }

    fn start_run(&mut self, id: Id, due: Time) -> Result<(), Hold> {
        let own = self.store[id].name.clone();
        let name = Name::new(own.namespace(), &format!("{}-{}", own.name(), unix_seconds(due) / 60));
        let cron_job = self.render(id);
        let mut job =
            job_from_cron_job(&cron_job, ("batch.kubernetes.io/cronjob-scheduled-timestamp", &timestamp(due)));
        let metadata = job.slot("metadata");
        metadata.put("name", name.name().into());
        metadata.put("namespace", name.namespace().into());
        metadata.put("ownerReferences", vec![self.store.controller_reference(id)].into());
        let job_id = self.store.next_id();
        if let Err(error) = self.create(kinds::JOB, job, WriteOptions::default()) {
            self.record(id, Note::warning("FailedCreate", "Error creating job: {}", error.message.as_str().into()));
            return Err(Hold::Refused(error.message.into()));
        }
        self.record(id, Note::normal("SuccessfulCreate", "Created job {}", name.name().into()));
        self.explain_move(id, job_id, Move::JobScheduled { schedule: cron_job.at("spec.schedule").text().into() });
        let cron_job = &mut self.cron_jobs[id];
        cron_job.status.active.push((job_id, name));
        cron_job.status.last_run = cron_job.due.take();
        Ok(())
    }
}

fn render(cluster: &Cluster, id: Id, document: &mut Value) {
    let status = &cluster.cron_jobs[id].status;
    let reference = |(job, name): &(Id, Name)| {
        object! {
            "apiVersion": "batch/v1", "kind": "Job", "name": name.name(), "namespace": name.namespace(),
            "uid": cluster.store.uid(*job),
        }
    };
    let status = object! {
        "active": omit_empty(status.active.iter().map(reference).collect()),
        "lastScheduleTime": status.last_run.map(timestamp), "lastSuccessfulTime": status.last_success.map(timestamp),
    };
    document.put("status", status);
}
