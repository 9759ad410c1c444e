//! `lab gitops`: an agent that applies a file again and again, as Argo CD and Flux do.

use super::{Call, Outcome, Verb};
use crate::commands::command::{Context, Settings};
use crate::commands::kubectl;
use crate::manifest::text::quote;
use crate::manifest::time::{SECOND, Time, parse_duration};
use crate::shell::{Io, normal_path};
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
    /// What the file held when it was last applied, each as `kind/name`.
    objects: Vec<String>,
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
    fn apply(&mut self, Context { cluster, files, settings, .. }: &mut Context) -> (String, bool) {
        let mut io = Io::default();
        let own = settings.namespace.replace(self.namespace.clone());
        let mut command = kubectl::start(&["apply".to_owned(), format!("--filename=./{}", self.file)]);
        let poll = command.poll(&mut Context { cluster, files: *files, io: &mut io, settings });
        settings.namespace = own;
        let printed: String = io.output.iter().map(|written| String::from_utf8_lossy(&written.1)).collect();
        // kubectl prints "deployment.apps/web configured".
        let titles = printed.lines().filter_map(|line| line.split(' ').next()?.split_once('/'));
        self.objects =
            titles.map(|(kind, name)| format!("{}/{name}", kind.split('.').next().unwrap_or(kind))).collect();
        (printed, poll == crate::shell::Poll::Done(0))
    }
}

/// A warning for whoever is about to change `object` (`kind/name`) in the cluster, if a file would undo that.
pub fn gitops_warning(settings: &Settings, namespace: &str, object: &str) -> Option<Sentence> {
    let holds_it = |sync: &&Sync| sync.namespace == namespace && sync.objects.iter().any(|held| held == object);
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
