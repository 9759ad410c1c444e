//! One session. It runs a timer at a time, so that each decision is judged as it is taken.

use std::rc::Rc;

use fastrand::Rng;
use rollout_lab::api::Kind;
use rollout_lab::manifest::time::{SECOND, Time};
use rollout_lab::session::{JobId, Session};
use serde_json::Value;

use crate::mirror::{Documents, Mirror};
use crate::moves::{SERVICE, URGENT, random_kind, random_move, random_workload};
use crate::requests::Sent;

const MOVES: usize = 8;
/// From the middle of a controller's reaction to past a node's eviction.
const PAUSES: [Time; 10] = [0, 15, 300, 700, 1500, 3000, 8000, 35_000, 70_000, 400_000];
/// With no change for this long, the controllers have seen the last one.
const QUIET: Time = 30;
const MAX_STEPS: u64 = 200_000;

pub struct Play {
    pub session: Session,
    pub kind: &'static Kind,
    pub random: Rng,
    pub sent: Sent,
    /// The StatefulSet pods that were on disconnected nodes at the last look.
    pub stranded: Documents,
    /// What has been done, to show when an invariant breaks.
    pub script: String,
    mirror: Mirror,
    decisions_seen: u64,
}

impl Play {
    pub fn new(seed: u64) -> Play {
        let mut random = Rng::with_seed(seed);
        Play {
            session: Session::new(seed),
            kind: random_kind(&mut random),
            random,
            sent: Sent::default(),
            stranded: Vec::new(),
            script: String::new(),
            mirror: Mirror::default(),
            decisions_seen: 0,
        }
    }

    pub fn run(&mut self) {
        let workload = random_workload(&mut self.random, self.kind).to_string();
        for (name, text) in [("web.json", workload.as_str()), ("service.json", SERVICE), ("urgent.json", URGENT)] {
            self.script += &format!("echo '{text}' > {name}\n");
            self.session.write_file(name, text);
        }
        self.enter("kubectl create -f web.json -f service.json");
        self.enter("lab traffic service/web --rate 2 --duration 40s");
        self.wait(10 * SECOND);
        let reapplies_at = self.random.usize(..MOVES);
        for turn in 0..MOVES {
            let command = random_move(&mut self.random, self.kind, self.session.cluster());
            self.enter(&command);
            let pauses = if self.stranded.is_empty() { &PAUSES[..] } else { &PAUSES[PAUSES.len() - 2..] };
            let pause = *self.random.choice(pauses).unwrap();
            self.wait(pause);
            if pause >= SECOND {
                self.settle();
                self.check_at_rest();
            }
            if turn == reapplies_at {
                self.check_reapplying();
            }
        }
        self.end();
    }

    /// Types a command. One that waits, such as a drain, goes on beside the later ones.
    pub fn enter(&mut self, command: &str) -> JobId {
        self.script += &format!("{command}\n");
        let job = self.session.start(0, command);
        self.note_traffic(command);
        self.check_stranded(command);
        job
    }

    pub fn wait(&mut self, time: Time) {
        self.script += &format!("sleep {}\n", time as f64 / 1000.0);
        let until = self.session.now() + time;
        while !self.session.advance(until, 1) {
            assert!(self.session.position().step < MAX_STEPS, "convergence: no rest in {MAX_STEPS} steps");
            let count = self.session.cluster().decision_count();
            let fresh = count - std::mem::replace(&mut self.decisions_seen, count);
            let decisions: Vec<_> = self.session.cluster().decisions().rev().take(fresh as usize).cloned().collect();
            self.check_decisions(&decisions);
        }
    }

    pub fn settle(&mut self) {
        let mut revision = None;
        while revision.replace(self.session.cluster().revision()) != Some(self.session.cluster().revision()) {
            self.wait(QUIET);
        }
    }

    pub fn get(&mut self, kind: &Kind, name: &str) -> Option<Rc<Value>> {
        self.mirror.get(self.session.cluster(), kind, name)
    }

    pub fn list(&mut self, kind: &Kind) -> Documents {
        self.mirror.list(self.session.cluster(), kind)
    }

    pub fn owned(&mut self, kind: &Kind, owner: &Value) -> Documents {
        self.mirror.owned(self.session.cluster(), kind, owner)
    }
}
