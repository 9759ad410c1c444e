//! Pods and their claims: when the scheduler may place one, and when the kubelet may mount a volume.

use serde_json::Value;

use super::PROVISIONER;
use crate::api::model::{NodeTerm, PodSpec};
use crate::api::{kinds, volume_source};
use crate::cluster::scheduler::Objection;
use crate::cluster::store::Id;
use crate::cluster::{Cluster, chance};
use crate::manifest::json::Json;
use crate::manifest::order;
use crate::shell::MemoryFiles;

/// Sources that no node has to attach, so that nothing enforces their access modes.
const UNATTACHED: [&str; 3] = ["hostPath", "local", "nfs"];

pub fn claim_names(spec: &PodSpec) -> impl Iterator<Item = &str> {
    spec.volumes().iter().filter_map(|volume| volume.get("persistentVolumeClaim")?["claimName"].as_str())
}

impl Cluster {
    pub(in crate::cluster) fn claim_named(&self, pod: Id, name: &str) -> Option<Id> {
        self.store.find(kinds::PERSISTENT_VOLUME_CLAIM, self.store[pod].name.namespace(), name)
    }

    fn claims_of(&self, pod: Id) -> Vec<Id> {
        claim_names(&self.pods[pod].spec).filter_map(|name| self.claim_named(pod, name)).collect()
    }

    /// The pods that name a claim, oldest first.
    pub(in crate::cluster) fn users_of(&self, claim: Id) -> impl Iterator<Item = Id> {
        let name = &self.store[claim].name;
        self.storage.users.get(chance::hash(&[name.namespace(), name.name()]))
    }

    /// The names of the pods that use a claim, in order.
    pub fn claim_users(&self, namespace: &str, claim: &str) -> Vec<&str> {
        let users = self.storage.users.get(chance::hash(&[namespace, claim]));
        let mut names: Vec<&str> = users.map(|pod| self.store[pod].name.name()).collect();
        order::sort(&mut names, &|left, right| left.cmp(right));
        names
    }

    pub(in crate::cluster) fn file_claims(&mut self, pod: Id, is_filed: bool) {
        for name in claim_names(&self.pods[pod].spec) {
            self.storage.users.set(chance::hash(&[self.store[pod].name.namespace(), name]), pod, is_filed);
        }
        if !is_filed {
            self.unmount_claims(pod);
        }
        for claim in self.claims_of(pod) {
            self.wake(claim);
            if !is_filed && self.is_exclusive(claim) {
                self.retry_users(claim);
            }
        }
    }

    /// The claim has changed, so the pods that wait for it may now have a place.
    pub(super) fn retry_users(&mut self, claim: Id) {
        for pod in self.users_of(claim).collect::<Vec<_>>() {
            if self.pods[pod].unschedulable.is_some() {
                self.schedule_soon(pod);
            }
        }
    }

    /// What keeps the pod off every node, in the scheduler's words.
    pub(in crate::cluster) fn claims_refusal(&self, pod: Id) -> Option<String> {
        let mut is_unbound = false;
        for name in claim_names(&self.pods[pod].spec) {
            let trouble = match self.claim_named(pod, name) {
                None => "not found".to_owned(),
                Some(claim) if self.claim_phase(claim) == "Lost" => {
                    format!("bound to non-existent persistentvolume {}", self.store[claim].spec()["volumeName"])
                }
                Some(claim) if self.store[claim].deletion.is_some() => "is being deleted".to_owned(),
                Some(claim) => {
                    is_unbound |= self.volume_of(claim).is_none() && !self.waits_for_consumer(claim);
                    continue;
                }
            };
            return Some(format!("persistentvolumeclaim \"{name}\" {trouble}"));
        }
        is_unbound.then(|| "pod has unbound immediate PersistentVolumeClaims".to_owned())
    }

    /// What keeps the pod off one node.
    pub(in crate::cluster) fn volume_objection(&self, pod: Id, node: Id) -> Option<Objection> {
        self.claims_of(pod).into_iter().find_map(|claim| {
            let is_running =
                |other: Id| other != pod && self.pods[other].node.is_some() && !self.pods[other].phase.is_final();
            match self.volume_of(claim) {
                _ if self.is_exclusive(claim) && self.users_of(claim).any(is_running) => {
                    Some(Objection::ExclusiveClaim)
                }
                Some(volume) if self.is_within_reach(volume, node) => None,
                Some(_) => Some(Objection::Volume),
                None if self.can_provision(claim) => None,
                None if self.best_volume(claim, &|volume| self.is_within_reach(volume, node)).is_some() => None,
                None => Some(Objection::NoVolume),
            }
        })
    }

    fn is_exclusive(&self, claim: Id) -> bool {
        self.store[claim].spec()["accessModes"][0] == "ReadWriteOncePod"
    }

    fn is_within_reach(&self, volume: Id, node: Id) -> bool {
        let required = self.store[volume].spec().at("nodeAffinity.required");
        let mut terms = required["nodeSelectorTerms"].items().iter().map(NodeTerm::read);
        required.is_null()
            || terms.any(|term| term.matches(self.store[node].name.name(), &self.store[node].content.labels))
    }

    fn can_provision(&self, claim: Id) -> bool {
        self.class_of(self.store[claim].document()).is_some_and(|class| class["provisioner"] == PROVISIONER)
    }

    /// The pod has a node, which is what claims of a `WaitForFirstConsumer` class wait for.
    pub(in crate::cluster) fn bind_waiting_claims(&mut self, pod: Id, node: Id) {
        for claim in self.claims_of(pod) {
            match self.volume_of(claim) {
                Some(_) => {}
                None => match self.best_volume(claim, &|volume| self.is_within_reach(volume, node)) {
                    Some(volume) => self.bind_claim(claim, volume, false),
                    None if self.can_provision(claim) => self.provision(claim),
                    None => {}
                },
            }
        }
    }

    /// The PersistentVolume behind one of a pod's volumes.
    fn backing_of(&self, pod: Id, volume: &Value) -> Option<Id> {
        self.volume_of(self.claim_named(pod, volume.get("persistentVolumeClaim")?["claimName"].text())?)
    }

    /// A pod on another node that has attached a volume which this pod needs and only one node may have.
    pub(in crate::cluster) fn rival_for_volume(&self, pod: Id) -> Option<(Id, Id)> {
        let mut volumes = self.pods[pod].spec.volumes().iter().filter_map(|volume| self.backing_of(pod, volume));
        volumes.find_map(|volume| {
            let spec = self.store[volume].spec();
            let is_shared = spec["accessModes"].items().iter().any(|mode| mode.text().ends_with("Many"))
                || volume_source(spec).is_some_and(|source| UNATTACHED.contains(&source.0.as_str()));
            let holder = self.storage.holders.first(volume.into()).filter(|_| !is_shared)?;
            (self.pods[holder].node != self.pods[pod].node).then_some((volume, holder))
        })
    }

    /// Mounts all of the pod's claims, or else names a volume of the pod whose claim is not bound.
    pub(in crate::cluster) fn mount_claims(&mut self, pod: Id) -> Option<String> {
        let mut mounted = Vec::new();
        for (place, volume) in self.pods[pod].spec.volumes().iter().enumerate() {
            match self.backing_of(pod, volume) {
                Some(backing) => mounted.push((place, backing)),
                None if volume["persistentVolumeClaim"].is_null() => {}
                None => return Some(volume["name"].text().to_owned()),
            }
        }
        if !mounted.is_empty() {
            mounted.iter().for_each(|&(_, volume)| self.storage.holders.insert(volume.into(), pod));
            self.pods[pod].claimed = mounted;
        }
        None
    }

    /// Once a volume is free, the pods that wait for it go on.
    pub(in crate::cluster) fn unmount_claims(&mut self, pod: Id) {
        for (_, volume) in std::mem::take(&mut self.pods[pod].claimed) {
            self.storage.holders.remove(volume.into(), pod);
            if self.storage.holders.first(volume.into()).is_none() {
                let users: Vec<Id> = self.claims_of(pod).into_iter().flat_map(|claim| self.users_of(claim)).collect();
                users.into_iter().filter(|&user| user != pod).for_each(|user| self.tell_kubelet(user));
                self.claims_of(pod).into_iter().for_each(|claim| self.retry_users(claim));
            }
        }
    }

    fn mounted_at(&self, pod: Id, place: usize) -> Option<Id> {
        let volume = self.pods[pod].claimed.iter().find(|mounted| mounted.0 == place)?.1;
        self.storage.volumes.has(volume).then_some(volume)
    }

    /// The files of the pod's volume at a place in `spec.volumes`.
    pub(in crate::cluster) fn volume_files(&self, pod: Id, place: usize) -> &MemoryFiles {
        self.mounted_at(pod, place).map_or(&self.pods[pod].volumes[place], |volume| &self.storage.volumes[volume].files)
    }

    pub(in crate::cluster) fn volume_files_mut(&mut self, pod: Id, place: usize) -> &mut MemoryFiles {
        match self.mounted_at(pod, place) {
            Some(volume) => &mut self.storage.volumes[volume].files,
            None => &mut self.pods[pod].volumes[place],
        }
    }

    /// Roughly the memory that the files of all persistent volumes take.
    pub(in crate::cluster) fn stored_bytes(&self) -> u64 {
        let volumes = self.store.all(kinds::PERSISTENT_VOLUME, None).into_iter();
        volumes.filter_map(|volume| self.storage.volumes.get(volume)).map(|volume| volume.files.weight()).sum()
    }

    /// The other pods that see what this one writes.
    pub(in crate::cluster) fn volume_sharers(&self, pod: Id) -> Vec<Id> {
        let holders = self.pods[pod].claimed.iter().flat_map(|&(_, volume)| self.storage.holders.get(volume.into()));
        holders.filter(|&holder| holder != pod).collect()
    }
}
