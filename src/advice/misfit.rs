//! Why a field does not fit the schema: misspelt, in the wrong place, or of the wrong type.

use serde_json::Value;

use super::layout::{Place, block, column, key_at, line_at, places, word_after};
use super::object::Written;
use super::rewrite::{apply, rewrite};
use super::{Fix, Review, nearest};
use crate::api::conform::{Misfit, Problem, shape_of};
use crate::manifest::json::Json;
use crate::manifest::schema::Form;
use crate::manifest::text::quote;
use crate::manifest::yaml::{self, Mark};
use crate::words::{say, say_with};

pub fn explain(review: &mut Review, document: Written, misfit: &Misfit) {
    let (explanation, fix) = match misfit.problem {
        Problem::UnknownField => unknown_field(review.text, document, misfit),
        _ => wrong_value(review.text, document.marks, misfit),
    };
    review.error(&key_at(document.marks, &misfit.path), &explanation, &misfit.message).fix = fix;
}

fn unknown_field(text: &str, document: Written, misfit: &Misfit) -> (String, Option<Fix>) {
    let trail = document.marks.trail(&misfit.path);
    let [.., parent, key] = trail[..] else { return (say("There is no such field.").to_owned(), None) };
    let name = &key.name;
    if let Some((explanation, fix)) = misplaced(text, document, parent, key, &misfit.found) {
        return (explanation, fix);
    }
    let known: Vec<&str> = misfit.shape.fields().iter().map(|field| field.name).collect();
    match nearest(name, &known) {
        Some(meant) => {
            let is_free = parent.children.iter().all(|sibling| sibling.name != meant);
            (
                say_with("There is no field `{}` here. Did you mean `{}`?", &[&name, &meant]),
                Fix::change_to(&key.range, meant).filter(|_| is_free),
            )
        }
        None if misfit.shape.name() == "LabelSelector" => {
            (say("This selector lists its labels under `matchLabels`.").to_owned(), None)
        }
        None => (say_with("{} has no field `{}`.", &[&misfit.shape.name(), &name]), None),
    }
}

/// If the key belongs to another part of the document, says which, and moves it there.
fn misplaced(text: &str, document: Written, parent: &Mark, key: &Mark, value: &Value) -> Option<(String, Option<Fix>)> {
    let mut all = Vec::new();
    places(document.marks, shape_of(document.value), String::new(), &mut all);
    let from = all.iter().find(|place| std::ptr::eq(place.mark, parent))?;
    let takes_key = |place: &&Place| match place.shape.field(&key.name) {
        Some(field) => {
            value.is_array() == matches!(field.shape.form(), Form::List(_))
                && place.mark.children.iter().all(|child| child.name != key.name)
        }
        None => {
            let is_just_above = parent
                .children
                .windows(2)
                .any(|pair| std::ptr::eq(&pair[0], place.mark) && std::ptr::eq(&pair[1], key));
            is_just_above && matches!(place.shape.form(), Form::Map(_))
        }
    };
    let homes: Vec<&Place> = all.iter().filter(takes_key).collect();
    let home = homes.iter().rev().find(|place| place.mark.range.start < key.range.start).or(homes.first())?;
    let mut steps = home.pointer.rsplit('/');
    let whereabouts = match (steps.next(), steps.next()) {
        (Some(index), Some(list)) if index.starts_with(|first: char| first.is_ascii_digit()) => {
            say_with("in an item of `{}`", &[&list])
        }
        (_, None) => say("at the top level").to_owned(),
        _ => say_with("under `{}`", &[&home.pointer[1..].replace('/', ".")]),
    };
    let fix = move_key(text, document, key, &from.pointer, home)
        .and_then(|moved| Fix::between(say("Move it there"), text, &moved));
    Some((say_with("`{}` is at the wrong level. It belongs {}.", &[&key.name, &whereabouts]), fix))
}

fn move_key(text: &str, document: Written, key: &Mark, from: &str, home: &Place) -> Option<String> {
    // The text of a List's item is not a document of its own, so it cannot be rewritten.
    if !document.marks.name.is_empty() {
        return None;
    }
    let mut moved = document.value.clone();
    let value = moved.pointer_mut(from)?.as_object_mut()?.remove(&key.name)?;
    moved.pointer_mut(&home.pointer)?.put(&key.name, value);
    let indented = || {
        let (old_column, range) = (column(text, key)?, block(text, key)?);
        let new_column = home
            .mark
            .children
            .first()
            .map_or(column(text, home.mark).map(|column| column + 2), |first| column(text, first))?;
        let range = line_at(text, range.start).start - 1..range.end;
        let indent = |column| format!("\n{}", " ".repeat(column));
        let lines = text[range.clone()].replace(&indent(old_column), &indent(new_column));
        apply(text, document.marks, vec![(range, lines)], &moved)
    };
    let has_line_above = line_at(text, key.range.start).start > 0;
    has_line_above.then(indented).flatten().or_else(|| Some(rewrite(text, document.marks, document.value, &moved)))
}

fn wrong_value(text: &str, marks: &Mark, misfit: &Misfit) -> (String, Option<Fix>) {
    let (key, found) = (key_at(marks, &misfit.path), &misfit.found);
    let reads_as =
        |word: &str, value: &Value| yaml::read_text(word).documents.first().is_some_and(|read| read.value == *value);
    // An item of a list that is a word has a mark of its own.
    let range = [word_after(text, &key), key]
        .into_iter()
        .find(|range| reads_as(&text[range.clone()], found))
        .unwrap_or_default();
    let word = &text[range.clone()];
    let bare = word.trim_matches(['"', '\'']);
    let explanation = match (misfit.shape.form(), found) {
        (Form::Text, Value::Number(_) | Value::Bool(_)) => {
            let reading = if found.is_number() { say_with("the number {}", &[&found]) } else { found.to_string() };
            let fix = Fix::new(say("Add quotes"), &range, &quote(word)).filter(|_| !word.is_empty());
            return (say_with("This must be text, but without quotes YAML reads it as {}.", &[&reading]), fix);
        }
        (Form::Int32 | Form::Int64, Value::String(_)) if bare.parse::<i32>().is_ok() => return unquote(&range, bare),
        (Form::Bool, Value::String(_)) if bare == "true" || bare == "false" => return unquote(&range, bare),
        (Form::Int32 | Form::Int64, _) => say("This must be a whole number, with no unit."),
        (Form::IntOrText, _) => say("This must be a whole number or text."),
        (Form::Bool, _) => say("This must be `true` or `false`."),
        (Form::Quantity, _) => say(
            "This must be an amount such as `250m`, `0.5`, `128Mi` or `1Gi`. Units are case-sensitive, and have no `B`.",
        ),
        (Form::Base64, _) => say("This must be in base64. A Secret takes plain text under `stringData`."),
        (Form::Time, _) => say("This must be a time such as `2026-01-01T09:00:00Z`."),
        (Form::Text, _) if misfit.path.ends_with("[matchLabels]") => {
            say("This selector lists its labels directly, with no `matchLabels`.")
        }
        (Form::Text, _) => say("This must be one line of text, or a block after `|`."),
        (Form::List(_), _) => say("This must be a list: start each item with `- `."),
        (_, Value::Array(_)) => say("This is not a list: write its keys without `- `."),
        (_, Value::String(written)) if written.contains(':') => say("A key needs a space after its colon."),
        _ => say("This must be keys with values, each written `key: value`."),
    };
    (explanation.to_owned(), None)
}

fn unquote(range: &std::ops::Range<usize>, bare: &str) -> (String, Option<Fix>) {
    (
        say("The quotes make this text, which this field does not take.").to_owned(),
        Fix::new(say("Remove the quotes"), range, bare),
    )
}
