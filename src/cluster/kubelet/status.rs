//! Reporting a pod's status: container states, conditions and the phase.

use super::container::{Blocked, ContainerId, Reported, State};
use crate::api::model::{ProbeKind, Role};
use crate::cluster::Cluster;
use crate::cluster::pods::{Condition, Phase};
use crate::cluster::reasons::Reason;
use crate::cluster::store::Id;

impl Cluster {
    pub(super) fn report_status(&mut self, id: Id) {
        let now = self.now();
        let mut is_change = self.pods[id].started.is_none();
        self.pods[id].started.get_or_insert(now);
        for container in self.containers_of(id) {
            self.align_probes(container);
            let reported = self.observe(container);
            if reported != self.container(container).reported {
                self.container_mut(container).reported = reported;
                is_change = true;
            }
            self.prompt_readiness(container);
        }
        let pod = &mut self.pods[id];
        is_change |= pod.set(Condition::HasSandbox, pod.ip.is_some() && !pod.phase.is_final(), now);
        let apps = &pod.containers[pod.spec.first_app()..];
        if pod.phase == Phase::Pending && apps.iter().all(|container| container.run.is_some()) {
            (pod.phase, is_change) = (Phase::Running, true);
        }
        if self.update_conditions(id) || is_change {
            self.pod_changed(id);
        }
    }

    fn observe(&self, id: ContainerId) -> Reported {
        let (container, spec) = (self.container(id), self.container_spec(id));
        let Some(run) = &container.run else {
            let has_init = self.pods[id.pod].spec.first_app() > 0;
            let unblocked = if has_init {
                State::Waiting(Blocked { reason: "PodInitializing", message: None })
            } else {
                State::default()
            };
            return Reported {
                state: container.blocked.clone().map_or(unblocked, State::Waiting),
                ..Reported::default()
            };
        };
        let passes =
            |kind: ProbeKind| spec.probe(kind).is_none() || container.probers[kind as usize].verdict == Some(true);
        let is_started = run.exit.is_none() && passes(ProbeKind::Startup);
        let earlier = container.previous.as_ref().and_then(|run| run.exit);
        let (state, last) = match (run.exit, &container.blocked) {
            (None, _) => (State::Running(run.started), earlier),
            (Some(exit), Some(blocked)) if self.should_start(id) => (State::Waiting(blocked.clone()), Some(exit)),
            (Some(exit), _) => (State::Terminated(exit), earlier),
        };
        let is_ready = match spec.role {
            Role::Init => run.exit.is_some_and(|exit| exit.code == 0),
            _ => is_started && passes(ProbeKind::Readiness),
        };
        Reported { state, last, restarts: run.number, is_started, is_ready }
    }

    /// Tells whether any changed.
    pub(super) fn update_conditions(&mut self, id: Id) -> bool {
        let (now, pod) = (self.now(), &mut self.pods[id]);
        let (mut is_initialized, mut is_ready, mut was_probed) = (true, !pod.phase.is_final(), false);
        for (container, spec) in pod.containers.iter().zip(&pod.spec.containers) {
            let reported = &container.reported;
            is_initialized &=
                spec.role == Role::App || if spec.role == Role::Init { reported.is_ready } else { reported.is_started };
            is_ready &= reported.is_ready;
            was_probed |= spec.probe(ProbeKind::Readiness).is_some();
        }
        let is_change = pod.set(Condition::Initialized, is_initialized || pod.holds(Condition::Initialized), now);
        pod.set(Condition::ContainersReady, is_ready, now);
        is_ready &= pod.spec.readiness_gates().is_empty();
        let has_flipped = pod.set(Condition::Ready, is_ready, now);
        if has_flipped && is_ready {
            self.kubelet_decides(id, Reason::Ready { was_probed });
        }
        is_change || has_flipped
    }

    /// The phase that the pod ends in, once none of its own work is left to run. Sidecars do not count.
    pub(super) fn outcome(&self, id: Id) -> Option<Phase> {
        let mut phase = Phase::Succeeded;
        for container in self.containers_of(id) {
            let role = self.container_spec(container).role;
            if role != Role::Sidecar {
                let exit = self.container(container).exit().filter(|_| !self.should_start(container))?;
                if exit.code != 0 {
                    phase = Phase::Failed;
                }
                if exit.code != 0 && role == Role::Init {
                    break;
                }
            }
        }
        Some(phase)
    }
}
