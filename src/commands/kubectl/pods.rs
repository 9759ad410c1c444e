//! What several verbs need to know about pods: their state in a word, and which pod and container a user means.

use super::fields::fill;
use super::prelude::*;
use super::resolve::kind_and_name;
use super::text::{age, or};

/// The status condition of a type, or null.
pub fn condition<'a>(document: &'a Value, wanted: &str) -> &'a Value {
    let conditions = document.at("status.conditions").items();
    conditions.iter().find(|condition| condition["type"].text().eq_ignore_ascii_case(wanted)).unwrap_or(&Value::Null)
}

/// The item of an array that has a name, or null.
pub fn named<'a>(array: &'a Value, name: &str) -> &'a Value {
    array.items().iter().find(|item| item["name"] == name).unwrap_or(&Value::Null)
}

pub fn has_ended(pod: &Value) -> bool {
    matches!(pod.at("status.phase").text(), "Succeeded" | "Failed")
}

/// The READY, STATUS and RESTARTS cells.
pub fn summary(pod: &Value, now: Time) -> String {
    let (spec, status) = (&pod["spec"], &pod["status"]);
    let is_sidecar =
        |container: &Value| named(&spec["initContainers"], container["name"].text())["restartPolicy"] == "Always";
    let mut word = or(status["reason"].text().to_owned(), status["phase"].text());
    if condition(pod, "PodScheduled")["reason"] == "SchedulingGated" {
        word = "SchedulingGated".to_owned();
    }
    let mut counted: Vec<&Value> = Vec::new();
    let mut is_initializing = false;
    for (index, init) in status["initContainerStatuses"].items().iter().enumerate() {
        counted.push(init);
        if init.at("state.terminated.exitCode") != 0 && !(is_sidecar(init) && init["started"].is_true()) {
            word = match trouble(init).filter(|reason| reason != "PodInitializing") {
                Some(reason) => format!("Init:{reason}"),
                None => format!("Init:{index}/{}", spec["initContainers"].items().len()),
            };
            is_initializing = true;
            break;
        }
    }
    let mut ready = counted.iter().filter(|init| is_sidecar(init) && init["ready"].is_true()).count();
    if !is_initializing || condition(pod, "Initialized")["status"] == "True" {
        let containers = status["containerStatuses"].items();
        counted.retain(|init| is_sidecar(init));
        counted.extend(containers);
        let running = containers.iter().filter(|main| main["ready"].is_true() && trouble(main).is_none()).count();
        ready += running;
        word = containers.iter().find_map(trouble).unwrap_or(word);
        if word == "Completed" {
            let failed = containers.iter().find(|main| main.at("state.terminated.exitCode").int() != 0);
            if running > 0 && condition(pod, "Ready")["status"] == "True" {
                word = "Running".to_owned();
            } else if let Some(reason) = failed.and_then(trouble) {
                word = reason;
            } else if running > 0 {
                word = "NotReady".to_owned();
            }
        }
    }
    if !pod.at("metadata.deletionTimestamp").is_null() && !has_ended(pod) {
        word = "Terminating".to_owned();
    }
    let sidecars = spec["initContainers"].items().iter().filter(|init| is_sidecar(init)).count();
    format!("{ready}/{}\t{word}\t{}", spec["containers"].items().len() + sidecars, restarts(&counted, now))
}

/// Why a container is not running.
fn trouble(status: &Value) -> Option<String> {
    let reasons = ["{waiting.reason}", "{terminated.reason}", "?ExitCode:{terminated.exitCode}"];
    reasons.iter().map(|template| fill(template, &status["state"], 0)).find(|reason| !reason.is_empty())
}

fn restarts(statuses: &[&Value], now: Time) -> String {
    let count: i64 = statuses.iter().map(|status| status["restartCount"].int()).sum();
    match statuses.iter().map(|status| status.at("lastState.terminated.finishedAt")).max_by_key(|time| time.text()) {
        Some(last) if count > 0 && !last.is_null() => format!("{count} ({} ago)", age(last, now)),
        _ => count.to_string(),
    }
}

/// The object that `POD` or `TYPE/NAME` names.
pub fn target(call: &Call, word: &str) -> Outcome<Object> {
    let (kind, name) = if word.contains('/') { kind_and_name(word)? } else { (kinds::POD, word) };
    Ok(Object::new(kind, call.cluster.get(kind, &call.namespace(), name)?))
}

/// The name of a pod, or of the pods that a workload or Service selects, the best to talk to first.
///
/// If there are none yet, the verb runs again when one appears.
pub fn behind(call: &mut Call, object: &Object, default_timeout: Time) -> Outcome<Vec<String>> {
    let action = if call.verb.name == "logs" { "get the logs from" } else { "attach to" };
    let selector = object.document.at("spec.selector");
    let selector = match object.kind.kind {
        "Pod" => return Ok(vec![object.name().to_owned()]),
        "Service" if selector.is_null() => {
            let name = object.name();
            let cause = format!("invalid service '{name}': Service is defined without a selector");
            return Err(format!("cannot {action} *v1.Service: {cause}").into());
        }
        "Service" | "ReplicationController" => Selector::from_map(selector),
        "Deployment" | "ReplicaSet" | "StatefulSet" | "DaemonSet" | "Job" => Selector::from_label_selector(selector),
        kind => return Err(format!("cannot {action} *v1.{kind}: selector for *v1.{kind} not implemented").into()),
    };
    if !object.kind.simulated {
        return Err(not_simulated(object.kind.kind));
    }
    // First comes the pod that is furthest along and has been ready for longest.
    let mut pods = call.cluster.glance_at_pods(object.namespace(), &selector, None);
    crate::manifest::order::sort(&mut pods, &|left, right| {
        let [left, right] = [left, right]
            .map(|pod| (!pod.is_placed, pod.phase != "Running", !pod.is_ready, pod.readiness_changed, pod.created));
        left.cmp(&right)
    });
    let pods: Vec<String> = pods.iter().map(|pod| pod.name.to_owned()).collect();
    if pods.is_empty() {
        let deadline = call.cluster.now() + call.args.duration("pod-running-timeout").unwrap_or(default_timeout);
        call.then(Box::new(AwaitPod { selector, deadline }));
    }
    Ok(pods)
}

/// The first of the pods `behind` an object.
pub fn best_behind(call: &mut Call, object: &Object) -> Outcome<Option<Object>> {
    behind(call, object, 60 * SECOND)?.first().map(|name| target(call, name)).transpose()
}

#[derive(Clone)]
struct AwaitPod {
    selector: Selector,
    deadline: Time,
}

impl Wait for AwaitPod {
    fn poll(&mut self, call: &mut Call) -> Outcome<Poll> {
        if !call.cluster.names(kinds::POD, Some(&call.namespace()), &self.selector).is_empty() {
            (call.verb.run)(call).map(|()| Poll::Done(0))
        } else if call.cluster.now() < self.deadline {
            Ok(Poll::Waiting { until: Some(self.deadline), watching: true })
        } else {
            Err("timed out waiting for the condition".into())
        }
    }
}

/// The names of a pod's init containers and containers.
pub fn container_names(pod: &Value) -> Vec<&str> {
    let containers = pod.at("spec.initContainers").items().iter().chain(pod.at("spec.containers").items());
    containers.map(|container| container["name"].text()).collect()
}

/// The container that `-c` names, or else the default one, which the user is told of if there was a choice.
pub fn container(call: &mut Call, pod: &Value) -> String {
    let names = container_names(pod);
    let annotated = pod.at("metadata.annotations")["kubectl.kubernetes.io/default-container"].text();
    match call.args.text("container") {
        "" if names.contains(&annotated) => annotated.to_owned(),
        "" => {
            let (inits, mains) = names.split_at(pod.at("spec.initContainers").items().len());
            let first = mains.first().copied().unwrap_or_default();
            if names.len() > 1 && !call.args.is_on("quiet") {
                let inits: String = inits.iter().map(|name| format!(", {name} (init)")).collect();
                call.io.eprintln(&format!("Defaulted container \"{first}\" out of: {}{inits}", mains.join(", ")));
            }
            first.to_owned()
        }
        given => given.to_owned(),
    }
}
