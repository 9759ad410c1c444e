//! `kubectl port-forward`: one pod is chosen at the start, and stays chosen.

use super::pods;
use super::prelude::*;

pub const VERBS: &[Verb] = &[Verb {
    name: "port-forward",
    usage: "POD | TYPE/NAME [LOCAL_PORT:]PORT...",
    summary: "Forward local ports to one pod",
    flags: "address= pod-running-timeout=~",
    run,
}];

/// Where the search for a free local port starts, when the user leaves the choice open.
const FIRST_EPHEMERAL_PORT: u16 = 40_000;

fn run(call: &mut Call) -> Outcome {
    let Some((target, ports @ [_, ..])) = call.args.words.split_first() else {
        return Err(call.usage_error("TYPE/NAME and list of ports are required for port-forward"));
    };
    let object = pods::target(call, target)?;
    let Some(pod) = pods::best_behind(call, &object)? else { return Ok(()) };

    let mut pairs = Vec::new();
    for word in ports {
        let (local, remote) = word.split_once(':').unwrap_or((word, word));
        let (asked, pod_port) = resolve(&object, &pod, remote)?;
        let local = match local {
            "" | "0" => None,
            _ if local == remote => Some(asked),
            _ => Some(local.parse().map_err(|_| format!("error parsing local port '{local}'"))?),
        };
        pairs.push((local, pod_port));
    }
    let phase = pod.document.at("status.phase").text();
    if phase != "Running" {
        return Err(format!("unable to forward port because pod is not running. Current status={phase}").into());
    }
    call.then(Box::new(Forwarding { pod, unopened: pairs, open: Vec::new() }));
    Ok(())
}

/// The number of the port that the user named, and the pod's port behind it.
fn resolve(object: &Object, pod: &Object, port: &str) -> Outcome<(u16, u16)> {
    let in_pod = |port: &str| {
        let containers = pod.document.at("spec.containers").items();
        let declared =
            containers.iter().find_map(|container| pods::named(&container["ports"], port)["containerPort"].as_u64());
        let number = port.parse().ok().or(declared.map(|number| number as u16)).filter(|number| *number != 0);
        number.ok_or_else(|| format!("Pod '{}' does not have a named port '{port}'", pod.name()))
    };
    if object.kind != kinds::SERVICE {
        return Ok((in_pod(port)?, in_pod(port)?));
    }
    let ports = object.document.at("spec.ports").items();
    let found = ports.iter().find(|each| go_value(&each["port"]) == port || each["name"] == port);
    let found = found.ok_or_else(|| match port.parse::<u16>() {
        Ok(_) => format!("Service {} does not have a service port {port}", object.name()),
        Err(_) => format!("Service '{}' does not have a named port '{port}'", object.name()),
    })?;
    Ok((found["port"].int() as u16, in_pod(&go_value(&found["targetPort"]))?))
}

#[derive(Clone)]
struct Forwarding {
    pod: Object,
    /// A local port, unless any will do, and the pod's port.
    unopened: Vec<(Option<u16>, u16)>,
    open: Vec<u16>,
}

impl Wait for Forwarding {
    fn poll(&mut self, call: &mut Call) -> Outcome<Poll> {
        let (namespace, name) = (self.pod.namespace(), self.pod.name());
        for (local, remote) in std::mem::take(&mut self.unopened) {
            let mut candidates = local.map_or(FIRST_EPHEMERAL_PORT..=u16::MAX, |local| local..=local);
            let Some(local) = candidates.find(|local| call.cluster.forward(namespace, name, *local, remote).is_ok())
            else {
                let local = local.unwrap_or_default();
                call.io.eprintln(&format!("Unable to listen on port {local}: bind: address already in use"));
                return Err(format!("unable to listen on any of the requested ports: [{{{local} {remote}}}]").into());
            };
            self.open.push(local);
            for address in ["127.0.0.1", "[::1]"] {
                call.io.println(&format!("Forwarding from {address}:{local} -> {remote}"));
            }
        }
        match call.cluster.version(kinds::POD, namespace, name) {
            Some(_) => Ok(Poll::Waiting { until: None, watching: true }),
            None => Err("lost connection to pod".into()),
        }
    }

    fn cancel(&mut self, cluster: &mut Cluster) {
        for port in self.open.drain(..) {
            cluster.stop_forward(port);
        }
    }
}
