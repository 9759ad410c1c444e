//! What the page says about links, autosaves and replays.

use rollout_lab::session::{Saved, Session};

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
            tag("p", "").text(&["The replay diverged at ", &readout(divergence.time), ". "].concat()),
            &divergence.text,
        )
    });
    let more =
        divergences.len().checked_sub(MAX_DIVERGENCES + 1).map(|rest| span("", &format!("And {} more.", rest + 1)));
    let leave = (keeping.is_from_link && !is_failure)
        .then(|| button("", "Back to my own work", dispatch, Action::Keep(Keep::LeaveLink)));
    Some(
        div(if is_failure { "banner callout row wraps bad" } else { "banner callout row wraps" })
            .attr("role", "alert")
            .child(div("words").text(&message).children(&mut lines).maybe(more))
            .child(div("row end").maybe(leave).child(button("", "OK", dispatch, Action::Keep(Keep::Dismiss)))),
    )
}

pub fn progress(saved: &Saved, session: &Session, dispatch: &Dispatch) -> Tag {
    let words = ["Replaying the session: ", &readout(session.now()), " of ", &readout(saved.end)].concat();
    let bar = tag("progress", "").attr("aria-label", "Replay").attr("max", &saved.end.max(1).to_string());
    div("splash replay")
        .child(tag("p", "").text(&words))
        .child(bar.attr("value", &session.now().to_string()))
        .child(button("", "Stop here", dispatch, Action::Keep(Keep::StopOpening)))
}
