//! `kubectl apply`.

pub mod server_side;

use super::output::list_of;
use super::patch::write_strategic;
use super::prelude::*;
use super::{prune, replace};
use crate::api::apply::{self, LAST_APPLIED, last_applied};
use crate::api::names;
use crate::cluster::{Cascade, DeleteOptions};
use crate::manifest::json::{compact, without_nulls};
use crate::manifest::yaml;

pub const VERBS: &[Verb] = &[
    Verb {
        name: "apply",
        usage: "-f FILE",
        summary: "Create objects, or change them to match a file",
        flags: "@files @write validate=? selector,l= record force wait all !cascade=? !grace-period=# timeout=~ \
            openapi-patch overwrite server-side force-conflicts prune prune-allowlist= !subresource=",
        run,
    },
    Verb {
        name: "apply view-last-applied",
        usage: "TYPE NAME | TYPE/NAME | -f FILE",
        summary: "Show what was last applied to an object",
        flags: "@files selector,l= all output,o=",
        run: view_last_applied,
    },
    Verb {
        name: "apply set-last-applied",
        usage: "-f FILE",
        summary: "Record a file as applied, and change nothing else",
        flags: "filename,f= create-annotation @write",
        run: set_last_applied,
    },
];

fn run(call: &mut Call) -> Outcome {
    if call.args.is_off("overwrite") {
        return Err(not_simulated("--overwrite=false"));
    }
    server_side::check_flags(call)?;
    let pruned_kinds = prune::kinds_to_prune(call)?;
    let objects = call.read_manifests()?;
    let kept = if pruned_kinds.is_empty() { Vec::new() } else { objects.clone() };
    if objects.is_empty() && !call.has_failed() {
        return Err("no objects passed to apply".into());
    }
    let apply = |call: &mut Call, applied: &mut Applied, mut object: Object| {
        call.exert_fully();
        call.record_cause(&mut object.document);
        match apply_one(call, &object) {
            Ok((document, done)) if call.format.is_default() => call.report(object.kind, &document, done)?,
            Ok((document, _)) => applied.results.push(document),
            Err(Failure::Server(error)) if is_forced(call, &object, &error) => applied.refused.push(object),
            Err(failure) => call.defer(failure),
        }
        Ok(())
    };
    call.work_through(objects, Applied::default(), apply, move |call, applied| {
        finish(call, applied, &pruned_kinds, &kept)
    })
}

#[derive(Clone, Default)]
struct Applied {
    /// What `--output` prints.
    results: Vec<Value>,
    /// What `--force` makes anew.
    refused: Vec<Object>,
}

fn finish(
    call: &mut Call,
    Applied { results, mut refused }: Applied,
    pruned_kinds: &[&'static Kind],
    kept: &[Object],
) -> Outcome {
    match results.as_slice() {
        [] => {}
        [only] => call.print(only)?,
        _ => {
            let mut list = list_of(results);
            list.unset("metadata.resourceVersion");
            call.print(&list)?;
        }
    }
    let options = DeleteOptions { dry_run: false, grace_seconds: None, cascade: Cascade::Background };
    for object in &mut refused {
        call.cluster.delete(object.kind, object.namespace(), object.name(), options)?;
        object.document = without_nulls(&apply::recorded(&object.document));
    }
    if !pruned_kinds.is_empty() && !call.has_failed() {
        prune::prune(call, pruned_kinds, kept)?;
    }
    if !refused.is_empty() {
        replace::recreate(call, refused, "configured");
    }
    Ok(())
}

/// `--force` deletes and recreates an object that cannot be changed as asked.
fn is_forced(call: &Call, object: &Object, error: &ApiError) -> bool {
    let is_refused_change = error.reason == "Conflict" || (error.reason == "Invalid" && !error.causes.is_empty());
    let exists = call.cluster.version(object.kind, object.namespace(), object.name()).is_some();
    call.args.is_on("force") && call.dry_run == DryRun::None && is_refused_change && exists
}

fn apply_one(call: &mut Call, object: &Object) -> Outcome<(Value, &'static str)> {
    if call.args.is_on("server-side") {
        return Ok((server_side::apply(call, object)?, "serverside-applied"));
    }
    let wanted = apply::recorded(&object.document);
    let Some(live) = find_live(call, object)? else {
        let created = call.create(object.kind, without_nulls(&wanted));
        return Ok((created.map_err(|error| Failure::in_source(error, "creating", &object.source))?, "created"));
    };
    if last_applied(&live).is_empty() {
        call.io.eprintln(&format!(
            "Warning: resource {}/{} is missing the {LAST_APPLIED} annotation which is required by kubectl apply. \
             kubectl apply should only be used on resources created declaratively by either kubectl create \
             --save-config or kubectl apply. The missing annotation will be patched automatically.",
            object.kind.plural,
            object.name()
        ));
    }
    let patch = apply::patch(&wanted, &live).map_err(|why| {
        for schema in ["openapi v3", "openapi"] {
            call.io.eprintln(&format!("warning: error calculating patch from {schema} spec: {why}"));
        }
        no_patch(call, object, &wanted, &live, &why)
    })?;
    if patch.get("kind").is_some() {
        return Err(no_patch(call, object, &wanted, &live, &format!("precondition failed for: {}", go_value(&patch))));
    }
    if patch.entries().next().is_none() {
        return Ok((live, "unchanged"));
    }
    if call.dry_run == DryRun::Client {
        return Ok((live, "configured"));
    }
    match write_strategic(call, object.kind, live, &patch) {
        Ok(document) => Ok((document, "configured")),
        Err(error) if error.reason == "Invalid" && error.causes.is_empty() => Err(error.into()),
        Err(error) => Err(ApiError { message: in_context(object, &compact(&patch), &error.message), ..error }.into()),
    }
}

fn in_context(object: &Object, patch: &str, why: &str) -> String {
    let (identity, source) = (identity(object), quote(&object.source));
    format!("error when applying patch:\n{patch}\nto:\n{identity}\nfor: {source}: error when patching {source}: {why}")
}

fn no_patch(call: &Call, object: &Object, wanted: &Value, live: &Value, why: &str) -> Failure {
    let mut current = live.clone();
    call.cluster.add_managed_fields(&mut current);
    let (last, wanted, current) = (last_applied(live), compact(wanted), compact(&current));
    let versions = format!("original:\n{last}\nmodified:\n{wanted}\n\ncurrent:\n{current}\n");
    in_context(object, "", &format!("creating patch with:\n{versions}\nfor: {why}")).into()
}

/// The object that a manifest names, if it exists.
pub fn find_live(call: &Call, object: &Object) -> Outcome<Option<Value>> {
    let (name, prefix) = (object.name(), object.document.at("metadata.generateName").text());
    let why = match names::path_segment(name).join(" ") {
        _ if name.is_empty() && !prefix.is_empty() => {
            return Err(format!("from {prefix}: cannot use generate name with apply").into());
        }
        _ if name.is_empty() => "resource name may not be empty".to_owned(),
        complaints if !complaints.is_empty() => format!("invalid resource name {}: [{complaints}]", quote(name)),
        _ => {
            return Ok(call
                .cluster
                .get(object.kind, object.namespace(), name)
                .ok()
                .map(|live| call.with_managers(live)));
        }
    };
    let source = quote(&object.source);
    Err(format!(
        "error when retrieving current configuration of:\n{}\nfrom server for: {source}: {why}",
        identity(object)
    )
    .into())
}

fn identity(object: &Object) -> String {
    let (Kind { group, version, plural, .. }, kind) = (object.kind, object.document["kind"].text());
    format!(
        "Resource: \"{group}/{version}, Resource={plural}\", GroupVersionKind: \"{group}/{version}, Kind={kind}\"\n\
         Name: {}, Namespace: {}",
        quote(object.name()),
        quote(object.namespace())
    )
}

fn set_last_applied(call: &mut Call) -> Outcome {
    for object in call.next_manifests()? {
        let mut live = call.cluster.get(object.kind, object.namespace(), object.name())?;
        if last_applied(&live).is_empty() && !call.args.is_on("create-annotation") {
            let (name, advice) = (object.name(), "to create the annotation, run the command with --create-annotation");
            return Err(format!("no last-applied-configuration annotation found on resource: {name}, {advice}").into());
        }
        live.slot("metadata.annotations").put(LAST_APPLIED, (compact(&object.document) + "\n").into());
        let written = call.patch(object.kind, live)?;
        call.report(object.kind, &written, "configured")?;
    }
    Ok(())
}

fn view_last_applied(call: &mut Call) -> Outcome {
    for object in call.find(&call.args.words)? {
        let record: Value = serde_json::from_str(last_applied(&object.document)).unwrap_or_default();
        let text = match call.args.value("output").unwrap_or("yaml") {
            _ if record.is_null() => continue,
            "yaml" => yaml::print(&record),
            "json" => format!("{record:#}\n"),
            other => {
                let message = format!("Unexpected -o output mode: {other}, the flag 'output' must be one of yaml|json");
                return Err(call.usage_error(&message));
            }
        };
        call.io.print(&text);
    }
    Ok(())
}
