//! `kubectl rollout`.

mod history;
mod snapshots;
mod status;

use super::prelude::*;
use crate::manifest::time::timestamp;

const USAGE: &str = "(TYPE NAME | TYPE/NAME)";
const EDIT_FLAGS: &str = "@files @output selector,l= field-manager=";

pub const VERBS: &[Verb] = &[
    Verb {
        name: "rollout status",
        usage: USAGE,
        summary: "Follow a rollout until it ends",
        flags: "@files selector,l= watch,w revision=# timeout=~",
        run: status::run,
    },
    Verb {
        name: "rollout history",
        usage: USAGE,
        summary: "List the revisions, or show one",
        flags: "@files @output selector,l= revision=#",
        run: history::list,
    },
    Verb {
        name: "rollout undo",
        usage: USAGE,
        summary: "Go back to an earlier revision",
        flags: "@files @write selector,l= to-revision=#",
        run: history::undo,
    },
    Verb { name: "rollout pause", usage: USAGE, summary: "Hold back rollouts", flags: EDIT_FLAGS, run: pause },
    Verb { name: "rollout resume", usage: USAGE, summary: "Let rollouts go on", flags: EDIT_FLAGS, run: resume },
    Verb { name: "rollout restart", usage: USAGE, summary: "Replace every pod", flags: EDIT_FLAGS, run: restart },
];

/// Acts on each Deployment, StatefulSet or DaemonSet that the command line names. `refusal` words the error for another kind.
fn for_each(
    call: &mut Call,
    refusal: &dyn Fn(&Object) -> String,
    act: &mut dyn FnMut(&mut Call, Object) -> Outcome,
) -> Outcome {
    if call.args.words.is_empty() && !call.has_files() {
        return Err("required resource not specified".into());
    }
    // It goes on to wait for them all, so it cannot take them a page at a time.
    let objects = if call.verb.name == "rollout status" {
        let requests = call.requests(&call.args.words, true)?;
        call.fetch_all(&requests)?
    } else {
        call.find_or_list(&call.args.words, true)?
    };
    if objects.is_empty() && !call.has_failed() {
        call.say_none_found(true);
    }
    for object in objects {
        let outcome = match object.kind.kind {
            "Deployment" | "StatefulSet" | "DaemonSet" => act(call, object),
            _ => Err(refusal(&object).into()),
        };
        outcome.unwrap_or_else(|failure| call.defer(failure));
    }
    Ok(())
}

/// `Deployment.apps`, as Go prints a group and kind.
fn group_kind(kind: &Kind) -> String {
    [kind.kind, kind.group].join(".").trim_end_matches('.').to_owned()
}

fn edit(call: &mut Call, doing: &str, done: &str, change: &dyn Fn(&mut Value) -> Result<(), String>) -> Outcome {
    let about = |object: &Object, complaint: &str| {
        format!("error: {} {} {complaint}", object.kind.resource(), quote(object.name()))
    };
    let refusal = |object: &Object| about(object, &format!("{doing} is not supported"));
    for_each(call, &refusal, &mut |call, object| {
        if object.kind != kinds::DEPLOYMENT && doing != "restarting" {
            return Err(refusal(&object).into());
        }
        let mut document = object.document.clone();
        change(document.slot("spec")).map_err(|complaint| about(&object, &complaint))?;
        if document == object.document {
            let why = "if restart has already been triggered within the past second, please wait before attempting to trigger another";
            return Err(format!("failed to create patch for {}: {why}", object.name()).into());
        }
        let written = call.patch(object.kind, document)?;
        call.report(object.kind, &written, done)
    })
}

fn pause(call: &mut Call) -> Outcome {
    edit(call, "pausing", "paused", &|spec| match std::mem::replace(spec.slot("paused"), true.into()).is_true() {
        true => Err("is already paused".into()),
        false => Ok(()),
    })
}

fn resume(call: &mut Call) -> Outcome {
    edit(call, "resuming", "resumed", &|spec| match spec.unset("paused").is_true() {
        true => Ok(()),
        false => Err("is not paused".into()),
    })
}

fn restart(call: &mut Call) -> Outcome {
    let now = timestamp(call.cluster.now());
    edit(call, "restarting", "restarted", &|spec| {
        if spec["paused"].is_true() {
            return Err("can't restart paused deployment (run rollout resume first)".into());
        }
        spec.slot("template.metadata.annotations").put("kubectl.kubernetes.io/restartedAt", now.as_str().into());
        Ok(())
    })
}
