//! Changes a manifest's text to say something else, and leaves the rest of it, comments included, as it is.

use std::ops::Range;

use serde_json::Value;

use super::layout::{block, column, line_at};
use crate::manifest::json::{Json, object_from};
use crate::manifest::order::sort;
use crate::manifest::yaml::{self, Mark};

type Edit = (Range<usize>, String);

/// The text in which the document at `marks` says `new` in place of `old`.
pub fn rewrite(text: &str, marks: &Mark, old: &Value, new: &Value) -> String {
    let mut edits = Vec::new();
    let edited = edit_object(text, marks, old, new, &mut edits).and_then(|()| apply(text, marks, edits, new));
    edited.unwrap_or_else(|| [&text[..marks.range.start], &yaml::print(new), &text[marks.range.end..]].concat())
}

/// The edited text, if the document then reads as `expected`.
pub fn apply(text: &str, marks: &Mark, mut edits: Vec<Edit>, expected: &Value) -> Option<String> {
    sort(&mut edits, &|left, right| left.0.start.cmp(&right.0.start));
    let (mut document, mut copied) = (String::new(), marks.range.start);
    for (range, replacement) in edits {
        document += text.get(copied..range.start)?;
        document += &replacement;
        copied = range.end;
    }
    document += text.get(copied..marks.range.end)?;
    let is_right = yaml::read_text(&document).documents.first()?.value == *expected;
    is_right.then(|| [&text[..marks.range.start], &document, &text[marks.range.end..]].concat())
}

/// Gives `None` if the object is not written one key to a line.
fn edit_object(text: &str, mark: &Mark, old: &Value, new: &Value, edits: &mut Vec<Edit>) -> Option<()> {
    let last = mark.children.last().filter(|_| old.is_object() && new.is_object())?;
    let (end, indent) = (block(text, last)?.end, format!("\n{}", " ".repeat(column(text, last)?)));
    let printed =
        |key: &str| yaml::print(&object_from(&mut [(key, new[key].clone())])).trim_end().replace('\n', &indent);
    for child in
        mark.children.iter().filter(|child| old[&child.name] != new[&child.name] || new.get(&child.name).is_none())
    {
        let (range, count) = (block(text, child)?, edits.len());
        if new.get(&child.name).is_none() {
            edits.push((line_at(text, range.start).start.saturating_sub(1)..range.end, String::new()));
        } else if edit_inside(text, child, &old[&child.name], &new[&child.name], edits).is_none() {
            edits.truncate(count);
            edits.push((range, printed(&child.name)));
        }
    }
    for (key, _) in new.entries().filter(|(key, _)| old.get(key).is_none()) {
        edits.push((end..end, indent.clone() + &printed(key)));
    }
    Some(())
}

fn edit_inside(text: &str, mark: &Mark, old: &Value, new: &Value, edits: &mut Vec<Edit>) -> Option<()> {
    if old.items().is_empty() || old.items().len() != new.items().len() {
        return edit_object(text, mark, old, new, edits);
    }
    for ((item, old), new) in
        mark.children.iter().zip(old.items()).zip(new.items()).filter(|((_, old), new)| old != new)
    {
        edit_object(text, item, old, new, edits)?;
    }
    Some(())
}
