//! The autoscaler and the disruption budgets of a workload, a line each at the foot of its card.

use rollout_lab::cluster::scene::{PolicyView, WorkloadView};
use rollout_lab::words::say;

use super::StageProps;
use crate::markup::{Tag, div, span, tag};

pub fn lines<'a>(props: &'a StageProps, workload: &'a WorkloadView) -> impl Iterator<Item = Tag> {
    let is_own = |policy: &&PolicyView| {
        policy.namespace == workload.namespace
            && policy.workload.0 == workload.kind
            && policy.workload.1 == workload.name
    };
    props.scene.fleet.policies.iter().filter(is_own).map(|policy| {
        let label = if policy.kind == "PodDisruptionBudget" { say("Budget") } else { say("Autoscaler") };
        let title = props.opener("title", &policy.kind.to_ascii_lowercase(), &policy.namespace, &policy.name);
        div("row wraps policy")
            .child(title.child(span("label", label)).child(tag("b", "").text(&policy.name)))
            .child(span(if policy.is_warning { "busy" } else { "muted" }, &policy.summary.said()))
    })
}
