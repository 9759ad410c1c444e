//! Warnings about a volume's files of which one would be, or lie inside, another.

use serde_json::Value;

use crate::api::field::Field;
use crate::manifest::json::Json;
use crate::manifest::text::quote;

/// The server compares every pair of paths, which takes quadratic time. This stops after so many.
const MAX_COMPARED: usize = 200;

pub fn warn(holder: &Field) {
    let Some((key, source)) = holder.entries().find(|(_, source)| source.has("items") || source.has("sources")) else {
        return;
    };
    let volume = quote(holder.text("name"));
    // Each path so far, and how a warning names it.
    let mut earlier: Vec<(&str, String)> = Vec::new();
    let mut add = |path, label: &str, origin: &str| {
        if earlier.len() == MAX_COMPARED {
            return;
        }
        let path = str::trim_end_matches(path, '/');
        let is_inside = |inner: &str, outer| inner.strip_prefix(outer).is_some_and(|rest: &str| rest.starts_with('/'));
        let shown = quote(path) + label;
        for (other, other_shown) in &earlier {
            if *other == path || is_inside(path, *other) || is_inside(other, path) {
                source
                    .warn_plainly(format!("volume {volume} ({origin}): overlapping paths: {shown} with {other_shown}"));
            }
        }
        earlier.push((path, shown));
    };
    if key != "projected" {
        return paths(source.value).for_each(|path| add(path, "", &origin(key, source.value)));
    }
    for projection in source.value["sources"].items() {
        match projection.entries().next() {
            Some((key, part)) => {
                paths(part).for_each(|path| add(path, &format!(" ({})", origin(key, part)), "Projected"))
            }
            None => source.warn_plainly(format!("volume {volume} (Projected) has no sources provided")),
        }
    }
}

/// A token or a bundle is one file, and has no items.
fn paths(source: &Value) -> impl Iterator<Item = &str> {
    source["items"].items().iter().chain([source]).filter_map(|item| item["path"].as_str())
}

fn origin(key: &str, source: &Value) -> String {
    let title = key[..1].to_ascii_uppercase() + &key[1..];
    source
        .get("secretName")
        .or(source.get("name"))
        .map_or(title.clone(), |name| format!("{title} {}", quote(name.text())))
}
