//! The values in tables and descriptions that take some working out. `fields.rs` calls them by name.

use super::fields::fill;
use super::pods::{condition, summary};
use super::prelude::*;
use super::text::{age, join, or};
use crate::manifest::order::sort;

pub fn show(view: &str, value: &Value, now: Time) -> String {
    let filled = |template: &str| fill(template, value, now);
    match view {
        "pod-summary" => summary(value, now),
        "readiness-gates" => readiness_gates(value),
        "data-count" => (value["data"].entries().count() + value["binaryData"].entries().count()).to_string(),
        "external-ip" => external_ip(value),
        "service-port" if value["nodePort"].is_null() => filled("{port}/{protocol}"),
        "service-port" => filled("{port}:{nodePort}/{protocol}"),
        "endpoints" => endpoints(value),
        "slice-ports" => first_three(&filled("{*.port}")),
        "slice-addresses" => first_three(&filled("{*.addresses.*}")),
        "autoscaler-targets" => super::describe::autoscaler::targets(value),
        "subjects" => super::describe::rbac::subject_cells(value),
        "node-status" => node_status(value),
        "node-roles" => {
            let roles = value.entries().filter_map(|(key, _)| key.strip_prefix("node-role.kubernetes.io/"));
            roles.collect::<Vec<_>>().join(",")
        }
        "internal-ip" if value["type"] == "InternalIP" => filled("{address}"),
        "ingress-ports" if !value["tls"].is_null() => "80, 443".to_owned(),
        "first-seen" => age(first_seen(value), now),
        "last-seen" => age(last_seen(value), now),
        "times-seen" if value["count"].int() > 1 => filled("{|last-seen} (x{count} over {|first-seen})"),
        "times-seen" => filled("{|first-seen}"),
        "event-source" => or(filled("{source.component}"), value["reportingComponent"].text()),
        "event-host" => or(filled("?, {source.host}"), &filled("?, {reportingInstance}")),
        "trimmed" => value.text().trim().to_owned(),
        "annotations" => annotations(value),
        "controller" if value["controller"].is_true() => filled("{kind}/{name}"),
        "ports" => join(value, ", ", &|port| container_port(port, "containerPort")),
        "host-ports" => join(value, ", ", &|port| container_port(port, "hostPort")),
        "plural" if value.items().len() > 1 => "s".to_owned(),
        "probe" => probe(value),
        "tolerations" => tolerations(value),
        "taints" => join(value, "\n\t", &|taint| keyed_effect(taint)),
        _ => super::workload_views::show(view, value, now),
    }
}

fn first_seen(event: &Value) -> &Value {
    if event["firstTimestamp"].is_null() { &event["eventTime"] } else { &event["firstTimestamp"] }
}

pub fn sort_events(events: &mut Vec<Value>) {
    let mut timed: Vec<(String, Value)> =
        events.drain(..).map(|event| (last_seen(&event).text().to_owned(), event)).collect();
    sort(&mut timed, &|left, right| left.0.cmp(&right.0));
    events.extend(timed.into_iter().map(|(_, event)| event));
}

fn last_seen(event: &Value) -> &Value {
    if event["lastTimestamp"].is_null() { first_seen(event) } else { &event["lastTimestamp"] }
}

fn readiness_gates(pod: &Value) -> String {
    let gates = pod.at("spec.readinessGates").items();
    let open = gates.iter().filter(|gate| condition(pod, gate["conditionType"].text())["status"] == "True");
    if gates.is_empty() { String::new() } else { format!("{}/{}", open.count(), gates.len()) }
}

fn external_ip(spec: &Value) -> String {
    let addresses = join(&spec["externalIPs"], ",", &go_value);
    match spec["type"].text() {
        "ExternalName" => spec["externalName"].text().to_owned(),
        "LoadBalancer" => or(addresses, "<pending>"),
        _ => addresses,
    }
}

fn endpoints(endpoints: &Value) -> String {
    let mut all = String::new();
    for subset in endpoints["subsets"].items() {
        let ports = subset["ports"].items();
        for port in if ports.is_empty() { &[Value::Null] } else { ports } {
            for address in subset["addresses"].items() {
                all += &format!("{}{},", address["ip"].text(), fill("?:{port}", port, 0));
            }
        }
    }
    if endpoints["subsets"].items().is_empty() { "<none>".to_owned() } else { first_three(&all) }
}

/// `a,b,c + 2 more...`
pub fn first_three(list: &str) -> String {
    let items: Vec<&str> = list.split_terminator(',').collect();
    match items.len() {
        0..=3 => items.join(","),
        count => format!("{} + {} more...", items[..3].join(","), count - 3),
    }
}

fn node_status(node: &Value) -> String {
    let ready = if condition(node, "Ready")["status"] == "True" { "Ready" } else { "NotReady" };
    format!("{ready}{}", if node.at("spec.unschedulable").is_true() { ",SchedulingDisabled" } else { "" })
}

fn annotations(map: &Value) -> String {
    const MAX_LINE: usize = 140;
    let mut lines = Vec::new();
    for (key, value) in map.entries().filter(|(key, _)| *key != crate::api::apply::LAST_APPLIED) {
        let value = value.text().strip_suffix('\n').unwrap_or(value.text());
        if key.len() + value.len() + 2 <= MAX_LINE && !value.contains('\n') {
            lines.push(format!("{key}: {value}"));
            continue;
        }
        lines.push(format!("{key}:"));
        for line in value.split('\n') {
            lines.push(match line.char_indices().nth(MAX_LINE - 2) {
                Some((end, _)) => format!("  {}...", &line[..end]),
                None => format!("  {line}"),
            });
        }
    }
    lines.join("\n\t")
}

fn container_port(port: &Value, number: &str) -> String {
    format!("{}/{}{}", port[number].int(), port["protocol"].text(), fill("? ({name})", port, 0))
}

fn probe(probe: &Value) -> String {
    let http = &probe["httpGet"];
    let handler = if !probe["exec"].is_null() {
        fill("exec {exec.command}", probe, 0)
    } else if !http.is_null() {
        let slash = if http["path"].text().starts_with('/') { "" } else { "/" };
        fill("http-get {scheme|lower}://{host}:{port}", http, 0) + slash + &http["path"].text().replace('?', "%3F")
    } else if !probe["tcpSocket"].is_null() {
        fill("tcp-socket {tcpSocket.host}:{tcpSocket.port}", probe, 0)
    } else {
        fill("grpc <pod>:{grpc.port} {grpc.service}", probe, 0)
    };
    let timing = " delay={initialDelaySeconds?0}s timeout={timeoutSeconds}s period={periodSeconds}s \
        #success={successThreshold} #failure={failureThreshold}";
    handler + &fill(timing, probe, 0)
}

/// `key=value:effect`
fn keyed_effect(item: &Value) -> String {
    ["{key}", "?={value}", "?:{effect}"].map(|part| fill(part, item, 0)).concat()
}

fn tolerations(list: &Value) -> String {
    let mut sorted = list.clone();
    sort(sorted.items_mut(), &|left, right| left["key"].text().cmp(right["key"].text()));
    join(&sorted, "\n\t", &|toleration| {
        let operator = if toleration["operator"] == "Exists" { " op=Exists" } else { "" };
        let line = keyed_effect(toleration) + operator + &fill("? for {tolerationSeconds}s", toleration, 0);
        line.trim_start().to_owned()
    })
}
