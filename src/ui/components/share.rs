//! The Share dialog: a link, a script, pictures, and the sessions that this browser has saved.

use rollout_lab::words::{say, say_with};
use web_sys::{Event, HtmlInputElement};
use yew::prelude::*;
use yew::virtual_dom::ListenerKind;

use super::embedding::embedding;
use crate::hooks::{use_dialog, use_language};
use crate::host::Host;
use crate::markup::{Tag, button, div, span, tag};
use crate::shared::Shared;
use crate::state::clock::readout;
use crate::state::keeping::Keep;
use crate::state::sharing::{Share, Sharing, Snippet};
use crate::state::{Action, Dispatch};

#[derive(Properties, PartialEq)]
pub struct ShareDialogProps {
    pub host: Host,
    pub sharing: Shared<Sharing>,
    pub dispatch: Dispatch,
}

#[component]
pub fn ShareDialog(ShareDialogProps { host, sharing, dispatch }: &ShareDialogProps) -> Html {
    use_language();
    let heading = if sharing.snippet.is_some() { say("Embed this session") } else { say("Share this session") };
    let dialog = use_dialog(heading, dispatch, Action::Share(Share::Close)).class("share");
    let secrets = sharing.has_secrets.then(|| secrets(sharing, dispatch));
    match (&sharing.snippet, &sharing.fragment) {
        (Some(snippet), Some(fragment)) => {
            dialog.child(embedding(host, sharing, fragment, snippet, dispatch)).maybe(secrets)
        }
        _ => dialog
            .child(link(host, sharing, dispatch))
            .maybe(secrets)
            .child(downloads(host, sharing))
            .maybe(stored(host, dispatch)),
    }
    .into()
}

fn part(heading: &str) -> Tag {
    div("part").child(div("label").text(heading))
}

fn link(host: &Host, sharing: &Sharing, dispatch: &Dispatch) -> Tag {
    let Some(link) = &sharing.fragment.as_ref().map(|fragment| host.address() + fragment) else {
        let cause = match sharing.script {
            Some(_) => say("This session is too long for a link. Download it as a script instead."),
            None => say("This session is so long that its start is forgotten, so it cannot be replayed."),
        };
        return tag("p", "callout").attr("role", "alert").text(cause);
    };
    let field = tag("input", "").attr("aria-label", say("Link")).flag("readonly", true).value(link);
    let field =
        field.on(ListenerKind::onfocus, |event: &Event| event.target_unchecked_into::<HtmlInputElement>().select());
    let (host, text) = (host.clone(), link.clone());
    let copy = tag("button", "primary").flag("autofocus", true).text(say("Copy link"));
    let copy = copy.on(ListenerKind::onclick, move |event: &Event| host.copy(&text, event));
    let about =
        say_with("It opens at {} with the same pod names. No server sees what it holds.", &[&readout(sharing.at)]);
    let embed = button("", say("Embed in a page…"), dispatch, Action::Share(Share::Embed(Snippet::default())));
    part(say("Link"))
        .child(div("row").child(field).child(copy))
        .child(tag("p", "muted").text(&about))
        .child(div("row").child(embed))
}

fn secrets(sharing: &Sharing, dispatch: &Dispatch) -> Tag {
    let checkbox = tag("input", "").attr("type", "checkbox").on_click(dispatch, Action::Share(Share::ToggleSecrets));
    let effect = match sharing.shows_secrets {
        true => say("Anyone who has the link or the script can read them."),
        false => say("For now, the link and the script have the word “redacted” in their place."),
    };
    div("callout")
        .child(tag("label", "row").child(checkbox).child(tag("b", "").text(say("Include the values of Secrets"))))
        .child(tag("p", "").text(effect))
}

fn downloads(host: &Host, sharing: &Sharing) -> Tag {
    let download = |label: &str, act: Box<dyn Fn(&Host)>| {
        let host = host.clone();
        tag("button", "").text(label).on(ListenerKind::onclick, move |_: &Event| act(&host))
    };
    let script = sharing
        .script
        .clone()
        .map(|script| download(say("Session as a script"), Box::new(move |host| host.download("session.sh", &script))));
    let buttons = div("row wraps")
        .maybe(script)
        .child(download(say("Stage as SVG"), Box::new(|host| host.download_picture(".stage", "stage.svg"))))
        .child(download(say("Timeline as SVG"), Box::new(|host| host.download_picture(".charts", "timeline.svg"))));
    part(say("Download"))
        .child(buttons)
        .child(super::worded(tag("p", "muted"), say("`rollout-lab run session.sh` replays the script.")))
}

fn stored(host: &Host, dispatch: &Dispatch) -> Option<Tag> {
    let others = host.storage().others();
    let mut rows = others.iter().map(|other| {
        let open = button("", say("Open"), dispatch, Action::Keep(Keep::OpenStored(other.key())));
        div("row spread").child(span("", &other.label())).child(open)
    });
    (!others.is_empty()).then(|| part(say("Other sessions saved in this browser")).children(&mut rows))
}
