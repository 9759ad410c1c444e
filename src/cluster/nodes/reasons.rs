//! Why a node's state changed, or a pod had to leave one.

use std::fmt::{self, Display, Formatter};
use std::rc::Rc;

use crate::cluster::delays::NODE_GRACE;
use crate::cluster::store::Name;
use crate::manifest::time::{SECOND, Time};

#[derive(Clone)]
pub enum NodeReason {
    /// This and `Back` are about a node; the rest are about a pod.
    Silent {
        pods: u32,
    },
    Back,
    Expelled {
        taint: Rc<str>,
        tolerated: Time,
    },
    Preempted {
        by: Name,
        priority: i64,
        own: i64,
    },
    /// By the Eviction API, with what its budget had left if it has one.
    Evicted {
        budget: Option<(Name, u32)>,
    },
    Protected {
        budget: Name,
        healthy: u32,
        needed: u32,
    },
    /// In mebibytes.
    OutOfMemory {
        used: u64,
        requested: u64,
    },
    Rejected {
        why: Rc<str>,
    },
    NoSuchNode,
    WrittenOff,
}

impl NodeReason {
    /// The keys of the manifest that govern it, most specific first.
    pub fn keys(&self) -> &'static [&'static str] {
        match self {
            NodeReason::Silent { .. } | NodeReason::Back | NodeReason::WrittenOff | NodeReason::Expelled { .. } => {
                &["tolerations"]
            }
            NodeReason::Preempted { .. } => &["priorityClassName", "requests"],
            NodeReason::Evicted { .. } | NodeReason::Protected { .. } => {
                &["minAvailable", "maxUnavailable", "replicas"]
            }
            NodeReason::OutOfMemory { .. } => &["memory", "containers"],
            NodeReason::Rejected { .. } | NodeReason::NoSuchNode => &["nodeName"],
        }
    }

    pub fn is_warning(&self) -> bool {
        !matches!(self, NodeReason::Back | NodeReason::Evicted { .. })
    }
}

impl Display for NodeReason {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            NodeReason::Silent { pods } => write!(
                out,
                "has sent no heartbeat for {} s, so it is NotReady, and so are its pods ({pods}).",
                NODE_GRACE / SECOND
            ),
            NodeReason::Back => out.write_str("reports again, and is Ready."),
            NodeReason::Expelled { taint, tolerated: 0 } => {
                write!(out, "is deleted: it does not tolerate its node's taint {taint}.")
            }
            NodeReason::Expelled { taint, tolerated } => {
                write!(out, "is deleted: it tolerates its node's taint {taint} for only {} s.", tolerated / SECOND)
            }
            NodeReason::Preempted { by, priority, own } => {
                write!(out, "is deleted to make room for {}, whose priority of {priority} beats its {own}.", by.name())
            }
            NodeReason::Evicted { budget: None } => out.write_str("is evicted. No disruption budget protects it."),
            NodeReason::Evicted { budget: Some((budget, left)) } => {
                write!(out, "is evicted. Budget {} allows {left} more.", budget.name())
            }
            NodeReason::Protected { budget, healthy, needed } => {
                write!(out, "may not be evicted: budget {} needs {needed} healthy and has {healthy}.", budget.name())
            }
            NodeReason::OutOfMemory { used, requested } => {
                write!(out, "is evicted: its node is out of memory, and it uses {used}Mi but requested {requested}Mi.")
            }
            NodeReason::Rejected { why } => write!(out, "names this node, but is turned away. {why}."),
            NodeReason::WrittenOff => {
                out.write_str("is removed without its kubelet's word: its node is out of service.")
            }
            NodeReason::NoSuchNode => out.write_str("is deleted because the node that it names does not exist."),
        }
    }
}
