//! Probes and lifecycle hooks.

use crate::api::field::Field;
use crate::api::names;
use crate::manifest::json::Json;

pub fn validate_all(container: &Field, grace_seconds: i64) {
    for key in ["lifecycle.postStart", "lifecycle.preStop"].into_iter().filter(|key| container.has(key)) {
        handler(&container.at(key), grace_seconds);
    }
    for key in ["livenessProbe", "readinessProbe", "startupProbe"].into_iter().filter(|key| container.has(key)) {
        let probe = container.at(key);
        handler(&probe, grace_seconds);
        probe.not_negative("initialDelaySeconds timeoutSeconds periodSeconds successThreshold failureThreshold");
        probe.at_least("terminationGracePeriodSeconds", 1, "must be greater than 0");
        if key != "readinessProbe" {
            probe.within("successThreshold", 1, 1, "must be 1");
        } else if probe.has("terminationGracePeriodSeconds") {
            probe.invalid("terminationGracePeriodSeconds", "must not be set for readinessProbes");
        }
    }
}

fn handler(owner: &Field, grace_seconds: i64) {
    let Some(key) = owner.only_one("exec httpGet tcpSocket grpc sleep", "handler type") else {
        return owner.missing("", "must specify a handler type");
    };
    let action = owner.at(key);
    action.port("port");
    action.choice("scheme");
    for header in action.get("httpHeaders").items() {
        action.name_as("httpHeaders", header["name"].text(), names::header_name);
    }
    if key == "exec" {
        action.require("command");
    }
    if key == "sleep" && !(0..=grace_seconds).contains(&action.int("seconds")) {
        let why = format!("must be non-negative and less than terminationGracePeriodSeconds ({grace_seconds})");
        action.invalid_as("", &action.get("seconds").to_string(), &why);
    }
}
