//! Pods and pod templates.

use super::{CONTROLLER, LABELS, Page};
use crate::api::Quantity;
use crate::commands::kubectl::fields::fill;
use crate::commands::kubectl::pods::{condition, has_ended, named};
use crate::commands::kubectl::prelude::*;
use crate::commands::kubectl::text::{pairs, short_duration};
use crate::manifest::order::sort;
use crate::manifest::time::{parse_timestamp, unix_seconds};

const PLACEMENT: &str =
    "Node-Selectors:\t{nodeSelector|pair-lines?<none>}\nTolerations:\t{tolerations|tolerations?<none>}\n";

/// By the key of a volume's source.
const VOLUMES: &[(&str, &str)] = &[
    ("configMap", "Type:\tConfigMap (a volume populated by a ConfigMap)\nName:\t{name}\nOptional:\t{optional?false}\n"),
    (
        "secret",
        "Type:\tSecret (a volume populated by a Secret)\nSecretName:\t{secretName}\nOptional:\t{optional?false}\n",
    ),
    (
        "emptyDir",
        "Type:\tEmptyDir (a temporary directory that shares a pod's lifetime)\nMedium:\t{medium}\n\
         SizeLimit:\t{sizeLimit?<unset>}\n",
    ),
    ("hostPath", "Type:\tHostPath (bare host directory volume)\nPath:\t{path}\nHostPathType:\t{type}\n"),
    (
        "persistentVolumeClaim",
        "Type:\tPersistentVolumeClaim (a reference to a PersistentVolumeClaim in the same namespace)\n\
         ClaimName:\t{claimName}\nReadOnly:\t{readOnly?false}\n",
    ),
    (
        "nfs",
        "Type:\tNFS (an NFS mount that lasts the lifetime of a pod)\nServer:\t{server}\nPath:\t{path}\n\
         ReadOnly:\t{readOnly?false}\n",
    ),
    ("local", "Type:\tLocalVolume (a persistent volume backed by local storage on a node)\nPath:\t{path}\n"),
    (
        "csi",
        "Type:\tCSI (a Container Storage Interface (CSI) volume source)\nDriver:\t{driver}\nFSType:\t{fsType}\n\
         ?VolumeHandle:\t{volumeHandle}\nReadOnly:\t{readOnly?false}\nVolumeAttributes:\t{volumeAttributes|pair-lines?<none>}\n",
    ),
    ("downwardAPI", "Type:\tDownwardAPI (a volume populated by information about the pod)\nItems:\n"),
    ("projected", "Type:\tProjected (a volume that contains injected data from multiple sources)\n"),
];

const PROJECTIONS: &[(&str, &str)] = &[
    ("serviceAccountToken", "TokenExpirationSeconds:\t{expirationSeconds}\n"),
    ("configMap", "ConfigMapName:\t{name}\nOptional:\t{optional?false}\n"),
    ("secret", "SecretName:\t{name}\nOptional:\t{optional?false}\n"),
    ("downwardAPI", "DownwardAPI:\ttrue\n"),
];

const STATES: &[(&str, &str)] = &[
    ("running", "Running\n  Started:\t{startedAt|date}\n"),
    ("waiting", "Waiting\n?  Reason:\t{reason}\n"),
    (
        "terminated",
        "Terminated\n?  Reason:\t{reason}\n?  Message:\t{message}\n  Exit Code:\t{exitCode}\n?  Signal:\t{signal}\n  \
         Started:\t{startedAt|date}\n  Finished:\t{finishedAt|date}\n",
    ),
];

const REFERENCES: &[(&str, &str)] = &[
    ("secretKeyRef", "<set to the key '{key}' in secret '{name}'>\tOptional: {optional?false}"),
    ("configMapKeyRef", "<set to the key '{key}' of config map '{name}'>\tOptional: {optional?false}"),
    ("fieldRef", " ({apiVersion}:{fieldPath})"),
    ("resourceFieldRef", " ({resource})"),
];

/// Fills the template of whichever alternative `value` holds.
fn one_of(alternatives: &[(&str, &str)], value: &Value) -> Option<String> {
    let (key, template) = alternatives.iter().find(|(key, _)| !value[key].is_null())?;
    Some(fill(template, &value[key], 0))
}

pub fn pod(page: &mut Page, pod: &Value) {
    let (spec, status) = (&pod["spec"], &pod["status"]);
    let identity = "?Priority:\t{priority}\n?Priority Class Name:\t{priorityClassName}\n\
        ?Runtime Class Name:\t{runtimeClassName}\n?Service Account:\t{serviceAccountName}\n";
    page.add(0, identity, spec);
    page.add(
        0,
        if spec["nodeName"].is_null() { "Node:\t<none>\n" } else { "Node:\t{spec.nodeName}/{status.hostIP}\n" },
        pod,
    );
    page.add(0, "?Start Time:\t{startTime|date}\n", status);
    page.add(0, LABELS, pod);
    match parse_timestamp(pod.at("metadata.deletionTimestamp").text()).filter(|_| !has_ended(pod)) {
        Some(deadline) => {
            let overdue = unix_seconds(page.now) - deadline;
            let lasts = if overdue < -1 { "<invalid>".to_owned() } else { short_duration(overdue) };
            page.write(0, &format!("Status:\tTerminating (lasts {lasts})\n"));
            page.add(0, "Termination Grace Period:\t{metadata.deletionGracePeriodSeconds}s\n", pod);
        }
        None => page.add(0, "Status:\t{phase}\n", status),
    }
    let address = "?Reason:\t{status.reason}\n?Message:\t{status.message}\n\
        ?SeccompProfile:\t{spec.securityContext.seccompProfile.type}\nIP:\t{status.podIP}\n";
    page.add(0, address, pod);
    page.heading(0, "IPs", &status["podIPs"]);
    page.add_each(1, "IP:\t{ip}\n", &status["podIPs"]);
    page.add(0, CONTROLLER, pod);
    page.add(0, "?NominatedNodeName:\t{nominatedNodeName}\n", status);
    containers(page, 0, spec, pod);
    if !spec["readinessGates"].is_null() {
        page.write(0, "Readiness Gates:\n  Type\tStatus\n");
        for gate in spec["readinessGates"].items() {
            let name = gate["conditionType"].text();
            page.write(1, &format!("{name} \t{} \n", fill("{status?<none>}", condition(pod, name), 0)));
        }
    }
    if !status["conditions"].is_null() {
        page.write(0, "Conditions:\n  Type\tStatus\n");
        page.add_each(1, "{type} \t{status} \n", &status["conditions"]);
    }
    volumes(page, 0, &spec["volumes"]);
    page.add(0, "QoS Class:\t{qosClass}\n", status);
    page.add(0, PLACEMENT, spec);
    spread(page, 0, spec);
}

pub fn template(page: &mut Page, template: &Value) {
    let spec = &template["spec"];
    let head = "Pod Template:\n  Labels:\t{metadata.labels|pair-lines?<none>}\n\
        ?  Annotations:\t{metadata.annotations|annotations}\n?  Service Account:\t{spec.serviceAccountName}\n";
    page.add(0, head, template);
    containers(page, 1, spec, &Value::Null);
    volumes(page, 1, &spec["volumes"]);
    spread(page, 1, spec);
    page.add(1, "?Priority Class Name:\t{priorityClassName}\n", spec);
    page.add(1, PLACEMENT, spec);
}

fn spread(page: &mut Page, level: usize, spec: &Value) {
    let mut title = "Topology Spread Constraints:";
    for constraint in spec["topologySpreadConstraints"].items() {
        let rule = fill("\t{topologyKey}:{whenUnsatisfiable} when max skew {maxSkew} is exceeded", constraint, 0);
        let selector = fill("? for selector {labelSelector|selector}", constraint, 0);
        page.write(level, &format!("{}{rule}{selector}\n", std::mem::take(&mut title)));
    }
}

/// A template indents the names of its containers and volumes by only half a step.
fn item_name(page: &mut Page, level: usize, item: &Value) {
    page.add(1, if level == 0 { "{name}:\n" } else { " {name}:\n" }, item);
}

/// `pod` is null for a template.
fn containers(page: &mut Page, level: usize, spec: &Value, pod: &Value) {
    for (title, list, statuses) in [
        ("Init Containers", "initContainers", "initContainerStatuses"),
        ("Containers", "containers", "containerStatuses"),
    ] {
        if !spec[list].is_null() {
            page.heading(level, title, &spec[list]);
        }
        for item in spec[list].items() {
            item_name(page, level, item);
            container(page, item, named(&pod["status"][statuses], item["name"].text()));
            environment(page, item, pod);
            mounts(page, &item["volumeMounts"]);
        }
    }
}

fn container(page: &mut Page, container: &Value, status: &Value) {
    let add_status = |page: &mut Page, template| {
        if !status.is_null() {
            page.add(2, template, status);
        }
    };
    add_status(page, "Container ID:\t{containerID}\n");
    page.add(2, "Image:\t{image}\n", container);
    add_status(page, "Image ID:\t{imageID}\n");
    let ports = "Port{ports|plural}:\t{ports|ports?<none>}\nHost Port{ports|plural}:\t{ports|host-ports?<none>}\n\
        ?SeccompProfile:\t{securityContext.seccompProfile.type}\n";
    page.add(2, ports, container);
    for (title, key) in [("Command", "command"), ("Args", "args")] {
        if !container[key].is_null() {
            page.heading(2, title, &container[key]);
            page.add_each(3, "{}\n", &container[key]);
        }
    }
    for (title, key) in [("State", "state"), ("Last State", "lastState")] {
        if let Some(state) = one_of(STATES, &status[key]) {
            page.write(2, &format!("{title}:\t{state}"));
        }
    }
    add_status(page, "Ready:\t{ready|True?False}\nRestart Count:\t{restartCount?0}\n");
    for (title, key) in [("Limits", "limits"), ("Requests", "requests")] {
        let amounts = &container["resources"][key];
        if !amounts.is_null() {
            page.heading(2, title, amounts);
            page.write(3, &(pairs(amounts, ":\t", "\n") + "\n"));
        }
    }
    let probes =
        "?Liveness:\t{livenessProbe|probe}\n?Readiness:\t{readinessProbe|probe}\n?Startup:\t{startupProbe|probe}\n";
    page.add(2, probes, container);
}

fn environment(page: &mut Page, container: &Value, pod: &Value) {
    if !container["envFrom"].is_null() {
        page.write(2, "Environment Variables from:\n");
    }
    for source in container["envFrom"].items() {
        let (kind, key) =
            if source["secretRef"].is_null() { ("ConfigMap", "configMapRef") } else { ("Secret", "secretRef") };
        let (name, prefix) = (source[key]["name"].text(), fill("? with prefix '{prefix}'", source, 0));
        page.write(3, &format!("{name}\t{kind}{prefix}\tOptional: {}\n", source[key]["optional"].is_true()));
    }
    page.heading(2, "Environment", &container["env"]);
    for variable in container["env"].items() {
        let source = &variable["valueFrom"];
        let value = match one_of(REFERENCES, source) {
            Some(reference) => resolved(source, container, pod) + &reference,
            None => fill("{value|lines}", variable, 0),
        };
        page.write(3, &format!("{}:\t{value}\n", variable["name"].text()));
    }
}

/// What kubectl can tell of a downward API value without asking the node.
fn resolved(source: &Value, container: &Value, pod: &Value) -> String {
    let path = source.at("fieldRef.fieldPath").text();
    if matches!(path, "metadata.name" | "metadata.namespace") {
        return pod.at(path).text().to_owned();
    }
    let Some(resource) = source.at("resourceFieldRef.resource").as_str() else { return String::new() };
    let milli = |amount: &Value| Quantity::of(amount).milli().unsigned_abs();
    let divisor = Some(milli(source.at("resourceFieldRef.divisor"))).filter(|divisor| *divisor > 0).unwrap_or(1000);
    match milli(container["resources"].at(resource)).div_ceil(divisor) {
        0 if resource.starts_with("limits.") => "node allocatable".to_owned(),
        amount => amount.to_string(),
    }
}

fn mounts(page: &mut Page, mounts: &Value) {
    page.heading(2, "Mounts", mounts);
    let mut sorted = mounts.items().to_vec();
    sort(&mut sorted, &|left, right| left["mountPath"].text().cmp(right["mountPath"].text()));
    for mount in &sorted {
        let mode = if mount["readOnly"].is_true() { "ro" } else { "rw" };
        let (place, path) = (fill("{mountPath} from {name}", mount, 0), fill("?,path=\"{subPath}\"", mount, 0));
        page.write(3, &format!("{place} ({mode}{path})\n"));
    }
}

pub fn volume_source(page: &mut Page, volume: &Value) {
    match one_of(VOLUMES, volume) {
        Some(source) => page.write(2, &source),
        None => super::generic::fields(page, 2, volume, &["name"]),
    }
}

fn volumes(page: &mut Page, level: usize, volumes: &Value) {
    page.heading(level, "Volumes", volumes);
    for volume in volumes.items() {
        item_name(page, level, volume);
        volume_source(page, volume);
        let item = "{fieldRef.fieldPath}{resourceFieldRef.resource} -> {path}\n";
        page.add_each(3, item, volume.at("downwardAPI.items"));
        for source in volume.at("projected.sources").items() {
            page.write(2, &one_of(PROJECTIONS, source).unwrap_or_default());
        }
    }
}
