//! What the user did, and when. With the seed, that is the whole session.

use std::rc::Rc;

use crate::commands::job::Pace;
use crate::manifest::time::{SECOND, Time};
use crate::shell::quote;

/// The step at which a job started.
pub type JobId = u64;

/// A moment of a session. Steps count timers and actions, so they order what happens at one time.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct Position {
    pub time: Time,
    pub step: u64,
}

impl Position {
    /// After everything that happens at a time.
    pub fn at(time: Time) -> Position {
        Position { time, step: u64::MAX }
    }

    pub fn is_within(self, limit: Position) -> bool {
        self.time <= limit.time && self.step <= limit.step
    }
}

#[derive(Clone)]
pub struct Entry {
    pub position: Position,
    pub action: Action,
    /// When and with what status the job that it started ended.
    pub end: Option<(Position, i32)>,
}

#[derive(Clone)]
pub enum Action {
    Start { terminal: u32, script: Rc<str>, pace: Pace },
    Input(JobId, Rc<str>),
    CloseInput(JobId),
    Interrupt(JobId),
    WriteFile(Rc<str>, Rc<str>),
    RemoveFile(Rc<str>),
}

impl Action {
    /// The running job that it is aimed at.
    pub fn job(&self) -> Option<JobId> {
        match self {
            Action::Input(job, _) | Action::CloseInput(job) | Action::Interrupt(job) => Some(*job),
            _ => None,
        }
    }

    /// Roughly the bytes that it takes.
    pub fn size(&self) -> usize {
        match self {
            Action::Start { script: text, .. } | Action::Input(_, text) | Action::WriteFile(_, text) => {
                256 + text.len()
            }
            _ => 256,
        }
    }
}

/// The log as a script for `rollout-lab run`, with sleeps for the pauses.
///
/// A job that overlapped later entries runs in the background. What was typed into a job is piped into it.
pub fn script(log: &[Entry]) -> String {
    let (mut script, mut clock) = (String::new(), 0);
    for (index, entry) in log.iter().enumerate() {
        let later = &log[index + 1..];
        let (text, busy_until) = match &entry.action {
            Action::Start { script, .. } => job_script(entry, script, later),
            Action::Interrupt(job) => (format!("kill $job{job}"), 0),
            Action::WriteFile(name, text) => (file_script(name, text), 0),
            Action::RemoveFile(name) => (format!("rm -f -- {}", quote(name)), 0),
            Action::Input(..) | Action::CloseInput(_) => continue,
        };
        script = script + &pause(clock, entry.position.time) + &text + "\n";
        clock = clock.max(entry.position.time).max(busy_until);
    }
    script
}

/// A job's script form, and until when it holds up the script.
fn job_script(start: &Entry, script: &str, later: &[Entry]) -> (String, Time) {
    let id = start.position.step;
    let is_during = |entry: &&Entry| start.end.is_none_or(|(end, _)| entry.position.step < end.step);
    let (mut input, mut clock, mut overlaps) = (String::new(), start.position.time, start.end.is_none());
    for entry in later.iter().take_while(is_during) {
        match &entry.action {
            Action::Input(job, text) if *job == id => {
                input += &format!("{}printf %s {}\n", pause(clock, entry.position.time), quote(text));
                clock = entry.position.time;
            }
            Action::CloseInput(job) if *job == id => {}
            _ => overlaps = true,
        }
    }
    let script = script.trim_end_matches('\n');
    let text = if input.is_empty() { script.into() } else { format!("{{\n{input}}} | {{\n{script}\n}}") };
    match start.end {
        Some((end, _)) if !overlaps => (text, end.time),
        _ => (format!("{{\n{text}\n}} & job{id}=$!"), 0),
    }
}

fn file_script(name: &str, text: &str) -> String {
    if text.ends_with('\n') && !text.contains('\r') && !text.split('\n').any(|line| line == "EOF") {
        return format!("cat >{} <<'EOF'\n{text}EOF", quote(name));
    }
    format!("printf %s {} >{}", quote(text).replace("\r", "'$'\\r''"), quote(name))
}

fn pause(from: Time, to: Time) -> String {
    match to.saturating_sub(from) {
        0 => String::new(),
        gap if gap % SECOND == 0 => format!("sleep {}\n", gap / SECOND),
        gap => format!("sleep {}.{:03}\n", gap / SECOND, gap % SECOND),
    }
}
