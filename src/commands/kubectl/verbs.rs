//! The table of verbs, and finding the one that a command line names.

use std::cell::LazyCell;

use super::call::Call;
use super::failure::{Failure, Outcome, not_simulated};
use super::flags;
use crate::manifest::text::{edit_distance, quote};

pub struct Verb {
    /// The words after `kubectl`. The last may have aliases: `create configmap|cm`.
    pub name: &'static str,
    /// The arguments, for help. Holds `-- ` if the verb takes a command.
    pub usage: &'static str,
    pub summary: &'static str,
    /// In the notation that `flags.rs` describes.
    pub flags: &'static str,
    pub run: fn(&mut Call) -> Outcome,
}

#[rustfmt::skip]
const TABLE: &[&[Verb]] = &[
    super::get::VERBS,
    super::describe::VERBS,
    super::events::VERBS,
    super::logs::VERBS,
    super::exec::VERBS,
    super::cp::VERBS,
    super::port_forward::VERBS,
    super::wait::VERBS,
    super::rollout::VERBS,
    super::apply::VERBS,
    super::kustomize::VERBS,
    super::diff::VERBS,
    super::create::VERBS,
    super::replace::VERBS,
    super::patch::VERBS,
    super::edit::VERBS,
    super::run::VERBS,
    super::expose::VERBS,
    super::scale::VERBS,
    super::set::VERBS,
    super::label::VERBS,
    super::delete::VERBS,
    super::autoscale::VERBS,
    super::top::VERBS,
    super::drain::VERBS,
    super::taint::VERBS,
    super::config::VERBS,
    super::explain::VERBS,
    super::info::VERBS,
    super::help::VERBS,
];

/// The real kubectl's verbs, in its own order. Those that the table lacks are refused as not simulated.
const REAL: &str = "create,expose,run,set,explain,get,edit,delete,rollout,scale,autoscale,certificate,cluster-info,top,\
    cordon,uncordon,drain,taint,describe,logs,attach,exec,port-forward,proxy,cp,auth,debug,events,diff,apply,patch,\
    replace,wait,kustomize,label,annotate,completion,alpha,config,plugin,version,api-versions,api-resources,options,\
    apply edit-last-applied,auth reconcile,auth whoami,cluster-info dump,set subject,\
    config delete-cluster,config delete-context,config delete-user,config get-clusters,config get-users,\
    config rename-context,config set,config set-cluster,config set-credentials,config unset,create token,create secret tls";

pub fn all() -> impl Iterator<Item = &'static Verb> {
    TABLE.iter().copied().flatten()
}

/// Where the leading words of a command line lead.
pub struct Route {
    /// The verb or group of verbs, without aliases: `set`, `set image`. Empty for `kubectl` itself.
    pub path: String,
    pub verb: Option<&'static Verb>,
    /// The command line without the words of the path.
    pub rest: Vec<String>,
}

impl Verb {
    /// The name without aliases.
    pub fn path(&self) -> String {
        self.name.split(' ').map(first_alias).collect::<Vec<_>>().join(" ")
    }
}

fn first_alias(aliases: &str) -> &str {
    aliases.split('|').next().unwrap_or_default()
}

/// The word of a verb's name that follows `path`, with its aliases.
fn next_word<'a>(name: &'a str, path: &str) -> Option<&'a str> {
    // This runs for every verb in every call, and most fail at their first letter.
    path.bytes().next().is_none_or(|first| name.as_bytes()[0] == first).then_some(())?;
    let mut words = name.split(' ');
    let is_inside = path.split_terminator(' ').all(|step| words.next().map(first_alias) == Some(step));
    words.next().filter(|_| is_inside)
}

/// The words that may follow `path`.
pub fn children(path: &str) -> Vec<&'static str> {
    let mut words = Vec::new();
    for word in all().filter_map(|verb| next_word(verb.name, path)).map(first_alias) {
        if !words.contains(&word) {
            words.push(word);
        }
    }
    words
}

pub fn route(words: &[String]) -> Outcome<Route> {
    let mut route = Route { path: String::new(), verb: None, rest: words.to_vec() };
    while let Some(position) = first_plain_word(&route) {
        let word = &route.rest[position];
        let child = |name| next_word(name, &route.path).filter(|next| next.split('|').any(|alias| alias == word));
        let inside = |next| format!("{} {}", route.path, first_alias(next)).trim_start().to_owned();
        if let Some(next) = all().find_map(|verb| child(verb.name)) {
            route.path = inside(next);
            route.verb = all().find(|verb| verb.name.ends_with(next) && verb.path() == route.path);
            route.rest.remove(position);
        } else if let Some(next) = REAL.split(',').find_map(child) {
            return Err(not_simulated(&format!("kubectl {}", inside(next))));
        } else if route.verb.is_some() {
            break;
        } else if !route.path.is_empty() {
            return Err(usage_error(&route.path, &format!("unknown command {}", quote(word))));
        } else if position > 0 {
            return Err(Failure::Verbatim(format!("Error: flags cannot be placed before plugin name: {}", words[0])));
        } else {
            return Err(unknown_command(word));
        }
    }
    Ok(route)
}

/// Until it knows the verb, cobra assumes that a flag it has not met takes the next word as its value.
fn first_plain_word(route: &Route) -> Option<usize> {
    let known = LazyCell::new(|| flags::with_globals(route.verb.map_or("", |verb| verb.flags)));
    let mut words = route.rest.iter().enumerate();
    loop {
        let (position, word) = words.next().filter(|(_, word)| *word != "--")?;
        let Some(name) = word.strip_prefix("--").or(word.strip_prefix('-')) else { return Some(position) };
        let is_switch = known.iter().any(|flag| (flag.name == name || flag.short == name) && !flag.needs_value());
        if !is_switch && !word.contains('=') && (word.len() == 2 || word.starts_with("--")) {
            words.next();
        }
    }
}

pub fn usage_error(path: &str, message: &str) -> Failure {
    format!("{message}\nSee 'kubectl {path} -h' for help and examples").into()
}

fn unknown_command(word: &str) -> Failure {
    let typed = word.to_ascii_lowercase();
    let mut suggestions = String::new();
    for name in REAL.split(',').filter(|name| !name.contains(' ')) {
        let is_synonym = matches!((word, name), ("list" | "ps", "get") | ("rm", "delete"));
        if is_synonym || name.starts_with(&typed) || edit_distance(&typed, name) <= 2 {
            suggestions += &format!("\n\t{name}");
        }
    }
    let lead = if suggestions.is_empty() { "" } else { "\n\nDid you mean this?" };
    format!("unknown command {} for \"kubectl\"{lead}{suggestions}", quote(word)).into()
}
