//! What the side column shows. While the clock runs it trails the stage, so that the two are never drawn in one frame.

use rollout_lab::cluster::scene::Scene;
use rollout_lab::manifest::time::{SECOND, Time};

use super::State;
use super::clock::FRAME_MILLISECONDS;
use crate::host::wall_time;
use crate::shared::Shared;

/// Words that change more often than this cannot be read.
const SHORTEST_MILLISECONDS: f64 = 250.0;

#[derive(Clone, Default)]
pub struct Aside {
    pub scene: Shared<Scene>,
    pub revision: u64,
    pub second: Time,
    drawn_at: f64,
}

impl State {
    /// Real milliseconds until its turn, if it trails the stage.
    pub fn aside_wait(&self) -> Option<u32> {
        let wait = (self.aside.drawn_at + SHORTEST_MILLISECONDS - wall_time()) as u32;
        self.does_aside_trail().then_some(wait.max(FRAME_MILLISECONDS))
    }

    /// Then a tick does nothing else.
    pub(super) fn is_asides_turn(&self) -> bool {
        self.does_aside_trail() && wall_time() + 1.0 >= self.aside.drawn_at + SHORTEST_MILLISECONDS
    }

    fn does_aside_trail(&self) -> bool {
        self.aside.revision != self.seen.cluster.unwrap_or_default()
    }

    pub(super) fn follow_aside(&mut self, may_trail: bool) {
        let does_trail = self.does_aside_trail();
        if !(does_trail && may_trail) {
            self.aside = Aside {
                scene: self.scene.clone(),
                revision: self.seen.cluster.unwrap_or_default(),
                second: self.engine.borrow().now() / SECOND,
                drawn_at: if does_trail { wall_time() } else { self.aside.drawn_at },
            };
        }
    }
}
