//! Typed and scripted commands.

use rollout_lab::cluster::delays;
use rollout_lab::manifest::time::{HOUR, MINUTE, SECOND};
use rollout_lab::session::{Outcome, Printed, Session};

use crate::slicing::printed;
use crate::{SEED, serving};

#[test]
fn typed_commands_answer_while_the_clock_is_paused() {
    let mut session = serving();
    for script in [
        "k get pods | grep web",
        "POD=$(kubectl get pods -o name | tail -1); kubectl label $POD a=b; kubectl -n default describe $POD",
        "kubectl create configmap c --dry-run=client -o yaml | kubectl apply -f -",
    ] {
        let job = session.start(1, script);
        assert_eq!(session.take_output().pop(), Some((job, Printed::Exit(0))), "{script}");
    }
}

#[test]
fn a_typed_loop_soon_waits_for_the_clock() {
    let mut session = Session::new(SEED);
    let job = session.start(1, "while true; do kubectl get pods; done");
    assert!(session.is_running(job));
    assert_eq!(printed(&mut session).lines().count(), 8);
    session.advance(10 * delays::KUBECTL, u32::MAX);
    assert_eq!(printed(&mut session).lines().count(), 10);
}

#[test]
fn a_scripted_call_costs_its_latency_unless_a_sleep_covers_it() {
    let mut session = Session::new(SEED);
    session.run("kubectl get pods; kubectl get pods; kubectl get pods; sleep 1; kubectl get pods");
    assert_eq!(session.now(), 2 * delays::KUBECTL + SECOND);
}

#[test]
fn a_headless_wait_gives_up_only_without_a_time_out() {
    let mut session = Session::new(SEED);
    let outcome = session.run("kubectl get pods --watch\necho $?");
    assert_eq!(outcome.output, "error: gave up on a wait with no time-out after an hour of virtual time\n1\n");
    assert_eq!(session.now(), HOUR);
    let outcome = session.run("kubectl run p --image=demo:v1; kubectl wait --for=delete pod/p --timeout=2h");
    assert!(outcome.output.contains("timed out waiting"), "{}", outcome.output);
    assert_eq!(session.run("kubectl exec p -- sleep 7200"), Outcome { output: String::new(), status: 0 });
    let outcome = session.run("kubectl exec p -- sh -c 'while true; do sleep 1; done'");
    assert!(outcome.output.starts_with("error: gave up"), "{}", outcome.output);
    assert_eq!(session.now() / MINUTE, 6 * 60);
}

#[test]
fn each_terminal_keeps_its_variables_and_runs_several_jobs() {
    let mut session = Session::new(SEED);
    let sleeper = session.start(1, "A=1; sleep 10; echo late");
    session.start(1, "echo one$A");
    session.start(2, "echo two$A");
    assert_eq!(printed(&mut session), "one1\ntwo\n");
    session.interrupt(sleeper);
    assert_eq!(session.take_output(), [(sleeper, Printed::Exit(130))]);
    session.start(1, "echo $? $A");
    assert_eq!(printed(&mut session), "130 1\n");
    session.run("B=2; echo kept >f");
    assert_eq!(session.run("echo $B; cat f").output, "2\nkept\n");
}

#[test]
fn a_background_job_outlives_its_line() {
    let mut session = serving();
    let job = session.start(1, "kubectl port-forward service/web 8080:80 >/dev/null &");
    assert!(!session.is_running(job));
    assert_eq!(session.run("sleep 1; curl -s localhost:8080").output, "demo v1\n");
    session.start(1, "kill %1");
    assert_eq!(session.run("curl -s localhost:8080").status, 7);
}

#[test]
fn typed_input_reaches_a_shell_in_a_pod() {
    let mut session = serving();
    let job = session.start(1, "kubectl exec -it client -- sh");
    assert!(session.wants_input(job));
    session.input(job, "echo $HOSTNAME\n");
    session.advance(session.now() + SECOND, u32::MAX);
    assert!(printed(&mut session).ends_with("/ # client\n/ # "));
    session.input(job, "exit 3\n");
    session.advance(session.now() + SECOND, u32::MAX);
    assert_eq!(session.take_output().pop(), Some((job, Printed::Exit(3))));
    let watch = session.start(1, "kubectl get pods -w");
    assert!(session.is_running(watch) && !session.wants_input(watch));
}

#[test]
fn interrupting_run_with_rm_deletes_the_pod() {
    let mut session = serving();
    let job = session.start(1, "kubectl run guest --rm -it --image=busybox -- sh");
    session.advance(session.now() + 10 * SECOND, u32::MAX);
    assert!(printed(&mut session).ends_with("/ # "));
    session.interrupt(job);
    assert!(session.run("sleep 40; kubectl get pod guest").output.contains("NotFound"));
}

#[test]
fn a_watch_streams_through_a_pipeline_and_ends_with_it() {
    let mut session = serving();
    let script = "(sleep 5; kubectl delete pod client --wait=false >/dev/null) &
        kubectl get pods -w | grep Terminating | head -1 | awk '{print $1, $3}'";
    let start = session.now();
    assert_eq!(session.run(script).output, "client Terminating\n");
    assert_eq!(session.now() - start, 5 * SECOND);
}

#[test]
fn an_idle_session_settles() {
    let mut session = Session::new(SEED);
    session.start(1, "sleep 5");
    session.step();
    assert_eq!((session.now(), session.next_time()), (5 * SECOND, None));
}

#[test]
fn completes_commands_files_and_names() {
    let session = serving();
    assert_eq!(session.complete("echo a | kubec"), ["kubectl"]);
    assert_eq!(session.complete("kubectl apply -f w"), ["web.yaml"]);
    assert_eq!(session.complete("cat "), ["web.yaml"]);
    assert_eq!(session.complete("watch k logs cli"), ["client"]);
}

#[test]
fn a_throwaway_pod_takes_typed_lines_and_goes_when_input_ends() {
    let mut session = serving();
    let job = session.start(1, "kubectl run tmp --image=busybox --restart=Never --rm -it -- sh");
    for line in ["for i in 1 2; do\n", "  wget -qO- web\n", "done\n"] {
        session.advance(session.now() + 10 * SECOND, u32::MAX);
        assert!(session.wants_input(job));
        session.input(job, line);
    }
    session.advance(session.now() + SECOND, u32::MAX);
    let output = printed(&mut session);
    assert!(output.contains("demo v1\ndemo v1\n"), "{output}");
    session.close_input(job);
    session.advance(session.now() + 10 * SECOND, u32::MAX);
    assert_eq!(session.take_output().pop(), Some((job, Printed::Exit(0))));
    assert_eq!(session.query("kubectl get pod tmp").status, 1);
}

#[test]
fn a_typed_edit_waits_for_a_line() {
    let mut session = serving();
    let job = session.start(1, "kubectl edit deployment web");
    assert!(session.wants_input(job));
    session.start(2, "sed -i 's/replicas: 4/replicas: 2/' kubectl-edit-web.yaml");
    session.input(job, "\n");
    assert!(printed(&mut session).ends_with("deployment.apps/web edited\n"));
}
