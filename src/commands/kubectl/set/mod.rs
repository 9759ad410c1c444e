//! `kubectl set`: changes to a pod template, or to a Service's selector.

mod env;

use super::prelude::*;
use super::resolve::split_changes;
use crate::api::Quantity;

pub const VERBS: &[Verb] = &[
    Verb {
        name: "set image",
        usage: "TYPE NAME | TYPE/NAME CONTAINER=IMAGE...",
        summary: "Change the images of containers",
        flags: "selector,l= all local @files @write record",
        run: image,
    },
    Verb {
        name: "set env",
        usage: "TYPE NAME | TYPE/NAME NAME=VALUE... NAME-...",
        summary: "Change or list the environment of containers",
        flags: "containers,c= env,e= from= keys= prefix= list overwrite selector,l= all local @files @write !resolve",
        run: env::run,
    },
    Verb {
        name: "set resources",
        usage: "TYPE NAME | TYPE/NAME --requests=cpu=100m --limits=memory=128Mi",
        summary: "Change the requests and limits of containers",
        flags: "containers,c= requests= limits= selector,l= all local @files @write",
        run: resources,
    },
    Verb {
        name: "set selector",
        usage: "TYPE NAME | TYPE/NAME KEY=VALUE[,KEY=VALUE...]",
        summary: "Replace the selector of a Service",
        flags: "resource-version= all local @files @write",
        run: selector,
    },
    Verb {
        name: "set serviceaccount|sa",
        usage: "TYPE NAME | TYPE/NAME ACCOUNT",
        summary: "Change the service account of pods",
        flags: "all local @files @write",
        run: service_account,
    },
];

/// How a verb words its result and its failure.
struct Wording {
    done: &'static str,
    failed: &'static str,
    /// Whether an object that stays the same goes unmentioned.
    skips_unchanged: bool,
}

/// Edits the pod spec of each object and writes the object back.
fn edit_pod_specs(
    call: &mut Call,
    targets: &[String],
    wording: &Wording,
    edit: &dyn Fn(&mut Call, &Object, &mut Value) -> Outcome,
) -> Outcome {
    for object in call.find(targets)? {
        let Object { kind, document: before, .. } = &object;
        let paths = ["spec", "spec.template.spec", "spec.jobTemplate.spec.template.spec"];
        let mut after = before.clone();
        let edited = match paths.iter().find(|path| !before.at(path)["containers"].is_null()) {
            Some(path) => edit(call, &object, after.slot(path)),
            None => Err(format!("the object is not a pod or does not have a pod template: *v1.{}", kind.kind).into()),
        };
        if let Err(failure) = edited {
            call.defer(format!("error: {}/{} {}", kind.plural, object.name(), failure.message()).into());
        } else if !wording.skips_unchanged || after != *before {
            match call.patch(kind, after) {
                Ok(document) => call.report(kind, &document, wording.done)?,
                Err(error) => call.defer(format!("failed to patch {} {}", wording.failed, error.message).into()),
            }
        }
    }
    Ok(())
}

/// The containers, and then the init containers, whose names match a pattern in which `*` stands for anything.
fn containers<'a>(spec: &'a mut Value, pattern: &str) -> Vec<&'a mut Value> {
    let lists = spec.as_object_mut().into_iter().flatten();
    let all = lists.filter(|(key, _)| matches!(key.as_str(), "containers" | "initContainers"));
    all.flat_map(|(_, list)| list.items_mut()).filter(|container| matches(pattern, container["name"].text())).collect()
}

fn matches(pattern: &str, name: &str) -> bool {
    let mut parts = pattern.split('*');
    let rest = parts.next().and_then(|first| name.strip_prefix(first));
    let Some(last) = parts.next_back() else { return rest == Some("") };
    rest.and_then(|rest| parts.try_fold(rest.strip_suffix(last)?, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

fn image(call: &mut Call) -> Outcome {
    let (targets, changes) = split_changes(&call.args.words, "image")?;
    if let Some(word) = changes.iter().find(|word| !word.contains('=')) {
        return Err(format!("invalid image format: {word}").into());
    }
    if changes.is_empty() {
        call.find(targets)?;
        return Err("at least one image update is required".into());
    }
    let wording = Wording { done: "image updated", failed: "image update to pod template:", skips_unchanged: true };
    edit_pod_specs(call, targets, &wording, &|call, _, spec| {
        for (name, image) in changes.iter().filter_map(|word| word.split_once('=')) {
            let matching = containers(spec, name);
            if matching.is_empty() {
                call.defer(format!("error: unable to find container named {}", quote(name)).into());
            }
            for container in matching {
                container.put("image", image.into());
            }
        }
        Ok(())
    })
}

fn resources(call: &mut Call) -> Outcome {
    let args = call.args;
    let mut changes = Vec::new();
    for side in ["limits", "requests"] {
        for pair in args.text(side).split_terminator(',') {
            let malformed = || format!("Invalid argument syntax {pair}, expected <resource>=<value>");
            let (resource, amount) = pair.split_once('=').ok_or_else(malformed)?;
            changes.push((side, resource, Quantity::parse(amount)?.to_string()));
        }
    }
    if changes.is_empty() {
        return Err("you must specify an update to requests or limits (in the form of --requests/--limits)".into());
    }
    let done = "resource requirements updated";
    let wording = Wording { done, failed: "resources update to pod template", skips_unchanged: true };
    edit_pod_specs(call, &args.words, &wording, &|call, _, spec| {
        let pattern = args.value("containers").unwrap_or("*");
        let matching = containers(spec, pattern);
        if matching.is_empty() {
            call.defer(format!("error: unable to find container named {pattern}").into());
        }
        for container in matching {
            for (side, resource, amount) in &changes {
                container.slot("resources").slot(side).put(resource, amount.as_str().into());
            }
        }
        Ok(())
    })
}

fn service_account(call: &mut Call) -> Outcome {
    let (account, targets) = call.args.words.split_last().ok_or("serviceaccount is required")?;
    let wording = Wording { done: "serviceaccount updated", failed: "ServiceAccountName", skips_unchanged: false };
    edit_pod_specs(call, targets, &wording, &|_, _, spec| {
        spec.put("serviceAccountName", account.as_str().into());
        spec.put("serviceAccount", account.as_str().into());
        Ok(())
    })
}

fn selector(call: &mut Call) -> Outcome {
    let (text, targets) = call.args.words.split_last().ok_or("one selector is required")?;
    let objects = call.find(targets)?;
    let mut labels = Value::Null;
    for (key, value) in Selector::parse(text)?.equalities() {
        labels.put(key, value.into());
    }
    if labels.entries().count() < text.split(',').count() || text.contains('(') {
        return Err(format!("match expression {} not supported on this object", quote(text)).into());
    }
    for Object { kind, mut document, .. } in objects {
        if kind != kinds::SERVICE {
            return Err("setting a selector is only supported for Services".into());
        }
        *document.slot("spec.selector") = labels.clone();
        let document = call.patch(kind, document)?;
        call.report(kind, &document, "selector updated")?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_star_stands_for_anything() {
        let matching = ["*", "log-*", "*car", "l*-*car", "*side*", "log-sidecar"];
        assert!(matching.iter().all(|pattern| super::matches(pattern, "log-sidecar")));
        assert!(
            !["log", "*side", "*car*log*", "log-side*sidecar"]
                .iter()
                .any(|pattern| super::matches(pattern, "log-sidecar"))
        );
    }
}
