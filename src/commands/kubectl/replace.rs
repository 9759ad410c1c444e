//! `kubectl replace`.

use super::delete;
use super::prelude::*;
use super::wait::{deadline, until_gone};
use crate::api::apply::{last_applied, recorded};
use crate::cluster::DeleteOptions;

pub const VERBS: &[Verb] = &[Verb {
    name: "replace",
    usage: "-f FILE",
    summary: "Overwrite objects with what a file says",
    flags: "@files @write @create record force cascade=? grace-period=# timeout=~ wait !raw= !subresource=",
    run,
}];

fn run(call: &mut Call) -> Outcome {
    let is_forced = call.args.is_on("force");
    if let Some(flag) = ["grace-period", "timeout"].iter().find(|flag| !is_forced && call.args.value(flag).is_some()) {
        return Err(format!("--{flag} must have --force specified").into());
    }
    if is_forced && call.dry_run != DryRun::None {
        return Err("--dry-run can not be used when --force is set".into());
    }
    let mut objects = if is_forced { call.read_manifests()? } else { call.next_manifests()? };
    for Object { document, .. } in &mut objects {
        if call.args.is_on("save-config") || !last_applied(document).is_empty() {
            *document = recorded(document);
        }
    }
    if is_forced {
        return force(call, objects);
    }
    for Object { kind, document, source } in objects {
        match call.update(kind, document) {
            Ok(document) => call.report(kind, &document, "replaced")?,
            Err(error) => call.defer(Failure::in_source(error, "replacing", &source)),
        }
    }
    Ok(())
}

fn force(call: &mut Call, objects: Vec<Object>) -> Outcome {
    // Unlike in `delete`, `--force` alone does not cut the grace period short.
    let grace_seconds = call.args.int("grace-period").and_then(|seconds| u64::try_from(seconds).ok());
    let options = DeleteOptions { dry_run: false, grace_seconds, cascade: delete::cascade(call)? };
    for object in &objects {
        match delete::remove(call, object, options) {
            Err(error) if error.reason != "NotFound" => return Err(error.into()),
            _ => {}
        }
    }
    recreate(call, objects, "replaced");
    Ok(())
}

/// Creates the objects once those of their names, which were just deleted, are gone.
pub fn recreate(call: &mut Call, mut objects: Vec<Object>, done: &'static str) {
    let lingering = |object: &Object| {
        Some(Object::new(object.kind, call.cluster.get(object.kind, object.namespace(), object.name()).ok()?))
    };
    let gone = until_gone(objects.iter().filter_map(lingering).collect(), deadline(call, call.cluster.now()));
    for object in &mut objects {
        object.document.unset("metadata.resourceVersion");
    }
    call.then(Box::new(Recreate { gone, objects, done }));
}

#[derive(Clone)]
struct Recreate {
    gone: Box<dyn Wait>,
    objects: Vec<Object>,
    done: &'static str,
}

impl Wait for Recreate {
    fn poll(&mut self, call: &mut Call) -> Outcome<Poll> {
        let poll = self.gone.poll(call)?;
        if poll == Poll::Done(0) {
            for Object { kind, document, .. } in std::mem::take(&mut self.objects) {
                let created = call.create(kind, document)?;
                call.report(kind, &created, self.done)?;
            }
        }
        Ok(poll)
    }
}
