//! What holds an autoscaler back from the count that its metrics ask for: stabilization, rates and bounds.

use serde_json::Value;

use super::{Limit, Pass};
use crate::api::model::{count, seconds};
use crate::cluster::{MAX_PODS, delays};
use crate::manifest::json::Json;
use crate::manifest::time::{HOUR, Time};

#[derive(Clone, Default)]
pub struct Memory {
    /// Each count that the metrics have lately asked for, with the last time that they did.
    recommendations: Vec<(u32, Time)>,
    /// The replicas that it has lately added or removed.
    changes: Vec<(i64, Time)>,
}

impl Memory {
    /// The size at which it first finds the workload counts as a recommendation. So, here, does a larger one that
    /// someone sets later: an idle workload then keeps it for a while, as on a cluster with no metrics.
    pub fn note_size(&mut self, replicas: u32, was_raised: bool, now: Time) {
        if self.recommendations.is_empty() || was_raised {
            self.recommendations.retain(|earlier| earlier.0 != replicas);
            self.recommendations.push((replicas, now));
        }
    }

    /// The passes that it slept through would all have asked for the same.
    pub fn prolong(&mut self, now: Time) {
        if let [only] = &mut self.recommendations[..] {
            only.1 = now;
        }
    }

    pub fn note_change(&mut self, now: Time, change: i64) {
        self.changes.retain(|earlier| now < earlier.1 + HOUR);
        self.changes.push((change, now));
    }

    fn within(&self, window: Time, now: Time) -> impl Iterator<Item = (u32, Time)> {
        self.recommendations.iter().copied().filter(move |earlier| now < earlier.1 + window)
    }

    /// The furthest that a direction's policies let it go now. `sign` is 1 for up and -1 for down.
    fn reach(&self, rules: &Value, now: Time, current: u32, sign: i64) -> u32 {
        let reaches = rules["policies"].items().iter().map(|policy| {
            let recent = self.changes.iter().filter(|change| now < change.1 + seconds(&policy["periodSeconds"]));
            let start = (i64::from(current) - recent.map(|change| change.0).sum::<i64>()).max(0);
            let value = policy["value"].int();
            sign * start + if policy["type"] == "Pods" { value } else { (start * value + 99) / 100 }
        });
        let reach = match rules["selectPolicy"].text() {
            "Disabled" => None,
            "Min" => reaches.min(),
            _ => reaches.max(),
        };
        (sign * reach.unwrap_or(i64::MIN).max(sign * i64::from(current))).clamp(0, MAX_PODS.into()) as u32
    }
}

/// Gives the count to scale to, and what keeps that from being `wanted`.
pub fn restrain(pass: &mut Pass, memory: &mut Memory, now: Time, current: u32, wanted: u32) -> (u32, Option<Limit>) {
    let behaviour = pass.spec["behavior"].clone();
    let (up, down) = (&behaviour["scaleUp"], &behaviour["scaleDown"]);
    let up_window = seconds(&up["stabilizationWindowSeconds"]);
    let down_window = down.get("stabilizationWindowSeconds").map_or(delays::SCALE_DOWN_WINDOW, seconds);
    let lowest = memory.within(up_window, now).min().filter(|lowest| lowest.0 < wanted);
    let highest = memory.within(down_window, now).max().filter(|highest| highest.0 > wanted);
    let stable = current.clamp(lowest.map_or(wanted, |lowest| lowest.0), highest.map_or(wanted, |highest| highest.0));
    memory.recommendations.retain(|earlier| earlier.0 != wanted && now < earlier.1 + up_window.max(down_window));
    memory.recommendations.push((wanted, now));

    let held = match (lowest, highest) {
        (Some((_, since)), _) if stable < wanted => Some(Limit::UpWindow { until: since + up_window }),
        (_, Some((_, since))) if stable > wanted => Some(Limit::DownWindow { until: since + down_window }),
        _ => None,
    };
    let (reason, message) = held.map_or(("ReadyForNewScale", "recommended size matches current size"), Limit::words);
    pass.set_condition("AbleToScale", true, reason, message);

    let (least, most) = (count(&pass.spec["minReplicas"]), count(&pass.spec["maxReplicas"]).min(MAX_PODS));
    let (floor, ceiling) = match behaviour.is_null() {
        true => (0, (2 * current).max(4)),
        false => (memory.reach(down, now, current, -1), memory.reach(up, now, current, 1)),
    };
    let (to, bound) = match stable {
        _ if stable > ceiling && ceiling < most => (ceiling, Some(Limit::UpRate)),
        _ if stable > most => (most, Some(Limit::Maximum)),
        _ if stable < floor && floor > least => (floor, Some(Limit::DownRate)),
        _ if stable < least => (least.min(most), Some(Limit::Minimum)),
        _ => (stable, None),
    };
    let (reason, message) =
        bound.map_or(("DesiredWithinRange", "the desired count is within the acceptable range"), Limit::words);
    pass.set_condition("ScalingLimited", bound.is_some(), reason, message);
    let awaits_rate = matches!(bound, Some(Limit::UpRate | Limit::DownRate))
        && memory.changes.last().is_some_and(|change| now < change.1 + HOUR);
    pass.is_steady &= memory.recommendations.len() == 1 && !awaits_rate;
    (to, if wanted < least && to == least { Some(Limit::Minimum) } else { bound.or(held) })
}
