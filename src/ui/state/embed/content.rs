//! What an author puts in a lab in place of the example, where it starts, and when it starts over.

use std::cell::RefCell;

use rollout_lab::cluster::scene::RolloutState;
use rollout_lab::manifest::time::{MINUTE, SECOND, Time};
use rollout_lab::session::journey::run_ahead;
use rollout_lab::session::{MAX_UNASKED_STEPS, Position, Saved, Session, run_within};
use rollout_lab::words::{say, say_with};

use super::blocks::{Block, Step, steps};
use crate::bridge::Bridge;
use crate::shared::Shared;
use crate::state::clock::readout;
use crate::state::keeping::link_refusal;
use crate::state::panels::Part;
use crate::state::working::Task;
use crate::state::{Engine, State, new_session};

/// How long nothing has changed before a loop starts over: with every rollout complete, and otherwise.
const REST: Time = 5 * SECOND;
const STUCK: Time = MINUTE;

pub enum Content {
    Link(Saved),
    Blocks(Vec<Block>),
}

#[derive(Clone, Copy)]
pub enum Repeat {
    At(Time),
    AtEnd,
}

impl Content {
    pub fn of(bridge: &Bridge) -> Result<Option<Self>, String> {
        match bridge.link() {
            Some(link) => Saved::from_link(&link).map(|saved| Some(Self::Link(saved))).map_err(link_refusal),
            None => Ok(bridge.blocks().map(|fields| Self::Blocks(Block::list(&fields)))),
        }
    }
}

impl State {
    /// The last part of setting up a new session.
    pub(in crate::state) fn begin_content(&mut self, session: &mut Session) {
        match self.embed.content.clone().filter(|_| !self.is_empty).as_deref() {
            Some(Content::Link(saved)) => {
                let at = self.embed.start.unwrap_or(saved.at);
                let is_asked = self.host.option("autoplay").is_some() || self.embed.repeat.is_some();
                let is_playing = is_asked || !self.panels.has(Part::Controls);
                self.open(Saved { at, end: saved.end.max(at), is_playing, ..saved.clone() }, session);
            }
            Some(Content::Blocks(blocks)) => {
                let (hidden, shown) = (steps(blocks, true), self.show_blocks(steps(blocks, false), session));
                let fresh = Shared::new(RefCell::new(new_session(&self.host)));
                self.begin_work(
                    Task::SetUp(fresh.clone()),
                    set_up(hidden, fresh.clone()),
                    move |state, session, ended| {
                        if ended.is_some() {
                            std::mem::swap(session, &mut fresh.borrow_mut());
                        }
                        state.begin_blocks(ended, shown, session);
                    },
                );
            }
            None => self.go_to_start(session),
        }
    }

    fn begin_blocks(&mut self, set_up: Option<Result<(), String>>, steps: Vec<Step>, session: &mut Session) {
        let Some(outcome) = set_up else {
            self.embed.repeat = None;
            return self.keeping.message = Some((say("The set-up was stopped, so the cluster is empty.").into(), true));
        };
        if let Err(message) = outcome {
            self.keeping.message = Some((message, true));
        }
        self.tabs.edit().hold();
        self.tabs.edit().flush(session);
        self.queue_script(None, steps);
        self.go_to_start(session);
    }

    fn go_to_start(&mut self, session: &mut Session) {
        if let Some(start) = self.embed.start {
            self.go_to(start, session);
        }
    }

    /// Every file is a tab from the start. A later block of the same name replaces its text in its turn, as one of the steps
    /// that this gives back.
    fn show_blocks(&mut self, mut steps: Vec<Step>, session: &mut Session) -> Vec<Step> {
        let (tabs, mut names) = (self.tabs.edit(), Vec::new());
        if let Some(blank) = tabs.all.iter().position(|tab| tab.text.is_empty()) {
            session.remove_file(&tabs.all.remove(blank).name);
        }
        steps.retain(|step| match step {
            Step::Write(name, text) if !names.contains(name) => {
                tabs.write(name, text);
                names.push(name.clone());
                false
            }
            _ => true,
        });
        tabs.flush(session);
        tabs.follow(session);
        tabs.open_id = names.first().and_then(|name| tabs.named(name)).unwrap_or(tabs.open()).id;
        steps
    }

    /// Rewinds, or runs ahead with the scripts keeping step.
    pub(super) fn go_to(&mut self, time: Time, session: &mut Session) {
        let run_ahead = move |state: &mut State, session: &mut Session, has_rewound: bool| {
            if has_rewound {
                state.run_ahead(time, session.position().step + MAX_UNASKED_STEPS, session);
            }
        };
        if time < session.now() || session.is_in_past() {
            self.seek(Position::at(time.min(session.latest().now())), run_ahead);
        } else {
            run_ahead(self, session, true);
        }
    }

    fn run_ahead(&mut self, time: Time, last_step: u64, session: &mut Session) {
        self.follow_jobs(session);
        if session.now() >= time && session.next_time().is_none_or(|next| next > time) {
            return;
        } else if session.position().step >= last_step {
            let times: [String; 2] = [time, session.now()].map(readout);
            let message =
                say_with("Too much happens before {} for one jump, so it ends at {}.", &[&times[0], &times[1]]);
            return self.keeping.message = Some((message, true));
        }
        let engine = self.engine.clone();
        let leg = async move { run_ahead(&*engine, time, last_step).await };
        self.begin_work(Task::RunAhead(time), leg, move |state, session, ended| {
            if ended.is_some() {
                state.run_ahead(time, last_step, session);
            }
        });
    }

    /// True if the loop has started over.
    pub(in crate::state) fn repeat_if_due(&mut self, session: &mut Session) -> bool {
        let Some(repeat) = self.embed.repeat.filter(|_| self.clock.is_playing) else { return false };
        let (now, start) = (session.now(), self.embed.start.unwrap_or(0));
        let linked_end = match self.embed.content.as_deref() {
            Some(Content::Link(saved)) => Some(saved.end),
            _ => None,
        };
        let end = match repeat {
            Repeat::At(end) => Some(end),
            Repeat::AtEnd => linked_end.or_else(|| self.time_at_rest(session)),
        };
        if end.is_none_or(|end| now < end.max(start + SECOND)) {
            return false;
        }
        if linked_end.is_some() {
            self.go_to(start, session);
            self.terminals.iter_mut().for_each(|terminal| terminal.edit().blocks.clear());
        } else {
            self.restart(self.is_empty, session);
            self.clock.is_playing = true;
        }
        true
    }

    fn time_at_rest(&self, session: &Session) -> Option<Time> {
        let mut rollouts = self.scene.workloads.iter().filter_map(|workload| workload.rollout.as_ref());
        let is_done = self.embed.scripts.is_empty() && rollouts.all(|it| it.state == RolloutState::Complete);
        let is_followed = self.drawn.revision == Some(session.cluster().revision());
        is_followed.then_some(self.drawn.changed_at + if is_done { REST } else { STUCK })
    }
}

/// Runs unseen, jumping the clock over every wait, and takes its manifests away again.
async fn set_up(steps: Vec<Step>, engine: Engine) -> Result<(), String> {
    for step in &steps {
        match step {
            Step::Write(name, text) => engine.borrow_mut().write_file(name, text),
            Step::Run(command) => {
                let steps_left = MAX_UNASKED_STEPS.saturating_sub(engine.borrow().position().step);
                let outcome = run_within(&*engine, command, steps_left).await;
                if outcome.status != 0 {
                    let (line, cause) = (command.lines().next(), outcome.output.lines().last());
                    let values = [line, cause].map(Option::unwrap_or_default);
                    return Err(say_with("The set-up failed at “{}”. {}", &[&values[0], &values[1]]));
                }
            }
        }
    }
    for step in &steps {
        if let Step::Write(name, _) = step {
            engine.borrow_mut().remove_file(name);
        }
    }
    Ok(())
}
