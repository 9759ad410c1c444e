//! The work that is timed, natively and in the browser.

/// The untimed set-up, and the timed script.
pub type Scripts = (String, String);

pub struct Case {
    pub name: &'static str,
    /// The smaller of the two sizes that `cargo bench` runs.
    pub size: u32,
    pub scripts: fn(u32) -> Scripts,
}

pub const CASES: [Case; 16] = [
    Case { name: "rolling update", size: 300, scripts: |pods| (running(pods), UPDATE.into()) },
    Case { name: "packed nodes", size: 1000, scripts: |pods| packed_update(pods, "25%", "25%") },
    Case { name: "one pod at a time", size: 1000, scripts: |pods| packed_update(pods, "1", "0") },
    Case { name: "create", size: 300, scripts: |pods| (String::new(), running(pods)) },
    Case { name: "create and roll", size: 300, scripts: create_and_roll },
    Case { name: "idle hour", size: 300, scripts: |pods| (running(pods), "sleep 3600".into()) },
    Case { name: "Deployments, a Service each", size: 100, scripts: many_deployments },
    Case { name: "StatefulSet", size: 100, scripts: stateful_set },
    Case { name: "DaemonSet", size: 100, scripts: daemon_set },
    Case { name: "Job", size: 300, scripts: job },
    Case { name: "get", size: 300, scripts: |pods| (running(pods), "kubectl get pods -o wide".into()) },
    Case { name: "describe", size: 300, scripts: |pods| (running(pods), "kubectl describe pods".into()) },
    Case { name: "jsonpath", size: 300, scripts: |pods| (running(pods), JSON_PATH.into()) },
    Case { name: "drain", size: 300, scripts: |pods| (running(pods), DRAIN.into()) },
    Case { name: "anti-affinity", size: 100, scripts: anti_affinity },
    Case { name: "hours of trouble", size: 1, scripts: hours_of_trouble },
];

/// The sleep lets the last old pods go and the last probes settle.
const UPDATE: &str =
    "kubectl set image deployment/web web=demo:v2 && kubectl rollout status deployment/web --timeout=10h && sleep 60";
const JSON_PATH: &str =
    r#"kubectl get pods -o jsonpath='{range .items[*]}{.metadata.name} {.status.podIP}{"\n"}{end}'"#;
const DRAIN: &str = "kubectl drain node-2 && kubectl rollout status deployment/web && kubectl uncordon node-2";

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
          readinessProbe: {{httpGet: {{path: /ready, port: 8080}}, periodSeconds: 5}}
          livenessProbe: {{httpGet: {{path: /healthz, port: 8080}}}}
---
apiVersion: v1
kind: Service
metadata: {{name: {name}}}
spec: {{selector: {{app: {name}}}, ports: [{{port: 80, targetPort: 8080}}]}}
"
    )
}

fn applied(manifest: &str) -> String {
    format!("kubectl apply -f - <<EOF\n{manifest}EOF\nkubectl rollout status deployment/web && sleep 60")
}

fn running(pods: u32) -> String {
    format!("lab node add {}\n{}", pods / 60, applied(&manifest("web", pods, "25%", "25%")))
}

/// With 120 nodes for 10,000 pods, which leaves just room for the surge.
fn packed_update(pods: u32, surge: &str, unavailable: &str) -> Scripts {
    let create = applied(&manifest("web", pods, surge, unavailable));
    (format!("lab node add {}\n{create}", pods * 12 / 1000 - 3), UPDATE.into())
}

/// With 5,000 nodes for 150,000 pods, the most that Kubernetes supports.
fn create_and_roll(pods: u32) -> Scripts {
    let create = applied(&manifest("web", pods, "25%", "25%"));
    (String::new(), format!("lab node add {}\n{create} && {UPDATE}", pods / 30 - 3))
}

/// No two pods share a node, so the update has three nodes to spare.
fn anti_affinity(pods: u32) -> Scripts {
    let term = "{labelSelector: {matchLabels: {app: web}}, topologyKey: kubernetes.io/hostname}";
    let rule = format!("affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{term}]}}}}");
    let manifest = manifest("web", pods, "25%", "25%").replace("containers:", &format!("{rule}\n      containers:"));
    (format!("lab node add {pods}"), format!("{} && {UPDATE}", applied(&manifest)))
}

/// 100 pods serve traffic, and 10 more crash again and again.
fn hours_of_trouble(hours: u32) -> Scripts {
    let trouble =
        "kubectl create deployment broken --image=demo:crash --replicas=10; lab traffic service/web --rate 20";
    (format!("{}\n{trouble}", running(100)), format!("sleep {}", hours * 3600))
}

fn many_deployments(count: u32) -> Scripts {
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

fn stateful_set(pods: u32) -> Scripts {
    let claim = "{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
    let fields = format!("replicas: {pods}\n  volumeClaimTemplates: [{claim}]");
    (format!("lab node add {}", pods / 60), rolled("StatefulSet", &fields))
}

fn daemon_set(nodes: u32) -> Scripts {
    (format!("lab node add {}", nodes - 3), rolled("DaemonSet", ""))
}

fn job(completions: u32) -> Scripts {
    let sizes = format!("s/^spec:/spec:\\n  completions: {completions}\\n  parallelism: {}/", completions / 10);
    let manifest = format!("kubectl create job work --image=busybox --dry-run=client -o yaml | sed '{sizes}'");
    (
        String::new(),
        format!("{manifest} | kubectl apply -f - && kubectl wait --for=condition=Complete job/work --timeout=1h"),
    )
}
