use rollout_lab::manifest::time::Time;
use web_sys::{Event, HtmlSelectElement};
use yew::TargetCast;
use yew::virtual_dom::ListenerKind;

use crate::markup::{Tag, button, div, icon, icon_button, span, tag};
use crate::state::clock::{SPEEDS, readout};
use crate::state::{Action, Dispatch, State};

pub fn header(state: &State, now: Time, dispatch: &Dispatch) -> Tag {
    let host = state.host.clone();
    let other_start = if state.is_empty { "Example" } else { "Empty cluster" };
    let starts = div("row starts")
        .child(button("", "Reset", dispatch, Action::Restart { is_empty: state.is_empty }))
        .child(button("", other_start, dispatch, Action::Restart { is_empty: !state.is_empty }))
        .child(
            icon_button("theme", "Switch light and dark")
                .on(ListenerKind::onclick, move |_: &Event| host.toggle_theme()),
        );
    let brand = tag("h1", "").child(icon("logo")).text("Rollout Lab");
    tag("header", "row").child(brand).child(clock(state, now, dispatch)).child(starts)
}

fn clock(state: &State, now: Time, dispatch: &Dispatch) -> Tag {
    let (shape, label) = if state.clock.is_playing { ("pause", "Pause") } else { ("play", "Play") };
    let play = tag("button", if state.clock.is_playing { "toggle" } else { "toggle primary" });
    let step = tag("button", "").attr("title", "Run to the next decision").on_click(dispatch, Action::Step);
    let mut options = SPEEDS.iter().map(|(name, rate)| {
        tag("option", "").attr("value", name).flag("selected", *rate == state.clock.rate).text(&[name, "×"].concat())
    });
    let changes = dispatch.clone();
    let speed = tag("select", "").attr("aria-label", "Speed").children(&mut options).on(
        ListenerKind::onchange,
        move |event: &Event| {
            changes.dispatch(Action::SetSpeed(event.target_unchecked_into::<HtmlSelectElement>().value()));
        },
    );
    div("row clock")
        .child(play.on_click(dispatch, Action::TogglePlay).child(icon(shape)).text(label))
        .child(step.child(icon("step")).text("Step"))
        .child(speed)
        .child(span("time", &readout(now)).attr("role", "timer").attr("aria-label", "Cluster time"))
}
