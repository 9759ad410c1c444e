//! Presenter mode: the chosen panels, and what a clicker's keys do.

use rollout_lab::session::Session;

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

impl State {
    /// A projector has room for the stage and one more panel. A lesson's commands print what it is about.
    pub(super) fn presented_panels(&self) -> Panels {
        let usual = if self.classroom.taking.is_some() { "stage terminal" } else { "stage why" };
        let chosen = Some(self.panels).filter(|panels| *panels != Panels::ALL).or(Panels::named(usual).ok());
        let first = chosen.unwrap_or(Panels::ALL).with(Part::Lesson, true).with(Part::Header, false);
        self.classroom.ticked.unwrap_or(first.with(Part::Controls, false))
    }

    pub(super) fn present(&mut self, action: Present, session: &mut Session) {
        let panels = self.presented_panels();
        match (action, &self.classroom.taking) {
            (Present::Start, _) => self.classroom.is_presenting = true,
            (Present::Stop, _) => self.classroom.is_presenting = false,
            (Present::Toggle(part), _) => self.classroom.ticked = Some(panels.with(part, !panels.has(part))),
            (Present::Forward, Some(taking)) if taking.job.is_none() && self.host.classroom().turn_page() => {}
            (Present::Forward, Some(taking)) => {
                taking.next_move().into_iter().for_each(|step| self.move_in_lesson(step, session))
            }
            (Present::Back, Some(_)) => self.undo_move(session),
            (Present::Forward, None) => self.travel(Travel::Step, session),
            (Present::Back, None) => self.travel(Travel::Back, session),
        }
    }
}
