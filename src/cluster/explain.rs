//! Reasons as English sentences.

use std::fmt::{self, Display, Formatter};

use super::reasons::{Actor, Choice, Decision, EndpointState, Reason, ScaleCause, Waiting};
use super::store::Name;
use super::traffic::Loss;
use crate::api::model::ProbeKind;
use crate::manifest::time::SECOND;

impl Decision {
    pub fn is_warning(&self) -> bool {
        match self.reason {
            Reason::Exited { code, .. } => code != 0,
            Reason::Autoscaled(ref outcome) => outcome.is_warning(),
            Reason::Node(ref reason) => reason.is_warning(),
            Reason::Move { ref action, .. } => action.is_warning(),
            Reason::DeadlineExceeded { .. }
            | Reason::Unschedulable { .. }
            | Reason::Blocked { .. }
            | Reason::ProbeFailed { .. }
            | Reason::BackingOff { .. }
            | Reason::RequestsLost { .. }
            | Reason::Killed => true,
            _ => false,
        }
    }

    /// A step that follows from another decision as a matter of course.
    pub fn is_routine(&self) -> bool {
        matches!(
            self.reason,
            Reason::PodCreated { .. }
                | Reason::PodSurplus { .. }
                | Reason::Scheduled { .. }
                | Reason::Endpoint { .. }
                | Reason::Stopping { .. }
                | Reason::BackingOff { .. }
                | Reason::Exited { code: 0, will_restart: false }
        )
    }

    pub fn pod(&self) -> Option<&str> {
        match (&self.actor, &self.reason) {
            (_, Reason::RequestsLost { pod, .. }) => pod.as_ref().map(Name::name),
            (Actor::DeploymentController | Actor::NodeController | Actor::Autoscaler | Actor::GitOps, _) => None,
            (_, Reason::Move { is_pod: false, .. }) => None,
            _ => Some(self.subject.name()),
        }
    }

    /// The revision whose pods it concerns, when it names no pod.
    pub fn revision(&self) -> Option<u32> {
        match self.reason {
            Reason::Scaled { revision, .. }
            | Reason::RolloutComplete { revision, .. }
            | Reason::DeadlineExceeded { revision, .. } => Some(revision),
            _ => None,
        }
    }

    /// The keys of the manifest that govern it, most specific first.
    pub fn keys(&self) -> &'static [&'static str] {
        match &self.reason {
            Reason::Scaled { cause: ScaleCause::Surge { .. }, .. } => &["maxSurge", "strategy", "replicas"],
            Reason::Scaled { cause: ScaleCause::AboveFloor { .. } | ScaleCause::Unavailable, .. } => {
                &["maxUnavailable", "strategy", "replicas"]
            }
            Reason::Scaled { cause: ScaleCause::Recreate, .. } => &["strategy"],
            Reason::DeadlineExceeded { .. } => &["progressDeadlineSeconds", "image"],
            Reason::Scaled { .. } | Reason::PodCreated { .. } | Reason::PodSurplus { .. } => &["replicas"],
            Reason::Adopted { .. } | Reason::Released { .. } => &["selector"],
            Reason::Autoscaled(_) => &["averageUtilization", "maxReplicas", "requests", "replicas"],
            Reason::Node(reason) => reason.keys(),
            Reason::Move { action, .. } => action.keys(),
            Reason::Blocked { reason: "FailedAttachVolume", .. } => &["strategy", "accessModes", "volumes"],
            Reason::Scheduled { .. } | Reason::Unschedulable { .. } => {
                &["affinity", "topologySpreadConstraints", "nodeSelector", "requests", "containers"]
            }
            Reason::Blocked { reason: "CreateContainerConfigError", .. } => &["envFrom", "env"],
            Reason::Blocked { reason: "FailedMount", .. } => &["volumes"],
            Reason::ProbeFailed { kind: ProbeKind::Liveness, .. } => &["livenessProbe"],
            Reason::ProbeFailed { kind: ProbeKind::Startup, .. } => &["startupProbe"],
            Reason::Ready { .. }
            | Reason::ProbeFailed { .. }
            | Reason::Endpoint { .. }
            | Reason::RequestsLost { loss: Loss::NotListening, .. } => &["readinessProbe", "image"],
            Reason::RequestsLost { loss: Loss::NoEndpoints, .. } => &["strategy", "selector"],
            Reason::Stopping { .. } | Reason::Killed | Reason::RequestsLost { pod: Some(_), .. } => {
                &["preStop", "terminationGracePeriodSeconds", "containers"]
            }
            _ => &["image"],
        }
    }
}

impl Display for Actor {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            Actor::DeploymentController => "Deployment controller",
            Actor::ReplicaSetController => "ReplicaSet controller",
            Actor::EndpointSliceController => "EndpointSlice controller",
            Actor::Controller(kind) => return write!(out, "{} controller", kind.kind),
            Actor::GarbageCollector => "Garbage collector",
            Actor::Scheduler => "Scheduler",
            Actor::GitOps => "GitOps agent",
            Actor::NodeController => "Node controller",
            Actor::TaintController => "Taint eviction controller",
            Actor::Autoscaler => "Autoscaler",
            Actor::EvictionApi => "Eviction API",
            Actor::Proxy => "kube-proxy",
            Actor::Kubelet(node) => return write!(out, "Kubelet on {}", node.name()),
        })
    }
}

impl Display for Decision {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let name = self.subject.name();
        write!(out, "{} {}", if self.pod() == Some(name) { short_name(name) } else { name }, self.reason)
    }
}

/// The rest of a sentence that starts with the subject's name.
impl Display for Reason {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Reason::Scaled { revision, from, to, cause } => {
                let verb = if to > from { "grows" } else { "shrinks" };
                write!(out, "revision {revision} {verb} {from} → {to}: {cause}.")
            }
            Reason::RolloutComplete { revision, replicas } => {
                write!(out, "has rolled out: revision {revision} has {replicas} of {replicas} pods available.")
            }
            Reason::DeadlineExceeded { revision, deadline } => write!(
                out,
                "revision {revision} made no progress for {} s. Kubernetes reports this, but rolls nothing back.",
                deadline / SECOND
            ),
            Reason::PodCreated { existing, desired } => {
                write!(out, "is created: its ReplicaSet wants {desired} and has {existing}.")
            }
            Reason::PodSurplus { existing, desired, choice } => {
                write!(out, "is deleted: its ReplicaSet wants {desired} and has {existing}.{}", why_this_pod(*choice))
            }
            Reason::Adopted { by } => write!(out, "has no owner and matches {}, which adopts it.", by.name()),
            Reason::Released { by } => write!(out, "no longer matches {}, which lets it go.", by.name()),
            Reason::Autoscaled(outcome) => outcome.fmt(out),
            Reason::Node(reason) => reason.fmt(out),
            Reason::Move { action, .. } => action.fmt(out),
            Reason::OwnerGone => out.write_str("is deleted because its owner was."),
            Reason::Scheduled { node } => write!(out, "goes to {}.", node.name()),
            Reason::Unschedulable { message } => {
                write!(out, "fits nowhere: {}.", super::scheduler::without_preemption(message))
            }
            Reason::Blocked { reason, message } => write!(out, "cannot start ({reason}): {message}"),
            Reason::Ready { was_probed: true } => out.write_str("is Ready: its readiness probe passed."),
            Reason::Ready { was_probed: false } => {
                out.write_str("is Ready as soon as it runs, because it has no readiness probe.")
            }
            Reason::ProbeFailed { kind, times, message } => {
                let result = if *kind == ProbeKind::Readiness { "is not Ready" } else { "has its container stopped" };
                write!(out, "{result}: its {} probe failed {times}× in a row. {message}", kind.word())
            }
            Reason::Exited { code, will_restart } => {
                write!(out, "exited with code {code}{}.", if *will_restart { " and will be restarted" } else { "" })
            }
            Reason::BackingOff { delay } => {
                write!(out, "keeps exiting, so its next start waits {} s (CrashLoopBackOff).", delay / SECOND)
            }
            Reason::Stopping { grace, has_pre_stop } => {
                let first = if *has_pre_stop { "runs its preStop hook before SIGTERM" } else { "gets SIGTERM at once" };
                write!(out, "{first}, and has {} s to exit.", grace / SECOND)
            }
            Reason::RequestsLost { loss, pod, count, .. } => {
                write!(out, "lost {count} request{}. ", if *count == 1 { "" } else { "s" })?;
                out.write_str(
                    &why_lost(*loss).replace("{}", pod.as_ref().map_or("The app", |pod| short_name(pod.name()))),
                )
            }
            Reason::Migrated { from, to } => {
                write!(out, "migrated the database from schema {from} to {to}. No undo reverses that.")
            }
            Reason::Synced { result, is_applied: true } => {
                write!(out, "was applied again, which undid a change: {result}.")
            }
            Reason::Synced { result, .. } => write!(out, "could not be applied: {result}"),
            Reason::Killed => out.write_str("outlasted its grace period and gets SIGKILL."),
            Reason::Endpoint { service, state } => {
                let change = match state {
                    EndpointState::Ready => "now gets requests from",
                    EndpointState::NotReady => "is not ready, so it gets no requests from",
                    EndpointState::Terminating => "is terminating, so new requests stop coming from",
                    EndpointState::Gone => "is no longer an endpoint of",
                };
                write!(out, "{change} Service {}.", service.name())
            }
        }
    }
}

/// The stage labels a generated pod by the end of its name.
pub fn short_name(pod: &str) -> &str {
    pod.rsplit_once('-').map(|parts| parts.1).filter(|end| super::chance::is_name_suffix(end)).unwrap_or(pod)
}

fn why_lost(loss: Loss) -> &'static str {
    match loss {
        Loss::NoEndpoints => "It had no ready endpoint to send them to.",
        Loss::NotListening => "Its pods count as Ready, but nothing listens on the port. A readiness probe would tell.",
        Loss::Exited => "{} exited before the nodes stopped routing to it. A preStop sleep closes this gap.",
        Loss::CutOff => "{} exited while it was answering.",
        Loss::TimedOut => {
            "{} never answered: it hangs, its node is cut off, or it was gone before the nodes stopped routing to it."
        }
        Loss::BadGateway => "{} refused the connection or broke it off, which the edge reports as 502.",
        Loss::NoRule => "No rule matches their host and path, so the edge answered 404.",
        Loss::ServerError => "The app answered 5xx. Kubernetes does not look at what requests get.",
    }
}

fn why_this_pod(choice: Choice) -> &'static str {
    match choice {
        Choice::All => "",
        Choice::NotRunning => " Pods that are not running go first.",
        Choice::NotReady => " Pods that are not ready go first.",
        Choice::Cheapest => " It has the lowest deletion cost.",
        Choice::Crowded => " Pods on the most crowded node go first.",
        Choice::Newest => " The newest pod goes first.",
    }
}

impl Display for ScaleCause {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            ScaleCause::Replicas => out.write_str("it follows replicas"),
            ScaleCause::Proportional { replicas } => {
                write!(out, "replicas became {replicas} mid-rollout, and the revisions share the change by size")
            }
            ScaleCause::Surge { total, ceiling } => write!(out, "pods number {total} and the ceiling is {ceiling}"),
            ScaleCause::Unavailable => out.write_str("its unavailable pods can go at no cost"),
            ScaleCause::AboveFloor { available, floor } => {
                write!(out, "{available} available and the floor is {floor}")
            }
            ScaleCause::Recreate => out.write_str("Recreate stops every old pod before it starts a new one"),
        }
    }
}

impl Display for Waiting {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Waiting::Paused => out.write_str("Paused. Changes to the template wait until the rollout is resumed."),
            Waiting::NewPods { unavailable, available, floor, total, ceiling } => write!(
                out,
                "Waiting for {unavailable} new {} to become available. With {available} available and a floor of \
                 {floor}, no old pod may go. {}",
                if *unavailable == 1 { "pod" } else { "pods" },
                match total >= ceiling {
                    true => format!("With {total} in all and a ceiling of {ceiling}, no new pod may start."),
                    false => "Every new pod has been made.".to_owned(),
                }
            ),
            Waiting::LastPods { available, replicas } => {
                write!(out, "Waiting for pods to become available. {available} of {replicas} are.")
            }
            Waiting::OldPods => {
                out.write_str("Waiting for every old pod to stop. Recreate starts no new pod until then.")
            }
        }
    }
}
