use serde_json::Value;

use super::{count, seconds, share_of};
use crate::api::Selector;
use crate::manifest::json::Json;
use crate::manifest::time::Time;

#[derive(Default)]
pub struct DeploymentSpec {
    pub replicas: u32,
    pub selector: Selector,
    /// `None` for the Recreate strategy.
    pub limits: Option<Limits>,
    pub min_ready: Time,
    pub progress_deadline: Option<Time>,
    pub history_limit: usize,
    pub is_paused: bool,
}

/// maxSurge and maxUnavailable as numbers of pods.
#[derive(Clone, Copy, Default)]
pub struct Limits {
    pub max_surge: u32,
    pub max_unavailable: u32,
}

impl DeploymentSpec {
    pub fn read(spec: &Value) -> DeploymentSpec {
        let replicas = count(&spec["replicas"]);
        let deadline = &spec["progressDeadlineSeconds"];
        let is_rolling = spec.at("strategy.type").text() != "Recreate";
        DeploymentSpec {
            replicas,
            selector: Selector::from_label_selector(&spec["selector"]),
            limits: is_rolling.then(|| Limits::resolve(spec.at("strategy.rollingUpdate"), replicas)),
            min_ready: seconds(&spec["minReadySeconds"]),
            progress_deadline: (deadline.int() < i64::from(i32::MAX)).then(|| seconds(deadline)),
            history_limit: count(&spec["revisionHistoryLimit"]) as usize,
            is_paused: spec["paused"].is_true(),
        }
    }

    /// The fewest available pods that count as available enough.
    pub fn floor(&self) -> u32 {
        self.replicas - self.limits.unwrap_or_default().max_unavailable
    }

    pub fn ceiling(&self) -> u32 {
        self.replicas + self.limits.unwrap_or_default().max_surge
    }
}

impl Limits {
    /// 10% of 15 replicas is 1.5: the surge rounds up to 2, and the unavailable pods down to 1.
    fn resolve(written: &Value, replicas: u32) -> Limits {
        let max_surge = share_of(&written["maxSurge"], replicas, true);
        // With neither, no rollout could ever move.
        let at_least = u32::from(max_surge == 0);
        Limits {
            max_surge,
            max_unavailable: share_of(&written["maxUnavailable"], replicas, false).max(at_least).min(replicas),
        }
    }
}
