//! The list under the editor: each error or piece of advice in plain words, with its fix.

use rollout_lab::advice::{Diagnostic, Severity};
use rollout_lab::words::{say, say_with};
use web_sys::Event;
use yew::virtual_dom::ListenerKind;

use super::worded;
use crate::assistant::{position_of, severity_name};
use crate::hooks::{EditorHandle, Review};
use crate::markup::{Tag, button, div, icon, span, tag};
use crate::state::{Action, Dispatch, FileAction};

pub fn findings(review: &Review, editor: &EditorHandle, dispatch: &Dispatch) -> Tag {
    let mut list = tag("ol", "findings").attr("aria-label", say("Errors and advice"));
    for severity in [Severity::Error, Severity::Warning, Severity::Advice] {
        for diagnostic in review.diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity) {
            // The same advice for every container is said once. The editor marks each place.
            let mut repeats = review.diagnostics.iter().filter(|other| is_repeat(diagnostic, other));
            if repeats.next().is_none_or(|first| std::ptr::eq(first, diagnostic)) {
                list = list.child(finding(review, diagnostic, repeats.count(), editor.clone(), dispatch));
            }
        }
    }
    list
}

fn is_repeat(one: &Diagnostic, other: &Diagnostic) -> bool {
    one.severity == Severity::Advice && one.fix.is_none() && one.explanation == other.explanation
}

fn finding(review: &Review, diagnostic: &Diagnostic, repeats: usize, editor: EditorHandle, dispatch: &Dispatch) -> Tag {
    let Diagnostic { range, severity, explanation, message, fix, is_fragment } = diagnostic;
    let (shape, word) = match severity {
        Severity::Error => ("crashing", say("Error")),
        Severity::Warning => ("creating", say("Warning")),
        Severity::Advice => ("not-ready", say("Advice")),
    };
    let line = 1 + review.shown.bytes().take(range.start).filter(|byte| *byte == b'\n').count();
    let position = position_of(&review.shown, range.start);
    let place = tag("button", "title")
        .child(icon(shape))
        .text(&if repeats == 0 {
            say_with("{}, line {}", &[&word, &line])
        } else {
            say_with("{}, line {} and {} more", &[&word, &line, &repeats])
        })
        .on(ListenerKind::onclick, move |_: &Event| editor.with(&|editor| editor.go_to(position)));
    let merge = review.merge.clone().filter(|_| *is_fragment);
    let merge = merge.map(|(name, text)| (say_with("Merge into {}", &[&name]), FileAction::MergeInto(name, text)));
    let fix = fix.as_ref().map(|fix| (fix.label.clone(), FileAction::Fix(review.shown.clone(), fix.clone())));
    let answer = merge.or(fix).map(|(label, action)| button("", &label, dispatch, Action::File(action)));
    tag("li", severity_name(*severity))
        .child(div("row spread wraps").child(place).maybe(answer))
        .child(worded(tag("p", ""), explanation))
        .maybe((!message.is_empty()).then(|| span("message", message)))
}

/// Whether Apply would start a rollout, in a sentence.
pub fn verdict(review: &Review) -> Option<String> {
    (!review.rollouts.is_empty()).then(|| say_with("Apply starts a rollout of {}.", &[&review.rollouts.join(", ")]))
}
