//! The simulation: a discrete-event cluster with a virtual clock, a seed, and no I/O.
//!
//! All state is plain data, so a clone is a checkpoint. Each part adds its own methods to `Cluster`.

mod autoscaler;
mod chance;
mod clock;
mod controllers;
pub mod delays;
mod events;
mod explain;
pub mod history;
mod images;
mod kubelet;
mod look_ahead;
mod metrics;
mod network;
mod nodes;
mod pods;
mod quota;
pub mod reasons;
pub mod scene;
mod scheduler;
mod server;
mod storage;
mod store;
pub mod traffic;
pub mod why;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

pub use controllers::{
    DeploymentProgress, HASH_LABEL, OWN_ANNOTATIONS, REVISION, job_from_cron_job, template_of_revision,
};
pub use events::EventSubjects;
pub use explain::{about, short_name};
pub use images::Reference;
pub use kubelet::{ExecId, Fault, Log};
pub use nodes::{MAX_NODES, USUAL_SIZE};
pub use pods::MAX_PODS;
pub use scene::Scene;
pub use server::{Cascade, DeleteOptions, Sighting, WatchId, WriteOptions, Written};
pub use storage::{class_name as storage_class_name, is_default_class};

use self::chance::Purpose;
use self::clock::{Clock, Timer};
use self::store::{Id, Index, Store, Table};
use crate::manifest::time::Time;

#[derive(Clone)]
pub struct Cluster {
    seed: u64,
    clock: Clock,
    /// How many of the due timers `look_ahead` has read.
    timers_read: usize,
    store: Store,
    deployments: Table<controllers::Deployment>,
    replica_sets: Table<controllers::ReplicaSet>,
    stateful_sets: Table<controllers::StatefulSet>,
    daemon_sets: Table<controllers::DaemonSet>,
    jobs: Table<controllers::Job>,
    cron_jobs: Table<controllers::CronJob>,
    rosters: Table<controllers::Roster>,
    storage: storage::Storage,
    quotas: Table<quota::Quota>,
    pods: Table<pods::Pod>,
    /// Pods that no controller counts.
    loose_pods: Index,
    nodes: Table<nodes::Node>,
    fleet: nodes::Fleet,
    autoscalers: autoscaler::Autoscalers,
    budgets: Table<controllers::Budget>,
    /// Objects whose controller is already due to look at them.
    queued: Index,
    are_templates_stale: bool,
    scheduler: scheduler::Scheduler,
    kubelets: kubelet::Kubelets,
    network: network::Network,
    images: images::Images,
    events: events::Events,
    streams: traffic::Streams,
    records: history::Records,
    watches: server::Watches,
    last_writes: Table<server::LastWrite>,
    /// How many names each `generateName` has given.
    name_counts: FxHashMap<u64, u32>,
    decisions: VecDeque<reasons::Decision>,
    decision_count: u64,
    colours_given: u32,
    /// Visible changes that are not changes to an object.
    changes: u64,
}

impl Cluster {
    pub fn new(seed: u64) -> Cluster {
        let mut cluster = Cluster {
            seed,
            clock: Clock::default(),
            timers_read: 0,
            store: Store::new(seed),
            deployments: Table::default(),
            replica_sets: Table::default(),
            stateful_sets: Table::default(),
            daemon_sets: Table::default(),
            jobs: Table::default(),
            cron_jobs: Table::default(),
            rosters: Table::default(),
            storage: Default::default(),
            quotas: Table::default(),
            pods: Table::default(),
            loose_pods: Index::default(),
            nodes: Table::default(),
            fleet: Default::default(),
            autoscalers: Default::default(),
            budgets: Table::default(),
            queued: Index::default(),
            are_templates_stale: false,
            scheduler: Default::default(),
            kubelets: Default::default(),
            network: Default::default(),
            images: Default::default(),
            events: Default::default(),
            streams: Default::default(),
            records: Default::default(),
            watches: Default::default(),
            last_writes: Table::default(),
            name_counts: FxHashMap::default(),
            decisions: VecDeque::new(),
            decision_count: 0,
            colours_given: 0,
            changes: 0,
        };
        cluster.install();
        cluster
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn now(&self) -> Time {
        self.clock.now()
    }

    /// When the next timer is due. `None` means that nothing more will happen by itself.
    pub fn next_time(&self) -> Option<Time> {
        self.clock.next_time()
    }

    /// Moves the clock forward, though never past the next timer.
    pub fn advance_clock(&mut self, to: Time) {
        self.clock.advance(to);
    }

    /// Moves the clock to the next timer and runs it.
    pub fn step(&mut self) {
        self.clock.advance(self.clock.next_time().unwrap_or_default());
        self.look_ahead();
        let Some(timer) = self.clock.take_due() else { return };
        match timer {
            Timer::Reconcile(id) => self.reconcile(id),
            Timer::Revisit(id) => self.wake(id),
            Timer::Collect(id) => self.collect(id),
            Timer::PodAvailable(pod) => self.recount_pod(pod),
            Timer::Schedule(pod) => self.schedule(pod),
            Timer::RetryPending => self.retry_pending(),
            Timer::RefreshTemplates => self.refresh_templates(),
            Timer::Autoscale(id) => self.autoscale(id),
            Timer::EvictPod(pod) => self.evict_if_due(pod),
            Timer::SyncPod(pod) => self.sync_pod_if_due(pod),
            Timer::ResumePod(pod) => self.resume_pod(pod),
            Timer::PodDeadline(pod) => self.enforce_deadline(pod),
            Timer::Run { container, run, timer } => self.fire_run_timer(container, run, timer),
            Timer::Probe(container, kind) => self.probe_if_due(container, kind),
            Timer::Process(process) => self.run_process_if_due(process),
            Timer::Endpoint { service, pod } => self.sync_endpoint(service, pod),
            Timer::Traffic(target) => self.run_traffic(target),
            Timer::ProxySync => self.sync_proxies(),
        }
    }

    /// Grows whenever something that a user could see changes.
    pub fn revision(&self) -> u64 {
        self.store.version() + self.changes + self.decision_count
    }

    /// The number of objects.
    pub fn size(&self) -> usize {
        self.store.len()
    }

    /// A draw that depends on the object's name rather than on what was made before it.
    fn draw_for(&self, purpose: Purpose, id: Id, counter: u64) -> u64 {
        chance::draw(self.seed, purpose, chance::hash(&[self.store[id].name.key()]), counter)
    }
}
