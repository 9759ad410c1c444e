//! `kubectl expose`.

use super::prelude::*;
use crate::manifest::json::omit_empty;

pub const VERBS: &[Verb] = &[Verb {
    name: "expose",
    usage: "TYPE NAME | TYPE/NAME [--port=PORT]",
    summary: "Create a Service for a workload or pod",
    flags: "port= target-port= type= name= protocol= selector= labels,l= cluster-ip= external-ip= load-balancer-ip= \
        session-affinity= overrides= record @files @write !override-type= !save-config",
    run,
}];

fn run(call: &mut Call) -> Outcome {
    let args = call.args;
    for object in call.find(&args.words)? {
        let spec = &object.document["spec"];
        let (selector, containers) = match object.kind.kind {
            "Pod" => (object.document.at("metadata.labels"), &spec["containers"]),
            "Service" => (&spec["selector"], &Value::Null),
            "ReplicationController" => (&spec["selector"], spec.at("template.spec.containers")),
            "Deployment" | "ReplicaSet" => (spec.at("selector.matchLabels"), spec.at("template.spec.containers")),
            kind => return Err(format!("cannot expose a {}", object.kind.qualify(kind)).into()),
        };
        let selector = match args.value("selector") {
            Some(given) => parse_labels(given)?,
            None if selector.is_null() || !spec.at("selector.matchExpressions").is_null() => {
                let cause = match object.kind.kind {
                    "Pod" => "the pod has no labels and cannot be exposed",
                    "Service" => "the service has no pod selector set",
                    _ => "couldn't convert expressions to map-based selector format",
                };
                return Err(format!("couldn't retrieve selectors via --selector flag or introspection: {cause}").into());
            }
            None => selector.clone(),
        };
        let mut ports = Vec::new();
        for port in containers.items().iter().chain([spec]).flat_map(|holder| holder["ports"].items()) {
            ports.push((port["containerPort"].int() + port["port"].int(), port["protocol"].as_str().unwrap_or("TCP")));
        }
        if args.value("port").is_some() {
            let declared = std::mem::take(&mut ports);
            for given in args.list("port") {
                let given = parse_port(given)?;
                ports.push(declared.iter().copied().find(|(number, _)| *number == given).unwrap_or((given, "TCP")));
            }
        }
        if ports.is_empty() && args.text("cluster-ip") != "None" {
            return Err("couldn't find port via --port flag or introspection".into());
        }
        let labels = args.value("labels").map_or(Ok(object.document.at("metadata.labels").clone()), parse_labels)?;
        let exposed = service(call, args.value("name").unwrap_or(object.name()), labels, selector, &ports);
        let exposed = call.create(kinds::SERVICE, overridden(call, exposed)?)?;
        call.report(kinds::SERVICE, &exposed, "exposed")?;
    }
    Ok(())
}

/// `ports` holds numbers and protocols. The call's flags give the rest.
pub fn service(call: &Call, name: &str, labels: Value, selector: Value, ports: &[(i64, &str)]) -> Value {
    let args = call.args;
    let target = args.value("target-port").map(|port| port.parse::<i64>().map_or(Value::from(port), Value::from));
    let port = |(index, (number, protocol)): (usize, &(i64, &str))| {
        object! {
            "name": (ports.len() > 1).then(|| format!("port-{}", index + 1)),
            "port": *number,
            "protocol": args.value("protocol").unwrap_or(protocol),
            "targetPort": target.clone().unwrap_or((*number).into()),
        }
    };
    object! {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": object! {"name": name, "namespace": args.value("namespace"), "labels": labels},
        "spec": object! {
            "ports": omit_empty(ports.iter().enumerate().map(port).collect()),
            "selector": selector,
            "type": args.value("type"),
            "clusterIP": args.value("cluster-ip"),
            "externalIPs": args.value("external-ip").map(|address| vec![Value::from(address)]),
            "loadBalancerIP": args.value("load-balancer-ip"),
            "sessionAffinity": args.value("session-affinity"),
        },
        "status": object! {"loadBalancer": object! {}},
    }
}

/// Merges `--overrides` into a generated object.
pub fn overridden(call: &Call, mut document: Value) -> Outcome<Value> {
    if let Some(text) = call.args.value("overrides") {
        let overrides: Value = serde_json::from_str(text).map_err(|_| "Invalid JSON Patch")?;
        crate::manifest::patch::merge(&mut document, &overrides);
    }
    Ok(document)
}

pub fn parse_port(text: &str) -> Outcome<i64> {
    text.parse().map_err(|_| format!("strconv.Atoi: parsing {}: invalid syntax", quote(text)).into())
}

/// `app=web,tier=front`
pub fn parse_labels(text: &str) -> Outcome<Value> {
    let mut labels = Value::Null;
    for pair in text.split(',') {
        let (key, value) = pair.split_once('=').ok_or_else(|| format!("unexpected label spec: {pair}"))?;
        labels.put(key, value.into());
    }
    Ok(labels)
}
