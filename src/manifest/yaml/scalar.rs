//! The types that YAML 1.1 gives to unquoted text.

use serde_json::Value;

/// The value of an unquoted scalar, unless it is just text.
pub fn typed(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Some(true.into()),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Some(false.into()),
        _ if text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) => {
            let digits = text.replace('_', "");
            integer(&digits).map(Value::from).or_else(|| float(digits.parse().ok()?))
        }
        _ => None,
    }
}

fn integer(text: &str) -> Option<i64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let size = i64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with(['+', '-']))?;
    Some(if text.starts_with('-') { -size } else { size })
}

/// Go writes a whole float with no point, so `3.0` reaches the server as an integer.
pub fn float(number: f64) -> Option<Value> {
    let whole = number as i64;
    number.is_finite().then(|| if whole as f64 == number { whole.into() } else { number.into() })
}

/// Whether some reader would take this text for another type if it had no quotes.
pub fn needs_quotes(text: &str) -> bool {
    let shape: String = text.chars().take(12).map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    let is_date = matches!(shape.as_str(), "0000-00-00" | "0000-00-00T0" | "0000-00-00t0" | "0000-00-00 0");
    let is_special_float =
        [".inf", ".Inf", ".INF", ".nan", ".NaN", ".NAN"].contains(&text.trim_start_matches(['+', '-']));
    typed(text).is_some() || is_special_float || is_base_60(text) || (is_date && ends_as_time(&text[10..]))
}

fn ends_as_time(rest: &str) -> bool {
    let is_time =
        rest.matches(':').count() >= 2 && rest[1..].chars().all(|c| c.is_ascii_digit() || ":.+-Z".contains(c));
    rest.is_empty() || (is_time && rest.starts_with(' ') != rest.contains(['Z', '+', '-']))
}

/// `12:30`
fn is_base_60(text: &str) -> bool {
    let is_digits = |part: &str| part.chars().all(|c| c.is_ascii_digit() || c == '_');
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    whole.split_once(':').is_some_and(|(first, rest)| {
        first.starts_with(|c: char| c.is_ascii_digit())
            && is_digits(first)
            && is_digits(fraction)
            && rest.split(':').all(|part| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']))
    })
}
