//! `lab image push`.

use super::{Call, Outcome, Verb};
use crate::manifest::text::quote;

pub const VERBS: &[Verb] = &[Verb {
    name: "image push",
    usage: "IMAGE:TAG",
    summary: "Move a tag to a new build. Kubernetes is not told.",
    run: push,
}];

fn push(call: &mut Call) -> Outcome<String> {
    let [image] = call.words[..] else { return Err(call.misuse("name one image")) };
    let build = call.context.cluster.push_image(image).map_err(|cause| format!("{}: {cause}", quote(image)))?;
    Ok(format!("{image} is now build {build}"))
}
