//! Running a script to its end with nobody at the keyboard.

use std::cell::RefCell;
use std::mem::take;

use super::journey::{Traveller, finish, own, repeat};
use super::world::Report;
use super::{Action, Outcome, Session, text};
use crate::commands::job::Pace;
use crate::manifest::time::Time;
use crate::shell::MAX_BYTES;

/// The terminal that `run` uses.
const HEADLESS: u32 = u32::MAX;
/// Bounds a script that sleeps for years beside a cluster that never rests.
const MAX_HEADLESS_STEPS: u64 = 20_000_000;
/// For what a page does with nobody asking: a set-up, or a jump to its start.
pub const MAX_UNASKED_STEPS: u64 = 300_000;
const MAX_OUTPUT_BYTES: usize = 4 * MAX_BYTES;

impl Session {
    /// Runs a script to its end, jumping the clock over every wait.
    pub fn run(&mut self, script: &str) -> Outcome {
        finish(run_within(&RefCell::new(self), script, MAX_HEADLESS_STEPS))
    }

    /// As `run`, but hands over the output as it comes. If `print` gives false, the script is interrupted.
    pub fn stream(&mut self, script: &str, print: &mut dyn FnMut(&[u8]) -> bool) -> i32 {
        finish(stream_within(&RefCell::new(self), script, MAX_HEADLESS_STEPS, print))
    }
}

/// As `Session::run`, but gives up after this many timers. If it is dropped half-way, the session is of no more use.
pub async fn run_within(session: &Traveller<'_>, script: &str, max_steps: u64) -> Outcome {
    let mut output = Vec::new();
    let mut keep = |bytes: &[u8]| {
        output.extend_from_slice(bytes);
        output.len() <= MAX_OUTPUT_BYTES
    };
    let status = stream_within(session, script, max_steps, &mut keep).await;
    if output.len() > MAX_OUTPUT_BYTES {
        output.extend_from_slice(b"error: stopped after 64 MiB of output\n");
    }
    Outcome { output: text(&output), status }
}

async fn stream_within(
    session: &Traveller<'_>,
    script: &str,
    max_steps: u64,
    print: &mut dyn FnMut(&[u8]) -> bool,
) -> i32 {
    let mut others = take(&mut own(session).reports);
    own(session).is_headless = true;
    let job = own(session).act(Action::Start { terminal: HEADLESS, script: script.into(), pace: Pace::Scripted });
    let (mut status, mut is_wanted, start) = (None, true, own(session).position().step);
    repeat(session, &mut |session| {
        for (from, report) in take(&mut session.reports) {
            match report {
                _ if from != job => others.push((from, report)),
                Report::Bytes(_, bytes) => is_wanted = is_wanted && print(&bytes),
                Report::Exit(code) => status = Some(code),
                Report::Replayed(..) => {}
            }
        }
        if status.is_some() {
            (session.reports, session.is_headless) = (take(&mut others), false);
        } else if !is_wanted {
            session.interrupt(job);
        } else if session.position().step - start > max_steps || !session.tick(Time::MAX) {
            print(b"error: gave up on a script with no end in sight\n");
            is_wanted = false;
        }
        status.is_none()
    })
    .await;
    status.unwrap_or_default()
}
