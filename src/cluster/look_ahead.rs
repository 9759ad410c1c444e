//! Reading ahead of the clock, which changes nothing but the speed.
//!
//! A large cluster's pods outgrow the processor's cache, and a timer's handler would wait for each part of its pod in
//! turn. Reads for several pods, one straight after another, are fetched at the same time.

use std::hint::black_box;

use super::Cluster;
use super::clock::Timer;
use super::pods::Pod;
use super::store::Id;

pub const BATCH: usize = 12;
/// So few pods stay in the cache.
const FEW_PODS: usize = 500;

impl Cluster {
    /// Reads the pods of the next few timers, once for each batch.
    pub(super) fn look_ahead(&mut self) {
        if self.timers_read == 0 && self.pods.len() > FEW_PODS {
            self.timers_read = self.clock.due().take(BATCH).count();
            let timers = || self.clock.due().take(BATCH);
            self.read_pods(|| timers().filter_map(Timer::pod));
            let recording = timers().filter(|timer| matches!(timer, Timer::ResumePod(_) | Timer::SyncPod(_)));
            for pod in recording.filter_map(Timer::pod) {
                black_box(self.events.first_times(pod).max());
            }
        }
        self.timers_read = self.timers_read.saturating_sub(1);
    }

    pub(super) fn read_pods<Ids: Iterator<Item = Id>>(&self, ids: impl Fn() -> Ids) {
        if self.pods.len() <= FEW_PODS {
            return;
        }
        for (id, pod) in ids().filter_map(|id| Some((id, self.pods.get(id)?))) {
            read_pod(pod);
            let object = &self.store[id];
            black_box((object.version, object.deletion.is_some(), object.name.key().bytes().last()));
        }
        ids().filter_map(|id| self.pods.get(id)).for_each(read_containers);
    }
}

/// Fields from all over it.
fn read_pod(pod: &Pod) {
    black_box((pod.node, pod.phase, pod.started, pod.ready_since(), pod.worker.finished, pod.containers.len()));
    black_box((pod.counted.is_some(), pod.failure.is_some(), pod.presence.is_some(), pod.budgeted.len()));
}

fn read_containers(pod: &Pod) {
    black_box(pod.worker.next_action());
    for container in &pod.containers {
        black_box(container.live().map(|run| (run.number, run.started, run.stopping.is_some(), run.processes.len())));
        black_box((container.probers.each_ref().map(|prober| prober.verdict), container.reported.is_ready));
        black_box((container.previous.is_some(), container.blocked.is_some(), container.reported.last.is_some()));
    }
}
