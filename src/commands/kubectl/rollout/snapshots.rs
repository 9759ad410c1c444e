//! The rollouts of StatefulSets and DaemonSets, whose revisions are ControllerRevisions.

use crate::api::model::count;
use crate::cluster::template_of_revision;
use crate::commands::kubectl::describe::pod_template;
use crate::commands::kubectl::prelude::*;

/// The line that `rollout status` prints, and whether the rollout has ended.
pub fn progress(kind: &Kind, set: &Value) -> Outcome<(String, bool)> {
    if set.at("spec.updateStrategy.type") != "RollingUpdate" {
        return Err("rollout status is only available for RollingUpdate strategy type".into());
    }
    let is_stateful = kind == kinds::STATEFUL_SET;
    if set.at("status.observedGeneration").int() < set.at("metadata.generation").int() {
        let noun = if is_stateful { "statefulset" } else { "daemon set" };
        return Ok((format!("Waiting for {noun} spec update to be observed..."), false));
    }
    Ok(if is_stateful { stateful_progress(set) } else { daemon_progress(set) })
}

fn stateful_progress(set: &Value) -> (String, bool) {
    let (status, replicas) = (&set["status"], count(set.at("spec.replicas")));
    let [ready, updated] = ["readyReplicas", "updatedReplicas"].map(|field| count(&status[field]));
    let (partition, revision) =
        (set.at("spec.updateStrategy.rollingUpdate").get("partition"), &status["updateRevision"]);
    let waiting = match partition.map(|partition| replicas.saturating_sub(count(partition))) {
        _ if ready < replicas => format!("Waiting for {} pods to be ready...", replicas - ready),
        Some(wanted) if updated < wanted => {
            format!(
                "Waiting for partitioned roll out to finish: {updated} out of {wanted} new pods have been updated..."
            )
        }
        Some(_) => return (format!("partitioned roll out complete: {updated} new pods have been updated..."), true),
        None if status["currentRevision"] != *revision => {
            format!(
                "waiting for statefulset rolling update to complete {updated} pods at revision {}...",
                revision.text()
            )
        }
        None => {
            return (
                format!("statefulset rolling update complete {updated} pods at revision {}...", revision.text()),
                true,
            );
        }
    };
    (waiting, false)
}

fn daemon_progress(set: &Value) -> (String, bool) {
    let name = set.at("metadata.name").text();
    let [desired, updated, available] =
        ["desiredNumberScheduled", "updatedNumberScheduled", "numberAvailable"].map(|field| set["status"][field].int());
    let state = if updated < desired {
        format!("{updated} out of {desired} new pods have been updated")
    } else if available < desired {
        format!("{available} of {desired} updated pods are available")
    } else {
        return (format!("daemon set \"{name}\" successfully rolled out"), true);
    };
    (format!("Waiting for daemon set \"{name}\" rollout to finish: {state}..."), false)
}

/// The workload with the template of one of its revisions.
pub fn as_of(workload: &Value, revision: &Value) -> Value {
    let mut workload = workload.clone();
    *workload.slot("spec.template") = template_of_revision(revision);
    workload
}

/// `revisions` are oldest first, and `wanted` is 0 for the one before the last.
pub fn undo(call: &mut Call, set: Object, revisions: &[Value], wanted: i64) -> Outcome {
    let revision = match wanted {
        0 => revisions.iter().nth_back(1).ok_or("no last revision to roll back to".to_owned()),
        _ => revisions
            .iter()
            .find(|revision| revision["revision"] == wanted)
            .ok_or(format!("unable to find specified revision {wanted} in history")),
    }?;
    let (Object { kind, document, .. }, template) = (set, template_of_revision(revision));
    if call.dry_run == DryRun::Client {
        return call.report(kind, &document, &format!("will roll back to {}", pod_template(&template)));
    } else if template == *document.at("spec.template") {
        return call.report(kind, &document, &super::history::skipped(wanted));
    }
    let written = call.patch(kind, as_of(&document, revision))?;
    call.report(kind, &written, "rolled back")
}
