//! A target for each parser. Each also uses what was parsed, since a value that is wrongly let in fails only later.

use rollout_lab::advice;
use rollout_lab::api::{Labels, Quantity, Selector};
use rollout_lab::cluster::Cluster;
use rollout_lab::lesson::{Lesson, Progress};
use rollout_lab::manifest::jsonpath::Template;
use rollout_lab::manifest::time::MINUTE;
use rollout_lab::manifest::yaml;
use rollout_lab::session::{Saved, Session};
use rollout_lab::shell;
use serde_json::{Value, json};

type Target = (&'static str, fn(&[u8]));

pub const ALL: &[Target] = &[
    ("manifest", manifest),
    ("shell", script),
    ("flags", flags),
    ("selector", selector),
    ("jsonpath", jsonpath),
    ("template", go_template),
    ("kustomize", kustomize),
    ("quantity", quantity),
    ("link", link),
    ("lesson", lesson),
];

/// Input may rightly ask for years of work, so it gets a few frames of the page's.
const MAX_STEPS: u32 = 300;

const SETTING: &str = "kubectl create deployment web --image=demo:v1 --replicas=2 --port=8080
kubectl expose deployment web --port=80 --target-port=8080
kubectl run client --image=busybox -- sleep 1000000
kubectl create configmap settings --from-literal=a=b
kubectl set image deployment/web demo=demo:v2
kubectl rollout status deployment/web";

thread_local! {
    static EMPTY: Cluster = Cluster::new(1);
    static BUSY: Cluster = {
        let mut session = Session::new(1);
        assert_eq!(session.run(SETTING).status, 0);
        session.cluster().clone()
    };
    static LIST: Value = json!({"kind": "List", "items": [
        {"metadata": {"name": "a", "labels": {"app": "web", "a.b/c": "é"}}, "spec": {"replicas": 3, "ratio": 0.5}},
        {"metadata": {"name": "b"}, "status": {"conditions": [{"type": "Ready", "status": "True"}, null, [[1]]]}},
    ]});
}

fn type_into(session: &mut Session, script: &str) {
    let job = session.start(0, script);
    session.close_input(job);
    session.advance(session.now() + MINUTE, MAX_STEPS);
    session.interrupt(job);
}

fn manifest(input: &[u8]) {
    let text = yaml::decode_text(input);
    let stream = yaml::read_text(&text);
    for document in &stream.documents {
        yaml::print(&document.value);
    }
    let mut session = Session::from_cluster(EMPTY.with(Cluster::clone));
    for found in advice::Appraiser::default().appraise(&text, session.cluster(), "default").diagnostics {
        let mut ranges = found.fix.iter().map(|fix| &fix.range).chain([&found.range]);
        assert!(ranges.all(|range| text.get(range.clone()).is_some()), "{}: not in the text", found.explanation);
    }
    let cursor = text.char_indices().nth(text.len() / 2).map_or(text.len(), |(offset, _)| offset);
    advice::complete(&text, cursor);
    advice::hover(&text, cursor);
    if stream.error.is_none() {
        session.write_file("input.yaml", &text);
        type_into(&mut session, "kubectl apply -f input.yaml && sleep 5 && kubectl get -f input.yaml -o wide");
        session.query("kubectl describe -f input.yaml");
        session.cluster().scene();
    }
}

fn script(input: &[u8]) {
    let (text, mut session) = (yaml::decode_text(input), Session::from_cluster(EMPTY.with(Cluster::clone)));
    shell::is_incomplete(&text);
    type_into(&mut session, &text);
}

/// The words of a `kubectl` or `lab` call, between spaces.
fn flags(input: &[u8]) {
    let (text, mut session) = (yaml::decode_text(input), Session::from_cluster(BUSY.with(Cluster::clone)));
    let (program, rest) = text.strip_prefix("lab ").map_or(("kubectl", text.as_str()), |rest| ("lab", rest));
    let words: Vec<String> = rest.split(' ').map(shell::quote).collect();
    session.complete(&format!("{program} {rest}"));
    type_into(&mut session, &format!("{program} {}", words.join(" ")));
    session.cluster().scene();
}

fn selector(input: &[u8]) {
    let Ok(selector) = Selector::parse(&String::from_utf8_lossy(input)) else { return };
    assert!(Selector::parse(&selector.to_string()).is_ok_and(|again| again == selector), "{selector}");
    if let Ok(written) = selector.to_label_selector() {
        Selector::from_label_selector(&written);
    }
    selector.matches(&Labels::from([("app".into(), "web".into()), ("size".into(), "3".into())]));
}

fn jsonpath(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    for template in [Template::parse(&text), Template::parse_relaxed(&text)].into_iter().flatten() {
        LIST.with(|list| drop([true, false].map(|allows_missing| template.render(list, allows_missing))));
    }
}

fn go_template(input: &[u8]) {
    let script = format!("kubectl get service web -o go-template={}", shell::quote(&String::from_utf8_lossy(input)));
    Session::from_cluster(BUSY.with(Cluster::clone)).query(&script);
}

fn kustomize(input: &[u8]) {
    let mut session = Session::from_cluster(EMPTY.with(Cluster::clone));
    session.write_file("web.yaml", include_str!("../../static/example.yaml"));
    session.write_file("kustomization.yaml", &yaml::decode_text(input));
    type_into(&mut session, "kubectl kustomize");
}

fn quantity(input: &[u8]) {
    let Ok(quantity) = Quantity::parse(&String::from_utf8_lossy(input)) else { return };
    let canonical = quantity.to_string();
    assert_eq!(Quantity::parse(&canonical).map(Quantity::milli), Ok(quantity.milli()), "{canonical}");
    quantity.plus(quantity, 250_000).with_milli(quantity.whole()).to_string();
}

/// A fragment, or else the JSON in one, since no mutation gets past the checksum.
fn link(input: &[u8]) {
    let Ok(saved) = Saved::from_link(&String::from_utf8_lossy(input)).or_else(|_| Saved::from_text(input)) else {
        return;
    };
    if let Some(link) = saved.to_link() {
        assert_eq!(Saved::from_link(&link).map(|again| again.to_text()), Ok(saved.to_text()));
    }
    saved.script();
    Session::replay(saved.seed, saved.log).advance(saved.end, MAX_STEPS);
}

fn lesson(input: &[u8]) {
    let text = yaml::decode_text(input);
    Progress::read(&text);
    if let Ok(lesson) = Lesson::read(&text) {
        assert!(!lesson.steps.is_empty());
        let mut questions = lesson.steps.iter().filter_map(|step| step.question());
        assert!(questions.all(|question| question.answer < question.choices.len()));
    }
}
