use rollout_lab::manifest::time::SECOND;
use rollout_lab::words::{Language, say};
use yew::prelude::*;

use super::comparison::comparison;
use super::editor::Editor;
use super::header::header;
use super::messages::{banner, progress};
use super::share::ShareDialog;
use super::side::Side;
use super::stage::{Stage, has_countdown, live, try_bar};
use super::terminal::TerminalPane;
use super::timeline::timeline;
use crate::hooks::{use_language_choice, use_storage, use_ticker};
use crate::host::Host;
use crate::markup::{Tag, div, tag};
use crate::state::panels::{Panels, Part};
use crate::state::{Dispatch, Panel, State};

#[derive(Properties, PartialEq)]
pub struct AppProps {
    pub host: Host,
}

#[component]
pub fn App(props: &AppProps) -> Html {
    let state = use_reducer(|| State::new(&props.host));
    use_ticker(&state);
    let dispatch = &state.dispatcher();
    use_storage(&props.host, dispatch);
    use_language_choice(&props.host, dispatch);
    let language = props.host.language();
    language.speak();
    let lab = Html::from(lab(&state, dispatch).attr("lang", language.code()));
    html! { <ContextProvider<Language> context={language}>{lab}</ContextProvider<Language>> }
}

fn lab(state: &State, dispatch: &Dispatch) -> Tag {
    let session = state.engine.borrow();
    if let Some(saved) = &state.keeping.opening {
        return progress(saved, &session, dispatch);
    }
    let (now, cluster) = (session.now(), session.cluster());

    // Time reaches only the parts that show it, so that a tick redraws nothing else.
    let stage_time = if has_countdown(&state.scene) { now } else { 0 };
    let side_version = match state.panel {
        Panel::Why | Panel::Report if !state.clock.is_playing => (cluster.revision() + cluster.traffic_revision(), now),
        Panel::Events => (cluster.revision(), 0),
        Panel::Why | Panel::Inspect | Panel::Report => (cluster.revision(), now / SECOND),
    };
    let (scene, engine, selection) = (&state.scene, &state.engine, &state.selection);
    let shows = |part| state.panels.has(part);
    let editor = html! {
        <Editor host={state.host.clone()} engine={engine.clone()} tabs={state.tabs.clone()} diff={state.diff.clone()}
            concern={state.concern.clone()} checks={state.checks} dispatch={dispatch.clone()} />
    };
    let stage = html! {
        <Stage scene={scene.clone()} selection={selection.clone()} concern={state.concern.clone()} now={stage_time}
            dispatch={dispatch.clone()} />
    };
    let side = html! {
        <Side engine={engine.clone()} scene={scene.clone()} selection={selection.clone()} panel={state.panel}
            version={side_version} is_paused={!state.clock.is_playing} is_drawer={!shows(Part::Why)}
            dispatch={dispatch.clone()} />
    };
    let panes = state.terminals.iter().fold(tag("section", "terminals"), |panes, terminal| {
        panes.html(html! {
            <TerminalPane key={terminal.id.to_string()} terminal={terminal.clone()} history={state.history.clone()}
                panes={state.terminals.len()} dispatch={dispatch.clone()} />
        })
    });
    let theatre = tag("main", "theatre").maybe(try_bar(scene, dispatch)).html(live(engine, &state.clock, stage));
    let panels = div("panels")
        .html(if shows(Part::Editor) { editor } else { Html::default() })
        .maybe(shows(Part::Stage).then_some(theatre))
        .html(if shows(Part::Why) || state.panel == Panel::Inspect { side } else { Html::default() })
        .maybe(shows(Part::Terminal).then(|| panes.attr("aria-label", say("Terminal"))));
    let top = div("top").maybe(shows(Part::Header).then(|| header(state, dispatch))).maybe(banner(
        &state.keeping,
        &session,
        dispatch,
    ));
    let dialog = state.sharing.clone().map(|sharing| {
        html! { <ShareDialog host={state.host.clone()} {sharing} dispatch={dispatch.clone()} /> }
    });
    div(if state.comparing.is_some() { "lab comparing" } else { "lab" })
        .class(if state.panels == Panels::ALL { "whole" } else { "" })
        .child(top)
        .child(div("bench").child(panels))
        .maybe(state.comparing.as_ref().map(|comparing| comparison(comparing, &state.clock, dispatch)))
        .maybe((shows(Part::Controls) || shows(Part::Timeline)).then(|| timeline(state, dispatch)))
        .html(dialog.unwrap_or_default())
}
