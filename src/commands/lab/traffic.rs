//! `lab traffic`.

use super::{Call, Outcome, Verb, whole_number};
use crate::api::kinds;
use crate::cluster::traffic::{Load, MAX_RATE};
use crate::manifest::time::parse_duration;

pub const VERBS: &[Verb] = &[Verb {
    name: "traffic",
    usage: "service/NAME|ingress/NAME|httproute/NAME --rate N [--duration D] [--host H] [--path P] \
        [--header K=V] [--cookie K=V] [--query K=V] [--share PERCENT]",
    summary: "Send N requests a second in the background; 0 stops them. --share of them carry the header, cookie and query.",
    run,
}];

fn run(call: &mut Call) -> Outcome<String> {
    let (kind, name) = call.target(Some(kinds::SERVICE), 0)?;
    let load = load(call)?;
    let (title, rate) = (format!("{}/{name}", kind.kind.to_ascii_lowercase()), load.rate);
    call.context.cluster.set_traffic(kind, &call.namespace, name, load)?;
    Ok(match (rate, call.option("--duration")) {
        (0, _) => format!("{title} gets no more requests"),
        (_, None) => format!("{title} gets {rate} requests a second"),
        (_, Some(duration)) => format!("{title} gets {rate} requests a second for {duration}"),
    })
}

fn load(call: &Call) -> Outcome<Load> {
    let rate = call.option("--rate").ok_or_else(|| call.misuse("--rate is required"))?;
    let duration = call.option("--duration").map(parse_duration).transpose()?.map(u64::try_from).transpose();
    let all = |name: &'static str| call.options.iter().filter(move |option| option.0 == name).map(|option| option.1);
    let cookies = all("--cookie").collect::<Vec<_>>().join("; ");
    Ok(Load {
        rate: whole_number("--rate", rate, 0, MAX_RATE)?,
        duration: duration.map_err(|_| "--duration may not be negative".to_owned())?,
        host: call.option("--host").map(str::to_owned),
        path: call.option("--path").map(|path| format!("/{}", path.trim_start_matches('/'))),
        headers: all("--header")
            .map(str::to_owned)
            .chain((!cookies.is_empty()).then(|| format!("Cookie: {cookies}")))
            .collect(),
        query: all("--query").collect::<Vec<_>>().join("&"),
        share: whole_number("--share", call.option("--share").unwrap_or("100"), 0, 100)?,
    })
}
