use std::cell::RefCell;
use std::rc::Rc;

use rollout_lab::lesson::{Attempt, Lesson, Part, Progress, Prose, Score, check};
use rollout_lab::session::Session;
use rollout_lab::session::journey::finish;

fn documented() -> &'static str {
    include_str!("../../docs/lessons.md").split("````").nth(1).unwrap().trim_start_matches("markdown\n")
}

fn failure(old: &str, new: &str) -> String {
    assert!(documented().contains(old), "{old}");
    check(&documented().replace(old, new), 1).unwrap_err()
}

fn as_challenge(par: &str) -> String {
    documented().replace("panels: stage why terminal", &format!("par: {par}"))
}

#[test]
fn the_documented_lesson_passes_however_it_was_saved() {
    for text in [documented().to_owned(), format!("\u{feff}{}", documented().replace('\n', " \r\n"))] {
        assert_eq!(check(&text, 1).unwrap(), "steps: 1, goals: 1");
        let lesson = Lesson::read(&text).unwrap();
        let (step, question) = (&lesson.steps[0], lesson.steps[0].question().unwrap());
        assert_eq!((&*lesson.title, lesson.settings.panels.as_deref()), ("Scaling", Some("stage why terminal")));
        assert_eq!((Prose::plain(&question.choices[question.answer]), step.hints.len()), ("No".into(), 1));
        assert_eq!(Prose::plain(&question.explanation), "Only a change to the pod template does.");
    }
}

#[test]
fn a_lesson_that_cannot_be_finished_fails_on_its_line() {
    assert!(failure("--replicas=4", "--replicas=3").starts_with("line 24: \"Four pods are ready\" is not met"));
    assert!(failure("= 4", "= 2").starts_with("line 24: \"Four pods are ready\" is met before its step"));
    assert!(failure("scale deployment/web", "scale deployment/wbe").starts_with("line 31: the block exits with 1\n"));
    assert!(failure("kubectl rollout status deployment/web", "while true; do sleep 1; done").starts_with("line 8:"));
}

#[test]
fn a_solution_that_only_works_in_a_hurry_fails() {
    let text = documented()
        .replace(
            "kubectl rollout status deployment/web",
            "kubectl run brief --image=busybox --restart=Never -- sleep 30",
        )
        .replace("kubectl scale deployment", "sleep 10; kubectl exec brief -- true && kubectl scale deployment");
    assert!(check(&text, 1).unwrap_err().starts_with("with a minute before each block, line 31:"));
}

#[test]
fn a_goal_cannot_bring_itself_about() {
    let text = documented().replace("test \"$(", "kubectl scale deployment/web --replicas=4; test \"$(");
    let session = &mut Session::new(1);
    let mut attempt =
        finish(Attempt::begin(Rc::new(Lesson::read(&text).unwrap()), &RefCell::new(&mut *session))).unwrap();
    for _ in 0..2 {
        attempt.observe(session);
        session.run("sleep 30");
    }
    assert_eq!((attempt.met, session.query("kubectl get pods -o name | wc -l").output.trim()), (vec![false], "2"));
}

#[test]
fn a_challenge_must_meet_its_par_and_need_solving() {
    assert!(check(&as_challenge("{failed: 0, seconds: 30}"), 1).unwrap().contains("0 failed requests in"));
    assert!(check(&as_challenge("{failed: 0, seconds: 0}"), 1).unwrap_err().starts_with("the solution costs"));
    let late = as_challenge("{failed: 0, seconds: 30}").replace(
        "status deployment/web",
        "status deployment/web; (sleep 300; kubectl scale deploy web --replicas 4) &",
    );
    assert_eq!(check(&late, 1).unwrap_err(), "the challenge solves itself within 15 minutes");
}

#[test]
fn a_score_counts_only_what_failed_after_the_set_up() {
    let traffic = "kubectl create service clusterip lost --tcp=80; lab traffic service/lost --rate 10; sleep 60";
    let text = as_challenge("{failed: 0, seconds: 30}").replace("kubectl rollout status deployment/web", traffic);
    let session = &mut Session::new(1);
    let mut attempt =
        finish(Attempt::begin(Rc::new(Lesson::read(&text).unwrap()), &RefCell::new(&mut *session))).unwrap();
    session.run("sleep 20");
    assert_eq!(attempt.cost(session), Score { failed: 200, seconds: 20 });
    finish(attempt.solve(&RefCell::new(&mut *session), 0)).unwrap();
    let score = attempt.score.unwrap();
    session.run("sleep 20");
    assert_eq!((attempt.cost(session), score.stars(Score { failed: 0, seconds: 30 })), (score, 2));
}

#[test]
fn mistakes_in_the_format_name_their_cause() {
    for (old, new, cause) in [
        ("# Scaling", "Scaling", "a lesson begins with its title"),
        ("## Ask for more", "", "line 17: a question belongs in a step"),
        ("panels: stage", "panels: stag", "line 1: panels takes editor, stage, why, terminal, timeline, not \"stag\""),
        ("panels:", "panel:", "line 1: the front matter takes panels, speed, group and par, not \"panel\""),
        ("panels: stage", "par: stage", "line 1: par takes two whole numbers"),
        ("- [ ] Yes", "- [x] Yes", "line 17: each choice begins with [ ]"),
        ("goal Four pods are ready", "goal", "line 24: a goal is a script with a label"),
        ("sh solution", "sh solutoin", "line 31: sh takes setup, goal, solution or fails, not \"solutoin\""),
        ("sh solution", "yaml solution a;b", "line 31: yaml takes a file name"),
        ("sh solution", "sh setup", "line 31: a setup block comes before the first step"),
        ("> See", "> ```sh solution\n> See", "line 28: a solution block cannot be inside a list or a quote"),
        ("> See", &"> ".repeat(5000), "line 28: lists, quotes and emphasis nest at most 16 deep"),
        ("## Ask for more", &"## More\n".repeat(31), "line 43: a lesson has at most 30 steps"),
        ("Scale `web`", &"x".repeat(1 << 18), "a lesson may hold at most 256 KiB"),
    ] {
        let message = failure(old, new);
        assert!(message.starts_with(cause), "{message}");
    }
}

#[test]
fn markup_stays_text() {
    let lesson =
        Lesson::read("# T\n## S\n<b>a</b> [b](javascript:x) ![c](https://c.example/c.png) <https://d.example>");
    let lesson = lesson.unwrap();
    let [Part::Prose(Prose::Element("p", children))] = &lesson.steps[0].parts[..] else { panic!("one paragraph") };
    let links = children.iter().filter_map(|child| if let Prose::Link(to, _) = child { Some(&**to) } else { None });
    assert_eq!(links.collect::<Vec<_>>(), ["https://d.example"]);
    assert_eq!(Prose::plain(children), "<b>a</b> b c https://d.example");
}

#[test]
fn stored_progress_opens_and_keeps_the_best_score() {
    let stored = r#"{"best":{"failed":9,"seconds":20},"files":[["a.yaml","b"]],"finished":true,"step":2,"version":1}"#;
    let (mut progress, par) = (Progress::read(stored), Score { failed: 10, seconds: 30 });
    assert_eq!((progress.step, progress.files.len(), progress.to_text()), (2, 1, stored.to_owned()));
    progress.record(Score { failed: 0, seconds: 31 }, par);
    assert_eq!(progress.best, Some(Score { failed: 9, seconds: 20 }));
    progress.record(Score { failed: 8, seconds: 30 }, par);
    assert_eq!(progress.best, Some(Score { failed: 8, seconds: 30 }));
}
