//! `kubectl explain`.

use super::prelude::*;
use super::resolve::kind_named;
use crate::advice::descriptions::{self, Entry};
use crate::manifest::schema::Shape;

pub const VERBS: &[Verb] = &[Verb {
    name: "explain",
    usage: "TYPE[.FIELD...]",
    summary: "Describe the fields of a kind",
    flags: "recursive api-version= !output,o=",
    run,
}];

const WIDTH: usize = 80;

fn run(call: &mut Call) -> Outcome {
    let (resource, path) = match call.args.words.as_slice() {
        [path] => path.split_once('.').unwrap_or((path, "")),
        [] => {
            let list = "Use \"kubectl api-resources\" for a complete list of supported resources.";
            return Err(format!("You must specify the type of resource to explain. {list}").into());
        }
        _ => return Err("We accept only this format: explain RESOURCE".into()),
    };
    let kind = kind_named(resource).map_err(|failure| Failure::Verbatim(failure.message().to_owned()))?;
    let api_version = call.args.value("api-version").map_or_else(|| kind.api_version(), str::to_owned);
    let mut shape = Shape::of(&api_version, kind.kind);
    if shape == Shape::ANY || Kind::of(&api_version, kind.kind).is_none() {
        return Err(not_simulated(&format!("explaining {} of {api_version}", kind.plural)));
    }
    if !descriptions::are_loaded() {
        return Err("the descriptions of the fields have not loaded".into());
    }
    let group = if kind.group.is_empty() { String::new() } else { format!("GROUP:      {}\n", kind.group) };
    let version = api_version.rsplit('/').next().unwrap_or_default();
    call.io.print(&format!("{group}KIND:       {}\nVERSION:    {version}\n\n", kind.kind));
    let (mut entries, mut field) = (descriptions::of_type(shape.name()), None);
    for name in path.strip_prefix(kind.group).unwrap_or(path).split('.').filter(|name| !name.is_empty()) {
        let entry = entries.into_iter().find(|entry| entry.field == name);
        let entry = entry.ok_or_else(|| format!("field {} does not exist", quote(name)))?;
        (entries, shape) = (descriptions::of_type(entry.inner_type()), shape.field_or_any(name).shape.innermost());
        field = Some(entry);
    }
    call.io.print(&page(field.as_ref(), &entries, shape, call.args.is_on("recursive")));
    Ok(())
}

/// `entries` are those of the field's type.
fn page(field: Option<&Entry>, entries: &[Entry], shape: Shape, is_recursive: bool) -> String {
    let mut page = String::new();
    if let Some(field) = field {
        let choices = sorted_choices(shape, "\n    ").map(|choices| format!("ENUM:\n    {choices}"));
        page += &format!("FIELD: {} <{}>\n{}\n\n", field.field, type_name(field), choices.unwrap_or_default());
    }
    page += "DESCRIPTION:\n";
    for entry in field.into_iter().chain(entries.first()) {
        page += &wrap(&entry.description(), 4);
    }
    page += "    \n";
    if entries.len() > 1 {
        page += "FIELDS:\n";
        list_fields(&mut page, entries, shape, is_recursive.then_some(0));
    }
    page + "\n"
}

/// With a depth, it goes down through the fields in place of describing them.
fn list_fields(page: &mut String, entries: &[Entry], shape: Shape, depth: Option<usize>) {
    let indent = "  ".repeat(depth.unwrap_or_default() + 1);
    for entry in entries.iter().skip(1) {
        let inner = shape.field_or_any(entry.field).shape;
        let required = if entry.is_required { " -required-" } else { "" };
        *page += &format!("{indent}{}\t<{}>{required}\n", entry.field, type_name(entry));
        if let Some(choices) = sorted_choices(inner, ", ") {
            *page += &format!("{indent}enum: {choices}\n");
        }
        match depth {
            Some(depth) => {
                list_fields(page, &descriptions::of_type(entry.inner_type()), inner.innermost(), Some(depth + 1))
            }
            None => *page += &(wrap(&entry.description(), 4) + "\n"),
        }
    }
}

fn sorted_choices(shape: Shape, separator: &str) -> Option<String> {
    let mut choices = shape.choices();
    crate::manifest::order::sort(&mut choices, &|left, right| left.cmp(right));
    (!choices.is_empty()).then(|| choices.join(separator))
}

fn type_name(entry: &Entry) -> String {
    let inner = entry.inner_type();
    let name = if inner.ends_with("Time") { "string" } else { inner.rsplit('.').next().unwrap_or(inner) };
    entry.type_name.replace(inner, name)
}

fn wrap(text: &str, indent: usize) -> String {
    let mut wrapped = String::new();
    for paragraph in text.split('\n') {
        let mut line = " ".repeat(indent);
        for (index, word) in paragraph.split(' ').enumerate() {
            if index > 0 && line.len() + 1 + word.len() > WIDTH {
                wrapped = wrapped + &line + "\n";
                line.replace_range(indent.., "");
            } else if index > 0 {
                line.push(' ');
            }
            line += word;
        }
        wrapped = wrapped + &line + "\n";
    }
    wrapped
}
