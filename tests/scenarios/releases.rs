//! Release strategies under live traffic. Routing follows the Ingress and Gateway API documentation.

use rollout_lab::api::kinds;
use rollout_lab::cluster::scene::HUES;
use rollout_lab::session::Session;

use crate::{PROBE, Story, assert_has, running, web};

/// Deployments and Services v1 and v2, and a Gateway.
fn two_versions() -> Session {
    let mut session = Session::new(1);
    session.ok("for v in v1 v2; do
          kubectl create deployment $v --image=demo:$v --replicas=2; kubectl expose deployment $v --port=80 --target-port=8080
        done");
    apply(&mut session, "Gateway", "{gatewayClassName: any, listeners: [{name: http, protocol: HTTP, port: 80}]}");
    session.ok("kubectl wait --for=condition=Programmed gateway/shop; sleep 5");
    session
}

fn manifest(kind: &str, spec: &str) -> String {
    let group = if kind == "Ingress" { "networking.k8s.io" } else { "gateway.networking.k8s.io" };
    format!(
        "echo '{{apiVersion: {group}/v1, kind: {kind}, metadata: {{name: shop}}, spec: {spec}}}' | kubectl apply -f -"
    )
}

fn apply(session: &mut Session, kind: &str, spec: &str) {
    session.ok(&manifest(kind, spec));
}

fn route(session: &mut Session, rules: &str) {
    apply(
        session,
        "HTTPRoute",
        &format!("{{parentRefs: [{{name: shop}}], hostnames: [shop.example], rules: [{rules}]}}"),
    );
}

/// How many of 1,000 more requests demo:v2 serves. None may fail.
fn served_by_v2(session: &mut Session, target: &str, options: &str) -> u64 {
    let count = |session: &Session| {
        let (kind, name) = target.split_once('/').unwrap();
        let kind = rollout_lab::api::Kind::named(kind).unwrap();
        let Some(traffic) = session.cluster().traffic(kind, "default", name) else { return 0 };
        assert_eq!(traffic.tally.failed(), 0);
        traffic.tally.versions.iter().filter(|tally| &*tally.version.image == "demo:v2").map(|tally| tally.served).sum()
    };
    let before = count(session);
    session.ok(&format!("lab traffic {target} --rate 100 --duration 10s {options}; sleep 12"));
    count(session) - before
}

#[test]
fn blue_green_moves_every_request_and_loses_none() {
    let mut session = two_versions();
    assert_eq!(served_by_v2(&mut session, "service/v1", ""), 0);
    session.ok("(sleep 5; kubectl set selector service v1 app=v2) &");
    assert!((480..=500).contains(&served_by_v2(&mut session, "service/v1", "")));
    assert_eq!(served_by_v2(&mut session, "service/v1", ""), 1000);
}

#[test]
fn a_canary_gets_its_share_of_the_replicas() {
    let mut session = two_versions();
    session.ok("kubectl scale deployment v1 --replicas=8; sleep 3; kubectl label pods --all shop=yes
        kubectl set selector service v1 shop=yes; sleep 3");
    assert!((160..=240).contains(&served_by_v2(&mut session, "service/v1", "")));
}

#[test]
fn a_weighted_canary_gets_its_weight_whatever_the_replicas() {
    let mut session = two_versions();
    route(&mut session, "{backendRefs: [{name: v1, port: 80, weight: 90}, {name: v2, port: 80, weight: 10}]}");
    assert!((70..=130).contains(&served_by_v2(&mut session, "httproute/shop", "")));
    assert_has(&session.ok("lab report deployment/v2"), &["Sent to demo:v2"]);
    route(&mut session, "{backendRefs: [{name: v1, port: 80, weight: 0}, {name: v2, port: 80}]}");
    assert_eq!(served_by_v2(&mut session, "httproute/shop", ""), 1000);
}

#[test]
fn a_header_a_cookie_or_a_query_chooses_the_version() {
    let mut session = two_versions();
    route(
        &mut session,
        "{backendRefs: [{name: v1, port: 80}]}, {backendRefs: [{name: v2, port: 80}], matches: [
        {headers: [{name: X-Beta, value: wanted}]}, {queryParams: [{name: beta, value: wanted}]},
        {headers: [{name: Cookie, type: RegularExpression, value: \".*group=b.*\"}]}]}",
    );
    for marking in ["--header x-beta=wanted", "--query beta=wanted", "--cookie id=7 --cookie group=b"] {
        assert_eq!(served_by_v2(&mut session, "httproute/shop", &format!("{marking} --share 30")), 300, "{marking}");
    }
    assert_eq!(served_by_v2(&mut session, "httproute/shop", "--header X-Beta=other"), 0);
    let answers = session.ok("curl -s shop.example; curl -s -b group=b shop.example; curl -s -H 'Host: shop.example' 'localhost?beta=wanted'");
    assert_eq!(answers, "demo v1\ndemo v2\ndemo v2\n");
}

#[test]
fn a_route_says_what_is_wrong_with_it() {
    let mut session = two_versions();
    route(&mut session, "{backendRefs: [{name: v3, port: 80}]}");
    assert_has(
        &session.ok("curl -si shop.example; lab why httproute/shop"),
        &["HTTP/1.1 500", "Service v3", "backendRefs"],
    );
    assert_has(
        &session.ok("kubectl delete gateway shop; curl -si shop.example; lab why httproute/shop"),
        &["HTTP/1.1 404", "spec.parentRefs"],
    );
    let refusal = session.fails(&manifest("HTTPRoute", "{rules: [{backendRefs: [{name: v1, port: 80, wieght: 1}]}]}"));
    assert_has(&refusal, &["spec.rules[0].backendRefs[0].wieght", "unknown field"]);
}

#[test]
fn an_ingress_routes_by_host_and_path_and_reports_a_refusal_as_502() {
    let mut session = two_versions();
    let path = |path: &str, kind: &str, service: &str| {
        format!("{{path: {path}, pathType: {kind}, backend: {{service: {{name: {service}, port: {{number: 80}}}}}}}}")
    };
    let paths = [path("/", "Exact", "v1"), path("/ready", "Prefix", "v2")].join(", ");
    apply(&mut session, "Ingress", &format!("{{rules: [{{host: \"*.example\", http: {{paths: [{paths}]}}}}]}}"));
    let mut ask = |first: &str, url: &str| session.ok(&format!("{first}; curl -s -w '%{{http_code}}' {url}"));
    assert_eq!(ask("true", "a.example"), "demo v1\n200");
    assert_eq!(ask("true", "a.example/ready"), "demo v2\n200");
    assert_eq!(ask("true", "a.example/readyz"), "404");
    assert_eq!(ask("true", "-H 'Host: a.b.example' localhost"), "404");
    assert_eq!(ask("true", "-H 'Host: other' localhost"), "404");
    assert_has(
        &ask(
            "kubectl set image deployment/v1 demo=demo:slow; lab traffic ingress/shop --rate 10; sleep 9",
            "a.example",
        ),
        &["\n502"],
    );
    assert_has(&ask("kubectl scale deployment v1 --replicas=0; sleep 5", "a.example"), &["\n503"]);
    let lost = session.cluster().traffic(kinds::INGRESS, "default", "shop").unwrap().tally.lost;
    assert!(lost[rollout_lab::cluster::traffic::Loss::BadGateway as usize] > 40);
}

#[test]
fn pushing_latest_starts_no_rollout_and_then_builds_are_mixed() {
    let mut session = running(1, &web(2, "demo:latest", "", PROBE));
    let builds = "sleep 9; for pod in $(kubectl get pods -o name); do kubectl exec $pod -- wget -qO- localhost:8080; done | sort";
    assert_eq!(session.ok("lab image push demo"), "demo is now build 2\n");
    assert_has(&session.ok(&web(2, "demo:latest", "", PROBE)), &["deployment.apps/web unchanged"]);
    assert_eq!(session.ok(builds), "demo latest\ndemo latest\n");
    session.ok("kubectl delete pod $POD");
    assert_eq!(session.ok(builds), "demo latest\ndemo latest (build 2)\n");
}

#[test]
fn a_node_keeps_the_build_that_it_has_unless_it_must_pull() {
    let mut session = running(1, &web(3, "demo:v1", "", ""));
    let answer = session.ok("lab image push demo:v1; kubectl rollout restart deployment/web; sleep 20
        kubectl exec deployment/web -- wget -qO- localhost:8080");
    assert!(answer.ends_with("\ndemo v1\n"), "{answer}");
}

#[test]
fn gitops_undoes_an_undo_until_it_is_turned_off() {
    let mut session = running(1, &web(2, "demo:v1", "", PROBE));
    session.ok(&web(2, "demo:v2", "", PROBE).replace("kubectl apply -f -", "cat >web.yaml"));
    let image = "kubectl get deployment web -o jsonpath='{..image}'";
    session.ok("lab gitops on web.yaml --interval 20s; sleep 9; kubectl rollout undo deployment/web");
    assert_eq!([session.ok(image), session.ok(&format!("sleep 12; {image}"))], ["demo:v1", "demo:v2"]);
    assert!(session.cluster().decisions().any(|decision| decision.to_string().contains("web.yaml was applied again")));
    session.ok("lab gitops off web.yaml; kubectl rollout undo deployment/web");
    assert_eq!(session.ok(&format!("sleep 60; {image}")), "demo:v1");
    assert_has(&session.fails("lab gitops on nope.yaml"), &["nope.yaml\" does not exist"]);
}

#[test]
fn a_revision_looks_unlike_its_rival_and_unlike_the_one_before_it() {
    let mut session = two_versions();
    session.ok("for n in 1 2 3 4; do kubectl rollout restart deployment/v2; sleep 5; done
        kubectl rollout restart deployment/v1; sleep 5");
    let scene = session.cluster().scene();
    let hue = |workload: usize, group: usize| scene.workloads[workload].groups[group].colour % HUES;
    assert_ne!(hue(0, 0), hue(1, 0));
    assert_ne!(hue(0, 0), hue(0, 1));
}
