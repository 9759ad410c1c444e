//! Commands with so many objects that they work in slices.

use rollout_lab::session::{JobId, Position, Printed, Saved, Session};
use serde_json::Value;

use super::SEED;

const MAPS: usize = 300;

fn with_maps(count: usize) -> Session {
    let mut session = Session::new(SEED);
    let map =
        |number| format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: m{number}, labels: {{a: b}}}}}}\n");
    session.write_file("maps.yaml", &(0..count).map(|number| format!("---\n{}", map(number))).collect::<String>());
    assert_eq!(session.run("kubectl apply -f maps.yaml | grep -c created").output, format!("{count}\n"));
    session
}

fn count(session: &mut Session, selector: &str) -> usize {
    session.query(&format!("kubectl get configmaps -l {selector} -o name")).output.lines().count()
}

/// The slices that it took, and what was printed.
fn finish(session: &mut Session, job: JobId) -> (usize, String) {
    let (start, mut slices) = (session.now(), 1);
    while session.busy().is_some() {
        session.advance(start, 1);
        slices += 1;
    }
    assert!(!session.is_running(job));
    let text = |(_, printed)| if let Printed::Out(text) | Printed::Err(text) = printed { text } else { String::new() };
    (slices, session.take_output().into_iter().map(text).collect())
}

#[test]
fn each_verb_does_every_object_once_with_the_clock_still() {
    let mut session = with_maps(MAPS);
    for (script, mark) in [
        ("kubectl get configmaps -l a=b", "   0  "),
        ("kubectl get configmaps -l a=b -o yaml", "  kind: ConfigMap"),
        ("kubectl describe configmaps -l a=b", "Name: "),
        ("kubectl label configmaps -l a=b c=d", " labeled"),
        ("kubectl patch -f maps.yaml -p 'data: {e: f}'", " patched"),
        ("kubectl wait configmaps -l a=b --for=jsonpath={.data.e}=f", " condition met"),
        ("kubectl apply -f maps.yaml", " unchanged"),
        ("kubectl replace -f maps.yaml", " replaced"),
        ("kubectl delete -f maps.yaml", " deleted"),
        ("kubectl diff -f maps.yaml", "+kind: ConfigMap"),
        ("kubectl create -f maps.yaml", " created"),
    ] {
        let job = session.start(1, script);
        let (slices, output) = finish(&mut session, job);
        assert!(slices > 3, "{script}");
        assert_eq!(output.lines().filter(|line| line.contains(mark)).count(), MAPS, "{script}");
    }
}

#[test]
fn a_list_in_slices_is_one_document() {
    let mut session = with_maps(MAPS);
    let json: Value = serde_json::from_str(&session.run("kubectl get configmaps -l a=b -o json").output).unwrap();
    let yaml: Value = serde_yaml::from_str(&session.run("kubectl get configmaps -l a=b -o yaml").output).unwrap();
    assert_eq!((json["items"].as_array().unwrap().len(), &json), (MAPS, &yaml));
}

#[test]
fn the_cluster_waits_for_the_last_slice() {
    let mut session = Session::new(SEED);
    session.run("kubectl create deployment web --image=demo:v1 --replicas=200; kubectl rollout status deployment/web");
    let job = session.start(1, "kubectl label pods --all app=other --overwrite >/dev/null; kubectl get pods -o name");
    assert_eq!(finish(&mut session, job).1.lines().count(), 200, "the ReplicaSet has not yet made others");
}

#[test]
fn an_interrupted_write_replays_to_the_same_place() {
    let mut session = with_maps(MAPS);
    let job = session.start(1, "kubectl label configmaps -l a=b c=d; kubectl delete configmaps -l a=b");
    session.advance(session.now(), 3);
    session.interrupt(job);
    assert!(session.busy().is_none() && !session.is_running(job));
    let labelled = count(&mut session, "c=d");
    assert!((1..MAPS).contains(&labelled));
    session.run("sleep 5");

    let saved = Saved::from_text(session.save().unwrap().to_text().unwrap().as_bytes()).unwrap();
    let mut replay = Session::replay(saved.seed, saved.log);
    replay.seek(Position::at(saved.end));
    assert_eq!((count(&mut replay, "c=d"), count(&mut replay, "a=b")), (labelled, MAPS));
    assert!(replay.divergences().is_empty());
}

#[test]
fn a_long_look_leaves_the_future_alone_and_can_be_interrupted() {
    let mut session = with_maps(MAPS);
    let moment = session.position();
    session.run("sleep 5; kubectl delete configmaps -l a=b");
    session.seek(moment);
    let job = session.start(1, "kubectl describe configmaps -l a=b");
    assert_eq!(finish(&mut session, job).1.matches("Name: ").count(), MAPS);
    let job = session.start(1, "kubectl describe configmaps -l a=b");
    assert!(session.busy().is_some());
    session.interrupt(job);
    assert!(session.busy().is_none() && session.is_in_past() && session.futures().is_empty());
}

#[test]
fn stepping_never_stops_between_slices() {
    let mut session = with_maps(MAPS);
    let job = session.start(1, "kubectl label configmaps -l a=b c=d");
    finish(&mut session, job);
    session.step_back();
    assert_eq!((session.busy().is_none(), count(&mut session, "c=d")), (true, 0));
    while count(&mut session, "c=d") == 0 {
        assert!(session.step());
    }
    assert_eq!(count(&mut session, "c=d"), MAPS);
}

#[test]
fn gitops_applies_all_of_a_long_file_and_knows_each_namespace() {
    let mut session = with_maps(MAPS);
    let script = "kubectl create namespace shop
        { echo ---; kubectl create deployment web -n shop --image=demo:v1 --dry-run=client -o yaml; } >>maps.yaml
        lab gitops on maps.yaml && kubectl delete configmaps -l a=b && sleep 15";
    assert_eq!(session.run(script).status, 0);
    assert_eq!(count(&mut session, "a=b"), MAPS);
    let warns = |namespace| session.gitops_warning(namespace, "deployment/web").is_some();
    assert_eq!((warns("shop"), warns("default")), (true, false));
}
