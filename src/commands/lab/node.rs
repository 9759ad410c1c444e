//! `lab node`.

use super::{Call, Outcome, Verb, whole_number};
use crate::api::model::Resources;
use crate::api::{Quantity, kinds};
use crate::cluster::{MAX_NODES, USUAL_SIZE};
use crate::manifest::text::quote;

pub const VERBS: &[Verb] = &[
    Verb {
        name: "node add",
        usage: "COUNT [--cpu N] [--memory QUANTITY]",
        summary: "Add nodes for 110 pods each, with 2 CPUs and 4Gi unless told otherwise.",
        run: add,
    },
    Verb {
        name: "node disconnect",
        usage: "node/NAME",
        summary: "Cut a node's network. Its pods run on, and nobody can reach them.",
        run: |call| connect(call, false),
    },
    Verb {
        name: "node reconnect",
        usage: "node/NAME",
        summary: "Mend a node's network.",
        run: |call| connect(call, true),
    },
    Verb { name: "node remove", usage: "node/NAME", summary: "Destroy a node, and the pods on it.", run: remove },
];

fn add(call: &mut Call) -> Outcome<String> {
    let count = whole_number("COUNT", &call.words.join(" "), 1, MAX_NODES)?;
    let size = Resources {
        cpu_milli: thousandths(call, "--cpu", ["100m", "1024"])?.unwrap_or(USUAL_SIZE.cpu_milli),
        memory: thousandths(call, "--memory", ["128Mi", "64Ti"])?.map_or(USUAL_SIZE.memory, |amount| amount / 1000),
    };
    Ok(call.context.cluster.add_nodes(count, size)?.iter().map(|name| format!("node/{name} added\n")).collect())
}

fn thousandths(call: &Call, option: &str, [least, most]: [&str; 2]) -> Outcome<Option<u64>> {
    let Some(text) = call.option(option) else { return Ok(None) };
    let [amount, low, high] = [text, least, most].map(|text| Quantity::parse(text).map_or(0, Quantity::milli));
    if !(low..=high).contains(&amount) {
        return Err(format!("{option} must be a quantity from {least} to {most}, not {}", quote(text)).into());
    }
    Ok(Some(amount as u64))
}

fn connect(call: &mut Call, is_connected: bool) -> Outcome<String> {
    let name = call.name_of(kinds::NODE, 0)?;
    let done = match (call.context.cluster.connect_node(name, is_connected)?, is_connected) {
        (true, true) => "reconnected",
        (true, false) => "disconnected",
        (false, true) => "already connected",
        (false, false) => "already disconnected",
    };
    Ok(format!("node/{name} {done}"))
}

fn remove(call: &mut Call) -> Outcome<String> {
    let name = call.name_of(kinds::NODE, 0)?;
    call.context.cluster.delete(kinds::NODE, "", name, Default::default())?;
    Ok(format!("node/{name} removed"))
}
