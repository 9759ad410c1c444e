//! Which nodes to look at. In a large cluster the scheduler goes round the nodes and weighs only the next few that
//! fit, so a choice costs the same whatever the size. Where few nodes fit, it looks first where they must be.

use std::rc::Rc;

use super::filters::Objection::{ExclusiveClaim, NoVolume, Volume};
use super::filters::{Applicant, Objections};
use super::refusal::Census;
use crate::api::kinds;
use crate::api::model::PodRule;
use crate::cluster::Cluster;
use crate::cluster::store::Id;

/// Up to this many nodes, every one is weighed every time.
pub const FEW_NODES: usize = 32;
pub const CANDIDATES: usize = 8;
/// What the real scheduler weighs at the least. Preferences need that many to be felt.
const CANDIDATES_FOR_PREFERENCES: usize = 100;

/// The last class to fit nowhere. It can fit only on nodes that have gained room since.
#[derive(Clone)]
pub struct DeadEnd {
    class: u64,
    census: Rc<Census>,
    freed: Vec<Id>,
}

impl Cluster {
    /// There may be new room on this node or, with `None`, on any.
    pub(super) fn note_room(&mut self, node: Option<Id>) {
        match (&mut self.scheduler.dead_end, node) {
            (Some(end), Some(node)) if end.freed.contains(&node) => {}
            (Some(end), Some(node)) if end.freed.len() < FEW_NODES => end.freed.push(node),
            (end, _) => *end = None,
        }
    }

    pub(super) fn find_node(&mut self, applicant: &Applicant) -> Result<Id, Rc<Census>> {
        let fits = |cluster: &Cluster, node: Id| cluster.objections(applicant, node).is_empty();
        if let Some(node) = self.pods[applicant.pod].nominated.filter(|&node| fits(self, node)) {
            return Ok(node);
        }
        if let Some(name) = applicant.spec.placement.only_node() {
            let (node, mut census) = (self.store.find(kinds::NODE, "", name), Census::default());
            census.add_unnamed(self.nodes.len() - usize::from(node.is_some()));
            return node.filter(|&node| census.add(node, self.objections(applicant, node))).ok_or(census.into());
        }
        if self.nodes.len() <= FEW_NODES {
            return self.go_round(applicant, usize::MAX);
        }
        if let Some(mut end) = self.scheduler.dead_end.take_if(|end| end.class == applicant.class()) {
            end.freed.retain(|&node| fits(self, node));
            let found = self.best(applicant, &end.freed).ok_or(end.census.clone());
            self.scheduler.dead_end = Some(end);
            return found;
        }
        let wanted = if applicant.has_preferences() { CANDIDATES_FOR_PREFERENCES } else { CANDIDATES };
        let found = self.least_crowded(applicant, wanted).map_or_else(|| self.go_round(applicant, wanted), Ok);
        // A claim can come right without any news of a node.
        if let Some(census) = found
            .clone()
            .err()
            .filter(|census| !census.objections.meets(Objections::of(&[ExclusiveClaim, Volume, NoVolume])))
        {
            self.scheduler.dead_end = Some(DeadEnd { class: applicant.class(), census, freed: Vec::new() });
        }
        found
    }

    /// A pod that must be spread over nodes can go only to those that its tally has at the bottom.
    fn least_crowded(&self, applicant: &Applicant, wanted: usize) -> Option<Id> {
        applicant.terms().find_map(|(term, tally, counts_itself)| {
            let (PodRule::Spread { max_skew, is_required: true }, tally) = (term.rule, self.tally(tally)) else {
                return None;
            };
            let nodes = tally.nodes_up_to(tally.fewest() + max_skew - u32::from(counts_itself));
            let fitting: Vec<Id> =
                nodes.filter(|&node| self.objections(applicant, node).is_empty()).take(wanted).collect();
            self.best(applicant, &fitting)
        })
    }

    fn go_round(&mut self, applicant: &Applicant, wanted: usize) -> Result<Id, Rc<Census>> {
        let (ring, cursor, mut census) = (&self.scheduler.ring, self.scheduler.cursor, Census::default());
        let nodes =
            ring.from(cursor.into()).chain(ring.from(0).take_while(|entry| entry.1 < cursor)).map(|entry| entry.1);
        let fitting: Vec<Id> =
            nodes.filter(|&node| census.add(node, self.objections(applicant, node))).take(wanted).collect();
        if fitting.len() == wanted {
            self.scheduler.cursor = fitting[wanted - 1] + 1;
        }
        self.best(applicant, &fitting).ok_or_else(|| census.into())
    }
}
