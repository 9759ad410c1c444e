//! Every request is counted once. The test works out how many were sent from the commands that it typed.

use rollout_lab::api::kinds;
use rollout_lab::manifest::time::{SECOND, Time};

use crate::ensure;
use crate::play::Play;

/// A client gives up after this long.
const TIMEOUT: Time = 2 * SECOND;

/// When each request to the Service leaves, in order.
#[derive(Default)]
pub struct Sent(Vec<Time>);

impl Play {
    pub fn note_traffic(&mut self, command: &str) {
        let (now, times) = (self.session.now(), &mut self.sent.0);
        if self.session.cluster().version(kinds::SERVICE, "default", "web").is_none() {
            times.clear();
        } else if let Some(options) = command.strip_prefix("lab traffic service/web") {
            let mut numbers = options.split([' ', 's']).filter_map(|word| word.parse::<u64>().ok());
            let (rate, seconds) = (numbers.next().unwrap(), numbers.next().unwrap_or(0));
            times.retain(|time| *time <= now);
            times.extend((1..=rate * seconds).map(|number| now + number * SECOND / rate));
        }
    }

    pub fn check_requests(&mut self) {
        let traffic = self.session.cluster().traffic(kinds::SERVICE, "default", "web");
        let tally = traffic.map(|traffic| traffic.tally.clone()).unwrap_or_default();
        let (now, counted) = (self.session.now(), (tally.served + tally.failed()) as usize);
        let [ended, sent] = [TIMEOUT, 0].map(|age| self.sent.0.partition_point(|time| time + age <= now));
        ensure!("requests", (ended..=sent).contains(&counted), "{counted} are counted of {ended} to {sent}");
        let by_version: u64 = tally.versions.iter().map(|version| version.served).sum();
        ensure!("requests", by_version == tally.served, "the versions served {by_version} of {}", tally.served);
    }
}
