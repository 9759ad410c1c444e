//! Everything that changes as a session runs. A checkpoint is a clone of it.

use std::rc::Rc;

use super::log::{Action, JobId, Position};
use crate::cluster::Cluster;
use crate::commands::command::Context;
use crate::commands::job::{Job, Pace, Surroundings};
use crate::commands::lab;
use crate::manifest::time::Time;
use crate::shell::{Files, Stream};

#[derive(Clone)]
pub struct World {
    pub surroundings: Surroundings,
    seats: Vec<Seat>,
    /// How many timers and actions have run.
    steps: u64,
    /// How many of them were actions.
    pub actions: u64,
}

/// A terminal's shell, or a copy of it that runs one job while that shell is busy.
#[derive(Clone)]
struct Seat {
    terminal: u32,
    is_copy: bool,
    /// The latest job, which is also credited with what the background prints.
    id: JobId,
    job: Job,
}

impl Seat {
    fn is_watching(&self) -> bool {
        self.job.is_watching && !self.job.is_busy()
    }
}

pub enum Report {
    /// The log has started a job again, in this terminal and with this script.
    Replayed(u32, Rc<str>),
    Bytes(Stream, Vec<u8>),
    Exit(i32),
}

pub type Reports = Vec<(JobId, Report)>;

impl World {
    pub fn new(cluster: Cluster) -> World {
        let surroundings = Surroundings { cluster, files: Default::default(), settings: Default::default() };
        World { surroundings, seats: Vec::new(), steps: 0, actions: 0 }
    }

    pub fn position(&self) -> Position {
        Position { time: self.surroundings.cluster.now(), step: self.steps }
    }

    pub fn job(&self, id: JobId) -> Option<&Job> {
        self.seats.iter().find(|seat| seat.id == id).map(|seat| &seat.job)
    }

    /// Each running job, with its terminal.
    pub fn running(&self) -> impl Iterator<Item = (u32, JobId)> {
        self.seats.iter().filter(|seat| seat.job.is_running()).map(|seat| (seat.terminal, seat.id))
    }

    /// The job that is between two slices of a command. Nothing else happens until that ends.
    pub fn busy(&self) -> Option<(JobId, &Job)> {
        self.seats.iter().find(|seat| seat.job.is_busy()).map(|seat| (seat.id, &seat.job))
    }

    /// An idle job with a terminal's variables.
    pub fn fork(&self, terminal: u32) -> Job {
        self.own_seat(terminal).map(|own| self.seats[own].job.fork()).unwrap_or_default()
    }

    fn own_seat(&self, terminal: u32) -> Option<usize> {
        self.seats.iter().position(|seat| seat.terminal == terminal && !seat.is_copy)
    }

    /// Counts the places where stepping stops: after each decision, and after each action.
    pub fn stops(&self) -> u64 {
        self.surroundings.cluster.decision_count() + self.actions
    }

    pub fn next_time(&self) -> Option<Time> {
        let syncs = self.surroundings.settings.syncs.iter().map(|sync| sync.due);
        self.seats
            .iter()
            .filter_map(|seat| seat.job.wakes_at)
            .chain(syncs)
            .chain(self.surroundings.cluster.next_time())
            .min()
    }

    /// Moves the clock forward, but never past a timer.
    pub fn pass_time(&mut self, to: Time) {
        let to = to.min(self.next_time().unwrap_or(to));
        if to > self.surroundings.cluster.now() {
            self.surroundings.cluster.advance_clock(to);
        }
    }

    /// Runs the next timer, which is due at `time`. The cluster's go before the jobs'.
    pub fn tick(&mut self, time: Time, reports: &mut Reports) {
        self.steps += 1;
        if let Some((id, _)) = self.busy() {
            self.poll(&|seat| seat.id == id, reports);
        } else if self.surroundings.cluster.next_time() == Some(time) {
            let revision = self.surroundings.cluster.revision();
            self.surroundings.cluster.step();
            let cluster = &self.surroundings.cluster;
            if cluster.revision() != revision && self.seats.iter().any(|seat| seat.job.may_have_news(cluster)) {
                self.poll(&Seat::is_watching, reports);
            }
        } else {
            self.pass_time(time);
            let Surroundings { cluster, files, settings } = &mut self.surroundings;
            let revision = cluster.revision();
            if !settings.syncs.is_empty() {
                lab::sync_due_files(&mut Context { cluster, files, settings, io: &mut Default::default() });
            }
            let has_changed = cluster.revision() != revision;
            self.poll(&|seat| seat.job.wakes_at == Some(time) || (has_changed && seat.is_watching()), reports);
        }
    }

    pub fn act(&mut self, action: &Action, reports: &mut Reports) {
        let id = self.actions;
        self.actions += 1;
        self.steps += 1;
        let job = self.seats.iter_mut().find(|seat| Some(seat.id) == action.job()).map(|seat| &mut seat.job);
        match (action, job) {
            (Action::Start { terminal, script, pace }, _) => self.start(id, *terminal, script, *pace),
            (Action::Input(_, text), Some(job)) => job.give_input(text),
            (Action::CloseInput(_), Some(job)) => job.close_input(),
            (Action::Interrupt(_), Some(job)) => job.interrupt(&mut self.surroundings),
            (Action::Cut(..), Some(job)) => job.cut(&mut self.surroundings),
            // A file too large to keep must not pass for its older self.
            (Action::WriteFile(name, text), _)
                if self.surroundings.files.write(name, text.as_bytes(), false).is_ok() => {}
            (Action::WriteFile(name, _) | Action::RemoveFile(name), _) => drop(self.surroundings.files.remove(name)),
            (_, None) => {}
        }
        self.poll(&|seat| seat.job.is_alive(), reports);
    }

    fn start(&mut self, id: JobId, terminal: u32, script: &str, pace: Pace) {
        let own = self.own_seat(terminal);
        let index = own.filter(|own| !self.seats[*own].job.is_running()).unwrap_or_else(|| {
            self.seats.push(Seat { terminal, is_copy: own.is_some(), id, job: self.fork(terminal) });
            self.seats.len() - 1
        });
        self.seats[index].id = id;
        self.seats[index].job.start(script, pace);
    }

    /// Polls the chosen jobs, and then the watching ones for as long as jobs keep changing the cluster.
    fn poll(&mut self, is_chosen: &dyn Fn(&Seat) -> bool, reports: &mut Reports) {
        let revision = self.surroundings.cluster.revision();
        for seat in self.seats.iter_mut().filter(|seat| is_chosen(seat)) {
            poll_job(seat.id, &mut seat.job, &mut self.surroundings, reports);
        }
        self.seats.retain(|seat| !seat.is_copy || seat.job.is_alive());
        if self.surroundings.cluster.revision() != revision {
            self.poll(&Seat::is_watching, reports);
        }
    }
}

pub fn poll_job(id: JobId, job: &mut Job, surroundings: &mut Surroundings, reports: &mut Reports) {
    let (output, status) = job.poll(surroundings);
    reports.extend(output.into_iter().map(|(stream, bytes)| (id, Report::Bytes(stream, bytes))));
    reports.extend(status.map(|status| (id, Report::Exit(status))));
}
