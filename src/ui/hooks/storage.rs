use wasm_bindgen::prelude::*;
use yew::prelude::*;

use crate::host::Host;
use crate::state::keeping::Keep;
use crate::state::{Action, Dispatch};

/// Lets the page ask for an autosave, and tell of a new link in its address.
#[hook]
pub fn use_storage(host: &Host, dispatch: &Dispatch) {
    let (storage, dispatch) = (host.storage(), dispatch.clone());
    use_effect_with((), move |_| {
        let [save, open] = [Keep::Save, Keep::OpenLink].map(|action| {
            let dispatch = dispatch.clone();
            Closure::<dyn Fn()>::new(move || dispatch.dispatch(Action::Keep(action.clone())))
        });
        storage.listen(save.as_ref(), open.as_ref());
        move || {
            storage.stop_listening();
            drop((save, open));
        }
    });
}
