//! The programs that a user types.

pub mod command;
pub mod kubectl;
pub mod lab;
