//! Choosing among the nodes that fit, with the default scheduler's scores and weights.

use super::filters::Applicant;
use crate::api::model::{PodRule, Resources};
use crate::cluster::Cluster;
use crate::cluster::store::{Id, pair};

const BEST: i64 = 100;
/// The `maxSkew` by hostname that a pod with no spread constraints of its own gets.
const DEFAULT_SKEW: u32 = 3;

/// What speaks for or against one node, before it is weighed against the other nodes.
#[derive(Default)]
struct Marks {
    soft_taints: i64,
    node_affinity: i64,
    pod_affinity: i64,
    /// `None` on a node that lacks a topology label.
    crowding: Option<i64>,
}

impl Cluster {
    /// Of equals, the first of those with the fewest pods.
    pub(super) fn best(&self, applicant: &Applicant, nodes: &[Id]) -> Option<Id> {
        let marks: Vec<Marks> = nodes.iter().map(|&node| self.marks(applicant, node, nodes.len())).collect();
        let (mut most_taints, mut most_liking) = (0, 0);
        let [mut company, mut crowding] = [(i64::MAX, i64::MIN); 2];
        let widened = |(least, most): (i64, i64), mark: i64| (least.min(mark), most.max(mark));
        for marks in &marks {
            (most_taints, most_liking) = (most_taints.max(marks.soft_taints), most_liking.max(marks.node_affinity));
            company = widened(company, marks.pod_affinity);
            crowding = marks.crowding.map_or(crowding, |own| widened(crowding, own));
        }
        let share = |part: i64, whole: i64| if whole == 0 { 0 } else { BEST * part / whole };
        let score = |node: Id, marks: &Marks| {
            -3 * share(marks.soft_taints, most_taints)
                + 2 * share(marks.node_affinity, most_liking)
                + 2 * share(marks.pod_affinity - company.0, company.1 - company.0)
                + 2 * marks.crowding.map_or(0, |own| BEST - share(own - crowding.0, crowding.1))
                + self.room_score(applicant.spec.requests, node)
        };
        let ranked =
            nodes.iter().zip(&marks).min_by_key(|(node, marks)| (-score(**node, marks), self.nodes[**node].pods));
        ranked.map(|ranked| *ranked.0)
    }

    fn marks(&self, applicant: &Applicant, id: Id, candidates: usize) -> Marks {
        let (node, placement) = (&self.nodes[id], &applicant.spec.placement);
        let mut marks = Marks { crowding: Some(0), ..Marks::default() };
        for taint in node.taints.iter().filter(|taint| taint.effect == "PreferNoSchedule") {
            marks.soft_taints += i64::from(placement.tolerance(taint).is_none());
        }
        for (weight, term) in &placement.node_preferences {
            marks.node_affinity += weight * i64::from(term.matches(node.name.name(), &node.content.labels));
        }
        for (term, tally, _) in applicant.terms() {
            let tally = self.tally(tally);
            match (term.rule, tally.selected_beside(node)) {
                (PodRule::Prefer(weight), Some(count)) => marks.pod_affinity += weight * i64::from(count),
                (PodRule::Spread { is_required: false, max_skew }, count) => {
                    let own = count.map(|count| crowding(count, max_skew, candidates.min(tally.domains as usize)));
                    marks.crowding = marks.crowding.zip(own).map(|(earlier, own)| earlier + own);
                }
                _ => {}
            }
        }
        if !placement.pod_terms.iter().any(|term| term.is_spread()) {
            let siblings = self.scheduler.siblings.get(&pair(id, self.pods[applicant.pod].group));
            marks.crowding = Some(crowding(siblings.copied().unwrap_or_default(), DEFAULT_SKEW, candidates));
        }
        marks
    }

    /// Favours the node with the most left over, and one whose CPU and memory fill evenly.
    fn room_score(&self, requests: Resources, node: Id) -> i64 {
        let node = &self.nodes[node];
        let percentages = |taken: Resources| taken.percentages(node.allocatable).map(|share| share.min(100) as i64);
        let [cpu, memory] = percentages(node.assumed.plus(assumed(requests), 1));
        let [asked_cpu, asked_memory] = percentages(node.requested.plus(requests, 1));
        let has_requests = requests.cpu_milli > 0 || requests.memory > 0;
        BEST - (cpu + memory) / 2 - i64::from(has_requests) * (asked_cpu - asked_memory).abs() / 2
    }
}

/// For scoring, a pod that asks for nothing is taken to need 100m and 200Mi.
pub fn assumed(requests: Resources) -> Resources {
    let or = |asked: u64, default: u64| if asked == 0 { default } else { asked };
    Resources { cpu_milli: or(requests.cpu_milli, 100), memory: or(requests.memory, 200 << 20) }
}

/// Each pod counts for ln(domains + 2), worked out in whole numbers so that every platform agrees.
fn crowding(pods: u32, max_skew: u32, domains: usize) -> i64 {
    let hundredths = i64::from((domains as u64 + 2).pow(8).ilog2()) * 69 / 8;
    (i64::from(pods) * hundredths + 50) / 100 + i64::from(max_skew) - 1
}
