//! One object's events, counted, combined and throttled as the Kubernetes event recorder does it.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use crate::api::Kind;
use crate::cluster::store::{Name, is_same_text};
use crate::manifest::time::{HOUR, MINUTE, Time};

pub const LIFETIME: Time = HOUR;
/// From the tenth different message for one reason, messages are combined into one event.
const DISTINCT_MESSAGES: usize = 9;
const COMBINING_WINDOW: Time = 10 * MINUTE;
/// A source may send this many events of one type about an object at once, and then one per `REFILL`.
const BURST: u64 = 25;
const REFILL: Time = 5 * MINUTE;
/// As many as a pod has in a quiet life.
const USUAL_EVENTS: usize = 5;

#[derive(Clone)]
pub struct Note {
    /// Of the reason and the detail. It differs between platforms, so it may only save work.
    pub digest: u32,
    pub is_warning: bool,
    pub reason: &'static str,
    /// `{}` stands for `detail`. The two are joined only when someone looks.
    pub template: &'static str,
    pub detail: Rc<str>,
    /// The container's name, and whether it is an init container.
    pub container: Option<(Rc<str>, bool)>,
}

#[derive(Clone)]
pub struct Event {
    pub note: Rc<Note>,
    pub is_combined: bool,
    /// Tells apart events of one millisecond.
    pub number: u32,
    pub first: Time,
    /// 0 until the API server hears of it.
    sent_count: u32,
    sent_time: Time,
    count: u32,
    last: Time,
    is_in_window: bool,
}

/// A skipped probe's event, which recurs with no timer behind it.
#[derive(Clone)]
pub struct Repeat {
    pub key: u64,
    pub note: Rc<Note>,
    pub next: Time,
    pub period: Time,
}

#[derive(Clone)]
pub struct EventLog {
    pub kind: &'static Kind,
    pub name: Name,
    /// The node of a pod.
    pub node: Option<Name>,
    pub events: Vec<Event>,
    pub repeats: Vec<Repeat>,
    /// When the allowance of normal events, and of warnings, will be whole again.
    refilled_at: [Time; 2],
    made: u32,
}

impl PartialEq for Note {
    fn eq(&self, other: &Note) -> bool {
        self.digest == other.digest
            && is_similar(self, other)
            && is_same_text(self.template, other.template)
            && is_same_text(&self.detail, &other.detail)
            && self.container == other.container
    }
}

impl Note {
    pub fn normal(reason: &'static str, template: &'static str, detail: Rc<str>) -> Note {
        let digest = FxBuildHasher.hash_one((reason, &detail)) as u32;
        Note { digest, is_warning: false, reason, template, detail, container: None }
    }

    pub fn warning(reason: &'static str, template: &'static str, detail: Rc<str>) -> Note {
        Note { is_warning: true, ..Note::normal(reason, template, detail) }
    }

    pub fn is_from_scheduler(&self) -> bool {
        matches!(self.reason, "Scheduled" | "FailedScheduling" | "Preempted")
    }
}

impl Event {
    /// The count and time that the API server has heard of, which throttling holds back.
    pub fn sent(&self) -> Option<(u32, Time)> {
        (self.sent_count > 0).then_some((self.sent_count, self.sent_time))
    }
}

impl EventLog {
    pub fn new(kind: &'static Kind, name: Name) -> EventLog {
        EventLog { kind, name, node: None, events: Vec::new(), repeats: Vec::new(), refilled_at: [0; 2], made: 0 }
    }

    /// Gives the event's place if the API server hears of it.
    pub fn record(&mut self, note: Rc<Note>, now: Time) -> Option<usize> {
        self.catch_up(now);
        self.count(note, now, 1)
    }

    /// Records the repeats that have come due.
    pub fn catch_up(&mut self, now: Time) {
        while let Some(repeat) = self.repeats.iter_mut().filter(|one| one.next <= now).min_by_key(|one| one.next) {
            // While throttled, repeats only add to the count, so a run of them is one step.
            let sendable_at = sendable_at(self.refilled_at[usize::from(repeat.note.is_warning)]);
            let more = sendable_at.min(now + 1).saturating_sub(repeat.next + 1) / repeat.period;
            let (note, last) = (repeat.note.clone(), repeat.next + more * repeat.period);
            repeat.next = last + repeat.period;
            self.count(note, last, 1 + more as u32);
        }
    }

    fn count(&mut self, note: Rc<Note>, now: Time, times: u32) -> Option<usize> {
        self.events.retain(|event| event.last + LIFETIME > now);
        let refilled_at = &mut self.refilled_at[usize::from(note.is_warning)];
        let is_free = note.is_from_scheduler();
        let is_sent = is_free || now >= sendable_at(*refilled_at);
        if is_sent && !is_free {
            *refilled_at = now.max(*refilled_at) + REFILL;
        }
        let is_combined = self.must_combine(&note, now);
        let is_same = |event: &Event| match is_combined {
            true => event.is_combined && is_similar(&event.note, &note),
            false => !event.is_combined && event.note == note,
        };
        let place = self.events.iter().position(is_same).unwrap_or(self.events.len());
        if place == self.events.len() {
            self.made += 1;
            let (note, number) = (note.clone(), self.made);
            let event = Event {
                note,
                is_combined,
                number,
                first: now,
                sent_count: 0,
                sent_time: 0,
                count: 0,
                last: now,
                is_in_window: true,
            };
            // Every pod has a log, so it grows in small steps.
            if self.events.len() == self.events.capacity() {
                self.events.reserve_exact(USUAL_EVENTS);
            }
            self.events.push(event);
        }
        let event = &mut self.events[place];
        event.count += times;
        event.last = now;
        event.is_in_window = true;
        if is_sent {
            event.note = note;
            (event.sent_count, event.sent_time) = (event.count, now);
        }
        is_sent.then_some(place)
    }

    fn must_combine(&mut self, note: &Note, now: Time) -> bool {
        let (mut has_any, mut is_open, mut others) = (false, false, 0);
        for event in self.events.iter().filter(|event| is_similar(&event.note, note)) {
            has_any = true;
            is_open |= event.last + COMBINING_WINDOW >= now;
            others += usize::from(!event.is_combined && event.is_in_window && *event.note != *note);
        }
        if has_any && !is_open {
            let similar = self.events.iter_mut().filter(|event| is_similar(&event.note, note));
            similar.for_each(|event| event.is_in_window = false);
        }
        is_open && others >= DISTINCT_MESSAGES
    }
}

fn is_similar(one: &Note, other: &Note) -> bool {
    one.is_warning == other.is_warning && is_same_text(one.reason, other.reason)
}

fn sendable_at(refilled_at: Time) -> Time {
    refilled_at.saturating_sub((BURST - 1) * REFILL)
}
