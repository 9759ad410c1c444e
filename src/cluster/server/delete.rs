//! Deleting objects: at once, after a grace period, or when their finalizers are gone.

use super::Behaviour;
use super::write::refuse_events;
use crate::api::{ApiError, Kind, kinds};
use crate::cluster::Cluster;
use crate::cluster::store::{Deletion, Id};
use crate::manifest::time::{SECOND, Time};

#[derive(Clone, Copy, PartialEq, Default)]
pub enum Cascade {
    #[default]
    Background,
    Foreground,
    Orphan,
}

#[derive(Clone, Copy, Default)]
pub struct DeleteOptions {
    pub dry_run: bool,
    pub grace_seconds: Option<u64>,
    pub cascade: Cascade,
}

impl Cascade {
    pub fn finalizer(self) -> Option<&'static str> {
        match self {
            Cascade::Background => None,
            Cascade::Foreground => Some("foregroundDeletion"),
            Cascade::Orphan => Some("orphan"),
        }
    }
}

impl Cluster {
    pub fn delete(&mut self, kind: &Kind, namespace: &str, name: &str, options: DeleteOptions) -> Result<(), ApiError> {
        refuse_events(kind)?;
        let id = self.require(kind, namespace, name)?;
        if kind == kinds::NAMESPACE && ["default", "kube-system", "kube-public"].contains(&name) {
            return Err(ApiError::forbidden(kind, name, "this namespace may not be deleted"));
        }
        if kind == kinds::PRIORITY_CLASS && name.starts_with("system-") {
            return Err(ApiError::forbidden(kind, name, "this is a system priority class and cannot be deleted"));
        }
        // Only a shorter grace period, asked for in so many words, changes a deletion that is under way.
        let is_repeat = self.store[id].deletion.is_some() && options.grace_seconds.is_none();
        if !options.dry_run && !is_repeat {
            let grace = options.grace_seconds.map(|seconds| seconds.min(u32::MAX.into()) * SECOND);
            self.delete_object(id, options.cascade, grace);
        }
        Ok(())
    }

    pub(in crate::cluster) fn delete_object(&mut self, id: Id, cascade: Cascade, grace: Option<Time>) {
        let grace = self.pods.get(id).map_or(0, |pod| pod.deletion_grace(grace));
        let earlier = self.store[id].deletion;
        if earlier.is_some_and(|earlier| earlier.grace <= grace) {
            return;
        }
        if let Some(finalizer) = cascade.finalizer().filter(|_| self.store.dependents(id).next().is_some()) {
            self.edit_list(id, "finalizers", Some(finalizer.into()), &|other| other == finalizer);
            self.collect_soon(id);
        }
        if grace == 0 && !self.is_held(id) {
            return self.remove(id);
        }
        let requested = earlier.map_or(self.now(), |earlier| earlier.requested);
        let object = self.touch(id);
        object.deletion = Some(Deletion { requested, grace });
        object.generation += u32::from(earlier.is_none());
        (Behaviour::of(object.kind).written)(self, id);
    }

    pub(super) fn remove_if_finalized(&mut self, id: Id) {
        if self.store[id].deletion.is_some_and(|deletion| deletion.grace == 0) && !self.is_held(id) {
            self.remove(id);
        }
    }

    /// A namespace stays until its controller has emptied it.
    fn is_held(&self, id: Id) -> bool {
        self.store[id].kind == kinds::NAMESPACE || !self.store[id].finalizers().is_empty()
    }

    pub(in crate::cluster) fn remove(&mut self, id: Id) {
        let (kind, content) = (self.store[id].kind, self.store[id].content.clone());
        self.note_change(id, "DELETED");
        (Behaviour::of(kind).removed)(self, id);
        self.charge_quotas(id, false);
        self.store.remove(id);
        self.last_writes.remove(id);
        self.retire_events(id);
        self.notify_owners(&content);
        if self.store.dependents(id).next().is_some() {
            self.collect_soon(id);
        }
    }
}
