//! `kubectl create role`, `rolebinding` and their cluster-wide forms.

use super::{generate, name};
use crate::commands::kubectl::prelude::*;
use crate::commands::kubectl::resolve::kind_named;
use crate::manifest::json::omit_empty;

pub const ROLE_USAGE: &str = "NAME --verb=VERB,... --resource=TYPE[/SUBRESOURCE],...";
const STANDARD_VERBS: &str =
    "* get delete list create update patch watch proxy deletecollection use bind escalate impersonate";

pub fn role(call: &mut Call, kind: &'static Kind) -> Outcome {
    name(call)?;
    let args = call.args;
    let verbs = if args.list("verb").contains(&"*") { vec!["*"] } else { args.list("verb") };
    if verbs.is_empty() {
        return Err("at least one verb must be specified".into());
    }
    for verb in verbs.iter().filter(|verb| !STANDARD_VERBS.split(' ').any(|standard| standard == **verb)) {
        call.io.eprintln(&format!("Warning: '{verb}' is not a standard resource verb"));
    }
    let mut by_group = Value::Null;
    for text in args.list("resource") {
        let (word, subresource) = text.split_at(text.find('/').unwrap_or(text.len()));
        let (group, plural) = match word.split_once('.').unwrap_or((word, "")) {
            ("*", group) => (group, "*"),
            _ => kind_named(word)
                .map(|kind| (kind.group, kind.plural))
                .map_err(|why| Failure::Verbatim(why.message().into()))?,
        };
        let resources = [by_group[group].items(), &[format!("{plural}{subresource}").into()]].concat();
        by_group.put(group, resources.into());
    }
    let rule = |(group, resources): (&String, &Value)| {
        object! {
            "apiGroups": vec![group.as_str()], "resources": resources.clone(), "verbs": verbs.clone(),
            "resourceNames": omit_empty(args.all("resource-name").into()),
        }
    };
    if by_group.is_null() {
        return Err("at least one resource must be specified".into());
    }
    generate(call, kind, object! {"rules": by_group.entries().map(rule).collect::<Value>()}, "")
}

pub fn binding(call: &mut Call, kind: &'static Kind) -> Outcome {
    name(call)?;
    let args = call.args;
    if !kind.namespaced {
        args.required("clusterrole")?;
    }
    let reference = |of: &str, name: &str| object! {"apiGroup": kind.group, "kind": of, "name": name};
    let role = match (args.value("role"), args.value("clusterrole")) {
        (Some(name), None) => reference("Role", name),
        (None, Some(name)) => reference("ClusterRole", name),
        _ => return Err("exactly one of clusterrole or role must be specified".into()),
    };
    let mut subjects = Vec::new();
    for (flag, of) in [("user", "User"), ("group", "Group")] {
        subjects.extend(args.all(flag).into_iter().map(|name| reference(of, name)));
    }
    for account in args.all("serviceaccount") {
        let parts = account.split_once(':').filter(|(namespace, name)| !namespace.is_empty() && !name.is_empty());
        let (namespace, name) = parts.ok_or("serviceaccount must be <namespace>:<name>")?;
        subjects.push(object! {"kind": "ServiceAccount", "name": name, "namespace": namespace});
    }
    let noun = kind.kind.to_ascii_lowercase() + ":";
    generate(call, kind, object! {"roleRef": role, "subjects": omit_empty(subjects.into())}, &noun)
}
