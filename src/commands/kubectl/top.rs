//! `kubectl top`.

use super::prelude::*;
use super::text::table;
use crate::api::model::Resources;
use crate::manifest::order::sort;

pub const VERBS: &[Verb] = &[
    Verb {
        name: "top pod|pods|po",
        usage: "[NAME]",
        summary: "Show the CPU and memory that pods use",
        flags: "selector,l= all-namespaces,A containers sort-by= no-headers sum use-protocol-buffers !field-selector= !show-swap",
        run: pods,
    },
    Verb {
        name: "top node|nodes|no",
        usage: "[NAME]",
        summary: "Show the CPU and memory that nodes use",
        flags: "selector,l= sort-by= no-headers show-capacity use-protocol-buffers !show-swap",
        run: nodes,
    },
];

/// One object's lines, with what it is sorted by.
type Entry = (Resources, String);

fn chosen(call: &Call, kind: &'static Kind) -> Outcome<Vec<(String, String)>> {
    if !matches!(call.args.text("sort-by"), "" | "cpu" | "memory") {
        return Err("--sort-by accepts only cpu or memory".into());
    }
    match (&call.args.words[..], call.args.text("selector")) {
        ([], selector) => Ok(call.cluster.names(kind, call.scope().as_deref(), &Selector::parse(selector)?)),
        ([name], "") => {
            Ok(call.cluster.get(kind, &call.namespace(), name).map(|_| vec![(call.namespace(), name.clone())])?)
        }
        ([_], _) => Err("only one of NAME or --selector can be provided".into()),
        _ => Err(call.usage_error(&format!("{} [NAME | -l label]", &call.verb.path()[4..]))),
    }
}

fn cells(usage: Resources) -> [String; 2] {
    [format!("{}m", usage.cpu_milli), format!("{}Mi", usage.memory >> 20)]
}

fn total(parts: &mut dyn Iterator<Item = Resources>) -> Resources {
    parts.fold(Resources::default(), |sum, part| sum.plus(part, 1))
}

fn print(call: &mut Call, header: &str, mut entries: Vec<Entry>, footer: &str) {
    let key = |entry: &Entry| match call.args.text("sort-by") {
        "cpu" => entry.0.cpu_milli,
        "memory" => entry.0.memory,
        _ => 0,
    };
    sort(&mut entries, &|left, right| key(right).cmp(&key(left)));
    let header = if call.args.is_on("no-headers") { "" } else { header };
    let rows: String = entries.into_iter().map(|entry| entry.1).collect();
    call.io.print(&table(&[header, &rows, footer].concat(), &mut Vec::new()));
}

fn pods(call: &mut Call) -> Outcome {
    let (names, by_container) = (chosen(call, kinds::POD)?, call.args.is_on("containers"));
    let lead = |namespace: &str| if call.scope().is_none() { format!("{namespace}\t") } else { String::new() };
    let mut entries = Vec::new();
    for (namespace, name) in &names {
        let Some(containers) = call.cluster.pod_usage(namespace, name) else { continue };
        let line =
            |label: &str, usage: Resources| format!("{}{label}\t{}\t\n", lead(namespace), cells(usage).join("\t"));
        let sum = total(&mut containers.iter().map(|container| container.1));
        let each = containers.iter().map(|(container, usage)| line(&format!("{name}\t{container}"), *usage));
        entries.push((sum, if by_container { each.collect() } else { line(name, sum) }));
    }
    match (&names[..], entries.is_empty()) {
        ([], _) => call.say_none_found(true),
        ([(namespace, name)], true) if !call.args.words.is_empty() => {
            return Err(ApiError::new(
                "NotFound",
                format!("podmetrics.metrics.k8s.io \"{namespace}/{name}\" not found"),
            )
            .into());
        }
        (_, true) => return Err("metrics not available yet".into()),
        _ => {
            let labels = format!("{}{}NAME\t", lead("NAMESPACE"), if by_container { "POD\t" } else { "" });
            let (gap, sum) =
                ("\t".repeat(labels.matches('\t').count()), total(&mut entries.iter().map(|entry| entry.0)));
            let footer = format!("{gap}________\t________\t\n{gap}{}\t\n", cells(sum).join("\t"));
            let footer = if call.args.is_on("sum") { &footer } else { "" };
            print(call, &format!("{labels}CPU(cores)\tMEMORY(bytes)\t\n"), entries, footer);
        }
    }
    Ok(())
}

fn nodes(call: &mut Call) -> Outcome {
    let entry = |(_, name): (String, String)| {
        let Some((used, all)) = call.cluster.node_usage(&name) else {
            return (Resources::default(), format!("{name}\t{}\n", "<unknown>\t".repeat(4)));
        };
        let ([cpu, memory], [cpu_share, memory_share]) = (cells(used), used.percentages(all));
        (used, format!("{name}\t{cpu}\t{cpu_share}%\t{memory}\t{memory_share}%\t\n"))
    };
    let entries: Vec<Entry> = chosen(call, kinds::NODE)?.into_iter().map(entry).collect();
    if entries.is_empty() {
        return Err("metrics not available yet".into());
    }
    print(call, "NAME\tCPU(cores)\tCPU(%)\tMEMORY(bytes)\tMEMORY(%)\t\n", entries, "");
    Ok(())
}
