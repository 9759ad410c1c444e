//! Moves through time that may take long. Each is a future that is pending after every step of the engine, so that a
//! page can draw in between, or drop it and be left with a session that is simply part of the way there.

use std::cell::{RefCell, RefMut};
use std::future::poll_fn;
use std::mem::{replace, take};
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use super::Session;
use super::log::Position;
use super::world::Report;
use crate::cluster::Cluster;
use crate::manifest::time::{HOUR, Time};

/// How far a step and a skip look. Traffic alone would keep them going for ever.
const MAX_SKIPPED_STEPS: u32 = 200_000;
const LONGEST_SKIP: Time = 24 * HOUR;
/// A skip goes this far past a change, to take in the controllers' answers to it.
const ECHO: Time = 100;

/// A session that is borrowed only for one step at a time.
pub type Traveller<'a> = RefCell<dyn AsMut<Session> + 'a>;

#[derive(Clone, Copy)]
pub enum Journey {
    /// To any position, silently. The log's later entries stay ahead until a new action replaces them.
    Seek(Position),
    /// To the latest decision or logged action before this moment.
    Back,
    /// To the next decision or logged action. Unless it is replaying, it also stops when a job prints or ends.
    Step,
    /// Until a workload or Service changes, a job ends or a logged action comes. Retries that change nothing are
    /// passed over, unless nothing else is coming.
    Skip,
}

impl Journey {
    /// False, with no time gone by, if there is nothing to step or skip to.
    pub async fn go(self, session: &Traveller<'_>) -> bool {
        match self {
            Journey::Seek(target) => seek(session, target).await,
            Journey::Back => step_back(session).await,
            Journey::Step => return step(session).await,
            Journey::Skip => return skip_ahead(session).await,
        }
        true
    }
}

/// Each journey in one go.
impl Session {
    pub fn seek(&mut self, target: Position) {
        finish(seek(&RefCell::new(self), target));
    }

    pub fn step_back(&mut self) {
        finish(step_back(&RefCell::new(self)));
    }

    pub fn step(&mut self) -> bool {
        finish(step(&RefCell::new(self)))
    }

    pub fn skip_ahead(&mut self) -> bool {
        finish(skip_ahead(&RefCell::new(self)))
    }
}

impl AsMut<Session> for Session {
    fn as_mut(&mut self) -> &mut Session {
        self
    }
}

/// Takes one step, and gives the result if that was the last.
pub fn nudge<T>(work: Pin<&mut (impl Future<Output = T> + ?Sized)>) -> Poll<T> {
    work.poll(&mut Context::from_waker(Waker::noop()))
}

pub fn finish<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        if let Poll::Ready(result) = nudge(work.as_mut()) {
            return result;
        }
    }
}

pub fn own<'a>(session: &'a Traveller<'_>) -> RefMut<'a, Session> {
    RefMut::map(session.borrow_mut(), AsMut::as_mut)
}

/// Pending for as long as `step` gives true.
pub(super) async fn repeat(session: &Traveller<'_>, step: &mut dyn FnMut(&mut Session) -> bool) {
    poll_fn(|_| if step(&mut own(session)) { Poll::Pending } else { Poll::Ready(()) }).await;
}

/// False if that needs more than `max_steps`.
pub async fn advance(session: &Traveller<'_>, to: Time, max_steps: u64) -> bool {
    let mut steps = 0..=max_steps;
    repeat(session, &mut |session| steps.next().is_some() && !session.advance(to, 1)).await;
    !steps.is_empty()
}

/// Runs toward a time, but stops at `last_step` or when a job has ended, so that the next of a script can start.
pub async fn run_ahead(session: &Traveller<'_>, to: Time, last_step: u64) {
    repeat(session, &mut |session| {
        let seen = session.reports.len();
        session.position().step < last_step
            && !session.advance(to, 1)
            && !session.reports[seen..].iter().any(|report| matches!(report.1, Report::Exit(_)))
    })
    .await;
}

/// Does the remaining slices of a long command.
pub async fn finish_command(session: &Traveller<'_>) {
    repeat(session, &mut |session| session.busy().is_some() && session.tick(session.now())).await;
}

async fn seek(session: &Traveller<'_>, target: Position) {
    own(session).start_toward(target);
    repeat(session, &mut |session| session.position().step < target.step && session.tick_silently(target.time)).await;
    own(session).pass_time(target.time);
}

async fn step_back(session: &Traveller<'_>) {
    own(session).end_looks(&|_| true);
    let here = own(session).position();
    let stops = own(session).world.stops();
    let before = seek_stop(session, stops).await;
    if own(session).position() == here {
        seek_stop(session, before).await;
    }
}

/// Goes to the step that brought the count of stops to `count`, and gives the count before that step.
async fn seek_stop(session: &Traveller<'_>, count: u64) -> u64 {
    let start = own(session).checkpoints.latest(&|world| world.stops() < count).clone();
    own(session).restore(start);
    let mut before = 0;
    repeat(session, &mut |session| {
        let is_short = session.world.stops() < count;
        before = if is_short { session.world.stops() } else { before };
        (is_short || session.busy().is_some()) && session.tick_silently(Time::MAX)
    })
    .await;
    before
}

async fn step(session: &Traveller<'_>) -> bool {
    let is_looking = own(session).looks.next_time().is_some();
    let scout = (!is_looking).then(|| RefCell::new(own(session).scout()));
    match scout {
        Some(scout) if !run_to_stop(&scout).await => false,
        _ => run_to_stop(session).await,
    }
}

async fn run_to_stop(session: &Traveller<'_>) -> bool {
    let stops = own(session).world.stops();
    let (mut steps, mut has_printed, mut has_arrived) = (0..MAX_SKIPPED_STEPS, false, false);
    repeat(session, &mut |session| {
        let reports = session.reports.len();
        let has_moved = steps.next().is_some() && session.tick(Time::MAX);
        has_printed |= session.reports.len() > reports;
        has_arrived = session.world.stops() != stops || (has_printed && !session.is_in_past());
        has_moved && (!has_arrived || session.busy().is_some())
    })
    .await;
    has_arrived
}

async fn skip_ahead(session: &Traveller<'_>) -> bool {
    let mut scout = own(session).scout();
    let (before, limit, actions) = (progress(scout.cluster()), scout.now() + LONGEST_SKIP, scout.world.actions);
    let (mut steps, mut decisions, mut target) = (0..MAX_SKIPPED_STEPS, scout.cluster().decision_count(), None);
    repeat(session, &mut |_| {
        if steps.next().is_none() || !scout.tick(limit) {
            return false;
        }
        let has_decided = replace(&mut decisions, scout.cluster().decision_count()) != decisions;
        let is_news = scout.world.actions != actions
            || take(&mut scout.reports).iter().any(|report| matches!(report.1, Report::Exit(_)))
            || (has_decided && progress(scout.cluster()) != before);
        target = if is_news { Some(scout.now()) } else { target.or(has_decided.then(|| scout.now())) };
        !is_news
    })
    .await;
    let Some(time) = target.or(own(session).looks.next_time()) else { return false };
    advance(session, time + ECHO, u64::MAX).await;
    true
}

/// The counts and states that show how far each rollout has come.
fn progress(cluster: &Cluster) -> Vec<u32> {
    let scene = cluster.outline();
    let mut counts: Vec<u32> = scene.services.iter().map(|service| service.ready).collect();
    for workload in &scene.workloads {
        counts.extend(workload.rollout.as_ref().map(|rollout| rollout.state as u32));
        for group in &workload.groups {
            counts.extend([group.desired, group.current, group.ready, group.available]);
        }
    }
    counts
}
