//! What the stage draws: a small, bounded picture of the cluster at one moment.

use std::rc::Rc;

use crate::manifest::time::Time;
use crate::words::Sentence;

/// A group or Service lists at most this many pods or endpoints; its counts cover them all.
pub const MAX_LISTED: usize = 120;
/// Colours this far apart look the same.
pub const HUES: u32 = 6;

#[derive(Clone, PartialEq, Default)]
pub struct Scene {
    pub routes: Vec<RouteView>,
    pub services: Vec<ServiceView>,
    pub workloads: Vec<WorkloadView>,
    /// Claims that no pod uses.
    pub unused_claims: Vec<ClaimView>,
    pub fleet: super::FleetView,
    /// Objects of kinds that are stored but not simulated, as `kind/name`.
    pub not_simulated: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub struct ServiceView {
    pub namespace: String,
    pub name: String,
    /// ClusterIP, NodePort, Headless, LoadBalancer or ExternalName.
    pub kind: String,
    pub selector: String,
    /// Such as `80 → 8080`.
    pub ports: String,
    /// In the order that their pods were made.
    pub endpoints: Vec<EndpointView>,
    /// The groups with a crowd that it selects. If there are any, no endpoints are listed.
    pub crowds: Vec<String>,
    pub total: u32,
    pub ready: u32,
    /// The places in `Scene::workloads` of those whose pods or template it selects.
    pub workloads: Vec<usize>,
}

#[derive(Clone, PartialEq)]
pub struct EndpointView {
    pub pod: String,
    pub ip: String,
    pub is_ready: bool,
    pub is_serving: bool,
    pub is_terminating: bool,
}

/// A workload that no other owns, or a namespace's pods with no owner.
#[derive(Clone, PartialEq)]
pub struct WorkloadView {
    /// Deployment, StatefulSet, DaemonSet, CronJob, Job, ReplicaSet or Pod.
    pub kind: &'static str,
    pub namespace: String,
    /// Empty for pods with no owner.
    pub name: String,
    /// Oldest first. An empty old ReplicaSet is listed too.
    pub groups: Vec<GroupView>,
    pub rollout: Option<RolloutView>,
    pub batch: Option<BatchView>,
}

/// How a Job or a CronJob stands.
#[derive(Clone, PartialEq)]
pub struct BatchView {
    /// The settings that matter most.
    pub facts: Sentence,
    pub state: BatchState,
    pub words: Sentence,
    /// What the controller is waiting for, in a sentence.
    pub waiting_for: Option<Sentence>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BatchState {
    Running,
    Suspended,
    Complete,
    Failed,
}

#[derive(Clone, PartialEq)]
pub struct ClaimView {
    pub namespace: String,
    pub name: String,
    pub size: String,
    /// Bound, Pending, Lost, Terminating or Missing.
    pub status: &'static str,
}

#[derive(Clone, PartialEq)]
pub struct RolloutView {
    /// RollingUpdate, Recreate or OnDelete.
    pub strategy: &'static str,
    pub replicas: u32,
    /// The fewest available pods that a rollout leaves.
    pub floor: u32,
    /// The most pods that a rollout makes, terminating ones aside.
    pub ceiling: u32,
    /// As written, such as `25%`; empty for Recreate.
    pub max_unavailable: String,
    pub max_surge: String,
    pub state: RolloutState,
    /// What the controller is waiting for, in a sentence.
    pub waiting_for: Option<Sentence>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RolloutState {
    Complete,
    /// The newest revision is in place, but too few of its pods are available.
    Degraded,
    Rolling,
    /// Also a StatefulSet or a DaemonSet whose partition or strategy holds an update back.
    Paused,
    DeadlineExceeded,
}

#[derive(Clone, PartialEq, Default)]
pub struct GroupView {
    /// ReplicaSet, ControllerRevision or Job. This and the name are empty for pods with no owner.
    pub kind: &'static str,
    pub name: String,
    /// 0 where there are no rollouts.
    pub revision: u32,
    /// Counts the cluster's revisions from 0 and never changes, though an undo renumbers the revision.
    pub colour: u32,
    pub is_newest: bool,
    pub images: String,
    pub desired: u32,
    /// Pods that are not terminating.
    pub current: u32,
    /// For a Job, the pods that have succeeded.
    pub ready: u32,
    pub available: u32,
    pub terminating: u32,
    /// In the order of their places, which is oldest first until `keeping_places`.
    pub pods: Vec<PodView>,
    /// Stands in for `pods` in a workload with more than `MAX_LISTED`.
    pub crowd: Vec<super::Speck>,
}

#[derive(Clone, PartialEq)]
pub struct PodView {
    pub name: String,
    /// In its group's row, which has gaps where pods have left.
    pub place: usize,
    /// The first container's image.
    pub image: String,
    /// Which build of that image it runs. It is 1 unless the tag has been pushed again.
    pub build: u32,
    /// Names, with init containers last.
    pub containers: Vec<String>,
    /// Empty until the pod is scheduled.
    pub node: String,
    pub stage: PodStage,
    /// The reason behind the stage, as kubectl words it, such as `ImagePullBackOff`.
    pub status: String,
    /// The pod's Ready condition, which can stay true while it terminates.
    pub is_ready: bool,
    pub restarts: u32,
    /// The first container's probes that are running now.
    pub probes: Vec<ProbeView>,
    pub claims: Vec<ClaimView>,
    pub countdown: Option<Countdown>,
    /// What `lab fault` has done to it: unready, hang or crash.
    pub fault: Option<&'static str>,
    /// What the simulation assumes about the pod, in sentences.
    pub assumptions: Rc<[Sentence]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PodStage {
    Pending,
    Creating,
    /// A container cannot be made: its image or its configuration is missing.
    Blocked,
    NotReady,
    Ready,
    Crashing,
    Completed,
    Terminating,
}

#[derive(Clone, PartialEq)]
pub struct ProbeView {
    /// Startup, Readiness or Liveness.
    pub kind: &'static str,
    /// The last five results at most, oldest first; true is a pass.
    pub results: Vec<bool>,
}

/// A wait of known length.
#[derive(Clone, PartialEq)]
pub struct Countdown {
    /// A template with a place for the seconds that are left.
    pub label: &'static str,
    pub from: Time,
    pub until: Time,
}

/// An Ingress or an HTTPRoute.
#[derive(Clone, PartialEq)]
pub struct RouteView {
    pub kind: &'static str,
    pub namespace: String,
    pub name: String,
    pub rules: Vec<RuleView>,
    /// What is wrong with it or ignored in it, in sentences.
    pub notes: Vec<Sentence>,
}

#[derive(Clone, PartialEq)]
pub struct RuleView {
    /// Such as `shop.example/api X-Beta=yes`.
    pub matcher: Sentence,
    /// The options of `lab traffic` that reach this rule. None if it takes a pattern or another method than GET.
    pub options: Option<Vec<String>>,
    pub backends: Vec<BackendView>,
}

#[derive(Clone, PartialEq)]
pub struct BackendView {
    pub service: String,
    /// Its share of the rule's requests.
    pub percent: u32,
    /// Whether the Service and its port do.
    pub exists: bool,
    /// The Service's place in `Scene::services`.
    pub place: Option<usize>,
}
