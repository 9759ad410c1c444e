//! The controllers. Each is level-triggered: woken by a change, it reads running counts and makes one move.

mod budget;
mod cron_job;
mod daemon_set;
mod deployment;
mod garbage;
mod history;
mod job;
mod moves;
mod namespace;
mod ownership;
mod ranges;
mod replica_set;
mod roster;
mod scale_down;
mod standing;
mod stateful_set;

pub use budget::{BEHAVIOUR as BUDGET, Budget, Budgeted};
pub use cron_job::{BEHAVIOUR as CRON_JOB, CronJob, job_from_cron_job};
pub use daemon_set::{BEHAVIOUR as DAEMON_SET, DaemonSet};
pub use deployment::{
    BEHAVIOUR as DEPLOYMENT, Deployment, DeploymentProgress, HASH_LABEL, OWN_ANNOTATIONS, Progress, REVISION,
};
pub use history::{Snapshot, template_of_revision};
pub use job::{BEHAVIOUR as JOB, Job};
pub use moves::{Hold, Move};
pub use namespace::{BEHAVIOUR as NAMESPACE, CONFIGURATION, SERVICE_ACCOUNT};
pub use replica_set::{BEHAVIOUR as REPLICA_SET, Counted, Counts, ReplicaSet};
pub use roster::{Member, Roster};
pub use stateful_set::{BEHAVIOUR as STATEFUL_SET, StatefulSet};
