//! Ids filed under numeric keys, in order. One type serves every index, to keep the download small.
//!
//! It is not a `BTreeMap`, because checkpoints must share its pages, and because a range of one costs several times as
//! much in WebAssembly that is optimised for size.

use std::rc::Rc;

use super::Id;

/// How many neighbouring ids share a block. The pods of a ReplicaSet are neighbours, so they cost about a bit each.
const BLOCK: Id = u64::BITS;
const BLOCKS_IN_PAGE: usize = 64;

/// A bit for each of the ids from `first` on that are filed under `key`.
#[derive(Clone, Copy, Default)]
struct Block {
    key: u64,
    first: Id,
    bits: u64,
}

impl Block {
    #[inline(always)]
    fn is_before(&self, key: u64, first: Id) -> bool {
        self.key < key || self.key == key && self.first < first
    }
}

/// Sorted blocks in pages. No page and no block is empty.
#[derive(Clone, Default)]
pub struct Index(Vec<Rc<Vec<Block>>>);

/// A page, and a place in it. The end of a page is written as the start of the next.
type Place = (usize, usize);

/// Keys with their ids. It can be read from either end, but not from both.
pub struct Entries<'a> {
    pages: &'a [Rc<Vec<Block>>],
    start: Place,
    end: Place,
    last_key: u64,
    /// What is left of the block that is being read.
    block: Block,
}

impl Iterator for Entries<'_> {
    type Item = (u64, Id);

    fn next(&mut self) -> Option<(u64, Id)> {
        if self.block.bits == 0 {
            let (page, place) = self.start;
            let blocks = self.pages.get(page).filter(|_| self.start != self.end)?.as_slice();
            self.block = *blocks.get(place).filter(|block| block.key <= self.last_key)?;
            self.start = if place + 1 == blocks.len() { (page + 1, 0) } else { (page, place + 1) };
        }
        let id = self.block.first + self.block.bits.trailing_zeros();
        self.block.bits &= self.block.bits - 1;
        Some((self.block.key, id))
    }
}

impl DoubleEndedIterator for Entries<'_> {
    fn next_back(&mut self) -> Option<(u64, Id)> {
        if self.block.bits == 0 {
            self.end = match self.end {
                end if end == self.start => return None,
                (page, 0) => (page - 1, self.pages[page - 1].len() - 1),
                (page, place) => (page, place - 1),
            };
            self.block = self.pages[self.end.0][self.end.1];
        }
        let highest = self.block.bits.ilog2();
        self.block.bits ^= 1 << highest;
        Some((self.block.key, self.block.first + highest))
    }
}

/// One key for two ids, which sorts by the first and then the second.
pub fn pair(first: Id, second: Id) -> u64 {
    (u64::from(first) << 32) | u64::from(second)
}

impl Index {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Where the id's block is or would be, and its bits.
    fn seek(&self, key: u64, id: Id) -> (Place, u64) {
        let first = id - id % BLOCK;
        let page = self.0.partition_point(|blocks| blocks.last().is_some_and(|last| last.is_before(key, first)));
        let Some(blocks) = self.0.get(page).map(|blocks| blocks.as_slice()) else { return ((page, 0), 0) };
        let place = blocks.partition_point(|block| block.is_before(key, first));
        let block = &blocks[place];
        ((page, place), if block.key == key && block.first == first { block.bits } else { 0 })
    }

    pub fn insert(&mut self, key: u64, id: Id) {
        self.set(key, id, true);
    }

    pub fn remove(&mut self, key: u64, id: Id) {
        self.set(key, id, false);
    }

    pub fn set(&mut self, key: u64, id: Id, is_filed: bool) {
        let (((page, place), old), bit) = (self.seek(key, id), 1 << (id % BLOCK));
        if is_filed == (old & bit != 0) {
        } else if old == 0 {
            self.add_block((page, place), Block { key, first: id - id % BLOCK, bits: bit });
        } else if old != bit {
            Rc::make_mut(&mut self.0[page])[place].bits ^= bit;
        } else if self.0[page].len() > 1 {
            Rc::make_mut(&mut self.0[page]).remove(place);
        } else {
            self.0.remove(page);
        }
    }

    fn add_block(&mut self, (mut page, mut place): Place, block: Block) {
        if page == self.0.len() {
            match self.0.last().filter(|last| last.len() < BLOCKS_IN_PAGE) {
                Some(last) => (page, place) = (page - 1, last.len()),
                None => self.0.push(Rc::default()),
            }
        }
        if self.0[page].len() == BLOCKS_IN_PAGE {
            let later = Rc::make_mut(&mut self.0[page]).split_off(BLOCKS_IN_PAGE / 2);
            self.0.insert(page + 1, Rc::new(later));
            (page, place) = (page + place / (BLOCKS_IN_PAGE / 2), place % (BLOCKS_IN_PAGE / 2));
        }
        Rc::make_mut(&mut self.0[page]).insert(place, block);
    }

    pub fn has(&self, key: u64, id: Id) -> bool {
        self.seek(key, id).1 >> (id % BLOCK) & 1 == 1
    }

    pub fn get(&self, key: u64) -> impl Iterator<Item = Id> + use<'_> {
        self.entries(key, key).map(|entry| entry.1)
    }

    pub fn first(&self, key: u64) -> Option<Id> {
        self.get(key).next()
    }

    pub fn list(&self, key: u64) -> Vec<Id> {
        self.get(key).collect()
    }

    /// Every entry whose key is `key` or more.
    pub fn from(&self, key: u64) -> Entries<'_> {
        self.entries(key, u64::MAX)
    }

    fn entries(&self, first_key: u64, last_key: u64) -> Entries<'_> {
        let start = if self.is_empty() { (0, 0) } else { self.seek(first_key, 0).0 };
        Entries { pages: &self.0, start, end: (self.0.len(), 0), last_key, block: Block::default() }
    }

    /// Every entry whose key is at least `start` and below `end`.
    pub fn between(&self, start: u64, end: u64) -> Entries<'_> {
        Entries { end: self.seek(end.max(start), 0).0, ..self.from(start) }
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
    fn agrees_with_a_set_of_pairs_as_it_fills_and_empties() {
        let (mut index, mut set, mut most_pages) = (Index::default(), BTreeSet::new(), 0);
        for turn in 0..12_000 {
            let is_filed = turn < 4000 && !mix(turn << 20).is_multiple_of(3);
            let random = (mix(turn) % 90, (mix(!turn) % 300) as Id);
            let (key, id) = if turn < 4000 { random } else { *set.range(random..).next().unwrap_or(&random) };
            assert_eq!(index.has(key, id), set.contains(&(key, id)));
            index.set(key, id, is_filed);
            _ = if is_filed { set.insert((key, id)) } else { set.remove(&(key, id)) };
            assert!(index.get(key).eq(set.range((key, 0)..(key + 1, 0)).map(|entry| entry.1)));
            if turn % 100 == 0 {
                let between = || set.range((key, 0)..(key + 20, 0)).copied();
                assert!(index.from(key).rev().eq(set.range((key, 0)..).rev().copied()));
                assert!(index.between(key, key + 20).eq(between()));
                assert!(index.between(key, key + 20).rev().eq(between().rev()));
            }
            most_pages = most_pages.max(index.0.len());
        }
        set.into_iter().for_each(|(key, id)| index.remove(key, id));
        assert!(most_pages > 5 && index.is_empty());
    }
}
