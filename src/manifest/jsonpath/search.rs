//! Following a template's steps through a document.

use std::cell::Cell;

use serde_json::Value;

use super::{Found, Step};
use crate::manifest::json::Json;
use crate::manifest::text::go_value;

/// Unions and `..` multiply what is selected, so a short template could ask for more than memory holds. It may visit
/// and select this many values, and then the whole document so many times over.
const FREE_VALUES: usize = 100_000;
const MAX_PASSES: usize = 32;
const BYTES_PER_VALUE: usize = 32;

pub fn results<'a>(
    actions: &'a [Vec<Step>],
    root: &'a Value,
    allows_missing: bool,
) -> Result<Vec<Vec<&'a Value>>, String> {
    let mut results = Vec::new();
    let search = Search { root, allows_missing, spent: Cell::new(0), allowed: Cell::new(FREE_VALUES) };
    search.run(actions, root, &mut results)?;
    Ok(results)
}

pub fn after_word<'a>(action: &'a [Step], word: &str) -> Option<&'a [Step]> {
    matches!(action.first(), Some(Step::Word(first)) if first == word).then(|| &action[1..])
}

struct Search<'root> {
    root: &'root Value,
    allows_missing: bool,
    spent: Cell<usize>,
    allowed: Cell<usize>,
}

impl Search<'_> {
    fn spend(&self, values: usize) -> Result<(), String> {
        self.spent.set(self.spent.get() + values);
        if self.spent.get() > FREE_VALUES && self.allowed.get() == FREE_VALUES {
            self.allowed.set(FREE_VALUES + MAX_PASSES * weight(self.root));
        }
        if self.spent.get() > self.allowed.get() {
            return Err(format!("the template is over Rollout Lab's limit of {MAX_PASSES} passes over its input"));
        }
        Ok(())
    }

    fn run<'a>(
        &self,
        mut actions: &'a [Vec<Step>],
        current: &'a Value,
        results: &mut Vec<Vec<&'a Value>>,
    ) -> Result<(), String> {
        while let Some((action, rest)) = actions.split_first() {
            actions = rest;
            let Some(path) = after_word(action, "range") else {
                let values = self.follow(action, vec![current])?;
                values.iter().try_for_each(|value| self.spend(weight(value)))?;
                results.push(values);
                continue;
            };
            let mut depth = 1;
            let end = rest.iter().position(|action| {
                depth +=
                    i32::from(after_word(action, "range").is_some()) - i32::from(after_word(action, "end").is_some());
                depth == 0
            });
            actions = end.map_or(&[], |end| &rest[end + 1..]);
            for item in self.follow(path, vec![current])? {
                self.run(&rest[..end.unwrap_or(rest.len())], item, results)?;
            }
        }
        Ok(())
    }

    fn follow<'a>(&self, steps: &'a [Step], mut values: Vec<&'a Value>) -> Found<'a> {
        for step in steps {
            let mut next = Vec::new();
            if let Step::Union(paths) = step {
                for path in paths {
                    next.append(&mut self.follow(path, values.clone())?);
                }
            }
            for value in &values {
                let before = next.len();
                self.take(step, value, &mut next)?;
                self.spend(1 + next.len() - before)?;
            }
            match step {
                Step::Field(name) if next.is_empty() && !values.is_empty() && !self.allows_missing => {
                    return Err(format!("{name} is not found"));
                }
                _ => values = next,
            }
        }
        Ok(values)
    }

    fn take<'a>(&self, step: &'a Step, value: &'a Value, found: &mut Vec<&'a Value>) -> Result<(), String> {
        match step {
            Step::Constant(constant) => found.push(constant),
            Step::Field(name) => found.extend(value.get(name)),
            Step::Children => found.append(&mut children(value)),
            Step::Descendants => descend(value, found),
            Step::Slice { .. } if value.is_null() => {}
            Step::Slice { start, end, stride, is_single } => {
                let items = value.as_array().ok_or_else(|| format!("{} is not array or slice", go_type(value)))?;
                let range = slice_range(*start, *end, *is_single, items.len() as i64)?;
                let stride = usize::try_from(*stride).ok().filter(|stride| *stride > 0).ok_or("step must be > 0")?;
                found.extend(items[range].iter().step_by(stride));
            }
            Step::Filter { left, operator, right } => {
                let not_a_list = || format!("{} is not array and cannot be filtered", go_value(value));
                for item in value.as_array().ok_or_else(not_a_list)? {
                    if self.passes(item, left, operator, right)? {
                        found.push(item);
                    }
                }
            }
            Step::Union(_) => {}
            Step::Word(word) if word == "end" => return Err("not in range, nothing to end".to_owned()),
            Step::Word(word) => return Err(format!("unrecognized identifier {word}")),
        }
        Ok(())
    }

    fn passes(&self, item: &Value, left: &[Step], operator: &str, right: &[Step]) -> Result<bool, String> {
        let lefts = self.follow(left, vec![item]);
        if operator.is_empty() {
            return Ok(lefts.is_ok_and(|lefts| !lefts.is_empty()));
        }
        let order = match (lefts?.as_slice(), self.follow(right, vec![item])?.as_slice()) {
            ([], _) | (_, []) => return Ok(false),
            ([Value::String(left)], [Value::String(right)]) => left.cmp(right),
            ([Value::Bool(left)], [Value::Bool(right)]) => left.cmp(right),
            ([Value::Number(left)], [Value::Number(right)]) if left.is_f64() == right.is_f64() => {
                left.as_f64().unwrap_or_default().total_cmp(&right.as_f64().unwrap_or_default())
            }
            ([_], [_]) => return Err("incompatible types for comparison".to_owned()),
            _ => return Err("can only compare one element at a time".to_owned()),
        };
        match operator {
            "==" => Ok(order.is_eq()),
            "!=" => Ok(order.is_ne()),
            "<" => Ok(order.is_lt()),
            "<=" => Ok(order.is_le()),
            ">" => Ok(order.is_gt()),
            ">=" => Ok(order.is_ge()),
            _ => Err(format!("unrecognized filter operator {operator}")),
        }
    }
}

fn weight(value: &Value) -> usize {
    1 + value.text().len() / BYTES_PER_VALUE + children(value).into_iter().map(weight).sum::<usize>()
}

fn children(value: &Value) -> Vec<&Value> {
    value.items().iter().chain(value.entries().map(|(_, child)| child)).collect()
}

fn descend<'a>(value: &'a Value, found: &mut Vec<&'a Value>) {
    let children = children(value);
    if !children.is_empty() {
        found.push(value);
    }
    for child in children {
        descend(child, found);
    }
}

fn slice_range(start: i64, end: Option<i64>, is_single: bool, length: i64) -> Result<std::ops::Range<usize>, String> {
    let from_end = |index: i64| if index < 0 { index + length } else { index };
    let start = from_end(start);
    let end = if is_single { start + 1 } else { end.map_or(length, from_end) };
    if start == end {
        return Ok(0..0);
    }
    match [start, end - 1].into_iter().find(|index| !(0..length).contains(index)) {
        Some(index) => Err(format!("array index out of bounds: index {index}, length {length}")),
        None if start > end => Err(format!("starting index {start} is greater than ending index {end}")),
        None => Ok(start as usize..end as usize),
    }
}

fn go_type(value: &Value) -> &'static str {
    match value {
        Value::String(_) => "string",
        Value::Bool(_) => "bool",
        Value::Number(_) => "int64",
        _ => "map[string]interface {}",
    }
}
