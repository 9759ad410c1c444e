//! What the latest rollout of each workload has cost.

use rollout_lab::cluster::Cluster;
use rollout_lab::cluster::history::{Report, Row};
use rollout_lab::cluster::scene::{Scene, WorkloadView};
use rollout_lab::manifest::order::sort;
use rollout_lab::words::{say, say_count, term};

use super::side::{hint, stamp};
use crate::markup::{Tag, div, icon, tag};

const MAX_REPORTS: usize = 10;

pub fn reports(cluster: &Cluster, scene: &Scene) -> Tag {
    let report = |workload: &WorkloadView| cluster.report(&workload.namespace, &workload.name);
    let mut all: Vec<(&WorkloadView, Report)> = (scene.workloads.iter().filter(|workload| workload.rollout.is_some()))
        .filter_map(|workload| Some((workload, report(workload)?)))
        .collect();
    sort(&mut all, &|left, right| right.1.began.cmp(&left.1.began));
    match all.is_empty() {
        true => hint(say("Roll something out, and what it cost will be added up here.")),
        false => div("").children(&mut all.iter().take(MAX_REPORTS).map(|(workload, report)| table(workload, report))),
    }
}

fn table(workload: &WorkloadView, report: &Report) -> Tag {
    let (class, shape, verdict) = match (report.requests.failed(), report.requests.served) {
        (0, 0) => ("state muted", "not-ready", say("No traffic, so no losses to count").to_owned()),
        (0, _) => ("state good", "pass", say("No request failed").to_owned()),
        (failed, _) => ("state bad", "fail", say_count(failed, "{} request failed", "{} requests failed")),
    };
    let mut rows = report.rows().into_iter().map(|Row { label, value, is_detail }| {
        let name = tag("th", "").attr("scope", "row").text(&label.said());
        tag("tr", if is_detail { "detail" } else { "" }).child(name).child(tag("td", "").text(&value.said()))
    });
    tag("section", "report")
        .child(stamp(report.began, &[&term(workload.kind).said(), " ", &workload.name].concat()))
        .child(tag("h2", class).child(icon(shape)).text(&verdict))
        .child(tag("table", "").child(tag("tbody", "").children(&mut rows)))
}
