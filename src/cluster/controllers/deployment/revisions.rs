//! Revisions: making a ReplicaSet for a template, numbering it, and forgetting old ones.

use serde_json::Value;

use super::Pass;
use super::status::Progress;
use crate::api::apply::LAST_APPLIED;
use crate::api::{Selector, kinds};
use crate::cluster::chance;
use crate::cluster::store::{Id, Name};
use crate::cluster::{Cascade, Cluster};
use crate::manifest::json::{Json, compact, object};
use crate::manifest::order;

pub const REVISION: &str = "deployment.kubernetes.io/revision";
const HISTORY: &str = "deployment.kubernetes.io/revision-history";
const DESIRED_REPLICAS: &str = "deployment.kubernetes.io/desired-replicas";
const MAX_REPLICAS: &str = "deployment.kubernetes.io/max-replicas";
/// What a Deployment and its ReplicaSets never copy from one another.
pub const OWN_ANNOTATIONS: [&str; 5] = [REVISION, HISTORY, DESIRED_REPLICAS, MAX_REPLICAS, LAST_APPLIED];
pub const HASH_LABEL: &str = "pod-template-hash";
const LONGEST_HISTORY: usize = 2000;
/// Leaves room in a name for the hash.
const LONGEST_PREFIX: usize = 242;

/// What the Deployment controller keeps on a ReplicaSet.
#[derive(Clone, Default)]
pub struct Revision {
    pub number: u32,
    pub fingerprint: u64,
    /// The Deployment's replicas and ceiling when it last sized this ReplicaSet.
    pub sized_for: Option<(u32, u32)>,
    /// Its place among all the revisions that the cluster has made, which gives it its colour.
    pub ordinal: u32,
}

impl Revision {
    pub fn read(&mut self, annotations: &Value, fingerprint: u64) {
        let number = |key: &str| annotations[key].text().parse::<u32>().ok();
        self.number = number(REVISION).unwrap_or_default().min(i32::MAX as u32);
        self.sized_for = number(DESIRED_REPLICAS).zip(number(MAX_REPLICAS));
        self.fingerprint = fingerprint;
    }

    pub fn render(&self, document: &mut Value) {
        if let Some((replicas, ceiling)) = self.sized_for {
            let annotations = document.slot("metadata.annotations");
            annotations.put(DESIRED_REPLICAS, replicas.to_string().into());
            annotations.put(MAX_REPLICAS, ceiling.to_string().into());
        }
    }
}

/// Equal for a Deployment's template and the copy in its ReplicaSet.
pub fn fingerprint(template: &Value) -> u64 {
    let mut metadata = template["metadata"].clone();
    metadata.slot("labels").put(HASH_LABEL, Value::Null);
    let labels: Value = metadata.unset("labels").entries().map(|(key, value)| (key, value.clone())).collect();
    chance::hash(&[&compact(&labels), &compact(&metadata), &compact(&template["spec"])])
}

/// Covers only fields that have no default, so that saved sessions keep their names when defaults improve.
/// Templates that differ elsewhere collide, and are told apart by counting.
pub fn name_hash(template: &Value, collisions: u64) -> String {
    let mut written = [template.at("metadata.labels"), template.at("metadata.annotations")].map(compact).concat();
    for container in template.at("spec.containers").items() {
        written.extend(["name", "image", "command", "args"].map(|field| compact(&container[field])));
        written.extend(container["env"].items().iter().map(|variable| variable["value"].text()));
    }
    chance::template_hash(chance::hash(&[&written]).wrapping_add(collisions))
}

impl Cluster {
    /// The ReplicaSet starts empty; the strategy sizes it.
    pub(super) fn create_new_set(&mut self, pass: &mut Pass) -> Id {
        let deployment = &self.store[pass.id];
        let (namespace, name) = (deployment.name.namespace(), deployment.name.name());
        let prefix = name.get(..LONGEST_PREFIX).unwrap_or(name);
        let (mut template, mut selector) =
            (deployment.spec()["template"].clone(), deployment.spec()["selector"].clone());
        let is_free =
            |hash: &String| self.store.find(kinds::REPLICA_SET, namespace, &format!("{prefix}-{hash}")).is_none();
        // Pods that outlive their ReplicaSet keep its hash, and only the same template may adopt them.
        let has_pods = |hash: &str| {
            let selector = Selector::from_map(&object! {"pod-template-hash": hash});
            !self.store.select(kinds::POD, Some(namespace), &selector).is_empty()
        };
        let (mut hashes, own) = (self.deployments[pass.id].hashes.clone(), self.deployments[pass.id].fingerprint);
        hashes.retain(|(hash, _)| !is_free(hash) || has_pods(hash));
        let earlier = hashes.iter().filter(|known| known.1 == own).map(|known| known.0.clone());
        let fresh = (0..).map(|collisions| name_hash(&template, collisions));
        let unused = fresh.filter(|hash| hashes.iter().all(|known| known.0 != *hash));
        let hash = earlier.chain(unused).find(is_free).unwrap_or_default();
        hashes.retain(|known| known.0 != hash);
        hashes.push((hash.clone(), own));
        let name = Name::new(namespace, &format!("{prefix}-{hash}"));
        template.slot("metadata.labels").put(HASH_LABEL, hash.as_str().into());
        selector.slot("matchLabels").put(HASH_LABEL, hash.into());
        let document = object! {
            "apiVersion": "apps/v1", "kind": "ReplicaSet",
            "metadata": object! {
                "labels": template.at("metadata.labels").clone(),
                "ownerReferences": vec![self.store.controller_reference(pass.id)],
            },
            "spec": object! {
                "minReadySeconds": deployment.spec()["minReadySeconds"].clone(), "selector": selector, "template": template,
            },
        };
        let new = self.insert(kinds::REPLICA_SET, name, self.store.content(document));
        (pass.new, self.deployments[pass.id].hashes) = (Some(new), hashes);
        let colour = self.next_colour(self.deployments[pass.id].last_colour);
        (self.replica_sets[new].revision.ordinal, self.deployments[pass.id].last_colour) = (colour, Some(colour));
        self.note_sizing(pass, new);
        self.set_progress(pass, Progress::Created);
        self.update_revision(pass);
        new
    }

    /// Makes the ReplicaSet with the current template the latest revision, which is all that an undo needs.
    pub(super) fn update_revision(&mut self, pass: &Pass) {
        let Some(new) = pass.new.filter(|_| self.deployments[pass.id].annotated != pass.new) else { return };
        self.deployments[pass.id].annotated = pass.new;
        let content = self.store[pass.id].content.clone();
        for (key, value) in content.document.at("metadata.annotations").entries() {
            if !OWN_ANNOTATIONS.contains(&key.as_str()) {
                self.annotate(new, key, value.text());
            }
        }
        let latest = self.next_revision(pass);
        let earlier = self.replica_sets[new].revision.number;
        if earlier < latest {
            self.replica_sets[new].revision.number = latest;
            self.annotate(new, REVISION, &latest.to_string());
            if earlier > 0 {
                self.extend_history(new, earlier);
            }
        }
        self.annotate(pass.id, REVISION, &latest.max(earlier).to_string());
        if self.replica_sets[new].min_ready != pass.spec.min_ready {
            let seconds = &content.document["spec"]["minReadySeconds"];
            self.edit(new, &|document| document.slot("spec").put("minReadySeconds", seconds.clone()));
            self.touch(new).generation += 1;
        }
        if self.deployments[pass.id].status.progressing().is_none() {
            self.set_progress(pass, Progress::Found);
        }
    }

    pub(super) fn next_revision(&self, pass: &Pass) -> u32 {
        1 + pass.old.iter().map(|&old| self.replica_sets[old].revision.number).max().unwrap_or_default()
    }

    fn extend_history(&mut self, set: Id, revision: u32) {
        let earlier = self.store[set].annotation(HISTORY).map_or(String::new(), |earlier| format!("{earlier},"));
        let history = format!("{earlier}{revision}");
        let mut kept = history.as_str();
        while let Some((_, later)) = kept.split_once(',').filter(|_| kept.len() > LONGEST_HISTORY) {
            kept = later;
        }
        self.annotate(set, HISTORY, kept);
    }

    pub(super) fn trim_history(&mut self, pass: &mut Pass) {
        let mut oldest = pass.old.clone();
        order::sort(&mut oldest, &|&left, &right| {
            self.replica_sets[left].revision.number.cmp(&self.replica_sets[right].revision.number)
        });
        oldest.truncate(oldest.len().saturating_sub(pass.spec.history_limit));
        for id in oldest {
            let set = &self.replica_sets[id];
            if set.replicas + set.status.active == 0 && set.observed_generation == self.store[id].generation {
                self.delete_object(id, Cascade::Background, None);
            }
        }
        pass.old.retain(|&id| self.replica_sets.has(id));
    }
}
