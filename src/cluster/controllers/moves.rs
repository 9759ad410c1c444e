//! What the controllers of StatefulSets, DaemonSets, Jobs, CronJobs and volumes do and wait for, and its wording.

use std::fmt::{self, Display, Formatter};
use std::rc::Rc;

use crate::cluster::store::Name;
use crate::manifest::time::{SECOND, Time, timestamp};

#[derive(Clone)]
pub enum Move {
    OrdinalFilled {
        revision: u32,
        follows_another: bool,
    },
    OrdinalDropped {
        replicas: u32,
    },
    Outdated {
        revision: u32,
    },
    /// The pod has ended, though it should run for ever.
    Ended,
    DaemonPlaced {
        node: Name,
    },
    DaemonSurged {
        node: Name,
    },
    DaemonUnwanted,
    DaemonSuperseded,
    AttemptStarted {
        succeeded: u32,
        completions: Option<u32>,
        failed: u32,
    },
    AttemptSurplus {
        wanted: u32,
    },
    AttemptCancelled {
        is_suspended: bool,
    },
    JobEnded {
        has_failed: bool,
        message: Rc<str>,
    },
    JobExpired {
        ttl: Time,
    },
    JobScheduled {
        schedule: Rc<str>,
    },
    JobSkipped,
    JobReplaced,
    JobForgotten {
        limit: u32,
    },
    Refused {
        message: Rc<str>,
    },
    Bound {
        volume: Name,
        is_new: bool,
    },
    Released {
        is_kept: bool,
    },
}

/// What keeps a workload from its goal now.
#[derive(Clone, PartialEq)]
pub enum Hold {
    /// The API server refuses its pods or claims.
    Refused(Rc<str>),
    /// OrderedReady does nothing else until this pod is available, or gone.
    InOrder {
        pod: Name,
        is_leaving: bool,
    },
    /// The update goes no lower until this pod is available, or gone.
    Updating {
        pod: Name,
        is_leaving: bool,
    },
    Partition {
        partition: u32,
        outdated: u32,
    },
    OnDelete {
        outdated: u32,
    },
    /// As many nodes are being updated as the DaemonSet allows.
    NodeLimit {
        busy: u32,
        limit: u32,
        is_surge: bool,
    },
    Suspended,
    BackOff {
        failures: u32,
        delay: Time,
    },
    EarlierJob(Name),
    NextRun(Time),
}

impl Move {
    pub fn is_warning(&self) -> bool {
        matches!(self, Move::Refused { .. } | Move::JobEnded { has_failed: true, .. })
    }

    /// The keys of the manifest that govern it, most specific first.
    pub fn keys(&self) -> &'static [&'static str] {
        match self {
            Move::OrdinalFilled { .. } | Move::OrdinalDropped { .. } => &["podManagementPolicy", "replicas"],
            Move::Outdated { .. } | Move::DaemonSurged { .. } | Move::DaemonSuperseded => &["updateStrategy", "image"],
            Move::DaemonPlaced { .. } | Move::DaemonUnwanted => &["nodeSelector", "tolerations", "template"],
            Move::AttemptStarted { .. } | Move::AttemptSurplus { .. } => &["parallelism", "completions", "template"],
            Move::AttemptCancelled { is_suspended: true } => &["suspend"],
            Move::JobEnded { has_failed: false, .. } => &["completions", "template"],
            Move::AttemptCancelled { .. } | Move::JobEnded { .. } => {
                &["activeDeadlineSeconds", "backoffLimit", "command"]
            }
            Move::JobExpired { .. } => &["ttlSecondsAfterFinished"],
            Move::JobScheduled { .. } => &["schedule"],
            Move::JobSkipped | Move::JobReplaced => &["concurrencyPolicy"],
            Move::JobForgotten { .. } => &["successfulJobsHistoryLimit", "failedJobsHistoryLimit", "schedule"],
            Move::Ended | Move::Refused { .. } => &["resources", "template"],
            Move::Bound { .. } | Move::Released { .. } => &["storageClassName", "accessModes"],
        }
    }
}

/// The rest of a sentence that starts with the subject's name.
impl Display for Move {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Move::OrdinalFilled { revision, follows_another } => {
                let why = if *follows_another { "every pod before it is available" } else { "its ordinal has no pod" };
                write!(out, "is created from revision {revision}: {why}.")
            }
            Move::OrdinalDropped { replicas } => {
                write!(out, "is deleted: replicas is {replicas}, and the highest ordinal goes first.")
            }
            Move::Outdated { revision } => write!(out, "is deleted, to be made again from revision {revision}."),
            Move::Ended => out.write_str("has ended, so it is deleted and made again."),
            Move::DaemonPlaced { node } => write!(out, "is created: {} has no pod of its DaemonSet.", node.name()),
            Move::DaemonSurged { node } => write!(out, "is created beside the old pod on {} (maxSurge).", node.name()),
            Move::DaemonUnwanted => out.write_str("is deleted: its DaemonSet no longer wants it on that node."),
            Move::DaemonSuperseded => out.write_str("is deleted: another pod has taken over on its node."),
            Move::AttemptStarted { succeeded, completions, failed } => {
                let wanted = completions.unwrap_or(1);
                write!(out, "is created: its Job has {succeeded} of {wanted} completions, and {failed} failed.")
            }
            Move::AttemptSurplus { wanted } => write!(out, "is deleted: its Job wants only {wanted} running."),
            Move::AttemptCancelled { is_suspended } => {
                write!(out, "is deleted: its Job is {}.", if *is_suspended { "suspended" } else { "over" })
            }
            Move::JobEnded { has_failed, message } => {
                write!(out, "{}: {message}.", if *has_failed { "has failed" } else { "is complete" })
            }
            Move::JobExpired { ttl } => write!(out, "is deleted {} s after it finished.", ttl / SECOND),
            Move::JobScheduled { schedule } => write!(out, "is created: the schedule {schedule} has come due."),
            Move::JobSkipped => out.write_str("is due, but its last Job still runs and concurrencyPolicy is Forbid."),
            Move::JobReplaced => out.write_str("is deleted: the next run is due and concurrencyPolicy is Replace."),
            Move::JobForgotten { limit } => write!(out, "is deleted: its CronJob keeps the last {limit} of its sort."),
            Move::Refused { message } => write!(out, "is refused: {message}."),
            Move::Bound { volume, is_new } => {
                write!(out, "is bound to {} volume, {}.", if *is_new { "a new" } else { "an existing" }, volume.name())
            }
            Move::Released { is_kept: true } => out.write_str("has lost its claim, but keeps its data (Retain)."),
            Move::Released { is_kept: false } => out.write_str("has lost its claim, so its data is erased."),
        }
    }
}

impl Display for Hold {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let goal = |is_leaving: &bool| if *is_leaving { "go" } else { "become available" };
        let pods = |count: &u32| format!("{count} {}", if *count == 1 { "pod keeps" } else { "pods keep" });
        match self {
            Hold::Refused(message) => write!(out, "The API server refuses: {message}."),
            Hold::InOrder { pod, is_leaving } => write!(
                out,
                "Waiting for {} to {}. With OrderedReady, no pod is created, updated or removed until then.",
                pod.name(),
                goal(is_leaving)
            ),
            Hold::Updating { pod, is_leaving } => write!(
                out,
                "Waiting for {} to {}. An update takes one pod at a time, from the highest ordinal down.",
                pod.name(),
                goal(is_leaving)
            ),
            Hold::Partition { partition, outdated } => {
                write!(out, "The partition is {partition}, so {} an older revision.", pods(outdated))
            }
            Hold::OnDelete { outdated } => {
                write!(out, "The strategy is OnDelete, so {} an older revision until deleted.", pods(outdated))
            }
            Hold::NodeLimit { busy, limit, is_surge } => write!(
                out,
                "Waiting for a pod to become available on {busy} {}. With {} at {limit}, no other node is updated.",
                if *busy == 1 { "node" } else { "nodes" },
                if *is_surge { "maxSurge" } else { "maxUnavailable" }
            ),
            Hold::Suspended => out.write_str("Suspended. Nothing starts until spec.suspend is false."),
            Hold::BackOff { failures, delay } => {
                write!(out, "Pods have failed {failures}× in a row, so the next one waits {} s.", delay / SECOND)
            }
            Hold::EarlierJob(job) => {
                write!(out, "A run is due, but {} still runs and concurrencyPolicy is Forbid.", job.name())
            }
            Hold::NextRun(time) => write!(out, "The next run is at {}.", timestamp(*time)),
        }
    }
}
