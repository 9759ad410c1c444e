//! What a kustomization changes in its resources, in the order that Kustomize does it.

use regex_lite::Regex;

use super::{Layer, Resource, check_fields, documents, names};
use crate::api::conform::shape_of;
use crate::api::labels_of;
use crate::commands::kubectl::prelude::*;
use crate::manifest::json::for_each;
use crate::manifest::patch::{apply_operations, strategic_merge};

pub fn apply(call: &Call, layer: &Layer, resources: &mut Vec<Resource>) -> Outcome {
    let settings = &layer.settings;
    for entry in settings["patchesStrategicMerge"].items().iter().map(Json::text) {
        let entry = if entry.contains('\n') {
            object! {"patch": entry}
        } else {
            object! {"path": entry}
        };
        patch(call, layer, &entry, resources)?;
    }
    for entry in settings["patches"].items() {
        patch(call, layer, entry, resources)?;
    }
    let (prefix, suffix) = (settings["namePrefix"].text(), settings["nameSuffix"].text());
    names::rename(resources, &|resource| {
        let keeps_name =
            matches!(resource.document["kind"].text(), "Namespace" | "CustomResourceDefinition" | "APIService");
        (!keeps_name && prefix.len() + suffix.len() > 0).then(|| format!("{prefix}{}{suffix}", resource.name()))
    });
    for entry in settings["replicas"].items() {
        set_replicas(entry, resources)?;
    }
    let common = object! {"pairs": settings["commonLabels"].clone(), "includeSelectors": true};
    for Resource { document, .. } in resources {
        settings["namespace"].as_str().inspect(|namespace| set_namespace(document, namespace));
        settings["labels"].items().iter().chain([&common]).for_each(|labels| add_labels(document, labels));
        for owner in [""].iter().chain(template_paths(document)) {
            add_pairs(document, &format!("{owner}metadata.annotations"), &settings["commonAnnotations"]);
        }
        for_each(document, &format!("{}.containers|initContainers.image", pod_spec_path(document)), &|image| {
            settings["images"].items().iter().for_each(|entry| change_image(image, entry));
        });
    }
    Ok(())
}

/// Each ends in a dot, and the last is the pod's.
fn template_paths(document: &Value) -> &'static [&'static str] {
    match document["kind"].text() {
        "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" | "ReplicationController" | "Job" => {
            &["spec.template."]
        }
        "CronJob" => &["spec.jobTemplate.", "spec.jobTemplate.spec.template."],
        _ => &[],
    }
}

pub fn pod_spec_path(document: &Value) -> String {
    format!("{}spec", template_paths(document).last().unwrap_or(&""))
}

fn patch(call: &Call, layer: &Layer, entry: &Value, resources: &mut Vec<Resource>) -> Outcome {
    check_fields(entry, "path patch target")?;
    check_fields(&entry["target"], "group version kind name namespace labelSelector")?;
    let patches = match entry["path"].as_str() {
        Some(path) => layer.read(call, path)?,
        None => documents("patch", entry["patch"].text().as_bytes())?,
    };
    for mut patch in patches {
        let (kind, name) = (patch.unset("kind"), patch.unset("metadata.name"));
        let named = object! {"kind": kind.clone(), "name": name.as_str().map(regex_lite::escape)};
        ["apiVersion", "metadata.namespace"].into_iter().for_each(|path| drop(patch.unset(path)));
        if patch.is_array() && entry["target"].is_null() {
            return Err("must specify a target for JSON patch".into());
        }
        let is_target = matcher(entry.get("target").unwrap_or(&named))?;
        if entry["target"].is_null() && !resources.iter().any(&is_target) {
            let (kind, name) = (kind.text(), name.text());
            return Err(format!("no resource matches strategic merge patch \"{kind}/{name}\"").into());
        }
        resources.retain(|resource| patch["$patch"] != "delete" || !is_target(resource));
        for Resource { document, .. } in resources.iter_mut().filter(|resource| is_target(resource)) {
            match &patch {
                Value::Array(operations) => {
                    apply_operations(document, operations).ok_or("a JSON patch does not apply")?
                }
                _ => strategic_merge(document, &patch, shape_of(document))?,
            }
        }
    }
    Ok(())
}

fn matcher(target: &Value) -> Outcome<impl Fn(&Resource) -> bool> {
    let name = target["name"].as_str().unwrap_or(".*");
    let pattern = Regex::new(&format!("^(?:{name})$")).map_err(|why| format!("error parsing regexp {name}: {why}"))?;
    let selector = Selector::parse(target["labelSelector"].text())?;
    Ok(move |resource: &Resource| {
        let (document, api_version) = (&resource.document, resource.document["apiVersion"].text());
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let namespace = document.at("metadata.namespace").text();
        [("group", group), ("version", version), ("kind", document["kind"].text()), ("namespace", namespace)]
            .iter()
            .all(|(key, actual)| ["", actual].contains(&target[key].text()))
            && (pattern.is_match(resource.name()) || resource.earlier_names.iter().any(|name| pattern.is_match(name)))
            && selector.matches(&labels_of(document.at("metadata.labels")))
    })
}

fn set_replicas(entry: &Value, resources: &mut [Resource]) -> Outcome {
    const KINDS: &str = "Deployment StatefulSet ReplicaSet ReplicationController";
    let (name, mut is_found) = (entry["name"].text(), false);
    for resource in resources.iter_mut().filter(|resource| resource.answers_to(name)) {
        if KINDS.split(' ').any(|kind| resource.document["kind"] == kind) {
            (*resource.document.slot("spec.replicas"), is_found) = (entry["count"].int().into(), true);
        }
    }
    let missing =
        || format!("resource with name {name} does not match a config with the following GVK [{KINDS}]").into();
    if is_found { Ok(()) } else { Err(missing()) }
}

fn set_namespace(document: &mut Value, namespace: &str) {
    match Kind::of(document["apiVersion"].text(), document["kind"].text()) {
        Some(kind) if kind == kinds::NAMESPACE => *document.slot("metadata.name") = namespace.into(),
        Some(kind) if !kind.namespaced => {}
        _ => *document.slot("metadata.namespace") = namespace.into(),
    }
    for_each(document, "subjects", &|subject| {
        if subject["kind"] == "ServiceAccount" && matches!(subject["namespace"].text(), "" | "default") {
            subject.put("namespace", namespace.into());
        }
    });
}

fn add_pairs(document: &mut Value, path: &str, pairs: &Value) {
    pairs.entries().for_each(|(key, value)| document.slot(path).put(key, value.clone()));
}

fn add_labels(document: &mut Value, labels: &Value) {
    let (pairs, has_selectors) = (&labels["pairs"], labels["includeSelectors"].is_true());
    add_pairs(document, "metadata.labels", pairs);
    if has_selectors || labels["includeTemplates"].is_true() {
        for owner in template_paths(document) {
            add_pairs(document, &format!("{owner}metadata.labels"), pairs);
        }
        for_each(document, "spec.volumeClaimTemplates", &|claim| add_pairs(claim, "metadata.labels", pairs));
    }
    match document["kind"].text() {
        _ if !has_selectors => {}
        "Service" | "ReplicationController" => add_pairs(document, "spec.selector", pairs),
        "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" => {
            add_pairs(document, "spec.selector.matchLabels", pairs)
        }
        _ => for_each(document, "spec.selector|podSelector.matchLabels", &|selector| {
            pairs.entries().for_each(|(key, value)| selector.put(key, value.clone()));
        }),
    }
}

fn change_image(image: &mut Value, entry: &Value) {
    let name = entry["name"].text();
    let version = image.text().strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with([':', '@']));
    let Some(version) = version.filter(|version| !version.contains('/')) else { return };
    let part =
        |mark: char, key: &str| entry.get(key).map_or(String::new(), |value| format!("{mark}{}", go_value(value)));
    let new_version = part(':', "newTag") + &part('@', "digest");
    let version = if new_version.is_empty() { version } else { &new_version };
    *image = format!("{}{version}", entry["newName"].as_str().unwrap_or(name)).into();
}
