//! Hundreds or thousands of pods as one drawing, a cell for each. Neighbours that look alike share a shape, and one
//! real button follows the pointer and the arrow keys.

use std::fmt::Write;

use rollout_lab::cluster::scene::{HUES, PodStage, Seating, Speck};
use rollout_lab::words::say;
use web_sys::Element;
use yew::prelude::*;
use yew::virtual_dom::ListenerKind;

use super::live::Live;
use super::{StageProps, hue, pod};
use crate::hooks::use_language;
use crate::markup::{Tag, div, span, tag};
use crate::state::{Action, Dispatch};

/// The side of a cell, in the drawing's units.
const CELL: usize = 10;
/// A crowd is about this many times as wide as it is high.
const SHAPE: usize = 6;

#[derive(Properties, PartialEq)]
struct CrowdProps {
    specks: Vec<Speck>,
    /// Room is kept for this many, so that the drawing holds still during a rollout.
    expected: usize,
    fewest_columns: usize,
    dispatch: Dispatch,
}

pub fn crowd(props: &StageProps, specks: Vec<Speck>, expected: usize, fewest_columns: usize) -> Html {
    html! { <Crowd {specks} {expected} {fewest_columns} dispatch={props.dispatch.clone()} /> }
}

#[component]
fn Crowd(props: &CrowdProps) -> Html {
    use_language();
    let (seating, pointed, redraw) = (use_mut_ref(Seating::default), use_mut_ref(|| 0), use_force_update());
    seating.borrow_mut().seat(&props.specks);
    let (seated, at) = (seating.clone(), pointed.clone());
    let seating = seating.borrow();
    let seats = seating.seats();
    let columns = ((props.expected * SHAPE).isqrt() / 10 * 10).max(props.fewest_columns);
    let rows = seats.len().max(props.expected).div_ceil(columns);
    let last = seats.len().saturating_sub(1);
    let place = last.min(*pointed.borrow());
    let point = move |place: usize| {
        if pointed.replace(place) != place {
            redraw.force_update();
        }
    };

    let mut picture = drawing(seats, columns, rows).child(lattice(columns, rows));
    for kind in [ListenerKind::onpointermove, ListenerKind::onpointerdown] {
        let point = point.clone();
        picture = picture.on(kind, move |event: &PointerEvent| {
            let width = event.target_unchecked_into::<Element>().client_width().max(1) as usize;
            let cell = |offset: i32| (2 * offset.max(0) as usize + 1) * columns / (2 * width);
            point(cell(event.offset_y()) * columns + cell(event.offset_x()).min(columns - 1));
        });
    }
    let walk = move |event: &KeyboardEvent| {
        point(match event.key().as_str() {
            "ArrowLeft" => place.saturating_sub(1),
            "ArrowRight" => last.min(place + 1),
            "ArrowUp" => place.checked_sub(columns).unwrap_or(place),
            "ArrowDown" => last.min(place + columns),
            "Home" => 0,
            "End" => last,
            _ => return,
        });
        event.prevent_default();
    };
    // A tap can end before the button has come under it, so the whole drawing takes the click.
    let dispatch = props.dispatch.clone();
    let inspect = move |_: &Event| {
        let speck = seated.borrow().seats().get(*at.borrow()).copied().flatten();
        speck.into_iter().for_each(|speck| dispatch.dispatch(Action::InspectSpeck(speck)));
    };
    let speck = seats.get(place).copied().flatten();
    div("crowd")
        .style(&format!("--columns:{columns}"))
        .on(ListenerKind::onkeydown, walk)
        .on(ListenerKind::onclick, inspect)
        .child(picture)
        .html(html! { <Pointer {speck} {place} {columns} /> })
        .into()
}

/// How full a cell is tells the stage, and trouble is a triangle, so colour only tells the revision.
fn drawing(seats: &[Option<Speck>], columns: usize, rows: usize) -> Tag {
    let look = |seat: &Option<Speck>| seat.map(|speck| (speck.stage, speck.colour % HUES));
    let mut paths: Vec<((PodStage, u32), String)> = Vec::new();
    for (row, seats) in seats.chunks(columns).enumerate() {
        let (top, mut right) = (row * CELL, 0);
        for run in seats.chunk_by(|left, right| look(left) == look(right)) {
            let left = right;
            right += run.len() * CELL;
            let Some(look) = look(&run[0]) else { continue };
            let place = paths.iter().position(|path| path.0 == look).unwrap_or_else(|| {
                paths.push((look, String::new()));
                paths.len() - 1
            });
            add_shape(&mut paths[place].1, look.0, top, left, right);
        }
    }
    let mut paths = paths.iter().map(|((stage, colour), shapes)| {
        let class = [pod::shape(*stage), " ", &hue(*colour)].concat();
        tag("path", &class).key(&class).attr("d", shapes)
    });
    let view = format!("0 0 {} {}", columns * CELL, rows * CELL);
    tag("svg", "specks").attr("viewBox", &view).attr("aria-hidden", "true").child(tag("g", "").children(&mut paths))
}

fn add_shape(path: &mut String, stage: PodStage, top: usize, left: usize, right: usize) {
    let (from, to) = match stage {
        PodStage::Pending => (8, CELL),
        PodStage::Creating => (6, CELL),
        PodStage::NotReady => (4, CELL),
        PodStage::Ready => (0, CELL),
        PodStage::Terminating | PodStage::Completed => (4, 7),
        PodStage::Blocked | PodStage::Crashing => {
            let (base, tip) = if stage == PodStage::Crashing { (top + CELL, top) } else { (top, top + CELL) };
            for start in (left..right).step_by(CELL) {
                write!(path, "M{start} {base}H{}L{} {tip}Z", start + CELL, start + CELL / 2).ok();
            }
            return;
        }
    };
    write!(path, "M{left} {}H{right}V{}H{left}Z", top + from, top + to).ok();
}

/// The gaps between cells, drawn over them.
fn lattice(columns: usize, rows: usize) -> Tag {
    let mut lines = String::new();
    (0..=columns).for_each(|column| _ = write!(lines, "M{} 0V{}", column * CELL, rows * CELL));
    (0..=rows).for_each(|row| _ = write!(lines, "M0 {}H{}", row * CELL, columns * CELL));
    tag("path", "lattice").attr("d", &lines)
}

/// How many of a group are at each stage, which also serves as the drawing's key.
pub fn tally(specks: &[Speck]) -> Tag {
    let mut counts = [(0_u32, None); PodStage::Terminating as usize + 1];
    for speck in specks {
        counts[speck.stage as usize] = (counts[speck.stage as usize].0 + 1, Some(*speck));
    }
    let mut stages = counts.into_iter().filter_map(|(count, sample)| {
        let stage = sample?.stage;
        let entry = tag("span", "").key(pod::shape(stage)).child(drawing(&[sample], 1, 1));
        Some(entry.child(tag("b", "").text(&count.to_string())).child(span("", pod::word(stage))))
    });
    div("tally").children(&mut stages)
}

#[derive(Properties, PartialEq)]
struct PointerProps {
    speck: Option<Speck>,
    place: usize,
    columns: usize,
}

#[component]
fn Pointer(PointerProps { speck, place, columns }: &PointerProps) -> Html {
    use_language();
    let live = use_context::<Live>();
    let button = tag("button", "pointer").style(&format!("--column:{};--row:{}", place % columns, place / columns));
    let Some((_, view)) = speck.zip(live).and_then(|(speck, live)| live.engine.borrow().cluster().pod_of(speck)) else {
        return button.attr("aria-label", say("No pod here")).into();
    };
    let description = [&view.name, ": ", pod::status(&view)].concat();
    pod::identified(button, &view).attr("title", &description).attr("aria-label", &description).into()
}
