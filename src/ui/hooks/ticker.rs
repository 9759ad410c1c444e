use gloo_timers::callback::Timeout;
use yew::prelude::*;

use crate::state::{Action, State};

/// Sleeps until the lab has something new to show. There is no frame loop, and a paused lab has no timer at all.
#[hook]
pub fn use_ticker(state: &UseReducerHandle<State>) {
    let delay = state.clock.next_tick(&state.engine.borrow());
    let dispatch = state.dispatcher();
    // Dropping the old timer cancels it, as does dropping the component.
    *use_mut_ref(|| None).borrow_mut() =
        delay.map(|delay| Timeout::new(delay, move || dispatch.dispatch(Action::Tick)));
}
