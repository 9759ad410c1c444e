//! A workload's card: a box of pods for each revision or run, over the state of the whole.

use rollout_lab::cluster::scene::{GroupView, WorkloadView};
use rollout_lab::words::{say, say_with};

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, KeyboardEvent};
use yew::TargetCast;
use yew::virtual_dom::ListenerKind;

use super::sections::{Section, workload_key};
use super::{StageProps, batch, hue, pod, rollout, unlisted};
use crate::markup::{Tag, div, span, tag};

pub fn card(props: &StageProps, section: &Section, workload: &WorkloadView) -> Tag {
    let is_dense = section.is_dense();
    let shown =
        workload.groups.iter().filter(|group| group.is_newest || !is_retired(group) || workload.rollout.is_none());
    let card = div("card").key(&workload_key(workload));
    let card = card.child(div("groups").children(&mut shown.map(|group| group_box(props, workload, group, is_dense))));
    if let Some(view) = &workload.batch {
        return card.child(batch::summary(props, workload, view));
    }
    match &workload.rollout {
        Some(view) => card.child(rollout::summary(props, workload, view)),
        None if workload.name.is_empty() => {
            card.child(div("label").text(&say_with("Pods with no owner in {}", &[&workload.namespace])))
        }
        None => card.child(props.title(workload.kind, &workload.namespace, &workload.name)),
    }
}

pub fn is_retired(group: &GroupView) -> bool {
    group.desired == 0 && group.pods.is_empty()
}

fn group_box(props: &StageProps, workload: &WorkloadView, group: &GroupView, is_dense: bool) -> Tag {
    let mut pods = group.pods.iter().map(|view| pod::card(props, &workload.namespace, group, view, is_dense));

    let caption = (!group.name.is_empty()).then(|| {
        let revision = if group.revision == 0 { String::new() } else { say_with("rev {}", &[&group.revision]) };
        let label = match group.kind {
            "ReplicaSet" => {
                tag("span", "label").child(span("wide", &[say("ReplicaSet"), " · "].concat())).text(&revision)
            }
            // A CronJob's runs differ in the ends of their names.
            "Job" if workload.kind == "CronJob" && group.name.len() > 4 => {
                span("label", &[say("Job"), " …", &group.name[group.name.len() - 4..]].concat())
            }
            "Job" => span("label", say("Job")),
            _ => span("label", &revision),
        };
        let title =
            props.opener("title", &group.kind.to_ascii_lowercase(), &workload.namespace, &group.name).child(label);
        let title = title
            .attr("title", &[&group.name, ": ", &group.images].concat())
            .child(tag("code", "").child(tag("bdi", "").text(&short_images(&group.images))));
        let meaning = if group.kind == "Job" {
            say("Succeeded pods / wanted completions")
        } else {
            say("Ready pods / wanted pods")
        };
        let count = span("count", &format!("{}/{}", group.ready, group.desired));
        div("row caption").child(title).child(count.attr("title", meaning))
    });
    div(&["group moves ", &hue(group.colour), if group.name.is_empty() { " ownerless" } else { "" }].concat())
        .key(&group.name)
        .attr("data-group", &group.name)
        .style(&format!("--pods:{}", group.pods.len().max(1)))
        .child(div("pods").on(ListenerKind::onkeydown, move_focus).children(&mut pods))
        .maybe(unlisted(group.current + group.terminating, group.pods.len()))
        .maybe(caption)
}

/// The arrow keys walk along a group's pods.
pub fn move_focus(event: &KeyboardEvent) {
    let pod: Element = event.target_unchecked_into();
    let neighbour = match event.key().as_str() {
        "ArrowLeft" => pod.previous_element_sibling(),
        "ArrowRight" => pod.next_element_sibling(),
        _ => None,
    };
    neighbour.map(|neighbour| neighbour.unchecked_into::<HtmlElement>().focus());
}

fn without_digest(image: &str) -> &str {
    image.split_once('@').map_or(image, |(name, _)| name)
}

/// Drops registries, folders and digests, which would crowd out the name and tag.
pub fn short_images(images: &str) -> String {
    let names: Vec<&str> =
        images.split(',').map(|image| without_digest(image).rsplit('/').next().unwrap_or(image).trim()).collect();
    names.join(", ")
}
