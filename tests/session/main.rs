//! Sessions as the page drives them: jobs, time, the log and rewinding.

mod compare;
mod determinism;
mod editing;
mod jobs;
mod journeys;
mod long_commands;
mod rewind;
mod saved;
mod secrets;
mod slicing;

use rollout_lab::session::Session;

const SEED: u64 = 7;

const WEB: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: web
        image: demo:v1
        readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 2}
";

/// A session with a Deployment behind a Service, and a client that keeps asking it.
fn serving() -> Session {
    let mut session = Session::new(SEED);
    session.write_file("web.yaml", WEB);
    let outcome = session.run(
        "set -e; kubectl apply -f web.yaml; kubectl expose deployment web --port=80 --target-port=8080
        kubectl run client --image=busybox -- sh -c 'while true; do wget -qO- -T 1 http://web; sleep 0.5; done'
        kubectl rollout status deployment/web; kubectl wait --for=condition=Ready pod/client; set +e",
    );
    assert_eq!(outcome.status, 0, "{}", outcome.output);
    session
}

/// All that can be seen of the cluster and the files.
fn snapshot(session: &mut Session) -> String {
    let script = "kubectl get all,endpointslices,events -o yaml; kubectl logs client; ls; cat *";
    format!("{:?}\n{}", session.position(), session.query(script).output)
}
