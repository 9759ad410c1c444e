//! The user's commands along the time axis.

use rollout_lab::commands::only_reads;
use rollout_lab::session::{Action, Entry};

use super::chart::Window;
use crate::markup::{Tag, div, span, tag};
use crate::state::clock::readout;

const MAX_MARKS: usize = 100;
/// The room that a label needs before the next one, in the chart's units.
const LABEL_WIDTH: u64 = 700;
const MAX_WORDS: usize = 200;

/// Every command gets a mark. Those that change something also get a label, the latest first, where there is room.
pub fn commands(log: &[Entry], window: Window) -> Tag {
    let scripts = log.iter().rev().filter_map(|entry| match &entry.action {
        Action::Start { script, .. } if window.holds(entry.time) => Some((entry.time, script)),
        _ => None,
    });
    let mut labelled = None;
    let mut marks = scripts.take(MAX_MARKS).map(|(time, script)| {
        let title: String = script.chars().take(MAX_WORDS).collect();
        let mark = tag("span", "mark").attr("title", &title);
        let has_room = labelled.is_none_or(|next| window.x(time) + LABEL_WIDTH <= window.x(next));
        let Some(verb) = change_in(script).filter(|_| has_room) else {
            return mark.style(&["left:", &window.percent(time)].concat());
        };
        let until = labelled.replace(time).unwrap_or(window.from + window.length);
        mark.style(&format!("left:{};right:calc(100% - {})", window.percent(time), window.percent(until)))
            .child(span("", &readout(time)).child(span("verb", &[" ", &verb].concat())))
    });
    div("marks").children(&mut marks)
}

/// The verb of a script's last call that changes the cluster, such as `apply` or `rollout undo`.
fn change_in(script: &str) -> Option<String> {
    script.rsplit(['\n', ';', '|', '&']).take(MAX_WORDS).find_map(|command| {
        let words = command.split_ascii_whitespace().skip_while(|word| !["kubectl", "k", "lab"].contains(word));
        let mut words: Vec<String> = words.skip(1).take(MAX_WORDS).map(str::to_owned).collect();
        if only_reads(&words) {
            return None;
        }
        if matches!(words[0].as_str(), "-n" | "--namespace") {
            words.drain(..2);
        }
        let length = if matches!(words[0].as_str(), "rollout" | "set") { 2 } else { 1 };
        Some(words[..length.min(words.len())].join(" "))
    })
}
