//! Seeking, stepping, looking at the past and acting in it.

use rollout_lab::manifest::time::{MINUTE, SECOND, Time};
use rollout_lab::session::{Position, Printed, Session};

use crate::slicing::printed;
use crate::{serving, snapshot};

const COMMANDS: [&str; 9] = [
    "kubectl set image deployment/web web=demo:v2; kubectl rollout status deployment/web",
    "kubectl set image deployment/web web=demo:crash",
    "kubectl set image deployment/web web=demo:not-found",
    "kubectl rollout undo deployment/web",
    "kubectl rollout restart deployment/web",
    "kubectl scale deployment/web --replicas=$((RANDOM % 6 + 1))",
    "kubectl delete $(kubectl get pods -l app=web -o name | head -1)",
    "kubectl get pods --watch >>watched",
    "for i in 1 2 3; do date >>dates; sleep 2.5; done",
];

/// Types commands that `seed` chooses, at times that it chooses, and runs straight to `end`.
fn straight(seed: u64, end: Time) -> Session {
    let (mut session, mut random) = (serving(), fastrand::Rng::with_seed(seed));
    loop {
        let next = session.now() + if random.u8(..4) == 0 { 0 } else { random.u64(..12 * SECOND) };
        session.advance(next.min(end), u32::MAX);
        if next > end {
            return session;
        }
        session.start(random.u32(..3), COMMANDS[random.usize(..COMMANDS.len())]);
    }
}

#[test]
fn seeking_to_any_time_equals_running_straight_to_it() {
    let start = serving().now();
    for seed in 0..6 {
        let (mut session, mut random) = (straight(seed, MINUTE), fastrand::Rng::with_seed(!seed));
        let mut times: Vec<Time> = (0..4).map(|_| random.u64(start..MINUTE)).collect();
        let last_action = session.log().last().unwrap().time;
        times.extend([last_action, last_action - 1, MINUTE]);
        random.shuffle(&mut times);
        for time in times {
            session.seek(Position::at(time));
            assert_eq!(snapshot(&mut session), snapshot(&mut straight(seed, time)), "seed {seed} at {time}");
            // None of these may leave a trace.
            if time < MINUTE {
                session.start(1, "kubectl get pods --watch");
                session.advance(time + random.u64(..MINUTE - time), u32::MAX);
                session.checkpoint();
                session.step_back();
            }
        }
    }
}

/// A finished rollout to v2, and the moment before it began.
fn rolled() -> (Session, Time) {
    let mut session = serving();
    let before = session.now() + SECOND;
    session.advance(before + SECOND, u32::MAX);
    session.run("kubectl set image deployment/web web=demo:v2; kubectl rollout status deployment/web; sleep 5");
    (session, before)
}

fn typed(session: &mut Session, script: &str) -> String {
    session.take_output();
    session.start(1, script);
    printed(session)
}

const IMAGE: &str = "kubectl get deployment web -o jsonpath={..image}";

#[test]
fn stepping_back_retraces_stepping_forward() {
    let (mut session, before) = rolled();
    session.seek(Position::at(before));
    let mut stops = Vec::new();
    for _ in 0..30 {
        session.step();
        stops.push((session.position(), session.cluster().decision_count()));
    }
    for stop in stops.into_iter().rev().skip(1) {
        session.step_back();
        assert_eq!((session.position(), session.cluster().decision_count()), stop);
    }
    (0..200).for_each(|_| session.step_back());
    assert_eq!(session.position(), Position::default());
}

#[test]
fn a_command_that_only_reads_shows_the_past_and_keeps_the_future() {
    let (mut session, before) = rolled();
    let (end, entries, last) = (session.now(), session.log().len(), snapshot(&mut session));
    session.seek(Position::at(before));
    assert_eq!(typed(&mut session, IMAGE), "demo:v1");
    assert_eq!(typed(&mut session, "for p in $(kubectl get pods -o name); do echo $p; done | grep -c web"), "4\n");
    typed(&mut session, "kubectl apply -f web.yaml --dry-run=server; kubectl config current-context; nonsense");
    let (_, has_written) = session.start_with(1, "cat draft", &[("draft".into(), "unsaved".into())]);
    assert_eq!((printed(&mut session).as_str(), has_written), ("unsaved", false));

    let watch = session.start(1, "kubectl get replicasets --watch -o custom-columns=IMAGE:..image");
    assert!(!printed(&mut session).contains("demo:v2"));
    session.advance(end, u32::MAX);
    assert!(printed(&mut session).contains("demo:v2") && session.is_running(watch));
    session.interrupt(watch);
    assert_eq!(session.take_output(), [(watch, Printed::Exit(130))]);
    assert_eq!((session.log().len(), session.futures().len(), session.is_in_past()), (entries, 0, false));
    assert_eq!(snapshot(&mut session), last);
}

#[test]
fn whatever_writes_starts_a_new_future() {
    for script in [
        "kubectl scale deployment web --replicas=1",
        "kubectl get pods -o name | xargs kubectl delete",
        "sleep 90; kubectl delete pod client",
        "kubectl get pods >list",
        "kubectl config set-context --current --namespace=other",
    ] {
        let (mut session, before) = rolled();
        session.seek(Position::at(before));
        session.start(1, script);
        assert_eq!((session.futures().len(), session.is_in_past()), (1, false), "{script}");
        session.advance(3 * MINUTE, u32::MAX);
        assert_eq!(session.query(&format!("{IMAGE} -n default")).output, "demo:v1");
    }
}

#[test]
fn a_variable_set_while_looking_serves_the_next_action() {
    let (mut session, before) = rolled();
    session.seek(Position::at(before));
    typed(&mut session, "POD=$(kubectl get pods -l app=web -o name | head -1)");
    let pod = typed(&mut session, "echo -n ${POD#pod/}");
    assert!(pod.starts_with("web-") && session.is_in_past());
    assert!(typed(&mut session, "kubectl delete $POD").contains(&pod));
    session.advance(MINUTE, u32::MAX);
    let mut replay = Session::replay(crate::SEED, session.log().to_vec());
    replay.advance(MINUTE, u32::MAX);
    assert_eq!(snapshot(&mut replay), snapshot(&mut session));
}

#[test]
fn each_old_future_can_be_brought_back() {
    let (mut session, before) = rolled();
    let mut ends = vec![snapshot(&mut session)];
    for version in ["v3", "crash"] {
        session.seek(Position::at(before));
        session.run(&format!("kubectl set image deployment/web web=demo:{version}; sleep 40"));
        session.checkpoint();
        ends.push(snapshot(&mut session));
    }
    for (end, image) in ends.iter().zip(["demo:v2", "demo:v3", "demo:crash"]) {
        assert_eq!(session.parting(&session.futures()[0]), before);
        session.bring_back(0);
        assert_eq!(snapshot(&mut session), *end);
        session.seek(Position::at(session.now() - SECOND));
        assert_eq!((session.query(IMAGE).output.as_str(), session.futures().len()), (image, 2));
    }
}

#[test]
fn a_progress_deadline_is_one_skip_away() {
    let mut session = serving();
    session.run("kubectl set image deployment/web web=demo:not-found; sleep 2");
    let start = session.now();
    assert!(session.skip_ahead());
    let reason = session.query("kubectl get deployment web -o jsonpath={.status.conditions[*].reason}").output;
    assert!(reason.contains("ProgressDeadlineExceeded"), "{reason}");
    assert!((595 * SECOND..605 * SECOND).contains(&(session.now() - start)));
}

#[test]
fn skipping_and_stepping_stay_put_when_only_traffic_is_coming() {
    let mut session = Session::new(crate::SEED);
    session.run("kubectl create deployment web --image=demo:v1 --port=8080; kubectl expose deployment web; sleep 9");
    assert_eq!(session.run("lab traffic service/web --rate 20").status, 0);
    let position = session.position();
    assert!(!session.skip_ahead() && !session.step());
    assert_eq!(session.position(), position);
}
