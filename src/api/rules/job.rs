//! Jobs and CronJobs.

use serde_json::Value;

use super::replica_set::{POD_NAMES, default_workload, matching_labels};
use super::{METADATA_ONLY, Rules, fill, fill_each, for_each, job_policy, metadata, pod};
use crate::api::field::Field;
use crate::api::{Schedule, Selector, TimeZone, names};
use crate::manifest::json::{Json, omit_empty};

pub const JOB: Rules = Rules { default: default_job, validate: validate_job, ..METADATA_ONLY };

pub const CRON_JOB: Rules = Rules {
    default: |document, _| {
        let defaults = "concurrencyPolicy=Allow suspend=false successfulJobsHistoryLimit=3 failedJobsHistoryLimit=1";
        fill(document.slot("spec"), defaults);
        for_each(document, "spec.jobTemplate.spec", &|spec| fill_each(spec, POLICY_DEFAULTS));
        for_each(document, "spec.jobTemplate.spec.template.spec", &pod::default_spec);
    },
    validate: validate_cron_job,
    ..METADATA_ONLY
};

/// Leaves room in a label for the minute that a CronJob adds to the names of its Jobs.
const LONGEST_CRON_JOB_NAME: usize = 52;

const POLICY_DEFAULTS: &str = "podFailurePolicy rules=null
    podFailurePolicy.rules.onPodConditions status=True";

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
        fill_each(spec, POLICY_DEFAULTS);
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
    if let Some(old) = old.filter(|_| spec.has("selector") && !spec.get("manualSelector").is_true()) {
        generated_labels(&spec.at("template.metadata.labels"), &old["metadata"]);
    }
    validate_spec(&spec);
    if !spec.get("manualSelector").is_true() {
        spec.name_as("template.labels", root.text("metadata.name"), too_long_for_label);
    }
    if old.is_some() || spec.get("manualSelector").is_true() {
        let selector = spec.require("selector").then(|| Selector::from_label_selector(spec.get("selector")));
        matching_labels(&spec.at("template"), selector.as_ref());
    }
    let last_host = format!("{}-{}", root.text("metadata.name"), spec.int("completions") - 1);
    let has_hosts = spec.text("completionMode") == "Indexed" && spec.int("completions") > 0;
    if old.is_none() && has_hosts && !names::dns_label(&last_host).is_empty() {
        root.invalid("metadata.name", &format!("will not able to create pod with invalid DNS label {last_host}"));
    }
    let allowed = old.map(|old| with_new_placement(old, spec.get("template")));
    let old = allowed.as_ref();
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

/// The old spec, with what may still change in the template of a suspended Job that has never started.
fn with_new_placement(old: &Value, template: &Value) -> Value {
    let mut spec = old["spec"].clone();
    if spec["suspend"].is_true() && old.at("status.startTime").is_null() {
        let allowed = spec.slot("template");
        for key in ["labels", "annotations"] {
            allowed.slot("metadata").put(key, template["metadata"][key].clone());
        }
        for key in ["nodeSelector", "tolerations", "schedulingGates"] {
            allowed.slot("spec").put(key, template["spec"][key].clone());
        }
        let mut affinity = allowed.unset("spec.affinity");
        affinity.put("nodeAffinity", template.at("spec.affinity.nodeAffinity").clone());
        allowed.slot("spec").put("affinity", omit_empty(affinity));
    }
    spec
}

/// An update must keep the labels that the server gave the template.
fn generated_labels(labels: &Field, metadata: &Value) {
    for prefix in ["", "batch.kubernetes.io/"] {
        for (label, field) in [("controller-uid", "uid"), ("job-name", "name")] {
            let (key, why) = (format!("{prefix}{label}"), format!("must be '{}'", metadata[field].text()));
            match labels.value.get(&key) {
                None => labels.missing(&format!("[{key}]"), &why),
                Some(value) if *value != metadata[field] => {
                    labels.invalid_as(&format!("[{key}]"), &labels.shown(""), &why)
                }
                Some(_) => {}
            }
        }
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
    spec.choice("completionMode");
    let is_indexed = spec.text("completionMode") == "Indexed";
    let refuse_unindexed = |field: &str| {
        if spec.has(field) {
            spec.invalid(field, "requires indexed completion mode");
        }
    };
    if is_indexed {
        validate_indexed(spec);
    } else if matches!(spec.get("completionMode").as_str(), None | Some("NonIndexed")) {
        ["backoffLimitPerIndex", "maxFailedIndexes"].into_iter().for_each(refuse_unindexed);
    }
    spec.at("podFailurePolicy.rules").items().for_each(|rule| job_policy::failure_rule(&rule, spec));
    if !is_indexed {
        refuse_unindexed("successPolicy");
    } else if spec.has("successPolicy") && spec.has("completions") {
        job_policy::success(&spec.at("successPolicy"), spec.int("completions"));
    }
    let replacements: &[&str] =
        if spec.has("podFailurePolicy") { &["Failed"] } else { &["Failed", "TerminatingOrFailed"] };
    spec.one_of("podReplacementPolicy", replacements);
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

fn validate_indexed(spec: &Field) {
    let at_most = |field, most: i64, when: &str| {
        spec.within(field, i64::MIN, most, &format!("must be less than or equal to {most}{when}"));
    };
    if !spec.has("completions") {
        spec.missing("completions", "when completion mode is Indexed");
    }
    at_most("parallelism", 100_000, " when completion mode is Indexed");
    if let Some(completions) = spec.get("completions").as_i64() {
        spec.within("maxFailedIndexes", i64::MIN, completions, "must be less than or equal to completions");
    }
    at_most("maxFailedIndexes", 100_000, "");
}

fn validate_cron_job(root: &Field, old: Option<&Value>) {
    metadata::warn_of_host_name(root, old, POD_NAMES);
    let spec = root.at("spec");
    if spec.text("schedule").contains("TZ") {
        spec.invalid("schedule", "cannot use TZ or CRON_TZ in schedule, use timeZone field instead");
    } else if spec.require("schedule")
        && let Err(why) = Schedule::parse(spec.text("schedule"))
    {
        spec.invalid("schedule", &why);
    }
    spec.not_negative("startingDeadlineSeconds");
    match spec.get("timeZone").as_str() {
        Some("") => spec.invalid("timeZone", "timeZone must be nil or non-empty string"),
        Some(zone) if zone.eq_ignore_ascii_case("Local") => {
            spec.invalid(
                "timeZone",
                "timeZone must be an explicit time zone as defined in https://www.iana.org/time-zones",
            );
        }
        Some(zone) if TimeZone::named(zone).is_none() => spec.invalid("timeZone", &format!("unknown time zone {zone}")),
        _ => {}
    }
    spec.choice("concurrencyPolicy");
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
