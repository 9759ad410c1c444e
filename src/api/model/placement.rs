//! What a pod asks of the node that it runs on, and of its neighbours.

use serde_json::Value;

use super::{count, strings};
use crate::api::{Labels, Selector};
use crate::manifest::json::Json;
use crate::manifest::time::{SECOND, Time};

pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

#[derive(Default)]
pub struct Placement {
    pub node_selector: Selector,
    /// One of them must hold, if there are any.
    pub node_terms: Vec<NodeTerm>,
    /// With their weights.
    pub node_preferences: Vec<(i64, NodeTerm)>,
    pub pod_terms: Vec<PodTerm>,
    tolerations: Vec<Toleration>,
    /// The port, with its protocol in the higher bits.
    pub host_ports: Vec<u32>,
    /// Extended resources, such as GPUs, which no node here has.
    pub devices: Vec<String>,
    pub priority: i64,
    /// Equal for specs that fit on the same nodes.
    pub likeness: String,
}

pub struct NodeTerm {
    labels: Selector,
    /// Whether the node's name must be among these, or must not.
    names: Vec<(bool, Vec<String>)>,
}

/// A rule about the pods that share a node's value of the label `topology_key`.
pub struct PodTerm {
    pub rule: PodRule,
    pub topology_key: String,
    pub written: Value,
    /// Equal for terms that count the same pods on the same nodes, if the pods that have them are alike.
    pub likeness: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PodRule {
    Join,
    Avoid,
    /// A negative weight is anti-affinity.
    Prefer(i64),
    Spread {
        max_skew: u32,
        is_required: bool,
    },
}

#[derive(Clone, PartialEq)]
pub struct Taint {
    pub key: String,
    pub value: String,
    pub effect: String,
}

struct Toleration {
    /// An empty key or effect stands for any.
    of: Taint,
    takes_any_value: bool,
    time: Time,
}

impl Placement {
    pub fn read(spec: &Value) -> Placement {
        let nodes = spec.at("affinity.nodeAffinity");
        let preference = |written: &Value| (written["weight"].int(), NodeTerm::read(&written["preference"]));
        let mut placement = Placement {
            node_selector: Selector::from_map(&spec["nodeSelector"]),
            node_terms: nodes[REQUIRED]["nodeSelectorTerms"].items().iter().map(NodeTerm::read).collect(),
            node_preferences: nodes[PREFERRED].items().iter().map(preference).collect(),
            pod_terms: pod_terms(spec),
            tolerations: spec["tolerations"].items().iter().map(Toleration::read).collect(),
            priority: spec["priority"].int(),
            ..Placement::default()
        };
        let mut decisive = Vec::new();
        for container in spec["initContainers"].items().iter().chain(spec["containers"].items()) {
            for port in container["ports"].items().iter().filter(|port| port["hostPort"].int() > 0) {
                let protocol = port["protocol"].text().bytes().next().unwrap_or_default();
                placement.host_ports.push(u32::from(protocol) << 16 | count(&port["hostPort"]));
            }
            for (name, amount) in container.at("resources.requests").entries() {
                if (name.contains('/') || name.starts_with("hugepages-")) && amount != "0" {
                    placement.devices.retain(|other| other != name);
                    placement.devices.push(name.clone());
                }
            }
            decisive.extend([container.at("resources.requests"), &container["ports"]]);
        }
        decisive.extend([&spec["priority"], &spec["preemptionPolicy"]]);
        decisive.extend(spec["volumes"].items().iter().filter_map(|volume| volume.get("persistentVolumeClaim")));
        placement.likeness = decisive.iter().map(ToString::to_string).chain([choice_of_nodes(spec)]).collect();
        placement
    }

    /// Whether the nodeSelector and the required node affinity allow the node.
    pub fn selects(&self, name: &str, labels: &Labels) -> bool {
        self.node_selector.matches(labels)
            && (self.node_terms.is_empty() || self.node_terms.iter().any(|term| term.matches(name, labels)))
    }

    /// The one node that its affinity names, as that of a DaemonSet's pod does.
    pub fn only_node(&self) -> Option<&str> {
        let [term] = &self.node_terms[..] else { return None };
        term.names.iter().find(|(is_in, names)| *is_in && names.len() == 1).map(|named| named.1[0].as_str())
    }

    /// For how long it tolerates a taint, with `Time::MAX` for ever.
    pub fn tolerance(&self, taint: &Taint) -> Option<Time> {
        let covers = |toleration: &&Toleration| {
            let Taint { key, value, effect } = &toleration.of;
            (key.is_empty() || *key == taint.key)
                && (effect.is_empty() || *effect == taint.effect)
                && (toleration.takes_any_value || *value == taint.value)
        };
        self.tolerations.iter().find(covers).map(|toleration| toleration.time)
    }
}

fn choice_of_nodes(spec: &Value) -> String {
    ["nodeSelector", "affinity", "tolerations", "topologySpreadConstraints"]
        .map(|field| spec[field].to_string())
        .concat()
}

fn pod_terms(spec: &Value) -> Vec<PodTerm> {
    let mut terms = Vec::new();
    let mut add = |rule, written: &Value| {
        let mut likeness = written.to_string();
        match rule {
            PodRule::Spread { .. } => likeness += &choice_of_nodes(spec),
            PodRule::Join => likeness += "join",
            PodRule::Avoid => likeness += "avoid",
            PodRule::Prefer(_) => {}
        }
        let topology_key = written["topologyKey"].text().to_owned();
        terms.push(PodTerm { rule, topology_key, written: written.clone(), likeness });
    };
    for written in spec["topologySpreadConstraints"].items() {
        let is_required = written["whenUnsatisfiable"] == "DoNotSchedule";
        add(PodRule::Spread { max_skew: count(&written["maxSkew"]), is_required }, written);
    }
    for (field, rule, sign) in [("podAffinity", PodRule::Join, 1), ("podAntiAffinity", PodRule::Avoid, -1)] {
        let affinity = &spec["affinity"][field];
        affinity[REQUIRED].items().iter().for_each(|written| add(rule, written));
        for written in affinity[PREFERRED].items() {
            add(PodRule::Prefer(sign * written["weight"].int()), &written["podAffinityTerm"]);
        }
    }
    terms
}

impl NodeTerm {
    pub fn read(term: &Value) -> NodeTerm {
        let names = |field: &Value| (field["operator"] == "In", strings(&field["values"]));
        NodeTerm {
            labels: Selector::from_label_selector(term),
            names: term["matchFields"].items().iter().map(names).collect(),
        }
    }

    /// A term with nothing in it matches no node.
    pub fn matches(&self, name: &str, labels: &Labels) -> bool {
        !(self.labels.is_empty() && self.names.is_empty())
            && self.labels.matches(labels)
            && self.names.iter().all(|(is_in, names)| names.iter().any(|listed| listed == name) == *is_in)
    }
}

impl PodTerm {
    pub fn is_spread(&self) -> bool {
        matches!(self.rule, PodRule::Spread { .. })
    }
}

impl Taint {
    pub fn read(taint: &Value) -> Taint {
        let [key, value, effect] = ["key", "value", "effect"].map(|field| taint[field].text().to_owned());
        Taint { key, value, effect }
    }
}

/// `key=value:effect`
impl std::fmt::Display for Taint {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}{}{}:{}", self.key, if self.value.is_empty() { "" } else { "=" }, self.value, self.effect)
    }
}

impl Toleration {
    fn read(toleration: &Value) -> Toleration {
        Toleration {
            of: Taint::read(toleration),
            takes_any_value: toleration["operator"] == "Exists",
            time: toleration.get("tolerationSeconds").map_or(Time::MAX, |seconds| Time::from(count(seconds)) * SECOND),
        }
    }
}
