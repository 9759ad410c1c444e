//! Renaming resources, and the references to them.

use super::Resource;
use super::transform::pod_spec_path;
use crate::commands::kubectl::create::hashed_name;
use crate::commands::kubectl::prelude::*;
use crate::manifest::json::for_each;

/// A kind, and where a pod's spec names one.
const IN_PODS: &str = "ConfigMap volumes.configMap.name volumes.projected.sources.configMap.name \
    containers|initContainers.env.valueFrom.configMapKeyRef.name containers|initContainers.envFrom.configMapRef.name
Secret volumes.secret.secretName volumes.projected.sources.secret.name imagePullSecrets.name \
    containers|initContainers.env.valueFrom.secretKeyRef.name containers|initContainers.envFrom.secretRef.name
PersistentVolumeClaim volumes.persistentVolumeClaim.claimName
ServiceAccount serviceAccountName
PriorityClass priorityClassName";

/// A kind, and where other documents name one.
const ELSEWHERE: &str =
    "Service spec.serviceName spec.defaultBackend.service.name spec.rules.http.paths.backend.service.name
Secret spec.tls.secretName imagePullSecrets.name
PersistentVolume spec.volumeName
StorageClass spec.storageClassName spec.volumeClaimTemplates.spec.storageClassName";

pub fn add_hashes(resources: &mut [Resource]) {
    rename(resources, &|resource| resource.needs_hash.then(|| hashed_name(&resource.document, "")));
}

/// Renames those for which `new_name` gives one.
pub fn rename(resources: &mut [Resource], new_name: &dyn Fn(&Resource) -> Option<String>) {
    // By kind, the new name for each earlier one.
    let mut renamed = Value::Null;
    for resource in resources.iter_mut() {
        if let Some(name) = new_name(resource) {
            resource.earlier_names.push(resource.name().to_owned());
            *resource.document.slot("metadata.name") = name.into();
        }
        for earlier in &resource.earlier_names {
            renamed.slot(resource.document["kind"].text()).put(earlier, resource.name().into());
        }
    }
    let follow = |kind: &str, name: &mut Value| {
        if let Some(new) = renamed[kind].get(name.text()) {
            name.clone_from(new);
        }
    };
    for Resource { document, .. } in resources {
        for (table, prefix) in [(IN_PODS, format!("{}.", pod_spec_path(document))), (ELSEWHERE, String::new())] {
            for (kind, paths) in table.lines().filter_map(|line| line.split_once(' ')) {
                paths
                    .split(' ')
                    .for_each(|path| for_each(document, &format!("{prefix}{path}"), &|name| follow(kind, name)));
            }
        }
        for path in ["spec.scaleTargetRef", "roleRef|subjects"] {
            for_each(document, path, &|reference| {
                let kind = reference["kind"].text().to_owned();
                for_each(reference, "name", &|name| follow(&kind, name));
            });
        }
    }
}
