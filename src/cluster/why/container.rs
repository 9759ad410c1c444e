//! Why a container does not start, does not stay up, or is not ready.

use super::Inquiry;
use crate::api::kinds;
use crate::api::model::{Handler, ProbeKind, Role};
use crate::cluster::images::{Ailment, PullError};
use crate::cluster::kubelet::{Blocked, ContainerId, Exit, Fault, ProbeFailure, Trouble};
use crate::cluster::store::Id;
use crate::manifest::time::SECOND;
use crate::words::{Value, Values, marked, sentence, term};

/// Apps can depend on one another in a ring.
const LONGEST_CHAIN: usize = 12;

impl Inquiry<'_> {
    pub(super) fn advise_container(&mut self, id: ContainerId, field: &str, template: &'static str, values: Values) {
        let (first_app, index) = (self.cluster.pods[id.pod].spec.first_app(), id.index as usize);
        let (list, index) =
            index.checked_sub(first_app).map_or(("initContainers", index), |index| ("containers", index));
        self.advise_template(id.pod, &format!("{list}[{index}].{field}"), template, values);
    }

    /// It has ended when it should not have, and has not outlived that run since.
    pub(super) fn keeps_ending(&self, id: ContainerId) -> bool {
        let (cluster, container) = (self.cluster, self.cluster.container(id));
        let Some(exit) = container.last_exit() else { return false };
        let is_done =
            exit.code == 0 && container.exit().is_some() && !cluster.should_start(id) && container.killed_by.is_none();
        let has_recovered =
            container.live().is_some_and(|run| cluster.now() - run.started > exit.finished - exit.started + SECOND);
        !is_done
            && !has_recovered
            && (container.killed_by.is_some()
                || container.run_numbered(exit.run).is_some_and(|run| run.stopping.is_none()))
    }

    pub(super) fn container(&mut self, id: ContainerId) {
        let cluster = self.cluster;
        let (container, spec) = (cluster.container(id), cluster.container_spec(id));
        let failing = ProbeKind::ALL.into_iter().find_map(|kind| container.probers[kind as usize].failure.as_ref());
        if let Some(blocked) = container.blocked.as_ref().filter(|blocked| blocked.reason != "CrashLoopBackOff") {
            self.blocked(id, blocked);
        } else if let Some(exit) = container.last_exit().filter(|_| self.keeps_ending(id)) {
            match &container.killed_by {
                Some(failure) => self.killed(id, exit, failure),
                None => self.exited(id, exit),
            }
        } else if let Some(failure) = failing {
            self.say(
                id.pod,
                "is running, but the {} probe of {} fails: {}",
                &[&term(failure.kind.word()), &spec.name, &failure.message.trim_end()],
            );
            self.probe(id, failure);
        } else if container.live().is_none() {
            self.say(id.pod, "is still being created.", &[]);
        } else if spec.role == Role::Init {
            self.say(id.pod, "is waiting for its init container {} to finish.", &[&spec.name]);
            self.advise(id.pod, "", "kubectl logs {} -c {}", &[&self.title(id.pod), &spec.name]);
        } else {
            self.say(id.pod, "is running, and the probes of {} have not passed yet.", &[&spec.name]);
        }
    }

    fn blocked(&mut self, id: ContainerId, blocked: &Blocked) {
        let spec = self.cluster.container_spec(id);
        let pull_error = self
            .cluster
            .profile_of(&spec.image)
            .ok()
            .and_then(|profile| self.cluster.images.registry.pull_error(&profile));
        match (blocked.reason, pull_error) {
            ("ErrImagePull" | "ImagePullBackOff", Some(PullError::Unauthorized)) => {
                self.say(id.pod, "cannot pull {}: the registry wants credentials (401 Unauthorized).", &[&spec.image]);
                self.advise_template(
                    id.pod,
                    "imagePullSecrets",
                    "name a Secret with the credentials, or use a public image.",
                    &[],
                );
            }
            ("ErrImagePull" | "ImagePullBackOff", _) => {
                self.say(id.pod, "cannot pull {}: the registry has no such image or tag.", &[&spec.image]);
                self.advise_container(id, "image", "name an image that exists.", &[]);
            }
            (reason, _) => {
                self.say(
                    id.pod,
                    "cannot start {} ({}): {}",
                    &[&spec.name, &reason, &blocked.message.as_deref().unwrap_or_default()],
                );
                let (field, advice) = match reason {
                    "InvalidImageName" => ("image", marked("correct the name.")),
                    "ErrImageNeverPull" => ("imagePullPolicy", marked("allow a pull with IfNotPresent.")),
                    "PostStartHookError" => ("lifecycle.postStart", marked("its command must exit 0.")),
                    _ if spec.written["envFrom"].is_array() => {
                        ("envFrom", marked("create what it names, or name something that exists."))
                    }
                    _ => ("env", marked("create what it names, or name something that exists.")),
                };
                self.advise_container(id, field, advice, &[]);
            }
        }
    }

    fn exited(&mut self, id: ContainerId, exit: Exit) {
        let (container, spec) = (self.cluster.container(id), self.cluster.container_spec(id));
        let log = container.run_numbered(exit.run).map(|run| run.log.after(run.log.count().saturating_sub(1)));
        let last_line =
            log.and_then(|mut lines| lines.pop()).map_or(sentence("(nothing)", &[]), |line| line.1.to_sentence());
        let lasted = (exit.finished - exit.started) / SECOND;
        let template = match self.cluster.should_start(id) {
            true => marked("is in a crash loop: {} exited with code {} after {} s. It last logged: {}"),
            false => marked("has failed: {} exited with code {} after {} s. It last logged: {}"),
        };
        self.say(id.pod, template, &[&spec.name, &exit.code, &lasted, &last_line]);
        match exit.code {
            _ if self.cluster.pods[id.pod].fault == Some(Fault::Crash) => self.advise_healing(id),
            _ if exit.reason == "OOMKilled" => {
                self.advise_container(
                    id,
                    "resources.limits.memory",
                    "the app was killed for needing more than this.",
                    &[],
                );
            }
            0 => self.advise_container(
                id,
                "command",
                "it must keep running. A container that ends is started again.",
                &[],
            ),
            _ if !spec.argv.is_empty() => self.advise_container(id, "command", "it fails.", &[]),
            _ => self.advise_container(id, "image", "this build crashes. Use one that works.", &[]),
        }
    }

    /// Tells whether something outside the pod makes its app fail.
    pub(super) fn ailment(&mut self, pod: Id) -> bool {
        let cluster = self.cluster;
        let mut apps =
            cluster.containers_of(pod).filter_map(|id| Some((id, cluster.container(id).run.as_ref()?.app()?)));
        let Some((id, ailment)) = apps.find_map(|(id, app)| Some((id, cluster.ailment(pod, &app.profile)?))) else {
            return false;
        };
        match ailment {
            Ailment::WrongSchema(version) => {
                self.say(pod, "does not work with schema {}, which the database is at.", &[&version]);
                let advice = marked(
                    "use a build that works with that schema. Expand first and contract later, so that two always do.",
                );
                self.advise_container(id, "image", advice, &[]);
            }
            Ailment::DependencyDown(target) => {
                self.say(pod, "cannot reach {}, which it depends on.", &[&target]);
                let name = target.split([':', '.']).next().unwrap_or_default();
                match cluster.store.find(kinds::SERVICE, cluster.store[pod].name.namespace(), name) {
                    Some(service) if self.chain.steps.len() < LONGEST_CHAIN => self.service(service),
                    Some(_) => {}
                    None => self.advise(pod, "", "create the Service {}.", &[&name]),
                }
            }
        }
        true
    }

    fn advise_healing(&mut self, id: ContainerId) {
        self.advise(id.pod, "", "lab fault {} heal", &[&self.title(id.pod)]);
    }

    fn killed(&mut self, id: ContainerId, exit: Exit, failure: &ProbeFailure) {
        let (container, spec) = (self.cluster.container(id), self.cluster.container_spec(id));
        let lasted = (exit.finished - exit.started) / SECOND;
        let template = marked("had {} stopped after {} s, because its {} probe failed: {}");
        self.say(id.pod, template, &[&spec.name, &lasted, &term(failure.kind.word()), &failure.message.trim_end()]);
        let Some(app) = container
            .run_numbered(exit.run)
            .and_then(|run| run.app())
            .filter(|app| !app.is_listening && exit.finished - exit.started < app.profile.startup + SECOND)
        else {
            return self.probe(id, failure);
        };
        let needed = app.profile.startup / SECOND;
        self.say(id.pod, "needs {} s to start, and is stopped before it can.", &[&needed]);
        let field = if failure.kind == ProbeKind::Startup { "startupProbe.failureThreshold" } else { "startupProbe" };
        self.advise_container(
            id,
            field,
            "periodSeconds × failureThreshold must be more than {} s. Liveness waits for it.",
            &[&needed],
        );
    }

    fn probe(&mut self, id: ContainerId, failure: &ProbeFailure) {
        let cluster = self.cluster;
        let (spec, run) = (cluster.container_spec(id), cluster.container(id).run.as_ref());
        let (Some(probe), Some(run)) = (spec.probe(failure.kind), run) else { return };
        // The dependency may be back by now.
        let checks_dependency = run.app().is_some_and(|app| {
            let mut rules = app.profile.paths.iter().filter(|rule| rule.while_dependency_down);
            matches!(&probe.handler, Handler::Http { path, .. } if rules.any(|rule| rule.path == *path))
        });
        let is_blameless = checks_dependency && cluster.pods[id.pod].fault.is_none();
        if matches!(failure.trouble, Trouble::Status(500..)) && (self.ailment(id.pod) || is_blameless) {
            if failure.kind == ProbeKind::Liveness {
                let advice = marked("check only the app itself. A restart mends no dependency.");
                self.advise_container(id, "livenessProbe.httpGet.path", advice, &[]);
            }
            return;
        }
        let handler = match probe.handler {
            Handler::Http { .. } => "httpGet",
            Handler::Tcp(_) => "tcpSocket",
            Handler::Grpc(_) => "grpc",
            _ => "exec",
        };
        let mut change = |field: &str, advice: &'static str, values: Values| {
            let field = format!("{}Probe.{}", failure.kind.word(), field.replace("{}", handler));
            self.advise_container(id, &field, advice, values);
        };
        let ports = run.app().map_or(Vec::new(), |app| app.own_ports(spec));
        let is_right_port =
            probe.handler.port().and_then(|port| spec.port_number(port)).is_none_or(|port| ports.contains(&port));
        let ports: Vec<String> = ports.iter().map(u16::to_string).collect();
        match (failure.trouble, run.app()) {
            _ if cluster.pods[id.pod].fault.is_some() => self.advise_healing(id),
            (Trouble::UnknownPort, _) => change("{}.port", marked("the container declares no port of that name."), &[]),
            (Trouble::Refused | Trouble::TimedOut, _) if !is_right_port && ports.is_empty() => {
                change("{}.port", marked("nothing in the container listens."), &[])
            }
            (Trouble::Refused | Trouble::TimedOut, _) if !is_right_port => {
                change("{}.port", marked("the app listens on {}."), &[&ports.join(", ")])
            }
            (Trouble::Refused | Trouble::Other, Some(app)) if !app.is_listening => {
                let left = (run.started + app.profile.startup).saturating_sub(cluster.now()).div_ceil(SECOND);
                self.say(id.pod, "is still starting, and will listen in {} s.", &[&left]);
            }
            (Trouble::TimedOut, _) => {
                let advice = marked(
                    "no answer came within {} s. Allow longer for a slow app; one that hangs needs a fix, or a liveness probe.",
                );
                change("timeoutSeconds", advice, &[&(probe.timeout / SECOND)]);
            }
            (Trouble::Status(404), _) => change("{}.path", marked("the app serves no such path."), &[]),
            (Trouble::Status(_), _) => {
                self.advise_container(id, "image", "the app itself says that it is not well.", &[])
            }
            _ => change("{}", marked("make it succeed, or check something that does."), &[]),
        }
    }
}
