//! The built-in application profiles: Spring Boot, schema migrations and MySQL.

use rollout_lab::session::Session;

use crate::{Story, assert_has, running, web};

const DATABASE: &str =
    "kubectl create deployment db --image=mysql:8 && kubectl set env deployment/db MYSQL_ROOT_PASSWORD=secret &&
    kubectl expose deployment db --port=3306 && sleep 9\n";
const PRE_STOP: &str = "lifecycle: {preStop: {sleep: {seconds: 5}}}";

fn spring_boot(liveness: &str, readiness: &str, variable: &str) -> Session {
    let probe = |path: &str| format!("{{httpGet: {{path: /actuator/health{path}, port: 8080}}, periodSeconds: 3");
    let container = format!(
        "env: [{{name: SPRING_DATASOURCE_URL, value: 'jdbc:mysql://db/shop'}}, {variable}],
        startupProbe: {}, failureThreshold: 20}}, livenessProbe: {}}}, readinessProbe: {}}}",
        probe("/liveness"),
        probe(liveness),
        probe(readiness)
    );
    running(1, &(DATABASE.to_owned() + &web(2, "spring-boot:3", "", &container)))
}

/// Restarts and readiness, and the answer of `lab why`, 20 s into an outage of the database.
fn outage(mut session: Session) -> (String, String) {
    session.ok("lab traffic web --rate 10; kubectl scale deployment db --replicas=0; sleep 20");
    let state = session.ok("kubectl get pods -l app=web -o jsonpath='{..restartCount} {..ready}'");
    assert!(session.report()["failedRequests"].as_u64() > Some(170));
    (state, session.ok("lab why deployment/web"))
}

#[test]
fn an_outage_fails_requests_and_probes_only_where_they_check_it() {
    let (state, why) = outage(spring_boot("/liveness", "/readiness", ""));
    assert_eq!(state, "0 0 true true");
    assert_has(&why, &["cannot reach db:3306", "spec.replicas in deployment/db"]);
    let (state, why) = outage(spring_boot("/liveness", "", ""));
    assert_eq!(state, "0 0 false false");
    assert_has(&why, &["readiness probe", "spec.replicas in deployment/db"]);
    let (state, why) = outage(spring_boot("", "/readiness", ""));
    assert_eq!(state, "1 1 false false");
    assert_has(&why, &["cannot reach db:3306", "livenessProbe.httpGet.path"]);
}

#[test]
fn an_outage_that_is_over_is_not_blamed_on_the_image_or_the_strategy() {
    let afterwards = |liveness: &str, readiness: &str| {
        let mut session = spring_boot(liveness, readiness, "");
        session.ok("lab traffic web --rate 10; kubectl scale deployment db --replicas=0; sleep 20
            kubectl scale deployment db --replicas=1; sleep 25");
        session.ok("lab why deployment/web")
    };
    for (readiness, loss) in [("/readiness", "5xx"), ("", "no endpoints")] {
        let why = afterwards("/liveness", readiness);
        assert!(why.contains(loss) && !why.contains("Change"), "{why}");
    }
    assert_has(&afterwards("", "/readiness"), &["livenessProbe.httpGet.path"]);
}

#[test]
fn graceful_shutdown_finishes_the_requests_in_hand() {
    let cut_off = |variable: &str| {
        let mut session = spring_boot("/liveness", "/readiness", variable);
        session.ok("lab traffic web --rate 50; kubectl rollout restart deployment/web; kubectl rollout status deployment/web; sleep 5");
        let report = session.report();
        assert!(report["durationSeconds"].as_f64() > Some(50.0));
        report["failures"]["cutOff"].as_u64().unwrap()
    };
    assert_eq!(cut_off(""), 0);
    assert!(cut_off("{name: SERVER_SHUTDOWN, value: immediate}") > 8);
}

fn lost_by(session: &mut Session, change: &str) -> u64 {
    session.ok(&format!("kubectl {change}; kubectl rollout status deployment/web; sleep 9"));
    session.report()["failedRequests"].as_u64().unwrap()
}

fn ledger() -> Session {
    let mut session = running(1, &web(4, "ledger:v1", "minReadySeconds: 3", PRE_STOP));
    session.ok("lab traffic web --rate 20");
    session
}

#[test]
fn a_breaking_migration_fails_old_pods_and_then_the_rollback() {
    let mut session = ledger();
    assert!(lost_by(&mut session, "set image deployment/web web=ledger:breaking") > 30);
    assert_has(&session.ok("lab report"), &[", 0 failed"]);
    assert!(!session.ok("lab why deployment/web").contains("undo"));
    assert!(lost_by(&mut session, "rollout undo deployment/web") > 180);
    assert_has(&session.ok("lab why deployment/web"), &["does not work with schema 3"]);
}

#[test]
fn expanding_and_then_contracting_fails_nothing() {
    let mut session = ledger();
    for change in ["expand", "v1", "expand", "contract", "expand"] {
        assert_eq!(lost_by(&mut session, &format!("set image deployment/web web=ledger:{change}")), 0, "{change}");
    }
}

#[test]
fn mysql_does_not_start_without_a_password() {
    let printed = Session::new(1)
        .ok("kubectl run db --image=mysql:8 --restart=Never; sleep 5; kubectl get pods; kubectl logs db");
    assert_has(&printed, &["Error", "Database is uninitialized and password option is not specified"]);
}

#[test]
fn the_mysql_client_writes_reads_and_refuses() {
    let mut session = Session::new(1);
    session.ok(&format!("{DATABASE}kubectl run tool --image=wbitt/network-multitool; sleep 3"));
    let sql = |statements: &str| format!("kubectl exec tool -- mysql -h db -uroot -psecret -e \"{statements}\"");
    session.ok(&sql(
        "create database shop; CREATE TABLE shop.items (id INT AUTO_INCREMENT, name VARCHAR(20), PRIMARY KEY (id));
        Insert Into shop.items (name) values ('it''s; a pen'), (NULL)",
    ));
    assert_eq!(session.ok(&sql("use shop; select * from items")), "id\tname\n1\tit's; a pen\n2\tNULL\n");
    assert_has(
        &session.ok(&sql("show databases")),
        &["Database\ninformation_schema\nmysql\nperformance_schema\nshop\nsys\n"],
    );
    assert_has(
        &session.fails(&sql("select * from shop.nope")),
        &["ERROR 1146 (42S02) at line 1: Table 'shop.nope' doesn't exist"],
    );
    assert_has(&session.fails(&sql("drop table shop.items")), &["not simulated"]);
    assert_has(&session.fails("kubectl exec tool -- mysql -h db -e 'select 1'"), &["Access denied for user 'root'@"]);
    assert_has(&session.fails("kubectl exec tool -- mysql -h nope"), &["Unknown MySQL server host 'nope'"]);
    // With no volume under it, the data goes with the pod.
    assert_has(
        &session.fails(&format!("kubectl delete pods -l app=db; sleep 5; {}", sql("use shop"))),
        &["Unknown database"],
    );
}

#[test]
fn the_mysql_client_is_interactive_in_a_terminal() {
    let mut session = Session::new(1);
    session.ok(DATABASE);
    let job = session.start(1, "kubectl exec -it deployment/db -- mysql -u root -p");
    for line in ["secret\n", "select\n", "7;\n", "nonsense;\n", "exit\n"] {
        session.input(job, line);
    }
    let printed: String = session.take_output().iter().map(|output| format!("{:?}", output.1)).collect();
    assert_has(
        &printed,
        &["Enter password: ", "mysql> ", "    -> ", "| 7 |", "1 row in set", "ERROR 1235", "Bye", "Exit(0)"],
    );
}

/// A StatefulSet of MySQL servers named books. The helper's script is what tells a replicated one from shards.
fn books(helper_script: &str) -> Session {
    let mut session = Session::new(1);
    session.ok(&format!(
        "kubectl create service clusterip books --clusterip=None --tcp=3306
        kubectl run tool --image=network-multitool
        kubectl apply -f - <<'EOF'
{{apiVersion: apps/v1, kind: StatefulSet, metadata: {{name: books}}, spec: {{
  serviceName: books, replicas: 2, selector: {{matchLabels: {{app: books}}}},
  template: {{metadata: {{labels: {{app: books}}}}, spec: {{containers: [
    {{name: server, image: 'mysql:8', env: [{{name: MYSQL_ALLOW_EMPTY_PASSWORD, value: '1'}}, {{name: MYSQL_DATABASE, value: shelf}}],
      volumeMounts: [{{name: data, mountPath: /var/lib/mysql, subPath: mysql}}]}},
    {{name: helper, image: 'acme/helper:1', command: [follow, '{helper_script}']}}]}}}},
  volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 1Gi}}}}}}}}]}}}}
EOF
        kubectl rollout status statefulset/books; sleep 2"
    ));
    session
}

fn on(ordinal: u32, statements: &str) -> String {
    format!("kubectl exec tool -- mysql -h books-{ordinal}.books shelf -e \"{statements}\"")
}

#[test]
fn replicas_refuse_writes_and_keep_the_primary_rows() {
    let mut session = books("start replica");
    session.ok(&on(0, "create table titles (name text); insert into titles values ('Emma')"));
    assert_has(&session.fails(&on(1, "insert into titles values ('Ulysses')")), &["ERROR 1290", "--super-read-only"]);
    session.ok("kubectl scale statefulset books --replicas=3; sleep 20; kubectl delete pods books-0 books-1; sleep 20");
    for ordinal in 0..3 {
        assert_eq!(session.ok(&on(ordinal, "select * from titles")), "name\nEmma\n");
    }
}

#[test]
fn ordinals_with_no_replication_hold_different_rows() {
    let mut session = books("nothing");
    for ordinal in 0..2 {
        session.ok(&on(ordinal, &format!("create table titles (id int); insert into titles values ({ordinal})")));
    }
    assert_eq!([0, 1].map(|ordinal| session.ok(&on(ordinal, "select * from titles"))), ["id\n0\n", "id\n1\n"]);
}
