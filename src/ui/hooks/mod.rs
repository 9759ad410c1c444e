//! Behaviour that reaches outside rendering: timers, measuring and the code editor.

mod bridge;
mod classroom;
mod code_editor;
mod dialog;
mod dots;
mod language;
mod motion;
mod review;
mod storage;
mod ticker;
mod wires;

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

pub use bridge::use_bridge;
pub use classroom::{pick_lesson, use_classroom};
pub use code_editor::{EditorHandle, use_code_editor};
pub use dialog::use_dialog;
pub use dots::{end_dot, use_dots};
pub use language::{use_language, use_language_choice};
pub use motion::use_motion;
pub use review::{Review, use_review};
pub use storage::use_storage;
pub use ticker::use_ticker;

/// Runs `effect` after every render. Taking a box keeps one copy of Yew's effect code in the download.
#[hook]
pub fn use_after_render(effect: Box<dyn FnOnce()>) {
    use_effect(effect);
}

pub fn element(node: &NodeRef) -> Option<HtmlElement> {
    node.get().map(JsCast::unchecked_into)
}

/// Whether the key belongs to an input method. Safari ends the composition before it sends the key, and keeps only its code.
pub fn is_composing(event: &KeyboardEvent) -> bool {
    const INPUT_METHOD_KEY: u32 = 229;
    event.is_composing() || event.key_code() == INPUT_METHOD_KEY
}

/// Scrolls to a panel, which matters where the panels are stacked.
pub fn reveal(element: &Element) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

/// Brings a part into view by scrolling only the box that positions it, never the page around that.
pub fn scroll_within(scroller: &HtmlElement, part: &HtmlElement) {
    let (top, room) = (part.offset_top(), scroller.client_height());
    let end = top + part.offset_height() + room / 8;
    scroller.set_scroll_top(scroller.scroll_top().max(end - room).min(top - room / 20));
}

pub fn find(root: &Element, selector: &str) -> Option<HtmlElement> {
    root.query_selector(selector).ok().flatten().map(JsCast::unchecked_into)
}

pub fn find_all(root: &Element, selector: &str) -> Vec<HtmlElement> {
    let Ok(nodes) = root.query_selector_all(selector) else { return Vec::new() };
    (0..nodes.length()).filter_map(|index| nodes.get(index)).map(JsCast::unchecked_into).collect()
}
