//! Ingresses.

use super::Page;
use super::service::{ready_endpoints, slices_of};
use crate::commands::kubectl::fields::fill;
use crate::commands::kubectl::prelude::*;

pub fn ingress(page: &mut Page, cluster: &Cluster, ingress: &Value) {
    let (spec, namespace) = (&ingress["spec"], ingress.at("metadata.namespace").text());
    let heading = "Name:\t{metadata.name}\nLabels:\t{metadata.labels|pair-lines?<none>}\n\
        Namespace:\t{metadata.namespace}\nAddress:\t\nIngress Class:\t{spec.ingressClassName?<none>}\n";
    page.add(0, heading, ingress);
    let default =
        spec.get("defaultBackend").map_or("<default>".to_owned(), |default| backend(cluster, namespace, default));
    page.write(0, &format!("Default backend:\t{default}\n"));
    if !spec["tls"].is_null() {
        page.write(0, "TLS:\n");
    }
    for tls in spec["tls"].items() {
        let lead = if tls["secretName"].is_null() { "SNI routes" } else { "{secretName} terminates" };
        page.add(1, &format!("{lead} {{hosts.*}}\n"), tls);
    }
    page.write(0, "Rules:\n");
    page.header(1, "Host\tPath\tBackends");
    let rules: Vec<&Value> = spec["rules"].items().iter().filter(|rule| !rule["http"].is_null()).collect();
    for rule in &rules {
        page.add(1, "{host?*}\t\n", rule);
        for path in rule.at("http.paths").items() {
            page.write(2, &format!("\t{} \t{}\n", path["path"].text(), backend(cluster, namespace, &path["backend"])));
        }
    }
    if rules.is_empty() {
        page.write(1, &format!("*\t*\t{default}\n"));
    }
    page.add(0, "Annotations:\t{metadata.annotations|annotations?<none>}\n", ingress);
}

fn backend(cluster: &Cluster, namespace: &str, backend: &Value) -> String {
    let Some(wanted) = backend.get("service") else {
        return fill("APIGroup: {apiGroup?<none>}, Kind: {kind}, Name: {name}", &backend["resource"], 0);
    };
    let endpoints = match cluster.get(kinds::SERVICE, namespace, wanted["name"].text()) {
        Ok(service) => {
            let is_wanted = |port: &&Value| match wanted.at("port.name") {
                Value::Null => port["port"] == *wanted.at("port.number"),
                name => port["name"] == *name,
            };
            let port = service.at("spec.ports").items().iter().find(is_wanted);
            ready_endpoints(&slices_of(cluster, &service), port.map_or("", |port| port["name"].text()))
        }
        Err(error) => format!("<error: {}>", error.message),
    };
    format!("{} ({endpoints})", fill("{name}:{port.number}{port.name}", wanted, 0))
}
