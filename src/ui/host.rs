//! What the `<rollout-lab>` element lends to its lab. static/host.ts is the other side.

use js_sys::{Array, Object, Reflect};
use rollout_lab::words::Language;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

#[wasm_bindgen]
extern "C" {
    #[derive(Clone, PartialEq)]
    pub type Host;

    #[wasm_bindgen(method)]
    pub fn option(this: &Host, name: &str) -> Option<String>;
    /// What the browser keeps for the playground's own page. An embed has nothing, and keeps nothing.
    #[wasm_bindgen(method)]
    pub fn load(this: &Host, key: &str) -> Option<String>;
    #[wasm_bindgen(method)]
    pub fn save(this: &Host, key: &str, text: &str);
    #[wasm_bindgen(method, js_name = whenLoaded)]
    pub fn when_loaded(this: &Host, callback: JsValue);
    #[wasm_bindgen(method, getter)]
    pub fn storage(this: &Host) -> SavedSessions;
    #[wasm_bindgen(method, getter)]
    pub fn words(this: &Host) -> Words;
    #[wasm_bindgen(method, js_name = switchLanguage)]
    pub fn switch_language(this: &Host, code: &str);
    /// Where a link leads, without its fragment.
    #[wasm_bindgen(method)]
    pub fn address(this: &Host) -> String;
    /// The URL of one of the lab's own files.
    #[wasm_bindgen(method)]
    pub fn locate(this: &Host, name: &str) -> String;
    /// Copies text, and says so on the button that was clicked.
    #[wasm_bindgen(method)]
    pub fn copy(this: &Host, text: &str, click: &Event);
    #[wasm_bindgen(method, js_name = downloadPicture)]
    pub fn download_picture(this: &Host, selector: &str, name: &str);
    #[wasm_bindgen(method)]
    pub fn download(this: &Host, name: &str, text: &str);
    #[wasm_bindgen(method, js_name = toggleTheme)]
    pub fn toggle_theme(this: &Host);
    #[wasm_bindgen(method, js_name = openEditor)]
    pub fn open_editor(this: &Host, parent: &Element, assistant: JsValue) -> CodeEditor;

    pub type Words;

    #[wasm_bindgen(method, getter)]
    fn code(this: &Words) -> String;
    #[wasm_bindgen(method, getter)]
    fn catalogue(this: &Words) -> Option<Catalogue>;
    /// A code and a name in turn, for each language.
    #[wasm_bindgen(method)]
    pub fn offered(this: &Words) -> Vec<String>;
    #[wasm_bindgen(method, setter)]
    pub fn set_onchange(this: &Words, callback: &JsValue);

    type Catalogue;

    #[wasm_bindgen(method, getter)]
    fn forms(this: &Catalogue) -> Vec<u8>;
    #[wasm_bindgen(method, getter)]
    fn messages(this: &Catalogue) -> Vec<String>;

    pub type CodeEditor;

    /// Shows a tab. Each tab keeps its own cursor and undo history.
    #[wasm_bindgen(method)]
    pub fn show(this: &CodeEditor, tab: u32, text: &str, marks: Option<Array>);
    #[wasm_bindgen(method)]
    pub fn light(this: &CodeEditor, position: Option<u32>);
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

impl Host {
    pub fn language(&self) -> Language {
        let (words, code) = (self.words(), self.words().code());
        let install = |catalogue: Catalogue| Language::install(code.clone(), catalogue.forms(), catalogue.messages());
        Language::named(&code).or_else(|| words.catalogue().map(install)).unwrap_or_default()
    }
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

// static/storage.ts explains these.
#[wasm_bindgen]
extern "C" {
    pub type SavedSessions;

    #[wasm_bindgen(method)]
    pub fn listen(this: &SavedSessions, save: &JsValue, open_link: &JsValue);
    #[wasm_bindgen(method, js_name = stopListening)]
    pub fn stop_listening(this: &SavedSessions);
    #[wasm_bindgen(method, js_name = saveSoon)]
    pub fn save_soon(this: &SavedSessions);
    #[wasm_bindgen(method, js_name = isWanted)]
    pub fn is_wanted(this: &SavedSessions) -> bool;
    #[wasm_bindgen(method)]
    pub fn save(this: &SavedSessions, text: &str) -> bool;
    #[wasm_bindgen(method, js_name = takeLink)]
    pub fn take_link(this: &SavedSessions) -> Option<String>;
    #[wasm_bindgen(method, js_name = enterLink)]
    pub fn enter_link(this: &SavedSessions);
    #[wasm_bindgen(method, js_name = leaveLink)]
    pub fn leave_link(this: &SavedSessions);
    #[wasm_bindgen(method)]
    pub fn read(this: &SavedSessions, key: Option<&str>) -> Option<String>;
    #[wasm_bindgen(method, js_name = beginOpening)]
    pub fn begin_opening(this: &SavedSessions);
    #[wasm_bindgen(method, js_name = endOpening)]
    pub fn end_opening(this: &SavedSessions);
    #[wasm_bindgen(method, js_name = wasOpening)]
    pub fn was_opening(this: &SavedSessions) -> bool;
    #[wasm_bindgen(method)]
    pub fn others(this: &SavedSessions) -> Vec<StoredSession>;

    pub type StoredSession;

    #[wasm_bindgen(method, getter)]
    pub fn key(this: &StoredSession) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn label(this: &StoredSession) -> String;
}
