//! The Deployment controller. Each pass makes one move, records the status, and lets the next pass look again.

mod recreate;
mod revisions;
mod rolling;
mod scaling;
mod status;

use std::rc::Rc;

pub use revisions::{HASH_LABEL, OWN_ANNOTATIONS, REVISION, Revision, fingerprint, name_hash};
pub use status::{DeploymentProgress, Progress};

use self::status::Status;
use super::replica_set::{Counts, ReplicaSet};
use crate::api::kinds;
use crate::api::model::DeploymentSpec;
use crate::cluster::Cluster;
use crate::cluster::history::{Level, Standing};
use crate::cluster::pods::refuse_too_many;
use crate::cluster::reasons::Waiting;
use crate::cluster::server::Behaviour;
use crate::cluster::store::Id;
use crate::manifest::time::Time;

pub const BEHAVIOUR: Behaviour = Behaviour {
    admit: |_, document, _| refuse_too_many(kinds::DEPLOYMENT, document),
    written: Cluster::deployment_written,
    removed: Cluster::deployment_removed,
    render: status::render,
    reconcile: Cluster::sync_deployment,
};

#[derive(Clone, Default)]
pub struct Deployment {
    pub spec: Rc<DeploymentSpec>,
    pub fingerprint: u64,
    /// The fingerprint of the template whose rollout began last.
    rolled_out: u64,
    pub status: Status,
    pub waiting: Option<Waiting>,
    /// The ReplicaSet that has had this version of the Deployment's annotations copied to it.
    annotated: Option<Id>,
    last_colour: Option<u32>,
    /// The hashes that it has given out and that may still be in use, each with its template's fingerprint.
    hashes: Vec<(String, u64)>,
    /// When the controller is already due to check the progress deadline.
    deadline_check: Time,
    /// Under Recreate, the active, ready and available pods when the controller last found an old pod still there.
    last_look: Option<[u32; 3]>,
}

/// One pass over one Deployment.
struct Pass {
    id: Id,
    spec: Rc<DeploymentSpec>,
    /// The ReplicaSet with the Deployment's template, if there is one yet.
    new: Option<Id>,
    /// Oldest first.
    old: Vec<Id>,
}

impl Pass {
    fn all(&self) -> impl Iterator<Item = Id> {
        self.old.iter().copied().chain(self.new)
    }
}

impl Cluster {
    fn deployment_written(&mut self, id: Id) {
        let written = self.store[id].spec();
        let (spec, fingerprint) = (Rc::new(DeploymentSpec::read(written)), fingerprint(&written["template"]));
        if !self.deployments.has(id) {
            self.store.file_selector(id, &spec.selector, true);
            self.deployments.insert(id, Deployment::default());
            self.claim_soon(id);
        }
        let deployment = &mut self.deployments[id];
        (deployment.spec, deployment.fingerprint, deployment.annotated) = (spec, fingerprint, None);
        deployment.last_look = None;
        self.wake(id);
    }

    fn deployment_removed(&mut self, id: Id) {
        self.forget_history(id);
        if let Some(deployment) = self.deployments.remove(id) {
            self.store.file_selector(id, &deployment.spec.selector, false);
        }
    }

    fn sync_deployment(&mut self, id: Id) {
        self.claim(id, kinds::REPLICA_SET);
        let deployment = &self.deployments[id];
        let mut old = self.sets_of(id);
        let new = old.iter().position(|&set| self.replica_sets[set].revision.fingerprint == deployment.fingerprint);
        let mut pass = Pass { id, spec: deployment.spec.clone(), new: new.map(|place| old.remove(place)), old };
        let (before, fingerprint) = (deployment.status.clone(), deployment.fingerprint);
        let mut is_rolling_out = false;
        if self.store[id].deletion.is_none() {
            self.note_pause(&pass);
            self.update_revision(&pass);
            is_rolling_out = !pass.spec.is_paused && !self.is_scaling(&pass);
            if is_rolling_out && std::mem::replace(&mut self.deployments[id].rolled_out, fingerprint) != fingerprint {
                self.begin_rollout(id);
            }
            match pass.spec.limits {
                _ if !is_rolling_out => self.scale(&pass),
                Some(_) => self.roll(&mut pass),
                None => self.recreate(&mut pass),
            }
            if pass.spec.is_paused || before.is_complete(&pass.spec, self.store[id].generation) {
                self.trim_history(&mut pass);
            }
        }
        self.update_status(&pass, &before, is_rolling_out);
        self.sample(id, &self.standing(&pass));
    }

    fn standing(&self, pass: &Pass) -> Standing {
        let level = |set: &ReplicaSet| {
            let Counts { active, terminating, ready, available } = set.status;
            Level {
                colour: set.revision.ordinal,
                active,
                terminating,
                ready,
                available,
                requests: set.template.spec.requests,
            }
        };
        Standing {
            revision: pass.new.map_or_else(|| self.next_revision(pass), |new| self.replica_sets[new].revision.number),
            floor: pass.spec.limits.map_or(0, |_| pass.spec.floor()),
            ceiling: pass.spec.ceiling(),
            is_complete: self.deployments[pass.id].status.is_complete(&pass.spec, 0),
            levels: pass.all().map(|set| level(&self.replica_sets[set])).collect(),
        }
    }

    fn total_replicas(&self, pass: &Pass) -> u32 {
        pass.all().map(|set| self.replica_sets[set].replicas).sum()
    }
}
