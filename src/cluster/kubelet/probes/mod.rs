//! When probes run, and what their results add up to.
//!
//! A probe whose result cannot change until something happens in its pod falls asleep: it keeps its place on the
//! clock but sets no timer, and its events are counted when someone looks. Whatever could change it wakes it.

mod handlers;

use std::rc::Rc;

use self::handlers::Attempt;
use super::container::ContainerId;
use crate::api::kinds;
use crate::api::model::ProbeKind;
use crate::cluster::clock::{Timer, next_tick};
use crate::cluster::events::{Note, Repeat};
use crate::cluster::reasons::Reason;
use crate::cluster::store::Id;
use crate::cluster::{Cluster, delays};
use crate::manifest::time::Time;

/// How many results the stage shows.
const SHOWN: u8 = 5;

#[derive(Clone, Default)]
pub struct Prober {
    /// The run that it probes.
    run: Option<u32>,
    state: State,
    /// It runs a whole number of periods after this.
    anchor: Time,
    /// `None` until a threshold is reached.
    pub verdict: Option<bool>,
    /// The latest result, unless it was a pass.
    pub failure: Option<Rc<ProbeFailure>>,
    /// The latest result is the lowest bit; 1 is a pass.
    results: u8,
    /// How many of those bits are results.
    count: u8,
    /// How many results in a row have been like the latest.
    streak: u32,
}

#[derive(Clone, Default)]
enum State {
    #[default]
    Off,
    Due(Time),
    Running(Box<Running>),
    /// It would run at `next` and every `period` after, with its latest result each time.
    Asleep {
        next: Time,
        period: Time,
    },
}

/// It fails with this message at its time-out, unless its process ends first.
#[derive(Clone)]
struct Running {
    since: Time,
    until: Time,
    message: Rc<str>,
    process: Option<Id>,
}

pub struct ProbeFailure {
    pub kind: ProbeKind,
    pub trouble: Trouble,
    pub message: Rc<str>,
}

#[derive(Clone, Copy)]
pub enum Trouble {
    Refused,
    TimedOut,
    Status(u16),
    UnknownPort,
    Other,
}

pub enum Outcome {
    Passed,
    Failed(Trouble, Rc<str>),
    /// The probe could not be made, which counts for nothing.
    Errored(Rc<str>),
}

impl Prober {
    /// Oldest first, or `None` if it is not probing.
    pub fn shown(&self, now: Time) -> Option<Vec<bool>> {
        let mut prober = self.clone();
        prober.add_skipped(now);
        let results = (0..prober.count).rev().map(|age| prober.results >> age & 1 == 1);
        (!matches!(self.state, State::Off) || self.verdict == Some(false)).then(|| results.collect())
    }

    fn is_asleep(&self) -> bool {
        matches!(self.state, State::Asleep { .. })
    }

    fn has_passed(&self) -> bool {
        self.results & 1 == 1
    }

    fn add(&mut self, has_passed: bool) {
        self.streak = if self.count > 0 && self.has_passed() == has_passed { self.streak + 1 } else { 1 };
        self.results = self.results << 1 | u8::from(has_passed);
        self.count = SHOWN.min(self.count + 1);
    }

    /// Adds the results that it slept through. More than are shown would change nothing.
    fn add_skipped(&mut self, now: Time) {
        if let State::Asleep { next, period } = self.state {
            let times = (0..SHOWN).take_while(|&later| next + Time::from(later) * period <= now);
            times.for_each(|_| self.add(self.has_passed()));
        }
    }
}

impl Cluster {
    /// Runs even the probes that could be skipped. It is slower, and nothing that can be seen changes.
    pub fn run_every_probe(&mut self) {
        self.kubelets.runs_every_probe = true;
        self.wake_all_probes();
    }

    fn prober(&mut self, id: ContainerId, kind: ProbeKind) -> &mut Prober {
        &mut self.container_mut(id).probers[kind as usize]
    }

    /// Turns each probe on or off to suit the container's state.
    pub(super) fn align_probes(&mut self, id: ContainerId) {
        let (pod, container) = (&self.pods[id.pod], self.container(id));
        let (spec, run) = (self.container_spec(id).clone(), container.live().map(|run| run.number));
        let (anchor, is_ending) = (pod.started.unwrap_or_default(), pod.worker.is_ending);
        let mut is_started = true;
        for kind in ProbeKind::ALL.into_iter().filter(|&kind| spec.probe(kind).is_some()) {
            let mut prober = self.prober(id, kind);
            if prober.run != run {
                self.halt_probe(id, kind);
                prober = self.prober(id, kind);
                *prober = Prober { run, anchor, ..Prober::default() };
            }
            let is_wanted = match kind {
                ProbeKind::Startup => !is_ending && prober.verdict.is_none(),
                ProbeKind::Readiness => is_started,
                ProbeKind::Liveness => is_started && !is_ending && prober.verdict != Some(false),
            };
            is_started &= kind != ProbeKind::Startup || prober.verdict == Some(true);
            match (matches!(prober.state, State::Off), is_wanted && run.is_some()) {
                (true, true) => self.arm_probe(id, kind),
                (false, false) => self.halt_probe(id, kind),
                _ => {}
            }
        }
    }

    /// Each status report that finds a container unready has it probed at once, and its period counts from there.
    pub(super) fn prompt_readiness(&mut self, id: ContainerId) {
        let (now, prober) = (self.now(), self.prober(id, ProbeKind::Readiness));
        if prober.verdict != Some(true) && matches!(prober.state, State::Due(_) | State::Asleep { .. }) {
            prober.anchor = now + delays::PROMPTED_PROBE;
            self.arm_probe(id, ProbeKind::Readiness);
        }
    }

    fn halt_probe(&mut self, id: ContainerId, kind: ProbeKind) {
        let (now, prober) = (self.now(), self.prober(id, kind));
        prober.add_skipped(now);
        match std::mem::take(&mut prober.state) {
            State::Asleep { .. } if !prober.has_passed() => self.stop_repeat(id.pod, id.probe_key(kind)),
            State::Running(running) => running.process.into_iter().for_each(|process| self.end_process(id, process)),
            _ => {}
        }
    }

    fn next_probe_time(&self, id: ContainerId, kind: ProbeKind, after: Time) -> Option<Time> {
        let (container, probe) = (self.container(id), self.container_spec(id).probe(kind)?);
        let earliest = container.run.as_ref()?.started + probe.initial_delay;
        Some(next_tick(container.probers[kind as usize].anchor, probe.period, after.max(earliest.saturating_sub(1))))
    }

    fn arm_probe(&mut self, id: ContainerId, kind: ProbeKind) {
        self.arm_probe_after(id, kind, self.now());
    }

    fn arm_probe_after(&mut self, id: ContainerId, kind: ProbeKind, after: Time) {
        self.halt_probe(id, kind);
        if let Some(time) = self.next_probe_time(id, kind, after).map(|time| time.max(self.now())) {
            self.prober(id, kind).state = State::Due(time);
            self.clock.at(time, Timer::Probe(id, kind));
        }
    }

    /// Something happened in the pod that may change what its probes find.
    pub(super) fn wake_probes(&mut self, pod: Id) {
        for id in self.containers_of(pod) {
            while let Some(kind) = self.container(id).probers.iter().position(Prober::is_asleep) {
                self.arm_probe(id, ProbeKind::ALL[kind]);
            }
        }
    }

    pub(in crate::cluster) fn wake_all_probes(&mut self) {
        self.store.all(kinds::POD, None).into_iter().for_each(|pod| self.wake_probes(pod));
    }

    pub(in crate::cluster) fn probe_if_due(&mut self, id: ContainerId, kind: ProbeKind) {
        let now = self.now();
        match self.pods.get(id.pod).map(|pod| &pod.containers[id.index as usize].probers[kind as usize].state) {
            Some(State::Due(time)) if *time == now => match self.attempt_probe(id, kind) {
                Attempt::Done { outcome, is_steady } => self.conclude_probe(id, kind, outcome, is_steady),
                Attempt::Slow { timeout, message, process } => {
                    let running = Running { since: now, until: now + timeout, message, process };
                    self.prober(id, kind).state = State::Running(Box::new(running));
                    self.clock.after(timeout, Timer::Probe(id, kind));
                    process.into_iter().for_each(|process| self.run_process(process));
                }
            },
            Some(State::Running(running)) if running.until == now => {
                self.conclude_probe(id, kind, Outcome::Failed(Trouble::TimedOut, running.message.clone()), false);
            }
            _ => {}
        }
    }

    pub(super) fn conclude_probe(&mut self, id: ContainerId, kind: ProbeKind, outcome: Outcome, is_steady: bool) {
        let (now, spec) = (self.now(), self.container_spec(id).clone());
        let Some(probe) = spec.probe(kind) else { return };
        let note = self.unhealthy_note(id, kind, &outcome);
        note.iter().for_each(|note| self.record(id.pod, note.clone()));
        let may_sleep = is_steady && !self.kubelets.runs_every_probe && !self.is_watched(kinds::EVENT);
        let prober = self.prober(id, kind);
        let began = if let State::Running(running) = &prober.state { running.since } else { now };
        prober.failure = match &outcome {
            Outcome::Passed => None,
            Outcome::Failed(trouble, message) => {
                Some(ProbeFailure { kind, trouble: *trouble, message: message.clone() }.into())
            }
            Outcome::Errored(message) => {
                Some(ProbeFailure { kind, trouble: Trouble::UnknownPort, message: message.clone() }.into())
            }
        };
        if matches!(outcome, Outcome::Errored(_)) {
            return self.arm_probe_after(id, kind, began);
        }
        let has_passed = note.is_none();
        prober.add(has_passed);
        let (streak, threshold) =
            (prober.streak, if has_passed { probe.success_threshold } else { probe.failure_threshold });
        let is_news = streak >= threshold && prober.verdict.replace(has_passed) != Some(has_passed);
        self.changes += u64::from(streak <= SHOWN.into());
        let sleeps = may_sleep && streak >= threshold && (has_passed || !is_news);
        if let Some(next) = self.next_probe_time(id, kind, now).filter(|_| sleeps) {
            self.halt_probe(id, kind);
            self.prober(id, kind).state = State::Asleep { next, period: probe.period };
            if let Some(note) = note {
                self.start_repeat(
                    id.pod,
                    Repeat { key: id.probe_key(kind), note: note.into(), next, period: probe.period },
                );
            }
        } else {
            self.arm_probe_after(id, kind, began);
        }
        if is_news {
            if let Outcome::Failed(_, message) = outcome {
                self.kubelet_decides(id.pod, Reason::ProbeFailed { kind, times: threshold, message });
            }
            self.act_on_verdict(id, kind, has_passed);
        }
    }

    fn act_on_verdict(&mut self, id: ContainerId, kind: ProbeKind, has_passed: bool) {
        if kind == ProbeKind::Readiness && !self.is_kubelet_silent(id.pod) {
            // Readiness reaches the API server without waiting for a sync.
            if std::mem::replace(&mut self.container_mut(id).reported.is_ready, has_passed) != has_passed {
                self.update_conditions(id.pod);
                self.pod_changed(id.pod);
            }
        } else if kind == ProbeKind::Startup || kind == ProbeKind::Liveness && !has_passed {
            self.halt_probe(id, kind);
            self.sync_soon(id.pod);
        }
    }

    fn unhealthy_note(&self, id: ContainerId, kind: ProbeKind, outcome: &Outcome) -> Option<Note> {
        let message = match outcome {
            Outcome::Passed => return None,
            Outcome::Failed(_, message) => format!("{} probe failed: {message}", kind.title()),
            Outcome::Errored(message) => {
                format!("{} probe errored and resulted in unknown state: {message}", kind.title())
            }
        };
        Some(self.about_container(id, Note::warning("Unhealthy", "{}", message.into())))
    }
}
