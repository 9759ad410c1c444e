//! Why a node's state changed, or a pod had to leave one.

use std::rc::Rc;

use crate::cluster::delays::NODE_GRACE;
use crate::cluster::store::Name;
use crate::manifest::time::{SECOND, Time};
use crate::words::{Sentence, sentence};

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

    pub fn sentence(&self) -> Sentence {
        match self {
            NodeReason::Silent { pods } => sentence(
                "has sent no heartbeat for {} s, so it is NotReady, and so are its pods ({}).",
                &[&(NODE_GRACE / SECOND), &pods],
            ),
            NodeReason::Back => sentence("reports again, and is Ready.", &[]),
            NodeReason::Expelled { taint, tolerated: 0 } => {
                sentence("is deleted: it does not tolerate its node's taint {}.", &[&taint])
            }
            NodeReason::Expelled { taint, tolerated } => sentence(
                "is deleted: it tolerates its node's taint {} for only {} s.",
                &[&taint, &(tolerated / SECOND)],
            ),
            NodeReason::Preempted { by, priority, own } => sentence(
                "is deleted to make room for {}, whose priority of {} beats its {}.",
                &[&by.name(), &priority, &own],
            ),
            NodeReason::Evicted { budget: None } => sentence("is evicted. No disruption budget protects it.", &[]),
            NodeReason::Evicted { budget: Some((budget, left)) } => {
                sentence("is evicted. Budget {} allows {} more.", &[&budget.name(), &left])
            }
            NodeReason::Protected { budget, healthy, needed } => sentence(
                "may not be evicted: budget {} needs {} healthy and has {}.",
                &[&budget.name(), &needed, &healthy],
            ),
            NodeReason::OutOfMemory { used, requested } => sentence(
                "is evicted: its node is out of memory, and it uses {}Mi but requested {}Mi.",
                &[&used, &requested],
            ),
            NodeReason::Rejected { why } => sentence("names this node, but is turned away. {}.", &[&why]),
            NodeReason::WrittenOff => {
                sentence("is removed without its kubelet's word: its node is out of service.", &[])
            }
            NodeReason::NoSuchNode => sentence("is deleted because the node that it names does not exist.", &[]),
        }
    }
}
