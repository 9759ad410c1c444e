use web_sys::Event;
use yew::virtual_dom::ListenerKind;

use crate::markup::{Tag, button, div, icon, icon_button, tag};
use crate::state::comparing::Compare;
use crate::state::sharing::Share;
use crate::state::{Action, Dispatch, State};

pub fn header(state: &State, dispatch: &Dispatch) -> Tag {
    let host = state.host.clone();
    let other_start = if state.is_empty { "Example" } else { "Empty cluster" };
    // The first button is the same element either way, so it keeps the focus.
    let starts = match state.comparing {
        Some(_) => div("row starts").child(button("", "Back to the lab", dispatch, Action::Compare(Compare::Close))),
        None => div("row starts")
            .child(button("", "Compare", dispatch, Action::Compare(Compare::Choose(Some(0)))))
            .child(button("", "Share", dispatch, Action::Share(Share::Open)))
            .child(button("", "Reset", dispatch, Action::Restart { is_empty: state.is_empty }))
            .child(button("", other_start, dispatch, Action::Restart { is_empty: !state.is_empty })),
    };
    let theme =
        icon_button("theme", "Switch light and dark").on(ListenerKind::onclick, move |_: &Event| host.toggle_theme());
    let brand = tag("h1", "").child(icon("logo")).text("Rollout Lab");
    tag("header", "row").child(brand).child(starts).child(theme)
}
