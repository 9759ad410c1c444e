//! Go's ways with text, which kubectl's output inherits: aligned columns, lists and durations.

use serde_json::Value;

use crate::manifest::json::Json;
use crate::manifest::text::go_value;
use crate::manifest::time::{Time, parse_timestamp, unix_seconds};

/// Aligns tab-separated cells two spaces apart, as `describe` does.
pub fn columns(text: &str) -> String {
    align(text, 0, 2, None)
}

/// Aligns as `get` does. `widths` remembers the columns, so that the rows of a watch stay under their header.
pub fn table(text: &str, widths: &mut Vec<usize>) -> String {
    align(text, 6, 3, Some(widths))
}

/// As in Go's tabwriter, a column spans only adjacent lines that have a tab after that cell.
fn align(text: &str, min_width: usize, padding: usize, mut remembered: Option<&mut Vec<usize>>) -> String {
    let lines: Vec<&str> = text.split('\n').collect();
    // The width of each column that continues from the line above.
    let mut open: Vec<usize> = Vec::new();
    let widths: Vec<Vec<usize>> = lines.iter().map(|line| cell_widths(line)).collect();
    let mut aligned = String::with_capacity(text.len() * 2);
    for (row, line) in lines.iter().enumerate() {
        open.truncate(widths[row].len());
        for column in open.len()..widths[row].len() {
            let cells = widths[row..].iter().map_while(|cells| cells.get(column));
            let mut width = cells.fold(min_width, |width, cell| width.max(cell + padding));
            if let Some(remembered) = &mut remembered {
                remembered.resize(remembered.len().max(column + 1), 0);
                width = width.max(remembered[column]);
                remembered[column] = width;
            }
            open.push(width);
        }
        for (column, cell) in line.split('\t').enumerate() {
            aligned.push_str(cell);
            for _ in 0..open.get(column).map_or(0, |width| width - widths[row][column]) {
                aligned.push(' ');
            }
        }
        aligned.push('\n');
    }
    aligned.pop();
    aligned
}

/// The widths of the cells that a tab ends.
fn cell_widths(line: &str) -> Vec<usize> {
    let mut widths: Vec<usize> = line.split('\t').map(|cell| cell.chars().count()).collect();
    widths.pop();
    widths
}

/// Shows each item of an array.
pub fn join(array: &Value, separator: &str, show: &dyn Fn(&Value) -> String) -> String {
    array.items().iter().map(show).collect::<Vec<_>>().join(separator)
}

/// Shows each entry of a map: `app=web,tier=front`.
pub fn pairs(map: &Value, equals: &str, separator: &str) -> String {
    map.entries().map(|(key, value)| format!("{key}{equals}{}", go_value(value))).collect::<Vec<_>>().join(separator)
}

pub fn or(text: String, fallback: &str) -> String {
    if text.is_empty() { fallback.to_owned() } else { text }
}

pub fn or_none(text: String) -> String {
    or(text, "<none>")
}

/// How long ago a timestamp was: `45s`, `2m7s`, `3h`.
pub fn age(timestamp: &Value, now: Time) -> String {
    parse_timestamp(timestamp.text()).map_or("<unknown>".to_owned(), |then| short_duration(unix_seconds(now) - then))
}

pub fn short_duration(seconds: i64) -> String {
    const UNITS: [(i64, char); 5] = [(1, 's'), (60, 'm'), (3600, 'h'), (86_400, 'd'), (365 * 86_400, 'y')];
    // Below so many of a unit: whether the next smaller unit is shown too.
    const RANGES: [(i64, usize, bool); 8] = [
        (120, 0, false),
        (10, 1, true),
        (180, 1, false),
        (8, 2, true),
        (48, 2, false),
        (8, 3, true),
        (730, 3, false),
        (8, 4, true),
    ];
    let seconds = seconds.max(0);
    let range = RANGES.iter().find(|(limit, unit, _)| seconds < limit * UNITS[*unit].0);
    let (_, unit, is_detailed) = *range.unwrap_or(&(0, 4, false));
    let (size, letter) = UNITS[unit];
    let (smaller, smaller_letter) = UNITS[unit.saturating_sub(1)];
    match seconds % size / smaller {
        rest if is_detailed && rest > 0 => format!("{}{letter}{rest}{smaller_letter}", seconds / size),
        _ => format!("{}{letter}", seconds / size),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_without_tabs_ends_the_column() {
        assert_eq!(columns("a:\t1\nlong:\t2\nplain\nb:\t3\n"), "a:     1\nlong:  2\nplain\nb:  3\n");
    }

    #[test]
    fn a_table_remembers_its_widths() {
        let mut widths = Vec::new();
        assert_eq!(table("NAME\tAGE\nlong-name\t1s\n", &mut widths), "NAME        AGE\nlong-name   1s\n");
        assert_eq!(table("a\t2s\n", &mut widths), "a           2s\n");
    }

    #[test]
    fn ages_lose_detail_as_they_grow() {
        let ages = [119, 120, 127, 601, 10_860, 30_000, 180_000, 800_000].map(short_duration);
        assert_eq!(ages, ["119s", "2m", "2m7s", "10m", "3h1m", "8h", "2d2h", "9d"]);
    }
}
