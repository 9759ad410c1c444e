//! The few fields that controllers act on, read once from an admitted document.

mod deployment;
mod placement;
mod pod;
mod probe;
mod route;
mod service;

use serde_json::Value;

pub use deployment::{DeploymentSpec, Limits};
pub use placement::{NodeTerm, PREFERRED, Placement, PodRule, PodTerm, REQUIRED, Taint};
pub use pod::{ContainerSpec, Mount, PodSpec, PullPolicy, Resources, RestartPolicy, Role, containers_in, pod_amount};
pub use probe::{Handler, Port, Probe, ProbeKind};
pub use route::{Pattern, RouteSpec, Rule};
pub use service::{ServicePort, ServiceSpec};

use crate::manifest::json::Json;
use crate::manifest::time::{SECOND, Time};

pub fn count(value: &Value) -> u32 {
    value.int().clamp(0, i64::from(i32::MAX)) as u32
}

pub fn seconds(value: &Value) -> Time {
    Time::from(count(value)) * SECOND
}

pub fn strings(list: &Value) -> Vec<String> {
    list.items().iter().map(|item| item.text().to_owned()).collect()
}

/// A number of pods, or a percentage of `whole`.
pub fn share_of(value: &Value, whole: u32, rounds_up: bool) -> u32 {
    let Some(percent) = value.text().strip_suffix('%') else { return count(value) };
    let hundredths = u64::from(percent.parse().unwrap_or(u32::MAX)) * u64::from(whole);
    ((hundredths + if rounds_up { 99 } else { 0 }) / 100).min(i32::MAX as u64) as u32
}
