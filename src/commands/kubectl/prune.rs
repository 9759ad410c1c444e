//! `kubectl apply --prune`: deleting what was applied before and is no longer in the files.

use super::delete;
use super::prelude::*;
use crate::api::apply::last_applied;
use crate::manifest::text::Seen;

const USUAL_KINDS: &str = "configmaps endpoints persistentvolumeclaims pods replicationcontrollers secrets services jobs \
    cronjobs ingresses daemonsets deployments replicasets statefulsets namespaces persistentvolumes";

/// The kinds to prune, which are none without `--prune`.
pub fn kinds_to_prune(call: &Call) -> Outcome<Vec<&'static Kind>> {
    if !call.args.is_on("prune") {
        return Ok(Vec::new());
    }
    if !call.args.is_on("all") && call.label_selector().is_empty() {
        return Err("all resources selected for prune without explicitly passing --all. To prune all resources, pass \
            the --all flag. If you did not mean to prune all resources, specify a label selector"
            .into());
    }
    let allowed = |text: &str| match text.split('/').collect::<Vec<_>>()[..] {
        [group, version, name] => Kind::of(format!("{group}/{version}").trim_start_matches("core/"), name)
            .ok_or_else(|| format!("invalid resource {group}/{version}, Kind={name}: no matches for kind").into()),
        _ => Err(format!("invalid GroupVersionKind format: {text}, please follow <group/version/kind>").into()),
    };
    match call.args.all("prune-allowlist") {
        list if list.is_empty() => Ok(USUAL_KINDS.split(' ').filter_map(Kind::named).collect()),
        list => list.into_iter().map(allowed).collect(),
    }
}

pub fn prune(call: &mut Call, kinds: &[&'static Kind], applied: &[Object]) -> Outcome {
    let key = |object: &Object| [object.kind.kind, object.namespace(), object.name()].join("/");
    let (mut kept, mut namespaces) = (Seen::default(), Seen::default());
    for object in applied {
        kept.repeats(&key(object));
        namespaces.repeats(object.namespace());
    }
    let (selector, options) = (Selector::parse(call.label_selector())?, delete::options(call)?);
    for &kind in kinds {
        for (namespace, name) in call.cluster.names(kind, None, &selector) {
            // An earlier deletion may have taken it along.
            let Ok(document) = call.cluster.get(kind, &namespace, &name) else { continue };
            let object = Object::new(kind, document);
            let is_in_reach = !kind.namespaced || namespaces.has(&namespace);
            if is_in_reach && !last_applied(&object.document).is_empty() && !kept.has(&key(&object)) {
                call.cluster.delete(kind, &namespace, &name, options)?;
                call.report(kind, &object.document, "pruned")?;
            }
        }
    }
    Ok(())
}
