//! The notice over the page while long work goes on.

use rollout_lab::manifest::time::Time;
use rollout_lab::session::journey::Journey;
use rollout_lab::words::say;

use crate::markup::{Tag, button, div, span, tag};
use crate::state::clock::readout;
use crate::state::working::{Task, Working};
use crate::state::{Action, Dispatch};

pub fn notice(working: &Working, now: Time, dispatch: &Dispatch) -> Tag {
    let words = say(match working.task {
        Task::Journey(Journey::Seek(_) | Journey::Back) => "Replaying…",
        Task::Journey(_) => "Running ahead…",
        Task::Comparison => "Bringing both variants up…",
    });
    let mut bar = tag("progress", "").attr("aria-label", words);
    if let Some(goal) = working.goal() {
        bar = bar.attr("max", &goal.max(1).to_string()).attr("value", &now.to_string());
    }
    div("row working")
        .child(span("", words).attr("role", "status"))
        .child(bar)
        .child(span("muted", &readout(now)))
        .child(button("", say("Stop here"), dispatch, Action::StopWorking))
}
