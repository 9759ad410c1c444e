use rollout_lab::words::say;
use web_sys::{Event, HtmlTextAreaElement};
use yew::prelude::*;
use yew::virtual_dom::ListenerKind;

use crate::hooks::{element, is_composing, use_after_render, use_language};
use crate::markup::{Tag, button, div, icon_button, span, tag};
use crate::shared::Shared;
use crate::state::terminal::{Block, Terminal, Voice};
use crate::state::{Action, Dispatch, TerminalAction};

const MAX_PANES: usize = 3;

#[derive(Properties, PartialEq)]
pub struct TerminalProps {
    pub terminal: Shared<Terminal>,
    pub history: Shared<Vec<String>>,
    pub panes: usize,
    pub is_readonly: bool,
    pub dispatch: Dispatch,
}

#[component]
pub fn TerminalPane(props: &TerminalProps) -> Html {
    use_language();
    let TerminalProps { terminal, dispatch, .. } = props;
    let is_tall = use_state(|| false);
    let (input, screen) = (terminal.field.clone(), use_node_ref());
    // Someone who has just split the terminal wants to type in the new pane.
    let is_new = element(&input).is_none();
    let (is_new_split, shown) = (terminal.id > 1 && is_new, terminal.clone());
    let is_typing = !terminal.draft.is_empty();
    let (field, scroller) = (input.clone(), screen.clone());
    use_after_render(Box::new(move || {
        // The screen scrolls from its end, so it follows the output by itself until the reader scrolls away.
        if let Some(screen) = element(&scroller).filter(|_| is_typing) {
            screen.set_scroll_top(0);
        }
        // Otherwise only the reducer writes to the field. A late redraw would break off what an IME is composing.
        if is_new {
            shown.show_draft_now();
        }
        if is_new_split {
            focus(&field);
        }
    }));

    let act = |action| Action::Terminal(terminal.id, action);
    let is_busy = terminal.job.is_some() || !terminal.button_jobs.is_empty();
    let (tall, height) = (*is_tall, is_tall.setter());
    let taller = tag("button", "quiet height").state("aria-pressed", tall).text(if tall {
        say("Shorter")
    } else {
        say("Taller")
    });
    let tools = div("row tools")
        .maybe(
            is_busy.then(|| {
                button("quiet", say("Stop"), dispatch, act(TerminalAction::Interrupt)).attr("title", "Ctrl+C")
            }),
        )
        .child(taller.on(ListenerKind::onclick, move |_: &Event| height.set(!tall)))
        .maybe((props.panes < MAX_PANES).then(|| button("quiet", say("Split"), dispatch, Action::Split)))
        .maybe(
            (props.panes > 1)
                .then(|| icon_button("close", say("Close this pane")).on_click(dispatch, act(TerminalAction::Close))),
        );
    let mut offers = terminal
        .offers
        .iter()
        .map(|offer| button("", &offer.label, dispatch, act(TerminalAction::Type(offer.line.clone()))));
    let (log, prompt) = log_and_prompt(terminal);
    let field = input.clone();
    let screen = div("screen").node(&screen).on(ListenerKind::onclick, move |_: &Event| {
        if !has_selection() {
            focus(&field);
        }
    });
    if props.is_readonly {
        return div("terminal").child(screen.attr("tabindex", "0").child(log)).into();
    }
    let line = div("line").child(prompt).child(command_line(props, &input));
    div("terminal")
        .child(screen.child(div("").child(log).child(line).child(div("row offers").children(&mut offers))))
        .child(tools)
        .into()
}

fn focus(node: &NodeRef) {
    element(node).map(|element| element.focus());
}

fn has_selection() -> bool {
    web_sys::window()
        .and_then(|window| window.get_selection().ok()?)
        .is_some_and(|selection| selection.type_() == "Range")
}

/// A program that reads a line has printed its own prompt, which belongs beside the cursor.
fn log_and_prompt(terminal: &Terminal) -> (Tag, Tag) {
    let mut log = div("").attr("role", "log");
    let mut prompt = if terminal.job.is_some() { "" } else { "$ " };
    for (index, Block { id, voice, text }) in terminal.blocks.iter().enumerate() {
        let mut text = &**text;
        if terminal.wants_input && index + 1 == terminal.blocks.len() && *voice != Voice::Command {
            (text, prompt) = text.split_at(text.rfind('\n').map_or(0, |end| end + 1));
        }
        let class = match voice {
            Voice::Command => "command",
            Voice::Error => "error",
            Voice::Note => "note",
            // Columns scroll sideways, where sentences wrap.
            Voice::Output if text.contains("   ") => "columns",
            Voice::Output => "",
        };
        let block = div(class).key(&id.to_string()).text(text);
        log = log.child(if *voice == Voice::Note { block } else { block.attr("lang", "en") });
    }
    (log, span("prompt", prompt))
}

fn command_line(props: &TerminalProps, input: &NodeRef) -> Tag {
    let Terminal { id, draft, job, wants_input, queue, .. } = &*props.terminal;
    let recent =
        props.history.iter().rev().find(|line| !draft.is_empty() && line.starts_with(draft) && !line.contains('\n'));
    let suggestion = recent.filter(|line| line.len() > draft.len()).cloned();
    let placeholder = match job {
        _ if *wants_input => "",
        Some(_) if !queue.is_empty() => say("Your line runs when this command ends."),
        Some(_) => say("Running. Ctrl+C stops it."),
        None if props.history.is_empty() => say("Try kubectl get pods"),
        None => "",
    };
    // The mirror gives the field its height, and shows the rest of a line from the history.
    let rest = suggestion.as_ref().map_or(" ", |line| &line[draft.len()..]);
    let mirror = div("mirror").attr("aria-hidden", "true").child(span("", draft)).text(rest);
    let (id, types, presses) = (*id, props.dispatch.clone(), props.dispatch.clone());
    let field = tag("textarea", "").node(input).attr("rows", "1").attr("placeholder", placeholder);
    let field = field
        .attr("aria-label", say("Command"))
        .attr("spellcheck", "false")
        .attr("autocapitalize", "off")
        .attr("autocorrect", "off")
        .on(ListenerKind::oninput, move |event: &Event| {
            let draft = event.target_unchecked_into::<HtmlTextAreaElement>().value();
            types.dispatch(Action::Terminal(id, TerminalAction::Type(draft)));
        })
        .on(ListenerKind::onkeydown, move |event: &KeyboardEvent| {
            if let Some(action) = meaning_of(event, &suggestion) {
                event.prevent_default();
                presses.dispatch(Action::Terminal(id, action));
            }
        });
    div("field").child(mirror).child(field)
}

/// Keys that mean nothing here keep their usual work: Tab leaves an empty prompt, and Ctrl+C copies a selection.
fn meaning_of(event: &KeyboardEvent, suggestion: &Option<String>) -> Option<TerminalAction> {
    let field: HtmlTextAreaElement = event.target_unchecked_into();
    let (draft, start, end) = (field.value(), field.selection_start().ok()??, field.selection_end().ok()??);
    let is_at_end = start == field.text_length();
    let is_at_edge = is_at_end || start == 0 || !draft.contains('\n');
    if is_composing(event) || event.shift_key() || event.alt_key() || event.meta_key() {
        return None;
    }
    Some(match (event.ctrl_key(), event.key().as_str()) {
        (false, "Enter") => TerminalAction::Enter,
        (false, "Tab") if is_at_end && !draft.is_empty() => TerminalAction::Complete,
        (false, "ArrowUp") if is_at_edge => TerminalAction::Recall { is_older: true },
        (false, "ArrowDown") if is_at_edge => TerminalAction::Recall { is_older: false },
        (false, "ArrowRight") if is_at_end => TerminalAction::Type(suggestion.clone()?),
        (false, "Escape") | (true, "u") => TerminalAction::Type(String::new()),
        (true, "c") if start == end && !has_selection() => TerminalAction::Interrupt,
        (true, "d") => TerminalAction::EndInput,
        (true, "l") => TerminalAction::Clear,
        _ => return None,
    })
}
