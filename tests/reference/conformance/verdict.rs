//! Tells a fault of the simulation from a race, in which real Kubernetes disagrees with itself.

use std::fmt;
use std::ops::Range;

use crate::compare::differences;
use crate::format::Step;

pub enum Verdict {
    Agrees,
    /// It differs from the first recording and equals a later one.
    AgreesLater,
    /// It equals no recording, but they differ among themselves by the step where it leaves them.
    Undecided(String),
    Differs(String),
}

impl Verdict {
    pub fn of(real: &[Vec<Step>], simulated: &[Step], part: &Range<usize>) -> Verdict {
        let first_difference = |left: &[Step], right: &[Step]| {
            part.clone().find_map(|at| Some((at, differences(&left[at..=at], &right[at..=at]).pop()?)))
        };
        let partings: Vec<_> = real.iter().map(|recorded| first_difference(recorded, simulated)).collect();
        match partings.iter().position(Option::is_none) {
            Some(0) => return Verdict::Agrees,
            Some(_) => return Verdict::AgreesLater,
            None => {}
        }
        let (step, diff) = partings.into_iter().flatten().max().unwrap();
        let report = format!("step {step} (- real, + simulated)\n{diff}");
        let has_raced = real.iter().any(|other| first_difference(&real[0], other).is_some_and(|(at, _)| at <= step));
        if has_raced { Verdict::Undecided(report) } else { Verdict::Differs(report) }
    }

    /// Whether another recording could change it.
    pub fn is_open(&self) -> bool {
        matches!(self, Verdict::Undecided(_) | Verdict::Differs(_))
    }

    pub fn report(&self) -> Option<String> {
        match self {
            Verdict::Agrees => None,
            Verdict::AgreesLater => Some("a race; it agrees with a later recording".into()),
            Verdict::Undecided(report) => Some(format!("a race; it agrees with no recording at {report}")),
            Verdict::Differs(report) => Some(format!("differs at {report}")),
        }
    }
}

#[derive(Default)]
pub struct Tally {
    agreeing: usize,
    agreeing_later: usize,
    undecided: usize,
    pub differing: usize,
}

impl Tally {
    pub fn add(&mut self, verdicts: &[Verdict]) {
        for verdict in verdicts {
            *match verdict {
                Verdict::Agrees => &mut self.agreeing,
                Verdict::AgreesLater => &mut self.agreeing_later,
                Verdict::Undecided(_) => &mut self.undecided,
                Verdict::Differs(_) => &mut self.differing,
            } += 1;
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Tally { agreeing, agreeing_later, undecided, differing } = self;
        let total = agreeing + agreeing_later + undecided + differing;
        write!(out, "{agreeing} of {total} agree, {differing} differ; ")?;
        write!(out, "of the races, {agreeing_later} agree with a later recording and {undecided} with none")
    }
}
