//! Sends a sample of the requests along the wires. The stylesheet moves them, so nothing here runs per frame.

use rollout_lab::cluster::traffic::{Request, Traffic};
use rollout_lab::manifest::time::{SECOND, Time};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::wires::{Point, ends, place_within};
use super::{element, find, find_all, use_after_render};
use crate::components::hue;
use crate::state::clock::TRAFFIC_MILLISECONDS;

/// On the whole stage.
const MAX_DOTS: usize = 48;
/// Of the served and of the failed, at each look while time runs, and in a still picture.
const MOST_ADDED: usize = 1;
const MOST_STILL: usize = 8;
/// Real milliseconds along one wire, as in traffic.css.
const TRAVEL: i64 = 500;
/// How far a request with no wire to follow falls from its card, in pixels.
const DROP: i32 = 22;

/// While time runs, requests that have ended since the last render set out. While it stands still, the layer shows
/// those that were on their way at that moment, which is what keeps it true after a step or a rewind.
#[hook]
pub fn use_dots(layer: &NodeRef, target: &str, traffic: Option<&Traffic>, now: Time, pace: Option<u64>) {
    let last = use_mut_ref(|| (0, None)).replace((now, pace));
    let is_afresh = pace.is_none() || last.1.is_none() || now < last.0;
    let (since, most) = if is_afresh { (0, MOST_STILL) } else { (last.0, MOST_ADDED) };
    let mut dots = Vec::new();
    for is_lost in [true, false] {
        let due: Vec<(&Request, i64)> = (traffic.iter().flat_map(|traffic| &traffic.recent))
            .filter(|request| request.ended > since && request.loss.is_some() == is_lost)
            .map(|request| (request, delay(request, target, now, pace)))
            .filter(|dot| dot.1 > -TRAVEL)
            .collect();
        dots.extend(due.iter().step_by(due.len().div_ceil(most).max(1)).map(|dot| (dot.0.clone(), dot.1)));
    }
    let (layer, target) = (layer.clone(), target.to_owned());
    use_after_render(Box::new(move || {
        let Some(layer) = element(&layer) else { return };
        if is_afresh {
            layer.set_text_content(None);
        }
        if !dots.is_empty() {
            add(&layer, &target, &dots, pace.is_none());
        }
    }));
}

/// Real milliseconds until a request's dot sets out. Dots trail by one look, so that they leave evenly.
fn delay(request: &Request, target: &str, now: Time, pace: Option<u64>) -> i64 {
    let age = now.saturating_sub(request.ended) * SECOND / pace.unwrap_or(SECOND);
    let is_second_leg = request.backend.is_some() && target.starts_with("service/");
    TRAFFIC_MILLISECONDS as i64 + if is_second_leg { TRAVEL } else { 0 } - age as i64
}

fn add(layer: &HtmlElement, target: &str, dots: &[(Request, i64)], is_still: bool) -> Option<()> {
    let around = |selector| layer.closest(selector).ok().flatten();
    let (section, card) = (around(".section")?, around(".card")?);
    let room = MAX_DOTS.saturating_sub(find_all(&around(".stage")?, ".dots i").len());
    let origin = place_within(&section, layer);
    // Everything is measured before anything is added, so that the browser lays the page out once.
    let ways: Vec<_> = dots.iter().take(room).map(|dot| way(&section, card.unchecked_ref(), target, &dot.0)).collect();
    for ((request, delay), way) in dots.iter().zip(ways) {
        let Some((from, to)) = way else { continue };
        let dot: HtmlElement = layer.owner_document()?.create_element("i").ok()?.unchecked_into();
        let colour = request.version.as_ref().filter(|_| request.loss.is_none()).map(|version| hue(version.colour));
        dot.set_class_name(colour.as_deref().unwrap_or("lost icon fail"));
        let (left, top, across, down) = (from.0 - origin.left, from.1 - origin.top, to.0 - from.0, to.1 - from.1);
        let state = if is_still { "paused" } else { "running" };
        dot.style().set_css_text(&format!(
            "left:{left}px;top:{top}px;--across:{across}px;--down:{down}px;--delay:{delay}ms;--state:{state}"
        ));
        layer.append_child(&dot).ok();
    }
    Some(())
}

/// A wire leads to a route's Service, to a pod, or in a dense section to a whole revision.
fn way(section: &Element, card: &HtmlElement, target: &str, request: &Request) -> Option<(Point, Point)> {
    let colour = request.version.as_ref().map(|version| version.colour.to_string());
    let next = if target.starts_with("service/") { &request.pod } else { &request.backend };
    let mut names = next.iter().map(|next| next.name()).chain(colour.as_deref());
    let wire = names.find_map(|name| find(section, &["[data-link=\"", target, " ", name, "\"]"].concat()));
    wire.and_then(|wire| ends(section, &wire)).or_else(|| {
        let card = place_within(section, card);
        let from = (card.left + card.width * (3 + (request.number * 2 % 5) as i32) / 10, card.top + card.height);
        request.loss.map(|_| (from, (from.0, from.1 + DROP)))
    })
}
