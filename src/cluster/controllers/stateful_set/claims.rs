//! The claims that a StatefulSet makes for each pod, and who owns them, which decides how long they last.

use serde_json::Value;

use crate::api::{ApiError, kinds};
use crate::cluster::events::Note;
use crate::cluster::store::Id;
use crate::cluster::{Cluster, WriteOptions};
use crate::manifest::json::{Json, object, omit_empty};

fn claim_name(template: &Value, pod: &str) -> String {
    format!("{}-{pod}", template.at("metadata.name").text())
}

impl Cluster {
    /// A claim template takes the place of a volume of the same name.
    pub(super) fn add_claim_volumes(&self, set: Id, pod: &str, spec: &mut Value) {
        let templates = self.store[set].spec()["volumeClaimTemplates"].items();
        let claimed = templates.iter().map(|template| {
            let source = object! {"claimName": claim_name(template, pod)};
            object! {"name": template.at("metadata.name").clone(), "persistentVolumeClaim": source}
        });
        let is_own = |volume: &&Value| templates.iter().all(|template| *template.at("metadata.name") != volume["name"]);
        let volumes = claimed.chain(spec["volumes"].items().iter().filter(is_own).cloned()).collect();
        spec.put("volumes", omit_empty(volumes));
    }

    pub(super) fn create_claims(&mut self, id: Id, pod: &str) -> Result<(), ApiError> {
        let set = self.store[id].clone();
        for template in set.spec()["volumeClaimTemplates"].items() {
            let name = claim_name(template, pod);
            if let Some(claim) = self.store.find(kinds::PERSISTENT_VOLUME_CLAIM, set.name.namespace(), &name) {
                let claim = &self.store[claim];
                let has_lost_owner = claim.content.controller.is_some_and(|owner| self.store.get(owner).is_none());
                if claim.deletion.is_some() || has_lost_owner {
                    return Err(ApiError::new("", format!("pvc {name} is being deleted")));
                }
                continue;
            }
            let mut claim = template.clone();
            let metadata = claim.slot("metadata");
            metadata.put("name", name.as_str().into());
            metadata.put("namespace", set.name.namespace().into());
            for (key, value) in set.spec().at("selector.matchLabels").entries() {
                metadata.slot("labels").put(key, value.clone());
            }
            let what = format!("create Claim {name} for Pod {pod} in StatefulSet {}", set.name.name());
            if let Err(error) = self.create(kinds::PERSISTENT_VOLUME_CLAIM, claim, WriteOptions::default()) {
                let message = format!("{what} failed error: {}", error.message);
                self.record(id, Note::warning("FailedCreate", "{}", message.into()));
                return Err(ApiError::new("", format!("failed to create PVC {name}: {}", error.message)));
            }
            self.record(id, Note::normal("SuccessfulCreate", "{} success", what.replace(" for ", " ").into()));
        }
        Ok(())
    }

    /// A claim of this pod has been deleted.
    pub(in crate::cluster) fn restore_claims_soon(&mut self, pod: Id) {
        if let Some(member) = self.pods[pod].member.filter(|member| self.stateful_sets.has(member.owner)) {
            self.stateful_sets[member.owner].unclaimed.insert(0, pod);
            self.wake(member.owner);
        }
    }

    pub(super) fn restore_claims(&mut self, set: Id) {
        for pod in std::mem::take(&mut self.stateful_sets[set].unclaimed).get(0) {
            let name = self.store.get(pod).filter(|pod| pod.deletion.is_none()).map(|pod| pod.name.clone());
            if name.is_some_and(|name| self.create_claims(set, name.name()).is_ok()) {
                self.settle_claim_owners(set, pod);
            }
        }
    }

    /// The garbage collector deletes a claim with its owner: the set, or a pod that is scaled away.
    pub(in crate::cluster::controllers) fn settle_claim_owners(&mut self, id: Id, pod: Id) {
        let (set, spec) = (self.store[id].clone(), self.stateful_sets[id].spec);
        let owner = match spec.deletes_claims {
            (_, true) if !spec.wants(self.member(pod).slot) => Some(pod),
            (with_set, _) => with_set.then_some(id),
        };
        for template in set.spec()["volumeClaimTemplates"].items() {
            let name = claim_name(template, self.store[pod].name.name());
            let Some(claim) = self.store.find(kinds::PERSISTENT_VOLUME_CLAIM, set.name.namespace(), &name) else {
                continue;
            };
            let present = self.store[claim].content.controller;
            if present != owner && present.is_none_or(|present| present == id || present == pod) {
                let reference = owner.map(|owner| self.store.controller_reference(owner));
                self.edit_list(claim, "ownerReferences", reference, &|other| other["controller"].is_true());
            }
        }
    }
}
