//! Namespaces: what each one starts with, and emptying one that is deleted.

use serde_json::Value;

use crate::api::kinds;
use crate::cluster::clock::Timer;
use crate::cluster::server::Behaviour;
use crate::cluster::store::Id;
use crate::cluster::{Cascade, Cluster, delays};
use crate::manifest::json::{Json, object};

pub const BEHAVIOUR: Behaviour =
    Behaviour { written: Cluster::namespace_written, render, reconcile: Cluster::sync_namespace, ..Behaviour::STORED };

/// For ConfigMaps, Secrets and ServiceAccounts.
pub const CONFIGURATION: Behaviour =
    Behaviour { written: Cluster::refresh_mounts_of, removed: Cluster::furnishing_removed, ..Behaviour::STORED };

pub const SERVICE_ACCOUNT: Behaviour = Behaviour { written: Cluster::account_written, ..CONFIGURATION };

impl Cluster {
    fn account_written(&mut self, id: Id) {
        if self.store[id].created < self.now() || self.store[id].document().get("imagePullSecrets").is_some() {
            self.refresh_templates_soon(id);
        }
    }

    fn namespace_written(&mut self, id: Id) {
        if self.store[id].deletion.is_some() {
            self.clock.after(delays::NAMESPACE_SWEEP, Timer::Revisit(id));
        } else {
            self.furnish_namespace(id);
        }
    }

    fn furnish_namespace(&mut self, id: Id) {
        let namespace = self.store[id].name.clone();
        let certificate = object! {"ca.crt": "Certificates are not simulated.\n"};
        for (kind, name, data) in
            [(kinds::SERVICE_ACCOUNT, "default", Value::Null), (kinds::CONFIG_MAP, "kube-root-ca.crt", certificate)]
        {
            if self.store.find(kind, namespace.name(), name).is_none() {
                let document =
                    object! {"apiVersion": "v1", "kind": kind.kind, "metadata": object! {"name": name}, "data": data};
                self.install_document(document, namespace.name());
            }
        }
    }

    /// The namespace puts back what every namespace must have.
    fn furnishing_removed(&mut self, id: Id) {
        let namespace = self.store.find(kinds::NAMESPACE, "", self.store[id].name.namespace());
        if let Some(namespace) = namespace.filter(|&namespace| self.store[namespace].deletion.is_none()) {
            self.wake(namespace);
        }
    }

    fn sync_namespace(&mut self, id: Id) {
        if self.store[id].deletion.is_none() {
            return self.furnish_namespace(id);
        }
        let name = self.store[id].name.clone();
        let contents = |cluster: &Cluster| -> Vec<Id> {
            let namespaced = kinds::ALL.iter().filter(|kind| kind.namespaced);
            namespaced.flat_map(|kind| cluster.store.all(kind, Some(name.name()))).collect()
        };
        for object in contents(self) {
            if self.store.get(object).is_some() {
                self.delete_object(object, Cascade::Background, None);
            }
        }
        if contents(self).is_empty() && self.store[id].finalizers().is_empty() {
            self.remove(id);
        } else {
            self.clock.after(delays::NAMESPACE_SWEEP, Timer::Revisit(id));
        }
    }
}

fn render(cluster: &Cluster, id: Id, document: &mut Value) {
    let object = &cluster.store[id];
    document.slot("metadata.labels").put("kubernetes.io/metadata.name", object.name.name().into());
    document.unset("metadata.deletionGracePeriodSeconds");
    document.put("spec", object! {"finalizers": vec!["kubernetes"]});
    document.put("status", object! {"phase": if object.deletion.is_some() { "Terminating" } else { "Active" }});
}
