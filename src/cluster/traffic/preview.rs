//! What a browser would get now from a Service, a route or a forwarded port. Looking counts as no request.

use super::flight::loss_of;
use super::{Loss, Version};
use crate::api::Kind;
use crate::cluster::Cluster;
use crate::cluster::images::Response;

#[derive(Clone, PartialEq)]
pub struct Preview {
    /// The pod that the request went to.
    pub pod: Option<String>,
    pub version: Option<Version>,
    /// The status and body, if there was an answer.
    pub page: Option<(u16, String)>,
    pub loss: Option<Loss>,
}

fn page(response: &Response) -> (u16, String) {
    (response.status, response.body.to_string())
}

impl Cluster {
    /// Each `reload` is a new draw among the endpoints.
    pub fn preview(&self, kind: &Kind, namespace: &str, name: &str, reload: u64) -> Option<Preview> {
        let id = self.store.find(kind, namespace, name)?;
        let (flight, response) = self.fly(Some(id), &self.usual_ask(id), reload);
        let super::Request { pod, version, loss, .. } = flight.request;
        Some(Preview { pod: pod.map(|pod| pod.name().to_owned()), version, page: response.as_ref().map(page), loss })
    }

    /// With each local port.
    pub fn forwarded_previews(&self, reload: u64) -> Vec<(u16, Preview)> {
        let live = self
            .network
            .forwards
            .iter()
            .filter(|forward| self.pods.get(forward.1).is_some_and(|pod| pod.started.is_some()));
        let previews = live.map(|&(local_port, pod, port)| {
            let answer = self.serve(pod, port, "/", reload);
            let (name, loss) = (self.store[pod].name.name().to_owned(), loss_of(&answer));
            let page = answer.ok().map(|answer| page(&answer.1));
            (local_port, Preview { pod: Some(name), version: Some(self.version_of(pod)), page, loss })
        });
        previews.collect()
    }
}
