//! A pod's status as a document.

use serde_json::Value;

use super::admission::add_token_volume;
use super::{Condition, Phase, Pod};
use crate::api::model::Role;
use crate::api::{Quantity, Selector, kinds};
use crate::cluster::images::Reference;
use crate::cluster::kubelet::{Exit, State};
use crate::cluster::store::Id;
use crate::cluster::{Cluster, chance};
use crate::manifest::json::{Json, object, omit_empty};
use crate::manifest::order;
use crate::manifest::time::{SECOND, Time, timestamp};

const CONDITIONS: [(Condition, &str); 5] = [
    (Condition::HasSandbox, "PodReadyToStartContainers"),
    (Condition::Initialized, "Initialized"),
    (Condition::Ready, "Ready"),
    (Condition::ContainersReady, "ContainersReady"),
    (Condition::Scheduled, "PodScheduled"),
];

const PHASES: [&str; 4] = ["Pending", "Running", "Succeeded", "Failed"];
const GATED: (&str, &str) = ("SchedulingGated", "Scheduling is blocked due to non-empty scheduling gates");

/// The little of a pod's document that is needed to count or to choose among thousands. Times are in whole seconds.
pub struct Glance<'a> {
    pub name: &'a str,
    pub phase: &'static str,
    pub is_placed: bool,
    pub is_ready: bool,
    pub readiness_changed: Option<Time>,
    pub created: Time,
}

impl Cluster {
    /// With the `controller`'s uid, only its own.
    pub fn glance_at_pods(&self, namespace: &str, selector: &Selector, controller: Option<&str>) -> Vec<Glance<'_>> {
        let controller = controller.map(|uid| self.store.id_of(uid));
        let mut pods = self.store.select(kinds::POD, Some(namespace), selector);
        pods.retain(|&id| controller.is_none_or(|controller| self.store[id].content.controller == controller));
        let glance = |id: Id| {
            let (object, pod) = (&self.store[id], &self.pods[id]);
            Glance {
                name: object.name.name(),
                phase: PHASES[pod.phase as usize],
                is_placed: pod.node.is_some(),
                is_ready: pod.holds(Condition::Ready),
                readiness_changed: pod.conditions[Condition::Ready as usize].map(|(_, since)| since / SECOND),
                created: object.created / SECOND,
            }
        };
        pods.into_iter().map(glance).collect()
    }
}

/// What the API server says of a pod that only a dry run has made.
pub fn add_first_status(document: &mut Value, now: Time) {
    *document.slot("status.qosClass") = quality_of_service(&document["spec"]).into();
    if !document.at("spec.schedulingGates").is_null() {
        let gated = condition_document("PodScheduled", (false, now), (Some(GATED.0), Some(GATED.1)), None);
        *document.slot("status.conditions") = vec![gated].into();
    }
}

pub fn render(cluster: &Cluster, id: Id, document: &mut Value) {
    let (object, pod) = (&cluster.store[id], &cluster.pods[id]);
    let spec = document.slot("spec");
    add_token_volume(spec, object.name.name());
    if let Some(node) = pod.node {
        spec.put("nodeName", cluster.store[node].name.name().into());
    }
    let statuses = |is_app: bool| {
        let chosen =
            (0..pod.containers.len()).filter(|&index| (pod.spec.containers[index].role == Role::App) == is_app);
        let written = spec[if is_app { "containers" } else { "initContainers" }].items();
        let mut statuses: Vec<Value> =
            chosen.zip(written).map(|(index, written)| container_status(id, pod, index, written)).collect();
        // Only init containers keep the order of the spec.
        if is_app && statuses.len() > 1 {
            order::sort(&mut statuses, &|left, right| left["name"].text().cmp(right["name"].text()));
        }
        omit_empty(statuses.into())
    };
    let host_ip = pod.started.and(pod.node).map(|node| cluster.nodes[node].ip().to_string());
    let pod_ip = pod.reported_ip().map(|ip| ip.to_string());
    let listed = |ip: &Option<String>| ip.as_deref().map(|ip| vec![object! {"ip": ip}]);
    let failure = pod.failure.as_ref().filter(|_| pod.phase.is_final());
    let conditions = CONDITIONS.iter().filter_map(|named| condition(pod, *named, object.generation));
    let status = object! {
        "phase": PHASES[pod.phase as usize],
        "conditions": omit_empty(disruption(pod, object.generation).into_iter().chain(conditions).collect()),
        "initContainerStatuses": statuses(false), "containerStatuses": statuses(true),
        "hostIPs": listed(&host_ip), "hostIP": host_ip, "podIPs": listed(&pod_ip), "podIP": pod_ip,
        "qosClass": quality_of_service(spec), "startTime": pod.started.map(timestamp),
        "observedGeneration": pod.started.map(|_| object.generation),
        "reason": failure.map(|failure| failure.0), "message": failure.map(|failure| &*failure.1),
        "nominatedNodeName": pod.nominated.map(|node| cluster.store[node].name.name()),
    };
    document.put("status", status);
}

fn condition(pod: &Pod, (condition, name): (Condition, &str), generation: u32) -> Option<Value> {
    let (holds, since) = pod.conditions[condition as usize]?;
    let lagging = |what: &str, is_init: bool| {
        let is_lagging = |index: &usize| match (pod.spec.containers[*index].role, &pod.containers[*index].reported) {
            (Role::Sidecar, reported) if is_init => !reported.is_started,
            (role, reported) => !reported.is_ready && role != if is_init { Role::App } else { Role::Init },
        };
        let names: Vec<&str> =
            (0..pod.containers.len()).filter(is_lagging).map(|index| &*pod.spec.containers[index].name).collect();
        Some(format!("containers with {what} status: [{}]", names.join(" ")))
    };
    let (reason, message) = match condition {
        Condition::HasSandbox => (None, None),
        Condition::Scheduled if !holds && pod.spec.is_gated() => (Some(GATED.0), Some(GATED.1.to_owned())),
        Condition::Scheduled => {
            (pod.unschedulable.as_ref().map(|_| "Unschedulable"), pod.unschedulable.as_deref().map(str::to_owned))
        }
        _ if pod.phase == Phase::Succeeded => (Some("PodCompleted"), None),
        _ if !holds && pod.holds(Condition::ContainersReady) && !pod.spec.readiness_gates().is_empty() => {
            let missing = |gate: &Value| {
                format!("corresponding condition of pod readiness gate {} does not exist.", gate["conditionType"])
            };
            (
                Some("ReadinessGatesNotReady"),
                Some(pod.spec.readiness_gates().iter().map(missing).collect::<Vec<_>>().join(", ")),
            )
        }
        // Only the node controller makes a pod unready whose containers are ready.
        _ if holds || pod.holds(Condition::ContainersReady) => (None, None),
        Condition::Initialized => (Some("ContainersNotInitialized"), lagging("incomplete", true)),
        _ if pod.phase == Phase::Failed => (Some("PodFailed"), None),
        _ => (Some("ContainersNotReady"), lagging("unready", false)),
    };
    // The API server sets a gated pod's condition, and observes no generation.
    let generation = (reason != Some(GATED.0)).then_some(generation);
    Some(condition_document(name, (holds, since), (reason, message.as_deref()), generation))
}

fn disruption(pod: &Pod, generation: u32) -> Option<Value> {
    let ((reason, message), since) = pod.disruption.map(|(cause, since)| (cause.words(), since))?;
    let message = message.or(pod.failure.as_ref().map(|failure| &*failure.1));
    Some(condition_document("DisruptionTarget", (true, since), (Some(reason), message), Some(generation)))
}

fn condition_document(
    name: &str,
    state: (bool, Time),
    words: (Option<&str>, Option<&str>),
    generation: Option<u32>,
) -> Value {
    let mut document = object! {
        "type": name, "status": if state.0 { "True" } else { "False" }, "reason": words.0, "message": words.1,
        "lastTransitionTime": timestamp(state.1), "observedGeneration": generation,
    };
    document.slot("lastProbeTime");
    document
}

fn container_status(id: Id, pod: &Pod, index: usize, written: &Value) -> Value {
    let (container, reported) = (&pod.containers[index], &pod.containers[index].reported);
    let container_id = |run: u32| {
        format!("containerd://{}", chance::digest(chance::mix(u64::from(id) << 16 | index as u64) ^ u64::from(run)))
    };
    let terminated = |exit: &Exit| {
        object! {"terminated": object! {
            "containerID": container_id(exit.run), "exitCode": exit.code, "reason": exit.reason,
            "startedAt": timestamp(exit.started), "finishedAt": timestamp(exit.finished),
            "message": container.run_numbered(exit.run).and_then(|run| run.termination_message()),
        }}
    };
    let state = match &reported.state {
        State::Waiting(blocked) => {
            object! {"waiting": object! {"reason": blocked.reason, "message": blocked.message.as_deref()}}
        }
        State::Running(since) => object! {"running": object! {"startedAt": timestamp(*since)}},
        State::Terminated(exit) => terminated(exit),
    };
    let mount_status = |mount: &Value| {
        let is_read_only = mount["readOnly"].is_true();
        object! {
            "name": mount["name"].clone(), "mountPath": mount["mountPath"].clone(),
            "readOnly": is_read_only.then_some(true), "recursiveReadOnly": is_read_only.then_some("Disabled"),
        }
    };
    let mut status = object! {
        "name": written["name"].clone(), "image": written["image"].clone(), "imageID": "", "state": state,
        "lastState": reported.last.as_ref().map_or(object! {}, terminated), "restartCount": reported.restarts,
        "ready": reported.is_ready, "started": reported.is_started,
        "volumeMounts": omit_empty(written["volumeMounts"].items().iter().map(mount_status).collect()),
    };
    let has_run = reported.last.is_some() || !matches!(reported.state, State::Waiting(_));
    if let Some(Ok(image)) =
        container.run_numbered(reported.restarts).filter(|_| has_run).map(|run| Reference::parse(&run.spec.image))
    {
        let digest = chance::digest(
            chance::hash(&[&image.repository, &image.tag]) ^ container.run.as_ref().map_or(1, |run| run.build.into()),
        );
        status.put("image", image.to_string().into());
        status.put("imageID", format!("{}@sha256:{digest}", image.repository).into());
        status.put("containerID", container_id(reported.restarts).into());
        status.put("resources", written["resources"].clone());
        status.put("allocatedResources", written.at("resources.requests").clone());
    }
    status
}

pub fn quality_of_service(spec: &Value) -> &'static str {
    let (mut has_any, mut is_exact) = (false, true);
    let containers = spec["initContainers"].items().iter().chain(spec["containers"].items());
    for resources in containers.map(|container| &container["resources"]) {
        for name in ["cpu", "memory"] {
            let [request, limit] = ["requests", "limits"].map(|side| Quantity::of(&resources[side][name]).milli());
            has_any |= request > 0 || limit > 0;
            is_exact &= limit > 0 && request == limit;
        }
    }
    if is_exact {
        "Guaranteed"
    } else if has_any {
        "Burstable"
    } else {
        "BestEffort"
    }
}
