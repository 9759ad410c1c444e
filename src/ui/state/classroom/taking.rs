//! Moving through an open lesson, and back.

use std::rc::Rc;

use rollout_lab::lesson::{Attempt, Lesson, Part, Progress};
use rollout_lab::manifest::time::{SECOND, Time};
use rollout_lab::session::{JobId, Position, Session};

use super::Teach;
use crate::host::wall_time;
use crate::shared::Shared;
use crate::state::State;
use crate::state::tabs::Tabs;
use crate::state::terminal::Terminal;
use crate::state::travel::Travel;

const MOVES_KEPT: usize = 200;
/// Checking goals may take one part in this many of the page's time.
const GOAL_SHARE: f64 = 10.0;

#[derive(Clone, Copy)]
pub enum Move {
    /// None when a class has predicted aloud.
    Predict(Option<usize>),
    /// One of the step's snippets, by its place among them.
    Run(usize),
    Hint,
    ShowSolution,
    /// Lets the cluster get to the next thing that happens.
    Wait,
    NextStep,
}

#[derive(Clone)]
pub struct Taking {
    pub name: String,
    pub attempt: Attempt,
    pub progress: Progress,
    pub done: Done,
    /// The lesson's own command that is running.
    pub job: Option<JobId>,
    /// A file from the user's disk has no address to fetch it from again.
    has_address: bool,
    trail: Vec<Rc<Before>>,
}

/// What has been done in the open step.
#[derive(Clone, Default)]
pub struct Done {
    pub prediction: Option<Option<usize>>,
    /// In the order that they were run.
    pub snippets: Vec<usize>,
    pub hints: usize,
    pub shows_solution: bool,
}

/// How things stood before a move.
struct Before {
    attempt: Attempt,
    done: Done,
    position: Position,
    tabs: Shared<Tabs>,
    terminals: Vec<Shared<Terminal>>,
}

/// When the goals were last checked, and the wall-clock time before which they are left alone.
#[derive(Clone, Default)]
pub struct Pace {
    checked_at: Option<(Time, usize)>,
    rests_until: f64,
}

impl Taking {
    pub(super) fn new(name: &str, has_address: bool, attempt: Attempt, progress: Progress) -> Self {
        Self { name: name.into(), attempt, progress, done: Done::default(), job: None, has_address, trail: Vec::new() }
    }

    pub(super) fn address(&self) -> Option<String> {
        self.has_address.then(|| self.name.clone())
    }

    /// Takes the same lesson in other words. False if it differs in more than those.
    pub(super) fn translate(&mut self, lesson: &Rc<Lesson>) -> bool {
        let is_same = self.attempt.lesson.code() == lesson.code();
        if is_same {
            self.attempt.lesson = lesson.clone();
        }
        is_same
    }

    pub fn awaits_prediction(&self) -> bool {
        self.done.prediction.is_none() && self.attempt.current().question().is_some()
    }

    pub fn has_finished_step(&self) -> bool {
        self.attempt.has_met_goals() && !self.awaits_prediction()
    }

    pub fn is_finished(&self) -> bool {
        self.has_finished_step() && self.attempt.step + 1 == self.attempt.lesson.steps.len()
    }

    fn allows(&self, step: Move) -> bool {
        match step {
            Move::Predict(_) => self.awaits_prediction(),
            Move::Run(_) => self.job.is_none(),
            Move::NextStep => self.has_finished_step(),
            Move::Hint | Move::ShowSolution | Move::Wait => true,
        }
    }

    pub fn moves(&self) -> usize {
        self.trail.len()
    }

    pub fn has_moved(&self) -> bool {
        let Done { prediction, snippets, hints, shows_solution } = &self.done;
        prediction.is_some() || !snippets.is_empty() || *hints > 0 || *shows_solution
    }

    /// What a clicker's forward key does.
    pub fn next_move(&self) -> Option<Move> {
        let step = self.attempt.current();
        let is_snippet = |part: &&Part| matches!(part, Part::Snippet(_));
        let shown = step.parts.iter().filter(is_snippet).count();
        let before_question = step.parts.iter().take_while(|part| !matches!(part, Part::Question(_)));
        let visible = if self.awaits_prediction() { before_question.filter(is_snippet).count() } else { shown };
        let unrun = (0..step.snippets().count()).find(|index| !self.done.snippets.contains(index));
        match unrun {
            _ if self.job.is_some() => Some(Move::Wait),
            Some(index) if index < visible => Some(Move::Run(index)),
            _ if self.awaits_prediction() => Some(Move::Predict(None)),
            _ if self.attempt.has_met_goals() => (!self.is_finished()).then_some(Move::NextStep),
            Some(index) => Some(if self.done.shows_solution { Move::Run(index) } else { Move::ShowSolution }),
            None => Some(Move::Wait),
        }
    }
}

impl State {
    pub(super) fn move_in_lesson(&mut self, step: Move, session: &mut Session) {
        let allowed = self.classroom.taking.as_mut().filter(|taking| taking.allows(step));
        let Some(taking) = allowed.map(Shared::edit) else { return };
        taking.trail.drain(..taking.trail.len().saturating_sub(MOVES_KEPT - 1));
        // Going back passes over the waits, to the move that was waited for.
        if !matches!(step, Move::Wait) {
            taking.trail.push(Rc::new(Before {
                attempt: taking.attempt.clone(),
                done: taking.done.clone(),
                position: session.position(),
                tabs: self.tabs.clone(),
                terminals: self.terminals.clone(),
            }));
        }
        match step {
            Move::Predict(choice) => taking.done.prediction = Some(choice),
            Move::Hint => taking.done.hints += 1,
            Move::ShowSolution => taking.done.shows_solution = true,
            Move::NextStep => {
                taking.attempt.open(taking.attempt.step + 1);
                taking.done = Done::default();
            }
            Move::Wait => {
                self.clock.is_playing = true;
                self.travel(Travel::Skip, session);
            }
            Move::Run(index) => self.run_snippet(index, session),
        }
        self.classroom.pace = Pace::default();
        self.save_progress();
    }

    /// It runs in a pane's own shell, so that what is typed afterwards sees its variables.
    fn run_snippet(&mut self, index: usize, session: &mut Session) {
        let Some(mut taking) = self.classroom.taking.clone() else { return };
        let Some(snippet) = taking.attempt.current().snippets().nth(index) else { return };
        if let Some(file) = &snippet.file {
            self.tabs.edit().all.retain(|tab| !tab.text.is_empty());
            self.tabs.edit().write(file, &snippet.text);
        }
        let pane = self.terminals.iter().position(|terminal| terminal.job.is_none()).unwrap_or(0);
        let job = self.launch(pane, self.terminals[pane].id, &snippet.command(), session);
        let terminal = self.terminals[pane].edit();
        terminal.button_jobs.push(job);
        terminal.job.get_or_insert(job);
        taking.edit().done.snippets.push(index);
        taking.edit().job = Some(job);
        (self.classroom.taking, self.diff, self.clock.is_playing) = (Some(taking), None, true);
    }

    pub(super) fn undo_move(&mut self, session: &mut Session) {
        let Some(taking) = self.classroom.taking.as_mut().map(Shared::edit) else { return };
        let Some(before) = taking.trail.pop() else {
            let earlier = taking.attempt.step.checked_sub(1);
            return earlier.into_iter().for_each(|step| self.teach(Teach::GoTo(step), session));
        };
        let lesson = taking.attempt.lesson.clone();
        (taking.attempt, taking.done, taking.job) = (before.attempt.clone(), before.done.clone(), None);
        taking.attempt.lesson = lesson;
        (self.tabs, self.terminals, self.clock.is_playing) = (before.tabs.clone(), before.terminals.clone(), false);
        self.save_progress();
        self.seek(before.position, |_, session, has_arrived| {
            if has_arrived {
                session.branch();
            }
        });
    }

    /// Checks the goals after each command and each second, and keeps a rewind out of the set-up. False while it leaves that.
    pub(in crate::state) fn follow_lesson(&mut self, session: &mut Session) -> bool {
        let Some(mut taking) = self.classroom.taking.clone() else { return true };
        if !taking.attempt.began.is_within(session.position()) {
            self.seek(taking.attempt.began, |_, _, _| {});
            return false;
        }
        if taking.job.is_some_and(|job| !session.is_running(job)) {
            taking.edit().job = None;
        }
        let (pace, started) = (&mut self.classroom.pace, wall_time());
        let moment = Some((session.now() / SECOND, session.log().len()));
        if !self.clock.is_playing || (pace.checked_at != moment && started >= pace.rests_until) {
            let mut attempt = taking.attempt.clone();
            attempt.observe(session);
            *pace = Pace { checked_at: moment, rests_until: started + (wall_time() - started) * GOAL_SHARE };
            if attempt.met != taking.attempt.met {
                taking.edit().attempt = attempt;
            }
        }
        let score = taking.attempt.score.zip(taking.attempt.lesson.settings.par);
        let mut progress = Progress { is_finished: true, ..taking.progress.clone() };
        score.into_iter().for_each(|(score, par)| progress.record(score, par));
        let is_news = taking.is_finished() && progress != taking.progress;
        if is_news {
            taking.edit().progress = progress;
        }
        self.classroom.taking = Some(taking);
        if is_news {
            self.save_progress();
        }
        true
    }
}
