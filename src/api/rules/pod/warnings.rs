//! What the server accepts in a pod's spec but warns of, in the order of its warnings.

use serde_json::Value;

use super::overlap;
use crate::api::field::Field;
use crate::api::model::{PREFERRED, REQUIRED};
use crate::api::rules::metadata::warn_of_annotation;
use crate::api::rules::storage::warn_of_fraction;
use crate::manifest::json::Json;
use crate::manifest::text::{Seen, quote};

/// Each label, the release that deprecated it, and its successor.
const DEPRECATED_LABELS: [(&str, &str, &str); 6] = [
    ("beta.kubernetes.io/arch", "1.14", "kubernetes.io/arch"),
    ("beta.kubernetes.io/os", "1.14", "kubernetes.io/os"),
    ("beta.kubernetes.io/instance-type", "1.17", "node.kubernetes.io/instance-type"),
    ("failure-domain.beta.kubernetes.io/region", "1.17", "topology.kubernetes.io/region"),
    ("failure-domain.beta.kubernetes.io/zone", "1.17", "topology.kubernetes.io/zone"),
    ("node-role.kubernetes.io/master", "", "node-role.kubernetes.io/control-plane"),
];
const SECCOMP: &str = "non-functional in v1.27+; use the \"seccompProfile\" field instead";

/// The server warns of every pair of equal ports, which takes quadratic time. This pairs each with so many.
const MAX_REPEATS: usize = 8;

/// `pod` is a pod or a template.
pub fn of_pod(pod: &Field) {
    let spec = pod.at("spec");
    spec.when("nodeSelector", |selector| {
        for (key, entry) in selector.entries() {
            deprecation(key).inspect(|why| entry.warn("", why));
        }
    });
    spec.when("affinity.nodeAffinity", node_affinity);
    for constraint in spec.at("topologySpreadConstraints").items() {
        deprecated_key(&constraint, "topologyKey");
        null_selector(&constraint);
    }
    let why = "non-functional in v1.16+; use the \"priorityClassName\" field instead";
    warn_of_annotation(pod, "scheduler.alpha.kubernetes.io/critical-pod", why);
    for volume in spec.at("volumes").items().filter(|volume| volume.has("gitRepo")) {
        volume.warn("gitRepo", "deprecated in v1.11, and disabled by default in v1.33+");
    }
    spec.at("volumes").items().for_each(|volume| overlap::warn(&volume));
    spec.when("hostAliases", |aliases| repeats(aliases, "ip"));
    spec.when("imagePullSecrets", |secrets| {
        repeats(secrets, "name");
        secrets.items().filter(|one| !one.has("name")).for_each(|one| one.warn("name", "invalid empty name \"\""));
    });
    if !spec.has("securityContext.seccompProfile") {
        warn_of_annotation(pod, "seccomp.security.alpha.kubernetes.io/pod", SECCOMP);
    }
    let (mut ports, mut port_names) = (Value::Null, Value::Null);
    for container in spec.at("initContainers").items().chain(spec.at("containers").items()) {
        profile_annotations(pod, &container);
        of_container(&container);
        repeated_ports(&container.at("ports"), &mut ports, &mut port_names);
    }
    if spec.int("terminationGracePeriodSeconds") < 0 {
        spec.warn(
            "terminationGracePeriodSeconds",
            "must be >= 0; negative values are invalid and will be treated as 1",
        );
    }
    for path in ["affinity.podAffinity", "affinity.podAntiAffinity"] {
        spec.when(path, |rules| {
            rules.at(REQUIRED).items().for_each(|term| null_selector(&term));
            rules.at(PREFERRED).items().for_each(|weighted| null_selector(&weighted.at("podAffinityTerm")));
        });
    }
}

/// `earlier` has the paths at which each port of the pod so far is declared, and `names` the first with each name.
fn repeated_ports(ports: &Field, earlier: &mut Value, names: &mut Value) {
    for port in ports.items() {
        let key = ["containerPort", "protocol", "hostIP", "hostPort"].map(|key| port.get(key).to_string()).join(" ");
        let mut paths = earlier[&key].items().to_vec();
        paths.iter().for_each(|path| port.warn("", &format!("duplicate port definition with {}", path.text())));
        paths.push(port.path("").into());
        paths.truncate(MAX_REPEATS);
        earlier.put(&key, paths.into());
        match names[port.text("name")].as_str() {
            _ if !port.has("name") => {}
            Some(first) => {
                let effect = format!("services and probes that select ports by name will use {first}");
                port.warn("", &format!("duplicate port name {} with {first}, {effect}", port.shown("name")));
            }
            None => names.put(port.text("name"), port.path("").into()),
        }
    }
}

fn deprecation(label: &str) -> Option<String> {
    let (_, release, successor) = DEPRECATED_LABELS.iter().find(|known| known.0 == label)?;
    let since = if release.is_empty() { String::new() } else { format!("deprecated since v{release}; ") };
    Some(format!("{since}use \"{successor}\" instead"))
}

fn deprecated_key(owner: &Field, key: &str) {
    deprecation(owner.text(key)).inspect(|why| owner.warn(key, &format!("{} is {why}", owner.text(key))));
}

fn node_affinity(affinity: &Field) {
    let of_term = |term: &Field| term.at("matchExpressions").items().for_each(|each| deprecated_key(&each, "key"));
    affinity.at(REQUIRED).at("nodeSelectorTerms").items().for_each(|term| of_term(&term));
    affinity.at(PREFERRED).items().for_each(|weighted| of_term(&weighted.at("preference")));
}

fn null_selector(owner: &Field) {
    if !owner.has("labelSelector") {
        owner.warn("labelSelector", "a null labelSelector results in matching no pod");
    }
}

fn repeats(list: &Field, key: &str) {
    let mut seen = Seen::default();
    for item in list.items().filter(|item| seen.repeats(item.text(key))) {
        item.warn(key, &format!("duplicate {key} {}", quote(item.text(key))));
    }
}

fn profile_annotations(pod: &Field, container: &Field) {
    let name = container.text("name");
    if !container.has("securityContext.appArmorProfile") && !pod.has("spec.securityContext.appArmorProfile") {
        let why = "deprecated since v1.30; use the \"appArmorProfile\" field instead";
        warn_of_annotation(pod, &format!("container.apparmor.security.beta.kubernetes.io/{name}"), why);
    }
    if !container.has("securityContext.seccompProfile") {
        warn_of_annotation(pod, &format!("container.seccomp.security.alpha.kubernetes.io/{name}"), SECCOMP);
    }
}

fn of_container(container: &Field) {
    for name in ["memory", "ephemeral-storage"] {
        for side in ["resources.limits", "resources.requests"] {
            warn_of_fraction(container, side, name);
        }
    }
    let mut seen = Seen::default();
    for variable in container.at("env").items().filter(|variable| seen.repeats(variable.text("name"))) {
        let name = quote(variable.text("name"));
        variable.warn("", &format!("hides previous definition of {name}, which may be dropped when using apply"));
    }
}
