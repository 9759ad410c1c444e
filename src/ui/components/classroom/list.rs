//! The dialog that lists lessons and challenges, and opens a teacher's own.

use rollout_lab::lesson::Prose;
use rollout_lab::words::{say, say_with};
use web_sys::{Event, HtmlInputElement};
use yew::prelude::*;
use yew::virtual_dom::ListenerKind;

use super::{score, teach};
use crate::hooks::{pick_lesson, use_dialog, use_language};
use crate::host::Host;
use crate::markup::{Tag, icon, span, tag};
use crate::shared::Shared;
use crate::state::classroom::{Listed, Teach};
use crate::state::{Action, Dispatch};

#[derive(Properties, PartialEq)]
pub struct ListProps {
    pub list: Shared<Vec<Listed>>,
    pub host: Host,
    pub dispatch: Dispatch,
}

#[component]
pub fn LessonList(ListProps { list, host, dispatch }: &ListProps) -> Html {
    use_language();
    let dialog = use_dialog(say("Lessons"), dispatch, Action::Teach(Teach::CloseList));
    let address = use_node_ref();
    let next = list.iter().position(|listed| !listed.progress.is_finished);
    let group = |is_challenge: bool| {
        let all = list.iter().enumerate().filter(|(_, listed)| listed.lesson.is_challenge() == is_challenge);
        let mut entries = all
            .zip(1..)
            .map(|((index, listed), number)| tag("li", "").child(entry(listed, number, next == Some(index), dispatch)));
        tag("ol", "").children(&mut entries)
    };
    dialog
        .class("lessons")
        .child(group(false))
        .child(tag("h3", "").text(say("Challenges: this rollout is broken, fix it")))
        .child(group(true))
        .child(tag("h3", "").text(say("Your own")))
        .child(own(host, &address, dispatch))
        .into()
}

fn entry(Listed { name, lesson, progress }: &Listed, number: u32, is_next: bool, dispatch: &Dispatch) -> Tag {
    let state = match progress.best.zip(lesson.settings.par) {
        Some((best, par)) => Some(score::stars(best, par)),
        None if progress.is_finished => Some(tag("span", "finished").child(icon("pass")).text(say("Finished"))),
        None if is_next && progress.step == 0 => Some(span("next", say("Start here"))),
        None => (progress.step > 0)
            .then(|| span("muted", &say_with("Step {} of {}", &[&(progress.step + 1), &lesson.steps.len()]))),
    };
    teach("", "", dispatch, Teach::Ask(name.clone()))
        .attr("data-lesson", name)
        .flag("autofocus", is_next)
        .child(span("number", &number.to_string()))
        .child(tag("b", "").text(&lesson.title))
        .maybe(state)
        .child(span("muted summary", &Prose::plain(lesson.introduction.get(..1).unwrap_or_default())))
}

fn own(host: &Host, address: &NodeRef, dispatch: &Dispatch) -> Tag {
    let (host, picks, asks, typed) = (host.clone(), dispatch.clone(), dispatch.clone(), address.clone());
    let file = tag("button", "").attr("type", "button").text(say("Open a file"));
    let field = tag("input", "").node(address).attr("type", "url").flag("required", true);
    tag("form", "row wraps")
        .child(file.on(ListenerKind::onclick, move |_: &Event| pick_lesson(&host, &picks)))
        .child(field.attr("placeholder", "https://…/lesson.md").attr("aria-label", say("A lesson's URL")))
        .child(tag("button", "").text(say("Open the URL")))
        .on(ListenerKind::onsubmit, move |event: &Event| {
            event.prevent_default();
            let url = typed.cast::<HtmlInputElement>().map(|field| field.value());
            asks.dispatch(Action::Teach(Teach::Ask(url.unwrap_or_default())));
        })
}
