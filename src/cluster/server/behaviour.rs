//! What the cluster does with each simulated kind. A kind that is not listed here is only stored.

use serde_json::Value;

use crate::api::{ApiError, Kind, kinds};
use crate::cluster::clock::Timer;
use crate::cluster::store::Id;
use crate::cluster::{Cluster, controllers, delays, images, network, nodes, pods, quota, storage};

type Admit = fn(&Cluster, &mut Value, Option<Id>) -> Result<(), ApiError>;

pub struct Behaviour {
    /// The checks and defaults that depend on the cluster. The id is that of the object being updated.
    pub admit: Admit,
    /// The object was created or changed by someone other than its controller, or marked for deletion.
    pub written: fn(&mut Cluster, Id),
    /// The object is about to leave the store.
    pub removed: fn(&mut Cluster, Id),
    /// Adds the status, and any other field that is kept outside the stored document.
    pub render: fn(&Cluster, Id, &mut Value),
    pub reconcile: fn(&mut Cluster, Id),
}

impl Behaviour {
    pub const STORED: Behaviour = Behaviour {
        admit: |_, _, _| Ok(()),
        written: |_, _| (),
        removed: |_, _| (),
        render: |_, _, _| (),
        reconcile: |_, _| (),
    };

    pub fn of(kind: &Kind) -> &'static Behaviour {
        let known = [
            (kinds::POD, &pods::BEHAVIOUR),
            (kinds::REPLICA_SET, &controllers::REPLICA_SET),
            (kinds::DEPLOYMENT, &controllers::DEPLOYMENT),
            (kinds::ENDPOINT_SLICE, &network::ENDPOINT_SLICE),
            (kinds::ENDPOINTS, &network::ENDPOINTS),
            (kinds::SERVICE, &network::SERVICE),
            (kinds::INGRESS, &network::ROUTE),
            (kinds::HTTP_ROUTE, &network::ROUTE),
            (kinds::GATEWAY, &network::GATEWAY),
            (kinds::NODE, &nodes::BEHAVIOUR),
            (kinds::POD_DISRUPTION_BUDGET, &controllers::BUDGET),
            (kinds::HORIZONTAL_POD_AUTOSCALER, &crate::cluster::autoscaler::BEHAVIOUR),
            (kinds::PRIORITY_CLASS, &pods::PRIORITY_CLASS),
            (kinds::NAMESPACE, &controllers::NAMESPACE),
            (kinds::CONFIG_MAP, &controllers::CONFIGURATION),
            (kinds::SECRET, &controllers::CONFIGURATION),
            (kinds::SERVICE_ACCOUNT, &controllers::SERVICE_ACCOUNT),
            (kinds::STATEFUL_SET, &controllers::STATEFUL_SET),
            (kinds::DAEMON_SET, &controllers::DAEMON_SET),
            (kinds::JOB, &controllers::JOB),
            (kinds::CRON_JOB, &controllers::CRON_JOB),
            (kinds::PERSISTENT_VOLUME_CLAIM, &storage::CLAIM),
            (kinds::PERSISTENT_VOLUME, &storage::VOLUME),
            (kinds::STORAGE_CLASS, &storage::CLASS),
            (kinds::RESOURCE_QUOTA, &quota::BEHAVIOUR),
            (kinds::IMAGE_PROFILE, &images::BEHAVIOUR),
        ];
        known.iter().find(|entry| entry.0 == kind).map_or(&Behaviour::STORED, |entry| entry.1)
    }
}

impl Cluster {
    /// Has the object's controller look at it soon. Wakes that come before it does so count as one.
    pub(in crate::cluster) fn wake(&mut self, id: Id) {
        if !self.queued.has(0, id) {
            self.queued.insert(0, id);
            self.clock.after(delays::CONTROLLER, Timer::Reconcile(id));
        }
    }

    pub(in crate::cluster) fn reconcile(&mut self, id: Id) {
        self.queued.remove(0, id);
        if let Some(object) = self.store.get(id) {
            (Behaviour::of(object.kind).reconcile)(self, id);
        }
    }
}
