//! What the Share dialog offers.

use std::rc::Rc;

use rollout_lab::manifest::time::Time;
use rollout_lab::session::{Action, Saved, Session};

use super::State;
use crate::shared::Shared;

#[derive(Clone)]
pub enum Share {
    Open,
    Embed(Snippet),
    ToggleSecrets,
    Close,
}

/// The choices in the Embed dialog.
#[derive(Clone)]
pub struct Snippet {
    pub is_iframe: bool,
    pub panels: Vec<&'static str>,
    pub is_readonly: bool,
    pub repeats: bool,
}

impl Default for Snippet {
    fn default() -> Self {
        Self { is_iframe: false, panels: vec!["editor", "stage", "controls"], is_readonly: false, repeats: false }
    }
}

pub struct Sharing {
    /// Set while the dialog is Embed rather than Share.
    pub snippet: Option<Snippet>,
    /// The open tab, with Secrets treated as in the link.
    pub open_text: Rc<str>,
    pub at: Time,
    /// `None` if the session is too long for a link.
    pub fragment: Option<String>,
    /// `None` if it is so long that its start is forgotten.
    pub script: Option<String>,
    pub has_secrets: bool,
    pub shows_secrets: bool,
    /// The clock stands still meanwhile, so that link and pictures show the same moment.
    was_playing: bool,
}

impl State {
    pub(super) fn share(&mut self, action: Share, session: &Session) {
        let open = self.sharing.take();
        let was_playing = open.as_ref().map_or(self.clock.is_playing, |open| open.was_playing);
        self.clock.is_playing = was_playing && matches!(action, Share::Close);
        let shows_secrets = open.as_ref().is_some_and(|open| open.shows_secrets);
        let (shows_secrets, snippet) = match action {
            Share::Open => (false, None),
            Share::Embed(snippet) => (shows_secrets, Some(snippet)),
            Share::ToggleSecrets => (!shows_secrets, open.and_then(|open| open.snippet.clone())),
            Share::Close => return,
        };
        let whole = self.saved(session);
        let mut hidden = whole.clone();
        let has_secrets = hidden.as_mut().is_some_and(|saved| session.hide_secrets(saved));
        let saved = if shows_secrets { whole } else { hidden };
        self.sharing = Some(Shared::new(Sharing {
            at: session.now(),
            snippet,
            open_text: saved.as_ref().and_then(open_text).unwrap_or_default(),
            fragment: saved.as_ref().and_then(Saved::to_link),
            script: saved.map(|saved| saved.script()),
            has_secrets,
            shows_secrets,
            was_playing,
        }));
    }
}

fn open_text(saved: &Saved) -> Option<Rc<str>> {
    let written = saved.log.iter().filter_map(|entry| match &entry.action {
        Action::WriteFile(name, text) => Some((name, text)),
        _ => None,
    });
    let mut texts = written.chain(saved.drafts.iter().map(|(name, text)| (name, text)));
    texts.rfind(|(name, _)| ***name == saved.open).map(|(_, text)| text.clone())
}
