//! The notice over the page while long work goes on.

use rollout_lab::session::journey::Journey;
use rollout_lab::words::say;

use crate::markup::{Tag, button, span, tag};
use crate::state::clock::readout;
use crate::state::working::Task;
use crate::state::{Action, Dispatch, State};

pub fn notice(state: &State, dispatch: &Dispatch) -> Option<Tag> {
    let task = &state.working.as_ref()?.task;
    let session = if let Task::SetUp(engine) = task { engine.borrow() } else { state.engines()[0].borrow() };
    let now = session.now();
    let (words, progress) = match task {
        Task::Journey(Journey::Seek(goal)) => (say("Replaying…"), Some((now, goal.time))),
        Task::Journey(Journey::Back) => (say("Replaying…"), None),
        Task::Journey(_) => (say("Running ahead…"), None),
        Task::RunAhead(goal) => (say("Running ahead…"), Some((now, *goal))),
        Task::Comparison => (say("Bringing both variants up…"), None),
        Task::SetUp(_) => (say("Setting up…"), None),
        Task::Command(_) => (
            say("Running the command…"),
            session.busy().map(|(_, headway)| (headway.done as u64, headway.total as u64)),
        ),
    };
    let mut bar = tag("progress", "").attr("aria-label", words);
    if let Some((done, total)) = progress {
        bar = bar.attr("max", &total.max(1).to_string()).attr("value", &done.to_string());
    }
    let clock = (!matches!(task, Task::Command(_))).then(|| span("muted", &readout(now)));
    let stop = button("", say("Stop here"), dispatch, Action::StopWorking);
    Some(
        tag("section", "row working")
            .attr("aria-label", words)
            .child(span("", words).attr("role", "status"))
            .child(bar)
            .maybe(clock)
            .child(stop),
    )
}
