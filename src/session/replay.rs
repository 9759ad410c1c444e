//! Lets a log outlive the engine that made it: a pod that it names may have another name now, or be gone.

use super::Session;
use super::log::{Action, JobId, NamedPod};
use super::world::Report;
use crate::api::{Kind, Selector, kinds};
use crate::cluster::Cluster;
use crate::manifest::json::Json;
use crate::manifest::text::Seen;
use crate::manifest::time::Time;
use crate::words::{Sentence, sentence};

pub const MAX_NAMED_PODS: usize = 32;
const MAX_NAMESPACES: usize = 8;
const MAX_DIVERGENCES: usize = 100;
/// A pod, its ReplicaSet or Job, and their owner. Owners that users write can form a ring.
const MAX_OWNER_DEPTH: usize = 3;

/// A place where a replay went otherwise than the saved session had.
pub struct Divergence {
    pub time: Time,
    /// A sentence, with code between backticks.
    pub text: Sentence,
}

impl Session {
    pub fn divergences(&self) -> &[Divergence] {
        &self.divergences
    }

    pub(super) fn pods_named_by(&self, action: &Action) -> Vec<NamedPod> {
        let Action::Start { script, .. } = action else { return Vec::new() };
        let (cluster, mut seen) = (self.cluster(), Seen::default());
        let words: Vec<&str> = script.split(is_outside_name).filter(|word| !seen.repeats(word)).collect();
        let named = words.iter().copied().filter(|word| cluster.version(kinds::NAMESPACE, "", word).is_some());
        let mut pods = Vec::new();
        for namespace in named.filter(|word| *word != self.namespace()).take(MAX_NAMESPACES).chain([self.namespace()]) {
            for name in words.iter().filter(|word| cluster.version(kinds::POD, namespace, word).is_some()) {
                let owner = if pods.len() < MAX_NAMED_PODS { top_owner(cluster, namespace, name) } else { None };
                pods.extend(owner.map(|owner| NamedPod { namespace: namespace.into(), name: (*name).into(), owner }));
            }
        }
        pods
    }

    /// Runs the entry that lies ahead.
    pub(super) fn replay_entry(&mut self) {
        let index = self.next_entry();
        for pod in self.log[index].pods.clone() {
            if self.cluster().version(kinds::POD, &pod.namespace, &pod.name).is_none() {
                self.replace_missing(index, &pod);
            }
        }
        let action = self.log[index].action.clone();
        if let Action::Start { terminal, script, .. } = &action {
            self.reports.push((self.world.actions, Report::Replayed(*terminal, script.clone())));
        }
        self.world.act(&action, &mut self.reports);
    }

    /// Rewrites this entry and the later ones, so that they agree on the sibling and a rewind meets it again.
    fn replace_missing(&mut self, index: usize, missing: &NamedPod) {
        let NamedPod { namespace, name, owner } = missing;
        let Some(sibling) = self.sibling(index, missing) else {
            return self.diverge(sentence("Pod `{}` is not there, and {} has no other to stand in.", &[&name, &owner]));
        };
        for entry in &mut self.log[index..] {
            let Some(pod) = entry.pods.iter_mut().find(|pod| pod.name == *name && pod.namespace == *namespace) else {
                continue;
            };
            pod.name.clone_from(&sibling);
            if let Some(script) = entry.text() {
                *script = renamed(script, name, &sibling).into();
            }
        }
        self.log_bytes = super::size(&self.log);
        self.diverge(sentence("Pod `{}` is not there, so `{}` of {} stands in.", &[&name, &sibling, &owner]));
    }

    /// A pod of the same owner that the entry does not name. The nearest name is of the same revision, if any is.
    fn sibling(&self, index: usize, missing: &NamedPod) -> Option<String> {
        let (cluster, namespace) = (self.cluster(), missing.namespace.as_str());
        let prefix = missing.owner.rsplit('/').next()?;
        let is_candidate = |name: &String| {
            name.starts_with(prefix)
                && self.log[index].pods.iter().all(|named| named.name != *name)
                && top_owner(cluster, namespace, name).as_ref() == Some(&missing.owner)
        };
        let fitness = |name: &String| {
            let pod = cluster.get(kinds::POD, namespace, name).unwrap_or_default();
            let shared = name.bytes().zip(missing.name.bytes()).take_while(|(own, other)| own == other).count();
            (pod.at("metadata.deletionTimestamp").is_null(), shared)
        };
        let names = cluster.names(kinds::POD, Some(namespace), &Selector::default());
        names.into_iter().map(|(_, name)| name).filter(is_candidate).max_by_key(fitness)
    }

    pub(super) fn note_end(&mut self, job: JobId, status: i32) {
        let now = self.now();
        let Some(entry) = job.checked_sub(self.forgotten).and_then(|index| self.log.get_mut(index as usize)) else {
            return;
        };
        if let Some((_, saved)) = entry.end.replace((now, status))
            && saved != status
            && let Action::Start { script, .. } = &entry.action
        {
            let line: String = script.lines().next().unwrap_or_default().chars().take(80).collect();
            self.diverge(sentence("`{}` ended with status {}, where it had ended with {}.", &[&line, &status, &saved]));
        }
    }

    fn diverge(&mut self, text: Sentence) {
        let time = self.now();
        let is_new = self.divergences.iter().all(|known| known.time != time || known.text != text);
        if is_new && self.divergences.len() < MAX_DIVERGENCES {
            self.divergences.push(Divergence { time, text });
        }
    }
}

fn is_outside_name(letter: char) -> bool {
    !letter.is_ascii_alphanumeric() && letter != '-' && letter != '.'
}

fn renamed(script: &str, old: &str, new: &str) -> String {
    let mut renamed = String::new();
    for piece in script.split_inclusive(is_outside_name) {
        let word = piece.trim_end_matches(is_outside_name);
        renamed.extend([if word == old { new } else { word }, &piece[word.len()..]]);
    }
    renamed
}

fn top_owner(cluster: &Cluster, namespace: &str, pod: &str) -> Option<String> {
    let (mut object, mut top) = (cluster.get(kinds::POD, namespace, pod).ok()?, None);
    for _ in 0..MAX_OWNER_DEPTH {
        let Some(owner) = object.at("metadata.ownerReferences").items().first() else { break };
        let (kind, name) = (owner["kind"].text(), owner["name"].text());
        top = Some([kind, "/", name].concat());
        let kind = Kind::of(owner["apiVersion"].text(), kind);
        object = kind.and_then(|kind| cluster.get(kind, namespace, name).ok()).unwrap_or_default();
    }
    top
}
