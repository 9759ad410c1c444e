//! What the controllers of StatefulSets, DaemonSets, Jobs, CronJobs and volumes do and wait for, and its wording.

use std::rc::Rc;

use crate::cluster::store::Name;
use crate::manifest::time::{SECOND, Time, timestamp};
use crate::words::{Sentence, plural, sentence};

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

    /// The rest of a sentence that starts with the subject's name.
    pub fn sentence(&self) -> Sentence {
        match self {
            Move::OrdinalFilled { revision, follows_another: true } => {
                sentence("is created from revision {}: every pod before it is available.", &[revision])
            }
            Move::OrdinalFilled { revision, .. } => {
                sentence("is created from revision {}: its ordinal has no pod.", &[revision])
            }
            Move::OrdinalDropped { replicas } => {
                sentence("is deleted: replicas is {}, and the highest ordinal goes first.", &[&replicas])
            }
            Move::Outdated { revision } => sentence("is deleted, to be made again from revision {}.", &[&revision]),
            Move::Ended => sentence("has ended, so it is deleted and made again.", &[]),
            Move::DaemonPlaced { node } => sentence("is created: {} has no pod of its DaemonSet.", &[&node.name()]),
            Move::DaemonSurged { node } => sentence("is created beside the old pod on {} (maxSurge).", &[&node.name()]),
            Move::DaemonUnwanted => sentence("is deleted: its DaemonSet no longer wants it on that node.", &[]),
            Move::DaemonSuperseded => sentence("is deleted: another pod has taken over on its node.", &[]),
            Move::AttemptStarted { succeeded, completions, failed } => {
                let wanted = completions.unwrap_or(1);
                sentence(
                    "is created: its Job has {} of {} completions, and {} failed.",
                    &[&succeeded, &wanted, &failed],
                )
            }
            Move::AttemptSurplus { wanted } => sentence("is deleted: its Job wants only {} running.", &[&wanted]),
            Move::AttemptCancelled { is_suspended: true } => sentence("is deleted: its Job is suspended.", &[]),
            Move::AttemptCancelled { .. } => sentence("is deleted: its Job is over.", &[]),
            Move::JobEnded { has_failed: true, message } => sentence("has failed: {}.", &[message]),
            Move::JobEnded { message, .. } => sentence("is complete: {}.", &[message]),
            Move::JobExpired { ttl } => sentence("is deleted {} s after it finished.", &[&(ttl / SECOND)]),
            Move::JobScheduled { schedule } => sentence("is created: the schedule {} has come due.", &[&schedule]),
            Move::JobSkipped => sentence("is due, but its last Job still runs and concurrencyPolicy is Forbid.", &[]),
            Move::JobReplaced => sentence("is deleted: the next run is due and concurrencyPolicy is Replace.", &[]),
            Move::JobForgotten { limit } => {
                sentence("is deleted: its CronJob keeps the last {} of its sort.", &[&limit])
            }
            Move::Refused { message } => sentence("is refused: {}.", &[&message]),
            Move::Bound { volume, is_new: true } => sentence("is bound to a new volume, {}.", &[&volume.name()]),
            Move::Bound { volume, .. } => sentence("is bound to an existing volume, {}.", &[&volume.name()]),
            Move::Released { is_kept: true } => sentence("has lost its claim, but keeps its data (Retain).", &[]),
            Move::Released { is_kept: false } => sentence("has lost its claim, so its data is erased.", &[]),
        }
    }
}

impl Hold {
    pub fn sentence(&self) -> Sentence {
        let waiting = |pod: &Name, is_leaving: &bool| {
            sentence(
                if *is_leaving { "Waiting for {} to go." } else { "Waiting for {} to become available." },
                &[&pod.name()],
            )
        };
        match self {
            Hold::Refused(message) => sentence("The API server refuses: {}.", &[message]),
            Hold::InOrder { pod, is_leaving } => sentence(
                "{} With OrderedReady, no pod is created, updated or removed until then.",
                &[&waiting(pod, is_leaving)],
            ),
            Hold::Updating { pod, is_leaving } => sentence(
                "{} An update takes one pod at a time, from the highest ordinal down.",
                &[&waiting(pod, is_leaving)],
            ),
            Hold::Partition { partition, outdated } => plural(
                (*outdated).into(),
                "The partition is {}, so {} pod keeps an older revision.",
                "The partition is {}, so {} pods keep an older revision.",
                &[partition, outdated],
            ),
            Hold::OnDelete { outdated } => plural(
                (*outdated).into(),
                "The strategy is OnDelete, so {} pod keeps an older revision until deleted.",
                "The strategy is OnDelete, so {} pods keep an older revision until deleted.",
                &[outdated],
            ),
            Hold::NodeLimit { busy, limit, is_surge } => plural(
                (*busy).into(),
                "Waiting for a pod to become available on {} node. With {} at {}, no other node is updated.",
                "Waiting for a pod to become available on {} nodes. With {} at {}, no other node is updated.",
                &[busy, &if *is_surge { "maxSurge" } else { "maxUnavailable" }, limit],
            ),
            Hold::Suspended => sentence("Suspended. Nothing starts until spec.suspend is false.", &[]),
            Hold::BackOff { failures, delay } => {
                sentence("Pods have failed {}× in a row, so the next one waits {} s.", &[&failures, &(delay / SECOND)])
            }
            Hold::EarlierJob(job) => {
                sentence("A run is due, but {} still runs and concurrencyPolicy is Forbid.", &[&job.name()])
            }
            Hold::NextRun(time) => sentence("The next run is at {}.", &[&timestamp(*time)]),
        }
    }
}
