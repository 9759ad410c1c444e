//! A CronJob never comes to rest. It has converged when every Job ends and each run starts and succeeds on time.

use rollout_lab::api::kinds;
use rollout_lab::manifest::json::Json;
use rollout_lab::manifest::time::{MINUTE, Time, timestamp};
use serde_json::Value;

use crate::ensure;
use crate::mirror::{Object, count};
use crate::play::Play;

/// Of the schedule in `random_workload`.
const PERIOD: Time = 5 * MINUTE;
/// The default history limits.
const SUCCESSES_KEPT: u64 = 3;
const FAILURES_KEPT: i64 = 1;

impl Play {
    pub fn heal_cron_job(&mut self) {
        self.heal_spec();
        // A pod that cannot pull its image never ends, and a Job's template cannot be changed.
        let has_own_image = |spec: &Value| spec["containers"][0]["image"] == "busybox";
        for job in self.list(kinds::JOB) {
            if !has_own_image(job.at("spec.template.spec")) {
                self.enter(&format!("kubectl delete job {} --wait=false", job.name()));
            } else if job.at("spec.suspend").is_true() {
                self.enter(&format!("kubectl patch job {} -p 'spec: {{suspend: false}}'", job.name()));
            }
        }
        for pod in self.list(kinds::POD).iter().filter(|pod| pod.is_active() && !has_own_image(&pod["spec"])) {
            self.enter(&format!("kubectl delete pod {} --wait=false", pod.name()));
        }
        // Past the longest back-off, through enough runs to fill the history, and on to a minute after a run began.
        self.wait(36 * MINUTE - self.session.now() % PERIOD);
    }

    pub fn check_schedule_is_kept(&mut self) {
        let (cron_job, latest) = (self.get(self.kind, "web").unwrap(), self.session.now() - MINUTE);
        let status = &cron_job["status"];
        let is_on_time = status["lastScheduleTime"] == timestamp(latest)
            && status["lastSuccessfulTime"].text() > timestamp(latest).as_str()
            && status["active"].is_null();
        ensure!("convergence", is_on_time, "a run was due at {}, and the status is {status}", timestamp(latest));

        for job in self.list(kinds::JOB) {
            let has_ended = job.has_condition("Complete") || job.has_condition("Failed");
            ensure!("convergence", has_ended, "{} has not ended: {}", job.name(), job["status"]);
        }
        let at_work = count(&self.list(kinds::POD), |pod| !pod.has_ended());
        ensure!("convergence", at_work == 0, "{at_work} pods are at work between two runs");

        let runs = self.owned(kinds::JOB, &cron_job);
        let complete = runs.iter().filter(|job| job.has_condition("Complete") && job.at("status.succeeded") == 2);
        let began: Vec<&str> = complete.map(|job| job.at("metadata.creationTimestamp").text()).collect();
        let due: Vec<String> = (0..SUCCESSES_KEPT).rev().map(|age| timestamp(latest - age * PERIOD)).collect();
        ensure!("convergence", began == due, "the complete Jobs began at {began:?}, and the last runs at {due:?}");
        let failed = count(&runs, |job| job.has_condition("Failed"));
        ensure!("convergence", failed <= FAILURES_KEPT, "{failed} failed Jobs are kept");
    }
}
