//! Tab completion: verbs, flags, kinds and the names of live objects.

use super::flags::{self, Args};
use super::prelude::*;
use super::verbs;

/// The whole words that the last of `words`, which may be empty, could become. `words` follow `kubectl`.
pub fn complete(cluster: &Cluster, namespace: &str, words: &[String]) -> Vec<String> {
    let Some((typed, before)) = words.split_last() else { return Vec::new() };
    let mut candidates = candidates(cluster, namespace, before, typed).unwrap_or_default();
    candidates.retain(|candidate| candidate.starts_with(typed));
    candidates
}

fn candidates(cluster: &Cluster, namespace: &str, before: &[String], typed: &str) -> Option<Vec<String>> {
    let names = |kind, namespace: &str, prefix: &str| -> Vec<String> {
        let names = cluster.names(kind, Some(namespace), &Selector::default());
        names.into_iter().map(|(_, name)| format!("{prefix}{name}")).collect()
    };
    let owned = |words: &[&str]| words.iter().map(|word| word.to_string()).collect();
    match before.last().map_or("", String::as_str) {
        "-n" | "--namespace" => return Some(names(kinds::NAMESPACE, "", "")),
        "-o" | "--output" => return Some(owned(&["custom-columns=", "json", "jsonpath=", "name", "wide", "yaml"])),
        _ => {}
    }
    let route = verbs::route(before).ok()?;
    let known = flags::with_globals(route.verb.map_or("", |verb| verb.flags));
    if typed.starts_with('-') {
        return Some(known.iter().filter(|flag| flag.is_simulated).map(|flag| format!("--{}", flag.name)).collect());
    }
    // A flag that still lacks its value fails to parse, which leaves file names to the shell.
    let args = Args::parse(&known, &route.rest, false).ok().filter(|_| !before.iter().any(|word| word == "--"))?;
    let namespace = args.value("namespace").unwrap_or(namespace);
    let children = verbs::children(&route.path);
    let usage = route.verb.map_or("", |verb| verb.usage);
    Some(match (typed.split_once('/'), args.words.first()) {
        (_, None) if !children.is_empty() => owned(&children),
        _ if !usage.contains("TYPE") => return None,
        (Some((kind, _)), _) => names(Kind::named(kind)?, namespace, &format!("{kind}/")),
        (_, None) if usage.starts_with("POD") => names(kinds::POD, namespace, ""),
        (_, None) => kinds::ALL.iter().map(|kind| kind.plural.to_owned()).collect(),
        (_, Some(kind)) => names(Kind::named(kind)?, namespace, ""),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn completes_each_part_of_a_command() {
        let cluster = Cluster::new(1);
        for (line, expected) in [
            ("desc", "describe"),
            ("set se", "selector serviceaccount"),
            ("get pods --sh", "--show-managed-fields --show-labels --show-kind"),
            ("get deploy", "deployments"),
            ("get nodes ", "node-1 node-2 node-3"),
            ("describe svc/", "svc/kubernetes"),
            ("get svc -n kube-public ", ""),
            ("get -n kube-s", "kube-system"),
            ("apply -f ", ""),
        ] {
            let words: Vec<String> = line.split(' ').map(str::to_owned).collect();
            assert_eq!(complete(&cluster, "default", &words).join(" "), expected, "{line}");
        }
    }
}
