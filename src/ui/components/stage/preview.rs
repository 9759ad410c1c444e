//! A line that shows what a browser would get now, and from which pod.

use rollout_lab::cluster::short_name;
use rollout_lab::cluster::traffic::{Loss, Preview};
use rollout_lab::words::{say, say_with};
use web_sys::Event;
use yew::prelude::*;
use yew::virtual_dom::ListenerKind;

use super::hue;
use super::live::Live;
use crate::hooks::use_language;
use crate::markup::{Tag, div, icon, span, tag};

const MAX_LETTERS: usize = 200;

pub fn browser(address: &str, preview: &Preview, reloads: &UseStateHandle<u64>) -> Tag {
    let (reloads, label) = (reloads.clone(), say_with("Reload {}", &[&address]));
    let reload = tag("button", "quiet")
        .attr("aria-label", &label)
        .attr("title", say("What a browser would get now. Click to ask again."))
        .on(ListenerKind::onclick, move |_: &Event| reloads.set(*reloads + 1))
        .child(icon("reload"))
        .text("GET");
    let status = preview.page.as_ref().map(|page| page.0);
    let page = preview.page.as_ref().map(|page| page.1.trim()).filter(|body| !body.is_empty());
    let body: String = page
        .or(preview.loss.filter(|loss| *loss != Loss::ServerError).map(Loss::words).map(say))
        .unwrap_or_default()
        .chars()
        .take(MAX_LETTERS)
        .collect();
    let colour = preview.version.as_ref().map(|version| hue(version.colour)).unwrap_or_default();
    let pod =
        preview.pod.as_ref().map(|pod| span("from", &say_with("from {}", &[&short_name(pod)])).attr("title", pod));
    div(&["preview ", &colour, if status.is_none_or(|status| status >= 400) { " bad" } else { "" }].concat())
        .child(reload)
        .child(status.map_or_else(|| icon("fail"), |status| span("status", &status.to_string())))
        .child(tag("code", "").attr("title", &body).text(&body))
        .maybe(pod)
}

/// A preview of each port that `kubectl port-forward` holds open.
#[component]
pub fn Forwards() -> Html {
    use_language();
    let (live, reloads) = (use_context::<Live>(), use_state(|| 0));
    let previews = live.map(|live| live.engine.borrow().cluster().forwarded_previews(*reloads)).unwrap_or_default();
    let mut ports = previews.iter().map(|(port, preview)| {
        let address = format!("localhost:{port}");
        div("row wraps forward")
            .child(span("label", say("Port-forward")))
            .child(tag("b", "").text(&address))
            .child(browser(&address, preview, &reloads))
    });
    div("forwards").children(&mut ports).into()
}
