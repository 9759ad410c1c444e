//! Times whole sessions through the command language, at one size and at ten times that size.

use std::time::{Duration, Instant};

use rollout_lab::session::Session;

const RUNS: usize = 15;

struct Case {
    name: &'static str,
    size: u32,
    /// Gives the untimed set-up and the timed script.
    scripts: fn(u32) -> (String, String),
}

const CASES: [Case; 9] = [
    Case { name: "rolling update", size: 300, scripts: |pods| (running(pods, "25%", "25%"), UPDATE.into()) },
    Case {
        name: "rolling update, one pod at a time",
        size: 300,
        scripts: |pods| (running(pods, "1", "0"), UPDATE.into()),
    },
    Case { name: "create", size: 300, scripts: |pods| (String::new(), running(pods, "25%", "25%")) },
    Case { name: "idle hour", size: 300, scripts: |pods| (running(pods, "25%", "25%"), "sleep 3600".into()) },
    Case { name: "get pods", size: 300, scripts: |pods| (running(pods, "25%", "25%"), "kubectl get pods".into()) },
    Case { name: "Deployments, a Service each", size: 100, scripts: many_deployments },
    Case { name: "StatefulSet, create and update", size: 100, scripts: stateful_set },
    Case { name: "DaemonSet, create and update", size: 100, scripts: daemon_set },
    Case { name: "Job, a tenth at a time", size: 300, scripts: job },
];

/// The sleep lets the last old pods go and the last probes settle.
const UPDATE: &str =
    "kubectl set image deployment/web web=demo:v2 && kubectl rollout status deployment/web --timeout=10h && sleep 60";

fn manifest(name: &str, replicas: u32, surge: &str, unavailable: &str) -> String {
    format!(
        "---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: {name}}}
spec:
  replicas: {replicas}
  strategy: {{rollingUpdate: {{maxSurge: {surge}, maxUnavailable: {unavailable}}}}}
  selector: {{matchLabels: {{app: {name}}}}}
  template:
    metadata: {{labels: {{app: {name}}}}}
    spec:
      containers:
        - name: web
          image: demo:v1
          readinessProbe: {{httpGet: {{path: /ready, port: 8080}}, periodSeconds: 2}}
          livenessProbe: {{httpGet: {{path: /healthz, port: 8080}}}}
---
apiVersion: v1
kind: Service
metadata: {{name: {name}}}
spec: {{selector: {{app: {name}}}, ports: [{{port: 80, targetPort: 8080}}]}}
"
    )
}

fn running(pods: u32, surge: &str, unavailable: &str) -> String {
    let (nodes, manifest) = (pods / 60, manifest("web", pods, surge, unavailable));
    format!(
        "lab node add {nodes}\nkubectl apply -f - <<EOF\n{manifest}EOF\nkubectl rollout status deployment/web && sleep 60"
    )
}

fn many_deployments(count: u32) -> (String, String) {
    let manifests: String = (0..count).map(|number| manifest(&format!("web-{number}"), 3, "25%", "25%")).collect();
    let wait = "kubectl wait --for=condition=Available deployments --all && sleep 60";
    (format!("lab node add {}", count / 20), format!("kubectl apply -f - <<EOF\n{manifests}EOF\n{wait}"))
}

/// Creates a workload of another kind, with further fields in its spec, and updates it.
fn rolled(kind: &str, fields: &str) -> String {
    let wait = format!("kubectl rollout status {kind}/web --timeout=10h >/dev/null");
    let manifest = manifest("web", 1, "1", "0").replace("Deployment", kind);
    let manifest =
        manifest.replace("replicas: 1\n  strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}", fields);
    format!("kubectl apply -f - <<EOF\n{manifest}EOF\n{wait} && kubectl set image {kind}/web web=demo:v2 && {wait}")
}

fn stateful_set(pods: u32) -> (String, String) {
    let claim = "{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
    let fields = format!("replicas: {pods}\n  volumeClaimTemplates: [{claim}]");
    (format!("lab node add {}", pods / 60), rolled("StatefulSet", &fields))
}

fn daemon_set(nodes: u32) -> (String, String) {
    (format!("lab node add {}", nodes - 3), rolled("DaemonSet", ""))
}

fn job(completions: u32) -> (String, String) {
    let sizes = format!("s/^spec:/spec:\\n  completions: {completions}\\n  parallelism: {}/", completions / 10);
    let manifest = format!("kubectl create job work --image=busybox --dry-run=client -o yaml | sed '{sizes}'");
    (
        String::new(),
        format!("{manifest} | kubectl apply -f - && kubectl wait --for=condition=Complete job/work --timeout=1h"),
    )
}

fn run(session: &mut Session, script: &str) {
    let outcome = session.run(script);
    assert_eq!(outcome.status, 0, "{}", outcome.output);
}

fn time((set_up, timed): &(String, String), seed: usize) -> Duration {
    let mut session = Session::new(seed as u64);
    run(&mut session, set_up);
    let start = Instant::now();
    run(&mut session, timed);
    start.elapsed()
}

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    println!("{:<36}{:>6}{:>10}{:>8}{:>10}{:>8}", "Median of 15 runs", "size", "ms", "size", "ms", "ratio");
    for case in CASES.iter().filter(|case| case.name.contains(&filter)) {
        let [small, large] = [case.size, case.size * 10].map(|size| {
            let scripts = (case.scripts)(size);
            let mut times: Vec<Duration> = (0..RUNS).map(|seed| time(&scripts, seed)).collect();
            times.sort();
            times[RUNS / 2].as_secs_f64() * 1000.0
        });
        println!(
            "{:<36}{:>6}{small:>10.2}{:>8}{large:>10.2}{:>8.1}",
            case.name,
            case.size,
            case.size * 10,
            large / small
        );
    }
}
