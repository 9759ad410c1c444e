//! What passes between a lab and the element's API. static/bridge.ts is the other side.

use wasm_bindgen::prelude::*;

use crate::host::Host;

#[wasm_bindgen]
extern "C" {
    pub type Bridge;

    #[wasm_bindgen(method, getter)]
    pub fn bridge(this: &Host) -> Bridge;

    /// The fragment of a share link to open.
    #[wasm_bindgen(method, getter)]
    pub fn link(this: &Bridge) -> Option<String>;
    /// The author's code blocks, as `Block::list` reads them.
    #[wasm_bindgen(method, getter)]
    pub fn blocks(this: &Bridge) -> Option<Vec<String>>;
    /// What a lab had before the engine stopped, as `Rescued::read` reads it.
    #[wasm_bindgen(method, getter)]
    pub fn rescued(this: &Bridge) -> Option<Vec<String>>;

    #[wasm_bindgen(method, setter)]
    pub fn set_order(this: &Bridge, callback: &JsValue);
    #[wasm_bindgen(method, js_name = setBusy)]
    pub fn set_busy(this: &Bridge, is_busy: bool);
    #[wasm_bindgen(method)]
    pub fn report(this: &Bridge, seconds: f64, is_playing: bool, revision: u32, entries: usize);
    #[wasm_bindgen(method)]
    pub fn launched(this: &Bridge, command: &str);
    #[wasm_bindgen(method)]
    pub fn printed(this: &Bridge, call: u32, text: &str);
    #[wasm_bindgen(method)]
    pub fn ended(this: &Bridge, call: u32, status: i32);

    #[wasm_bindgen(method, js_name = keepSession)]
    pub fn keep_session(this: &Bridge, text: &str);
    /// Without a text, the file is gone.
    #[wasm_bindgen(method, js_name = keepFile)]
    pub fn keep_file(this: &Bridge, name: &str, text: Option<&str>);
}
