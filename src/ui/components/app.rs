use rollout_lab::words::{Language, say};
use yew::prelude::*;

use super::classroom::{lesson_list, lesson_panel, presenter_bar};
use super::comparison::comparison;
use super::editor::Editor;
use super::header::header;
use super::messages::{banner, progress};
use super::share::ShareDialog;
use super::side::Side;
use super::stage::{Stage, live, try_bar};
use super::terminal::TerminalPane;
use super::timeline::timeline;
use super::working::notice;
use crate::hooks::{use_bridge, use_classroom, use_language_choice, use_storage, use_ticker};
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
    use_bridge(&props.host, dispatch);
    use_language_choice(&props.host, dispatch);
    let language = props.host.language();
    language.speak();
    use_classroom(&state, language.code());
    let lab = Html::from(lab(&state, dispatch).attr("lang", language.code()));
    html! { <ContextProvider<Language> context={language}>{lab}</ContextProvider<Language>> }
}

fn lab(state: &State, dispatch: &Dispatch) -> Tag {
    let session = state.engine.borrow();
    if let Some(saved) = &state.keeping.opening {
        return progress(saved, &session, dispatch);
    }
    if state.classroom.is_waiting() {
        return div("splash").text(say("Opening the lesson…")).maybe(notice(state, dispatch));
    }
    let (now, cluster) = (session.now(), session.cluster());

    // Time reaches only the parts that show it, so that a tick redraws nothing else.
    let side_version = match state.panel {
        Panel::Why | Panel::Report if !state.clock.is_playing => (cluster.revision() + cluster.traffic_revision(), now),
        Panel::Events => (state.aside.revision.unwrap_or_default(), 0),
        Panel::Why | Panel::Inspect | Panel::Report => (state.aside.revision.unwrap_or_default(), state.aside.second),
    };
    let (scene, engine, selection) = (&state.scene, &state.engine, &state.selection);
    let (shown, taking) = (state.shown_panels(), state.classroom.taking.as_ref());
    let shows = |part| shown.has(part);
    let by_node = taking.is_some_and(|taking| taking.attempt.lesson.settings.is_grouped_by_node);
    let editor = html! {
        <Editor host={state.host.clone()} engine={engine.clone()} tabs={state.tabs.clone()} diff={state.diff.clone()}
            concern={state.concern.clone()} checks={state.checks} dispatch={dispatch.clone()} />
    };
    let stage = html! {
        <Stage scene={scene.clone()} selection={selection.clone()} concern={state.concern.clone()}
            {by_node} followed={state.timeline.chosen.clone()} dispatch={dispatch.clone()} />
    };
    let side = html! {
        <Side engine={engine.clone()} scene={state.aside.scene.clone()} selection={selection.clone()} panel={state.panel}
            version={side_version} is_paused={!state.clock.is_playing} is_drawer={!shows(Part::Why)}
            veil={state.classroom.veil()} dispatch={dispatch.clone()} />
    };
    let panes = state.terminals.iter().fold(tag("section", "terminals"), |panes, terminal| {
        panes.html(html! {
            <TerminalPane key={terminal.id.to_string()} terminal={terminal.clone()} history={state.history.clone()}
                panes={state.terminals.len()} is_readonly={state.embed.is_readonly} dispatch={dispatch.clone()} />
        })
    });
    let theatre = tag(if state.embed.is_guest { "div" } else { "main" }, "theatre")
        .maybe(try_bar(scene, dispatch).filter(|_| taking.is_none() && !state.embed.has_blocks()))
        .html(live(engine, &state.clock, stage));
    let panels = div("panels")
        .html(if shows(Part::Editor) { editor } else { Html::default() })
        .maybe(shows(Part::Stage).then_some(theatre))
        .html(if shows(Part::Why) || state.panel == Panel::Inspect { side } else { Html::default() })
        .maybe(shows(Part::Terminal).then(|| panes.attr("aria-label", say("Terminal"))));
    let bar = match state.classroom.is_presenting {
        true => presenter_bar(state, &session, dispatch).into(),
        false if shows(Part::Header) => header(state, dispatch),
        false => Html::default(),
    };
    let top = div("top").html(bar).maybe(banner(&state.keeping, &session, dispatch));
    let dialog = state.sharing.clone().map(|sharing| {
        html! { <ShareDialog host={state.host.clone()} {sharing} dispatch={dispatch.clone()} /> }
    });
    div(if state.comparing.is_some() { "lab comparing" } else { "lab" })
        .class(if state.panels == Panels::ALL && !state.classroom.is_presenting { "whole" } else { "" })
        .class(if state.embed.is_readonly { "readonly" } else { "" })
        .child(top)
        .html(lesson_panel(state, &session, dispatch))
        .child(div("bench").child(panels))
        .maybe(state.comparing.as_ref().map(|comparing| comparison(comparing, &state.clock, dispatch)))
        .maybe((shows(Part::Controls) || shows(Part::Timeline)).then(|| timeline(state, dispatch)))
        .maybe(notice(state, dispatch))
        .html(dialog.unwrap_or_default())
        .html(lesson_list(state, dispatch))
}
