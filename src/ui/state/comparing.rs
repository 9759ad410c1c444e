//! The comparison, which borrows the clock and the timeline while the lab's own session waits.

use std::cell::RefCell;

use rollout_lab::cluster::scene::Scene;
use rollout_lab::session::compare::{Comparison, PRESETS};
use rollout_lab::session::{Printed, Session};

use super::travel::Timeline;
use super::working::Task;
use super::{Engine, State};
use crate::shared::Shared;

const MAX_ERROR_BYTES: usize = 2000;

#[derive(Clone)]
pub enum Compare {
    /// One of `PRESETS`, or else the file in the editor.
    Choose(Option<usize>),
    EditManifest(usize, String),
    EditCommands(String),
    ToggleEditing,
    Run,
    Close,
}

#[derive(Clone)]
pub struct Comparing {
    pub preset: Option<usize>,
    /// What runs, and what the user is making of it.
    pub running: Shared<Comparison>,
    pub draft: Shared<Comparison>,
    pub is_editing: bool,
    pub sides: [Side; 2],
    /// The lab's own timeline, and whether its clock was running.
    waiting: (Timeline, bool),
}

#[derive(Clone)]
pub struct Side {
    pub engine: Engine,
    pub scene: Shared<Scene>,
    pub errors: String,
}

impl State {
    /// The sessions that the clock drives.
    pub fn engines(&self) -> Vec<&Engine> {
        match &self.comparing {
            Some(comparing) => comparing.sides.iter().map(|side| &side.engine).collect(),
            None => vec![&self.engine],
        }
    }

    pub(super) fn compare(&mut self, action: Compare, session: &Session) {
        match (action, &mut self.comparing) {
            (Compare::Choose(preset), _) => {
                let own = || Comparison::of(&self.tabs.open().text);
                let comparison = preset.map_or_else(own, |index| PRESETS[index].comparison());
                self.run_comparison(preset, Shared::new(comparison), preset.is_none(), session);
            }
            (Compare::EditManifest(side, text), Some(open)) => open.draft.edit().manifests[side] = text,
            (Compare::EditCommands(text), Some(open)) => open.draft.edit().commands = text,
            (Compare::ToggleEditing, Some(open)) => open.is_editing ^= true,
            (Compare::Run, Some(open)) => {
                let (mut draft, mut preset) = (open.draft.clone(), open.preset);
                // A preset's titles would be untrue of edited manifests.
                if preset.take_if(|_| draft.manifests != open.running.manifests).is_some() {
                    draft.edit().titles = Comparison::of("").titles;
                }
                self.run_comparison(preset, draft, false, session);
            }
            (Compare::Close, Some(open)) => {
                (self.timeline, self.clock.is_playing) = open.waiting.clone();
                self.comparing = None;
            }
            (_, None) => {}
        }
    }

    fn run_comparison(&mut self, preset: Option<usize>, running: Shared<Comparison>, is_editing: bool, own: &Session) {
        let before = (std::mem::take(&mut self.timeline), self.clock.is_playing);
        let waiting = self.comparing.take().map_or(before, |open| open.waiting);
        let sides = [own.cluster().seed(); 2].map(|seed| Side {
            engine: Shared::new(RefCell::new(Session::new(seed))),
            scene: Shared::default(),
            errors: String::new(),
        });
        let ([first, second], comparison) = (sides.clone().map(|side| side.engine), running.clone());
        self.comparing = Some(Comparing { preset, draft: running.clone(), running, is_editing, sides, waiting });
        self.clock.is_playing = !is_editing;
        let start = async move { comparison.start([&*first, &*second]).await };
        self.begin_work(Task::Comparison, start, |state, _, ended| {
            // Its commands have not started, so there is nothing to compare.
            if let (None, Some(comparing)) = (ended, &mut state.comparing) {
                (comparing.is_editing, state.clock.is_playing) = (true, false);
            }
        });
    }

    pub(super) fn follow_comparison(&mut self) {
        for side in self.comparing.iter_mut().flat_map(|comparing| &mut comparing.sides) {
            let session = &mut side.engine.borrow_mut();
            self.timeline.keep_in_view(session.now());
            for (_, printed) in session.take_output() {
                if let Printed::Err(text) = printed
                    && side.errors.len() < MAX_ERROR_BYTES
                    && !side.errors.contains(&text)
                {
                    side.errors.extend(text.chars().take(MAX_ERROR_BYTES));
                }
            }
            let scene = (!self.clock.is_put_off).then(|| session.cluster().scene().keeping_places(&side.scene));
            if let Some(scene) = scene.filter(|scene| *scene != *side.scene) {
                side.scene = Shared::new(scene);
            }
        }
    }
}
