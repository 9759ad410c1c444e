//! The shell's host in the user's terminal: which programs it has, and how long a call takes to start.

use super::command::{Command, Context, Headway};
use super::job::{Pace, Surroundings};
use super::{kubectl, lab};
use crate::cluster::{Cluster, ExecId, delays};
use crate::manifest::time::Time;
use crate::shell::{Files, Host, Io, Poll, ProgramId};

pub const PROGRAMS: [&str; 5] = ["curl", "k", "kubectl", "lab", "wget"];

/// How many calls that only read a typed command gets for nothing. A loop soon pays, and so lets the clock run.
const FREE_READS: u32 = 8;

const READING_VERBS: &str = "api-resources api-versions cluster-info config describe diff events explain get help history logs report status top version wait why";

/// The programs that one shell has running.
#[derive(Clone, Default)]
pub struct Programs {
    running: Vec<Program>,
    last_id: ProgramId,
    /// When the next `kubectl` or `lab` call may start.
    next_call_at: Time,
    free_reads: u32,
    free_writes: u32,
    only_reads: bool,
    pub was_refused: bool,
    /// A program has ended a slice in this poll of the shell, which would otherwise go straight on to the next.
    pub has_sliced: bool,
}

#[derive(Clone)]
struct Program {
    id: ProgramId,
    command: Box<dyn Command>,
    starts_at: Time,
    reads_input: bool,
}

impl Programs {
    pub fn set_pace(&mut self, pace: Pace) {
        (self.free_reads, self.free_writes) = match pace {
            Pace::Typed | Pace::Look => (FREE_READS, 1),
            Pace::Scripted => (0, 0),
            Pace::Query => (u32::MAX, u32::MAX),
        };
        self.only_reads = matches!(pace, Pace::Query | Pace::Look);
    }

    pub fn reads_input(&self, id: ProgramId) -> bool {
        self.running.iter().any(|program| program.id == id && program.reads_input)
    }

    pub fn may_have_news(&self, cluster: &Cluster) -> bool {
        self.running.iter().any(|program| program.command.may_have_news(cluster))
    }

    pub fn headway(&self) -> Option<Headway> {
        self.running.iter().find_map(|program| program.command.headway())
    }

    fn take(&mut self, id: ProgramId) -> Option<Program> {
        Some(self.running.remove(self.running.iter().position(|program| program.id == id)?))
    }
}

pub struct Terminal<'a> {
    pub programs: &'a mut Programs,
    pub surroundings: &'a mut Surroundings,
}

impl Host for Terminal<'_> {
    fn now(&self) -> Time {
        self.surroundings.cluster.now()
    }

    fn files(&mut self) -> &mut dyn Files {
        &mut self.surroundings.files
    }

    fn is_container(&self) -> bool {
        false
    }

    fn start(&mut self, argv: &[String]) -> Option<ProgramId> {
        let (name, arguments) = argv.split_first().filter(|(name, _)| PROGRAMS.contains(&name.as_str()))?;
        let own = arguments.split(|word| word == "--").next().unwrap_or_default();
        let programs = &mut *self.programs;
        let is_client = matches!(name.as_str(), "curl" | "wget");
        let is_read = !is_client && only_reads(own);
        programs.was_refused |= programs.only_reads && !is_read;
        let command: Box<dyn Command> = match name.as_str() {
            _ if programs.only_reads && !is_read => Box::new(Refusal),
            _ if is_client => Box::new(Client(self.surroundings.cluster.start_client(argv)?)),
            "lab" => lab::start(arguments),
            _ => kubectl::start(arguments),
        };
        let allowance = if is_read { &mut programs.free_reads } else { &mut programs.free_writes };
        let is_free = is_client || allowance.checked_sub(1).map(|left| *allowance = left).is_some();
        let starts_at = if is_free { 0 } else { programs.next_call_at };
        let input_words = ["edit", "-", "-f-", "--filename=-", "-i", "-it", "-ti", "--stdin", "--stdin=true"];
        let reads_input = !is_client && own.iter().any(|word| input_words.contains(&word.as_str()));
        programs.last_id += 1;
        programs.running.push(Program { id: programs.last_id, command, starts_at, reads_input });
        Some(programs.last_id)
    }

    fn poll(&mut self, id: ProgramId, io: &mut Io) -> Poll {
        let Some(program) = self.programs.running.iter_mut().find(|program| program.id == id) else {
            return Poll::Done(1);
        };
        let Surroundings { cluster, files, settings } = self.surroundings;
        if cluster.now() < program.starts_at {
            return Poll::Waiting { until: Some(program.starts_at), watching: false };
        }
        if self.programs.has_sliced && program.command.headway().is_some() {
            return Poll::Waiting { until: Some(cluster.now()), watching: false };
        }
        let poll = program.command.poll(&mut Context { cluster, files, io, settings });
        self.programs.has_sliced |= program.command.headway().is_some();
        if let Poll::Done(_) = poll {
            self.programs.take(id);
            self.programs.next_call_at = cluster.now() + delays::KUBECTL;
        }
        poll
    }

    fn cancel(&mut self, id: ProgramId) {
        if let Some(mut program) = self.programs.take(id) {
            program.command.cancel(&mut self.surroundings.cluster);
            self.programs.next_call_at = self.now() + delays::KUBECTL;
        }
    }
}

/// Whether a call leaves the cluster as it is.
pub fn only_reads(arguments: &[String]) -> bool {
    let mut words = arguments.iter().map(String::as_str);
    let verb = loop {
        match words.next() {
            Some("-n" | "--namespace" | "--context") => drop(words.next()),
            Some(word) if word.starts_with('-') || word == "rollout" => {}
            verb => break verb.unwrap_or("help"),
        }
    };
    let is_trial = |word: &String| matches!(word.as_str(), "--dry-run=client" | "--dry-run=server" | "--help" | "-h");
    READING_VERBS.split(' ').any(|reading| reading == verb) || arguments.iter().any(is_trial)
}

/// `curl` or `wget` on the user's own machine.
#[derive(Clone)]
struct Client(ExecId);

impl Command for Client {
    fn poll(&mut self, context: &mut Context) -> Poll {
        context.cluster.poll_exec(self.0, context.io)
    }

    fn cancel(&mut self, cluster: &mut Cluster) {
        cluster.cancel_exec(self.0);
    }
}

#[derive(Clone)]
struct Refusal;

impl Command for Refusal {
    fn poll(&mut self, context: &mut Context) -> Poll {
        context.io.eprintln("error: this command began as one that only reads, so it may not change the cluster");
        Poll::Done(1)
    }
}
