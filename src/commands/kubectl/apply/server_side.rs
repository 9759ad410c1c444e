//! `--server-side`, for `apply` and `diff`.

use super::find_live;
use crate::cluster::WriteOptions;
use crate::commands::kubectl::prelude::*;

const ADVICE: &str = "\
Please review the fields above--they currently have other managers. Here
are the ways you can resolve this warning:
* If you intend to manage all of these fields, please re-run the apply
  command with the `--force-conflicts` flag.
* If you do not intend to manage all of the fields, please edit your
  manifest to remove references to the fields that should keep their
  current managers.
* You may co-own fields by updating your manifest to match the existing
  value; in this case, you'll become the manager if the other manager(s)
  stop managing the field (remove it from their configuration).
See https://kubernetes.io/docs/reference/using-api/server-side-apply/#conflicts";

pub fn check_flags(call: &Call) -> Outcome {
    let why = match call.args.is_on("server-side") {
        false if call.args.is_on("force-conflicts") => "--force-conflicts only works with --server-side",
        true if call.dry_run == DryRun::Client => {
            "--dry-run=client doesn't work with --server-side (did you mean --dry-run=server instead?)"
        }
        true if call.args.is_on("force") => "--force cannot be used with --server-side",
        true if call.args.is_on("prune") => {
            "--prune is in alpha and doesn't currently work on objects created by server-side apply"
        }
        _ => return Ok(()),
    };
    Err(why.into())
}

pub fn send(call: &mut Call, object: &Object, options: WriteOptions) -> Result<Value, ApiError> {
    let written = call.cluster.apply(object.kind, &object.document, options, call.args.is_on("force-conflicts"))?;
    Ok(call.warn_about(written))
}

pub fn apply(call: &mut Call, object: &Object) -> Outcome<Value> {
    find_live(call, object)?;
    send(call, object, call.write_options()).map_err(|error| match error.reason {
        "Conflict" => format!("{}\n{ADVICE}", error.message).into(),
        _ => error.into(),
    })
}
