//! The Why panel: what is held up now, pinned above the decisions that led here.

mod feed;
mod pinned;

use web_sys::Event;
use yew::UseStateHandle;
use yew::virtual_dom::ListenerKind;

use super::side::SideProps;
use crate::markup::{Tag, tag};
use crate::shared::Shared;
use crate::state::concern::Concern;
use crate::state::{Action, Dispatch};

pub fn panel(props: &SideProps, body: Tag, unfolded: &UseStateHandle<Vec<u64>>) -> Tag {
    let session = props.engine.borrow();
    let mut body = body
        .attr("class", "scrolls why")
        .child(pinned::cards(props, session.cluster()))
        .child(feed::entries(props, session.cluster(), unfolded));
    // An entry may be gone by the time the pointer leaves it, so the panel is what puts the light out.
    for kind in [ListenerKind::onpointerleave, ListenerKind::onfocusout] {
        let dispatch = props.dispatch.clone();
        body = body.on(kind, move |_: &Event| dispatch.dispatch(Action::Light(None)));
    }
    body
}

/// Makes the pointer or the focus on `entry` light up what it concerns.
fn lighting(mut entry: Tag, dispatch: &Dispatch, concern: std::rc::Rc<dyn Fn() -> Concern>) -> Tag {
    for kind in [ListenerKind::onpointerenter, ListenerKind::onfocusin] {
        let (dispatch, concern) = (dispatch.clone(), concern.clone());
        entry = entry.on(kind, move |_: &Event| dispatch.dispatch(Action::Light(Some(Shared::new(concern())))));
    }
    entry
}

/// The first of several sentences in bold, and the rest.
fn headlined(parent: Tag, sentences: &str) -> Tag {
    let (first, rest) = sentences.split_at(sentences.find(". ").map_or(sentences.len(), |end| end + 1));
    super::worded(parent.child(super::worded(tag("b", ""), first)), rest)
}
