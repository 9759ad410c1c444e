//! Sends a sample of the requests along the wires. The stylesheet moves them, so nothing here runs per frame.

use rollout_lab::cluster::traffic::{Request, Traffic};
use rollout_lab::manifest::time::{SECOND, Time};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement};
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
const ENDED: &str = "[data-ended]";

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
            find_all(&layer, ENDED).iter().for_each(|dot| dot.remove());
            add(&layer, &target, &dots, pace.is_none());
        }
    }));
}

/// Removing a dot takes a layout, so one that has ended waits for the next to be added, unless it is the last.
pub fn end_dot(event: &Event) {
    let dot: Element = event.target_unchecked_into();
    dot.set_attribute("data-ended", "").ok();
    if let Some(layer) = dot.parent_element()
        && find_all(&layer, ENDED).len() == layer.child_element_count() as usize
    {
        layer.set_text_content(None);
    }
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
    let mut added = Vec::new();
    for (request, delay) in dots.iter().take(room) {
        let wire = wire(&section, target, request);
        if wire.is_some() || request.loss.is_some() {
            let dot: HtmlElement = layer.owner_document()?.create_element("i").ok()?.unchecked_into();
            let colour = request.version.as_ref().filter(|_| request.loss.is_none()).map(|version| hue(version.colour));
            dot.set_class_name(colour.as_deref().unwrap_or("lost icon fail"));
            layer.append_child(&dot).ok();
            added.push((dot, wire, request.number, delay));
        }
    }
    // All are added before any is measured, and placing them needs no layout, so the browser lays the page out once.
    let state = if is_still { "paused" } else { "running" };
    for (dot, wire, number, delay) in added {
        let origin = place_within(&section, layer);
        let along_wire = wire.and_then(|wire| ends(&section, &wire));
        let (from, to) = along_wire.unwrap_or_else(|| fall(&section, card.unchecked_ref(), number));
        let (left, top, across, down) = (from.0 - origin.left, from.1 - origin.top, to.0 - from.0, to.1 - from.1);
        dot.style().set_css_text(&format!(
            "--left:{left}px;--top:{top}px;--across:{across}px;--down:{down}px;--delay:{delay}ms;--state:{state}"
        ));
    }
    Some(())
}

/// A wire leads to a route's Service, to a pod, or in a dense section to a whole revision.
fn wire(section: &Element, target: &str, request: &Request) -> Option<HtmlElement> {
    let colour = request.version.as_ref().map(|version| version.colour.to_string());
    let next = if target.starts_with("service/") { &request.pod } else { &request.backend };
    let mut names = next.iter().map(|next| next.name()).chain(colour.as_deref());
    names.find_map(|name| find(section, &["[data-link=\"", target, " ", name, "\"]"].concat()))
}

fn fall(section: &Element, card: &HtmlElement, number: u64) -> (Point, Point) {
    let card = place_within(section, card);
    let from = (card.left + card.width * (3 + (number * 2 % 5) as i32) / 10, card.top + card.height);
    (from, (from.0, from.1 + DROP))
}
