//! `kubectl config`. There is one context, and its namespace is all that can change.

use super::call::CONTEXT;
use super::prelude::*;
use super::text::table;

pub const SERVER: &str = "https://rollout-lab.invalid:6443";

pub const VERBS: &[Verb] = &[
    Verb { name: "config current-context", usage: "", summary: "Name the context", flags: "", run: current },
    Verb {
        name: "config get-contexts",
        usage: "",
        summary: "List the contexts",
        flags: "no-headers output,o=",
        run: list,
    },
    Verb {
        name: "config set-context",
        usage: "--current --namespace=NAME",
        summary: "Choose the namespace for later commands",
        flags: "current",
        run: set,
    },
    Verb { name: "config use-context|use", usage: "NAME", summary: "Choose the context", flags: "", run: choose },
    Verb {
        name: "config view",
        usage: "",
        summary: "Print the configuration",
        flags: "minify raw flatten @output",
        run: view,
    },
];

fn current(call: &mut Call) -> Outcome {
    call.io.println(CONTEXT);
    Ok(())
}

fn list(call: &mut Call) -> Outcome {
    if let Some(name) = call.args.words.iter().find(|name| *name != CONTEXT) {
        return Err(format!("context {name} not found").into());
    }
    if call.args.text("output") == "name" {
        return current(call);
    }
    let header = if call.args.is_on("no-headers") { "" } else { "CURRENT\tNAME\tCLUSTER\tAUTHINFO\tNAMESPACE\n" };
    let namespace = call.settings.namespace.as_deref().unwrap_or_default();
    call.io.print(&table(&format!("{header}*\t{CONTEXT}\t{CONTEXT}\t{CONTEXT}\t{namespace}\n"), &mut Vec::new()));
    Ok(())
}

fn set(call: &mut Call) -> Outcome {
    match call.args.words.first() {
        Some(name) if name != CONTEXT => return Err(not_simulated("a second context")),
        None if !call.args.is_on("current") => {
            return Err("you must specify a non-empty context name or --current".into());
        }
        _ => {}
    }
    if let Some(namespace) = call.args.value("namespace") {
        call.settings.namespace = (!namespace.is_empty()).then(|| namespace.to_owned());
    }
    call.io.println(&format!("Context \"{CONTEXT}\" modified."));
    Ok(())
}

fn choose(call: &mut Call) -> Outcome {
    let name = call.args.words.first().map_or("", String::as_str);
    if name != CONTEXT {
        return Err(format!("no context exists with the name: {}", quote(name)).into());
    }
    call.io.println(&format!("Switched to context \"{CONTEXT}\"."));
    Ok(())
}

fn view(call: &mut Call) -> Outcome {
    let context = object! {"cluster": CONTEXT, "user": CONTEXT, "namespace": call.settings.namespace.as_deref()};
    let config = object! {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": vec![object! {"name": CONTEXT, "cluster": object! {"server": SERVER}}],
        "contexts": vec![object! {"name": CONTEXT, "context": context}],
        "users": vec![object! {"name": CONTEXT, "user": object! {}}],
        "current-context": CONTEXT,
    };
    if !call.format.is_default() {
        return call.print(&config);
    }
    call.io.print(&crate::manifest::yaml::print(&config));
    Ok(())
}
