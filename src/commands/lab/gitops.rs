//! `lab gitops`: an agent that applies a file again and again, as Argo CD and Flux do.

use super::{Call, Outcome, Verb};
use crate::commands::command::{Context, Settings};
use crate::commands::kubectl;
use crate::manifest::text::quote;
use crate::manifest::time::{SECOND, Time, parse_duration};
use crate::shell::{Io, Poll, normal_path};
use crate::words::{Sentence, sentence};

pub const VERBS: &[Verb] = &[
    Verb {
        name: "gitops on",
        usage: "FILE [--interval D]",
        summary: "Apply a file now and then every 15 s, undoing any change to what it says.",
        run: on,
    },
    Verb { name: "gitops off", usage: "FILE", summary: "Stop applying it.", run: off },
];

#[derive(Clone)]
pub struct Sync {
    file: String,
    namespace: String,
    interval: Time,
    pub due: Time,
    /// What the file held when it was last applied, each as a namespace and `kind/name`.
    objects: Vec<(String, String)>,
}

fn file_of(call: &Call) -> Outcome<String> {
    let [file] = call.words[..] else { return Err(call.misuse("name one file")) };
    Ok(normal_path(file))
}

fn on(call: &mut Call) -> Outcome<String> {
    let (file, written) = (file_of(call)?, call.option("--interval").unwrap_or("15s"));
    let interval = Time::try_from(parse_duration(written)?).ok().filter(|&interval| interval >= SECOND);
    let interval = interval.ok_or("--interval must be at least 1s".to_owned())?;
    let due = call.context.cluster.now() + interval;
    let mut sync = Sync { file, namespace: call.namespace.clone(), interval, due, objects: Vec::new() };
    let (printed, is_applied) = sync.apply(call.context);
    if !is_applied {
        return Err(printed.trim_end().trim_start_matches("error: ").to_owned().into());
    }
    let report = format!("{printed}{} is applied every {written}", sync.file);
    call.context.settings.syncs.retain(|other| other.file != sync.file);
    call.context.settings.syncs.push(sync);
    Ok(report)
}

fn off(call: &mut Call) -> Outcome<String> {
    let (file, syncs) = (file_of(call)?, &mut call.context.settings.syncs);
    let place = syncs.iter().position(|sync| sync.file == file);
    syncs.remove(place.ok_or_else(|| format!("{} is not being applied", quote(&file)))?);
    Ok(format!("{file} is no longer applied"))
}

impl Sync {
    fn apply(&mut self, context: &mut Context) -> (String, bool) {
        let outcome = self.run(context, &["apply"]);
        let columns = "--output=custom-columns=:.metadata.namespace,:.kind,:.metadata.name";
        let (rows, _) = self.run(context, &["get", "--ignore-not-found", columns]);
        let object = |row: &str| match row.split_ascii_whitespace().collect::<Vec<_>>()[..] {
            [namespace, kind, name] => Some((namespace.to_owned(), format!("{}/{name}", kind.to_ascii_lowercase()))),
            _ => None,
        };
        self.objects = rows.lines().filter_map(object).collect();
        outcome
    }

    /// What kubectl prints for the file, and whether it succeeds.
    fn run(&self, Context { cluster, files, settings, .. }: &mut Context, words: &[&str]) -> (String, bool) {
        let (mut io, file) = (Io::default(), format!("--filename=./{}", self.file));
        let own = settings.namespace.replace(self.namespace.clone());
        let mut command = kubectl::start(&words.iter().map(|word| word.to_string()).chain([file]).collect::<Vec<_>>());
        let poll = loop {
            let poll = command.poll(&mut Context { cluster, files: *files, io: &mut io, settings });
            if command.headway().is_none() {
                break poll;
            }
        };
        settings.namespace = own;
        (io.output.iter().map(|written| String::from_utf8_lossy(&written.1)).collect(), poll == Poll::Done(0))
    }
}

/// A warning for whoever is about to change `object` (`kind/name`) in the cluster, if a file would undo that.
pub fn gitops_warning(settings: &Settings, namespace: &str, object: &str) -> Option<Sentence> {
    let holds_it = |sync: &&Sync| sync.objects.iter().any(|held| held.0 == namespace && held.1 == object);
    let Sync { file, interval, .. } = settings.syncs.iter().find(holds_it)?;
    Some(sentence("GitOps applies {} every {} s, so change {} in that file.", &[file, &(interval / SECOND), &object]))
}

/// Applies the files that are due, and tells the feed what that undid.
pub fn sync_due_files(context: &mut Context) {
    let now = context.cluster.now();
    for place in 0..context.settings.syncs.len() {
        if context.settings.syncs[place].due <= now {
            let mut sync = context.settings.syncs[place].clone();
            sync.due = now + sync.interval;
            let before = context.cluster.revision();
            let (printed, is_applied) = sync.apply(context);
            if !is_applied || context.cluster.revision() != before {
                let news: Vec<&str> = printed.lines().filter(|line| !line.ends_with(" unchanged")).collect();
                context.cluster.note_sync(&sync.file, &news.join("; "), is_applied);
            }
            context.settings.syncs[place] = sync;
        }
    }
}
