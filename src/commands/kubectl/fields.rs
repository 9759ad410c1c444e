//! The notation in which tables and descriptions are declared, which keeps them data rather than code.
//!
//! `{path}` is the value at a dotted path, or the whole document if the path is empty. `*` in a path takes every
//! item of an array. `{path|view}` shows the value through one of the views below, and `{path?text}` gives a text to
//! show in place of nothing. A line that starts with `?` is left out when its first value shows as nothing.

use super::prelude::*;
use super::text::{age, join, or, pairs};
use super::views;
use crate::manifest::time::{calendar, parse_timestamp};

pub fn fill(template: &str, document: &Value, now: Time) -> String {
    let mut filled = String::new();
    'lines: for line in template.split_inclusive('\n') {
        let mut is_optional = line.starts_with('?');
        let mut pieces = line[usize::from(is_optional)..].split(['{', '}']);
        let line_start = filled.len();
        while let Some(literal) = pieces.next() {
            filled += literal;
            let Some(field) = pieces.next() else { break };
            let (field, fallback) = field.split_once('?').unwrap_or((field, ""));
            let (path, view) = field.split_once('|').unwrap_or((field, ""));
            let shown = show(document, path, view, now);
            if std::mem::take(&mut is_optional) && shown.is_empty() {
                filled.truncate(line_start);
                continue 'lines;
            }
            filled += &or(shown, fallback);
        }
    }
    filled
}

fn show(document: &Value, path: &str, view: &str, now: Time) -> String {
    let at = |path: &str| if path.is_empty() { document } else { document.at(path) };
    if let Some((array, rest)) = path.split_once('*') {
        let items = at(array.trim_end_matches('.')).items().iter();
        let shown = items.map(|item| show(item, rest.trim_start_matches('.'), view, now));
        return shown.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(",");
    }
    let value = at(path);
    match view {
        "count" => (value.items().len() + value.entries().count()).to_string(),
        "age" => age(value, now),
        _ if value.is_null() => String::new(),
        "" => go_value(value),
        "date" => date(value),
        "lower" => value.text().to_ascii_lowercase(),
        "True" => if value.is_true() { "True" } else { "False" }.to_owned(),
        "pairs" => pairs(value, "=", ","),
        "pair-lines" => pairs(value, "=", "\n\t"),
        "lines" => value.text().replace('\n', "\n\t"),
        "list" => join(value, ", ", &go_value),
        "selector" => Selector::from_label_selector(value).to_string(),
        _ => views::show(view, value, now),
    }
}

/// `Sat, 02 Jan 2027 07:22:14 +0000`
fn date(timestamp: &Value) -> String {
    let Some(moment) = parse_timestamp(timestamp.text()).map(calendar) else { return String::new() };
    let (weekday, month) = (moment.weekday(), moment.month());
    let (hour, minute, second) = moment.as_hms();
    format!("{weekday:.3}, {:02} {month:.3} {} {hour:02}:{minute:02}:{second:02} +0000", moment.day(), moment.year())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fills_paths_views_and_fallbacks() {
        let ports = vec![object! {"port": 80}, object! {"port": 81}];
        let document = object! {"ports": ports, "made": "2027-01-02T07:22:14Z"};
        let template = "{ports.*.port} {ports|count} {name?<none>}\n?Name: {name}\n{made|date}";
        assert_eq!(fill(template, &document, 0), "80,81 2 <none>\nSat, 02 Jan 2027 07:22:14 +0000");
    }
}
