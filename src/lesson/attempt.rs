//! One way through a lesson: which step is open, and which of its goals the cluster has met.

use std::rc::Rc;

use super::{Goal, Lesson, Snippet, Step};
use crate::manifest::time::{MINUTE, SECOND, Time};
use crate::session::journey::{Traveller, advance, own};
use crate::session::{MAX_UNASKED_STEPS, Position, Session, run_within};

/// How long a solution may take to bring its goals about.
pub(super) const PATIENCE: Time = 15 * MINUTE;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Score {
    pub failed: u64,
    pub seconds: u64,
}

#[derive(Clone)]
pub struct Attempt {
    pub lesson: Rc<Lesson>,
    pub step: usize,
    /// For each of the step's goals.
    pub met: Vec<bool>,
    /// Where the set-up ended.
    pub began: Position,
    /// What it had cost when the step's goals were all met.
    pub score: Option<Score>,
    failed_before: u64,
}

impl Score {
    /// One for finishing, and one for each part of the par that is met.
    pub fn stars(self, par: Score) -> usize {
        1 + usize::from(self.failed <= par.failed) + usize::from(self.seconds <= par.seconds)
    }
}

impl Attempt {
    /// Runs the set-up.
    pub async fn begin(lesson: Rc<Lesson>, session: &Traveller<'_>) -> Result<Attempt, String> {
        for snippet in &lesson.setup {
            snippet.run(session).await?;
        }
        let session = own(session);
        let (began, failed_before) = (session.position(), session.cluster().requests_lost());
        let mut attempt = Attempt { lesson, step: 0, met: Vec::new(), began, score: None, failed_before };
        attempt.open(0);
        Ok(attempt)
    }

    /// Begins, and solves the steps before this one.
    pub async fn resume(lesson: Rc<Lesson>, step: usize, session: &Traveller<'_>) -> Result<Attempt, String> {
        let mut attempt = Attempt::begin(lesson, session).await?;
        for next in 1..attempt.lesson.steps.len().min(step.saturating_add(1)) {
            attempt.solve(session, 0).await?;
            attempt.open(next);
        }
        Ok(attempt)
    }

    /// The manifest that was applied last before this step.
    pub fn latest_file(&self) -> Option<&str> {
        let earlier = self.lesson.steps[..self.step].iter().flat_map(Step::snippets);
        self.lesson.setup.iter().chain(earlier).filter_map(|snippet| snippet.file.as_deref()).last()
    }

    pub fn open(&mut self, step: usize) {
        self.step = step.min(self.lesson.steps.len() - 1);
        (self.met, self.score) = (vec![false; self.current().goals.len()], None);
    }

    pub fn current(&self) -> &Step {
        &self.lesson.steps[self.step]
    }

    pub fn has_met_goals(&self) -> bool {
        self.met.iter().all(|is_met| *is_met)
    }

    pub fn cost(&self, session: &Session) -> Score {
        self.score.unwrap_or(Score {
            failed: session.cluster().requests_lost().saturating_sub(self.failed_before),
            seconds: session.now().saturating_sub(self.began.time) / SECOND,
        })
    }

    /// Looks at the cluster. A lesson's goal stays met; a challenge's must all hold at once.
    pub fn observe(&mut self, session: &mut Session) {
        if self.has_met_goals() {
            return;
        }
        let keeps_goals = !self.lesson.is_challenge();
        for (goal, is_met) in self.lesson.steps[self.step].goals.iter().zip(&mut self.met) {
            *is_met = (*is_met && keeps_goals) || goal.holds(session);
        }
        self.score = self.has_met_goals().then(|| self.cost(session));
    }

    /// Finishes the step as its author does, letting `pause` go by before each block.
    pub async fn solve(&mut self, session: &Traveller<'_>, pause: Time) -> Result<(), String> {
        let lesson = self.lesson.clone();
        let step = &lesson.steps[self.step];
        for snippet in step.snippets() {
            let start = own(session).now() + pause;
            advance(session, start, MAX_UNASKED_STEPS).await;
            snippet.run(session).await?;
            self.observe(&mut own(session));
        }
        self.wait(session).await;
        let Some((goal, _)) = step.goals.iter().zip(&self.met).find(|(_, is_met)| !**is_met) else { return Ok(()) };
        let (line, label, printed) = (goal.line, &goal.label, own(session).query(&goal.script).output);
        let minutes = PATIENCE / MINUTE;
        Err(format!("line {line}: \"{label}\" is not met {minutes} minutes after the solution\n{printed}"))
    }

    /// Lets time pass until the goals are met, or patience ends.
    pub(super) async fn wait(&mut self, session: &Traveller<'_>) {
        let start = own(session).position();
        let mut here = start;
        self.observe(&mut own(session));
        while !self.has_met_goals() && here.time < start.time + PATIENCE && here.step < start.step + MAX_UNASKED_STEPS {
            advance(session, here.time + SECOND, MAX_UNASKED_STEPS).await;
            self.observe(&mut own(session));
            here = own(session).position();
        }
    }
}

impl Goal {
    pub(super) fn holds(&self, session: &mut Session) -> bool {
        session.query(&self.script).status == 0
    }
}

impl Snippet {
    async fn run(&self, session: &Traveller<'_>) -> Result<(), String> {
        self.file.iter().for_each(|file| own(session).write_file(file, &self.text));
        let outcome = run_within(session, &self.command(), MAX_UNASKED_STEPS).await;
        match outcome.status {
            0 => Ok(()),
            _ if self.may_fail => Ok(()),
            status => Err(format!("line {}: the block exits with {status}\n{}", self.line, outcome.output)),
        }
    }
}
