//! What Tab offers in the terminal.

use crate::commands::job::{Job, Surroundings};
use crate::commands::{kubectl, lab};
use crate::manifest::order;
use crate::shell::Files;

/// Whole words that could replace the line's last word.
pub fn complete(line: &str, namespace: &str, surroundings: &Surroundings) -> Vec<String> {
    let cluster = &surroundings.cluster;
    let command = line.rsplit(['|', ';', '&', '(', '`', '\n']).next().unwrap_or_default();
    let mut words: Vec<String> = command.split_ascii_whitespace().map(str::to_owned).collect();
    if words.is_empty() || command.ends_with(' ') {
        words.push(String::new());
    }
    while words.len() > 1 && matches!(words[0].as_str(), "do" | "then" | "else" | "if" | "while" | "until" | "watch") {
        words.remove(0);
    }
    let last = &words[words.len() - 1];
    let mut choices = match words.as_slice() {
        [_] => Job::commands().map(str::to_owned).collect(),
        [.., before, _] if matches!(before.as_str(), "-f" | "--filename" | "--patch-file" | ">" | "<") => {
            file_names(last, surroundings)
        }
        [program, rest @ ..] if program == "kubectl" || program == "k" => {
            return kubectl::complete(cluster, namespace, rest);
        }
        [program, rest @ ..] if program == "lab" => lab::complete(cluster, namespace, rest),
        _ => file_names(last, surroundings),
    };
    choices.retain(|choice| choice.starts_with(last.as_str()));
    order::sort(&mut choices, &|left, right| left.cmp(right));
    choices
}

fn file_names(start: &str, surroundings: &Surroundings) -> Vec<String> {
    let folder = &start[..start.rfind('/').map_or(0, |slash| slash + 1)];
    surroundings.files.list(folder).unwrap_or_default().iter().map(|name| [folder, name].concat()).collect()
}
