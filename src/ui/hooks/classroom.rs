//! Fetches what the classroom asks for, and listens to a clicker. static/classroom.ts is the other side.

use js_sys::{Array, Uint8Array};
use rollout_lab::lesson::MAX_LESSON_BYTES;
use rollout_lab::manifest::yaml::decode_text;
use wasm_bindgen::prelude::*;
use yew::prelude::*;

use crate::host::Host;
use crate::state::classroom::{Present, Teach};
use crate::state::panels::Part;
use crate::state::{Action, Dispatch, State};

#[wasm_bindgen]
extern "C" {
    pub type Classroom;

    #[wasm_bindgen(method, getter)]
    pub fn classroom(this: &Host) -> Classroom;
    #[wasm_bindgen(method)]
    fn fetch(this: &Classroom, name: Option<&str>, language: &str, max_bytes: usize, receive: JsValue);
    #[wasm_bindgen(method, js_name = pickFile)]
    fn pick_file(this: &Classroom, max_bytes: usize, receive: JsValue);
    #[wasm_bindgen(method)]
    fn list(this: &Classroom, language: &str, receive: JsValue, refuse: JsValue);
    /// Scrolls on if the class has not yet seen what comes next, and tells whether it did.
    #[wasm_bindgen(method, js_name = turnPage)]
    pub fn turn_page(this: &Classroom) -> bool;
    #[wasm_bindgen(method)]
    fn present(this: &Classroom, press: Option<JsValue>);
}

/// What was last asked of the page: the language, the lesson, the list and presenter mode.
type Asked = (String, Option<String>, bool, bool);

#[hook]
pub fn use_classroom(state: &UseReducerHandle<State>, language: &str) {
    let own = &state.classroom;
    let now: Asked = (language.into(), own.wanted.clone(), own.list.is_some(), own.is_presenting);
    let before = use_mut_ref(Asked::default).replace(now.clone());
    if (&now.1, now.2, now.3) != (&before.1, before.2, before.3) || (now.1.is_some() && now.0 != before.0) {
        ask(&state.host.classroom(), &before, &now, &state.dispatcher());
    }
}

#[inline(never)]
fn ask(
    classroom: &Classroom,
    before: &Asked,
    (language, wanted, has_list, is_presenting): &Asked,
    dispatch: &Dispatch,
) {
    if (language, wanted) != (&before.0, &before.1) {
        classroom.fetch(wanted.as_deref(), language, MAX_LESSON_BYTES, receiver(dispatch));
    }
    if *has_list && !before.2 {
        let lists = dispatch.clone();
        let receive = move |names: Vec<String>, texts: Array| {
            let texts = texts.iter().map(|text| text.as_string().unwrap_or_default());
            lists.dispatch(Action::Teach(Teach::Listed(names.into_iter().zip(texts).collect())));
        };
        classroom.list(language, Closure::once_into_js(receive), receiver(dispatch));
    }
    if *is_presenting != before.3 {
        let dispatch = dispatch.clone();
        let press = move |code: String| key_action(&code).map(|action| dispatch.dispatch(action)).is_some();
        classroom.present(is_presenting.then(|| Closure::<dyn Fn(String) -> bool>::new(press).into_js_value()));
    }
}

pub fn pick_lesson(host: &Host, dispatch: &Dispatch) {
    host.classroom().pick_file(MAX_LESSON_BYTES, receiver(dispatch));
}

/// Takes a lesson's name, and its bytes or a message.
fn receiver(dispatch: &Dispatch) -> JsValue {
    let dispatch = dispatch.clone();
    Closure::once_into_js(move |name: String, content: JsValue| {
        let text = content.as_string().map_or_else(|| Ok(decode_text(&Uint8Array::new(&content).to_vec())), Err);
        dispatch.dispatch(Action::Teach(Teach::Arrived(name, text)));
    })
}

/// Keys go by their place, so that they work under any input method.
fn key_action(code: &str) -> Option<Action> {
    Some(Action::Teach(match code {
        "PageDown" | "ArrowRight" => Teach::Present(Present::Forward),
        "PageUp" | "ArrowLeft" => Teach::Present(Present::Back),
        "Escape" => Teach::Present(Present::Stop),
        "KeyW" => Teach::Present(Present::Toggle(Part::Why)),
        "KeyB" | "Period" => return Some(Action::TogglePlay),
        _ => return None,
    }))
}
