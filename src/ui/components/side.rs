//! The right-hand panel: why things happen, the cluster's events, and the inspector.

use rollout_lab::cluster::Cluster;
use rollout_lab::cluster::scene::{RolloutState, Scene};
use rollout_lab::manifest::json::Json;
use yew::prelude::*;

use super::inspector::Inspector;
use super::worded;
use crate::markup::{Tag, button, div, span, tag};
use crate::shared::Shared;
use crate::state::clock::readout;
use crate::state::{Action, Dispatch, Engine, Panel, Selection};

const MAX_ENTRIES: usize = 50;
const MAX_WAITS: usize = 3;

#[derive(Properties, PartialEq)]
pub struct SideProps {
    pub engine: Engine,
    pub scene: Shared<Scene>,
    pub selection: Option<Shared<Selection>>,
    pub panel: Panel,
    /// Changes when what the panel reads from the engine may have.
    pub version: (u64, u64),
    pub dispatch: Dispatch,
}

#[component]
pub fn Side(props: &SideProps) -> Html {
    let SideProps { engine, scene, dispatch, .. } = props;
    let mut switches = [(Panel::Why, "Why"), (Panel::Events, "Events"), (Panel::Inspect, "Inspect")].into_iter().map(
        |(panel, label)| {
            button("tab", label, dispatch, Action::ShowPanel(panel)).state("aria-pressed", panel == props.panel)
        },
    );
    let body = div("scrolls").attr("tabindex", "0");
    let body = match (props.panel, &props.selection) {
        (Panel::Why, _) => body.child(waits(scene)).child(decisions(engine.borrow().cluster())).into(),
        (Panel::Events, _) => body.child(events(engine.borrow().cluster())).into(),
        (Panel::Inspect, None) => {
            body.child(hint("Click a pod, ReplicaSet, Deployment or Service on the stage.")).into()
        }
        (Panel::Inspect, Some(selection)) => html! {
            <Inspector engine={engine.clone()} scene={scene.clone()} selection={selection.clone()} version={props.version}
                dispatch={dispatch.clone()} />
        },
    };
    tag("aside", "side").child(div("row bar").children(&mut switches)).html(body).into()
}

fn hint(text: &str) -> Tag {
    tag("p", "hint").text(text)
}

/// What each unfinished rollout waits for.
fn waits(scene: &Scene) -> Tag {
    let mut cards = scene.workloads.iter().filter_map(|workload| {
        let rollout = workload.rollout.as_ref()?;
        let sentences = rollout.waiting_for.as_deref()?;
        let (headline, rest) = sentences.split_at(sentences.find(". ").map_or(sentences.len(), |end| end + 1));
        let card = div(if rollout.state == RolloutState::DeadlineExceeded { "callout bad" } else { "callout" });
        Some(worded(card.child(div("label").text(&workload.name)).child(worded(tag("b", ""), headline)), rest))
    });
    div("waits").attr("role", "status").children(&mut cards.by_ref().take(MAX_WAITS))
}

fn entry(class: &str, time: u64, source: &str) -> Tag {
    tag("li", class).child(div("label").text(&[&readout(time), " · ", source].concat()))
}

fn decisions(cluster: &Cluster) -> Tag {
    let numbers = (0..cluster.decision_count()).rev();
    let mut entries = cluster.decisions().rev().take(MAX_ENTRIES).zip(numbers).map(|(decision, number)| {
        let class = if decision.is_warning() { "warning" } else { "" };
        worded(entry(class, decision.time, &decision.actor.to_string()).key(&number.to_string()), &decision.to_string())
    });
    match cluster.decision_count() {
        0 => hint("Each decision that the cluster makes will be explained here."),
        _ => tag("ol", "feed").children(&mut entries),
    }
}

fn events(cluster: &Cluster) -> Tag {
    let events = cluster.latest_events(MAX_ENTRIES);
    let mut entries = events.iter().map(|(time, event)| {
        let text = |path| event.at(path).text();
        let object = [&text("involvedObject.kind").to_ascii_lowercase(), "/", text("involvedObject.name")].concat();
        let repeats =
            event["count"].as_u64().filter(|count| *count > 1).map(|count| span("muted", &format!(" ×{count}")));
        entry(if text("type") == "Warning" { "warning" } else { "" }, *time, &object)
            .child(tag("b", "").text(text("reason")))
            .text(" ")
            .text(text("message"))
            .maybe(repeats)
    });
    if events.is_empty() { hint("No events yet.") } else { tag("ol", "feed events").children(&mut entries) }
}
