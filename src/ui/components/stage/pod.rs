//! A pod's card. Every stage has its own outline, glyph and word, so colour only tells the revision.

use rollout_lab::cluster::scene::{Countdown, GroupView, PodStage, PodView, ProbeView};
use rollout_lab::manifest::time::SECOND;
use rollout_lab::words::{joined, say, say_count, say_with, term};
use yew::prelude::*;

use super::StageProps;
use super::live::Live;
use crate::hooks::use_language;
use crate::markup::{Tag, icon, span, tag};

pub fn shape(stage: PodStage) -> &'static str {
    match stage {
        PodStage::Pending => "pending",
        PodStage::Creating => "creating",
        PodStage::Blocked => "blocked",
        PodStage::NotReady => "not-ready",
        PodStage::Ready => "ready",
        PodStage::Crashing => "crashing",
        PodStage::Completed => "completed",
        PodStage::Terminating => "terminating",
    }
}

pub fn word(stage: PodStage) -> &'static str {
    say(match stage {
        PodStage::Pending => "Pending",
        PodStage::Creating => "Creating",
        PodStage::Blocked => "Cannot start",
        PodStage::NotReady => "Running, not ready",
        PodStage::Ready => "Ready",
        PodStage::Crashing => "Crashing",
        PodStage::Completed => "Completed",
        PodStage::Terminating => "Terminating",
    })
}

/// Kubernetes' own reason, where that says more than the stage.
pub fn status(pod: &PodView) -> &str {
    match pod.stage {
        PodStage::Creating if pod.status.starts_with("Init") => &pod.status,
        PodStage::Blocked | PodStage::Crashing => &pod.status,
        stage => word(stage),
    }
}

pub fn identified(button: Tag, pod: &PodView) -> Tag {
    button.attr("data-pod", &pod.name).attr("data-image", &pod.image).state("data-ready", pod.is_ready)
}

pub fn card(props: &StageProps, namespace: &str, group: &GroupView, pod: &PodView, is_dense: bool) -> Tag {
    let (shape, word) = (shape(pod.stage), status(pod));
    let is_rebuilt = group.pods.iter().any(|sibling| sibling.build > 1) && pod.stage != PodStage::Creating;
    let build = is_rebuilt.then(|| say_with("build {}", &[&pod.build]));
    let description =
        [pod.name.as_str(), ": ", word, if is_rebuilt { ", " } else { "" }, build.as_deref().unwrap_or_default()]
            .concat();
    let card = identified(
        props.opener(&[if is_dense { "pod " } else { "pod moves " }, shape].concat(), "pod", namespace, &pod.name),
        pod,
    )
    .key(&pod.name)
    .flag("data-lit", props.concern.as_ref().is_some_and(|concern| concern.lights(namespace, group, &pod.name)))
    .attr("title", &description);
    if is_dense {
        // Tab stops once at a group of tiles, not at each of a hundred.
        return card
            .attr("aria-label", &description)
            .attr("tabindex", if group.pods[0].name == pod.name { "0" } else { "-1" })
            .child(icon(shape));
    }
    let detail = match pod.fault {
        Some(fault) => span("detail fault", &say_with("fault: {}", &[&term(fault)])),
        None if pod.restarts > 0 => span("detail", &say_count(pod.restarts, "{} restart", "{} restarts")),
        None => span("detail", &pod.node),
    };
    let assumed = (!pod.assumptions.is_empty())
        .then(|| span("assumed", say("assumed")).attr("title", &joined("\n", pod.assumptions.to_vec()).said()));
    let build = build.map(|build| span(if pod.build > 1 { "build later" } else { "build" }, &build));
    let foot = match &pod.countdown {
        Some(countdown) => countdown_bar(countdown),
        None => tag("span", "foot")
            .children(
                &mut pod
                    .probes
                    .iter()
                    .filter(|probe| !probe.results.is_empty())
                    .map(|probe| probe_marks(probe, pod.probes.len() == 1)),
            )
            .into(),
    };
    card.child(tag("span", "name").child(tag("b", "").text(short_name(&pod.name, Some(group)))).child(icon(shape)))
        .child(breakable(word))
        .child(detail)
        .maybe(build)
        .children(&mut pod.claims.iter().map(super::claims::mark))
        .maybe(assumed)
        .html(foot)
}

/// What tells a pod from its siblings.
pub fn short_name<'a>(pod: &'a str, group: Option<&GroupView>) -> &'a str {
    let own = group.and_then(|group| match group.kind {
        // A DaemonSet's pod ends in five random letters. A StatefulSet's name is its identity, so it stays whole.
        "ControllerRevision" => pod.rsplit('-').next().filter(|end| end.parse::<u32>().is_err()),
        _ => pod.strip_prefix(&group.name)?.strip_prefix('-'),
    });
    own.unwrap_or(pod)
}

/// Lets `ImagePullBackOff` wrap between its words.
fn breakable(status: &str) -> Tag {
    let mut word = tag("span", "word");
    let mut start = 0;
    for (index, _) in status.match_indices(|letter: char| letter.is_ascii_uppercase()).skip(1) {
        if !status[index..].starts_with("Off") {
            word = word.text(&status[start..index]).child(tag("wbr", ""));
            start = index;
        }
    }
    word.text(&status[start..])
}

fn probe_marks(probe: &ProbeView, is_only: bool) -> Tag {
    let passes = probe.results.iter().filter(|has_passed| **has_passed).count();
    let title = say_with("{} probe: {} of the last {} passed", &[&term(probe.kind), &passes, &probe.results.len()]);
    let initial = (!is_only || probe.kind != "Readiness")
        .then(|| span("", &term(probe.kind).said().chars().take(1).collect::<String>()));
    let mut marks = probe.results.iter().map(|has_passed| icon(if *has_passed { "pass" } else { "fail" }));
    tag("span", "probe").attr("title", &title).maybe(initial).children(&mut marks)
}

#[derive(Properties, PartialEq)]
struct CountdownProps {
    countdown: Countdown,
}

pub fn countdown_bar(countdown: &Countdown) -> Html {
    html! { <CountdownBar countdown={countdown.clone()} /> }
}

/// It follows the clock by itself, so that the stage around it need not.
#[component]
fn CountdownBar(CountdownProps { countdown }: &CountdownProps) -> Html {
    use_language();
    let now = use_context::<Live>().map_or(0, |live| live.engine.borrow().now());
    let (left, whole) = (countdown.until.saturating_sub(now), countdown.until.saturating_sub(countdown.from));
    let bar = tag("span", "countdown").style(&format!("--left:{}%", left * 100 / whole.max(1)));
    tag("span", "foot").text(&say_with(countdown.label, &[&left.div_ceil(SECOND)])).child(bar).into()
}
