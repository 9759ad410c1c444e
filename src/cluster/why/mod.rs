//! `lab why`: the chain from a symptom to its root cause, read off what the controllers and kubelets have noted.

mod autoscaler;
mod container;
mod deployment;
mod losses;
mod nodes;
mod pod;
mod route;
mod service;
mod storage;
mod workloads;

use std::fmt::{self, Display};

use super::Cluster;
use super::store::Id;
use crate::api::{ApiError, Kind};
use crate::words::{Sentence, Values, sentence};

#[derive(Default)]
pub struct Chain {
    /// Each with its subject, as `kind/name`. The last is the root cause.
    pub steps: Vec<(String, Sentence)>,
    pub remedy: Option<Remedy>,
}

pub struct Remedy {
    /// `kind/name`
    pub object: String,
    /// Empty when the remedy is no change to a field.
    pub field: String,
    pub advice: Sentence,
}

/// A chain in the making.
struct Inquiry<'a> {
    cluster: &'a Cluster,
    chain: Chain,
}

impl Cluster {
    pub fn why(&self, kind: &Kind, namespace: &str, name: &str) -> Result<Chain, ApiError> {
        let id = self.require(kind, namespace, name)?;
        let mut inquiry = Inquiry { cluster: self, chain: Chain::default() };
        match kind.kind {
            "Deployment" => inquiry.deployment(id),
            "ReplicaSet" => inquiry.replica_set(id),
            "StatefulSet" | "DaemonSet" => inquiry.pod_set(id),
            "Job" => inquiry.job(id),
            "CronJob" => inquiry.cron_job(id),
            "PersistentVolumeClaim" => inquiry.claim(id),
            "Pod" => inquiry.pod(id),
            "Ingress" | "HTTPRoute" => inquiry.route(id),
            "Node" => inquiry.node_or_drain(id),
            "PodDisruptionBudget" => inquiry.budget(id),
            "HorizontalPodAutoscaler" => inquiry.autoscaler(id),
            "Service" => inquiry.service(id),
            other => return Err(ApiError::bad_request(format!("lab why cannot explain a {other}"))),
        }
        Ok(inquiry.chain)
    }
}

impl Inquiry<'_> {
    fn title(&self, id: Id) -> String {
        let object = &self.cluster.store[id];
        format!("{}/{}", object.kind.kind.to_ascii_lowercase(), object.name.name())
    }

    fn say(&mut self, subject: Id, template: &'static str, values: Values) {
        self.chain.steps.push((self.title(subject), sentence(template, values)));
    }

    fn advise(&mut self, object: Id, field: &str, template: &'static str, values: Values) {
        let (object, advice) = (self.title(object), sentence(template, values));
        self.chain.remedy = Some(Remedy { object, field: field.to_owned(), advice });
    }

    /// `field` is within a pod's spec. It is changed in whatever the user wrote, however many owners up that is.
    fn advise_template(&mut self, start: Id, field: &str, template: &'static str, values: Values) {
        let store = &self.cluster.store;
        let owners = std::iter::successors(Some(start), |&id| {
            store[id].content.controller.filter(|&owner| store.get(owner).is_some())
        });
        let top = owners.take(4).last().unwrap_or(start);
        let spec = match store[top].kind.kind {
            "Pod" => "spec",
            "CronJob" => "spec.jobTemplate.spec.template.spec",
            _ => "spec.template.spec",
        };
        self.advise(top, &format!("{spec}.{field}"), template, values);
    }
}

impl Remedy {
    /// The command that the advice is, or that it quotes.
    pub fn command(&self) -> Option<String> {
        let is_command = |part: &&str| ["kubectl ", "lab ", "echo "].iter().any(|program| part.starts_with(program));
        // The template decides, since the values are the user's text.
        let (place, _) = self.advice.template().split('`').enumerate().find(|part| is_command(&part.1))?;
        self.advice.english().split('`').nth(place).map(str::to_owned)
    }
}

impl Display for Chain {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (place, (subject, sentence)) in self.steps.iter().enumerate() {
            writeln!(out, "{}{subject} {}", if place == 0 { "" } else { "  because " }, sentence.english())?;
        }
        match &self.remedy {
            Some(Remedy { object, field, advice }) if !field.is_empty() => {
                writeln!(out, "Change {field} in {object}: {}", advice.english())
            }
            Some(remedy) => writeln!(out, "Next: {}", remedy.advice.english()),
            None => Ok(()),
        }
    }
}
