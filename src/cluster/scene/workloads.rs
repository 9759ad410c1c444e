//! StatefulSets, DaemonSets, Jobs, CronJobs and claims as the stage draws them.

use super::{
    BatchState, BatchView, ClaimView, GroupView, Listing, MAX_LISTED, RolloutState, RolloutView, WorkloadView,
};
use crate::api::{Labels, kinds};
use crate::cluster::Cluster;
use crate::cluster::controllers::{Counts, Hold, Snapshot};
use crate::cluster::storage::claim_names;
use crate::cluster::store::Id;
use crate::manifest::json::Json;
use crate::manifest::text::go_value;
use crate::manifest::time::timestamp;
use crate::words::{Value, joined, sentence, term};

/// A CronJob's card shows this many of its latest Jobs.
const MAX_RUNS: usize = 5;
/// The pods of one workload whose labels are tried against Services, which may select a single ordinal.
const MAX_WEARERS: usize = 16;

impl Cluster {
    /// Each with the label sets that a Service could select it by.
    pub(super) fn other_workload_views(&self, listing: Listing) -> Vec<(WorkloadView, Vec<&Labels>)> {
        let mut views = Vec::new();
        for kind in [kinds::STATEFUL_SET, kinds::DAEMON_SET, kinds::CRON_JOB, kinds::JOB] {
            views.extend(self.store.all(kind, None).into_iter().filter_map(|id| self.other_workload_view(id, listing)));
        }
        views
    }

    /// None for the Job of a CronJob, which is drawn as a part of that.
    fn other_workload_view(&self, id: Id, listing: Listing) -> Option<(WorkloadView, Vec<&Labels>)> {
        let object = &self.store[id];
        let (groups, rollout, batch) = match object.kind.kind {
            "Job" if object.content.controller.is_some_and(|owner| self.cron_jobs.has(owner)) => return None,
            "Job" => (vec![self.job_group(id, listing)], None, Some(self.job_view(id))),
            "CronJob" => (self.run_groups(id, listing), None, Some(self.cron_job_view(id))),
            _ => (self.revision_groups(id, listing), Some(self.roster_rollout_view(id)), None),
        };
        let mut labels: Vec<&Labels> = Vec::new();
        if let Some(roster) = self.rosters.get(id) {
            labels.extend(roster.history.revisions.last().map(|newest| &newest.pod.content.labels));
            labels.extend(roster.by_slot.from(0).take(MAX_WEARERS).map(|pod| &self.store[pod.1].content.labels));
        }
        let (namespace, name) = (object.name.namespace().to_owned(), object.name.name().to_owned());
        Some((WorkloadView { kind: object.kind.kind, namespace, name, groups, rollout, batch }, labels))
    }

    fn revision_groups(&self, id: Id, listing: Listing) -> Vec<GroupView> {
        let (roster, wanted) = (&self.rosters[id], self.pods_wanted(id));
        let newest = roster.history.revisions.last().map(|newest| newest.key);
        let listing = listing.of_workload(wanted, &mut std::iter::once(roster.counts()));
        let group = |key: u32, revision: Option<&Snapshot>| {
            let (counts, is_newest) = (roster.counts_of(key), Some(key) == newest);
            let others = roster.counts().active - counts.active;
            let group = GroupView {
                is_newest,
                desired: if is_newest { wanted.saturating_sub(others) } else { counts.active },
                colour: revision.map_or(0, |revision| revision.colour),
                ..GroupView::counting(counts)
            };
            let group = self.with_pods(group, &mut roster.pods_of(key), roster.min_ready, listing);
            let Some(revision) = revision else { return group };
            let (name, images) = (self.store.get(revision.id).map(|own| own.name.name()), revision.pod.spec.images());
            let (kind, name) = ("ControllerRevision", name.unwrap_or(&revision.label).to_owned());
            GroupView { kind, name, revision: revision.number, images, ..group }
        };
        // An adopted pod may be of no known revision.
        let strays = roster.tallies.iter().filter(|tally| roster.history.with_key(tally.0).is_none());
        let known = roster.history.revisions.iter().map(|revision| group(revision.key, Some(revision)));
        strays.map(|tally| group(tally.0, None)).chain(known).collect()
    }

    fn roster_rollout_view(&self, id: Id) -> RolloutView {
        let (standing, roster) = (self.roster_standing(id), &self.rosters[id]);
        let strategy = &self.store[id].spec()["updateStrategy"];
        let is_rolling = strategy["type"] == "RollingUpdate";
        let written = |field: &str| strategy["rollingUpdate"].get(field).filter(|_| is_rolling).map(go_value);
        RolloutView {
            strategy: if is_rolling { "RollingUpdate" } else { "OnDelete" },
            replicas: self.pods_wanted(id),
            floor: standing.floor,
            ceiling: standing.ceiling,
            max_unavailable: written("maxUnavailable").unwrap_or_default(),
            max_surge: written("maxSurge").unwrap_or_default(),
            state: match roster.hold {
                Some(Hold::Partition { .. } | Hold::OnDelete { .. }) => RolloutState::Paused,
                _ if standing.is_complete => RolloutState::Complete,
                _ if self.has_rolled_out(id) => RolloutState::Degraded,
                _ => RolloutState::Rolling,
            },
            waiting_for: roster.hold.as_ref().map(Hold::sentence),
        }
    }

    fn job_group(&self, id: Id, listing: Listing) -> GroupView {
        let (roster, job) = (&self.rosters[id], &self.jobs[id]);
        let containers = self.store[id].spec().at("template.spec.containers").items();
        // A long Job shows its latest pods, which are those at work.
        let mut pods: Vec<Id> = roster.by_slot.from(0).rev().take(MAX_LISTED).map(|entry| entry.1).collect();
        pods.reverse();
        let group = GroupView {
            kind: "Job",
            name: self.store[id].name.name().to_owned(),
            images: containers.iter().map(|container| container["image"].text()).collect::<Vec<_>>().join(", "),
            desired: job.spec.completions.unwrap_or(1),
            ready: job.succeeded,
            ..GroupView::counting(roster.counts())
        };
        self.with_pods(group, &mut pods.into_iter(), 0, listing)
    }

    fn job_view(&self, id: Id) -> BatchView {
        let (job, hold) = (&self.jobs[id], self.rosters[id].hold.as_ref());
        let (state, words) = match job.verdict.as_ref() {
            Some(verdict) if verdict.has_failed => (BatchState::Failed, verdict.reason),
            Some(_) => (BatchState::Complete, "Complete"),
            None if job.spec.is_suspended => (BatchState::Suspended, "Suspended"),
            None => (BatchState::Running, "Running"),
        };
        BatchView {
            facts: sentence("{} at a time · {} failed", &[&job.spec.parallelism, &job.failed]),
            state,
            words: term(words),
            waiting_for: hold.map(Hold::sentence),
        }
    }

    fn run_groups(&self, id: Id, listing: Listing) -> Vec<GroupView> {
        let runs = self.runs_of(id);
        runs[runs.len().saturating_sub(MAX_RUNS)..].iter().map(|&job| self.job_group(job, listing)).collect()
    }

    fn cron_job_view(&self, id: Id) -> BatchView {
        let (spec, hold) = (self.store[id].spec(), self.cron_jobs[id].hold.as_ref());
        let (state, words) = match hold {
            Some(Hold::Suspended) => (BatchState::Suspended, term("Suspended")),
            Some(Hold::NextRun(time)) => {
                let (next, now) = (timestamp(*time).replace('T', " "), timestamp(self.now()));
                let zone = if spec["timeZone"].is_null() { "" } else { " UTC" };
                let start = if next[..10] == now[..10] { 11 } else { 0 };
                (BatchState::Running, sentence("Next at {}", &[&format!("{}{zone}", &next[start..16])]))
            }
            Some(_) => (BatchState::Running, sentence("A run is overdue", &[])),
            None => (BatchState::Suspended, sentence("Never due", &[])),
        };
        let schedule = match spec["timeZone"].as_str() {
            Some(zone) => format!("{} ({zone})", spec["schedule"].text()).to_sentence(),
            None => spec["schedule"].text().to_sentence(),
        };
        BatchView {
            facts: joined(" · ", vec![schedule, spec["concurrencyPolicy"].text().to_sentence()]),
            state,
            words,
            waiting_for: hold.filter(|hold| !matches!(hold, Hold::NextRun(_))).map(Hold::sentence),
        }
    }

    pub(super) fn claim_views(&self, pod: Id) -> Vec<ClaimView> {
        let view = |name: &str| match self.claim_named(pod, name) {
            Some(claim) => self.claim_view(claim),
            None => {
                let namespace = self.store[pod].name.namespace().to_owned();
                ClaimView { namespace, name: name.to_owned(), size: String::new(), status: "Missing" }
            }
        };
        claim_names(&self.pods[pod].spec).map(view).collect()
    }

    pub(super) fn claim_view(&self, id: Id) -> ClaimView {
        let claim = &self.store[id];
        ClaimView {
            namespace: claim.name.namespace().to_owned(),
            name: claim.name.name().to_owned(),
            size: claim.spec().at("resources.requests.storage").text().to_owned(),
            status: if claim.deletion.is_some() { "Terminating" } else { self.claim_phase(id) },
        }
    }
}

impl GroupView {
    /// A group with no name and no pods listed.
    pub(super) fn counting(counts: Counts) -> GroupView {
        let Counts { active, ready, available, terminating } = counts;
        GroupView {
            is_newest: true,
            desired: active,
            current: active,
            ready,
            available,
            terminating,
            ..GroupView::default()
        }
    }
}
