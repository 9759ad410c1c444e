//! The few fields that controllers act on, read once from an admitted document.

mod deployment;
mod pod;
mod route;
mod service;

use serde_json::Value;

pub use deployment::{DeploymentSpec, Limits};
pub use pod::{
    ContainerSpec, Handler, Mount, PodSpec, Port, Probe, ProbeKind, PullPolicy, Resources, RestartPolicy, Role,
};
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
