//! What the Share dialog offers.

use rollout_lab::manifest::time::Time;
use rollout_lab::session::Session;

use super::State;
use crate::shared::Shared;

#[derive(Clone, Copy)]
pub enum Share {
    Open,
    ToggleSecrets,
    Close,
}

pub struct Sharing {
    pub at: Time,
    /// `None` if the session is too long for a link.
    pub link: Option<String>,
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
        let shows_secrets = match action {
            Share::Open => false,
            Share::ToggleSecrets => open.is_some_and(|open| !open.shows_secrets),
            Share::Close => return,
        };
        let whole = self.saved(session);
        let mut hidden = whole.clone();
        let has_secrets = hidden.as_mut().is_some_and(|saved| session.hide_secrets(saved));
        let saved = if shows_secrets { whole } else { hidden };
        self.sharing = Some(Shared::new(Sharing {
            at: session.now(),
            link: saved.as_ref().and_then(|saved| Some(self.host.address() + &saved.to_link()?)),
            script: saved.map(|saved| saved.script()),
            has_secrets,
            shows_secrets,
            was_playing,
        }));
    }
}
