//! What the editor says about a manifest as it is typed. All positions are byte offsets in the text.

mod complete;
pub mod descriptions;
mod fragment;
mod layout;
mod lint;
mod locate;
mod memory;
mod misfit;
mod missing;
mod object;
mod rewrite;
mod syntax;
mod verdict;

use std::ops::Range;
use std::rc::Rc;

pub use complete::{Completion, Completions, Hover, complete, hover};
pub use fragment::merge_fragment;
pub use locate::locate;

use crate::cluster::Cluster;
use crate::manifest::text::edit_distance;
use crate::words::say_with;
use memory::{Memo, Parsed};
use verdict::Verdict;

/// More than anyone reads. The bound keeps the work linear, since a fix may read the text again.
const MAX_DIAGNOSTICS: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub enum Severity {
    /// Applying fails.
    Error,
    /// Applying works, but probably not as meant.
    Warning,
    Advice,
}

#[derive(Clone, PartialEq)]
pub struct Diagnostic {
    pub range: Range<usize>,
    pub severity: Severity,
    /// The cause in plain words of the lab's language, with code between backticks.
    pub explanation: String,
    /// What kubectl would print, if anything.
    pub message: String,
    pub fix: Option<Fix>,
    /// The document is a piece of a manifest, which `merge_fragment` can put into a whole one.
    pub is_fragment: bool,
}

#[derive(Clone, PartialEq)]
pub struct Fix {
    pub label: String,
    pub range: Range<usize>,
    pub replacement: String,
}

pub struct Appraisal {
    /// All that is wrong or doubtful.
    pub diagnostics: Vec<Diagnostic>,
    /// The workloads whose pods would be replaced.
    pub rollouts: Vec<String>,
}

/// Appraises one text after another, and is quick where they are alike.
#[derive(Default)]
pub struct Appraiser {
    documents: Memo<Parsed>,
    verdicts: Memo<Rc<Verdict>>,
}

impl Appraiser {
    /// What would come of applying a text to this cluster.
    pub fn appraise(&mut self, text: &str, cluster: &Cluster, namespace: &str) -> Appraisal {
        let (documents, error) = self.documents.read(text);
        let mut review = Review { text, cluster, namespace, diagnostics: Vec::new() };
        if let Some(error) = &error {
            syntax::explain(&mut review, error);
        }
        let mut objects = Vec::new();
        for placed in &documents {
            if !review.is_full() {
                review
                    .within(&placed.0, &mut |review| object::examine(review, placed, &mut self.verdicts, &mut objects));
            }
        }
        lint::advise(&mut review, &objects);
        missing::offer_stand_ins(&mut review, &objects);
        syntax::blame_spaces(&mut review);
        if error.is_some() {
            syntax::look_further(&mut review, self.documents.clone());
        }
        syntax::curly_quotes(&mut review);
        review.diagnostics.truncate(MAX_DIAGNOSTICS);
        self.documents.forget_unused(error.is_none());
        self.verdicts.forget_unused(error.is_none());
        let rolling = objects.iter().filter(|object| object.verdict.rolls);
        let rollouts = rolling.map(|object| object.verdict.name().to_owned()).collect();
        Appraisal { diagnostics: review.diagnostics, rollouts }
    }
}

struct Review<'a> {
    text: &'a str,
    cluster: &'a Cluster,
    namespace: &'a str,
    diagnostics: Vec<Diagnostic>,
}

impl Review<'_> {
    /// Has `act` see only a part of the text, and puts what it finds there in its place in the whole.
    fn within(&mut self, part: &Range<usize>, act: &mut dyn FnMut(&mut Review)) {
        let (whole, known) = (self.text, self.diagnostics.len());
        self.text = &whole[part.clone()];
        act(self);
        self.text = whole;
        for Diagnostic { range, fix, .. } in &mut self.diagnostics[known..] {
            for range in fix.iter_mut().map(|fix| &mut fix.range).chain([range]) {
                *range = part.start + range.start..part.start + range.end;
            }
        }
    }

    fn is_full(&self) -> bool {
        self.diagnostics.len() >= MAX_DIAGNOSTICS
    }

    fn remark(&mut self, severity: Severity, range: &Range<usize>, explanation: &str) -> &mut Diagnostic {
        let (range, explanation, index) = (range.clone(), explanation.to_owned(), self.diagnostics.len());
        self.diagnostics.push(Diagnostic {
            range,
            severity,
            explanation,
            message: String::new(),
            fix: None,
            is_fragment: false,
        });
        &mut self.diagnostics[index]
    }

    fn error(&mut self, range: &Range<usize>, explanation: &str, message: &str) -> &mut Diagnostic {
        let diagnostic = self.remark(Severity::Error, range, explanation);
        diagnostic.message = message.to_owned();
        diagnostic
    }
}

impl Fix {
    fn new(label: &str, range: &Range<usize>, replacement: &str) -> Option<Fix> {
        Some(Fix { label: label.to_owned(), range: range.clone(), replacement: replacement.to_owned() })
    }

    fn change_to(range: &Range<usize>, word: &str) -> Option<Fix> {
        Fix::new(&say_with("Change to {}", &[&word]), range, word)
    }

    /// The one edit that turns `old` into `new`.
    fn between(label: &str, old: &str, new: &str) -> Option<Fix> {
        let same = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
            pairs.take_while(|(old, new)| old == new).map(|(old, _)| old.len_utf8()).sum()
        };
        let start = same(&mut old.chars().zip(new.chars()));
        let tail = same(&mut old[start..].chars().rev().zip(new[start..].chars().rev()));
        Fix::new(label, &(start..old.len() - tail), &new[start..new.len() - tail])
    }
}

/// The one known word that a typed word is a slip of the fingers from.
fn nearest<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    let typed = typed.to_ascii_lowercase();
    (0..=(typed.len() / 3).min(2)).find_map(|slips| {
        let is_near = |word: &&&str| {
            word.len().abs_diff(typed.len()) <= slips && edit_distance(&typed, &word.to_ascii_lowercase()) <= slips
        };
        let mut near = known.iter().filter(is_near);
        near.next().map(|word| near.next().is_none().then_some(*word))
    })?
}

#[cfg(test)]
mod tests;
