//! `kubectl`, working on the cluster's JSON documents as the real one works on the API server's.
//!
//! To add a verb, give it a file that exports `VERBS`, and list that in `verbs.rs`.

// What the verbs share.
mod call;
mod complete;
mod failure;
mod fetch;
mod fields;
mod files;
mod filter;
mod flags;
mod go_template;
mod output;
mod pods;
mod resolve;
mod slices;
mod text;
mod verbs;
mod views;
mod workload_views;
mod write;

// The verbs.
mod apply;
mod autoscale;
mod config;
mod cp;
mod create;
mod delete;
mod describe;
mod diff;
mod drain;
mod edit;
mod events;
mod exec;
mod explain;
mod expose;
mod get;
mod help;
mod info;
mod kustomize;
mod label;
mod logs;
mod patch;
mod port_forward;
mod prune;
mod replace;
mod rollout;
mod run;
mod scale;
mod set;
mod taint;
mod top;
mod wait;

pub use call::start;
pub use complete::complete;
pub use edit::EDIT_FILE_PREFIX;
pub(super) use text::columns;

/// What nearly every verb needs.
mod prelude {
    pub use serde_json::Value;

    pub use super::call::{Call, DryRun, Wait};
    pub use super::failure::{Failure, Outcome, not_simulated};
    pub use super::resolve::Object;
    pub use super::verbs::Verb;
    pub use crate::api::{ApiError, Kind, Selector, kinds};
    pub use crate::cluster::Cluster;
    pub(crate) use crate::manifest::json::{Json, object};
    pub use crate::manifest::text::{go_value, quote};
    pub use crate::manifest::time::{SECOND, Time};
    pub use crate::shell::Poll;
}
