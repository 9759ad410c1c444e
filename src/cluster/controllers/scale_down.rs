//! The order in which a ReplicaSet gives up its pods, kept up to date from its first scale-down on.
//!
//! Pods that are not running go first, then unready ones, then those with the lowest deletion cost, then those on
//! the node with most pods of the same Deployment, then the newest. That fourth key changes for every pod of a node
//! at once, so the order has two levels: pods within each node, and nodes by their first pod.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::cluster::reasons::Choice;
use crate::cluster::store::{Id, Index};
use crate::manifest::time::Time;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Health {
    Unscheduled,
    Pending,
    Unready,
    Ready,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub health: Health,
    pub cost: i32,
    /// Filled in only where nodes are compared.
    pub crowd: Reverse<u32>,
    pub ready_since: Reverse<Time>,
    pub restarts: Reverse<u32>,
    pub pod: Reverse<Id>,
    /// 0 for none.
    pub node: Id,
}

#[derive(Clone, Default)]
pub struct ScaleDownOrder {
    /// Under their nodes.
    pods: BTreeSet<(Id, Option<Rank>)>,
    /// Each node's first pod, all under node 0.
    firsts: BTreeSet<(Id, Option<Rank>)>,
    /// The nodes that have changed, which stay out of `firsts` until someone asks.
    unsettled: Index,
    /// Pods of this ReplicaSet and its siblings, by node.
    crowds: FxHashMap<u64, u32>,
}

impl ScaleDownOrder {
    pub fn set(&mut self, rank: Rank, is_present: bool) {
        self.unsettle(rank.node);
        file(&mut self.pods, (rank.node, Some(rank)), is_present);
    }

    pub fn change_crowd(&mut self, node: Id, change: i32) {
        self.unsettle(node);
        let crowd = self.crowds.entry(node.into()).or_default();
        *crowd = crowd.saturating_add_signed(change);
    }

    fn unsettle(&mut self, node: Id) {
        if !self.unsettled.has(0, node) {
            self.unsettled.insert(0, node);
            self.file_first(node, false);
        }
    }

    fn file_first(&mut self, node: Id, is_filed: bool) {
        if let Some(first) = self.next_on(node, None) {
            file(&mut self.firsts, (0, Some(first)), is_filed);
        }
    }

    /// The node's next pod after `previous`, with its crowd filled in.
    fn next_on(&self, node: Id, previous: Option<Rank>) -> Option<Rank> {
        let previous = previous.map(|rank| Rank { crowd: Reverse(0), ..rank });
        let next = self.pods.range((node, previous)..).find(|entry| entry.1 != previous)?.1?;
        let crowd = self.crowds.get(&node.into()).copied().unwrap_or_default();
        (next.node == node).then_some(Rank { crowd: Reverse(crowd), ..next })
    }

    /// The first pods to go, each with what set it apart from the one after it.
    pub fn first(&mut self, count: usize) -> Vec<(Id, Choice)> {
        std::mem::take(&mut self.unsettled).get(0).for_each(|node| self.file_first(node, true));
        let mut contenders = BTreeSet::new();
        self.firsts.iter().take(count + 1).for_each(|&entry| file(&mut contenders, entry, true));
        let mut chosen = Vec::new();
        while let Some(rank) = contenders.first().and_then(|entry| entry.1).filter(|_| chosen.len() < count) {
            file(&mut contenders, (0, Some(rank)), false);
            if let Some(next) = self.next_on(rank.node, Some(rank)) {
                file(&mut contenders, (0, Some(next)), true);
            }
            let last = self.firsts.last().and_then(|entry| entry.1).unwrap_or(rank);
            chosen.push((rank.pod.0, if count >= self.pods.len() { Choice::All } else { choice(&rank, &last) }));
        }
        chosen
    }
}

fn file(set: &mut BTreeSet<(Id, Option<Rank>)>, entry: (Id, Option<Rank>), is_filed: bool) {
    if is_filed {
        set.insert(entry)
    } else {
        set.remove(&entry)
    };
}

fn choice(rank: &Rank, other: &Rank) -> Choice {
    match rank.health {
        Health::Unscheduled | Health::Pending => Choice::NotRunning,
        Health::Unready => Choice::NotReady,
        Health::Ready if rank.cost < other.cost.max(0) => Choice::Cheapest,
        Health::Ready if rank.crowd != other.crowd => Choice::Crowded,
        Health::Ready => Choice::Newest,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::chance::mix;

    #[test]
    fn agrees_with_sorting_every_pod() {
        let mut order = ScaleDownOrder::default();
        let mut ranks = Vec::new();
        for pod in 1..200 {
            let draw = |salt: u64, range: u64| mix(u64::from(pod) * 8 + salt) % range;
            let rank = Rank {
                health: [Health::Pending, Health::Unready, Health::Ready, Health::Ready][draw(0, 4) as usize],
                cost: draw(1, 3) as i32,
                crowd: Reverse(0),
                ready_since: Reverse(draw(2, 5)),
                restarts: Reverse(0),
                pod: Reverse(pod),
                node: 1 + draw(3, 12) as Id,
            };
            order.set(rank, true);
            order.change_crowd(rank.node, 1);
            ranks.push(rank);
        }
        let crowd = |node| ranks.iter().filter(|rank| rank.node == node).count() as u32;
        let mut sorted: Vec<Rank> =
            ranks.iter().map(|&rank| Rank { crowd: Reverse(crowd(rank.node)), ..rank }).collect();
        sorted.sort();
        for count in [1, 5, 60, 199] {
            let chosen: Vec<Id> = order.first(count).iter().map(|choice| choice.0).collect();
            assert_eq!(chosen, sorted[..count].iter().map(|rank| rank.pod.0).collect::<Vec<_>>());
        }
    }
}
