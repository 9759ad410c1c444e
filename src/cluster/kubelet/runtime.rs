//! The container runtime: a run from its launch to its exit, with its lifecycle hooks.

use std::rc::Rc;

use super::container::{ContainerId, Exit, Hook, Program, Run};
use super::faults::Fault;
use super::process::Errand;
use super::stop::StopCause;
use super::sync::Action;
use crate::api::model::{Handler, ProbeKind, Role};
use crate::cluster::Cluster;
use crate::cluster::clock::Timer;
use crate::cluster::events::Note;
use crate::cluster::images::{App, Launch, Mysql, Profile, can_run};
use crate::cluster::reasons::Reason;
use crate::cluster::store::Id;
use crate::manifest::text::quote;
use crate::manifest::time::Time;

pub const KILLED: i32 = 137;

#[derive(Clone, Copy)]
pub enum RunTimer {
    Listen,
    Hang,
    Crash,
    ExitCleanly,
    EndHook(Hook),
    GraceOver,
    /// From `kill 1` inside the container.
    Sigterm,
}

impl Cluster {
    pub(super) fn launch(&mut self, id: ContainerId, profile: Rc<Profile>, environment: Vec<(String, String)>) {
        let (now, spec) = (self.now(), self.container_spec(id).clone());
        let profile =
            if profile.reads_environment { self.profile_for(profile.reference.clone(), &environment) } else { profile };
        let (launch, build) = (profile.launch(&spec), self.build_at_hand(id, &profile).unwrap_or(1));
        let container = self.container_mut(id);
        let run = Run {
            number: container.run.as_ref().map_or(0, |run| run.number + 1),
            spec: spec.clone(),
            build,
            started: now,
            exit: None,
            program: Program::App(App { profile: profile.clone(), launch, is_listening: false, is_hung: false }),
            memory: profile.memory,
            work: Default::default(),
            files: Default::default(),
            log: Default::default(),
            environment,
            processes: Vec::new(),
            hook: None,
            stopping: None,
        };
        container.previous = container.run.replace(run).map(Rc::new);
        container.blocked = None;
        self.sync_at_relist(id.pod);
        self.wake_probes(id.pod);
        if spec.memory_limit.is_some_and(|limit| profile.memory > limit) {
            return self.end_run(id, KILLED, Some("OOMKilled"));
        }
        if let Some(node) = self.pods[id.pod].node.filter(|_| profile.memory > 0) {
            self.watch_memory(node);
        }
        if self.pods[id.pod].fault == Some(Fault::Crash) && spec.role == Role::App {
            self.set_run_timer(id, 0, RunTimer::Crash);
        }
        if launch == Launch::Command {
            let argv = self.expand_arguments(id, profile.argv(&spec));
            self.run_mut(id).program = Program::Shell(self.spawn(id, Errand::Main, &argv));
        } else if spec.is_task(self.is_in_job(id.pod)) && launch != Launch::Profile {
            self.end_run(id, 0, None);
        } else {
            let timers = [
                (Some(profile.startup), RunTimer::Listen),
                (profile.hang_after, RunTimer::Hang),
                (profile.crash_after, RunTimer::Crash),
            ];
            for (delay, timer) in timers.into_iter().filter_map(|(delay, timer)| Some((delay?, timer))) {
                self.set_run_timer(id, delay, timer);
            }
        }
        if self.container(id).live().is_some() {
            self.start_hook(id, Hook::PostStart);
        }
    }

    pub(super) fn set_run_timer(&mut self, container: ContainerId, delay: Time, timer: RunTimer) {
        let run = self.run_mut(container).number;
        self.clock.after(delay, Timer::Run { container, run, timer });
    }

    pub(in crate::cluster) fn fire_run_timer(&mut self, id: ContainerId, number: u32, timer: RunTimer) {
        if self.live_run(id, number).is_none() {
            return;
        }
        match timer {
            RunTimer::Listen => self.listen(id),
            RunTimer::Hang => self.set_hung(id, true),
            RunTimer::Crash => self.crash(id),
            RunTimer::ExitCleanly => self.end_run(id, 0, None),
            RunTimer::EndHook(hook) => self.end_hook(id, hook, self.refused_hook(id, hook)),
            RunTimer::Sigterm => self.send_sigterm(id),
            RunTimer::GraceOver => self.end_grace(id),
        }
    }

    fn listen(&mut self, id: ContainerId) {
        let run = self.run_mut(id);
        let spec = run.spec.clone();
        let Some(app) = run.app_mut() else { return };
        app.is_listening = true;
        let (ports, profile) = (app.own_ports(&spec), app.profile.clone());
        if profile.mysql == Some(Mysql::Server)
            && let Err(complaint) = self.start_mysql(id)
        {
            self.write_log(id, complaint.as_bytes());
            return self.end_run(id, 1, None);
        }
        self.migrate(id, &profile);
        for port in ports {
            self.write_log(id, format!("listening on :{port}\n").as_bytes());
        }
        self.wake_probes(id.pod);
    }

    pub(super) fn set_hung(&mut self, id: ContainerId, is_hung: bool) {
        if let Some(app) = self.run_mut(id).app_mut() {
            app.is_hung = is_hung;
            self.wake_probes(id.pod);
        }
    }

    pub(super) fn crash(&mut self, id: ContainerId) {
        self.write_log(id, b"fatal: cannot continue\n");
        self.end_run(id, 1, None);
    }

    pub(in crate::cluster) fn write_log(&mut self, id: ContainerId, bytes: &[u8]) {
        let now = self.now();
        let log = &mut self.run_mut(id).log;
        let before = log.weight();
        log.write(bytes, now);
        let grown = log.weight().saturating_sub(before);
        self.note_logged(grown);
        self.changes += 1;
    }

    pub(super) fn end_run(&mut self, id: ContainerId, code: i32, reason: Option<&'static str>) {
        let (finished, run) = (self.now(), self.run_mut(id));
        let reason = reason.unwrap_or(if code == 0 { "Completed" } else { "Error" });
        run.exit = Some(Exit { run: run.number, code, reason, started: run.started, finished });
        run.log.close(finished);
        run.discard_files();
        let was_stopped = run.stopping.is_some();
        let container = self.container_mut(id);
        let fatal = [ProbeKind::Liveness, ProbeKind::Startup].map(|kind| &container.probers[kind as usize]);
        container.killed_by =
            fatal.into_iter().filter(|prober| prober.verdict == Some(false)).find_map(|prober| prober.failure.clone());
        self.changes += 1;
        self.end_processes(id);
        self.wake_probes(id.pod);
        self.resume_soon(id.pod);
        if !self.pods[id.pod].worker.is_ending {
            self.sync_at_relist(id.pod);
        }
        if !was_stopped && (code != 0 || self.container_spec(id).role != Role::Init) {
            self.kubelet_decides(id.pod, Reason::Exited { code, will_restart: self.should_start(id) });
        }
    }

    fn end_processes(&mut self, id: ContainerId) {
        for process in
            self.container_mut(id).run.as_mut().map(|run| std::mem::take(&mut run.processes)).unwrap_or_default()
        {
            self.kubelets.processes.remove(process);
        }
    }

    /// The pod is leaving the cluster.
    pub(in crate::cluster) fn forget_containers(&mut self, pod: Id) {
        for container in self.containers_of(pod) {
            self.end_processes(container);
        }
        self.wake_probes(pod);
        self.file_mounts(pod, false);
        self.release_address(pod);
    }

    /// Tells whether the container has such a hook.
    pub(super) fn start_hook(&mut self, id: ContainerId, hook: Hook) -> bool {
        let spec = self.container_spec(id).clone();
        let Some(handler) = hook.handler(&spec) else {
            return false;
        };
        self.run_mut(id).hook = Some(hook);
        match handler {
            Handler::Exec(argv) if can_run(argv) => drop(self.spawn(id, Errand::Hook(hook), argv)),
            Handler::Sleep(delay) => self.set_run_timer(id, *delay, RunTimer::EndHook(hook)),
            _ => self.set_run_timer(id, 0, RunTimer::EndHook(hook)),
        }
        true
    }

    /// An HTTP hook fails only if it cannot connect. Any status will do.
    fn refused_hook(&self, id: ContainerId, hook: Hook) -> Option<String> {
        let spec = self.container_spec(id);
        let Handler::Http { port, path, .. } = hook.handler(spec)? else { return None };
        let listener = spec.port_number(port).and_then(|port| self.listener(id.pod, port));
        listener.is_none().then(|| format!("HTTP lifecycle hook ({path}) {} connection refused", self.about_hook(id)))
    }

    fn about_hook(&self, id: ContainerId) -> String {
        format!(
            "for Container \"{}\" in Pod \"{}\" failed - error:",
            self.container_spec(id).name,
            self.long_name(id.pod)
        )
    }

    pub(super) fn end_hook_command(&mut self, id: ContainerId, hook: Hook, code: i32, output: &str) {
        let command = match hook.handler(self.container_spec(id)) {
            Some(Handler::Exec(argv)) if code != 0 => argv.join(" "),
            _ => return self.end_hook(id, hook, None),
        };
        let cause = format!("command '{command}' exited with {code}: , message: {}", quote(output));
        self.end_hook(id, hook, Some(format!("Exec lifecycle hook ([{command}]) {} {cause}", self.about_hook(id))));
    }

    pub(super) fn end_hook(&mut self, id: ContainerId, hook: Hook, failure: Option<String>) {
        if self.run_mut(id).hook.take_if(|running| *running == hook).is_none() {
            return;
        }
        self.resume_soon(id.pod);
        if hook == Hook::PreStop {
            if failure.is_some() {
                self.record_for(id, Note::warning("FailedPreStopHook", "PreStopHook failed", "".into()));
            }
            return self.send_sigterm(id);
        }
        let Some(message) = failure else { return };
        self.record_for(id, Note::warning("FailedPostStartHook", "PostStartHook failed", "".into()));
        self.explain_block(id, "PostStartHookError", message);
        self.then(id.pod, &[Action::Stop(id, StopCause::FailedHook), Action::AwaitExit(id)]);
        self.resume_soon(id.pod);
    }
}
