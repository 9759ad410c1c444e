//! What must hold whenever the controllers have caught up.

use std::collections::BTreeSet;

use rollout_lab::api::{Kind, kinds};
use rollout_lab::manifest::json::Json;
use rollout_lab::manifest::yaml;
use rollout_lab::session::Printed;
use serde_json::Value;
use similar::TextDiff;

use crate::ensure;
use crate::mirror::{Documents, Object, count, names};
use crate::play::Play;

pub const DEPENDENTS: [&Kind; 6] = [
    kinds::POD,
    kinds::REPLICA_SET,
    kinds::JOB,
    kinds::CONTROLLER_REVISION,
    kinds::PERSISTENT_VOLUME_CLAIM,
    kinds::ENDPOINT_SLICE,
];

impl Play {
    pub fn check_at_rest(&mut self) {
        let pods = self.list(kinds::POD);
        self.check_endpoints(&pods);
        self.check_counts(&pods);
        self.check_orphans();
        self.check_requests();
    }

    fn check_endpoints(&mut self, pods: &Documents) {
        let Some(service) = self.get(kinds::SERVICE, "web") else { return };
        let takes_all = service.at("spec.publishNotReadyAddresses").is_true();
        let selected = pods.iter().filter(|pod| pod.at("metadata.labels.app") == service.at("spec.selector.app"));
        let ready = selected
            .filter(|pod| pod.at("status.podIP").is_string() && (pod.is_ready() || takes_all && !pod.has_ended()));
        let mut wanted: Vec<_> = ready.map(|pod| (pod.name(), pod.at("status.podIP").text())).collect();

        let slices = self.owned(kinds::ENDPOINT_SLICE, &service);
        let all = slices.iter().flat_map(|slice| slice["endpoints"].items());
        let ready = all.filter(|endpoint| endpoint.at("conditions.ready").is_true());
        let mut listed: Vec<_> =
            ready.map(|own| (own.at("targetRef.name").text(), own["addresses"][0].text())).collect();
        wanted.sort();
        listed.sort();
        ensure!("endpoints", listed == wanted, "the ready endpoints are {listed:?}, and the pods {wanted:?}");
    }

    /// The engine keeps running counts, which must equal what counting afresh gives.
    fn check_counts(&mut self, pods: &Documents) {
        for set in self.list(kinds::REPLICA_SET).iter().filter(|set| !set.is_deleted()) {
            let own = |is_counted: fn(&Value) -> bool| count(pods, |pod| pod.is_controlled_by(set) && is_counted(pod));
            let counted = [own(Value::is_active), own(Value::is_ready)];
            let reported = [set.at("status.replicas").int(), set.at("status.readyReplicas").int()];
            ensure!("counts", reported == counted, "{} reports {reported:?} and has {counted:?}", set.name());
            let is_met = counted[0] == set.at("spec.replicas").int() || set.has_condition("ReplicaFailure");
            ensure!("convergence", is_met, "{} rests with {} pods", set.name(), counted[0]);
        }
        for set in self.list(kinds::STATEFUL_SET).iter().filter(|set| !set.is_deleted()) {
            let (reported, counted) = (set.at("status.replicas").int(), count(pods, |pod| pod.is_controlled_by(set)));
            ensure!("counts", reported == counted, "the StatefulSet reports {reported} pods and has {counted}");
        }
        for quota in self.list(kinds::RESOURCE_QUOTA) {
            let (used, counted) = (quota.at("status.used.pods").text(), count(pods, |pod| !pod.has_ended()));
            ensure!("counts", used == counted.to_string(), "the quota reports {used} pods of {counted}");
        }
    }

    fn check_orphans(&mut self) {
        for dependent in DEPENDENTS.map(|kind| self.list(kind)).concat() {
            let mut exists = |owner: &Value| {
                let kind = Kind::of(owner["apiVersion"].text(), owner["kind"].text()).unwrap();
                self.get(kind, owner["name"].text()).is_some_and(|found| owner["uid"] == found.uid())
            };
            let is_wanted = dependent.owners().is_empty() || dependent.owners().iter().any(&mut exists);
            ensure!("orphans", is_wanted || dependent.is_deleted(), "{} has outlived its owners", dependent.name());
        }
    }

    /// A pod that may still run on a silent node keeps its ordinal, unless the user vouches that it has stopped.
    pub fn check_stranded(&mut self, command: &str) {
        if self.kind != kinds::STATEFUL_SET || (self.stranded.is_empty() && !command.contains("disconnect")) {
            return;
        }
        let words: BTreeSet<&str> = command.split([' ', '/']).collect();
        if words.contains("disconnect") {
            let pods = self.list(kinds::POD).into_iter().filter(|pod| words.contains(pod.node()) && pod.is_ready());
            self.stranded.extend(pods.filter(|pod| pod.at("spec.terminationGracePeriodSeconds").int() > 0));
        }
        let is_vouched = ["reconnect", "remove", "--force"].iter().any(|word| words.contains(word));
        self.stranded.retain(|pod| !(is_vouched && (words.contains(pod.node()) || words.contains(pod.name()))));
        for pod in self.stranded.clone() {
            let is_kept = self.get(kinds::POD, pod.name()).is_some_and(|now| now.uid() == pod.uid());
            ensure!("ordinals", is_kept, "{} was given up while it may still run on {}", pod.name(), pod.node());
        }
    }

    /// Applying always writes its own annotation, and that counts as a change to a Deployment's generation.
    pub fn check_reapplying(&mut self) {
        let kind = self
            .random
            .choice(
                [self.kind, self.kind, kinds::SERVICE, kinds::NODE].into_iter().chain(DEPENDENTS).collect::<Vec<_>>(),
            )
            .unwrap();
        let Some(name) = self.random.choice(names(self.session.cluster(), kind)) else { return };
        let state = |play: &Play| {
            let mut document = play.session.cluster().get(kind, "default", &name).ok().unwrap();
            let metadata = document.slot("metadata");
            metadata.put("resourceVersion", Value::Null);
            metadata.slot("annotations").put("kubectl.kubernetes.io/last-applied-configuration", true.into());
            if kind == kinds::DEPLOYMENT {
                metadata.put("generation", Value::Null);
            }
            document
        };
        let before = state(self);
        self.session.take_output();
        let job = self.enter(&format!("kubectl get {} {name} -o yaml | kubectl apply -f -", kind.plural));
        let (after, printed) = (state(self), self.session.take_output());
        ensure!("reapplying", printed.contains(&(job, Printed::Exit(0))), "it printed {printed:?}");
        let changes = || TextDiff::from_lines(&yaml::print(&before), &yaml::print(&after)).unified_diff().to_string();
        ensure!("reapplying", after == before, "it changed\n{}", changes());
    }
}
