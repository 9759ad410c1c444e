//! A running `kubectl` or `lab` call. Its state is plain data, so a checkpoint can hold it.

use dyn_clone::DynClone;

use crate::cluster::Cluster;
use crate::shell::{Files, Io, Poll};

pub struct Context<'a> {
    pub cluster: &'a mut Cluster,
    pub files: &'a mut dyn Files,
    pub io: &'a mut Io,
    pub settings: &'a mut Settings,
}

/// What outlives one call, as a kubeconfig does.
#[derive(Clone, Default)]
pub struct Settings {
    /// The current context's namespace, if one was set.
    pub namespace: Option<String>,
    /// The files of `lab gitops`.
    pub syncs: Vec<super::lab::Sync>,
}

/// How far a command has come that works in slices.
#[derive(Clone, Copy)]
pub struct Headway {
    pub done: usize,
    pub total: usize,
}

pub trait Command: DynClone {
    fn poll(&mut self, context: &mut Context) -> Poll;
    /// Some if the last poll ended a slice. Nothing else may happen in the cluster before the next.
    fn headway(&self) -> Option<Headway> {
        None
    }
    /// False if it is certain that a poll would find nothing new in the cluster.
    fn may_have_news(&self, _cluster: &Cluster) -> bool {
        true
    }
    /// Gives back what the command holds in the cluster, when it is interrupted.
    fn cancel(&mut self, _cluster: &mut Cluster) {}
}

dyn_clone::clone_trait_object!(Command);
