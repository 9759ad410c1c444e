//! `lab why` and `lab report`.

use super::{Call, Outcome, Verb};
use crate::api::kinds;
use crate::commands::kubectl::columns;
use crate::manifest::json::{Json, pretty};

pub const VERBS: &[Verb] = &[
    Verb {
        name: "why",
        usage: "KIND/NAME",
        summary: "Follow a symptom to its cause, and name the field to change.",
        run: why,
    },
    Verb {
        name: "report",
        usage: "[deployment/NAME] [-o|--output json]",
        summary: "Tell what a rollout cost. With no name, the one that began last.",
        run: report,
    },
];

fn why(call: &mut Call) -> Outcome<String> {
    let (kind, name) = call.target(None, 0)?;
    Ok(call.context.cluster.why(kind, &call.namespace, name)?.to_string())
}

fn report(call: &mut Call) -> Outcome<String> {
    let named = if call.words.is_empty() { None } else { Some(call.name_of(kinds::DEPLOYMENT, 0)?) };
    let (cluster, namespace) = (&*call.context.cluster, &call.namespace);
    named.map(|name| cluster.get(kinds::DEPLOYMENT, namespace, name)).transpose()?;
    let names = cluster.names(kinds::DEPLOYMENT, Some(namespace), &Default::default()).into_iter().map(|name| name.1);
    let reports = names
        .filter(|name| named.is_none_or(|named| named == name))
        .filter_map(|name| Some((cluster.report(namespace, &name)?, name)));
    let (report, name) = reports.max_by_key(|found| found.0.began).ok_or("no rollout has begun yet".to_owned())?;
    match call.option("-o").or(call.option("--output")) {
        None => {
            let rows = report.rows().into_iter().map(|(label, value)| format!("{label}:\t{value}\n"));
            Ok(columns(&format!("Deployment:\t{name}\n{}", rows.collect::<String>())))
        }
        Some("json") => {
            let mut document = report.document();
            document.put("deployment", name.into());
            Ok(pretty(&document))
        }
        Some(_) => Err(call.misuse("the only other format is json")),
    }
}
