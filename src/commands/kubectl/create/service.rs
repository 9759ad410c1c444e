//! `kubectl create service`.

use super::{generate, name};
use crate::commands::kubectl::prelude::*;
use crate::manifest::json::omit_empty;

pub const USAGE: &str = "NAME --tcp=PORT[:TARGET]";

pub fn create(call: &mut Call, service_type: &str) -> Outcome {
    let external_name = if service_type == "ExternalName" { Some(call.args.required("external-name")?) } else { None };
    let labels = object! {"app": name(call)?};
    let mut ports = Vec::new();
    for pair in call.args.list("tcp") {
        let (port, target) = pair.split_once(':').unwrap_or((pair, pair));
        let number: i32 =
            port.parse().map_err(|_| format!("strconv.ParseUint: parsing {}: invalid syntax", quote(port)))?;
        ports.push(object! {
            "name": pair.replace(':', "-"),
            "port": number,
            "protocol": "TCP",
            "targetPort": target.parse::<i32>().map_or(Value::from(target), Value::from),
            "nodePort": call.args.int("node-port"),
        });
    }
    if ports.is_empty() && external_name.is_none() && call.args.text("clusterip") != "None" {
        return Err("at least one tcp port specifier must be provided".into());
    }
    let spec = object! {
        "type": service_type,
        "selector": labels.clone(),
        "ports": omit_empty(ports.into()),
        "clusterIP": call.args.value("clusterip"),
        "externalName": external_name,
    };
    let service =
        object! {"metadata": object! {"labels": labels}, "spec": spec, "status": object! {"loadBalancer": object! {}}};
    generate(call, kinds::SERVICE, service, &format!("{service_type} service:"))
}
