//! StatefulSets, DaemonSets and Jobs: what `lab` says of them, what the stage gets, and what needs nodes to change.

use rollout_lab::session::Session;

use crate::{PROBE, Story, assert_has};

/// A workload named app. `spec`, `pod` and `container` are further fields, in flow style.
fn started(kind: &str, spec: &str, pod: &str, container: &str) -> Session {
    let mut session = Session::new(1);
    session.ok(&format!(
        "kubectl apply -f - <<'EOF'
apiVersion: apps/v1
kind: {kind}
metadata: {{name: app}}
spec: {{selector: {{matchLabels: {{app: app}}}}, template: {{metadata: {{labels: {{app: app}}}},
  spec: {{containers: [{{name: app, image: 'demo:v1', {container}}}], {pod}}}}}, {spec}}}
EOF
kubectl rollout status {kind}/app"
    ));
    session
}

const NODES: &str = "kubectl get pods -o jsonpath='{.items[*].spec.nodeName}' --sort-by=.spec.nodeName";

#[test]
fn why_leads_a_stuck_stateful_set_to_the_image_and_then_to_the_pod_to_delete() {
    let mut session = started("StatefulSet", "replicas: 3", "", PROBE);
    let why = session.ok("kubectl set image statefulset/app app=demo:not-found; sleep 30; lab why statefulset/app");
    assert_has(&why, &["until app-2 is available", "Change spec.template.spec.containers[0].image in statefulset/app"]);
    let why = session.ok("kubectl rollout undo statefulset/app; sleep 30; lab why statefulset/app");
    assert_has(&why, &["still has an older template", "Next: kubectl delete pod/app-2"]);
    session.ok("kubectl delete pod/app-2; kubectl rollout status statefulset/app --timeout=1m");
}

#[test]
fn a_partition_shows_as_two_groups_and_a_rollout_is_reported() {
    let mut session = started("StatefulSet", "replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}", "", PROBE);
    let why = session.ok("kubectl set image statefulset/app app=demo:v2; sleep 30; lab why statefulset/app");
    assert_has(&why, &["Change spec.updateStrategy.rollingUpdate.partition"]);
    let groups = session.cluster().scene().workloads.remove(0).groups;
    let names: Vec<Vec<&str>> = groups.iter().map(|group| group.pods.iter().map(|pod| &*pod.name).collect()).collect();
    assert_eq!(names, [vec!["app-0", "app-1"], vec!["app-2"]]);
    session.ok(
        r#"kubectl patch statefulset app -p '{"spec":{"updateStrategy":{"rollingUpdate":{"partition":0}}}}'; sleep 60"#,
    );
    let report = session.report();
    assert_eq!([&report["fewestAvailable"], &report["mostPods"], &report["revision"]], [2, 3, 2]);
    assert_eq!((&report["statefulset"], &report["complete"]), (&"app".into(), &true.into()));
}

#[test]
fn a_daemon_set_follows_nodes_as_they_come_change_and_go() {
    let mut session = started("DaemonSet", "", "", "");
    session.ok("lab node add 1; kubectl cordon node-1; kubectl taint node node-2 a=b:NoSchedule; sleep 10");
    assert_eq!(session.ok(NODES), "node-1 node-2 node-3 node-4");
    assert_eq!(session.ok("kubectl get daemonset app -o jsonpath='{.status.numberMisscheduled}'"), "1");
    session.ok("kubectl taint node node-2 a=b:NoExecute; kubectl delete node node-3; sleep 90");
    assert_eq!(session.ok(NODES), "node-1 node-4");
    session.ok("kubectl taint node node-2 a-; sleep 10");
    assert_eq!(session.ok(NODES), "node-1 node-2 node-4");
    session.ok(r#"kubectl patch daemonset app -p '{"spec":{"template":{"spec":{"nodeSelector":{"disk":"ssd"}}}}}'"#);
    assert_has(&session.ok("sleep 10; lab why daemonset/app"), &["no node matches", "nodeSelector"]);
}

#[test]
fn a_host_port_answers_on_the_node_and_blocks_a_surge() {
    let strategy = "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}";
    let mut session = started("DaemonSet", strategy, "", "ports: [{containerPort: 8080, hostPort: 80}]");
    assert_eq!(session.ok("curl -s http://$(kubectl get pods -o jsonpath='{.items[0].status.hostIP}')"), "demo v1\n");
    assert!(session.cluster().scene().workloads[0].groups[0].pods[0].assumptions.is_empty());
    let why = session.ok("kubectl set image daemonset/app app=demo:v2; sleep 30; lab why daemonset/app");
    assert_has(&why, &["updates no other node", "didn't have free ports"]);
}

#[test]
fn a_pod_on_the_host_network_has_its_nodes_address_and_name() {
    let mut session = started("DaemonSet", "", "hostNetwork: true, nodeSelector: {kubernetes.io/hostname: node-2}", "");
    let addresses = session.ok("kubectl get pods -o jsonpath='{.items[0].status.podIP} {.items[0].status.hostIP}'");
    assert_eq!(addresses, "10.77.0.12 10.77.0.12");
    assert_eq!(
        session.ok("kubectl exec daemonset/app -- hostname; curl -s http://10.77.0.12:8080"),
        "node-2\ndemo v1\n"
    );
}

#[test]
fn traffic_reaches_pods_on_the_host_network_until_their_node_is_cut_off() {
    let mut session = started("DaemonSet", "", "hostNetwork: true", PROBE);
    session.ok("kubectl create service clusterip app --tcp=80:8080; sleep 2; lab traffic app --rate 10 --duration 3s");
    session.ok("sleep 6; lab node disconnect node-2");
    assert_eq!([&session.report()["requests"], &session.report()["failedRequests"]], [30, 0]);
    assert_has(&session.fails("curl -m 2 http://10.77.0.12:8080"), &["timed out"]);
}

#[test]
fn a_command_that_is_not_run_completes_its_job_and_says_so() {
    let mut session = Session::new(1);
    session.ok("kubectl create job pi --image=perl:5.34 -- perl -Mbignum=bpi -wle 'print bpi(2000)'");
    session.ok("kubectl wait --for=condition=Complete job/pi --timeout=10s");
    let scene = session.cluster().scene();
    assert_has(&scene.workloads[0].groups[0].pods[0].assumptions[0].english(), &["is not run", "assumed to exit 0"]);
}

#[test]
fn why_explains_jobs_cron_jobs_and_quotas() {
    let mut session = Session::new(1);
    session.ok("kubectl create cronjob sync --image=busybox --schedule=@hourly --restart=Never -- sh -c 'echo no route; exit 3'");
    assert_has(&session.ok("sleep 1; lab why cronjob/sync"), &["runs next at 2026-01-01T10:00:00Z"]);
    assert_has(
        &session.ok("sleep 4800; lab why cronjob/sync"),
        &["BackoffLimitExceeded", "code 3", "no route", "spec.jobTemplate.spec.template.spec.containers[0].command"],
    );
    session.ok("kubectl create quota team --hard=pods=1; kubectl create deployment web --image=demo:v1 --replicas=2");
    assert_has(
        &session.ok("sleep 10; lab why deployment/web"),
        &["exceeded quota", "Change spec.hard in resourcequota/team"],
    );
}

#[test]
fn a_pod_of_a_stateful_set_without_a_service_name_can_be_changed() {
    started("StatefulSet", "", "", "").ok("kubectl label pod app-0 a=b");
}

#[test]
fn a_deleted_revision_comes_back_with_the_hash_that_its_pods_have() {
    let mut session = started("DaemonSet", "", "", "");
    session
        .ok("kubectl patch ds app -p 'spec: {template: {spec: {hostNetwork: true}}}'; kubectl rollout status ds/app");
    let before = session.ok("kubectl get pods -o name");
    session
        .ok("kubectl delete controllerrevisions --all; sleep 9; kubectl patch ds app -p 'spec: {minReadySeconds: 1}'");
    assert_eq!(session.ok("sleep 30; kubectl get pods -o name"), before);
}

#[test]
fn an_object_that_gains_an_owner_in_foreground_deletion_is_collected() {
    let mut session = started("StatefulSet", "", "", "lifecycle: {preStop: {sleep: {seconds: 9}}}");
    session.ok(r#"UID=$(kubectl get sts app -o jsonpath='{.metadata.uid}'); kubectl create configmap late
        kubectl delete sts app --cascade=foreground --wait=false
        kubectl patch cm late -p "metadata: {ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: app, uid: '$UID'}]}""#);
    assert_eq!(session.ok("sleep 30; kubectl get sts/app cm/late --ignore-not-found"), "");
}

#[test]
fn deleting_a_terminating_pod_again_changes_nothing() {
    let mut session = started("StatefulSet", "", "", "lifecycle: {preStop: {sleep: {seconds: 9}}}");
    session.ok("kubectl delete pod app-0 --wait=false --grace-period=50; kubectl delete pod app-0 --wait=false");
    assert_eq!(session.ok("kubectl get pod app-0 -o jsonpath='{.metadata.deletionGracePeriodSeconds}'"), "50");
}

#[test]
fn orphaned_pods_are_not_adopted_for_another_template() {
    let mut session = started("Deployment", "", "", "");
    session.ok("kubectl rollout pause deployment/app; kubectl delete rs --all --cascade=orphan
        kubectl set resources deployment/app --requests=cpu=1; kubectl rollout resume deployment/app; sleep 9");
    assert_eq!(session.ok("kubectl get pods -o jsonpath='{..spec..requests.cpu}'"), "1");
}
