//! The time zones of CronJobs. Only today's rule for each is shipped, which is a small part of the database.

use crate::manifest::time::{Time, unix_seconds};

const ZONES: &str = include_str!(concat!(env!("OUT_DIR"), "/zones.txt"));

pub struct TimeZone(tz::TimeZone);

impl TimeZone {
    pub fn named(name: &str) -> Option<TimeZone> {
        let mut lines = ZONES.lines().filter_map(|line| line.split_once(' '));
        let (rule, _) = lines.find(|(_, names)| names.split(' ').any(|known| known == name))?;
        // The library reads the full notation only at the end of a zone's file, so this makes one with no history.
        let block = [&b"TZif3"[..], &[0; 34], &[1, 0, 0, 0, 1], &[0; 7]].concat();
        let file = [&block, &block, format!("\n{rule}\n").as_bytes()].concat();
        tz::TimeZone::from_tz_data(&file).ok().map(TimeZone)
    }

    /// How many seconds its clocks are ahead of UTC.
    pub fn offset_at(&self, time: Time) -> i64 {
        self.0.find_local_time_type(unix_seconds(time)).map_or(0, |local| local.ut_offset().into())
    }
}

#[test]
fn every_listed_zone_has_a_readable_rule() {
    let names: Vec<&str> = ZONES.lines().flat_map(|line| line.split(' ').skip(1)).collect();
    assert!(names.len() > 500);
    assert_eq!(names.into_iter().filter(|name| TimeZone::named(name).is_none()).collect::<Vec<_>>(), [""; 0]);
}
