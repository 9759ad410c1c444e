//! Persistent storage: claims find or get volumes, and a volume keeps its files whichever pods come and go.

mod claims;
mod pods;
mod volumes;

use serde_json::Value;

pub use claims::{BEHAVIOUR as CLAIM, Unbound};
pub use pods::claim_names;
pub use volumes::BEHAVIOUR as VOLUME;

use super::Cluster;
use super::server::Behaviour;
use super::store::{Id, Index, Table};
use crate::api::kinds;
use crate::manifest::json::Json;

/// The one provisioner that runs in the cluster.
pub const PROVISIONER: &str = "rollout-lab/volumes";

pub const CLASS: Behaviour = Behaviour { written: |cluster, _| cluster.wake_pending_claims(), ..Behaviour::STORED };

#[derive(Clone, Default)]
pub struct Storage {
    volumes: Table<volumes::Volume>,
    /// Volumes that wait for a claim.
    available: Index,
    /// Claims that wait for a volume, and why.
    pending: Index,
    causes: Table<Unbound>,
    /// Claims that no pod names.
    pub unused: Index,
    /// Pods under the claims that they name.
    users: Index,
    /// Pods under the volumes that they have mounted.
    holders: Index,
}

impl Cluster {
    fn wake_pending_claims(&mut self) {
        for claim in self.storage.pending.list(0) {
            self.wake(claim);
            self.retry_users(claim);
        }
    }

    /// The newest class that is marked as the default.
    fn default_storage_class(&self) -> Option<&str> {
        let is_default = |id: &Id| is_default_class(self.store[*id].document());
        let newest = self.store.all(kinds::STORAGE_CLASS, None).into_iter().filter(is_default).max()?;
        Some(self.store[newest].name.name())
    }

    fn class_of(&self, claim: &Value) -> Option<&Value> {
        Some(self.store[self.store.find(kinds::STORAGE_CLASS, "", class_name(claim))?].document())
    }
}

pub fn is_default_class(class: &Value) -> bool {
    class.at("metadata.annotations")["storageclass.kubernetes.io/is-default-class"] == "true"
}

/// Of a claim or a volume. Older manifests name it in an annotation.
pub fn class_name(document: &Value) -> &str {
    let annotated = document.at("metadata.annotations")["volume.beta.kubernetes.io/storage-class"].as_str();
    annotated.unwrap_or(document.at("spec.storageClassName").text())
}

/// Keeps a new claim or volume from being deleted while it is in use.
fn protect(document: &mut Value, finalizer: &str) {
    let others = document.at("metadata.finalizers").items().iter().filter(|other| *other != finalizer);
    *document.slot("metadata.finalizers") = others.cloned().chain([finalizer.into()]).collect();
}
