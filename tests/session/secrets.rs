//! However a value got into a Secret, it stays out of a link.

use rollout_lab::session::Session;

use crate::SEED;

const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n";

/// The session as a script, without its Secrets' values.
fn hidden(session: &Session) -> String {
    let mut saved = session.save().unwrap();
    assert!(session.hide_secrets(&mut saved), "{}", saved.script());
    saved.script()
}

#[test]
fn every_way_to_make_a_secret_hides_its_value_and_still_replays() {
    let applied = |rest: &str| format!("kubectl apply -f - <<EOF\n{SECRET}{rest}\nEOF");
    for script in [
        "kubectl create secret generic db --from-literal=key=hunter".into(),
        "kubectl create secret generic db \\\n  --from-literal 'key=hunter two' --from-literal=b=\"a hunter\"".into(),
        "PASS=hunter; kubectl create secret generic db --from-literal=key=$PASS".into(),
        "export PASS='hunter'\nkubectl create secret generic db --from-literal=key=\"db://me:$PASS@db\"".into(),
        "echo hunter >pw; A=$(cat pw)-two; kubectl create secret generic db --from-literal=key=x$A".into(),
        "echo -n hunter >key; kubectl create secret generic db --from-file=key".into(),
        "echo key=hunter-2 >env; kubectl create secret generic db --from-env-file=env; kubectl delete secret none"
            .into(),
        "kubectl create secret generic db; kubectl patch secret db -p '{\"stringData\":{\"key\":\"hunter\"}}'".into(),
        applied("data:\n  key: aHVudGVy\ntype: Opaque"),
        applied("data:\n  key: $(echo -n hunter | base64)"),
        applied("data: {key: 'aHVudGVy'}"),
        applied("stringData:\n  key: |\n    # hunter\n\n    more: hunter\n  other: \"hunter\" # old"),
        applied("stringData:\n  key:\n    hunter"),
    ] {
        let mut session = Session::new(SEED);
        session.run(&script);
        let script = hidden(&session);
        assert!(!script.contains("hunter") && !script.contains("aHVudGVy"), "{script}");
        let mut replay = Session::new(SEED);
        let output = replay.run(&script).output;
        let value = replay.query("kubectl get secret db -o jsonpath={.data.key} | base64 -d").output;
        assert_eq!(value, "redacted", "{script}\n{output}");
    }
}

#[test]
fn a_deleted_secret_and_one_never_applied_are_hidden_too() {
    let mut session = Session::new(SEED);
    session.write_file("token", "s3cr3t-t0ken\n");
    session.run("kubectl create secret generic gone --from-file=token");
    session.run("kubectl delete secret gone; echo Authorization: s3cr3t-t0ken");
    session.write_file("draft.yaml", &format!("{SECRET}stringData:\r\n  key: hunter\r\n  [broken"));
    let script = hidden(&session);
    assert!(!script.contains("hunter") && !script.contains("s3cr3t"), "{script}");
}

#[test]
fn what_only_looks_like_a_value_stays() {
    let mut session = Session::new(SEED);
    let others = "kubectl create configmap c --from-literal=colour=blue\nkubectl create deployment postgres --image=postgres --replicas=3";
    session.run(others);
    session.write_file("both.yaml", &format!("kind: ConfigMap\ndata:\n  size: large\n---\n{SECRET}"));
    assert!(!session.hide_secrets(&mut session.save().unwrap()));
    session.run("kubectl create secret generic db --from-literal=user=postgres --from-literal=pin=3");
    let script = hidden(&session);
    assert!(script.contains(others) && script.contains("size: large") && script.contains("user=redacted"), "{script}");
}
