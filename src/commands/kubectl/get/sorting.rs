//! `--sort-by`.

use crate::api::Quantity;
use crate::commands::kubectl::prelude::*;
use crate::manifest::jsonpath::Template;
use crate::manifest::order::sort;

/// Objects that lack the field come first, then numbers and quantities, then text.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Missing,
    Amount(i128),
    Text(String),
}

pub fn sort_by(objects: &mut Vec<Object>, path: &str) -> Outcome {
    if path.is_empty() || objects.len() < 2 {
        return Ok(());
    }
    let template = Template::parse_relaxed(path)?;
    let mut keyed = Vec::new();
    for object in objects.drain(..) {
        keyed.push((key(template.find(&object.document, true)?.first().copied()), object));
    }
    if keyed.iter().all(|(key, _)| *key == Key::Missing) {
        return Err(format!("couldn't find any field with path {} in the list of objects", quote(path)).into());
    }
    sort(&mut keyed, &|left, right| left.0.cmp(&right.0));
    objects.extend(keyed.into_iter().map(|(_, object)| object));
    Ok(())
}

fn key(value: Option<&Value>) -> Key {
    let Some(text) = value.filter(|value| !value.is_null()).map(go_value) else { return Key::Missing };
    if let Ok(quantity) = Quantity::parse(&text) {
        return Key::Amount(quantity.milli());
    }
    // Padding each run of digits puts `web-9` before `web-10`.
    let mut padded = String::new();
    for run in text.as_bytes().chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            padded += &"0".repeat(20usize.saturating_sub(run.len()));
        }
        padded += &String::from_utf8_lossy(run);
    }
    Key::Text(padded)
}
