//! The kubelet. As the real one does, it works in syncs: report the pod's status as it stands, then act on it.
//! What an action causes is therefore reported by the next sync, which gives statuses their real lag.

mod access;
mod configuration;
mod container;
mod credentials;
mod faults;
mod files;
mod log;
mod probes;
mod process;
mod room;
mod runtime;
mod start;
mod status;
mod stop;
mod sync;

pub use access::{ExecId, Log};
pub use container::{Blocked, Container, ContainerId, Exit, Hook, Run, State};
pub use faults::Fault;
pub use probes::{ProbeFailure, Trouble};
pub use runtime::RunTimer;
pub use sync::Worker;

use super::store::{Id, Index, Table};

#[derive(Clone, Default)]
pub struct Kubelets {
    processes: Table<process::Process>,
    last_process: Id,
    /// Pods under the ConfigMaps and Secrets that they mount.
    mounting: Index,
    runs_every_probe: bool,
    room: room::Room,
}
