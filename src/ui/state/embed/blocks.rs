//! Turns a page's code blocks into files to write and commands to run.

use std::rc::Rc;

use rollout_lab::shell::{Lack, lack_of};

use crate::state::quoted;

/// Finding where a command ends parses it again with each line. Past this many bytes of that, the rest runs as one.
const MAX_PARSED_BYTES: usize = 2 << 20;

pub struct Block {
    /// Scripts have none.
    pub file: Option<Rc<str>>,
    pub text: Rc<str>,
    pub is_setup: bool,
    is_manifest: bool,
}

#[derive(Clone)]
pub enum Step {
    Write(Rc<str>, Rc<str>),
    Run(String),
}

impl Block {
    /// Reads a kind, a file's name, a text and `setup` in turn, for each block of static/embed/blocks.ts.
    pub fn list(fields: &[String]) -> Vec<Block> {
        let mut unnamed = 0;
        let mut read = |[kind, name, text, role]: &[String; 4]| {
            let name = Some(name.as_str()).filter(|name| !name.is_empty()).or_else(|| name_in_comment(text));
            let file = (kind != "script").then(|| match name {
                Some(name) => name.into(),
                None if role == "setup" => "setup.yaml".into(),
                None => {
                    unnamed += 1;
                    if unnamed == 1 { "manifest.yaml".into() } else { format!("manifest-{unnamed}.yaml").into() }
                }
            });
            Block { file, text: text.as_str().into(), is_setup: role == "setup", is_manifest: kind == "manifest" }
        };
        fields.as_chunks().0.iter().map(&mut read).collect()
    }
}

/// Tutorials often begin a manifest with `# web.yaml`.
fn name_in_comment(text: &str) -> Option<&str> {
    let name = text.trim_start().lines().next()?.strip_prefix('#')?.trim();
    ((name.ends_with(".yaml") || name.ends_with(".yml")) && !name.contains(' ')).then_some(name)
}

/// Those of the set-up, or the others. A manifest is applied in its turn, unless a script names its file.
pub fn steps(all: &[Block], of_setup: bool) -> Vec<Step> {
    let mut steps = Vec::new();
    for block in all.iter().filter(|block| block.is_setup == of_setup) {
        let Some(file) = &block.file else {
            steps.extend(commands(&block.text).into_iter().map(Step::Run));
            continue;
        };
        steps.push(Step::Write(file.clone(), block.text.clone()));
        let names_it = |script: &Block| {
            let mut words = script.text.split(|letter: char| letter.is_whitespace() || "='\";<".contains(letter));
            script.file.is_none() && words.any(|word| word.trim_start_matches("./") == &**file)
        };
        if block.is_manifest && !all.iter().any(names_it) {
            steps.push(Step::Run(["kubectl apply -f ", &quoted(file)].concat()));
        }
    }
    steps
}

/// Each command by itself, as someone would type them. Where the first has a prompt, lines without one are output.
fn commands(script: &str) -> Vec<String> {
    let is_remark = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let has_prompts = script.lines().find(|line| !is_remark(line)).is_some_and(|line| line.starts_with("$ "));
    let (mut commands, mut open, mut parsed) = (Vec::new(), String::new(), 0);
    let mut lack = None;
    for line in script.lines() {
        if !open.is_empty() {
            open.push('\n');
            open += line.strip_prefix("> ").filter(|_| has_prompts).unwrap_or(line);
        } else if let Some(line) = if has_prompts { line.strip_prefix("$ ") } else { Some(line) } {
            open += if is_remark(line) { "" } else { line };
        }
        let is_in_document = matches!(&lack, Some(Lack::Delimiter(end)) if !line.trim_end().ends_with(end.as_str()));
        if !open.is_empty() && !is_in_document && parsed < MAX_PARSED_BYTES {
            (lack, parsed) = (lack_of(&open), parsed + open.len());
            commands.extend(lack.is_none().then(|| std::mem::take(&mut open)));
        }
    }
    commands.extend((!open.is_empty()).then_some(open));
    commands
}
