//! Why a claim has no volume, and why a pod cannot have one that a claim has.

use super::Inquiry;
use crate::api::names;
use crate::cluster::storage::{PROVISIONER, Unbound, claim_names, class_name};
use crate::cluster::store::Id;
use crate::manifest::json::{Json, compact, object};
use crate::words::marked;

impl Inquiry<'_> {
    /// Tells whether the pod's claims are what holds it back.
    pub(super) fn claims_of_pod(&mut self, id: Id) -> bool {
        let cluster = self.cluster;
        let pod = &cluster.pods[id];
        if let Some((volume, holder)) = cluster.rival_for_volume(id).filter(|_| pod.node.is_some() && pod.ip.is_none())
        {
            self.multi_attach(id, volume, holder);
            return true;
        } else if pod.unschedulable.is_none() {
            return false;
        }
        let is_usable = |claim: Id| match cluster.why_unbound(claim) {
            Some(Unbound::NoConsumer) => pod.unschedulable.as_ref().is_some_and(|why| !why.contains("volumes to bind")),
            _ => cluster.volume_of(claim).is_some() && cluster.store[claim].deletion.is_none(),
        };
        let mut claims = claim_names(&pod.spec).map(|name| (name, cluster.claim_named(id, name)));
        match claims.find(|(_, claim)| !claim.is_some_and(is_usable)) {
            Some((name, Some(claim))) => {
                self.say(id, "cannot be scheduled until it can use the claim {}.", &[&name]);
                self.claim(claim);
            }
            Some((name, None)) => {
                self.say(id, "cannot be scheduled: there is no claim named {}.", &[&name]);
                self.advise_template(id, "volumes", "create that PersistentVolumeClaim, or name one that exists.", &[]);
            }
            None => return false,
        }
        true
    }

    fn multi_attach(&mut self, id: Id, volume: Id, holder: Id) {
        let cluster = self.cluster;
        let node = |pod: Id| cluster.pods[pod].node.map_or("", |node| cluster.store[node].name.name());
        self.say(id, "is on {}, and cannot attach its volume there.", &[&node(id)]);
        let template = marked("is ReadWriteOnce, so one node has it at a time, and {} holds it on {}.");
        self.say(volume, template, &[&self.title(holder), &node(holder)]);
        let owner_of = |id: Id| cluster.store.get(id)?.content.controller;
        let deployment = owner_of(id).and_then(owner_of).filter(|&owner| cluster.deployments.has(owner));
        match deployment {
            _ if cluster.store[holder].deletion.is_some() => self.pod(holder),
            Some(deployment)
                if owner_of(holder) != owner_of(id) && owner_of(holder).and_then(owner_of) == Some(deployment) =>
            {
                self.advise(
                    deployment,
                    "spec.strategy.type",
                    "Recreate stops the old pod before it starts the new one.",
                    &[],
                );
            }
            _ => self.advise_template(
                id,
                "volumes",
                "use a ReadWriteMany claim, or a StatefulSet with a claim for each pod.",
                &[],
            ),
        }
    }

    pub(super) fn claim(&mut self, id: Id) {
        let cluster = self.cluster;
        let claim = &cluster.store[id];
        let (class, volume) = (class_name(claim.document()), claim.spec()["volumeName"].text());
        match cluster.why_unbound(id) {
            _ if claim.deletion.is_some() => match cluster.users_of(id).find(|&pod| cluster.pods[pod].node.is_some()) {
                Some(pod) => {
                    self.say(id, "has been deleted, and stays only because {} uses it.", &[&self.title(pod)]);
                    self.advise(pod, "", "kubectl delete {}", &[&self.title(pod)]);
                }
                None => self.say(id, "is being deleted.", &[]),
            },
            Some(Unbound::MissingClass(_)) => {
                self.say(id, "asks for the StorageClass {}, which does not exist.", &[&class]);
                self.offer_class(id, class, "create");
            }
            Some(Unbound::NoProvisioner(name)) => {
                self.say(id, "is of the class {}, whose provisioner {} does not run in this cluster.", &[&class, name]);
                self.offer_class(id, class, "replace --force");
            }
            Some(Unbound::NoVolume) => {
                self.say(id, "names no class, and no PersistentVolume without one has its size and access modes.", &[]);
                self.advise(
                    id,
                    "spec.storageClassName",
                    "create it again with the class standard, or create a volume.",
                    &[],
                );
            }
            Some(Unbound::NamedVolume(_)) => {
                self.say(
                    id,
                    "asks for the volume {}, which is missing, taken, or of another class, size or mode.",
                    &[&volume],
                );
                self.advise(id, "spec.volumeName", "name a volume that is Available and fits.", &[]);
            }
            Some(Unbound::NoConsumer) => {
                let template = marked(
                    "is of the class {}, which binds only once a pod that uses it has a node with a volume to offer.",
                );
                self.say(id, template, &[&class]);
            }
            Some(Unbound::Provisioning(_)) => self.say(id, "is getting a new volume.", &[]),
            None => match cluster.claim_phase(id) {
                "Bound" => self.say(id, "is bound to {}.", &[&volume]),
                "Lost" => self.say(id, "has lost its volume {}, which was deleted.", &[&volume]),
                _ => self.say(id, "has not been seen by its controller yet.", &[]),
            },
        }
    }

    /// `verb` is the kubectl command that takes the class's manifest.
    fn offer_class(&mut self, claim: Id, name: &str, verb: &str) {
        let class = object! {
            "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": object! {"name": name},
            "provisioner": PROVISIONER,
        };
        if names::subdomain(name).is_empty() {
            let advice = marked("give the class this cluster's provisioner: `echo '{}' | kubectl {} -f -`");
            self.advise(claim, "", advice, &[&compact(&class), &verb]);
        }
    }
}
