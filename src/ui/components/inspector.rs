use rollout_lab::api::Kind;
use rollout_lab::cluster::scene::PodView;
use rollout_lab::words::{marked, say, say_count, term};
use web_sys::Event;
use yew::prelude::*;
use yew::virtual_dom::ListenerKind;

use crate::hooks::{element, reveal, use_after_render, use_language};
use crate::markup::{Tag, command_button, div, span, tag};
use crate::shared::Shared;
use crate::state::{Dispatch, Engine, Selection};

/// Each view's name, and the command before and after the object's name.
const VIEWS: [(&str, &str, &str); 3] = [
    (marked("Describe"), "describe", ""),
    ("YAML", "get", " -o yaml"),
    (marked("Logs"), "logs", " --all-containers --tail=200"),
];
const FAULTS: [(&str, &str); 3] =
    [(marked("Make unready"), "unready"), (marked("Hang"), "hang"), (marked("Crash"), "crash")];

#[derive(Properties, PartialEq)]
pub struct InspectorProps {
    pub engine: Engine,
    pub selection: Shared<Selection>,
    pub version: (u64, u64),
    pub dispatch: Dispatch,
}

#[component]
pub fn Inspector(props: &InspectorProps) -> Html {
    use_language();
    let InspectorProps { engine, selection, dispatch, .. } = props;
    let Selection { kind, namespace, name } = &**selection;
    let chosen = use_state(|| 0);
    let node = use_node_ref();
    let revealed = use_mut_ref(|| None);
    let is_new = revealed.replace(Some(selection.clone())).as_ref() != Some(selection);
    let panel = node.clone();
    use_after_render(Box::new(move || element(&panel).filter(|_| is_new).iter().for_each(|head| reveal(head))));
    let views = &VIEWS[..if kind == "pod" { 3 } else { 2 }];
    let shown = if *chosen < views.len() { *chosen } else { 0 };
    let object = [kind, "/", name].concat();
    let command = ["kubectl ", views[shown].1, " ", &object, views[shown].2].concat();
    let output = engine.borrow_mut().query(&[&command, " -n ", namespace].concat()).output;
    let is_gone =
        Kind::named(kind).is_none_or(|kind| engine.borrow().cluster().version(kind, namespace, name).is_none());

    let mut switches = views.iter().enumerate().map(|(index, view)| {
        let chosen = chosen.setter();
        let switch = tag("button", "").state("aria-pressed", index == shown).text(say(view.0));
        switch.on(ListenerKind::onclick, move |_: &Event| chosen.set(index))
    });
    let pod = engine.borrow().cluster().pod_named(namespace, name).filter(|_| kind == "pod");
    let pod = pod.as_ref();
    let delete =
        command_button(say("Delete"), dispatch, namespace, ["kubectl delete ", &object, " --wait=false"].concat());
    let actions = div("row wraps")
        .children(&mut fault_buttons(pod, namespace, dispatch).into_iter())
        .child(delete.attr("class", "danger"));
    let sort = Kind::named(kind).map(|kind| term(kind.kind).said()).unwrap_or_default();
    let head = div("head").node(&node).child(div("label").text(&sort)).child(tag("h2", "").text(name));
    if is_gone {
        return div("inspector").child(head.child(tag("p", "muted").text(say("It has been deleted.")))).into();
    }
    let head = head.maybe(pod.map(summary)).child(actions).child(
        div("row spread")
            .child(div("segments").children(&mut switches))
            .child(command_button(say("In terminal"), dispatch, namespace, command).attr("class", "quiet prints")),
    );
    let text =
        tag("pre", "scrolls").attr("tabindex", "0").text(if output.is_empty() { say("Nothing yet.") } else { &output });
    div("inspector").child(head).child(text).into()
}

fn summary(pod: &PodView) -> Tag {
    let readiness = if pod.is_ready { say("ready") } else { say("not ready") };
    let facts = [&pod.status, " · ", readiness, " · ", &say_count(pod.restarts, "{} restart", "{} restarts")].concat();
    let mut assumptions = pod.assumptions.iter().map(|sentence| tag("p", "assumption").text(&sentence.said()));
    div("")
        .child(span("muted", &facts))
        .child(div("muted").child(tag("code", "").text(&pod.image)))
        .children(&mut assumptions)
}

fn fault_buttons(pod: Option<&PodView>, namespace: &str, dispatch: &Dispatch) -> Vec<Tag> {
    let Some(pod) = pod else { return Vec::new() };
    // The fault in force turns into its cure, so the keyboard's focus stays where it is.
    let button = |&(label, fault): &(&'static str, &str)| {
        let is_in_force = pod.fault == Some(fault);
        let (label, fault) = if is_in_force { (marked("Heal"), "heal") } else { (label, fault) };
        let button =
            command_button(say(label), dispatch, namespace, ["lab fault pod/", &pod.name, " ", fault].concat());
        if is_in_force { button.attr("class", "primary") } else { button }
    };
    FAULTS.iter().map(button).collect()
}
