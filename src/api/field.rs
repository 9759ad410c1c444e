//! A place in a document that is being validated. Its methods take a dotted path below it, or `""` for itself.

use std::cell::RefCell;

use serde_json::Value;

use super::Cause;
use super::conform::shape_of;
use super::go_struct::{shown, with_empties};
use crate::manifest::json::Json;
use crate::manifest::schema::Shape;
use crate::manifest::text::Seen;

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
    /// The paths below which a rule has said all there is to say.
    checked: Seen,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Path(&'a str),
    Index(usize),
    Key(&'a str),
}

pub struct Field<'a> {
    pub value: &'a Value,
    /// The value before decoding dropped its empty lists and maps, which the server's messages still show.
    written: &'a Value,
    pub(super) shape: Shape,
    step: Step<'a>,
    parent: Option<&'a Field<'a>>,
    findings: &'a RefCell<Findings>,
}

impl<'a> Field<'a> {
    pub fn check(document: &Value, written: &Value, validate: &dyn Fn(&Field)) -> Report {
        let findings = RefCell::default();
        validate(&Field {
            value: document,
            written,
            shape: shape_of(document),
            step: Step::Path(""),
            parent: None,
            findings: &findings,
        });
        findings.into_inner().report
    }

    fn child(&'a self, [value, written]: [&'a Value; 2], shape: Shape, step: Step<'a>) -> Field<'a> {
        Field { value, written, shape, step, parent: Some(self), findings: self.findings }
    }

    pub fn at(&'a self, path: &'a str) -> Field<'a> {
        let shape = path.split_terminator('.').fold(self.shape, |shape, name| shape.field_or_any(name).shape);
        let written = if path.is_empty() { self.written } else { self.written.at(path) };
        self.child([self.get(path), written], shape, Step::Path(path))
    }

    /// The value at `path`, under another name: the server's paths are not always those of the document.
    pub fn renamed(&'a self, path: &'a str, name: &'a str) -> Field<'a> {
        Field { step: Step::Path(name), ..self.at(path) }
    }

    /// The value of a field further down, under this one's path.
    pub fn holding(&'a self, inner: &Field<'a>) -> Field<'a> {
        self.child([inner.value, inner.written], inner.shape, Step::Path(""))
    }

    /// A value that is not in the document, in this one's place.
    pub fn replaced(&'a self, value: &'a Value) -> Field<'a> {
        self.child([value, self.written], self.shape, Step::Path(""))
    }

    /// Runs a check if the field is set. One that never runs stays out of the page's first download.
    pub fn when(&self, path: &str, check: fn(&Field)) {
        if self.has(path) {
            check(&self.at(path));
        }
    }

    pub fn shown(&self, path: &str) -> String {
        let field = self.at(path);
        shown(&field.as_decoded(), field.shape)
    }

    /// The value as the server holds it while it validates.
    pub(super) fn as_decoded(&self) -> Value {
        with_empties(self.value, self.written, self.shape)
    }

    pub fn items(&'a self) -> impl Iterator<Item = Field<'a>> {
        self.value
            .items()
            .iter()
            .enumerate()
            .map(|(index, item)| self.child([item, &self.written[index]], self.shape.item(), Step::Index(index)))
    }

    pub fn entries(&'a self) -> impl Iterator<Item = (&'a str, Field<'a>)> {
        self.value.entries().map(|(key, item)| {
            (key.as_str(), self.child([item, &self.written[key]], self.shape.item(), Step::Key(key)))
        })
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
        self.warn_plainly(format!("{}: {why}", self.path(path)));
    }

    /// With no path in front.
    pub fn warn_plainly(&self, warning: String) {
        self.findings.borrow_mut().report.warnings.push(warning);
    }

    pub fn fault_count(&self) -> usize {
        self.findings.borrow().report.causes.len()
    }

    /// Forgets the first faults, which the server would not have come to.
    pub fn forget_faults(&self, count: usize) {
        self.findings.borrow_mut().report.causes.drain(..count);
    }

    pub fn missing(&self, path: &str, why: &str) {
        self.fault(path, "Required value", why);
    }

    pub fn forbidden(&self, path: &str, why: &str) {
        self.fault(path, "Forbidden", why);
    }

    pub fn invalid(&self, path: &str, why: &str) {
        self.invalid_as(path, &self.shown(path), why);
    }

    pub fn invalid_as(&self, path: &str, shown: &str, why: &str) {
        self.fault(path, &format!("Invalid value: {shown}"), why);
    }

    pub fn duplicate(&self, path: &str) {
        self.fault(path, "Duplicate value", &self.shown(path));
    }

    pub fn unsupported_as(&self, path: &str, shown: &str, choices: &[&str]) {
        self.fault(
            path,
            &format!("Unsupported value: {shown}"),
            &format!("supported values: \"{}\"", choices.join("\", \"")),
        );
    }

    /// Keeps `check_every_choice` off this object's fields, which a rule has checked under another path.
    pub fn mark_checked(&self) {
        self.findings.borrow_mut().checked.repeats(&self.path(""));
    }

    /// Checks the choices that no rule has spoken of, so a rule needs to only where the order of errors shows.
    pub fn check_every_choice(&self) {
        for (name, _) in self.value.entries().filter(|(name, _)| self.shape.field(name).is_some()) {
            self.at(name).check_every_choice();
        }
        self.items().for_each(|item| item.check_every_choice());
        let is_wrong = self.value.is_string() && !self.shape.choices().is_empty() && !self.is_a_choice("");
        if is_wrong && !self.is_reported() {
            self.choice("");
        }
    }

    fn is_reported(&self) -> bool {
        let (own, findings) = (self.path(""), self.findings.borrow());
        let is_marked = |field: &Field| findings.checked.has(&field.path(""));
        let mut holders = std::iter::successors(self.parent, |field| field.parent);
        findings.faulty.has(&own) || findings.faulty.has(&self.parent_path()) || holders.any(is_marked)
    }
}
