//! The decisions, newest first. Routine steps and repeats fold under the decision that they followed.

use rollout_lab::words::{say, say_count, say_with};
use std::mem::discriminant;
use std::rc::Rc;

use rollout_lab::cluster::Cluster;
use rollout_lab::cluster::reasons::Decision;
use rollout_lab::manifest::time::{SECOND, Time};
use web_sys::{Element, Event, KeyboardEvent};
use yew::virtual_dom::ListenerKind;
use yew::{TargetCast, UseStateHandle};

use super::{SideProps, headlined, lighting};
use crate::components::side::{hint, stamp};
use crate::components::worded;
use crate::hooks::find_all;
use crate::markup::{Tag, div, tag};
use crate::state::concern::Concern;

const MAX_ENTRIES: usize = 30;
const MAX_FOLDED: usize = 20;
/// After a longer one, even a routine step is news.
const LONGEST_LULL: Time = 4 * SECOND;

/// A decision and its number.
type Numbered<'a> = (&'a Decision, u64);

/// `unfolded` has the numbers of the entries that the reader has opened. Only their steps are drawn.
pub fn entries(props: &SideProps, cluster: &Cluster, unfolded: &UseStateHandle<Vec<u64>>) -> Tag {
    let mut all: Vec<Numbered> = cluster.decisions().rev().zip((0..cluster.decision_count()).rev()).collect();
    all.reverse();
    let mut stories: Vec<Vec<Numbered>> = Vec::new();
    for next in all {
        match stories.last_mut().filter(|story| follows(story, next.0)) {
            Some(story) => story.push(next),
            None => stories.push(vec![next]),
        }
    }
    let newest_first = stories.iter().rev().take(MAX_ENTRIES).enumerate();
    let mut entries = newest_first.map(|(place, story)| entry(props, story, place == 0, unfolded));
    match stories.is_empty() {
        true => hint(say("Each decision that the cluster makes will be explained here.")),
        false => tag("ol", "feed stories").on(ListenerKind::onkeydown, move_focus).children(&mut entries),
    }
}

/// What a workload's controller or the proxy says always has an entry of its own.
fn follows(story: &[Numbered], next: &Decision) -> bool {
    let sort = |decision: &Decision| (discriminant(&decision.reason), decision.keys(), decision.is_warning());
    let is_repeat = next.pod() == Some(next.subject.name()) && sort(story[0].0) == sort(next);
    next.time <= story[story.len() - 1].0.time + LONGEST_LULL && (next.is_routine() || is_repeat)
}

fn summary(steps: &[Numbered]) -> String {
    let routine = steps.iter().filter(|step| step.0.is_routine()).count();
    let repeats = say_with("{} more like this", &[&(steps.len() - routine)]);
    let small = say_count(routine as u32, "{} small step", "{} small steps");
    match routine {
        0 => say_with("then {}", &[&repeats]),
        _ if routine == steps.len() => say_with("then {}", &[&small]),
        _ => say_with("then {} and {}", &[&repeats, &small]),
    }
}

fn entry(props: &SideProps, story: &[Numbered], is_newest: bool, unfolded: &UseStateHandle<Vec<u64>>) -> Tag {
    let ((lead, number), rest) = (story[0], &story[1..]);
    let folded = (!rest.is_empty()).then(|| {
        // Someone who steps through the decisions wants to see the latest, however small.
        let is_offered = is_newest && props.is_paused;
        let shown = if is_offered || unfolded.contains(&number) { rest } else { &[] };
        let steps = shown[shown.len().saturating_sub(MAX_FOLDED)..].iter().map(|step| told(props, step.0, false));
        let earlier = (shown.len() > MAX_FOLDED).then(|| hint(&say_with("The last {} of them:", &[&MAX_FOLDED])));
        let unfolded = unfolded.clone();
        let unfold = move |_: &Event| {
            let others = unfolded.iter().copied().filter(|other| *other != number);
            unfolded.set(std::iter::once(number).chain(others).take(MAX_ENTRIES).collect());
        };
        let summary = tag("summary", "").attr("tabindex", "-1").text(&summary(rest));
        tag("details", "")
            .flag("open", is_offered)
            .child(summary.on(ListenerKind::onclick, unfold))
            .maybe(earlier)
            .html(steps.collect())
    });
    tag("li", if lead.is_warning() { "warning" } else { "" })
        .key(&number.to_string())
        .child(told(props, lead, is_newest))
        .maybe(folded)
}

fn told(props: &SideProps, decision: &Decision, takes_tab: bool) -> Tag {
    let told = div("told")
        .attr("tabindex", if takes_tab { "0" } else { "-1" })
        .child(stamp(decision.time, &decision.actor.sentence().said()));
    let sentence = decision.sentence().said();
    let told = if decision.is_warning() { headlined(told, &sentence) } else { worded(told, &sentence) };
    let (decision, scene) = (decision.clone(), props.scene.clone());
    lighting(told, &props.dispatch, Rc::new(move || Concern::of_decision(&decision, &scene)))
}

/// Tab stops once at the feed, and the arrow keys walk it.
fn move_focus(event: &KeyboardEvent) {
    let from: Element = event.target_unchecked_into();
    let Ok(Some(feed)) = from.closest(".feed") else { return };
    let mut stops = find_all(&feed, "li > .told, summary, [open] > .told");
    match event.key().as_str() {
        "ArrowDown" => {}
        "ArrowUp" => stops.reverse(),
        _ => return,
    }
    event.prevent_default();
    stops.iter().skip_while(|stop| ***stop != from).nth(1).map(|next| next.focus());
}
