//! Random manifests of Deployments, StatefulSets and DaemonSets, small enough to run several at a time.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::format::Step;

pub const GOOD_IMAGES: [&str; 3] = ["demo:v1", "demo:v2", "demo:v3"];
pub const BAD_IMAGES: [&str; 4] = ["demo:not-found", "demo:unready", "demo:unready", "private/demo:1"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Deployment,
    StatefulSet,
    DaemonSet,
}

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

pub fn step(command: impl Into<String>) -> Step {
    Step { command: command.into(), ..Step::default() }
}

pub fn apply(flags: &str, manifest: &Value) -> Step {
    let command = format!("kubectl apply {flags}");
    step(format!("{} -f - <<'END'\n{}END", command.trim_end(), serde_yaml::to_string(manifest).unwrap()))
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["Deployment", "StatefulSet", "DaemonSet"][self as usize]
    }

    pub fn manifest(self, rng: &mut Rng) -> Value {
        let mut container = json!({"name": "app", "image": "demo:v1"});
        if rng.u8(..4) > 0 {
            // Patient, so that a busy machine does not fail it.
            container["readinessProbe"] = json!({
                "httpGet": {"path": "/ready", "port": 8080}, "periodSeconds": 2, "timeoutSeconds": 10, "failureThreshold": 9,
            });
        }
        let mut spec = json!({
            "selector": {"matchLabels": {"app": "web"}},
            "template": {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container]}},
        });
        if self != Kind::DaemonSet {
            spec["replicas"] = json!(rng.u8(1..=if self == Kind::Deployment { 5 } else { 3 }));
        }
        if rng.u8(..3) > 0 {
            let (field, strategy) = self.strategy(rng);
            spec[field] = strategy;
        }
        if rng.u8(..5) == 0 {
            spec["revisionHistoryLimit"] = json!(rng.u8(..3));
        }
        if rng.u8(..6) == 0 {
            spec["minReadySeconds"] = json!(1);
        }
        if self == Kind::StatefulSet {
            add_identity(rng, &mut spec);
        }
        json!({"apiVersion": "apps/v1", "kind": self.name(), "metadata": {"name": "web"}, "spec": spec})
    }

    /// The field that holds the strategy, and a value for it. A few are invalid.
    pub fn strategy(self, rng: &mut Rng) -> (&'static str, Value) {
        let field = if self == Kind::Deployment { "strategy" } else { "updateStrategy" };
        if rng.u8(..4) == 0 {
            let other = if self == Kind::Deployment { "Recreate" } else { "OnDelete" };
            return (field, json!({"type": other, "rollingUpdate": null}));
        }
        let amounts = [json!(1), json!(1), json!(2), json!("25%"), json!("50%"), json!("100%")];
        let (surge, unavailable) = (pick(rng, &amounts), pick(rng, &amounts));
        let limits = match (self, rng.u8(..4)) {
            (Kind::StatefulSet, partition) => json!({"partition": partition.saturating_sub(1)}),
            (Kind::Deployment, 0) | (Kind::DaemonSet, 0..2) => json!({"maxSurge": surge, "maxUnavailable": 0}),
            (Kind::Deployment, 1) | (Kind::DaemonSet, _) => json!({"maxSurge": 0, "maxUnavailable": unavailable}),
            _ => json!({"maxSurge": surge, "maxUnavailable": unavailable}),
        };
        (field, json!({"type": "RollingUpdate", "rollingUpdate": limits}))
    }
}

fn add_identity(rng: &mut Rng, spec: &mut Value) {
    spec["serviceName"] = json!("web");
    if rng.u8(..3) == 0 {
        spec["podManagementPolicy"] = json!("Parallel");
    }
    if rng.u8(..4) == 0 {
        let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
        let policy = [(); 2].map(|()| pick(rng, &["Retain", "Delete"]));
        spec["volumeClaimTemplates"] = json!([{"metadata": {"name": "data"}, "spec": claim}]);
        spec["persistentVolumeClaimRetentionPolicy"] = json!({"whenScaled": policy[0], "whenDeleted": policy[1]});
    }
}
