//! The DaemonSet controller: a pod on each node that suits. It looks only at nodes where something has changed.

use std::rc::Rc;

use serde_json::Value;

use super::history::Snapshot;
use super::moves::{Hold, Move};
use super::roster::Member;
use crate::api::kinds;
use crate::api::model::{PodSpec, share_of};
use crate::cluster::Cluster;
use crate::cluster::server::Behaviour;
use crate::cluster::store::{Id, Index, Table};
use crate::manifest::json::{Json, object, omit_empty};

pub const BEHAVIOUR: Behaviour = Behaviour {
    written: Cluster::daemon_set_written,
    removed: |cluster, id| {
        cluster.roster_removed(id);
        cluster.daemon_sets.remove(id);
    },
    render,
    reconcile: Cluster::sync_daemon_set,
    ..Behaviour::STORED
};

/// The troubles of a node that a daemon stays through. The last is only for a pod on the node's network.
const TOLERATED: [(&str, &str); 7] = [
    ("not-ready", "NoExecute"),
    ("unreachable", "NoExecute"),
    ("disk-pressure", "NoSchedule"),
    ("memory-pressure", "NoSchedule"),
    ("pid-pressure", "NoSchedule"),
    ("unschedulable", "NoSchedule"),
    ("network-unavailable", "NoSchedule"),
];
const NODE_TERMS: &str = "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms";

#[derive(Clone, Default)]
pub struct DaemonSet {
    /// The template with a daemon's tolerations, to try against nodes.
    pub pod: Rc<PodSpec>,
    pub is_rolling: bool,
    pub may_surge: bool,
    /// Nodes to look at.
    changed: Index,
    /// Nodes whose pod was refused.
    unserved: Index,
    /// Nodes whose available pod is outdated.
    outdated: Index,
    standings: Table<[bool; FACTS]>,
    /// How many nodes each of the `FACTS` holds for.
    totals: [u32; FACTS],
    /// The generation and totals that the controller last reported.
    status: (u32, [u32; FACTS]),
}

/// What can be true of a node: it should have a pod; it has one, which is ready, available, up to date; it has one
/// and should not; it counts against maxUnavailable or maxSurge.
const FACTS: usize = 7;

const POD_GENERATION: &str = "pod-template-generation";

impl DaemonSet {
    pub fn desired(&self) -> u32 {
        self.totals[0]
    }

    fn busy(&self) -> u32 {
        self.totals[FACTS - 1]
    }
}

impl Cluster {
    fn daemon_set_written(&mut self, id: Id) {
        if !self.daemon_sets.has(id) {
            self.daemon_sets.insert(id, DaemonSet::default());
        }
        let spec = self.store[id].spec();
        let mut pod = spec.at("template.spec").clone();
        add_tolerations(&mut pod);
        let set = &mut self.daemon_sets[id];
        set.pod = Rc::new(PodSpec::read(&pod));
        set.is_rolling = spec.at("updateStrategy.type") == "RollingUpdate";
        set.may_surge = set.is_rolling && share_of(spec.at("updateStrategy.rollingUpdate.maxSurge"), 1, true) > 0;
        self.store.all(kinds::NODE, None).into_iter().for_each(|node| set.changed.insert(0, node));
        self.roster_written(id);
    }

    /// The node has come, changed or gone.
    pub(in crate::cluster) fn tell_daemon_sets(&mut self, node: Id) {
        for set in self.store.all(kinds::DAEMON_SET, None) {
            self.review_daemon_soon(set, node);
        }
    }

    pub(super) fn review_daemon_soon(&mut self, set: Id, node: Id) {
        self.daemon_sets[set].changed.insert(0, node);
        self.wake(set);
    }

    /// The node that a daemon pod is on, or is meant for.
    pub(super) fn target_node(&self, id: Id) -> Option<Id> {
        let pod = &self.pods[id];
        pod.node.or_else(|| self.store.find(kinds::NODE, "", pod.spec.placement.only_node()?))
    }

    /// Such a pod counts as updated whatever it runs. A DaemonSet that is made anew counts from 1 again, so it can take
    /// the orphans of an earlier template for its own.
    pub(super) fn has_current_generation(&self, set: Id, pod: Id) -> bool {
        let generation = self.store[pod].content.labels.get(POD_GENERATION).map(String::as_str);
        generation.is_some() && generation == self.store[set].annotation(crate::api::TEMPLATE_GENERATION)
    }

    fn sync_daemon_set(&mut self, id: Id) {
        self.claim(id, kinds::POD);
        if self.store[id].deletion.is_some() {
            return;
        }
        let was_written = self.rosters[id].history.is_stale;
        let newest = self.newest_revision(id);
        if was_written {
            self.members_of(id).into_iter().for_each(|pod| self.review_member(pod));
        }
        let mut nodes = std::mem::take(&mut self.daemon_sets[id].changed).list(0);
        if !self.is_backing_off(id) {
            self.rosters[id].failure.take_if(|_| self.daemon_sets[id].unserved.is_empty());
            nodes.extend(std::mem::take(&mut self.daemon_sets[id].unserved).get(0));
        }
        for node in nodes {
            self.tend_node(id, node, &newest);
            self.assess_node(id, node, &newest);
        }
        let hold = self.roll_daemons(id, &newest);
        self.set_hold(id, hold);
        self.sample_roster(id);
        let status = (self.store[id].generation, self.daemon_sets[id].totals);
        if std::mem::replace(&mut self.daemon_sets[id].status, status) != status {
            self.touch(id);
        }
        self.trim_revisions(id, newest.id);
    }

    /// Whether the set's pod may start on the node, and whether one may stay there.
    fn wants_node(&self, set: Id, node: Id) -> (bool, bool) {
        let pod = &self.daemon_sets[set].pod;
        let is_meant = |name: &str| ["", name].contains(&pod.written["nodeName"].text());
        let may_stay = self.nodes.has(node)
            && is_meant(self.store[node].name.name())
            && self.node_suits(pod, node)
            && !self.untolerated(pod, node, "NoExecute");
        (may_stay && !self.untolerated(pod, node, "NoSchedule"), may_stay)
    }

    /// Oldest first, without those that have been deleted and have stopped.
    fn daemons_on(&self, set: Id, node: Id) -> Vec<(Id, Member)> {
        let pods = self.rosters[set].by_slot.get(node.into()).map(|pod| (pod, self.member(pod)));
        pods.filter(|(_, member)| !(member.is_terminating && member.is_finished)).collect()
    }

    /// The first pod with an older template and the first with the newest, of those that are not terminating.
    fn old_and_new(&self, set: Id, node: Id, newest: &Snapshot) -> [Option<(Id, Member)>; 2] {
        let pods = self.daemons_on(set, node);
        let is_live = |member: &Member| member.counts().active > 0;
        [false, true]
            .map(|is_new| pods.iter().find(|pod| is_live(&pod.1) && (pod.1.revision == newest.key) == is_new).copied())
    }

    /// Does for one node all that needs no turn in the update.
    fn tend_node(&mut self, id: Id, node: Id, newest: &Snapshot) {
        let DaemonSet { is_rolling, may_surge, .. } = self.daemon_sets[id];
        let (may_start, may_stay) = self.wants_node(id, node);
        let (pods, [old, new]) = (self.daemons_on(id, node), self.old_and_new(id, node, newest));
        let first = old.iter().chain(&new).map(|pod| pod.0).min();
        for &(pod, member) in pods.iter().filter(|pod| !pod.1.is_terminating) {
            let is_old = old.is_some_and(|old| old.0 == pod);
            let is_superseded = match new {
                Some(new) if may_surge && is_old => new.1.is_available || !member.is_ready,
                Some(new) if may_surge => new.0 != pod,
                _ => first != Some(pod),
            };
            let why = match member.is_finished {
                _ if !may_stay => Move::DaemonUnwanted,
                true => Move::Ended,
                _ if is_superseded => Move::DaemonSuperseded,
                _ if is_old && is_rolling && !may_surge && !member.is_available => {
                    Move::Outdated { revision: newest.number }
                }
                _ => continue,
            };
            self.delete_member(id, pod, why);
        }
        let may_replace = may_surge && new.is_none() && old.is_none_or(|old| !old.1.is_available);
        if may_start && (pods.is_empty() || may_replace) {
            self.create_daemon(id, node, newest, old.is_some());
        }
    }

    fn assess_node(&mut self, id: Id, node: Id, newest: &Snapshot) {
        let (is_wanted, first) = (self.wants_node(id, node).0, self.daemons_on(id, node).first().map(|pod| pod.1));
        let (counted, [old, new]) = (first.filter(|_| is_wanted), self.old_and_new(id, node, newest));
        let set = &mut self.daemon_sets[id];
        let is_available = |pod: Option<(Id, Member)>| pod.is_some_and(|pod| pod.1.is_available);
        let facts = [
            is_wanted,
            counted.is_some(),
            counted.is_some_and(|pod| pod.is_ready),
            counted.is_some_and(|pod| pod.is_available),
            counted.is_some_and(|pod| pod.revision == newest.key),
            first.is_some() && !is_wanted,
            if set.may_surge { old.is_some() && new.is_some() } else { is_wanted && !is_available(old.or(new)) },
        ];
        let earlier = set.standings.remove(node).map_or([false; FACTS], |earlier| *earlier);
        for (place, total) in set.totals.iter_mut().enumerate() {
            *total = *total + u32::from(facts[place]) - u32::from(earlier[place]);
        }
        if facts.contains(&true) {
            set.standings.insert(node, facts);
        }
        set.outdated.set(0, node, is_available(old) && new.is_none() && (is_wanted || !set.may_surge));
    }

    /// How many nodes an update may take at once.
    pub(in crate::cluster) fn daemon_limit(&self, id: Id) -> u32 {
        let (set, written) = (&self.daemon_sets[id], self.store[id].spec().at("updateStrategy.rollingUpdate"));
        let field = if set.may_surge { "maxSurge" } else { "maxUnavailable" };
        share_of(&written[field], set.desired(), true).max(1)
    }

    fn roll_daemons(&mut self, id: Id, newest: &Snapshot) -> Option<Hold> {
        let limit = self.daemon_limit(id);
        loop {
            let (roster, set) = (&self.rosters[id], &self.daemon_sets[id]);
            if !set.is_rolling {
                let outdated = roster.counts().active - roster.counts_of(newest.key).active;
                return (outdated > 0).then_some(Hold::OnDelete { outdated });
            }
            let (node, busy, is_surge) = (set.outdated.first(0)?, set.busy(), set.may_surge);
            if busy >= limit {
                return Some(Hold::NodeLimit { busy, limit, is_surge });
            } else if !is_surge {
                let (old, _) = self.old_and_new(id, node, newest)[0]?;
                self.delete_member(id, old, Move::Outdated { revision: newest.number });
            } else if !self.create_daemon(id, node, newest, true) {
                return None;
            }
            self.assess_node(id, node, newest);
        }
    }

    /// The pod goes through the scheduler like any other, with an affinity for its one node.
    fn create_daemon(&mut self, id: Id, node: Id, newest: &Snapshot, is_surge: bool) -> bool {
        let (set, name, mut template) = (&self.store[id], self.store[node].name.clone(), newest.pod_template());
        let generation = set.annotation(crate::api::TEMPLATE_GENERATION);
        template.slot("metadata.labels").put(POD_GENERATION, generation.into());
        let field = object! {"key": "metadata.name", "operator": "In", "values": vec![name.name()]};
        *template.slot("spec").slot(NODE_TERMS) = vec![object! {"matchFields": vec![field]}].into();
        add_tolerations(template.slot("spec"));
        let why = if is_surge { Move::DaemonSurged { node: name } } else { Move::DaemonPlaced { node: name } };
        let was_made = self.add_member(id, &format!("{}-", set.name.name()), &template, why);
        self.daemon_sets[id].unserved.set(0, node, !was_made);
        was_made
    }
}

fn add_tolerations(spec: &mut Value) {
    let mut tolerations = spec["tolerations"].items().to_vec();
    for (trouble, effect) in &TOLERATED[..TOLERATED.len() - usize::from(!spec["hostNetwork"].is_true())] {
        let added = object! {"key": format!("node.kubernetes.io/{trouble}"), "operator": "Exists", "effect": *effect};
        tolerations.retain(|own| added.entries().any(|(field, value)| own[field] != *value));
        tolerations.push(added);
    }
    spec.put("tolerations", tolerations.into());
}

fn render(cluster: &Cluster, id: Id, document: &mut Value) {
    let (generation, [desired, current, ready, available, updated, misscheduled, _]) = cluster.daemon_sets[id].status;
    let counted = |count: u32| omit_empty(count.into());
    let status = object! {
        "desiredNumberScheduled": desired, "currentNumberScheduled": current, "numberReady": ready,
        "numberMisscheduled": misscheduled, "numberAvailable": counted(available),
        "numberUnavailable": counted(desired - available), "updatedNumberScheduled": counted(updated),
        "observedGeneration": counted(generation),
    };
    document.put("status", status);
}
