//! Copies of the world to rewind from: many of the recent past, and few of the distant.

use super::log::Position;
use super::world::World;

/// A copy costs about as much as one step for each object, so this keeps copying to a small share of the work.
const STEPS_PER_OBJECT: u64 = 8;
/// What a world weighs with no objects in it.
const EMPTY_WEIGHT: usize = 250;
/// This much in the files, variables and logs of containers weighs as an object does.
const BYTES_PER_OBJECT: u64 = 8 << 10;
/// The objects in all checkpoints together. The first and the latest are kept whatever they weigh.
const BUDGET: usize = 100_000;
const MOST: usize = 64;

/// Oldest first, and never empty.
pub struct Checkpoints(Vec<World>);

fn weight(world: &World) -> usize {
    let cluster = &world.surroundings.cluster;
    EMPTY_WEIGHT + cluster.size() + (cluster.container_bytes() / BYTES_PER_OBJECT) as usize
}

impl Checkpoints {
    pub fn new(start: &World) -> Checkpoints {
        Checkpoints(vec![start.clone()])
    }

    pub fn positions(&self) -> impl Iterator<Item = Position> {
        self.0.iter().map(World::position)
    }

    /// Whether the work since the one before outweighs the copying.
    pub fn is_due(&self, world: &World) -> bool {
        let here = world.position();
        here.step >= self.before(here).position().step + STEPS_PER_OBJECT * weight(world) as u64
    }

    pub fn add(&mut self, world: World) {
        let now = world.position().step;
        let step = |checkpoint: &World| checkpoint.position().step;
        self.0.insert(self.0.iter().take_while(|earlier| step(earlier) <= now).count(), world);
        while self.0.len() > MOST || self.0.iter().map(weight).sum::<usize>() > BUDGET {
            // The one to go leaves the smallest gap for its age.
            let gap_for_age = |index: &usize| {
                let (before, after) = (step(&self.0[index - 1]), step(&self.0[index + 1]));
                (after - before) * 1024 / (now.abs_diff(before) + 1)
            };
            let Some(index) = (1..self.0.len() - 1).min_by_key(gap_for_age) else { return };
            self.0.remove(index);
        }
    }

    /// The latest at or before a position, or else the oldest.
    pub fn before(&self, position: Position) -> &World {
        self.latest(&|world| world.position().is_within(position))
    }

    /// The latest that passes a test, or else the oldest.
    pub fn latest(&self, passes: &dyn Fn(&World) -> bool) -> &World {
        self.0.iter().rfind(|world| passes(world)).unwrap_or(&self.0[0])
    }

    /// Forgets a future that will not happen now.
    pub fn forget_after(&mut self, position: Position) {
        self.0.truncate(self.positions().take_while(|kept| kept.is_within(position)).count().max(1));
    }

    /// Forgets the oldest, unless it is the only one, and gives the number of the entry where history now begins.
    pub fn forget_oldest(&mut self) -> u64 {
        if self.0.len() > 1 {
            self.0.remove(0);
        }
        self.0[0].actions
    }
}
