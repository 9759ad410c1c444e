//! What keeps a script from freezing the page or filling its memory. docs/shell.md lists these.

/// The most in one script, file, pipe or command line, and in all variables together.
pub const MAX_BYTES: usize = 16 << 20;
pub const TOO_LARGE: &str = "more than 16 MiB of text";
/// The most in all the files of one place.
pub const MAX_STORED_BYTES: usize = 4 * MAX_BYTES;
/// The most words that one pair of braces expands to.
pub const MAX_WORDS: usize = 100_000;
/// The most words, and quoted or expanded pieces of words, in one statement.
pub const MAX_PARTS: usize = 200_000;
/// The most that one shell holds in all its processes and pipes.
pub const MAX_SHELL_BYTES: u64 = 256 << 20;
pub const MAX_NESTING: usize = 64;
pub const MAX_FRAMES: usize = 1000;
pub const MAX_PROCESSES: usize = 256;

/// Steps that a command in the terminal may take while the clock stands still.
pub const TERMINAL_FUEL: usize = 500_000;
pub const CONTAINER_FUEL: usize = 50_000;
/// Steps a second for a container that has used up its fuel and never rests.
pub const THROTTLED_FUEL: usize = 200;
/// Handling this much text costs as much as a step.
pub const BYTES_PER_STEP: usize = 128;
/// What one command may spend on matching patterns against one piece of input.
pub const TERMINAL_COMPARISONS: u64 = 200_000_000;
pub const CONTAINER_COMPARISONS: u64 = 20_000_000;
pub const COMPARISONS_PER_STEP: u64 = 512;
/// A loop counts as endless only after this many rounds, however long they take.
pub const PATIENT_ROUNDS: usize = 100;

pub fn not_simulated(what: &str) -> String {
    format!("{what} is not simulated in Rollout Lab")
}
