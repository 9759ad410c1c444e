use rollout_lab::words::say;
use web_sys::{Event, HtmlDialogElement};
use yew::prelude::*;
use yew::virtual_dom::ListenerKind;

use super::use_after_render;
use crate::markup::{Tag, div, icon_button, tag};
use crate::state::{Action, Dispatch};

/// A modal dialog with its heading, which dispatches `closed` however it is closed.
#[hook]
pub fn use_dialog(heading: &'static str, dispatch: &Dispatch, closed: Action) -> Tag {
    let node = use_node_ref();
    let (opened, own, dispatch) = (node.clone(), node.clone(), dispatch.clone());
    use_after_render(Box::new(move || {
        opened.cast::<HtmlDialogElement>().map(|dialog| dialog.show_modal());
    }));
    // Closing it the browser's way gives the focus back to the button that opened it.
    let close = icon_button("close", say("Close")).on(ListenerKind::onclick, move |_: &Event| {
        own.cast::<HtmlDialogElement>().inspect(|dialog| dialog.close());
    });
    tag("dialog", "")
        .node(&node)
        .attr("aria-label", heading)
        .on(ListenerKind::onclose, move |_: &Event| dispatch.dispatch(closed.clone()))
        .child(div("row spread").child(tag("h2", "").text(heading)).child(close))
}
