//! `kubectl kustomize` and `-k`: the common fields of a kustomization.

mod generate;
mod names;
mod transform;

use super::fetch::check_held;
use super::prelude::*;
use super::text::or;
use crate::api::list_items;
use crate::manifest::{order, yaml};
use crate::shell::normal_path;

pub const VERBS: &[Verb] = &[Verb {
    name: "kustomize",
    usage: "[FOLDER]",
    summary: "Print the manifests that a kustomization makes",
    flags: "!output,o= !enable-helm !load-restrictor=",
    run: |call| {
        let args = call.args;
        let text = render(call, args.words.first().map_or(".", String::as_str))?;
        call.io.print(&text);
        Ok(())
    },
}];

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const FIELDS: &str = "apiVersion kind metadata resources bases namespace namePrefix nameSuffix labels commonLabels \
    commonAnnotations images replicas patches patchesStrategicMerge configMapGenerator secretGenerator generatorOptions";
const DEPRECATED: [(&str, &str); 3] =
    [("bases", "resources"), ("commonLabels", "labels"), ("patchesStrategicMerge", "patches")];
/// Kinds that come first, in this order. The others follow by their group.
const FIRST_KINDS: &str = "Namespace ResourceQuota StorageClass CustomResourceDefinition ServiceAccount Role ClusterRole \
    RoleBinding ClusterRoleBinding ConfigMap Secret Endpoints Service LimitRange PriorityClass PersistentVolume \
    PersistentVolumeClaim Deployment StatefulSet CronJob PodDisruptionBudget";
/// Stops a kustomization that includes itself, or the same ones over and over.
const MAX_KUSTOMIZATIONS: usize = 100;

struct Resource {
    document: Value,
    /// What it was called before each renaming. Patches may use any of these.
    earlier_names: Vec<String>,
    needs_hash: bool,
}

impl Resource {
    fn name(&self) -> &str {
        self.document.at("metadata.name").text()
    }

    fn answers_to(&self, name: &str) -> bool {
        self.name() == name || self.earlier_names.iter().any(|earlier| earlier == name)
    }
}

/// A kustomization file, and the folder that its paths start from.
struct Layer {
    folder: String,
    settings: Value,
}

impl Layer {
    fn path(&self, relative: &str) -> String {
        or(normal_path(&format!("{}/{relative}", self.folder)), ".")
    }

    fn read(&self, call: &Call, relative: &str) -> Outcome<Vec<Value>> {
        if relative.contains("://") || relative.starts_with("github.com/") {
            return Err(not_simulated("reading a manifest from a URL"));
        }
        let path = self.path(relative);
        let bytes = call.files.read(&path).ok_or_else(|| format!("lstat {path}: no such file or directory"))?;
        documents(&path, &bytes)
    }
}

fn documents(source: &str, bytes: &[u8]) -> Outcome<Vec<Value>> {
    let stream = yaml::read(bytes);
    match stream.error {
        Some(error) => Err(format!("{source}: {}", error.message).into()),
        None => Ok(stream.documents.into_iter().map(|document| document.value).collect()),
    }
}

pub fn render(call: &mut Call, folder: &str) -> Outcome<String> {
    let mut resources = build(call, folder, &mut 0)?;
    names::add_hashes(&mut resources);
    let rank = |resource: &Resource| {
        let (kind, version) = (resource.document["kind"].text(), resource.document["apiVersion"].text());
        let place = FIRST_KINDS.split(' ').position(|first| first == kind).unwrap_or(usize::MAX);
        (place, !version.contains('/'), [version, kind, resource.name()].map(str::to_owned))
    };
    order::sort(&mut resources, &|left, right| rank(left).cmp(&rank(right)));
    Ok(resources.iter().map(|resource| yaml::print(&resource.document)).collect::<Vec<_>>().join("---\n"))
}

fn open(call: &mut Call, folder: &str) -> Outcome<Layer> {
    let mut layer = Layer { folder: folder.to_owned(), settings: Value::Null };
    if call.files.list(&layer.path("")).is_none() {
        return Err(format!(
            "must build at directory: not a valid directory: lstat {folder}: no such file or directory"
        )
        .into());
    }
    let name = FILE_NAMES.iter().find(|name| call.files.read(&layer.path(name)).is_some()).ok_or_else(|| {
        let [first, second, third] = FILE_NAMES;
        format!("unable to find one of '{first}', '{second}' or '{third}' in directory '{folder}'")
    })?;
    layer.settings = layer.read(call, name)?.pop().filter(Value::is_object).ok_or("kustomization.yaml is empty")?;
    check_fields(&layer.settings, FIELDS)?;
    for (old, new) in DEPRECATED.iter().filter(|(old, _)| !layer.settings[old].is_null()) {
        call.io.eprintln(&format!(
            "# Warning: '{old}' is deprecated. Please use '{new}' instead. Run 'kustomize edit fix' to update your \
             Kustomization automatically."
        ));
    }
    Ok(layer)
}

fn check_fields(settings: &Value, known: &str) -> Outcome {
    match settings.entries().find(|(key, _)| !known.split(' ').any(|field| field == *key)) {
        Some((key, _)) => Err(not_simulated(&format!("the field {} of a kustomization", quote(key)))),
        None => Ok(()),
    }
}

/// `opened` counts the kustomizations so far.
fn build(call: &mut Call, folder: &str, opened: &mut usize) -> Outcome<Vec<Resource>> {
    *opened += 1;
    if *opened > MAX_KUSTOMIZATIONS {
        return Err(
            format!("{folder} includes itself, or more than {MAX_KUSTOMIZATIONS} kustomizations are in use").into()
        );
    }
    let (layer, mut resources) = (open(call, folder)?, Vec::new());
    for entry in ["resources", "bases"].iter().flat_map(|key| layer.settings[key].items()).map(Json::text) {
        if call.files.list(&layer.path(entry)).is_some() {
            resources.append(&mut build(call, &layer.path(entry), opened)?);
        } else {
            let documents =
                layer.read(call, entry).map_err(|why| format!("accumulating resources: {}", why.message()))?;
            let resource = |document| Resource { document, earlier_names: Vec::new(), needs_hash: false };
            resources.extend(documents.into_iter().flat_map(list_items).map(resource));
        }
        check_held(resources.len())?;
    }
    generate::add(call, &layer, &mut resources)?;
    transform::apply(call, &layer, &mut resources)?;
    Ok(resources)
}
