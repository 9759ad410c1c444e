//! Image profiles that users write, and what is assumed without one.

use rollout_lab::session::Session;

use crate::{Story, assert_has, running, web};

pub fn profile(spec: &str) -> String {
    format!(
        "echo '{{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {{name: own}}, spec: {{{spec}}}}}' | kubectl apply -f -\n"
    )
}

#[test]
fn a_profile_sets_ports_paths_start_up_and_shut_down() {
    let mut session = Session::new(1);
    session.ok(&profile(
        "image: acme/shop, ports: [3000], startupSeconds: 8, shutdownSeconds: 12, otherPathsStatus: 404,
        paths: [{path: /up, status: 503, whileDependencyDown: true}, {path: /up}], dependsOn: [\"redis://db\"]",
    ));
    let ask = "kubectl exec shop -- curl -s -o /dev/null -w '%{http_code} ' localhost:3000/up; true";
    assert_has(&session.ok(&format!("kubectl run shop --image=ghcr.io/acme/shop:2; sleep 5; {ask}")), &["000 "]);
    assert_eq!(session.ok(&format!("sleep 5; {ask}")), "503 ");
    session.ok("kubectl run db --image=redis --port=6379 --expose; sleep 5");
    assert_eq!(session.ok(ask), "200 ");
    assert_has(&session.fails("kubectl exec shop -- wget -qO- localhost:3000"), &["404"]);
    let before = session.now();
    session.ok("kubectl delete pod shop");
    assert!((12_000..14_000).contains(&(session.now() - before)));
}

#[test]
fn an_error_rate_fails_that_share_of_requests_and_no_probe() {
    let mut session =
        running(1, &(profile("image: \"demo:flaky\", errorPercent: 25") + &web(2, "demo:flaky", "", crate::PROBE)));
    session.ok("lab traffic web --rate 100 --duration 20s; sleep 21");
    assert!((430..570).contains(&session.report()["failedRequests"].as_u64().unwrap()));
    assert_eq!(session.ok("kubectl get events --field-selector reason=Unhealthy -o name"), "");
}

#[test]
fn an_app_that_needs_more_than_its_limit_is_killed() {
    let mut session = Session::new(1);
    session
        .ok(&(profile("image: demo, memory: 200Mi") + &web(1, "demo:v1", "", "resources: {limits: {memory: 128Mi}}")));
    assert_has(&session.ok("sleep 5; kubectl get pods; lab why deploy/web"), &["OOMKilled", "resources.limits.memory"]);
}

#[test]
fn a_wrong_profile_is_refused_with_its_field() {
    let refusal = Session::new(1).fails(&profile("image: shop, port: 80, paths: [{path: up}]"));
    assert_has(&refusal, &["spec.port: Invalid value: 80: no such field", "spec.paths[0].path", "must start with /"]);
}

#[test]
fn what_is_not_known_is_assumed_healthy_and_says_so() {
    let container =
        "command: [java, -jar, app.jar], securityContext: {runAsNonRoot: true}, readinessProbe: {grpc: {port: 5050}},
        livenessProbe: {exec: {command: [/bin/check]}}";
    let session = running(1, &web(1, "acme/api:1", "", container));
    let assumptions = session.cluster().scene().workloads[0].groups[0].pods[0].assumptions.to_vec();
    let assumptions = rollout_lab::words::joined("\n", assumptions).english();
    assert_has(
        &assumptions,
        &[
            "The command of web is not run",
            "A probe command of web is not run",
            "ignored: securityContext.runAsNonRoot",
        ],
    );
}

#[test]
fn wget_shows_the_answer_before_it_finds_that_it_cannot_save() {
    let mut session = running(1, &web(1, "demo:v1", "", "securityContext: {readOnlyRootFilesystem: true}"));
    assert_has(
        &session.fails("kubectl exec $POD -- wget -S localhost:8080"),
        &["  HTTP/1.1 200 OK\n", "\nwget: can't open 'index.html': Read-only file system\n"],
    );
    assert_has(&session.fails("kubectl exec $POD -- curl -so page localhost:8080"), &["exit code 23"]);
}

#[test]
fn nginx_serves_the_page_that_is_written_to_it() {
    let answers = Session::new(1).ok("kubectl run web --image=registry.k8s.io/nginx-slim:0.21 >/dev/null; sleep 3
        kubectl exec web -- sh -c 'curl localhost; hostname >/usr/share/nginx/html/index.html; curl localhost'");
    assert_eq!(answers, "nginx-slim 0.21\nweb\n");
}
