//! Jobs and CronJobs.

use super::workload::SELECTOR;
use super::{CONTROLLER, LABELS, Page, pod};
use crate::commands::kubectl::prelude::*;

pub fn job(page: &mut Page, job: &Value) {
    let facts = "Parallelism:\t{spec.parallelism}\nCompletions:\t{spec.completions?<unset>}\n\
        Completion Mode:\t{spec.completionMode}\nSuspend:\t{spec.suspend}\nBackoff Limit:\t{spec.backoffLimit}\n\
        ?TTL Seconds After Finished:\t{spec.ttlSecondsAfterFinished}\n?Start Time:\t{status.startTime|date}\n\
        ?Completed At:\t{status.completionTime|date}\n?Duration:\t{status|time-taken}\n\
        ?Active Deadline Seconds:\t{spec.activeDeadlineSeconds}s\nPods Statuses:\t{status.active?0} Active \
        ({status.ready?0} Ready) / {status.succeeded?0} Succeeded / {status.failed?0} Failed\n";
    for template in [SELECTOR, LABELS, CONTROLLER, facts] {
        page.add(0, template, job);
    }
    if job.at("spec.completionMode") == "Indexed" {
        page.add(0, "Completed Indexes:\t{status.completedIndexes?<none>}\n", job);
    }
    pod::template(page, job.at("spec.template"));
}

pub fn cron_job(page: &mut Page, cron_job: &Value) {
    let (spec, job) = (&cron_job["spec"], cron_job.at("spec.jobTemplate.spec"));
    page.add(0, LABELS, cron_job);
    let policy = "Schedule:\t{schedule}\nConcurrency Policy:\t{concurrencyPolicy}\nSuspend:\t{suspend|True}\n\
        Successful Job History Limit:\t{successfulJobsHistoryLimit}\nFailed Job History Limit:\t{failedJobsHistoryLimit}\n\
        Starting Deadline Seconds:\t{startingDeadlineSeconds|seconds?<unset>}\n";
    page.add(0, policy, spec);
    let facts = "Selector:\t<unset>\nParallelism:\t{parallelism?<unset>}\nCompletions:\t{completions?<unset>}\n\
        ?Active Deadline Seconds:\t{activeDeadlineSeconds}s\n";
    page.add(0, facts, job);
    pod::template(page, &job["template"]);
    page.add(
        0,
        "Last Schedule Time:\t{lastScheduleTime|date?<unset>}\nActive Jobs:\t{active|names?<none>}\n",
        &cron_job["status"],
    );
}
