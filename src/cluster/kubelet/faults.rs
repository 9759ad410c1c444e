//! Breaking a pod's app on purpose. Nothing tells the kubelet: its probes find out in their own time.

use crate::api::model::{ProbeKind, Role};
use crate::api::{ApiError, kinds};
use crate::cluster::Cluster;

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// Readiness probes fail and requests get 503, until healed.
    Unready,
    /// The app accepts connections and never answers, until healed or restarted.
    Hang,
    /// The app exits with 1, now and at every start, until healed.
    Crash,
}

impl Fault {
    pub const ALL: [Fault; 3] = [Fault::Unready, Fault::Hang, Fault::Crash];

    pub fn word(self) -> &'static str {
        ["unready", "hang", "crash"][self as usize]
    }
}

impl Cluster {
    /// `None` heals. Tells whether the kubelet has a way to notice.
    pub fn set_fault(&mut self, namespace: &str, name: &str, fault: Option<Fault>) -> Result<bool, ApiError> {
        let pod = self.require(kinds::POD, namespace, name)?;
        let apps: Vec<_> = self.containers_of(pod).filter(|&id| self.container_spec(id).role == Role::App).collect();
        let live: Vec<_> = apps.iter().copied().filter(|&id| self.container(id).live().is_some()).collect();
        let has_app = live.iter().any(|&id| self.container(id).live().is_some_and(|run| run.app().is_some()));
        if fault == Some(Fault::Hang) && !has_app {
            return Err(ApiError::bad_request(format!("pod {name} is running no app that could hang")));
        }
        // A hang belongs to the running process, so it is not kept for the next one.
        self.pods[pod].fault = fault.filter(|&fault| fault != Fault::Hang);
        self.changes += 1;
        self.wake_probes(pod);
        for id in live {
            self.set_hung(id, fault == Some(Fault::Hang));
            if fault == Some(Fault::Crash) {
                self.crash(id);
            }
        }
        let is_probed = |kind: ProbeKind| self.pods[pod].spec.containers.iter().any(|spec| spec.probe(kind).is_some());
        Ok(match fault {
            Some(Fault::Unready) => is_probed(ProbeKind::Readiness),
            Some(Fault::Hang) => is_probed(ProbeKind::Readiness) || is_probed(ProbeKind::Liveness),
            Some(Fault::Crash) | None => true,
        })
    }
}
