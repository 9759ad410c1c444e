//! Things that the server accepts, and that seldom do what was meant.

use serde_json::Value;

use super::layout::{key_at, value_at};
use super::object::Object;
use super::{Fix, Review, Severity};
use crate::api::{Kind, Selector, kinds, labels_of, means_latest};
use crate::manifest::json::Json;
use crate::words::{marked, say, say_with, term};

/// Advice compares every object with every other, so a text with more than this gets none.
const MAX_OBJECTS: usize = 300;

const POD_OWNERS: [&Kind; 5] =
    [kinds::DEPLOYMENT, kinds::STATEFUL_SET, kinds::DAEMON_SET, kinds::REPLICA_SET, kinds::REPLICATION_CONTROLLER];

pub fn advise(review: &mut Review, objects: &[Object]) {
    // While an object has an error, what the others say about it would be wrong.
    let is_whole = review.diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error);
    let objects = if objects.len() > MAX_OBJECTS { &[] } else { objects };
    let live: Vec<Value> =
        POD_OWNERS.iter().flat_map(|kind| review.cluster.list(kind, None, &Selector::default())).collect();
    let is_replaced = |live: &Value| objects.iter().any(|object| is_same(&object.stored, live));
    let unowned = live.iter().filter(|live| live.at("metadata.ownerReferences").is_null() && !is_replaced(live));
    let everything: Vec<&Value> = objects.iter().map(|object| &object.stored).chain(unowned).collect();
    for object in objects {
        let namespace = object.stored.at("metadata.namespace");
        let neighbours =
            everything.iter().copied().filter(|other| other.at("metadata.namespace") == namespace).collect();
        let mut lint = Lint { review, object, neighbours };
        if !object.kind.simulated {
            lint.remark(
                Severity::Advice,
                "kind",
                &say_with("{} is stored and listed here, but not simulated.", &[&object.kind.kind]),
            );
        }
        lint.containers();
        if is_whole && object.kind == kinds::SERVICE {
            lint.service();
        } else if is_whole && POD_OWNERS.contains(&object.kind) {
            lint.overlap();
            lint.governing_service();
        }
    }
}

fn is_same(left: &Value, right: &Value) -> bool {
    ["kind", "metadata.namespace", "metadata.name"].iter().all(|path| left.at(path) == right.at(path))
}

fn title(object: &Value) -> String {
    let kind = Kind::named(object["kind"].text()).map(|kind| term(kind.kind).said());
    format!("{} `{}`", kind.unwrap_or_default(), object.at("metadata.name").text())
}

/// A pod, or the template of a workload's pods.
fn pod_of(object: &Value) -> &Value {
    if object["kind"] == "Pod" { object } else { object.at("spec.template") }
}

fn selects(selector: &Selector, object: &Value) -> bool {
    !pod_of(object).is_null() && selector.matches(&labels_of(pod_of(object).at("metadata.labels")))
}

fn declares(container: &Value, port: &Value) -> bool {
    container["ports"].items().iter().any(|declared| declared["name"] == *port || declared["containerPort"] == *port)
}

struct Lint<'a, 'b> {
    review: &'a mut Review<'b>,
    object: &'a Object,
    /// The objects of its namespace, in the text and in the cluster.
    neighbours: Vec<&'a Value>,
}

impl Lint<'_, '_> {
    fn remark(&mut self, severity: Severity, path: &str, explanation: &str) -> &mut Option<Fix> {
        &mut self.review.remark(severity, &key_at(&self.object.marks, path), explanation).fix
    }

    fn containers(&mut self) {
        let is_pod = self.object.kind == kinds::POD;
        for (index, container) in
            pod_of(&self.object.stored).at("spec.containers").items().iter().take(MAX_OBJECTS).enumerate()
        {
            let path = format!("{}spec.containers[{index}]", if is_pod { "" } else { "spec.template." });
            if means_latest(container["image"].text()) {
                let why = say(
                    "This means whatever `latest` is when a pod starts. A new push starts no rollout, and an undo cannot go back. Name a version.",
                );
                self.remark(Severity::Advice, &format!("{path}.image"), why);
            }
            if !is_pod && container["readinessProbe"].is_null() && !container["ports"].is_null() {
                let why = say(
                    "With no `readinessProbe`, a pod counts as Ready once it starts, and may get traffic before it can answer.",
                );
                self.remark(Severity::Advice, &path, why);
            }
            for probe in ["startupProbe", "readinessProbe", "livenessProbe"] {
                let Some((handler, action)) = container[probe].entries().find(|(_, action)| !action["port"].is_null())
                else {
                    continue;
                };
                let (port, path) = (&action["port"], format!("{path}.{probe}.{handler}.port"));
                if port.is_string() && !declares(container, port) {
                    self.remark(
                        Severity::Warning,
                        &path,
                        &say_with("This container has no port named {}, so the probe cannot run.", &[&port]),
                    );
                } else if !container["ports"].is_null() && !declares(container, port) {
                    self.remark(Severity::Advice, &path, &say_with("Port {} is not among this container's `ports`. The probe fails unless something listens there.", &[&port]));
                }
            }
        }
    }

    fn service(&mut self) {
        let service = &self.object.stored;
        let selector = Selector::from_map(service.at("spec.selector"));
        if selector.is_empty() {
            return;
        }
        let selected = self.neighbours.iter().filter(|other| selects(&selector, other));
        let containers: Vec<&Value> = selected.flat_map(|other| pod_of(other).at("spec.containers").items()).collect();
        if containers.is_empty()
            && self.review.cluster.names(kinds::POD, service.at("metadata.namespace").as_str(), &selector).is_empty()
        {
            return self.selects_nothing();
        }
        let has_ports = containers.iter().any(|container| !container["ports"].is_null());
        for (index, port) in service.at("spec.ports").items().iter().take(MAX_OBJECTS).enumerate() {
            let target = &port["targetPort"];
            if !containers.is_empty()
                && (has_ports || target.is_string())
                && !containers.iter().any(|container| declares(container, target))
            {
                let why = say_with(
                    "Traffic goes to port {} of the pods, which they do not declare. Check `targetPort`.",
                    &[&target],
                );
                self.remark(Severity::Advice, &format!("spec.ports[{index}].targetPort"), &why);
            }
        }
    }

    /// Names the one label that keeps some pods out, if there is one.
    fn selects_nothing(&mut self) {
        let wanted = self.object.stored.at("spec.selector");
        let mut near_misses = Vec::new();
        for other in self.neighbours.iter().filter(|other| !pod_of(other).is_null()) {
            let labels = pod_of(other).at("metadata.labels");
            let mut wrong = wanted.entries().filter(|(key, value)| labels[key] != **value);
            if let (Some((key, value)), None) = (wrong.next(), wrong.next())
                && (labels[key].is_string() || wanted.entries().count() > 1)
            {
                near_misses.push((title(other), key, value.text(), labels[key].as_str()));
            }
        }
        let closest = near_misses
            .iter()
            .find(|(_, _, value, actual)| actual.is_some_and(|actual| super::nearest(value, &[actual]).is_some()));
        let lead = say("No pod has these labels, so this Service has no endpoints.");
        let Some((owner, key, value, actual)) = closest.or(near_misses.first()) else {
            self.remark(Severity::Advice, "spec.selector", lead);
            return;
        };
        let path = format!("spec.selector[{key}]");
        let explanation = match actual {
            Some(actual) => say_with("{} The pods of {} have `{}: {}`.", &[&lead, owner, key, actual]),
            None => say_with("{} The pods of {} have no `{}`.", &[&lead, owner, key]),
        };
        let range = value_at(self.review.text, &self.object.marks, &path, value).filter(|_| closest.is_some());
        *self.remark(Severity::Advice, &path, &explanation) =
            range.zip(*actual).and_then(|(range, actual)| Fix::change_to(&range, actual));
    }

    fn overlap(&mut self) {
        let own = &self.object.stored;
        let selector = Selector::from_label_selector(own.at("spec.selector"));
        let other = self
            .neighbours
            .iter()
            .find(|other| !is_same(own, other) && !selector.is_empty() && selects(&selector, other));
        if let Some(other) = other {
            let why =
                say_with("This also selects the pods of {}. Give each a label that the other lacks.", &[&title(other)]);
            self.remark(Severity::Advice, "spec.selector", &why);
        }
    }

    fn governing_service(&mut self) {
        let own = &self.object.stored;
        let Some(name) = own.at("spec.serviceName").as_str().filter(|name| !name.is_empty()) else { return };
        let written =
            self.neighbours.iter().find(|other| other["kind"] == "Service" && other.at("metadata.name") == name);
        let live = self.review.cluster.get(kinds::SERVICE, own.at("metadata.namespace").text(), name).ok();
        let problem = match written.copied().or(live.as_ref()) {
            None => marked("The Service `{}` does not exist, so these pods get no DNS names."),
            Some(service) if !selects(&Selector::from_map(service.at("spec.selector")), own) => {
                marked("The Service `{}` selects other pods, so these pods get no DNS names.")
            }
            Some(_) => return,
        };
        self.remark(Severity::Advice, "spec.serviceName", &say_with(problem, &[&name]));
    }
}
