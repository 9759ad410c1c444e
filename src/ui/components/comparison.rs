//! Two variants side by side, each with its own lines, stage and report.

use rollout_lab::cluster::history::Row;
use rollout_lab::cluster::scene::WorkloadView;
use rollout_lab::session::compare::PRESETS;
use rollout_lab::words::{say, say_with};
use yew::prelude::*;

use super::stage::{Stage, live};
use super::timeline::charted;
use crate::markup::{Tag, button, div, span, tag};
use crate::state::clock::Clock;
use crate::state::comparing::{Compare, Comparing, Side};
use crate::state::{Action, Dispatch};

const MAX_LINES: usize = 12;

pub fn comparison(comparing: &Comparing, clock: &Clock, dispatch: &Dispatch) -> Tag {
    let act = |class, label, action| button(class, label, dispatch, Action::Compare(action));
    let choose =
        |label, preset| act("", label, Compare::Choose(preset)).state("aria-pressed", comparing.preset == preset);
    let mut presets = PRESETS.iter().enumerate().map(|(index, preset)| choose(say(preset.name), Some(index)));
    let choices = div("segments").children(&mut presets).child(choose(say("My file"), None));
    let commands = comparing.running.commands.trim().replace('\n', "; ");
    let edit = act("", say("Edit"), Compare::ToggleEditing).state("aria-expanded", comparing.is_editing);
    let bar = div("row wraps bar")
        .child(choices)
        .child(tag("code", "facts").attr("title", &commands).text(&commands))
        .child(div("row end").child(edit).child(act("primary", say("Run both"), Compare::Run)));

    let differences = comparing.running.differences();
    let mut variants = comparing.sides.iter().enumerate().map(|(index, side)| {
        let title = say(comparing.running.titles[index]);
        let lines = lines(&differences[index], differences[1 - index].len());
        let errors = (!side.errors.is_empty()).then(|| tag("pre", "callout bad").text(&side.errors));
        let head = div("head").child(tag("h2", "").text(title)).child(lines).maybe(errors);
        tag("section", "variant").attr("aria-label", title).child(head).child(stage(side, clock, dispatch))
    });
    let body = match comparing.is_editing {
        true => editors(comparing, dispatch),
        false => div("variants").children(&mut variants).child(reports(comparing)),
    };
    tag("main", "comparison").child(bar).child(div("scrolls").attr("tabindex", "0").child(body))
}

fn lines(own: &[(usize, &str)], others: usize) -> Tag {
    let indent = own.iter().map(|line| line.1.len() - line.1.trim_start_matches(' ').len()).min().unwrap_or(0);
    let mut shown = own
        .iter()
        .take(MAX_LINES)
        .map(|(number, text)| tag("ins", "").child(span("muted", &format!("{number:>3} "))).text(&text[indent..]));
    let remark = match (own.len(), others) {
        (0, 0) => say("The manifests are the same. Choose Edit to change one.").into(),
        (0, _) => say("Lacks the other's lines.").into(),
        (count, _) if count > MAX_LINES => say_with("and {} more lines", &[&(count - MAX_LINES)]),
        _ => String::new(),
    };
    tag("pre", "lines").children(&mut shown).child(span("muted", &remark))
}

/// Only the shared commands may act on a side, so its stage takes no clicks.
fn stage(side: &Side, clock: &Clock, dispatch: &Dispatch) -> Tag {
    let stage = html! {
        <Stage scene={side.scene.clone()} selection={None} dispatch={dispatch.clone()} />
    };
    div("scenery").flag("inert", true).html(live(&side.engine, clock, stage))
}

fn reports(comparing: &Comparing) -> Tag {
    let reports = comparing.sides.each_ref().map(|side| {
        let report =
            |workload: &WorkloadView| side.engine.borrow().cluster().report(&workload.namespace, &workload.name);
        charted(&side.scene, "").and_then(report).map(|report| report.rows()).unwrap_or_default()
    });
    // A row that only the second has goes after the one that it follows there.
    let (mut heads, mut place): (Vec<&Row>, _) = (reports[0].iter().collect(), 0);
    for row in &reports[1] {
        place = 1 + heads.iter().position(|known| known.label == row.label).unwrap_or_else(|| {
            heads.insert(place, row);
            place
        });
    }
    let mut rows = heads.iter().map(|Row { label, is_detail, .. }| {
        let value =
            |rows: &Vec<Row>| rows.iter().find(|row| row.label == *label).map_or("–".into(), |row| row.value.said());
        let values = reports.each_ref().map(value);
        let name = tag("th", if *is_detail { "detail" } else { "" }).attr("scope", "row").text(&label.said());
        let row = tag("tr", if values[0] == values[1] { "" } else { "differs" }).child(name);
        row.children(&mut values.iter().map(|value| tag("td", "").text(value)))
    });
    let mut titles = comparing.running.titles.iter().map(|title| tag("th", "").attr("scope", "col").text(say(title)));
    let head = tag("tr", "").child(tag("th", "label").text(say("Report"))).children(&mut titles);
    let table = tag("table", "").child(tag("thead", "").child(head)).child(tag("tbody", "").children(&mut rows));
    div("reports").child(table)
}

fn editors(comparing: &Comparing, dispatch: &Dispatch) -> Tag {
    let draft = &comparing.draft;
    let editor = |name: &str, text: &str, edit: Box<dyn Fn(String) -> Action>| {
        let area = tag("textarea", "").attr("spellcheck", "false").attr("wrap", "off").value(text);
        tag("label", "").child(tag("b", "").text(name)).child(area.on_input(dispatch, edit))
    };
    let mut manifests = (0..2).map(|side| {
        let edit = move |text| Action::Compare(Compare::EditManifest(side, text));
        editor(say(draft.titles[side]), &draft.manifests[side], Box::new(edit))
    });
    let edit = |text| Action::Compare(Compare::EditCommands(text));
    div("drafts").children(&mut manifests).child(editor(
        say("Commands, once both are up"),
        &draft.commands,
        Box::new(edit),
    ))
}
