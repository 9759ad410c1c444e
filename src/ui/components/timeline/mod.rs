//! The foot of the page: the clock's controls, and a chart of the session that can be dragged.

mod chart;
mod commands;

use rollout_lab::cluster::scene::Scene;
use rollout_lab::manifest::time::{MINUTE, SECOND, Time};
use rollout_lab::session::Session;
use rollout_lab::words::{say, say_with};
use web_sys::{Event, HtmlInputElement};
use yew::prelude::*;
use yew::virtual_dom::ListenerKind;

use crate::following::key;
use crate::markup::{Tag, button, div, icon, icon_button, span, tag};
use crate::state::clock::{SPEEDS, readout};
use crate::state::panels::Part;
use crate::state::travel::Travel;
use crate::state::{Action, Dispatch, State};
pub use chart::charted;
use chart::{Chart, Window};

pub fn timeline(state: &State, dispatch: &Dispatch) -> Tag {
    let engines = state.engines();
    let session = &engines[0].borrow();
    let (now, end) = (session.now(), session.latest().now());
    let (from, length) = state.timeline.window(end);
    let window = Window { from, length };

    let mut charts = div("charts");
    for (index, engine) in engines.iter().enumerate() {
        let title = state.comparing.as_ref().map(|comparing| comparing.running.titles[index]);
        let revisions = engine.borrow().latest().revision() + engine.borrow().cluster().revision();
        // While the clock runs, the chart is drawn again each time that it has grown by a little.
        let version = (if state.clock.is_playing { 0 } else { revisions }, session.log().len(), end / (length / 500));
        let scene = state.comparing.as_ref().map_or(&state.scene, |comparing| &comparing.sides[index].scene);
        let chosen = charted(scene, &state.timeline.chosen).map(key).unwrap_or_default();
        charts = charts.html(html! {
            <Chart engine={(*engine).clone()} {chosen} {title} {window} {version}
                is_last={index + 1 == engines.len()} />
        });
    }
    let ahead = (now < end).then(|| {
        div("ahead").style(&format!("left:{};right:calc(100% - {})", window.percent(now), window.percent(end)))
    });
    let cursor = div("cursor").style(&["translate:", &window.percent(now).replace('%', "cqw")].concat());
    // The slider is unseen, and moving it takes a layout.
    let moment = if state.clock.is_playing { now / SECOND * SECOND } else { now };
    let scrubber = div("scrubber").child(slider(moment, end, window, dispatch)).maybe(ahead).child(cursor);
    let panel = div("controls").child(controls(state, dispatch)).child(status(state, session, dispatch));
    tag("footer", "timeline")
        .attr("aria-label", say("Timeline"))
        .maybe(state.shown_panels().has(Part::Controls).then(|| panel.child(remark(state, session, dispatch))))
        .maybe(state.shown_panels().has(Part::Timeline).then(|| charts.child(scrubber)))
}

fn controls(state: &State, dispatch: &Dispatch) -> Tag {
    let travel =
        |class, title, travel| tag("button", class).attr("title", title).on_click(dispatch, Action::Travel(travel));
    let (shape, label) = if state.clock.is_playing { ("pause", say("Pause")) } else { ("play", say("Play")) };
    let play = tag("button", if state.clock.is_playing { "toggle" } else { "toggle primary" });
    let skip =
        travel("", say("Jump to the next thing that happens"), Travel::Skip).attr("aria-label", say("Skip ahead"));
    div("row clock")
        .child(
            travel("", say("Go back to the decision before"), Travel::Back).child(icon("step back")).text(say("Back")),
        )
        .child(play.on_click(dispatch, Action::TogglePlay).child(icon(shape)).text(label))
        .child(travel("", say("Run to the next decision"), Travel::Step).child(icon("step")).text(say("Step")))
        .child(skip.child(icon("skip")).text(say("Skip")))
}

fn status(state: &State, session: &Session, dispatch: &Dispatch) -> Tag {
    let end = session.latest().now();
    let latest = session.is_in_past().then(|| {
        button("", &say_with("To {}", &[&readout(end)]), dispatch, Action::Travel(Travel::Seek(end)))
            .attr("title", say("Return to the latest moment"))
    });
    let zoom = (end >= 2 * MINUTE || state.timeline.zoom.is_some()).then(|| {
        button("", say("Zoom"), dispatch, Action::ToggleZoom)
            .attr("title", say("Chart only one minute"))
            .state("aria-pressed", state.timeline.zoom.is_some())
    });
    let reset = (state.embed.is_guest && !state.shown_panels().has(Part::Header))
        .then(|| icon_button("reload", say("Reset")).on_click(dispatch, Action::Restart { is_empty: state.is_empty }));
    let mut speeds = SPEEDS.iter().map(|(name, rate)| option(name, &[name, "×"].concat(), *rate == state.clock.rate));
    div("row status")
        .child(span("time", &readout(session.now())).attr("role", "timer").attr("aria-label", say("Cluster time")))
        .maybe(latest)
        .child(
            div("row end").maybe(zoom).child(menu(say("Speed"), &mut speeds, dispatch, Action::SetSpeed)).maybe(reset),
        )
}

/// The way back to old futures, a choice of workload, or else a hint.
fn remark(state: &State, session: &Session, dispatch: &Dispatch) -> Tag {
    let is_own = state.comparing.is_none();
    let futures = futures(session, dispatch);
    let workloads = is_own.then(|| workload_menu(&state.scene, &state.timeline.chosen, dispatch)).flatten();
    let hint = match () {
        _ if state.timeline.is_settled => say("Nothing more is about to happen."),
        _ if futures.is_some() || workloads.is_some() => "",
        _ if session.is_in_past() && is_own => say("A change here starts a new future."),
        _ => say("Drag the chart to rewind."),
    };
    div("row remark")
        .child(span(if state.timeline.is_settled { "muted news" } else { "muted" }, hint).attr("aria-live", "polite"))
        .maybe(futures)
        .maybe(workloads)
}

fn futures(session: &Session, dispatch: &Dispatch) -> Option<Tag> {
    let span_of = |future| say_with("{} to {}", &[&readout(session.parting(future)), &readout(future.end())]);
    match session.futures() {
        [] => None,
        [only] => Some(
            button("", say("Bring back the other future"), dispatch, Action::Travel(Travel::BringBack(0)))
                .attr("title", &span_of(only)),
        ),
        all => {
            let listed =
                all.iter().enumerate().rev().map(|(index, future)| option(&index.to_string(), &span_of(future), false));
            let mut options = std::iter::once(option("", say("Bring back a future…"), true)).chain(listed);
            let choose = |index: String| Action::Travel(Travel::BringBack(index.parse().unwrap_or(usize::MAX)));
            Some(menu(say("Bring back a future"), &mut options, dispatch, choose).on(
                ListenerKind::onchange,
                |event: &Event| {
                    field(event).set_value("");
                },
            ))
        }
    }
}

fn workload_menu(scene: &Scene, chosen: &str, dispatch: &Dispatch) -> Option<Tag> {
    let shown = key(charted(scene, chosen)?);
    let all: Vec<_> = scene.workloads.iter().filter(|workload| workload.rollout.is_some()).collect();
    let mut options = all.iter().map(|view| option(&key(view), &view.name, key(view) == shown));
    (all.len() > 1).then(|| {
        let menu = menu(say("Charted workload"), &mut options, dispatch, Action::Chart);
        div("row").child(span("muted", say("Chart of"))).child(menu)
    })
}

fn option(value: &str, label: &str, is_selected: bool) -> Tag {
    tag("option", "").attr("value", value).flag("selected", is_selected).text(label)
}

fn menu(name: &str, options: &mut dyn Iterator<Item = Tag>, dispatch: &Dispatch, act: fn(String) -> Action) -> Tag {
    tag("select", "").attr("aria-label", name).children(options).on_input(dispatch, Box::new(act))
}

/// A `select` has the same `value` property.
fn field(event: &Event) -> HtmlInputElement {
    event.target_unchecked_into()
}

/// An unseen range input lies over the chart, so that mouse, touch and screen readers all work as they do elsewhere.
fn slider(now: Time, end: Time, window: Window, dispatch: &Dispatch) -> Tag {
    let keys = dispatch.clone();
    tag("input", "")
        .attr("type", "range")
        .attr("aria-label", say("Moment"))
        .attr("title", say("Drag to rewind. Arrow keys move by a second, and with Shift by a decision."))
        .attr("min", &window.from.to_string())
        .attr("max", &(window.from + window.length).to_string())
        .attr("aria-valuetext", &say_with("{} of {}", &[&readout(now), &readout(end)]))
        .value(&now.to_string())
        .on_input(dispatch, Box::new(move |time| Action::Travel(Travel::Seek(time.parse().unwrap_or(now)))))
        .on(ListenerKind::onkeydown, move |event: &KeyboardEvent| {
            let travel = match (event.key().as_str(), event.shift_key()) {
                ("ArrowLeft" | "ArrowDown", true) => Travel::Back,
                ("ArrowRight" | "ArrowUp", true) => Travel::Step,
                ("ArrowLeft" | "ArrowDown", _) => Travel::Seek(now.saturating_sub(SECOND)),
                ("ArrowRight" | "ArrowUp", _) => Travel::Seek(now + SECOND),
                ("PageDown", _) => Travel::Seek(now.saturating_sub(10 * SECOND)),
                ("PageUp", _) => Travel::Seek(now + 10 * SECOND),
                ("Home", _) => Travel::Seek(0),
                ("End", _) => Travel::Seek(end),
                _ => return,
            };
            event.prevent_default();
            keys.dispatch(Action::Travel(travel));
        })
}
