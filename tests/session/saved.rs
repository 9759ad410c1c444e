//! Links, autosaves and downloaded scripts. The files in `version-1/` stand for what users keep: never change them.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use rollout_lab::commands::job::Pace;
use rollout_lab::manifest::time::SECOND;
use rollout_lab::session::{Action, Entry, MAX_LINK_LENGTH, Position, Saved, Session, Unreadable, seed_of};

use crate::slicing::printed;
use crate::{SEED, serving, snapshot};

const TEXT: &str = include_str!("version-1/session.json");
const LINK: &str = include_str!("version-1/link.txt");
const SCRIPT: &str = include_str!("version-1/session.sh");

/// Replays to the end, as the page does, and gives what was printed.
fn open(saved: &Saved) -> (Session, String) {
    let mut session = Session::replay(saved.seed, saved.log.clone());
    session.advance(saved.end, u32::MAX);
    let output = printed(&mut session);
    (session, output)
}

fn web_pods(session: &mut Session) -> Vec<String> {
    let names = session.query("kubectl get pods -l app=web -o jsonpath={..metadata.name}").output;
    names.split(' ').map(str::to_owned).collect()
}

#[test]
fn a_link_opens_at_the_same_moment_with_the_same_pods() {
    let mut session = serving();
    let pod = web_pods(&mut session).remove(1);
    session.start(1, "kubectl set image deployment/web web=demo:v2");
    // In the middle of a millisecond's timers, as stepping leaves it.
    (0..3).for_each(|_| assert!(session.step()));
    session.start(2, &format!("kubectl delete pod {pod}"));
    session.advance(session.now() + 20 * SECOND, u32::MAX);
    let end = snapshot(&mut session);
    session.seek(Position::at(session.now() - 18_765));

    let saved = Saved::from_link(&session.save().unwrap().to_link().unwrap()).unwrap();
    let (mut opened, _) = open(&saved);
    assert_eq!(snapshot(&mut opened), end);
    opened.seek(Position::at(saved.at));
    assert_eq!(snapshot(&mut opened), snapshot(&mut session));
    assert!(opened.divergences().is_empty());
}

fn assert_is_the_example(session: &mut Session, output: &str) {
    assert!(output.contains("hello 세계") && output.contains("successfully rolled out"), "{output}");
    let state = "kubectl get deployment web -o jsonpath='{..image} {.status.availableReplicas} '; cat note; ls scratch";
    let state = session.query(state).output;
    assert!(state.starts_with("demo:v2 3 it's $HOME\nls: "), "{state}");
}

#[test]
fn version_1_opens_whole() {
    for saved in [Saved::from_text(TEXT.as_bytes()).unwrap(), Saved::from_link(LINK.trim()).unwrap()] {
        assert_eq!((saved.seed, saved.at, saved.end, saved.log.len()), (u64::MAX, 31_500, 60_000, 14));
        assert_eq!((&*saved.drafts[0].1, saved.open.as_str(), saved.is_playing), ("# half-typed\n", "next.yaml", true));
        let (mut session, output) = open(&saved);
        assert_is_the_example(&mut session, &output);
        // A pod may have another name by now, but every command must end as it did.
        let ends = |log: &[Entry]| Vec::from_iter(log.iter().map(|entry| Some(entry.end?.1)));
        assert_eq!(ends(session.log()), ends(&saved.log));
    }
    let mut session = Session::new(seed_of(SCRIPT).unwrap().unwrap());
    let output = session.run(SCRIPT).output;
    assert_is_the_example(&mut session, &output);
}

#[test]
fn a_replay_takes_a_sibling_for_a_missing_pod_and_says_so() {
    let mut session = serving();
    let pod = web_pods(&mut session).remove(0);
    session.run(&format!("kubectl label pod/{pod} chosen=yes"));
    session.run(&format!("kubectl get pod -n default {pod} --show-labels | grep chosen"));
    session.run("kubectl get pod client");
    assert_eq!(session.log()[2].pods[0].owner, "Deployment/web");

    // Another seed names pods as another engine might.
    let mut saved = Saved::from_text(session.save().unwrap().to_text().unwrap().as_bytes()).unwrap();
    saved.seed = SEED + 1;
    saved.log[2..].iter_mut().for_each(|entry| entry.time += 10 * SECOND);
    saved.end += 20 * SECOND;
    saved.log[4].action = Action::Start { terminal: 1, script: "false".into(), pace: Pace::Typed };
    let (mut opened, _) = open(&saved);
    let sibling = opened.query("kubectl get pods -l chosen -o jsonpath={..metadata.name}").output;
    let expected = [
        format!("Pod `{pod}` is not there, so `{sibling}` of Deployment/web stands in."),
        "`false` ended with status 1, where it had ended with 0.".into(),
    ];
    opened.seek(Position::default());
    opened.advance(saved.end, u32::MAX);
    assert_eq!(Vec::from_iter(opened.divergences().iter().map(|divergence| divergence.text.english())), expected);
    assert_eq!(opened.divergences()[0].time, saved.log[2].time);
}

fn link_to(text: &[u8]) -> String {
    format!("#session=1.{}", BASE64.encode(miniz_oxide::deflate::compress_to_vec_zlib(text, 6)))
}

#[test]
fn a_link_that_is_cut_off_anywhere_is_refused() {
    let link = LINK.trim();
    for length in 0..link.len() {
        assert_eq!(Saved::from_link(&link[..length]).err(), Some(Unreadable::Damaged), "{length}");
    }
    assert!(Saved::from_link(&format!("{link}).")).is_ok());
}

#[test]
fn bad_links_name_their_cause() {
    let with = |fields: &str| link_to(format!(r#"{{"version":1,"seed":"1","at":0,{fields}}}"#).as_bytes());
    assert!(Saved::from_link(&with(r#""end":9,"log":[],"added later":1"#)).is_ok());
    for (link, cause) in [
        ("#session=2.anything".into(), Unreadable::Newer(2)),
        (link_to(br#"{"version":3}"#), Unreadable::Newer(3)),
        (format!("#session=1.{}", "A".repeat(MAX_LINK_LENGTH + 1)), Unreadable::TooLarge),
        (link_to(&vec![b' '; 5 << 20]), Unreadable::TooLarge),
        (with(r#""end":18446744073709551615,"log":[]"#), Unreadable::TooLarge),
        (with(&format!(r#""end":0,"log":[{}0]"#, "0,".repeat(20_000))), Unreadable::TooLarge),
        (with(&format!(r#""end":0,"log":[],"drafts":[{}0]"#, "0,".repeat(200))), Unreadable::TooLarge),
        (link_to(&[b'['; 100_000]), Unreadable::Damaged),
        (with(r#""end":9,"log":[{"at":5,"remove":"a"},{"at":4,"remove":"a"}]"#), Unreadable::Damaged),
        (with(r#""end":9,"log":[{"at":10,"remove":"a"}]"#), Unreadable::Damaged),
        (with(r#""end":9,"log":[{"at":0,"interrupt":0}]"#), Unreadable::Damaged),
        (with(r#""end":9,"log":[{"at":0,"launch":"x"}]"#), Unreadable::Damaged),
    ] {
        assert_eq!(Saved::from_link(&link).err(), Some(cause), "{link:.80}");
    }
}

#[test]
fn a_session_too_long_for_a_link_is_still_a_script() {
    let (mut session, mut random) = (Session::new(SEED), fastrand::Rng::with_seed(1));
    session.write_file("noise", &String::from_iter((0..MAX_LINK_LENGTH * 2).map(|_| random.alphanumeric())));
    session.start(1, "wc -c <noise");
    let saved = session.save().unwrap();
    assert!(saved.to_link().is_none());
    assert_eq!(Session::new(SEED).run(&saved.script()).output, printed(&mut session));
}

#[test]
fn a_script_replays_an_edit_and_goes_on_after_slips() {
    let mut session = serving();
    for slip in ["echo )", "if true", "exit 1", "set -e; false", "kubectl logs <pod>"] {
        session.start(2, slip);
    }
    let editor = session.start(1, "kubectl edit deployment web");
    session.advance(session.now() + 3 * SECOND, u32::MAX);
    let text = session.query("cat kubectl-edit-web.yaml").output;
    session.write_file("kubectl-edit-web.yaml", &text.replace("replicas: 4", "replicas: 2"));
    session.input(editor, "\n");
    session.advance(session.now() + 10 * SECOND, u32::MAX);

    let mut replay = Session::new(SEED);
    let script = session.save().unwrap().script();
    let output = replay.run(&script).output;
    assert_eq!((web_pods(&mut replay), web_pods(&mut session).len()), (web_pods(&mut session), 2), "{script}{output}");
}
