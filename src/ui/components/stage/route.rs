//! An Ingress or an HTTPRoute: its rules, and the wires from it to its Services.

use rollout_lab::cluster::scene::{BackendView, RouteView, RuleView};
use rollout_lab::words::{say, say_with};

use super::meter::{meter, target, traffic_command};
use super::sections::Section;
use super::{StageProps, unlisted};
use crate::markup::{Tag, command_button, div, icon, span, tag};
use crate::state::quoted;

const MAX_RULES: usize = 8;

pub fn card(props: &StageProps, route: &RouteView) -> Tag {
    let head = div("row heading metered")
        .child(props.title(route.kind, &route.namespace, &route.name))
        .child(span("facts", ""))
        .html(meter(props, route.kind, &route.namespace, &route.name));
    let mut rules = route.rules.iter().take(MAX_RULES).map(|rule| rule_row(props, route, rule));
    let mut notes = route.notes.iter().map(|note| tag("p", "note").text(&note.said()));
    let target = target(route.kind, &route.name);
    div("card")
        .key(&target)
        .attr("data-route", &target)
        .child(head)
        .child(div("rules").children(&mut rules))
        .maybe(unlisted(route.rules.len() as u32, MAX_RULES))
        .children(&mut notes)
}

fn rule_row(props: &StageProps, route: &RouteView, rule: &RuleView) -> Tag {
    let mut backends = rule.backends.iter().map(|backend| {
        let BackendView { service, percent, exists, .. } = backend;
        tag("span", if *exists { "backend" } else { "backend missing" })
            .style(&format!("--share:{percent}"))
            .child(tag("b", "").text(service))
            .maybe((rule.backends.len() > 1).then(|| span("", &format!("{percent}%"))))
            .maybe((!exists).then(|| span("", say("not found"))))
    });
    let send = rule.options.as_ref().filter(|_| route.rules.len() > 1).map(|options| {
        let command = traffic_command(&target(route.kind, &route.name), true);
        let command = options.iter().fold(command, |command, word| [&command, " ", &quoted(word)].concat());
        command_button("", &props.dispatch, &route.namespace, command)
            .attr("class", "quiet")
            .attr("aria-label", &say_with("Send traffic to {}", &[&rule.matcher]))
            .child(icon("play"))
            .text(say("Try"))
    });
    div("rule")
        .child(tag("code", "").text(&rule.matcher.said()))
        .child(span("muted", "→"))
        .child(div("row wraps backends").children(&mut backends))
        .child(div("").maybe(send))
}

/// A wire to each Service, as thick as the largest share that a rule gives it.
pub fn wires(section: &Section, mut wires: Tag) -> Tag {
    for route in &section.routes {
        let target = target(route.kind, &route.name);
        for service in &section.services {
            let backends = route.rules.iter().flat_map(|rule| &rule.backends);
            let shares = backends.filter(|backend| backend.service == service.name).map(|backend| backend.percent);
            let Some(share) = shares.max() else { continue };
            let link = [&target, " ", &service.name].concat();
            wires = wires.child(
                tag("path", if share == 0 { "idle" } else { "weighted" })
                    .key(&link)
                    .style(&format!("--share:{share}"))
                    .attr("data-link", &link)
                    .attr("data-from", &["[data-route=\"", &target, "\"]"].concat())
                    .attr("data-to", &["[data-service=\"", &service.name, "\"]"].concat()),
            );
        }
    }
    wires
}
