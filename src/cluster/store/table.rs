//! Values by id, in pages that clones share until one of them writes. This keeps checkpoints cheap.

use std::ops;
use std::rc::Rc;

/// Ids count up and are never used again, so their order is the order of creation.
pub type Id = u32;

const PAGE_SIZE: usize = 32;

type Page<T> = [Option<Rc<T>>; PAGE_SIZE];

pub struct Table<T> {
    pages: Vec<Option<Rc<Page<T>>>>,
    len: usize,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table { pages: Vec::new(), len: 0 }
    }
}

impl<T> Clone for Table<T> {
    fn clone(&self) -> Self {
        Table { pages: self.pages.clone(), len: self.len }
    }
}

impl<T: Clone> Table<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn get(&self, id: Id) -> Option<&T> {
        self.find(id)
    }

    /// This and `slot` are the engine's most frequent steps, so each way in has its own copy.
    #[inline(always)]
    fn find(&self, id: Id) -> Option<&T> {
        self.pages.get(id as usize / PAGE_SIZE)?.as_ref()?[id as usize % PAGE_SIZE].as_deref()
    }

    pub fn has(&self, id: Id) -> bool {
        self.find(id).is_some()
    }

    pub fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        self.slot(id)?.as_mut().map(Rc::make_mut)
    }

    pub fn insert(&mut self, id: Id, value: T) {
        let page = id as usize / PAGE_SIZE;
        if self.pages.len() <= page {
            self.pages.resize(page + 1, None);
        }
        let page = self.pages[page].get_or_insert_with(|| Rc::new([const { None }; PAGE_SIZE]));
        let replaced = Rc::make_mut(page)[id as usize % PAGE_SIZE].replace(Rc::new(value));
        self.len += usize::from(replaced.is_none());
    }

    pub fn remove(&mut self, id: Id) -> Option<Rc<T>> {
        let value = self.slot(id)?.take()?;
        self.pages[id as usize / PAGE_SIZE].take_if(|page| page.iter().all(Option::is_none));
        self.len -= 1;
        Some(value)
    }

    #[inline(always)]
    fn slot(&mut self, id: Id) -> Option<&mut Option<Rc<T>>> {
        let page = self.pages.get_mut(id as usize / PAGE_SIZE)?.as_mut()?;
        Some(&mut Rc::make_mut(page)[id as usize % PAGE_SIZE])
    }
}

impl<T: Clone> ops::Index<Id> for Table<T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        self.find(id).expect("the id names something that exists")
    }
}

impl<T: Clone> ops::IndexMut<Id> for Table<T> {
    fn index_mut(&mut self, id: Id) -> &mut T {
        Rc::make_mut(self.slot(id).and_then(Option::as_mut).expect("the id names something that exists"))
    }
}
