//! What StatefulSets, DaemonSets and Jobs have in common: each of their pods fills a slot (an ordinal, a node or an
//! index), and the roster keeps the counts and indexes that spare a controller from looking at them all.

use std::rc::Rc;

use serde_json::Value;

use super::history::{History, POD_REVISION, revision_key};
use super::moves::{Hold, Move};
use super::replica_set::{Counts, Failure};
use crate::api::model::seconds;
use crate::api::{ApiError, Selector, kinds};
use crate::cluster::clock::Timer;
use crate::cluster::events::Note;
use crate::cluster::reasons::{Actor, Reason};
use crate::cluster::store::{Id, Index, pair};
use crate::cluster::{Cascade, Cluster};
use crate::manifest::time::Time;

#[derive(Clone, Default)]
pub struct Roster {
    pub selector: Rc<Selector>,
    pub min_ready: Time,
    pub by_slot: Index,
    /// Pods under the pair of their revision's key and their slot.
    pub by_revision: Index,
    /// For each revision that has pods: its key, their number, and how they stand.
    pub tallies: Vec<(u32, u32, Counts)>,
    pub history: History,
    pub failure: Option<Failure>,
    pub hold: Option<Hold>,
}

/// A pod as its controller sees it.
#[derive(Clone, Copy, PartialEq)]
pub struct Member {
    pub owner: Id,
    pub slot: u32,
    pub revision: u32,
    /// This and the next can stay true while the pod terminates.
    pub is_ready: bool,
    pub is_available: bool,
    pub is_terminating: bool,
    pub is_finished: bool,
    pub restarts: u32,
}

impl Member {
    pub fn counts(&self) -> Counts {
        let is_active = !self.is_terminating && !self.is_finished;
        Counts {
            active: is_active.into(),
            ready: (is_active && self.is_ready).into(),
            available: (is_active && self.is_available).into(),
            terminating: self.is_terminating.into(),
        }
    }

    pub fn is_sound(&self) -> bool {
        self.counts().available > 0
    }
}

impl Roster {
    pub fn counts_of(&self, revision: u32) -> Counts {
        self.tallies.iter().find(|tally| tally.0 == revision).map(|tally| tally.2).unwrap_or_default()
    }

    pub fn counts(&self) -> Counts {
        let mut total = Counts::default();
        self.tallies.iter().for_each(|tally| total.add(tally.2, 1));
        total
    }

    /// In the order of their slots.
    pub fn pods_of(&self, revision: u32) -> impl DoubleEndedIterator<Item = Id> {
        self.by_revision.between(pair(revision, 0), pair(revision, u32::MAX)).map(|entry| entry.1)
    }

    fn file(&mut self, pod: Id, member: Member, sign: i32) {
        self.by_slot.set(member.slot.into(), pod, sign > 0);
        self.by_revision.set(pair(member.revision, member.slot), pod, sign > 0);
        let place = self.tallies.iter().position(|tally| tally.0 == member.revision).unwrap_or(self.tallies.len());
        if place == self.tallies.len() {
            self.tallies.push((member.revision, 0, Counts::default()));
        }
        let tally = &mut self.tallies[place];
        tally.1 = tally.1.saturating_add_signed(sign);
        tally.2.add(member.counts(), sign);
        self.tallies.retain(|tally| tally.1 > 0);
    }
}

impl Cluster {
    pub(super) fn roster_written(&mut self, id: Id) {
        let spec = self.store[id].spec();
        let min_ready = seconds(&spec["minReadySeconds"]);
        if !self.rosters.has(id) {
            let selector = Rc::new(Selector::from_label_selector(&spec["selector"]));
            self.store.file_selector(id, &selector, true);
            self.rosters.insert(id, Roster { selector, min_ready, ..Roster::default() });
            self.claim_soon(id);
        }
        let roster = &mut self.rosters[id];
        roster.history.is_stale = true;
        // The change may be the cure, so it is tried at once.
        roster.failure = None;
        if std::mem::replace(&mut roster.min_ready, min_ready) != min_ready {
            self.members_of(id).into_iter().for_each(|pod| self.recount_pod(pod));
        }
        self.wake(id);
    }

    pub(super) fn roster_removed(&mut self, id: Id) {
        for pod in self.members_of(id) {
            self.pods[pod].member = None;
            self.loose_pods.insert(0, pod);
        }
        self.forget_history(id);
        if let Some(roster) = self.rosters.remove(id) {
            self.store.file_selector(id, &roster.selector, false);
        }
    }

    /// In the order of their slots.
    pub(in crate::cluster) fn members_of(&self, owner: Id) -> Vec<Id> {
        self.rosters[owner].by_slot.from(0).map(|entry| entry.1).collect()
    }

    pub(in crate::cluster) fn member(&self, pod: Id) -> Member {
        self.pods[pod].member.expect("the pod came from a roster")
    }

    /// Brings the roster of the pod's controller, if it has one, up to date with the pod.
    pub(super) fn review_member(&mut self, id: Id) {
        let Some(owner) = self.store[id].content.controller.filter(|&owner| self.rosters.has(owner)) else {
            return self.set_member(id, None);
        };
        let is_available = self.is_available(id, self.rosters[owner].min_ready);
        let (object, pod) = (&self.store[id], &self.pods[id]);
        let slot = pod.member.filter(|member| member.owner == owner).map(|member| member.slot);
        let member = Member {
            owner,
            slot: slot.or_else(|| self.slot_of(owner, id)).unwrap_or(i32::MAX as u32),
            revision: self.revision_of(owner, id),
            is_ready: pod.ready_since().is_some(),
            is_available,
            is_terminating: object.deletion.is_some(),
            is_finished: pod.phase.is_final(),
            restarts: pod.containers.iter().map(|container| container.reported.restarts).sum(),
        };
        self.set_member(id, Some(member));
    }

    fn revision_of(&self, owner: Id, pod: Id) -> u32 {
        let own = self.store[pod].content.labels.get(POD_REVISION).map_or(0, |label| revision_key(label));
        let newest = self.rosters[owner].history.revisions.last().map(|newest| newest.key);
        newest.filter(|&newest| newest != own && self.has_current_generation(owner, pod)).unwrap_or(own)
    }

    /// `None` for a pod that the owner has no place for.
    pub(super) fn slot_of(&self, owner: Id, pod: Id) -> Option<u32> {
        match self.store[owner].kind.kind {
            "StatefulSet" => self.ordinal_of(owner, pod),
            "DaemonSet" => Some(self.target_node(pod).unwrap_or_default()),
            _ => Some(self.completion_index(pod)),
        }
    }

    pub(in crate::cluster) fn set_member(&mut self, pod: Id, new: Option<Member>) {
        if self.pods[pod].member == new {
            return;
        }
        let old = std::mem::replace(&mut self.pods[pod].member, new);
        for (member, sign) in [(old, -1), (new, 1)] {
            let Some(member) = member else { continue };
            self.rosters[member.owner].file(pod, member, sign);
            match self.store[member.owner].kind.kind {
                "StatefulSet" => self.count_ordinal(pod, member, sign),
                "DaemonSet" => self.review_daemon_soon(member.owner, member.slot),
                _ => self.count_attempt(pod, member, sign),
            }
        }
        if let Some(old) = old.filter(|old| self.store[old.owner].kind == kinds::JOB) {
            self.settle_attempt(pod, old);
        }
    }

    /// Makes a pod under a generated name, as a DaemonSet or a Job does. Tells whether it could.
    pub(super) fn add_member(&mut self, owner: Id, prefix: &str, template: &Value, why: Move) -> bool {
        if self.is_backing_off(owner) {
            return false;
        }
        let template = self.pod_template_with(owner, prefix, template);
        let name = self.store[owner].name.clone();
        let outcome =
            self.check_new_member(owner, prefix).and_then(|()| self.create_from_template(&name, &template, None));
        if let Ok(pod) = outcome {
            self.record(owner, Note::normal("SuccessfulCreate", "Created pod: {}", self.store[pod].name.name().into()));
            self.explain_move(owner, pod, why);
        }
        self.note_creation(owner, outcome.err(), "Error creating: ")
    }

    pub(super) fn is_backing_off(&self, owner: Id) -> bool {
        self.rosters[owner].failure.as_ref().is_some_and(|failure| self.now() < failure.retry_at)
    }

    /// Records a refusal, under words that lead up to it, and arranges the next try. Tells whether there was none.
    pub(super) fn note_creation(&mut self, owner: Id, refusal: Option<ApiError>, lead: &str) -> bool {
        let earlier = self.rosters[owner].failure.take();
        let Some(error) = refusal else { return true };
        let failure = Failure::after(earlier.as_ref(), &error, self.now());
        self.record(owner, Note::warning("FailedCreate", "{}", [lead, &error.message].concat().into()));
        if earlier.is_none() {
            self.explain_move(owner, owner, Move::Refused { message: failure.message.clone() });
        }
        self.clock.at(failure.retry_at, Timer::Revisit(owner));
        self.rosters[owner].failure = Some(failure);
        false
    }

    pub(super) fn delete_member(&mut self, owner: Id, pod: Id, why: Move) {
        let (name, set) = (self.store[pod].name.name(), &self.store[owner]);
        let message = match set.kind.kind {
            "StatefulSet" => format!("delete Pod {name} in StatefulSet {} successful", set.name.name()),
            _ => format!("Deleted pod: {name}"),
        };
        self.record(owner, Note::normal("SuccessfulDelete", "{}", message.into()));
        self.explain_move(owner, pod, why);
        self.delete_object(pod, Cascade::Background, None);
    }

    pub(in crate::cluster) fn explain_move(&mut self, controller: Id, subject: Id, action: Move) {
        let (actor, subject) = (Actor::Controller(self.store[controller].kind), &self.store[subject]);
        self.decide(actor, subject.name.clone(), Reason::Move { action, is_pod: subject.kind == kinds::POD });
    }

    pub(super) fn set_hold(&mut self, owner: Id, hold: Option<Hold>) {
        let refusal = self.rosters[owner].failure.as_ref().map(|failure| Hold::Refused(failure.message.clone()));
        let hold = refusal.or(hold);
        if self.rosters[owner].hold != hold {
            self.rosters[owner].hold = hold;
            self.changes += 1;
        }
    }
}
