//! Stopping containers (preStop, SIGTERM, the grace period, SIGKILL) and ending a pod.

use std::rc::Rc;

use super::container::{ContainerId, Hook, Program, Stopping};
use super::runtime::{KILLED, RunTimer};
use super::sync::Action;
use crate::api::model::{ProbeKind, Role};
use crate::cluster::clock::Timer;
use crate::cluster::events::Note;
use crate::cluster::nodes::NodeReason;
use crate::cluster::pods::Phase;
use crate::cluster::reasons::Reason;
use crate::cluster::store::Id;
use crate::cluster::{Cluster, delays};
use crate::manifest::time::Time;

const DEADLINE_MESSAGE: &str = "Pod was active on the node longer than the specified deadline";

#[derive(Clone, Copy, PartialEq)]
pub enum StopCause {
    /// The pod is ending, and its grace period with it at this time.
    PodEnding(Time),
    Probe(ProbeKind),
    Changed,
    FailedHook,
}

impl Cluster {
    /// The app containers stop together, and then the sidecars, last first.
    pub(super) fn plan_ending(&mut self, id: Id) -> Vec<Action> {
        let pod = &mut self.pods[id];
        pod.worker.is_ending = true;
        let grace = self.store[id].deletion.map_or(pod.spec.grace, |deletion| deletion.grace);
        let cause = StopCause::PodEnding(self.now() + grace);
        let live = self.containers_of(id).filter(|&container| self.container(container).live().is_some());
        let (mut stops, mut waits, mut sidecars) = (Vec::new(), Vec::new(), Vec::new());
        for container in live {
            if self.container_spec(container).role == Role::Sidecar {
                sidecars.splice(0..0, [Action::Stop(container, cause), Action::AwaitExit(container)]);
            } else {
                stops.push(Action::Stop(container, cause));
                waits.push(Action::AwaitExit(container));
            }
        }
        self.containers_of(id).for_each(|container| self.align_probes(container));
        [stops, waits, sidecars, vec![Action::StopSandbox]].concat()
    }

    pub(super) fn stop_container(&mut self, id: ContainerId, cause: StopCause) {
        let Some(run) = self.container(id).live() else { return };
        let (now, spec, earlier) = (self.now(), run.spec.clone(), run.stopping);
        let (name, usual_grace) = (&spec.name, self.pods[id.pod].spec.grace);
        let (grace, template, detail) = match cause {
            StopCause::PodEnding(deadline) => (deadline.saturating_sub(now), "Stopping container {}", name.clone()),
            StopCause::Changed => (usual_grace, "Container {} definition changed, will be restarted", name.clone()),
            StopCause::FailedHook => (usual_grace, "FailedPostStartHook", "".into()),
            StopCause::Probe(kind) => {
                let next = if self.restarts_after(id, cause) { ", will be restarted" } else { "" };
                let grace = spec.probe(kind).and_then(|probe| probe.grace).unwrap_or(usual_grace);
                (grace, "Container {}", format!("{name} failed {} probe{next}", kind.word()).into())
            }
        };
        let deadline = earlier.map_or(Time::MAX, |earlier| earlier.deadline).min(now + grace);
        self.run_mut(id).stopping = Some(Stopping { since: earlier.map_or(now, |earlier| earlier.since), deadline });
        self.set_run_timer(id, grace, RunTimer::GraceOver);
        if earlier.is_none() {
            self.record_for(id, Note::normal("Killing", template, detail));
            self.kubelet_decides(id.pod, Reason::Stopping { grace, has_pre_stop: spec.pre_stop.is_some() });
            if !self.start_hook(id, Hook::PreStop) {
                self.run_mut(id).hook = None;
                self.send_sigterm(id);
            }
        }
    }

    pub(super) fn send_sigterm(&mut self, id: ContainerId) {
        let (earliest_kill, run) = (self.now() + delays::MINIMUM_GRACE, self.run_mut(id));
        let program = run.program.clone();
        if let Some(stopping) = run.stopping.as_mut().filter(|stopping| stopping.deadline < earliest_kill) {
            stopping.deadline = earliest_kill;
            self.set_run_timer(id, delays::MINIMUM_GRACE, RunTimer::GraceOver);
        }
        self.changes += 1;
        match program {
            Program::Shell(process) => self.terminate_process(process),
            Program::App(app) => {
                if let Some(mut shutdown) = app.profile.shutdown {
                    if app.profile.finishes_requests {
                        shutdown += app.profile.request_time;
                        self.run_mut(id).app_mut().into_iter().for_each(|app| app.is_listening = false);
                        self.wake_probes(id.pod);
                    }
                    self.set_run_timer(id, shutdown + delays::EXIT_ON_SIGTERM, RunTimer::ExitCleanly);
                }
            }
        }
    }

    pub(super) fn end_grace(&mut self, id: ContainerId) {
        let (now, run) = (self.now(), self.run_mut(id));
        if run.stopping.is_none_or(|stopping| now < stopping.deadline) {
            return;
        }
        if run.hook == Some(Hook::PreStop) {
            self.end_hook(id, Hook::PreStop, None);
        } else {
            self.kubelet_decides(id.pod, Reason::Killed);
            self.end_run(id, KILLED, None);
        }
    }

    pub(super) fn stop_sandbox(&mut self, id: Id) {
        let wait = self.wait_for(id, delays::SANDBOX_STOP);
        self.then(id, &[wait, Action::Finish]);
    }

    pub(super) fn finish_pod(&mut self, id: Id) {
        let phase = self.outcome(id).filter(|_| self.pods[id].failure.is_none()).unwrap_or(Phase::Failed);
        self.release_address(id);
        self.unmount_claims(id);
        self.free_room(id);
        self.pods[id].phase = phase;
        if self.pods[id].started.is_some() {
            self.report_status(id);
        }
        self.pod_changed(id);
        if self.store[id].deletion.is_some() {
            let wait = self.wait_for(id, self.next_relist(id, self.now()) - self.now());
            self.then(id, &[wait, Action::Remove]);
        }
    }

    pub(super) fn watch_deadline(&mut self, id: Id) {
        if let Some(time) = self.deadline_of(id) {
            self.clock.at(time, Timer::PodDeadline(id));
        }
    }

    fn deadline_of(&self, id: Id) -> Option<Time> {
        let pod = self.pods.get(id).filter(|pod| !pod.worker.is_ending && pod.failure.is_none())?;
        Some(pod.started? + pod.spec.active_deadline?)
    }

    pub(in crate::cluster) fn enforce_deadline(&mut self, id: Id) {
        if self.deadline_of(id).is_some_and(|time| time <= self.now()) {
            self.give_up(id, Note::normal("DeadlineExceeded", "{}", DEADLINE_MESSAGE.into()));
        }
    }

    /// The pod is to end as Failed, whatever its containers do.
    fn give_up(&mut self, id: Id, note: Note) {
        self.pods[id].failure = Some((note.reason, note.detail.clone()));
        self.record(id, note);
        self.interrupt_sync(id);
        self.sync_soon(id);
    }

    /// An eviction for want of memory gives no grace period.
    pub(in crate::cluster) fn evict_from_node(&mut self, id: Id, message: Rc<str>, reason: NodeReason) {
        self.kubelet_decides(id, Reason::Node(reason));
        self.give_up(id, Note::warning("Evicted", "{}", message));
        for container in self.containers_of(id) {
            if self.container(container).live().is_some() {
                self.stop_container(container, StopCause::PodEnding(self.now()));
            }
        }
    }

    /// The pod will fail without having started.
    pub(in crate::cluster) fn reject_pod(&mut self, id: Id, reason: &'static str, why: &str) {
        self.kubelet_decides(id, Reason::Node(NodeReason::Rejected { why: why.into() }));
        self.record(id, Note::warning(reason, "{}", why.into()));
        self.pods[id].failure = Some((reason, format!("Pod was rejected: {why}").into()));
        let wait = self.wait_for(id, self.next_relist(id, self.now()) - self.now());
        self.then(id, &[wait, Action::Finish]);
    }
}
