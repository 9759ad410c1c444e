//! `lab node`.

use super::{Call, Outcome, Verb, whole_number};
use crate::cluster::MAX_NODES;

pub const VERBS: &[Verb] =
    &[Verb { name: "node add", usage: "COUNT", summary: "Add nodes of 2 CPUs, 4Gi and 110 pods.", run: add }];

fn add(call: &mut Call) -> Outcome<String> {
    let count = whole_number("COUNT", &call.words.join(" "), 1, MAX_NODES)?;
    Ok(call.context.cluster.add_nodes(count)?.iter().map(|name| format!("node/{name} added\n")).collect())
}
