//! For each way that a rollout sticks, `lab why` reaches the cause and names the field.

use crate::{PROBE, Story, assert_has, running, web};

const CONTAINER: &str = "Change spec.template.spec.containers[0].";

/// Rolls a healthy Deployment to these fields, and asks at several moments, as causes come and go in a loop.
#[track_caller]
fn check(image: &str, spec: &str, container: &str, expected: &[&str]) {
    let mut session = running(1, &web(3, "demo:v1", "", PROBE));
    session.ok(&format!("{}sleep 30", web(3, image, spec, container)));
    for _ in 0..8 {
        let answer = session.ok("sleep 7; lab why deployment/web");
        assert_has(&answer, expected);
        assert!(answer.starts_with("deployment/web ") && answer.contains(" in deployment/web: "), "{answer}");
    }
    println!("{}", session.ok("lab why deployment/web"));
}

#[test]
fn missing_image() {
    check("demo:not-found", "", PROBE, &["floor of 3", "no such image or tag", &format!("{CONTAINER}image")]);
}

#[test]
fn private_image() {
    check("private/web:2", "", "", &["401 Unauthorized", "Change spec.template.spec.imagePullSecrets"]);
}

#[test]
fn probe_path() {
    let probe = "readinessProbe: {httpGet: {path: /redy, port: 8080}}";
    check("demo:v2", "", probe, &["404", &format!("{CONTAINER}readinessProbe.httpGet.path")]);
}

#[test]
fn probe_port() {
    let field = format!("{CONTAINER}readinessProbe.httpGet.port");
    check("demo:v2", "", "readinessProbe: {httpGet: {path: /ready, port: 80}}", &[&field, "listens on 8080"]);
    check("demo:v2", "", "readinessProbe: {httpGet: {path: /ready, port: http}}", &[&field, "no port of that name"]);
}

#[test]
fn probe_time_out() {
    let field = format!("{CONTAINER}readinessProbe.timeoutSeconds");
    check("demo:v2", "", "readinessProbe: {exec: {command: [sleep, '3']}}", &[&field, "within 1 s"]);
}

#[test]
fn app_that_says_it_is_unready() {
    check("demo:unready", "", PROBE, &["503", &format!("{CONTAINER}image")]);
}

#[test]
fn crash_loop() {
    let probe = "readinessProbe: {httpGet: {path: /ready, port: 8080}, initialDelaySeconds: 5}";
    check("demo:crash", "", probe, &["crash loop", "fatal: cannot continue", &format!("{CONTAINER}image")]);
    check("busybox", "", "", &["exited with code 0", &format!("{CONTAINER}command")]);
}

#[test]
fn liveness_killing_a_slow_starter() {
    let liveness = "livenessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 2}";
    let expected = ["liveness probe failed", "needs 20 s to start", &format!("{CONTAINER}startupProbe")];
    check("demo:slow", "", &format!("{PROBE}, {liveness}"), &expected);
    check("demo:slow", "", liveness, &expected);
}

#[test]
fn paused() {
    check("demo:v2", "paused: true", PROBE, &["Change spec.paused", "kubectl rollout resume deployment/web"]);
}

#[test]
fn min_ready_seconds() {
    check("demo:v2", "minReadySeconds: 300", PROBE, &["only after 300 s", "Change spec.minReadySeconds"]);
}

#[test]
fn missing_config_map() {
    let expected = ["configmap \"settings\" not found", &format!("{CONTAINER}envFrom")];
    check("demo:v2", "", "envFrom: [{configMapRef: {name: settings}}]", &expected);
    let mut session = running(1, &web(3, "demo:v1", "", PROBE));
    session.ok(
        "kubectl patch deployment web -p 'spec: {template: {spec: {volumes: [{name: a, configMap: {name: gone}}]}}}'",
    );
    assert_has(&session.ok("sleep 9; lab why deploy/web"), &["\"gone\" not found", "spec.template.spec.volumes[0]"]);
}

#[test]
fn past_the_deadline() {
    check("demo:unready", "progressDeadlineSeconds: 20", PROBE, &["no progress for 20 s", "503"]);
}

#[test]
fn recreate_waiting_for_an_old_pod() {
    let mut session = running(1, &web(2, "demo:stubborn", "strategy: {type: Recreate}", ""));
    let answer = session.ok("kubectl set image deployment/web web=demo:v2; sleep 10; lab why deployment web");
    assert_has(&answer, &["uses Recreate", "SIGKILL comes in 21 s", "terminationGracePeriodSeconds"]);
}

#[test]
fn service_with_no_endpoints() {
    let mut session = running(1, &web(2, "demo:v1", "", PROBE));
    let mut ask = |change: &str| session.ok(&format!("{change}; sleep 15; lab why service/web"));
    assert_has(&ask("true"), &["has 2 ready endpoints"]);
    assert_has(
        &ask("kubectl set selector service web app=wbe"),
        &["no pod has the labels app=wbe", "spec.selector", "with app=web"],
    );
    let target = |port: &str| {
        format!(
            "kubectl patch service web -p 'spec: {{selector: {{app: web}}, ports: [{{port: 80, targetPort: {port}}}]}}'"
        )
    };
    assert_has(&ask(&target("api")), &["named api", "spec.ports[0].targetPort"]);
    assert_has(&ask(&target("9090")), &["spec.ports[0].targetPort", "listens on 8080"]);
    assert_has(
        &ask("for pod in $(kubectl get pods -o name); do lab fault $pod unready; done"),
        &["none is ready", "heal"],
    );
    assert_has(&ask("kubectl scale deployment web --replicas=0"), &["spec.replicas in deployment/web"]);
}

#[test]
fn a_service_whose_pods_hold_no_port() {
    assert_has(&running(1, &web(1, "pause", "", "")).ok("lab why service/web"), &["runs nothing that listens"]);
}

#[test]
fn a_healthy_deployment_has_no_remedy() {
    let mut session = running(1, &web(2, "demo:v1", "", PROBE));
    assert_eq!(
        session.ok("lab why deployment/web"),
        "deployment/web has rolled out, and all 2 of its pods are available.\n"
    );
    assert_has(&session.fails("lab why deployment/nope"), &["\"nope\" not found"]);
}

#[test]
fn a_new_version_on_another_port() {
    let mut session = running(1, &web(3, "demo:v1", "", PROBE));
    session.ok("echo '{apiVersion: rollout-lab/v1, kind: ImageProfile, metadata: {name: moved},
        spec: {image: \"demo:moved\", ports: [9090]}}' | kubectl apply -f -; lab traffic web --rate 20");
    session.ok(&web(3, "demo:moved", "", &PROBE.replace("8080", "9090")));
    let answer = session.ok("kubectl rollout pause deployment/web; sleep 15; lab why service/web");
    assert_has(&answer, &["some refuse connections to port 8080", "targetPort", "on 8080 and some on 9090"]);
    let answer = session.ok("kubectl rollout resume deployment/web; sleep 40; lab why deployment/web");
    assert_has(&answer, &["not listening", "spec.ports[0].targetPort in service/web: the app listens on 9090"]);
    session.ok("kubectl patch service web -p 'spec: {ports: [{port: 80, targetPort: 9090}]}'");
    assert!(!session.ok("sleep 5; lab why deployment/web").contains("Change"));
}

#[test]
fn a_remedy_that_gitops_would_undo() {
    let mut session = running(1, &web(2, "demo:v1", "", PROBE));
    session.ok(&web(2, "demo:not-found", "", PROBE).replace("kubectl apply -f -", "cat >web.yaml"));
    session.ok("lab gitops on web.yaml; kubectl create deployment other --image=demo:not-found; sleep 20");
    assert_has(&session.ok("lab why deployment/web"), &["applies web.yaml every 15 s, so change deployment/web in"]);
    assert!(!session.ok("lab why deployment/other").contains("GitOps"));
    assert!(!session.ok("lab gitops off web.yaml; lab why deployment/web").contains("GitOps"));
}

#[test]
fn a_pre_stop_sleep_is_advised_only_until_there_is_one() {
    let mut session = running(1, &web(4, "demo:v1", "", PROBE));
    session.ok("lab traffic web --rate 200");
    let mut roll = |container: &str| {
        session.ok(&web(4, "demo:v2", "", container));
        session.ok("sleep 40; lab why deployment/web")
    };
    assert_has(&roll(PROBE), &["lifecycle.preStop"]);
    let answer = roll(&format!("{PROBE}, lifecycle: {{preStop: {{sleep: {{seconds: 5}}}}}}"));
    assert!(answer.contains("requests have failed") && !answer.contains("Change"), "{answer}");
}

#[test]
fn a_service_without_pods_blames_replicas_only_when_there_are_none() {
    let mut session = running(1, &web(1, "demo:v1", "", PROBE));
    session.ok("kubectl scale deployment web --replicas=0; sleep 40");
    assert_has(&session.ok("lab why service/web"), &["Change spec.replicas"]);
    session.ok("kubectl patch deployment web -p 'spec: {replicas: 2, template: {spec: {serviceAccountName: gone}}}'");
    assert_has(&session.ok("sleep 5; lab why service/web"), &["Change spec.template.spec.serviceAccountName"]);
}
