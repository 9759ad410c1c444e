//! The stored form of a session, which docs/sessions.md specifies. Every later release must read version 1.
//!
//! It holds only what the user did and when, so nothing in it depends on how the engine works.

use std::fmt;

use serde_json::Value;

use super::log::{Action, Entry, NamedPod};
use super::replay::MAX_NAMED_PODS;
use super::{Draft, Session};
use crate::commands::job::Pace;
use crate::manifest::json::{Json, compact, object};
use crate::manifest::time::{HOUR, Time};
use crate::words::{Sentence, sentence};

pub const VERSION: u64 = 1;
pub const MAX_SAVED_BYTES: usize = 4 << 20;
const MAX_ENTRIES: usize = 20_000;
const MAX_DRAFTS: usize = 200;
const LONGEST: Time = 10 * 365 * 24 * HOUR;

#[derive(Clone)]
pub struct Saved {
    pub seed: u64,
    pub log: Vec<Entry>,
    /// The moment on show.
    pub at: Time,
    /// How far the session had come.
    pub end: Time,
    pub drafts: Vec<Draft>,
    /// The name of the file in the editor.
    pub open: String,
    pub is_playing: bool,
}

/// Why a stored session does not open. It displays as the rest of a sentence.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Unreadable {
    Damaged,
    TooLarge,
    Newer(u64),
}

impl fmt::Display for Unreadable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.sentence().english())
    }
}

impl Unreadable {
    /// The rest of a sentence about the link or the file.
    pub fn sentence(&self) -> Sentence {
        match self {
            Unreadable::Damaged => sentence("is cut off or damaged", &[]),
            Unreadable::TooLarge => sentence("is too large", &[]),
            Unreadable::Newer(version) => {
                sentence("comes from a newer Rollout Lab (format {}; this one reads up to {})", &[version, &VERSION])
            }
        }
    }

    pub(super) fn check_version(version: Option<u64>) -> Result<(), Unreadable> {
        match version {
            Some(VERSION) => Ok(()),
            Some(version) if version > VERSION => Err(Unreadable::Newer(version)),
            _ => Err(Unreadable::Damaged),
        }
    }
}

impl Session {
    /// `None` once the log has grown so long that its start is forgotten.
    pub fn save(&self) -> Option<Saved> {
        (self.forgotten == 0).then(|| Saved {
            seed: self.cluster().seed(),
            log: self.log.clone(),
            at: self.now(),
            end: self.latest().now().max(self.log.last().map_or(0, |entry| entry.time)),
            drafts: Vec::new(),
            open: String::new(),
            is_playing: false,
        })
    }
}

impl Saved {
    /// JSON, or `None` if `from_text` would refuse it for its size.
    pub fn to_text(&self) -> Option<String> {
        let drafts = self.drafts.iter().map(|(name, text)| object! {"name": &**name, "text": &**text});
        let text = compact(&object! {
            "version": VERSION,
            // JavaScript's numbers do not hold every seed.
            "seed": self.seed.to_string(),
            "at": self.at,
            "end": self.end,
            "log": self.log.iter().map(entry_json).collect::<Value>(),
            "drafts": drafts.collect::<Value>(),
            "open": self.open.as_str(),
            "playing": self.is_playing,
        });
        (text.len() <= MAX_SAVED_BYTES && fits(self.log.len(), self.drafts.len(), self.end)).then_some(text)
    }

    /// Reads text that anyone may have written.
    pub fn from_text(text: &[u8]) -> Result<Saved, Unreadable> {
        if text.len() > MAX_SAVED_BYTES {
            return Err(Unreadable::TooLarge);
        }
        let json: Value = serde_json::from_slice(text).map_err(|_| Unreadable::Damaged)?;
        Unreadable::check_version(json["version"].as_u64())?;
        if !fits(json["log"].items().len(), json["drafts"].items().len(), json["end"].as_u64().unwrap_or(0)) {
            return Err(Unreadable::TooLarge);
        }
        read(&json).ok_or(Unreadable::Damaged)
    }
}

fn fits(entries: usize, drafts: usize, end: Time) -> bool {
    entries <= MAX_ENTRIES && drafts <= MAX_DRAFTS && end <= LONGEST
}

fn entry_json(entry: &Entry) -> Value {
    let mut json = match &entry.action {
        Action::Start { terminal, script, pace } => {
            object! {"run": &**script, "terminal": *terminal, "scripted": (*pace == Pace::Scripted).then_some(true)}
        }
        Action::Input(job, text) => object! {"input": *job, "text": &**text},
        Action::CloseInput(job) => object! {"close": *job},
        Action::Interrupt(job) => object! {"interrupt": *job},
        Action::Cut(job, slices) => object! {"interrupt": *job, "slices": *slices},
        Action::WriteFile(name, text) => object! {"write": &**name, "text": &**text},
        Action::RemoveFile(name) => object! {"remove": &**name},
    };
    json.put("at", entry.time.into());
    if let Some((time, status)) = entry.end {
        json.put("ended", time.into());
        json.put("status", status.into());
    }
    if !entry.pods.is_empty() {
        let pod = |pod: &NamedPod| object! {"namespace": &*pod.namespace, "name": &*pod.name, "owner": &*pod.owner};
        json.put("pods", entry.pods.iter().map(pod).collect());
    }
    json
}

fn read(json: &Value) -> Option<Saved> {
    let (at, end) = (json["at"].as_u64()?, json["end"].as_u64()?);
    let mut log: Vec<Entry> = Vec::new();
    for item in json["log"].as_array()? {
        let entry = read_entry(item)?;
        let is_in_order = (log.last().map_or(0, |last| last.time)..=end).contains(&entry.time);
        let aims_back = entry.action.job().is_none_or(|job| job < log.len() as u64);
        log.push((is_in_order && aims_back).then_some(entry)?);
    }
    let mut drafts = Vec::new();
    for draft in json["drafts"].items() {
        drafts.push((draft["name"].as_str()?.into(), draft["text"].as_str()?.into()));
    }
    let (seed, open) = (json["seed"].as_str()?.parse().ok()?, json["open"].text().into());
    (at <= end).then_some(Saved { seed, log, at, end, drafts, open, is_playing: json["playing"].is_true() })
}

fn read_entry(json: &Value) -> Option<Entry> {
    let text = json["text"].as_str();
    let action = if let Some(script) = json["run"].as_str() {
        let pace = if json["scripted"].is_true() { Pace::Scripted } else { Pace::Typed };
        Action::Start { terminal: json["terminal"].as_u64()?.try_into().ok()?, script: script.into(), pace }
    } else if let Some(name) = json["write"].as_str() {
        Action::WriteFile(name.into(), text?.into())
    } else if let Some(name) = json["remove"].as_str() {
        Action::RemoveFile(name.into())
    } else if let Some(job) = json["input"].as_u64() {
        Action::Input(job, text?.into())
    } else if let Some(job) = json["close"].as_u64() {
        Action::CloseInput(job)
    } else {
        let job = json["interrupt"].as_u64()?;
        json["slices"].as_u64().map_or(Action::Interrupt(job), |slices| Action::Cut(job, slices))
    };
    let mut pods = Vec::new();
    for pod in json["pods"].items().iter().take(MAX_NAMED_PODS) {
        let field = |key: &str| pod[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        pods.push(NamedPod { namespace: field("namespace")?, name: field("name")?, owner: field("owner")? });
    }
    let end = json["ended"].as_u64().zip(json["status"].as_i64().and_then(|status| status.try_into().ok()));
    Some(Entry { time: json["at"].as_u64()?, action, end, pods })
}
