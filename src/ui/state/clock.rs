//! Ties the session's virtual time to the wall clock.

use rollout_lab::manifest::time::{SECOND, Time};
use rollout_lab::session::Session;

use crate::host::wall_time;

/// Each speed's name, and the virtual milliseconds in a real second.
pub const SPEEDS: [(&str, u64); 8] = [
    ("0.25", 250),
    ("0.5", 500),
    ("1", 1000),
    ("2", 2000),
    ("5", 5000),
    ("10", 10_000),
    ("30", 30_000),
    ("60", 60_000),
];

/// The engine hands the thread back after this long, however far behind it is.
const WORK_MILLISECONDS: f64 = 10.0;
const STEPS_BETWEEN_LOOKS: u32 = 50;
/// A longer gap means that the tab was asleep, and the cluster sleeps with it.
const LONGEST_GAP_MILLISECONDS: f64 = 5000.0;
/// Events closer together than this are drawn together.
const EVENT_MILLISECONDS: u64 = 50;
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
    pub is_behind: bool,
    /// The last tick changed no object.
    is_calm: bool,
    caught_up_at: f64,
}

impl Clock {
    pub fn new() -> Self {
        Self {
            is_playing: true,
            is_asleep: false,
            rate: SECOND,
            is_behind: false,
            is_calm: false,
            caught_up_at: wall_time(),
        }
    }

    fn is_running(&self) -> bool {
        self.is_playing && !self.is_asleep
    }

    pub fn set_speed(&mut self, name: &str) {
        self.rate = SPEEDS.iter().find(|speed| speed.0 == name).map_or(self.rate, |speed| speed.1);
    }

    pub fn catch_up(&mut self, session: &mut Session) {
        let started = wall_time();
        let gap = (started - self.caught_up_at).min(LONGEST_GAP_MILLISECONDS);
        self.caught_up_at = started;
        self.is_behind = false;
        let revision = session.cluster().revision();
        let target = session.now() + (gap * self.rate as f64) as Time / SECOND;
        while self.is_running() && !self.is_behind && !session.advance(target, STEPS_BETWEEN_LOOKS) {
            self.is_behind = wall_time() - started > WORK_MILLISECONDS;
        }
        self.is_calm = session.cluster().revision() == revision;
    }

    /// Real milliseconds until the next event or the next second on the readout. Nothing runs in between.
    pub fn next_tick(&self, session: &Session) -> Option<u32> {
        let now = session.now();
        let real = |wait: Time| wait.saturating_mul(SECOND) / self.rate + 1;
        let readout = real(SECOND - now % SECOND).max(READOUT_MILLISECONDS);
        let least = if self.is_calm { TRAFFIC_MILLISECONDS } else { EVENT_MILLISECONDS };
        let event = session.next_time().map(|time| real(time.saturating_sub(now)).max(least));
        self.is_running().then_some(if self.is_behind { 0 } else { readout.min(event.unwrap_or(readout)) as u32 })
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
