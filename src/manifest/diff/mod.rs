//! The difference between two texts, as `diff -u` shows it.

mod longest_runs;

use similar::DiffOp;
use similar::algorithms::{Capture, Compact, Replace, myers};

const CONTEXT_LINES: usize = 3;
/// The search takes quadratic time, so a longer stretch from first change to last is shown as replaced whole.
const MAX_SEARCHED_LINES: usize = 4000;

/// The hunks, without the file names above them. Empty if the texts are the same.
pub fn unified(old: &str, new: &str) -> String {
    hunks(old, new, changes)
}

/// As `unified`, with lines paired as the API server pairs them: the longest common run first, as in Python's difflib.
pub fn by_longest_runs(old: &str, new: &str) -> String {
    hunks(old, new, |old, new| {
        if old.len() + new.len() > MAX_SEARCHED_LINES { changes(old, new) } else { longest_runs::changes(old, new) }
    })
}

fn hunks(old: &str, new: &str, changes: fn(&[&str], &[&str]) -> Vec<DiffOp>) -> String {
    let (old, new): (Vec<&str>, Vec<&str>) =
        (old.split_terminator('\n').collect(), new.split_terminator('\n').collect());
    let mut out = String::new();
    for hunk in similar::group_diff_ops(changes(&old, &new), CONTEXT_LINES) {
        let span = |range: &dyn Fn(&DiffOp) -> std::ops::Range<usize>| match (
            range(&hunk[0]).start,
            hunk.iter().map(|change| range(change).len()).sum(),
        ) {
            (start, 0) => format!("{start},0"),
            (start, 1) => format!("{}", start + 1),
            (start, length) => format!("{},{length}", start + 1),
        };
        out += &format!("@@ -{} +{} @@\n", span(&DiffOp::old_range), span(&DiffOp::new_range));
        for change in &hunk {
            let sides = [("-", &old[change.old_range()]), ("+", &new[change.new_range()])];
            let same = [(" ", sides[0].1)];
            for (sign, lines) in if matches!(change, DiffOp::Equal { .. }) { &same[..] } else { &sides[..] } {
                out.extend(lines.iter().flat_map(|line| [sign, *line, "\n"]));
            }
        }
    }
    out
}

/// The lines of each text that the other lacks, numbered from 1.
pub fn differing_lines<'a>(old: &'a str, new: &'a str) -> [Vec<(usize, &'a str)>; 2] {
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let mut own = [Vec::new(), Vec::new()];
    for change in changes(&old, &new).iter().filter(|change| !matches!(change, DiffOp::Equal { .. })) {
        own[0].extend(change.old_range().map(|index| (index + 1, old[index])));
        own[1].extend(change.new_range().map(|index| (index + 1, new[index])));
    }
    own
}

fn changes(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let head = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| old == new).count();
    let (old_len, new_len) = (old.len() - head - tail, new.len() - head - tail);
    if old_len + new_len > MAX_SEARCHED_LINES {
        return vec![
            DiffOp::Equal { old_index: 0, new_index: 0, len: head },
            DiffOp::Replace { old_index: head, old_len, new_index: head, new_len },
            DiffOp::Equal { old_index: head + old_len, new_index: head + new_len, len: tail },
        ];
    }
    let mut changes = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut changes, old, 0..old.len(), new, 0..new.len());
    changes.into_inner().into_inner().into_ops()
}

#[cfg(test)]
mod tests {
    use super::unified;

    #[test]
    fn shows_changes_with_their_context() {
        assert_eq!(unified("a\n", "a\n"), "");
        assert_eq!(unified("", "a\nb\n"), "@@ -0,0 +1,2 @@\n+a\n+b\n");
        assert_eq!(unified("a\nb\nc\nd\ne\nf\n", "a\nb\nc\nd\nE\nf\n"), "@@ -2,5 +2,5 @@\n b\n c\n d\n-e\n+E\n f\n");
    }

    #[test]
    fn a_long_rewrite_is_one_replacement() {
        let text = |line: &str| format!("first\n{}last\n", line.repeat(100_000));
        let hunks = unified(&text("a\n"), &text("b\n"));
        assert!(hunks.starts_with("@@ -1,100002 +1,100002 @@\n first\n-a\n") && hunks.ends_with("+b\n last\n"));
    }
}
