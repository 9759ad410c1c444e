//! Makes a change of layout something that an eye can follow: what moved slides, and what left fades where it stood.
//! The stylesheet does the animating, so nothing here runs per frame.

use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement, ResizeObserver};
use yew::prelude::*;

use super::wires::{Place, lay_wires, place_within};
use super::{element, find, find_all, use_after_render};

/// Past this many, cards only appear and vanish.
const MAX_MOVING: usize = 150;

struct Seen {
    element: HtmlElement,
    /// Within its group or card, which may itself be sliding.
    offset: (i32, i32),
    on_stage: Place,
}

#[derive(Default)]
struct Motion {
    seen: Vec<Seen>,
    resizes: Option<Resizes>,
}

struct Resizes {
    observer: ResizeObserver,
    _callback: Closure<dyn Fn()>,
}

impl Drop for Resizes {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

#[hook]
pub fn use_motion(stage: &NodeRef) {
    let motion = use_mut_ref(Motion::default);
    let stage = stage.clone();
    use_after_render(Box::new(move || {
        let Some(stage) = element(&stage) else { return };
        let (weak, root) = (std::rc::Rc::downgrade(&motion), stage.clone());
        let motion = &mut motion.borrow_mut();
        motion.resizes = motion.resizes.take().or_else(|| {
            let width = std::cell::Cell::new(root.offset_width());
            let callback = Closure::<dyn Fn()>::new(move || {
                weak.upgrade().into_iter().for_each(|motion| motion.borrow_mut().seen = measure(&root));
                lay_wires(&root);
                if width.replace(root.offset_width()) != root.offset_width() {
                    find_all(&root, ".dots i").iter().for_each(|dot| dot.remove());
                }
            });
            let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).ok()?;
            observer.observe(&stage);
            Some(Resizes { observer, _callback: callback })
        });
        let before = std::mem::replace(&mut motion.seen, measure(&stage));
        lay_wires(&stage);
        animate(&stage, &before, &motion.seen);
    }));
}

fn measure(stage: &Element) -> Vec<Seen> {
    let elements = Some(find_all(stage, ".moves")).filter(|elements| elements.len() <= MAX_MOVING);
    let see = |element: HtmlElement| Seen {
        offset: (element.offset_left(), element.offset_top()),
        on_stage: place_within(stage, &element),
        element,
    };
    elements.into_iter().flatten().map(see).collect()
}

/// Puts what has moved back where it was, then lets go, so that its CSS transition carries it over.
fn animate(stage: &HtmlElement, before: &[Seen], after: &[Seen]) {
    let mut moved = Vec::new();
    for old in before {
        match after.iter().find(|new| new.element == old.element) {
            Some(new) if new.offset != old.offset => {
                let (x, y) = (old.offset.0 - new.offset.0, old.offset.1 - new.offset.1);
                hold(&new.element, "none", &format!("{x}px {y}px"));
                moved.push(&new.element);
            }
            None if !old.element.is_connected() => drop(leave_ghost(stage, old.on_stage)),
            _ => {}
        }
    }
    if !moved.is_empty() {
        // Reading the layout makes the browser take the held position as the transition's start.
        stage.offset_width();
        moved.into_iter().for_each(|element| hold(element, "", ""));
    }
}

fn hold(element: &HtmlElement, transition: &str, translate: &str) {
    element.style().set_property("transition", transition).ok();
    element.style().set_property("translate", translate).ok();
}

/// The layer removes a ghost when its animation ends.
fn leave_ghost(stage: &Element, Place { left, top, width, height }: Place) -> Option<web_sys::Node> {
    let ghost: HtmlElement = stage.owner_document()?.create_element("i").ok()?.unchecked_into();
    ghost.style().set_css_text(&format!("left:{left}px;top:{top}px;width:{width}px;height:{height}px"));
    find(stage, ".ghosts")?.append_child(&ghost).ok()
}
