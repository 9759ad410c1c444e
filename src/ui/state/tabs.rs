//! The editor's tabs, which are the session's files.

use rollout_lab::words::{say, say_with};
use std::rc::Rc;

use rollout_lab::commands::kubectl::EDIT_FILE_PREFIX;
use rollout_lab::manifest::yaml::decode_text;
use rollout_lab::session::{Draft, Session};
use rollout_lab::shell::{Files, normal_path};

use super::FileAction;

/// A script may write thousands of files. Those past this many get no tab.
const MAX_TABS: usize = 60;
const BLANK_NAME: &str = "manifest.yaml";

#[derive(Clone)]
pub struct Tab {
    pub id: u32,
    pub name: String,
    pub text: Rc<str>,
    /// Typed since the session last got it. Drafts reach the session when a command runs, not at every key.
    is_draft: bool,
}

/// A remark above the editor with one button. It lasts until the next thing done to a file.
#[derive(Clone)]
pub struct Notice {
    pub text: String,
    pub label: &'static str,
    pub answer: Rc<FileAction>,
}

impl Notice {
    pub fn new(text: &str, label: &'static str, answer: FileAction) -> Self {
        Self { text: text.into(), label, answer: Rc::new(answer) }
    }

    pub fn plain(text: &str) -> Self {
        Self::new(text, say("OK"), FileAction::Notify(None))
    }
}

#[derive(Clone, Default)]
pub struct Tabs {
    /// Never empty once the lab has started.
    pub all: Vec<Tab>,
    pub open_id: u32,
    pub notice: Option<Notice>,
    pub is_renaming: bool,
    last_id: u32,
}

impl Tabs {
    /// Starts over with a session's files, and the drafts that were saved beside them.
    pub fn restore(&mut self, session: &Session, drafts: &[Draft], open: &str) {
        (self.all, self.notice) = (Vec::new(), None);
        self.take_files(session);
        for (name, text) in drafts {
            self.write(name, text);
        }
        self.keep_one();
        self.open_id = self.named(open).unwrap_or(&self.all[0]).id;
    }

    pub fn open(&self) -> &Tab {
        self.all.iter().find(|tab| tab.id == self.open_id).unwrap_or(&self.all[0])
    }

    pub fn named(&self, name: &str) -> Option<&Tab> {
        self.all.iter().find(|tab| tab.name == name)
    }

    /// Opens the tab of this name, new or not, with this text.
    pub fn write(&mut self, name: &str, text: &str) {
        let tab = self.put(name, text);
        tab.is_draft = true;
        self.open_id = tab.id;
    }

    fn put(&mut self, name: &str, text: &str) -> &mut Tab {
        let index = self.all.iter().position(|tab| tab.name == name).unwrap_or_else(|| {
            self.last_id += 1;
            self.all.push(Tab { id: self.last_id, name: name.into(), text: "".into(), is_draft: false });
            self.all.len() - 1
        });
        self.all[index].text = text.into();
        &mut self.all[index]
    }

    /// Opens a new tab, numbering its name if that is taken by another text.
    pub fn add(&mut self, name: &str, text: &str) {
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        let (mut free, mut number) = (name.to_owned(), 1_u32);
        while self.named(&free).is_some_and(|tab| text.is_empty() || *tab.text != *text) {
            number += 1;
            free = format!("{stem}-{number}{extension}");
        }
        self.write(&free, text);
    }

    pub fn add_blank(&mut self) {
        self.add(BLANK_NAME, "");
    }

    pub fn close(&mut self, name: &str, session: &mut Session) {
        session.remove_file(name);
        self.notice = self.named(name).filter(|tab| !tab.text.is_empty()).map(|tab| {
            Notice::new(
                &say_with("Closed {}.", &[&name]),
                say("Reopen"),
                FileAction::Import(name.into(), tab.text.to_string()),
            )
        });
        self.all.retain(|tab| tab.name != name);
        self.keep_one();
    }

    pub fn keep_one(&mut self) {
        if self.all.is_empty() {
            self.add_blank();
        }
    }

    pub fn rename(&mut self, name: &str, session: &mut Session) {
        let (name, id) = (normal_path(name.trim()), self.open().id);
        if self.named(&name).is_some_and(|tab| tab.id != id) {
            self.notice = Some(Notice::plain(&say_with("There is already a file named {}.", &[&name])));
        } else if let Some(tab) = self.all.iter_mut().find(|tab| tab.id == id && !name.is_empty()) {
            session.remove_file(&tab.name);
            (tab.name, tab.is_draft) = (name, true);
        }
    }

    /// The texts that the session does not have yet. The editor does not rewind, so that no text is lost and a later
    /// manifest can be tried earlier.
    pub fn drafts(&self, session: &Session) -> Vec<Draft> {
        let differs = |tab: &Tab| session.files().read(&tab.name).is_none_or(|bytes| decode_text(&bytes) != *tab.text);
        let is_new = |tab: &&Tab| (tab.is_draft || session.is_in_past()) && differs(tab);
        self.all.iter().filter(is_new).map(|tab| (tab.name.as_str().into(), tab.text.clone())).collect()
    }

    /// Keeps every text as it is, whatever the session's files say, until the next command.
    pub fn hold(&mut self) {
        self.all.iter_mut().for_each(|tab| tab.is_draft = true);
    }

    /// The session has been given the drafts.
    pub fn release(&mut self) {
        self.all.iter_mut().for_each(|tab| tab.is_draft = false);
    }

    pub fn flush(&mut self, session: &mut Session) {
        self.drafts(session).iter().for_each(|(name, text)| session.write_file(name, text));
        self.release();
    }

    /// Takes in what commands have written and removed.
    pub fn follow(&mut self, session: &Session) {
        self.take_files(session);
        self.keep_one();
    }

    fn take_files(&mut self, session: &Session) {
        let files = session.files();
        self.all.retain(|tab| tab.is_draft || files.paths().any(|path| path == tab.name));
        for path in files.paths() {
            if self.all.len() >= MAX_TABS && self.named(path).is_none() {
                continue;
            }
            if !self.named(path).is_some_and(|tab| tab.is_draft) {
                let newest_id = self.last_id;
                let id = self.put(path, &decode_text(&files.read(path).unwrap_or_default())).id;
                if id > newest_id && path.starts_with(EDIT_FILE_PREFIX) {
                    self.open_id = id;
                }
            }
        }
    }
}
