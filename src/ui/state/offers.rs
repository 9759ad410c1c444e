//! Help with commands copied from a tutorial, which name things that are not here.

use rollout_lab::api::{Kind, Selector, kinds};
use rollout_lab::session::Session;
use rollout_lab::words::say_with;

use super::terminal::{Terminal, Voice};

/// If the draft holds a placeholder such as `<POD_NAME>`, offers the live names for it in place of running it.
pub fn for_placeholder(terminal: &mut Terminal, session: &Session) -> bool {
    let line = terminal.draft.clone();
    let Some((before, placeholder, after)) = placeholder_in(&line) else { return false };
    let words = placeholder.to_ascii_lowercase().replace("name", " ").replace(" space", "namespace");
    let named = words.split([' ', '-', '_']).find_map(Kind::named);
    let listed = |kind| session.cluster().names(kind, Some(session.namespace()), &Selector::default());
    let names: Vec<String> = match named {
        Some(kind) => listed(kind).into_iter().map(|(_, name)| name).collect(),
        None => session.complete(before),
    };
    let advice = match names.is_empty() {
        true => say_with(
            "<{}> is a placeholder, and there are no {} here to put in its place.",
            &[&placeholder, &named.unwrap_or(kinds::POD).plural],
        ),
        false => say_with("<{}> is a placeholder. Pick a name for it:", &[&placeholder]),
    };
    terminal.print(Voice::Note, &(advice + "\n"));
    terminal.offer(&names, &|name| [before, name, after].concat());
    true
}

/// To a shell `<name>` is two redirections, which nobody means. Quotes and here-documents are left alone.
fn placeholder_in(line: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = line.split_once('<')?;
    let (name, after) = rest.split_once('>')?;
    let is_quoted = ['"', '\''].into_iter().any(|quote| before.matches(quote).count() % 2 == 1);
    let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_ ".contains(&byte));
    let is_command = line.contains("kubectl ") || line.starts_with("k ") || line.starts_with("lab ");
    let is_placeholder = is_command && is_name && !is_quoted && !name.is_empty() && name.trim() == name;
    is_placeholder.then_some((before, name, after))
}

/// If this error is about the file after `-f`, offers the same command with the open tab.
pub fn for_missing_file(terminal: &mut Terminal, error: &str, open_tab: &str) {
    let line = terminal.last_line.clone();
    let mut paths = line.split(" -f ").skip(1).filter_map(|rest| rest.split_ascii_whitespace().next());
    let is_missing = |path: &&str| error.contains(*path) && (path.contains("://") || error.contains("does not exist"));
    if let Some(path) = paths.find(is_missing) {
        let with_tab = line.replace(&[" -f ", path].concat(), &[" -f ", open_tab].concat());
        terminal.offer(&[say_with("Use the open tab, {}", &[&open_tab])], &|_| with_tab.clone());
    }
}
