//! Virtual time, and the ways that documents spell it.

use time::{Date, Month, UtcDateTime};

/// Milliseconds since the cluster started.
pub type Time = u64;

pub const SECOND: Time = 1000;
pub const MINUTE: Time = 60 * SECOND;
pub const HOUR: Time = 60 * MINUTE;

/// Every cluster starts at 2026-01-01T09:00:00Z.
const START_UNIX_SECONDS: i64 = 1_767_258_000;

/// As Go prints one: `500ms`, `8s`, `1m30s`, `1h0m0s`.
pub fn go_duration(time: Time) -> String {
    let fraction = format!(".{:03}", time % SECOND);
    let seconds = format!("{}{}s", time % MINUTE / SECOND, fraction.trim_end_matches('0').trim_end_matches('.'));
    match time {
        1..SECOND => format!("{time}ms"),
        ..MINUTE => seconds,
        MINUTE..HOUR => format!("{}m{seconds}", time / MINUTE),
        _ => format!("{}h{}m{seconds}", time / HOUR, time % HOUR / MINUTE),
    }
}

pub fn unix_seconds(time: Time) -> i64 {
    START_UNIX_SECONDS + (time / SECOND) as i64
}

pub fn calendar(unix_seconds: i64) -> UtcDateTime {
    UtcDateTime::from_unix_timestamp(unix_seconds).unwrap_or(UtcDateTime::MAX)
}

/// `2026-01-01T09:00:00Z`
pub fn timestamp(time: Time) -> String {
    let moment = calendar(unix_seconds(time));
    let ((year, month, day), (hour, minute, second)) = (moment.to_calendar_date(), moment.as_hms());
    format!("{year:04}-{:02}-{day:02}T{hour:02}:{minute:02}:{second:02}Z", month as u8)
}

/// The Unix seconds of a timestamp in UTC.
pub fn parse_timestamp(text: &str) -> Option<i64> {
    let mut numbers = text.strip_suffix('Z')?.split(['-', 'T', ':', '.']);
    let year = numbers.next()?.parse().ok()?;
    let mut next = || numbers.next()?.parse::<u8>().ok();
    let date = Date::from_calendar_date(year, Month::try_from(next()?).ok()?, next()?).ok()?;
    Some(date.with_hms(next()?, next()?, next()?).ok()?.as_utc().unix_timestamp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_read_back() {
        assert_eq!(timestamp(0), "2026-01-01T09:00:00Z");
        assert_eq!(parse_timestamp(&timestamp(1500 * HOUR)), Some(unix_seconds(1500 * HOUR)));
        assert_eq!(parse_timestamp("2026-13-01T09:00:00Z"), None);
    }
}
