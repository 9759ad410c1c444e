//! A MySQL server. Its data is a file in its container, so it lasts exactly as long as the volume under it does.

mod client;
mod sql;

use serde_json::Value;

pub use client::MysqlClient;

use self::sql::{Answer, Connection, Refusal};
use super::profile::Mysql;
use crate::api::kinds;
use crate::api::model::{ContainerSpec, Mount, PodSpec};
use crate::cluster::Cluster;
use crate::cluster::kubelet::ContainerId;
use crate::cluster::store::Id;
use crate::manifest::json::{Json, compact, object};

const DATA_FILE: &str = "/var/lib/mysql/databases.json";
const PORT: u16 = 3306;
const PASSWORD_VARIABLES: [&str; 4] =
    ["MYSQL_ROOT_PASSWORD", "MYSQL_ROOT_PASSWORD_FILE", "MYSQL_ALLOW_EMPTY_PASSWORD", "MYSQL_RANDOM_ROOT_PASSWORD"];
const NO_PASSWORD: &str = "[ERROR] [Entrypoint]: Database is uninitialized and password option is not specified
    You need to specify one of the following as an environment variable:
    - MYSQL_ROOT_PASSWORD
    - MYSQL_ALLOW_EMPTY_PASSWORD
    - MYSQL_RANDOM_ROOT_PASSWORD
";
/// The scripts that set up replication are not run. One that holds any of these is taken to have done so.
const REPLICATION_WORDS: [&str; 4] = ["MASTER_HOST", "SOURCE_HOST", "START SLAVE", "START REPLICA"];

/// The real image asks for a password only to set up an empty folder. A server that names none, and keeps its data
/// on a claim, is taken to have been set up before.
pub(super) fn is_assumed_initialized(pod: &PodSpec, server: &ContainerSpec) -> bool {
    let is_on_claim = |mount: &Mount| {
        DATA_FILE[1..].starts_with(&mount.path) && pod.volumes()[mount.volume].get("persistentVolumeClaim").is_some()
    };
    let names_password = |variable: &Value| PASSWORD_VARIABLES.contains(&variable["name"].text());
    server.mounts.iter().any(is_on_claim)
        && server.written["envFrom"].is_null()
        && !server.written["env"].items().iter().any(names_password)
}

impl Cluster {
    fn variable(&self, id: ContainerId, name: &str) -> Option<&str> {
        let set = self.container(id).live()?.environment.iter().rfind(|variable| variable.0 == name);
        set.map(|variable| variable.1.as_str()).filter(|value| !value.is_empty())
    }

    /// What the image's entry point does. The error is what it logs before it exits.
    pub(in crate::cluster) fn start_mysql(&mut self, id: ContainerId) -> Result<(), &'static str> {
        if self.read_file(id, DATA_FILE).is_none() {
            let is_assumed = is_assumed_initialized(&self.pods[id.pod].spec, self.container_spec(id));
            if !is_assumed && PASSWORD_VARIABLES.iter().all(|name| self.variable(id, name).is_none()) {
                return Err(NO_PASSWORD);
            }
            let mut data = object! {};
            self.variable(id, "MYSQL_DATABASE").into_iter().for_each(|name| data.put(name, object! {}));
            // A server that cannot write starts all the same, and says so at the first change.
            _ = self.write_file(id, DATA_FILE, compact(&data).as_bytes(), false);
        }
        self.replicate(id.pod);
        Ok(())
    }

    fn mysql_in(&self, pod: Id) -> Option<ContainerId> {
        let serves = |id: &ContainerId| {
            self.container(*id)
                .live()
                .and_then(|run| run.app())
                .is_some_and(|app| app.profile.mysql == Some(Mysql::Server))
        };
        self.pods.get(pod)?;
        self.containers_of(pod).find(serves)
    }

    /// The pod's StatefulSet and its ordinal there, if its template sets up replication.
    fn replica_place(&self, pod: Id) -> Option<(Id, u32)> {
        let (object, scripts) =
            (&self.store[pod], self.pods[pod].spec.containers.iter().flat_map(|container| &container.argv));
        let set = object
            .content
            .controller
            .filter(|&set| self.store.get(set).is_some_and(|set| set.kind == kinds::STATEFUL_SET))?;
        let is_replicated = scripts
            .map(|script| script.to_ascii_uppercase())
            .any(|script| REPLICATION_WORDS.iter().any(|words| script.contains(words)));
        Some((set, object.name.name().rsplit('-').next()?.parse().ok().filter(|_| is_replicated)?))
    }

    /// Copies the primary's data to every replica that is up.
    fn replicate(&mut self, pod: Id) {
        let Some((set, _)) = self.replica_place(pod) else { return };
        let servers: Vec<ContainerId> = self.store.dependents(set).filter_map(|pod| self.mysql_in(pod)).collect();
        let primary = servers.iter().find(|server| self.replica_place(server.pod) == Some((set, 0)));
        if let Some(data) = primary.and_then(|&primary| self.read_file(primary, DATA_FILE)) {
            servers.into_iter().for_each(|server| _ = self.write_file(server, DATA_FILE, &data, false));
        }
    }

    fn admits(&self, server: ContainerId, user: &str, password: &str) -> bool {
        match user {
            "root" => self.variable(server, "MYSQL_ROOT_PASSWORD").unwrap_or_default() == password,
            _ => {
                [self.variable(server, "MYSQL_USER"), self.variable(server, "MYSQL_PASSWORD")]
                    == [Some(user), Some(password)]
            }
        }
    }

    fn query(&mut self, server: ContainerId, database: &mut String, statement: &[String]) -> Result<Answer, Refusal> {
        let mut data: Value =
            serde_json::from_slice(&self.read_file(server, DATA_FILE).unwrap_or_default()).unwrap_or(object! {});
        let ordinal = self.replica_place(server.pod).map(|place| place.1);
        let (is_read_only, server_id) =
            (ordinal.is_some_and(|ordinal| ordinal > 0), ordinal.map_or(1, |ordinal| ordinal.saturating_add(100)));
        let answer = Connection { data: &mut data, database, is_read_only, server_id }.execute(statement)?;
        if matches!(answer, Answer::Changed(_)) {
            let written = self.write_file(server, DATA_FILE, compact(&data).as_bytes(), false);
            written.map_err(|cause| (3, "HY000", format!("Error writing file '{DATA_FILE}' ({cause})")))?;
            self.replicate(server.pod);
        }
        Ok(answer)
    }
}
