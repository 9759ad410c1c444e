//! Autosaving the session, and opening one from a link or from the browser's storage.

use rollout_lab::manifest::time::Time;
use rollout_lab::session::{Position, Saved, Session, Unreadable};
use rollout_lab::words::{say, say_with, sentence};

use super::embed::{Order, Rescued};
use super::terminal::Terminal;
use super::travel::Travel;
use super::working::{STEPS_BETWEEN_LOOKS, WORK_MILLISECONDS};
use super::{Action, State};
use crate::host::wall_time;
use crate::shared::Shared;

#[derive(Clone)]
pub enum Keep {
    Save,
    /// The link in the page's address.
    OpenLink,
    /// The autosave with this key.
    OpenStored(String),
    LeaveLink,
    StopOpening,
    Dismiss,
}

#[derive(Clone, Default)]
pub struct Keeping {
    /// The session that is being replayed.
    pub opening: Option<Shared<Saved>>,
    pub is_from_link: bool,
    /// What to tell the user, and whether it is a failure.
    pub message: Option<(String, bool)>,
    /// How many of the session's divergences the user has dismissed.
    pub divergences_seen: usize,
    is_unsaved: bool,
}

impl State {
    pub(super) fn keep(&mut self, action: Keep, session: &mut Session) {
        if matches!(action, Keep::OpenLink | Keep::OpenStored(_)) {
            self.close_lesson(session);
        }
        match action {
            Keep::Save if self.classroom.taking.is_some() => self.save_progress(),
            Keep::Save => self.autosave(session),
            Keep::OpenLink => _ = self.open_link(session),
            Keep::OpenStored(key) => {
                self.autosave(session);
                self.open_stored(Some(&key), session);
                self.host.storage().save_soon();
            }
            Keep::LeaveLink => {
                self.autosave(session);
                self.host.storage().leave_link();
                self.tabs.edit().all.clear();
                self.restart(self.is_empty, session);
                self.keeping = Keeping::default();
                self.open_stored(None, session);
            }
            Keep::StopOpening => self.finish_opening(false, session),
            Keep::Dismiss => {
                (self.keeping.message, self.keeping.divergences_seen) = (None, session.divergences().len());
            }
        }
    }

    /// Asks for an autosave if an action calls for one. Looking around in a link does not make it the reader's.
    pub(super) fn note_change(&mut self, action: &Action) {
        let is_change = match action {
            Action::Tick | Action::EditorOpened | Action::Keep(_) | Action::Share(_) | Action::Compare(_) => false,
            Action::Travel(_) | Action::TogglePlay | Action::SetSpeed(_) | Action::ShowPanel(_) => {
                !self.keeping.is_from_link
            }
            Action::Order(order) => matches!(order, Order::Run(..) | Order::Reset),
            Action::Teach(_) | Action::Inspect(_) | Action::InspectSpeck(_) | Action::ToggleZoom | Action::Chart(_) => {
                false
            }
            _ => true,
        };
        if is_change {
            self.timeline.is_settled &= matches!(action, Action::Travel(Travel::Skip | Travel::Step));
            self.host.storage().save_soon();
        }
    }

    /// The session, with what the editor holds.
    pub(super) fn saved(&self, session: &Session) -> Option<Saved> {
        Some(Saved { drafts: self.tabs.drafts(session), open: self.tabs.open().name.clone(), ..session.save()? })
    }

    fn autosave(&mut self, session: &Session) {
        let storage = self.host.storage();
        if self.keeping.opening.is_some() || !storage.is_wanted() {
            return;
        }
        let text = self.saved(session).and_then(|saved| Saved { is_playing: self.clock.is_playing, ..saved }.to_text());
        let failure = match text {
            Some(text) if storage.save(&text) => None,
            Some(_) => Some(say("The browser's storage is full or blocked")),
            None => Some(say("The session has grown too large to save in the browser")),
        };
        if !std::mem::replace(&mut self.keeping.is_unsaved, failure.is_some())
            && let Some(cause) = failure
        {
            let message = say_with(
                "{}, so a reload will lose your latest work. To keep it, choose Share and download it.",
                &[&cause],
            );
            self.keeping.message = Some((message, true));
        }
    }

    /// Opens what was rescued from a stopped engine, or the link in the page's address, or else the reader's own work.
    pub(super) fn open_at_start(&mut self, session: &mut Session) {
        if let Some(fields) = self.host.bridge().rescued() {
            self.resume(Rescued::read(&fields), session);
        } else if !self.open_link(session) {
            let refusal = self.keeping.message.take();
            self.open_stored(None, session);
            self.keeping.message = refusal.or(self.keeping.message.take());
        }
    }

    fn open_link(&mut self, session: &mut Session) -> bool {
        let Some(link) = self.host.storage().take_link() else { return false };
        match Saved::from_link(&link) {
            Ok(saved) => {
                self.host.storage().enter_link();
                self.open(Saved { is_playing: false, ..saved }, session);
                let remark = say("This is a shared session. What you change here is saved apart from your own work.");
                (self.keeping.is_from_link, self.keeping.message) = (true, Some((remark.into(), false)));
                true
            }
            Err(cause) => {
                self.keeping.message = Some((link_refusal(cause), true));
                false
            }
        }
    }

    /// With no key, opens this tab's own session, or else the latest.
    fn open_stored(&mut self, key: Option<&str>, session: &mut Session) {
        let storage = self.host.storage();
        let Some(text) = storage.read(key) else { return };
        let cause = match Saved::from_text(text.as_bytes()) {
            Ok(_) if key.is_none() && storage.was_opening() => sentence("did not finish opening last time", &[]),
            Ok(saved) => {
                storage.begin_opening();
                return self.open(saved, session);
            }
            Err(cause) => cause.sentence(),
        };
        let message = say_with("The saved session {}. It is still in the list under Share.", &[&cause]);
        self.keeping.message = Some((message, true));
    }

    pub(super) fn open(&mut self, mut saved: Saved, session: &mut Session) {
        self.end_scripts();
        self.working = None;
        *session = Session::replay(saved.seed, std::mem::take(&mut saved.log));
        self.keeping = Keeping { opening: Some(Shared::new(saved)), ..Keeping::default() };
        (self.sharing, self.comparing, self.selection) = (None, None, None);
        self.timeline = Default::default();
        self.terminals = vec![Shared::new(Terminal::new(1))];
        self.clock.is_playing = false;
    }

    /// Replays a little more, to the session's end so that the timeline shows all of it.
    pub(super) fn go_on_opening(&mut self, session: &mut Session) {
        let Some(saved) = self.keeping.opening.clone() else { return };
        let deadline = wall_time() + WORK_MILLISECONDS;
        let reaches = |session: &mut Session, time: Time| loop {
            if session.advance(time, STEPS_BETWEEN_LOOKS) {
                return true;
            } else if wall_time() > deadline {
                return false;
            }
        };
        let has_reached_moment = reaches(session, saved.at);
        self.follow_jobs(session);
        let has_reached_end = has_reached_moment && reaches(session, saved.end);
        // The terminal has not come this far.
        session.take_output();
        if has_reached_end {
            self.seek(Position::at(saved.at), |state, session, has_arrived| state.finish_opening(has_arrived, session));
        }
    }

    fn finish_opening(&mut self, is_whole: bool, session: &mut Session) {
        let Some(saved) = self.keeping.opening.take() else { return };
        self.host.storage().end_opening();
        self.clock.is_playing = saved.is_playing && is_whole && self.host.option("paused").is_none();
        session.seek(Position::at(saved.at.min(session.now())));
        self.tabs.edit().restore(session, &saved.drafts, &saved.open);
        self.follow_jump(session);
    }
}

pub(super) fn link_refusal(cause: Unreadable) -> String {
    let advice = match cause {
        Unreadable::Damaged => say("Copy all of it, or ask its sender for the session as a download."),
        Unreadable::TooLarge => say("Ask its sender for the session as a download."),
        Unreadable::Newer(_) => say("Open it on the site that made it, or update this one."),
    };
    say_with("This link {}. {}", &[&cause.sentence(), &advice])
}
