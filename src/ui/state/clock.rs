//! Ties the session's virtual time to the wall clock.

pub use rollout_lab::lesson::SPEEDS;
use rollout_lab::manifest::time::{SECOND, Time};
use rollout_lab::session::Session;

use super::Engine;
use crate::host::wall_time;

/// The engine's share of a frame. What does not fit is made up in the next ones.
const WORK_MILLISECONDS: f64 = 3.0;
/// More than this leaves no room to draw the scene in the same frame.
const LIGHT_MILLISECONDS: f64 = 1.0;
pub const FRAME_MILLISECONDS: u32 = 16;
/// Further behind than this, the engine takes all the time that it can get, and the clock slows down.
const LONGEST_LAG_MILLISECONDS: u64 = 1000;
const HURRIED_MILLISECONDS: f64 = 12.0;
/// A busy engine has frames to itself, but the scene is drawn at least this often.
const LONGEST_UNDRAWN_MILLISECONDS: f64 = 250.0;
const STEPS_BETWEEN_LOOKS: u32 = 8;
/// A longer gap means that the tab was asleep, and the cluster sleeps with it.
const LONGEST_GAP_MILLISECONDS: f64 = 5000.0;
/// Events closer together than this are drawn together.
pub const EVENT_MILLISECONDS: u64 = 50;
/// Or this close, while nothing happens but requests.
pub const TRAFFIC_MILLISECONDS: u64 = 100;
const READOUT_MILLISECONDS: u64 = 250;

#[derive(Clone)]
pub struct Clock {
    pub is_playing: bool,
    /// Nobody sees the lab, so its time stands still without being paused.
    pub is_asleep: bool,
    pub rate: u64,
    /// The engine had more to do than fitted into the last tick.
    is_behind: bool,
    /// The last tick was all that a frame has room for.
    is_full: bool,
    /// So the stage waits for another.
    pub is_put_off: bool,
    /// Only time has passed, so no one is waiting to see what their action did.
    pub is_playing_on: bool,
    /// The last tick changed no object.
    is_calm: bool,
    /// Virtual time that the sessions have yet to make up.
    lag: Time,
    caught_up_at: f64,
    drawn_at: f64,
}

impl Clock {
    pub fn new() -> Self {
        Self {
            is_playing: true,
            is_asleep: false,
            rate: SECOND,
            is_behind: false,
            is_full: false,
            is_put_off: false,
            is_playing_on: false,
            is_calm: false,
            lag: 0,
            caught_up_at: wall_time(),
            drawn_at: 0.0,
        }
    }

    fn is_running(&self) -> bool {
        self.is_playing && !self.is_asleep
    }

    pub fn set_speed(&mut self, name: &str) {
        self.rate = SPEEDS.iter().find(|speed| speed.0 == name).map_or(self.rate, |speed| speed.1);
    }

    /// Several sessions keep in step, as the one that is furthest behind goes next.
    pub fn catch_up(&mut self, engines: &[&Engine]) {
        let started = wall_time();
        let gap = (started - std::mem::replace(&mut self.caught_up_at, started)).min(LONGEST_GAP_MILLISECONDS);
        let last = || engines.iter().min_by_key(|engine| engine.borrow().now()).unwrap_or(&engines[0]);
        let revision = || engines.iter().map(|engine| engine.borrow().cluster().revision()).sum::<u64>();
        let before = revision();
        let limit = match self.is_full {
            true if self.is_hurried() => HURRIED_MILLISECONDS,
            true if self.is_drawing_due() => 0.0,
            _ => WORK_MILLISECONDS,
        };
        let target = last().borrow().now() + self.lag + (gap * self.rate as f64) as Time / SECOND;
        let mut waiting = if self.is_running() { engines.to_vec() } else { Vec::new() };
        while let Some(next) = (0..waiting.len()).min_by_key(|&place| waiting[place].borrow().now()) {
            if waiting[next].borrow_mut().advance(target, STEPS_BETWEEN_LOOKS) {
                waiting.remove(next);
            } else if wall_time() - started > limit {
                break;
            }
        }
        self.is_behind = !waiting.is_empty();
        self.lag =
            if self.is_behind { target.saturating_sub(last().borrow().now()).min(self.longest_lag()) } else { 0 };
        self.is_calm = revision() == before;
        self.is_full = self.is_behind || (!self.is_calm && wall_time() - started > LIGHT_MILLISECONDS);
    }

    fn longest_lag(&self) -> Time {
        LONGEST_LAG_MILLISECONDS * self.rate / SECOND
    }

    fn is_hurried(&self) -> bool {
        self.lag >= self.longest_lag()
    }

    /// Time that went into other work is not owed to the cluster.
    pub fn forget_lag(&mut self) {
        (self.lag, self.caught_up_at) = (0, wall_time());
    }

    fn is_drawing_due(&self) -> bool {
        self.caught_up_at >= self.drawn_at + LONGEST_UNDRAWN_MILLISECONDS
    }

    pub fn decide_on_drawing(&mut self, is_plain_tick: bool) {
        self.is_playing_on = is_plain_tick && self.is_running();
        self.is_put_off = self.is_playing_on && self.is_full && !self.is_drawing_due();
        self.drawn_at = if self.is_put_off { self.drawn_at } else { self.caught_up_at };
    }

    /// Real milliseconds until the next event or the next second on the readout. Nothing runs in between.
    pub fn next_tick(&self, session: &Session) -> Option<u32> {
        let now = session.now();
        let real = |wait: Time| wait.saturating_mul(SECOND) / self.rate + 1;
        let readout = real(SECOND - now % SECOND).max(READOUT_MILLISECONDS);
        let least = if self.is_calm { TRAFFIC_MILLISECONDS } else { EVENT_MILLISECONDS };
        let event = session.next_time().map(|time| real(time.saturating_sub(now)).max(least));
        self.is_running().then_some(match self.is_full {
            true if self.is_hurried() => 0,
            true => FRAME_MILLISECONDS,
            false => readout.min(event.unwrap_or(readout)) as u32,
        })
    }
}

/// `0:41`, or `1:02:03` after an hour.
pub fn readout(time: Time) -> String {
    let seconds = time / SECOND;
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

/// A readout, or plain seconds.
pub fn read_time(text: &str) -> Option<Time> {
    let number = |part: &str| part.parse::<u32>().ok().map(Time::from);
    let mut parts = text.trim().trim_end_matches('s').splitn(3, ':');
    Some(parts.try_fold(0, |sum, part| Some(sum * 60 + number(part)?))? * SECOND)
}
