//! Tags that move. A pushed tag names a new build, which a node gets only when it pulls.

use rustc_hash::FxHashMap;

use super::{Profile, PullError, Reference};
use crate::cluster::store::Id;
use crate::cluster::{Cluster, chance};

#[derive(Clone, Default)]
pub struct Registry {
    /// The latest build of each tag that has been pushed. Every other tag is at build 1.
    pushed: FxHashMap<u64, u32>,
    /// The build that each node has of each tag.
    pulled: FxHashMap<u64, u32>,
}

fn key(image: &Reference, node: Id) -> u64 {
    chance::hash(&[&image.repository, &image.tag]).wrapping_add(node.into())
}

impl Registry {
    pub fn pull(&mut self, image: &Reference, node: Id) {
        self.pulled.insert(key(image, node), self.pushed.get(&key(image, 0)).copied().unwrap_or(1));
    }

    pub fn build_on(&self, image: &Reference, node: Id) -> Option<u32> {
        self.pulled.get(&key(image, node)).copied()
    }

    /// A tag that was missing exists once it has been pushed.
    pub fn pull_error(&self, profile: &Profile) -> Option<PullError> {
        let is_pushed = self.pushed.contains_key(&key(&profile.reference, 0));
        profile.pull_error.filter(|error| !is_pushed || !matches!(error, PullError::NotFound))
    }
}

impl Cluster {
    /// Gives the new build's number. The error says what is wrong with the name.
    pub fn push_image(&mut self, image: &str) -> Result<u32, String> {
        let profile = self.profile_of(image)?;
        let first = u32::from(!matches!(profile.pull_error, Some(PullError::NotFound)));
        let build = self.images.registry.pushed.entry(key(&profile.reference, 0)).or_insert(first);
        *build += 1;
        Ok(*build)
    }
}
