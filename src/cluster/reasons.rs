//! Why each decision was taken, as typed values with the numbers behind them. `explain` words them.

use std::rc::Rc;

use super::Cluster;
pub use super::controllers::{Hold, Move};
use super::store::Name;
use super::traffic::Loss;
use crate::api::Kind;
use crate::api::model::ProbeKind;
use crate::manifest::time::Time;

const DECISIONS_KEPT: usize = 200;

#[derive(Clone)]
pub struct Decision {
    pub time: Time,
    pub actor: Actor,
    /// The object acted on: a workload for its controller, a Service for the proxy, or else a pod.
    pub subject: Name,
    pub reason: Reason,
}

#[derive(Clone)]
pub enum Actor {
    Controller(&'static Kind),
    GarbageCollector,
    Scheduler,
    TaintController,
    EvictionApi,
    Autoscaler,
    Proxy,
    GitOps,
    /// With its node.
    Kubelet(Name),
}

#[derive(Clone)]
pub enum Reason {
    Scaled {
        revision: u32,
        from: u32,
        to: u32,
        cause: ScaleCause,
    },
    RolloutComplete {
        revision: u32,
        replicas: u32,
    },
    DeadlineExceeded {
        revision: u32,
        deadline: Time,
    },
    PodCreated {
        existing: u32,
        desired: u32,
    },
    PodSurplus {
        existing: u32,
        desired: u32,
        choice: Choice,
    },
    Adopted {
        by: Name,
    },
    Released {
        by: Name,
    },
    OwnerGone,
    Node(super::nodes::NodeReason),
    Autoscaled(super::autoscaler::Outcome),
    Move {
        action: Move,
        is_pod: bool,
    },
    Scheduled {
        node: Name,
    },
    Unschedulable {
        message: Rc<str>,
    },
    /// A container cannot start; `reason` is the status that kubectl shows.
    Blocked {
        reason: &'static str,
        message: Rc<str>,
    },
    Ready {
        was_probed: bool,
    },
    /// A probe reached its failure threshold.
    ProbeFailed {
        kind: ProbeKind,
        times: u32,
        message: Rc<str>,
    },
    Exited {
        code: i32,
        will_restart: bool,
    },
    BackingOff {
        delay: Time,
    },
    Stopping {
        grace: Time,
        has_pre_stop: bool,
    },
    Killed,
    Migrated {
        from: u32,
        to: u32,
    },
    /// The subject is the file.
    Synced {
        result: Rc<str>,
        is_applied: bool,
    },
    /// The subject is the Service. `last` is when the latest was lost.
    RequestsLost {
        loss: Loss,
        pod: Option<Name>,
        count: u32,
        last: Time,
    },
    Endpoint {
        service: Name,
        state: EndpointState,
    },
}

#[derive(Clone, Copy)]
pub enum ScaleCause {
    /// The only ReplicaSet with pods follows `replicas`.
    Replicas,
    /// `replicas` changed in the middle of a rollout.
    Proportional {
        replicas: u32,
    },
    Surge {
        total: u32,
        ceiling: u32,
    },
    /// Old pods that are not available can go at no cost.
    Unavailable,
    AboveFloor {
        available: u32,
        floor: u32,
    },
    Recreate,
}

/// What put a pod first in line to be removed.
#[derive(Clone, Copy)]
pub enum Choice {
    All,
    NotRunning,
    NotReady,
    Cheapest,
    Crowded,
    Newest,
}

#[derive(Clone, Copy, PartialEq)]
pub enum EndpointState {
    Ready,
    NotReady,
    Terminating,
    Gone,
}

/// What holds a rollout back now.
#[derive(Clone, Copy, PartialEq)]
pub enum Waiting {
    Paused,
    /// New pods must become available before an old pod may go or another may start.
    NewPods {
        unavailable: u32,
        available: u32,
        floor: u32,
        total: u32,
        ceiling: u32,
    },
    /// No old pod is left, but some pods are not available.
    LastPods {
        available: u32,
        replicas: u32,
    },
    /// Recreate starts nothing while an old pod runs.
    OldPods,
    /// Under Recreate the old pods have gone, and nothing has woken the controller.
    Asleep,
}

impl Cluster {
    pub(super) fn decide(&mut self, actor: Actor, subject: Name, reason: Reason) {
        if self.decisions.len() == DECISIONS_KEPT {
            self.decisions.pop_front();
        }
        self.decisions.push_back(Decision { time: self.now(), actor, subject, reason });
        self.decision_count += 1;
    }

    /// `result` is what kubectl printed.
    pub fn note_sync(&mut self, file: &str, result: &str, is_applied: bool) {
        self.decide(Actor::GitOps, Name::new("", file), Reason::Synced { result: result.into(), is_applied });
    }

    /// The latest decisions, oldest first.
    pub fn decisions(&self) -> impl DoubleEndedIterator<Item = &Decision> {
        self.decisions.iter()
    }

    pub fn decision_count(&self) -> u64 {
        self.decision_count
    }
}
