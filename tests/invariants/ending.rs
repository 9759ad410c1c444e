//! Once its faults are healed a cluster converges, and once its workload is deleted nothing is left.

use rollout_lab::api::kinds;
use rollout_lab::manifest::json::Json;
use rollout_lab::manifest::time::MINUTE;
use serde_json::Value;

use crate::ensure;
use crate::mirror::{Object, count, names};
use crate::play::Play;
use crate::rest::DEPENDENTS;

/// What makes a spec one that can never roll out, or asks for more than three nodes hold.
const HOPELESS: [&str; 14] = [
    "demo:crash",
    "demo:hang",
    "demo:unready",
    "demo:slow",
    "demo:not-found",
    "busybox",
    "nobody",
    "nodeSelector\"",
    "\"paused\":true",
    "\"suspend\":true",
    "OnDelete",
    "\"partition\":1",
    "1500m",
    "3Gi",
];

impl Play {
    pub fn end(&mut self) {
        self.wait(MINUTE / 2);
        self.heal_surroundings();
        if self.kind == kinds::CRON_JOB {
            self.heal_cron_job();
            self.check_schedule_is_kept();
        } else {
            self.heal_workload();
            self.check_converged();
        }
        self.settle();
        self.check_at_rest();
        if self.random.u32(..4) == 0 {
            self.check_nothing_is_left();
        }
    }

    fn heal_surroundings(&mut self) {
        for node in self.list(kinds::NODE) {
            let name = node.name();
            if self.script.contains(&format!("disconnect nodes/{name}")) {
                self.enter(&format!("lab node reconnect {name}"));
            }
            if node.at("spec.unschedulable").is_true()
                || node.at("spec.taints").items().iter().any(|own| own["key"] == "a")
            {
                self.enter(&format!("kubectl patch node {name} -p 'spec: {{unschedulable: null, taints: null}}'"));
            }
        }
        if self.script.contains("node remove") || self.kind == kinds::DEPLOYMENT {
            self.enter("lab node add 1 --cpu 16");
        }
        if self.get(kinds::RESOURCE_QUOTA, "team").is_some() {
            self.enter("kubectl delete quota team");
        }
        if self.script.contains("configMap") {
            self.enter("kubectl create configmap settings");
        }
    }

    /// It does only what a person would have to: a spec that can work is left to converge by itself.
    pub fn heal_spec(&mut self) {
        if self.get(self.kind, "web").is_some_and(|workload| workload.is_deleted()) {
            // A pod that it has released would hold one of its claims back.
            for pod in self.list(kinds::POD).iter().filter(|pod| pod.owners().is_empty()) {
                self.enter(&format!("kubectl delete pod {} --wait=false", pod.name()));
            }
            // A pod that is scaled away waits for the claim that it owns, and that for the pod, as on a real cluster.
            for claim in self.list(kinds::PERSISTENT_VOLUME_CLAIM).iter().filter(|claim| claim.is_deleted()) {
                for owner in claim.owners().iter().filter(|owner| owner["kind"] == "Pod") {
                    self.enter(&format!("kubectl patch pod {} -p 'metadata: {{finalizers: null}}'", owner["name"]));
                }
            }
            self.wait(2 * MINUTE);
            ensure!("orphans", self.get(self.kind, "web").is_none(), "the workload still waits for its dependents");
        }
        match self.get(self.kind, "web").map(|workload| workload["spec"].to_string()) {
            None => drop(self.enter("kubectl create -f web.json")),
            Some(spec) if is_hopeless(&spec) => drop(self.enter("kubectl replace -f web.json")),
            Some(_) => {}
        }
        self.settle();
    }

    fn heal_workload(&mut self) {
        self.heal_spec();
        let workload = self.get(self.kind, "web").unwrap();
        let generation = &workload.at("metadata.annotations")["deprecated.daemonset.template.generation"];
        let was_orphaned = self.script.contains("delete daemonsets/web --wait=false --cascade=orphan");
        for pod in self.list(kinds::POD).iter().filter(|pod| !pod.is_deleted()) {
            let name = pod.name();
            let was = |done: &str| self.script.contains(&format!("{done} pods/{name}"));
            // A StatefulSet waits for a broken pod even after its template is mended.
            // A surging DaemonSet keeps a large pod even if that leaves no room for the new one.
            let is_stuck = self.kind != kinds::DEPLOYMENT && is_hopeless(&pod["spec"].to_string());
            // A pod holds a deleted claim back, and a claim without its volume is lost for good.
            let lacks_storage = self.script.contains("delete persistentvolume");
            // A DaemonSet that is made anew takes an orphan for up to date if their generations happen to agree.
            let passes_for_new = was_orphaned
                && generation == pod.at("metadata.labels.pod-template-generation")
                && image(&pod["spec"]) != image(workload.at("spec.template.spec"));
            if pod.owners().is_empty() || is_stuck || lacks_storage || passes_for_new || was("set image") || was("exec")
            {
                self.enter(&format!("kubectl delete pod {name} --wait=false"));
            } else if was("fault") {
                self.enter(&format!("lab fault pod/{name} heal"));
            }
        }
        // Longer than the longest back-off, which is a controller's 1,000 s.
        self.wait(30 * MINUTE);
    }

    fn check_converged(&mut self) {
        let workload = self.get(self.kind, "web").unwrap();
        let (status, pods) = (&workload["status"], self.list(kinds::POD));
        let (wanted, fields) = match self.kind.kind {
            "DaemonSet" => (
                self.list(kinds::NODE).len() as i64,
                ["desiredNumberScheduled", "updatedNumberScheduled", "numberAvailable"],
            ),
            _ => (workload.at("spec.replicas").int(), ["replicas", "updatedReplicas", "availableReplicas"]),
        };
        let is_seen = status["observedGeneration"] == *workload.at("metadata.generation");
        let is_done = is_seen && fields.iter().all(|field| status[field].int() == wanted);
        ensure!("convergence", is_done, "{wanted} pods are wanted, and the status is {status}");
        let is_new = |pod: &Value| pod.is_ready() && image(&pod["spec"]) == image(workload.at("spec.template.spec"));
        let counts = [count(&pods, is_new), count(&pods, |pod| !pod.has_ended())];
        ensure!("convergence", counts == [wanted; 2], "{wanted} pods are wanted, and the new and all are {counts:?}");
        if self.kind == kinds::STATEFUL_SET {
            let start = workload.at("spec.ordinals.start").int();
            let ordinals: Vec<i64> = pods.iter().map(|pod| pod.ordinal()).collect();
            ensure!("ordinals", ordinals.iter().copied().eq(start..start + wanted), "there are pods for {ordinals:?}");
        }
    }

    fn check_nothing_is_left(&mut self) {
        let kinds = format!("{},replicasets,jobs,controllerrevisions,pods,pvc,services", self.kind.plural);
        self.enter(&format!("kubectl delete {kinds} -l '!component' --wait=false"));
        self.wait(2 * MINUTE);
        for kind in DEPENDENTS.into_iter().chain([kinds::PERSISTENT_VOLUME, kinds::ENDPOINTS]) {
            let left = names(self.session.cluster(), kind);
            ensure!("orphans", left.iter().all(|name| name == "kubernetes"), "{} {left:?} are left", kind.plural);
        }
    }
}

fn image(spec: &Value) -> &Value {
    &spec["containers"][0]["image"]
}

fn is_hopeless(spec: &str) -> bool {
    HOPELESS.iter().any(|sign| spec.contains(sign))
}
