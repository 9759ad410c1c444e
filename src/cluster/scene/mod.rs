//! Building the picture that the stage draws.

mod crowd;
mod model;
mod nodes;
mod places;
mod pod;
mod workloads;

pub use crowd::{Seating, Speck};
pub use model::*;
pub use nodes::{FleetView, NodeView, PolicyView};

use super::Cluster;
use super::controllers::{Counts, Progress};
use super::store::{Id, Index, label_keys};
use crate::api::{Labels, kinds};
use crate::manifest::json::{Json, compact};
use crate::manifest::order;
use crate::manifest::time::Time;

/// How a workload's pods are listed.
#[derive(Clone, Copy, PartialEq)]
enum Listing {
    Counted,
    Cards,
    Crowd,
}

impl Listing {
    /// All of a workload's groups go the same way, so that none changes its look in the middle of a rollout.
    fn of_workload(self, wanted: u32, groups: &mut dyn Iterator<Item = Counts>) -> Listing {
        let most = groups.map(|counts| counts.active + counts.terminating).fold(wanted, u32::max);
        if self == Listing::Cards && most as usize > MAX_LISTED { Listing::Crowd } else { self }
    }
}

impl Cluster {
    pub fn scene(&self) -> Scene {
        Scene { fleet: self.fleet_view(), ..self.scene_with(Listing::Cards) }
    }

    /// The scene with its counts, but no pods, endpoints or nodes. Its cost does not grow with those.
    pub fn outline(&self) -> Scene {
        self.scene_with(Listing::Counted)
    }

    fn scene_with(&self, listing: Listing) -> Scene {
        let mut scene = Scene::default();
        // The label sets of each workload's templates or bare pods, for finding the Services that select it.
        let mut wearers: Vec<Vec<&Labels>> = Vec::new();
        let template_labels = |set: &Id| &self.replica_sets[*set].template.content.labels;
        let mut add = |kind: &'static str, namespace: &str, name: &str, groups, rollout, labels| {
            scene.workloads.push(WorkloadView {
                kind,
                namespace: namespace.to_owned(),
                name: name.to_owned(),
                groups,
                rollout,
                batch: None,
            });
            wearers.push(labels);
        };
        for id in self.store.all(kinds::DEPLOYMENT, None) {
            let (name, sets) = (&self.store[id].name, self.sets_of(id));
            let counts = &mut sets.iter().map(|&set| self.replica_sets[set].counts);
            let listing = listing.of_workload(self.deployments[id].spec.replicas, counts);
            let groups = sets.iter().map(|&set| self.group_view(set, Some(id), listing)).collect();
            let labels = sets.iter().map(template_labels).collect();
            add("Deployment", name.namespace(), name.name(), groups, Some(self.rollout_view(id)), labels);
        }
        for id in self.store.all(kinds::REPLICA_SET, None) {
            let object = &self.store[id];
            if object.content.controller.is_none_or(|owner| !self.deployments.has(owner)) {
                let set = &self.replica_sets[id];
                let listing = listing.of_workload(set.replicas, &mut std::iter::once(set.counts));
                let (name, group) = (&object.name, self.group_view(id, None, listing));
                add("ReplicaSet", name.namespace(), name.name(), vec![group], None, vec![template_labels(&id)]);
            }
        }
        let mut loose: Vec<Id> = self.loose_pods.get(0).collect();
        order::sort(&mut loose, &|&left, &right| {
            self.store[left].name.namespace().cmp(self.store[right].name.namespace())
        });
        for pods in
            loose.chunk_by(|&left, &right| self.store[left].name.namespace() == self.store[right].name.namespace())
        {
            let labels = pods.iter().take(MAX_LISTED).map(|&pod| &self.store[pod].content.labels).collect();
            add(
                "Pod",
                self.store[pods[0]].name.namespace(),
                "",
                vec![self.loose_group_view(pods, listing)],
                None,
                labels,
            );
        }
        for (view, labels) in self.other_workload_views(listing) {
            scene.workloads.push(view);
            wearers.push(labels);
        }
        scene.unused_claims = self.storage.unused.get(0).take(MAX_LISTED).map(|id| self.claim_view(id)).collect();
        self.add_service_views(&mut scene, &wearers, listing);
        scene.routes = self.route_views(&scene.services);
        for kind in kinds::ALL.iter().filter(|kind| !kind.simulated && self.store.count(kind) > 0) {
            let names = self.store.all(kind, None).into_iter().map(|id| self.store[id].name.name());
            scene.not_simulated.extend(names.map(|name| format!("{}/{name}", kind.kind.to_ascii_lowercase())));
        }
        scene
    }

    /// A new revision looks unlike its workload's last, and unlike a blue or green made just before it.
    pub(super) fn next_colour(&mut self, last: Option<u32>) -> u32 {
        let colour = self.colours_given + u32::from(last.is_some_and(|last| last % HUES == self.colours_given % HUES));
        self.colours_given = colour + 1;
        colour
    }

    fn add_service_views(&self, scene: &mut Scene, wearers: &[Vec<&Labels>], listing: Listing) {
        let mut selected = Index::default();
        let mut places = Index::default();
        for (place, (workload, labels)) in scene.workloads.iter().zip(wearers).enumerate() {
            for group in &workload.groups {
                let set = self.store.find(kinds::REPLICA_SET, &workload.namespace, &group.name);
                set.into_iter().for_each(|set| places.insert(set.into(), place as Id));
            }
            for labels in labels {
                for service in self.store.selecting_labels(kinds::SERVICE, &workload.namespace, &label_keys(labels)) {
                    if self.network.services[service]
                        .spec
                        .selector
                        .as_ref()
                        .is_some_and(|selector| selector.matches(labels))
                    {
                        selected.insert(service.into(), place as Id);
                    }
                }
            }
        }
        let api_server = self.store.find(kinds::SERVICE, "default", "kubernetes");
        for id in self.store.all(kinds::SERVICE, None).into_iter().filter(|&id| Some(id) != api_server) {
            // A pod may have been given labels that its template lacks.
            for endpoint in self.endpoints_of(id).take(MAX_LISTED) {
                let set = self.store.get(endpoint.pod).and_then(|pod| pod.content.controller);
                if let Some(place) = set.and_then(|set| places.get(set.into()).next()) {
                    selected.insert(id.into(), place);
                }
            }
            let mut view = self.service_view(id, selected.get(id.into()).map(|place| place as usize).collect());
            let groups = view.workloads.iter().flat_map(|&place| &scene.workloads[place].groups);
            view.crowds =
                groups.filter(|group| self.selects_crowd(id, group)).map(|group| group.name.clone()).collect();
            if listing != Listing::Counted && view.crowds.is_empty() {
                view.endpoints = self.endpoint_views(id);
            }
            scene.services.push(view);
        }
    }

    fn service_view(&self, id: Id, workloads: Vec<usize>) -> ServiceView {
        let (object, service) = (&self.store[id], &self.network.services[id]);
        let ports: Vec<String> =
            service.spec.ports.iter().map(|port| format!("{} → {}", port.port, port.target)).collect();
        ServiceView {
            namespace: object.name.namespace().to_owned(),
            name: object.name.name().to_owned(),
            kind: (if object.spec()["clusterIP"] == "None" { "Headless" } else { object.spec()["type"].text() })
                .to_owned(),
            selector: service.spec.selector.as_ref().map_or(String::new(), ToString::to_string),
            ports: ports.join(", "),
            endpoints: Vec::new(),
            crowds: Vec::new(),
            total: service.total,
            ready: service.ready,
            workloads,
        }
    }

    fn endpoint_views(&self, id: Id) -> Vec<EndpointView> {
        let endpoints = self.endpoints_of(id).take(MAX_LISTED).map(|endpoint| EndpointView {
            pod: endpoint.name.name().to_owned(),
            ip: endpoint.ip.to_string(),
            is_ready: endpoint.is_ready,
            is_serving: endpoint.is_serving,
            is_terminating: endpoint.is_terminating,
        });
        endpoints.collect()
    }

    fn rollout_view(&self, id: Id) -> RolloutView {
        let deployment = &self.deployments[id];
        let (spec, status) = (&deployment.spec, &deployment.status);
        let written = |field: &str| match &self.store[id].spec().at("strategy.rollingUpdate")[field] {
            number if number.is_number() => compact(number),
            text => text.text().to_owned(),
        };
        RolloutView {
            strategy: if spec.limits.is_some() { "RollingUpdate" } else { "Recreate" },
            replicas: spec.replicas,
            floor: spec.limits.map_or(0, |_| spec.floor()),
            ceiling: spec.ceiling(),
            max_unavailable: written("maxUnavailable"),
            max_surge: written("maxSurge"),
            state: match status.progressing().map(|progressing| progressing.0) {
                _ if spec.is_paused => RolloutState::Paused,
                Some(Progress::DeadlineExceeded) => RolloutState::DeadlineExceeded,
                _ if status.is_complete(spec, 0) => RolloutState::Complete,
                Some(Progress::Complete) if status.updated == status.replicas => RolloutState::Degraded,
                _ => RolloutState::Rolling,
            },
            waiting_for: deployment.waiting.map(|waiting| waiting.sentence()),
        }
    }

    fn group_view(&self, id: Id, deployment: Option<Id>, listing: Listing) -> GroupView {
        let set = &self.replica_sets[id];
        let group = GroupView {
            kind: "ReplicaSet",
            name: self.store[id].name.name().to_owned(),
            revision: deployment.map_or(0, |_| set.revision.number),
            colour: set.revision.ordinal,
            is_newest: deployment.is_none_or(|owner| self.deployments[owner].fingerprint == set.revision.fingerprint),
            images: set.template.spec.images(),
            desired: set.replicas,
            ..GroupView::counting(set.counts)
        };
        self.with_pods(group, &mut self.store.dependents(id), set.min_ready, listing)
    }

    fn with_pods(
        &self,
        group: GroupView,
        pods: &mut dyn Iterator<Item = Id>,
        min_ready: Time,
        listing: Listing,
    ) -> GroupView {
        match listing {
            Listing::Counted => group,
            Listing::Cards => GroupView { pods: self.pod_views(pods, min_ready), ..group },
            Listing::Crowd => GroupView { crowd: self.specks(pods, group.colour), ..group },
        }
    }

    fn loose_group_view(&self, pods: &[Id], listing: Listing) -> GroupView {
        let staying = || pods.iter().filter(|&&pod| self.store[pod].deletion.is_none());
        let current = staying().count() as u32;
        let ready = staying().filter(|&&pod| self.pods[pod].ready_since().is_some()).count() as u32;
        let counts = Counts { active: current, ready, available: ready, terminating: pods.len() as u32 - current };
        self.with_pods(GroupView::counting(counts), &mut pods.iter().copied(), 0, listing)
    }
}
