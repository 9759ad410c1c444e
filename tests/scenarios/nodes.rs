//! Nodes beyond what the reference cluster shows: other sizes, many of them, memory, and long outages. Expected values
//! follow "Nodes", "Node-pressure Eviction" and "Taints and Tolerations" in the Kubernetes documentation.

use rollout_lab::session::Session;

use crate::{Story, apply, assert_has, running, web};

const APART: &str = r#"{"affinity":{"podAntiAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":[
    {"topologyKey":"kubernetes.io/hostname","labelSelector":{"matchLabels":{"app":"web"}}}]}}}"#;

fn patch_pods(fields: &str) -> String {
    format!(r#"kubectl patch deployment web -p '{{"spec":{{"template":{{"spec":{fields}}}}}}}'"#)
}

/// How many nodes have each number of pods, as lines of `NODES PODS`.
fn pods_per_node(session: &mut Session) -> String {
    let nodes = "kubectl get pods -o custom-columns=NODE:.spec.nodeName --no-headers | grep node- | sort | uniq -c";
    session.ok(&format!("{nodes} | awk '{{print $1}}' | sort | uniq -c | awk '{{print $1, $2}}'"))
}

fn profile(image: &str, memory: &str) -> String {
    let spec = format!("{{image: {image}, memory: {memory}}}");
    apply(&format!("{{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {{name: {image}}}, spec: {spec}}}"))
}

fn pod_on_first_node(name: &str, image: &str, resources: &str) -> String {
    let spec = format!("{{nodeName: node-1, containers: [{{name: app, image: {image}, resources: {{{resources}}}}}]}}");
    apply(&format!("{{apiVersion: v1, kind: Pod, metadata: {{name: {name}}}, spec: {spec}}}"))
}

#[test]
fn a_larger_node_takes_the_pod_that_fits_nowhere_else() {
    let mut session = Session::new(1);
    session.ok(&format!("{}sleep 2", web(1, "demo:v1", "", "resources: {requests: {cpu: 3, memory: 6Gi}}")));
    assert_has(&session.ok("lab why deployment/web"), &["3 Insufficient cpu", "no more than one node has"]);
    assert_eq!(session.ok("lab node add 1 --cpu 4 --memory 8Gi"), "node/node-4 added\n");
    session.ok("kubectl rollout status deployment/web --timeout=5s");
    assert_has(&session.ok("kubectl describe node node-4"), &["3 (75%)", "6Gi (75%)"]);
    session.ok("lab node remove node-4; sleep 2");
    assert_has(&session.ok("kubectl get pods"), &["Pending"]);
    assert_has(&session.fails("lab node add 1 --memory lots"), &["--memory must be a quantity from 128Mi"]);
    assert_has(&session.fails("lab node disconnect node-9"), &["not found"]);
    session.ok("kubectl delete nodes --all; sleep 1");
    assert_has(&session.ok("lab why deployment/web"), &["no nodes available", "lab node add 1"]);
}

#[test]
fn a_limit_that_is_not_set_reads_as_the_size_of_the_node() {
    let variable =
        |name: &str| format!("{{name: {name}, valueFrom: {{resourceFieldRef: {{resource: limits.{name}}}}}}}");
    let manifest = web(1, "demo:v1", "", &format!("env: [{}, {}]", variable("cpu"), variable("memory")));
    let mut session =
        running(1, &format!("kubectl delete nodes --all; lab node add 1 --cpu 6 --memory 1Gi\n{manifest}"));
    assert_eq!(session.ok("kubectl exec $POD -- sh -c 'echo $cpu $memory'"), "6 1073741824\n");
}

#[test]
fn quality_of_service_compares_amounts_and_not_their_spelling() {
    let mut session = Session::new(1);
    session.ok(&pod_on_first_node(
        "app",
        "demo",
        "requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 1, memory: 1073741824}",
    ));
    assert_eq!(session.ok("kubectl get pod app -o jsonpath='{.status.qosClass}'"), "Guaranteed");
}

#[test]
fn pods_leave_a_silent_node_after_five_minutes() {
    let mut session = running(1, &web(3, "demo:v1", "", ""));
    session.ok("POD=$(kubectl get pods --field-selector spec.nodeName=node-2 -o name)");
    session.ok("lab node disconnect node-2; lab traffic service/web --rate 10; sleep 30");
    assert_has(&session.ok("lab why deployment/web"), &["still counts as Ready", "will mark it NotReady"]);
    let failed = |session: &Session| session.cluster().failed_requests("default", "web").len();
    session.ok("sleep 35");
    let before = failed(&session);
    assert_has(&session.ok("sleep 265; lab why deployment/web"), &["toleration ends in", "lab node reconnect node-2"]);
    assert!(before > 20 && failed(&session) == before, "requests fail until the node is NotReady, and no longer");
    assert_has(&session.ok("sleep 35; lab why $POD; kubectl get deployment web"), &["stays Terminating", "3/3"]);
    session.ok("lab node reconnect node-2; kubectl wait --for=delete $POD --timeout=10s");
}

#[test]
fn nothing_is_evicted_while_every_node_is_silent() {
    let mut session = running(1, &web(3, "demo:v1", "", ""));
    session.ok("for n in 1 2 3; do lab node disconnect node-$n; done; sleep 600");
    assert_eq!(session.ok("kubectl get pods | grep -c Running"), "3\n");
    session.ok("lab node reconnect node-1; sleep 330");
    assert_eq!(session.ok("kubectl get pods | grep -c Terminating"), "2\n");
}

#[test]
fn a_container_over_its_limit_is_killed_and_restarted() {
    let mut session = Session::new(1);
    session.ok(&format!(
        "{}{}sleep 20",
        profile("big", "300Mi"),
        pod_on_first_node("app", "big", "limits: {memory: 256Mi}")
    ));
    assert_has(&session.ok("kubectl describe pod app"), &["OOMKilled", "137"]);
    assert_has(&session.ok("lab why pod/app"), &["resources.limits.memory"]);
}

#[test]
fn memory_pressure_evicts_the_pod_furthest_over_its_request() {
    let mut session = Session::new(1);
    session.ok(&(profile("big", "2Gi") + &profile("small", "1200Mi")));
    session.ok(&pod_on_first_node("honest", "big", "requests: {memory: 2Gi}"));
    session.ok(&pod_on_first_node("modest", "small", "requests: {memory: 1Gi}"));
    session.ok(&format!("{}sleep 15", pod_on_first_node("greedy", "small", "")));
    let statuses =
        "kubectl get pods -o jsonpath='{range .items[*]}{.metadata.name} {.status.phase} {.status.reason};{end}'";
    assert_eq!(session.ok(statuses), "greedy Failed Evicted;honest Running ;modest Running ;");
    assert_has(&session.ok("lab why pod/greedy"), &["low on resource: memory", "request is 0", "requests.memory"]);
    let taints = "kubectl get node node-1 -o jsonpath='{.spec.taints[*].key}'";
    assert_eq!(session.ok(&format!("sleep 280; {taints}")), "node.kubernetes.io/memory-pressure");
    assert_eq!(session.ok(&format!("sleep 20; {taints}")), "");
}

#[test]
fn a_pull_secret_opens_only_its_own_registry() {
    let mut session = running(1, &web(1, "demo:v1", "", ""));
    let secret = "kubectl create secret docker-registry login --docker-username=me --docker-password=x";
    session.ok(&format!("{secret}; {}", patch_pods(r#"{"imagePullSecrets":[{"name":"login"}]}"#)));
    session
        .ok("kubectl set image deployment/web web=private/web:2; kubectl rollout status deployment/web --timeout=10s");
    session.ok("kubectl set image deployment/web web=ghcr.io/private/web:2");
    session.fails("kubectl rollout status deployment/web --timeout=10s");
    session.ok(&format!("kubectl delete secret login; {secret} --docker-server=https://ghcr.io"));
    session.ok("kubectl rollout status deployment/web --timeout=60s");
}

#[test]
fn why_names_the_way_out_of_each_deadlock() {
    let mut session = running(1, &web(3, "demo:v1", "", ""));
    session.ok(&format!("{}; sleep 5", patch_pods(APART)));
    assert_has(&session.ok("lab why deployment/web"), &["anti-affinity", "an old pod on every node", "maxUnavailable"]);
    session.ok("kubectl rollout undo deployment/web; kubectl taint nodes --all team=red:NoSchedule");
    let answer = session.ok("kubectl rollout restart deployment/web; sleep 5; lab why deployment/web");
    assert_has(&answer, &["has the taint team=red:NoSchedule", "spec.template.spec.tolerations"]);
    session.ok("kubectl taint nodes --all team-; kubectl rollout status deployment/web");
    session.ok("kubectl create pdb web --selector=app=web --min-available=3");
    session.fails("kubectl drain node-1 --timeout=1s");
    assert_has(&session.ok("lab why node/node-1"), &["cannot evict", "has 3 healthy and needs 3", "spec.minAvailable"]);
}

#[test]
fn anti_affinity_fills_a_large_cluster_exactly_through_a_rollout() {
    let mut session = running(1, &web(1, "demo:v1", "strategy: {rollingUpdate: {maxUnavailable: 5}}", ""));
    session
        .ok(&format!("lab node add 97; {}; kubectl scale deployment web --replicas=103; sleep 10", patch_pods(APART)));
    assert_eq!(pods_per_node(&mut session), "100 1\n");
    session.ok("kubectl set image deployment/web web=demo:v2; sleep 300");
    assert_eq!(pods_per_node(&mut session), "100 1\n");
    assert_eq!(
        session.ok("kubectl get pods -o jsonpath='{.items[*].spec.containers[0].image}' | grep -o v2 | wc -l"),
        "103\n"
    );
}

#[test]
fn spread_stays_even_in_a_large_cluster_as_nodes_drain() {
    let mut session = running(1, &web(1, "demo:v1", "", ""));
    let spread = r#"{"topologySpreadConstraints":[{"maxSkew":1,"topologyKey":"kubernetes.io/hostname",
        "whenUnsatisfiable":"DoNotSchedule","nodeTaintsPolicy":"Honor","labelSelector":{"matchLabels":{"app":"web"}}}]}"#;
    session.ok(&format!(
        "lab node add 47; {}; sleep 5; kubectl scale deployment web --replicas=200; sleep 10",
        patch_pods(spread)
    ));
    assert_eq!(pods_per_node(&mut session), "50 4\n");
    session.ok("kubectl create pdb web --selector=app=web --max-unavailable=2");
    session.ok("kubectl drain $(seq 1 10 | sed 's/^/node-/'); sleep 5");
    assert_eq!(pods_per_node(&mut session), "40 5\n");
}
