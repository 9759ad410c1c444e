//! Opening and closing lessons. A lesson has a cluster of its own, and the user's waits on a shelf.

mod presenting;
mod taking;

use std::cell::RefCell;
use std::mem::{replace, swap, take};
use std::rc::Rc;

use rollout_lab::lesson::{Attempt, Lesson, Progress};
use rollout_lab::session::Session;
use rollout_lab::words::{say, say_with};

use super::clock::Clock;
use super::keeping::{Keep, Keeping};
use super::panels::{Panels, Part};
use super::tabs::Tabs;
use super::terminal::Terminal;
use super::travel::Timeline;
use super::working::Task;
use super::{Engine, Panel, State, new_session};
use crate::host::Host;
use crate::shared::Shared;
pub use presenting::Present;
pub use taking::{Move, Taking};

#[derive(Clone)]
pub enum Teach {
    /// A built-in lesson's name, or a URL.
    Ask(String),
    /// A lesson's name, and its text or why there is none.
    Arrived(String, Result<String, String>),
    AskForList,
    /// Each built-in lesson's name and text.
    Listed(Vec<(String, String)>),
    CloseList,
    /// Builds the cluster afresh, as it is when this step opens.
    GoTo(usize),
    Move(Move),
    Present(Present),
    ShowWhy,
    Close,
}

#[derive(Clone, Default)]
pub struct Classroom {
    /// The lesson to fetch, now and whenever the language changes.
    pub wanted: Option<String>,
    pub taking: Option<Shared<Taking>>,
    /// Empty until it has arrived.
    pub list: Option<Shared<Vec<Listed>>>,
    pub is_presenting: bool,
    /// The panels that the presenter has ticked.
    ticked: Option<Panels>,
    is_why_hidden: bool,
    shelf: Rc<RefCell<Option<Shelf>>>,
    pace: taking::Pace,
}

/// Why Why is hidden.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Veil {
    UntilPrediction,
    UntilAsked,
}

pub struct Listed {
    pub name: String,
    pub lesson: Lesson,
    pub progress: Progress,
}

struct Shelf {
    engine: Engine,
    tabs: Shared<Tabs>,
    terminals: Vec<Shared<Terminal>>,
    clock: Clock,
    timeline: Timeline,
    keeping: Keeping,
}

impl Classroom {
    pub fn new(host: &Host) -> Self {
        Self { wanted: host.option("lesson"), is_presenting: host.option("present").is_some(), ..Self::default() }
    }

    pub fn is_waiting(&self) -> bool {
        self.wanted.is_some() && self.taking.is_none()
    }

    pub fn veil(&self) -> Option<Veil> {
        let awaits_prediction = self.taking.as_ref().is_some_and(|taking| taking.awaits_prediction());
        awaits_prediction.then_some(Veil::UntilPrediction).or(self.is_why_hidden.then_some(Veil::UntilAsked))
    }
}

fn progress_key(name: &str) -> String {
    ["lesson.", name].concat()
}

fn stored_progress(host: &Host, name: &str) -> Progress {
    Progress::read(&host.load(&progress_key(name)).unwrap_or_default())
}

impl State {
    /// The presenter's choice, else the author's, else the lesson's.
    pub fn shown_panels(&self) -> Panels {
        let lesson = self.classroom.taking.as_ref().map(|taking| &taking.attempt.lesson);
        let asked = lesson.and_then(|lesson| Panels::named(lesson.settings.panels.as_ref()?).ok());
        let panels = match asked {
            _ if self.classroom.is_presenting => return self.presented_panels(),
            Some(panels) if self.panels == Panels::ALL => panels.with(Part::Header, true).with(Part::Controls, true),
            _ => self.panels,
        };
        panels.with(Part::Lesson, true)
    }

    pub(super) fn teach(&mut self, action: Teach, session: &mut Session) {
        match action {
            Teach::Ask(name) => (self.classroom.wanted, self.classroom.list) = (Some(name), None),
            Teach::Arrived(name, text) => self.receive_lesson(name, text),
            Teach::AskForList => self.classroom.list = Some(Shared::default()),
            Teach::Listed(texts) => {
                let listed = texts.into_iter().filter_map(|(name, text)| {
                    Some(Listed {
                        lesson: Lesson::read(&text).ok()?,
                        progress: stored_progress(&self.host, &name),
                        name,
                    })
                });
                self.classroom.list = self.classroom.list.as_ref().map(|_| Shared::new(listed.collect()));
            }
            Teach::CloseList => self.classroom.list = None,
            Teach::GoTo(step) => {
                let Some(taking) = self.classroom.taking.clone() else { return };
                let progress = Progress { step, files: Vec::new(), ..taking.progress.clone() };
                self.take_lesson(&taking.name, taking.attempt.lesson.clone(), progress);
            }
            Teach::Move(step) => self.move_in_lesson(step, session),
            Teach::Present(action) => self.present(action, session),
            Teach::ShowWhy => self.classroom.is_why_hidden = false,
            Teach::Close => self.close_lesson(session),
        }
    }

    fn receive_lesson(&mut self, name: String, text: Result<String, String>) {
        self.classroom.list = None;
        let lesson = match text.and_then(|text| Lesson::read(&text)) {
            Ok(lesson) => Rc::new(lesson),
            Err(cause) => return self.refuse_lesson(&name, &cause),
        };
        let is_fetched = self.classroom.wanted.as_ref() == Some(&name);
        let same = self.classroom.taking.as_mut().filter(|taking| is_fetched && taking.name == name);
        if !same.is_some_and(|taking| taking.edit().translate(&lesson)) {
            self.take_lesson(&name, lesson, stored_progress(&self.host, &name));
        }
    }

    fn refuse_lesson(&mut self, name: &str, cause: &str) {
        self.classroom.wanted = self.classroom.taking.as_ref().and_then(|taking| taking.address());
        self.keeping.message = Some((say_with("The lesson {} cannot be opened: {}", &[&name, &cause]), true));
    }

    fn take_lesson(&mut self, name: &str, lesson: Rc<Lesson>, progress: Progress) {
        let fresh = Shared::new(RefCell::new(new_session(&self.host)));
        let (name, step, engine) = (name.to_owned(), progress.step, fresh.clone());
        let set_up = async move { Attempt::resume(lesson, step, &*engine).await };
        self.begin_work(Task::SetUp(fresh.clone()), set_up, move |state, session, ended| match ended {
            Some(Ok(attempt)) => state.show_lesson(&name, attempt, progress, fresh, session),
            Some(Err(cause)) => state.refuse_lesson(&name, &cause),
            None => state.refuse_lesson(&name, say("its set-up was stopped")),
        });
    }

    fn show_lesson(&mut self, name: &str, attempt: Attempt, progress: Progress, fresh: Engine, session: &mut Session) {
        let lesson = attempt.lesson.clone();
        self.keep(Keep::StopOpening, session);
        self.keep(Keep::Save, session);
        swap(session, &mut fresh.borrow_mut());
        let own = Shelf {
            engine: fresh,
            tabs: self.tabs.clone(),
            terminals: replace(&mut self.terminals, vec![Shared::new(Terminal::new(1))]),
            clock: self.clock.clone(),
            timeline: take(&mut self.timeline),
            keeping: take(&mut self.keeping),
        };
        self.classroom.shelf.borrow_mut().get_or_insert(own);
        let open = progress.files.first().map(|file| &*file.0).or(attempt.latest_file());
        self.tabs.edit().restore(session, &progress.files, open.unwrap_or_default());
        self.clock.is_playing = !lesson.is_challenge() && self.host.option("paused").is_none();
        self.clock.set_speed(&self.host.option("speed").or(lesson.settings.speed.clone()).unwrap_or("1".into()));
        let is_fetched = self.classroom.wanted.as_deref() == Some(name);
        let taking = Taking::new(name, is_fetched, attempt, progress);
        self.classroom.wanted = taking.address();
        self.classroom.taking = Some(Shared::new(taking));
        self.classroom.is_why_hidden = lesson.is_challenge();
        self.show_other_session(session);
        self.save_progress();
    }

    pub(super) fn close_lesson(&mut self, session: &mut Session) {
        self.save_progress();
        let Some(own) = self.classroom.shelf.take() else { return };
        (self.classroom.wanted, self.classroom.taking, self.classroom.is_why_hidden) = (None, None, false);
        swap(session, &mut own.engine.borrow_mut());
        (self.tabs, self.terminals) = (own.tabs, own.terminals);
        (self.timeline, self.keeping) = (own.timeline, own.keeping);
        (self.clock.is_playing, self.clock.rate) = (own.clock.is_playing, own.clock.rate);
        self.show_other_session(session);
    }

    fn show_other_session(&mut self, session: &Session) {
        (self.selection, self.concern, self.sharing, self.comparing) = (None, None, None, None);
        self.panel = Panel::Why;
        self.follow_jump(session);
    }

    /// A finished lesson opens at its start the next time.
    pub(super) fn save_progress(&self) {
        let Some(taking) = &self.classroom.taking else { return };
        let mut progress = Progress { step: 0, files: Vec::new(), ..taking.progress.clone() };
        if !taking.is_finished() {
            let open = self.tabs.open();
            let tabs = std::iter::once(open).chain(self.tabs.all.iter().filter(|tab| tab.id != open.id));
            let written = tabs.filter(|tab| !tab.text.is_empty());
            progress.files = written.map(|tab| (tab.name.as_str().into(), tab.text.clone())).collect();
            progress.step = taking.attempt.step;
        }
        self.host.save(&progress_key(&taking.name), &progress.to_text());
    }
}
