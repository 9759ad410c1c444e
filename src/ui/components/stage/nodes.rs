//! The stage grouped by node: each node's state, what its pods have requested of it, and the pods that have none.

use rollout_lab::api::Quantity;
use rollout_lab::cluster::scene::{GroupView, NodeView, PodView, Speck, WorkloadView};
use rollout_lab::words::{say, say_with};
use web_sys::Event;
use yew::UseStateSetter;
use yew::virtual_dom::ListenerKind;

use super::workload::{is_retired, move_focus, short_images};
use super::{StageProps, crowd, hue, pod, unlisted};
use crate::markup::{Tag, command_button, div, icon, span, tag};

/// With more pods than this on one node, or more nodes, pods are drawn as tiles.
const MAX_CARDS: u32 = 12;
const NODE_COLUMNS: usize = 20;
const MAX_KEYS: usize = 12;

type Group<'a> = (&'a WorkloadView, &'a GroupView);

pub fn switch(by_node: bool, choose: &UseStateSetter<Option<bool>>) -> Tag {
    let choice = |label: &str, is_node: bool| {
        let setter = choose.clone();
        let button = tag("button", "").state("aria-pressed", by_node == is_node).text(label);
        button.on(ListenerKind::onclick, move |_: &Event| setter.set(Some(is_node)))
    };
    let choices = div("segments").child(choice(say("ReplicaSet"), false)).child(choice(say("Node"), true));
    div("row grouping").attr("role", "group").attr("aria-label", say("Group by")).text(say("Group by")).child(choices)
}

pub fn fleet(props: &StageProps) -> Tag {
    let (fleet, workloads) = (&props.scene.fleet, props.scene.workloads.iter());
    let groups = workloads.flat_map(|workload| workload.groups.iter().map(move |group| (workload, group)));
    let groups: Vec<Group> = groups.filter(|group| !is_retired(group.1)).collect();
    let unplaced = groups.iter().flat_map(|group| &group.1.pods).filter(|pod| pod.node.is_empty()).count();
    let unplaced = (unplaced + specks_on(None, &groups).len()) as u32;
    let is_dense =
        fleet.nodes.iter().map(|node| node.pods).chain([fleet.total, unplaced]).any(|count| count > MAX_CARDS);
    let mut cards = fleet.nodes.iter().map(|node| card(props, node, &groups, is_dense));
    let queue = (unplaced > 0).then(|| {
        div("card queue")
            .child(span("label", say("Waiting for a node")))
            .child(pods_on(props, None, &groups, is_dense).0)
    });
    let add = command_button(say("Add node"), &props.dispatch, "default", "lab node add 1".into());
    let foot = div("row wraps keys").child(add).children(&mut groups.iter().take(MAX_KEYS).map(key));
    let foot = foot.child(span("muted", say("Bars show what pods request, not what they use.")));
    div(if is_dense { "fleet dense" } else { "fleet" })
        .child(div("nodes").children(&mut cards))
        .maybe(unlisted(fleet.total, fleet.nodes.len()))
        .maybe(queue)
        .child(foot)
}

/// What a colour stands for.
fn key((workload, group): &Group) -> Tag {
    let name = if workload.name.is_empty() { say("no owner") } else { &workload.name };
    tag("span", &["key ", &colour_of(workload, group)].concat())
        .child(icon("ready"))
        .child(tag("b", "").text(name))
        .child(tag("code", "").text(&short_images(&group.images)))
        .text(&format!("{}/{}", group.ready, group.desired))
}

fn colour_of(workload: &WorkloadView, group: &GroupView) -> String {
    if workload.name.is_empty() { "ownerless".into() } else { hue(group.colour) }
}

fn card(props: &StageProps, node: &NodeView, groups: &[Group], is_dense: bool) -> Tag {
    let (class, shape, word) = match node {
        NodeView { is_ready: false, .. } => ("state bad", "crashing", "NotReady"),
        NodeView { is_connected: false, .. } => ("state busy", "terminating", say("Silent")),
        NodeView { is_short_of_memory: true, .. } => ("state bad", "crashing", say("Low memory")),
        NodeView { is_cordoned: true, .. } => ("state busy", "blocked", say("Cordoned")),
        _ => ("state good", "pass", say("Ready")),
    };
    let title = props.opener("title", "node", "default", &node.name).attr("title", &node.name);
    let head = div("row heading")
        .child(title.child(tag("b", "").text(&node.name)))
        .child(tag("span", class).child(icon(shape)).text(word));
    let mut marks = node.marks.iter().map(|mark| tag("code", "").text(&mark.said()));
    let (pods, listed) = pods_on(props, Some(node), groups, is_dense);
    div(if node.is_connected { "card node" } else { "card node cut" })
        .key(&node.name)
        .attr("data-node", &node.name)
        .child(head)
        .html(node.countdown.as_ref().map(pod::countdown_bar).unwrap_or_default())
        .child(capacity(node))
        .maybe((!node.marks.is_empty()).then(|| div("row wraps marks").children(&mut marks)))
        .child(pods)
        .maybe(unlisted(node.pods, listed))
        .child(commands(props, node))
}

/// Gives their number too.
fn pods_on(props: &StageProps, node: Option<&NodeView>, groups: &[Group], is_dense: bool) -> (Tag, usize) {
    let (name, specks) = (node.map_or("", |node| &node.name), specks_on(node, groups));
    let (mut all, mut count) = (div("pods").on(ListenerKind::onkeydown, move_focus), 0);
    for (workload, group) in groups {
        for view in group.pods.iter().filter(|pod| pod.node == name) {
            // Where a card would name its node, which is plain here, it names its workload.
            let view = PodView { node: workload.name.clone(), ..view.clone() };
            let card = pod::card(props, &workload.namespace, group, &view, is_dense)
                .key(&[&workload.namespace, "/", &view.name].concat());
            all = all.child(
                card.class(&colour_of(workload, group))
                    .attr("tabindex", if is_dense && count > 0 { "-1" } else { "0" }),
            );
            count += 1;
        }
    }
    if specks.is_empty() {
        return (all, count);
    }
    let (size, columns) = (specks.len(), if node.is_some() { NODE_COLUMNS } else { 3 * NODE_COLUMNS });
    (div("").maybe((count > 0).then_some(all)).html(crowd::crowd(props, specks, size, columns)), count + size)
}

fn specks_on(node: Option<&NodeView>, groups: &[Group]) -> Vec<Speck> {
    let id = node.map(|node| node.id);
    groups.iter().flat_map(|group| &group.1.crowd).filter(|speck| speck.node == id).copied().collect()
}

fn capacity(node: &NodeView) -> Tag {
    let (requested, all) = (node.requested, node.allocatable);
    let [cpu, memory] = requested.percentages(all);
    let bar = |label: &str, percent: u64, used: String, whole: String| {
        let words = [&used, " / ", &whole].concat();
        let meter = tag("span", if percent >= 90 { "fill full" } else { "fill" })
            .style(&format!("--share:{}%", percent.min(100)));
        let row = div("").attr("title", &say_with("{} requested: {}", &[&label, &words]));
        row.child(span("muted", label)).child(meter).child(span("amount", &words))
    };
    let mebibytes = |bytes: u64| Quantity::of_bytes(bytes.next_multiple_of(1 << 20)).to_string();
    let cores = |milli: u64| Quantity::of_milli(milli).to_string();
    div("capacity")
        .child(bar("CPU", cpu, cores(requested.cpu_milli), cores(all.cpu_milli)))
        .child(bar(say("Memory"), memory, mebibytes(requested.memory), mebibytes(all.memory)))
        .child(bar(
            say("Pods"),
            (node.pods * 100 / node.pod_capacity).into(),
            node.pods.to_string(),
            node.pod_capacity.to_string(),
        ))
}

fn commands(props: &StageProps, node: &NodeView) -> Tag {
    let run = |(label, command): (&str, &str), flags: &str| {
        command_button(label, &props.dispatch, "default", [command, " ", &node.name, flags].concat())
    };
    let gate = if node.is_cordoned { (say("Uncordon"), "kubectl uncordon") } else { (say("Cordon"), "kubectl cordon") };
    let cable = if node.is_connected {
        (say("Disconnect"), "lab node disconnect")
    } else {
        (say("Reconnect"), "lab node reconnect")
    };
    div("row wraps commands")
        .child(run(gate, ""))
        .child(run((say("Drain"), "kubectl drain"), " --ignore-daemonsets --timeout=60s"))
        .child(run(cable, ""))
}
