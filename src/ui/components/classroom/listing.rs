//! A snippet's text. In a long manifest the lines with a comment are the point, so the rest folds away.

use rollout_lab::lesson::Snippet;
use rollout_lab::words::say_count;

use super::prose::with_whole_flags;
use crate::markup::{Tag, div, tag};

const MOST_UNFOLDED: usize = 14;
/// Lines kept above a remarked one, to show where it is.
const CONTEXT: usize = 2;

pub fn listing(snippet: &Snippet) -> Tag {
    let lines: Vec<&str> = snippet.text.trim_end().lines().collect();
    let is_remarked = |line: &&str| snippet.file.is_some() && line.trim_start().contains(" # ");
    let folds = lines.len() > MOST_UNFOLDED && lines.iter().any(is_remarked);
    let is_kept = |index: usize| !folds || lines[index..].iter().take(CONTEXT + 1).any(is_remarked);
    let marked: Vec<(bool, &str)> = lines.iter().enumerate().map(|(index, line)| (is_kept(index), *line)).collect();
    let mut runs = marked.chunk_by(|left, right| left.0 == right.0).map(|run| {
        let mut own = run
            .iter()
            .map(|(_, line)| with_whole_flags(div(if is_remarked(line) { "listed remarked" } else { "listed" }), line));
        if run[0].0 || run.len() <= CONTEXT {
            return div("").children(&mut own);
        }
        let summary = tag("summary", "").text(&say_count(run.len() as u64, "{} line", "{} lines"));
        tag("details", "").child(summary).children(&mut own)
    });
    div("listing").attr("translate", "no").children(&mut runs)
}
