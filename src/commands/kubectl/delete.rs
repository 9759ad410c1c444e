//! `kubectl delete`.

use super::flags;
use super::prelude::*;
use super::resolve::{Request, identity};
use super::wait::{deadline, until_gone};
use crate::cluster::{Cascade, DeleteOptions};

pub const VERBS: &[Verb] = &[Verb {
    name: "delete",
    usage: "TYPE NAME... | TYPE/NAME... | -f FILE",
    summary: "Delete objects, and wait until they are gone",
    flags: "@files selector,l= field-selector= all all-namespaces,A cascade=? grace-period=# now force wait timeout=~ \
        ignore-not-found dry-run=? output,o= !interactive,i !raw=",
    run,
}];

fn run(call: &mut Call) -> Outcome {
    let output = call.args.text("output");
    if !matches!(output, "" | "name") {
        return Err(format!("unexpected -o output mode: {output}. We only support '-o name'").into());
    }
    let options = options(call)?;
    if let old @ ("true" | "false") = call.args.text("cascade") {
        let new = if old == "true" { "background" } else { "orphan" };
        call.io.eprintln(&format!(
            "warning: --cascade={old} is deprecated (boolean value) and can be replaced with --cascade={new}."
        ));
    }
    let requests = call.requests(&call.args.words, false)?;
    if options.grace_seconds == Some(0) {
        call.io.eprintln(
            "Warning: Immediate deletion does not wait for confirmation that the running resource has been \
             terminated. The resource may continue to run on the cluster indefinitely.",
        );
    }
    call.warn_if_deprecated(&requests);
    if call.args.value("namespace").is_some() && requests.iter().any(|request| !request.kind.namespaced) {
        call.io.eprintln("Warning: deleting cluster-scoped resources, not scoped to the provided namespace");
    }
    let are_all_lists = requests.iter().all(|request| request.name.is_none());
    // Everything is looked up first: deleting an owner may take later objects with it.
    call.work_on(&requests, Vec::new(), look_up, move |call, found| {
        let delete = move |call: &mut Call, deleted: &mut Vec<Object>, (object, is_named): (Object, bool)| {
            match remove(call, &object, options) {
                Ok(()) => deleted.push(object),
                Err(error) if error.reason == "NotFound" && !is_named => {}
                Err(error) => fail(call, &object.source, error),
            }
            Ok(())
        };
        call.work_through(found, Vec::new(), delete, move |call, deleted| {
            if deleted.is_empty() && !call.has_failed() && are_all_lists {
                call.io.println("No resources found");
            }
            if call.dry_run == DryRun::None && !call.args.is_off("wait") && !call.has_failed() {
                call.then(until_gone(deleted, deadline(call, call.cluster.now())));
            }
            Ok(())
        })
    })
}

/// Keeps the object's identity, and whether it was asked for by name.
fn look_up(
    call: &mut Call,
    found: &mut Vec<(Object, bool)>,
    request: &Request,
    object: Result<Object, ApiError>,
) -> Outcome {
    let document = match object {
        Ok(object) => identity(&object.document),
        // A client's dry run does not ask the server.
        Err(_) if call.dry_run == DryRun::Client => {
            object! {"metadata": object! {"name": request.name.clone(), "namespace": request.namespace.as_str()}}
        }
        Err(error) => {
            fail(call, &request.source, error);
            return Ok(());
        }
    };
    found.push((Object { kind: request.kind, document, source: request.source.clone() }, request.name.is_some()));
    Ok(())
}

fn fail(call: &mut Call, source: &str, error: ApiError) {
    if error.reason != "NotFound" || !call.args.is_on("ignore-not-found") {
        call.defer(Failure::in_source(error, "deleting", source));
    }
}

/// What `--cascade`, `--grace-period`, `--now`, `--force` and `--dry-run` ask for.
pub fn options(call: &Call) -> Outcome<DeleteOptions> {
    let cascade = cascade(call)?;
    let given = call.args.int("grace-period").and_then(|seconds| u64::try_from(seconds).ok());
    let grace_seconds = match (given, call.args.is_on("now"), call.args.is_on("force")) {
        (Some(_), true, _) => return Err("--now and --grace-period cannot be specified together".into()),
        (None | Some(0), false, true) => Some(0),
        (_, _, true) => return Err("--force and --grace-period greater than 0 cannot be specified together".into()),
        (Some(0), ..) | (_, true, _) => Some(1),
        _ => given,
    };
    Ok(DeleteOptions { dry_run: call.dry_run != DryRun::None, grace_seconds, cascade })
}

pub fn cascade(call: &Call) -> Outcome<Cascade> {
    Ok(match call.args.value("cascade").unwrap_or("background") {
        "background" | "true" | flags::BARE => Cascade::Background,
        "orphan" | "false" => Cascade::Orphan,
        "foreground" => Cascade::Foreground,
        other => {
            return Err(format!(
                "invalid cascade value ({other}). Must be \"background\", \"foreground\", or \"orphan\""
            )
            .into());
        }
    })
}

/// Deletes one object and says so.
pub fn remove(call: &mut Call, object: &Object, options: DeleteOptions) -> Result<(), ApiError> {
    if call.dry_run != DryRun::Client {
        call.cluster.delete(object.kind, object.namespace(), object.name(), options)?;
    }
    let (kind, name) = (object.kind.singular(), object.name());
    let force = if options.grace_seconds == Some(0) { "force " } else { "" };
    let place = if object.kind.namespaced { format!(" from {} namespace", object.namespace()) } else { String::new() };
    if call.args.text("output") == "name" {
        call.io.println(&format!("{kind}/{name}"));
    } else if !call.args.is_on("quiet") {
        call.io.println(&format!("{kind} \"{name}\" {force}deleted{place}{}", call.dry_run.suffix()));
    }
    Ok(())
}
