use gloo_timers::callback::Timeout;
use yew::prelude::*;

use crate::state::{Action, State};

/// Sleeps until the lab has something new to show. There is no frame loop, and a paused lab has no timer at all.
#[hook]
pub fn use_ticker(state: &UseReducerHandle<State>) {
    let delays = state.engines().into_iter().filter_map(|engine| state.clock.next_tick(&engine.borrow()));
    let delay = if state.keeping.opening.is_some() { Some(0) } else { delays.min() };
    let dispatch = state.dispatcher();
    // Dropping the old timer cancels it, as does dropping the component.
    *use_mut_ref(|| None).borrow_mut() =
        delay.map(|delay| Timeout::new(delay, move || dispatch.dispatch(Action::Tick)));
}
