//! What the `<rollout-lab>` element lends to its lab. static/host.ts is the other side.

use js_sys::{Array, Object, Reflect};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

#[wasm_bindgen]
extern "C" {
    #[derive(Clone, PartialEq)]
    pub type Host;

    #[wasm_bindgen(method)]
    pub fn option(this: &Host, name: &str) -> Option<String>;
    #[wasm_bindgen(method)]
    pub fn load(this: &Host, key: &str) -> Option<String>;
    /// False if the browser's storage is full or blocked.
    #[wasm_bindgen(method)]
    pub fn save(this: &Host, key: &str, text: &str) -> bool;
    #[wasm_bindgen(method)]
    pub fn download(this: &Host, name: &str, text: &str);
    #[wasm_bindgen(method, js_name = toggleTheme)]
    pub fn toggle_theme(this: &Host);
    #[wasm_bindgen(method, js_name = openEditor)]
    pub fn open_editor(this: &Host, parent: &Element, assistant: JsValue) -> CodeEditor;

    pub type CodeEditor;

    /// Shows a tab. Each tab keeps its own cursor and undo history.
    #[wasm_bindgen(method)]
    pub fn show(this: &CodeEditor, tab: u32, text: &str, marks: Option<Array>);
    #[wasm_bindgen(method, js_name = goTo)]
    pub fn go_to(this: &CodeEditor, position: u32);
    #[wasm_bindgen(method, js_name = pickFiles)]
    pub fn pick_files(this: &CodeEditor);
    #[wasm_bindgen(method, js_name = dropFiles)]
    pub fn drop_files(this: &CodeEditor, event: &Event);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &CodeEditor);

    /// Milliseconds on the wall clock.
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    pub fn wall_time() -> f64;
}

/// A plain JavaScript object.
pub struct Record(Object);

impl Record {
    pub fn new() -> Self {
        Self(Object::new())
    }

    pub fn with(self, key: &str, value: &JsValue) -> Self {
        Reflect::set(&self.0, &key.into(), value).ok();
        self
    }

    pub fn text(self, key: &str, text: &str) -> Self {
        self.with(key, &text.into())
    }
}

impl From<Record> for JsValue {
    fn from(record: Record) -> Self {
        record.0.into()
    }
}
