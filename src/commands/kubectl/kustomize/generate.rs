//! `configMapGenerator` and `secretGenerator`.

use super::{Layer, Resource, check_fields};
use crate::commands::kubectl::create::{Sources, config_map_of, secret_of};
use crate::commands::kubectl::prelude::*;
use crate::manifest::patch::merge;

pub fn add(call: &Call, layer: &Layer, resources: &mut Vec<Resource>) -> Outcome {
    for (key, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
        for generator in layer.settings[key].items() {
            let mut made = generate(call, layer, kind, generator)?;
            let name = quote(made.name());
            let earlier = resources.iter_mut().find(|old| old.document["kind"] == kind && old.answers_to(made.name()));
            match (generator["behavior"].text(), earlier) {
                (behaviour @ ("merge" | "replace"), Some(earlier)) => {
                    if behaviour == "replace" {
                        ["data", "binaryData"].into_iter().for_each(|field| drop(earlier.document.unset(field)));
                    }
                    made.document.unset("metadata.name");
                    merge(&mut earlier.document, &made.document);
                    earlier.needs_hash &= made.needs_hash;
                }
                ("merge" | "replace", None) => {
                    return Err(format!("{kind} {name} does not exist; cannot merge or replace").into());
                }
                (_, Some(_)) => return Err(format!("{kind} {name} exists; behavior must be merge or replace").into()),
                (_, None) => resources.push(made),
            }
        }
    }
    Ok(())
}

fn generate(call: &Call, layer: &Layer, kind: &str, generator: &Value) -> Outcome<Resource> {
    check_fields(generator, "name namespace behavior literals files envs type options")?;
    let each =
        |key: &str, read: &dyn Fn(&str) -> String| generator[key].items().iter().map(Json::text).map(read).collect();
    let sources = Sources {
        literals: each("literals", &unquoted),
        env_files: each("envs", &|path| layer.path(path)),
        files: each("files", &|source| {
            source
                .split_once('=')
                .map_or_else(|| layer.path(source), |(key, path)| format!("{key}={}", layer.path(path)))
        }),
    };
    let (name, entries) = (generator["name"].text(), sources.entries(call, kind)?);
    let mut document = match kind {
        "Secret" => secret_of(generator["type"].as_str().or(Some("Opaque")), entries)?,
        _ => config_map_of(name, entries)?,
    };
    let mut options = object! {};
    for given in
        [&layer.settings["generatorOptions"], &generator["options"]].into_iter().filter(|given| given.is_object())
    {
        merge(&mut options, given);
    }
    let metadata = object! {
        "name": name, "namespace": generator["namespace"].clone(),
        "labels": options.unset("labels"), "annotations": options.unset("annotations"),
    };
    let header =
        object! {"apiVersion": "v1", "kind": kind, "metadata": metadata, "immutable": options.unset("immutable")};
    merge(&mut document, &header);
    Ok(Resource { document, earlier_names: Vec::new(), needs_hash: !options["disableNameSuffixHash"].is_true() })
}

/// `A="b c"` holds no quotes.
fn unquoted(literal: &str) -> String {
    let inner = |(key, value): (&str, &str)| {
        let value = ['"', '\''].iter().find_map(|mark| value.strip_prefix(*mark)?.strip_suffix(*mark))?;
        Some(format!("{key}={value}"))
    };
    literal.split_once('=').and_then(inner).unwrap_or_else(|| literal.to_owned())
}
