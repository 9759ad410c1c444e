//! Jobs and CronJobs.

use serde_json::Value;

use super::replica_set::default_workload;
use super::{METADATA_ONLY, Rules, fill, for_each, old_spec, pod};
use crate::api::field::Field;
use crate::manifest::json::Json;

pub const JOB: Rules = Rules {
    default: default_job,
    validate: |root, old| {
        validate_spec(&root.at("spec"));
        root.at("spec").immutable("template", old_spec(old));
    },
    ..METADATA_ONLY
};

pub const CRON_JOB: Rules = Rules {
    default: |document, _| {
        let defaults = "concurrencyPolicy=Allow suspend=false successfulJobsHistoryLimit=3 failedJobsHistoryLimit=1";
        fill(document.slot("spec"), defaults);
        for_each(document, "spec.jobTemplate.spec.template.spec", &pod::default_spec);
    },
    validate: |root, _| {
        let spec = root.at("spec");
        let parts: Vec<&str> = spec.text("schedule").split_ascii_whitespace().collect();
        if spec.require("schedule") && parts.len() != 5 && !spec.text("schedule").starts_with('@') {
            spec.invalid(
                "schedule",
                &format!("expected exactly 5 fields, found {}: [{}]", parts.len(), parts.join(" ")),
            );
        }
        spec.not_negative("startingDeadlineSeconds successfulJobsHistoryLimit failedJobsHistoryLimit");
        validate_spec(&spec.at("jobTemplate.spec"));
    },
    ..METADATA_ONLY
};

fn default_job(document: &mut Value, _: Option<&Value>) {
    let spec = document.slot("spec");
    if spec["parallelism"].is_null() {
        fill(spec, "completions=1");
    }
    if !spec["backoffLimitPerIndex"].is_null() {
        fill(spec, "backoffLimit=2147483647");
    }
    if !spec["podFailurePolicy"].is_null() {
        fill(spec, "podReplacementPolicy=Failed");
    }
    default_workload(
        document,
        "parallelism=1 backoffLimit=6 completionMode=NonIndexed suspend=false manualSelector=false \
         podReplacementPolicy=TerminatingOrFailed",
    );
}

fn validate_spec(spec: &Field) {
    spec.not_negative("parallelism completions activeDeadlineSeconds backoffLimit ttlSecondsAfterFinished");
    if spec.text("completionMode") == "Indexed" && !spec.has("completions") {
        spec.missing("completions", "when completion mode is Indexed");
    }
    pod::validate_template(&spec.at("template"));
    match spec.text("template.spec.restartPolicy") {
        "Always" => spec.missing("template.spec.restartPolicy", "valid values: \"OnFailure\", \"Never\""),
        _ => spec.one_of("template.spec.restartPolicy", &["OnFailure", "Never"]),
    }
}
