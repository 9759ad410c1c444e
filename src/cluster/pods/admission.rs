//! What the API server's admission plug-ins add to a pod, and when they refuse one.

use serde_json::Value;

use crate::api::{ApiError, Kind, add_default_tolerations, kinds};
use crate::cluster::Cluster;
use crate::cluster::chance;
use crate::cluster::store::Id;
use crate::manifest::json::{Json, for_each, object, omit_empty};

pub const MAX_PODS: u32 = 250_000;
/// Of one StatefulSet or Job, whose pods each have a document of their own and so take six times the memory.
const MAX_MEMBERS: u32 = 30_000;
/// How the name of the volume with the service account's token begins.
pub const TOKEN_VOLUME: &str = "kube-api-access-";
const TOKEN_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

pub fn admit(cluster: &Cluster, document: &mut Value, old: Option<Id>) -> Result<(), ApiError> {
    if old.is_none() {
        let [namespace, name] = ["namespace", "name"].map(|field| document["metadata"][field].text().to_owned());
        if let Some(filled) = cluster.with_default_resources(&namespace, &name, document)? {
            *document = filled;
        }
        let spec = document.slot("spec");
        add_cluster_defaults(spec);
        cluster.add_priority(spec).map_err(|why| ApiError::forbidden(kinds::POD, &name, &why))?;
        cluster.add_pull_secrets(&namespace, spec);
        add_token_volume(spec, &name);
        cluster.check_new_pod(&namespace, &name, spec)?;
        cluster.check_limits(kinds::POD, &namespace, &name, spec)?;
    }
    Ok(())
}

pub fn refuse_too_many(kind: &Kind, document: &Value) -> Result<(), ApiError> {
    let (replicas, name) = (document.at("spec.replicas").int(), document.at("metadata.name").text());
    if kind == kinds::STATEFUL_SET {
        return refuse_too_many_members(kind, name, replicas);
    }
    if replicas <= MAX_PODS.into() { Ok(()) } else { Err(too_many(kind, name)) }
}

fn refuse_too_many_members(kind: &Kind, name: &str, pods: i64) -> Result<(), ApiError> {
    if pods <= MAX_MEMBERS.into() {
        return Ok(());
    }
    let why = format!("Rollout Lab holds at most {MAX_MEMBERS} pods of one StatefulSet or Job");
    Err(ApiError::forbidden(kind, name, &why))
}

fn too_many(kind: &Kind, name: &str) -> ApiError {
    ApiError::forbidden(kind, name, &format!("Rollout Lab holds at most {MAX_PODS} pods"))
}

impl Cluster {
    /// Finished pods count too, since they stay.
    pub(in crate::cluster) fn check_new_member(&self, owner: Id, prefix: &str) -> Result<(), ApiError> {
        let members: u32 = self.rosters[owner].tallies.iter().map(|tally| tally.1).sum();
        refuse_too_many_members(kinds::POD, prefix, i64::from(members) + 1)
    }

    /// A pod that names no pull secrets gets those of its service account.
    pub(super) fn add_pull_secrets(&self, namespace: &str, spec: &mut Value) {
        let account = self.store.find(kinds::SERVICE_ACCOUNT, namespace, spec["serviceAccountName"].text());
        if let Some(account) = account.filter(|_| spec["imagePullSecrets"].is_null()) {
            spec.put("imagePullSecrets", self.store[account].document()["imagePullSecrets"].clone());
        }
    }

    pub(super) fn check_new_pod(&self, namespace: &str, name: &str, spec: &Value) -> Result<(), ApiError> {
        if self.pods.len() >= MAX_PODS as usize {
            return Err(too_many(kinds::POD, name));
        }
        self.named_class(spec).map_err(|why| ApiError::forbidden(kinds::POD, name, &why))?;
        if let Some(class) = spec["runtimeClassName"].as_str()
            && self.store.find(kinds::RUNTIME_CLASS, "", class).is_none()
        {
            return Err(ApiError::forbidden(
                kinds::POD,
                name,
                &format!("pod rejected: RuntimeClass \"{class}\" not found"),
            ));
        }
        let account = spec["serviceAccountName"].text();
        if account == "default" || self.store.find(kinds::SERVICE_ACCOUNT, namespace, account).is_some() {
            return Ok(());
        }
        let why =
            format!("error looking up service account {namespace}/{account}: serviceaccount \"{account}\" not found");
        Err(ApiError::forbidden(kinds::POD, name, &why))
    }
}

pub fn add_cluster_defaults(spec: &mut Value) {
    for field in ["serviceAccount", "serviceAccountName"] {
        if spec[field].is_null() {
            spec.put(field, "default".into());
        }
    }
    add_default_tolerations(spec);
}

/// Takes out what admission and the scheduler usually add.
pub fn without_admitted(spec: &mut Value) {
    let drop_items = |holder: &mut Value, field: &str, is_added: &dyn Fn(&Value) -> bool| {
        holder.put(field, omit_empty(holder[field].items().iter().filter(|item| !is_added(item)).cloned().collect()));
    };
    let is_token = |item: &Value| item["name"].text().starts_with(TOKEN_VOLUME);
    let mut usual = object! {"nodeName": spec["nodeName"].clone(), "priority": spec["priority"].clone()};
    usual.put("preemptionPolicy", spec["preemptionPolicy"].clone());
    add_cluster_defaults(&mut usual);
    drop_items(spec, "tolerations", &|toleration| usual["tolerations"].items().contains(toleration));
    drop_items(spec, "volumes", &is_token);
    for_each(spec, "containers|initContainers", &|container| drop_items(container, "volumeMounts", &is_token));
    for (field, value) in usual.entries() {
        if spec[field] == *value {
            spec.put(field, Value::Null);
        }
    }
}

/// Its name differs from pod to pod, so the pods of a template get it only when they are shown.
pub fn add_token_volume(spec: &mut Value, pod_name: &str) {
    let has_token = spec["volumes"].items().iter().any(|volume| volume["name"].text().starts_with(TOKEN_VOLUME));
    if has_token || spec["automountServiceAccountToken"] == false {
        return;
    }
    let name = format!("{TOKEN_VOLUME}{}", chance::name_suffix(chance::hash(&[pod_name]), 0));
    for list in ["initContainers", "containers"] {
        for container in spec.get_mut(list).map(Json::items_mut).unwrap_or_default() {
            if container["volumeMounts"].items().iter().all(|mount| mount["mountPath"] != TOKEN_PATH) {
                append(
                    container,
                    "volumeMounts",
                    object! {"name": name.as_str(), "mountPath": TOKEN_PATH, "readOnly": true},
                );
            }
        }
    }
    let namespace =
        object! {"path": "namespace", "fieldRef": object! {"apiVersion": "v1", "fieldPath": "metadata.namespace"}};
    let sources = vec![
        object! {"serviceAccountToken": object! {"expirationSeconds": 3607, "path": "token"}},
        object! {"configMap": object! {"name": "kube-root-ca.crt", "items": vec![object! {"key": "ca.crt", "path": "ca.crt"}]}},
        object! {"downwardAPI": object! {"items": vec![namespace]}},
    ];
    append(spec, "volumes", object! {"name": name, "projected": object! {"defaultMode": 420, "sources": sources}});
}

fn append(holder: &mut Value, field: &str, item: Value) {
    match holder.slot(field) {
        Value::Array(items) => items.push(item),
        empty => *empty = vec![item].into(),
    }
}
