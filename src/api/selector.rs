//! Labels, and the selectors that pick objects by them.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value;

use super::names;
use crate::manifest::json::{Json, object, omit_empty};
use crate::manifest::order::sort;
use crate::manifest::text::quote;

pub type Labels = BTreeMap<String, String>;

pub fn labels_of(map: &Value) -> Labels {
    let mut labels = Labels::new();
    for (key, value) in map.entries() {
        labels.insert(key.clone(), value.text().to_owned());
    }
    labels
}

pub fn labels_json(labels: &Labels) -> Value {
    let mut map = Value::Object(Default::default());
    for (key, value) in labels {
        map.put(key, value.as_str().into());
    }
    map
}

/// Terms that must all hold. The default has none, so it selects everything.
#[derive(Clone, Default, PartialEq)]
pub struct Selector {
    terms: Vec<Term>,
}

#[derive(Clone, PartialEq)]
struct Term {
    key: String,
    /// As a selector spells it. Empty means that the key exists, and `!` that it does not.
    operator: &'static str,
    values: Vec<String>,
}

/// The operators as `matchExpressions` spells them, and as a selector does.
const EXPRESSIONS: [(&str, &str); 6] =
    [("In", "in"), ("NotIn", "notin"), ("Exists", ""), ("DoesNotExist", "!"), ("Gt", ">"), ("Lt", "<")];
const OPERATORS: [&str; 7] = ["in", "notin", "==", "=", "!=", ">", "<"];

impl Selector {
    /// Reads `app=web,tier in (a, b),!canary`.
    pub fn parse(text: &str) -> Result<Selector, String> {
        let mut tokens = Tokens(text);
        let mut terms = Vec::new();
        while !tokens.peek().is_empty() {
            if !starts_term(tokens.peek()) {
                return Err(format!("found '{}', expected: !, identifier, or 'end of string'", tokens.peek()));
            }
            terms.push(tokens.term().map_err(|why| format!("unable to parse requirement: {why}"))?);
            match tokens.take() {
                "," if !starts_term(tokens.peek()) => {
                    return Err(format!("found '{}', expected: identifier after ','", tokens.peek()));
                }
                "," | "" => {}
                other => return Err(format!("found '{other}', expected: ',' or 'end of string'")),
            }
        }
        Ok(Selector::sorted(terms))
    }

    /// From `matchLabels` and `matchExpressions`.
    pub fn from_label_selector(selector: &Value) -> Selector {
        let mut terms = Selector::from_map(&selector["matchLabels"]).terms;
        for expression in selector["matchExpressions"].items() {
            let operator = EXPRESSIONS.iter().find(|both| expression["operator"] == both.0).map_or("in", |both| both.1);
            let values = expression["values"].items().iter().map(|value| value.text().to_owned()).collect();
            terms.push(Term { key: expression["key"].text().to_owned(), operator, values });
        }
        Selector::sorted(terms)
    }

    /// As `matchLabels` and `matchExpressions`, which cannot say all that a selector can.
    pub fn to_label_selector(&self) -> Result<Value, String> {
        let (mut labels, mut expressions) = (Value::Null, Vec::new());
        for Term { key, operator, values } in &self.terms {
            match EXPRESSIONS.iter().find(|both| both.1 == *operator).map(|both| both.0) {
                None if *operator != "!=" => labels.put(key, values[0].as_str().into()),
                Some(name @ ("In" | "NotIn" | "Exists" | "DoesNotExist")) => expressions
                    .push(object! {"key": key.as_str(), "operator": name, "values": omit_empty(values.clone().into())}),
                _ => return Err(format!("{} is not a valid label selector operator", quote(operator))),
            }
        }
        Ok(object! {"matchLabels": labels, "matchExpressions": omit_empty(expressions.into())})
    }

    /// From a plain map, as a Service has.
    pub fn from_map(map: &Value) -> Selector {
        let equality = |(key, value): (&String, &Value)| Term {
            key: key.clone(),
            operator: "=",
            values: vec![value.text().to_owned()],
        };
        Selector { terms: map.entries().map(equality).collect() }
    }

    fn sorted(mut terms: Vec<Term>) -> Selector {
        sort(&mut terms, &|left, right| left.key.cmp(&right.key));
        for term in &mut terms {
            sort(&mut term.values, &String::cmp);
            term.values.dedup();
        }
        Selector { terms }
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.terms.iter().all(|term| term.holds(labels.get(&term.key)))
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// The terms that allow one value only, which an index can look up.
    pub fn equalities(&self) -> impl Iterator<Item = (&str, &str)> {
        self.terms.iter().filter_map(|term| match (term.operator, term.values.as_slice()) {
            ("=" | "==" | "in", [value]) => Some((term.key.as_str(), value.as_str())),
            _ => None,
        })
    }
}

impl Term {
    fn holds(&self, label: Option<&String>) -> bool {
        let is_listed = label.is_some_and(|value| self.values.contains(value));
        let order = || Some(label?.parse::<i64>().ok()?.cmp(&self.values.first()?.parse().ok()?));
        match self.operator {
            "" => label.is_some(),
            "!" => label.is_none(),
            "!=" | "notin" => !is_listed,
            ">" => order().is_some_and(|order| order.is_gt()),
            "<" => order().is_some_and(|order| order.is_lt()),
            _ => is_listed,
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, Term { key, operator, values }) in self.terms.iter().enumerate() {
            let (comma, values) = (if index == 0 { "" } else { "," }, values.join(","));
            match *operator {
                "!" => write!(out, "{comma}!{key}"),
                "in" | "notin" => write!(out, "{comma}{key} {operator} ({values})"),
                _ => write!(out, "{comma}{key}{operator}{values}"),
            }?;
        }
        Ok(())
    }
}

fn is_symbol(character: char) -> bool {
    "=!(),<>".contains(character)
}

fn is_identifier(token: &str) -> bool {
    token.starts_with(|character| !is_symbol(character))
}

fn starts_term(token: &str) -> bool {
    token == "!" || is_identifier(token)
}

struct Tokens<'a>(&'a str);

impl<'a> Tokens<'a> {
    fn peek(&self) -> &'a str {
        Tokens(self.0).take()
    }

    /// Empty at the end.
    fn take(&mut self) -> &'a str {
        let rest = self.0.trim_ascii_start();
        let length = match rest.find(|c: char| is_symbol(c) || c.is_ascii_whitespace()) {
            Some(0) if rest.starts_with("==") || rest.starts_with("!=") => 2,
            Some(0) => 1,
            found => found.unwrap_or(rest.len()),
        };
        self.0 = &rest[length..];
        &rest[..length]
    }

    fn identifier(&mut self) -> Result<String, String> {
        match self.take() {
            token if is_identifier(token) => Ok(token.to_owned()),
            token => Err(format!("found '{token}', expected: identifier")),
        }
    }

    fn term(&mut self) -> Result<Term, String> {
        let is_negated = self.peek() == "!" && self.take() == "!";
        let key = self.identifier()?;
        check("<nil>", &key, names::qualified_name(&key))?;
        if is_negated || matches!(self.peek(), "" | ",") {
            return Ok(Term { key, operator: if is_negated { "!" } else { "" }, values: Vec::new() });
        }
        let token = self.take();
        let Some(operator) = OPERATORS.into_iter().find(|operator| *operator == token) else {
            return Err(format!("found '{token}', expected: in, notin, =, ==, !=, gt, lt"));
        };
        let values = match (operator, self.peek()) {
            ("in" | "notin", _) => self.set()?,
            (_, "" | ",") => vec![String::new()],
            _ => vec![self.identifier()?],
        };
        if matches!(operator, "<" | ">") && values[0].parse::<i64>().is_err() {
            check("values[0]", &values[0], vec!["for 'Gt', 'Lt' operators, the value must be an integer".to_owned()])?;
        }
        for (index, value) in values.iter().enumerate() {
            check(&format!("values[{index}][{key}]"), value, names::label_value(value))?;
        }
        Ok(Term { key, operator, values })
    }

    fn set(&mut self) -> Result<Vec<String>, String> {
        match self.take() {
            "(" => {}
            token => return Err(format!("found '{token}' expected: '('")),
        }
        let mut values = Vec::new();
        loop {
            values.push(if is_identifier(self.peek()) { self.take() } else { "" }.to_owned());
            match self.take() {
                ")" => return Ok(values),
                "," => {}
                token => return Err(format!("found '{token}', expected: ',' or ')'")),
            }
        }
    }
}

fn check(field: &str, value: &str, complaints: Vec<String>) -> Result<(), String> {
    if complaints.is_empty() {
        return Ok(());
    }
    Err(format!("{field}: Invalid value: {}: {}", quote(value), complaints.join("; ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selects_and_prints_as_kubectl_does() {
        let labels = Labels::from([("app".into(), "web".into()), ("size".into(), "3".into())]);
        for (text, is_match, printed) in [
            ("", true, ""),
            ("size>2, app == web", true, "app==web,size>2"),
            ("app in (web, api),!canary", true, "app in (api,web),!canary"),
            ("tier!=back,tier notin (a)", true, "tier!=back,tier notin (a)"),
            ("tier", false, "tier"),
            ("app=", false, "app="),
        ] {
            let selector = Selector::parse(text).unwrap();
            assert_eq!((selector.matches(&labels), selector.to_string().as_str()), (is_match, printed));
        }
    }

    #[test]
    fn names_the_token_that_is_wrong() {
        for (text, error) in [
            ("a=b=c", "found '=', expected: ',' or 'end of string'"),
            ("a=b,", "found '', expected: identifier after ','"),
            ("a in b", "unable to parse requirement: found 'b' expected: '('"),
            ("a in (b", "unable to parse requirement: found '', expected: ',' or ')'"),
        ] {
            assert_eq!(Selector::parse(text).err().as_deref(), Some(error));
        }
    }
}
