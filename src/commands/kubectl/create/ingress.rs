//! `kubectl create ingress`.

use super::{generate, name};
use crate::commands::kubectl::prelude::*;
use crate::manifest::json::omit_empty;

struct Rule<'a> {
    host: &'a str,
    path: Value,
    /// The name of the Secret, which may be empty.
    tls: Option<&'a str>,
}

pub fn create(call: &mut Call) -> Outcome {
    name(call)?;
    let args = call.args;
    let default_backend = args
        .value("default-backend")
        .map(|text| backend(text).ok_or("default-backend should be in format servicename:serviceport"));
    let (mut rules, mut secured) = (Vec::new(), Vec::new());
    for text in args.all("rule") {
        let form = "host/path=svcname:svcport[,tls[=secret]]";
        let Rule { host, path, tls } =
            rule(text).ok_or_else(|| format!("rule {text} is invalid and should be in format {form}"))?;
        add_once(entry(&mut rules, "host", host).slot("http.paths"), path);
        if let Some(secret) = tls.filter(|secret| !secret.is_empty() || !host.is_empty()) {
            let entry = entry(&mut secured, "secretName", secret);
            if !host.is_empty() {
                add_once(entry.slot("hosts"), host.into());
            }
        }
    }
    if rules.is_empty() && default_backend.is_none() {
        return Err("not enough information provided: every ingress has to either specify a default-backend (which \
            catches all traffic) or a list of rules (which catch specific paths)"
            .into());
    }
    let spec = object! {
        "ingressClassName": args.value("class"), "defaultBackend": default_backend.transpose()?,
        "rules": omit_empty(rules.into()), "tls": omit_empty(secured.into()),
    };
    let mut ingress = object! {"spec": spec, "status": object! {"loadBalancer": object! {}}};
    for text in args.all("annotation") {
        let malformed = || format!("annotation {text} is invalid and should be in format key=[value]");
        let (key, value) = text.split_once('=').ok_or_else(malformed)?;
        ingress.slot("metadata.annotations").put(key, value.into());
    }
    generate(call, kinds::INGRESS, ingress, "ingress:")
}

/// The item of a list that has this text under `key`, made if there is none.
fn entry<'a>(list: &'a mut Vec<Value>, key: &str, text: &str) -> &'a mut Value {
    let place = list.iter().position(|item| item[key].text() == text).unwrap_or(list.len());
    list.resize(list.len().max(place + 1), Value::Null);
    list[place].put(key, omit_empty(text.into()));
    &mut list[place]
}

fn add_once(list: &mut Value, item: Value) {
    if !list.items().contains(&item) {
        *list = [list.items(), &[item]].concat().into();
    }
}

fn rule(text: &str) -> Option<Rule<'_>> {
    let (route, tls) = text.split_once(",tls").map_or((text, None), |(route, tls)| (route, Some(tls)));
    let (place, service) = route.split_once('=')?;
    let (host, path) = place.split_at(place.find('/')?);
    let (path, kind) = path.strip_suffix('*').map_or((path, "Exact"), |prefix| (prefix, "Prefix"));
    let path = object! {"path": path, "pathType": kind, "backend": backend(service)?};
    Some(Rule { host, path, tls: tls.map(|tls| tls.trim_start_matches('=')) })
}

fn backend(text: &str) -> Option<Value> {
    let (name, port) = text.split_once(':').filter(|(name, port)| !name.is_empty() && !port.is_empty())?;
    let port = port.parse::<i32>().map_or_else(|_| object! {"name": port}, |number| object! {"number": number});
    Some(object! {"service": object! {"name": name, "port": port}})
}
