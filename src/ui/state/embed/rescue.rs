//! Keeps a copy of the user's work outside the engine's memory, and takes it back after the engine has stopped.

use std::rc::Rc;

use rollout_lab::session::{Draft, Saved, Session};

use crate::state::panels::Part;
use crate::state::tabs::Tabs;
use crate::state::{DEFAULT_SEED, State};

pub struct Rescued {
    session: Option<Saved>,
    files: Vec<Draft>,
}

impl Rescued {
    /// A stored session, which may be empty, and then a name and a text in turn for each file.
    pub fn read(fields: &[String]) -> Self {
        let files = fields.get(1..).unwrap_or_default().as_chunks().0.iter();
        Self {
            session: fields.first().and_then(|text| Saved::from_text(text.as_bytes()).ok()),
            files: files.map(|[name, text]| (name.as_str().into(), text.as_str().into())).collect(),
        }
    }

    pub fn script(self) -> String {
        let saved = self.session.or_else(|| Session::new(DEFAULT_SEED).save());
        saved.map(|saved| Saved { drafts: self.files, ..saved }.script()).unwrap_or_default()
    }
}

impl State {
    pub(super) fn keep_session(&self, session: &Session) {
        if self.classroom.taking.is_some() {
            return;
        }
        let saved = session.save().filter(|_| self.keeping.opening.is_none());
        let text = saved.and_then(|saved| Saved { open: self.tabs.open().name.clone(), ..saved }.to_text());
        self.host.bridge().keep_session(&text.unwrap_or_default());
    }

    /// A lesson stores its own progress, and meanwhile the copy stays that of the user's own work.
    pub(in crate::state) fn keep_files(&self, before: &Tabs) {
        if self.classroom.taking.is_some() {
            return;
        }
        let bridge = self.host.bridge();
        for tab in before.all.iter().filter(|tab| self.tabs.named(&tab.name).is_none()) {
            bridge.keep_file(&tab.name, None);
        }
        for tab in &self.tabs.all {
            if before.named(&tab.name).is_none_or(|old| !Rc::ptr_eq(&old.text, &tab.text)) {
                bridge.keep_file(&tab.name, Some(&tab.text));
            }
        }
    }

    /// The clock stays stopped, since whatever stopped the engine may lie just ahead.
    pub(in crate::state) fn resume(&mut self, Rescued { session: saved, files }: Rescued, session: &mut Session) {
        self.embed.repeat = None;
        self.panels = self.panels.with(Part::Controls, true);
        self.clock.is_playing = false;
        if let Some(saved) = saved {
            self.open(saved, session);
        }
        match self.keeping.opening.as_mut().map(|saved| saved.edit()) {
            Some(saved) => (saved.drafts, saved.is_playing) = (files, false),
            None => files.iter().for_each(|(name, text)| self.tabs.edit().write(name, text)),
        }
    }
}
