//! `lab traffic`.

use super::{Call, Outcome, Verb, whole_number};
use crate::api::kinds;
use crate::cluster::traffic::MAX_RATE;
use crate::commands::kubectl::parse_duration;

pub const VERBS: &[Verb] = &[Verb {
    name: "traffic",
    usage: "service/NAME --rate N [--duration D]",
    summary: "Send N requests a second in the background. A rate of 0 stops them.",
    run,
}];

fn run(call: &mut Call) -> Outcome<String> {
    let name = call.name_of(kinds::SERVICE, 0)?;
    let rate = call.option("--rate").ok_or_else(|| call.misuse("--rate is required"))?;
    let rate = whole_number("--rate", rate, 0, MAX_RATE)?;
    let written = call.option("--duration");
    let duration = written.map(parse_duration).transpose()?.map(u64::try_from).transpose();
    let duration = duration.map_err(|_| "--duration may not be negative".to_owned())?;
    call.context.cluster.set_traffic(&call.namespace, name, rate, duration)?;
    Ok(match (rate, written) {
        (0, _) => format!("service/{name} gets no more requests"),
        (_, None) => format!("service/{name} gets {rate} requests a second"),
        (_, Some(duration)) => format!("service/{name} gets {rate} requests a second for {duration}"),
    })
}
