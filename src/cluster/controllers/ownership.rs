//! Adoption and release: a controller owns exactly what its selector matches and no other controller has.

use crate::api::{Kind, Selector, kinds};
use crate::cluster::Cluster;
use crate::cluster::reasons::{Actor, Reason};
use crate::cluster::store::Id;
use crate::manifest::json::Json;

/// Marks a controller that may have something to adopt or release, so that the others never search.
const MUST_CLAIM: u64 = 1;

impl Cluster {
    pub(super) fn claim_soon(&mut self, controller: Id) {
        self.queued.insert(MUST_CLAIM, controller);
        self.wake(controller);
    }

    /// Tells the controllers of a kind that may want to adopt or release an object that was just written.
    pub(in crate::cluster) fn offer(&mut self, id: Id, controller_kind: &Kind) {
        let candidates = match self.store[id].content.controller {
            Some(controller) => vec![controller],
            None => self.store.selecting(controller_kind, id),
        };
        for candidate in candidates {
            let is_owner = self.store[id].content.controller.is_some();
            let matches = self.selector_of(candidate).map(|selector| selector.matches(&self.store[id].content.labels));
            if matches == Some(!is_owner) {
                self.claim_soon(candidate);
            }
        }
    }

    fn selector_of(&self, controller: Id) -> Option<&Selector> {
        let of_deployment = || self.deployments.get(controller).map(|deployment| &deployment.spec.selector);
        let of_roster = || self.rosters.get(controller).map(|roster| &*roster.selector);
        self.replica_sets.get(controller).map(|set| &*set.selector).or_else(of_deployment).or_else(of_roster)
    }

    pub(super) fn claim(&mut self, controller: Id, kind: &Kind) {
        if !self.queued.has(MUST_CLAIM, controller) {
            return;
        }
        self.queued.remove(MUST_CLAIM, controller);
        let Some(selector) = self.selector_of(controller).filter(|_| self.store[controller].deletion.is_none()) else {
            return;
        };
        let by = self.store[controller].name.clone();
        let has_place = |id: Id| !self.rosters.has(controller) || self.slot_of(controller, id).is_some();
        let is_free = |&id: &Id| {
            self.store[id].content.controller.is_none() && self.store[id].deletion.is_none() && has_place(id)
        };
        let is_stray = |id: &Id| self.store[*id].kind == kind && !selector.matches(&self.store[*id].content.labels);
        let strays: Vec<Id> = self.store.dependents(controller).filter(is_stray).collect();
        let orphans: Vec<Id> =
            self.store.select(kind, Some(by.namespace()), selector).into_iter().filter(is_free).collect();
        for id in strays {
            self.explain_claim(controller, id, Reason::Released { by: by.clone() });
            self.drop_owner(id, controller);
        }
        for id in orphans {
            self.explain_claim(controller, id, Reason::Adopted { by: by.clone() });
            self.edit_list(id, "ownerReferences", Some(self.store.controller_reference(controller)), &|_| false);
            if self.stateful_sets.has(controller) {
                self.settle_claim_owners(controller, id);
            }
        }
    }

    fn explain_claim(&mut self, controller: Id, id: Id, reason: Reason) {
        if self.store[id].kind == kinds::POD {
            self.decide(Actor::Controller(self.store[controller].kind), self.store[id].name.clone(), reason);
        }
    }

    pub(super) fn drop_owner(&mut self, dependent: Id, owner: Id) {
        let owners = &self.store[dependent].content;
        let place = owners.owners.iter().position(|&other| other == owner).unwrap_or_default();
        let reference = owners.document.at("metadata.ownerReferences")[place].clone();
        self.edit_list(dependent, "ownerReferences", None, &|other| *other == reference);
    }
}
