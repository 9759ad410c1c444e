//! Work on many objects, a slice at a time, so that a page can draw in between. No time passes in the cluster meanwhile.

use std::rc::Rc;
use std::vec::IntoIter;

use super::prelude::*;
use crate::commands::command::Headway;

/// A slice is about as much work as listing this many pods.
pub const SLICE: usize = 64;
const WRITE_EFFORT: usize = 4;
const PAGE: usize = SLICE / WRITE_EFFORT;

type Step<Item, Sum> = dyn Fn(&mut Call, &mut Sum, Item) -> Outcome;
type End<Sum> = dyn Fn(&mut Call, Sum) -> Outcome;

#[derive(Clone)]
struct Chore<Item, Sum> {
    items: IntoIter<Item>,
    total: usize,
    sum: Option<Sum>,
    step: Rc<Step<Item, Sum>>,
    end: Rc<End<Sum>>,
}

impl<Item: Clone, Sum: Clone> Wait for Chore<Item, Sum> {
    fn poll(&mut self, call: &mut Call) -> Outcome<Poll> {
        while let Some(sum) = self.sum.as_mut().filter(|_| self.items.len() > 0) {
            if let Some(pause) = call.pause_if_due(self.total - self.items.len(), self.total) {
                return Ok(pause);
            }
            self.items.next().map_or(Ok(()), |item| (self.step)(call, sum, item))?;
        }
        self.sum.take().map_or(Ok(()), |sum| (self.end)(call, sum))?;
        Ok(Poll::Done(0))
    }
}

impl Call<'_> {
    /// Folds the items into `sum`, and gives that to `end`. Some of it may happen later, so this is a verb's last act.
    pub fn work_through<Item: Clone + 'static, Sum: Clone + 'static>(
        &mut self,
        items: Vec<Item>,
        sum: Sum,
        step: impl Fn(&mut Call, &mut Sum, Item) -> Outcome + 'static,
        end: impl Fn(&mut Call, Sum) -> Outcome + 'static,
    ) -> Outcome {
        let (total, step, end) = (items.len(), Rc::new(step), Rc::new(end));
        let mut chore = Chore { items: items.into_iter(), total, sum: Some(sum), step, end };
        if chore.poll(self)? != Poll::Done(0) {
            self.then(Box::new(chore));
        }
        Ok(())
    }

    /// Gives the objects of the first few items, and has the verb run again for each further page of them.
    pub(super) fn in_pages<Item: Clone + 'static>(
        &mut self,
        mut items: Vec<Item>,
        read: fn(&mut Call, Vec<Item>) -> Outcome<Vec<Object>>,
    ) -> Outcome<Vec<Object>> {
        let rest = items.split_off(PAGE.min(items.len()));
        if !rest.is_empty() {
            let pages: Vec<Vec<Item>> = rest.chunks(PAGE).map(<[Item]>::to_vec).collect();
            let run_again = move |call: &mut Call, _: &mut (), page| {
                call.progress.page = Some(read(call, page)?);
                call.exert(SLICE);
                (call.verb.run)(call)
            };
            let (total, step, end) = (pages.len(), Rc::new(run_again), Rc::new(|_: &mut Call, ()| Ok(())));
            self.then(Box::new(Chore { items: pages.into_iter(), total, sum: Some(()), step, end }));
        }
        read(self, items)
    }

    /// Counts one more object. If the slice is over, gives what to wait for before going on with that object.
    pub fn pause_if_due(&mut self, done: usize, total: usize) -> Option<Poll> {
        if self.progress.effort < SLICE {
            self.exert(1);
            return None;
        }
        self.progress.headway = Some(Headway { done, total });
        Some(Poll::Waiting { until: Some(self.cluster.now()), watching: false })
    }

    /// Counts work beyond what listing a pod takes.
    pub fn exert(&mut self, effort: usize) {
        self.progress.effort += effort;
    }

    /// Counts an object that is written, described or printed whole.
    pub fn exert_fully(&mut self) {
        self.exert(WRITE_EFFORT - 1);
    }
}
