//! The five updates of tests/reference/measure-traffic, whose results on real Kubernetes are quoted here.

use rollout_lab::session::Session;
use serde_json::Value;

use crate::{PROBE, Story, assert_has, running, web};

const SEEDS: u64 = 12;
const PRE_STOP: &str = "lifecycle: {preStop: {sleep: {seconds: 5}}}";

fn update(seed: u64, spec: &str, container: &str, image: &str) -> Session {
    let mut session = running(seed, &web(4, "demo:v1", spec, container));
    session.ok(&format!(
        "lab traffic service/web --rate 20 && sleep 2.{seed}
        kubectl set image deployment/web web={image} && kubectl rollout status deployment/web && sleep 8"
    ));
    session
}

fn reports(spec: &str, container: &str, image: &str) -> Vec<Value> {
    (0..SEEDS).map(|seed| update(seed, spec, container, image).report()).collect()
}

fn number(report: &Value, pointer: &str) -> u64 {
    report.pointer(pointer).unwrap().as_u64().unwrap()
}

fn mean_lost(reports: &[Value]) -> u64 {
    let lost: Vec<u64> = reports.iter().map(|report| number(report, "/failedRequests")).collect();
    println!("lost: {lost:?}");
    lost.iter().sum::<u64>() / SEEDS
}

/// Really 21 and 23.
#[test]
fn recreate_has_an_outage() {
    let reports = reports("strategy: {type: Recreate}", PROBE, "demo:v2");
    assert!((15..=30).contains(&mean_lost(&reports)));
    for report in &reports {
        assert!(report["longestOutageSeconds"].as_f64() > Some(0.5));
        assert_eq!((number(report, "/fewestAvailable"), number(report, "/mixedSeconds")), (0, 0));
    }
}

#[test]
fn with_no_probe_every_request_is_lost_until_the_slow_app_listens() {
    let mut session = update(1, "", "", "demo:slow");
    let before = session.report();
    session.ok("sleep 5");
    let during = session.report();
    let more = |pointer: &str| number(&during, pointer) - number(&before, pointer);
    assert!(more("/requests") >= 100 && more("/failures/notListening") == more("/requests"));
    session.ok("sleep 15");
    let listening = session.report();
    session.ok("sleep 5");
    assert_eq!(session.report()["failedRequests"], listening["failedRequests"]);
    assert_has(&session.ok("lab why deployment/web"), &["containers[0].readinessProbe in deployment/web"]);
}

/// Really 9 and 4.
#[test]
fn with_no_pre_stop_a_few_requests_reach_pods_that_have_exited() {
    let reports = reports("", PROBE, "demo:v2");
    assert!((3..=12).contains(&mean_lost(&reports)));
    for report in &reports {
        let late = ["exited", "timedOut", "cutOff"].map(|loss| number(report, &format!("/failures/{loss}")));
        assert_eq!(late.iter().sum::<u64>(), number(report, "/failedRequests"));
    }
}

#[test]
fn a_probe_and_a_pre_stop_sleep_lose_nothing() {
    for report in reports("", &format!("{PROBE}, {PRE_STOP}"), "demo:v2") {
        assert!(number(&report, "/requests") > 160 && number(&report, "/failedRequests") == 0, "{report}");
        assert!(number(&report, "/fewestAvailable") >= 3 && number(&report, "/mostPods") > 5, "{report}");
    }
}

#[test]
fn a_release_that_answers_500_rolls_out_and_then_fails_every_request() {
    let mut session = update(1, "", &format!("{PROBE}, {PRE_STOP}"), "demo:errors");
    let before = session.report();
    session.ok("sleep 5");
    let after = session.report();
    let more = |pointer: &str| number(&after, pointer) - number(&before, pointer);
    assert!(
        after["complete"] == true && more("/requests") >= 100 && more("/failures/serverError") == more("/requests")
    );
    assert_has(&session.ok("lab why deployment/web"), &["5xx", "containers[0].image in deployment/web"]);
}

#[test]
fn a_slow_answer_is_cut_off_and_a_hung_pod_times_out() {
    let mut session = Session::new(1);
    session.ok(&crate::profiles::profile("image: demo, requestMilliseconds: 1500"));
    session.ok(&web(1, "demo:v1", "", ""));
    session.ok("sleep 5; lab traffic web --rate 10; sleep 3; kubectl delete pods --all; sleep 9");
    assert!(number(&session.report(), "/failures/cutOff") >= 14);
    let before = number(&session.report(), "/failures/timedOut");
    session.ok("lab fault $(kubectl get pods -o name) hang; sleep 5");
    assert!((30..=34).contains(&(number(&session.report(), "/failures/timedOut") - before)));
}

#[test]
fn traffic_is_counted_exactly_and_alters_no_rollout() {
    let manifest = web(4, "demo:v1", "", &format!("{PROBE}, resources: {{requests: {{cpu: 100m, memory: 64Mi}}}}"));
    let [quiet, busy] = [0, 30].map(|rate| {
        let mut session = running(3, &manifest);
        session.ok("kubectl set image deployment/web web=demo:v2");
        session.ok(&format!("lab traffic svc/web --rate {rate} --duration 10s; sleep 30"));
        let report = session.report();
        assert_eq!(number(&report, "/requests"), rate * 10);
        assert_eq!(number(&report, "/peakCpuMillicores"), 100 * number(&report, "/mostPods"));
        session.ok("kubectl get pods,events -o yaml")
    });
    assert_eq!(quiet, busy);
}

#[test]
fn a_report_names_the_revision_that_recreate_is_still_to_make() {
    let mut session = running(1, &web(1, "demo:stubborn", "strategy: {type: Recreate}", ""));
    session.ok("kubectl set image deployment/web web=demo:v2; sleep 5");
    assert_eq!(session.report()["revision"], 2);
}

#[test]
fn mistakes_are_named() {
    let mut session = running(1, &web(1, "demo:v1", "", ""));
    assert_has(&session.fails("lab traffic service/web"), &["--rate is required"]);
    assert_has(&session.fails("lab traffic service/web --rate 1001"), &["from 0 to 1000"]);
    assert_has(&session.fails("lab traffic service/web --rate 1 --duration 5"), &["missing unit"]);
    assert_has(&session.fails("lab traffic service/nope --rate 1"), &["\"nope\" not found"]);
    assert_has(&session.fails("lab report -o yaml"), &["json"]);
    assert_has(&session.ok("lab report"), &["no traffic"]);
}
