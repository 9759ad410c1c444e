//! What the server would make of one object.

use std::rc::Rc;

use serde_json::Value;

use super::memory::Memo;
use crate::api::conform::{Misfit, conform};
use crate::api::{self, Cause, Kind, apply};
use crate::cluster::Cluster;
use crate::cluster::history::ROLLING_KINDS;
use crate::manifest::json::{Json, without_nulls};

pub struct Verdict {
    pub kind: &'static Kind,
    written: Rc<Value>,
    live: Option<Value>,
    /// As the server would store it.
    pub stored: Value,
    pub misfits: Vec<Misfit>,
    pub causes: Vec<Cause>,
    pub warnings: Vec<String>,
    /// Whether applying it would replace pods.
    pub rolls: bool,
}

impl Memo<Rc<Verdict>> {
    pub fn judge(
        &mut self,
        kind: &'static Kind,
        written: &Rc<Value>,
        cluster: &Cluster,
        namespace: &str,
    ) -> Rc<Verdict> {
        let metadata = &written["metadata"];
        let namespace = metadata["namespace"].as_str().filter(|own| !own.is_empty()).unwrap_or(namespace);
        let live = cluster.get(kind, namespace, metadata["name"].text()).ok();
        let key = [kind.kind, namespace, metadata["name"].text()].join("/");
        let holds = |known: &Rc<Verdict>| {
            (Rc::ptr_eq(&known.written, written) || known.written == *written) && known.live == live
        };
        self.recall(&key).filter(holds).unwrap_or_else(|| {
            let verdict = Rc::new(Verdict::new(kind, written.clone(), live, namespace));
            self.keep(&key, verdict.clone());
            verdict
        })
    }
}

impl Verdict {
    fn new(kind: &'static Kind, written: Rc<Value>, live: Option<Value>, namespace: &str) -> Verdict {
        let mut stored = without_nulls(&written);
        let misfits = conform(&mut stored);
        let old = live.as_ref().filter(|_| misfits.is_empty());
        if let Some(merged) = old.and_then(|old| apply::applied(&written, Some(old)).ok()) {
            stored = merged;
        }
        if old.is_some() || !misfits.is_empty() {
            conform(&mut stored);
        }
        *stored.slot("metadata.namespace") = namespace.into();
        let report = api::inspect(kind, &mut stored, old);
        let spec = &stored["spec"];
        let is_changed = old.is_some_and(|old| *old.at("spec.template") != spec["template"]);
        let is_held = spec["paused"].is_true() || spec.at("updateStrategy.type") == "OnDelete";
        let rolls = ROLLING_KINDS.contains(&kind) && is_changed && !is_held;
        Verdict { kind, written, live, stored, misfits, causes: report.causes, warnings: report.warnings, rolls }
    }

    pub fn name(&self) -> &str {
        self.stored.at("metadata.name").text()
    }
}
