//! A Service's endpoints, and the wires from them to its pods.

use rollout_lab::cluster::scene::{EndpointView, GroupView, ServiceView};
use rollout_lab::words::{say, say_with};

use super::meter::{meter, target};
use super::pod::short_name;
use super::sections::Section;
use super::{StageProps, hue, unlisted};
use crate::markup::{Tag, div, icon, span, tag};

pub fn card(props: &StageProps, section: &Section, service: &ServiceView) -> Tag {
    let kind = match service.kind.as_str() {
        "ClusterIP" => "",
        "Headless" => say("Headless"),
        kind => kind,
    };
    let facts: Vec<&str> =
        [kind, &service.selector, &service.ports].into_iter().filter(|fact| !fact.is_empty()).collect();
    let count =
        span(if service.ready == 0 { "state bad" } else { "state" }, &format!("{}/{}", service.ready, service.total));
    let head = div("row heading metered")
        .child(props.title("Service", &service.namespace, &service.name))
        .child(span("facts", &facts.join(" · ")).attr("title", &facts.join(" · ")))
        .child(count.child(span("roomy", &[" ", say("ready")].concat())))
        .html(meter(props, "Service", &service.namespace, &service.name));
    let is_dense = section.is_dense();
    let mut chips = in_pod_order(section, service)
        .into_iter()
        .map(|(endpoint, group)| chip(props, service, endpoint, group, is_dense));
    let endpoints = match (service.total, service.workloads.is_empty()) {
        (0, _) if service.selector.is_empty() => tag("p", "vacant").text(say("No selector, so no pods")),
        (0, true) => tag("p", "vacant").text(say("No endpoints: no pod has these labels")),
        (0, false) => tag("p", "vacant").text(say("No endpoints yet")),
        (total, _) if !service.crowds.is_empty() => {
            div("readiness").style(&format!("--share:{}%", u64::from(service.ready) * 100 / u64::from(total)))
        }
        _ => div("endpoints").style(&format!("--count:{}", service.total)).children(&mut chips),
    };
    div("card")
        .key(&service.name)
        .attr("data-service", &service.name)
        .child(head)
        .child(endpoints)
        .maybe(unlisted(service.total, service.endpoints.len()).filter(|_| service.crowds.is_empty()))
}

/// The endpoints in the order that their pods are drawn, so that no wires cross.
fn in_pod_order<'a>(section: &Section<'a>, service: &'a ServiceView) -> Vec<(&'a EndpointView, Option<&'a GroupView>)> {
    let mut unplaced: Vec<&EndpointView> = service.endpoints.iter().collect();
    let mut placed = Vec::new();
    for group in section.workloads.iter().flat_map(|workload| &workload.groups) {
        for pod in &group.pods {
            if let Some(index) = unplaced.iter().position(|endpoint| endpoint.pod == pod.name) {
                placed.push((unplaced.remove(index), Some(group)));
            }
        }
    }
    placed.extend(unplaced.into_iter().map(|endpoint| (endpoint, None)));
    placed
}

fn chip(
    props: &StageProps,
    service: &ServiceView,
    endpoint: &EndpointView,
    group: Option<&GroupView>,
    is_dense: bool,
) -> Tag {
    let (shape, word) = match endpoint {
        EndpointView { is_ready: true, .. } => ("ready", say("ready")),
        EndpointView { is_terminating: true, .. } => ("terminating", say("terminating")),
        _ => ("not-ready", say("not ready")),
    };
    let state =
        if endpoint.is_serving && !endpoint.is_ready { say_with("{}, still serving", &[&word]) } else { word.into() };
    let class = ["endpoint ", shape, " ", &group.map(|group| hue(group.colour)).unwrap_or_default()].concat();
    let chip = props
        .opener(&class, "pod", &service.namespace, &endpoint.pod)
        .key(&endpoint.pod)
        .attr("data-endpoint", &endpoint.pod)
        .state("data-ready", endpoint.is_ready)
        .attr("title", &[&endpoint.ip, " → ", &endpoint.pod, ": ", &state].concat())
        .attr("tabindex", "-1");
    if is_dense {
        return chip.child(icon(shape));
    }
    chip.class("moves")
        .child(span("address", &endpoint.ip))
        .child(span("address short", short_name(&endpoint.pod, group)))
        .child(tag("span", "word").child(icon(shape)).child(span("", word)))
}

/// A wire per endpoint, or in a dense section one per group. `use_motion` gives them their shapes.
pub fn wires(section: &Section) -> Tag {
    let mut wires = tag("svg", "wires").attr("aria-hidden", "true");
    for service in &section.services {
        let from_service = ["[data-service=\"", &service.name, "\"]"].concat();
        let wire = |from: &str, to: &str, next: &str, group: &GroupView, is_ready: bool| {
            let wire = tag("path", &if is_ready { hue(group.colour) } else { "idle".into() });
            let link = [&target("Service", &service.name), " ", next].concat();
            wire.key(&[from, to].concat()).attr("data-link", &link).attr("data-from", from).attr("data-to", to)
        };
        let to_group = |group: &GroupView, is_ready| {
            let to = ["[data-group=\"", &group.name, "\"]"].concat();
            wire(&from_service, &to, &group.colour.to_string(), group, is_ready)
        };
        let groups = section.workloads.iter().flat_map(|workload| &workload.groups);
        let crowds = groups.filter(|group| service.crowds.contains(&group.name));
        wires = wires.children(&mut crowds.map(|group| to_group(group, group.ready > 0)));
        let endpoints = in_pod_order(section, service);
        for run in endpoints.chunk_by(|left, right| {
            section.is_dense() && left.1.map(|group| &group.name) == right.1.map(|group| &group.name)
        }) {
            let (endpoint, Some(group)) = run[0] else { continue };
            wires = wires.child(if section.is_dense() {
                to_group(group, run.iter().any(|(endpoint, _)| endpoint.is_ready))
            } else {
                let from = [&from_service, " [data-endpoint=\"", &endpoint.pod, "\"]"].concat();
                wire(&from, &["[data-pod=\"", &endpoint.pod, "\"]"].concat(), &endpoint.pod, group, endpoint.is_ready)
            });
        }
    }
    wires
}
