//! Volumes: making one for a claim, and what becomes of it when the claim goes.

use serde_json::Value;

use super::claims::SIZE;
use super::{PROVISIONER, class_name, protect};
use crate::api::{Quantity, kinds};
use crate::cluster::controllers::Move;
use crate::cluster::server::Behaviour;
use crate::cluster::store::{Id, Name};
use crate::cluster::{Cascade, Cluster};
use crate::manifest::json::{Json, object};
use crate::manifest::time::{Time, timestamp};
use crate::shell::MemoryFiles;

pub const BEHAVIOUR: Behaviour = Behaviour {
    admit: |_, volume, old| {
        if old.is_none() {
            protect(volume, PROTECTION);
        }
        Ok(())
    },
    written: Cluster::volume_written,
    removed: |cluster, id| {
        cluster.storage.available.remove(0, id);
        cluster.storage.volumes.remove(id);
    },
    render,
    reconcile: Cluster::sync_volume,
};

const PROTECTION: &str = "kubernetes.io/pv-protection";
const MAKER: &str = "pv.kubernetes.io/provisioned-by";

#[derive(Clone, Default)]
pub struct Volume {
    pub files: MemoryFiles,
    phase: &'static str,
    since: Time,
}

impl Cluster {
    fn volume_written(&mut self, id: Id) {
        if !self.storage.volumes.has(id) {
            self.storage.volumes.insert(id, Volume::default());
        }
        let is_free = self.store[id].spec().at("claimRef.uid").is_null();
        self.storage.available.set(0, id, is_free && self.store[id].deletion.is_none());
        if is_free {
            self.set_volume_phase(id, "Available");
            self.wake_pending_claims();
        } else if self.claim_of(id).is_some() {
            self.set_volume_phase(id, "Bound");
        }
        self.wake(id);
    }

    fn claim_of(&self, volume: Id) -> Option<Id> {
        let claim = self.store.id_of(self.store[volume].spec().at("claimRef.uid").text())?;
        self.store.get(claim).map(|_| claim)
    }

    /// Tells whether that is a change.
    fn set_volume_phase(&mut self, id: Id, phase: &'static str) -> bool {
        let is_change = self.storage.volumes[id].phase != phase;
        if is_change {
            let (now, volume) = (self.now(), &mut self.storage.volumes[id]);
            (volume.phase, volume.since) = (phase, now);
            self.touch(id);
        }
        is_change
    }

    fn sync_volume(&mut self, id: Id) {
        let volume = self.store[id].clone();
        if self.claim_of(id).is_some() {
        } else if volume.deletion.is_some() {
            if volume.finalizers().contains(&PROTECTION.into()) {
                self.edit_list(id, "finalizers", None, &|other| other == PROTECTION);
            }
        } else if !volume.spec().at("claimRef.uid").is_null() {
            let policy = volume.spec()["persistentVolumeReclaimPolicy"].text();
            // Only whoever made a volume knows how to delete it.
            let has_failed = policy == "Delete" && volume.annotation(MAKER) != Some(PROVISIONER);
            if self.set_volume_phase(id, if has_failed { "Failed" } else { "Released" }) && !has_failed {
                self.explain_move(id, id, Move::Released { is_kept: policy == "Retain" });
            }
            if policy == "Recycle" {
                self.storage.volumes[id].files = MemoryFiles::default();
                self.edit(id, &|volume| drop(volume.unset("spec.claimRef")));
            } else if policy == "Delete" && !has_failed {
                self.delete_object(id, Cascade::Background, None);
            }
        }
    }

    /// Makes a volume for the claim as its class describes, and binds the two.
    pub(super) fn provision(&mut self, id: Id) {
        let (claim, uid) = (self.store[id].document(), self.store.uid(id));
        let class = self.class_of(claim).unwrap_or(&Value::Null);
        let mut volume = object! {
            "apiVersion": "v1", "kind": "PersistentVolume",
            "spec": object! {
                "accessModes": claim.at("spec.accessModes").clone(), "volumeMode": claim.at("spec.volumeMode").clone(),
                "capacity": object! {"storage": claim.at(SIZE).clone()}, "storageClassName": class_name(claim),
                "persistentVolumeReclaimPolicy": class["reclaimPolicy"].clone(),
                "mountOptions": class["mountOptions"].clone(), "claimRef": object! {"uid": uid.as_str()},
                "csi": object! {"driver": "volumes.rollout-lab", "volumeHandle": uid.as_str()},
            },
        };
        volume.slot("metadata.annotations").put(MAKER, PROVISIONER.into());
        protect(&mut volume, PROTECTION);
        let name = Name::new("", &format!("pvc-{uid}"));
        let existing = self.store.find(kinds::PERSISTENT_VOLUME, "", name.name());
        let volume =
            existing.unwrap_or_else(|| self.insert(kinds::PERSISTENT_VOLUME, name, self.store.content(volume)));
        self.bind_claim(id, volume, true);
    }

    pub(super) fn grow_volume(&mut self, id: Id, claim: Id) {
        let (asked, volume) = (self.store[claim].document().at(SIZE).clone(), &self.store[id]);
        let is_short = Quantity::of(volume.spec().at("capacity.storage")).milli() < Quantity::of(&asked).milli();
        if is_short && volume.annotation(MAKER) == Some(PROVISIONER) {
            self.edit(id, &|volume| *volume.slot("spec.capacity.storage") = asked.clone());
            self.touch(claim);
        }
    }
}

fn render(cluster: &Cluster, id: Id, document: &mut Value) {
    let volume = &cluster.storage.volumes[id];
    let name = cluster.store[id].name.name();
    let message = (volume.phase == "Failed").then(|| {
        format!("error getting deleter volume plugin for volume \"{name}\": no deletable volume plugin matched")
    });
    document.put(
        "status",
        object! {"message": message, "phase": volume.phase, "lastPhaseTransitionTime": timestamp(volume.since)},
    );
}
