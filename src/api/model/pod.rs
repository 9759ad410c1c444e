use std::rc::Rc;

use serde_json::Value;

use super::{Handler, Placement, Port, Probe, ProbeKind, count, seconds, strings};
use crate::api::Quantity;
use crate::manifest::json::Json;
use crate::manifest::time::Time;

/// Shared by all the pods of a template.
#[derive(Default)]
pub struct PodSpec {
    /// Init containers come first.
    pub containers: Box<[Rc<ContainerSpec>]>,
    pub restart_policy: RestartPolicy,
    pub grace: Time,
    pub active_deadline: Option<Time>,
    pub placement: Placement,
    /// What the scheduler sets aside.
    pub requests: Resources,
    pub hostname: Option<String>,
    pub node_name: Option<String>,
    volumes: Vec<Value>,
    readiness_gates: Vec<Value>,
    /// The whole spec, for what is seldom read.
    pub written: Value,
}

#[derive(Clone, Copy, PartialEq, Default)]
pub enum RestartPolicy {
    #[default]
    Always,
    OnFailure,
    Never,
}

#[derive(Clone, Copy, PartialEq, Default)]
pub struct Resources {
    pub cpu_milli: u64,
    pub memory: u64,
}

pub struct ContainerSpec {
    pub name: Rc<str>,
    pub image: Rc<str>,
    pub pull_policy: PullPolicy,
    pub role: Role,
    /// `command` followed by `args`.
    pub argv: Vec<String>,
    pub ports: Vec<(String, u16)>,
    /// In the order of `ProbeKind::ALL`.
    pub probes: [Option<Probe>; 3],
    pub post_start: Option<Handler>,
    pub pre_stop: Option<Handler>,
    pub mounts: Vec<Mount>,
    pub requests: Resources,
    pub memory_limit: Option<u64>,
    /// The whole container, for what is seldom read.
    pub written: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Init,
    /// An init container with `restartPolicy: Always`.
    Sidecar,
    App,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PullPolicy {
    Always,
    IfNotPresent,
    Never,
}

pub struct Mount {
    /// With no slash at either end.
    pub path: String,
    /// The volume's place in `spec.volumes`.
    pub volume: usize,
    pub sub_path: String,
    pub is_read_only: bool,
}

impl PodSpec {
    pub fn read(spec: &Value) -> PodSpec {
        let init = spec["initContainers"].items().iter().map(|container| {
            let is_sidecar = container["restartPolicy"].text() == "Always";
            (container, if is_sidecar { Role::Sidecar } else { Role::Init })
        });
        let apps = spec["containers"].items().iter().map(|container| (container, Role::App));
        let containers =
            init.chain(apps).map(|(container, role)| Rc::new(ContainerSpec::read(container, role, spec))).collect();
        PodSpec {
            restart_policy: match spec["restartPolicy"].text() {
                "Never" => RestartPolicy::Never,
                "OnFailure" => RestartPolicy::OnFailure,
                _ => RestartPolicy::Always,
            },
            grace: seconds(&spec["terminationGracePeriodSeconds"]),
            active_deadline: spec.get("activeDeadlineSeconds").map(seconds),
            placement: Placement::read(spec),
            requests: Resources::of(&|resource| pod_amount(spec, "requests", resource).unwrap_or_default()),
            containers,
            hostname: spec["hostname"].as_str().map(str::to_owned),
            node_name: spec["nodeName"].as_str().map(str::to_owned),
            volumes: spec["volumes"].items().to_vec(),
            readiness_gates: spec["readinessGates"].items().to_vec(),
            written: spec.clone(),
        }
    }

    pub fn first_app(&self) -> usize {
        self.containers.iter().position(|container| container.role == Role::App).unwrap_or_default()
    }

    pub fn port_number(&self, port: &Port) -> Option<u16> {
        self.containers.iter().filter(|container| container.role != Role::Init).find_map(|one| one.port_number(port))
    }

    /// The most of a resource that its containers name at once. `side` is `requests` or `limits`.
    pub fn demand(&self, side: &str, resource: &str) -> Quantity {
        pod_amount(&self.written, side, resource).unwrap_or_default()
    }

    pub fn is_gated(&self) -> bool {
        !self.written["schedulingGates"].items().is_empty()
    }

    pub fn uses_host_network(&self) -> bool {
        self.written["hostNetwork"].is_true()
    }

    /// Each port of the node that the pod takes, and the container port that it leads to.
    pub fn host_ports(&self) -> impl Iterator<Item = (u16, u16)> {
        let ports = self.containers.iter().flat_map(|container| container.written["ports"].items());
        ports
            .map(|port| (count(&port["hostPort"]) as u16, count(&port["containerPort"]) as u16))
            .filter(|ports| ports.0 > 0)
    }

    /// Nothing here ever sets a gate's condition.
    pub fn readiness_gates(&self) -> &[Value] {
        &self.readiness_gates
    }

    /// Those of its app containers.
    pub fn images(&self) -> String {
        self.containers[self.first_app()..].iter().map(|container| &*container.image).collect::<Vec<_>>().join(", ")
    }

    pub fn volumes(&self) -> &[Value] {
        &self.volumes
    }
}

/// Init containers come first.
pub fn containers_in(spec: &Value) -> impl Iterator<Item = &Value> {
    spec["initContainers"].items().iter().chain(spec["containers"].items())
}

/// The most that a pod's containers ask for at one time. `side` is `requests` or `limits`.
/// Init containers run one at a time, beside the sidecars that came before them.
pub fn pod_amount(spec: &Value, side: &str, resource: &str) -> Option<Quantity> {
    let (mut lasting, mut peak) = (Quantity::default(), None::<Quantity>);
    let init_count = spec["initContainers"].items().len();
    for (place, container) in containers_in(spec).enumerate() {
        let Some(amount) = container["resources"][side].get(resource) else { continue };
        let with_this = lasting.plus(Quantity::of(amount), 1);
        peak = peak.filter(|peak| peak.milli() > with_this.milli()).or(Some(with_this));
        if place >= init_count || container["restartPolicy"] == "Always" {
            lasting = with_this;
        }
    }
    peak
}

impl Resources {
    /// CPU and memory, each as a percentage of `whole`.
    pub fn percentages(self, whole: Resources) -> [u64; 2] {
        [(self.cpu_milli, whole.cpu_milli), (self.memory, whole.memory)]
            .map(|(part, whole)| part.saturating_mul(100) / whole.max(1))
    }

    /// With `other` added, or with a `sign` of -1 taken away.
    pub fn plus(self, other: Resources, sign: i32) -> Resources {
        let sum = |own: u64, other: u64| own.wrapping_add(other.wrapping_mul(i64::from(sign) as u64));
        Resources { cpu_milli: sum(self.cpu_milli, other.cpu_milli), memory: sum(self.memory, other.memory) }
    }

    pub fn read(amounts: &Value) -> Resources {
        Resources::of(&|resource| Quantity::of(&amounts[resource]))
    }

    fn of(amount: &dyn Fn(&str) -> Quantity) -> Resources {
        let bounded = |amount: i128| amount.clamp(0, 1 << 56) as u64;
        Resources { cpu_milli: bounded(amount("cpu").milli()), memory: bounded(amount("memory").milli() / 1000) }
    }
}

impl ContainerSpec {
    fn read(container: &Value, role: Role, pod: &Value) -> ContainerSpec {
        let port = |port: &Value| (port["name"].text().to_owned(), count(&port["containerPort"]) as u16);
        let mount = |mount: &Value| {
            Some(Mount {
                path: mount["mountPath"].text().trim_matches('/').to_owned(),
                volume: pod["volumes"].items().iter().position(|volume| volume["name"] == mount["name"])?,
                sub_path: mount["subPath"].text().to_owned(),
                is_read_only: mount["readOnly"].is_true(),
            })
        };
        ContainerSpec {
            name: container["name"].text().into(),
            image: container["image"].text().into(),
            pull_policy: match container["imagePullPolicy"].text() {
                "Always" => PullPolicy::Always,
                "Never" => PullPolicy::Never,
                _ => PullPolicy::IfNotPresent,
            },
            role,
            argv: [strings(&container["command"]), strings(&container["args"])].concat(),
            ports: container["ports"].items().iter().map(port).collect(),
            probes: ["startupProbe", "readinessProbe", "livenessProbe"].map(|field| Probe::read(&container[field])),
            post_start: Handler::read(container.at("lifecycle.postStart")),
            pre_stop: Handler::read(container.at("lifecycle.preStop")),
            mounts: container["volumeMounts"].items().iter().filter_map(mount).collect(),
            requests: Resources::read(container.at("resources.requests")),
            memory_limit: Some(Resources::read(container.at("resources.limits")).memory).filter(|&bytes| bytes > 0),
            written: container.clone(),
        }
    }

    /// Whether it is meant to end by itself.
    pub fn is_task(&self, is_in_job: bool) -> bool {
        self.role == Role::Init || (is_in_job && self.role == Role::App)
    }

    pub fn probe(&self, kind: ProbeKind) -> Option<&Probe> {
        self.probes[kind as usize].as_ref()
    }

    pub fn port_number(&self, port: &Port) -> Option<u16> {
        match port {
            Port::Number(number) => Some(*number),
            Port::Name(name) => self.ports.iter().find(|declared| declared.0 == *name).map(|declared| declared.1),
        }
    }

    /// The ports that the container declares or probes.
    pub fn mentioned_ports(&self) -> impl Iterator<Item = u16> {
        let probed = self.probes.iter().flatten().filter_map(|probe| self.port_number(probe.handler.port()?));
        self.ports.iter().map(|declared| declared.1).chain(probed)
    }
}
