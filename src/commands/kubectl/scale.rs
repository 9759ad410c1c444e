//! `kubectl scale`.

use super::prelude::*;

pub const VERBS: &[Verb] = &[Verb {
    name: "scale",
    usage: "TYPE NAME... | TYPE/NAME... --replicas=COUNT",
    summary: "Set the number of replicas",
    flags: "replicas=# current-replicas=# resource-version= selector,l= all record dry-run=? @files @output !timeout=~",
    run,
}];

fn run(call: &mut Call) -> Outcome {
    let args = call.args;
    args.required("replicas")?;
    let replicas = args.int("replicas").filter(|count| *count >= 0);
    let replicas =
        replicas.ok_or("The --replicas=COUNT flag is required, and COUNT must be greater than or equal to 0")?;
    let objects = call.find(&args.words)?;
    if objects.is_empty() {
        let cause: String = call.take_failures().iter().map(|failure| format!(" {}", failure.message())).collect();
        return Err(format!("no objects passed to scale{cause}").into());
    }
    for Object { kind, mut document, .. } in objects {
        let Some(current) = document.at("spec.replicas").as_i64() else {
            return Err(ApiError::no_such_resource().into());
        };
        if let Some(expected) = args.int("current-replicas").filter(|expected| *expected >= 0 && *expected != current) {
            return Err(format!("Expected replicas to be {expected}, was {current}").into());
        }
        let version = document.at("metadata.resourceVersion").text();
        if let Some(expected) = args.value("resource-version").filter(|expected| *expected != version) {
            return Err(format!("Expected resource version to be {expected}, was {version}").into());
        }
        if call.dry_run != DryRun::Client {
            *document.slot("spec.replicas") = replicas.into();
        }
        let scaled = call.patch(kind, document)?;
        call.report(kind, &scaled, "scaled")?;
    }
    Ok(())
}
