//! Virtual time, and the ways that documents spell it.

use std::ops::RangeInclusive;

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

/// What comes before each number, how Go's layout spells it, its name and its range.
const TIMESTAMP_PARTS: [(&str, &str, &str, RangeInclusive<i32>); 6] = [
    ("", "2006", "year", 0..=9999),
    ("-", "01", "month", 1..=12),
    ("-", "02", "day", 0..=99),
    ("T", "15", "hour", 0..=23),
    (":", "04", "minute", 0..=59),
    (":", "05", "second", 0..=59),
];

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

/// The Unix seconds of a timestamp that the cluster wrote, if there is one.
pub fn parse_timestamp(text: &str) -> Option<i64> {
    read_timestamp(text).ok()
}

/// The Unix seconds of an RFC 3339 timestamp. It is read by hand, because Go's errors name the part at fault.
pub fn read_timestamp(text: &str) -> Result<i64, String> {
    let unreadable = |rest: &str, part: &str| {
        let layout = "2006-01-02T15:04:05Z07:00";
        format!("parsing time {} as \"{layout}\": cannot parse {} as \"{part}\"", quote(text), quote(rest))
    };
    let out_of_range = |name: &str| format!("parsing time {}: {name} out of range", quote(text));
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let (mut rest, mut numbers) = (text, [0; 6]);
    for ((lead, part, name, range), number) in TIMESTAMP_PARTS.into_iter().zip(&mut numbers) {
        rest = rest.strip_prefix(lead).ok_or_else(|| unreadable(rest, lead))?;
        let length = digits(rest).min(part.len());
        // Only the hour may lack its zero.
        let is_whole = length == part.len() || (length == 1 && name == "hour");
        *number = rest[..length].parse().ok().filter(|_| is_whole).ok_or_else(|| unreadable(rest, part))?;
        rest = &rest[length..];
        if !range.contains(number) {
            return Err(out_of_range(name));
        }
    }
    if let Some(fraction) = rest.strip_prefix(['.', ',']).filter(|fraction| digits(fraction) > 0) {
        rest = &fraction[digits(fraction)..];
    }
    let two = |at: usize| rest.get(at..at + 2).filter(|two| digits(two) == 2)?.parse::<i64>().ok();
    let (offset, extra) = match (rest.as_bytes(), two(1), two(4)) {
        ([b'Z', ..], ..) => (0, &rest[1..]),
        ([b'+' | b'-', _, _, b':', ..], Some(25..), Some(_)) => return Err(out_of_range("time zone offset hour")),
        ([b'+' | b'-', _, _, b':', ..], Some(_), Some(61..)) => return Err(out_of_range("time zone offset minute")),
        ([sign @ (b'+' | b'-'), _, _, b':', ..], Some(hours), Some(minutes)) => {
            ((hours * 3600 + minutes * 60) * if *sign == b'+' { 1 } else { -1 }, &rest[6..])
        }
        _ => return Err(unreadable(rest, "Z07:00")),
    };
    if !extra.is_empty() {
        return Err(format!("parsing time {}: extra text: {}", quote(text), quote(extra)));
    }
    let [year, month, day, hour, minute, second] = numbers;
    let date = Month::try_from(month as u8).and_then(|month| Date::from_calendar_date(year, month, day as u8));
    let moment = date.and_then(|date| date.with_hms(hour as u8, minute as u8, second as u8));
    Ok(moment.map_err(|_| out_of_range("day"))?.as_utc().unix_timestamp() - offset)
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
