//! What the page says about links, autosaves and replays.

use rollout_lab::session::{Saved, Session};
use rollout_lab::words::{say, say_with};

use super::worded;
use crate::markup::{Tag, button, div, span, tag};
use crate::state::clock::readout;
use crate::state::keeping::{Keep, Keeping};
use crate::state::{Action, Dispatch};

const MAX_DIVERGENCES: usize = 3;

pub fn banner(keeping: &Keeping, session: &Session, dispatch: &Dispatch) -> Option<Tag> {
    let divergences = session.divergences().get(keeping.divergences_seen..).unwrap_or_default();
    if keeping.message.is_none() && divergences.is_empty() {
        return None;
    }
    let (message, is_failure) = keeping.message.clone().unwrap_or_default();
    let mut lines = divergences.iter().take(MAX_DIVERGENCES).map(|divergence| {
        worded(
            tag("p", "").text(&say_with("The replay diverged at {}.", &[&readout(divergence.time)])).text(" "),
            &divergence.text.said(),
        )
    });
    let more = divergences
        .len()
        .checked_sub(MAX_DIVERGENCES + 1)
        .map(|rest| span("", &say_with("And {} more.", &[&(rest + 1)])));
    let leave = (keeping.is_from_link && !is_failure)
        .then(|| button("", say("Back to my own work"), dispatch, Action::Keep(Keep::LeaveLink)));
    Some(
        div(if is_failure { "banner callout row wraps bad" } else { "banner callout row wraps" })
            .attr("role", "alert")
            .child(div("words").text(&message).children(&mut lines).maybe(more))
            .child(div("row end").maybe(leave).child(button("", say("OK"), dispatch, Action::Keep(Keep::Dismiss)))),
    )
}

pub fn progress(saved: &Saved, session: &Session, dispatch: &Dispatch) -> Tag {
    let words = say_with("Replaying the session: {} of {}", &[&readout(session.now()), &readout(saved.end)]);
    let bar = tag("progress", "").attr("aria-label", say("Replay")).attr("max", &saved.end.max(1).to_string());
    div("splash replay")
        .child(tag("p", "").text(&words))
        .child(bar.attr("value", &session.now().to_string()))
        .child(button("", say("Stop here"), dispatch, Action::Keep(Keep::StopOpening)))
}
