//! Virtual time, and the ways that documents spell it.

use time::{Date, Month, UtcDateTime};

use super::text::quote;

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

/// Milliseconds in a Go duration such as `1m30s` or `1.5h`.
pub fn parse_duration(text: &str) -> Result<i64, String> {
    let invalid = || format!("time: invalid duration {}", quote(text));
    let is_numeric = |letter: char| letter.is_ascii_digit() || letter == '.';
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    let mut total: Time = 0;
    while rest != "0" || rest.len() + 1 < text.len() {
        let (number, tail) = rest.split_at(rest.find(|letter| !is_numeric(letter)).unwrap_or(rest.len()));
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let fraction = &fraction[..fraction.len().min(6)];
        let digits: Time = format!("{whole}{fraction}").parse().map_err(|_| invalid())?;
        let (scale, divisor) = match unit {
            "h" => (HOUR, 1),
            "m" => (MINUTE, 1),
            "s" => (SECOND, 1),
            "ms" => (1, 1),
            "us" | "µs" => (1, 1000),
            "ns" => (1, 1_000_000),
            "" => return Err(format!("time: missing unit in duration {}", quote(text))),
            _ => return Err(format!("time: unknown unit {} in duration {}", quote(unit), quote(text))),
        };
        let divisor = divisor * 10u64.pow(fraction.len() as u32);
        total = total.saturating_add(digits.checked_mul(scale).ok_or_else(invalid)?.div_ceil(divisor));
        rest = tail;
        if rest.is_empty() {
            break;
        }
    }
    // Go counts nanoseconds in 63 bits.
    let total = i64::try_from(total).ok().filter(|total| *total <= i64::MAX / 1_000_000).ok_or_else(invalid)?;
    Ok(if text.starts_with('-') { -total } else { total })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_read_as_in_go() {
        for (text, milliseconds) in [("0", 0), ("1m30s", 90_000), ("1.5h", 5_400_000), ("-1s", -1000), (".5s", 500)] {
            assert_eq!(parse_duration(text), Ok(milliseconds));
        }
        for text in ["", "s", "60", "1m0", "1d", "1..2s", "99999999999h"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn timestamps_read_back() {
        assert_eq!(timestamp(0), "2026-01-01T09:00:00Z");
        assert_eq!(parse_timestamp(&timestamp(1500 * HOUR)), Some(unix_seconds(1500 * HOUR)));
        assert_eq!(parse_timestamp("2026-13-01T09:00:00Z"), None);
    }
}
