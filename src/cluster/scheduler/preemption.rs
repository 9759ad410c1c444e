//! Making room for a pod by deleting pods of lower priority.

use std::cmp::Reverse;

use super::filters::{Applicant, Objections};
use super::occupancy::{CROWDING, priority_key};
use super::refusal::{Census, Refusal};
use super::search::CANDIDATES;
use crate::cluster::Cluster;
use crate::cluster::events::Note;
use crate::cluster::nodes::{Disruption, NodeReason};
use crate::cluster::reasons::{Actor, Reason};
use crate::cluster::store::Id;
use crate::manifest::order;

struct Plan {
    node: Id,
    victims: Vec<Id>,
    /// How many of them a disruption budget would have kept.
    violations: usize,
}

impl Cluster {
    /// Preempts if that can help. Either way the pod has no node for now.
    pub(super) fn preempt(&mut self, applicant: &Applicant, census: &Census) -> Refusal {
        if census.total == 0 {
            return Refusal { message: "no nodes available to schedule pods".into(), objections: Objections::ALL };
        }
        let outcome = if applicant.spec.written["preemptionPolicy"] == "Never" {
            Err("not eligible due to preemptionPolicy=Never.".to_owned())
        } else if self.awaits_victims(applicant, census) {
            Err("not eligible due to a terminating pod on the nominated node.".to_owned())
        } else {
            let plan = self.plan_preemption(applicant, census);
            self.nominate(applicant.pod, plan.as_ref().ok().map(|plan| plan.node));
            plan.map(|plan| self.delete_victims(applicant, &plan))
        };
        let mut message = census.sentence(&applicant.spec.placement);
        if let Err(why) = outcome {
            message += &format!(" no new claims to deallocate, preemption: {why}");
        }
        Refusal { message: message.into(), objections: census.objections }
    }

    fn awaits_victims(&self, applicant: &Applicant, census: &Census) -> bool {
        let node = self.pods[applicant.pod].nominated.filter(|node| census.crowded.contains(node));
        let is_victim = |pod: &Id| self.pods[*pod].disruption.is_some_and(|cause| cause.0 == Disruption::Preemption);
        node.is_some_and(|node| self.outranked(applicant, node).iter().any(is_victim))
    }

    pub(super) fn outranks_any(&self, pod: Id) -> bool {
        let lowest = self.scheduler.by_priority.from(0).next();
        lowest.is_some_and(|entry| entry.0 < priority_key(self.pods[pod].spec.placement.priority))
    }

    fn plan_preemption(&mut self, applicant: &Applicant, census: &Census) -> Result<Plan, String> {
        let placement = &applicant.spec.placement;
        let outranks_any = self.outranks_any(applicant.pod);
        let (mut plans, mut failures) = (Vec::new(), Census::default());
        // Each pod starts somewhere else, so that many preemptors do not all try the same nodes.
        let (earlier, later) = census.crowded.split_at(applicant.pod as usize % census.crowded.len().max(1));
        for &node in later.iter().chain(earlier).take_while(|_| outranks_any) {
            let pods = self.outranked(applicant, node);
            if !pods.is_empty() {
                plans.extend(self.fewest_victims(applicant, node, &pods, &mut failures));
            }
            if plans.len() == CANDIDATES {
                break;
            }
        }
        let priority = |pod: &Id| self.pods[*pod].spec.placement.priority;
        let harm = |plan: &Plan| {
            let oldest = plan.victims.iter().map(|&pod| self.pods[pod].started).min();
            (plan.violations, plan.victims.iter().map(priority).max(), plan.victims.len(), Reverse(oldest))
        };
        plans.into_iter().min_by_key(harm).ok_or_else(|| {
            failures.remark(census.crowded.len() - failures.total, "No preemption victims found for incoming pod");
            failures.remark(census.total - census.crowded.len(), "Preemption is not helpful for scheduling");
            failures.sentence(placement)
        })
    }

    /// The pods on a node that have a lower priority, the most important first.
    fn outranked(&self, applicant: &Applicant, node: Id) -> Vec<Id> {
        let priority = |pod: &Id| self.pods[*pod].spec.placement.priority;
        let mut pods = self.pods_on(node);
        pods.retain(|pod| self.pods[*pod].presence.is_some() && priority(pod) < applicant.spec.placement.priority);
        order::sort(&mut pods, &|left, right| priority(right).cmp(&priority(left)));
        pods
    }

    /// Takes all the pods away, and then puts back each that leaves room, those that a budget protects first.
    fn fewest_victims(&mut self, applicant: &Applicant, node: Id, pods: &[Id], failures: &mut Census) -> Option<Plan> {
        pods.iter().for_each(|&pod| self.suppose(pod, -1));
        let would_fit = failures.add(node, self.objections(applicant, node));
        let protected = self.beyond_budgets(pods);
        let mut victims = Vec::new();
        for &pod in protected.iter().chain(pods.iter().filter(|pod| !protected.contains(pod))) {
            self.suppose(pod, 1);
            if would_fit && !self.objections(applicant, node).is_empty() {
                self.suppose(pod, -1);
                victims.push(pod);
            }
        }
        victims.iter().for_each(|&pod| self.suppose(pod, 1));
        let violations = victims.iter().filter(|pod| protected.contains(pod)).count();
        would_fit.then_some(Plan { node, victims, violations })
    }

    fn delete_victims(&mut self, applicant: &Applicant, plan: &Plan) {
        let (by, priority) = (self.store[applicant.pod].name.clone(), applicant.spec.placement.priority);
        let detail = format!("{} on node {}", self.store.uid(applicant.pod), self.store[plan.node].name.name());
        for &pod in &plan.victims {
            let reason =
                NodeReason::Preempted { by: by.clone(), priority, own: self.pods[pod].spec.placement.priority };
            self.record(pod, Note::normal("Preempted", "Preempted by pod {}", detail.as_str().into()));
            self.decide(Actor::Scheduler, self.store[pod].name.clone(), Reason::Node(reason));
            self.disrupt(pod, Disruption::Preemption, None);
        }
    }

    pub(super) fn nominate(&mut self, pod: Id, node: Option<Id>) {
        let old = self.pods[pod].nominated;
        if old == node {
            return;
        }
        self.pods[pod].nominated = node;
        self.touch(pod);
        if let Some(old) = old {
            self.scheduler.nominated.remove(old.into(), pod);
            self.retry_soon(CROWDING, Some(old));
        }
        if let Some(node) = node {
            self.scheduler.nominated.insert(node.into(), pod);
        }
    }

    /// The node is leaving the cluster, and its pods go with it.
    pub(in crate::cluster) fn forget_node(&mut self, node: Id) {
        self.scheduler.nominated.list(node.into()).into_iter().for_each(|pod| self.nominate(pod, None));
        self.pods_on(node).into_iter().for_each(|pod| self.remove(pod));
        self.withdraw_node(node);
        self.retry_soon(Objections::ALL, None);
    }
}
