//! Claims: finding each a volume, or saying why there is none.

use std::rc::Rc;

use serde_json::Value;

use super::{PROVISIONER, class_name, protect};
use crate::api::{ApiError, Quantity, Selector, kinds};
use crate::cluster::clock::Timer;
use crate::cluster::controllers::Move;
use crate::cluster::events::{Note, Repeat};
use crate::cluster::server::Behaviour;
use crate::cluster::store::Id;
use crate::cluster::{Cluster, delays};
use crate::manifest::json::{Json, object};
use crate::manifest::time::Time;

pub const BEHAVIOUR: Behaviour = Behaviour {
    admit,
    written: Cluster::wake,
    removed: Cluster::claim_removed,
    render,
    reconcile: Cluster::sync_claim,
};

const PROTECTION: &str = "kubernetes.io/pvc-protection";
const BOUND: &str = "pv.kubernetes.io/bind-completed";
/// Marks the side of a binding that did not ask for the other by name.
const CHOSEN: &str = "pv.kubernetes.io/bound-by-controller";
pub const SIZE: &str = "spec.resources.requests.storage";

/// Why a claim has no volume.
#[derive(Clone, PartialEq)]
pub enum Unbound {
    /// It names no class, and no volume fits.
    NoVolume,
    /// The volume that it names is missing, or else taken or unfit, as the event says.
    NamedVolume(Option<Note>),
    MissingClass(Rc<str>),
    /// Its class binds only once a pod is scheduled.
    NoConsumer,
    /// Its class names a provisioner that is not installed.
    NoProvisioner(Rc<str>),
    /// The volume will be there at this time.
    Provisioning(Time),
}

impl Unbound {
    fn note(&self) -> Option<Note> {
        let external = "Waiting for a volume to be created either by the external provisioner '{}' or manually by the \
            system administrator. If volume creation is delayed, please verify that the provisioner is running and \
            correctly registered.";
        Some(match self {
            Unbound::NoVolume => {
                let message = "no persistent volumes available for this claim and no storage class is set";
                Note::normal("FailedBinding", message, "".into())
            }
            Unbound::NamedVolume(note) => note.clone()?,
            Unbound::MissingClass(class) => {
                Note::warning("ProvisioningFailed", "storageclass.storage.k8s.io \"{}\" not found", class.clone())
            }
            Unbound::NoConsumer => Note::normal(
                "WaitForFirstConsumer",
                "waiting for first consumer to be created before binding",
                "".into(),
            ),
            Unbound::NoProvisioner(name) if name.starts_with("kubernetes.io/") => {
                Note::warning("ProvisioningFailed", "no volume plugin matched name: {}", name.clone())
            }
            Unbound::NoProvisioner(name) => Note::normal("ExternalProvisioning", external, name.clone()),
            Unbound::Provisioning(_) => Note::normal("ExternalProvisioning", external, PROVISIONER.into()),
        })
    }
}

fn admit(cluster: &Cluster, claim: &mut Value, old: Option<Id>) -> Result<(), ApiError> {
    let kind = kinds::PERSISTENT_VOLUME_CLAIM;
    let [namespace, name] = ["namespace", "name"].map(|field| claim["metadata"][field].text().to_owned());
    let size = |claim: &Value| Quantity::of(claim.at(SIZE)).milli();
    match old {
        None => {
            protect(claim, PROTECTION);
            if let Some(class) = cluster.default_storage_class().filter(|_| wants_default_class(claim)) {
                *claim.slot("spec.storageClassName") = class.into();
            }
        }
        Some(old) if size(claim) <= size(cluster.store[old].document()) => return Ok(()),
        Some(_) if cluster.class_of(claim).is_some_and(|class| class["allowVolumeExpansion"].is_true()) => {}
        Some(_) => {
            let why = "only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc \
                must support resize";
            return Err(ApiError::forbidden(kind, &name, why));
        }
    }
    cluster.check_limits(kind, &namespace, &name, &claim["spec"])
}

/// An empty class name asks for a volume of no class; only an absent one asks for the default.
fn wants_default_class(claim: &Value) -> bool {
    claim.at("spec.storageClassName").is_null() && class_name(claim).is_empty()
}

/// Why a volume does not suit a claim, in the controller's words.
fn mismatch(claim: &Value, volume: &Value) -> Option<&'static str> {
    let (wanted, offered) = (&claim["spec"], &volume["spec"]);
    let has_mode = |mode: &Value| offered["accessModes"].items().contains(mode);
    if Quantity::of(offered.at("capacity.storage")).milli() < Quantity::of(claim.at(SIZE)).milli() {
        Some("requested PV is too small")
    } else if offered["claimRef"].is_null() && class_name(claim) != class_name(volume) {
        Some("storageClassName does not match")
    } else if offered["volumeMode"] != wanted["volumeMode"] {
        Some("incompatible volumeMode")
    } else {
        (!wanted["accessModes"].items().iter().all(has_mode)).then_some("incompatible accessMode")
    }
}

impl Cluster {
    /// The volume that a claim is bound to.
    pub(in crate::cluster) fn volume_of(&self, claim: Id) -> Option<Id> {
        self.store[claim].annotation(BOUND)?;
        self.store.find(kinds::PERSISTENT_VOLUME, "", self.store[claim].spec()["volumeName"].text())
    }

    pub(in crate::cluster) fn claim_phase(&self, claim: Id) -> &'static str {
        match self.volume_of(claim) {
            Some(_) => "Bound",
            None if self.store[claim].annotation(BOUND).is_some() => "Lost",
            None => "Pending",
        }
    }

    pub(in crate::cluster) fn why_unbound(&self, claim: Id) -> Option<&Unbound> {
        self.storage.causes.get(claim)
    }

    fn sync_claim(&mut self, id: Id) {
        let is_unused = self.users_of(id).next().is_none();
        if self.storage.unused.has(0, id) != is_unused {
            self.storage.unused.set(0, id, is_unused);
            self.changes += 1;
        }
        let claim = &self.store[id];
        if claim.deletion.is_some() {
            let is_used = self.users_of(id).any(|pod| self.pods[pod].node.is_some());
            if !is_used && claim.finalizers().contains(&PROTECTION.into()) {
                self.edit_list(id, "finalizers", None, &|other| other == PROTECTION);
            }
        } else if let Some(volume) = self.volume_of(id) {
            self.grow_volume(volume, id);
        } else if claim.annotation(BOUND).is_none() {
            if let Some(class) =
                self.default_storage_class().filter(|_| wants_default_class(claim.document())).map(Value::from)
            {
                self.edit(id, &|claim| *claim.slot("spec.storageClassName") = class.clone());
            }
            let cause = self.seek_volume(id).err();
            self.note_unbound(id, cause);
        }
    }

    fn seek_volume(&mut self, id: Id) -> Result<(), Unbound> {
        let claim = self.store[id].document();
        let waits_for_pod = self.waits_for_consumer(id);
        let reserved_only = |volume: Id| !waits_for_pod || !self.store[volume].spec()["claimRef"].is_null();
        if let Some(volume) = self.best_volume(id, &reserved_only) {
            self.bind_claim(id, volume, false);
            return Ok(());
        }
        let provisioner = match (self.class_of(claim), class_name(claim)) {
            _ if !claim.at("spec.volumeName").is_null() => {
                return Err(Unbound::NamedVolume(self.named_volume_fault(claim)));
            }
            _ if waits_for_pod => return Err(Unbound::NoConsumer),
            (Some(class), _) => class["provisioner"].text(),
            (None, "") => return Err(Unbound::NoVolume),
            (None, name) => return Err(Unbound::MissingClass(name.into())),
        };
        match self.why_unbound(id) {
            _ if provisioner != PROVISIONER => Err(Unbound::NoProvisioner(provisioner.into())),
            Some(&Unbound::Provisioning(time)) if self.now() < time => Err(Unbound::Provisioning(time)),
            Some(Unbound::Provisioning(_)) => {
                self.provision(id);
                Ok(())
            }
            _ => {
                self.clock.after(delays::PROVISIONING, Timer::Revisit(id));
                Err(Unbound::Provisioning(self.now() + delays::PROVISIONING))
            }
        }
    }

    fn named_volume_fault(&self, claim: &Value) -> Option<Note> {
        let name = claim.at("spec.volumeName").text();
        let volume = self.store[self.store.find(kinds::PERSISTENT_VOLUME, "", name)?].document();
        if !volume.at("spec.claimRef").is_null() {
            return Some(Note::warning(
                "FailedBinding",
                "volume \"{}\" already bound to a different claim.",
                name.into(),
            ));
        }
        let detail = format!("\"{name}\": {}", mismatch(claim, volume)?);
        Some(Note::warning("VolumeMismatch", "Cannot bind to requested volume {}", detail.into()))
    }

    pub(super) fn waits_for_consumer(&self, id: Id) -> bool {
        let claim = self.store[id].document();
        claim.at("spec.volumeName").is_null()
            && self.class_of(claim).is_some_and(|class| class["volumeBindingMode"] == "WaitForFirstConsumer")
    }

    /// The volume that is reserved for the claim, or else the smallest that fits it.
    pub(super) fn best_volume(&self, id: Id, is_allowed: &dyn Fn(Id) -> bool) -> Option<Id> {
        let (name, claim) = (&self.store[id].name, self.store[id].document());
        let (wanted, selector) = (&claim["spec"], Selector::from_label_selector(claim.at("spec.selector")));
        let offers = self.storage.available.get(0).filter(|&volume| is_allowed(volume)).filter_map(|volume| {
            let (object, offered) = (&self.store[volume], self.store[volume].spec());
            let (size, holder) = (Quantity::of(offered.at("capacity.storage")).milli(), &offered["claimRef"]);
            let is_meant = match holder.is_null() {
                true => selector.matches(&object.content.labels),
                false => holder["name"] == name.name() && holder["namespace"] == name.namespace(),
            };
            let fits = mismatch(claim, object.document()).is_none()
                && wanted["volumeName"].as_str().is_none_or(|named| named == object.name.name());
            (is_meant && fits).then_some((holder.is_null(), size, volume))
        });
        offers.min().map(|offer| offer.2)
    }

    pub(super) fn bind_claim(&mut self, id: Id, volume: Id, is_new: bool) {
        let (name, volume_name) = (self.store[id].name.clone(), self.store[volume].name.clone());
        let reference = object! {
            "apiVersion": "v1", "kind": "PersistentVolumeClaim", "name": name.name(), "namespace": name.namespace(),
            "uid": self.store.uid(id),
        };
        self.edit(volume, &|volume| {
            if std::mem::replace(volume.slot("spec.claimRef"), reference.clone()).is_null() {
                volume.slot("metadata.annotations").put(CHOSEN, "yes".into());
            }
        });
        self.edit(id, &|claim| {
            let was_named = std::mem::replace(claim.slot("spec.volumeName"), volume_name.name().into()).is_string();
            let annotations = claim.slot("metadata.annotations");
            annotations.put(BOUND, "yes".into());
            annotations.put(CHOSEN, (!was_named).then_some("yes").into());
        });
        self.note_unbound(id, None);
        self.explain_move(volume, id, Move::Bound { volume: volume_name, is_new });
        self.retry_users(id);
    }

    /// The controller repeats its complaint each time that it looks at every claim.
    fn note_unbound(&mut self, id: Id, cause: Option<Unbound>) {
        if self.why_unbound(id) == cause.as_ref() {
            return;
        }
        self.stop_repeat(id, 0);
        self.storage.causes.remove(id);
        self.storage.pending.set(0, id, cause.is_some());
        let Some(cause) = cause else { return };
        if let Some(note) = cause.note() {
            if note.reason == "ExternalProvisioning" {
                self.annotate(id, "volume.beta.kubernetes.io/storage-provisioner", &note.detail);
                self.annotate(id, "volume.kubernetes.io/storage-provisioner", &note.detail);
            }
            let period = delays::VOLUME_RESYNC;
            self.record(id, note.clone());
            self.start_repeat(id, Repeat { key: 0, note: note.into(), next: self.now() + period, period });
        }
        self.storage.causes.insert(id, cause);
        self.retry_users(id);
    }

    fn claim_removed(&mut self, id: Id) {
        self.storage.unused.remove(0, id);
        self.note_unbound(id, None);
        if let Some(volume) = self.volume_of(id) {
            self.wake(volume);
        }
        self.retry_users(id);
        self.users_of(id).collect::<Vec<_>>().into_iter().for_each(|pod| self.restore_claims_soon(pod));
    }
}

fn render(cluster: &Cluster, id: Id, document: &mut Value) {
    let volume = cluster.volume_of(id).map_or(&Value::Null, |volume| cluster.store[volume].spec());
    let status = object! {
        "phase": cluster.claim_phase(id), "accessModes": volume["accessModes"].clone(),
        "capacity": volume["capacity"].clone(),
    };
    document.put("status", status);
}
