//! What would have saved the requests that a Deployment lost. A cause that has passed, such as an outage of its
//! database or an old version's errors, gets no remedy.

use super::Inquiry;
use crate::api::model::{Handler, ProbeKind};
use crate::cluster::store::Id;
use crate::cluster::traffic::Loss;
use crate::manifest::time::{SECOND, Time};
use crate::words::marked;

/// Longer than the proxies take to catch up.
const ENOUGH_SLEEP: Time = 2 * SECOND;

impl Inquiry<'_> {
    pub(super) fn remedy_loss(&mut self, id: Id, pod: Id, loss: Loss) {
        match loss {
            Loss::NoEndpoints if self.cluster.deployments[id].spec.limits.is_none() => {
                self.advise(id, "spec.strategy.type", "RollingUpdate keeps old pods until new ones are ready.", &[]);
            }
            Loss::NoEndpoints if self.cluster.deployments[id].spec.floor() == 0 => {
                self.advise(id, "spec.strategy.rollingUpdate.maxUnavailable", "keep at least one pod ready.", &[]);
            }
            // A probe that connects to the app would have held the requests back, so the Service was at fault.
            Loss::NotListening if self.probes_a_port(pod) => self.refusing_service(pod),
            Loss::NotListening => {
                let advice = marked("a probe holds requests back until the app listens.");
                self.advise_template(pod, "containers[0].readinessProbe", advice, &[]);
            }
            Loss::Exited | Loss::CutOff | Loss::TimedOut | Loss::BadGateway if !self.sleeps_before_stopping(pod) => {
                let advice =
                    marked("a sleep of a few seconds keeps the app up until every node has stopped routing to it.");
                self.advise_template(pod, "containers[0].lifecycle.preStop", advice, &[]);
            }
            Loss::ServerError if self.ailment(pod) => {}
            Loss::ServerError if self.has_errors_of_its_own(pod) => {
                let advice =
                    marked("the app passes its probes and still answers 5xx. `kubectl rollout undo {}` goes back.");
                self.advise_template(pod, "containers[0].image", advice, &[&self.title(id)]);
            }
            _ => {}
        }
    }

    fn probes_a_port(&self, pod: Id) -> bool {
        let probe = |id| self.cluster.container_spec(id).probe(ProbeKind::Readiness);
        self.cluster.containers_of(pod).filter_map(probe).any(|probe| probe.handler.port().is_some())
    }

    fn sleeps_before_stopping(&self, pod: Id) -> bool {
        let mut hooks = self.cluster.containers_of(pod).map(|id| &self.cluster.container_spec(id).pre_stop);
        hooks.any(|hook| matches!(hook, Some(Handler::Sleep(ENOUGH_SLEEP..))))
    }

    fn has_errors_of_its_own(&self, pod: Id) -> bool {
        let cluster = self.cluster;
        // The unluckiest request meets any share of errors.
        let mut answers = cluster.containers_of(pod).filter_map(|id| cluster.respond(id, "/", Some(0)));
        cluster.pods[pod].fault.is_none() && answers.any(|answer| answer.status >= 500)
    }
}
