//! Kubernetes' own words that the page uses as ordinary ones.

use super::{Sentence, Value, marked, sentence};

const TERMS: &[&str] = &[
    marked("Pod"),
    marked("ReplicaSet"),
    marked("Deployment"),
    marked("StatefulSet"),
    marked("DaemonSet"),
    marked("Job"),
    marked("CronJob"),
    marked("Service"),
    marked("EndpointSlice"),
    marked("Ingress"),
    marked("Node"),
    marked("PersistentVolume"),
    marked("PersistentVolumeClaim"),
    marked("startup"),
    marked("readiness"),
    marked("liveness"),
    marked("Startup"),
    marked("Readiness"),
    marked("Liveness"),
    marked("Running"),
    marked("Suspended"),
    marked("Complete"),
    marked("unready"),
    marked("hang"),
    marked("crash"),
];

/// A kind, a probe or a state. One that has no everyday name, such as `BackoffLimitExceeded`, stays as it is.
/// Only the program's own constants are `'static`, so no user's text can get here.
pub fn term(word: &'static str) -> Sentence {
    if TERMS.contains(&word) { sentence(word, &[]) } else { word.to_sentence() }
}
