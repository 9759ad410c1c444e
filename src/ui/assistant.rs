//! What the code editor asks of the lab. static/editor/ is the other side, and counts positions in UTF-16.

use js_sys::Array;
use rollout_lab::advice::{self, Diagnostic, Severity};
use rollout_lab::manifest::yaml::{MAX_INPUT_BYTES, decode_text};
use rollout_lab::words::{say, say_with};
use wasm_bindgen::prelude::*;

use crate::host::{Host, Record};
use crate::state::tabs::Notice;
use crate::state::{Action, Dispatch, FileAction};

#[wasm_bindgen]
pub struct Assistant(Dispatch, Host);

impl Assistant {
    pub fn new(dispatch: Dispatch, host: Host) -> Self {
        Self(dispatch, host)
    }

    fn act(&self, action: FileAction) {
        self.0.dispatch(Action::File(action));
    }
}

#[wasm_bindgen]
impl Assistant {
    pub fn opened(&self) {
        self.0.dispatch(Action::EditorOpened);
    }

    pub fn edit(&self, text: String) {
        self.act(FileAction::Edit(text));
    }

    /// Offers to put a pasted fragment where it belongs in the text that was there before.
    pub fn pasted(&self, piece: &str, before: &str) {
        self.1.language().speak();
        if let Some(merged) = advice::merge_fragment(piece, before) {
            let notice =
                Notice::new(say("You pasted a piece of a manifest."), say("Merge it in"), FileAction::Edit(merged));
            self.act(FileAction::Notify(Some(notice)));
        }
    }

    pub fn apply(&self) {
        self.0.dispatch(Action::Apply);
    }

    #[wasm_bindgen(js_name = importFile)]
    pub fn import_file(&self, name: String, bytes: &[u8]) {
        self.1.language().speak();
        self.act(if bytes.len() > MAX_INPUT_BYTES {
            FileAction::Notify(Some(Notice::plain(&say_with("{} is over Rollout Lab's limit of 4 MiB.", &[&name]))))
        } else {
            FileAction::Import(name, decode_text(bytes))
        });
    }

    pub fn complete(&self, text: &str, position: u32) -> JsValue {
        self.1.language().speak();
        let completions = advice::complete(text, byte_offset(text, position));
        let options = Array::new();
        for option in &completions.options {
            let record = Record::new().text("label", &option.label).text("apply", &option.insert);
            options.push(&record.text("detail", &option.detail).into());
        }
        Record::new().with("from", &position_of(text, completions.from).into()).with("options", &options).into()
    }

    pub fn hover(&self, text: &str, position: u32) -> JsValue {
        self.1.language().speak();
        let Some(hover) = advice::hover(text, byte_offset(text, position)) else { return JsValue::NULL };
        span(text, &hover.range).text("title", &hover.title).text("description", &hover.description).into()
    }
}

/// Diagnostics as CodeMirror's linter takes them.
pub fn marks(text: &str, diagnostics: &[Diagnostic]) -> Array {
    let marks = Array::new();
    for Diagnostic { range, severity, explanation, message, .. } in diagnostics {
        let mark = span(text, range).text("severity", severity_name(*severity));
        marks.push(&mark.text("message", &explanation.replace('`', "")).text("source", message).into());
    }
    marks
}

pub fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Advice => "info",
    }
}

fn span(text: &str, range: &std::ops::Range<usize>) -> Record {
    Record::new().with("from", &position_of(text, range.start).into()).with("to", &position_of(text, range.end).into())
}

pub fn position_of(text: &str, offset: usize) -> u32 {
    match text.get(..offset) {
        Some(before) if before.is_ascii() => offset as u32,
        _ => text.char_indices().take_while(|letter| letter.0 < offset).map(|letter| letter.1.len_utf16() as u32).sum(),
    }
}

fn byte_offset(text: &str, position: u32) -> usize {
    let mut units = 0;
    let found = text.char_indices().find(|(_, letter)| {
        units += letter.len_utf16() as u32;
        units > position
    });
    found.map_or(text.len(), |(index, _)| index)
}
