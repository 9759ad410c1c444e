//! ResourceQuotas: running totals for a namespace, and refusing the write that would pass one.

mod limits;
mod usage;

use serde_json::Value;

use self::usage::{is_in_scope, usage};
use super::Cluster;
use super::server::Behaviour;
use super::store::{Id, Table};
use crate::api::{ApiError, Kind, Quantity, kinds};
use crate::manifest::json::{Json, object, omit_empty};

pub const BEHAVIOUR: Behaviour = Behaviour {
    written: Cluster::quota_written,
    removed: |cluster, id| drop(cluster.quotas.remove(id)),
    render,
    ..Behaviour::STORED
};

/// Every list here is in the order of `spec.hard`.
#[derive(Clone, Default)]
pub struct Quota {
    used: Vec<Quantity>,
    /// What each object adds.
    charges: Table<Vec<Quantity>>,
}

/// What an object would add to a quota.
fn charge(quota: &Value, kind: &Kind, document: &Value, has_ended: bool) -> Vec<Quantity> {
    let counts = is_in_scope(quota, kind, document);
    let amount = |name| counts.then(|| usage(name, kind, document, has_ended)).flatten().unwrap_or_default();
    quota["hard"].entries().map(|(name, _)| amount(name)).collect()
}

impl Cluster {
    fn quota_written(&mut self, id: Id) {
        let object = &self.store[id];
        let used = vec![Quantity::default(); object.spec()["hard"].entries().count()];
        self.quotas.insert(id, Quota { used, ..Quota::default() });
        let namespaced = kinds::ALL.iter().filter(|kind| kind.namespaced);
        let contents: Vec<Id> =
            namespaced.flat_map(|kind| self.store.all(kind, Some(object.name.namespace()))).collect();
        contents.into_iter().for_each(|object| self.charge_to(id, object, true));
    }

    fn quotas_over(&self, kind: &Kind, namespace: &str) -> Vec<Id> {
        if !kind.namespaced || self.quotas.len() == 0 {
            return Vec::new();
        }
        self.store.all(kinds::RESOURCE_QUOTA, Some(namespace)).into_iter().filter(|&id| self.quotas.has(id)).collect()
    }

    /// Brings the quotas of an object's namespace up to date with it.
    pub(super) fn charge_quotas(&mut self, id: Id, is_present: bool) {
        for quota in self.quotas_over(self.store[id].kind, self.store[id].name.namespace()) {
            self.charge_to(quota, id, is_present);
        }
    }

    fn charge_to(&mut self, quota: Id, id: Id, is_present: bool) {
        let (object, has_ended) = (&self.store[id], self.pods.get(id).is_some_and(|pod| pod.phase.is_final()));
        let new = charge(self.store[quota].spec(), object.kind, object.document(), has_ended);
        let new = if is_present && new.iter().any(|amount| amount.milli() != 0) { new } else { Vec::new() };
        let Quota { used, charges } = &mut self.quotas[quota];
        let old = charges.remove(id).unwrap_or_default();
        for (amounts, sign) in [(&*old, -1), (&new, 1)] {
            used.iter_mut().zip(amounts).for_each(|(total, amount)| *total = total.plus(*amount, sign));
        }
        let is_change = !old.iter().map(|amount| amount.milli()).eq(new.iter().map(|amount| amount.milli()));
        if !new.is_empty() {
            charges.insert(id, new);
        }
        if is_change && quota != id {
            self.touch(quota);
        }
    }

    /// `old` is the object that the document replaces.
    pub(super) fn check_quotas(
        &self,
        kind: &Kind,
        namespace: &str,
        name: &str,
        document: &Value,
        old: Option<Id>,
    ) -> Result<(), ApiError> {
        // A pod's use cannot change, and one that has ended must not be charged again.
        let mut quotas = self.quotas_over(kind, namespace).into_iter().filter(|_| old.is_none() || kind != kinds::POD);
        quotas.try_for_each(|id| self.check_quota(id, kind, name, document, old))
    }

    fn check_quota(&self, id: Id, kind: &Kind, name: &str, document: &Value, old: Option<Id>) -> Result<(), ApiError> {
        let (object, quota) = (&self.store[id], &self.quotas[id]);
        let (spec, title) = (object.spec(), object.name.name());
        if kind == kinds::POD && is_in_scope(spec, kind, document) {
            let unstated = usage::unstated(&spec["hard"], &document["spec"]);
            if !unstated.is_empty() {
                return Err(ApiError::forbidden(
                    kind,
                    name,
                    &format!("failed quota: {title}: must specify {unstated}"),
                ));
            }
        }
        let paid = old.and_then(|old| quota.charges.get(old));
        let mut lists: [Vec<String>; 3] = Default::default();
        let asked = spec["hard"].entries().zip(charge(spec, kind, document, false)).enumerate();
        for (place, ((resource, hard), amount)) in asked {
            let (more, used) = (amount.plus(paid.map(|paid| paid[place]).unwrap_or_default(), -1), quota.used[place]);
            if more.milli() > 0 && used.plus(more, 1).milli() > Quantity::of(hard).milli() {
                for (list, amount) in lists.iter_mut().zip([more, used, Quantity::of(hard)]) {
                    list.push(format!("{resource}={amount}"));
                }
            }
        }
        let [requested, used, limited] = lists.map(|list| list.join(","));
        if !requested.is_empty() {
            let why = format!("exceeded quota: {title}, requested: {requested}, used: {used}, limited: {limited}");
            return Err(ApiError::forbidden(kind, name, &why));
        }
        Ok(())
    }
}

fn render(cluster: &Cluster, id: Id, document: &mut Value) {
    let (hard, mut used) = (document.at("spec.hard").clone(), object! {});
    for ((name, _), amount) in hard.entries().zip(&cluster.quotas[id].used) {
        used.put(name, amount.to_string().into());
    }
    document.put("status", object! {"hard": hard, "used": omit_empty(used)});
}
