//! What each rollout waits for, and what else is wrong now, each followed to its cause and its remedy.

use rollout_lab::words::{say, say_with, term};
use std::rc::Rc;

use rollout_lab::api::Kind;
use rollout_lab::cluster::scene::{RolloutState, RolloutView, Scene, ServiceView};
use rollout_lab::cluster::why::{Chain, Remedy};
use rollout_lab::cluster::{Cluster, about, short_name};

use super::{SideProps, headlined, lighting};
use crate::components::worded;
use crate::markup::{Tag, command_button, div, span, tag};
use crate::state::concern::Concern;

const MAX_CARDS: usize = 3;
/// Asking takes time in proportion to an object's pods.
const MAX_ASKED: usize = 100;

struct Subject<'a> {
    kind: &'static str,
    namespace: &'a str,
    name: &'a str,
    rollout: Option<&'a RolloutView>,
}

pub fn cards(props: &SideProps, cluster: &Cluster) -> Tag {
    let (mut cards, mut remedies) = (Vec::new(), Vec::new());
    for subject in subjects(&props.scene).into_iter().take(MAX_ASKED) {
        let Subject { kind, namespace, name, rollout } = subject;
        let chain = Kind::named(&kind.to_ascii_lowercase()).and_then(|kind| cluster.why(kind, namespace, name).ok());
        let chain = chain.unwrap_or_default();
        // A Service and its Deployment often suffer from the same thing.
        let remedy = chain.remedy.as_ref().map(|remedy| [namespace, &remedy.object, &remedy.field].concat());
        let is_news = remedy.as_ref().is_some_and(|remedy| !remedies.contains(remedy));
        if is_news || rollout.is_some_and(|rollout| rollout.waiting_for.is_some()) {
            remedies.extend(remedy);
            cards.push(card(props, &subject, chain));
        }
        if cards.len() == MAX_CARDS {
            break;
        }
    }
    div("waits").children(&mut cards.into_iter())
}

/// Those that are known to wait come first.
fn subjects(scene: &Scene) -> Vec<Subject<'_>> {
    let (mut waiting, mut others) = (Vec::new(), Vec::new());
    let plain = |kind, namespace, name| Subject { kind, namespace, name, rollout: None };
    for workload in &scene.workloads {
        let (namespace, rollout) = (&workload.namespace, workload.rollout.as_ref());
        let subject = Subject { rollout, ..plain(workload.kind, namespace, &workload.name) };
        if workload.name.is_empty() {
            let unready = workload.groups.iter().flat_map(|group| &group.pods).filter(|pod| !pod.is_ready);
            others.extend(unready.map(|pod| plain("Pod", namespace, &pod.name)));
        } else if rollout.is_some_and(|rollout| rollout.waiting_for.is_some()) {
            waiting.push(subject);
        } else {
            others.push(subject);
        }
    }
    // While a crowd is on the move its workload speaks for it, as asking the Service means a look at every pod.
    let is_moving = |service: &&ServiceView| !service.crowds.is_empty() && (1..service.total).contains(&service.ready);
    others.extend(
        scene
            .services
            .iter()
            .filter(|service| !is_moving(service))
            .map(|service| plain("Service", &service.namespace, &service.name)),
    );
    others.extend(scene.routes.iter().map(|route| plain(route.kind, &route.namespace, &route.name)));
    waiting.append(&mut others);
    waiting
}

fn card(props: &SideProps, subject: &Subject, chain: Chain) -> Tag {
    let sentence = |(title, sentence): &(String, _)| {
        let name = title.split_once('/').map_or("", |(kind, name)| if kind == "pod" { short_name(name) } else { name });
        about(name, sentence).said()
    };
    let waiting_for = subject.rollout.and_then(|rollout| Some(rollout.waiting_for.as_ref()?.said()));
    let symptom = waiting_for.or_else(|| chain.steps.first().map(sentence)).unwrap_or_default();
    // The cause is all that the chain says about its last object.
    let cause = chain.steps.chunk_by(|left, right| left.0 == right.0).skip(1).last().map(|steps| {
        let words: Vec<String> = steps.iter().map(sentence).collect();
        tag("p", "cause").child(span("label", say("Cause"))).child(span("", &words.join(" ")))
    });
    let is_overdue = subject.rollout.is_some_and(|rollout| rollout.state == RolloutState::DeadlineExceeded);
    let remedy = chain.remedy.as_ref();
    let warning = remedy.and_then(|remedy| props.engine.borrow().gitops_warning(subject.namespace, &remedy.object));
    let title = [&term(subject.kind).said(), " ", subject.name].concat();
    let card = div(if is_overdue { "callout bad" } else { "callout" })
        .key(&[subject.namespace, &title].concat())
        .attr("tabindex", "0")
        .child(div("label").text(&title))
        .child(headlined(tag("p", "").attr("role", "status"), &symptom))
        .maybe(cause)
        .maybe(remedy.map(|remedy| advice(props, subject.namespace, remedy)))
        .maybe(
            warning.map(|warning| tag("p", "cause").child(span("label", say("Note"))).child(span("", &warning.said()))),
        );
    let (namespace, scene) = (subject.namespace.to_owned(), props.scene.clone());
    lighting(card, &props.dispatch, Rc::new(move || Concern::of_chain(&chain, &namespace, &scene)))
}

fn advice(props: &SideProps, namespace: &str, remedy: &Remedy) -> Tag {
    let (advice, command) = (remedy.advice.said(), remedy.command());
    let mut words = tag("span", "");
    if !remedy.field.is_empty() {
        let field = remedy.field.rsplit_once("template.spec.").map_or(&*remedy.field, |parts| parts.1);
        let mut path = tag("code", "setting").attr("title", &say_with("{} in {}", &[&remedy.field, &remedy.object]));
        for key in field.split_inclusive('.') {
            path = path.text(key).child(tag("wbr", ""));
        }
        words = words.child(path);
    }
    // The button is the end of the sentence, or all of it.
    let lead = command.as_ref().and_then(|command| advice.trim_end_matches(['.', '`']).strip_suffix(command));
    let words = worded(words, lead.map_or(&advice, |lead| lead.trim_end_matches('`')));
    let button = command
        .map(|command| command_button("", &props.dispatch, namespace, command.clone()).child(span("", &command)));
    tag("p", "remedy")
        .child(span("label", if remedy.field.is_empty() { say("Next") } else { say("Change") }))
        .child(words)
        .maybe(button)
}
