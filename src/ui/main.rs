//! The page, and what JavaScript may call. It reaches the engine only through the library's public face.

mod assistant;
mod bridge;
mod components;
mod following;
mod hooks;
mod host;
mod markup;
mod shared;
mod state;

use rollout_lab::session::Session;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::{AppHandle, Renderer};

use components::{App, AppProps};
use host::{Host, Record};

/// Loading the module starts nothing: each element mounts its own lab.
fn main() {}

/// Takes the field documentation, which hovering and `kubectl explain` show.
#[wasm_bindgen(js_name = installDescriptions)]
pub fn install_descriptions(text: String) {
    rollout_lab::advice::descriptions::install(text);
}

/// Takes a file as people save it: with a byte order mark, or in UTF-16.
#[wasm_bindgen(js_name = decodeFile)]
pub fn decode_file(bytes: &[u8]) -> String {
    rollout_lab::manifest::yaml::decode_text(bytes)
}

#[wasm_bindgen(js_name = rescuedScript)]
pub fn rescued_script(fields: Vec<String>) -> String {
    state::embed::Rescued::read(&fields).script()
}

#[wasm_bindgen]
pub struct MountedLab(AppHandle<App>);

#[wasm_bindgen]
impl MountedLab {
    #[wasm_bindgen(constructor)]
    pub fn new(root: Element, host: Host) -> Self {
        Self(Renderer::with_root_and_props(root, AppProps { host }).render())
    }

    pub fn unmount(self) {
        self.0.destroy();
    }
}

#[wasm_bindgen]
pub struct HeadlessLab(Session);

#[wasm_bindgen]
impl HeadlessLab {
    #[wasm_bindgen(constructor)]
    pub fn new(seed: Option<u64>) -> Self {
        Self(Session::new(seed.unwrap_or(state::DEFAULT_SEED)))
    }

    pub fn run(&mut self, script: &str) -> JsValue {
        let outcome = self.0.run(script);
        Record::new().text("output", &outcome.output).with("status", &outcome.status.into()).into()
    }
}
