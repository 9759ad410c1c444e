//! The pod worker: when it syncs, what it plans, and working through a plan whose steps take time.

use std::rc::Rc;

use super::container::{Container, ContainerId};
use super::stop::StopCause;
use crate::api::model::{ProbeKind, RestartPolicy, Role};
use crate::cluster::chance::Purpose;
use crate::cluster::clock::{Timer, next_tick};
use crate::cluster::store::Id;
use crate::cluster::{Cluster, delays};
use crate::manifest::time::Time;

#[derive(Clone, Default)]
pub struct Worker {
    /// What remains of this sync, with the next step last.
    plan: Vec<Action>,
    due: Option<Time>,
    /// A sync came due while this one was at work.
    is_outdated: bool,
    pub has_failed: bool,
    /// The pod's containers are being stopped for good.
    pub is_ending: bool,
    pub mount_failures: u32,
    pub mount_failure: Option<Rc<str>>,
    /// When the last sync ended.
    pub finished: Time,
}

#[derive(Clone, Copy)]
pub enum Action {
    WaitUntil(Time),
    Mount,
    MakeSandbox,
    /// With the time of the latest exit that the plan knew of.
    Start(ContainerId, Option<Time>),
    FinishPull(ContainerId),
    Create(ContainerId),
    AwaitHook(ContainerId),
    Stop(ContainerId, StopCause),
    AwaitExit(ContainerId),
    StopSandbox,
    Finish,
    Remove,
}

impl Worker {
    pub fn next_action(&self) -> Option<Action> {
        self.plan.last().copied()
    }
}

impl Cluster {
    /// The pod was bound, changed or marked for deletion.
    pub(in crate::cluster) fn tell_kubelet(&mut self, id: Id) {
        if self.pods[id].node.is_none() || self.pods[id].phase.is_final() {
            return;
        }
        if self.store[id].deletion.is_some() {
            self.interrupt_sync(id);
        }
        self.sync_at(id, self.now() + delays::KUBELET_NOTICE);
    }

    /// The kubelet hears from the API server again after a silence.
    pub(in crate::cluster) fn catch_up_with_pod(&mut self, id: Id) {
        self.tell_kubelet(id);
        self.resume_soon(id);
    }

    pub(super) fn interrupt_sync(&mut self, id: Id) {
        let worker = &mut self.pods[id].worker;
        worker.plan.clear();
        worker.is_outdated = false;
    }

    pub(super) fn sync_at(&mut self, id: Id, time: Time) {
        let due = &mut self.pods[id].worker.due;
        if due.is_none_or(|due| time < due) {
            *due = Some(time);
            self.clock.at(time, Timer::SyncPod(id));
        }
    }

    pub(super) fn next_relist(&self, id: Id, after: Time) -> Time {
        next_tick(self.pods[id].node.map_or(0, |node| self.nodes[node].phase), delays::RELIST_PERIOD, after)
    }

    pub(super) fn sync_at_relist(&mut self, id: Id) {
        self.sync_at(id, self.next_relist(id, self.now()));
    }

    /// A sync needs a list of containers that is newer than the sync before.
    pub(super) fn sync_soon(&mut self, id: Id) {
        self.sync_at(id, self.now().max(self.next_relist(id, self.pods[id].worker.finished)));
    }

    /// The kubelet looks at its queue of retries once a second, out of step with its list of containers.
    fn retry_sync(&mut self, id: Id) {
        let period = delays::SYNC_RETRY;
        let jitter = self.draw_for(Purpose::Jitter, id, self.now()) % (period / 2);
        let half_period = delays::RELIST_PERIOD / 2;
        self.sync_at(id, self.next_relist(id, self.now() + period + jitter - half_period) + half_period);
    }

    pub(in crate::cluster) fn sync_pod_if_due(&mut self, id: Id) {
        let now = self.now();
        let Some(pod) = self.pods.get_mut(id).filter(|pod| pod.worker.due == Some(now)) else { return };
        pod.worker.due = None;
        if self.is_kubelet_silent(id) {
            return;
        }
        let pod = &mut self.pods[id];
        if !pod.worker.plan.is_empty() || pod.phase.is_final() {
            pod.worker.is_outdated = true;
            return;
        }
        if pod.started.is_none() {
            pod.containers = vec![Container::default(); pod.spec.containers.len()];
        }
        self.report_status(id);
        let is_ending =
            self.store[id].deletion.is_some() || self.pods[id].failure.is_some() || self.outcome(id).is_some();
        let plan = if is_ending { self.plan_ending(id) } else { self.plan_running(id) };
        self.then(id, &plan);
        self.resume_pod(id);
    }

    fn plan_running(&mut self, id: Id) -> Vec<Action> {
        self.watch_deadline(id);
        let pod = &self.pods[id];
        let mut plan = Vec::new();
        if !pod.spec.volumes().is_empty() {
            plan.push(Action::Mount);
        }
        if pod.ip.is_none() {
            plan.push(Action::MakeSandbox);
        }
        let is_initialized = pod.containers[pod.spec.first_app()..].iter().any(|container| container.run.is_some());
        for container in self.containers_of(id) {
            self.plan_container(container, &mut plan);
            let (role, reported) = (self.container_spec(container).role, &self.container(container).reported);
            let is_passed = if role == Role::Init { reported.is_ready } else { reported.is_started };
            if role != Role::App && !is_passed && !is_initialized {
                break;
            }
        }
        plan
    }

    fn plan_container(&self, id: ContainerId, plan: &mut Vec<Action>) {
        let container = self.container(id);
        let start = Action::Start(id, container.last_exit().map(|exit| exit.finished));
        let Some(run) = container.live() else {
            return plan.extend(self.should_start(id).then_some(start));
        };
        let has_failed = |kind: &ProbeKind| container.probers[*kind as usize].verdict == Some(false);
        let cause = match [ProbeKind::Liveness, ProbeKind::Startup].into_iter().find(has_failed) {
            _ if run.spec.image != self.container_spec(id).image => StopCause::Changed,
            Some(kind) => StopCause::Probe(kind),
            None => return,
        };
        let restarts = self.restarts_after(id, cause);
        // With nothing else left to run, the kubelet stops the pod rather than the container.
        let is_last =
            !restarts && self.containers_of(id.pod).filter(|&one| self.container(one).live().is_some()).count() == 1;
        let cause = if is_last { StopCause::PodEnding(self.now() + self.pods[id.pod].spec.grace) } else { cause };
        plan.extend([Action::Stop(id, cause), Action::AwaitExit(id)]);
        plan.extend(restarts.then_some(start));
    }

    pub(super) fn restarts_after(&self, id: ContainerId, cause: StopCause) -> bool {
        let may_restart = self.pods[id.pod].spec.restart_policy != RestartPolicy::Never;
        may_restart || cause == StopCause::Changed || self.container_spec(id).role == Role::Sidecar
    }

    /// Whether a container that is not running ought to be.
    pub(in crate::cluster) fn should_start(&self, id: ContainerId) -> bool {
        let pod = &self.pods[id.pod];
        let Some(exit) = self.container(id).exit() else { return true };
        match (self.container_spec(id).role, pod.spec.restart_policy) {
            _ if pod.worker.is_ending => false,
            (Role::Sidecar, _) | (Role::App, RestartPolicy::Always) => true,
            (_, RestartPolicy::Never) => false,
            _ => exit.code != 0,
        }
    }

    /// Puts steps at the front of the plan.
    pub(super) fn then(&mut self, id: Id, actions: &[Action]) {
        let plan = &mut self.pods[id].worker.plan;
        for &action in actions.iter().rev() {
            plan.push(action);
        }
    }

    pub(super) fn wait_for(&mut self, id: Id, delay: Time) -> Action {
        self.clock.after(delay, Timer::ResumePod(id));
        Action::WaitUntil(self.now() + delay)
    }

    pub(super) fn resume_soon(&mut self, id: Id) {
        if !self.pods[id].worker.plan.is_empty() {
            self.clock.after(0, Timer::ResumePod(id));
        }
    }

    /// Works through the plan until it ends or must wait.
    pub(in crate::cluster) fn resume_pod(&mut self, id: Id) {
        let now = self.now();
        while let Some(action) = self.pods.get(id).and_then(|pod| pod.worker.next_action()) {
            let must_wait = match action {
                Action::WaitUntil(time) => now < time,
                Action::AwaitHook(container) => self.container(container).live().is_some_and(|run| run.hook.is_some()),
                Action::AwaitExit(container) => self.container(container).live().is_some(),
                _ => false,
            };
            if must_wait || self.is_kubelet_silent(id) {
                return;
            }
            self.pods[id].worker.plan.pop();
            match action {
                Action::WaitUntil(_) | Action::AwaitHook(_) | Action::AwaitExit(_) => {}
                Action::Mount => self.mount_volumes(id),
                Action::MakeSandbox => self.make_sandbox(id),
                Action::Start(container, last_exit) => self.start_container(container, last_exit),
                Action::FinishPull(container) => self.finish_pull(container),
                Action::Create(container) => self.create_container(container),
                Action::Stop(container, cause) => self.stop_container(container, cause),
                Action::StopSandbox => self.stop_sandbox(id),
                Action::Finish => self.finish_pod(id),
                Action::Remove => return self.delete_object(id, Default::default(), Some(0)),
            }
            if self.pods[id].worker.plan.is_empty() {
                self.end_sync(id);
            }
        }
    }

    fn end_sync(&mut self, id: Id) {
        let now = self.now();
        let worker = &mut self.pods[id].worker;
        // Most pods have no plan most of the time, so the room for one is given back.
        (worker.finished, worker.plan) = (now, Vec::new());
        let (is_outdated, has_failed) =
            (std::mem::take(&mut worker.is_outdated), std::mem::take(&mut worker.has_failed));
        if is_outdated {
            self.sync_at_relist(id);
        } else if has_failed {
            self.retry_sync(id);
        }
    }
}
