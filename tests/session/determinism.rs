//! However a session is played, paused, examined or rewound, it gives the same bytes.

use rollout_lab::manifest::time::{HOUR, MINUTE, SECOND, Time};
use rollout_lab::session::{Position, Session};

use crate::slicing::{play, printed};
use crate::{SEED, serving, snapshot};

const END: Time = 2 * MINUTE;

/// A rollout that has just begun, with three terminals following it.
fn rolling() -> Session {
    let mut session = serving();
    session.start(1, "kubectl get pods --watch | grep -v Pending");
    session.start(
        2,
        "for i in $(seq 20); do echo $RANDOM $(kubectl get pods -o name | wc -l) | tee -a counts; sleep 1; done",
    );
    session.start(3, "kubectl set image deployment/web web=demo:v2; kubectl rollout status deployment/web; date");
    session
}

fn finish(session: &mut Session) -> (String, String) {
    assert!(session.advance(END, u32::MAX));
    (printed(session), snapshot(session))
}

#[test]
fn slicing_time_changes_nothing() {
    let straight = finish(&mut rolling());
    assert!(straight.0.contains("successfully rolled out"), "{}", straight.0);
    for seed in 0..5 {
        let mut session = rolling();
        assert_eq!((play(&mut session, END, seed), snapshot(&mut session)), straight, "slices of seed {seed}");
    }
}

#[test]
fn a_checkpoint_in_the_middle_of_rollout_status_goes_on_alike() {
    let straight = finish(&mut rolling());
    let mut session = rolling();
    session.advance(session.now() + 2 * SECOND, u32::MAX);
    let (before, middle) = (printed(&mut session), session.position());
    assert!(before.contains("Waiting for deployment") && !before.contains("successfully"), "{before}");
    session.checkpoint();
    for _ in 0..2 {
        let (after, state) = finish(&mut session);
        assert_eq!((before.clone() + &after, state), straight);
        session.seek(middle);
        assert!(session.checkpoints().any(|position| position == session.position()));
    }
}

/// Types, interrupts and edits at odd moments. Gives what was printed, and some positions with their snapshots.
fn improvise(session: &mut Session) -> (String, Vec<(Position, String)>) {
    let (mut seen, mut random) = (Vec::new(), fastrand::Rng::with_seed(1));
    let shell = session.start(4, "kubectl exec -i client -- sh");
    for round in 0..12 {
        session.advance(session.now() + 3 * SECOND, random.u32(..60));
        match round % 4 {
            0 => session.input(shell, "wget -qO- http://web\n"),
            1 => session.write_file("note", &format!("{round}\n")),
            2 => drop(session.start(5, "kubectl delete $(kubectl get pods -l app=web -o name | head -1)")),
            _ => {
                let job = session.start(6, "sleep 100");
                session.interrupt(job);
            }
        }
        seen.push((session.position(), snapshot(session)));
    }
    session.close_input(shell);
    (finish(session).0, seen)
}

#[test]
fn replaying_the_log_gives_the_same_bytes() {
    let mut session = rolling();
    let (output, _) = improvise(&mut session);
    let mut replay = Session::replay(SEED, session.log().to_vec());
    assert!(play(&mut replay, END, 3).ends_with(&output));
    assert_eq!(snapshot(&mut replay), snapshot(&mut session));
}

#[test]
fn seeking_equals_running_straight_there() {
    let mut session = rolling();
    let (_, mut seen) = improvise(&mut session);
    fastrand::Rng::with_seed(2).shuffle(&mut seen);
    for (position, state) in seen {
        session.seek(position);
        assert_eq!(snapshot(&mut session), state);
    }
    let mut straight = rolling();
    let time = straight.now() + 4321;
    straight.advance(time, u32::MAX);
    let mut session = rolling();
    finish(&mut session);
    session.seek(Position::at(time));
    assert_eq!(snapshot(&mut session), snapshot(&mut straight));
}

#[test]
fn acting_in_the_past_starts_a_new_future() {
    let mut session = serving();
    let (past, entries) = (session.position(), session.log().len());
    session.run("kubectl scale deployment web --replicas=9; sleep 600");
    session.checkpoint();
    session.seek(past);
    session.run("sleep 700");
    session.seek(Position::at(past.time + 650 * SECOND));
    assert_eq!(session.query("kubectl get deployment web -o jsonpath={.status.replicas}").output, "4");
    assert_eq!(session.log().len(), entries + 1);
}

#[test]
fn queries_change_nothing() {
    let straight = finish(&mut rolling());
    let mut session = rolling();
    while !session.advance(30 * SECOND, 25) {
        session.query("kubectl describe pods; kubectl diff -f web.yaml; echo a >web.yaml; kubectl get pods -w");
        session.query("kubectl create deployment other --image=demo:v1 --dry-run=server");
        session.query("kubectl expose deployment web --name=other --port=80 --type=NodePort --dry-run=server");
        assert!(session.query("kubectl delete pods --all").output.ends_with("may not change the cluster\n"));
    }
    assert_eq!(finish(&mut session), straight);
}

#[test]
fn the_seed_decides_names() {
    let names =
        |seed| Session::new(seed).run("kubectl create deployment web --image=demo:v1; sleep 1; kubectl get pods");
    assert_eq!(names(1), names(1));
    assert_ne!(names(1), names(2));
}

#[test]
fn checkpoints_thin_out_with_age() {
    let mut session = Session::new(SEED);
    session.start(1, "while true; do sleep 0.1; done");
    session.advance(10 * HOUR, u32::MAX);
    let times: Vec<Time> = session.checkpoints().map(|position| position.time).collect();
    let gaps: Vec<Time> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
    assert!(times[0] == 0 && times.len() <= 64, "{times:?}");
    assert!(gaps[0] >= 3 * gaps[gaps.len() - 1], "{gaps:?}");
}

#[test]
fn the_oldest_history_is_forgotten_when_the_log_is_full() {
    let mut session = Session::new(SEED);
    for round in 0..50 {
        session.write_file("big", &format!("{round}\n{}", " ".repeat(1 << 20)));
    }
    assert!((1..32).contains(&session.log().len()));
    assert!(session.save().is_none());
    session.seek(Position::default());
    assert_eq!(session.query("head -1 big").output, format!("{}\n", 49 - session.log().len()));
    session.seek(Position::at(0));
    assert_eq!(session.query("head -1 big").output, "49\n");
}

#[test]
fn the_log_reads_as_a_script_that_does_the_same() {
    let mut session = Session::new(SEED);
    session.write_file("a b", "it's $HOME\n");
    session.write_file("raw", "EOF\r\n'");
    session.start(1, "cat 'a b' raw; sleep 1");
    session.advance(3 * SECOND, u32::MAX);
    let clock = session.start(1, "while true; do date +%S; sleep 2; done");
    session.advance(6500, u32::MAX);
    session.interrupt(clock);
    session.remove_file("raw");
    let reader = session.start(1, "read name; echo hello $name; ls");
    session.advance(8 * SECOND, u32::MAX);
    session.input(reader, "you\n");
    let expected = r#"# Rollout Lab session, version 1, seed 7
# Replay it with: rollout-lab run FILE
cat >'a b' <<'EOF'
it's $HOME
EOF
printf %s 'EOF'$'\r''
'\''' >'raw'
cat 'a b' raw; sleep 1
sleep 2
{
while true; do date +%S; sleep 2; done
} & jobID=$!
sleep 3.500
kill $jobID
rm -f -- 'raw'
{
sleep 1.500
printf %s 'you
'
} | {
read name; echo hello $name; ls
}
"#;
    let script = session.save().unwrap().script();
    assert_eq!(script, expected.replace("ID", &clock.to_string()));
    assert_eq!(Session::new(SEED).run(&script).output, printed(&mut session));
}
