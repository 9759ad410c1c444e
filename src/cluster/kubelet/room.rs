//! What keeps many containers together from filling the real memory. docs/simulation.md states the limits.
//!
//! Only growth is noted as it happens. What has been freed is found by counting everything again, now and then.

use std::rc::Rc;

use super::container::Run;
use crate::api::kinds;
use crate::cluster::Cluster;
use crate::cluster::store::Id;
use crate::manifest::time::{SECOND, Time};
use crate::shell::MemoryFiles;

const MAX_HELD_BYTES: u64 = 256 << 20;
pub const NO_ROOM: &str = "No space left on device: in Rollout Lab, all containers together hold at most 256 MiB";
const MAX_LOGGED_BYTES: u64 = 64 << 20;
/// The growth between two counts: this, and as much more for each pod as keeps counting a small part of the work.
const RECOUNT_BYTES: u64 = 8 << 20;
const RECOUNT_BYTES_PER_POD: u64 = 256;
/// A variable's room besides its text.
const VARIABLE_BYTES: usize = 64;

#[derive(Clone, Default)]
pub struct Room {
    /// No less than files, variables and shells hold.
    held: u64,
    logged: u64,
    grown: u64,
    /// Until then, a refusal is no reason to count again.
    trusted_until: Time,
}

impl Cluster {
    /// About how many bytes containers hold in files, variables, shells and logs.
    pub fn container_bytes(&self) -> u64 {
        self.kubelets.room.held + self.kubelets.room.logged
    }

    /// Asks before files, variables or a shell grow.
    pub(super) fn claim_room(&mut self, bytes: u64) -> Result<(), &'static str> {
        let room = &self.kubelets.room;
        if self.is_count_due() || room.held + bytes > MAX_HELD_BYTES && self.now() >= room.trusted_until {
            self.count_room();
        }
        let room = &mut self.kubelets.room;
        if bytes > 0 && room.held + bytes > MAX_HELD_BYTES {
            return Err(NO_ROOM);
        }
        (room.held, room.grown) = (room.held + bytes, room.grown + bytes);
        Ok(())
    }

    /// A log is never refused. It is rotated sooner.
    pub(super) fn note_logged(&mut self, bytes: u64) {
        let room = &mut self.kubelets.room;
        (room.logged, room.grown) = (room.logged + bytes, room.grown + bytes);
        if self.is_count_due() {
            self.count_room();
        }
    }

    fn is_count_due(&self) -> bool {
        self.kubelets.room.grown > RECOUNT_BYTES + RECOUNT_BYTES_PER_POD * self.pods.len() as u64
    }

    fn count_room(&mut self) {
        let mut pods = self.store.all(kinds::POD, None);
        pods.retain(|&pod| self.pods.has(pod));
        let mut held = self.stored_bytes();
        let mut logs = Vec::new();
        for &pod in &pods {
            held += self.pods[pod].volumes.iter().map(MemoryFiles::weight).sum::<u64>();
            for run in self.kept_runs(pod) {
                let shells = run.processes.iter().filter_map(|&process| self.kubelets.processes.get(process));
                held += shells.map(|process| process.room).sum::<u64>();
                held += run.files.weight() + weight_of_variables(&run.environment);
                logs.push(run.log.weight());
            }
        }
        if logs.iter().sum::<u64>() > MAX_LOGGED_BYTES {
            let share = MAX_LOGGED_BYTES / logs.len() as u64;
            pods.into_iter().for_each(|pod| self.rotate_logs(pod, share));
            logs.iter_mut().for_each(|bytes| *bytes = share.min(*bytes));
        }
        self.kubelets.room = Room { held, logged: logs.iter().sum(), grown: 0, trusted_until: self.now() + SECOND };
    }

    fn kept_runs(&self, pod: Id) -> impl Iterator<Item = &Run> {
        let containers = self.pods[pod].containers.iter();
        containers.flat_map(|container| container.run.iter().chain(container.previous.as_deref()))
    }

    fn rotate_logs(&mut self, pod: Id, share: u64) {
        // Writing to a pod parts it from the checkpoints that share it.
        if self.kept_runs(pod).any(|run| run.log.weight() > share) {
            for container in self.pods[pod].containers.iter_mut() {
                let runs = container.run.iter_mut().chain(container.previous.as_mut().map(Rc::make_mut));
                runs.for_each(|run| run.log.shrink_to(share));
            }
        }
    }
}

pub fn weight_of_variables(variables: &[(String, String)]) -> u64 {
    variables.iter().map(|(name, value)| (VARIABLE_BYTES + name.len() + value.len()) as u64).sum()
}
