//! Everything that one lab shows, and the one reducer that changes it.

mod actions;
pub mod classroom;
pub mod clock;
mod commands;
pub mod comparing;
pub mod concern;
mod drawing;
pub mod embed;
pub mod example;
pub mod keeping;
mod offers;
pub mod panels;
pub mod sharing;
pub mod tabs;
pub mod terminal;
pub mod travel;
pub mod working;

use std::cell::RefCell;
use std::rc::Rc;

use rollout_lab::advice::Fix;
use rollout_lab::cluster::scene::Scene;
use rollout_lab::session::{JobId, Session};
use yew::{Reducible, UseReducerDispatcher};

use crate::host::Host;
use crate::shared::Shared;
pub use actions::{Action, FileAction, Panel, Selection, TerminalAction};
use classroom::{Classroom, Teach};
use clock::Clock;
pub use commands::quoted;
use comparing::Comparing;
use concern::Concern;
use drawing::{Aside, Drawn};
use embed::{Embed, Order};
use keeping::Keeping;
use panels::Panels;
use sharing::Sharing;
use tabs::Tabs;
use terminal::{Terminal, Voice};
use travel::Timeline;
use working::Working;

pub const DEFAULT_SEED: u64 = 1;

pub type Dispatch = UseReducerDispatcher<State>;
pub type Engine = Shared<RefCell<Session>>;

#[derive(Clone)]
pub struct State {
    pub host: Host,
    pub engine: Engine,
    pub clock: Clock,
    pub panels: Panels,
    /// Whether the lab started on an empty cluster, as Reset will again.
    pub is_empty: bool,
    pub scene: Shared<Scene>,
    pub aside: Aside,
    pub tabs: Shared<Tabs>,
    /// What Diff printed, while that is on show.
    pub diff: Option<Shared<String>>,
    /// The job that Diff has started, and what it has printed so far.
    diffing: Option<(JobId, String)>,
    pub terminals: Vec<Shared<Terminal>>,
    pub history: Shared<Vec<String>>,
    pub selection: Option<Shared<Selection>>,
    pub panel: Panel,
    pub concern: Option<Shared<Concern>>,
    /// Grows whenever the open tab may have come to mean something else to the cluster. None until the editor has loaded.
    pub checks: Option<u32>,
    pub timeline: Timeline,
    pub keeping: Keeping,
    pub sharing: Option<Shared<Sharing>>,
    pub comparing: Option<Comparing>,
    pub classroom: Classroom,
    pub embed: Embed,
    pub working: Option<Shared<Working>>,
    /// What was asked for meanwhile, oldest first.
    pub waiting: Vec<Action>,
    drawn: Drawn,
    /// The revision of the files that the tabs have taken in.
    files_seen: u64,
}

impl Reducible for State {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        self.host.language().speak();
        if !self.embed.allows(&action) {
            return self;
        }
        let mut next = (*self).clone();
        let action = next.in_turn(action);
        let is_tick = matches!(action, Action::Tick);
        if is_tick && next.takes_turn() {
            return Rc::new(next);
        } else if next.working.is_none() {
            next.clock.catch_up(&self.engines());
        }
        next.note_change(&action);
        next.embed.notice(&action);
        let may_branch =
            self.engine.borrow().is_in_past() && !matches!(action, Action::Travel(_) | Action::Order(Order::Seek(_)));
        next.act(action, &mut self.engine.borrow_mut());
        if may_branch && !self.engine.borrow().is_in_past() {
            next.tabs.edit().hold();
        }
        next.clock.decide_on_drawing(is_tick && next.working.is_none());
        next.settle();
        next.draw_aside(next.clock.is_playing_on);
        if next.tabs != self.tabs {
            next.keep_files(&self.tabs);
        }
        next.report(&self.engine.borrow());
        Rc::new(next)
    }
}

impl State {
    pub fn new(host: &Host) -> Self {
        host.language().speak();
        let mut state = Self {
            host: host.clone(),
            engine: Shared::new(RefCell::new(new_session(host))),
            clock: Clock::new(),
            panels: Panels::ALL,
            is_empty: host.option("empty").is_some(),
            scene: Shared::default(),
            aside: Aside::default(),
            tabs: Shared::default(),
            diff: None,
            diffing: None,
            terminals: Vec::new(),
            history: Shared::default(),
            selection: None,
            panel: Panel::Why,
            concern: None,
            checks: None,
            timeline: Timeline::default(),
            keeping: Keeping::default(),
            sharing: None,
            comparing: None,
            classroom: Classroom::new(host),
            embed: Embed::default(),
            working: None,
            waiting: Vec::new(),
            drawn: Drawn::default(),
            files_seen: 0,
        };
        let engine = state.engine.clone();
        let options = state.read_options();
        state.start(&mut engine.borrow_mut());
        state.open_at_start(&mut engine.borrow_mut());
        state.settle();
        state.draw_aside(false);
        if let Err(cause) = options {
            state.keeping.message = Some((cause, true));
        }
        state.keep_files(&Tabs::default());
        state.report(&engine.borrow());
        state
    }

    /// Sets up a new session. The user's own text outlives the old one; an untouched example starts afresh.
    fn start(&mut self, session: &mut Session) {
        let mut terminal = Terminal::new(1);
        let tabs = self.tabs.edit();
        if self.is_empty || self.embed.content.is_some() {
            tabs.keep_one();
        } else {
            session.write_file(example::FILE, example::MANIFEST);
            for (command, wait) in example::OPENING {
                terminal.print(Voice::Command, command);
                terminal.print(Voice::Output, &session.run(command).output);
                session.run(wait);
            }
            if tabs.named(example::FILE).is_none() {
                tabs.write(example::FILE, example::MANIFEST);
            }
        }
        tabs.hold();
        tabs.flush(session);
        self.timeline = Timeline::default();
        self.keeping.divergences_seen = 0;
        self.terminals = vec![Shared::new(terminal)];
        self.clock.is_playing = self.host.option("paused").is_none();
        (self.diff, self.diffing, self.selection, self.panel) = (None, None, None, Panel::Why);
        (self.drawn, self.files_seen) = (Drawn::default(), 0);
        self.end_scripts();
        self.begin_content(session);
    }

    fn restart(&mut self, is_empty: bool, session: &mut Session) {
        let is_untouched = |tab: &tabs::Tab| tab.text.is_empty() || example::is_untouched(&tab.text);
        self.tabs.edit().all.retain(|tab| !is_untouched(tab));
        self.is_empty = is_empty;
        self.recheck();
        *session = new_session(&self.host);
        self.start(session);
    }

    fn recheck(&mut self) {
        self.checks = self.checks.map(|count| count + 1);
    }

    fn act(&mut self, action: Action, session: &mut Session) {
        match action {
            Action::Tick | Action::StopWorking => {}
            Action::TogglePlay => self.clock.is_playing ^= true,
            Action::Travel(travel) => self.travel(travel, session),
            Action::ToggleZoom => self.timeline.toggle_zoom(),
            Action::Chart(workload) => self.timeline.chosen = workload,
            Action::Keep(action) => self.keep(action, session),
            Action::Share(action) => self.share(action, session),
            Action::Compare(action) => self.compare(action, session),
            Action::Teach(action) => self.teach(action, session),
            Action::Order(order) => self.obey(order, session),
            Action::SetSpeed(name) => self.clock.set_speed(&name),
            Action::Restart { .. } if self.classroom.taking.is_some() => self.teach(Teach::GoTo(0), session),
            Action::Restart { is_empty } => self.restart(is_empty, session),
            Action::RunIn(namespace, command) => self.press_in(&namespace, &command, session),
            Action::Ship(tag) => self.ship(&tag, session),
            Action::Apply => self.apply(session),
            Action::Diff => self.show_diff(session),
            Action::EditorOpened => self.checks = Some(0),
            Action::CloseDiff => self.diff = None,
            Action::File(action) => self.act_on_files(action, session),
            Action::Terminal(id, action) => self.act_on_terminal(id, action, session),
            Action::Split => {
                let id = self.terminals.last().map_or(1, |terminal| terminal.id + 1);
                self.terminals.push(Shared::new(Terminal::new(id)));
            }
            Action::Inspect(selection) => (self.selection, self.panel) = (Some(Shared::new(selection)), Panel::Inspect),
            Action::InspectSpeck(speck) => {
                if let Some((namespace, pod)) = session.cluster().pod_of(speck) {
                    self.act(Action::Inspect(Selection { kind: "pod".into(), namespace, name: pod.name }), session);
                }
            }
            Action::ShowPanel(panel) => (self.panel, self.concern) = (panel, None),
            Action::Light(concern) => self.concern = concern,
        }
    }

    fn act_on_files(&mut self, action: FileAction, session: &mut Session) {
        (self.diff, self.diffing) = (None, None);
        let tabs = self.tabs.edit();
        (tabs.notice, tabs.is_renaming) = (None, false);
        let open = tabs.open().clone();
        match action {
            FileAction::Edit(text) => tabs.write(&open.name, &text),
            FileAction::Open(id) => tabs.open_id = id,
            FileAction::New => tabs.add_blank(),
            FileAction::Import(name, text) => tabs.add(&name, &text),
            FileAction::StartRenaming => tabs.is_renaming = true,
            FileAction::Rename(name) => tabs.rename(&name, session),
            FileAction::Close(name) => tabs.close(&name, session),
            FileAction::Fix(text, Fix { range, replacement, .. }) if *text == open.text.replace("\r\n", "\n") => {
                tabs.write(&open.name, &[&text[..range.start], &replacement, &text[range.end..]].concat());
            }
            FileAction::Fix(..) => {}
            FileAction::MergeInto(name, text) => {
                tabs.close(&open.name, session);
                tabs.write(&name, &text);
            }
            FileAction::Notify(notice) => tabs.notice = notice,
        }
    }

    /// Brings the page up to date with the session, touching only what has changed.
    fn follow(&mut self, session: &mut Session) {
        self.go_on_opening(session);
        if self.comparing.is_some() || self.keeping.opening.is_some() {
            return self.follow_comparison();
        }
        self.follow_jobs(session);
        if session.busy().is_some() || (self.classroom.taking.is_some() && !self.follow_lesson(session)) {
            return;
        }
        self.follow_time(session);
        if !session.is_in_past()
            && std::mem::replace(&mut self.files_seen, session.files().revision()) != self.files_seen
        {
            self.tabs.edit().follow(session);
        }
        self.draw_stage(session, self.clock.is_playing_on);
    }
}

fn new_session(host: &Host) -> Session {
    Session::new(host.option("seed").and_then(|seed| seed.parse().ok()).unwrap_or(DEFAULT_SEED))
}
