//! Finds the line of a manifest that an explanation is about.

use super::layout::key_at;
use crate::manifest::json::Json;
use crate::manifest::yaml::{self, Document, Mark};

/// Where the first of `keys` is written in one of `objects`, each given as `kind/name`. A key is a bare name at any
/// depth, or a path from the top, which leads as far as it is written.
pub fn locate(text: &str, objects: &[String], keys: &[String]) -> Option<usize> {
    let documents = yaml::read_text(text).documents;
    let title = |Document { value, .. }: &Document| {
        [&value["kind"].text().to_ascii_lowercase(), "/", value.at("metadata.name").text()].concat()
    };
    let titles: Vec<String> = documents.iter().map(title).collect();
    keys.iter().find_map(|key| {
        objects.iter().find_map(|object| {
            let marks = &documents[titles.iter().position(|title| title == object)?].marks;
            if key.contains('.') { Some(key_at(marks, key).start) } else { search(marks, key) }
        })
    })
}

fn search(mark: &Mark, key: &str) -> Option<usize> {
    let own = mark.children.iter().find(|child| child.name == key).map(|child| child.range.start);
    let mut inner = mark.children.iter().filter(|child| child.name != "initContainers");
    own.or_else(|| inner.find_map(|child| search(child, key)))
}
