//! Moving through time: what the timeline asks for, and how the terminals and the editor follow a jump.

use rollout_lab::manifest::time::{MINUTE, SECOND, Time};
use rollout_lab::session::compare::move_together;
use rollout_lab::session::journey::Journey;
use rollout_lab::session::{JobId, Position, Session};
use rollout_lab::words::say_with;

use super::clock::readout;
use super::terminal::{Terminal, Voice};
use super::working::Task;
use super::{Drawn, State};
use crate::shared::Shared;

const ZOOMED_LENGTH: Time = MINUTE;

#[derive(Clone, Copy)]
pub enum Travel {
    /// To this time, or as far toward it as the session has come.
    Seek(Time),
    Back,
    Step,
    Skip,
    BringBack(usize),
}

/// What the timeline shows.
#[derive(Clone, Default)]
pub struct Timeline {
    /// The namespace and name of the workload that was last chosen or rolled, joined by a slash.
    pub chosen: String,
    /// Where the chart begins, if it is zoomed in.
    pub zoom: Option<Time>,
    /// The last skip found nothing to skip to.
    pub is_settled: bool,
    was_in_past: bool,
}

impl Timeline {
    /// Where the chart begins, and how long it is. It grows in jumps, so that it holds still in between.
    pub fn window(&self, end: Time) -> (Time, Time) {
        let mut length = MINUTE;
        while length <= end {
            length += length.div_ceil(2 * MINUTE) * MINUTE;
        }
        self.zoom.map_or((0, length), |from| (from, ZOOMED_LENGTH))
    }

    pub fn toggle_zoom(&mut self) {
        self.zoom = self.zoom.xor(Some(0));
    }

    /// Turns the page of a zoomed chart when the clock leaves it.
    pub fn keep_in_view(&mut self, now: Time) {
        if let Some(from) = self.zoom.as_mut().filter(|from| !(**from..=**from + ZOOMED_LENGTH).contains(&now)) {
            *from = now.saturating_sub(ZOOMED_LENGTH / 2) / SECOND * SECOND;
        }
    }
}

impl State {
    pub(super) fn travel(&mut self, travel: Travel, session: &mut Session) {
        self.clock.is_playing &= matches!(travel, Travel::Skip);
        self.timeline.is_settled = false;
        let sides = self.comparing.as_ref().map(|comparing| comparing.sides.each_ref().map(|side| side.engine.clone()));
        let end = sides.as_ref().map_or(session.latest().now(), |sides| sides[0].borrow().latest().now());
        let journey = match travel {
            Travel::Seek(time) => Journey::Seek(Position::at(time.min(end))),
            Travel::Back => Journey::Back,
            Travel::Step => Journey::Step,
            Travel::Skip => Journey::Skip,
            Travel::BringBack(index) => {
                session.bring_back(index);
                return self.follow_jump(session);
            }
        };
        let engine = self.engine.clone();
        let work = async move {
            match (sides, journey) {
                (None, _) => journey.go(&*engine).await,
                (Some([first, second]), Journey::Seek(_)) => journey.go(&*first).await && journey.go(&*second).await,
                (Some([first, second]), _) => move_together([&*first, &*second], journey).await,
            }
        };
        self.begin_work(Task::Journey(journey), work, move |state, session, has_moved| match journey {
            Journey::Step | Journey::Skip => state.timeline.is_settled = has_moved == Some(false),
            _ if state.comparing.is_none() => state.follow_jump(session),
            _ => {}
        });
    }

    /// Seeks in the lab's own session. `sequel` is told whether it got there.
    pub(super) fn seek(&mut self, target: Position, sequel: impl FnOnce(&mut State, &mut Session, bool) + 'static) {
        let (engine, journey) = (self.engine.clone(), Journey::Seek(target));
        self.begin_work(Task::Journey(journey), async move { journey.go(&*engine).await }, |state, session, ended| {
            state.follow_jump(session);
            sequel(state, session, ended.is_some());
        });
    }

    pub(super) fn follow_jump(&mut self, session: &Session) {
        (self.drawn, self.files_seen, self.scene, self.diff) = (Drawn::default(), 0, Shared::default(), None);
        self.recheck();
        for terminal in &mut self.terminals {
            let terminal = terminal.edit();
            (terminal.job, terminal.button_jobs, terminal.queue) = (None, Vec::new(), Vec::new());
        }
        for (shell, job) in session.running() {
            self.pane_of(shell).button_jobs.push(job);
        }
        self.timeline.was_in_past = true;
    }

    /// In the past, the log's jobs leave the prompt free. Back in the present, they take it again.
    pub(super) fn follow_time(&mut self, session: &Session) {
        self.timeline.keep_in_view(session.now());
        if std::mem::replace(&mut self.timeline.was_in_past, session.is_in_past()) && !session.is_in_past() {
            for (shell, job) in session.running() {
                let terminal = self.pane_of(shell);
                if terminal.id == shell && terminal.job.is_none() {
                    terminal.job = Some(job);
                }
            }
        }
    }

    /// Echoes a command in a pane and starts it, with the editor's drafts.
    pub(super) fn launch(&mut self, pane: usize, shell: u32, script: &str, session: &mut Session) -> JobId {
        self.host.bridge().launched(script);
        let was_in_past = session.is_in_past();
        let (job, has_written) = session.start_with(shell, script, &self.tabs.drafts(session));
        if has_written {
            self.tabs.edit().release();
        }
        let terminal = self.terminals[pane].edit();
        terminal.print(Voice::Command, script);
        if was_in_past {
            let remark = say_with(
                if has_written { "A new future starts at {}." } else { "As it was at {}." },
                &[&readout(session.now())],
            );
            terminal.print(Voice::Note, &(remark + "\n"));
        }
        job
    }

    pub(super) fn pane_of(&mut self, shell: u32) -> &mut Terminal {
        let index = self.terminals.iter().position(|terminal| terminal.id == shell);
        self.terminals[index.unwrap_or(0)].edit()
    }
}
