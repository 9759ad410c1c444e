//! A place in a document that is being validated. Its methods take a dotted path below it, or `""` for itself.

use std::cell::RefCell;

use serde_json::Value;

use super::Cause;
use super::conform::shape_of;
use super::names::{self, NameRule};
use crate::manifest::json::{Json, compact};
use crate::manifest::schema::Shape;
use crate::manifest::text::{Seen, quote};

#[derive(Default)]
pub struct Report {
    pub causes: Vec<Cause>,
    pub warnings: Vec<String>,
}

#[derive(Default)]
struct Findings {
    report: Report,
    /// The paths that have a cause.
    faulty: Seen,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Path(&'a str),
    Index(usize),
    Key(&'a str),
}

pub struct Field<'a> {
    pub value: &'a Value,
    shape: Shape,
    step: Step<'a>,
    parent: Option<&'a Field<'a>>,
    findings: &'a RefCell<Findings>,
}

/// A value as the server's messages show it.
pub fn shown(value: &Value) -> String {
    match (&value["matchLabels"], &value["matchExpressions"]) {
        // Go writes a struct's fields in their own order.
        (labels @ Value::Object(_), expressions @ Value::Array(_)) => {
            format!(r#"{{"matchLabels":{labels},"matchExpressions":{expressions}}}"#)
        }
        _ => value.as_str().map_or_else(|| compact(value), quote),
    }
}

impl<'a> Field<'a> {
    pub fn check(document: &Value, validate: &dyn Fn(&Field)) -> Report {
        let findings = RefCell::default();
        validate(&Field {
            value: document,
            shape: shape_of(document),
            step: Step::Path(""),
            parent: None,
            findings: &findings,
        });
        findings.into_inner().report
    }

    fn child(&'a self, value: &'a Value, shape: Shape, step: Step<'a>) -> Field<'a> {
        Field { value, shape, step, parent: Some(self), findings: self.findings }
    }

    pub fn at(&'a self, path: &'a str) -> Field<'a> {
        let shape = path.split_terminator('.').fold(self.shape, |shape, name| shape.field_or_any(name).shape);
        self.child(self.get(path), shape, Step::Path(path))
    }

    /// The value at `path`, under another name: the server's paths are not always those of the document.
    pub fn renamed(&'a self, path: &'a str, name: &'a str) -> Field<'a> {
        Field { step: Step::Path(name), ..self.at(path) }
    }

    /// The value of a field further down, under this one's path.
    pub fn holding(&'a self, inner: &Field<'a>) -> Field<'a> {
        self.child(inner.value, inner.shape, Step::Path(""))
    }

    pub fn items(&'a self) -> impl Iterator<Item = Field<'a>> {
        self.value
            .items()
            .iter()
            .enumerate()
            .map(|(index, item)| self.child(item, self.shape.item(), Step::Index(index)))
    }

    pub fn entries(&'a self) -> impl Iterator<Item = (&'a str, Field<'a>)> {
        self.value.entries().map(|(key, item)| (key.as_str(), self.child(item, self.shape.item(), Step::Key(key))))
    }

    pub fn get(&self, path: &str) -> &'a Value {
        if path.is_empty() { self.value } else { self.value.at(path) }
    }

    pub fn text(&self, path: &str) -> &'a str {
        self.get(path).text()
    }

    pub fn int(&self, path: &str) -> i64 {
        self.get(path).int()
    }

    pub fn has(&self, path: &str) -> bool {
        let value = self.get(path);
        !value.is_null() && value != ""
    }

    pub fn path(&self, below: &str) -> String {
        let own = match self.step {
            Step::Path(path) => self.parent.map_or_else(String::new, |parent| parent.path(path)),
            Step::Index(index) => format!("{}[{index}]", self.parent_path()),
            Step::Key(key) => format!("{}[{key}]", self.parent_path()),
        };
        if own.is_empty() || below.is_empty() || below.starts_with('[') {
            own + below
        } else {
            format!("{own}.{below}")
        }
    }

    pub fn parent_value(&self) -> &'a Value {
        self.parent.map_or(&Value::Null, |parent| parent.value)
    }

    fn parent_path(&self) -> String {
        self.parent.map_or_else(String::new, |parent| parent.path(""))
    }

    /// `problem` is the server's name for the sort of fault, with the value if it shows one.
    pub fn fault(&self, path: &str, problem: &str, why: &str) {
        let detail = if why.is_empty() { problem.to_owned() } else { format!("{problem}: {why}") };
        let (field, mut findings) = (self.path(path), self.findings.borrow_mut());
        findings.faulty.repeats(&field);
        findings.report.causes.push(Cause { field, detail });
    }

    pub fn warn(&self, path: &str, why: &str) {
        let warning = if self.parent.is_none() && path.is_empty() {
            why.to_owned()
        } else {
            format!("{}: {why}", self.path(path))
        };
        self.findings.borrow_mut().report.warnings.push(warning);
    }

    pub fn fault_count(&self) -> usize {
        self.findings.borrow().report.causes.len()
    }

    pub fn missing(&self, path: &str, why: &str) {
        self.fault(path, "Required value", why);
    }

    pub fn forbidden(&self, path: &str, why: &str) {
        self.fault(path, "Forbidden", why);
    }

    pub fn invalid(&self, path: &str, why: &str) {
        self.invalid_as(path, &shown(self.get(path)), why);
    }

    pub fn invalid_as(&self, path: &str, shown: &str, why: &str) {
        self.fault(path, &format!("Invalid value: {shown}"), why);
    }

    pub fn duplicate(&self, path: &str) {
        self.fault(path, "Duplicate value", &shown(self.get(path)));
    }

    pub fn unsupported_as(&self, path: &str, shown: &str, choices: &[&str]) {
        self.fault(
            path,
            &format!("Unsupported value: {shown}"),
            &format!("supported values: \"{}\"", choices.join("\", \"")),
        );
    }

    /// Each of these space-separated paths must be set. Tells whether all are.
    pub fn require(&self, paths: &str) -> bool {
        let before = self.fault_count();
        paths.split(' ').filter(|path| !self.has(path)).for_each(|path| self.missing(path, ""));
        self.fault_count() == before
    }

    pub fn forbid(&self, paths: &str, why: &str) {
        paths.split(' ').filter(|path| self.has(path)).for_each(|path| self.forbidden(path, why));
    }

    pub fn at_least(&self, paths: &str, least: i64, why: &str) {
        paths.split(' ').for_each(|path| self.within(path, least, i64::MAX, why));
    }

    pub fn not_negative(&self, paths: &str) {
        self.at_least(paths, 0, "must be greater than or equal to 0");
    }

    pub fn within(&self, path: &str, least: i64, most: i64, why: &str) {
        if self.get(path).as_i64().is_some_and(|number| number < least || number > most) {
            self.invalid(path, why);
        }
    }

    pub fn between(&self, path: &str, least: i64, most: i64) {
        self.within(path, least, most, &format!("must be between {least} and {most}, inclusive"));
    }

    /// A port's number or name, if there is one.
    pub fn port(&self, path: &str) {
        self.between(path, 1, 65535);
        self.name(path, names::port_name);
    }

    /// A text that, if it is there, must keep to a rule.
    pub fn name(&self, path: &str, rule: NameRule) {
        if let Some(text) = self.get(path).as_str() {
            self.name_as(path, text, rule);
        }
    }

    pub fn each_name(&self, path: &str, rule: NameRule) {
        self.at(path).items().for_each(|item| item.name("", rule));
    }

    pub fn name_as(&self, path: &str, text: &str, rule: NameRule) {
        for complaint in rule(text) {
            self.invalid_as(path, &quote(text), &complaint);
        }
    }

    pub fn required_name(&self, path: &str, rule: NameRule) {
        if self.require(path) {
            self.name(path, rule);
        }
    }

    pub fn unique(&self, path: &str, seen: &mut Seen) {
        if self.has(path) && seen.repeats(self.text(path)) {
            self.duplicate(path);
        }
    }

    pub fn one_of(&self, path: &str, choices: &[&str]) {
        if !choices.is_empty() && self.get(path).as_str().is_some_and(|text| !choices.contains(&text)) {
            self.unsupported_as(path, &shown(self.get(path)), choices);
        }
    }

    /// A text that, if it is there, must be one of the values that the schema lists.
    pub fn choice(&self, path: &str) {
        self.one_of(path, &self.at(path).shape.choices());
    }

    pub fn is_a_choice(&self, path: &str) -> bool {
        self.at(path).shape.choices().contains(&self.text(path))
    }

    /// Keeps `check_every_choice` off this object's fields, which a rule has checked under another path.
    pub fn mark_checked(&self) {
        self.findings.borrow_mut().faulty.repeats(&self.path(""));
    }

    /// Checks the choices that no rule has spoken of, so a rule needs to only where the order of errors shows.
    pub fn check_every_choice(&self) {
        for (name, _) in self.value.entries().filter(|(name, _)| self.shape.field(name).is_some()) {
            self.at(name).check_every_choice();
        }
        self.items().for_each(|item| item.check_every_choice());
        if self.value.is_string() && !self.shape.choices().is_empty() && !self.is_a_choice("") {
            let findings = self.findings.borrow();
            let is_reported = findings.faulty.has(&self.path("")) || findings.faulty.has(&self.parent_path());
            drop(findings);
            if !is_reported {
                self.choice("");
            }
        }
    }

    /// The first of these space-separated keys that is set. Any other is refused.
    pub fn only_one(&self, keys: &'a str, noun: &str) -> Option<&'a str> {
        let mut present = keys.split(' ').filter(|key| self.has(key));
        let first = present.next();
        present.for_each(|key| self.forbidden(key, &format!("may not specify more than 1 {noun}")));
        first
    }

    /// `old` is the earlier value of this field, if the object is being replaced.
    pub fn immutable(&self, path: &str, old: Option<&Value>) {
        if old.is_some_and(|old| old.at(path) != self.get(path)) {
            self.invalid(path, "field is immutable");
        }
    }
}
