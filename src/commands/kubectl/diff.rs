//! `kubectl diff`.

use super::apply::{find_live, server_side};
use super::prelude::*;
use crate::api::apply::{applied, unrecorded};
use crate::cluster::WriteOptions;
use crate::manifest::{diff, time, yaml};

pub const VERBS: &[Verb] = &[Verb {
    name: "diff",
    usage: "-f FILE",
    summary: "Show what applying a file would change",
    flags: "@files selector,l= field-manager= concurrency=# server-side force-conflicts !prune !prune-allowlist= \
        !show-managed-fields",
    run,
}];

fn run(call: &mut Call) -> Outcome {
    let objects = match server_side::check_flags(call).and_then(|()| call.read_manifests()) {
        Ok(objects) => objects,
        Err(failure) => return finish(call, Err(failure)),
    };
    let compare = |call: &mut Call, text: &mut Outcome<String>, object| {
        call.exert_fully();
        if let Ok(so_far) = text
            && let Err(failure) = add_difference(call, so_far, &object)
        {
            *text = Err(failure);
        }
        Ok(())
    };
    call.work_through(objects, Ok(String::new()), compare, finish)
}

/// The status is 1 if there are differences, so an error has to be 2.
fn finish(call: &mut Call, text: Outcome<String>) -> Outcome {
    match text {
        Ok(text) => {
            call.io.print(&text);
            call.status = i32::from(!text.is_empty());
        }
        Err(failure) => call.defer(failure),
    }
    let failures = call.take_failures();
    for failure in &failures {
        call.io.eprintln(&failure.line(failures.len() == 1));
        call.status = 2;
    }
    Ok(())
}

fn add_difference(call: &mut Call, text: &mut String, object: &Object) -> Outcome {
    let live = find_live(call, object)?;
    let options = WriteOptions { dry_run: true, ..call.write_options() };
    let mut merged = if call.args.is_on("server-side") {
        server_side::send(call, object, options)?
    } else {
        let wanted = applied(&unrecorded(&object.document), live.as_ref())?;
        let write = if live.is_some() { Cluster::update } else { Cluster::create };
        write(call.cluster, object.kind, wanted, options).map(|written| call.warn_about(written))?
    };
    let mut live = live.unwrap_or_default();
    if object.kind == kinds::SECRET {
        mask_secret(&mut live, &mut merged);
    }
    let before = if live.is_null() { String::new() } else { yaml::print(&live) };
    let hunks = diff::unified(&before, &yaml::print(&merged));
    if !hunks.is_empty() {
        *text += &(heading(object, call.cluster.now()) + &hunks);
    }
    Ok(())
}

fn heading(object: &Object, now: Time) -> String {
    let file = format!(
        "{}.{}.{}.{}",
        object.kind.api_version().replace('/', "."),
        object.kind.kind,
        object.namespace(),
        object.name()
    );
    let time = time::timestamp(now).replace('T', " ").replace('Z', " +0000");
    format!(
        "diff -u -N /tmp/LIVE/{file} /tmp/MERGED/{file}\n--- /tmp/LIVE/{file}\t{time}\n+++ /tmp/MERGED/{file}\t{time}\n"
    )
}

fn mask_secret(live: &mut Value, merged: &mut Value) {
    let data = [live["data"].clone(), merged["data"].clone()];
    for (side, (secret, changed)) in [(live, "*** (before)"), (merged, "*** (after)")].into_iter().enumerate() {
        for (key, value) in data[side].entries() {
            let is_changed = data[1 - side].get(key).is_some_and(|other| other != value);
            secret.slot("data").put(key, if is_changed { changed } else { "***" }.into());
        }
    }
}
