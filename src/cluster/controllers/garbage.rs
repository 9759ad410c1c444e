//! The garbage collector: dependents follow their owners, unless the deletion asked to orphan them.

use crate::api::kinds;
use crate::cluster::clock::Timer;
use crate::cluster::reasons::{Actor, Reason};
use crate::cluster::store::{Content, Id};
use crate::cluster::{Cascade, Cluster, delays};

impl Cluster {
    pub(in crate::cluster) fn collect_soon(&mut self, owner: Id) {
        self.clock.after(delays::CONTROLLER, Timer::Collect(owner));
    }

    /// An object that names an owner which is gone or going is garbage from the start.
    pub(in crate::cluster) fn check_owners(&mut self, id: Id) {
        for &owner in &self.store[id].content.clone().owners {
            if self.cascade_of(owner).is_some() {
                self.collect_soon(owner);
            }
        }
    }

    /// A dependent with this content has changed or gone.
    pub(in crate::cluster) fn notify_owners(&mut self, content: &Content) {
        for &owner in &content.owners {
            let Some(object) = self.store.get(owner) else { continue };
            if object.deletion.is_none() {
                self.wake(owner);
            } else if self.store.dependents(owner).next().is_none() {
                self.collect_soon(owner);
            }
        }
    }

    pub(in crate::cluster) fn collect(&mut self, owner: Id) {
        let Some(cascade) = self.cascade_of(owner) else { return };
        for dependent in self.store.dependents(owner).collect::<Vec<_>>() {
            let object = &self.store[dependent];
            let is_wanted = object.content.owners.iter().any(|&other| self.cascade_of(other).is_none());
            if is_wanted || cascade == Cascade::Orphan {
                self.drop_owner(dependent, owner);
            } else if object.deletion.is_none() {
                if object.kind == kinds::POD {
                    self.decide(Actor::GarbageCollector, object.name.clone(), Reason::OwnerGone);
                }
                self.delete_object(dependent, cascade, None);
            }
        }
        if let Some(finalizer) = cascade.finalizer().filter(|_| self.store.dependents(owner).next().is_none()) {
            self.edit_list(owner, "finalizers", None, &|other| other == finalizer);
        }
    }

    /// What becomes of an owner's dependents; `None` while it still wants them.
    fn cascade_of(&self, owner: Id) -> Option<Cascade> {
        let Some(object) = self.store.get(owner) else { return Some(Cascade::Background) };
        object.deletion?;
        let is_asked = |cascade: &Cascade| object.finalizers().iter().any(|name| name.as_str() == cascade.finalizer());
        [Cascade::Orphan, Cascade::Foreground].into_iter().find(is_asked)
    }
}
