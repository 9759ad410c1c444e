use gloo_timers::callback::Timeout;
use wasm_bindgen::closure::Closure;
use yew::prelude::*;

use crate::state::{Action, State};

/// Sleeps until the lab has something new to show. There is no frame loop, and a paused lab has no timer at all.
/// The clock starts only once the whole engine is in, so that the first download needs to draw just one frame.
#[hook]
pub fn use_ticker(state: &UseReducerHandle<State>) {
    let is_loaded = use_state(|| false);
    let (host, loaded) = (state.host.clone(), is_loaded.setter());
    use_effect_with((), move |_| host.when_loaded(Closure::once_into_js(move || loaded.set(true))));
    let delays = state.engines().into_iter().filter_map(|engine| state.clock.next_tick(&engine.borrow()));
    let is_busy = state.keeping.opening.is_some() || state.working.is_some() || !state.waiting.is_empty();
    let delay = if is_busy { Some(0) } else { delays.chain(state.next_turn()).min() };
    let dispatch = state.dispatcher();
    // Dropping the old timer cancels it, as does dropping the component.
    *use_mut_ref(|| None).borrow_mut() =
        delay.filter(|_| *is_loaded).map(|delay| Timeout::new(delay, move || dispatch.dispatch(Action::Tick)));
}
