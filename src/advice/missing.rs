//! A production manifest leans on things that its own cluster has. This names those that are not here, and offers stand-ins.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::layout::key_at;
use super::object::Object;
use super::{Diagnostic, Fix, Review, Severity};
use crate::api::{Kind, kinds};
use crate::manifest::json::{Json, object};
use crate::manifest::yaml;
use crate::words::{say, say_with, term};

const MAX_NAMED: usize = 6;
/// Every namespace is given these.
const GIVEN: [(&Kind, &str); 2] = [(kinds::SERVICE_ACCOUNT, "default"), (kinds::CONFIG_MAP, "kube-root-ca.crt")];

/// Kind, namespace and name.
type Identity<'a> = (&'static str, &'a str, &'a str);

struct Need<'a> {
    kind: &'static Kind,
    name: &'a str,
    keys: Vec<&'a str>,
    /// Where in the object it is asked for.
    path: String,
}

struct Missing<'a> {
    identity: Identity<'a>,
    keys: Vec<&'a str>,
    /// The first object that needs it, and where.
    user: &'a Object<'a>,
    path: String,
}

pub fn offer_stand_ins(review: &mut Review, objects: &[Object]) {
    // What seems to be missing may be an object that has an error. A custom resource cannot be.
    let hides_one =
        |found: &Diagnostic| found.severity == Severity::Error && !found.message.contains("no matches for kind");
    if review.diagnostics.iter().any(hides_one) {
        return;
    }
    let written: BTreeSet<Identity> =
        objects.iter().map(|object| (object.verdict.kind.kind, namespace_of(object), object.verdict.name())).collect();
    let (mut missing, mut places) = (Vec::<Missing>::new(), BTreeMap::new());
    for object in objects {
        for Need { kind, name, keys, path } in needs(object) {
            let identity = (kind.kind, if kind.namespaced { namespace_of(object) } else { "" }, name);
            let is_there = review.cluster.version(kind, identity.1, name).is_some() || written.contains(&identity);
            if !is_there && !name.is_empty() && !GIVEN.contains(&(kind, name)) {
                let place = *places.entry(identity).or_insert_with(|| {
                    missing.push(Missing { identity, keys: Vec::new(), user: object, path });
                    missing.len() - 1
                });
                missing[place].keys.extend(keys);
            }
        }
    }
    let Some(Missing { user, path, .. }) = missing.first() else { return };
    let key = key_at(user.marks, path);
    let title = |Missing { identity: (kind, _, name), .. }: &Missing| format!("{} `{name}`", term(kind).said());
    let mut names: Vec<String> = missing.iter().take(MAX_NAMED).map(title).collect();
    names.extend((missing.len() > MAX_NAMED).then(|| say_with("and {} more", &[&(missing.len() - MAX_NAMED)])));
    let explanation = say_with("Needed, but neither in this file nor in the cluster: {}.", &[&names.join(", ")]);
    let stops_apply = missing.iter().any(|missing| missing.identity.0 == kinds::NAMESPACE.kind);
    let severity = if stops_apply { Severity::Error } else { Severity::Warning };
    let fix = Fix::between(say("Add stand-ins"), review.text, &with_stand_ins(review.text, &missing));
    review.remark(severity, &(user.part.start + key.start..user.part.start + key.end), &explanation).fix = fix;
    // First, as a chart's many custom resources would push it out of sight.
    review.diagnostics.rotate_right(1);
}

/// Each goes just before its first user, which needs it by then and has the same namespace.
fn with_stand_ins(text: &str, missing: &[Missing]) -> String {
    let (mut whole, mut copied) = (String::new(), 0);
    for one in missing {
        let start = one.user.part.start;
        whole += &text[std::mem::replace(&mut copied, start)..start];
        let opening = if whole.lines().next_back().is_none_or(|line| line == "---") { "" } else { "---\n" };
        let closing = if text[start..].starts_with("---") { "" } else { "---\n" };
        whole.extend([opening, &stand_in(one), closing]);
    }
    whole + &text[copied..]
}

fn namespace_of<'a>(object: &'a Object) -> &'a str {
    if object.verdict.kind.namespaced { object.verdict.stored.at("metadata.namespace").text() } else { "" }
}

fn needs<'a>(object: &'a Object) -> Vec<Need<'a>> {
    let plain = |kind, name, path| Need { kind, name, keys: Vec::new(), path };
    let mut all = vec![plain(kinds::NAMESPACE, namespace_of(object), "metadata.namespace".into())];
    let root = match object.verdict.kind.kind {
        "Pod" => "spec",
        "CronJob" => "spec.jobTemplate.spec.template.spec",
        _ => "spec.template.spec",
    };
    let spec = object.verdict.stored.at(root);
    all.push(plain(kinds::SERVICE_ACCOUNT, spec["serviceAccountName"].text(), format!("{root}.serviceAccountName")));
    for list in ["initContainers", "containers"] {
        for (index, container) in spec[list].items().iter().enumerate() {
            let path = |field| format!("{root}.{list}[{index}].{field}");
            for variable in container["env"].items() {
                all.extend(reference(&variable["valueFrom"], ["secretKeyRef", "configMapKeyRef"], &path("env")));
            }
            for source in container["envFrom"].items() {
                all.extend(reference(source, ["secretRef", "configMapRef"], &path("envFrom")));
            }
        }
    }
    for (index, volume) in spec["volumes"].items().iter().enumerate() {
        for source in volume.at("projected.sources").items().iter().chain([volume]) {
            all.extend(reference(source, ["secret", "configMap"], &format!("{root}.volumes[{index}]")));
        }
    }
    all
}

/// `fields` are those that would name a Secret and a ConfigMap.
fn reference<'a>(source: &'a Value, fields: [&str; 2], path: &str) -> Option<Need<'a>> {
    let mut both = [kinds::SECRET, kinds::CONFIG_MAP].into_iter().zip(fields.map(|field| &source[field]));
    let (kind, named) = both.find(|(_, named)| named.is_object() && !named["optional"].is_true())?;
    let keys = named["items"].items().iter().chain([named]).filter_map(|item| item["key"].as_str()).collect();
    Some(Need { kind, name: named["name"].as_str().or(named["secretName"].as_str())?, keys, path: path.into() })
}

fn stand_in(missing: &Missing) -> String {
    let (kind, namespace, name) = missing.identity;
    let mut document = object! {"apiVersion": "v1", "kind": kind, "metadata": object! {"name": name}};
    if !namespace.is_empty() {
        *document.slot("metadata.namespace") = namespace.into();
    }
    for key in &missing.keys {
        document.slot(if kind == "Secret" { "stringData" } else { "data" }).put(key, "stand-in".into());
    }
    yaml::print(&document)
}
