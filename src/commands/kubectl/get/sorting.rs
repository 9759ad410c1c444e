//! `--sort-by`.

use crate::api::Quantity;
use crate::commands::kubectl::prelude::*;
use crate::manifest::jsonpath::Template;
use crate::manifest::order::sort;

/// Objects that lack the field come first, then numbers and quantities, then text.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Missing,
    Amount(i128),
    Text(String),
}

/// The sort key of each object so far, so that the documents themselves need not be kept.
#[derive(Clone)]
pub struct Order {
    path: String,
    template: Option<Template>,
    keys: Vec<Key>,
}

impl Order {
    pub fn new(path: &str) -> Outcome<Order> {
        let template = if path.is_empty() { None } else { Some(Template::parse_relaxed(path)?) };
        Ok(Order { path: path.to_owned(), template, keys: Vec::new() })
    }

    pub fn note(&mut self, document: &Value) -> Outcome {
        if let Some(template) = &self.template {
            self.keys.push(key(template.find(document, true)?.first().copied()));
        }
        Ok(())
    }

    pub fn apply(self, objects: Vec<Object>) -> Outcome<Vec<Object>> {
        if self.keys.len() < 2 {
            return Ok(objects);
        } else if self.keys.iter().all(|key| *key == Key::Missing) {
            return Err(
                format!("couldn't find any field with path {} in the list of objects", quote(&self.path)).into()
            );
        }
        let mut keyed: Vec<(Key, Object)> = self.keys.into_iter().zip(objects).collect();
        sort(&mut keyed, &|left, right| left.0.cmp(&right.0));
        Ok(keyed.into_iter().map(|(_, object)| object).collect())
    }
}

fn key(value: Option<&Value>) -> Key {
    let Some(text) = value.filter(|value| !value.is_null()).map(go_value) else { return Key::Missing };
    Quantity::parse(&text).map_or(Key::Text(text), |quantity| Key::Amount(quantity.milli()))
}
