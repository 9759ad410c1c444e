//! Why an autoscaler keeps the size that it does.

use super::Inquiry;
use crate::cluster::autoscaler::{Limit, MetricFault, Outcome};
use crate::cluster::store::Id;

impl Inquiry<'_> {
    pub(super) fn autoscaler(&mut self, id: Id) {
        let cluster = self.cluster;
        let Some(outcome) = &cluster.autoscalers.all[id].outcome else {
            return self.say(id, "has not had its first pass yet. One comes every 15 s.", &[]);
        };
        self.chain.steps.push((self.title(id), outcome.sentence()));
        match (outcome, cluster.scale_target(id)) {
            (Outcome::NoTarget(_), _) => {
                self.advise(id, "spec.scaleTargetRef", "name a Deployment or StatefulSet that exists.", &[])
            }
            (Outcome::Disabled, Ok(target)) => {
                self.advise(target, "spec.replicas", "kubectl scale {} --replicas=1", &[&self.title(target)]);
            }
            (Outcome::Blind(MetricFault::RequestUnset { pod, container, resource }), _) if cluster.pods.has(*pod) => {
                let (list, place) = match container.checked_sub(cluster.pods[*pod].spec.first_app()) {
                    Some(place) => ("containers", place),
                    None => ("initContainers", *container),
                };
                let field = format!("{list}[{place}].resources.requests.{resource}");
                self.advise_template(*pod, &field, "the target is a percentage of this.", &[]);
            }
            (Outcome::Blind(MetricFault::NoAdapter), _) => self.advise(id, "spec.metrics", "use cpu or memory.", &[]),
            (Outcome::Measured { limit: Some(limit), .. }, _) => match *limit {
                Limit::UpWindow { until } => {
                    self.advise(
                        id,
                        "spec.behavior.scaleUp.stabilizationWindowSeconds",
                        "lower it, or wait {} s.",
                        &[&self.seconds_until(until)],
                    );
                }
                Limit::DownWindow { until } => {
                    self.advise(
                        id,
                        "spec.behavior.scaleDown.stabilizationWindowSeconds",
                        "lower it, or wait {} s.",
                        &[&self.seconds_until(until)],
                    );
                }
                Limit::UpRate => self.advise(id, "spec.behavior.scaleUp.policies", "allow larger steps, or wait.", &[]),
                Limit::DownRate => {
                    self.advise(id, "spec.behavior.scaleDown.policies", "allow larger steps, or wait.", &[])
                }
                Limit::Minimum => self.advise(id, "spec.minReplicas", "lower it, if fewer pods will do.", &[]),
                Limit::Maximum => self.advise(id, "spec.maxReplicas", "raise it.", &[]),
            },
            _ => {}
        }
    }
}
