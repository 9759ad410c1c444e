//! The programs of the user's terminal, and the jobs that run them.

pub mod command;
pub mod job;
pub mod kubectl;
pub mod lab;
mod terminal;
pub mod workspace;

pub use terminal::only_reads;
