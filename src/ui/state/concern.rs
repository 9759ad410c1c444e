//! What the explanation under the pointer is about, so that the stage and the editor can light it up.

use rollout_lab::cluster::reasons::{Actor, Decision};
use rollout_lab::cluster::scene::{GroupView, Scene, WorkloadView};
use rollout_lab::cluster::why::Chain;

#[derive(Clone, Default)]
pub struct Concern {
    namespace: String,
    /// One pod, or else all the pods of these groups.
    pod: Option<String>,
    groups: Vec<String>,
    /// What to look for in the editor, as `advice::locate` takes it.
    pub objects: Vec<String>,
    pub keys: Vec<String>,
}

impl Concern {
    pub fn of_decision(decision: &Decision, scene: &Scene) -> Concern {
        let (namespace, name) = (decision.subject.namespace(), decision.subject.name());
        let mut concern = Concern::about(namespace, decision.pod());
        concern.keys = decision.keys().iter().map(|key| key.to_string()).collect();
        let nearby = scene.workloads.iter().filter(|workload| workload.namespace == namespace);
        if matches!(decision.actor, Actor::Proxy) {
            concern.objects.extend(["service/", "ingress/", "httproute/"].map(|kind| [kind, name].concat()));
            let service = scene.services.iter().find(|service| service.namespace == namespace && service.name == name);
            for &place in service.iter().flat_map(|service| &service.workloads) {
                concern.include(&scene.workloads[place], None);
            }
        } else if let Some(pod) = decision.pod() {
            concern.objects.push(["pod/", pod].concat());
            // The pod may be gone, but its name still starts with its owner's.
            let owner = nearby.filter(|workload| pod.starts_with(&[&workload.name, "-"].concat()));
            owner.max_by_key(|owner| owner.name.len()).into_iter().for_each(|owner| concern.include(owner, None));
        } else {
            nearby.filter(|workload| workload.name == name).for_each(|own| concern.include(own, decision.revision()));
        }
        concern
    }

    pub fn of_chain(chain: &Chain, namespace: &str, scene: &Scene) -> Concern {
        let pod = chain.steps.iter().rev().find_map(|step| step.0.strip_prefix("pod/"));
        let mut concern = Concern::about(namespace, pod);
        for workload in scene.workloads.iter().filter(|workload| workload.namespace == namespace) {
            if chain.steps.iter().any(|step| step.0 == title(workload)) {
                concern.include(workload, None);
            }
        }
        match chain.remedy.as_ref().filter(|remedy| !remedy.field.is_empty()) {
            Some(remedy) => (concern.objects, concern.keys) = (vec![remedy.object.clone()], vec![remedy.field.clone()]),
            None => concern.keys = vec!["readinessProbe".into(), "image".into()],
        }
        concern
    }

    fn about(namespace: &str, pod: Option<&str>) -> Concern {
        Concern { namespace: namespace.into(), pod: pod.map(str::to_owned), ..Concern::default() }
    }

    fn include(&mut self, workload: &WorkloadView, revision: Option<u32>) {
        let groups = workload.groups.iter().filter(|group| revision.is_none_or(|revision| group.revision == revision));
        self.groups.extend(groups.map(|group| group.name.clone()));
        self.objects.push(title(workload));
    }

    pub fn lights_any(&self, scene: &Scene) -> bool {
        scene.workloads.iter().any(|WorkloadView { namespace, groups, .. }| {
            groups.iter().any(|group| group.pods.iter().any(|pod| self.lights(namespace, group, &pod.name)))
        })
    }

    pub fn lights(&self, namespace: &str, group: &GroupView, pod: &str) -> bool {
        self.namespace == namespace
            && self.pod.as_ref().map_or_else(|| self.groups.contains(&group.name), |own| own == pod)
    }
}

/// `kind/name`
fn title(workload: &WorkloadView) -> String {
    [&workload.kind.to_ascii_lowercase(), "/", &workload.name].concat()
}
