//! Ingresses and HTTPRoutes as the stage draws them.

use crate::api::model::{Pattern, Rule};
use crate::cluster::Cluster;
use crate::cluster::scene::{BackendView, RouteView, RuleView, ServiceView};
use crate::cluster::store::Id;
use crate::manifest::json::Json;
use crate::words::{Sentence, Value, joined, sentence};

/// The rest go unmarked, so that both arms of an A/B test get requests.
const MARKED_PERCENT: &str = "30";

impl Cluster {
    pub(in crate::cluster) fn route_views(&self, services: &[ServiceView]) -> Vec<RouteView> {
        let views = self.network.routes.iter().map(|(id, spec)| {
            let object = &self.store[*id];
            RouteView {
                kind: object.kind.kind,
                namespace: object.name.namespace().to_owned(),
                name: object.name.name().to_owned(),
                rules: spec.rules.iter().map(|rule| self.rule_view(*id, rule, services)).collect(),
                notes: self.route_notes(*id),
            }
        });
        views.collect()
    }

    fn rule_view(&self, route: Id, rule: &Rule, services: &[ServiceView]) -> RuleView {
        let mut terms = vec![
            rule.path
                .as_ref()
                .map_or(sentence("anything else", &[]), |path| (rule.hosts.join(",") + path.text()).to_sentence()),
        ];
        terms.extend(rule.method.as_ref().map(Value::to_sentence));
        for (lead, (name, pattern)) in
            rule.headers.iter().map(|term| ("", term)).chain(rule.query.iter().map(|term| ("?", term)))
        {
            terms.push(
                format!(
                    "{lead}{name}{}{}",
                    if matches!(pattern, Pattern::Regex(..)) { "~" } else { "=" },
                    pattern.text()
                )
                .to_sentence(),
            );
        }
        let namespace = self.store[route].name.namespace();
        // The Services are in the order of their keys.
        let key = |namespace: &str, name: &str| [namespace, "/", name].concat();
        let total: u64 = rule.backends.iter().map(|backend| u64::from(backend.weight)).sum();
        let backends = rule.backends.iter().map(|backend| BackendView {
            service: backend.service.clone(),
            percent: (u64::from(backend.weight) * 100 + total / 2).checked_div(total).unwrap_or_default() as u32,
            exists: self.backend_of(route, &backend.service, &backend.port).is_some(),
            place: services
                .binary_search_by(|view| key(&view.namespace, &view.name).cmp(&key(namespace, &backend.service)))
                .ok(),
        });
        RuleView { matcher: joined(" ", terms), options: traffic_options(rule), backends: backends.collect() }
    }

    fn route_notes(&self, id: Id) -> Vec<Sentence> {
        let object = &self.store[id];
        let rules = object.spec()["rules"].items();
        let in_rules = |field: &str| {
            rules
                .iter()
                .flat_map(|rule| rule["backendRefs"].items().iter().chain([rule]))
                .any(|holder| holder.get(field).is_some())
        };
        let annotations = object.document().at("metadata.annotations").entries().map(|entry| entry.0.as_str());
        let ignored: Vec<&str> = (["filters", "timeouts", "namespace"].into_iter().filter(|field| in_rules(field)))
            .chain(object.spec().get("tls").map(|_| "tls"))
            .chain(annotations.filter(|key| key.contains("ingress.kubernetes.io/")))
            .collect();
        let detached =
            (!self.is_attached(id)).then(|| sentence("No Gateway that it names exists, so it gets no requests.", &[]));
        detached
            .into_iter()
            .chain((!ignored.is_empty()).then(|| sentence("Not simulated, so ignored: {}.", &[&ignored.join(", ")])))
            .collect()
    }
}

fn traffic_options(rule: &Rule) -> Option<Vec<String>> {
    let is_literal = |pattern: &Pattern| !matches!(pattern, Pattern::Regex(..));
    let mut patterns = rule.headers.iter().chain(&rule.query).map(|term| &term.1);
    let path = rule.path.as_ref().filter(|path| is_literal(path) && patterns.all(is_literal))?;
    let mut options = Vec::new();
    let mut add = |option: &str, value: String| options.extend([option.to_owned(), value]);
    rule.hosts.first().into_iter().for_each(|host| add("--host", host.replace('*', "www")));
    add("--path", path.text().to_owned());
    for (option, terms) in [("--header", &rule.headers), ("--query", &rule.query)] {
        terms.iter().for_each(|(name, pattern)| add(option, [name, "=", pattern.text()].concat()));
    }
    if !rule.headers.is_empty() || !rule.query.is_empty() {
        add("--share", MARKED_PERCENT.to_owned());
    }
    rule.method.as_ref().is_none_or(|method| method == "GET").then_some(options)
}
