//! What one appraisal keeps for the next, so that a key press costs about as much as the document that it changes.
//!
//! Only results of pure functions are kept, each with all of its input, and findings are worded afresh from them. So no
//! change to the text, the cluster or the language can leave a stale one.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::manifest::yaml::{self, Document, Mark, SyntaxError};

#[derive(Clone)]
pub struct Memo<T>(FxHashMap<Rc<str>, Kept<T>>);

#[derive(Clone)]
struct Kept<T> {
    value: T,
    is_used: bool,
    /// It was used by the last text that could be read to its end.
    is_held: bool,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Memo(FxHashMap::default())
    }
}

impl<T: Clone> Memo<T> {
    pub fn recall(&mut self, key: &str) -> Option<T> {
        let kept = self.0.get_mut(key)?;
        kept.is_used = true;
        Some(kept.value.clone())
    }

    pub fn keep(&mut self, key: &str, value: T) {
        self.0.insert(key.into(), Kept { value, is_used: true, is_held: false });
    }

    /// What lies behind a syntax error was not reached, and will be needed again once that is mended.
    pub fn forget_unused(&mut self, has_reached_end: bool) {
        self.0.retain(|_, kept| {
            let is_used = std::mem::take(&mut kept.is_used);
            kept.is_held = if has_reached_end { is_used } else { kept.is_held };
            is_used || kept.is_held
        });
    }
}

#[derive(Clone)]
pub struct Parsed {
    pub value: Rc<Value>,
    pub marks: Rc<Mark>,
    /// What it takes of the text's allowance for aliases.
    cost: usize,
}

/// A document, and the part of the text whose start its marks count from.
pub type Placed = (Range<usize>, Parsed);

impl Parsed {
    fn new(Document { value, marks }: Document, cost: usize) -> Parsed {
        Parsed { value: Rc::new(value), marks: Rc::new(marks), cost }
    }
}

impl Memo<Parsed> {
    /// As `yaml::read_text`, but it parses only the documents that are new to it.
    pub fn read(&mut self, text: &str) -> (Vec<Placed>, Option<SyntaxError>) {
        let mut placed = Vec::new();
        let stream = yaml::read_with(text, &mut |part, budget| {
            let parsed = self.parse(&text[part.clone()], budget);
            let parsed = parsed.map_err(|error| SyntaxError { offset: part.start + error.offset, ..error })?;
            let has_content = !parsed.value.is_null();
            placed.extend(has_content.then_some((part, parsed)));
            Ok(has_content)
        });
        let json = stream.documents.into_iter().map(|document| (0..text.len(), Parsed::new(document, 0)));
        (json.chain(placed).collect(), stream.error)
    }

    fn parse(&mut self, source: &str, budget: &mut usize) -> Result<Parsed, SyntaxError> {
        let before = *budget;
        if let Some(parsed) = self.recall(source).filter(|parsed| parsed.cost < before) {
            *budget -= parsed.cost;
            return Ok(parsed);
        }
        let parsed = Parsed::new(yaml::parse(source, 0..source.len(), budget)?, before - *budget);
        self.keep(source, parsed.clone());
        Ok(parsed)
    }
}
