//! What `kubectl diff` printed, made quick to read. The terminal has it whole.

use rollout_lab::words::say;

use crate::markup::{Tag, div, span, tag};

pub fn diff_view(diff: &str) -> Tag {
    let mut view = div("diff scrolls").attr("tabindex", "0");
    if diff.is_empty() {
        return view.child(span("", say("The cluster already matches this file.")));
    }
    let lines: Vec<&str> = diff.lines().filter(|line| !line.starts_with("+++ ") && !line.starts_with("--- ")).collect();
    let is_change = |line: &&str| line.starts_with(['+', '-']) && !line[1..].starts_with("  generation:");
    for part in lines.chunk_by(|_, next| !next.starts_with("@@") && !next.starts_with("diff ")) {
        if !part[0].starts_with("@@") || part.iter().any(is_change) {
            view = view.children(&mut part.iter().map(|line| line_view(line)));
        }
    }
    view
}

fn line_view(line: &str) -> Tag {
    match line.as_bytes().first() {
        Some(b'+') => tag("ins", "").text(line),
        Some(b'-') => tag("del", "").text(line),
        Some(b'@') => tag("hr", ""),
        Some(b' ') => span("context", line),
        _ if line.starts_with("diff ") => tag("b", "").text(line.rsplit('/').next().unwrap_or(line)),
        _ => span("", line),
    }
}
