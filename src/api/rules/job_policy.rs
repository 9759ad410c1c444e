//! What decides that a Job has failed or succeeded before its counts do.

use crate::api::field::Field;
use crate::api::names;
use crate::manifest::json::Json;
use crate::manifest::text::{Seen, quote};

fn among(owner: &Field, key: &str, choices: &[&str]) {
    owner.required_choice(key, choices, &format!("valid values: [\"{}\"]", choices.join("\" \"")));
}

pub fn failure_rule(rule: &Field, spec: &Field) {
    among(rule, "action", &["Count", "FailIndex", "FailJob", "Ignore"]);
    if rule.text("action") == "FailIndex" && !spec.has("backoffLimitPerIndex") {
        rule.invalid("action", "requires the backoffLimitPerIndex to be set");
    }
    if rule.has("onExitCodes") {
        exit_codes(&rule.at("onExitCodes"), spec);
    }
    for pattern in rule.at("onPodConditions").items() {
        pattern.name("type", names::qualified_name);
        among(&pattern, "status", &["False", "True", "Unknown"]);
    }
    let problem = match (rule.has("onExitCodes"), rule.has("onPodConditions")) {
        (true, true) => "specifying both OnExitCodes and OnPodConditions is not supported",
        (false, false) => "specifying one of OnExitCodes and OnPodConditions is required",
        _ => return,
    };
    rule.invalid_as("", problem, "");
}

fn exit_codes(codes: &Field, spec: &Field) {
    among(codes, "operator", &["In", "NotIn"]);
    let pod = spec.get("template.spec");
    let mut containers = pod["containers"].items().iter().chain(pod["initContainers"].items());
    let name = codes.get("containerName");
    if !name.is_null() && !containers.any(|container| container["name"] == *name) {
        codes.invalid("containerName", "must be one of the container or initContainer names in the pod template");
    }
    if !codes.has("values") {
        codes.invalid("values", "at least one value is required");
    }
    let mut seen = Seen::default();
    for code in codes.at("values").items() {
        if code.int("") == 0 && codes.text("operator") == "In" {
            code.invalid("", "must not be 0 for the In operator");
        }
        if seen.repeats(&code.shown("")) {
            code.duplicate("");
        }
    }
    if !codes.get("values").items().is_sorted_by_key(Json::int) {
        codes.invalid("values", "must be ordered");
    }
}

pub fn success(policy: &Field, completions: i64) {
    if !policy.has("rules") {
        policy.missing("rules", "at least one rules must be specified when the successPolicy is specified");
    }
    for rule in policy.at("rules").items() {
        if rule.value.entries().next().is_none() {
            rule.missing("", "at least one of succeededCount or succeededIndexes must be specified");
        }
        let listed = rule.get("succeededIndexes").as_str().map(|indexes| {
            let refuse =
                |why: &String| rule.invalid("succeededIndexes", &format!("error parsing succeededIndexes: {why}"));
            count_indexes(indexes, completions).inspect_err(refuse).unwrap_or_default()
        });
        rule.not_negative("succeededCount");
        let limits =
            [(Some(completions), "specified completions"), (listed, "indexes in the specified succeededIndexes field")];
        for (most, what) in limits.into_iter().filter_map(|(most, what)| Some((most?, what))) {
            let why = format!("must be less than or equal to {most} (the number of {what})");
            rule.within("succeededCount", i64::MIN, most, &why);
        }
    }
}

/// `1,3-5` has four.
fn count_indexes(text: &str, completions: i64) -> Result<i64, String> {
    let (mut count, mut last) = (0, -1);
    for fragment in text.split(',').filter(|_| !text.is_empty()) {
        if fragment.matches('-').count() > 1 {
            let rule = "the requirement that an index interval can have at most two parts separated by '-'";
            return Err(format!("the fragment {} violates {rule}", quote(fragment)));
        }
        for (place, word) in fragment.split('-').enumerate() {
            let index: i64 =
                word.parse().map_err(|_| format!("cannot convert string to integer for index: {}", quote(word)))?;
            if index >= completions {
                return Err(format!("too large index: {}", quote(word)));
            } else if index <= last {
                return Err(format!("non-increasing order, previous: {last}, current: {index}"));
            }
            count += if place == 0 { 1 } else { index - last };
            last = index;
        }
    }
    Ok(count)
}
