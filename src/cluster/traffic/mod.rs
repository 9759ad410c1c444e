//! Steady traffic to a Service. Nothing here scripts a failure: each follows from what the proxy and the pod do.

mod preview;
mod tally;

use std::collections::VecDeque;

pub use preview::Preview;
pub use tally::{Loss, Tally, Version, VersionTally};

use super::chance::Purpose;
use super::clock::Timer;
use super::images::Response;
use super::kubelet::ContainerId;
use super::reasons::{Actor, Reason};
use super::store::{Id, Index, Name, Table};
use super::{Cluster, delays};
use crate::api::{ApiError, kinds};
use crate::manifest::time::{SECOND, Time};

pub const MAX_RATE: u32 = 1000;
/// How long a client waits for an answer.
pub const TIMEOUT: Time = 2 * SECOND;
const RECENT_KEPT: usize = 60;
const FAILURE_MARKS_KEPT: usize = 600;

#[derive(Clone, Default)]
pub struct Streams {
    by_target: Table<Traffic>,
    targets: Index,
}

#[derive(Clone, Default)]
pub struct Traffic {
    /// Requests a second; 0 once it has stopped.
    pub rate: u32,
    pub tally: Tally,
    /// The latest requests to end, oldest first.
    pub recent: VecDeque<Request>,
    /// How many failed in each second that had a failure. Older seconds are merged.
    pub failures: Vec<(Time, u32)>,
    began: Time,
    until: Time,
    /// Requests sent since it began, and ever.
    sent_since: u64,
    sent: u64,
    in_flight: VecDeque<Flight>,
    /// The workloads whose reports count these requests.
    workloads: Vec<Id>,
}

#[derive(Clone, PartialEq)]
pub struct Request {
    pub number: u64,
    pub sent: Time,
    /// The pod that it was routed to.
    pub pod: Option<Name>,
    pub version: Option<Version>,
    pub loss: Option<Loss>,
}

#[derive(Clone)]
struct Flight {
    request: Request,
    ends: Time,
    /// The run that is working on it.
    server: Option<(ContainerId, u32)>,
}

/// A request as it stands when it reaches its pod, or fails to.
struct Arrival {
    request: Request,
    answer: Option<(ContainerId, Response)>,
}

impl Traffic {
    fn next_time(&self) -> Option<Time> {
        let offset = ((self.sent_since + 1) * SECOND).checked_div(self.rate.into())?;
        Some(self.began + offset).filter(|&time| time <= self.until)
    }
}

impl Cluster {
    /// Sends `rate` requests a second for `GET /` to the Service's first port. A rate of 0 stops them.
    pub fn set_traffic(
        &mut self,
        namespace: &str,
        name: &str,
        rate: u32,
        duration: Option<Time>,
    ) -> Result<(), ApiError> {
        let id = self.require(kinds::SERVICE, namespace, name)?;
        if self.network.services[id].spec.first_tcp_port().is_none() {
            return Err(ApiError::bad_request(format!("service {name} has no TCP port with pods behind it")));
        }
        if !self.streams.by_target.has(id) {
            self.streams.by_target.insert(id, Traffic::default());
            self.streams.targets.insert(0, id);
        }
        let (now, traffic) = (self.now(), &mut self.streams.by_target[id]);
        (traffic.rate, traffic.began, traffic.sent_since) = (rate.min(MAX_RATE), now, 0);
        traffic.until = duration.map_or(Time::MAX, |duration| now + duration);
        self.arm_traffic(id);
        self.attribute_traffic(id);
        self.changes += 1;
        Ok(())
    }

    pub fn traffic(&self, namespace: &str, name: &str) -> Option<&Traffic> {
        self.streams.by_target.get(self.store.find(kinds::SERVICE, namespace, name)?)
    }

    pub fn failed_requests(&self, namespace: &str, service: &str) -> &[(Time, u32)] {
        self.traffic(namespace, service).map_or(&[], |traffic| &traffic.failures)
    }

    /// Grows with every request that ends. `revision` does not, so that traffic alone redraws no scene.
    pub fn traffic_revision(&self) -> u64 {
        let tallies = self.streams.targets.get(0).map(|id| &self.streams.by_target[id].tally);
        tallies.map(|tally| tally.served + tally.failed()).sum()
    }

    pub(super) fn forget_traffic(&mut self, target: Id) {
        self.streams.by_target.remove(target);
        self.streams.targets.remove(0, target);
    }

    /// Finds the workloads that a Service selects, after either has changed.
    pub(super) fn attribute_traffic(&mut self, service: Id) {
        if self.streams.by_target.has(service) {
            let namespace = self.store[service].name.namespace();
            let selected = self.recorded_workloads().filter(|&id| self.store[id].name.namespace() == namespace);
            self.streams.by_target[service].workloads = selected.filter(|&id| self.serves(id, service)).collect();
        }
    }

    pub(super) fn attribute_traffic_to(&mut self, workload: Id) {
        for service in self.streams.targets.list(0) {
            let is_near = self.store[service].name.namespace() == self.store[workload].name.namespace();
            let serves = is_near && self.serves(workload, service);
            let workloads = &mut self.streams.by_target[service].workloads;
            workloads.retain(|&other| other != workload);
            workloads.extend(serves.then_some(workload));
        }
    }

    fn serves(&self, workload: Id, service: Id) -> bool {
        let selector = self.network.services[service].spec.selector.as_ref();
        selector.is_some_and(|selector| selector.matches(&self.records.of[workload].labels))
    }

    fn arm_traffic(&mut self, id: Id) {
        let traffic = &mut self.streams.by_target[id];
        match traffic.next_time() {
            Some(time) => self.clock.at(time, Timer::Traffic(id)),
            None => self.changes += u64::from(std::mem::take(&mut traffic.rate) > 0),
        }
    }

    /// Ends the requests that are due, and sends the next if it is.
    pub(super) fn run_traffic(&mut self, id: Id) {
        let now = self.now();
        while let Some(traffic) = self.streams.by_target.get_mut(id) {
            if let Some(flight) = traffic.in_flight.iter().position(|flight| flight.ends <= now) {
                let flight = traffic.in_flight.remove(flight);
                flight.into_iter().for_each(|flight| self.land(id, flight));
            } else if traffic.next_time() == Some(now) {
                traffic.sent_since += 1;
                traffic.sent += 1;
                let number = traffic.sent;
                self.send(id, number);
                self.arm_traffic(id);
            } else {
                return;
            }
        }
    }

    fn send(&mut self, id: Id, number: u64) {
        let Arrival { request, answer } = self.arrive(id, number);
        let server = answer.and_then(|(container, _)| Some((container, self.container(container).live()?)));
        let duration = match (request.loss, server.and_then(|server| server.1.app())) {
            (Some(Loss::TimedOut), _) => TIMEOUT,
            (_, Some(app)) => app.profile.request_time,
            _ => delays::REFUSAL,
        };
        let flight = Flight { request, ends: self.now() + duration, server: server.map(|(id, run)| (id, run.number)) };
        self.clock.at(flight.ends, Timer::Traffic(id));
        self.streams.by_target[id].in_flight.push_back(flight);
    }

    /// Changes nothing, so a preview can use it too.
    fn arrive(&self, service: Id, number: u64) -> Arrival {
        let mut request = Request { number, sent: self.now(), pod: None, version: None, loss: Some(Loss::NoEndpoints) };
        let port = self.network.services[service].spec.first_tcp_port();
        let Some(target) = port.and_then(|port| self.route(None, service, port, number)) else {
            return Arrival { request, answer: None };
        };
        request.pod = target.endpoint.map(|endpoint| endpoint.name.clone());
        request.version = target.endpoint.map(|endpoint| endpoint.version.clone());
        let pod = self.holder_of(target.ip.to_bits()).filter(|&pod| self.pods.has(pod));
        let answer = pod.ok_or(Loss::TimedOut).and_then(|pod| self.serve(pod, target.port, number));
        request.loss = loss_of(&answer);
        Arrival { request, answer: answer.ok() }
    }

    fn serve(&self, pod: Id, port: u16, number: u64) -> Result<(ContainerId, Response), Loss> {
        let Some(container) = self.listener(pod, port) else {
            let containers = &self.pods[pod].containers[self.pods[pod].spec.first_app()..];
            let has_exited = containers.iter().any(|container| container.exit().is_some());
            return Err(if has_exited { Loss::Exited } else { Loss::NotListening });
        };
        let is_quick = self
            .container(container)
            .live()
            .and_then(|run| run.app())
            .is_some_and(|app| app.profile.request_time < TIMEOUT);
        let response = self.respond(container, "/", Some(self.draw_for(Purpose::Failure, pod, number)));
        response.filter(|_| is_quick).map(|response| (container, response)).ok_or(Loss::TimedOut)
    }

    fn land(&mut self, id: Id, Flight { mut request, server, .. }: Flight) {
        if server.is_some_and(|(container, run)| self.live_run(container, run).is_none()) {
            request.loss = Some(Loss::CutOff);
        }
        let traffic = &mut self.streams.by_target[id];
        let gap = SECOND / Time::from(traffic.rate.max(1));
        let add = |tally: &mut Tally| tally.add(request.version.as_ref(), request.loss, request.sent, gap);
        add(&mut traffic.tally);
        for &workload in &traffic.workloads {
            self.records.of.get_mut(workload).into_iter().for_each(|record| add(&mut record.rollout.requests));
        }
        traffic.recent.drain(..traffic.recent.len().saturating_sub(RECENT_KEPT - 1));
        traffic.recent.push_back(request.clone());
        if let Some(loss) = request.loss {
            mark_failure(&mut traffic.failures, request.sent);
            self.explain_loss(id, loss, request.pod);
        }
    }

    /// A run of losses of one sort is one entry, whose count grows.
    fn explain_loss(&mut self, service: Id, loss: Loss, pod: Option<Name>) {
        let (now, service) = (self.now(), self.store[service].name.clone());
        // Only a pod that is leaving is to blame by itself.
        let pod = pod.filter(|_| matches!(loss, Loss::Exited | Loss::CutOff | Loss::TimedOut));
        for decision in self.decisions.iter_mut().rev().filter(|decision| decision.subject == service) {
            if let Reason::RequestsLost { loss: sort, pod: blamed, count, last } = &mut decision.reason
                && (*sort, &*blamed) == (loss, &pod)
                && now <= *last + 2 * TIMEOUT
            {
                (*count, *last) = (*count + 1, now);
                return;
            }
        }
        self.decide(Actor::Proxy, service, Reason::RequestsLost { loss, pod, count: 1, last: now });
    }
}

fn loss_of(answer: &Result<(ContainerId, Response), Loss>) -> Option<Loss> {
    match answer {
        Ok((_, response)) => (response.status >= 500).then_some(Loss::ServerError),
        Err(loss) => Some(*loss),
    }
}

fn mark_failure(marks: &mut Vec<(Time, u32)>, sent: Time) {
    let second = sent - sent % SECOND;
    match marks.binary_search_by_key(&second, |mark| mark.0) {
        Ok(place) => marks[place].1 += 1,
        Err(place) => marks.insert(place, (second, 1)),
    }
    super::history::thin(marks, FAILURE_MARKS_KEPT, |first, second| first.1 += second.1);
}
