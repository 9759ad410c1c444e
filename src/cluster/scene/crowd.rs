//! The pods of a workload that has too many for a card each.

use rustc_hash::FxHashMap;

use super::{GroupView, PodStage, PodView};
use crate::cluster::Cluster;
use crate::cluster::store::Id;

/// All that a crowd shows of a pod. It holds no text, so thousands are quick to list and to compare.
#[derive(Clone, Copy, PartialEq)]
pub struct Speck {
    id: Id,
    /// As `NodeView::id`.
    pub node: Option<Id>,
    pub stage: PodStage,
    pub colour: u32,
}

impl Cluster {
    pub(super) fn specks(&self, ids: &mut dyn Iterator<Item = Id>, colour: u32) -> Vec<Speck> {
        let pods = ids.filter_map(|id| Some((id, self.pods.get(id)?)));
        pods.map(|(id, pod)| Speck { id, node: pod.node, stage: self.stage_of(id, pod).0, colour }).collect()
    }

    /// Goes by one pod, as all of a group have their template's labels.
    pub(super) fn selects_crowd(&self, service: Id, group: &GroupView) -> bool {
        let selector = self.network.services[service].spec.selector.as_ref();
        group
            .crowd
            .first()
            .zip(selector)
            .is_some_and(|(speck, selector)| selector.matches(&self.store[speck.id].content.labels))
    }

    /// Its namespace, and all that a card would show.
    pub fn pod_of(&self, speck: Speck) -> Option<(String, PodView)> {
        let view = self.pod_views(&mut std::iter::once(speck.id), 0).pop()?;
        Some((self.store[speck.id].name.namespace().to_owned(), view))
    }
}

/// Gives each pod a place that it keeps. A new pod takes the first that is free.
#[derive(Default)]
pub struct Seating {
    seats: Vec<Option<Speck>>,
    places: FxHashMap<Id, usize>,
}

impl Seating {
    pub fn seat(&mut self, specks: &[Speck]) {
        // Pods close up only when a rollout or a scale-down is over, and has left many gaps.
        let is_calm = || specks.iter().all(|speck| speck.stage == PodStage::Ready && speck.colour == specks[0].colour);
        if specks.len() * 10 < self.seats.len() * 9 && is_calm() {
            *self = Seating::default();
        }
        let (mut seats, mut newcomers) = (vec![None; self.seats.len()], Vec::new());
        for speck in specks {
            match self.places.get(&speck.id) {
                Some(&place) => seats[place] = Some(*speck),
                None => newcomers.push(*speck),
            }
        }
        for (before, after) in self.seats.iter().zip(&seats) {
            if let (Some(gone), None) = (before, after) {
                self.places.remove(&gone.id);
            }
        }
        seats.resize(seats.len().max(specks.len()), None);
        for ((place, seat), speck) in seats.iter_mut().enumerate().filter(|seat| seat.1.is_none()).zip(newcomers) {
            *seat = Some(speck);
            self.places.insert(speck.id, place);
        }
        seats.truncate(seats.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        self.seats = seats;
    }

    pub fn seats(&self) -> &[Option<Speck>] {
        &self.seats
    }
}
