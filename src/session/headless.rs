//! Running a script to its end with nobody at the keyboard.

use std::mem::take;

use super::world::Report;
use super::{Action, Outcome, Session, text};
use crate::commands::job::Pace;
use crate::manifest::time::Time;
use crate::shell::MAX_BYTES;

/// The terminal that `run` uses.
const HEADLESS: u32 = u32::MAX;
/// Bounds a script that sleeps for years beside a cluster that never rests.
const MAX_HEADLESS_STEPS: u64 = 20_000_000;
const MAX_OUTPUT_BYTES: usize = 4 * MAX_BYTES;

impl Session {
    /// Runs a script to its end, jumping the clock over every wait.
    pub fn run(&mut self, script: &str) -> Outcome {
        self.run_within(script, MAX_HEADLESS_STEPS)
    }

    /// As `run`, but gives up after this many timers.
    pub fn run_within(&mut self, script: &str, max_steps: u64) -> Outcome {
        let mut output = Vec::new();
        let status = self.stream_within(script, max_steps, &mut |bytes| {
            output.extend_from_slice(bytes);
            output.len() <= MAX_OUTPUT_BYTES
        });
        if output.len() > MAX_OUTPUT_BYTES {
            output.extend_from_slice(b"error: stopped after 64 MiB of output\n");
        }
        Outcome { output: text(&output), status }
    }

    /// As `run`, but hands over the output as it comes. If `print` gives false, the script is interrupted.
    pub fn stream(&mut self, script: &str, print: &mut dyn FnMut(&[u8]) -> bool) -> i32 {
        self.stream_within(script, MAX_HEADLESS_STEPS, print)
    }

    fn stream_within(&mut self, script: &str, max_steps: u64, print: &mut dyn FnMut(&[u8]) -> bool) -> i32 {
        let mut others = take(&mut self.reports);
        self.is_headless = true;
        let job = self.act(Action::Start { terminal: HEADLESS, script: script.into(), pace: Pace::Scripted });
        let (mut status, mut is_wanted, start) = (None, true, self.position().step);
        loop {
            for (from, report) in take(&mut self.reports) {
                match report {
                    _ if from != job => others.push((from, report)),
                    Report::Bytes(_, bytes) => is_wanted = is_wanted && print(&bytes),
                    Report::Exit(code) => status = Some(code),
                    Report::Replayed(..) => {}
                }
            }
            if let Some(status) = status {
                (self.reports, self.is_headless) = (others, false);
                return status;
            }
            if !is_wanted {
                self.interrupt(job);
            } else if self.position().step - start > max_steps || !self.tick(Time::MAX) {
                print(b"error: gave up on a script with no end in sight\n");
                is_wanted = false;
            }
        }
    }
}
