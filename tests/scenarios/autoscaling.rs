//! The autoscaler, which the reference cluster cannot show without a metrics-server. Expected values follow
//! "Horizontal Pod Autoscaling" in the Kubernetes documentation. A request costs 10 ms of CPU, so 10 a second use 100m.

use rollout_lab::session::Session;

use crate::{Story, apply, assert_has, running, web};

const REQUESTS: &str = "resources: {requests: {cpu: 200m}}";

fn autoscaled(replicas: u32, container: &str, flags: &str) -> Session {
    let mut session = running(1, &web(replicas, "demo:v1", "", container));
    session.ok(&format!("kubectl autoscale deployment web {flags}"));
    session
}

fn replicas_after(session: &mut Session, seconds: u32) -> u32 {
    session
        .ok(&format!("sleep {seconds}; kubectl get deployment web -o jsonpath='{{.spec.replicas}}'"))
        .parse()
        .unwrap()
}

/// Each size that the autoscaler has set, in order.
fn sizes(session: &mut Session) -> String {
    session.ok("kubectl describe hpa web | grep -o 'New size: [0-9]*' | sed 's/.* //'").replace('\n', " ")
}

#[test]
fn replicas_are_the_usage_over_the_target_rounded_up() {
    let mut session = autoscaled(1, REQUESTS, "--max=10 --cpu=50%");
    session.ok("lab traffic service/web --rate 68");
    assert_eq!(replicas_after(&mut session, 150), 7);
    assert_eq!(sizes(&mut session), "4 7 ", "one step goes to at most twice the size, or 4");
    assert_has(&session.ok("kubectl get hpa"), &["cpu: 48%/50%"]);
    assert_has(
        &session.ok("kubectl describe hpa web"),
        &["48% (9", "m) / 50%", "7 current / 7 desired", "above target"],
    );
    let total: u32 = session.ok("kubectl top pods --sum | tail -1 | sed 's/m .*//'").trim().parse().unwrap();
    assert!((674..=680).contains(&total), "each of 7 pods rounds down from its share of 680m, not {total}");
    assert_has(&session.ok("lab why hpa/web"), &["stays at 7: cpu is 48% over 7 pods against a target of 50%"]);
}

#[test]
fn usage_within_a_tenth_of_the_target_changes_nothing() {
    let mut session = autoscaled(4, REQUESTS, "--min=4 --max=10 --cpu=50%");
    session.ok("lab traffic service/web --rate 43");
    assert_eq!(replicas_after(&mut session, 120), 4);
    session.ok("lab traffic service/web --rate 46");
    assert_eq!(replicas_after(&mut session, 60), 5);
}

#[test]
fn it_shrinks_five_minutes_after_the_load_ends_and_then_rests() {
    let mut session = autoscaled(1, REQUESTS, "--max=3 --cpu=50%");
    session.ok("lab traffic service/web --rate 60 --duration 2m");
    assert_eq!(replicas_after(&mut session, 110), 3);
    assert_has(&session.ok("lab why hpa/web"), &["calls for 6", "Change spec.maxReplicas"]);
    assert_eq!(replicas_after(&mut session, 290), 3);
    assert_has(&session.ok("kubectl describe hpa web"), &["ScaleDownStabilized"]);
    assert_eq!(replicas_after(&mut session, 60), 1);
    session.ok("sleep 600");
    assert_eq!(session.next_time(), None);
    session.ok("lab traffic service/web --rate 19");
    assert_eq!(replicas_after(&mut session, 45), 2);
}

#[test]
fn behavior_sets_the_window_and_the_rate() {
    let mut session = autoscaled(8, REQUESTS, "--max=10");
    let rules = r#"{"stabilizationWindowSeconds":0,"policies":[{"type":"Pods","value":3,"periodSeconds":60}]}"#;
    session.ok(&format!(r#"kubectl patch hpa web -p '{{"spec":{{"behavior":{{"scaleDown":{rules}}}}}}}'"#));
    assert_eq!([50, 60, 60].map(|seconds| replicas_after(&mut session, seconds)), [5, 2, 1]);
    session.ok(r#"kubectl patch hpa web -p '{"spec":{"behavior":{"scaleUp":{"selectPolicy":"Disabled"}}}}'"#);
    session.ok("lab traffic service/web --rate 50");
    assert_eq!(replicas_after(&mut session, 90), 1);
}

#[test]
fn a_percentage_needs_a_request_and_a_quantity_does_not() {
    let mut session = autoscaled(1, "", "--max=5 --cpu=50%");
    session.ok("lab traffic service/web --rate 29");
    assert_eq!(replicas_after(&mut session, 60), 1);
    assert_has(
        &session.ok("kubectl describe hpa web"),
        &["<unknown> / 50%", "missing request for cpu in container web"],
    );
    assert_has(&session.ok("lab why hpa/web"), &["Change spec.template.spec.containers[0].resources.requests.cpu"]);
    session.ok("kubectl delete hpa web; kubectl autoscale deployment web --max=5 --cpu=100m");
    assert_eq!(replicas_after(&mut session, 60), 3);
}

#[test]
fn a_client_pod_is_load_too_and_a_limit_caps_it() {
    let mut session = running(1, &web(1, "demo:v1", "", "resources: {limits: {cpu: 500m}}"));
    assert_eq!(session.fails("kubectl top pods"), "error: metrics not available yet\n");
    session.ok("kubectl run load --image=busybox -- sh -c 'while sleep 0.01; do wget -qO- http://web; done'; sleep 45");
    assert_has(&session.ok("kubectl top pod $POD --containers"), &["POD ", " web ", " 500m "]);
    assert_has(&session.ok("kubectl top nodes --sort-by=cpu --no-headers | head -1"), &[" 500m ", " 25% "]);
}

#[test]
fn the_older_version_can_be_applied_again() {
    let mut session = Session::new(1);
    let target = "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}";
    let at = |percent: u32| {
        let spec = format!("{{maxReplicas: 2, targetCPUUtilizationPercentage: {percent}, {target}}}");
        apply(&format!(
            "{{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {{name: web}}, spec: {spec}}}"
        ))
    };
    session.ok(&at(40));
    assert_has(&session.ok(&at(40)), &["unchanged"]);
    assert_has(&session.ok(&format!("{}kubectl get hpa", at(60))), &["configured", "cpu: <unknown>/60%"]);
}
