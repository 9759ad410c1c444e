//! Lays each wire between the two elements that it names, wherever the stylesheet has put them.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use super::{find, find_all};

pub type Point = (i32, i32);

/// A box in the layout, which transforms and animations do not move.
#[derive(Clone, Copy)]
pub struct Place {
    pub left: i32,
    pub top: i32,
    pub width: i32,
    pub height: i32,
}

pub fn place_within(ancestor: &Element, element: &HtmlElement) -> Place {
    let (width, height) = (element.offset_width(), element.offset_height());
    let mut place = Place { left: element.offset_left(), top: element.offset_top(), width, height };
    let mut parent = element.offset_parent();
    while let Some(outer) = parent.filter(|outer| outer != ancestor) {
        let outer: &HtmlElement = outer.unchecked_ref();
        place.left += outer.offset_left() + outer.client_left();
        place.top += outer.offset_top() + outer.client_top();
        parent = outer.offset_parent();
    }
    place
}

pub fn lay_wires(stage: &Element) {
    // Everything is measured before anything is written, so that the browser lays the page out once.
    let mut paths = Vec::new();
    for section in find_all(stage, ".section") {
        for wire in find_all(&section, ".wires path") {
            paths.push((ends(&section, &wire).map(curve), wire));
        }
    }
    for (path, wire) in paths {
        wire.set_attribute("d", &path.unwrap_or_default()).ok();
    }
}

/// From the bottom of one element to the top of the other.
pub fn ends(section: &Element, wire: &Element) -> Option<(Point, Point)> {
    let end = |attribute| terminal_of(section, &find(section, &wire.get_attribute(attribute)?)?);
    let (from, to) = (end("data-from")?, end("data-to")?);
    Some(((from.left + from.width / 2, from.top + from.height), (to.left + to.width / 2, to.top)))
}

/// Where a wire meets an element. When pods or endpoints fill several rows, wires would run behind the nearer ones,
/// so they stop at the edge of the box around them, spread out in order.
fn terminal_of(section: &Element, element: &HtmlElement) -> Option<Place> {
    let rows: HtmlElement = element.parent_element()?.unchecked_into();
    if element.tag_name() != "BUTTON" || rows.offset_height() < 2 * element.offset_height() {
        return Some(place_within(section, element));
    }
    let around = place_within(section, rows.parent_element()?.unchecked_ref());
    let index = std::iter::successors(element.previous_element_sibling(), Element::previous_element_sibling).count();
    let width = around.width / rows.child_element_count() as i32;
    Some(Place { left: around.left + index as i32 * width, width, ..around })
}

fn curve(((from_x, from_y), (to_x, to_y)): (Point, Point)) -> String {
    let middle = (from_y + to_y) / 2;
    format!("M{from_x} {from_y}C{from_x} {middle} {to_x} {middle} {to_x} {to_y}")
}
