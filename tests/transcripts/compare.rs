//! Compares two runs, leaving out what differs between two runs of real Kubernetes.

use std::sync::LazyLock;

use fancy_regex::Regex;
use similar::TextDiff;

use crate::format::Step;

const MASKS: [(&str, &str); 10] = [
    (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "<uid>"),
    (r"\b[0-9a-f]{64}\b", "<digest>"),
    (r"\d{4}-\d\d-\d\dT[\d:.]+Z|\w{3}, \d\d \w{3} \d{4} [\d:]{8} \+0000", "<time>"),
    (r"\b10\.\d+\.\d+\.\d+\b", "<ip>"),
    (r#"(?<=[-=\s"])(?!\d{6,7}\b)[4-9bcdf]{6,10}\b"#, "<hash>"),
    (r"-[bcdfghjklmnpqrstvwxz2456789]{5}\b", "-<id>"),
    (r"(resourceVersion\W+)\d+", "${1}<n>"),
    (r"(?<=[:\s])3[0-2]\d{3}(?=/TCP)", "<port>"),
    (r"(?:^|(?<=[\s(]))(\d+m\d+s|\d+s|\dm|\d+m(?= ago| +v1\.)|\d\dm(?= *$))(?=[\s)]|$)", "<age>"),
    (r"(?<=\S)\s+", " "),
];

static COMPILED: LazyLock<[(Regex, &str); 10]> =
    LazyLock::new(|| MASKS.map(|(pattern, mask)| (Regex::new(pattern).unwrap(), mask)));

fn masked(line: &str) -> String {
    COMPILED.iter().fold(line.to_owned(), |line, (regex, mask)| regex.replace_all(&line, *mask).trim_end().into())
}

fn comparable(step: &Step) -> String {
    let printed: Vec<&String> = step.output.iter().filter(|line| !line.trim().is_empty()).collect();
    // How many progress lines `rollout status` sees is a race; the one it gives up on is not.
    let is_kept = |index: &usize| {
        !printed[*index].starts_with("Waiting for ")
            || printed.get(index + 1).is_some_and(|next| next.starts_with("error:"))
    };
    let mut lines: Vec<String> = (0..printed.len()).filter(is_kept).map(|index| masked(printed[index])).collect();
    // Rows sort by generated names, so their order carries no meaning.
    let is_generated = |line: &String| ["<hash>", "<id>", "<uid>"].iter().any(|mask| line.contains(mask));
    lines.split_mut(|line| !is_generated(line)).for_each(<[String]>::sort);
    lines.push(step.status.map_or("? never ended\n".into(), |status| format!("? {status}\n")));
    lines.join("\n")
}

/// A diff for each command whose two answers differ.
pub fn differences(expected: &[Step], actual: &[Step]) -> Vec<String> {
    let difference = |(expected, actual): (&Step, &Step)| {
        let (old, new) = (comparable(expected), comparable(actual));
        let command = expected.command.lines().next().unwrap_or_default();
        (old != new)
            .then(|| format!("$ {command}\n{}", TextDiff::from_lines(&old, &new).unified_diff().context_radius(1)))
    };
    expected.iter().zip(actual).filter_map(difference).collect()
}
