//! ResourceQuotas and LimitRanges, by themselves and as part of their Namespace.

use super::Page;
use crate::commands::kubectl::prelude::*;
use crate::manifest::order::sort;

const LIMIT_COLUMNS: &str = "Type\tResource\tMin\tMax\tDefault Request\tDefault Limit\tMax Limit/Request Ratio";
const LIMIT_RULE: &str = "----\t--------\t---\t---\t---------------\t-------------\t-----------------------";
const LIMIT_FIELDS: [&str; 5] = ["min", "max", "defaultRequest", "default", "maxLimitRequestRatio"];

const SCOPES: [(&str, &str); 4] = [
    ("BestEffort", "do not have resource requirements set. These pods have a best effort quality of service."),
    (
        "NotBestEffort",
        "have at least one resource requirement set. These pods have a burstable or guaranteed quality of service.",
    ),
    (
        "NotTerminating",
        "do not have an active deadline. These pods usually include long running pods whose container command is not \
         expected to terminate.",
    ),
    (
        "Terminating",
        "have an active deadline. These pods have a limited lifespan on a node before being actively terminated by the \
         system.",
    ),
];

/// `level` is 1 within a Namespace's description, where kubectl also draws another rule.
pub fn quota(page: &mut Page, level: usize, quota: &Value) {
    let mut scopes = quota.at("spec.scopes").clone();
    sort(scopes.items_mut(), &|left, right| left.text().cmp(right.text()));
    page.add(level, "?Scopes:\t{|list}\n", &scopes);
    for (_, meaning) in SCOPES.iter().filter(|scope| scopes.items().contains(&scope.0.into())) {
        page.write(level, &format!("{}* Matches all pods that {meaning}\n", if level == 0 { " " } else { "" }));
    }
    page.write(level, "Resource\tUsed\tHard\n");
    page.write(level, if level == 0 { "--------\t----\t----\n" } else { "--------\t---\t---\n" });
    for (name, hard) in quota.at("status.hard").entries() {
        page.write(level, &format!("{name}\t{}\t{}\n", quota.at("status.used")[name].text(), hard.text()));
    }
}

pub fn limit_ranges(page: &mut Page, indent: &str, ranges: &[Value]) {
    page.write(0, &format!("{indent}{LIMIT_COLUMNS}\n{indent}{LIMIT_RULE}\n"));
    for limit in ranges.iter().flat_map(|range| range.at("spec.limits").items()) {
        let mut resources: Vec<&String> =
            LIMIT_FIELDS.iter().flat_map(|field| limit[field].entries().map(|entry| entry.0)).collect();
        sort(&mut resources, &|left, right| left.cmp(right));
        resources.dedup();
        for resource in resources {
            let cells = LIMIT_FIELDS.map(|field| limit[field][resource].as_str().unwrap_or("-"));
            page.write(0, &format!("{indent}{}\t{resource}\t{}\n", limit["type"].text(), cells.join("\t")));
        }
    }
}

pub fn of_namespace(page: &mut Page, cluster: &Cluster, namespace: &str) {
    let [quotas, ranges] = [kinds::RESOURCE_QUOTA, kinds::LIMIT_RANGE]
        .map(|kind| cluster.list(kind, Some(namespace), &Selector::default()));
    page.write(0, if quotas.is_empty() { "\nNo resource quota.\n" } else { "\nResource Quotas\n" });
    for one in &quotas {
        page.add(1, "Name:\t{metadata.name}\n", one);
        quota(page, 1, one);
    }
    if ranges.is_empty() {
        return page.write(0, "\nNo LimitRange resource.\n");
    }
    page.write(0, "\nResource Limits\n");
    limit_ranges(page, " ", &ranges);
}
