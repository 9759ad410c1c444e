//! One container of a pod: what really runs, and what the kubelet last reported about it.

use std::rc::Rc;

use super::log::LogBuffer;
use super::probes::{ProbeFailure, Prober};
use crate::api::model::{ContainerSpec, Handler, ProbeKind, Role};
use crate::cluster::Cluster;
use crate::cluster::delays::{FIRST_BACK_OFF, LONGEST_BACK_OFF};
use crate::cluster::events::Note;
use crate::cluster::images::App;
use crate::cluster::reasons::{Actor, Reason};
use crate::cluster::store::Id;
use crate::manifest::time::Time;
use crate::shell::MemoryFiles;

#[derive(Clone, Copy, PartialEq)]
pub struct ContainerId {
    pub pod: Id,
    pub index: u32,
}

#[derive(Clone, Default)]
pub struct Container {
    /// The latest run, which may have ended.
    pub run: Option<Run>,
    pub previous: Option<Rc<Run>>,
    /// Why the last try to start it failed.
    pub blocked: Option<Blocked>,
    /// The probe failure for which its last run was stopped, if that is how it ended.
    pub killed_by: Option<Rc<ProbeFailure>>,
    pub restart_back_off: BackOff,
    pub pull_back_off: BackOff,
    /// By `ProbeKind`.
    pub probers: [Prober; 3],
    pub reported: Reported,
}

#[derive(Clone)]
pub struct Run {
    /// The restart count.
    pub number: u32,
    pub spec: Rc<ContainerSpec>,
    pub build: u32,
    pub started: Time,
    pub exit: Option<Exit>,
    pub program: Program,
    /// The bytes that it uses.
    pub memory: u64,
    pub work: crate::cluster::metrics::Work,
    pub files: MemoryFiles,
    pub log: LogBuffer,
    /// What ConfigMaps, Secrets and the downward API gave when it started.
    pub environment: Vec<(String, String)>,
    /// Its main process, and those of its probes and hooks.
    pub processes: Vec<Id>,
    pub hook: Option<Hook>,
    pub stopping: Option<Stopping>,
}

#[derive(Clone)]
pub enum Program {
    App(App),
    Shell(Id),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Hook {
    PostStart,
    PreStop,
}

#[derive(Clone, Copy)]
pub struct Stopping {
    pub since: Time,
    /// When SIGKILL comes.
    pub deadline: Time,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Exit {
    pub run: u32,
    pub code: i32,
    pub reason: &'static str,
    pub started: Time,
    pub finished: Time,
}

#[derive(Clone, PartialEq)]
pub struct Blocked {
    pub reason: &'static str,
    pub message: Option<Rc<str>>,
}

#[derive(Clone, PartialEq, Default)]
pub struct Reported {
    pub state: State,
    pub last: Option<Exit>,
    pub restarts: u32,
    pub is_started: bool,
    pub is_ready: bool,
}

#[derive(Clone, PartialEq)]
pub enum State {
    Waiting(Blocked),
    Running(Time),
    Terminated(Exit),
}

#[derive(Clone, Copy, Default)]
pub struct BackOff {
    /// 0 before the first failure.
    delay: Time,
    pub updated: Time,
}

impl Default for State {
    fn default() -> State {
        State::Waiting(Blocked { reason: "ContainerCreating", message: None })
    }
}

impl BackOff {
    /// The wait that follows a failure at this time. A long calm wipes the slate.
    pub fn delay_after(&self, failure: Time) -> Time {
        if failure.saturating_sub(self.updated) > 2 * LONGEST_BACK_OFF { 0 } else { self.delay }
    }

    pub fn lengthen(&mut self, failure: Time, now: Time) {
        *self =
            BackOff { delay: (2 * self.delay_after(failure)).clamp(FIRST_BACK_OFF, LONGEST_BACK_OFF), updated: now };
    }
}

impl Hook {
    pub fn handler(self, spec: &ContainerSpec) -> Option<&Handler> {
        if self == Hook::PostStart { spec.post_start.as_ref() } else { spec.pre_stop.as_ref() }
    }
}

impl ContainerId {
    /// Tells every probe in the cluster apart, and puts them in order.
    pub fn probe_key(self, kind: ProbeKind) -> u64 {
        (u64::from(self.pod) << 24 | u64::from(self.index)) * 4 + kind as u64
    }
}

impl Container {
    pub fn live(&self) -> Option<&Run> {
        self.run.as_ref().filter(|run| run.exit.is_none())
    }

    pub fn exit(&self) -> Option<Exit> {
        self.run.as_ref()?.exit
    }

    /// The latest exit, even if the container has started again since.
    pub fn last_exit(&self) -> Option<Exit> {
        self.exit().or(self.previous.as_ref().and_then(|run| run.exit))
    }

    pub fn run_numbered(&self, number: u32) -> Option<&Run> {
        self.run.iter().chain(self.previous.as_deref()).find(|run| run.number == number)
    }
}

impl Run {
    pub fn app(&self) -> Option<&App> {
        match &self.program {
            Program::App(app) => Some(app),
            Program::Shell(_) => None,
        }
    }

    pub fn app_mut(&mut self) -> Option<&mut App> {
        match &mut self.program {
            Program::App(app) => Some(app),
            Program::Shell(_) => None,
        }
    }
}

impl Cluster {
    pub(in crate::cluster) fn containers_of(&self, pod: Id) -> impl Iterator<Item = ContainerId> + use<> {
        (0..self.pods[pod].containers.len() as u32).map(move |index| ContainerId { pod, index })
    }

    pub(in crate::cluster) fn container(&self, id: ContainerId) -> &Container {
        &self.pods[id.pod].containers[id.index as usize]
    }

    pub(super) fn container_mut(&mut self, id: ContainerId) -> &mut Container {
        &mut self.pods[id.pod].containers[id.index as usize]
    }

    pub(in crate::cluster) fn container_spec(&self, id: ContainerId) -> &Rc<ContainerSpec> {
        &self.pods[id.pod].spec.containers[id.index as usize]
    }

    /// The run with this number, if the pod is still there and the run has not ended.
    pub(in crate::cluster) fn live_run(&self, id: ContainerId, number: u32) -> Option<&Run> {
        self.pods.get(id.pod)?.containers[id.index as usize].live().filter(|run| run.number == number)
    }

    pub(in crate::cluster) fn run_mut(&mut self, id: ContainerId) -> &mut Run {
        self.container_mut(id).run.as_mut().expect("the container has started")
    }

    pub(super) fn about_container(&self, id: ContainerId, note: Note) -> Note {
        let spec = self.container_spec(id);
        Note { container: Some((spec.name.clone(), spec.role != Role::App)), ..note }
    }

    pub(super) fn record_for(&mut self, id: ContainerId, note: Note) {
        self.record(id.pod, self.about_container(id, note));
    }

    pub(in crate::cluster) fn kubelet_decides(&mut self, pod: Id, reason: Reason) {
        if let Some(node) = self.pods[pod].node {
            self.decide(Actor::Kubelet(self.store[node].name.clone()), self.store[pod].name.clone(), reason);
        }
    }

    /// `web_default(UID)`, as the kubelet's messages name a pod.
    pub(super) fn long_name(&self, pod: Id) -> String {
        let name = &self.store[pod].name;
        format!("{}_{}({})", name.name(), name.namespace(), self.store.uid(pod))
    }
}
