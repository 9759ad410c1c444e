//! The traffic of a Service or a route: its switch, its counters, its latest requests and a preview.

use rollout_lab::words::{say, say_with};
use std::fmt::Write;

use rollout_lab::api::Kind;
use rollout_lab::cluster::scene::HUES;
use rollout_lab::cluster::traffic::{Loss, RECENT_KEPT, Request, Traffic};
use yew::prelude::*;
use yew::virtual_dom::ListenerKind;

use super::live::Live;
use super::preview::browser;
use super::{StageProps, hue, workload::short_images};
use crate::hooks::{end_dot, use_dots, use_language};
use crate::markup::{Tag, command_button, div, icon, span, tag};
use crate::state::Dispatch;

const USUAL_RATE: u32 = 20;
/// An older version is listed only while it has a recent request.
const VERSIONS_ALWAYS_LISTED: usize = 2;

#[derive(Properties, PartialEq)]
struct MeterProps {
    kind: &'static str,
    namespace: String,
    name: String,
    dispatch: Dispatch,
}

pub fn meter(props: &StageProps, kind: &'static str, namespace: &str, name: &str) -> Html {
    html! { <Meter {kind} namespace={namespace.to_owned()} name={name.to_owned()} dispatch={props.dispatch.clone()} /> }
}

/// `kind/name`, as `lab` takes it and as wires name their start.
pub fn target(kind: &str, name: &str) -> String {
    [&kind.to_ascii_lowercase(), "/", name].concat()
}

pub fn traffic_command(target: &str, is_on: bool) -> String {
    format!("lab traffic {target} --rate {}", if is_on { USUAL_RATE } else { 0 })
}

#[component]
fn Meter(props: &MeterProps) -> Html {
    use_language();
    let (live, reloads) = (use_context::<Live>(), use_state(|| 0));
    let layer = use_node_ref();
    let session = live.as_ref().map(|live| live.engine.borrow());
    let found = session.as_ref().map(|session| session.cluster()).zip(Kind::named(&props.kind.to_ascii_lowercase()));
    let traffic = found.and_then(|(cluster, kind)| cluster.traffic(kind, &props.namespace, &props.name));
    let (target, now) = (target(props.kind, &props.name), found.map_or(0, |found| found.0.now()));
    use_dots(&layer, &target, traffic, now, live.as_ref().and_then(|live| live.pace));

    let preview = found.and_then(|(cluster, kind)| cluster.preview(kind, &props.namespace, &props.name, *reloads));
    let rate = traffic.map_or(0, |traffic| traffic.rate);
    let switch = command_button("", &props.dispatch, &props.namespace, traffic_command(&target, rate == 0))
        .attr("aria-label", &say_with("Traffic to {}", &[&target]))
        .state("aria-pressed", rate > 0)
        .child(icon(if rate > 0 { "stop" } else { "play" }))
        .child(if rate > 0 { span("", &say_with("{} req/s", &[&rate])) } else { span("offer", say("Send traffic")) });
    let details = div("row wraps details")
        .maybe(traffic.map(breakdown))
        .maybe(traffic.map(strip))
        .maybe(preview.map(|preview| browser(&props.name, &preview, &reloads)));
    div(if traffic.is_some() { "meter used" } else { "meter" })
        .child(div("row switch").child(switch).maybe(traffic.map(totals)))
        .child(details)
        .child(div("dots").attr("aria-hidden", "true").on(ListenerKind::onanimationend, end_dot).node(&layer))
        .into()
}

/// A number that changes ten times a second. Its box has a width of its own, so only a new digit lays the card out again.
fn figure(name: &'static str, text: &str) -> Tag {
    let width = text.len() as u32 * 10 + if text.ends_with('%') { 5 } else { 0 };
    tag(name, "figure").style(&format!("width:{}.{}ch", width / 10, width % 10)).child(span("apart", text))
}

fn totals(Traffic { tally, .. }: &Traffic) -> Tag {
    let count = |class, shape, count: u64, word| {
        tag("span", class).child(icon(shape)).child(figure("b", &count.to_string())).child(span("wide", word))
    };
    div("row totals").child(count("served", "pass", tally.served, say("served"))).child(count(
        if tally.failed() > 0 { "failed bad" } else { "failed" },
        "fail",
        tally.failed(),
        say("failed"),
    ))
}

/// What each version has served, with its share of the latest requests while several share them, and what was lost.
fn breakdown(Traffic { tally, recent, .. }: &Traffic) -> Tag {
    let mut versions = tally.versions.iter().enumerate().filter_map(|(place, counts)| {
        let latest = recent.iter().filter(|request| request.version.as_ref() == Some(&counts.version)).count();
        let is_shared = latest > 0 && latest < recent.iter().filter(|request| request.version.is_some()).count();
        let share = is_shared
            .then(|| tag("span", "portion").child(figure("span", &format!("{}%", latest * 100 / recent.len()))));
        let (image, served, failed) = (&counts.version.image, counts.served, counts.failed);
        let title = say_with(
            "{}: {} served, {} failed, and {} of the last {}",
            &[&image, &served, &failed, &latest, &recent.len()],
        );
        (latest > 0 || place + VERSIONS_ALWAYS_LISTED >= tally.versions.len()).then(|| {
            tag("span", &["version ", &hue(counts.version.colour)].concat())
                .attr("title", &title)
                .child(tag("code", "").text(&short_images(image)))
                .maybe(share)
                .child(tag("span", "count").child(icon("pass")).child(figure("span", &served.to_string())))
                .maybe(
                    (failed > 0)
                        .then(|| tag("span", "loss").child(icon("fail")).child(figure("span", &failed.to_string()))),
                )
        })
    });
    let mut losses = Loss::ALL
        .into_iter()
        .filter(|loss| tally.lost[*loss as usize] > 0)
        .map(|loss| span("loss sort", &format!("{} × {}", tally.lost[loss as usize], say(loss.words()))));
    div("breakdown").children(&mut versions).children(&mut losses)
}

/// The latest requests from left to right. A failure is a taller mark, so that it does not rely on its colour.
fn strip(Traffic { recent, .. }: &Traffic) -> Tag {
    let marks = |class: &str, height: &str, is_marked: &dyn Fn(&Request) -> bool| {
        let mut path = String::new();
        for (age, _) in recent.iter().rev().enumerate().filter(|(_, request)| is_marked(request)) {
            write!(path, "M{}.5 {height}", RECENT_KEPT - 1 - age).ok();
        }
        tag("path", class).attr("d", &path)
    };
    let hue_of = |request: &Request| request.version.as_ref().map(|version| version.colour % HUES);
    let mut served = (0..HUES).map(|colour| {
        marks(&hue(colour), "2.5V7.5", &|request| request.loss.is_none() && hue_of(request) == Some(colour))
    });
    let picture = tag("svg", "").attr("viewBox", &format!("0 0 {RECENT_KEPT} 10")).attr("preserveAspectRatio", "none");
    div("strip").attr("title", &say_with("The last {} requests", &[&RECENT_KEPT])).child(
        div("apart")
            .child(picture.children(&mut served).child(marks("lost", "0V10", &|request| request.loss.is_some()))),
    )
}
