//! Things that the server accepts, and that seldom do what was meant.

use serde_json::Value;

use super::layout::{key_at, value_at};
use super::object::Object;
use super::{Fix, Review, Severity};
use crate::api::{Kind, Labels, Selector, kinds, labels_of, means_latest};
use crate::cluster::Cluster;
use crate::manifest::json::Json;
use crate::manifest::yaml::Mark;
use crate::words::{marked, say, say_with, term};

/// Advice compares every object with every other, so a text with more than this gets none.
const MAX_OBJECTS: usize = 300;

const POD_OWNERS: [&Kind; 5] =
    [kinds::DEPLOYMENT, kinds::STATEFUL_SET, kinds::DAEMON_SET, kinds::REPLICA_SET, kinds::REPLICATION_CONTROLLER];

pub fn advise(review: &mut Review, objects: &[Object]) {
    if objects.is_empty() || objects.len() > MAX_OBJECTS {
        return;
    }
    // While an object has an error, what the others say about it would be wrong.
    let is_whole = review.diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error);
    let live;
    let mut everything = Vec::new();
    if is_whole {
        everything.extend(objects.iter().map(|object| Neighbour::new(object.verdict.kind, &object.verdict.stored)));
        live = unwritten_workloads(review.cluster, &everything);
        everything.extend(live.iter().map(|(kind, live)| Neighbour::new(kind, live)));
    }
    for Object { verdict, marks, part } in objects {
        let (kind, stored) = (verdict.kind, &verdict.stored);
        let namespace = stored["metadata"]["namespace"].text();
        review.within(part, &mut |review| {
            let neighbours = everything.iter().filter(|other| other.namespace == namespace).collect();
            let mut lint = Lint { review, kind, stored, marks, neighbours };
            if !kind.simulated {
                let why = say_with("{} is stored and listed here, but not simulated.", &[&kind.kind]);
                lint.remark(Severity::Advice, "kind", &why);
            }
            lint.containers();
            if is_whole && kind == kinds::SERVICE {
                lint.service();
            } else if is_whole && POD_OWNERS.contains(&kind) {
                lint.overlap();
                lint.governing_service();
            }
        });
    }
}

/// The cluster's workloads that have no owner, and that the text does not replace.
fn unwritten_workloads(cluster: &Cluster, written: &[Neighbour]) -> Vec<(&'static Kind, Value)> {
    let mut workloads = Vec::new();
    for kind in POD_OWNERS {
        for (namespace, name) in cluster.names(kind, None, &Selector::default()) {
            if !written.iter().any(|other| other.is(kind, &name) && other.namespace == namespace) {
                let live = cluster.get(kind, &namespace, &name).ok();
                workloads
                    .extend(live.filter(|live| live.at("metadata.ownerReferences").is_null()).map(|live| (kind, live)));
            }
        }
    }
    workloads
}

/// An object in the text or in the cluster, with what others compare themselves to.
struct Neighbour<'a> {
    kind: &'a Kind,
    namespace: &'a str,
    name: &'a str,
    document: &'a Value,
    /// Those of its pods, if it has any.
    labels: Option<Labels>,
}

impl<'a> Neighbour<'a> {
    fn new(kind: &'a Kind, document: &'a Value) -> Neighbour<'a> {
        let (metadata, pod) = (&document["metadata"], pod_of(document));
        let labels = (!pod.is_null()).then(|| labels_of(&pod["metadata"]["labels"]));
        Neighbour { kind, namespace: metadata["namespace"].text(), name: metadata["name"].text(), document, labels }
    }

    fn is(&self, kind: &Kind, name: &str) -> bool {
        self.name == name && self.kind == kind
    }

    fn is_selected_by(&self, selector: &Selector) -> bool {
        self.labels.as_ref().is_some_and(|labels| selector.matches(labels))
    }

    fn title(&self) -> String {
        format!("{} `{}`", term(self.kind.kind).said(), self.name)
    }
}

/// A pod, or the template of a workload's pods.
fn pod_of(object: &Value) -> &Value {
    if object["kind"] == "Pod" { object } else { object.at("spec.template") }
}

fn declares(container: &Value, port: &Value) -> bool {
    container["ports"].items().iter().any(|declared| declared["name"] == *port || declared["containerPort"] == *port)
}

struct Lint<'a, 'b> {
    review: &'a mut Review<'b>,
    kind: &'a Kind,
    stored: &'a Value,
    marks: &'a Mark,
    /// The objects of its namespace, in the text and in the cluster.
    neighbours: Vec<&'a Neighbour<'a>>,
}

impl Lint<'_, '_> {
    fn remark(&mut self, severity: Severity, path: &str, explanation: &str) -> &mut Option<Fix> {
        &mut self.review.remark(severity, &key_at(self.marks, path), explanation).fix
    }

    fn containers(&mut self) {
        let is_pod = self.kind == kinds::POD;
        for (index, container) in pod_of(self.stored).at("spec.containers").items().iter().take(MAX_OBJECTS).enumerate()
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
        let service = self.stored;
        let selector = Selector::from_map(service.at("spec.selector"));
        if selector.is_empty() {
            return;
        }
        let selected = self.neighbours.iter().filter(|other| other.is_selected_by(&selector));
        let containers: Vec<&Value> =
            selected.flat_map(|other| pod_of(other.document).at("spec.containers").items()).collect();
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
        let wanted = self.stored.at("spec.selector");
        let mut near_misses = Vec::new();
        for (other, labels) in self.neighbours.iter().filter_map(|other| Some((other, other.labels.as_ref()?))) {
            let actual = |key: &str| labels.get(key).map(String::as_str);
            let mut wrong = wanted.entries().filter(|(key, value)| actual(key) != value.as_str());
            if let (Some((key, value)), None) = (wrong.next(), wrong.next())
                && (actual(key).is_some() || wanted.entries().count() > 1)
            {
                near_misses.push((other, key, value.text(), actual(key)));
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
            Some(actual) => say_with("{} The pods of {} have `{}: {}`.", &[&lead, &owner.title(), key, actual]),
            None => say_with("{} The pods of {} have no `{}`.", &[&lead, &owner.title(), key]),
        };
        let range = value_at(self.review.text, self.marks, &path, value).filter(|_| closest.is_some());
        *self.remark(Severity::Advice, &path, &explanation) =
            range.zip(*actual).and_then(|(range, actual)| Fix::change_to(&range, actual));
    }

    fn overlap(&mut self) {
        let own = self.stored;
        let (selector, name) = (Selector::from_label_selector(own.at("spec.selector")), own.at("metadata.name").text());
        let other = self
            .neighbours
            .iter()
            .find(|other| !other.is(self.kind, name) && !selector.is_empty() && other.is_selected_by(&selector));
        if let Some(other) = other {
            let why = say_with(
                "This also selects the pods of {}. Give each a label that the other lacks.",
                &[&other.title()],
            );
            self.remark(Severity::Advice, "spec.selector", &why);
        }
    }

    fn governing_service(&mut self) {
        let own = self.stored;
        let Some(name) = own.at("spec.serviceName").as_str().filter(|name| !name.is_empty()) else { return };
        let written = self.neighbours.iter().find(|other| other.is(kinds::SERVICE, name)).map(|other| other.document);
        let live = self.review.cluster.get(kinds::SERVICE, own.at("metadata.namespace").text(), name).ok();
        let problem = match written.or(live.as_ref()) {
            None => marked("The Service `{}` does not exist, so these pods get no DNS names."),
            Some(service)
                if !Neighbour::new(self.kind, own).is_selected_by(&Selector::from_map(service.at("spec.selector"))) =>
            {
                marked("The Service `{}` selects other pods, so these pods get no DNS names.")
            }
            Some(_) => return,
        };
        self.remark(Severity::Advice, "spec.serviceName", &say_with(problem, &[&name]));
    }
}
