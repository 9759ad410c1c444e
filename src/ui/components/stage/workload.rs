//! A workload's card: a box of pods for each revision or run, over the state of the whole.

use rollout_lab::cluster::scene::{GroupView, Speck, WorkloadView};
use rollout_lab::words::{say, say_with};

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, KeyboardEvent};
use yew::virtual_dom::ListenerKind;
use yew::{Html, TargetCast};

use super::sections::{Section, workload_key};
use super::{StageProps, batch, crowd, hue, pod, rollout, unlisted};
use crate::markup::{Tag, div, span, tag};

pub fn card(props: &StageProps, section: &Section, workload: &WorkloadView) -> Tag {
    let is_dense = section.is_dense();
    let shown =
        workload.groups.iter().filter(|group| group.is_newest || !is_retired(group) || workload.rollout.is_none());
    let card = div("card").key(&workload_key(workload));
    let card = card.child(div("groups").children(&mut shown.map(|group| group_box(props, workload, group, is_dense))));
    let card = card.html(crowd_of(props, workload).unwrap_or_default());
    if let Some(view) = &workload.batch {
        return card.child(batch::summary(props, workload, view));
    }
    match &workload.rollout {
        Some(view) => card.child(rollout::summary(props, workload, view)),
        None if workload.name.is_empty() && workload.namespace == "default" => {
            card.child(div("label").text(say("Pods with no owner")))
        }
        None if workload.name.is_empty() => {
            card.child(div("label").text(&say_with("Pods with no owner in {}", &[&workload.namespace])))
        }
        None => card.child(props.title(workload.kind, &workload.namespace, &workload.name)),
    }
}

pub fn is_retired(group: &GroupView) -> bool {
    group.desired == 0 && group.pods.is_empty() && group.crowd.is_empty()
}

/// All revisions share one drawing, in which new pods take the places of old ones.
fn crowd_of(props: &StageProps, workload: &WorkloadView) -> Option<Html> {
    const FEWEST_COLUMNS: usize = 40;
    let specks: Vec<Speck> = workload.groups.iter().flat_map(|group| &group.crowd).copied().collect();
    let wanted = workload.rollout.as_ref().map_or(workload.groups.first()?.desired, |rollout| rollout.ceiling);
    // Far more may be wanted than can ever be made.
    let expected = (wanted as usize).min(specks.len().next_power_of_two() * 2);
    (!specks.is_empty()).then(|| crowd::crowd(props, specks, expected, FEWEST_COLUMNS))
}

fn group_box(props: &StageProps, workload: &WorkloadView, group: &GroupView, is_dense: bool) -> Tag {
    let mut places = 0;
    let mut pods = group.pods.iter().flat_map(|view| {
        let gaps = (std::mem::replace(&mut places, view.place + 1)..view.place)
            .map(|place| tag("i", "").key(&format!("/{place}")));
        gaps.chain([pod::card(props, &workload.namespace, group, view, is_dense)])
    });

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
        .style(&format!("--pods:{}", group.pods.last().map_or(1, |last| last.place + 1)))
        .child(match group.crowd.is_empty() {
            true => div("pods").on(ListenerKind::onkeydown, move_focus).children(&mut pods),
            false => crowd::tally(&group.crowd),
        })
        .maybe(unlisted(group.current + group.terminating, group.pods.len() + group.crowd.len()))
        .maybe(caption)
}

/// The arrow keys walk along a group's pods.
pub fn move_focus(event: &KeyboardEvent) {
    let pod: Element = event.target_unchecked_into();
    let next = match event.key().as_str() {
        "ArrowLeft" => Element::previous_element_sibling,
        "ArrowRight" => Element::next_element_sibling,
        _ => return,
    };
    let neighbour = std::iter::successors(next(&pod), next).find(|neighbour| neighbour.tag_name() == "BUTTON");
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
