use rollout_lab::lesson::Prose;

use crate::markup::{Tag, span, tag};

/// Adds a lesson's text to an element.
pub fn filled(parent: Tag, all: &[Prose]) -> Tag {
    all.iter().fold(parent, |parent, prose| match prose {
        Prose::Text(text) => parent.text(text),
        Prose::Element("code", code) => parent.child(with_whole_flags(tag("code", ""), &Prose::plain(code))),
        Prose::Element(name, children) => parent.child(filled(tag(name, ""), children)),
        Prose::Link(address, children) => {
            let link = tag("a", "").attr("href", address).attr("target", "_blank").attr("rel", "noreferrer");
            parent.child(filled(link, children))
        }
    })
}

/// Adds code in such a way that no line ends at the dashes of a flag.
pub fn with_whole_flags(parent: Tag, code: &str) -> Tag {
    let add = |parent: Tag, word: &str| match word.starts_with('-') {
        true => parent.child(span("flag", word)),
        false => parent.text(word),
    };
    code.split_inclusive(' ').fold(parent, add)
}
