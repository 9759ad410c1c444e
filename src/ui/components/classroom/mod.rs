//! Lessons, their list, and the presenter's bar.

mod lesson;
mod list;
mod listing;
mod presenter;
mod prose;
mod score;

use rollout_lab::session::Session;
use rollout_lab::words::say;
use yew::prelude::*;

use crate::markup::{Tag, button, div, tag};
use crate::state::classroom::{Teach, Veil};
use crate::state::panels::Part;
use crate::state::{Action, Dispatch, State};
use lesson::LessonPanel;
use list::LessonList;
pub use presenter::presenter_bar;

pub fn lesson_panel(state: &State, session: &Session, dispatch: &Dispatch) -> Html {
    let Some(taking) = state.classroom.taking.clone().filter(|_| state.shown_panels().has(Part::Lesson)) else {
        return Html::default();
    };
    let cost = taking.attempt.lesson.is_challenge().then(|| taking.attempt.cost(session));
    let has_started = state.clock.is_playing || session.now() > taking.attempt.began.time;
    let can_leave = state.shown_panels().has(Part::Header);
    html! { <LessonPanel {taking} {cost} {has_started} {can_leave} dispatch={dispatch.clone()} /> }
}

pub fn lesson_list(state: &State, dispatch: &Dispatch) -> Html {
    match state.classroom.list.clone().filter(|list| !list.is_empty()) {
        Some(list) => html! { <LessonList {list} host={state.host.clone()} dispatch={dispatch.clone()} /> },
        None => Html::default(),
    }
}

/// Stands in for Why, which would give the answer away.
pub fn veil(veil: Veil, dispatch: &Dispatch) -> Tag {
    let words = |text| div("veil").child(tag("p", "muted").text(text));
    match veil {
        Veil::UntilPrediction => words(say("This panel explains what happens, once you have made your prediction.")),
        Veil::UntilAsked => words(say("This panel would give the cause away.")).child(teach(
            "",
            say("Show Why"),
            dispatch,
            Teach::ShowWhy,
        )),
    }
}

pub fn teach(class: &str, label: &str, dispatch: &Dispatch, action: Teach) -> Tag {
    button(class, label, dispatch, Action::Teach(action))
}
