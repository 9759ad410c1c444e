//! The right-hand panel: why things happen, the cluster's events, the inspector, and what a rollout cost.

use rollout_lab::cluster::Cluster;
use rollout_lab::cluster::scene::Scene;
use rollout_lab::manifest::json::Json;
use rollout_lab::words::{marked, say};
use yew::prelude::*;

use super::inspector::Inspector;
use super::{classroom, report, why};
use crate::hooks::use_language;
use crate::markup::{Tag, button, div, icon_button, span, tag};
use crate::shared::Shared;
use crate::state::classroom::Veil;
use crate::state::clock::readout;
use crate::state::{Action, Dispatch, Engine, Panel, Selection};

const PANELS: [(Panel, &str); 4] = [
    (Panel::Why, marked("Why")),
    (Panel::Events, marked("Events")),
    (Panel::Inspect, marked("Inspect")),
    (Panel::Report, marked("Report")),
];
const MAX_ENTRIES: usize = 50;

#[derive(Properties, PartialEq)]
pub struct SideProps {
    pub engine: Engine,
    pub scene: Shared<Scene>,
    pub selection: Option<Shared<Selection>>,
    pub panel: Panel,
    /// Changes when what the panel reads from the engine may have.
    pub version: (u64, u64),
    pub is_paused: bool,
    pub veil: Option<Veil>,
    /// The column is not on show, and only its inspector lies over the stage.
    pub is_drawer: bool,
    pub dispatch: Dispatch,
}

#[component]
pub fn Side(props: &SideProps) -> Html {
    use_language();
    let unfolded = use_state(Vec::new);
    let SideProps { engine, scene, dispatch, .. } = props;
    let mut switches = PANELS.into_iter().map(|(panel, label)| {
        button("tab", say(label), dispatch, Action::ShowPanel(panel)).state("aria-pressed", panel == props.panel)
    });
    // The key gives each panel its own element, which starts at the top.
    let body = div("scrolls").key(&(props.panel as u8).to_string()).attr("tabindex", "0");
    let body = match (props.panel, &props.selection) {
        (Panel::Why, _) => match props.veil {
            Some(veil) => body.child(classroom::veil(veil, dispatch)).into(),
            None => why::panel(props, body, &unfolded).into(),
        },
        (Panel::Report, _) => body.child(report::reports(engine.borrow().cluster(), scene)).into(),
        (Panel::Events, _) => body.child(events(engine.borrow().cluster())).into(),
        (Panel::Inspect, None) => {
            body.child(hint(say("Click a pod, ReplicaSet, Deployment or Service on the stage."))).into()
        }
        (Panel::Inspect, Some(selection)) => html! {
            <Inspector engine={engine.clone()} selection={selection.clone()} version={props.version}
                dispatch={dispatch.clone()} />
        },
    };
    if props.is_drawer {
        let close = icon_button("close", say("Close")).class("end").on_click(dispatch, Action::ShowPanel(Panel::Why));
        return tag("aside", "side drawer").child(div("row bar").child(close)).html(body).into();
    }
    // Whoever has turned from Why to another panel wants room to read it.
    let class = if props.panel == Panel::Why { "side" } else { "side consulted" };
    tag("aside", class).child(div("row bar").children(&mut switches)).html(body).into()
}

pub fn hint(text: &str) -> Tag {
    tag("p", "hint").text(text)
}

/// When, and who or what.
pub fn stamp(time: u64, source: &str) -> Tag {
    div("label").text(&[&readout(time), " · ", source].concat())
}

fn events(cluster: &Cluster) -> Tag {
    let events = cluster.latest_events(MAX_ENTRIES);
    let mut entries = events.iter().map(|(time, event)| {
        let text = |path| event.at(path).text();
        let object = [&text("involvedObject.kind").to_ascii_lowercase(), "/", text("involvedObject.name")].concat();
        let repeats =
            event["count"].as_u64().filter(|count| *count > 1).map(|count| span("muted", &format!(" ×{count}")));
        tag("li", if text("type") == "Warning" { "warning" } else { "" })
            .child(stamp(*time, &object))
            .child(tag("b", "").text(text("reason")))
            .text(" ")
            .text(text("message"))
            .maybe(repeats)
    });
    if events.is_empty() { hint(say("No events yet.")) } else { tag("ol", "feed events").children(&mut entries) }
}
