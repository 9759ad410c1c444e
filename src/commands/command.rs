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

pub trait Command: DynClone {
    fn poll(&mut self, context: &mut Context) -> Poll;
    /// False if it is certain that a poll would find nothing new in the cluster.
    fn may_have_news(&self, _cluster: &Cluster) -> bool {
        true
    }
    /// Gives back what the command holds in the cluster, when it is interrupted.
    fn cancel(&mut self, _cluster: &mut Cluster) {}
}

dyn_clone::clone_trait_object!(Command);
