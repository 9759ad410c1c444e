//! Proves that a lesson can be finished, by taking it.

use std::cell::RefCell;
use std::rc::Rc;

use super::attempt::PATIENCE;
use super::{Attempt, Lesson};
use crate::manifest::time::{MINUTE, Time};
use crate::session::Session;
use crate::session::journey::finish;

/// The clock runs on while a learner reads.
const READING_TIME: Time = MINUTE;

/// Gives a line that sums the lesson up, or what is wrong with it.
pub fn check(markdown: &str, seed: u64) -> Result<String, String> {
    let lesson = Rc::new(Lesson::read(markdown)?);
    let end = take(&lesson, seed, 0)?;
    let goals: usize = lesson.steps.iter().map(|step| step.goals.len()).sum();
    let summary = format!("steps: {}, goals: {goals}", lesson.steps.len());
    let (Some(par), Some(score)) = (lesson.settings.par, end.score) else {
        take(&lesson, seed, READING_TIME).map_err(|cause| format!("with a minute before each block, {cause}"))?;
        return Ok(summary);
    };
    let session = &RefCell::new(Session::new(seed));
    let mut idle = finish(Attempt::begin(lesson.clone(), session))?;
    finish(idle.wait(session));
    if idle.has_met_goals() {
        return Err(format!("the challenge solves itself within {} minutes", PATIENCE / MINUTE));
    }
    let cost = format!(
        "{} failed requests in {} s, for a par of {} in {} s",
        score.failed, score.seconds, par.failed, par.seconds
    );
    if score.stars(par) == 3 { Ok(format!("{summary}, {cost}")) } else { Err(format!("the solution costs {cost}")) }
}

fn take(lesson: &Rc<Lesson>, seed: u64, pause: Time) -> Result<Attempt, String> {
    let session = &RefCell::new(Session::new(seed));
    let mut attempt = finish(Attempt::begin(lesson.clone(), session))?;
    for (number, step) in lesson.steps.iter().enumerate() {
        attempt.open(number);
        if let Some(goal) = step.goals.iter().find(|goal| goal.holds(&mut session.borrow_mut())) {
            return Err(format!("line {}: \"{}\" is met before its step begins", goal.line, goal.label));
        }
        finish(attempt.solve(session, pause))?;
    }
    Ok(attempt)
}
