//! One slim bar in place of the header and the clock's controls.

use rollout_lab::session::Session;
use rollout_lab::words::{marked, say};

use crate::markup::{Tag, div, icon_button, span, tag};
use crate::state::classroom::{Present, Teach};
use crate::state::clock::readout;
use crate::state::panels::Part;
use crate::state::{Action, Dispatch, State};

const PARTS: [(Part, &str); 6] = [
    (Part::Lesson, marked("Lesson")),
    (Part::Editor, marked("Editor")),
    (Part::Stage, marked("Stage")),
    (Part::Why, marked("Why")),
    (Part::Terminal, marked("Terminal")),
    (Part::Timeline, marked("Timeline")),
];

pub fn presenter_bar(state: &State, session: &Session, dispatch: &Dispatch) -> Tag {
    let present = |button: Tag, action| button.on_click(dispatch, Action::Teach(Teach::Present(action)));
    let offered = PARTS.iter().filter(|(part, _)| *part != Part::Lesson || state.classroom.taking.is_some());
    let mut switches = offered.map(|&(part, name)| {
        let switch = tag("button", "quiet").state("aria-pressed", state.shown_panels().has(part));
        present(switch.text(say(name)), Present::Toggle(part))
    });
    let play =
        if state.clock.is_playing { icon_button("pause", say("Pause")) } else { icon_button("play", say("Play")) };
    tag("header", "row wraps presenter")
        .child(present(icon_button("step back", say("Back (Page Up)")), Present::Back))
        .child(play.on_click(dispatch, Action::TogglePlay))
        .child(present(icon_button("step", say("Forward (Page Down)")), Present::Forward))
        .child(span("time", &readout(session.now())).attr("role", "timer").attr("aria-label", say("Cluster time")))
        .child(div("row wraps shown").attr("role", "group").attr("aria-label", say("Panels")).children(&mut switches))
        .child(present(icon_button("close", say("Stop presenting")), Present::Stop))
}
