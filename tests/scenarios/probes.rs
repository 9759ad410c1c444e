//! Skipping the probes whose results cannot change must change nothing that can be seen.

use rollout_lab::cluster::Cluster;
use rollout_lab::session::Session;

use crate::Story;

const STORY: &str = r#"
pod() {
  echo "{apiVersion: v1, kind: Pod, metadata: {name: $1, labels: {app: web}},
    spec: {containers: [{name: app, image: '$2', $3}]}}" | kubectl apply -f -
}
ready='readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 1}'
live='livenessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 3, failureThreshold: 9}'
pod plain demo:v1 "$ready, $live"
pod slow demo:slow "$ready, $live"
pod unready demo:unready "$ready"
pod hang demo:hang "$ready, $live"
pod file demo:v1 'readinessProbe: {exec: {command: [cat, /tmp/go]}, periodSeconds: 2, successThreshold: 7}'
pod blink busybox "args: [sh, -c, 'while true; do touch /tmp/go; sleep 31; rm /tmp/go; sleep 47; done'],
  readinessProbe: {exec: {command: [test, -f, /tmp/go]}, periodSeconds: 2}"
kubectl create service clusterip web --tcp=80:8080
look() { sleep $1; kubectl get pods,events,endpointslices -o yaml; }
look 17; kubectl exec plain -- touch /tmp/unready; kubectl exec file -- touch /tmp/go
look 40; kubectl exec plain -- touch /tmp/unhealthy; lab fault pod/slow unready
look 700; lab fault pod/slow heal; kubectl exec file -- rm /tmp/go
look 9; kubectl delete pod unready
look 4000
"#;

fn session(seed: u64, runs_every_probe: bool) -> Session {
    let mut cluster = Cluster::new(seed);
    if runs_every_probe {
        cluster.run_every_probe();
    }
    Session::from_cluster(cluster)
}

#[test]
fn the_stage_shows_the_results_of_skipped_probes() {
    let pods = STORY.split_once("look()").unwrap().0;
    let mut sessions = [false, true].map(|runs_every_probe| session(1, runs_every_probe));
    let faults = ["lab fault pod/plain unready", "lab fault pod/plain heal"];
    let script = faults.iter().cycle().take(6).flat_map(|fault| ["sleep 0.7"; 9].into_iter().chain([*fault]));
    for command in [pods].into_iter().chain(script) {
        let [skipping, thorough] = sessions.each_mut().map(|session| (session.ok(command), session.cluster().scene()));
        assert!(skipping == thorough, "after {command} at {}", sessions[0].now());
    }
}

#[test]
fn skipping_changes_nothing_but_the_work() {
    for seed in 0..3 {
        let [skipping, thorough] = [false, true].map(|runs_every_probe| {
            let mut session = session(seed, runs_every_probe);
            (session.ok(STORY), session.cluster().scene(), session.position().step)
        });
        assert!(skipping.0.contains("count: 25") && skipping.1 == thorough.1);
        skipping.0.lines().zip(thorough.0.lines()).for_each(|(one, other)| assert_eq!(one, other));
        assert_eq!(skipping.0.len(), thorough.0.len());
        assert!(skipping.2 + 10_000 < thorough.2, "{} steps against {}", skipping.2, thorough.2);
    }
}
