//! Random sessions: one workload, a few changes to it, and a look at the cluster each time it has settled.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::format::Step;
use crate::mutants::mutate;
use crate::workload::{BAD_IMAGES, GOOD_IMAGES, Kind, apply, pick, step};

const CHANGES: usize = 6;

/// Leaves out what never settles or is chance: a pod's node, and whether a pull is failing or backing off.
const PODS: &str = "kubectl get pods -o custom-columns='NAME:.metadata.name,IMAGE:.spec.containers[0].image,\
    PHASE:.status.phase,READY:.status.containerStatuses[0].ready,OWNER:.metadata.ownerReferences[0].kind,\
    APP:.metadata.labels.app,TIER:.metadata.labels.tier,MODE:.spec.containers[0].env[0].value'";

struct Author {
    rng: Rng,
    kind: Kind,
    /// As `kind/name`.
    target: String,
    /// The user's file, which imperative commands leave behind.
    manifest: Value,
    steps: Vec<Step>,
}

pub fn generate(seed: u64) -> Vec<Step> {
    let mut rng = Rng::with_seed(seed);
    let kind = pick(&mut rng, &[Kind::Deployment, Kind::Deployment, Kind::StatefulSet, Kind::DaemonSet]);
    let manifest = kind.manifest(&mut rng);
    let helpers = step(format!("cat >settle.sh <<'END'\n{}END", include_str!("settle.sh")));
    let steps = vec![helpers, step("source ./settle.sh; kubectl create service clusterip web --tcp=80:8080")];
    let mut author = Author { rng, kind, target: format!("{}/web", kind.name().to_lowercase()), manifest, steps };
    author.steps.extend([apply("", &author.manifest), step("settle")]);
    for _ in 0..CHANGES {
        author.change();
        author.look();
    }
    author.steps
}

impl Author {
    fn run(&mut self, command: &str) {
        self.steps.push(step(command.replace("TARGET", &self.target)));
    }

    fn run_one_of(&mut self, commands: &[&str]) {
        let command = pick(&mut self.rng, commands);
        self.run(command);
    }

    fn image(&mut self) -> &'static str {
        let images: &[&str] = if self.rng.bool() { &GOOD_IMAGES } else { &BAD_IMAGES };
        pick(&mut self.rng, images)
    }

    fn change(&mut self) {
        let (image, number) = (self.image(), self.rng.u8(..5));
        match self.rng.u8(..26) {
            0..6 => self.run(&format!("kubectl set image TARGET app={image}")),
            6..9 if self.kind != Kind::DaemonSet || number == 0 => {
                self.run(&format!("kubectl scale TARGET --replicas={number}"));
            }
            6..12 => self.patch(),
            12..14 => self.apply_edited(image),
            14 => self.apply_mistaken(),
            15..17 if self.kind == Kind::Deployment || number == 0 => self.pause(image),
            15..19 => self.run_one_of(&[
                "kubectl rollout undo TARGET",
                "kubectl rollout undo TARGET",
                &format!("kubectl rollout undo TARGET --to-revision={number}"),
            ]),
            19..21 => self.run_one_of(&[
                "kubectl rollout restart TARGET",
                &format!("kubectl set env TARGET MODE=m{number}"),
                &format!("kubectl annotate TARGET kubernetes.io/change-cause=change-{number} --overwrite"),
            ]),
            21..24 => self.delete(),
            _ => self.run_one_of(&[
                "kubectl label pod $(some_pod head) app=stray --overwrite",
                "kubectl label pod $(some_pod tail) app-",
                "kubectl label pod $(some_pod head) tier=debug",
                "kubectl label TARGET app=other --overwrite",
            ]),
        }
    }

    fn patch(&mut self) {
        let (field, strategy) = self.kind.strategy(&mut self.rng);
        let pod = |spec: Value| json!({"template": {"spec": spec}});
        let specs = [
            json!({field: strategy}),
            json!({field: strategy}),
            json!({field: strategy}),
            json!({"revisionHistoryLimit": self.rng.u8(..2)}),
            json!({"template": {"metadata": {"labels": {"tier": "front"}}}}),
            json!({"template": {"metadata": {"labels": {"app": "other"}}}}),
            json!({"selector": {"matchLabels": {"tier": "front"}}}),
            pod(json!({"nodeSelector": {"disk": "none"}})),
            pod(json!({"nodeSelector": {"kubernetes.io/hostname": "node-2"}})),
        ];
        let patch = json!({"spec": pick(&mut self.rng, &specs)});
        let kind = pick(&mut self.rng, &["strategic", "merge"]);
        self.run(&format!("kubectl patch TARGET --type={kind} -p '{patch}'"));
    }

    fn apply_edited(&mut self, image: &str) {
        let spec = &mut self.manifest["spec"];
        if self.rng.u8(..3) > 0 {
            spec["template"]["spec"]["containers"][0]["image"] = json!(image);
        }
        if self.kind != Kind::DaemonSet && self.rng.bool() {
            spec["replicas"] = json!(self.rng.u8(1..5));
        }
        if self.rng.u8(..4) == 0 {
            let (field, strategy) = self.kind.strategy(&mut self.rng);
            spec[field] = strategy;
        }
        self.steps.push(apply("", &self.manifest));
    }

    /// A mutant may be valid and ask for a thousand pods, so it is a dry run. The mistakes after it are always refused.
    fn apply_mistaken(&mut self) {
        let (mut mutant, mut invalid) = (self.manifest.clone(), self.manifest.clone());
        mutate(&mut self.rng, &mut mutant);
        let (field, value) =
            pick(&mut self.rng, &[("restartPolicy", "Never"), ("container", "app"), ("hostname", "A_")]);
        invalid["spec"]["template"]["spec"][field] = json!(value);
        self.steps.extend([apply("--dry-run=server", &mutant), apply("", &invalid)]);
    }

    fn pause(&mut self, image: &str) {
        self.run("kubectl rollout pause TARGET");
        self.run_one_of(&[&format!("kubectl set image TARGET app={image}"), "kubectl scale TARGET --replicas=4"]);
        if self.rng.u8(..3) > 0 {
            self.look();
            self.run("kubectl rollout resume TARGET");
        }
    }

    fn delete(&mut self) {
        if self.rng.u8(..3) > 0 {
            let end = pick(&mut self.rng, &["head", "tail"]);
            return self.run(&format!("kubectl delete pod $(some_pod {end})"));
        }
        let cascade = pick(&mut self.rng, &["background", "foreground", "orphan", "orphan"]);
        self.run(&format!("kubectl delete TARGET --cascade={cascade}"));
        self.look();
        self.steps.push(apply("", &self.manifest));
    }

    fn look(&mut self) {
        self.run("settle");
        self.run("kubectl get deploy,rs,sts,ds,pvc -o wide");
        self.run(PODS);
        let status = match self.kind {
            Kind::Deployment => {
                "{.metadata.annotations.deployment\\.kubernetes\\.io/revision} {.status.unavailableReplicas} \
                {.status.conditions[?(@.type==\"Available\")].reason} {.status.conditions[?(@.type==\"Progressing\")].reason}"
            }
            Kind::StatefulSet | Kind::DaemonSet => "{.status}",
        };
        let status = format!("kubectl get TARGET -o jsonpath='{{.metadata.generation}} {status}{{\"\\n\"}}'");
        self.run_one_of(&[
            &status,
            &status,
            "kubectl rollout history TARGET",
            "kubectl rollout history TARGET",
            // The comparison would drop a line that starts with "Waiting for".
            "kubectl rollout status TARGET --watch=false 2>&1 | sed 's/^Waiting/waiting/'",
            "kubectl get endpointslices -l kubernetes.io/service-name=web \
            -o jsonpath='{range .items[*].endpoints[*]}{.conditions.ready}{\"\\n\"}{end}' | sort",
        ]);
    }
}
