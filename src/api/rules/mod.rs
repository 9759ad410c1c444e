//! Defaults and validation, a file for each kind or family of kinds.

mod autoscaler;
mod budget;
mod config;
mod deployment;
mod endpoints;
mod gateway;
mod ingress;
mod job;
mod job_policy;
pub mod metadata;
mod network_policy;
pub mod pod;
mod priority_class;
mod quota;
mod replica_set;
mod service;
mod stateful_set;
mod storage;
mod stored;
mod webhook;

use serde_json::Value;

pub use self::deployment::TEMPLATE_GENERATION;
pub use self::service::needs_health_port;
pub use self::storage::volume_source;
pub use autoscaler::upgrade_autoscaler;

use super::Kind;
use super::field::Field;
use super::names::{self, NameRule};
use crate::manifest::json::{Json, for_each};

/// Both functions are also given the object that is being replaced, if there is one.
pub struct Rules {
    pub name: NameRule,
    pub default: fn(&mut Value, Option<&Value>),
    pub validate: fn(&Field, Option<&Value>),
}

const METADATA_ONLY: Rules = Rules { name: names::subdomain, default: |_, _| {}, validate: |_, _| {} };

pub fn of(kind: &Kind) -> &'static Rules {
    match kind.kind {
        "ConfigMap" => &config::CONFIG_MAP,
        "CronJob" => &job::CRON_JOB,
        "DaemonSet" => &deployment::DAEMON_SET,
        "Deployment" => &deployment::DEPLOYMENT,
        "Endpoints" => &endpoints::ENDPOINTS,
        "EndpointSlice" => &endpoints::SLICE,
        "HorizontalPodAutoscaler" => &autoscaler::AUTOSCALER,
        "Gateway" => &gateway::GATEWAY,
        "HTTPRoute" => &gateway::HTTP_ROUTE,
        "Ingress" => &ingress::INGRESS,
        "IngressClass" => &ingress::CLASS,
        "Job" => &job::JOB,
        "LimitRange" => &quota::LIMIT_RANGE,
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => &webhook::CONFIGURATION,
        "Namespace" => &stored::NAMESPACE,
        "NetworkPolicy" => &network_policy::NETWORK_POLICY,
        "Node" => &stored::NODE,
        "PersistentVolumeClaim" => &storage::CLAIM,
        "PersistentVolume" => &storage::VOLUME,
        "Pod" => &pod::POD,
        "PodDisruptionBudget" => &budget::DISRUPTION_BUDGET,
        "PriorityClass" => &priority_class::PRIORITY_CLASS,
        "ReplicaSet" => &replica_set::REPLICA_SET,
        "ReplicationController" => &replica_set::REPLICATION_CONTROLLER,
        "ResourceQuota" => &quota::QUOTA,
        "Role" | "ClusterRole" => &stored::ROLE,
        "RoleBinding" | "ClusterRoleBinding" => &stored::ROLE_BINDING,
        "Secret" => &config::SECRET,
        "Service" => &service::SERVICE,
        "StatefulSet" => &stateful_set::STATEFUL_SET,
        "StorageClass" => &storage::CLASS,
        _ => &METADATA_ONLY,
    }
}

/// Gives a new object the status that it has before any controller has seen it.
pub fn start_status(kind: &Kind, document: &mut Value) {
    let defaults = match kind.kind {
        "Deployment" | "Job" | "CronJob" | "ResourceQuota" => "status={}",
        "ReplicaSet" | "ReplicationController" => "status.replicas=0",
        "StatefulSet" => "status.replicas=0 status.availableReplicas=0",
        "Service" | "Ingress" => "status.loadBalancer={}",
        "DaemonSet" => {
            "status.currentNumberScheduled=0 status.desiredNumberScheduled=0 status.numberMisscheduled=0 status.numberReady=0"
        }
        "Pod" | "PersistentVolumeClaim" | "PersistentVolume" => "status.phase=Pending",
        "HorizontalPodAutoscaler" => "status.currentMetrics=null status.desiredReplicas=0",
        "PodDisruptionBudget" => {
            "status.currentHealthy=0 status.desiredHealthy=0 status.disruptionsAllowed=0 status.expectedPods=0"
        }
        "Namespace" => "status.phase=Active",
        _ => return,
    };
    document.unset("status");
    fill(document, defaults);
}

/// Sets each `path=value` that is not yet set, unless the object itself is absent. A value is JSON, or else text.
fn fill(object: &mut Value, defaults: &str) {
    for (path, default) in defaults.split(' ').filter_map(|pair| pair.split_once('=')) {
        if object.is_object() && object.at(path).is_null() {
            *object.slot(path) = serde_json::from_str(default).unwrap_or_else(|_| default.into());
        }
    }
}

/// Applies lines of `path defaults`.
fn fill_each(value: &mut Value, table: &str) {
    for (path, defaults) in table.lines().filter_map(|line| line.trim_ascii().split_once(' ')) {
        for_each(value, path, &|object| fill(object, defaults));
    }
}

fn old_spec(old: Option<&Value>) -> Option<&Value> {
    old.map(|old| &old["spec"])
}
