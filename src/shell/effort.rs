//! Matching costs the size of a pattern times that of a text, so it is metered apart from the text itself.

use std::cell::Cell;

use super::Host;
use super::limits::{COMPARISONS_PER_STEP, CONTAINER_COMPARISONS, TERMINAL_COMPARISONS};

/// The comparisons that one command makes on one piece of input.
#[derive(Clone, Default)]
pub struct Effort {
    spent: Cell<u64>,
    is_container: bool,
}

impl Effort {
    pub fn new(host: &dyn Host) -> Effort {
        Effort { spent: Cell::new(0), is_container: host.is_container() }
    }

    /// Pays for comparing each of `parts` with each of `bytes`.
    pub fn spend(&self, parts: usize, bytes: usize) -> Result<(), String> {
        let allowed = if self.is_container { CONTAINER_COMPARISONS } else { TERMINAL_COMPARISONS };
        let spent = self.spent.get() + parts as u64 * bytes as u64;
        if spent > allowed {
            return Err(format!(
                "matching could take over {} million comparisons; use a shorter pattern or less text",
                allowed / 1_000_000
            ));
        }
        self.spent.set(spent);
        Ok(())
    }

    pub fn steps(&self) -> usize {
        (self.spent.get() / COMPARISONS_PER_STEP) as usize
    }
}
