use rollout_lab::words::Language;
use wasm_bindgen::prelude::*;
use yew::prelude::*;

use crate::host::Host;
use crate::state::{Action, Dispatch};

/// Every component starts with this, since the one drawn before it may belong to a lab in another language.
#[hook]
pub fn use_language() -> Language {
    let language = use_context::<Language>().unwrap_or_default();
    language.speak();
    language
}

/// Lets the page tell of a new choice of language.
#[hook]
pub fn use_language_choice(host: &Host, dispatch: &Dispatch) {
    let (words, dispatch) = (host.words(), dispatch.clone());
    use_effect_with((), move |_| {
        let follow = Closure::<dyn Fn()>::new(move || dispatch.dispatch(Action::Tick));
        words.set_onchange(follow.as_ref());
        move || {
            words.set_onchange(&JsValue::UNDEFINED);
            drop(follow);
        }
    });
}
