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
    Quantity::parse(&text).map_or(Key::Text(text), |quantity| Key::Amount(quantity.milli()))
}
