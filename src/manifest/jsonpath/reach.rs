//! The parts of a document that a template can reach, so that a long list need not be held whole.

use serde_json::Value;

use super::search::after_word;
use super::{Step, Template};

/// Field names from the root. They pass through arrays, and all that lies under the last is reached.
pub type Path<'a> = Vec<&'a str>;

impl Template {
    pub fn reach(&self) -> Vec<Path<'_>> {
        let mut paths = Vec::new();
        // Where each open range stands.
        let mut ranges: Vec<Path> = Vec::new();
        for action in &self.actions {
            let here = ranges.last().cloned().unwrap_or_default();
            if let Some(steps) = after_word(action, "range") {
                let (path, is_plain) = follow(here, steps, &mut paths);
                paths.extend((!is_plain || path != ["items"]).then(|| path.clone()));
                ranges.push(path);
            } else if after_word(action, "end").is_some() {
                ranges.pop();
            } else {
                add(here, action, &mut paths);
            }
        }
        paths
    }

    /// As `reach`, for a template that is given a list: the paths within each item.
    pub fn reach_in_items(&self) -> Vec<Path<'_>> {
        let paths = self.reach().into_iter().filter(|path| path.first().is_none_or(|&first| first == "items"));
        paths.map(|path| path.into_iter().skip(1).collect()).collect()
    }
}

fn add<'a>(from: Path<'a>, steps: &'a [Step], paths: &mut Vec<Path<'a>>) {
    if !matches!(steps.first(), Some(Step::Constant(_))) {
        let (path, _) = follow(from, steps, paths);
        paths.push(path);
    }
}

/// Goes as far as the steps name their way, and tells whether that was to their end.
fn follow<'a>(mut path: Path<'a>, steps: &'a [Step], paths: &mut Vec<Path<'a>>) -> (Path<'a>, bool) {
    for step in steps {
        match step {
            Step::Field(name) => path.push(name),
            Step::Slice { .. } => {}
            Step::Filter { left, operator, right } if path == ["items"] => {
                add(path.clone(), left, paths);
                if !operator.is_empty() {
                    add(path.clone(), right, paths);
                }
            }
            _ => return (path, false),
        }
    }
    (path, true)
}

/// A copy with only what lies on the paths.
pub fn trimmed(value: &Value, paths: &[&[&str]]) -> Value {
    match value {
        _ if paths.iter().any(|path| path.is_empty()) => value.clone(),
        Value::Array(items) => items.iter().map(|item| trimmed(item, paths)).collect(),
        Value::Object(fields) => {
            let mut kept = serde_json::Map::new();
            for (key, child) in fields {
                let rests: Vec<&[&str]> = paths.iter().filter(|path| path[0] == key).map(|path| &path[1..]).collect();
                if !rests.is_empty() {
                    kept.insert(key.clone(), trimmed(child, &rests));
                }
            }
            kept.into()
        }
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_template_prints_the_same_from_trimmed_items() {
        let item = |n: u32| json!({"n": n, "a": {"b": [{"c": n, "d": "x"}, {"c": 7}], "e": null}, "spare": {"c": 0}});
        let items = [item(1), item(2), json!({})];
        for (text, needs_spare) in [
            ("{.items[*].a.b[*].c} {.kind}", false),
            (r#"{range .items[*]}{.n}{"-"}{range .a.b[*]}{.c}{end}{.a.e}{end}"#, false),
            ("{.items[?(@.n > 1)].a.b[?(@.d)].c} {.items[?(@.a.e)].n}", false),
            ("{range .items[0:2]}{.a.*}{.a..c}{end}{.items[0].a['b','e']}", false),
            ("{.items[0].a[?(@.c)]}", false),
            ("{range .items[*]}{@}{end}", true),
            ("{range .items[0,1]}{.n}{end}", true),
            ("{.items[*]..c}", true),
            ("{..c}", true),
            ("{}", true),
        ] {
            let template = Template::parse(text).unwrap();
            let paths = template.reach_in_items();
            let kept = items.each_ref().map(|item| trimmed(item, &paths.iter().map(Vec::as_slice).collect::<Vec<_>>()));
            assert_eq!(kept[0].get("spare").is_some(), needs_spare, "{text}");
            for allows_missing in [true, false] {
                let print = |items| template.render(&json!({"kind": "List", "items": items}), allows_missing);
                assert_eq!(print(&kept), print(&items), "{text}");
            }
        }
    }
}
