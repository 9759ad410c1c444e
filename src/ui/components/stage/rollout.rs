//! The foot of the card of a workload that rolls out: its state, the bar between its floor and ceiling, and its commands.

use rollout_lab::cluster::scene::{RolloutState, RolloutView, WorkloadView};
use rollout_lab::words::{say, say_count, say_with};

use super::workload::{is_retired, short_images};
use super::{StageProps, hue};
use crate::markup::{Tag, command_button, div, icon, span, tag};

/// Past this many, the bar stops giving each pod a cell.
const MAX_CELLS: u64 = 30;
const MAX_RETIRED: usize = 3;

pub fn summary(props: &StageProps, workload: &WorkloadView, rollout: &RolloutView) -> Tag {
    let updated = workload.groups.iter().find(|group| group.is_newest).map_or(0, |group| group.available);
    let progress = say_with("{} of {}", &[&updated, &rollout.replicas]);
    let (class, shape, words) = match rollout.state {
        RolloutState::Complete => ("state good", "pass", say("Rolled out").into()),
        RolloutState::Degraded => ("state busy", "creating", say_with("{} available", &[&progress])),
        RolloutState::Rolling => ("state busy", "creating", say_with("Rolling out, {}", &[&progress])),
        RolloutState::Paused if workload.kind != "Deployment" => {
            ("state busy", "pause", say_with("Held at {}", &[&progress]))
        }
        RolloutState::Paused => ("state busy", "pause", say("Rollout paused").into()),
        RolloutState::DeadlineExceeded => ("state bad", "crashing", say("Progress deadline exceeded").into()),
    };
    let unit =
        (rollout.state == RolloutState::Rolling).then(|| span("wide", &[" ", say("new pods available")].concat()));
    let size = match workload.kind {
        "DaemonSet" => say_count(rollout.replicas, "{} node", "{} nodes"),
        _ => say_count(rollout.replicas, "{} replica", "{} replicas"),
    };
    let head = div("row heading")
        .child(props.title(workload.kind, &workload.namespace, &workload.name))
        .child(span("facts", &[&size, " · ", rollout.strategy].concat()))
        .child(tag("span", class).attr("title", &words).child(icon(shape)).child(span("words", &words).maybe(unit)));
    let is_selected = props
        .selection
        .as_ref()
        .is_some_and(|chosen| chosen.kind.eq_ignore_ascii_case(workload.kind) && chosen.name == workload.name);
    let class = if is_selected || rollout.state != RolloutState::Complete { "rollout" } else { "rollout calm" };
    div(class).child(head).child(gauge(workload, rollout)).child(commands(props, workload, rollout))
}

/// Available pods fill the bar from the left and must reach the floor; all pods together must stay under the ceiling.
fn gauge(workload: &WorkloadView, rollout: &RolloutView) -> Tag {
    let present = workload.groups.iter().fold(0, |sum, group| sum + u64::from(group.current));
    let slots = present.max(rollout.ceiling.into()).max(1);
    let mut cells = div("cells");
    for is_available in [true, false] {
        for group in &workload.groups {
            let count = if is_available { group.available } else { group.current.saturating_sub(group.available) };
            let (repeats, size) = if slots <= MAX_CELLS { (count, 1) } else { (count.min(1), count) };
            let class = [hue(group.colour).as_str(), if is_available { " full" } else { "" }].concat();
            cells = cells.children(&mut (0..repeats).map(|_| tag("i", &class).style(&format!("--size:{size}"))));
        }
    }
    let limit = |class, words: String, sign: &str, amount: &str| {
        let formula = (!amount.is_empty()).then(|| span("wide", &format!(" ({} {sign} {amount})", rollout.replicas)));
        span(class, &words).maybe(formula)
    };
    let limits = div("limits")
        .child(limit("floor", say_with("at least {} available", &[&rollout.floor]), "−", &rollout.max_unavailable))
        .child(limit(
            "ceiling",
            say_count(rollout.ceiling, "at most {} pod", "at most {} pods"),
            "+",
            &rollout.max_surge,
        ));
    div("gauge")
        .style(&format!("--slots:{slots};--floor:{};--ceiling:{}", rollout.floor, rollout.ceiling))
        .child(limits)
        .child(cells)
}

fn commands(props: &StageProps, workload: &WorkloadView, rollout: &RolloutView) -> Tag {
    let run = |label: &str, verb: &str, flags: &str| {
        command_button(
            label,
            &props.dispatch,
            &workload.namespace,
            ["kubectl ", verb, " ", &workload.kind.to_ascii_lowercase(), "/", &workload.name, flags].concat(),
        )
    };
    let scale = |shape, label, replicas: u32| {
        run("", "scale", &format!(" --replicas={replicas}")).attr("aria-label", label).child(icon(shape))
    };
    let replicas = div("segments")
        .child(
            scale("minus", say("Scale down"), rollout.replicas.saturating_sub(1))
                .flag("disabled", rollout.replicas == 0),
        )
        .child(scale("plus", say("Scale up"), rollout.replicas.saturating_add(1)));
    let (short, whole, verb) = match rollout.state {
        RolloutState::Paused => (say("Resume"), say("Resume rollout"), "rollout resume"),
        _ => (say("Pause"), say("Pause rollout"), "rollout pause"),
    };
    // A narrow card has room only for the verb.
    let (before, after) = whole.split_once(short).unwrap_or_default();
    let words = tag("span", "").child(span("wide", before)).text(short).child(span("wide", after));
    let pause = run("", verb, "").attr("aria-label", whole).child(words);
    let retired = workload.groups.iter().rev().filter(|group| is_retired(group) && !group.is_newest).take(MAX_RETIRED);
    let mut retired = retired.map(|group| {
        let revision = props.opener(
            &["retired ", &hue(group.colour)].concat(),
            &group.kind.to_ascii_lowercase(),
            &workload.namespace,
            &group.name,
        );
        revision
            .attr("title", &say_with("Kept with no pods, for undo: {}", &[&short_images(&group.images)]))
            .text(&say_with("rev {}", &[&group.revision]))
    });
    div("row wraps commands")
        .maybe((workload.kind != "DaemonSet").then_some(replicas))
        .maybe((workload.kind == "Deployment").then_some(pause))
        .child(run(say("Restart"), "rollout restart", ""))
        .child(run(say("Undo"), "rollout undo", "").flag("disabled", workload.groups.len() < 2))
        .child(run(say("History"), "rollout history", "").class("prints"))
        .child(div("row kept").children(&mut retired))
}
