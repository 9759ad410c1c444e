//! `kubectl rollout status`.

use super::history::revision_of;
use super::{for_each, group_kind, snapshots};
use crate::cluster::{DeploymentProgress, Sighting};
use crate::commands::kubectl::prelude::*;
use crate::commands::kubectl::wait::deadline;

pub fn run(call: &mut Call) -> Outcome {
    let mut names = Vec::new();
    let refusal = |object: &Object| format!("no status viewer has been implemented for {}", group_kind(object.kind));
    for_each(call, &refusal, &mut |_, object| {
        names.push((object.kind, object.namespace().to_owned(), object.name().to_owned()));
        Ok(())
    })?;
    names.reverse();
    let deadline = deadline(call, call.cluster.now());
    call.then(Box::new(Following { names, seen: None, deadline }));
    Ok(())
}

#[derive(Clone)]
struct Following {
    /// The next one comes last.
    names: Vec<(&'static Kind, String, String)>,
    /// The version that the last line was about.
    seen: Option<Sighting>,
    deadline: Option<Time>,
}

impl Wait for Following {
    fn poll(&mut self, call: &mut Call) -> Outcome<Poll> {
        while let Some((kind, namespace, name)) = self.names.last() {
            let version = call.cluster.sight(kind, namespace, name).ok_or("object has been deleted")?;
            if self.seen.replace(version) != Some(version) {
                let (line, has_ended) = progress(call, kind, namespace, name)?;
                let is_over = has_ended || call.args.is_off("watch");
                call.io.println(&line);
                if is_over {
                    self.names.pop();
                    continue;
                }
            }
            if self.deadline.is_some_and(|deadline| call.cluster.now() >= deadline) {
                return Err("timed out waiting for the condition".into());
            }
            return Ok(Poll::Waiting { until: self.deadline, watching: true });
        }
        Ok(Poll::Done(0))
    }

    fn may_have_news(&self, cluster: &Cluster) -> bool {
        self.seen.is_none_or(|seen| cluster.has_changed_since(seen))
    }
}

/// The line to print, and whether the rollout has ended.
fn progress(call: &Call, kind: &Kind, namespace: &str, name: &str) -> Outcome<(String, bool)> {
    let Some(progress) = call.cluster.deployment_progress(namespace, name).filter(|_| kind == kinds::DEPLOYMENT) else {
        return snapshots::progress(kind, &call.cluster.get(kind, namespace, name)?);
    };
    check_revision(call, namespace, name)?;
    Ok(match waiting_line(name, &progress)? {
        Some(line) => (line, false),
        None => (format!("deployment \"{name}\" successfully rolled out"), true),
    })
}

fn check_revision(call: &Call, namespace: &str, name: &str) -> Outcome {
    let Some(wanted) = call.args.int("revision").filter(|&revision| revision > 0) else { return Ok(()) };
    match revision_of(&call.cluster.get(kinds::DEPLOYMENT, namespace, name)?) {
        running if running == wanted => Ok(()),
        running => {
            Err(format!("desired revision ({wanted}) is different from the running revision ({running})").into())
        }
    }
}

/// `None` once the rollout has ended.
fn waiting_line(name: &str, progress: &DeploymentProgress) -> Outcome<Option<String>> {
    let DeploymentProgress { desired, replicas, updated, available, .. } = *progress;
    let state = match progress {
        _ if !progress.is_observed => {
            return Ok(Some("Waiting for deployment spec update to be observed...".to_owned()));
        }
        _ if progress.is_past_deadline => {
            return Err(format!("deployment \"{name}\" exceeded its progress deadline").into());
        }
        _ if updated < desired => format!("{updated} out of {desired} new replicas have been updated"),
        _ if replicas > updated => format!("{} old replicas are pending termination", replicas - updated),
        _ if available < updated => format!("{available} of {updated} updated replicas are available"),
        _ => return Ok(None),
    };
    Ok(Some(format!("Waiting for deployment \"{name}\" rollout to finish: {state}...")))
}
