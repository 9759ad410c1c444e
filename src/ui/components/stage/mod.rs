//! The picture of the cluster: each Service above the pods that it selects.

mod batch;
mod claims;
mod crowd;
mod live;
mod meter;
mod nodes;
mod pod;
mod policies;
mod preview;
mod rollout;
mod route;
mod sections;
mod service;
mod workload;

use rollout_lab::api::Kind;
use rollout_lab::cluster::scene::{HUES, Scene};
use rollout_lab::words::{say, say_with, term};
use web_sys::{Element, Event};
use yew::prelude::*;
use yew::virtual_dom::ListenerKind;

use crate::following;
use crate::hooks::{element, find, scroll_within, use_after_render, use_language, use_motion};
use crate::markup::{Tag, button, div, icon, span, tag};
use crate::shared::Shared;
use crate::state::concern::Concern;
use crate::state::{Action, Dispatch, Selection, example};
pub use live::live;
use preview::Forwards;
use sections::{Section, sections};

const MAX_SECTIONS: usize = 40;
/// With more applications than this, only those that the user attends to are drawn in full.
const MAX_UNFOLDED: usize = 6;

#[derive(Properties, PartialEq)]
pub struct StageProps {
    pub scene: Shared<Scene>,
    pub selection: Option<Shared<Selection>>,
    #[prop_or_default]
    pub concern: Option<Shared<Concern>>,
    /// How to group the pods until the user chooses.
    #[prop_or_default]
    pub by_node: bool,
    /// The workload that the timeline follows.
    #[prop_or_default]
    pub followed: String,
    pub dispatch: Dispatch,
}

#[component]
pub fn Stage(props: &StageProps) -> Html {
    use_language();
    let node = use_node_ref();
    use_motion(&node);
    let grouping = use_state(|| None);
    let by_node = grouping.unwrap_or(props.by_node);
    let mut all = sections(&props.scene);
    let scroller = use_node_ref();
    let (scrolled, followed) = (scroller.clone(), &props.followed);
    let is_news = use_mut_ref(String::new).replace(followed.clone()) != *followed && all.len() > 1;
    use_after_render(Box::new(move || {
        let scroller = element(&scrolled).filter(|_| is_news);
        scroller.and_then(|scroller| find(&scroller, ".followed").map(|section| scroll_within(&scroller, &section)));
    }));

    // A client pod or a stray Service is no reason to shrink the one application on the stage.
    let is_application = |section: &Section| section.workloads.iter().any(|workload| !workload.name.is_empty());
    let applications = all.iter().filter(|section| is_application(section)).count();
    let folds = applications > MAX_UNFOLDED;
    for section in all.iter_mut().take(MAX_SECTIONS).filter(|_| folds) {
        let is_chosen = props.selection.as_ref().is_some_and(|selection| section.shows(selection));
        section.is_folded = section.can_fold() && !is_chosen && !props.follows(section);
    }
    let is_compact = |section| applications > usize::from(is_application(section));
    let mut shown = all.iter().take(MAX_SECTIONS).map(|section| section_card(props, section, is_compact(section)));
    let class = if folds { "sections folding" } else { "sections" };
    let layout = if by_node { nodes::fleet(props) } else { div(class).children(&mut shown) };
    let more = (all.len() > MAX_SECTIONS && !by_node).then(|| {
        tag("p", "hint")
            .text(&say_with("{} more are not drawn. kubectl get lists them all.", &[&(all.len() - MAX_SECTIONS)]))
    });
    let is_spotlit = props.concern.as_ref().is_some_and(|concern| concern.lights_any(&props.scene));
    let content = div(if is_spotlit { "stage spotlit" } else { "stage" })
        .node(&node)
        .html(html! { <Forwards /> })
        .child(layout)
        .maybe(more)
        .maybe((all.is_empty() && !by_node).then(|| empty_cluster(&props.dispatch)));
    let content = content.maybe(claims::unused(props)).maybe(not_simulated(props)).child(ghosts());
    div("scrolls")
        .node(&scroller)
        .child(content)
        .child(legend(!all.is_empty()))
        .child(nodes::switch(by_node, &grouping.setter()))
        .into()
}

/// One-click releases, for as long as the example's Deployment is the only one.
pub fn try_bar(scene: &Scene, dispatch: &Dispatch) -> Option<Tag> {
    let is_alone = scene.workloads.iter().filter(|workload| workload.rollout.is_some()).nth(1).is_none();
    let version = format!("v{}", example::next_version(scene).filter(|_| is_alone)?);
    let ship = |label: &str, image_tag: &str| {
        tag("button", "")
            .attr("title", &say_with("Apply with image demo:{}", &[&image_tag]))
            .text(label)
            .on_click(dispatch, Action::Ship(image_tag.into()))
    };
    let is_first = scene.workloads.iter().all(|workload| workload.groups.len() == 1);
    let lead = if is_first { say("Start here: roll out a new version") } else { say("Roll out another version") };
    Some(
        div("row bar tries")
            .child(span("lead", lead))
            .child(ship(&say_with("Ship {}", &[&version]), &version).attr("class", "accent"))
            .child(span("muted or", say("or break it with")))
            .child(ship(say("Bad image"), "not-found"))
            .child(ship(say("Crash loop"), "crash")),
    )
}

fn section_card(props: &StageProps, section: &Section, is_compact: bool) -> Tag {
    let mut routes = section.routes.iter().map(|route| route::card(props, route));
    let mut services = section.services.iter().map(|service| service::card(props, section, service));
    let mut workloads = section
        .workloads
        .iter()
        .map(|workload| workload::card(props, section, workload).children(&mut policies::lines(props, workload)));
    let routed = if section.routes.is_empty() { "" } else { "routed " };
    let followed = if props.follows(section) { "followed " } else { "" };
    div(&["section ", routed, followed, if is_compact { "compact " } else { "" }, section.pod_style()].concat())
        .key(&section.key())
        .style(&format!(
            "--width:{};--cards:{}",
            section.width_in_pods(),
            section.services.len().max(section.workloads.len())
        ))
        .maybe((!section.routes.is_empty()).then(|| div("routes").children(&mut routes)))
        .maybe((!section.services.is_empty()).then(|| div("services").children(&mut services)))
        .child(div("workloads").children(&mut workloads))
        .child(route::wires(section, service::wires(section)))
}

/// A layer whose children are removed when their animations end.
fn ghosts() -> Tag {
    div("ghosts")
        .attr("aria-hidden", "true")
        .on(ListenerKind::onanimationend, |event: &Event| event.target_unchecked_into::<Element>().remove())
}

fn legend(has_pods: bool) -> Tag {
    let probes = tag("span", "").child(icon("pass")).child(icon("fail")).text(say("recent probe results"));
    let hints = [span("", say("Click a pod to inspect, break or delete it.")), probes];
    div("row wraps legend").children(&mut hints.into_iter().filter(|_| has_pods))
}

fn empty_cluster(dispatch: &Dispatch) -> Tag {
    div("empty")
        .child(icon("logo"))
        .child(tag("h2", "").text(say("Three nodes, and nothing running")))
        .child(
            tag("p", "muted").text(say(
                "Paste a manifest into the editor and apply it, or type a tutorial's commands in the terminal.",
            )),
        )
        .child(button("", say("Start from the example"), dispatch, Action::Restart { is_empty: false }))
}

fn not_simulated(props: &StageProps) -> Option<Tag> {
    let objects = &props.scene.not_simulated;
    let mut names = objects.iter().map(|object| tag("code", "").text(object));
    (!objects.is_empty())
        .then(|| div("row wraps stored").child(span("label", say("Stored, not simulated"))).children(&mut names))
}

impl StageProps {
    fn follows(&self, section: &Section) -> bool {
        section.workloads.iter().any(|workload| following::key(workload) == self.followed)
    }

    /// A button that shows this object in the inspector.
    fn opener(&self, class: &str, kind: &str, namespace: &str, name: &str) -> Tag {
        let selection = Selection { kind: kind.into(), namespace: namespace.into(), name: name.into() };
        let is_selected = self.selection.as_deref() == Some(&selection);
        tag("button", class).state("aria-pressed", is_selected).on_click(&self.dispatch, Action::Inspect(selection))
    }

    /// `SERVICE web`, with the namespace unless it is the default one.
    fn title(&self, kind: &'static str, namespace: &str, name: &str) -> Tag {
        let place = (namespace != "default").then(|| span("muted", &[namespace, "/"].concat()));
        let name_tag = tag("b", "").maybe(place).text(name);
        let short = Kind::named(kind).and_then(|kind| kind.short_names.first().copied()).unwrap_or(kind);
        let label = tag("span", "label").child(span("roomy", &term(kind).said())).child(span("tight", short));
        self.opener("title", &kind.to_ascii_lowercase(), namespace, name)
            .attr("title", name)
            .child(label)
            .child(name_tag)
    }
}

pub fn hue(colour: u32) -> String {
    format!("hue-{}", colour % HUES)
}

fn unlisted(total: u32, listed: usize) -> Option<Tag> {
    (total as usize > listed).then(|| span("unlisted", &say_with("and {} more", &[&(total as usize - listed)])))
}
