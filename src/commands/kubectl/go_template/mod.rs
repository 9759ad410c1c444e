//! The part of Go's templates that tutorials use: fields, variables, `range`, `if`, `with`, `else` and the common
//! functions.

mod pipeline;

use std::borrow::Cow;
use std::rc::Rc;

use self::pipeline::{is_true, pipeline};
use super::prelude::*;
use crate::shell::MAX_BYTES;

const MAX_ACTIONS: usize = 200;
const MAX_ACTION_BYTES: usize = 400;
/// Ranges over `$` can nest without end.
const MAX_STEPS: usize = 1_000_000;
const BYTES_PER_STEP: usize = 128;

/// Text, and the action that follows it.
type Piece<'a> = (&'a str, &'a str);

pub fn render(template: &str, document: &Value) -> Outcome<String> {
    let mut pieces: Vec<Piece> = Vec::new();
    let mut rest = template;
    while let Some((text, tail)) = rest.split_once("{{") {
        let (action, tail) = tail.split_once("}}").ok_or_else(|| malformed("unclosed action"))?;
        let (text, action) = action.strip_prefix("- ").map_or((text, action), |action| (text.trim_ascii_end(), action));
        let (action, tail) =
            action.strip_suffix(" -").map_or((action, tail), |action| (action, tail.trim_ascii_start()));
        if pieces.len() == MAX_ACTIONS || action.len() > MAX_ACTION_BYTES {
            return Err(malformed(&format!("the limit is {MAX_ACTIONS} actions of {MAX_ACTION_BYTES} bytes")));
        }
        pieces.push((text, action.trim_ascii()));
        rest = tail;
    }
    let mut run = Run { variables: vec![("$", Rc::new(Cow::Borrowed(document)))], output: String::new(), steps: 0 };
    run.block(&pieces, rest, document)?;
    Ok(run.output)
}

fn malformed(why: &str) -> Failure {
    format!("error parsing template: {why}").into()
}

struct Run<'a> {
    /// The innermost last.
    variables: Vec<(&'a str, Rc<Cow<'a, Value>>)>,
    output: String,
    steps: usize,
}

fn block_start(action: &str) -> Option<(&str, &str)> {
    action.split_once(' ').filter(|(keyword, _)| matches!(*keyword, "range" | "if" | "with"))
}

/// `$key, $value := .labels` gives the names and the pipeline.
fn declaration(action: &str) -> (Vec<&str>, &str) {
    match action.split_once(":=").filter(|_| action.starts_with('$')) {
        Some((names, pipeline)) => (names.split(',').map(str::trim_ascii).collect(), pipeline),
        None => (Vec::new(), action),
    }
}

fn steps_to_copy(value: &Value) -> usize {
    let children = value.items().iter().chain(value.entries().map(|(_, child)| child));
    value.text().len() / BYTES_PER_STEP
        + children.map(|child| usize::from(child.is_object()) + steps_to_copy(child)).sum::<usize>()
}

impl<'a> Run<'a> {
    fn spend(&mut self, steps: usize) -> Outcome {
        self.steps += steps;
        if self.steps > MAX_STEPS || self.output.len() > MAX_BYTES {
            return Err(format!("a template may take {MAX_STEPS} steps and print {} MiB", MAX_BYTES >> 20).into());
        }
        Ok(())
    }

    fn block(&mut self, mut pieces: &[Piece<'a>], last_text: &str, dot: &Value) -> Outcome {
        let outer = self.variables.len();
        self.spend(1 + pieces.len())?;
        while let Some(((text, action), rest)) = pieces.split_first() {
            self.output += text;
            pieces = rest;
            if let Some((keyword, argument)) = block_start(action) {
                let end = branches(rest)?.1;
                self.choose(keyword, argument, &rest[..=end], dot)?;
                pieces = &rest[end + 1..];
            } else if !action.starts_with("/*") {
                let (names, text) = declaration(action);
                let value = pipeline(text, dot, &self.variables)?.into_owned();
                self.spend(steps_to_copy(&value))?;
                match names.first() {
                    Some(name) => self.variables.push((name, Rc::new(Cow::Owned(value)))),
                    None if value.is_null() => self.output += "<no value>",
                    None => self.output += &go_value(&value),
                }
            }
        }
        self.output += last_text;
        self.variables.truncate(outer);
        Ok(())
    }

    /// `pieces` run to the block's `end`.
    fn choose(&mut self, keyword: &str, argument: &'a str, pieces: &[Piece<'a>], dot: &Value) -> Outcome {
        let ((middle, end), (names, text), variables) =
            (branches(pieces)?, declaration(argument), self.variables.clone());
        let value = pipeline(text, dot, &variables)?;
        let rounds: Vec<(Value, &Value)> = match keyword {
            "range" => (value.items().iter().enumerate().map(|(index, item)| (index.into(), item)))
                .chain(value.entries().map(|(key, item)| (key.as_str().into(), item)))
                .collect(),
            _ => is_true(&value).then_some((Value::Null, &*value)).into_iter().collect(),
        };
        if rounds.is_empty() && middle < end {
            return match pieces[middle].1.strip_prefix("else ").and_then(block_start) {
                Some((keyword, argument)) => self.choose(keyword, argument, &pieces[middle + 1..], dot),
                None => self.block(&pieces[middle + 1..end], pieces[end].0, dot),
            };
        }
        for (key, item) in rounds {
            self.variables.extend(
                names.iter().rev().zip([item, &key]).map(|(name, value)| (*name, Rc::new(Cow::Owned(value.clone())))),
            );
            self.block(&pieces[..middle], pieces[middle].0, if keyword == "if" { dot } else { item })?;
            self.variables.truncate(variables.len());
        }
        Ok(())
    }
}

/// Where the first branch of a block ends, and where the block does.
fn branches(pieces: &[Piece]) -> Outcome<(usize, usize)> {
    let (mut depth, mut middle) = (0, None);
    for (index, (_, action)) in pieces.iter().enumerate() {
        match *action {
            "end" if depth == 0 => return Ok((middle.unwrap_or(index), index)),
            "else" if depth == 0 => middle = middle.or(Some(index)),
            _ if depth == 0 && action.starts_with("else ") => middle = middle.or(Some(index)),
            "end" => depth -= 1,
            _ => depth += i32::from(block_start(action).is_some()),
        }
    }
    Err(malformed("unexpected EOF"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(template: &str) -> String {
        let document =
            object! {"items": vec![object! {"name": "a"}, object! {"name": ""}], "none": Vec::<Value>::new()};
        render(template, &document).unwrap_or_else(|failure| failure.line(true))
    }

    #[test]
    fn blocks_nest_and_trim() {
        assert_eq!(rendered("{{range .items}} {{- if .name}}{{.name}}{{else}}?{{end -}} {{end}}."), "a?.");
        assert_eq!(rendered("{{range .none}}x{{else}}empty{{end}}"), "empty");
    }

    #[test]
    fn endless_nesting_is_stopped() {
        let template = "{{range $.items}}".repeat(40) + &"{{end}}".repeat(40);
        assert!(rendered(&template).contains("steps"));
        let large = r#"{{$a := "a"}}"#.to_owned() + &r#"{{$a := printf "%s%s" $a $a}}"#.repeat(23);
        let crowd = object! {"items": vec![object! {}; 2000]};
        assert!(
            render("{{range .items}}{{$all := $}}{{end}}", &crowd).is_err_and(|why| why.message().contains("steps"))
        );
        assert!(rendered(&(large + &"{{$b := $a}}".repeat(170))).contains("steps"));
    }

    #[test]
    fn the_rest_of_the_language_is_refused() {
        assert_eq!(rendered("{{range .items}}"), "error: error parsing template: unexpected EOF");
        assert!(rendered("{{urlquery .items}}").contains("not simulated"));
        assert!(rendered("{{range [1,2]}}{{end}}").contains("not simulated"));
    }
}
