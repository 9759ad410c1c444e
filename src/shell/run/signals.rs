//! `trap` and `kill`.

use super::Runner;
use super::builtins::Outcome;
use super::process::Id;
use crate::shell::limits::not_simulated;

impl Runner<'_> {
    pub(super) fn set_trap(&mut self, arguments: &[String]) {
        let Some((handler, signals)) = arguments.split_first() else { return };
        for signal in signals {
            let signal = signal.to_ascii_uppercase();
            let signal = match signal.strip_prefix("SIG").unwrap_or(&signal) {
                "0" => "EXIT",
                "15" => "TERM",
                name => name,
            };
            self.process.traps.retain(|trap| trap.0 != signal);
            if handler != "-" {
                self.process.traps.push((signal.into(), handler.clone()));
            }
        }
    }

    /// A process id, or `%N` for the Nth background job that is still running.
    pub(super) fn job_id(&self, text: &str) -> Result<Id, String> {
        let mut running = self.process.children.iter().filter(|child| child.status.is_none()).map(|child| child.id);
        let id = match text.strip_prefix('%') {
            Some("" | "%" | "+") => running.next_back(),
            Some(number) => number.parse::<usize>().ok().and_then(|number| running.nth(number.checked_sub(1)?)),
            None => text.parse().ok(),
        };
        id.ok_or_else(|| format!("{text}: no such job"))
    }

    pub(super) fn kill(&mut self, arguments: &[String]) -> Outcome {
        if let (true, [signal @ .., target]) = (self.host.is_container(), arguments)
            && target == "1"
            && self.process.children.iter().all(|child| child.id != 1)
        {
            // From inside its container, process 1 gets only the signals that it has a handler for.
            if signal.last().is_none_or(|name| name.ends_with("TERM") || name.ends_with("15")) {
                self.host.terminate_first_process();
            }
            return Ok(Some(0));
        }
        let only_asks = arguments.first().is_some_and(|signal| signal == "-0");
        let ids: Result<Vec<Id>, _> =
            arguments.iter().filter(|text| !text.starts_with('-')).map(|text| self.job_id(text)).collect();
        for id in ids? {
            let Some(child) = self.process.children.iter_mut().find(|child| child.id == id) else {
                return Err(not_simulated("a signal to anything but this shell's background jobs").into());
            };
            if child.status.is_some() {
                return Err(format!("({id}) - No such process").into());
            }
            if !only_asks {
                child.status = Some(143);
                self.kill_tree(id);
            }
        }
        Ok(Some(0))
    }
}
