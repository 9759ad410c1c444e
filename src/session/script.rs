//! A saved session as a shell script, for `rollout-lab run` and for people.

use super::log::{Action, Entry};
use super::saved::{Saved, Unreadable, VERSION};
use crate::manifest::time::{SECOND, Time};
use crate::shell::quote;

const HEADING: &str = "# Rollout Lab session, version ";
const SYNTAX_ERROR: i32 = 2;

impl Saved {
    /// Sleeps stand for the pauses. A job that overlapped later entries runs in the background, and what was typed
    /// into a job is piped into it.
    pub fn script(&self) -> String {
        let mut script = format!("{HEADING}{VERSION}, seed {}\n# Replay it with: rollout-lab run FILE\n", self.seed);
        let mut inputs = vec![Vec::new(); self.log.len()];
        for (index, entry) in self.log.iter().enumerate() {
            if let Some(job) = entry.action.job().and_then(|job| inputs.get_mut(job as usize)) {
                job.push(index);
            }
        }
        let mut clock = 0;
        for (index, entry) in self.log.iter().enumerate() {
            let (text, busy_until) = match &entry.action {
                Action::Start { script, .. } => job_script(&self.log, index, script, &inputs[index]),
                Action::Interrupt(job) | Action::Cut(job, _) => (format!("kill $job{job}"), 0),
                Action::WriteFile(name, text) => (file_script(name, text), 0),
                Action::RemoveFile(name) => (format!("rm -f -- {}", quote(name)), 0),
                Action::Input(..) | Action::CloseInput(_) => continue,
            };
            script = script + &pause(clock, entry.time) + &text + "\n";
            clock = clock.max(entry.time).max(busy_until);
        }
        script += &pause(clock, self.end);
        for (name, text) in &self.drafts {
            script = script + &file_script(name, text) + "\n";
        }
        script
    }
}

/// The seed that a downloaded session names in its first line. Other scripts have none.
pub fn seed_of(script: &str) -> Result<Option<u64>, Unreadable> {
    let heading = script.lines().next().and_then(|line| line.strip_prefix(HEADING));
    let Some(heading) = heading else { return Ok(None) };
    let (version, rest) = heading.split_once(',').unwrap_or((heading, ""));
    Unreadable::check_version(version.parse().ok())?;
    let seed = rest.strip_prefix(" seed ").and_then(|seed| seed.trim().parse().ok());
    seed.map(Some).ok_or(Unreadable::Damaged)
}

/// A job's script form, and until when it holds up the script. `aimed` are the entries that are aimed at it.
fn job_script(log: &[Entry], id: usize, script: &str, aimed: &[usize]) -> (String, Time) {
    let (mut input, mut clock, mut is_interrupted) = (String::new(), log[id].time, false);
    for (entry, before) in aimed.iter().map(|index| (&log[*index], &log[*index - 1])) {
        is_interrupted |= matches!(entry.action, Action::Interrupt(_) | Action::Cut(..));
        if let Action::Input(_, text) = &entry.action {
            // `kubectl edit` must get its Enter after the file has been written, not along with it.
            let time =
                entry.time + Time::from(matches!(before.action, Action::WriteFile(..)) && before.time == entry.time);
            input += &format!("{}printf %s {}\n", pause(clock, time), quote(text));
            clock = clock.max(time);
        }
    }
    let script = contained(script.trim_end_matches('\n'), log[id].end.map(|(_, status)| status));
    let text = if input.is_empty() { script } else { format!("{{\n{input}}} | {{\n{script}\n}}") };
    let is_alone = aimed.last().is_none_or(|last| *last == id + aimed.len());
    let next = log.get(id + aimed.len() + 1);
    match log[id].end {
        Some((end, _)) if is_alone && !is_interrupted && next.is_none_or(|entry| entry.time >= end) => (text, end),
        _ => (format!("{{\n{text}\n}} & job{id}=$!"), 0),
    }
}

/// A terminal lives through a syntax error, `exit` or `set -e`. So that the script does too, these get a subshell.
fn contained(script: &str, status: Option<i32>) -> String {
    let mut commands = script.split(['\n', ';', '&', '|']).map(str::trim_start);
    let ends_shell = commands.any(|command| ["exit", "exec ", "set -e"].iter().any(|start| command.starts_with(start)));
    if ends_shell || status == Some(SYNTAX_ERROR) { format!("(eval {})", quote(script)) } else { script.into() }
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
