//! What a container is given: environment variables and volumes from ConfigMaps, Secrets and the downward API.

use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::container::ContainerId;
use super::sync::Action;
use crate::api::{Kind, Quantity, kinds};
use crate::cluster::clock::next_tick;
use crate::cluster::events::Note;
use crate::cluster::pods::TOKEN_VOLUME;
use crate::cluster::reasons::Reason;
use crate::cluster::store::Id;
use crate::cluster::{Cluster, chance, delays};
use crate::manifest::json::Json;
use crate::manifest::text::quote;
use crate::shell::{Files, MemoryFiles};

/// Linux starts no program with a longer variable or argument. Variables that name each other could double for ever.
const LONGEST_EXPANSION: usize = 128 << 10;

type Variables = Vec<(String, String)>;
type Entries = Vec<(String, Vec<u8>)>;

/// With the field that names each in a volume.
fn sources() -> [(&'static Kind, &'static str); 2] {
    [(kinds::CONFIG_MAP, "configMap"), (kinds::SECRET, "secret")]
}

impl Cluster {
    /// The error is the kubelet's message.
    pub(super) fn resolve_environment(&self, id: ContainerId) -> Result<Variables, String> {
        let (written, mut variables) = (&self.container_spec(id).written, Variables::new());
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        for source in written["envFrom"].items() {
            for (kind, field) in sources() {
                let entries = self.entries_of(id.pod, kind, &source[format!("{field}Ref")])?.unwrap_or_default();
                variables
                    .extend(entries.iter().map(|(key, bytes)| ([source["prefix"].text(), key].concat(), text(bytes))));
            }
        }
        for variable in written["env"].items() {
            let from = &variable["valueFrom"];
            let mut value = match from.is_null() {
                true => Some(self.expand(id, variable["value"].text(), &variables)),
                false => self.downward_value(id, from),
            };
            if value.as_ref().is_some_and(|value| value.len() > LONGEST_EXPANSION.max(variable["value"].text().len())) {
                return Err(format!("the variable {} expands to more than 128 KiB", variable["name"].text()));
            }
            for (kind, reference) in sources().map(|(kind, field)| (kind, &from[format!("{field}KeyRef")])) {
                let Some(entries) = self.entries_of(id.pod, kind, reference)? else { continue };
                value = entries.iter().find(|entry| entry.0 == reference["key"].text()).map(|entry| text(&entry.1));
                if value.is_none() && !reference["optional"].is_true() {
                    let (key, namespace) = (reference["key"].text(), self.store[id.pod].name.namespace());
                    return Err(format!(
                        "couldn't find key {key} in {} {namespace}/{}",
                        kind.kind,
                        reference["name"].text()
                    ));
                }
            }
            variables.extend(value.map(|value| (variable["name"].text().to_owned(), value)));
        }
        Ok(variables)
    }

    /// Everything that a process in the container sees. Later entries win.
    pub(super) fn environment(&self, id: ContainerId) -> Variables {
        let fixed = [("PATH", "/bin"), ("HOSTNAME", self.hostname(id.pod)), ("HOME", "/")];
        let mut variables = Vec::from(fixed.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let run = self.container(id).live();
        variables.extend(self.service_variables(id.pod, run.map_or(self.now(), |run| run.started)));
        variables.extend(run.into_iter().flat_map(|run| run.environment.clone()));
        variables
    }

    pub(super) fn expand_arguments(&self, id: ContainerId, argv: &[String]) -> Vec<String> {
        let own = self.container(id).live().map_or(&[][..], |run| &run.environment);
        argv.iter().map(|word| self.expand(id, word, own)).collect()
    }

    /// `$(NAME)` becomes its value and `$$` becomes `$`. An unknown name stays as it is.
    fn expand(&self, id: ContainerId, text: &str, own: &[(String, String)]) -> String {
        let (mut expanded, mut rest, mut services) = (String::new(), text, None);
        while let Some((before, after)) = rest.split_once('$').filter(|_| expanded.len() <= LONGEST_EXPANSION) {
            expanded.push_str(before);
            let known = after.strip_prefix('(').and_then(|inner| inner.split_once(')')).and_then(|(name, after)| {
                let find = |variables: &[(String, String)]| {
                    variables.iter().rfind(|one| one.0 == name).map(|one| one.1.clone())
                };
                let of_service = || find(services.get_or_insert_with(|| self.service_variables(id.pod, self.now())));
                Some((find(own).or_else(of_service)?, after))
            });
            let (value, after) = known.unwrap_or(("$".to_owned(), after.strip_prefix('$').unwrap_or(after)));
            expanded.push_str(&value);
            rest = after;
        }
        expanded + rest
    }

    /// `None` for no reference, or an optional one to something that is missing.
    fn entries_of(&self, pod: Id, kind: &Kind, reference: &Value) -> Result<Option<Entries>, String> {
        let name = source_name(reference);
        let Some(id) = self.store.find(kind, self.store[pod].name.namespace(), name) else {
            let is_needed = !reference.is_null() && !reference["optional"].is_true();
            return if is_needed { Err(format!("{} {} not found", kind.singular(), quote(name))) } else { Ok(None) };
        };
        let mut entries = Entries::new();
        for (field, is_encoded) in [("data", kind == kinds::SECRET), ("binaryData", true)] {
            for (key, value) in self.store[id].document()[field].entries() {
                let bytes =
                    if is_encoded { STANDARD.decode(value.text()).unwrap_or_default() } else { value.text().into() };
                entries.push((key.clone(), bytes));
            }
        }
        Ok(Some(entries))
    }

    fn downward_value(&self, id: ContainerId, source: &Value) -> Option<String> {
        if let Some(reference) = source.get("resourceFieldRef") {
            let named =
                self.pods[id.pod].spec.containers.iter().find(|one| *one.name == *reference["containerName"].text());
            let container = named.unwrap_or(self.container_spec(id));
            let resource = reference["resource"].text();
            let room = self.nodes[self.pods[id.pod].node?].allocatable;
            let amount = match (Quantity::of(container.written["resources"].at(resource)).milli() as u64, resource) {
                (0, "limits.cpu") => room.cpu_milli,
                (0, "limits.memory") => room.memory.saturating_mul(1000),
                (amount, _) => amount,
            };
            let divisor = Some(Quantity::of(&reference["divisor"]).milli() as u64).filter(|&divisor| divisor > 0);
            return Some(amount.div_ceil(divisor.unwrap_or(1000)).to_string());
        }
        let path = source.get("fieldRef")?["fieldPath"].text();
        let document = self.render(id.pod);
        let (path, key) = path.split_once("['").map_or((path, None), |(path, key)| (path, key.strip_suffix("']")));
        Some(match (document.at(path), key) {
            _ if path.starts_with("status.podIP") => self.pods[id.pod].ip?.to_string(),
            _ if path.starts_with("status.hostIP") => self.nodes[self.pods[id.pod].node?].ip().to_string(),
            (map, Some(key)) => map[key].text().to_owned(),
            (Value::String(text), None) => text.clone(),
            (map, None) => map
                .entries()
                .map(|(key, value)| format!("{key}={}", quote(value.text())))
                .collect::<Vec<_>>()
                .join("\n"),
        })
    }

    /// The pod waits here until every volume has its source. Once mounted, a volume whose source goes keeps its files.
    pub(super) fn mount_volumes(&mut self, pod: Id) {
        if self.pods[pod].claimed.is_empty() && !self.attach_volumes(pod) {
            return;
        }
        let spec = self.pods[pod].spec.clone();
        let is_own = |volume: &&Value| !volume["name"].text().starts_with(TOKEN_VOLUME);
        for (place, volume) in spec.volumes().iter().take_while(is_own).enumerate() {
            let is_mounted = place < self.pods[pod].volumes.len();
            let projected = self.project(pod, volume).and_then(|files| {
                let old = self.pods[pod].volumes.get(place).map_or(0, MemoryFiles::weight);
                self.claim_room(files.as_ref().map_or(0, MemoryFiles::weight).saturating_sub(old))?;
                Ok(files)
            });
            match projected {
                Ok(files) if !is_mounted => self.pods[pod].volumes.push(files.unwrap_or_default()),
                Ok(Some(files)) => self.pods[pod].volumes[place] = files,
                Err(cause) if !is_mounted => return self.fail_mount(pod, volume["name"].text(), &cause),
                Ok(None) | Err(_) => {}
            }
        }
        self.file_mounts(pod, true);
        self.wake_probes(pod);
    }

    /// Tells whether the pod's claims are mounted. If another node has one, the pod waits until told that it is free.
    fn attach_volumes(&mut self, pod: Id) -> bool {
        let Some((volume, holder)) = self.rival_for_volume(pod) else {
            let missing = self.mount_claims(pod);
            missing.iter().for_each(|volume| self.fail_mount(pod, volume, "its claim is not bound"));
            return missing.is_none();
        };
        let (volume, holder) = (self.store[volume].name.name(), self.store[holder].name.name());
        let message: Rc<str> =
            format!("Multi-Attach error for volume \"{volume}\" Volume is already used by pod(s) {holder}").into();
        if self.pods[pod].worker.mount_failure.replace(message.clone()).as_ref() != Some(&message) {
            self.pods[pod].worker.mount_failures += 1;
            self.record(pod, Note::warning("FailedAttachVolume", "{}", message.clone()));
            self.kubelet_decides(pod, Reason::Blocked { reason: "FailedAttachVolume", message });
        }
        self.interrupt_sync(pod);
        false
    }

    fn fail_mount(&mut self, pod: Id, volume: &str, cause: &str) {
        let message: Rc<str> = format!("MountVolume.SetUp failed for volume \"{volume}\" : {cause}").into();
        self.record(pod, Note::warning("FailedMount", "{}", message.clone()));
        self.pods[pod].worker.mount_failure = Some(message.clone());
        let failures = self.pods[pod].worker.mount_failures;
        if failures == 0 {
            self.kubelet_decides(pod, Reason::Blocked { reason: "FailedMount", message });
        }
        self.pods[pod].worker.mount_failures += 1;
        let wait = self.wait_for(pod, (delays::FIRST_MOUNT_RETRY << failures.min(10)).min(delays::LONGEST_MOUNT_RETRY));
        self.then(pod, &[wait, Action::Mount]);
    }

    /// `None` for a volume that holds whatever containers write to it.
    fn project(&self, pod: Id, volume: &Value) -> Result<Option<MemoryFiles>, String> {
        let mut files = MemoryFiles::default();
        let mut add = |path: &str, bytes: &[u8]| _ = files.write(path, bytes, false);
        for source in projections(volume) {
            for (kind, field) in sources() {
                let (reference, entries) =
                    (&source[field], self.entries_of(pod, kind, &source[field])?.unwrap_or_default());
                if reference["items"].items().is_empty() {
                    entries.iter().for_each(|(key, bytes)| add(key, bytes));
                }
                for item in reference["items"].items() {
                    match entries.iter().find(|entry| entry.0 == item["key"].text()) {
                        Some((_, bytes)) => add(item["path"].text(), bytes),
                        None if reference["optional"].is_true() => {}
                        None => {
                            let what = if kind == kinds::SECRET {
                                "references non-existent secret"
                            } else {
                                "configmap references non-existent config"
                            };
                            return Err(format!("{what} key: {}", item["key"].text()));
                        }
                    }
                }
            }
            for item in source.at("downwardAPI.items").items() {
                add(
                    item["path"].text(),
                    self.downward_value(ContainerId { pod, index: 0 }, item).unwrap_or_default().as_bytes(),
                );
            }
        }
        Ok(is_projected(volume).then_some(files))
    }

    pub(super) fn file_mounts(&mut self, pod: Id, is_filed: bool) {
        let namespace = self.store[pod].name.namespace();
        for source in self.pods[pod].spec.volumes().iter().flat_map(projections) {
            for (kind, field) in sources().into_iter().filter(|named| source.get(named.1).is_some()) {
                self.kubelets.mounting.set(
                    chance::hash(&[kind.kind, namespace, source_name(&source[field])]),
                    pod,
                    is_filed,
                );
            }
        }
    }

    /// Pods that mount a changed ConfigMap or Secret see it at their next periodic sync.
    pub(in crate::cluster) fn refresh_mounts_of(&mut self, source: Id) {
        let object = &self.store[source];
        for pod in
            self.kubelets.mounting.list(chance::hash(&[object.kind.kind, object.name.namespace(), object.name.name()]))
        {
            let last_sync = self.pods[pod].worker.finished;
            let period = delays::RESYNC + self.draw_for(chance::Purpose::Jitter, pod, last_sync) % (delays::RESYNC / 2);
            self.sync_at(pod, next_tick(last_sync, period, self.now()));
        }
    }
}

/// Whether the kubelet fills the volume, which containers then cannot write to.
pub(super) fn is_projected(volume: &Value) -> bool {
    ["configMap", "secret", "downwardAPI", "projected"].iter().any(|kind| volume.get(kind).is_some())
}

fn source_name(reference: &Value) -> &str {
    reference["secretName"].as_str().unwrap_or(reference["name"].text())
}

fn projections(volume: &Value) -> &[Value] {
    volume.get("projected").map_or(std::slice::from_ref(volume), |projected| projected["sources"].items())
}
