//! The API server: reading, writing, deleting and watching objects as documents.

mod allocate;
mod behaviour;
mod delete;
mod install;
mod managers;
mod read;
mod room;
mod watch;
mod write;

pub(super) use allocate::SERVICE_ADDRESSES;
pub(super) use behaviour::Behaviour;
pub use delete::{Cascade, DeleteOptions};
pub(super) use managers::LastWrite;
pub(super) use watch::Watches;
pub use watch::{Sighting, WatchId};
pub use write::{WriteOptions, Written};
