//! imagePullSecrets. A private registry takes any credentials that are meant for it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::Value;

use crate::api::kinds;
use crate::cluster::Cluster;
use crate::cluster::events::Note;
use crate::cluster::images::{Profile, PullError};
use crate::cluster::store::Id;
use crate::manifest::json::Json;

impl Cluster {
    /// Each name, with its Secret if that exists.
    fn pull_secrets(&self, pod: Id) -> impl Iterator<Item = (&str, Option<Id>)> {
        let names = self.pods[pod].spec.written["imagePullSecrets"].items().iter().map(|secret| secret["name"].text());
        names.map(move |name| (name, self.store.find(kinds::SECRET, self.store[pod].name.namespace(), name)))
    }

    pub(super) fn warn_of_missing_pull_secrets(&mut self, pod: Id) {
        let missing: Vec<&str> =
            self.pull_secrets(pod).filter(|secret| secret.1.is_none()).map(|secret| secret.0).collect();
        if !missing.is_empty() {
            let template =
                "Unable to retrieve some image pull secrets ({}); attempting to pull the image may not succeed.";
            self.record(pod, Note::warning("FailedToRetrieveImagePullSecret", template, missing.join(", ").into()));
        }
    }

    /// What the registry answers this pod.
    pub(super) fn pull_refusal(&self, pod: Id, profile: &Profile) -> Option<PullError> {
        let registry = profile.reference.repository.split('/').next().unwrap_or_default();
        let opens = |secret: Id| {
            let encoded = self.store[secret].document()["data"][".dockerconfigjson"].text();
            let config: Value = serde_json::from_slice(&BASE64.decode(encoded).unwrap_or_default()).unwrap_or_default();
            config["auths"].entries().any(|(server, _)| host_of(server) == registry)
        };
        let has_credentials = || self.pull_secrets(pod).filter_map(|secret| secret.1).any(opens);
        self.images
            .registry
            .pull_error(profile)
            .filter(|error| !(matches!(error, PullError::Unauthorized) && has_credentials()))
    }
}

fn host_of(server: &str) -> &str {
    let host = server.rsplit("://").next().and_then(|rest| rest.split('/').next()).unwrap_or_default();
    if host == "index.docker.io" { "docker.io" } else { host }
}
