//! Making one probe: HTTP, TCP, gRPC or a command.

use std::net::{Ipv4Addr, SocketAddrV4};
use std::rc::Rc;

use super::{Outcome, Trouble};
use crate::api::model::{Handler, Probe, ProbeKind};
use crate::cluster::Cluster;
use crate::cluster::images::{Launch, can_run};
use crate::cluster::kubelet::process::Errand;
use crate::cluster::kubelet::{ContainerId, Fault};
use crate::cluster::store::Id;
use crate::manifest::text::quote;
use crate::manifest::time::{SECOND, Time};

pub enum Attempt {
    /// `is_steady` means that it will come out the same until something happens in the pod.
    Done {
        outcome: Outcome,
        is_steady: bool,
    },
    Slow {
        timeout: Time,
        message: Rc<str>,
        process: Option<Id>,
    },
}

fn steady(outcome: Outcome) -> Attempt {
    Attempt::Done { outcome, is_steady: true }
}

fn failed(trouble: Trouble, message: String) -> Attempt {
    steady(Outcome::Failed(trouble, message.into()))
}

fn timed_out(probe: &Probe, message: String) -> Attempt {
    Attempt::Slow { timeout: probe.timeout, message: message.into(), process: None }
}

impl Cluster {
    pub(super) fn attempt_probe(&mut self, id: ContainerId, kind: ProbeKind) -> Attempt {
        let spec = self.container_spec(id).clone();
        let Some(probe) = spec.probe(kind) else { return steady(Outcome::Passed) };
        let is_faulted = kind == ProbeKind::Readiness && self.pods[id.pod].fault == Some(Fault::Unready);
        let port = match (&probe.handler, probe.handler.port()) {
            (Handler::Exec(argv), _) => return self.probe_by_command(id, kind, probe, argv, is_faulted),
            (_, Some(port)) => port,
            (_, None) => return steady(Outcome::Passed),
        };
        let Some(number) = spec.port_number(port) else {
            return steady(Outcome::Errored(format!("strconv.Atoi: parsing \"{port}\": invalid syntax").into()));
        };
        let address = SocketAddrV4::new(self.pods[id.pod].ip.unwrap_or(Ipv4Addr::UNSPECIFIED), number);
        let listener = self.listener(id.pod, number);
        let app = listener.and_then(|listener| self.container(listener).live()?.app());
        let refused = || format!("dial tcp {address}: connect: connection refused");
        match &probe.handler {
            Handler::Http { path, is_tls, .. } => {
                let get =
                    |cause: &str| format!("Get \"http{}://{address}{path}\": {cause}", if *is_tls { "s" } else { "" });
                let (Some(listener), Some(app)) = (listener, app) else {
                    return failed(Trouble::Refused, get(&refused()));
                };
                let Some(response) = self.respond(listener, path, None) else {
                    return timed_out(
                        probe,
                        get("context deadline exceeded (Client.Timeout exceeded while awaiting headers)"),
                    );
                };
                let outcome = match if is_faulted { 503 } else { response.status } {
                    _ if *is_tls && !app.is_assumed_healthy() => Outcome::Failed(Trouble::Other, get("EOF").into()),
                    ..400 => Outcome::Passed,
                    status => Outcome::Failed(
                        Trouble::Status(status),
                        format!("HTTP probe failed with statuscode: {status}").into(),
                    ),
                };
                Attempt::Done { outcome, is_steady: !response.depends_on_network }
            }
            // No profile describes gRPC, so only an app that is assumed healthy speaks it.
            Handler::Grpc(_) if app.is_none_or(|app| app.is_hung || !app.is_assumed_healthy()) => {
                let seconds = probe.timeout / SECOND;
                timed_out(
                    probe,
                    format!(
                        "timeout: failed to connect service \"{address}\" within {seconds}s: context deadline exceeded"
                    ),
                )
            }
            Handler::Grpc(_) if is_faulted => {
                failed(Trouble::Other, "service unhealthy (responded with \"NOT_SERVING\")".to_owned())
            }
            _ if app.is_none() || is_faulted => failed(Trouble::Refused, refused()),
            _ => steady(Outcome::Passed),
        }
    }

    fn probe_by_command(
        &mut self,
        id: ContainerId,
        kind: ProbeKind,
        probe: &Probe,
        argv: &[String],
        is_faulted: bool,
    ) -> Attempt {
        let Some(run) = self.container(id).live() else {
            let message =
                "rpc error: code = Unknown desc = failed to exec in container: container is in CONTAINER_EXITED state";
            return steady(Outcome::Errored(message.into()));
        };
        let message =
            format!("command timed out: {} timed out after {}s", quote(&argv.join(" ")), probe.timeout / SECOND);
        // What a command that was never run would have written is unknown, so no probe can look for it.
        let is_runnable = can_run(argv) && run.app().is_none_or(|app| app.launch != Launch::UnknownCommand);
        match run.app() {
            _ if is_faulted => failed(Trouble::Other, String::new()),
            _ if is_runnable => {
                let argv = self.expand_arguments(id, argv);
                let process = Some(self.add_process(Some(id), Errand::Probe(kind), &argv));
                Attempt::Slow { timeout: probe.timeout, message: message.into(), process }
            }
            Some(app) if app.is_hung => timed_out(probe, message),
            Some(app) if !app.is_listening => failed(Trouble::Other, String::new()),
            _ => steady(Outcome::Passed),
        }
    }
}
