use rollout_lab::lesson::Prose;

use crate::markup::{Tag, tag};

/// Adds a lesson's text to an element.
pub fn filled(parent: Tag, all: &[Prose]) -> Tag {
    all.iter().fold(parent, |parent, prose| match prose {
        Prose::Text(text) => parent.text(text),
        Prose::Element(name, children) => parent.child(filled(tag(name, ""), children)),
        Prose::Link(address, children) => {
            let link = tag("a", "").attr("href", address).attr("target", "_blank").attr("rel", "noreferrer");
            parent.child(filled(link, children))
        }
    })
}
