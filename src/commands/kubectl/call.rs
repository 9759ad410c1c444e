//! One `kubectl` call, from its command line to its exit status.

use dyn_clone::DynClone;

use super::flags::{self, Args};
use super::output::Format;
use super::prelude::*;
use super::{help, verbs};
use crate::commands::command::{Command, Context, Headway, Settings};
use crate::shell::{Files, Io};

/// The name of the only context, cluster and user.
pub const CONTEXT: &str = "rollout-lab";

#[derive(Clone, Copy, PartialEq, Default)]
pub enum DryRun {
    #[default]
    None,
    Client,
    Server,
}

impl DryRun {
    /// What follows the report of a write.
    pub fn suffix(self) -> &'static str {
        match self {
            DryRun::None => "",
            DryRun::Client => " (dry run)",
            DryRun::Server => " (server dry run)",
        }
    }
}

/// What a verb works with.
pub struct Call<'a> {
    pub cluster: &'a mut Cluster,
    pub files: &'a mut dyn Files,
    pub io: &'a mut Io,
    pub settings: &'a mut Settings,
    pub verb: &'static Verb,
    pub args: &'a Args,
    pub dry_run: DryRun,
    pub format: &'a Format,
    /// The exit status of a verb that ends without a failure.
    pub status: i32,
    pub(super) progress: &'a mut Progress,
}

/// The rest of a verb that waits. It is polled at once, and then as its `Poll::Waiting` asks.
pub trait Wait: DynClone {
    fn poll(&mut self, call: &mut Call) -> Outcome<Poll>;
    /// False if it is certain that a poll would find nothing new in the cluster.
    fn may_have_news(&self, _cluster: &Cluster) -> bool {
        true
    }
    /// Gives back what it holds in the cluster. Called once, however the wait ends.
    fn cancel(&mut self, _cluster: &mut Cluster) {}
}

dyn_clone::clone_trait_object!(Wait);

#[derive(Clone, Default)]
pub(super) struct Progress {
    pub has_printed_object: bool,
    /// The work done in this poll, and how far it has come if that filled a slice.
    pub effort: usize,
    pub headway: Option<Headway>,
    /// The objects for a verb that is running again.
    pub page: Option<Vec<Object>>,
    failures: Vec<Failure>,
    wait: Option<Box<dyn Wait>>,
}

impl<'a> Call<'a> {
    pub fn namespace(&self) -> String {
        let given = self.args.value("namespace").filter(|namespace| !namespace.is_empty());
        given.or(self.settings.namespace.as_deref()).unwrap_or("default").to_owned()
    }

    /// The namespace to list, or `None` for all of them.
    pub fn scope(&self) -> Option<String> {
        (!self.args.is_on("all-namespaces")).then(|| self.namespace())
    }

    /// Notes a failure and carries on. Failures are printed together at the end.
    pub fn defer(&mut self, failure: Failure) {
        self.progress.failures.push(failure);
    }

    pub fn has_failed(&self) -> bool {
        !self.progress.failures.is_empty()
    }

    pub fn take_failures(&mut self) -> Vec<Failure> {
        std::mem::take(&mut self.progress.failures)
    }

    /// Continues with `wait` once the verb returns, or once the present wait is done.
    pub fn then(&mut self, wait: Box<dyn Wait>) {
        self.progress.wait = Some(wait);
    }

    pub fn usage_error(&self, message: &str) -> Failure {
        verbs::usage_error(&self.verb.path(), message)
    }

    /// Runs the verb, if it has not yet run, and then its waits until one of them blocks.
    fn advance(&mut self) -> Outcome<Poll> {
        if self.progress.wait.is_none() {
            (self.verb.run)(self)?;
            if matches!(self.args.text("dry-run"), flags::BARE | "true") {
                self.io.eprintln("Warning: --dry-run is deprecated and can be replaced with --dry-run=client.");
            }
        }
        while let Some(mut wait) = self.progress.wait.take() {
            let poll = wait.poll(self);
            if let Ok(Poll::Waiting { .. }) = poll {
                self.progress.wait = Some(wait);
                return poll;
            }
            wait.cancel(self.cluster);
            if let Poll::Done(status) = poll? {
                self.status = self.status.max(status);
            }
        }
        Ok(Poll::Done(self.status))
    }
}

pub fn start(words: &[String]) -> Box<dyn Command> {
    Box::new(Kubectl { words: words.to_vec(), parsed: None, progress: Progress::default() })
}

#[derive(Clone)]
struct Kubectl {
    words: Vec<String>,
    parsed: Option<Parsed>,
    progress: Progress,
}

#[derive(Clone)]
struct Parsed {
    verb: &'static Verb,
    args: Args,
    dry_run: DryRun,
    format: Format,
}

impl Command for Kubectl {
    fn poll(&mut self, context: &mut Context) -> Poll {
        (self.progress.effort, self.progress.headway) = (0, None);
        match self.advance(context) {
            Ok(Poll::Done(_)) if !self.progress.failures.is_empty() => {}
            Ok(poll) => return poll,
            Err(failure) => self.progress.failures.push(failure),
        }
        for failure in &self.progress.failures {
            context.io.eprintln(&failure.line(self.progress.failures.len() == 1));
        }
        Poll::Done(1)
    }

    fn headway(&self) -> Option<Headway> {
        self.progress.headway
    }

    fn may_have_news(&self, cluster: &Cluster) -> bool {
        self.progress.wait.as_ref().is_none_or(|wait| wait.may_have_news(cluster))
    }

    fn cancel(&mut self, cluster: &mut Cluster) {
        if let Some(mut wait) = self.progress.wait.take() {
            wait.cancel(cluster);
        }
    }
}

impl Kubectl {
    fn advance(&mut self, context: &mut Context) -> Outcome<Poll> {
        if self.parsed.is_none() {
            self.parsed = parse(&self.words, context)?;
        }
        let Some(Parsed { verb, args, dry_run, format }) = &self.parsed else { return Ok(Poll::Done(0)) };
        if context.io.is_input_open && args.list("filename").contains(&"-") {
            return Ok(Poll::Waiting { until: None, watching: false });
        }
        let Context { cluster, files, io, settings } = context;
        let progress = &mut self.progress;
        Call { cluster, files: *files, io, settings, verb, args, dry_run: *dry_run, format, status: 0, progress }
            .advance()
    }
}

/// Gives `None` when the command line asked only for help.
fn parse(words: &[String], context: &mut Context) -> Outcome<Option<Parsed>> {
    let route = verbs::route(words)?;
    let known = flags::with_globals(route.verb.map_or("", |verb| verb.flags));
    let takes_command = route.verb.is_some_and(|verb| verb.usage.contains("-- "));
    let args = Args::parse(&known, &route.rest, takes_command).map_err(|message| {
        format!("{message}\nSee '{} --help' for usage.", format!("kubectl {}", route.path).trim_end())
    })?;
    let verb = match route.verb {
        Some(verb) if !args.is_on("help") => verb,
        None if !args.is_on("help") && !route.path.is_empty() => {
            return Err(Failure::Verbatim(help::page(&route).trim_end().to_owned()));
        }
        _ => {
            context.io.print(&help::page(&route));
            return Ok(None);
        }
    };
    args.refuse_unsimulated()?;
    if args.value("record").is_some() {
        context.io.eprintln("Flag --record has been deprecated, --record will be removed in the future");
    }
    match args.text("validate") {
        "" | flags::BARE | "true" | "strict" | "warn" | "false" | "ignore" => {}
        other => {
            let choices = "strict (or true), warn, ignore (or false)";
            return Err(format!("invalid - validate option {}; must be one of: {choices}", quote(other)).into());
        }
    }
    if !matches!(args.text("context"), "" | CONTEXT) {
        return Err(format!("context {} does not exist", quote(args.text("context"))).into());
    }
    let dry_run = dry_run(&args)?;
    let is_unstored = dry_run == DryRun::Server || args.is_on("watch") || args.is_on("watch-only");
    if is_unstored && args.is_on("show-managed-fields") {
        return Err(not_simulated("--show-managed-fields in a watch or a dry run"));
    }
    let format = Format::parse(verb, &args, context.files)?;
    Ok(Some(Parsed { verb, args, dry_run, format }))
}

fn dry_run(args: &Args) -> Outcome<DryRun> {
    Ok(match args.value("dry-run").unwrap_or("none") {
        "none" | "false" => DryRun::None,
        "client" => DryRun::Client,
        "server" => DryRun::Server,
        flags::BARE | "true" => DryRun::Client,
        other => {
            return Err(format!("Invalid dry-run value ({other}). Must be \"none\", \"server\", or \"client\".").into());
        }
    })
}
