//! A CronJob's schedule. No cron crate has the grammar (`@every`, `?`, no `L` or 7) and the complaints of Go's, which
//! the API server passes on word for word.

use super::TimeZone;
use crate::manifest::text::quote;
use crate::manifest::time::{HOUR, MINUTE, SECOND, Time, calendar, parse_duration, unix_seconds};

const DAY: Time = 24 * HOUR;
/// As in Kubernetes, a date that does not come within five years never does.
const HORIZON: Time = 5 * 366 * DAY;

/// The lowest and highest value of each field, and the names of its values.
const FIELDS: [(u32, u32, &str); 5] = [
    (0, 59, ""),
    (0, 23, ""),
    (1, 31, ""),
    (1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
    (0, 6, "sun mon tue wed thu fri sat"),
];
/// Set in a field that was written as `*`.
const ANY: u64 = 1 << 63;

#[derive(Clone, Copy)]
pub enum Schedule {
    /// A bit for each value of each of `FIELDS`.
    Calendar([u64; 5]),
    Every(Time),
}

impl Schedule {
    pub fn parse(text: &str) -> Result<Schedule, String> {
        if let Some(period) = text.strip_prefix("@every ") {
            let period = parse_duration(period).map_err(|why| format!("failed to parse duration {text}: {why}"))?;
            return Ok(Schedule::Every((period.max(0) as Time / SECOND).max(1) * SECOND));
        }
        let fields = match text {
            "@yearly" | "@annually" => "0 0 1 1 *",
            "@monthly" => "0 0 1 * *",
            "@weekly" => "0 0 * * 0",
            "@daily" | "@midnight" => "0 0 * * *",
            "@hourly" => "0 * * * *",
            _ if text.starts_with('@') => return Err(format!("unrecognized descriptor: {text}")),
            _ => text,
        };
        let fields: Vec<&str> = fields.split_ascii_whitespace().collect();
        if fields.len() != FIELDS.len() {
            return Err(format!("expected exactly 5 fields, found {}: [{}]", fields.len(), fields.join(" ")));
        }
        let mut bits = [0; 5];
        for (place, field) in fields.iter().enumerate() {
            for range in field.split(',').filter(|range| !range.is_empty()) {
                bits[place] |= read_range(range, FIELDS[place])?;
            }
        }
        Ok(Schedule::Calendar(bits))
    }

    /// In UTC if there is no zone.
    pub fn next_after(self, after: Time, zone: Option<&TimeZone>) -> Option<Time> {
        let [minutes, hours, days, months, weekdays] = match self {
            Schedule::Every(period) => return Some(after / SECOND * SECOND + period),
            Schedule::Calendar(bits) => bits,
        };
        let local = |time: Time| unix_seconds(time) + zone.map_or(0, |zone| zone.offset_at(time));
        let start_of_next =
            |unit: Time, time: Time| time / SECOND * SECOND + unit - local(time) as Time * SECOND % unit;
        let mut time = start_of_next(MINUTE, after);
        while time < after + HORIZON {
            let (moment, has) = (calendar(local(time)), |bits: u64, value: u8| bits >> value & 1 == 1);
            let (day, weekday) = (has(days, moment.day()), has(weekdays, moment.weekday().number_days_from_sunday()));
            // When both kinds of day are restricted, either is enough.
            let is_day = if (days | weekdays) & ANY == 0 { day || weekday } else { day && weekday };
            let unit = match is_day && has(months, moment.month() as u8) {
                // A step of a day could pass midnight when the clocks go forward.
                false if zone.is_some() => HOUR,
                false => DAY,
                true if !has(hours, moment.hour()) => HOUR,
                true if !has(minutes, moment.minute()) => MINUTE,
                true => return Some(time),
            };
            time = start_of_next(unit, time);
        }
        None
    }
}

/// `5`, `mon-fri`, `*/15` or `10/5`.
fn read_range(text: &str, (lowest, highest, names): (u32, u32, &str)) -> Result<u64, String> {
    let number = |word: &str| match word.parse::<i32>() {
        Ok(number) => u32::try_from(number).map_err(|_| format!("negative number ({number}) not allowed: {word}")),
        Err(_) => {
            Err(format!("failed to parse int from {word}: strconv.Atoi: parsing {}: invalid syntax", quote(word)))
        }
    };
    let value = |word: &str| match names.split_terminator(' ').position(|name| name.eq_ignore_ascii_case(word)) {
        Some(place) => Ok(lowest + place as u32),
        None => number(word),
    };
    let (range, step) = text.split_once('/').map_or((text, None), |(range, step)| (range, Some(step)));
    let (start, end, mut any) = match range.split('-').collect::<Vec<_>>()[..] {
        ["*" | "?", ..] => (lowest, highest, ANY),
        [only] => (value(only)?, if step.is_some() { highest } else { value(only)? }, 0),
        [start, end] => (value(start)?, value(end)?, 0),
        _ => return Err(format!("too many hyphens: {text}")),
    };
    let step = match step {
        Some(step) if step.contains('/') => return Err(format!("too many slashes: {text}")),
        step => step.map_or(Ok(1), number)?,
    };
    if step > 1 {
        any = 0;
    }
    let fault = match step {
        _ if start < lowest => format!("beginning of range ({start}) below minimum ({lowest})"),
        _ if end > highest => format!("end of range ({end}) above maximum ({highest})"),
        _ if start > end => format!("beginning of range ({start}) beyond end of range ({end})"),
        0 => "step of range should be a positive number".to_owned(),
        _ => return Ok((start..=end).step_by(step as usize).fold(any, |bits, value| bits | 1 << value)),
    };
    Err(format!("{fault}: {text}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::time::timestamp;

    /// The cluster starts at 09:00 on Thursday 1 January 2026.
    #[test]
    fn finds_the_next_run() {
        for (schedule, expected) in [
            ("* * * * *", Some("2026-01-01T09:01:00Z")),
            ("*/15 8-9 * * *", Some("2026-01-01T09:15:00Z")),
            ("@daily", Some("2026-01-02T00:00:00Z")),
            ("30 6 * * MON-wed", Some("2026-01-05T06:30:00Z")),
            ("0 0 13 * fri", Some("2026-01-02T00:00:00Z")),
            ("0 3 29 2 *", Some("2028-02-29T03:00:00Z")),
            ("@every 90s", Some("2026-01-01T09:01:30Z")),
            ("0 0 30 2 *", None),
        ] {
            let next = Schedule::parse(schedule).unwrap().next_after(0, None).map(timestamp);
            assert_eq!(next.as_deref(), expected, "{schedule}");
        }
    }

    #[test]
    fn a_zone_moves_the_run() {
        for (schedule, zone, expected) in [
            ("0 9 * * *", "Asia/Seoul", "2026-01-02T00:00:00Z"),
            ("0 15 * * *", "Asia/Kolkata", "2026-01-01T09:30:00Z"),
            ("0 12 1 7 *", "America/New_York", "2026-07-01T16:00:00Z"),
            // That night has no half past two in 2026.
            ("30 2 29 3 *", "Europe/Paris", "2027-03-29T00:30:00Z"),
        ] {
            let next = Schedule::parse(schedule).unwrap().next_after(0, TimeZone::named(zone).as_ref());
            assert_eq!(next.map(timestamp).as_deref(), Some(expected), "{zone}");
        }
    }
}
