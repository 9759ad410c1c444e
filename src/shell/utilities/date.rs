//! `date`, on the virtual clock and in UTC.

use super::{Outcome, Run};
use crate::manifest::time::{SECOND, Time, calendar, unix_seconds};
use crate::shell::limits::not_simulated;

pub fn date(run: &mut Run) -> Outcome {
    let format = match run.call.operands.first() {
        Some(operand) => operand.strip_prefix('+').ok_or_else(|| not_simulated("setting the date"))?,
        None if run.call.has('R') => "%a, %d %b %Y %T %z",
        None if run.call.has('I') => "%F",
        None => "%a %b %e %T %Z %Y",
    };
    run.io.println(&render(format, run.host.now())?);
    Ok(0)
}

fn render(format: &str, now: Time) -> Result<String, String> {
    let moment = calendar(unix_seconds(now));
    let two_digits = |number: u8| format!("{number:02}");
    let mut text = String::new();
    let mut characters = format.chars();
    while let Some(character) = characters.next() {
        if character != '%' {
            text.push(character);
            continue;
        }
        text += &match characters.next().unwrap_or('%') {
            '%' => "%".into(),
            'Y' => moment.year().to_string(),
            'm' => two_digits(moment.month() as u8),
            'd' => two_digits(moment.day()),
            'e' => format!("{:2}", moment.day()),
            'H' => two_digits(moment.hour()),
            'M' => two_digits(moment.minute()),
            'S' => two_digits(moment.second()),
            'N' => format!("{:03}000000", now % SECOND),
            '3' if characters.next() == Some('N') => format!("{:03}", now % SECOND),
            's' => unix_seconds(now).to_string(),
            'a' => format!("{:.3}", moment.weekday()),
            'b' => format!("{:.3}", moment.month()),
            'F' => render("%Y-%m-%d", now)?,
            'T' => render("%H:%M:%S", now)?,
            'Z' => "UTC".into(),
            'z' => "+0000".into(),
            other => return Err(not_simulated(&format!("%{other}"))),
        };
    }
    Ok(text)
}
