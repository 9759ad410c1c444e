//! Ingresses and HTTPRoutes as the stage draws them.

use crate::api::model::{Pattern, Rule};
use crate::cluster::Cluster;
use crate::cluster::scene::{BackendView, RouteView, RuleView};
use crate::cluster::store::Id;
use crate::manifest::json::Json;

impl Cluster {
    pub(in crate::cluster) fn route_views(&self) -> Vec<RouteView> {
        let views = self.network.routes.iter().map(|(id, spec)| {
            let object = &self.store[*id];
            RouteView {
                kind: object.kind.kind,
                namespace: object.name.namespace().to_owned(),
                name: object.name.name().to_owned(),
                rules: spec.rules.iter().map(|rule| self.rule_view(*id, rule)).collect(),
                notes: self.route_notes(*id),
            }
        });
        views.collect()
    }

    fn rule_view(&self, route: Id, rule: &Rule) -> RuleView {
        let mut terms =
            vec![rule.path.as_ref().map_or("anything else".to_owned(), |path| rule.hosts.join(",") + path.text())];
        terms.extend(rule.method.clone());
        for (lead, (name, pattern)) in
            rule.headers.iter().map(|term| ("", term)).chain(rule.query.iter().map(|term| ("?", term)))
        {
            terms.push(format!(
                "{lead}{name}{}{}",
                if matches!(pattern, Pattern::Regex(..)) { "~" } else { "=" },
                pattern.text()
            ));
        }
        let total: u64 = rule.backends.iter().map(|backend| u64::from(backend.weight)).sum();
        let backends = rule.backends.iter().map(|backend| BackendView {
            service: backend.service.clone(),
            percent: (u64::from(backend.weight) * 100 + total / 2).checked_div(total).unwrap_or_default() as u32,
            exists: self.backend_of(route, &backend.service, &backend.port).is_some(),
        });
        RuleView { matcher: terms.join(" "), backends: backends.collect() }
    }

    fn route_notes(&self, id: Id) -> Vec<String> {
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
            (!self.is_attached(id)).then(|| "No Gateway that it names exists, so it gets no requests.".to_owned());
        detached
            .into_iter()
            .chain((!ignored.is_empty()).then(|| format!("Not simulated, so ignored: {}.", ignored.join(", "))))
            .collect()
    }
}
