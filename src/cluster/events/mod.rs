//! Events: kept per object, for an hour, and turned into documents only when someone looks.

mod log;

use std::collections::VecDeque;
use std::rc::Rc;

use serde_json::Value;

pub use log::{Note, Repeat};

use self::log::{Event, EventLog, LIFETIME};
use super::Cluster;
use super::store::{Id, Index, Table};
use crate::api::kinds;
use crate::manifest::json::{Json, object};
use crate::manifest::order;
use crate::manifest::time::{SECOND, Time, timestamp, unix_seconds};

const RECENT_NOTES: usize = 128;

/// The objects of one name that have events, whatever their kind.
#[derive(Clone)]
pub struct EventSubjects(Vec<Id>);

#[derive(Clone, Default)]
pub struct Events {
    logs: Table<EventLog>,
    /// Every id in `logs`.
    subjects: Index,
    /// Deleted objects, whose events outlive them, with the time of each deletion.
    departed: VecDeque<(Time, Id)>,
    /// The latest note of each hash. The pods of a template have the same things said of them, and share each note.
    recent: Vec<Option<Rc<Note>>>,
}

impl Events {
    /// When each of an object's events first happened.
    pub fn first_times(&self, subject: Id) -> impl Iterator<Item = Time> {
        self.logs.get(subject).into_iter().flat_map(|log| &log.events).map(|event| event.first)
    }

    fn share(&mut self, note: Note) -> Rc<Note> {
        self.recent.resize(RECENT_NOTES, None);
        let recent = &mut self.recent[note.digest as usize % RECENT_NOTES];
        recent.take_if(|recent| **recent != note);
        recent.get_or_insert_with(|| Rc::new(note)).clone()
    }
}

impl Cluster {
    pub(super) fn record(&mut self, subject: Id, note: Note) {
        let (now, note) = (self.now(), self.events.share(note));
        let Some(place) = self.event_log(subject).record(note, now) else { return };
        self.changes += 1;
        if self.is_watched(kinds::EVENT) {
            let log = &self.events.logs[subject];
            let change = if log.events[place].sent().is_some_and(|sent| sent.0 > 1) { "MODIFIED" } else { "ADDED" };
            let document = self.event_document(subject, log, &log.events[place]);
            self.announce(kinds::EVENT, change, &document);
        }
    }

    pub(super) fn note_node(&mut self, pod: Id, node: Id) {
        self.event_log(pod).node = Some(self.store[node].name.clone());
    }

    pub(super) fn start_repeat(&mut self, subject: Id, repeat: Repeat) {
        let repeats = &mut self.event_log(subject).repeats;
        repeats.insert(repeats.partition_point(|other| other.key < repeat.key), repeat);
    }

    pub(super) fn stop_repeat(&mut self, subject: Id, key: u64) {
        let now = self.now();
        let log = self.event_log(subject);
        log.catch_up(now);
        log.repeats.retain(|repeat| repeat.key != key);
    }

    fn event_log(&mut self, subject: Id) -> &mut EventLog {
        if !self.events.logs.has(subject) {
            let object = &self.store[subject];
            self.events.logs.insert(subject, EventLog::new(object.kind, object.name.clone()));
            self.events.subjects.insert(0, subject);
        }
        &mut self.events.logs[subject]
    }

    pub(super) fn retire_events(&mut self, subject: Id) {
        let (now, events) = (self.now(), &mut self.events);
        events.departed.push_back((now, subject));
        while let Some(&(_, expired)) = events.departed.front().filter(|departure| departure.0 + LIFETIME <= now) {
            events.departed.pop_front();
            events.logs.remove(expired);
            events.subjects.remove(0, expired);
        }
    }

    /// The events about an object, oldest first.
    pub fn events_about(&self, document: &Value) -> Vec<Value> {
        self.store.id_of(document.at("metadata.uid").text()).map_or(Vec::new(), |id| self.events_of(id))
    }

    /// In the order of their events' names, which begin with theirs and a dot.
    pub fn event_subjects(&self, namespace: Option<&str>) -> Vec<EventSubjects> {
        let mut subjects: Vec<(String, Id)> = Vec::new();
        for id in self.events.subjects.get(0) {
            let log = &self.events.logs[id];
            if namespace.is_none_or(|wanted| wanted == event_namespace(log)) {
                subjects.push(([event_namespace(log), "/", log.name.name(), "."].concat(), id));
            }
        }
        order::sort(&mut subjects, &|left, right| left.0.cmp(&right.0));
        let namesakes = subjects.chunk_by(|left, right| left.0 == right.0);
        namesakes.map(|namesakes| EventSubjects(namesakes.iter().map(|subject| subject.1).collect())).collect()
    }

    /// In the order of their names.
    pub fn events_of_subjects(&self, subjects: &EventSubjects) -> Vec<Value> {
        let mut events: Vec<Value> = subjects.0.iter().flat_map(|id| self.events_of(*id)).collect();
        order::sort(&mut events, &|left, right| left["metadata"]["name"].text().cmp(right["metadata"]["name"].text()));
        events
    }

    pub(super) fn list_events(&self, namespace: Option<&str>) -> Vec<Value> {
        self.event_subjects(namespace).iter().flat_map(|subjects| self.events_of_subjects(subjects)).collect()
    }

    /// The newest events with the time of each, newest first. Only those become documents.
    pub fn latest_events(&self, count: usize) -> Vec<(Time, Value)> {
        let mut subjects: Vec<(Time, Id)> = Vec::new();
        for id in self.events.subjects.get(0) {
            let log = &self.events.logs[id];
            let last = log.events.iter().filter_map(|event| Some(event.sent()?.1)).max().unwrap_or(0);
            let time = if log.repeats.is_empty() { last } else { self.now() };
            subjects.insert(subjects.partition_point(|other| other.0 > time), (time, id));
            subjects.truncate(count);
        }
        let mut events: Vec<_> =
            subjects.iter().flat_map(|(_, id)| self.timed_events_of(*id).into_iter().rev()).collect();
        order::sort(&mut events, &|left, right| right.0.cmp(&left.0));
        events.truncate(count);
        events
    }

    fn events_of(&self, subject: Id) -> Vec<Value> {
        self.timed_events_of(subject).into_iter().map(|(_, document)| document).collect()
    }

    fn timed_events_of(&self, subject: Id) -> Vec<(Time, Value)> {
        let Some(mut log) = self.events.logs.get(subject).cloned() else { return Vec::new() };
        log.catch_up(self.now());
        let timed = |event: &Event| {
            let (_, last) = event.sent().filter(|sent| sent.1 + LIFETIME > self.now())?;
            Some((last, self.event_document(subject, &log, event)))
        };
        log.events.iter().filter_map(timed).collect()
    }

    fn event_document(&self, subject: Id, log: &EventLog, event: &Event) -> Value {
        let (note, (count, last)) = (&event.note, event.sent().unwrap_or_default());
        let nanoseconds = unix_seconds(event.first) as u64 * 1_000_000_000 + event.first % SECOND * 1_000_000;
        let message = note.template.replace("{object}", log.name.key()).replacen("{}", &note.detail, 1);
        let field_path = note.container.as_ref().map(|(name, is_init)| {
            format!("spec.{}{{{name}}}", if *is_init { "initContainers" } else { "containers" })
        });
        let mut document = object! {
            "apiVersion": "v1", "kind": "Event", "reason": note.reason,
            "type": if note.is_warning { "Warning" } else { "Normal" },
            "message": if event.is_combined { format!("(combined from similar events): {message}") } else { message },
            "metadata": object! {
                "name": format!("{}.{:x}", log.name.name(), nanoseconds + u64::from(event.number)),
                "namespace": event_namespace(log), "creationTimestamp": timestamp(event.first),
                "resourceVersion": last.to_string(), "uid": self.store.uid(!subject.wrapping_add(event.number << 22)),
            },
            "involvedObject": object! {
                "apiVersion": log.kind.api_version(), "kind": log.kind.kind, "name": log.name.name(),
                "namespace": log.kind.namespaced.then(|| log.name.namespace()), "uid": self.store.uid(subject),
                "fieldPath": field_path,
            },
        };
        describe_source(&mut document, log, event);
        // The scheduler uses the newer events API, which has no count and no first and last time.
        if note.is_from_scheduler() {
            let moment = |time: Time| timestamp(time).replace('Z', &format!(".{:03}000Z", time % SECOND));
            document.put("eventTime", moment(event.first).into());
            document
                .put("series", (count > 1).then(|| object! {"count": count, "lastObservedTime": moment(last)}).into());
            document.slot("firstTimestamp");
            document.slot("lastTimestamp");
        } else {
            document.put("count", count.into());
            document.put("firstTimestamp", timestamp(event.first).into());
            document.put("lastTimestamp", timestamp(last).into());
            document.slot("eventTime");
        }
        document
    }
}

fn describe_source(document: &mut Value, log: &EventLog, event: &Event) {
    let host = log.node.as_ref().map(|node| node.name());
    let (component, instance, source) = if event.note.is_from_scheduler() {
        document.put("action", (if event.note.is_warning { "Scheduling" } else { "Binding" }).into());
        ("default-scheduler".to_owned(), "default-scheduler-control-plane", object! {})
    } else {
        let (component, host) = match (event.note.reason, log.kind.kind) {
            ("TaintManagerEviction", _) => ("taint-eviction-controller".to_owned(), None),
            ("FailedAttachVolume", _) => ("attachdetach-controller".to_owned(), None),
            (_, "PersistentVolumeClaim") => ("persistentvolume-controller".to_owned(), None),
            ("NodeNotReady", _) => ("node-controller".to_owned(), None),
            (_, "Node") => ("kubelet".to_owned(), Some(log.name.name())),
            (_, "PodDisruptionBudget") => ("controllermanager".to_owned(), None),
            (_, "HorizontalPodAutoscaler") => ("horizontal-pod-autoscaler".to_owned(), None),
            _ if host.is_some() => ("kubelet".to_owned(), host),
            (_, kind) => (format!("{}-controller", kind.to_ascii_lowercase()), None),
        };
        (component.clone(), host.unwrap_or_default(), object! {"component": component, "host": host})
    };
    document.put("reportingComponent", component.into());
    document.put("reportingInstance", instance.into());
    document.put("source", source);
}

fn event_namespace(log: &EventLog) -> &str {
    if log.kind.namespaced { log.name.namespace() } else { "default" }
}
