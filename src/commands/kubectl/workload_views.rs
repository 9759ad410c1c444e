//! The views of Jobs, storage and quotas.

use super::fields::fill;
use super::pods::condition;
use super::prelude::*;
use super::text::{age, join, short_duration};
use crate::cluster::{is_default_class, storage_class_name};
use crate::manifest::time::parse_timestamp;

const ACCESS_MODES: [(&str, &str); 4] =
    [("ReadWriteOnce", "RWO"), ("ReadOnlyMany", "ROX"), ("ReadWriteMany", "RWX"), ("ReadWriteOncePod", "RWOP")];

pub fn show(view: &str, value: &Value, now: Time) -> String {
    let filled = |template: &str| fill(template, value, now);
    let is_deleted = !value.at("metadata.deletionTimestamp").is_null();
    match view {
        "job-status" => {
            let holds = |name: &&str| {
                if *name == "Terminating" { is_deleted } else { condition(value, name)["status"] == "True" }
            };
            let states = ["Complete", "Failed", "Terminating", "Suspended", "FailureTarget", "SuccessCriteriaMet"];
            states.into_iter().find(holds).unwrap_or("Running").to_owned()
        }
        "completions" if value["completions"].is_null() && value["parallelism"].int() > 1 => {
            filled("1 of {parallelism}")
        }
        "completions" => filled("{completions?1}"),
        "job-duration" if value["completionTime"].is_null() => filled("?{startTime|since}"),
        "job-duration" | "time-taken" => {
            let [start, end] = ["startTime", "completionTime"].map(|field| parse_timestamp(value[field].text()));
            start.zip(end).map_or(String::new(), |(start, end)| short_duration(end - start))
        }
        "since" => age(value, now),
        "seconds" => filled("{}s"),
        "names" => join(value, ", ", &|item| item["name"].text().to_owned()),
        "phase" if is_deleted => "Terminating".to_owned(),
        "phase-and-lasting" if is_deleted => filled("Terminating (lasts {metadata.deletionTimestamp|age})"),
        "phase" | "phase-and-lasting" => filled("{status.phase}"),
        "access-modes" => {
            let modes = ACCESS_MODES.iter().filter(|mode| value.items().contains(&mode.0.into()));
            modes.map(|mode| mode.1).collect::<Vec<_>>().join(",")
        }
        "storage-class" => storage_class_name(value).to_owned(),
        "claim-capacity" if !value.at("spec.volumeName").is_null() => filled("{status.capacity.storage?0}"),
        "claim" => filled("{namespace}/{name}"),
        "is-default-class" if is_default_class(value) => "Yes".to_owned(),
        "default-mark" if is_default_class(value) => " (default)".to_owned(),
        "quota-requests" | "quota-limits" => {
            let hard =
                value["hard"].entries().filter(|entry| entry.0.starts_with("limits.") == (view == "quota-limits"));
            let cells = hard.map(|(name, hard)| format!("{name}: {}/{}", value["used"][name].text(), hard.text()));
            cells.collect::<Vec<_>>().join(", ")
        }
        "revision-owner" if value["controller"].is_true() => {
            let kind = Kind::of(value["apiVersion"].text(), value["kind"].text());
            format!("{}/{}", kind.map_or(filled("{kind|lower}"), Kind::singular), value["name"].text())
        }
        // A view with a condition shows nothing where that does not hold.
        _ => String::new(),
    }
}
