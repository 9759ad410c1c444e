//! `lab`: the things that no kubectl command can do or tell.

mod fault;
mod gitops;
mod image;
mod node;
mod report;
mod traffic;

pub use gitops::{Sync, gitops_warning, sync_due_files};

use super::command::{Command, Context};
use crate::api::{ApiError, Kind, kinds};
use crate::cluster::Cluster;
use crate::manifest::text::quote;
use crate::shell::Poll;

struct Verb {
    /// The words after `lab`.
    name: &'static str,
    /// Its arguments. Every option that it takes is named here, and takes a value.
    usage: &'static str,
    summary: &'static str,
    /// Gives what to print.
    run: fn(&mut Call) -> Outcome<String>,
}

const VERBS: &[&[Verb]] = &[report::VERBS, traffic::VERBS, fault::VERBS, node::VERBS, image::VERBS, gitops::VERBS];

struct Call<'a, 'b> {
    context: &'a mut Context<'b>,
    verb: &'static Verb,
    /// Without the verb and the options.
    words: Vec<&'a str>,
    options: Vec<(&'a str, &'a str)>,
    namespace: String,
}

struct Complaint(String);

type Outcome<T> = Result<T, Complaint>;

pub fn start(arguments: &[String]) -> Box<dyn Command> {
    Box::new(Lab(arguments.to_vec()))
}

fn verbs() -> impl Iterator<Item = &'static Verb> {
    VERBS.iter().copied().flatten()
}

/// The words that may stand in place of the last one. They are read off the verbs' usage lines.
pub fn complete(cluster: &Cluster, namespace: &str, words: &[String]) -> Vec<String> {
    let (mut found, done) = (Vec::new(), words.len().saturating_sub(1));
    for verb in verbs().filter(|verb| verb.name.split(' ').zip(&words[..done]).all(|(own, typed)| own == typed)) {
        let expected = verb.name.split(' ').chain(verb.usage.split(' ')).nth(done).unwrap_or_default();
        for choice in expected.trim_matches(['[', ']']).split('|') {
            let named = match choice.strip_suffix("/NAME") {
                Some("KIND") => vec![
                    kinds::DEPLOYMENT,
                    kinds::STATEFUL_SET,
                    kinds::DAEMON_SET,
                    kinds::JOB,
                    kinds::CRON_JOB,
                    kinds::SERVICE,
                    kinds::POD,
                ],
                kind => Vec::from_iter(kind.and_then(Kind::named)),
            };
            for kind in &named {
                let names = cluster.names(kind, Some(namespace), &Default::default());
                found.extend(names.iter().map(|name| format!("{}/{}", kind.kind.to_ascii_lowercase(), name.1)));
            }
            if named.is_empty() && !choice.is_empty() && choice == choice.to_ascii_lowercase() {
                found.push(choice.to_owned());
            }
        }
    }
    found.dedup();
    found
}

fn usage() -> String {
    let lines = verbs().map(|verb| format!("\n  lab {} {}\n      {}", verb.name, verb.usage, verb.summary));
    format!("Usage (each takes -n NAMESPACE too):{}", lines.collect::<String>())
}

#[derive(Clone)]
struct Lab(Vec<String>);

impl Command for Lab {
    fn poll(&mut self, context: &mut Context) -> Poll {
        let outcome = run(&self.0, context);
        match &outcome {
            Ok(printed) => context.io.println(printed.trim_end()),
            Err(Complaint(message)) => context.io.eprintln(&format!("error: {message}")),
        }
        Poll::Done(outcome.is_err().into())
    }
}

fn run(arguments: &[String], context: &mut Context) -> Outcome<String> {
    let (mut words, mut options, mut rest) = (Vec::new(), Vec::new(), arguments.iter().map(String::as_str));
    while let Some(word) = rest.next() {
        match word.split_once('=') {
            _ if ["-h", "--help"].contains(&word) => return Ok(usage()),
            _ if !word.starts_with('-') => words.push(word),
            Some(option) => options.push(option),
            None if !word.starts_with("--") && word.len() > 2 && word.is_ascii() => options.push(word.split_at(2)),
            None => options.push((word, rest.next().ok_or_else(|| format!("{word} needs a value"))?)),
        }
    }
    if words.is_empty() || words == ["help"] {
        return Ok(usage());
    }
    let is_named = |verb: &&Verb| words.starts_with(&verb.name.split(' ').collect::<Vec<_>>());
    let verb =
        verbs().find(is_named).ok_or_else(|| format!("lab has no command {}\n{}", quote(&words.join(" ")), usage()))?;
    words.drain(..verb.name.split(' ').count());
    let is_known = |name: &str| {
        ["-n", "--namespace"].contains(&name) || verb.usage.split([' ', '[', '|']).any(|known| known == name)
    };
    let namespace = context.settings.namespace.clone().unwrap_or_else(|| "default".to_owned());
    let mut call = Call { context, verb, words, options, namespace };
    if let Some((name, _)) = call.options.iter().find(|option| !is_known(option.0)) {
        return Err(call.misuse(&format!("unknown flag: {name}")));
    }
    if let Some(namespace) = call.option("-n").or(call.option("--namespace")) {
        call.namespace = namespace.to_owned();
    }
    (verb.run)(&mut call)
}

impl<'a> Call<'a, '_> {
    fn option(&self, name: &str) -> Option<&'a str> {
        self.options.iter().rfind(|option| option.0 == name).map(|option| option.1)
    }

    fn misuse(&self, message: &str) -> Complaint {
        Complaint(format!("{message}\nUsage: lab {} {}", self.verb.name, self.verb.usage))
    }

    /// Takes `KIND/NAME` or `KIND NAME` off the words, or a bare name if there is a `usual` kind. `after` words remain.
    fn target(&mut self, usual: Option<&'static Kind>, after: usize) -> Outcome<(&'static Kind, &'a str)> {
        let own: Vec<&str> =
            self.words.drain(..self.words.len().saturating_sub(after)).flat_map(|word| word.split('/')).collect();
        match (&own[..], usual) {
            ([name], Some(kind)) => Ok((kind, name)),
            ([kind, name], _) => {
                Ok((Kind::named(kind).ok_or_else(|| format!("there is no kind {}", quote(kind)))?, name))
            }
            _ => Err(self.misuse("name one object")),
        }
    }

    /// As `target`, for a verb that takes only one kind.
    fn name_of(&mut self, kind: &'static Kind, after: usize) -> Outcome<&'a str> {
        match self.target(Some(kind), after)? {
            (given, name) if given == kind => Ok(name),
            (given, _) => Err(self.misuse(&format!("this takes a {}, not a {}", kind.kind, given.kind))),
        }
    }
}

fn whole_number(what: &str, text: &str, least: u32, most: u32) -> Outcome<u32> {
    let number = text.parse().ok().filter(|number| (least..=most).contains(number));
    number.ok_or_else(|| format!("{what} must be a whole number from {least} to {most}, not {}", quote(text)).into())
}

impl From<String> for Complaint {
    fn from(message: String) -> Complaint {
        Complaint(message)
    }
}

impl From<ApiError> for Complaint {
    fn from(error: ApiError) -> Complaint {
        Complaint(error.message)
    }
}
