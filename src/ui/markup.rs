//! Builds Yew's virtual nodes by plain calls. `html!` expands in place for every element, which the download cannot afford.

use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlInputElement};
use yew::virtual_dom::{Listener, ListenerKind, VTag, VText};
use yew::{Html, NodeRef, TargetCast};

use crate::state::{Action, Dispatch};

/// An element being built. Text only ever becomes text nodes and attribute values, never markup.
pub struct Tag(Box<VTag>);

pub fn tag(name: &'static str, class: &str) -> Tag {
    let tag = Tag(Box::new(VTag::new(name)));
    if class.is_empty() { tag } else { tag.attr("class", class) }
}

pub fn div(class: &str) -> Tag {
    tag("div", class)
}

pub fn span(class: &str, text: &str) -> Tag {
    tag("span", class).text(text)
}

/// A shape that the stylesheet draws.
pub fn icon(name: &str) -> Tag {
    tag("i", &["icon ", name].concat()).attr("aria-hidden", "true")
}

pub fn button(class: &str, label: &str, dispatch: &Dispatch, action: Action) -> Tag {
    tag("button", class).on_click(dispatch, action).text(label)
}

pub fn icon_button(name: &str, label: &str) -> Tag {
    tag("button", "quiet").attr("aria-label", label).attr("title", label).child(icon(name))
}

/// A button that runs a command on an object of `namespace`.
pub fn command_button(label: &str, dispatch: &Dispatch, namespace: &str, command: String) -> Tag {
    tag("button", "").attr("title", &command).on_click(dispatch, Action::RunIn(namespace.into(), command)).text(label)
}

impl Tag {
    pub fn attr(mut self, name: &'static str, value: &str) -> Self {
        self.0.add_attribute(name, value.to_owned());
        self
    }

    /// Adds to the classes that it has.
    pub fn class(self, name: &str) -> Self {
        let own = self.0.attributes.iter().find(|attribute| attribute.0 == "class").map_or("", |class| class.1);
        let classes = [own, " ", name].concat();
        self.attr("class", &classes)
    }

    /// An attribute that is spelt `true` or `false`.
    pub fn state(self, name: &'static str, is_on: bool) -> Self {
        self.attr(name, if is_on { "true" } else { "false" })
    }

    /// An attribute that is present or absent.
    pub fn flag(self, name: &'static str, is_on: bool) -> Self {
        if is_on { self.attr(name, "") } else { self }
    }

    /// Goes through the CSSOM, since a strict CSP refuses the `style` attribute.
    pub fn style(mut self, declarations: &str) -> Self {
        self.0.add_property("style", declarations);
        self
    }

    pub fn value(mut self, value: &str) -> Self {
        self.0.set_value(value.to_owned());
        self
    }

    pub fn checked(mut self, is_checked: bool) -> Self {
        self.0.set_checked(is_checked);
        self
    }

    pub fn key(mut self, key: &str) -> Self {
        self.0.key = Some(key.into());
        self
    }

    pub fn node(mut self, node: &NodeRef) -> Self {
        self.0.node_ref = node.clone();
        self
    }

    pub fn html(mut self, child: Html) -> Self {
        self.0.add_child(child);
        self
    }

    pub fn text(self, text: &str) -> Self {
        self.html(VText::new(text.to_owned()).into())
    }

    pub fn child(self, child: Tag) -> Self {
        self.html(child.into())
    }

    /// An absent child still holds its position, so that its siblings keep their elements.
    pub fn maybe(self, child: Option<Tag>) -> Self {
        self.html(child.map(Html::from).unwrap_or_default())
    }

    pub fn children(self, children: &mut dyn Iterator<Item = Tag>) -> Self {
        children.fold(self, Tag::child)
    }

    pub fn on<E: JsCast>(self, kind: ListenerKind, handle: impl Fn(&E) + 'static) -> Self {
        self.listen(kind, Box::new(move |event| handle(event.unchecked_ref())))
    }

    pub fn on_click(self, dispatch: &Dispatch, action: Action) -> Self {
        let dispatch = dispatch.clone();
        self.on(ListenerKind::onclick, move |_: &Event| dispatch.dispatch(action.clone()))
    }

    /// Dispatches the value of an input, a text area or a menu as it changes.
    pub fn on_input(self, dispatch: &Dispatch, act: Box<dyn Fn(String) -> Action>) -> Self {
        let dispatch = dispatch.clone();
        self.on(ListenerKind::oninput, move |event: &Event| {
            dispatch.dispatch(act(event.target_unchecked_into::<HtmlInputElement>().value()));
        })
    }

    fn listen(mut self, kind: ListenerKind, handle: Box<dyn Fn(&Event)>) -> Self {
        self.0.add_listener(Rc::new(Handler { kind, handle }));
        self
    }
}

impl From<Tag> for Html {
    fn from(tag: Tag) -> Self {
        (*tag.0).into()
    }
}

struct Handler {
    kind: ListenerKind,
    handle: Box<dyn Fn(&Event)>,
}

impl Listener for Handler {
    fn kind(&self) -> ListenerKind {
        self.kind.clone()
    }

    fn handle(&self, event: Event) {
        (self.handle)(&event);
    }

    fn passive(&self) -> bool {
        false
    }
}
