//! What each workload has been through: samples for the timeline, and the figures of its latest rollout.

mod report;

use std::rc::Rc;

pub use report::{Report, Row};

use super::Cluster;
use super::store::{Id, Index, Table};
use crate::api::model::Resources;
use crate::api::{Kind, Labels, kinds, labels_of};
use crate::manifest::json::Json;
use crate::manifest::time::Time;

/// The kinds that have rollouts.
pub const ROLLING_KINDS: [&Kind; 3] = [kinds::DEPLOYMENT, kinds::STATEFUL_SET, kinds::DAEMON_SET];
const SAMPLES_KEPT: usize = 600;

#[derive(Clone, Default)]
pub struct Records {
    pub of: Table<Record>,
    workloads: Index,
}

#[derive(Clone, Default)]
pub struct Record {
    /// Those of its template.
    pub labels: Rc<Labels>,
    samples: Vec<Sample>,
    pub rollout: Report,
}

/// How a workload stood from `time` until the next sample. Counts are listed by the colour of their revision.
#[derive(Clone, PartialEq)]
pub struct Sample {
    pub time: Time,
    pub floor: u32,
    pub ceiling: u32,
    pub available: Vec<(u32, u32)>,
    /// Terminating ones aside.
    pub pods: Vec<(u32, u32)>,
}

/// One revision's pods at this moment.
pub struct Level {
    pub colour: u32,
    pub active: u32,
    pub terminating: u32,
    pub ready: u32,
    pub available: u32,
    /// What each pod asks for.
    pub requests: Resources,
}

/// A workload at this moment.
pub struct Standing {
    pub revision: u32,
    pub floor: u32,
    pub ceiling: u32,
    pub is_complete: bool,
    pub levels: Vec<Level>,
}

impl Sample {
    fn total_available(&self) -> u32 {
        self.available.iter().map(|level| level.1).sum()
    }
}

impl Cluster {
    /// The workload has a template that its pods are now to follow.
    pub(super) fn begin_rollout(&mut self, id: Id) {
        if !self.records.of.has(id) {
            self.records.of.insert(id, Record::default());
            self.records.workloads.insert(0, id);
        }
        let (now, record) = (self.now(), &mut self.records.of[id]);
        record.labels = Rc::new(labels_of(self.store[id].spec().at("template.metadata.labels")));
        record.rollout = Report::beginning(now);
        self.attribute_traffic_to(id);
    }

    pub(super) fn sample(&mut self, id: Id, standing: &Standing) {
        let time = self.now();
        let Some(record) = self.records.of.get_mut(id) else { return };
        record.rollout.observe(standing, time);
        let listed = |count: fn(&Level) -> u32| {
            standing.levels.iter().map(|level| (level.colour, count(level))).filter(|level| level.1 > 0).collect()
        };
        let (available, pods) = (listed(|level| level.available), listed(|level| level.active));
        let mut sample = Sample { time, floor: standing.floor, ceiling: standing.ceiling, available, pods };
        sample.time = record.samples.last().map_or(time, |last| last.time);
        if record.samples.last() != Some(&sample) {
            record.samples.push(Sample { time, ..sample });
            // A dip must not vanish with age.
            thin(&mut record.samples, SAMPLES_KEPT, |first, second| {
                if second.total_available() < first.total_available() {
                    *first = Sample { time: first.time, ..second };
                }
            });
        }
    }

    pub(super) fn forget_history(&mut self, id: Id) {
        self.records.of.remove(id);
        self.records.workloads.remove(0, id);
    }

    pub(super) fn recorded_workloads(&self) -> impl Iterator<Item = Id> {
        self.records.workloads.get(0)
    }

    /// `workload` is `Kind/name`, or a bare name, which means the first of `ROLLING_KINDS` that has it.
    fn record_of(&self, namespace: &str, workload: &str) -> Option<&Record> {
        let (named, name) = workload.split_once('/').unwrap_or(("", workload));
        let mut kinds = ROLLING_KINDS.iter().filter(|kind| ["", kind.kind].contains(&named));
        self.records.of.get(kinds.find_map(|kind| self.store.find(kind, namespace, name))?)
    }

    pub fn history(&self, namespace: &str, workload: &str) -> &[Sample] {
        self.record_of(namespace, workload).map_or(&[], |record| &record.samples)
    }

    /// The latest rollout, up to now.
    pub fn report(&self, namespace: &str, workload: &str) -> Option<Report> {
        self.record_of(namespace, workload).map(|record| record.rollout.up_to(self.now()))
    }
}

/// Once there are more than `most` items, merges the older half in pairs.
pub fn thin<T>(items: &mut Vec<T>, most: usize, merge: fn(&mut T, T)) {
    if items.len() <= most {
        return;
    }
    for (place, item) in std::mem::take(items).into_iter().enumerate() {
        match items.last_mut() {
            Some(first) if place < most / 2 && place % 2 == 1 => merge(first, item),
            _ => items.push(item),
        }
    }
}
