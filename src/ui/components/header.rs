use rollout_lab::words::{Language, say};
use web_sys::{Event, HtmlInputElement};
use yew::prelude::*;
use yew::virtual_dom::ListenerKind;

use super::classroom::teach;
use crate::hooks::use_language;
use crate::host::Host;
use crate::markup::{Tag, button, div, icon, icon_button, tag};
use crate::state::classroom::{Present, Teach};
use crate::state::comparing::Compare;
use crate::state::sharing::{Share, Snippet};
use crate::state::{Action, Dispatch, State};

#[derive(Properties, PartialEq)]
struct HeaderProps {
    host: Host,
    /// A code and a name in turn. They load after the first drawing.
    languages: Vec<String>,
    is_empty: bool,
    is_comparing: bool,
    has_lesson: bool,
    dispatch: Dispatch,
}

pub fn header(state: &State, dispatch: &Dispatch) -> Html {
    html! {
        <Header host={state.host.clone()} languages={state.host.words().offered()} is_empty={state.is_empty}
            is_comparing={state.comparing.is_some()} has_lesson={state.classroom.taking.is_some()} dispatch={dispatch.clone()} />
    }
}

#[component]
fn Header(props: &HeaderProps) -> Html {
    use_language();
    let (host, is_empty, dispatch) = (props.host.clone(), props.is_empty, &props.dispatch);
    let other_start = if is_empty { say("Example") } else { say("Empty cluster") };
    let share = button("", say("Share"), dispatch, Action::Share(Share::Open));
    let teaching = div("row teaching").child(teach("", say("Lessons"), dispatch, Teach::AskForList)).child(teach(
        "presents",
        say("Present"),
        dispatch,
        Teach::Present(Present::Start),
    ));
    // The first button is the same element either way, so it keeps the focus.
    let starts = match props.is_comparing {
        true => div("row starts").child(button("", say("Back to the lab"), dispatch, Action::Compare(Compare::Close))),
        false if props.has_lesson => {
            div("row starts").child(share).child(teach("", say("Close the lesson"), dispatch, Teach::Close))
        }
        false => div("row starts")
            .child(button("", say("Compare"), dispatch, Action::Compare(Compare::Choose(Some(0)))))
            .child(share)
            .child(button("embeds", say("Embed"), dispatch, Action::Share(Share::Embed(Snippet::default()))))
            .child(button("", say("Reset"), dispatch, Action::Restart { is_empty }))
            .child(button("other", other_start, dispatch, Action::Restart { is_empty: !is_empty })),
    };
    let theme = icon_button("theme", say("Switch light and dark"))
        .on(ListenerKind::onclick, move |_: &Event| host.toggle_theme());
    let brand = tag("h1", "").child(icon("logo")).text("Rollout Lab");
    tag("header", "row").child(brand).child(teaching).child(starts).maybe(language_switcher(props)).child(theme).into()
}

/// An icon, under a menu that cannot be seen until it opens.
fn language_switcher(HeaderProps { host, languages, .. }: &HeaderProps) -> Option<Tag> {
    host.option("standalone")?;
    let host = host.clone();
    let mut options = languages.chunks_exact(2).map(|language| {
        let option = tag("option", "").attr("value", &language[0]).attr("lang", &language[0]);
        option.flag("selected", language[0] == Language::current().code()).text(&language[1])
    });
    let menu = tag("select", "").attr("aria-label", say("Language")).attr("title", say("Language"));
    let menu = menu.children(&mut options).on(ListenerKind::oninput, move |event: &Event| {
        host.switch_language(&event.target_unchecked_into::<HtmlInputElement>().value());
    });
    Some(div("language").child(icon("globe")).child(menu))
}
