//! Work that may be too long for one frame. It goes on between frames, with a notice and a way to stop it.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;

use rollout_lab::manifest::time::Time;
use rollout_lab::session::journey::{Journey, finish_command, nudge};
use rollout_lab::session::{JobId, Session};

use super::comparing::Compare;
use super::embed::Order;
use super::keeping::Keep;
use super::travel::Travel;
use super::{Action, Engine, FileAction, State, TerminalAction};
use crate::host::wall_time;
use crate::shared::Shared;

/// Most work ends within one go, and shows no notice.
pub const WORK_MILLISECONDS: f64 = 30.0;
pub const STEPS_BETWEEN_LOOKS: u32 = 4;

#[derive(Clone)]
pub enum Task {
    Journey(Journey),
    /// Playing on to this time at once.
    RunAhead(Time),
    /// Bringing up both sides of a comparison.
    Comparison,
    /// The hidden start of a lesson or an embed, in a session that is not on show yet.
    SetUp(Engine),
    /// This job's command, which has many objects to go through.
    Command(JobId),
}

type Sequel = dyn FnOnce(&mut State, &mut Session);

pub struct Working {
    pub task: Task,
    work: RefCell<Pin<Box<dyn Future<Output = ()>>>>,
    sequel: Cell<Option<Box<Sequel>>>,
}

impl State {
    /// `sequel` gets the result, or none if the work was stopped.
    pub(super) fn begin_work<T: 'static>(
        &mut self,
        task: Task,
        work: impl Future<Output = T> + 'static,
        sequel: impl FnOnce(&mut State, &mut Session, Option<T>) + 'static,
    ) {
        let result = Rc::new(Cell::new(None));
        let slot = result.clone();
        self.working = Some(Shared::new(Working {
            task,
            work: RefCell::new(Box::pin(async move { slot.set(Some(work.await)) })),
            sequel: Cell::new(Some(Box::new(move |state, session| sequel(state, session, result.take())))),
        }));
    }

    /// Gives the action to take now. One that needs the session waits until the work is done, unless it calls that off.
    pub(super) fn in_turn(&mut self, action: Action) -> Action {
        let task = self.working.as_ref().map(|working| working.task.clone());
        match (&action, &task) {
            (_, None) if self.waiting.is_empty() => return action,
            (Action::Keep(Keep::Save) | Action::File(FileAction::Edit(_)) | Action::Light(_), _) => return action,
            (Action::Terminal(_, TerminalAction::Type(_)), _) if self.waiting.is_empty() => return action,
            (Action::Terminal(id, TerminalAction::Interrupt), Some(Task::Command(job)))
                if self.terminals.iter().any(|terminal| terminal.id == *id && terminal.owns(*job)) =>
            {
                return self.call_off(action);
            }
            (Action::Travel(Travel::Seek(_)), Some(Task::Journey(_)))
            | (Action::StopWorking | Action::Restart { .. } | Action::Order(Order::Reset), _)
            | (Action::Compare(Compare::Close | Compare::Choose(_)), Some(Task::Journey(_) | Task::Comparison)) => {
                return self.call_off(action);
            }
            (Action::Tick, _) => {}
            // A key that is held down must not pile them up.
            (Action::Travel(_), _) if matches!(self.waiting.last(), Some(Action::Travel(_))) => {
                self.waiting.pop();
                self.waiting.push(action);
            }
            _ => self.waiting.push(action),
        }
        if task.is_some() { Action::Tick } else { self.waiting.remove(0) }
    }

    fn call_off(&mut self, action: Action) -> Action {
        self.waiting.retain(|waiting| !matches!(waiting, Action::Travel(_)));
        self.end_work();
        action
    }

    /// Works for one go, and brings the page up to date if that was enough. No session may be borrowed.
    pub(super) fn settle(&mut self) {
        let (engine, deadline) = (self.engine.clone(), wall_time() + WORK_MILLISECONDS);
        let mut steps = 0;
        loop {
            while let Some(working) = self.working.clone() {
                steps += 1;
                if steps % STEPS_BETWEEN_LOOKS == 0 && wall_time() > deadline {
                    return;
                } else if nudge(working.work.borrow_mut().as_mut()).is_ready() {
                    self.end_work();
                }
            }
            let session = &mut engine.borrow_mut();
            if !self.begins_command(session) {
                self.follow(session);
                if self.working.is_none() && !self.begins_command(session) && !self.repeat_if_due(session) {
                    return;
                }
            }
        }
    }

    /// A long command goes on though the clock is paused, as it takes no time in the cluster.
    fn begins_command(&mut self, session: &Session) -> bool {
        let is_on_show = self.comparing.is_none() && self.keeping.opening.is_none();
        let Some((job, _)) = session.busy().filter(|_| is_on_show) else { return false };
        let engine = self.engine.clone();
        self.begin_work(Task::Command(job), async move { finish_command(&*engine).await }, |state, session, ended| {
            if let (None, Some((job, _))) = (ended, session.busy()) {
                state.follow_jobs(session);
                session.interrupt(job);
            }
        });
        true
    }

    fn end_work(&mut self) {
        if let Some(sequel) = self.working.take().and_then(|working| working.sequel.take()) {
            self.clock.forget_lag();
            let engine = self.engine.clone();
            sequel(self, &mut engine.borrow_mut());
        }
    }
}
