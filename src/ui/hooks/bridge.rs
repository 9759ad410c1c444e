use wasm_bindgen::prelude::*;
use yew::prelude::*;

use crate::host::Host;
use crate::state::embed::Order;
use crate::state::{Action, Dispatch};

/// Takes the orders of the element's API.
#[hook]
pub fn use_bridge(host: &Host, dispatch: &Dispatch) {
    let (bridge, dispatch) = (host.bridge(), dispatch.clone());
    use_effect_with((), move |_| {
        let order = Closure::<dyn Fn(String, f64, Vec<String>)>::new(move |verb: String, number, blocks| {
            Order::read(&verb, number, blocks).into_iter().for_each(|order| dispatch.dispatch(Action::Order(order)));
        });
        bridge.set_order(order.as_ref());
        move || {
            bridge.set_order(&JsValue::UNDEFINED);
            drop(order);
        }
    });
}
