//! The examples in README.md and docs/ work, and print what they show. A comment `<!-- given: SCRIPT -->` prepares the
//! cluster for the examples after it in its page. The browser tests run those in HTML and JavaScript.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use rollout_lab::lesson;
use rollout_lab::session::{Saved, Session};

/// Each code block with its language, and each block of HTML as `comment`.
fn blocks(markdown: &str) -> Vec<(String, String)> {
    let (mut blocks, mut open) = (Vec::new(), None);
    for event in Parser::new(markdown) {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), _) => {
                open = Some((language.to_string(), String::new()));
            }
            (Event::Start(Tag::CodeBlock(_)), _) => open = Some(Default::default()),
            (Event::Start(Tag::HtmlBlock), _) => open = Some(("comment".into(), String::new())),
            (Event::Text(text) | Event::Html(text), Some(block)) => block.1 += &text,
            (Event::End(TagEnd::CodeBlock | TagEnd::HtmlBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

fn run(session: &mut Session, script: &str) -> String {
    let outcome = session.run(&format!("set -e\n{script}"));
    assert_eq!(outcome.status, 0, "{script}\n{}", outcome.output);
    outcome.output
}

/// Tells what sort of example it was, if it was one.
fn try_block(session: &mut Session, language: &str, text: &str) -> Option<&'static str> {
    if language == "comment" {
        run(session, text.strip_prefix("<!-- given:")?.trim_end().strip_suffix("-->")?);
        None
    } else if language == "yaml" && text.contains("apiVersion:") {
        session.write_file("example.yaml", text);
        run(session, "kubectl apply -f example.yaml");
        Some("manifest")
    } else if language == "markdown" && text.contains("\n## ") {
        lesson::check(text, 1).unwrap();
        Some("lesson")
    } else if let Some(steps) = text.strip_prefix("$ ") {
        for step in steps.split("\n$ ") {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            assert_eq!(run(session, command).trim_end(), shown.trim_end());
        }
        Some("commands and their output")
    } else if text.starts_with("kubectl ") || text.starts_with("lab ") {
        run(session, text);
        Some("commands")
    } else if let Some((call, script)) = text.split_once(" - <<'EOF'\n") {
        let seed = call.split_once("--seed ").map_or(1, |(_, seed)| seed.parse().unwrap());
        run(&mut Session::new(seed), script.split_once("EOF\n").unwrap().0);
        Some("script")
    } else if text.starts_with("{\"version\"") {
        Saved::from_text(text.replace("[...]", "[]").as_bytes()).map(drop).unwrap();
        Some("stored session")
    } else {
        None
    }
}

#[test]
fn examples_work() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut sorts = BTreeSet::new();
    for page in pages.chain([root.join("README.md")]).filter(|page| page.extension().is_some_and(|end| end == "md")) {
        println!("{}", page.display());
        let mut session = Session::new(1);
        for (language, text) in blocks(&fs::read_to_string(page).unwrap()) {
            sorts.extend(try_block(&mut session, &language, &text));
        }
    }
    assert_eq!(sorts.len(), 6, "found only {sorts:?}");
}
