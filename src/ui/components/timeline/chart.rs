//! One workload's pods by revision, between its floor and ceiling, over the requests that failed.

use rollout_lab::cluster::history::Sample;
use rollout_lab::cluster::scene::{Scene, WorkloadView};
use rollout_lab::manifest::time::Time;
use rollout_lab::words::{say, say_with};
use yew::prelude::*;

use super::commands::commands;
use crate::components::stage::hue;
use crate::following::key;
use crate::hooks::use_language;
use crate::markup::{Tag, div, span, tag};
use crate::state::Engine;
use crate::state::clock::readout;

/// The drawing's own units, which the stylesheet stretches to fit. Across, they are hundredths of a percent.
const WIDTH: u64 = 10_000;
const HEIGHT: u64 = 100;

#[derive(Clone, Copy, PartialEq)]
pub struct Window {
    pub from: Time,
    pub length: Time,
}

impl Window {
    pub fn holds(self, time: Time) -> bool {
        (self.from..=self.from + self.length).contains(&time)
    }

    pub fn x(self, time: Time) -> u64 {
        time.saturating_sub(self.from).min(self.length) * WIDTH / self.length
    }

    pub fn percent(self, time: Time) -> String {
        format!("{}.{:02}%", self.x(time) / 100, self.x(time) % 100)
    }
}

#[derive(Properties, PartialEq)]
pub struct ChartProps {
    pub engine: Engine,
    pub chosen: String,
    /// Tells the sides of a comparison apart.
    pub title: Option<&'static str>,
    pub window: Window,
    /// The last chart has the commands under it.
    pub is_last: bool,
    /// Changes when what it reads from the engine may have.
    pub version: (u64, usize, u64),
}

/// The chosen workload, or else the first that has rollouts.
pub fn charted<'a>(scene: &'a Scene, chosen: &str) -> Option<&'a WorkloadView> {
    let mut all = scene.workloads.iter().filter(|workload| workload.rollout.is_some());
    all.clone().find(|workload| key(workload) == chosen).or(all.next())
}

#[component]
pub fn Chart(props: &ChartProps) -> Html {
    use_language();
    let session = props.engine.borrow();
    let (mut cluster, window) = (session.latest(), props.window);
    let mut scene = cluster.outline();
    // A workload that is deleted later takes its history with it.
    if !props.chosen.is_empty() && scene.workloads.iter().all(|workload| key(workload) != props.chosen) {
        (cluster, scene) = (session.cluster(), session.cluster().outline());
    }
    let workload = charted(&scene, &props.chosen);
    let samples = workload.map_or(&[][..], |workload| cluster.history(&workload.namespace, &workload.name));
    let is_charted = |index: &usize| workload.is_some_and(|workload| std::ptr::eq(workload, &scene.workloads[*index]));
    let services = scene.services.iter().filter(|service| service.workloads.iter().any(is_charted));
    let failures: Vec<_> =
        services.flat_map(|service| cluster.failed_requests(&service.namespace, &service.name)).collect();

    let plot = div("plot")
        .child(div("apart").child(pods(samples, cluster.now(), window)))
        .maybe(samples.is_empty().then(|| span("vacancy muted", say("A Deployment's pods will be charted here."))))
        .maybe(props.title.as_ref().map(|title| span("whose", say(title))));
    let limits = samples.last().map(|last| {
        let [ceiling, floor] = [last.ceiling, last.floor].map(|count| y(count, tallest(samples)));
        let apart = format!("--level:max({floor}%, {ceiling}% + 0.9em)");
        div("key")
            .child(span("ceiling", &say_with("ceiling {}", &[&last.ceiling])).style(&format!("--level:{ceiling}%")))
            .child(span("floor", &say_with("floor {}", &[&last.floor])).style(&apart))
    });
    let lost: u64 = failures.iter().map(|failure| u64::from(failure.1)).sum();
    let chart = div("chart")
        .child(plot)
        .child(limits.unwrap_or_else(|| div("key")))
        .child(failure_marks(&failures, window))
        .child(span("lost", &if lost > 0 { say_with("{} failed", &[&lost]) } else { String::new() }));
    if !props.is_last {
        return chart.into();
    }
    chart.child(commands(session.log(), window)).child(span("until", &readout(window.from + window.length))).into()
}

fn drawing(class: &str) -> Tag {
    let view = format!("0 0 {WIDTH} {HEIGHT}");
    tag("svg", class).attr("viewBox", &view).attr("preserveAspectRatio", "none").attr("aria-hidden", "true")
}

fn tallest(samples: &[Sample]) -> u32 {
    let height = |sample: &Sample| sample.pods.iter().map(|level| level.1).sum::<u32>().max(sample.ceiling);
    samples.iter().map(height).max().unwrap_or(0).max(1)
}

fn y(count: u32, tallest: u32) -> u64 {
    HEIGHT - u64::from(count.min(tallest)) * HEIGHT / u64::from(tallest)
}

/// Available pods are stacked solid, and those on their way pale above them.
fn pods(samples: &[Sample], end: Time, window: Window) -> Tag {
    let (tallest, mut paths) = (tallest(samples), Vec::<(String, String)>::new());
    let mut draw = |class: String, shape: String| match paths.iter_mut().find(|path| path.0 == class) {
        Some(path) => path.1 += &shape,
        None => paths.push((class, shape)),
    };
    let (mut floor, mut ceiling) = (String::new(), String::new());
    for (index, sample) in samples.iter().enumerate() {
        let until = samples.get(index + 1).map(|next| next.time);
        let (left, right, mut stacked) = (window.x(sample.time), window.x(until.unwrap_or(end)), 0);
        for (line, count) in [(&mut floor, sample.floor), (&mut ceiling, sample.ceiling)] {
            let (start, reach) = (if line.is_empty() { 'M' } else { 'L' }, until.map_or(WIDTH, |_| right));
            if reach > left {
                *line += &format!("{start}{left} {}H{reach}", y(count, tallest));
            }
        }
        let available = |colour| sample.available.iter().find(|level| level.0 == colour).map_or(0, |level| level.1);
        let coming =
            sample.pods.iter().map(|&(colour, count)| (colour, count.saturating_sub(available(colour)), " pale"));
        for (colour, count, shade) in sample.available.iter().map(|level| (level.0, level.1, "")).chain(coming) {
            let (bottom, top) = (y(stacked, tallest), y(stacked + count, tallest));
            stacked += count;
            if right > left && top < bottom {
                draw(["area ", &hue(colour), shade].concat(), format!("M{left} {bottom}V{top}H{right}V{bottom}Z"));
            }
        }
    }
    paths.push(("limit".into(), floor + &ceiling));
    drawing("").children(&mut paths.iter().map(|(class, shape)| tag("path", class).attr("d", shape)))
}

/// A bar for each second with failures. Even one failure shows.
fn failure_marks(failures: &[&(Time, u32)], window: Window) -> Tag {
    let most = failures.iter().map(|failure| failure.1).max().unwrap_or(0).max(1);
    let shown = failures.iter().filter(|failure| window.holds(failure.0));
    let bars: String =
        shown.map(|(time, count)| format!("M{} 0V{}", window.x(*time), HEIGHT - y(*count, most) / 2)).collect();
    drawing("failures").child(tag("path", "").attr("d", &bars))
}
