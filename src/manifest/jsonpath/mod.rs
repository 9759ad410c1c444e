//! kubectl's JSONPath templates, such as `{range .items[*]}{.metadata.name}{"\n"}{end}`.

mod parse;

use serde_json::Value;

use super::json::{Json, compact};
use super::text::go_value;

#[derive(Clone)]
pub struct Template {
    /// Plain text is an action of one constant.
    actions: Vec<Vec<Step>>,
}

#[derive(Clone)]
enum Step {
    Constant(Value),
    Field(String),
    /// `*`
    Children,
    /// `..`
    Descendants,
    Slice {
        start: i64,
        end: Option<i64>,
        stride: i64,
        is_single: bool,
    },
    Union(Vec<Vec<Step>>),
    /// With no operator, it keeps the items that have `left`.
    Filter {
        left: Vec<Step>,
        operator: String,
        right: Vec<Step>,
    },
    /// `range`, `end`, or a mistake that is reported when it is reached.
    Word(String),
}

type Found<'a> = Result<Vec<&'a Value>, String>;

impl Template {
    pub fn parse(text: &str) -> Result<Template, String> {
        Ok(Template { actions: parse::actions(text)? })
    }

    /// A lone path as `--sort-by` and custom columns take it: the braces and the first dot are optional.
    pub fn parse_relaxed(text: &str) -> Result<Template, String> {
        let path = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(text);
        if path.is_empty() || path.contains(['{', '}']) {
            let forms = "'name1.name2' or '.name1.name2' or '{name1.name2}' or '{.name1.name2}'";
            return Err(format!("unexpected path string, expected a {forms}"));
        }
        Template::parse(&format!("{{.{}}}", path.strip_prefix('.').unwrap_or(path)))
    }

    pub fn render(&self, root: &Value, allows_missing: bool) -> Result<String, String> {
        let mut out = String::new();
        for values in self.results(root, allows_missing)? {
            for (index, value) in values.into_iter().enumerate() {
                out += if index == 0 { "" } else { " " };
                out += &value.as_str().map_or_else(|| compact(value), str::to_owned);
            }
        }
        Ok(out)
    }

    /// Every value that the template selects.
    pub fn find<'a>(&'a self, root: &'a Value, allows_missing: bool) -> Found<'a> {
        Ok(self.results(root, allows_missing)?.concat())
    }

    /// What each action selects, once for every time that it runs.
    pub fn results<'a>(&'a self, root: &'a Value, allows_missing: bool) -> Result<Vec<Vec<&'a Value>>, String> {
        let mut results = Vec::new();
        Search { allows_missing }.run(&self.actions, root, &mut results)?;
        Ok(results)
    }
}

fn after_word<'a>(action: &'a [Step], word: &str) -> Option<&'a [Step]> {
    matches!(action.first(), Some(Step::Word(first)) if first == word).then(|| &action[1..])
}

struct Search {
    allows_missing: bool,
}

impl Search {
    fn run<'a>(
        &self,
        mut actions: &'a [Vec<Step>],
        current: &'a Value,
        results: &mut Vec<Vec<&'a Value>>,
    ) -> Result<(), String> {
        while let Some((action, rest)) = actions.split_first() {
            actions = rest;
            let Some(path) = after_word(action, "range") else {
                results.push(self.follow(action, vec![current])?);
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
                self.take(step, value, &mut next)?;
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

#[cfg(test)]
mod tests {
    use super::*;

    fn render(template: &str) -> String {
        let root = serde_json::json!({"a.b": "dot", "items": [{"n": 1, "s": "x", "l": [1, 2]}, {"n": 2, "s": "y)"}, {"n": 3}]});
        Template::parse(template).and_then(|template| template.render(&root, true)).unwrap_or_else(|error| error)
    }

    #[test]
    fn selects_and_prints() {
        for (template, printed) in [
            (r"<{.a\.b}{.nope}>", "<dot>"),
            ("{.items[-1].n} {.items[0:2].n} {$.items[::2].n} {..s}", "3 1 2 1 3 x y)"),
            ("{.items[0]['s','l']} {.items[0,2].n}", "x [1,2] 1 3"),
            (r#"{.items[?(@.n >= 2)].n}/{.items[?(@.s=="y)")].n}/{.items[?(@.l)].n}"#, "2 3/2/1"),
            (r#"{range .items[*]}{.n}{range .l[*]}+{@}{end}{"\n"}{end}."#, "1+1+2\n2\n3\n."),
        ] {
            assert_eq!(render(template), printed);
        }
    }

    #[test]
    fn reports_mistakes_as_kubectl_does() {
        for (template, error) in [
            ("{.items", "unclosed action"),
            ("{.items[}", "unterminated array"),
            ("{.items[x]}", "invalid array index x"),
            ("{.items[3]}", "array index out of bounds: index 3, length 3"),
            ("{.items[?(@.s==1)]}", "incompatible types for comparison"),
            ("{items}", "unrecognized identifier items"),
            ("{.a | b}", "unrecognized character in action: U+007C '|'"),
        ] {
            assert_eq!(render(template), error);
        }
    }
}
