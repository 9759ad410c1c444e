//! Claims: on the pods that use them, and in a row of their own when no pod does.

use rollout_lab::cluster::scene::ClaimView;
use rollout_lab::words::{say, say_with};

use super::StageProps;
use crate::markup::{Tag, div, icon, span, tag};

fn description(claim: &ClaimView) -> String {
    say_with("Claim {}: {}", &[&claim.name, &claim.status])
}

/// Its size, or what is wrong.
fn brief(claim: &ClaimView) -> &str {
    if claim.status == "Bound" { &claim.size } else { claim.status }
}

pub fn mark(claim: &ClaimView) -> Tag {
    tag("span", "claim").attr("title", &description(claim)).child(icon("disk")).child(span("", brief(claim)))
}

pub fn unused(props: &StageProps) -> Option<Tag> {
    let claims = &props.scene.unused_claims;
    let mut buttons = claims.iter().map(|claim| {
        (props.opener("claim", "persistentvolumeclaim", &claim.namespace, &claim.name))
            .attr("title", &description(claim))
            .child(icon("disk"))
            .child(tag("b", "").text(&claim.name))
            .child(span("muted", brief(claim)))
    });
    (!claims.is_empty())
        .then(|| div("row wraps stored").child(span("label", say("Claims with no pod"))).children(&mut buttons))
}
