//! What the server adds to a pod's spec.

use serde_json::Value;

use crate::api::rules::{fill, fill_each, for_each};
use crate::manifest::json::{Json, object};

const CONTAINERS: &str = "containers|initContainers";

const SPEC_DEFAULTS: &str = "dnsPolicy=ClusterFirst restartPolicy=Always schedulerName=default-scheduler \
    securityContext={} terminationGracePeriodSeconds=30";

const CONTAINER_DEFAULTS: &str = "ports protocol=TCP
    env.valueFrom.fieldRef apiVersion=v1
    livenessProbe|readinessProbe|startupProbe timeoutSeconds=1 periodSeconds=10 successThreshold=1 failureThreshold=3
    livenessProbe|readinessProbe|startupProbe.httpGet path=/ scheme=HTTP
    lifecycle.postStart|preStop.httpGet path=/ scheme=HTTP";

const VOLUME_DEFAULTS: &str = "configMap|secret|downwardAPI|projected defaultMode=420
    hostPath type=
    projected sources=null
    downwardAPI.items.fieldRef apiVersion=v1
    projected.sources.downwardAPI.items.fieldRef apiVersion=v1
    projected.sources.serviceAccountToken expirationSeconds=3600
    ephemeral.volumeClaimTemplate.spec volumeMode=Filesystem";

/// The defaults of pods and templates alike.
pub fn default_spec(spec: &mut Value) {
    fill(spec, SPEC_DEFAULTS);
    if let Some(account) = spec.get("serviceAccountName").or(spec.get("serviceAccount")).cloned() {
        spec.put("serviceAccount", account.clone());
        spec.put("serviceAccountName", account);
    }
    for_each(spec, CONTAINERS, &|container| {
        // The server finds no tag in a name that it cannot parse.
        let image = container["image"].text();
        let is_part = |part: &str| part.starts_with(char::is_alphanumeric) && part.ends_with(char::is_alphanumeric);
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "._-/:@".contains(c);
        let is_latest = means_latest(image) && image.chars().all(is_plain) && image.split('/').all(is_part);
        fill(container, if is_latest { "imagePullPolicy=Always" } else { "imagePullPolicy=IfNotPresent" });
        fill(container, "terminationMessagePath=/dev/termination-log terminationMessagePolicy=File");
        fill_each(container, CONTAINER_DEFAULTS);
    });
    // Until restart rules are enabled, a container's own policy only marks an init container as a sidecar.
    for_each(spec, "containers", &|container| container.put("restartPolicy", Value::Null));
    for_each(spec, "initContainers", &|container| {
        if container["restartPolicy"] != "Always" {
            container.put("restartPolicy", Value::Null);
        }
    });
    for_each(spec, "volumes", &|volume| {
        if volume.entries().all(|(key, _)| key == "name") {
            fill(volume, "emptyDir={}");
        }
        fill_each(volume, VOLUME_DEFAULTS);
    });
}

/// Whether an image's tag is `latest`, written or implied.
pub fn means_latest(image: &str) -> bool {
    let (name, has_digest) = image.split_once('@').map_or((image, false), |(name, _)| (name, true));
    let tag = name.rsplit('/').next().and_then(|last| last.split_once(':')).map(|(_, tag)| tag);
    tag == Some("latest") || (tag.is_none() && !has_digest)
}

/// The defaults that a pod's spec gets and a template's does not.
pub fn default_pod(spec: &mut Value) {
    fill(spec, "enableServiceLinks=true");
    if spec["terminationGracePeriodSeconds"].int() < 0 {
        spec.put("terminationGracePeriodSeconds", 1.into());
    }
    let uses_host_network = spec["hostNetwork"].is_true();
    for_each(spec, CONTAINERS, &|container| {
        for (resource, limit) in container.at("resources.limits").clone().entries() {
            if container.at("resources.requests").get(resource).is_none() {
                container.slot("resources.requests").put(resource, limit.clone());
            }
        }
        for_each(container, "ports", &|port| {
            if uses_host_network && port["hostPort"].is_null() {
                port.put("hostPort", port["containerPort"].clone());
            }
        });
    });
}

/// Every pod outlasts its node's trouble by five minutes, unless it says otherwise.
pub fn add_default_tolerations(spec: &mut Value) {
    for key in ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"] {
        let covers = |toleration: &Value| {
            ["", key].contains(&toleration["key"].text()) && ["", "NoExecute"].contains(&toleration["effect"].text())
        };
        if !spec["tolerations"].items().iter().any(covers) {
            let toleration =
                object! {"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300};
            spec.put("tolerations", [spec["tolerations"].items(), &[toleration]].concat().into());
        }
    }
}

/// An update need not repeat what admission gave the pod.
pub fn keep_admitted(spec: &mut Value, old: &Value) {
    add_default_tolerations(spec);
    for key in ["priority", "preemptionPolicy"] {
        if spec[key].is_null() {
            spec.put(key, old[key].clone());
        }
    }
}
