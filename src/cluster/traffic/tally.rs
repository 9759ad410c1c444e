//! Counting what became of requests.

use std::rc::Rc;

use crate::manifest::time::Time;
use crate::words::marked;

/// How a request was lost.
#[derive(Clone, Copy, PartialEq)]
pub enum Loss {
    NoEndpoints,
    NotListening,
    /// The app has exited, and the proxies still route to it.
    Exited,
    CutOff,
    TimedOut,
    ServerError,
    /// The edge answered 502 for a pod that refused or broke off.
    BadGateway,
    /// The edge answered 404.
    NoRule,
}

#[derive(Clone, PartialEq, Default)]
pub struct Tally {
    pub served: u64,
    /// By `Loss`.
    pub lost: [u64; Loss::ALL.len()],
    pub versions: Vec<VersionTally>,
    /// The longest time in which every request failed.
    pub longest_outage: Time,
    /// The recent spans in which every request failed. Slow failures are known late, and may join two of them.
    outages: Vec<(Time, Time)>,
}

/// The requests that were sent to the pods of one revision.
#[derive(Clone, PartialEq)]
pub struct VersionTally {
    pub version: Version,
    pub served: u64,
    pub failed: u64,
}

#[derive(Clone, PartialEq, Default)]
pub struct Version {
    pub image: Rc<str>,
    /// As `GroupView::colour`.
    pub colour: u32,
}

/// Older revisions than this many are dropped from a tally's list, though not from its totals.
const VERSIONS_KEPT: usize = 12;

impl Loss {
    pub const ALL: [Loss; 8] = [
        Loss::NoEndpoints,
        Loss::NotListening,
        Loss::Exited,
        Loss::CutOff,
        Loss::TimedOut,
        Loss::ServerError,
        Loss::BadGateway,
        Loss::NoRule,
    ];

    /// Its key in a report's JSON.
    pub fn key(self) -> &'static str {
        ["noEndpoints", "notListening", "exited", "cutOff", "timedOut", "serverError", "badGateway", "noRule"]
            [self as usize]
    }

    pub fn words(self) -> &'static str {
        [
            marked("no endpoints"),
            marked("refused, not listening"),
            marked("refused, exited"),
            marked("cut off"),
            marked("timed out"),
            "5xx",
            marked("502 from the edge"),
            marked("no matching rule"),
        ][self as usize]
    }
}

impl Tally {
    pub fn failed(&self) -> u64 {
        self.lost.iter().sum()
    }

    fn note_outage(&mut self, mut from: Time, mut until: Time) {
        self.outages.retain(|&(start, end)| {
            let is_joined = start <= until && from <= end;
            if is_joined {
                (from, until) = (from.min(start), until.max(end));
            }
            !is_joined && end + 2 * super::TIMEOUT > until
        });
        self.outages.push((from, until));
        self.longest_outage = self.longest_outage.max(until - from);
    }

    /// `gap` is the time until the next request, for which a failure is taken to last.
    pub fn add(&mut self, version: Option<&Version>, loss: Option<Loss>, sent: Time, gap: Time) {
        if let Some(loss) = loss {
            self.lost[loss as usize] += 1;
            self.note_outage(sent, sent + gap);
        } else {
            self.served += 1;
        }
        let Some(version) = version else { return };
        if self.versions.iter().all(|known| known.version != *version) {
            self.versions.drain(..self.versions.len().saturating_sub(VERSIONS_KEPT - 1));
            self.versions.push(VersionTally { version: version.clone(), served: 0, failed: 0 });
        }
        for known in self.versions.iter_mut().filter(|known| known.version == *version) {
            *(if loss.is_some() { &mut known.failed } else { &mut known.served }) += 1;
        }
    }
}
