//! Ids filed under numeric keys, in order. One type serves every index, to keep the download small.

use std::collections::{BTreeMap, btree_map};
use std::ops::Bound;

use super::Id;

/// How many neighbouring ids share an entry. The pods of a ReplicaSet are neighbours, so they cost about a bit each.
const BLOCK: Id = u64::BITS;

/// Under a key and the first id of a block, a bit for each id of the block. No entry is 0.
#[derive(Clone, Default)]
pub struct Index(BTreeMap<(u64, Id), u64>);

/// Keys with their ids.
pub struct Entries<'a> {
    blocks: btree_map::Range<'a, (u64, Id), u64>,
    /// What is left of the block that is being read.
    block: (u64, Id),
    bits: u64,
}

impl Iterator for Entries<'_> {
    type Item = (u64, Id);

    fn next(&mut self) -> Option<(u64, Id)> {
        if self.bits == 0 {
            (self.block, self.bits) = self.blocks.next().map(|(block, bits)| (*block, *bits))?;
        }
        let id = self.block.1 + self.bits.trailing_zeros();
        self.bits &= self.bits - 1;
        Some((self.block.0, id))
    }
}

impl DoubleEndedIterator for Entries<'_> {
    /// It must not be mixed with `next`.
    fn next_back(&mut self) -> Option<(u64, Id)> {
        if self.bits == 0 {
            (self.block, self.bits) = self.blocks.next_back().map(|(block, bits)| (*block, *bits))?;
        }
        let highest = self.bits.ilog2();
        self.bits ^= 1 << highest;
        Some((self.block.0, self.block.1 + highest))
    }
}

/// One key for two ids, which sorts by the first and then the second.
pub fn pair(first: Id, second: Id) -> u64 {
    (u64::from(first) << 32) | u64::from(second)
}

fn block_and_bit(key: u64, id: Id) -> ((u64, Id), u64) {
    ((key, id - id % BLOCK), 1 << (id % BLOCK))
}

impl Index {
    pub fn insert(&mut self, key: u64, id: Id) {
        let (block, bit) = block_and_bit(key, id);
        *self.0.entry(block).or_default() |= bit;
    }

    pub fn remove(&mut self, key: u64, id: Id) {
        let (block, bit) = block_and_bit(key, id);
        if let btree_map::Entry::Occupied(mut entry) = self.0.entry(block) {
            *entry.get_mut() &= !bit;
            if *entry.get() == 0 {
                entry.remove();
            }
        }
    }

    pub fn set(&mut self, key: u64, id: Id, is_filed: bool) {
        if is_filed { self.insert(key, id) } else { self.remove(key, id) }
    }

    pub fn has(&self, key: u64, id: Id) -> bool {
        let (block, bit) = block_and_bit(key, id);
        self.0.get(&block).is_some_and(|bits| bits & bit != 0)
    }

    pub fn get(&self, key: u64) -> impl Iterator<Item = Id> + use<'_> {
        self.entries(key, Bound::Included((key, Id::MAX))).map(|entry| entry.1)
    }

    pub fn first(&self, key: u64) -> Option<Id> {
        self.get(key).next()
    }

    pub fn list(&self, key: u64) -> Vec<Id> {
        self.get(key).collect()
    }

    /// Every entry whose key is `key` or more.
    pub fn from(&self, key: u64) -> Entries<'_> {
        self.entries(key, Bound::Unbounded)
    }

    /// Every entry whose key is at least `start` and below `end`.
    pub fn between(&self, start: u64, end: u64) -> Entries<'_> {
        self.entries(start, Bound::Excluded((end, 0)))
    }

    fn entries(&self, start: u64, end: Bound<(u64, Id)>) -> Entries<'_> {
        // Most indexes are empty most of the time, and a range costs two searches even then.
        let blocks = (!self.0.is_empty()).then(|| self.0.range((Bound::Included((start, 0)), end)));
        Entries { blocks: blocks.unwrap_or_default(), block: (0, 0), bits: 0 }
    }

    /// The key with the fewest ids, found in time proportional to that number.
    pub fn rarest(&self, keys: &[u64]) -> Option<u64> {
        let mut walks: Vec<_> = keys.iter().map(|&key| self.get(key)).collect();
        while walks.len() > 1 {
            if let Some(ended) = walks.iter_mut().position(|walk| walk.next().is_none()) {
                return Some(keys[ended]);
            }
        }
        keys.first().copied()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::cluster::chance::mix;

    #[test]
    fn agrees_with_a_set_of_pairs() {
        let (mut index, mut set) = (Index::default(), BTreeSet::new());
        for turn in 0..4000 {
            let (key, id, is_filed) = (mix(turn) % 5, (mix(!turn) % 300) as Id, mix(turn << 20).is_multiple_of(3));
            assert_eq!(index.has(key, id), set.contains(&(key, id)));
            index.set(key, id, is_filed);
            _ = if is_filed { set.insert((key, id)) } else { set.remove(&(key, id)) };
            assert!(index.get(key).eq(set.iter().filter(|entry| entry.0 == key).map(|entry| entry.1)));
        }
        assert!(index.from(2).rev().eq(set.range((2, 0)..).rev().copied()));
        assert!(index.between(1, 3).eq(set.range((1, 0)..(3, 0)).copied()));
    }
}
