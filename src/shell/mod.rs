//! The command language and its small utilities. It serves the terminal and containers alike, through `Host`.

mod arithmetic;
mod effort;
mod escapes;
mod expand;
mod files;
mod host;
mod limits;
mod pattern;
mod run;
mod scope;
mod syntax;
mod understands;
mod utilities;

pub use files::{MemoryFiles, normal_path};
pub use host::{Files, Host, Io, Poll, ProgramId, Stream};
pub use limits::MAX_BYTES;
pub use run::Shell;
pub use syntax::{Lack, is_incomplete, lack_of, quote};

/// What the shell calls itself in messages.
fn name(host: &dyn Host) -> &'static str {
    if host.is_container() { "sh" } else { "bash" }
}
