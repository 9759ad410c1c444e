//! Keeps a CodeMirror editor in step with the open tab and its review.

use std::cell::RefCell;
use std::rc::Rc;

use yew::prelude::*;

use super::{Review, element, use_after_render};
use crate::assistant::{Assistant, marks};
use crate::components::EditorProps;
use crate::host::CodeEditor;

#[derive(Clone)]
pub struct EditorHandle(Rc<RefCell<Option<Opened>>>);

struct Opened(CodeEditor);

impl Drop for Opened {
    fn drop(&mut self) {
        self.0.destroy();
    }
}

impl EditorHandle {
    pub fn with(&self, act: &dyn Fn(&CodeEditor)) {
        self.0.borrow().iter().for_each(|opened| act(&opened.0));
    }
}

#[hook]
pub fn use_code_editor(parent: &NodeRef, props: &EditorProps, review: &Review) -> EditorHandle {
    let slot = use_mut_ref(|| None);
    let handle = EditorHandle(slot.clone());
    let (parent, host, tab) = (parent.clone(), props.host.clone(), props.tabs.open().clone());
    let assistant = Assistant::new(props.dispatch.clone());
    // Until a new review comes, CodeMirror moves the old marks along with the text.
    let marks = (review.source == tab.text).then(|| marks(&review.shown, &review.diagnostics));
    use_after_render(Box::new(move || {
        let Some(parent) = element(&parent) else { return };
        let slot = &mut slot.borrow_mut();
        let Opened(editor) = slot.get_or_insert_with(|| Opened(host.open_editor(&parent, assistant.into())));
        editor.show(tab.id, &tab.text, marks);
    }));
    handle
}
