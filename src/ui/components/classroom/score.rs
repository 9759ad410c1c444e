//! What a challenge has cost, against its par.

use rollout_lab::lesson::Score;
use rollout_lab::manifest::time::SECOND;
use rollout_lab::words::{say, say_with};

use crate::markup::{Tag, div, icon, span, tag};
use crate::state::clock::readout;

pub fn stars(score: Score, par: Score) -> Tag {
    let count = score.stars(par);
    let mut stars = (0..3).map(|index| icon(if index < count { "star" } else { "star unlit" }));
    tag("span", "stars")
        .attr("role", "img")
        .attr("aria-label", &say_with("{} of 3 stars", &[&count]))
        .children(&mut stars)
}

pub fn meters(cost: Score, par: Score) -> Tag {
    let meter = |label: &str, shown: &dyn Fn(u64) -> String, value: u64, limit: u64| {
        let note = if value > limit {
            say_with("over target {}", &[&shown(limit)])
        } else {
            say_with("target {}", &[&shown(limit)])
        };
        div(if value > limit { "over" } else { "" })
            .child(div("label").text(label))
            .child(tag("b", "").text(&shown(value)))
            .child(span("muted", &note))
    };
    div("cost").child(meter(say("Failed requests"), &|count| count.to_string(), cost.failed, par.failed)).child(meter(
        say("Time"),
        &|seconds| readout(seconds.saturating_mul(SECOND)),
        cost.seconds,
        par.seconds,
    ))
}
