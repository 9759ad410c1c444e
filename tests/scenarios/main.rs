//! What transcripts cannot show: `lab` commands, image profiles and limits. Each test is a short story.

mod applications;
mod autoscaling;
mod faults;
mod nodes;
mod probes;
mod profiles;
mod releases;
mod storage;
mod traffic;
mod why;
mod workloads;

use rollout_lab::session::Session;
use serde_json::Value;

const PROBE: &str = "readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 2}";

/// A Deployment and a Service named web. `spec` and `container` are further fields, in flow style.
fn web(replicas: u32, image: &str, spec: &str, container: &str) -> String {
    format!(
        "kubectl apply -f - <<'EOF'
apiVersion: apps/v1
kind: Deployment
metadata: {{name: web}}
spec: {{replicas: {replicas}, selector: {{matchLabels: {{app: web}}}}, template: {{
  metadata: {{labels: {{app: web}}}}, spec: {{containers: [{{name: web, image: '{image}', {container}}}]}}}}, {spec}}}
---
{{apiVersion: v1, kind: Service, metadata: {{name: web}}, spec: {{selector: {{app: web}}, ports: [{{port: 80, targetPort: 8080}}]}}}}
EOF
"
    )
}

/// Applies one document in flow style.
fn apply(document: &str) -> String {
    format!("printf -- '---\\n%s' '{document}' | kubectl apply -f -\n")
}

trait Story {
    /// The output of a script that must succeed.
    fn ok(&mut self, script: &str) -> String;
    /// The output of a script that must fail.
    fn fails(&mut self, script: &str) -> String;
    fn report(&mut self) -> Value;
}

impl Story for Session {
    #[track_caller]
    fn ok(&mut self, script: &str) -> String {
        let outcome = self.run(script);
        assert_eq!(outcome.status, 0, "{script}\n{}", outcome.output);
        outcome.output
    }

    #[track_caller]
    fn fails(&mut self, script: &str) -> String {
        let outcome = self.run(script);
        assert_ne!(outcome.status, 0, "{script}\n{}", outcome.output);
        outcome.output
    }

    fn report(&mut self) -> Value {
        serde_json::from_str(&self.ok("lab report -o json")).unwrap()
    }
}

/// A session in which web has rolled out, with one of its pods in `$POD`.
fn running(seed: u64, manifest: &str) -> Session {
    let mut session = Session::new(seed);
    session.ok(&format!("{manifest}kubectl rollout status deployment/web && sleep 3"));
    session.ok("POD=$(kubectl get pods -o jsonpath='{.items[0].metadata.name}')");
    session
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
