//! What metrics-server would report: the CPU that requests have cost each container, and its memory.

use super::Cluster;
use super::delays::{METRICS_PERIOD, SHORTEST_METRICS_WINDOW};
use super::kubelet::{ContainerId, Run};
use super::store::Id;
use crate::api::kinds;
use crate::api::model::Resources;
use crate::manifest::json::Json;
use crate::manifest::time::{SECOND, Time};

/// What a container uses when it has nothing to do, unless its profile gives it more memory.
const IDLE: Resources = Resources { cpu_milli: 1, memory: 8 << 20 };

/// Milliseconds of CPU that a run has spent in the latest two periods in which metrics are gathered.
#[derive(Clone, Copy, Default)]
pub struct Work {
    period: u64,
    spent: u64,
    spent_before: u64,
}

impl Work {
    fn at(self, now: Time) -> Work {
        let period = now / METRICS_PERIOD;
        match period - self.period {
            0 => self,
            1 => Work { period, spent: 0, spent_before: self.spent },
            _ => Work { period, spent: 0, spent_before: 0 },
        }
    }
}

impl Cluster {
    pub(super) fn charge_request(&mut self, id: ContainerId) {
        let (now, run) = (self.now(), self.run_mut(id));
        run.work = run.work.at(now);
        run.work.spent += run.app().map_or(0, |app| app.profile.request_cpu);
        self.rouse_autoscalers();
    }

    /// When metrics were last gathered.
    pub(super) fn metrics_time(&self) -> Time {
        self.now() - self.now() % METRICS_PERIOD
    }

    /// `None` until the run is old enough to have been measured. No run uses more than its limit, or than its node has.
    fn usage_of(&self, run: &Run, node: Id) -> Option<Resources> {
        let window = self.metrics_time().checked_sub(run.started).filter(|age| *age >= SHORTEST_METRICS_WINDOW)?;
        let busy = run.work.at(self.now()).spent_before * SECOND / window.min(METRICS_PERIOD);
        let limit = Some(Resources::read(run.spec.written.at("resources.limits")).cpu_milli).filter(|&limit| limit > 0);
        let most = limit.unwrap_or(u64::MAX).min(self.nodes[node].allocatable.cpu_milli);
        Some(Resources { cpu_milli: busy.max(IDLE.cpu_milli).min(most), memory: run.memory.max(IDLE.memory) })
    }

    /// Each running container's name and usage, or `None` if the pod has no metrics.
    pub(super) fn container_usage(&self, id: Id) -> Option<Vec<(&str, Resources)>> {
        let (pod, node) = (&self.pods[id], self.pods[id].node.filter(|_| !self.is_cut_off(id))?);
        let runs = pod.containers.iter().filter_map(|container| container.live());
        let usage: Option<Vec<_>> = runs.map(|run| Some((&*run.spec.name, self.usage_of(run, node)?))).collect();
        usage.filter(|usage| !usage.is_empty())
    }

    /// Whether the pod's metrics will stay as they are until something happens to it.
    pub(super) fn is_usage_steady(&self, pod: Id) -> bool {
        self.pods[pod].containers.iter().filter_map(|container| container.live()).all(|run| {
            let work = run.work.at(self.now());
            work.spent + work.spent_before == 0 && run.started + 4 * METRICS_PERIOD <= self.now()
        })
    }

    pub fn pod_usage(&self, namespace: &str, name: &str) -> Option<Vec<(&str, Resources)>> {
        self.container_usage(self.store.find(kinds::POD, namespace, name)?)
    }

    /// What the node's pods use and what it has for them, or `None` if it cannot be reached.
    pub fn node_usage(&self, name: &str) -> Option<(Resources, Resources)> {
        let node = self.store.find(kinds::NODE, "", name).filter(|&node| self.nodes[node].health.is_connected())?;
        let containers = self.pods_on(node).into_iter().filter_map(|pod| self.container_usage(pod)).flatten();
        let (used, all) =
            (containers.fold(Resources::default(), |sum, one| sum.plus(one.1, 1)), self.nodes[node].allocatable);
        Some((Resources { cpu_milli: used.cpu_milli.min(all.cpu_milli), ..used }, all))
    }
}
