//! One request, from the edge or a Service's address to a pod and back.

use super::{Loss, Request, TIMEOUT};
use crate::api::model::ServicePort;
use crate::cluster::chance::Purpose;
use crate::cluster::images::Response;
use crate::cluster::kubelet::ContainerId;
use crate::cluster::network::Ask;
use crate::cluster::store::Id;
use crate::cluster::{Cluster, delays};
use crate::manifest::time::Time;

#[derive(Clone)]
pub struct Flight {
    pub request: Request,
    /// The Service that it was sent or routed to.
    pub service: Option<Id>,
    pub is_through_edge: bool,
    pub ends: Time,
    /// The run that is working on it.
    pub server: Option<(ContainerId, u32)>,
    /// Its first packet was dropped, and goes again at `ends`.
    pub will_retry: bool,
}

impl Cluster {
    /// Works out a request's fate as things stand. It changes nothing, so a preview uses it too.
    pub(in crate::cluster) fn fly(&self, target: Option<Id>, ask: &Ask, number: u64) -> (Flight, Option<Response>) {
        let own = target.and_then(|id| Some((id, self.network.services.get(id)?)));
        let (sent, loss) = (self.now(), Some(Loss::NoEndpoints));
        let request = Request { number, sent, ended: sent, backend: None, pod: None, version: None, loss };
        let ends = self.now() + delays::REFUSAL;
        let mut flight =
            Flight { request, service: None, is_through_edge: own.is_none(), ends, server: None, will_retry: false };
        let backend = match own {
            Some((id, service)) => service.spec.first_tcp_port().map(|port| (id, port)).ok_or(503),
            None => self.route_at_edge(ask, number),
        };
        let response = match backend {
            Ok((service, port)) => self.fly_to(&mut flight, service, port, &ask.path),
            Err(status) => {
                flight.request.loss = Some(if status == 404 { Loss::NoRule } else { Loss::NoEndpoints });
                return (flight, Some(Response::bare(status)));
            }
        };
        let own_answer = match flight.request.loss.filter(|_| flight.is_through_edge && response.is_none()) {
            None => None,
            Some(Loss::NoEndpoints) => Some(503),
            Some(Loss::TimedOut) => Some(504),
            Some(_) => {
                flight.request.loss = Some(Loss::BadGateway);
                Some(502)
            }
        };
        (flight, response.or(own_answer.map(Response::bare)))
    }

    fn fly_to(&self, flight: &mut Flight, service: Id, port: &ServicePort, path: &str) -> Option<Response> {
        let request = &mut flight.request;
        flight.service = Some(service);
        let Some(target) = self.route(None, None, service, port, request.number) else {
            // The kernel sends few refusals and drops the rest: 58 of 60 on the reference cluster. TCP tries again.
            if !flight.is_through_edge {
                (flight.will_retry, flight.ends) = (true, request.sent + delays::SYN_RETRY);
            }
            return None;
        };
        request.pod = target.endpoint.map(|endpoint| endpoint.name.clone());
        request.version = target.endpoint.map(|endpoint| endpoint.version.clone());
        let pod = self.pod_behind(&target).filter(|&pod| !self.is_cut_off(pod)).ok_or(Loss::TimedOut);
        let answer = pod.and_then(|pod| self.serve(pod, target.port, path, request.number));
        request.loss = loss_of(&answer);
        if request.loss == Some(Loss::TimedOut) {
            flight.ends = request.sent + TIMEOUT;
        }
        let (container, response) = answer.ok()?;
        let run = self.container(container).live()?;
        (flight.server, flight.ends) = (Some((container, run.number)), request.sent + run.app()?.profile.request_time);
        Some(response)
    }

    pub(super) fn serve(&self, pod: Id, port: u16, path: &str, number: u64) -> Result<(ContainerId, Response), Loss> {
        let Some(container) = self.listener(pod, port) else {
            let mut runs = self.pods[pod].containers[self.pods[pod].spec.first_app()..]
                .iter()
                .flat_map(|container| &container.run);
            let is_leaving = runs.any(|run| run.exit.is_some() || run.stopping.is_some());
            return Err(if is_leaving { Loss::Exited } else { Loss::NotListening });
        };
        let app = self.container(container).live().and_then(|run| run.app());
        let response = self.respond(container, path, Some(self.draw_for(Purpose::Failure, pod, number)));
        let is_quick = app.is_some_and(|app| app.profile.request_time < TIMEOUT);
        response.filter(|_| is_quick).map(|response| (container, response)).ok_or(Loss::TimedOut)
    }

    /// The request as it ends. Its pod may have stopped since it arrived.
    pub(super) fn outcome_of(&self, Flight { mut request, server, is_through_edge, .. }: Flight) -> Request {
        if server.is_some_and(|(container, run)| self.live_run(container, run).is_none()) {
            request.loss = Some(if is_through_edge { Loss::BadGateway } else { Loss::CutOff });
        }
        request
    }
}

pub fn loss_of(answer: &Result<(ContainerId, Response), Loss>) -> Option<Loss> {
    match answer {
        Ok((_, response)) => (response.status >= 500).then_some(Loss::ServerError),
        Err(loss) => Some(*loss),
    }
}
