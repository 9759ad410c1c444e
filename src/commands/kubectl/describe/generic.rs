//! Kinds without a description of their own: every field, under a heading made from its name.

use super::{LABELS, Page};
use crate::commands::kubectl::prelude::*;

pub fn object(page: &mut Page, document: &Value) {
    page.add(0, LABELS, document);
    let mut rest = document.clone();
    for shown in ["name", "namespace", "labels", "annotations"] {
        rest["metadata"].unset(shown);
    }
    fields(page, 0, &rest, &[]);
}

pub fn fields(page: &mut Page, level: usize, map: &Value, skipped: &[&str]) {
    for (key, value) in map.entries().filter(|(key, _)| !skipped.contains(&key.as_str())) {
        let is_nested = value.is_object() || value.is_array();
        page.write(
            level,
            &format!("{}:{}\n", title(key), if is_nested { String::new() } else { format!("\t{}", go_value(value)) }),
        );
        fields(page, level + 1, value, &[]);
        for item in value.items() {
            if item.is_object() {
                fields(page, level + 1, item, &[]);
            } else {
                page.write(level + 1, &(go_value(item) + "\n"));
            }
        }
    }
}

/// `apiVersion` becomes `API Version`. A key with more than letters in it is the user's own, and stays.
fn title(key: &str) -> String {
    if !key.bytes().all(|letter| letter.is_ascii_alphabetic()) {
        return key.to_owned();
    }
    let mut words: Vec<String> = Vec::new();
    let mut follows_capital = false;
    for letter in key.chars() {
        match words.last_mut() {
            Some(word) if follows_capital || letter.is_ascii_lowercase() => word.push(letter),
            _ => words.push(letter.to_ascii_uppercase().to_string()),
        }
        follows_capital = letter.is_ascii_uppercase();
    }
    for word in words.iter_mut().filter(|word| matches!(word.as_str(), "Api" | "Url" | "Uid")) {
        word.make_ascii_uppercase();
    }
    words.join(" ")
}
