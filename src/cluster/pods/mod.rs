//! Pods: their state, and how they enter and leave the cluster. The kubelet runs them.

mod admission;
mod document;
mod priority;

use std::net::Ipv4Addr;
use std::rc::Rc;

use serde_json::Value;

pub use admission::{MAX_PODS, TOKEN_VOLUME, refuse_too_many, without_admitted};
pub use document::{add_first_status, quality_of_service};
pub use priority::BEHAVIOUR as PRIORITY_CLASS;

use super::Cluster;
use super::controllers::{Budgeted, Counted, Member};
use super::kubelet::{Container, Fault, Worker};
use super::nodes::Disruption;
use super::scheduler::{Presence, Waiting};
use super::server::Behaviour;
use super::store::{Content, Id, Name};
use super::traffic::Version;
use crate::api::model::{PodSpec, Role};
use crate::api::{self, ApiError, kinds};
use crate::manifest::json::{Json, object};
use crate::manifest::time::Time;
use crate::shell::MemoryFiles;

pub const BEHAVIOUR: Behaviour = Behaviour {
    admit: admission::admit,
    written: Cluster::pod_written,
    removed: Cluster::pod_removed,
    render: document::render,
    ..Behaviour::STORED
};

#[derive(Clone, Default)]
pub struct Pod {
    pub spec: Rc<PodSpec>,
    /// The controller that made it, or else the pod itself. The scheduler keeps the pods of a group apart.
    pub group: Id,
    pub node: Option<Id>,
    /// Why the scheduler found no node.
    pub unschedulable: Option<Rc<str>>,
    pub waiting: Option<Waiting>,
    /// The node where pods are being preempted for it.
    pub nominated: Option<Id>,
    pub presence: Option<Presence>,
    /// When it will be deleted, for a taint of its node or for want of that node.
    pub eviction_due: Option<Time>,
    pub disruption: Option<(Disruption, Time)>,
    pub budgeted: Vec<Budgeted>,
    /// A budget has refused its eviction.
    pub was_spared: bool,
    /// Set with the sandbox. Others learn of it when the kubelet reports `Condition::HasSandbox`.
    pub ip: Option<Ipv4Addr>,
    pub phase: Phase,
    /// By `Condition`: whether it holds, and since when.
    pub conditions: [Option<(bool, Time)>; 5],
    /// When the kubelet first saw the pod.
    pub started: Option<Time>,
    /// Empty until then, and afterwards in the order of the spec.
    pub containers: Vec<Container>,
    pub volumes: Vec<MemoryFiles>,
    /// The places in `volumes` that a PersistentVolume is mounted at, which then holds the files.
    pub claimed: Vec<(usize, Id)>,
    pub worker: Worker,
    /// The reason and the message with which its kubelet gave it up.
    pub failure: Option<(&'static str, Rc<str>)>,
    pub fault: Option<Fault>,
    pub deletion_cost: i32,
    pub counted: Option<Counted>,
    pub member: Option<Member>,
}

#[derive(Clone, Copy, PartialEq, Default)]
pub enum Phase {
    #[default]
    Pending,
    Running,
    Succeeded,
    Failed,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Condition {
    HasSandbox,
    Initialized,
    Ready,
    ContainersReady,
    Scheduled,
}

/// Everything that the pods of one template share.
#[derive(Clone, Default)]
pub struct Template {
    pub content: Rc<Content>,
    pub spec: Rc<PodSpec>,
}

impl Phase {
    pub fn is_final(self) -> bool {
        matches!(self, Phase::Succeeded | Phase::Failed)
    }
}

impl Pod {
    pub fn holds(&self, condition: Condition) -> bool {
        self.conditions[condition as usize].is_some_and(|state| state.0)
    }

    /// Tells whether it changed.
    pub fn set(&mut self, condition: Condition, holds: bool, now: Time) -> bool {
        let state = &mut self.conditions[condition as usize];
        let is_change = state.is_none_or(|old| old.0 != holds);
        if is_change {
            *state = Some((holds, now));
        }
        is_change
    }

    pub fn ready_since(&self) -> Option<Time> {
        self.conditions[Condition::Ready as usize].filter(|state| state.0).map(|state| state.1)
    }

    /// The address, once the API server knows it.
    pub fn reported_ip(&self) -> Option<Ipv4Addr> {
        self.ip.filter(|_| self.holds(Condition::HasSandbox) || self.phase.is_final())
    }

    pub fn restarts(&self) -> u32 {
        let lasting = self.containers.iter().zip(&self.spec.containers).filter(|both| both.1.role != Role::Init);
        lasting.map(|both| both.0.reported.restarts).sum()
    }

    /// A pod that nothing runs has nothing to wait for.
    pub fn deletion_grace(&self, asked: Option<Time>) -> Time {
        if self.node.is_none() || self.phase.is_final() { 0 } else { asked.unwrap_or(self.spec.grace) }
    }
}

impl Cluster {
    pub(super) fn pod_template(&self, owner: Id, template: &Value) -> Template {
        self.pod_template_with(owner, &format!("{}-", self.store[owner].name.name()), template)
    }

    /// `prefix` is how the names of its pods begin.
    pub(super) fn pod_template_with(&self, owner: Id, prefix: &str, template: &Value) -> Template {
        let (written, mut spec) = (&template["metadata"], template["spec"].clone());
        api::default_pod(&mut spec);
        admission::add_cluster_defaults(&mut spec);
        self.add_pull_secrets(self.store[owner].name.namespace(), &mut spec);
        // A class that is missing is reported for each pod.
        _ = self.add_priority(&mut spec);
        let metadata = object! {
            "generateName": prefix,
            "labels": written["labels"].clone(), "annotations": written["annotations"].clone(),
            "finalizers": written["finalizers"].clone(), "ownerReferences": vec![self.store.controller_reference(owner)],
        };
        let model = Rc::new(PodSpec::read(&spec));
        let document = object! {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec};
        Template { content: self.store.content(document), spec: model }
    }

    pub(super) fn create_from_template(
        &mut self,
        owner: &Name,
        template: &Template,
        name: Option<&str>,
    ) -> Result<Id, ApiError> {
        let prefix = template.content.document["metadata"]["generateName"].text();
        self.check_new_pod(owner.namespace(), prefix, &template.spec.written)?;
        let namespace = owner.namespace();
        let name = match name {
            Some(name) if self.store.find(kinds::POD, namespace, name).is_some() => {
                return Err(ApiError::already_exists(kinds::POD, name));
            }
            Some(name) => Name::new(namespace, name),
            None => self.generate_name(kinds::POD, namespace, prefix, false),
        };
        let Template { content, spec } =
            match self.with_default_resources(namespace, name.name(), &template.content.document)? {
                Some(pod) => Template { spec: Rc::new(PodSpec::read(&pod["spec"])), content: self.store.content(pod) },
                None => template.clone(),
            };
        self.check_limits(kinds::POD, namespace, name.name(), &spec.written)?;
        self.check_quotas(kinds::POD, namespace, name.name(), &content.document, None)?;
        let id = self.add_to_store(kinds::POD, name, content);
        self.add_pod(id, spec);
        Ok(id)
    }

    fn add_pod(&mut self, id: Id, spec: Rc<PodSpec>) {
        let group = self.store[id].content.controller.unwrap_or(id);
        self.pods.insert(id, Pod { spec, group, deletion_cost: self.deletion_cost(id), ..Pod::default() });
        self.file_claims(id, true);
        self.recount_pod(id);
        self.recount_budgets(id, true);
        self.schedule_soon(id);
    }

    fn deletion_cost(&self, id: Id) -> i32 {
        let written = self.store[id].annotation(crate::api::DELETION_COST);
        written.and_then(|cost| cost.parse().ok()).unwrap_or_default()
    }

    fn pod_written(&mut self, id: Id) {
        let object = &self.store[id];
        match self.pods.get(id) {
            None => self.add_pod(id, Rc::new(PodSpec::read(object.spec()))),
            // Only a deletion gives a pod a grace period, and the pods of a template still share its spec then.
            Some(pod) if object.deletion.is_none() && pod.spec.written != *object.spec() => {
                self.pods[id].spec = Rc::new(PodSpec::read(object.spec()));
            }
            Some(_) => {}
        }
        self.pods[id].deletion_cost = self.deletion_cost(id);
        if self.store[id].deletion.is_none() {
            for kind in [kinds::REPLICA_SET, kinds::STATEFUL_SET, kinds::DAEMON_SET, kinds::JOB] {
                self.offer(id, kind);
            }
        }
        self.recount_pod(id);
        self.recount_budgets(id, true);
        self.review_placement(id);
        self.review_endpoints(id);
        self.tell_kubelet(id);
    }

    pub(super) fn version_of(&self, id: Id) -> Version {
        let pod = &self.pods[id];
        let of_roster = pod.member.and_then(|member| self.rosters[member.owner].history.with_key(member.revision));
        let colour = self.replica_sets.get(pod.group).map(|set| set.revision.ordinal);
        let colour = colour.or(of_roster.map(|revision| revision.colour)).unwrap_or_default();
        let (image, first) =
            (&pod.spec.containers[pod.spec.first_app()].image, pod.containers.get(pod.spec.first_app()));
        match first.and_then(|container| container.run.as_ref()).map_or(1, |run| run.build) {
            1 => Version { image: image.clone(), colour },
            build => Version { image: format!("{image} (build {build})").into(), colour },
        }
    }

    /// The kubelet or the scheduler has changed the pod's status.
    pub(super) fn pod_changed(&mut self, id: Id) {
        self.touch(id);
        if self.pods[id].phase.is_final() {
            self.charge_quotas(id, true);
        }
        self.recount_pod(id);
        self.recount_budgets(id, true);
        self.review_endpoints(id);
    }

    fn pod_removed(&mut self, id: Id) {
        self.set_member(id, None);
        self.count_pod(id, None);
        self.recount_budgets(id, false);
        self.loose_pods.remove(0, id);
        self.review_endpoints(id);
        self.forget_containers(id);
        self.file_claims(id, false);
        self.unschedule(id);
        self.pods.remove(id);
    }
}
