//! Keeps a CodeMirror editor in step with the open tab and its review.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use rollout_lab::advice::locate;
use yew::prelude::*;

use super::{Review, element, use_after_render};
use crate::assistant::{Assistant, marks, position_of};
use crate::components::EditorProps;
use crate::host::CodeEditor;

/// Weak, because Yew cannot take the events of a closing editor while it drops the listeners that hold this.
#[derive(Clone)]
pub struct EditorHandle(Weak<RefCell<Option<Opened>>>);

struct Opened(CodeEditor);

impl Drop for Opened {
    fn drop(&mut self) {
        self.0.destroy();
    }
}

impl EditorHandle {
    pub fn with(&self, act: &dyn Fn(&CodeEditor)) {
        self.0.upgrade().into_iter().for_each(|slot| slot.borrow().iter().for_each(|opened| act(&opened.0)));
    }
}

#[hook]
pub fn use_code_editor(parent: &NodeRef, props: &EditorProps, review: &Review) -> EditorHandle {
    let slot = use_mut_ref(|| None);
    let handle = EditorHandle(Rc::downgrade(&slot));
    let (parent, host, tab) = (parent.clone(), props.host.clone(), props.tabs.open().clone());
    let assistant = Assistant::new(props.dispatch.clone(), host.clone());
    // Until a new review comes, CodeMirror moves the old marks along with the text.
    let marks = (review.source == tab.text).then(|| marks(&review.shown, &review.diagnostics));
    let lit = props.concern.as_ref().and_then(|concern| {
        let text = tab.text.replace("\r\n", "\n");
        locate(&text, &concern.objects, &concern.keys).map(|offset| position_of(&text, offset))
    });
    use_after_render(Box::new(move || {
        let Some(parent) = element(&parent) else { return };
        let slot = &mut slot.borrow_mut();
        let Opened(editor) = slot.get_or_insert_with(|| Opened(host.open_editor(&parent, assistant.into())));
        editor.show(tab.id, &tab.text, marks);
        editor.light(lit);
    }));
    handle
}
