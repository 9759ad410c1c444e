//! Gives each block of a Markdown file its part in the lesson.

use pulldown_cmark::{BlockQuoteKind, HeadingLevel, Tag};

use super::prose::{Block, blocks, fence};
use super::{Goal, Lesson, Part, Prose, Question, Settings, Snippet, Step};
use crate::words::{say, say_with};

pub const MAX_LESSON_BYTES: usize = 256 << 10;
const MAX_STEPS: usize = 30;
/// Each is checked every second.
const MAX_GOALS: usize = 10;
const HIDDEN_ROLES: [&str; 3] = ["setup", "goal", "solution"];

impl Lesson {
    pub fn read(markdown: &str) -> Result<Lesson, String> {
        if markdown.len() > MAX_LESSON_BYTES {
            return Err(say_with("a lesson may hold at most {} KiB", &[&(MAX_LESSON_BYTES >> 10)]));
        }
        let markdown = markdown.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let mut lesson = Lesson::default();
        for block in blocks(&markdown)? {
            let line = block.line;
            lesson.add(block).map_err(|cause| say_with("line {}: {}", &[&line, &cause]))?;
        }
        let flaw = match &lesson.steps[..] {
            _ if lesson.title.is_empty() => say("a lesson begins with its title, as in \"# Rolling back\""),
            [] => say("a lesson needs a step, which begins with a heading such as \"## Ship v2\""),
            [step] if lesson.is_challenge() && step.goals.is_empty() => say("a challenge needs a goal"),
            [_, _, ..] if lesson.is_challenge() => say("a challenge, which is a lesson with a par, has only one step"),
            _ => return Ok(lesson),
        };
        Err(flaw.into())
    }

    fn add(&mut self, block: Block) -> Result<(), String> {
        let mut roles = block.inner_fences.iter().filter_map(|info| info.split_ascii_whitespace().nth(1));
        if let Some(role) = roles.find(|role| HIDDEN_ROLES.contains(role)) {
            return Err(say_with("a {} block cannot be inside a list or a quote", &[&role]));
        }
        match block.tag {
            Tag::MetadataBlock(_) if self.title.is_empty() => {
                self.settings = Settings::read(&Prose::plain(&block.children))?
            }
            Tag::Heading { level: HeadingLevel::H1, .. } if self.title.is_empty() => {
                self.title = Prose::plain(&block.children)
            }
            Tag::Heading { level: HeadingLevel::H2, .. } if self.steps.len() == MAX_STEPS => {
                return Err(say_with("a lesson has at most {} steps", &[&MAX_STEPS]));
            }
            Tag::Heading { level: HeadingLevel::H2, .. } => {
                self.steps.push(Step { title: Prose::plain(&block.children), ..Step::default() })
            }
            Tag::CodeBlock(_) => self.add_code(block)?,
            Tag::List(_) if !block.ticks.is_empty() => self.step(say("a question"))?.add_question(block)?,
            Tag::BlockQuote(Some(BlockQuoteKind::Tip)) => self.step(say("a hint"))?.hints.push(block.children),
            _ => self.add_prose(block),
        }
        Ok(())
    }

    fn step(&mut self, part: &str) -> Result<&mut Step, String> {
        self.steps
            .last_mut()
            .ok_or_else(|| say_with("{} belongs in a step, after a heading such as \"## Ship v2\"", &[&part]))
    }

    fn add_prose(&mut self, Block { tag, children, .. }: Block) {
        let Some(step) = self.steps.last_mut() else { return self.introduction.push(Prose::of(&tag, children)) };
        match (step.parts.last_mut(), &tag) {
            (Some(Part::Question(question)), Tag::BlockQuote(_)) if question.explanation.is_empty() => {
                question.explanation = children
            }
            _ => step.parts.push(Part::Prose(Prose::of(&tag, children))),
        }
    }

    fn add_code(&mut self, block: Block) -> Result<(), String> {
        let info = fence(&block.tag).unwrap_or_default().to_owned();
        let mut words: Vec<&str> = info.split_ascii_whitespace().collect();
        let is_script = match words[..] {
            ["sh" | "bash" | "shell", ..] => true,
            ["yaml" | "yml", _, ..] => false,
            [language, role, ..] if HIDDEN_ROLES.contains(&role) => {
                return Err(say_with("a {} block is sh or yaml, not {}", &[&role, &language]));
            }
            _ => {
                self.add_prose(block);
                return Ok(());
            }
        };
        let (text, line) = (Prose::plain(&block.children), block.line);
        let role = words.get(1).is_some_and(|word| HIDDEN_ROLES.contains(word)).then(|| words.remove(1));
        if role == Some("goal") {
            let goals = &mut self.step(say("a goal"))?.goals;
            if !is_script || words.len() == 1 {
                return Err(say("a goal is a script with a label, as in ```sh goal Four pods are ready").into());
            } else if goals.len() == MAX_GOALS {
                return Err(say_with("a step has at most {} goals", &[&MAX_GOALS]));
            }
            goals.push(Goal { label: words[1..].join(" "), script: text, line });
            return Ok(());
        }
        let may_fail = words.pop_if(|word| *word == "fails").is_some();
        let file = match words[1..] {
            [] if is_script => None,
            [name] if !is_script && is_file_name(name) => Some(name.to_owned()),
            _ if is_script => {
                return Err(say_with("sh takes setup, goal, solution or fails, not \"{}\"", &[&words[1]]));
            }
            _ => {
                return Err(
                    say("yaml takes a file name of letters, digits, dots and dashes, as in ```yaml web.yaml").into()
                );
            }
        };
        let snippet = Snippet { file, text, may_fail, line };
        match role {
            Some("setup") if self.steps.is_empty() => self.setup.push(snippet),
            Some("setup") => return Err(say("a setup block comes before the first step").into()),
            Some(_) => self.step(say("a solution"))?.solution.push(snippet),
            None => self.step(say("a block that runs"))?.parts.push(Part::Snippet(snippet)),
        }
        Ok(())
    }
}

impl Step {
    fn add_question(&mut self, list: Block) -> Result<(), String> {
        if self.question().is_some() {
            return Err(say("a step has at most one question").into());
        }
        let Some(Part::Prose(prompt)) = self.parts.pop() else {
            return Err(say("a list of choices needs its question, as a paragraph before it").into());
        };
        let ticked: Vec<usize> = (0..list.ticks.len()).filter(|&index| list.ticks[index]).collect();
        let ([answer], true) = (&ticked[..], list.ticks.len() == list.children.len()) else {
            return Err(say("each choice begins with [ ], but for the one that is right, which begins with [x]").into());
        };
        let choices = list.children.into_iter().map(Prose::into_children).collect();
        self.parts.push(Part::Question(Question { prompt, choices, answer: *answer, explanation: Vec::new() }));
        Ok(())
    }
}

/// Such a name needs no quotes in a command.
fn is_file_name(name: &str) -> bool {
    name.starts_with(|letter: char| letter.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}
