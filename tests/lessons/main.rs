//! The lesson format, and the lessons that ship.

mod format;
mod shipped;
