//! Roles and their bindings.

use super::{LABELS, Page};
use crate::commands::kubectl::prelude::*;

pub(super) fn role(page: &mut Page, role: &Value) {
    page.add(0, LABELS, role);
    page.write(0, "PolicyRule:\n");
    page.header(1, "Resources\tNon-Resource URLs\tResource Names\tVerbs");
    // The verbs for each target, under its group and the first three cells of its row.
    let mut rows = Value::Null;
    for rule in role["rules"].items() {
        for target in targets(rule) {
            let mut verbs = rows[&target].items().to_vec();
            verbs.extend(rule["verbs"].items().iter().filter(|verb| !rows[&target].items().contains(verb)).cloned());
            rows.put(&target, verbs.into());
        }
    }
    let mut rows: Vec<(&String, String)> = rows.entries().map(|(target, verbs)| (target, go_value(verbs))).collect();
    crate::manifest::order::sort(&mut rows, &|left, right| left.1.cmp(&right.1));
    for (target, verbs) in rows {
        page.write(1, &format!("{}\t{verbs}\n", target.split_once(' ').unwrap_or_default().1));
    }
}

fn targets(rule: &Value) -> Vec<String> {
    let texts = |key: &str| rule[key].items().iter().map(Json::text);
    let mut targets: Vec<String> = texts("nonResourceURLs").map(|url| format!(" \t[{url}]\t[]")).collect();
    for (group, resource) in texts("apiGroups").flat_map(|group| texts("resources").map(move |each| (group, each))) {
        let (resource, subresource) = resource.split_at(resource.find('/').unwrap_or(resource.len()));
        let dot = if group.is_empty() { "" } else { "." };
        let names = texts("resourceNames").chain(rule["resourceNames"].is_null().then_some(""));
        targets.extend(names.map(|name| format!("{group} {resource}{dot}{group}{subresource}\t[]\t[{name}]")));
    }
    targets
}

pub(super) fn binding(page: &mut Page, binding: &Value) {
    page.add(0, LABELS, binding);
    page.add(0, "Role:\n  Kind:\t{roleRef.kind}\n  Name:\t{roleRef.name}\nSubjects:\n", binding);
    page.header(1, "Kind\tName\tNamespace");
    page.add_each(1, "{kind}\t{name}\t{namespace}\n", &binding["subjects"]);
}

/// The three wide columns of a binding.
pub fn subject_cells(subjects: &Value) -> String {
    let cell = |kind: &str| {
        let name = |subject: &Value| match kind {
            "ServiceAccount" => format!("{}/{}", subject["namespace"].text(), subject["name"].text()),
            _ => subject["name"].text().to_owned(),
        };
        subjects.items().iter().filter(|subject| subject["kind"] == kind).map(name).collect::<Vec<_>>().join(", ")
    };
    ["User", "Group", "ServiceAccount"].map(cell).join("\t")
}
