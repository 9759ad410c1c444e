//! Ratcliff and Obershelp's pairing of lines, with the ties and short cuts of Go's difflib. `similar` does not have it.

use std::ops::Range;

use serde_json::{Map, Value};
use similar::DiffOp;

use crate::manifest::json::Json;

/// From this length on, a line that makes up over a hundredth of the new text starts no run.
const LONG_TEXT: usize = 200;

pub fn changes(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut places = Map::new();
    for (place, line) in new.iter().enumerate() {
        if let Value::Array(found) = places.entry(*line).or_insert(Value::Array(Vec::new())) {
            found.push(place.into());
        }
    }
    places.retain(|_, found| new.len() < LONG_TEXT || found.items().len() <= new.len() / 100 + 1);
    let (mut changes, mut pending) = (Vec::new(), vec![(0..old.len(), 0..new.len())]);
    while let Some((left, right)) = pending.pop() {
        let (old_index, new_index, len) = longest_run(old, new, &places, &left, &right);
        if len > 0 && len == left.len() && len == right.len() {
            changes.push(DiffOp::Equal { old_index, new_index, len });
        } else if len > 0 {
            pending.push((old_index + len..left.end, new_index + len..right.end));
            pending.push((old_index..old_index + len, new_index..new_index + len));
            pending.push((left.start..old_index, right.start..new_index));
        } else if left.len() + right.len() > 0 {
            changes.push(DiffOp::Replace { old_index, old_len: left.len(), new_index, new_len: right.len() });
        }
    }
    changes
}

/// Where it starts in each text, and its length.
fn longest_run(
    old: &[&str],
    new: &[&str],
    places: &Map<String, Value>,
    left: &Range<usize>,
    right: &Range<usize>,
) -> (usize, usize, usize) {
    let (mut from, mut to, mut length) = (left.start, right.start, 0);
    // For each line of the new text, the line after the old one that it last matched, and the run that ended there.
    let mut runs = vec![(0, 0); right.len() + 1];
    for row in left.clone() {
        let found = places.get(old[row]).map_or(&[][..], Json::items).iter().map(|place| place.int() as usize);
        for place in found.rev().filter(|place| right.contains(place)) {
            let (next_row, before) = runs[place - right.start];
            let run = if next_row == row { before + 1 } else { 1 };
            runs[place - right.start + 1] = (row + 1, run);
            if run > length || (run == length && row + 1 - run == from) {
                (from, to, length) = (row + 1 - run, place + 1 - run, run);
            }
        }
    }
    while from > left.start && to > right.start && old[from - 1] == new[to - 1] {
        (from, to, length) = (from - 1, to - 1, length + 1);
    }
    while from + length < left.end && to + length < right.end && old[from + length] == new[to + length] {
        length += 1;
    }
    (from, to, length)
}
