//! Lessons: Markdown files with things to run, questions, and goals that the cluster's state must meet.

mod attempt;
mod check;
mod progress;
mod prose;
mod read;
mod settings;

pub use attempt::{Attempt, Score};
pub use check::check;
pub use progress::Progress;
pub use prose::Prose;
pub use read::MAX_LESSON_BYTES;
pub use settings::{PANELS, SPEEDS, Settings};

#[derive(Default)]
pub struct Lesson {
    pub title: String,
    pub settings: Settings,
    pub introduction: Vec<Prose>,
    pub setup: Vec<Snippet>,
    /// Never empty.
    pub steps: Vec<Step>,
}

#[derive(Default)]
pub struct Step {
    pub title: String,
    pub parts: Vec<Part>,
    pub goals: Vec<Goal>,
    pub hints: Vec<Vec<Prose>>,
    pub solution: Vec<Snippet>,
}

pub enum Part {
    Prose(Prose),
    Snippet(Snippet),
    Question(Question),
}

/// A script to run, or a manifest to apply.
pub struct Snippet {
    /// The manifest's name.
    pub file: Option<String>,
    pub text: String,
    pub may_fail: bool,
    pub line: usize,
}

pub struct Question {
    pub prompt: Prose,
    pub choices: Vec<Vec<Prose>>,
    pub answer: usize,
    pub explanation: Vec<Prose>,
}

pub struct Goal {
    pub label: String,
    /// Only reads, and exits 0 once the goal is met.
    pub script: String,
    pub line: usize,
}

impl Lesson {
    pub fn is_challenge(&self) -> bool {
        self.settings.par.is_some()
    }

    /// All but the words, which is what a translation shares with its original.
    pub fn code(&self) -> Vec<String> {
        let snippet = |snippet: &Snippet| [snippet.command(), snippet.text.clone()].concat();
        let steps = self.steps.iter().flat_map(|step| {
            let question = step.question().map_or((0, 0), |question| (question.choices.len(), question.answer));
            let shape = format!("{} choices, answer {}, {} hints", question.0, question.1, step.hints.len());
            step.snippets().map(snippet).chain(step.goals.iter().map(|goal| goal.script.clone())).chain([shape])
        });
        self.setup.iter().map(snippet).chain(steps).collect()
    }
}

impl Step {
    pub fn question(&self) -> Option<&Question> {
        self.parts.iter().find_map(|part| if let Part::Question(question) = part { Some(question) } else { None })
    }

    /// Those that are shown and then the solution's: run in this order, they finish the step.
    pub fn snippets(&self) -> impl Iterator<Item = &Snippet> {
        let shown = self.parts.iter().filter_map(|part| if let Part::Snippet(it) = part { Some(it) } else { None });
        shown.chain(&self.solution)
    }
}

impl Snippet {
    /// What runs, once a manifest's file is written.
    pub fn command(&self) -> String {
        self.file.as_ref().map_or_else(|| self.text.trim_end().to_owned(), |file| ["kubectl apply -f ", file].concat())
    }
}
