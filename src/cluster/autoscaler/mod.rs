//! The HorizontalPodAutoscaler controller. Every 15 s it measures a workload's pods and sets its replicas.
//!
//! One that would only come to the same result again sleeps, until any object changes or any pod gets a request.

mod limits;
mod measure;
mod reasons;

use serde_json::Value;

pub use measure::Fault as MetricFault;
pub use reasons::{Limit, Outcome, Reading};

use self::limits::Memory;
use super::clock::{Timer, next_tick};
use super::events::Note;
use super::reasons::{Actor, Reason};
use super::server::Behaviour;
use super::store::{Id, Table};
use super::{Cluster, MAX_PODS, delays};
use crate::api::model::count;
use crate::api::{ApiError, Kind, kinds};
use crate::manifest::json::{Json, object, omit_empty};
use crate::manifest::time::timestamp;

pub const BEHAVIOUR: Behaviour = Behaviour {
    written: Cluster::autoscaler_written,
    removed: |cluster, id| drop(cluster.autoscalers.all.remove(id)),
    render: |cluster, id, document| document.put("status", cluster.autoscalers.all[id].status.clone()),
    ..Behaviour::STORED
};

#[derive(Clone, Default)]
pub struct Autoscalers {
    pub all: Table<Autoscaler>,
    asleep: Vec<Id>,
}

#[derive(Clone, Default)]
pub struct Autoscaler {
    /// What it made of its last pass.
    pub outcome: Option<Outcome>,
    status: Value,
    memory: Memory,
}

/// One look at one autoscaler.
struct Pass {
    id: Id,
    spec: Value,
    status: Value,
    now: Value,
    /// Another pass would come to the same result.
    is_steady: bool,
}

impl Pass {
    fn set_condition(&mut self, name: &str, holds: bool, reason: &str, message: &str) {
        let mut conditions = self.status["conditions"].items().to_vec();
        let place = conditions.iter().position(|old| old["type"] == name).unwrap_or(conditions.len());
        let status = if holds { "True" } else { "False" };
        let unchanged = conditions.get(place).filter(|old| old["status"] == status);
        let since = unchanged.map_or(&self.now, |old| &old["lastTransitionTime"]).clone();
        conditions.resize(conditions.len().max(place + 1), Value::Null);
        conditions[place] =
            object! {"type": name, "status": status, "reason": reason, "message": message, "lastTransitionTime": since};
        self.status.put("conditions", conditions.into());
    }
}

impl Cluster {
    fn autoscaler_written(&mut self, id: Id) {
        if !self.autoscalers.all.has(id) {
            let mut status = object! {"desiredReplicas": 0};
            status.slot("currentMetrics");
            self.autoscalers.all.insert(id, Autoscaler { status, ..Autoscaler::default() });
            self.await_next_pass(id);
        }
    }

    fn await_next_pass(&mut self, id: Id) {
        self.clock.at(next_tick(self.store[id].created, delays::AUTOSCALER_PERIOD, self.now()), Timer::Autoscale(id));
    }

    pub(super) fn rouse_autoscalers(&mut self) {
        while let Some(id) = self.autoscalers.asleep.pop() {
            let now = self.now();
            if let Some(autoscaler) = self.autoscalers.all.get_mut(id) {
                autoscaler.memory.prolong(now);
                self.await_next_pass(id);
            }
        }
    }

    pub(super) fn scale_target(&self, id: Id) -> Result<Id, String> {
        let reference = &self.store[id].spec()["scaleTargetRef"];
        let (version, name) = (reference["apiVersion"].text(), reference["kind"].text());
        let group = version.rsplit_once('/').map_or("", |parts| parts.0);
        let kind = Kind::named(name).filter(|kind| kind.kind == name && kind.group == group);
        let kind = kind.ok_or_else(|| format!("no matches for kind \"{name}\" in group \"{group}\""))?;
        if ![kinds::DEPLOYMENT, kinds::REPLICA_SET, kinds::STATEFUL_SET].contains(&kind) {
            return Err("the server could not find the requested resource".to_owned());
        }
        self.require(kind, self.store[id].name.namespace(), reference["name"].text())
            .map_err(|ApiError { message, .. }| message)
    }

    pub(super) fn autoscale(&mut self, id: Id) {
        let Some(autoscaler) = self.autoscalers.all.get(id) else { return };
        let (spec, status) = (self.store[id].spec().clone(), autoscaler.status.clone());
        let mut pass = Pass { id, spec, status, now: timestamp(self.now()).into(), is_steady: true };
        let outcome = match self.scale_target(id) {
            Ok(target) => self.steer(&mut pass, target),
            Err(why) => {
                let message = format!("the HPA controller was unable to get the target's current scale: {why}");
                pass.set_condition("AbleToScale", false, "FailedGetScale", &message);
                self.record(id, Note::warning("FailedGetScale", "{}", why.as_str().into()));
                Outcome::NoTarget(why.into())
            }
        };
        let earlier = self.autoscalers.all[id].outcome.replace(outcome.clone());
        if outcome.is_news(earlier.as_ref()) {
            self.decide(Actor::Autoscaler, self.store[id].name.clone(), Reason::Autoscaled(outcome));
        }
        if self.autoscalers.all[id].status != pass.status {
            self.touch(id);
            self.autoscalers.all[id].status = pass.status;
            pass.is_steady = false;
        }
        if pass.is_steady { self.autoscalers.asleep.push(id) } else { self.await_next_pass(id) }
    }

    fn steer(&mut self, pass: &mut Pass, target: Id) -> Outcome {
        let from =
            self.replica_sets.get(target).map_or(count(&self.store[target].spec()["replicas"]), |set| set.replicas);
        let (least, most) = (count(&pass.spec["minReplicas"]), count(&pass.spec["maxReplicas"]).min(MAX_PODS));
        let now = self.now();
        let was_raised = from > count(&pass.status["desiredReplicas"]);
        self.autoscalers.all[pass.id].memory.note_size(from.min(most), was_raised, now);
        pass.set_condition(
            "AbleToScale",
            true,
            "SucceededGetScale",
            "the HPA controller was able to get the target's current scale",
        );
        pass.status.put("currentReplicas", omit_empty(from.into()));
        *pass.status.slot("currentMetrics") = Value::Null;
        let (outcome, to, cause) = if from == 0 {
            let message = "scaling is disabled since the replica count of the target is zero";
            pass.set_condition("ScalingActive", false, "ScalingDisabled", message);
            (Outcome::Disabled, 0, String::new())
        } else if from > most {
            (
                Outcome::OutOfBounds { from, to: most },
                most,
                "Current number of replicas above Spec.MaxReplicas".to_owned(),
            )
        } else if from < least.min(most) {
            let to = least.min(most);
            (Outcome::OutOfBounds { from, to }, to, "Current number of replicas below Spec.MinReplicas".to_owned())
        } else {
            let (reading, metric) = match self.measure(pass, target, from) {
                Ok(measured) => measured,
                Err(fault) => return Outcome::Blind(fault),
            };
            let memory = &mut self.autoscalers.all[pass.id].memory;
            let (to, limit) = limits::restrain(pass, memory, now, from, reading.wanted);
            let cause =
                if to > from { format!("{metric} above target") } else { "All metrics below target".to_owned() };
            (Outcome::Measured { from, to, reading, limit }, to, cause)
        };
        pass.status.put("desiredReplicas", to.into());
        if to != from {
            self.rescale(pass, target, (from, to), &cause);
        }
        outcome
    }

    fn rescale(&mut self, pass: &mut Pass, target: Id, (from, to): (u32, u32), cause: &str) {
        self.touch(target).generation += 1;
        self.edit(target, &|document| *document.slot("spec.replicas") = to.into());
        let (now, message) = (self.now(), format!("the HPA controller was able to update the target scale to {to}"));
        self.autoscalers.all[pass.id].memory.note_change(now, i64::from(to) - i64::from(from));
        pass.set_condition("AbleToScale", true, "SucceededRescale", &message);
        pass.status.put("lastScaleTime", pass.now.clone());
        self.record(
            pass.id,
            Note::normal("SuccessfulRescale", "New size: {}", format!("{to}; reason: {cause}").into()),
        );
    }
}
