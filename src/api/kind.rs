//! A kind of object, and the ways that people and documents name it.

use serde_json::Value;

use super::kinds;
use crate::manifest::json::Json;

pub struct Kind {
    pub kind: &'static str,
    /// Empty for the core group.
    pub group: &'static str,
    pub version: &'static str,
    pub plural: &'static str,
    pub short_names: &'static [&'static str],
    pub namespaced: bool,
    /// Listed by `kubectl get all`.
    pub in_all: bool,
    /// The cluster acts on it. Other kinds are only stored.
    pub simulated: bool,
    pub(super) position: u8,
}

impl PartialEq for Kind {
    fn eq(&self, other: &Kind) -> bool {
        self.position == other.position
    }
}

impl Eq for Kind {}

impl Kind {
    /// Its place in `kinds::ALL`.
    pub fn index(&self) -> usize {
        usize::from(self.position)
    }

    /// Any spelling that kubectl takes: `deploy`, `Deployment`, `deployments.apps`, `deployments.v1.apps`.
    pub fn named(text: &str) -> Option<&'static Kind> {
        let text = text.to_ascii_lowercase();
        let (name, qualifier) = text.split_once('.').unwrap_or((&text, ""));
        kinds::ALL.iter().find(|kind| {
            let versioned_group =
                qualifier.split_once('.').filter(|(version, _)| kind.is_served_as(version)).map(|both| both.1);
            (name == kind.plural || name.eq_ignore_ascii_case(kind.kind) || kind.short_names.contains(&name))
                && (kind.group.starts_with(qualifier) || versioned_group == Some(kind.group))
        })
    }

    /// The kind that a document's `apiVersion` and `kind` name.
    pub fn of(api_version: &str, kind: &str) -> Option<&'static Kind> {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        kinds::ALL.iter().find(|known| known.kind == kind && known.group == group && known.is_served_as(version))
    }

    /// Only the autoscaler is still served in two versions.
    fn is_served_as(&self, version: &str) -> bool {
        version == self.version || (self == kinds::HORIZONTAL_POD_AUTOSCALER && version == "v1")
    }

    /// Whether an update changes what the object asks for.
    pub fn is_new_generation(&self, old: &Value, new: &Value) -> bool {
        let differs =
            |(key, _): (&String, &Value)| !matches!(key.as_str(), "metadata" | "status") && old[key] != new[key];
        // A Deployment's annotations are copied to its ReplicaSet, so they count as part of its spec.
        old.entries().chain(new.entries()).any(differs)
            || (self == kinds::DEPLOYMENT && old.at("metadata.annotations") != new.at("metadata.annotations"))
    }

    /// `apps/v1, Resource=deployments`
    pub fn versioned_resource(&self) -> String {
        format!("{}/{}, Resource={}", self.group, self.version, self.plural)
    }

    /// `apps/v1`
    pub fn api_version(&self) -> String {
        if self.group.is_empty() { self.version.to_owned() } else { format!("{}/{}", self.group, self.version) }
    }

    /// `deployments.apps`
    pub fn resource(&self) -> String {
        self.qualify(self.plural)
    }

    /// `deployment.apps`
    pub fn singular(&self) -> String {
        self.qualify(&self.kind.to_ascii_lowercase())
    }

    pub fn qualify(&self, name: &str) -> String {
        if self.group.is_empty() { name.to_owned() } else { format!("{name}.{}", self.group) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_names_the_kind() {
        for spelling in ["deploy", "Deployment", "DEPLOYMENTS", "deploy.apps", "deployments.v1.apps"] {
            assert!(Kind::named(spelling) == Some(kinds::DEPLOYMENT), "{spelling}");
        }
        for spelling in ["deploymnet", "deployments.batch", "deployments.v2.apps", ""] {
            assert!(Kind::named(spelling).is_none(), "{spelling}");
        }
        assert!(Kind::of("apps/v1", "Deployment") == Some(kinds::DEPLOYMENT));
        assert!(Kind::of("v1", "Deployment").is_none());
    }
}
