//! Presenter mode: the chosen panels, and what a clicker's keys do.

use rollout_lab::session::Session;

use crate::host::Host;
use crate::state::State;
use crate::state::panels::{Panels, Part};
use crate::state::travel::Travel;

#[derive(Clone, Copy)]
pub enum Present {
    Start,
    Stop,
    Toggle(Part),
    Forward,
    Back,
}

/// A projector has room for the stage and one thing beside it.
pub(super) fn first_panels(host: &Host) -> Panels {
    let names = host.option("panels").map_or("lesson stage why".into(), |names| names + " lesson");
    Panels::named(&names).unwrap_or(Panels::ALL).with(Part::Header, false)
}

impl State {
    pub(super) fn present(&mut self, action: Present, session: &mut Session) {
        let presented = &mut self.classroom.presented;
        match (action, &self.classroom.taking) {
            (Present::Start, _) => *presented = Some(first_panels(&self.host)),
            (Present::Stop, _) => *presented = None,
            (Present::Toggle(part), _) => *presented = presented.map(|panels| panels.with(part, !panels.has(part))),
            (Present::Forward, Some(taking)) => {
                taking.next_move().into_iter().for_each(|step| self.move_in_lesson(step, session))
            }
            (Present::Back, Some(_)) => self.undo_move(session),
            (Present::Forward, None) => self.travel(Travel::Step, session),
            (Present::Back, None) => self.travel(Travel::Back, session),
        }
    }
}
