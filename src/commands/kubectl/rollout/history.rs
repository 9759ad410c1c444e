//! `kubectl rollout history` and `undo`. A Deployment's revisions are its ReplicaSets.

use super::{for_each, group_kind, snapshots};
use crate::cluster::{HASH_LABEL, OWN_ANNOTATIONS, REVISION, template_of_revision};
use crate::commands::kubectl::describe::{controlled_by, pod_template};
use crate::commands::kubectl::prelude::*;
use crate::commands::kubectl::text::{columns, or_none};
use crate::manifest::order;

const CHANGE_CAUSE: &str = "kubernetes.io/change-cause";

/// Of a Deployment, a ReplicaSet or a ControllerRevision.
pub fn revision_of(document: &Value) -> i64 {
    let annotated = || document.at("metadata.annotations")[REVISION].text().parse().ok();
    document["revision"].as_i64().or_else(annotated).unwrap_or_default()
}

/// Oldest first.
fn revisions(call: &Call, workload: &Object) -> Vec<Value> {
    let kind = if workload.kind == kinds::DEPLOYMENT { kinds::REPLICA_SET } else { kinds::CONTROLLER_REVISION };
    let mut sets: Vec<Value> = controlled_by(call.cluster, kind, &workload.document).collect();
    sets.retain(|set| revision_of(set) > 0);
    order::sort(&mut sets, &|left, right| revision_of(left).cmp(&revision_of(right)));
    sets
}

pub fn skipped(revision: i64) -> String {
    format!("skipped rollback (current template already matches revision {revision})")
}

pub fn list(call: &mut Call) -> Outcome {
    let wanted = call.args.int("revision").unwrap_or_default();
    if wanted < 0 {
        return Err(format!("revision must be a positive integer: {wanted}").into());
    }
    let refusal =
        |object: &Object| format!("no history viewer has been implemented for \"{}\"", group_kind(object.kind));
    for_each(call, &refusal, &mut |call, workload| {
        let mut sets = revisions(call, &workload);
        sets.retain(|set| wanted == 0 || revision_of(set) == wanted);
        let cause = |set: &Value| set.at("metadata.annotations")[CHANGE_CAUSE].clone();
        let text = match sets.first() {
            None if wanted > 0 => return Err("unable to find the specified revision".into()),
            _ if !call.format.is_default() && workload.kind != kinds::DEPLOYMENT => {
                return sets
                    .iter()
                    .try_for_each(|revision| call.print(&snapshots::as_of(&workload.document, revision)));
            }
            _ if !call.format.is_default() => return sets.iter().try_for_each(|set| call.print(set)),
            None => "\nNo rollout history found.".to_owned(),
            Some(revision) if wanted > 0 && workload.kind != kinds::DEPLOYMENT => {
                format!("with revision #{wanted}\n{}", pod_template(&template_of_revision(revision)))
            }
            Some(set) if wanted > 0 => {
                let mut template = set.at("spec.template").clone();
                template.slot("metadata.annotations").put(CHANGE_CAUSE, cause(set));
                format!("with revision #{wanted}\n{}", pod_template(&template))
            }
            Some(_) => {
                let row = |set: &Value| format!("{}\t{}\n", revision_of(set), or_none(cause(set).text().to_owned()));
                format!(
                    "\n{}",
                    columns(&format!("REVISION\tCHANGE-CAUSE\n{}", sets.iter().map(row).collect::<String>()))
                )
            }
        };
        call.report(workload.kind, &workload.document, &text)
    })
}

pub fn undo(call: &mut Call) -> Outcome {
    let wanted = call.args.int("to-revision").unwrap_or_default();
    let refusal = |object: &Object| format!("no rollbacker has been implemented for \"{}\"", group_kind(object.kind));
    for_each(call, &refusal, &mut |call, workload| {
        let sets = revisions(call, &workload);
        if workload.kind != kinds::DEPLOYMENT {
            return snapshots::undo(call, workload, &sets, wanted);
        }
        let set = match wanted {
            0 => sets
                .iter()
                .nth_back(1)
                .ok_or(format!("no rollout history found for deployment \"{}\"", workload.name())),
            _ => sets
                .iter()
                .find(|set| revision_of(set) == wanted)
                .ok_or(format!("unable to find specified revision {wanted} in history")),
        }?;
        let Object { kind, mut document, .. } = workload;
        let mut template = set.at("spec.template").clone();
        if call.dry_run == DryRun::Client {
            return call.report(kind, &document, &pod_template(&template));
        } else if document.at("spec.paused").is_true() {
            return Err(
                "you cannot rollback a paused deployment; resume it first with 'kubectl rollout resume' and try again"
                    .into(),
            );
        }
        template.slot("metadata.labels").put(HASH_LABEL, Value::Null);
        if template == *document.at("spec.template") {
            return call.report(kind, &document, &skipped(wanted));
        }
        let is_own = |key: &String| OWN_ANNOTATIONS.contains(&key.as_str());
        let kept = document.at("metadata.annotations").entries().filter(|entry| is_own(entry.0));
        let restored = set.at("metadata.annotations").entries().filter(|entry| !is_own(entry.0));
        let mut annotations = object! {};
        kept.chain(restored).for_each(|(key, value)| annotations.put(key, value.clone()));
        *document.slot("metadata.annotations") = annotations;
        *document.slot("spec.template") = template;
        let written = call.patch(kind, document)?;
        call.report(kind, &written, "rolled back")
    })
}
