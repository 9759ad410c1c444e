//! Running counts of the pods that affinity and spread rules select, by topology domain.
//!
//! A domain is the nodes that share one value of a label. Pods with the same rule share a tally, which lives for as
//! long as it counts some pod.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::api::model::{PodRule, PodSpec, PodTerm, count};
use crate::api::{Labels, Selector, kinds};
use crate::cluster::nodes::Node;
use crate::cluster::store::{Id, Index, Table, label_key, pair};
use crate::cluster::{Cluster, chance};
use crate::manifest::json::{Json, object};

#[derive(Clone, Default)]
pub struct Tallies {
    all: Table<Tally>,
    last_id: Id,
    by_key: Index,
    /// Each under one label that its selector needs, or under 0.
    by_label: Index,
    /// The tallies of spread constraints, which count nodes too.
    spreads: Index,
}

#[derive(Clone)]
pub struct Tally {
    pub key: u64,
    rule: Rc<Rule>,
    /// By domain and `Part`.
    counts: FxHashMap<u64, u32>,
    pub selected: u32,
    holders: u32,
    pub domains: u32,
    /// A spread constraint's domains, in order of their numbers of selected pods.
    levels: Index,
}

/// A pod term as one pod means it.
struct Rule {
    spec: Rc<PodSpec>,
    term: usize,
    /// `None` selects no pod.
    selector: Option<Selector>,
    namespace: String,
    label: u64,
    min_domains: u32,
    /// Each node is a domain, and stands for it.
    is_by_node: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Selected,
    /// A pod that has the anti-affinity.
    Holder,
    Node,
}

/// One pod's place in one tally.
#[derive(Clone, Copy, PartialEq)]
pub struct Entry {
    pub tally: Id,
    part: Part,
    domain: u64,
}

pub fn adjust(counts: &mut FxHashMap<u64, u32>, key: u64, sign: i32) -> u32 {
    let count = counts.remove(&key).unwrap_or_default().saturating_add_signed(sign);
    if count > 0 {
        counts.insert(key, count);
    }
    count
}

impl Tally {
    fn term(&self) -> &PodTerm {
        &self.rule.spec.placement.pod_terms[self.rule.term]
    }

    fn domain_of(&self, node: &Node) -> Option<u64> {
        let value = node.content.labels.get(&self.term().topology_key)?;
        Some(if self.rule.is_by_node { node.id.into() } else { chance::hash(&[value]) } << 2)
    }

    fn count(&self, domain: u64, part: Part) -> u32 {
        self.counts.get(&(domain | part as u64)).copied().unwrap_or_default()
    }

    /// `None` if the node is in no domain.
    pub fn selected_beside(&self, node: &Node) -> Option<u32> {
        self.domain_of(node).map(|domain| self.count(domain, Part::Selected))
    }

    pub fn is_held(&self) -> bool {
        self.holders > 0
    }

    pub fn is_held_beside(&self, node: &Node) -> bool {
        self.domain_of(node).is_some_and(|domain| self.count(domain, Part::Holder) > 0)
    }

    /// The pods in the emptiest domain.
    pub fn fewest(&self) -> u32 {
        let lowest = self.levels.from(0).next().filter(|_| self.domains >= self.rule.min_domains);
        lowest.map_or(0, |entry| (entry.0 >> 32) as u32)
    }

    /// If each node is a domain, those with at most so many selected pods, emptiest first.
    pub fn nodes_up_to(&self, most: u32) -> impl Iterator<Item = Id> {
        self.levels
            .from(0)
            .take_while(move |entry| self.rule.is_by_node && entry.0 >> 32 <= most.into())
            .map(|entry| entry.1)
    }

    /// Tells whether this may have made room on a node other than the one concerned.
    fn change(&mut self, domain: u64, part: Part, sign: i32) -> bool {
        let (count, fewest) = (adjust(&mut self.counts, domain | part as u64, sign), self.fewest());
        match part {
            Part::Holder => self.holders = self.holders.saturating_add_signed(sign),
            Part::Selected => {
                self.selected = self.selected.saturating_add_signed(sign);
                if self.term().is_spread() {
                    self.file_domain(domain, count.saturating_add_signed(-sign), false);
                    self.file_domain(domain, count, true);
                }
            }
            // A node comes and goes without its pods, so a domain starts and ends empty.
            Part::Node if count == u32::from(sign > 0) => {
                self.domains = self.domains.saturating_add_signed(sign);
                self.file_domain(domain, 0, sign > 0);
            }
            Part::Node => {}
        }
        let is_by_node = self.rule.is_by_node;
        match self.term().rule {
            PodRule::Join => count == 1 && sign > 0 || self.selected == 0,
            PodRule::Avoid => count == 0 && !is_by_node,
            PodRule::Spread { is_required, .. } => is_required && (self.fewest() > fewest || sign < 0 && !is_by_node),
            PodRule::Prefer(_) => false,
        }
    }

    fn file_domain(&mut self, domain: u64, pods: u32, is_filed: bool) {
        self.levels.set(pair(pods, (domain >> 34) as u32), (domain >> 2) as Id, is_filed);
    }
}

/// The term's selector, with what `matchLabelKeys` and `mismatchLabelKeys` take from the pod's own labels.
fn full_selector(term: &Value, labels: &Labels) -> Value {
    let mut selector = term["labelSelector"].clone();
    let mut expressions = selector["matchExpressions"].items().to_vec();
    for (field, operator) in [("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")] {
        for (key, value) in term[field].items().iter().filter_map(|key| labels.get_key_value(key.text())) {
            expressions.push(object! {"key": key.as_str(), "operator": operator, "values": vec![value.as_str()]});
        }
    }
    if !selector.is_null() {
        selector.put("matchExpressions", expressions.into());
    }
    selector
}

impl Cluster {
    pub(super) fn tally(&self, id: Id) -> &Tally {
        &self.scheduler.tallies.all[id]
    }

    /// The tally for one of a pod's terms, which is counted now if there is none.
    pub(super) fn tally_for(&mut self, pod: Id, place: usize) -> Id {
        let (spec, object) = (self.pods[pod].spec.clone(), &self.store[pod]);
        let (term, namespace) = (&spec.placement.pod_terms[place], object.name.namespace().to_owned());
        let own_value = |key: &Value| object.content.labels.get(key.text()).map_or("", String::as_str);
        let keys = term.written["matchLabelKeys"].items().iter().chain(term.written["mismatchLabelKeys"].items());
        let mut parts: Vec<&str> = keys.map(own_value).collect();
        parts.extend([namespace.as_str(), &term.likeness]);
        let key = chance::hash(&parts);
        if let Some(id) = self.scheduler.tallies.by_key.first(key) {
            return id;
        }
        let written = full_selector(&term.written, &object.content.labels);
        let selector = (!written.is_null()).then(|| Selector::from_label_selector(&written));
        let tallies = &mut self.scheduler.tallies;
        let labels = selector.iter().flat_map(Selector::equalities).map(|(key, value)| label_key(key, value));
        let label = tallies.by_label.rarest(&labels.collect::<Vec<_>>()).unwrap_or_default();
        let is_local = term.written["namespaces"].is_null() && term.written["namespaceSelector"].is_null();
        let scope = is_local.then_some(namespace.as_str());
        let pods = selector.as_ref().map_or(Vec::new(), |selector| self.store.select(kinds::POD, scope, selector));
        let min_domains = count(&term.written["minDomains"]).max(1);
        let is_by_node = term.topology_key == "kubernetes.io/hostname";
        let rule =
            Rc::new(Rule { spec: spec.clone(), term: place, selector, namespace, label, min_domains, is_by_node });
        tallies.last_id += 1;
        let (id, counts, levels) = (tallies.last_id, FxHashMap::default(), Index::default());
        tallies.all.insert(id, Tally { key, rule, counts, selected: 0, holders: 0, domains: 0, levels });
        self.file_tally(id, true);
        if term.is_spread() {
            self.nodes_by_age().collect::<Vec<_>>().into_iter().for_each(|node| self.count_node_in(id, node, 1));
        }
        pods.into_iter().for_each(|pod| self.recount_presence(pod));
        id
    }

    fn file_tally(&mut self, id: Id, is_filed: bool) {
        let Tallies { all, by_key, by_label, spreads, .. } = &mut self.scheduler.tallies;
        by_key.set(all[id].key, id, is_filed);
        by_label.set(all[id].rule.label, id, is_filed);
        spreads.set(0, id, is_filed && all[id].term().is_spread());
    }

    pub(super) fn drop_tally_if_idle(&mut self, id: Id) {
        if self.scheduler.tallies.all.get(id).is_some_and(|tally| tally.selected + tally.holders == 0) {
            self.file_tally(id, false);
            self.scheduler.tallies.all.remove(id);
        }
    }

    pub(super) fn tallies_selecting(&self, pod: Id) -> Vec<Id> {
        let (tallies, object) = (&self.scheduler.tallies, &self.store[pod]);
        if tallies.all.len() == 0 {
            return Vec::new();
        }
        let candidates = object.content.label_keys.iter().chain(&[0]).flat_map(|&label| tallies.by_label.get(label));
        let selects = |id: &Id| {
            let tally = &tallies.all[*id];
            tally.rule.selector.as_ref().is_some_and(|selector| selector.matches(&object.content.labels))
                && self.reaches(tally, object.name.namespace())
        };
        candidates.filter(selects).collect()
    }

    fn reaches(&self, tally: &Tally, namespace: &str) -> bool {
        let (listed, selector) =
            (tally.term().written["namespaces"].items(), &tally.term().written["namespaceSelector"]);
        if selector.is_null() && listed.is_empty() {
            return namespace == tally.rule.namespace;
        }
        let found = self.store.find(kinds::NAMESPACE, "", namespace).filter(|_| !selector.is_null());
        listed.iter().any(|name| name == namespace)
            || found.is_some_and(|id| Selector::from_label_selector(selector).matches(&self.store[id].content.labels))
    }

    /// A spread constraint leaves out the nodes that its policies rule out.
    fn counted_domain(&self, tally: &Tally, node: Id) -> Option<u64> {
        let (spec, term, state) = (&tally.rule.spec, tally.term(), &self.nodes[node]);
        let is_labelled = |other: &PodTerm| {
            !matches!(other.rule, PodRule::Spread { is_required: true, .. })
                || state.content.labels.contains_key(&other.topology_key)
        };
        let is_counted = !term.is_spread()
            || spec.placement.pod_terms.iter().all(is_labelled)
                && (term.written["nodeAffinityPolicy"] == "Ignore" || self.node_suits(spec, node))
                && (term.written["nodeTaintsPolicy"] != "Honor" || self.repelling_taint(spec, node).is_none());
        tally.domain_of(state).filter(|_| is_counted)
    }

    /// Adds a node that has no pods counted to the spread tallies, or takes it out.
    pub(super) fn count_node(&mut self, node: Id, sign: i32) {
        self.scheduler.tallies.spreads.list(0).into_iter().for_each(|tally| self.count_node_in(tally, node, sign));
    }

    fn count_node_in(&mut self, tally: Id, node: Id, sign: i32) {
        if let Some(domain) = self.counted_domain(self.tally(tally), node) {
            self.scheduler.tallies.all[tally].change(domain, Part::Node, sign);
        }
    }

    /// Where a pod on this node belongs in the tallies. Spread ignores a pod that is terminating; affinity does not.
    pub(super) fn entries_for(&self, pod: Id, node: Id, own_tallies: &[Id]) -> Vec<Entry> {
        if self.scheduler.tallies.all.len() == 0 {
            return Vec::new();
        }
        let is_staying = self.store[pod].deletion.is_none();
        let selecting = self.tallies_selecting(pod).into_iter().map(|tally| (tally, Part::Selected));
        let parts = selecting.chain(own_tallies.iter().map(|&tally| (tally, Part::Holder)));
        let entry = |(id, part): (Id, Part)| {
            let tally = Some(self.tally(id)).filter(|tally| is_staying || !tally.term().is_spread())?;
            Some(Entry { tally: id, part, domain: self.counted_domain(tally, node)? })
        };
        parts.filter_map(entry).collect()
    }

    /// Tells whether this may have made room on a node other than the pod's own.
    pub(super) fn count_entry(&mut self, entry: Entry, sign: i32) -> bool {
        self.scheduler.tallies.all[entry.tally].change(entry.domain, entry.part, sign)
    }
}
