//! A file per part of the page. Each takes values and dispatches actions.

mod app;
mod classroom;
mod comparison;
mod diff;
mod editor;
mod embedding;
mod findings;
mod header;
mod inspector;
mod messages;
mod report;
mod share;
mod side;
mod stage;
mod terminal;
mod timeline;
mod why;
mod working;

pub use app::{App, AppProps};
pub use editor::EditorProps;
pub use stage::hue;

use web_sys::{Element, Event};
use yew::TargetCast;
use yew::virtual_dom::ListenerKind;

use crate::hooks::{find, reveal};
use crate::markup::{Tag, tag};

/// Makes a button scroll to the part of the lab where its effect shows.
fn revealing(button: Tag, part: &'static str) -> Tag {
    button.on(ListenerKind::onclick, move |event: &Event| {
        let lab = event.target_unchecked_into::<Element>().closest(".lab").ok().flatten();
        lab.and_then(|lab| find(&lab, part)).inspect(|part| reveal(part));
    })
}

/// Adds a sentence of the engine's, which puts code between backticks.
fn worded(parent: Tag, sentence: &str) -> Tag {
    let parts = sentence.split('`').enumerate();
    parts.fold(
        parent,
        |parent, (index, part)| {
            if index % 2 == 0 { parent.text(part) } else { parent.child(tag("code", "").text(part)) }
        },
    )
}
