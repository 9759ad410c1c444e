//! A pod as the stage draws it.

use std::rc::Rc;

use super::{Countdown, MAX_LISTED, PodStage, PodView, ProbeView};
use crate::api::kinds;
use crate::api::model::{Handler, PodSpec, ProbeKind, Role};
use crate::cluster::Cluster;
use crate::cluster::kubelet::{Container, Fault, Hook, State};
use crate::cluster::pods::{Condition, Phase, Pod};
use crate::cluster::store::Id;
use crate::manifest::time::Time;
use crate::words::{Sentence, marked};

impl Cluster {
    pub(super) fn pod_views(&self, ids: &mut dyn Iterator<Item = Id>, min_ready: Time) -> Vec<PodView> {
        let mut assumed: (Rc<PodSpec>, Rc<[Sentence]>) = Default::default();
        let pods = ids.filter_map(|id| Some((id, self.pods.get(id)?))).take(MAX_LISTED);
        let views = pods.enumerate().map(|(place, (id, pod))| {
            if !Rc::ptr_eq(&assumed.0, &pod.spec) {
                assumed = (pod.spec.clone(), self.assumptions(&pod.spec, self.is_in_job(id)).into());
            }
            let (first, object) = (pod.spec.first_app(), &self.store[id]);
            let (init, apps) = pod.spec.containers.split_at(first);
            let (stage, status) = self.stage_of(id, pod);
            let container = pod.containers.get(first);
            let is_hung = container.and_then(|container| container.live()?.app()).is_some_and(|app| app.is_hung);
            let available_at = pod.ready_since().map(|from| Countdown {
                label: marked("minReady {}s"),
                from,
                until: from + min_ready,
            });
            let countdown = self
                .eviction_countdown(id)
                .or(container.and_then(countdown))
                .or(available_at.filter(|_| stage == PodStage::Ready));
            PodView {
                place,
                name: object.name.name().to_owned(),
                image: apps.first().map_or(String::new(), |app| app.image.to_string()),
                build: container.and_then(|container| container.run.as_ref()).map_or(1, |run| run.build),
                containers: apps.iter().chain(init).map(|container| container.name.to_string()).collect(),
                node: pod.node.map_or("", |node| self.store[node].name.name()).to_owned(),
                stage,
                status: status.to_owned(),
                is_ready: pod.ready_since().is_some(),
                restarts: pod.restarts(),
                claims: self.claim_views(id),
                probes: container.map_or(Vec::new(), |container| probe_views(container, self.now())),
                countdown: countdown.filter(|countdown| self.now() < countdown.until),
                fault: pod.fault.or(is_hung.then_some(Fault::Hang)).map(Fault::word),
                assumptions: assumed.1.clone(),
            }
        });
        views.collect()
    }

    pub fn pod_named(&self, namespace: &str, name: &str) -> Option<PodView> {
        self.pod_views(&mut self.store.find(kinds::POD, namespace, name).into_iter(), 0).pop()
    }

    pub(super) fn stage_of(&self, id: Id, pod: &Pod) -> (PodStage, &'static str) {
        if self.store[id].deletion.is_some() { (PodStage::Terminating, "Terminating") } else { stage(pod) }
    }
}

/// The first container that is in trouble decides.
fn stage(pod: &Pod) -> (PodStage, &'static str) {
    let trouble = pod.containers.iter().zip(&pod.spec.containers).find_map(|(container, spec)| {
        let reported = &container.reported;
        match &reported.state {
            State::Waiting(blocked) if reported.last.is_some() => Some((PodStage::Crashing, blocked.reason)),
            State::Waiting(blocked) if blocked.message.is_some() => Some((PodStage::Blocked, blocked.reason)),
            State::Terminated(exit) if exit.code != 0 => Some((PodStage::Crashing, exit.reason)),
            State::Terminated(exit) if spec.role != Role::Init => Some((PodStage::Crashing, exit.reason)),
            _ => None,
        }
    });
    match (pod.phase, trouble) {
        (Phase::Failed, _) if let Some((reason, _)) = pod.failure => (PodStage::Crashing, reason),
        _ if pod.started.is_none() => (PodStage::Pending, "Pending"),
        (Phase::Succeeded, _) => (PodStage::Completed, "Completed"),
        (_, Some((_, "Completed"))) if pod.spec.restart_policy != Default::default() => {
            (PodStage::Completed, "Completed")
        }
        (_, Some(trouble)) => trouble,
        (Phase::Failed, _) => (PodStage::Crashing, "Failed"),
        (Phase::Pending, _) if pod.ip.is_none() && pod.worker.mount_failures > 0 => (PodStage::Blocked, "FailedMount"),
        (Phase::Pending, _) if !pod.holds(Condition::Initialized) => (PodStage::Creating, "Initializing"),
        (Phase::Pending, _) => (PodStage::Creating, "ContainerCreating"),
        _ if pod.ready_since().is_some() => (PodStage::Ready, "Running"),
        _ => (PodStage::NotReady, "Running"),
    }
}

fn probe_views(container: &Container, now: Time) -> Vec<ProbeView> {
    let view =
        |kind: ProbeKind| Some(ProbeView { kind: kind.title(), results: container.probers[kind as usize].shown(now)? });
    ProbeKind::ALL.into_iter().filter_map(view).collect()
}

fn countdown(container: &Container) -> Option<Countdown> {
    let run = container.run.as_ref()?;
    if let Some(exit) = run.exit {
        let until = exit.finished + container.restart_back_off.delay_after(exit.finished);
        return Some(Countdown { label: marked("back-off {}s"), from: exit.finished, until })
            .filter(|_| !container.reported.is_ready);
    }
    let stopping = run.stopping?;
    let (label, until) = match (run.hook, &run.spec.pre_stop) {
        (Some(Hook::PreStop), Some(Handler::Sleep(delay))) => (marked("preStop {}s"), stopping.since + delay),
        (Some(Hook::PreStop), _) => (marked("preStop {}s"), stopping.deadline),
        _ => (marked("grace {}s"), stopping.deadline),
    };
    Some(Countdown { label, from: stopping.since, until })
}
