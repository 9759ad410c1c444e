//! The checks that rules are made of.

use serde_json::Value;

use super::field::Field;
use super::go_struct::difference;
use super::names::{self, NameRule};
use crate::manifest::json::Json;
use crate::manifest::text::{Seen, quote};

impl<'a> Field<'a> {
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
            self.unsupported_as(path, &self.shown(path), choices);
        }
    }

    /// A text that, if it is there, must be one of the values that the schema lists.
    pub fn choice(&self, path: &str) {
        self.one_of(path, &self.at(path).shape.choices());
    }

    /// As `one_of`, with another complaint if the text is empty.
    pub fn required_choice(&self, path: &str, choices: &[&str], why: &str) {
        if self.has(path) { self.one_of(path, choices) } else { self.missing(path, why) }
    }

    pub fn is_a_choice(&self, path: &str) -> bool {
        self.at(path).shape.choices().contains(&self.text(path))
    }

    /// The first of these space-separated keys that is set. Any other is refused.
    pub fn only_one(&self, keys: &'a str, noun: &str) -> Option<&'a str> {
        let mut present = keys.split(' ').filter(|key| self.has(key));
        let first = present.next();
        present.for_each(|key| self.forbidden(key, &format!("may not specify more than 1 {noun}")));
        first
    }

    /// Refuses any difference from `allowed`, and shows it.
    pub fn must_stay(&self, allowed: &Value, rule: &str) {
        if allowed != self.value {
            self.forbidden("", &format!("{rule}\n{}", difference(allowed, &self.as_decoded(), self.shape)));
        }
    }

    /// `old` is the earlier value of this field, if the object is being replaced.
    pub fn immutable(&self, path: &str, old: Option<&Value>) {
        if old.is_some_and(|old| old.at(path) != self.get(path)) {
            self.invalid(path, "field is immutable");
        }
    }
}
