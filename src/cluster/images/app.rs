//! A running app: which ports it holds, what it depends on, and how it answers.

use std::rc::Rc;

use super::{Launch, Profile};
use crate::api::model::{ContainerSpec, PodSpec};
use crate::cluster::kubelet::{ContainerId, Fault};
use crate::cluster::reasons::Reason;
use crate::cluster::store::Id;
use crate::cluster::{Cluster, chance};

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

/// Why an app that is up fails its requests.
pub enum Ailment<'a> {
    /// With the `host:port` that it cannot reach.
    DependencyDown(&'a str),
    /// With the database's version.
    WrongSchema(u32),
}

impl Response {
    /// What the edge answers when it has no pod's answer to pass on.
    pub fn bare(status: u16) -> Response {
        Response { status, body: Rc::default(), depends_on_network: true }
    }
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

    /// `None` when the app does not answer. A probe has no `luck`: it sees only what its path checks.
    pub(in crate::cluster) fn respond(
        &self,
        container: ContainerId,
        path: &str,
        luck: Option<u64>,
    ) -> Option<Response> {
        let run = self.container(container).live()?;
        let app = run.app().filter(|app| !app.is_hung)?;
        let (profile, path) = (&app.profile, path.split_once('?').map_or(path, |parts| parts.0));
        let mut depends_on_network = false;
        let mut rules = profile.paths.iter().filter(|rule| rule.path == path).filter(|rule| {
            depends_on_network |= rule.while_dependency_down && !profile.dependencies.is_empty();
            rule.while_file_exists.as_ref().is_none_or(|file| self.read_file(container, file).is_some())
                && (!rule.while_dependency_down || self.missing_dependency(container.pod, profile).is_some())
        });
        let is_work = || luck.is_some() && (path == "/" || profile.paths.iter().all(|rule| rule.path != path));
        let status = match luck {
            Some(_) if self.pods[container.pod].fault == Some(Fault::Unready) => 503,
            Some(luck)
                if is_work()
                    && (luck % 100 < profile.error_percent.into()
                        || self.ailment(container.pod, profile).is_some()) =>
            {
                500
            }
            _ if matches!(app.launch, Launch::UnknownCommand | Launch::Reconfigured) => 200,
            _ => rules.next().map_or(profile.other_paths_status, |rule| rule.status),
        };
        let index_page =
            profile.index_file.as_ref().filter(|_| path == "/").and_then(|file| self.read_file(container, file));
        let body = match (index_page, run.build) {
            _ if status >= 300 => Rc::default(),
            (Some(bytes), _) => String::from_utf8_lossy(&bytes).into(),
            (None, 1) => profile.body.clone(),
            (None, build) => format!("{} (build {build})\n", profile.body.trim_end()).into(),
        };
        Some(Response { status, body, depends_on_network })
    }

    fn missing_dependency<'a>(&self, pod: Id, profile: &'a Profile) -> Option<&'a str> {
        profile.dependencies.iter().map(String::as_str).find(|target| self.reach(pod, target).is_err())
    }

    pub(in crate::cluster) fn ailment<'a>(&self, pod: Id, profile: &'a Profile) -> Option<Ailment<'a>> {
        let schema =
            || self.images.schemas.get(&self.schema_key(pod)).filter(|version| !profile.schemas.contains(version));
        let wrong_schema = || (!profile.schemas.is_empty()).then(schema)?.map(|&version| Ailment::WrongSchema(version));
        self.missing_dependency(pod, profile).map(Ailment::DependencyDown).or_else(wrong_schema)
    }

    /// The apps of a namespace share one database.
    fn schema_key(&self, pod: Id) -> u64 {
        chance::hash(&[self.store[pod].name.namespace()])
    }

    /// An app migrates the database as it starts, and only ever forward. The first to start makes it.
    pub(in crate::cluster) fn migrate(&mut self, container: ContainerId, profile: &Profile) {
        let (Some(&oldest), key) = (profile.schemas.iter().min(), self.schema_key(container.pod)) else { return };
        let version = self.images.schemas.entry(key).or_insert(oldest);
        let from = *version;
        if let Some(to) = profile.migrates_to.filter(|&to| to > from) {
            *version = to;
            self.write_log(container, format!("migrated the schema from version {from} to {to}\n").as_bytes());
            self.kubelet_decides(container.pod, Reason::Migrated { from, to });
        }
    }
}
