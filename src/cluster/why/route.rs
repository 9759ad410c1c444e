//! Why requests through an Ingress or an HTTPRoute fail.

use super::Inquiry;
use crate::api::kinds;
use crate::cluster::store::Id;

impl Inquiry<'_> {
    pub(super) fn route(&mut self, id: Id) {
        let cluster = self.cluster;
        if !cluster.is_attached(id) {
            self.say(id, "gets no requests, as no Gateway that it names exists.", &[]);
            return self.advise(id, "spec.parentRefs", "name a Gateway that exists, or create one.", &[]);
        }
        let rules = cluster.route_spec(id).into_iter().flat_map(|spec| &spec.rules);
        for backend in rules.flat_map(|rule| &rule.backends).filter(|backend| backend.weight > 0) {
            let Some((service, _)) = cluster.backend_of(id, &backend.service, &backend.port) else {
                self.say(
                    id,
                    "sends requests to port {} of the Service {}, and there is no such port.",
                    &[&backend.port, &backend.service],
                );
                let field =
                    if cluster.store[id].kind == kinds::INGRESS { "spec.rules" } else { "spec.rules[].backendRefs" };
                return self.advise(id, field, "name a Service and one of its ports.", &[]);
            };
            self.say(id, "sends requests to the Service {}, where they fail.", &[&backend.service]);
            self.service(service);
            if self.chain.remedy.is_some() || cluster.network.services[service].ready == 0 {
                return;
            }
            self.chain.steps.clear();
        }
        self.say(id, "has ready endpoints behind every rule.", &[]);
    }
}
