//! When the stage and the side column catch up with the session. While the clock runs, each takes a frame of its own.

use rollout_lab::cluster::scene::Scene;
use rollout_lab::manifest::time::{MINUTE, SECOND, Time};
use rollout_lab::session::Session;

use super::State;
use super::clock::{EVENT_MILLISECONDS, FRAME_MILLISECONDS};
use crate::following::newly_rolling;
use crate::host::wall_time;
use crate::shared::Shared;

/// Words, and the counts of a crowd, cannot be read if they change more often than this.
const TURN_MILLISECONDS: f64 = 250.0;
/// Passing probes change no object, but their marks on the stage keep moving for this long after the last change.
const PROBE_AFTERGLOW: Time = 2 * MINUTE;

/// What the side column shows.
#[derive(Clone, Default)]
pub struct Aside {
    pub scene: Shared<Scene>,
    pub revision: Option<u64>,
    pub second: Time,
    next_turn: f64,
}

/// What the stage shows.
#[derive(Clone, Default)]
pub struct Drawn {
    pub revision: Option<u64>,
    pub changed_at: Time,
    at: Time,
    /// Built, but not yet on show.
    prepared: Option<Shared<Scene>>,
    next_turn: f64,
}

impl State {
    /// Real milliseconds until a part that trails has its turn.
    pub fn next_turn(&self) -> Option<u32> {
        let turns = [self.stages_turn(), self.asides_turn()].into_iter().flatten();
        turns.map(|turn| ((turn - wall_time()).ceil() as u32).max(FRAME_MILLISECONDS)).min()
    }

    fn stages_turn(&self) -> Option<f64> {
        let is_on_show = self.comparing.is_none() && self.keeping.opening.is_none() && self.working.is_none();
        let trails = self.drawn.revision != Some(self.engine.borrow().cluster().revision());
        self.drawn.prepared.as_ref().map(|_| 0.0).or((is_on_show && trails).then_some(self.drawn.next_turn))
    }

    fn asides_turn(&self) -> Option<f64> {
        (self.aside.revision != self.drawn.revision).then_some(self.aside.next_turn)
    }

    /// True if this tick has gone to a part that trailed.
    pub(super) fn takes_turn(&mut self) -> bool {
        let is_due = |turn: Option<f64>| turn.is_some_and(|turn| turn <= wall_time());
        if self.drawn.prepared.is_some() {
            self.show_prepared();
        } else if is_due(self.asides_turn()) {
            self.draw_aside(false);
        } else if is_due(self.stages_turn()) {
            let engine = self.engine.clone();
            self.prepare(&engine.borrow(), false);
            // Looking at thousands of pods is work enough for one frame.
            if !has_crowd(&self.scene) {
                self.show_prepared();
            }
        } else {
            return false;
        }
        true
    }

    pub(super) fn draw_stage(&mut self, session: &Session, may_trail: bool) {
        self.prepare(session, may_trail);
        self.show_prepared();
    }

    fn prepare(&mut self, session: &Session, may_trail: bool) {
        let (now, revision, drawn) = (session.now(), Some(session.cluster().revision()), &mut self.drawn);
        if may_trail && (drawn.revision != revision || self.clock.is_put_off) && drawn.revision.is_some() {
            return;
        }
        if std::mem::replace(&mut drawn.revision, revision) != revision {
            drawn.changed_at = now;
        } else if now < drawn.at + SECOND || drawn.at >= drawn.changed_at + PROBE_AFTERGLOW {
            return;
        }
        let scene = session.cluster().scene().keeping_places(&self.scene);
        let wait =
            if has_crowd(&scene) || self.clock.is_put_off { TURN_MILLISECONDS } else { EVENT_MILLISECONDS as f64 };
        (drawn.at, drawn.next_turn) = (now, wall_time() + wait);
        drawn.prepared = (scene != *self.scene).then(|| Shared::new(scene));
    }

    fn show_prepared(&mut self) {
        if let Some(scene) = self.drawn.prepared.take() {
            if let Some(workload) = newly_rolling(&self.scene, &scene) {
                self.timeline.chosen = workload;
            }
            self.scene = scene;
        }
    }

    pub(super) fn draw_aside(&mut self, may_trail: bool) {
        let trails = self.asides_turn().is_some();
        if !(trails && may_trail) {
            self.aside = Aside {
                scene: self.scene.clone(),
                revision: self.drawn.revision,
                second: self.engine.borrow().now() / SECOND,
                next_turn: if trails { wall_time() + TURN_MILLISECONDS } else { self.aside.next_turn },
            };
        }
    }
}

fn has_crowd(scene: &Scene) -> bool {
    scene.workloads.iter().flat_map(|workload| &workload.groups).any(|group| !group.crowd.is_empty())
}
