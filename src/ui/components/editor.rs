use rollout_lab::words::{say, say_with};
use web_sys::{Event, HtmlInputElement};
use yew::prelude::*;
use yew::virtual_dom::ListenerKind;

use super::diff::diff_view;
use super::findings::{findings, verdict};
use super::revealing;
use crate::hooks::{EditorHandle, element, is_composing, use_after_render, use_code_editor, use_language, use_review};
use crate::host::Host;
use crate::markup::{Tag, button, div, icon_button, span, tag};
use crate::shared::Shared;
use crate::state::concern::Concern;
use crate::state::tabs::{Notice, Tab, Tabs};
use crate::state::{Action, Dispatch, Engine, FileAction};

#[derive(Properties, PartialEq)]
pub struct EditorProps {
    pub host: Host,
    pub engine: Engine,
    pub tabs: Shared<Tabs>,
    pub diff: Option<Shared<String>>,
    pub concern: Option<Shared<Concern>>,
    pub checks: Option<u32>,
    pub dispatch: Dispatch,
}

#[component]
pub fn Editor(props: &EditorProps) -> Html {
    use_language();
    let EditorProps { tabs, dispatch, .. } = props;
    let (code, name_field) = (use_node_ref(), use_node_ref());
    let is_wide = use_state(|| false);
    let review = use_review(props);
    let editor = use_code_editor(&code, props, &review);
    let (field, is_new_field) = (name_field.clone(), element(&name_field).is_none());
    use_after_render(Box::new(move || {
        if let Some(field) = field.cast::<HtmlInputElement>().filter(|_| is_new_field) {
            field.focus().ok();
            field.select();
        }
    }));

    let mut all = tabs.all.iter().map(|tab| file_tab(tabs, tab, &name_field, dispatch));
    let strip = div("row files").children(&mut all);
    let new = icon_button("plus", say("New file")).on_click(dispatch, Action::File(FileAction::New));
    let apply = button("primary", say("Apply"), dispatch, Action::Apply).attr("title", say("Ctrl+Enter or Cmd+Enter"));
    let apply = if review.rollouts.is_empty() { apply } else { revealing(apply, ".stage") };
    let diff = if props.diff.is_some() { Action::CloseDiff } else { Action::Diff };
    let diff = button("", say("Diff"), dispatch, diff).state("aria-pressed", props.diff.is_some());
    let drops = editor.clone();
    tag("section", if *is_wide { "editor widened" } else { "editor" })
        .attr("aria-label", say("Editor"))
        .on(ListenerKind::ondragover, |event: &Event| event.prevent_default())
        .on(ListenerKind::ondrop, move |event: &Event| drops.with(&|editor| editor.drop_files(event)))
        .child(div("row bar").child(strip).child(new).child(div("row end").child(diff).child(apply)))
        .maybe(tabs.notice.as_ref().map(|shown| notice(shown, dispatch)))
        .child(div("sheet").child(div("code").node(&code)).maybe(props.diff.as_ref().map(|diff| diff_view(diff))))
        .child(findings(&review, &editor, dispatch))
        .child(foot(props, verdict(&review), editor, is_wide))
        .into()
}

fn file_tab(tabs: &Tabs, tab: &Tab, name_field: &NodeRef, dispatch: &Dispatch) -> Tag {
    let is_open = tab.id == tabs.open().id;
    let holder = div("file").key(&tab.id.to_string());
    if is_open && tabs.is_renaming {
        return holder.child(rename_field(&tab.name, dispatch).node(name_field));
    }
    let action = if is_open { FileAction::StartRenaming } else { FileAction::Open(tab.id) };
    let name = button("tab", &tab.name, dispatch, Action::File(action)).state("aria-pressed", is_open);
    let close = || {
        icon_button("close", &say_with("Close {}", &[&tab.name]))
            .on_click(dispatch, Action::File(FileAction::Close(tab.name.clone())))
    };
    holder.child(name.attr("title", if is_open { say("Rename") } else { "" })).maybe(is_open.then(close))
}

fn rename_field(name: &str, dispatch: &Dispatch) -> Tag {
    let (dispatch, old_name) = (dispatch.clone(), name.to_owned());
    tag("input", "")
        .attr("aria-label", say("File name"))
        .attr("value", name)
        .on(ListenerKind::onfocusout, move |event: &Event| {
            dispatch
                .dispatch(Action::File(FileAction::Rename(event.target_unchecked_into::<HtmlInputElement>().value())));
        })
        .on(ListenerKind::onkeydown, move |event: &KeyboardEvent| {
            let field: HtmlInputElement = event.target_unchecked_into();
            match event.key().as_str() {
                _ if is_composing(event) => return,
                "Escape" => field.set_value(&old_name),
                "Enter" => {}
                _ => return,
            }
            field.blur().ok();
        })
}

fn notice(notice: &Notice, dispatch: &Dispatch) -> Tag {
    let answer = button("", notice.label, dispatch, Action::File((*notice.answer).clone()));
    div("callout row spread").attr("role", "alert").child(span("", &notice.text)).child(answer)
}

fn foot(props: &EditorProps, verdict: Option<String>, editor: EditorHandle, is_wide: UseStateHandle<bool>) -> Tag {
    let (host, tab) = (props.host.clone(), props.tabs.open().clone());
    let open = icon_button("open", say("Open files"))
        .on(ListenerKind::onclick, move |_: &Event| editor.with(&|editor| editor.pick_files()));
    let save = icon_button("download", say("Download this file"))
        .on(ListenerKind::onclick, move |_: &Event| host.download(&tab.name, &tab.text));
    let width = tag("button", "quiet width")
        .text(if *is_wide { say("Narrower") } else { say("Wider") })
        .on(ListenerKind::onclick, move |_: &Event| is_wide.set(!*is_wide));
    let no_rollout = if props.diff.is_some() { say("Apply starts no rollout.") } else { "" };
    let verdict = span("verdict", verdict.as_deref().unwrap_or(no_rollout)).attr("role", "status");
    div("row foot").child(verdict).child(div("row end").child(width).child(open).child(save))
}
