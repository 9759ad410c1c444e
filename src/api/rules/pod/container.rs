//! Containers, with their ports, variables, mounts and resources.

use super::{probe, security, volume};
use crate::api::field::Field;
use crate::api::{Quantity, names};
use crate::manifest::json::Json;
use crate::manifest::text::{Seen, quote};

const VARIABLE_FIELDS: [&str; 9] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];

pub fn validate_all(spec: &Field, volumes: &Seen) {
    spec.require("containers");
    let mut container_names = Seen::default();
    for key in ["containers", "initContainers"] {
        for container in spec.at(key).items() {
            container.required_name("name", names::dns_label);
            container.require("image");
            container.choice("terminationMessagePolicy");
            ports(&container.at("ports"), spec.get("hostNetwork").is_true());
            if container.has("env") || container.has("envFrom") {
                variables(&container);
            }
            if container.has("volumeMounts") {
                volume::mounts(&container.at("volumeMounts"), volumes);
            }
            container.choice("imagePullPolicy");
            if container.get("resources").entries().next().is_some() {
                resources(&container.at("resources"));
            }
            container.when("resizePolicy", resize_policies);
            container.when("securityContext", security::of_container);
            if container_names.repeats(container.text("name")) {
                container.duplicate("name");
            }
            if key == "containers" || container.text("restartPolicy") == "Always" {
                probe::validate_all(&container, spec.int("terminationGracePeriodSeconds"));
            } else {
                let why = "may not be set for init containers without restartPolicy=Always";
                container.forbid("lifecycle livenessProbe readinessProbe startupProbe", why);
                host_ports(&container, &mut Seen::default());
            }
        }
        if key == "containers" {
            let mut taken = Seen::default();
            spec.at(key).items().for_each(|container| host_ports(&container, &mut taken));
        }
    }
}

fn ports(ports: &Field, uses_host_network: bool) {
    let mut port_names = Seen::default();
    for port in ports.items() {
        port.name("name", names::port_name);
        port.unique("name", &mut port_names);
        match port.int("containerPort") {
            0 => port.missing("containerPort", ""),
            _ => port.port("containerPort"),
        }
        port.port("hostPort");
        port.choice("protocol");
        if uses_host_network && port.has("hostPort") && port.int("hostPort") != port.int("containerPort") {
            port.invalid("hostPort", "must match `containerPort` when `hostNetwork` is true");
        }
    }
}

fn host_ports(container: &Field, taken: &mut Seen) {
    for port in container.at("ports").items().filter(|port| port.has("hostPort")) {
        let binding = format!("{}/{}/{}", port.text("protocol"), port.text("hostIP"), port.int("hostPort"));
        if taken.repeats(&binding) {
            port.fault("hostPort", "Duplicate value", &quote(&binding));
        }
    }
}

fn variables(container: &Field) {
    for variable in container.at("env").items() {
        variable.required_name("name", names::variable_name);
        if variable.has("valueFrom") {
            value_source(&variable.at("valueFrom"), variable.has("value"));
        }
    }
    let sources = container.at("envFrom");
    for source in sources.items() {
        source.name("prefix", names::variable_name);
        let present = ["configMapRef", "secretRef"].into_iter().filter(|key| source.has(key));
        match present.inspect(|key| source.at(key).required_name("name", names::subdomain)).count() {
            0 => sources.invalid_as("", "\"\"", "must specify one of: `configMapRef` or `secretRef`"),
            1 => {}
            _ => sources.invalid_as("", "\"\"", "may not have more than one field specified at a time"),
        }
    }
}

fn value_source(source: &Field, has_value: bool) {
    if source.has("fieldRef") {
        volume::field_reference(&source.at("fieldRef"), &VARIABLE_FIELDS);
    }
    if source.has("resourceFieldRef") {
        volume::resource_reference(&source.at("resourceFieldRef"));
    }
    for key in ["configMapKeyRef", "secretKeyRef"].into_iter().filter(|key| source.has(key)) {
        let reference = source.at(key);
        reference.name_as("name", reference.text("name"), names::subdomain);
        reference.required_name("key", names::config_key);
    }
    let why = match source.value.entries().count() {
        0 => "must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`",
        _ if has_value => "may not be specified when `value` is not empty",
        1 => return,
        _ => "may not have more than one field specified at a time",
    };
    source.invalid_as("", "\"\"", why);
}

fn milli(text: &str) -> i128 {
    Quantity::parse(text).unwrap_or_default().milli()
}

/// Such a resource comes in whole units, and cannot be overcommitted.
fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}

fn resources(resources: &Field) {
    for key in ["limits", "requests"] {
        for (name, amount) in resources.at(key).entries() {
            resource(name, &amount);
        }
    }
    for (name, request) in resources.get("requests").entries() {
        let (limit, shown) = (resources.get("limits")[name].as_str(), quote(request.text()));
        let must_equal = is_extended(name);
        match limit {
            Some(limit) if must_equal && milli(request.text()) != milli(limit) => {
                resources.invalid_as("requests", &shown, &format!("must be equal to {name} limit of {limit}"));
            }
            Some(limit) if milli(request.text()) > milli(limit) => {
                resources.invalid_as(
                    "requests",
                    &shown,
                    &format!("must be less than or equal to {name} limit of {limit}"),
                );
            }
            None if must_equal => resources.missing("limits", "Limit must be set for non overcommitable resources"),
            _ => {}
        }
    }
}

fn resource(name: &str, amount: &Field) {
    amount.name_as("", name, names::qualified_name);
    if !(matches!(name, "cpu" | "memory" | "ephemeral-storage") || name.starts_with("hugepages-") || name.contains('/'))
    {
        if name != "storage" && names::qualified_name(name).is_empty() {
            amount.invalid_as("", &quote(name), "must be a standard resource type or fully qualified");
        }
        amount.invalid_as("", &quote(name), "must be a standard resource for containers");
    }
    if amount.text("").starts_with('-') {
        amount.invalid("", "must be greater than or equal to 0");
    }
    if is_extended(name) && milli(amount.text("")) % 1000 != 0 {
        amount.invalid("", "must be an integer");
    }
}

fn resize_policies(policies: &Field) {
    let mut seen = Seen::default();
    for policy in policies.items() {
        if seen.repeats(policy.text("resourceName")) {
            policy.fault("", "Duplicate value", &policy.shown("resourceName"));
        }
        for (key, choices) in
            [("resourceName", ["cpu", "memory"]), ("restartPolicy", ["NotRequired", "RestartContainer"])]
        {
            policies.holding(&policy.at(key)).required_choice("", &choices, "");
        }
    }
}
