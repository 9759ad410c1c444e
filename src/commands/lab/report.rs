//! `lab why` and `lab report`.

use super::{Call, Outcome, Verb, gitops_warning};
use crate::api::kinds;
use crate::cluster::history::ROLLING_KINDS;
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
        usage: "[KIND/NAME] [-o|--output json]",
        summary: "Tell what a rollout cost. With no name, the one that began last.",
        run: report,
    },
];

fn why(call: &mut Call) -> Outcome<String> {
    let (kind, name) = call.target(None, 0)?;
    let chain = call.context.cluster.why(kind, &call.namespace, name)?;
    let remedy = chain.remedy.as_ref();
    Ok(match remedy.and_then(|remedy| gitops_warning(call.context.settings, &call.namespace, &remedy.object)) {
        Some(warning) => format!("{chain}Note: {}\n", warning.english()),
        None => chain.to_string(),
    })
}

fn report(call: &mut Call) -> Outcome<String> {
    let named = if call.words.is_empty() { None } else { Some(call.target(Some(kinds::DEPLOYMENT), 0)?) };
    let (cluster, namespace) = (&*call.context.cluster, &call.namespace);
    if let Some((kind, _)) = named.filter(|named| !ROLLING_KINDS.contains(&named.0)) {
        return Err(call.misuse(&format!("a {} has no rollouts", kind.kind)));
    }
    named.map(|(kind, name)| cluster.get(kind, namespace, name)).transpose()?;
    let of_kind =
        |kind| cluster.names(kind, Some(namespace), &Default::default()).into_iter().map(move |name| (kind, name.1));
    let reports = (ROLLING_KINDS.into_iter().flat_map(of_kind))
        .filter(|(kind, name)| named.is_none_or(|named| named == (kind, name)))
        .filter_map(|(kind, name)| {
            Some((cluster.report(namespace, &format!("{}/{name}", kind.kind))?, kind.kind, name))
        });
    let (report, kind, name) =
        reports.max_by_key(|found| found.0.began).ok_or("no rollout has begun yet".to_owned())?;
    match call.option("-o").or(call.option("--output")) {
        None => {
            let rows = report.rows().into_iter().map(|row| {
                format!("{}{}:\t{}\n", if row.is_detail { "  " } else { "" }, row.label.english(), row.value.english())
            });
            Ok(columns(&format!("{kind}:\t{name}\n{}", rows.collect::<String>())))
        }
        Some("json") => {
            let mut document = report.document();
            document.put(&kind.to_ascii_lowercase(), name.into());
            Ok(pretty(&document))
        }
        Some(_) => Err(call.misuse("the only other format is json")),
    }
}
