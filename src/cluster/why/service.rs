//! Why a Service has no endpoints, or has some that do not answer.

use super::Inquiry;
use crate::api::{Selector, kinds};
use crate::cluster::Cluster;
use crate::cluster::store::Id;

impl Cluster {
    fn ready_pods_of(&self, service: Id) -> impl Iterator<Item = Id> {
        let ready = self.endpoints_of(service).filter(|endpoint| endpoint.is_ready);
        ready.map(|endpoint| endpoint.pod).filter(|&pod| self.pods.has(pod))
    }
}

impl Inquiry<'_> {
    pub(super) fn service(&mut self, id: Id) {
        let cluster = self.cluster;
        let (service, namespace) = (&cluster.network.services[id], cluster.store[id].name.namespace());
        let Some(selector) = &service.spec.selector else {
            return self.say(id, "has no selector, so Kubernetes keeps no endpoints for it.", &[]);
        };
        if cluster.ready_pods_of(id).next().is_some() {
            if !cluster.ready_pods_of(id).any(|pod| self.refusal(id, pod)) {
                self.say(id, "has {} ready endpoints.", &[&service.ready]);
            }
            return;
        }
        let selected = cluster.store.select(kinds::POD, Some(namespace), selector);
        match selected.first() {
            Some(&first) => {
                self.say(id, "has no ready endpoints: it selects {} pods, and none is ready.", &[&selected.len()]);
                self.pod(selected.iter().copied().find(|&pod| cluster.store[pod].deletion.is_none()).unwrap_or(first));
            }
            None => self.nothing_selected(id, selector),
        }
    }

    fn nothing_selected(&mut self, id: Id, selector: &Selector) {
        let cluster = self.cluster;
        self.say(id, "has no endpoints: no pod has the labels {}.", &[selector]);
        let namespace = cluster.store[id].name.namespace();
        let is_nearby = |workload: &Id| cluster.store[*workload].name.namespace() == namespace;
        if let Some(workload) =
            cluster.recorded_workloads().filter(is_nearby).find(|&id| selector.matches(&cluster.records.of[id].labels))
        {
            self.say(workload, "would match, but has no pods.", &[]);
            let object = &cluster.store[workload];
            return match object.kind.kind {
                _ if object.content.document["spec"]["replicas"] == 0 => {
                    self.advise(workload, "spec.replicas", "it needs at least one pod.", &[])
                }
                "Deployment" => self.deployment(workload),
                "StatefulSet" | "DaemonSet" => self.pod_set(workload),
                _ => {}
            };
        }
        // The pod that shares most keys and values with the selector is the likeliest target.
        let likeness = |pod: &Id| {
            let labels = &cluster.store[*pod].content.labels;
            selector
                .equalities()
                .filter_map(|(key, value)| Some(1 + usize::from(labels.get(key)? == value)))
                .sum::<usize>()
        };
        if let Some(pod) = cluster.store.all(kinds::POD, Some(namespace)).into_iter().rev().max_by_key(likeness) {
            let labels: Vec<String> =
                cluster.store[pod].content.labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
            self.advise(id, "spec.selector", "the nearest is {}, with {}.", &[&self.title(pod), &labels.join(",")]);
        }
    }

    /// Explains the first Service, if any, that sends the pod requests which it refuses.
    pub(super) fn refusing_service(&mut self, pod: Id) {
        let cluster = self.cluster;
        for id in cluster.store.selecting(kinds::SERVICE, pod) {
            if cluster.ready_pods_of(id).any(|ready| ready == pod) && self.refusal(id, pod) {
                return;
            }
        }
    }

    /// Tells whether the pod fails to listen on one of the Service's ports.
    fn refusal(&mut self, id: Id, pod: Id) -> bool {
        let cluster = self.cluster;
        let service = &cluster.network.services[id];
        for (place, port) in service.spec.ports.iter().enumerate().filter(|port| &*port.1.protocol == "TCP") {
            let field = || format!("spec.ports[{place}].targetPort");
            let Some(number) = cluster.pods[pod].spec.port_number(&port.target) else {
                self.say(
                    id,
                    "sends port {} to a port named {}, which its pods do not declare.",
                    &[&port.port, &port.target],
                );
                self.advise(id, &field(), "use a name from the container's ports, or a number.", &[]);
                return true;
            };
            if cluster.listener(pod, number).is_some() {
                continue;
            }
            let is_mixed = cluster.ready_pods_of(id).any(|other| cluster.listener(other, number).is_some());
            match is_mixed {
                true => self.say(id, "has ready endpoints, but some refuse connections to port {}.", &[&number]),
                false => self.say(id, "has ready endpoints, but they refuse connections to port {}.", &[&number]),
            }
            let run = cluster.containers_of(pod).find_map(|id| Some((id, cluster.container(id).live()?)));
            let listening = run.and_then(|(container, run)| Some((container, run.app()?.own_ports(&run.spec))));
            match listening.filter(|(_, ports)| !ports.is_empty()) {
                Some((container, ports)) if ports.contains(&number) => {
                    self.say(pod, "counts as Ready although its app does not listen yet.", &[]);
                    self.advise_container(
                        container,
                        "readinessProbe",
                        "a probe holds requests back until the app listens.",
                        &[],
                    );
                }
                Some((_, ports)) if is_mixed => self.advise(
                    id,
                    &field(),
                    "some pods listen on {} and some on {}. The name of a port can stand for both.",
                    &[&number, &ports[0]],
                ),
                Some((_, ports)) => self.advise(id, &field(), "the app listens on {}.", &[&ports[0]]),
                None => self.say(pod, "runs nothing that listens.", &[]),
            }
            return true;
        }
        false
    }
}
