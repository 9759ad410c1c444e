//! Reasons as sentences.

use std::fmt::{self, Display, Formatter};

use super::reasons::{Actor, Choice, Decision, EndpointState, Reason, ScaleCause, Waiting};
use super::store::Name;
use super::traffic::Loss;
use crate::api::kinds;
use crate::api::model::ProbeKind;
use crate::manifest::time::SECOND;
use crate::words::{Sentence, Value, Values, joined, plural, sentence, term};

impl Decision {
    pub fn sentence(&self) -> Sentence {
        let name = self.subject.name();
        about(if self.pod() == Some(name) { short_name(name) } else { name }, &self.reason.sentence())
    }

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
            (Actor::Controller(kind), _) if [kinds::DEPLOYMENT, kinds::NODE].contains(kind) => None,
            (Actor::Autoscaler | Actor::GitOps, _) => None,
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

impl Actor {
    pub fn sentence(&self) -> Sentence {
        match self {
            Actor::Controller(kind) => sentence("{} controller", &[&term(kind.kind)]),
            Actor::GarbageCollector => sentence("Garbage collector", &[]),
            Actor::Scheduler => sentence("Scheduler", &[]),
            Actor::GitOps => sentence("GitOps agent", &[]),
            Actor::TaintController => sentence("Taint eviction controller", &[]),
            Actor::Autoscaler => sentence("Autoscaler", &[]),
            Actor::EvictionApi => sentence("Eviction API", &[]),
            Actor::Proxy => "kube-proxy".to_sentence(),
            Actor::Kubelet(node) => sentence("Kubelet on {}", &[&node.name()]),
        }
    }
}

/// A subject, and the rest of a sentence about it.
pub fn about(name: &str, rest: &Sentence) -> Sentence {
    sentence("{} {}", &[&name, rest])
}

impl Display for Decision {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&self.sentence().english())
    }
}

impl Reason {
    /// The rest of a sentence that starts with the subject's name.
    pub fn sentence(&self) -> Sentence {
        match self {
            Reason::Scaled { revision, from, to, cause } => {
                let values: Values = &[revision, from, to, &cause.sentence()];
                sentence(
                    if to > from { "revision {} grows {} → {}: {}." } else { "revision {} shrinks {} → {}: {}." },
                    values,
                )
            }
            Reason::RolloutComplete { revision, replicas } => {
                sentence("has rolled out: revision {} has {} of {} pods available.", &[&revision, &replicas, &replicas])
            }
            Reason::DeadlineExceeded { revision, deadline } => sentence(
                "revision {} made no progress for {} s. Kubernetes reports this, but rolls nothing back.",
                &[&revision, &(deadline / SECOND)],
            ),
            Reason::PodCreated { existing, desired } => {
                sentence("is created: its ReplicaSet wants {} and has {}.", &[&desired, &existing])
            }
            Reason::PodSurplus { existing, desired, choice } => {
                let deleted = sentence("is deleted: its ReplicaSet wants {} and has {}.", &[desired, existing]);
                joined(" ", std::iter::once(deleted).chain(why_this_pod(*choice)).collect())
            }
            Reason::Adopted { by } => sentence("has no owner and matches {}, which adopts it.", &[&by.name()]),
            Reason::Released { by } => sentence("no longer matches {}, which lets it go.", &[&by.name()]),
            Reason::Autoscaled(outcome) => outcome.sentence(),
            Reason::Node(reason) => reason.sentence(),
            Reason::Move { action, .. } => action.sentence(),
            Reason::OwnerGone => sentence("is deleted because its owner was.", &[]),
            Reason::Scheduled { node } => sentence("goes to {}.", &[&node.name()]),
            Reason::Unschedulable { message } => {
                sentence("fits nowhere: {}.", &[&super::scheduler::without_preemption(message)])
            }
            Reason::Blocked { reason, message } => sentence("cannot start ({}): {}", &[&reason, &message]),
            Reason::Ready { was_probed: true } => sentence("is Ready: its readiness probe passed.", &[]),
            Reason::Ready { was_probed: false } => {
                sentence("is Ready as soon as it runs, because it has no readiness probe.", &[])
            }
            Reason::ProbeFailed { kind, times, message } => sentence(
                match kind {
                    ProbeKind::Readiness => "is not Ready: its {} probe failed {}× in a row. {}",
                    _ => "has its container stopped: its {} probe failed {}× in a row. {}",
                },
                &[&term(kind.word()), times, message],
            ),
            Reason::Exited { code, will_restart: true } => {
                sentence("exited with code {} and will be restarted.", &[code])
            }
            Reason::Exited { code, .. } => sentence("exited with code {}.", &[code]),
            Reason::BackingOff { delay } => {
                sentence("keeps exiting, so its next start waits {} s (CrashLoopBackOff).", &[&(delay / SECOND)])
            }
            Reason::Stopping { grace, has_pre_stop: true } => {
                sentence("runs its preStop hook before SIGTERM, and has {} s to exit.", &[&(grace / SECOND)])
            }
            Reason::Stopping { grace, .. } => {
                sentence("gets SIGTERM at once, and has {} s to exit.", &[&(grace / SECOND)])
            }
            Reason::RequestsLost { loss, pod, count, .. } => {
                let app = pod.as_ref().map_or(sentence("The app", &[]), |pod| short_name(pod.name()).to_sentence());
                plural((*count).into(), "lost {} request. {}", "lost {} requests. {}", &[count, &why_lost(*loss, &app)])
            }
            Reason::Migrated { from, to } => {
                sentence("migrated the database from schema {} to {}. No undo reverses that.", &[&from, &to])
            }
            Reason::Synced { result, is_applied: true } => {
                sentence("was applied again, which undid a change: {}.", &[&result])
            }
            Reason::Synced { result, .. } => sentence("could not be applied: {}", &[&result]),
            Reason::Killed => sentence("outlasted its grace period and gets SIGKILL.", &[]),
            Reason::Endpoint { service, state } => sentence(
                match state {
                    EndpointState::Ready => "now gets requests from Service {}.",
                    EndpointState::NotReady => "is not ready, so it gets no requests from Service {}.",
                    EndpointState::Terminating => "is terminating, so new requests stop coming from Service {}.",
                    EndpointState::Gone => "is no longer an endpoint of Service {}.",
                },
                &[&service.name()],
            ),
        }
    }
}

/// The stage labels a generated pod by the end of its name.
pub fn short_name(pod: &str) -> &str {
    pod.rsplit_once('-').map(|parts| parts.1).filter(|end| super::chance::is_name_suffix(end)).unwrap_or(pod)
}

fn why_lost(loss: Loss, app: &Sentence) -> Sentence {
    sentence(
        match loss {
            Loss::NoEndpoints => "It had no ready endpoint to send them to.",
            Loss::NotListening => {
                "Its pods count as Ready, but nothing listens on the port. A readiness probe would tell."
            }
            Loss::Exited => "{} exited before the nodes stopped routing to it. A preStop sleep closes this gap.",
            Loss::CutOff => "{} exited while it was answering.",
            Loss::TimedOut => {
                "{} never answered: it hangs, its node is cut off, or it was gone before the nodes stopped routing to it."
            }
            Loss::BadGateway => "{} refused the connection or broke it off, which the edge reports as 502.",
            Loss::NoRule => "No rule matches their host and path, so the edge answered 404.",
            Loss::ServerError => "The app answered 5xx. Kubernetes does not look at what requests get.",
        },
        &[app],
    )
}

fn why_this_pod(choice: Choice) -> Option<Sentence> {
    Some(sentence(
        match choice {
            Choice::All => return None,
            Choice::NotRunning => "Pods that are not running go first.",
            Choice::NotReady => "Pods that are not ready go first.",
            Choice::Cheapest => "It has the lowest deletion cost.",
            Choice::Crowded => "Pods on the most crowded node go first.",
            Choice::Newest => "The newest pod goes first.",
        },
        &[],
    ))
}

impl ScaleCause {
    pub fn sentence(&self) -> Sentence {
        match self {
            ScaleCause::Replicas => sentence("that is what replicas asks for", &[]),
            ScaleCause::Proportional { replicas } => {
                sentence("replicas became {} mid-rollout, and the revisions share the change by size", &[&replicas])
            }
            ScaleCause::Surge { total, ceiling } => sentence("{} in all and the ceiling is {}", &[&total, &ceiling]),
            ScaleCause::Unavailable => sentence("its unavailable pods can go at no cost", &[]),
            ScaleCause::AboveFloor { available, floor } => {
                sentence("{} available and the floor is {}", &[&available, &floor])
            }
            ScaleCause::Recreate => sentence("Recreate stops every old pod before it starts a new one", &[]),
        }
    }
}

impl Waiting {
    pub fn sentence(&self) -> Sentence {
        match self {
            Waiting::Paused => sentence("Paused. Changes to the template wait until the rollout is resumed.", &[]),
            Waiting::NewPods { unavailable, available, floor, total, ceiling } => {
                let above = match total >= ceiling {
                    true => sentence("With {} in all and a ceiling of {}, no new pod may start.", &[total, ceiling]),
                    false => sentence("Every new pod has been made.", &[]),
                };
                plural(
                    (*unavailable).into(),
                    "Waiting for {} new pod to become available. With {} available and a floor of {}, no old pod may go. {}",
                    "Waiting for {} new pods to become available. With {} available and a floor of {}, no old pod may go. {}",
                    &[unavailable, available, floor, &above],
                )
            }
            Waiting::LastPods { available, replicas } => {
                sentence("Waiting for pods to become available: {} of {} so far.", &[&available, &replicas])
            }
            Waiting::Asleep => sentence(
                "The old pods are gone, but nothing has woken the controller. It goes on at the next change, or at its progress deadline.",
                &[],
            ),
            Waiting::OldPods => {
                sentence("Waiting for every old pod to stop. Recreate starts no new pod until then.", &[])
            }
        }
    }
}
