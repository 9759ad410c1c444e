//! Steady traffic to a Service or a route. Nothing here scripts a failure: each follows from the proxy and the pod.

mod flight;
mod preview;
mod tally;

use std::collections::VecDeque;
use std::rc::Rc;

pub use preview::Preview;
pub use tally::{Loss, Tally, Version, VersionTally};

use self::flight::Flight;
use super::Cluster;
use super::clock::Timer;
use super::network::Ask;
use super::reasons::{Actor, Reason};
use super::store::{Id, Index, Name, Table};
use crate::api::{ApiError, Kind, kinds};
use crate::manifest::time::{SECOND, Time};

pub const MAX_RATE: u32 = 1000;
/// How long a client waits for an answer.
const TIMEOUT: Time = 2 * SECOND;
pub const RECENT_KEPT: usize = 100;
const FAILURE_MARKS_KEPT: usize = 600;

#[derive(Clone, Default)]
pub struct Streams {
    by_target: Table<Traffic>,
    targets: Index,
    landed: u64,
    lost: u64,
}

/// What to send.
#[derive(Default)]
pub struct Load {
    /// Requests a second.
    pub rate: u32,
    pub duration: Option<Time>,
    /// For a route, these two default to those of its first rule.
    pub host: Option<String>,
    pub path: Option<String>,
    /// `share` percent of the requests carry these two.
    pub headers: Vec<String>,
    pub query: String,
    pub share: u32,
}

/// The requests to one Service or route. A Service also counts those that a route passes to it.
#[derive(Clone, Default)]
pub struct Traffic {
    /// Requests a second; 0 when none are sent straight to it.
    pub rate: u32,
    pub tally: Tally,
    /// The latest requests to end, oldest first.
    pub recent: VecDeque<Request>,
    /// How many failed in each second that had a failure. Older seconds are merged.
    pub failures: Vec<(Time, u32)>,
    /// The plain request and the marked one.
    asks: Rc<[Ask; 2]>,
    share: u32,
    /// Between two requests.
    gap: Time,
    began: Time,
    until: Time,
    /// Requests sent since it began, and ever.
    sent_since: u64,
    sent: u64,
    /// In the order that they end.
    in_flight: VecDeque<Flight>,
    /// The workloads whose reports count these requests.
    workloads: Vec<Id>,
}

#[derive(Clone, PartialEq)]
pub struct Request {
    pub number: u64,
    pub sent: Time,
    pub ended: Time,
    /// The Service that a route passed it to.
    pub backend: Option<Name>,
    /// The pod that it was routed to.
    pub pod: Option<Name>,
    pub version: Option<Version>,
    pub loss: Option<Loss>,
}

impl Traffic {
    fn next_time(&self) -> Option<Time> {
        let offset = ((self.sent_since + 1) * SECOND).checked_div(self.rate.into())?;
        Some(self.began + offset).filter(|&time| time <= self.until)
    }
}

impl Cluster {
    /// A Service's first TCP port gets the requests. A rate of 0 stops them.
    pub fn set_traffic(&mut self, kind: &Kind, namespace: &str, name: &str, load: Load) -> Result<(), ApiError> {
        let id = self.require(kind, namespace, name)?;
        let has_port = self.network.services.get(id).is_some_and(|service| service.spec.first_tcp_port().is_some());
        if !has_port && self.route_spec(id).is_none() {
            let message =
                "requests can go only to an Ingress, an HTTPRoute, or a Service with a TCP port and pods behind it";
            return Err(ApiError::bad_request(message.to_owned()));
        }
        let usual = self.usual_ask(id);
        let plain = Ask { host: load.host.unwrap_or(usual.host), path: load.path.unwrap_or(usual.path), ..usual };
        let mut marked = Ask {
            path: format!("{}{}{}", plain.path, if plain.path.contains('?') { '&' } else { '?' }, load.query),
            ..plain.clone()
        };
        load.headers.iter().for_each(|header| marked.add_header(header));
        let now = self.now();
        let traffic = self.open_traffic(id);
        (traffic.rate, traffic.began, traffic.sent_since) = (load.rate.min(MAX_RATE), now, 0);
        (traffic.asks, traffic.share) = (Rc::new([plain, marked]), load.share);
        traffic.gap = if load.rate == 0 { traffic.gap } else { SECOND.div_ceil(traffic.rate.into()) };
        traffic.until = load.duration.map_or(Time::MAX, |duration| now + duration);
        self.arm_traffic(id);
        self.changes += 1;
        Ok(())
    }

    fn usual_ask(&self, target: Id) -> Ask {
        let rule = self.route_spec(target).and_then(|spec| spec.rules.first());
        let host = rule.and_then(|rule| rule.hosts.first()).map_or(String::new(), |host| host.replace('*', "www"));
        let path = rule.and_then(|rule| rule.path.as_ref()).map_or("/", |path| path.text());
        Ask { host, path: path.to_owned(), method: "GET".to_owned(), headers: Vec::new() }
    }

    fn open_traffic(&mut self, id: Id) -> &mut Traffic {
        if !self.streams.by_target.has(id) {
            self.streams.by_target.insert(id, Traffic::default());
            self.streams.targets.insert(0, id);
            self.attribute_traffic(id);
        }
        &mut self.streams.by_target[id]
    }

    pub fn traffic(&self, kind: &Kind, namespace: &str, name: &str) -> Option<&Traffic> {
        self.streams.by_target.get(self.store.find(kind, namespace, name)?)
    }

    pub fn failed_requests(&self, namespace: &str, service: &str) -> &[(Time, u32)] {
        self.traffic(kinds::SERVICE, namespace, service).map_or(&[], |traffic| &traffic.failures)
    }

    /// Grows with every request that ends. `revision` does not, so that traffic alone redraws no scene.
    pub fn traffic_revision(&self) -> u64 {
        self.streams.landed
    }

    /// Ever, whatever they were sent to.
    pub fn requests_lost(&self) -> u64 {
        self.streams.lost
    }

    pub(super) fn forget_traffic(&mut self, target: Id) {
        self.streams.by_target.remove(target);
        self.streams.targets.remove(0, target);
    }

    /// Finds the workloads that a Service selects.
    pub(super) fn attribute_traffic(&mut self, service: Id) {
        if self.streams.by_target.has(service) {
            self.streams.by_target[service].workloads =
                self.recorded_workloads().filter(|&id| self.serves(id, service)).collect();
        }
    }

    /// Finds the Services that select a workload.
    pub(super) fn attribute_traffic_to(&mut self, workload: Id) {
        for service in self.streams.targets.list(0) {
            let serves = self.serves(workload, service);
            let workloads = &mut self.streams.by_target[service].workloads;
            workloads.retain(|&other| other != workload);
            workloads.extend(serves.then_some(workload));
        }
    }

    fn serves(&self, workload: Id, service: Id) -> bool {
        let selector = self.network.services.get(service).and_then(|service| service.spec.selector.as_ref());
        self.store[service].name.namespace() == self.store[workload].name.namespace()
            && selector.is_some_and(|selector| selector.matches(&self.records.of[workload].labels))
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
            let is_due = traffic.in_flight.front().is_some_and(|flight| flight.ends <= now);
            match is_due.then(|| traffic.in_flight.pop_front()).flatten() {
                Some(flight) if flight.will_retry => self.send(id, flight.request.number, Some(flight.request.sent)),
                Some(flight) => self.land(id, flight),
                None if traffic.next_time() == Some(now) => {
                    traffic.sent_since += 1;
                    traffic.sent += 1;
                    let number = traffic.sent;
                    self.send(id, number, None);
                    self.arm_traffic(id);
                }
                None => return,
            }
        }
    }

    fn send(&mut self, id: Id, number: u64, first_sent: Option<Time>) {
        let traffic = &self.streams.by_target[id];
        let is_marked = number * u64::from(traffic.share) % 100 < traffic.share.into();
        let (mut flight, _) = self.fly(Some(id), &traffic.asks[usize::from(is_marked)], number);
        if let Some(sent) = first_sent {
            flight.request.sent = sent;
            flight.ends =
                if std::mem::take(&mut flight.will_retry) { self.now() } else { flight.ends.min(sent + TIMEOUT) };
        }
        self.clock.at(flight.ends, Timer::Traffic(id));
        let in_flight = &mut self.streams.by_target[id].in_flight;
        in_flight.insert(in_flight.partition_point(|other| other.ends <= flight.ends), flight);
    }

    fn land(&mut self, id: Id, flight: Flight) {
        if let Some((container, _)) = flight.server.filter(|server| self.live_run(server.0, server.1).is_some()) {
            self.charge_request(container);
        }
        let backend = flight.service.filter(|&service| service != id && self.network.services.has(service));
        let (mut request, gap) = (self.outcome_of(flight), self.streams.by_target[id].gap);
        (request.ended, request.backend) = (self.now(), backend.map(|service| self.store[service].name.clone()));
        let add = |tally: &mut Tally| tally.add(request.version.as_ref(), request.loss, request.sent, gap);
        for counter in backend.into_iter().chain([id]) {
            let traffic = self.open_traffic(counter);
            add(&mut traffic.tally);
            traffic.recent.drain(..traffic.recent.len().saturating_sub(RECENT_KEPT - 1));
            traffic.recent.push_back(request.clone());
            if request.loss.is_some() {
                mark_failure(&mut traffic.failures, request.sent);
            }
            for &workload in &self.streams.by_target[counter].workloads {
                self.records.of.get_mut(workload).into_iter().for_each(|record| add(&mut record.rollout.requests));
            }
        }
        self.streams.landed += 1;
        if let Some(loss) = request.loss {
            self.streams.lost += 1;
            self.explain_loss(backend.unwrap_or(id), loss, request.pod);
        }
    }

    /// A run of losses of one sort is one entry, whose count grows.
    fn explain_loss(&mut self, target: Id, loss: Loss, pod: Option<Name>) {
        let (now, target) = (self.now(), self.store[target].name.clone());
        // Only a pod that is leaving is to blame by itself.
        let pod = pod.filter(|_| matches!(loss, Loss::Exited | Loss::CutOff | Loss::TimedOut | Loss::BadGateway));
        for decision in self.decisions.iter_mut().rev().filter(|decision| decision.subject == target) {
            if let Reason::RequestsLost { loss: sort, pod: blamed, count, last } = &mut decision.reason
                && (*sort, &*blamed) == (loss, &pod)
                && now <= *last + 2 * TIMEOUT
            {
                (*count, *last) = (count.saturating_add(1), now);
                return;
            }
        }
        self.decide(Actor::Proxy, target, Reason::RequestsLost { loss, pod, count: 1, last: now });
    }
}

fn mark_failure(marks: &mut Vec<(Time, u32)>, sent: Time) {
    let second = sent - sent % SECOND;
    match marks.binary_search_by_key(&second, |mark| mark.0) {
        Ok(place) => marks[place].1 += 1,
        Err(place) => marks.insert(place, (second, 1)),
    }
    super::history::thin(marks, FAILURE_MARKS_KEPT, |first, second| first.1 = first.1.saturating_add(second.1));
}
