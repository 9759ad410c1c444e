//! A Deployment's status: its counts, its conditions and its progress deadline.

use std::rc::Rc;

use serde_json::Value;

use super::Pass;
use crate::api::kinds;
use crate::api::model::DeploymentSpec;
use crate::cluster::Cluster;
use crate::cluster::clock::Timer;
use crate::cluster::reasons::{Actor, Reason, Waiting};
use crate::cluster::store::{Id, Name};
use crate::manifest::json::{Json, object, omit_empty};
use crate::manifest::time::{SECOND, Time, timestamp};

#[derive(Clone, PartialEq, Default)]
pub struct Status {
    pub observed_generation: u32,
    pub replicas: u32,
    pub updated: u32,
    pub ready: u32,
    pub available: u32,
    unavailable: u32,
    /// The one that changed last comes last.
    conditions: Vec<Condition>,
}

#[derive(Clone, PartialEq)]
struct Condition {
    state: State,
    updated: Time,
    transitioned: Time,
}

#[derive(Clone, PartialEq)]
enum State {
    Available(bool),
    /// With the new ReplicaSet, if there is one.
    Progressing(Progress, Option<Name>),
    ReplicaFailure(Rc<str>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    Created,
    Found,
    Updated,
    Complete,
    DeadlineExceeded,
    Paused,
    Resumed,
}

/// What `kubectl rollout status` reads, without the cost of a document.
#[derive(Clone, PartialEq)]
pub struct DeploymentProgress {
    pub is_observed: bool,
    pub is_past_deadline: bool,
    pub desired: u32,
    pub replicas: u32,
    pub updated: u32,
    pub available: u32,
}

impl State {
    /// Its type, status and reason, and its message with `{}` for the subject.
    fn words(&self) -> [&'static str; 4] {
        let progressing = |status, reason, message| ["Progressing", status, reason, message];
        match self {
            State::Available(true) => {
                ["Available", "True", "MinimumReplicasAvailable", "Deployment has minimum availability."]
            }
            State::Available(false) => {
                ["Available", "False", "MinimumReplicasUnavailable", "Deployment does not have minimum availability."]
            }
            State::ReplicaFailure(_) => ["ReplicaFailure", "True", "FailedCreate", "{}"],
            State::Progressing(progress, _) => match progress {
                Progress::Created => progressing("True", "NewReplicaSetCreated", "Created new replica set {}"),
                Progress::Found => progressing("True", "FoundNewReplicaSet", "Found new replica set {}"),
                Progress::Updated => progressing("True", "ReplicaSetUpdated", "{} is progressing."),
                Progress::Complete => progressing("True", "NewReplicaSetAvailable", "{} has successfully progressed."),
                Progress::DeadlineExceeded => {
                    progressing("False", "ProgressDeadlineExceeded", "{} has timed out progressing.")
                }
                Progress::Paused => progressing("Unknown", "DeploymentPaused", "Deployment is paused"),
                Progress::Resumed => progressing("Unknown", "DeploymentResumed", "Deployment is resumed"),
            },
        }
    }
}

impl Status {
    pub fn is_complete(&self, spec: &DeploymentSpec, generation: u32) -> bool {
        [self.updated, self.replicas, self.available] == [spec.replicas; 3] && self.observed_generation >= generation
    }

    /// With the time of the last progress.
    pub fn progressing(&self) -> Option<(Progress, Time)> {
        self.conditions.iter().find_map(|condition| match condition.state {
            State::Progressing(progress, _) => Some((progress, condition.updated)),
            _ => None,
        })
    }

    pub fn is(&self, progress: Progress) -> bool {
        self.progressing().is_some_and(|current| current.0 == progress)
    }

    fn set(&mut self, state: State, now: Time) {
        let [kind, status, reason, _] = state.words();
        let mut transitioned = now;
        if let Some(place) = self.conditions.iter().position(|old| old.state.words()[0] == kind) {
            let [_, old_status, old_reason, _] = self.conditions[place].state.words();
            // Further progress restarts the deadline, so it is the one change that keeps its reason.
            if old_reason == reason && !matches!(state, State::Progressing(Progress::Updated, _)) {
                return;
            }
            let old = self.conditions.remove(place);
            transitioned = if old_status == status { old.transitioned } else { now };
        }
        self.conditions.push(Condition { state, updated: now, transitioned });
    }

    fn has_advanced_from(&self, before: &Status) -> bool {
        self.updated > before.updated
            || self.replicas - self.updated < before.replicas - before.updated
            || self.ready > before.ready
            || self.available > before.available
    }
}

impl Cluster {
    pub(super) fn set_progress(&mut self, pass: &Pass, progress: Progress) {
        if pass.spec.progress_deadline.is_some() {
            let (now, new) = (self.now(), pass.new.map(|new| self.store[new].name.clone()));
            self.deployments[pass.id].status.set(State::Progressing(progress, new), now);
        }
    }

    pub(super) fn note_pause(&mut self, pass: &Pass) {
        let status = &self.deployments[pass.id].status;
        if !status.is(Progress::DeadlineExceeded) && status.is(Progress::Paused) != pass.spec.is_paused {
            self.set_progress(pass, if pass.spec.is_paused { Progress::Paused } else { Progress::Resumed });
        }
    }

    pub(super) fn update_status(&mut self, pass: &Pass, before: &Status, is_rolling_out: bool) {
        let (now, total) = (self.now(), self.total_replicas(pass));
        let sets = || pass.all().map(|set| &self.replica_sets[set]);
        let status = &mut self.deployments[pass.id].status;
        status.observed_generation = self.store[pass.id].generation;
        status.replicas = sets().map(|set| set.status.active).sum();
        status.updated = pass.new.map_or(0, |new| self.replica_sets[new].status.active);
        status.ready = sets().map(|set| set.status.ready).sum();
        status.available = sets().map(|set| set.status.available).sum();
        status.unavailable = total.saturating_sub(status.available);
        status.set(State::Available(status.available >= pass.spec.floor()), now);
        if is_rolling_out {
            let failure = sets().filter_map(|set| set.failure.as_ref()).last().map(|failure| failure.message.clone());
            self.track_progress(pass, before);
            let status = &mut self.deployments[pass.id].status;
            match failure {
                Some(message) => status.set(State::ReplicaFailure(message), now),
                None => status.conditions.retain(|condition| !matches!(condition.state, State::ReplicaFailure(_))),
            }
        }
        self.deployments[pass.id].waiting = self.waiting_for(pass);
        if self.deployments[pass.id].status != *before {
            self.touch(pass.id);
            self.wake(pass.id);
        }
    }

    fn track_progress(&mut self, pass: &Pass, before: &Status) {
        let status = &self.deployments[pass.id].status;
        let Some(deadline) = pass.spec.progress_deadline else { return };
        // A finished rollout stays finished when pods fail or the Deployment is scaled.
        if status.replicas == status.updated && status.is(Progress::Complete) {
            return;
        }
        let (name, revision) =
            (self.store[pass.id].name.clone(), pass.new.map_or(0, |new| self.replica_sets[new].revision.number));
        if status.is_complete(&pass.spec, status.observed_generation) {
            self.set_progress(pass, Progress::Complete);
            let reason = Reason::RolloutComplete { revision, replicas: pass.spec.replicas };
            return self.decide(Actor::Controller(kinds::DEPLOYMENT), name, reason);
        }
        if status.has_advanced_from(before) {
            self.set_progress(pass, Progress::Updated);
        }
        let (now, is_late, deployment) = (self.now(), self.is_past_deadline(pass), &mut self.deployments[pass.id]);
        let Some((progress, since)) = deployment.status.progressing() else { return };
        let check = since + deadline + SECOND;
        if matches!(progress, Progress::Complete | Progress::DeadlineExceeded) {
        } else if is_late {
            self.set_progress(pass, Progress::DeadlineExceeded);
            self.decide(Actor::Controller(kinds::DEPLOYMENT), name, Reason::DeadlineExceeded { revision, deadline });
        } else if !(now + 1..=check).contains(&deployment.deadline_check) {
            deployment.deadline_check = check;
            self.clock.at(check, Timer::Revisit(pass.id));
        }
    }

    pub(super) fn is_past_deadline(&self, pass: &Pass) -> bool {
        let since = self.deployments[pass.id].status.progressing().map(|(_, since)| since);
        since.zip(pass.spec.progress_deadline).is_some_and(|(since, deadline)| self.now() > since + deadline)
    }

    fn waiting_for(&self, pass: &Pass) -> Option<Waiting> {
        let (spec, status, total) = (&pass.spec, &self.deployments[pass.id].status, self.total_replicas(pass));
        let new = pass.new.map(|new| &self.replica_sets[new]);
        let (size, available) = new.map_or((0, 0), |new| (new.replicas, new.status.available));
        match spec.limits {
            _ if spec.is_paused => Some(Waiting::Paused),
            None if self.has_old_pods(pass) => Some(Waiting::OldPods),
            None if self.has_missed_the_end(pass) => Some(Waiting::Asleep),
            Some(_) if total > size => Some(Waiting::NewPods {
                unavailable: size.saturating_sub(available),
                available: status.available,
                floor: spec.floor(),
                total,
                ceiling: spec.ceiling(),
            }),
            _ => (available < spec.replicas).then_some(Waiting::LastPods { available, replicas: spec.replicas }),
        }
    }

    pub fn deployment_progress(&self, namespace: &str, name: &str) -> Option<DeploymentProgress> {
        let id = self.store.find(kinds::DEPLOYMENT, namespace, name)?;
        let (object, deployment) = (&self.store[id], &self.deployments[id]);
        let status = &deployment.status;
        Some(DeploymentProgress {
            is_observed: status.observed_generation >= object.generation,
            is_past_deadline: status.is(Progress::DeadlineExceeded),
            desired: deployment.spec.replicas,
            replicas: status.replicas,
            updated: status.updated,
            available: status.available,
        })
    }
}

pub fn render(cluster: &Cluster, id: Id, document: &mut Value) {
    let status = &cluster.deployments[id].status;
    let condition = |condition: &Condition| {
        let [kind, status, reason, message] = condition.state.words();
        let subject = match &condition.state {
            State::Progressing(Progress::Created | Progress::Found, Some(set)) => format!("\"{}\"", set.name()),
            State::Progressing(_, Some(set)) => format!("ReplicaSet \"{}\"", set.name()),
            State::ReplicaFailure(message) => message.to_string(),
            _ => format!("Deployment \"{}\"", cluster.store[id].name.name()),
        };
        object! {
            "type": kind, "status": status, "reason": reason, "message": message.replace("{}", &subject),
            "lastUpdateTime": timestamp(condition.updated), "lastTransitionTime": timestamp(condition.transitioned),
        }
    };
    let counted = |count: u32| omit_empty(count.into());
    let status = object! {
        "observedGeneration": counted(status.observed_generation), "replicas": counted(status.replicas),
        "updatedReplicas": counted(status.updated), "readyReplicas": counted(status.ready),
        "availableReplicas": counted(status.available), "unavailableReplicas": counted(status.unavailable),
        "conditions": omit_empty(status.conditions.iter().map(condition).collect()),
    };
    document.put("status", status);
}
