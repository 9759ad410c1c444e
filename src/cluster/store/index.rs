//! Ids filed under numeric keys, in order. One type serves every index, to keep the download small.

use std::collections::{BTreeSet, btree_set};

use super::Id;

#[derive(Clone, Default)]
pub struct Index(BTreeSet<(u64, Id)>);

pub struct Ids<'a>(btree_set::Range<'a, (u64, Id)>);

impl Iterator for Ids<'_> {
    type Item = Id;

    fn next(&mut self) -> Option<Id> {
        self.0.next().map(|entry| entry.1)
    }
}

/// One key for two ids, which sorts by the first and then the second.
pub fn pair(first: Id, second: Id) -> u64 {
    (u64::from(first) << 32) | u64::from(second)
}

impl Index {
    pub fn insert(&mut self, key: u64, id: Id) {
        self.0.insert((key, id));
    }

    pub fn remove(&mut self, key: u64, id: Id) {
        self.0.remove(&(key, id));
    }

    pub fn set(&mut self, key: u64, id: Id, is_filed: bool) {
        if is_filed { self.insert(key, id) } else { self.remove(key, id) }
    }

    pub fn has(&self, key: u64, id: Id) -> bool {
        self.0.contains(&(key, id))
    }

    pub fn get(&self, key: u64) -> Ids<'_> {
        Ids(self.0.range((key, 0)..=(key, Id::MAX)))
    }

    pub fn first(&self, key: u64) -> Option<Id> {
        self.get(key).next()
    }

    pub fn list(&self, key: u64) -> Vec<Id> {
        self.get(key).collect()
    }

    /// Every entry whose key is `key` or more.
    pub fn from(&self, key: u64) -> btree_set::Range<'_, (u64, Id)> {
        self.0.range((key, 0)..=(u64::MAX, Id::MAX))
    }

    /// Every entry whose key is at least `start` and below `end`.
    pub fn between(&self, start: u64, end: u64) -> btree_set::Range<'_, (u64, Id)> {
        self.0.range((start, 0)..(end, 0))
    }

    /// The key with the fewest ids, found in time proportional to that number.
    pub fn rarest(&self, keys: &[u64]) -> Option<u64> {
        let mut walks: Vec<Ids> = keys.iter().map(|&key| self.get(key)).collect();
        while walks.len() > 1 {
            if let Some(ended) = walks.iter_mut().position(|walk| walk.next().is_none()) {
                return Some(keys[ended]);
            }
        }
        keys.first().copied()
    }
}
