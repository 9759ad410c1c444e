//! Jobs and CronJobs.

use serde_json::Value;

use super::replica_set::{POD_NAMES, default_workload, matching_labels};
use super::{METADATA_ONLY, Rules, fill, fill_each, for_each, metadata, old_spec, pod};
use crate::api::field::Field;
use crate::api::{Schedule, Selector, names};
use crate::manifest::json::Json;

pub const JOB: Rules = Rules { default: default_job, validate: validate_job, ..METADATA_ONLY };

pub const CRON_JOB: Rules = Rules {
    default: |document, _| {
        let defaults = "concurrencyPolicy=Allow suspend=false successfulJobsHistoryLimit=3 failedJobsHistoryLimit=1";
        fill(document.slot("spec"), defaults);
        for_each(document, "spec.jobTemplate.spec.template.spec", &pod::default_spec);
    },
    validate: validate_cron_job,
    ..METADATA_ONLY
};

/// Leaves room in a label for the minute that a CronJob adds to the names of its Jobs.
const LONGEST_CRON_JOB_NAME: usize = 52;
/// How the names in the time zone database begin. The database itself is too large to ship.
const ZONE_AREAS: &str = "Africa America Antarctica Arctic Asia Atlantic Australia Brazil Canada Chile Etc Europe \
    Indian Mexico Pacific US UTC GMT CET EET WET EST MST HST Japan Singapore Israel PRC";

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
        fill_each(spec, "podFailurePolicy.rules.onPodConditions status=True");
    }
    default_workload(
        document,
        "parallelism=1 backoffLimit=6 completionMode=NonIndexed suspend=false manualSelector=false \
         podReplacementPolicy=TerminatingOrFailed",
    );
}

fn validate_job(root: &Field, old: Option<&Value>) {
    let spec = root.at("spec");
    metadata::warn_of_host_name(root, old, POD_NAMES);
    validate_spec(&spec);
    if !spec.get("manualSelector").is_true() {
        spec.name_as("template.labels", root.text("metadata.name"), too_long_for_label);
    }
    if (old.is_some() || spec.get("manualSelector").is_true()) && spec.require("selector") {
        matching_labels(&spec.at("template"), Some(&Selector::from_label_selector(spec.get("selector"))));
    }
    let old = old_spec(old);
    if spec.text("completionMode") != "Indexed" {
        spec.immutable("completions", old);
    } else if old.is_some_and(|old| old["completions"] != *spec.get("completions"))
        && spec.get("completions") != spec.get("parallelism")
    {
        spec.invalid("completions", "can only be modified in tandem with spec.parallelism");
    }
    for field in "selector template completionMode podFailurePolicy backoffLimitPerIndex successPolicy".split(' ') {
        spec.immutable(field, old);
    }
}

fn too_long_for_label(name: &str) -> Vec<String> {
    names::label_value(&"a".repeat(name.len()))
}

fn validate_spec(spec: &Field) {
    spec.not_negative(
        "parallelism completions activeDeadlineSeconds backoffLimit ttlSecondsAfterFinished backoffLimitPerIndex \
         maxFailedIndexes",
    );
    if spec.has("maxFailedIndexes") && !spec.has("backoffLimitPerIndex") {
        spec.missing("backoffLimitPerIndex", "when maxFailedIndexes is specified");
    }
    if spec.text("completionMode") != "Indexed" {
        for field in ["backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"] {
            if spec.has(field) {
                spec.invalid(field, "requires indexed completion mode");
            }
        }
    } else if !spec.has("completions") {
        spec.missing("completions", "when completion mode is Indexed");
    }
    for rule in spec.at("podFailurePolicy.rules").items() {
        match (rule.has("onExitCodes"), rule.has("onPodConditions")) {
            (true, true) => rule.invalid_as("", "specifying both OnExitCodes and OnPodConditions is not supported", ""),
            (false, false) => rule.invalid_as("", "specifying one of OnExitCodes and OnPodConditions is required", ""),
            _ => {}
        }
    }
    pod::validate_template(&spec.at("template"));
    let policy = "template.spec.restartPolicy";
    match spec.text(policy) {
        "Always" => spec.missing(policy, "valid values: \"OnFailure\", \"Never\""),
        "OnFailure" if spec.has("podFailurePolicy") => {
            spec.invalid(policy, "only \"Never\" is supported when podFailurePolicy is specified");
        }
        _ => spec.one_of(policy, &["OnFailure", "Never"]),
    }
}

fn validate_cron_job(root: &Field, _: Option<&Value>) {
    let spec = root.at("spec");
    if spec.text("schedule").contains("TZ") {
        spec.invalid("schedule", "cannot use TZ or CRON_TZ in schedule, use timeZone field instead");
    } else if spec.require("schedule")
        && let Err(why) = Schedule::parse(spec.text("schedule"))
    {
        spec.invalid("schedule", &why);
    }
    spec.not_negative("startingDeadlineSeconds");
    let zone = spec.text("timeZone");
    if spec.has("timeZone") && !ZONE_AREAS.split(' ').any(|area| zone.split('/').next() == Some(area)) {
        spec.invalid("timeZone", &format!("unknown time zone {zone}"));
    }
    let job = spec.at("jobTemplate.spec");
    validate_spec(&job);
    if job.has("selector") {
        job.invalid("selector", "`selector` will be auto-generated");
    }
    spec.not_negative("successfulJobsHistoryLimit failedJobsHistoryLimit");
    if root.text("metadata.name").len() > LONGEST_CRON_JOB_NAME {
        root.invalid("metadata.name", "must be no more than 52 characters");
    }
}
