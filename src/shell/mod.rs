//! The command language and its small utilities. It serves the terminal and containers alike, through `Host`.

mod files;
mod host;

pub use files::{MemoryFiles, normal_path};
pub use host::{Files, Host, Io, Poll, ProgramId, Stream};
