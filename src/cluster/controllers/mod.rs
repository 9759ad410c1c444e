//! The controllers. Each is level-triggered: woken by a change, it reads running counts and makes one move.

mod budget;
mod deployment;
mod garbage;
mod namespace;
mod ownership;
mod replica_set;
mod scale_down;

pub use budget::{BEHAVIOUR as BUDGET, Budget, Budgeted};
pub use deployment::{
    BEHAVIOUR as DEPLOYMENT, Deployment, DeploymentProgress, HASH_LABEL, OWN_ANNOTATIONS, Progress, REVISION,
};
pub use namespace::{BEHAVIOUR as NAMESPACE, CONFIGURATION, SERVICE_ACCOUNT};
pub use replica_set::{BEHAVIOUR as REPLICA_SET, Counted, ReplicaSet};
