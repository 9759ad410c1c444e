//! Scripts of the author's or of the API. Each runs a command at a time on the lab's clock, as if someone typed it.

use std::rc::Rc;

use rollout_lab::session::{JobId, Printed, Session};

use super::blocks::Step;
use crate::state::State;
use crate::state::panels::Part;

/// As a shell reports Ctrl+C.
const INTERRUPTED: i32 = 130;

#[derive(Clone)]
pub struct Script {
    /// The API call that waits for it. The author's own has none.
    call: Option<u32>,
    steps: Rc<[Step]>,
    next: usize,
    job: Option<JobId>,
    status: i32,
}

impl State {
    pub(super) fn queue_script(&mut self, call: Option<u32>, steps: Vec<Step>) {
        self.embed.scripts.push(Script { call, steps: steps.into(), next: 0, job: None, status: 0 });
    }

    pub(in crate::state) fn end_scripts(&mut self) {
        for call in std::mem::take(&mut self.embed.scripts).iter().filter_map(|script| script.call) {
            self.host.bridge().ended(call, INTERRUPTED);
        }
    }

    pub(in crate::state) fn hear_script(&mut self, job: JobId, printed: &Printed) {
        let panels = self.shown_panels();
        let Some(script) = self.embed.scripts.iter_mut().find(|script| script.job == Some(job)) else { return };
        match (printed, script.call) {
            (Printed::Exit(status), _) => script.status = *status,
            (Printed::Out(text) | Printed::Err(text), Some(call)) => self.host.bridge().printed(call, text),
            (Printed::Err(text), None) if !panels.has(Part::Terminal) => {
                self.keeping.message = Some((text.clone(), true));
            }
            _ => {}
        }
    }

    /// Takes the next step of a script whose command has ended. False if there is none.
    pub(in crate::state) fn step_script(&mut self, session: &mut Session) -> bool {
        // In the past, the log plays the author's commands.
        let is_due = |script: &Script| {
            script.job.is_none_or(|job| !session.is_running(job)) && (script.call.is_some() || !session.is_in_past())
        };
        let Some(index) = self.embed.scripts.iter().position(is_due) else { return false };
        let script = self.embed.scripts[index].clone();
        self.embed.scripts[index].next += 1;
        match script.steps.get(script.next).filter(|_| script.status != INTERRUPTED) {
            Some(Step::Write(name, text)) => self.tabs.edit().write(name, text),
            Some(Step::Run(command)) => {
                let job = self.press(command, session);
                // A job that a rewind takes away reports no status.
                (self.embed.scripts[index].job, self.embed.scripts[index].status) = (Some(job), INTERRUPTED);
            }
            None => {
                self.embed.scripts.remove(index);
                script.call.inspect(|call| self.host.bridge().ended(*call, script.status));
            }
        }
        true
    }
}
