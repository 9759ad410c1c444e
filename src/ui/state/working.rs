//! Work that may be too long for one frame. It goes on between frames, with a notice and a way to stop it.

use std::cell::RefCell;
use std::pin::Pin;
use std::task::Poll;

use rollout_lab::manifest::time::Time;
use rollout_lab::session::journey::{Journey, nudge};

use super::comparing::Compare;
use super::keeping::Keep;
use super::travel::Travel;
use super::{Action, FileAction, State, TerminalAction};
use crate::host::wall_time;
use crate::shared::Shared;

/// Most work ends within one go, and shows no notice.
const WORK_MILLISECONDS: f64 = 40.0;
const STEPS_BETWEEN_LOOKS: u32 = 8;

#[derive(Clone, Copy)]
pub enum Task {
    Journey(Journey),
    /// Bringing up both sides of a comparison.
    Comparison,
}

pub struct Working {
    pub task: Task,
    /// Gives false if there was nowhere to go.
    work: RefCell<Pin<Box<dyn Future<Output = bool>>>>,
}

impl Working {
    /// The time that it is heading for, if that is known.
    pub fn goal(&self) -> Option<Time> {
        if let Task::Journey(Journey::Seek(position)) = self.task { Some(position.time) } else { None }
    }
}

impl State {
    pub(super) fn begin_work(&mut self, task: Task, work: Pin<Box<dyn Future<Output = bool>>>) {
        self.working = Some(Shared::new(Working { task, work: RefCell::new(work) }));
    }

    /// Gives the action to take now. One that needs the session waits until the work is done, unless it calls that off.
    pub(super) fn in_turn(&mut self, action: Action) -> Action {
        let is_journey = self.working.as_ref().map(|working| matches!(working.task, Task::Journey(_)));
        match action {
            _ if is_journey.is_none() && self.waiting.is_empty() => return action,
            Action::Keep(Keep::Save) | Action::File(FileAction::Edit(_)) | Action::Light(_) => return action,
            Action::Terminal(_, TerminalAction::Type(_)) if self.waiting.is_empty() => return action,
            Action::Travel(Travel::Seek(_)) if is_journey == Some(true) => return self.call_off(action),
            Action::StopWorking | Action::Restart { .. } | Action::Compare(Compare::Close | Compare::Choose(_)) => {
                return self.call_off(action);
            }
            Action::Tick => {}
            // A key that is held down must not pile them up.
            Action::Travel(_) if matches!(self.waiting.last(), Some(Action::Travel(_))) => {
                self.waiting.pop();
                self.waiting.push(action);
            }
            _ => self.waiting.push(action),
        }
        if is_journey.is_some() { Action::Tick } else { self.waiting.remove(0) }
    }

    fn call_off(&mut self, action: Action) -> Action {
        self.waiting.retain(|waiting| !matches!(waiting, Action::Travel(_)));
        self.end_work(None);
        action
    }

    /// No session may be borrowed.
    pub(super) fn go_on_working(&mut self) {
        let Some(working) = self.working.clone() else { return };
        let deadline = wall_time() + WORK_MILLISECONDS;
        for step in 1.. {
            if let Poll::Ready(has_moved) = nudge(working.work.borrow_mut().as_mut()) {
                return self.end_work(Some(has_moved));
            } else if step % STEPS_BETWEEN_LOOKS == 0 && wall_time() > deadline {
                return;
            }
        }
    }

    /// With no result, it was stopped.
    fn end_work(&mut self, has_moved: Option<bool>) {
        let Some(working) = self.working.take() else { return };
        self.clock.forget_lag();
        match (working.task, &mut self.comparing) {
            // Its commands have not started, so there is nothing to compare.
            (Task::Comparison, Some(comparing)) if has_moved.is_none() => {
                (comparing.is_editing, self.clock.is_playing) = (true, false);
            }
            (Task::Journey(Journey::Step | Journey::Skip), _) => self.timeline.is_settled = has_moved == Some(false),
            (Task::Journey(_), None) => {
                let engine = self.engine.clone();
                self.follow_jump(&engine.borrow());
            }
            _ => {}
        }
    }
}
