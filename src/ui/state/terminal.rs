//! One pane of the terminal: what it has printed, what is typed, and what runs in it.

use rollout_lab::words::say;
use std::rc::Rc;

use rollout_lab::session::{JobId, Printed, Session};
use web_sys::HtmlTextAreaElement;
use yew::NodeRef;

/// Output joins the block before it up to this size, so that a new line redraws little.
const BLOCK_BYTES: usize = 2048;
const SCROLLBACK_BYTES: usize = 256 * 1024;
const SCROLLBACK_BLOCKS: usize = 400;
const MAX_OFFERS: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Voice {
    Command,
    Output,
    Error,
    /// The page's own remark, which a real terminal would not print.
    Note,
}

#[derive(Clone)]
pub struct Block {
    pub id: u32,
    pub voice: Voice,
    pub text: Rc<str>,
}

/// A command line that one click puts at the prompt.
#[derive(Clone)]
pub struct Offer {
    pub label: String,
    pub line: String,
}

#[derive(Clone, Default)]
pub struct Terminal {
    pub id: u32,
    pub blocks: Vec<Block>,
    pub draft: String,
    /// Where the draft is typed.
    pub field: NodeRef,
    pub offers: Vec<Offer>,
    pub last_line: String,
    /// The typed command that holds the prompt.
    pub job: Option<JobId>,
    pub wants_input: bool,
    /// Commands that buttons started, which leave the prompt free.
    pub button_jobs: Vec<JobId>,
    /// Entered while a command was running.
    pub queue: Vec<String>,
    /// How many lines back in the history the draft is, and the line that was being typed before.
    recalled: (usize, String),
}

impl Terminal {
    pub fn new(id: u32) -> Self {
        Self { id, ..Self::default() }
    }

    pub fn owns(&self, job: JobId) -> bool {
        self.job == Some(job) || self.button_jobs.contains(&job)
    }

    pub fn print(&mut self, voice: Voice, text: &str) {
        let id = self.blocks.last().map_or(0, |block| block.id + 1);
        let is_open = |block: &Block| block.text.len() < BLOCK_BYTES || !block.text.ends_with('\n');
        match self.blocks.last_mut() {
            Some(last) if last.voice == voice && voice != Voice::Command && is_open(last) => {
                last.text = tail(&[&last.text, text].concat());
            }
            _ => self.blocks.push(Block { id, voice, text: tail(text) }),
        }
        let mut bytes: usize = self.blocks.iter().map(|block| block.text.len()).sum();
        while self.blocks.len() > SCROLLBACK_BLOCKS || (bytes > SCROLLBACK_BYTES && self.blocks.len() > 1) {
            bytes -= self.blocks.remove(0).text.len();
        }
    }

    pub fn receive(&mut self, job: JobId, printed: &Printed) {
        match printed {
            Printed::Replayed(_, script) => self.print(Voice::Command, script),
            Printed::Out(text) => self.print(Voice::Output, text),
            Printed::Err(text) => self.print(Voice::Error, text),
            Printed::Exit(_) => {
                self.job = self.job.filter(|own| *own != job);
                self.button_jobs.retain(|own| *own != job);
            }
        }
    }

    /// A busy Yew draws only after the keys that are already waiting, which would be added to the old line.
    pub fn show_draft_now(&self) {
        if let Some(field) = self.field.cast::<HtmlTextAreaElement>().filter(|field| field.value() != self.draft) {
            field.set_value(&self.draft);
        }
    }

    pub fn set_draft(&mut self, draft: String) {
        self.draft = draft;
        self.offers.clear();
        self.recalled.0 = 0;
    }

    pub fn recall(&mut self, history: &[String], is_older: bool) {
        let (back, typed) = &mut self.recalled;
        if *back == 0 {
            typed.clone_from(&self.draft);
        }
        *back = if is_older { *back + 1 } else { back.saturating_sub(1) }.min(history.len());
        self.draft.clone_from(history.get(history.len() - *back).unwrap_or(typed));
    }

    /// Extends the last word as far as all its completions agree, and offers them if there are several.
    pub fn complete(&mut self, session: &Session) {
        let words = session.complete(&self.draft);
        let Some(first) = words.first() else { return };
        let start = self.draft.trim_end_matches(|letter: char| !letter.is_ascii_whitespace()).to_owned();
        let finished = |word: &str| [start.as_str(), word, if word.ends_with(['/', '=']) { "" } else { " " }].concat();
        if words.len() == 1 {
            return self.set_draft(finished(first));
        }
        let mut common = first.clone();
        while !words.iter().all(|word| word.starts_with(&common)) {
            common.pop();
        }
        self.set_draft([start.as_str(), &common].concat());
        self.offer(&words, &finished);
    }

    pub fn offer(&mut self, words: &[String], line_with: &dyn Fn(&str) -> String) {
        self.offers.clear();
        for word in words.iter().take(MAX_OFFERS) {
            self.offers.push(Offer { label: word.clone(), line: line_with(word) });
        }
    }

    /// Ctrl+C: stops what holds the prompt, else what the buttons started.
    pub fn interrupt(&mut self, session: &mut Session) {
        match self.job {
            Some(job) => session.interrupt(job),
            None => self.button_jobs.iter().for_each(|job| session.interrupt(*job)),
        }
        let voice = if self.job.is_some() { Voice::Output } else { Voice::Command };
        self.print(voice, &[&self.draft, "^C\n"].concat());
        self.queue.clear();
        self.set_draft(String::new());
    }
}

fn tail(text: &str) -> Rc<str> {
    let start = (text.len().saturating_sub(SCROLLBACK_BYTES)..text.len()).find(|index| text.is_char_boundary(*index));
    match start {
        Some(start @ 1..) => [say("[earlier output is not shown]"), "\n", &text[start..]].concat().into(),
        _ => text.into(),
    }
}
