//! Deciding what a container runs, and saying what the simulation had to assume or leave out.

use super::Profile;
use super::mysql::is_assumed_initialized;
use super::profile::Mysql;
use crate::api::model::{ContainerSpec, Handler, PodSpec};
use crate::cluster::Cluster;
use crate::cluster::network::CLIENTS;
use crate::cluster::pods::TOKEN_VOLUME;
use crate::manifest::json::{Json, omit_empty};
use crate::shell::Shell;
use crate::words::{Sentence, sentence};

/// Fields that change what a real cluster does, and nothing here.
const IGNORED_IN_POD: &str = "runtimeClassName hostAliases dnsConfig \
    shareProcessNamespace resourceClaims resources securityContext.runAsNonRoot";
const IGNORED_IN_CONTAINER: &str = "restartPolicyRules lifecycle.stopSignal securityContext.runAsNonRoot";
const SIMULATED_VOLUMES: [&str; 7] =
    ["name", "persistentVolumeClaim", "emptyDir", "configMap", "secret", "downwardAPI", "projected"];

#[derive(Clone, Copy, PartialEq)]
pub enum Launch {
    /// The shell runs the command.
    Command,
    /// The image does as its profile says.
    Profile,
    UnknownImage,
    UnknownCommand,
    Reconfigured,
}

/// For probes and hooks. `mysql` is left out, because those send it SQL that is not simulated.
pub fn can_run(argv: &[String]) -> bool {
    Shell::understands(argv, &|name| CLIENTS.contains(&name))
}

impl Profile {
    pub fn argv<'a>(&'a self, container: &'a ContainerSpec) -> &'a [String] {
        if container.argv.is_empty() { &self.command } else { &container.argv }
    }

    /// Programs that the shell does not have itself.
    pub fn has_program(&self, name: &str) -> bool {
        CLIENTS.contains(&name) || (name == "mysql" && self.mysql.is_some())
    }

    pub fn launch(&self, container: &ContainerSpec) -> Launch {
        let argv = self.argv(container);
        let is_replaced = |path: &String| {
            let mut rests = container.mounts.iter().filter_map(|mount| mount.path.strip_prefix(path.trim_matches('/')));
            rests.any(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        // Arguments that start with a dash are flags for the image's own entry point.
        let are_flags =
            container.written.get("command").is_none() && argv.first().is_some_and(|word| word.starts_with('-'));
        if !(argv.is_empty() || are_flags && self.is_known) {
            if Shell::understands(argv, &|name| self.has_program(name)) {
                Launch::Command
            } else {
                Launch::UnknownCommand
            }
        } else if !self.is_known {
            Launch::UnknownImage
        } else if self.configuration_paths.iter().any(is_replaced) {
            Launch::Reconfigured
        } else {
            Launch::Profile
        }
    }
}

impl Cluster {
    pub(in crate::cluster) fn assumptions(&self, pod: &PodSpec, is_in_job: bool) -> Vec<Sentence> {
        let mut sentences = Vec::new();
        let mut ignored = ignored_fields(&pod.written, IGNORED_IN_POD);
        for container in &pod.containers {
            let Ok(profile) = self.profile_of(&container.image) else { continue };
            let name = &container.name;
            let is_task = container.is_task(is_in_job);
            let result = sentence(
                match is_task {
                    true => "it is assumed to exit 0",
                    false => {
                        "it is assumed healthy: it stays up, listens on 80, 8080 and the ports that its pod names, and passes its probes"
                    }
                },
                &[],
            );
            sentences.extend(match profile.launch(container) {
                Launch::Command | Launch::Profile => None,
                Launch::UnknownImage => Some(sentence("No profile describes {}, so {}.", &[&container.image, &result])),
                Launch::UnknownCommand => Some(sentence("The command of {} is not run, so {}.", &[&name, &result])),
                Launch::Reconfigured => {
                    Some(sentence("The configuration of {} is replaced, so {}.", &[&name, &result]))
                }
            });
            if profile.mysql == Some(Mysql::Server) && is_assumed_initialized(pod, container) {
                sentences.push(sentence("{} names no password, so its claim is assumed to hold a database already. On an empty volume, the real image would exit.", &[&name]));
            }
            let is_not_run = |handler: &Handler| matches!(handler, Handler::Exec(argv) if !can_run(argv));
            if container.probes.iter().flatten().any(|probe| is_not_run(&probe.handler)) {
                sentences.push(sentence("A probe command of {} is not run. It follows the app's health.", &[&name]));
            }
            if container.post_start.iter().chain(&container.pre_stop).any(is_not_run) {
                sentences
                    .push(sentence("A hook command of {} is not run. It is assumed to succeed at once.", &[&name]));
            }
            ignored.extend(ignored_fields(&container.written, IGNORED_IN_CONTAINER));
        }
        for volume in pod.volumes().iter().filter(|volume| !volume["name"].text().starts_with(TOKEN_VOLUME)) {
            if let Some((kind, _)) = volume.entries().find(|entry| !SIMULATED_VOLUMES.contains(&entry.0.as_str())) {
                sentences.push(sentence(
                    "Volume {} ({}) is an empty folder that lasts as long as the pod.",
                    &[&volume["name"].text(), &kind],
                ));
            }
        }
        let mut distinct: Vec<&str> = Vec::new();
        for field in ignored {
            if !distinct.contains(&field) {
                distinct.push(field);
            }
        }
        if !distinct.is_empty() {
            sentences.push(sentence("Not simulated, so ignored: {}.", &[&distinct.join(", ")]));
        }
        sentences
    }
}

fn ignored_fields(holder: &serde_json::Value, fields: &'static str) -> Vec<&'static str> {
    fields.split(' ').filter(|field| !omit_empty(holder.at(field).clone()).is_null()).collect()
}
