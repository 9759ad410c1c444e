//! What a rollout cost.

use serde_json::Value;

use super::{Level, Standing};
use crate::api::Quantity;
use crate::cluster::traffic::{Loss, Tally};
use crate::manifest::json::{Json, object};
use crate::manifest::time::{SECOND, Time};
use crate::words::{self, Sentence, sentence};

#[derive(Clone, PartialEq, Default)]
pub struct Report {
    pub revision: u32,
    pub began: Time,
    pub is_complete: bool,
    pub duration: Time,
    /// Counted until the next rollout begins, because a bad release fails requests after it has "succeeded".
    pub requests: Tally,
    pub fewest_available: Option<u32>,
    /// These three include terminating pods, which still take room.
    pub most_pods: u32,
    pub peak_cpu_milli: u64,
    pub peak_memory: u64,
    /// How long pods of several revisions were ready together.
    pub mixed: Time,
    is_mixed: bool,
    observed: Time,
}

pub struct Row {
    pub label: Sentence,
    pub value: Sentence,
    /// It belongs to the row above.
    pub is_detail: bool,
}

impl Report {
    pub(super) fn beginning(now: Time) -> Report {
        Report { began: now, observed: now, ..Report::default() }
    }

    fn pass_time(&mut self, now: Time) {
        if !self.is_complete {
            self.duration = now - self.began;
            self.mixed += if self.is_mixed { now - self.observed } else { 0 };
            self.observed = now;
        }
    }

    pub(super) fn up_to(&self, now: Time) -> Report {
        let mut report = self.clone();
        report.pass_time(now);
        report
    }

    pub(super) fn observe(&mut self, standing: &Standing, now: Time) {
        if self.is_complete {
            return;
        }
        self.pass_time(now);
        let levels = &standing.levels;
        let total = |each: &dyn Fn(&Level) -> u64| {
            let of_level = |level: &Level| each(level).saturating_mul((level.active + level.terminating).into());
            levels.iter().map(of_level).fold(0, u64::saturating_add)
        };
        let available = levels.iter().map(|level| level.available).sum::<u32>();
        self.fewest_available = Some(self.fewest_available.unwrap_or(available).min(available));
        self.most_pods = self.most_pods.max(total(&|_| 1) as u32);
        self.peak_cpu_milli = self.peak_cpu_milli.max(total(&|level| level.requests.cpu_milli));
        self.peak_memory = self.peak_memory.max(total(&|level| level.requests.memory));
        self.is_mixed = levels.iter().filter(|level| level.ready > 0).count() > 1;
        (self.revision, self.is_complete) = (standing.revision, standing.is_complete);
    }

    pub fn rows(&self) -> Vec<Row> {
        let (requests, mut rows) = (&self.requests, Vec::new());
        let row =
            |label: Sentence, value: &dyn words::Value| Row { label, value: value.to_sentence(), is_detail: false };
        let duration = seconds(self.duration);
        let duration = if self.is_complete { duration } else { sentence("{} so far", &[&duration]) };
        let sent = requests.served + requests.failed();
        let with_traffic = |value| if sent == 0 { sentence("no traffic", &[]) } else { value };
        rows.push(row(sentence("Revision", &[]), &self.revision));
        rows.push(row(sentence("Duration", &[]), &duration));
        rows.push(row(
            sentence("Failed requests", &[]),
            &with_traffic(sentence("{} of {}", &[&requests.failed(), &sent])),
        ));
        for loss in Loss::ALL.into_iter().filter(|&loss| requests.lost[loss as usize] > 0) {
            rows.push(Row { is_detail: true, ..row(sentence(loss.words(), &[]), &requests.lost[loss as usize]) });
        }
        rows.push(row(sentence("Longest outage", &[]), &with_traffic(seconds(requests.longest_outage))));
        for tally in &requests.versions {
            let counts = sentence("{}, {} failed", &[&(tally.served + tally.failed), &tally.failed]);
            rows.push(row(sentence("Sent to {}", &[&tally.version.image]), &counts));
        }
        let quantity = |text: String| Quantity::parse(&text).map_or(text, |quantity| quantity.to_string());
        rows.extend([
            row(sentence("Fewest available", &[]), &self.fewest_available.unwrap_or_default()),
            row(sentence("Most pods", &[]), &self.most_pods),
            row(sentence("Peak CPU requested", &[]), &quantity(format!("{}m", self.peak_cpu_milli))),
            row(sentence("Peak memory requested", &[]), &quantity(format!("{}Mi", self.peak_memory.div_ceil(1 << 20)))),
            row(sentence("Versions mixed", &[]), &seconds(self.mixed)),
        ]);
        rows
    }

    pub fn document(&self) -> Value {
        let (requests, mut failures) = (&self.requests, object! {});
        Loss::ALL.into_iter().for_each(|loss| failures.put(loss.key(), requests.lost[loss as usize].into()));
        let versions = requests.versions.iter().map(|tally| {
            object! {"image": &*tally.version.image, "served": tally.served, "failed": tally.failed}
        });
        let seconds = |time: Time| {
            if time.is_multiple_of(SECOND) { Value::from(time / SECOND) } else { (time as f64 / 1000.0).into() }
        };
        object! {
            "revision": self.revision, "complete": self.is_complete, "durationSeconds": seconds(self.duration),
            "requests": requests.served + requests.failed(), "failedRequests": requests.failed(), "failures": failures,
            "versions": versions.collect::<Value>(), "longestOutageSeconds": seconds(requests.longest_outage),
            "fewestAvailable": self.fewest_available.unwrap_or_default(), "mostPods": self.most_pods,
            "peakCpuMillicores": self.peak_cpu_milli, "peakMemoryBytes": self.peak_memory, "mixedSeconds": seconds(self.mixed),
        }
    }
}

fn seconds(time: Time) -> Sentence {
    let tenths = time.div_ceil(100);
    sentence("{}.{} s", &[&(tenths / 10), &(tenths % 10)])
}
