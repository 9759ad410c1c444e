//! `lab fault`, `lab node add`, and the limits on what a cluster holds.

use rollout_lab::session::Session;

use crate::{PROBE, Story, assert_has, running, web};

const LIVENESS: &str = "livenessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 5}";
const STATE: &str = "kubectl get pod $POD -o jsonpath='{..ready} {..restartCount} {..waiting.reason}'";

fn probed() -> Session {
    running(1, &web(2, "demo:v1", "", &format!("{PROBE}, {LIVENESS}")))
}

#[test]
fn an_unready_pod_leaves_after_three_probes_and_is_not_restarted() {
    let mut session = probed();
    assert_has(&session.ok(&format!("lab fault pod/$POD unready; sleep 3.5; {STATE}")), &["true 0"]);
    assert_eq!(session.ok(&format!("sleep 60; {STATE}")), "false 0 ");
    let unready = session.ok("kubectl get endpoints web -o jsonpath='{..notReadyAddresses..name}' 2>/dev/null");
    assert_eq!(unready, session.ok("printf $POD"));
    assert_has(&session.ok(&format!("lab fault pod/$POD heal; sleep 2; {STATE}")), &["true 0"]);
}

#[test]
fn a_restart_ends_a_hang() {
    let mut session = probed();
    assert_has(&session.ok(&format!("lab fault pod/$POD hang; sleep 9; {STATE}")), &["false 0"]);
    assert_eq!(session.ok(&format!("sleep 120; {STATE}")), "true 1 ");
}

#[test]
fn a_crashing_pod_backs_off_until_healed() {
    let mut session = probed();
    assert_has(&session.ok(&format!("lab fault pod/$POD crash; sleep 290; {STATE}")), &["false 5 CrashLoopBackOff"]);
    assert_has(&session.ok(&format!("lab fault pod/$POD heal; sleep 200; {STATE}")), &["true 6"]);
}

#[test]
fn a_fault_that_no_probe_can_see_says_so() {
    let mut session = running(1, &web(1, "demo:v1", "", ""));
    assert_has(&session.ok(&format!("lab fault pod $POD unready; sleep 60; {STATE}")), &["will not notice", "true 0"]);
    assert_has(&session.fails("lab fault pod/$POD explode"), &["no fault \"explode\""]);
    assert_has(&session.fails("lab fault deployment/web crash"), &["takes a Pod"]);
}

#[test]
fn pods_past_110_a_node_wait_for_another_node() {
    let mut session = Session::new(1);
    let pending = "sleep 5; kubectl get pods --field-selector status.phase=Pending -o name | wc -l";
    session.ok(&web(340, "demo:v1", "", ""));
    assert_eq!(session.ok(pending), "10\n");
    assert_has(&session.ok("lab why deployment/web"), &["0/3 nodes are available: 3 Too many pods", "lab node add"]);
    assert_eq!(session.ok(&format!("lab node add 1; {pending}")), "node/node-4 added\n0\n");
}

#[test]
fn what_is_past_a_limit_is_refused_and_changes_nothing() {
    let mut session = probed();
    assert_has(&session.fails("kubectl scale deployment web --replicas=2000000000"), &["at most 250000 pods"]);
    let set = "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 30001,
        selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}";
    assert_has(&session.fails(&crate::apply(set)), &["at most 30000 pods"]);
    assert_has(&session.fails("lab node add 5098"), &["at most 5100 nodes"]);
    assert_eq!(session.ok("sleep 5; kubectl get pods,nodes -o name | wc -l"), "5\n");
}

#[test]
fn variables_that_double_each_other_hold_their_container_back() {
    let doubling: String = (0..60).map(|level| format!(" --env='A{}=$(A{level})$(A{level})'", level + 1)).collect();
    let script = format!("kubectl run a --image=demo:v1 --env=A0=a{doubling}; sleep 5; kubectl describe pod a");
    assert_has(&Session::new(1).ok(&script), &["the variable A18 expands to more than 128 KiB"]);
}

#[test]
fn containers_share_a_limit_on_memory_and_get_back_what_is_freed() {
    let mut session = Session::new(1);
    session.ok("kubectl run small --image=busybox -- sleep 9999
        kubectl create deployment big --image=busybox --replicas=17 -- sh -c 'printf %15000000s >a; sleep 9999'
        sleep 10");
    let write = "kubectl exec small -- sh -c 'printf %15000000s >a'";
    assert_has(&session.fails(write), &["all containers together hold at most 256 MiB"]);
    let grow = "kubectl exec small -- sh -c 'set -- \"$(printf %15000000s)\"; sleep 1'";
    assert_has(&session.fails(grow), &["Killed", "256 MiB", "exit code 137"]);
    session.ok("kubectl scale deployment big --replicas=16; sleep 40");
    session.ok(write);
}

#[test]
fn written_objects_share_a_limit_and_get_back_what_is_deleted() {
    let mut session = Session::new(1);
    let fill = "printf %1000000s >a; set -e; for n in $(seq 300); do kubectl create configmap c$n --from-file=a; done";
    assert_has(&session.fails(fill), &["configmap/c268 created", "at most 256 MiB of objects"]);
    session.ok("kubectl label configmap c1 a=b; kubectl delete configmap c2; kubectl create configmap b --from-file=a");
}
