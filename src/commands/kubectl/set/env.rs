//! `kubectl set env`.

use super::{Wording, containers, edit_pod_specs};
use crate::commands::kubectl::fields::fill;
use crate::commands::kubectl::prelude::*;
use crate::commands::kubectl::resolve::{kind_and_name, split_changes};
use crate::manifest::json::omit_empty;

const SOURCES: &str = "?from configmap {configMapKeyRef.name}, key {configMapKeyRef.key}\n\
    ?from secret {secretKeyRef.name}, key {secretKeyRef.key}\n?from field path {fieldRef.fieldPath}\n\
    ?from resource field {resourceFieldRef.resource}\n";

pub fn run(call: &mut Call) -> Outcome {
    let args = call.args;
    let (targets, words) = split_changes(&args.words, "environment")?;
    let (mut variables, mut removed) = (Vec::new(), Vec::new());
    for word in args.all("env").into_iter().chain(words.iter().map(String::as_str)) {
        match (word.split_once('='), word.strip_suffix('-')) {
            (Some((name, value)), _) => {
                variables.push(
                    object! {"name": format!("{}{name}", args.text("prefix")), "value": omit_empty(value.into())},
                );
            }
            (_, Some("")) => return Err(not_simulated("reading variables from standard input")),
            (_, Some(name)) => removed.push(name),
            _ => return Err(format!("unknown environment variable: {word}").into()),
        }
    }
    if let Some(source) = args.value("from") {
        variables.append(&mut imported(call, source)?);
    }
    let wording = Wording { done: "env updated", failed: "env update to pod template:", skips_unchanged: true };
    edit_pod_specs(call, targets, &wording, &|call, object, spec| {
        let pattern = args.value("containers").unwrap_or("*");
        let matching = containers(spec, pattern);
        let (kind, name) = (object.kind.kind, object.name());
        if matching.is_empty() {
            call.io
                .eprintln(&format!("Warning: {kind}/{name} does not have any containers matching {}", quote(pattern)));
        }
        for container in matching {
            let env = updated(&container["env"], &variables, &removed, !args.is_off("overwrite"))?;
            if args.is_on("list") {
                call.io.println(&format!("# {kind} {name}, container {}", container["name"].text()));
                call.io.print(&env.iter().map(listed).collect::<String>());
            } else {
                container.put("env", omit_empty(env.into()));
            }
        }
        Ok(())
    })
}

fn updated(present: &Value, variables: &[Value], removed: &[&str], may_overwrite: bool) -> Outcome<Vec<Value>> {
    let mut env = present.items().to_vec();
    for variable in variables {
        match env.iter_mut().find(|old| old["name"] == variable["name"]) {
            Some(old) if !may_overwrite && old["value"] != variable["value"] => {
                return Err(fill("'{name}' already has a value ({value}), and --overwrite is false", old, 0).into());
            }
            Some(old) => *old = variable.clone(),
            None => env.push(variable.clone()),
        }
    }
    env.retain(|variable| !removed.contains(&variable["name"].text()));
    Ok(env)
}

fn listed(variable: &Value) -> String {
    match &variable["valueFrom"] {
        Value::Null => fill("{name}={value}\n", variable, 0),
        source => format!("# {} {}", variable["name"].text(), fill(SOURCES, source, 0)),
    }
}

/// A reference to each key of a ConfigMap or Secret.
fn imported(call: &mut Call, source: &str) -> Outcome<Vec<Value>> {
    let (kind, name) = kind_and_name(source)?;
    let reference = match kind.kind {
        "ConfigMap" => "configMapKeyRef",
        "Secret" => "secretKeyRef",
        _ => return Err("unsupported resource specified in --from".into()),
    };
    let (document, wanted) = (call.cluster.get(kind, &call.namespace(), name)?, call.args.list("keys"));
    let mut variables = Vec::new();
    for (key, _) in document["data"].entries().filter(|(key, _)| wanted.is_empty() || wanted.contains(&key.as_str())) {
        let variable = key.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_").to_ascii_uppercase();
        if variable != *key {
            call.io.eprintln(&format!("Warning: key {key} transferred to {variable}"));
        }
        let mut source = Value::Null;
        source.put(reference, object! {"name": name, "key": key.as_str()});
        variables.push(object! {"name": format!("{}{variable}", call.args.text("prefix")), "valueFrom": source});
    }
    Ok(variables)
}
