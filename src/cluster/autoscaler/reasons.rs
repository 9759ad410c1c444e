//! What an autoscaler made of one pass, with the numbers behind it.

use std::mem::discriminant;
use std::rc::Rc;

use super::MetricFault;
use crate::manifest::time::Time;
use crate::words::{Sentence, plural, sentence};

#[derive(Clone)]
pub enum Outcome {
    NoTarget(Rc<str>),
    /// The target has no replicas.
    Disabled,
    OutOfBounds {
        from: u32,
        to: u32,
    },
    Blind(MetricFault),
    Measured {
        from: u32,
        to: u32,
        reading: Reading,
        limit: Option<Limit>,
    },
}

#[derive(Clone)]
pub struct Reading {
    pub resource: Rc<str>,
    /// As a percentage or a quantity.
    pub usage: Rc<str>,
    pub target: Rc<str>,
    /// How many pods were measured.
    pub pods: u32,
    pub wanted: u32,
}

#[derive(Clone, Copy)]
pub enum Limit {
    UpWindow { until: Time },
    DownWindow { until: Time },
    UpRate,
    DownRate,
    Minimum,
    Maximum,
}

impl Limit {
    /// A condition's reason and message.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Limit::UpWindow { .. } => (
                "ScaleUpStabilized",
                "recent recommendations were lower than current one, applying the lowest recent recommendation",
            ),
            Limit::DownWindow { .. } => (
                "ScaleDownStabilized",
                "recent recommendations were higher than current one, applying the highest recent recommendation",
            ),
            Limit::UpRate => {
                ("ScaleUpLimit", "the desired replica count is increasing faster than the maximum scale rate")
            }
            Limit::DownRate => {
                ("ScaleDownLimit", "the desired replica count is decreasing faster than the maximum scale rate")
            }
            Limit::Minimum => ("TooFewReplicas", "the desired replica count is less than the minimum replica count"),
            Limit::Maximum => ("TooManyReplicas", "the desired replica count is more than the maximum replica count"),
        }
    }
}

impl Outcome {
    /// A change of size always is. Anything else is told once.
    pub fn is_news(&self, earlier: Option<&Outcome>) -> bool {
        let sort = |limit: &Option<Limit>| limit.as_ref().map(discriminant);
        match (self, earlier) {
            (Outcome::OutOfBounds { .. }, _) => true,
            (Outcome::Measured { from, to, .. }, _) if from != to => true,
            (Outcome::Measured { limit, .. }, Some(Outcome::Measured { limit: old, .. })) => {
                limit.is_some() && sort(limit) != sort(old)
            }
            (Outcome::Measured { limit, .. }, _) => limit.is_some(),
            (Outcome::Blind(MetricFault::NoData), _) => false,
            (Outcome::Blind(fault), Some(Outcome::Blind(old))) => discriminant(fault) != discriminant(old),
            _ => earlier.is_none_or(|earlier| discriminant(earlier) != discriminant(self)),
        }
    }

    pub fn is_warning(&self) -> bool {
        matches!(self, Outcome::NoTarget(_) | Outcome::Blind(_))
    }

    /// The rest of a sentence that starts with the autoscaler's name.
    pub fn sentence(&self) -> Sentence {
        match self {
            Outcome::NoTarget(why) => sentence("has nothing to scale: {}.", &[&why]),
            Outcome::Disabled => sentence("does nothing while its workload has 0 replicas.", &[]),
            Outcome::OutOfBounds { from, to } => sentence(
                "scales {} → {}, its {}.",
                &[&from, &to, &(if to > from { "minReplicas" } else { "maxReplicas" })],
            ),
            Outcome::Blind(MetricFault::RequestUnset { resource, .. }) => {
                sentence("cannot work out a percentage, because a container requests no {}.", &[&resource])
            }
            Outcome::Blind(MetricFault::NoData) => sentence("has no metrics from a ready pod to go by yet.", &[]),
            Outcome::Blind(MetricFault::NoAdapter) => {
                sentence("needs a custom or external metric, and those are not simulated.", &[])
            }
            Outcome::Measured { from, to, reading: Reading { resource, usage, target, pods, wanted }, limit } => {
                let action = sentence(if from == to { "stays at {}" } else { "scales {} → {}" }, &[from, to]);
                let measured = plural(
                    (*pods).into(),
                    "{}: {} is {} over {} pod against a target of {}, which calls for {}",
                    "{}: {} is {} over {} pods against a target of {}, which calls for {}",
                    &[&action, resource, usage, pods, target, wanted],
                );
                sentence(
                    match limit {
                        None => "{}.",
                        Some(Limit::UpWindow { .. }) => "{}, but it grows only once the need has lasted.",
                        Some(Limit::DownWindow { .. }) => "{}, but it shrinks only once the calm has lasted.",
                        Some(Limit::UpRate | Limit::DownRate) => "{}, but it may go only so far in one step.",
                        Some(Limit::Minimum) => "{}, but it keeps to minReplicas.",
                        Some(Limit::Maximum) => "{}, but it keeps to maxReplicas.",
                    },
                    &[&measured],
                )
            }
        }
    }
}
