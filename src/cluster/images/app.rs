//! A running app: which ports it holds and how it answers.

use std::rc::Rc;

use super::{Launch, Profile};
use crate::api::model::{ContainerSpec, PodSpec};
use crate::cluster::Cluster;
use crate::cluster::kubelet::{ContainerId, Fault};
use crate::cluster::store::Id;

#[derive(Clone)]
pub struct App {
    pub profile: Rc<Profile>,
    pub launch: Launch,
    pub is_listening: bool,
    pub is_hung: bool,
}

pub struct Response {
    pub status: u16,
    pub body: Rc<str>,
    /// The answer can change without anything happening in the pod.
    pub depends_on_network: bool,
}

impl App {
    pub fn is_assumed_healthy(&self) -> bool {
        self.launch != Launch::Profile
    }

    /// The ports that it says it listens on.
    pub fn own_ports(&self, container: &ContainerSpec) -> Vec<u16> {
        let mut ports = self.profile.ports.clone();
        if self.is_assumed_healthy() {
            for port in container.mentioned_ports() {
                if !ports.contains(&port) {
                    ports.push(port);
                }
            }
            if ports.is_empty() {
                ports = vec![80, 8080];
            }
        }
        ports
    }

    fn may_listen_on(&self, port: u16, pod: &PodSpec) -> bool {
        let mut mentioned = pod.containers.iter().flat_map(|container| container.mentioned_ports());
        self.is_assumed_healthy() && (port == 80 || port == 8080 || mentioned.any(|named| named == port))
    }
}

impl Cluster {
    /// The container that accepts connections on one of a pod's ports.
    pub(in crate::cluster) fn listener(&self, pod: Id, port: u16) -> Option<ContainerId> {
        let find = |holds: &dyn Fn(&App, &ContainerSpec) -> bool| {
            self.containers_of(pod).find(|&container| {
                let run = self.container(container).live();
                run.is_some_and(|run| run.app().is_some_and(|app| app.is_listening && holds(app, &run.spec)))
            })
        };
        find(&|app, _| app.profile.ports.contains(&port))
            .or_else(|| find(&|app, container| app.own_ports(container).contains(&port)))
            .or_else(|| find(&|app, _| app.may_listen_on(port, &self.pods[pod].spec)))
    }

    /// `None` when the app does not answer. A probe has no `luck`, and so is spared the error rate.
    pub(in crate::cluster) fn respond(
        &self,
        container: ContainerId,
        path: &str,
        luck: Option<u64>,
    ) -> Option<Response> {
        let app = self.container(container).live()?.app().filter(|app| !app.is_hung)?;
        let (profile, path) = (&app.profile, path.split('?').next().unwrap_or_default());
        let mut depends_on_network = false;
        let mut rules = profile.paths.iter().filter(|rule| rule.path == path).filter(|rule| {
            depends_on_network |= rule.while_unreachable.is_some();
            rule.while_file_exists.as_ref().is_none_or(|file| self.read_file(container, file).is_some())
                && rule.while_unreachable.as_ref().is_none_or(|target| !self.is_reachable(container.pod, target))
        });
        let status = match luck {
            Some(_) if self.pods[container.pod].fault == Some(Fault::Unready) => 503,
            Some(luck) if luck % 100 < profile.error_percent.into() => 500,
            _ if matches!(app.launch, Launch::UnknownCommand | Launch::Reconfigured) => 200,
            _ => rules.next().map_or(profile.other_paths_status, |rule| rule.status),
        };
        let body = if status < 300 { profile.body.clone() } else { "".into() };
        Some(Response { status, body, depends_on_network })
    }
}
