//! From the pods' metrics to a number of replicas: `ceil(pods × usage / target)`, with care where data is missing.

use std::cmp::Ordering;
use std::rc::Rc;

use serde_json::Value;

use super::{Pass, Reading};
use crate::api::model::{Resources, Role};
use crate::api::{Quantity, Selector, kinds};
use crate::cluster::events::Note;
use crate::cluster::pods::Phase;
use crate::cluster::store::Id;
use crate::cluster::{Cluster, delays};
use crate::manifest::json::{Json, object};

/// In hundredths: a usage this close to the target changes nothing.
const TOLERANCE: u128 = 10;

/// Why a metric cannot be had.
#[derive(Clone, PartialEq)]
pub enum Fault {
    /// With the pod, and the container's place in it.
    RequestUnset {
        pod: Id,
        container: usize,
        resource: Rc<str>,
    },
    NoData,
    /// Custom and external metrics need an adapter.
    NoAdapter,
}

/// A sum over pods. A pod weighs its request if the target is a percentage, and otherwise 1.
#[derive(Clone, Copy, Default)]
struct Sum {
    pods: u128,
    weight: u128,
    /// In thousandths of a CPU or of a byte.
    usage: u128,
}

impl Sum {
    fn and(self, other: Sum) -> Sum {
        Sum { pods: self.pods + other.pods, weight: self.weight + other.weight, usage: self.usage + other.usage }
    }
}

fn thousandths(amounts: Resources, resource: &str) -> u128 {
    if resource == "cpu" { amounts.cpu_milli.into() } else { u128::from(amounts.memory) * 1000 }
}

impl Cluster {
    /// The reading that asks for most, and its metric's name. A metric that fails stops the others from scaling down.
    pub(super) fn measure(&mut self, pass: &mut Pass, target: Id, current: u32) -> Result<(Reading, String), Fault> {
        let selector = Selector::from_label_selector(&self.store[target].spec()["selector"]);
        let mut pods = self.store.select(kinds::POD, Some(self.store[target].name.namespace()), &selector);
        pods.retain(|&pod| self.store[pod].deletion.is_none() && self.pods[pod].phase != Phase::Failed);
        pass.is_steady &= pods.iter().all(|&pod| self.is_usage_steady(pod));
        let (mut best, mut failure, mut statuses) = (None::<(Reading, String)>, None, Vec::new());
        for metric in pass.spec["metrics"].items() {
            match self.read_metric(metric, &pods, current) {
                Ok((reading, status)) => {
                    statuses.push(status);
                    if best.as_ref().is_none_or(|best| reading.wanted > best.0.wanted) {
                        best = Some((reading, metric_name(metric)));
                    }
                }
                Err(fault) => {
                    let (reason, message) = self.complaint(metric, &fault);
                    self.record(pass.id, Note::warning(reason, "{}", message.as_str().into()));
                    statuses.push(object! {"type": ""});
                    failure.get_or_insert((fault, reason, message));
                }
            }
        }
        pass.status.put("currentMetrics", statuses.into());
        if let Some((fault, reason, message)) =
            failure.filter(|_| best.as_ref().is_none_or(|best| best.0.wanted < current))
        {
            pass.set_condition(
                "ScalingActive",
                false,
                reason,
                &format!("the HPA was unable to compute the replica count: {message}"),
            );
            return Err(fault);
        }
        let (reading, name) = best.ok_or(Fault::NoData)?;
        let message = format!("the HPA was able to successfully calculate a replica count from {name}");
        pass.set_condition("ScalingActive", true, "ValidMetricFound", &message);
        Ok((reading, name))
    }

    /// Gives the metric's entry in `currentMetrics` too.
    fn read_metric(&self, metric: &Value, pods: &[Id], current: u32) -> Result<(Reading, Value), Fault> {
        let (field, source) = resource_source(metric).ok_or(Fault::NoAdapter)?;
        let percent = source.at("target.averageUtilization").as_u64().map(u128::from);
        let average =
            || Quantity::parse(source.at("target.averageValue").text()).map_or(1, |amount| amount.milli() as u128);
        let (target, scale) = percent.map_or_else(|| (average(), 1), |percent| (percent, 100));
        let [measured, mut missing, unready] = self.sum_up(source, pods, percent.is_some())?;
        let level = |sum: Sum| (sum.usage * scale).checked_div(sum.weight).ok_or(Fault::NoData);
        let first = level(measured)?;
        // Where it cannot know, it assumes whatever makes the change smallest.
        let all = match first.cmp(&target) {
            Ordering::Greater => measured.and(missing).and(unready),
            Ordering::Equal => measured,
            Ordering::Less => {
                missing.usage = missing.weight * target.max(scale) / scale;
                measured.and(missing)
            }
        };
        let second = level(all)?;
        let count = (second * all.pods).div_ceil(target.max(1)).min(u32::MAX.into()) as u32;
        let is_tolerable =
            second.abs_diff(target) * 100 <= target * TOLERANCE || second.cmp(&target) != first.cmp(&target);
        let is_contrary = all.pods > measured.pods && count.cmp(&current) != second.cmp(&target);
        let amount = |thousandths: u128| Quantity::default().with_milli(thousandths as i128).to_string();
        let shown = |level: u128| -> Rc<str> { percent.map_or_else(|| amount(level), |_| format!("{level}%")).into() };
        let reading = Reading {
            resource: source["name"].text().into(),
            usage: shown(first),
            target: percent.map_or_else(|| source.at("target.averageValue").text().into(), shown),
            pods: measured.pods as u32,
            wanted: if is_tolerable || is_contrary { current } else { count },
        };
        let now = object! {"averageUtilization": percent.map(|_| first as u64), "averageValue": amount(measured.usage / measured.pods)};
        let mut status = object! {"type": metric["type"].clone()};
        status.put(
            field,
            object! {"name": source["name"].clone(), "container": source["container"].clone(), "current": now},
        );
        Ok((reading, status))
    }

    /// The pods with a metric to go by, those with none, and those that are not ready to be judged.
    fn sum_up(&self, source: &Value, pods: &[Id], is_relative: bool) -> Result<[Sum; 3], Fault> {
        let (resource, mut sums) = (source["name"].text(), [Sum::default(); 3]);
        let is_wanted = |name: &str| source["container"].as_str().is_none_or(|wanted| wanted == name);
        for &id in pods {
            let (pod, mut weight) = (&self.pods[id], u128::from(!is_relative));
            for (container, spec) in pod.spec.containers.iter().enumerate().filter(|_| is_relative) {
                if spec.role != Role::Init && is_wanted(&spec.name) {
                    let request = spec.written.at("resources.requests").get(resource);
                    request.ok_or_else(|| Fault::RequestUnset { pod: id, container, resource: resource.into() })?;
                    weight += thousandths(spec.requests, resource);
                }
            }
            let containers = self.container_usage(id).filter(|_| ["cpu", "memory"].contains(&resource));
            let own = containers.iter().flatten().filter(|container| is_wanted(container.0));
            let usage = own.map(|container| thousandths(container.1, resource)).reduce(|sum, part| sum + part);
            // A pod's CPU says little until it has been ready for a whole period.
            let is_warm = pod.ready_since().is_some_and(|since| since + delays::METRICS_PERIOD <= self.metrics_time());
            let (place, usage) = match usage {
                _ if pod.phase == Phase::Pending => (2, 0),
                None => (1, 0),
                Some(_) if resource == "cpu" && !is_warm => (2, 0),
                Some(usage) => (0, usage),
            };
            sums[place] = sums[place].and(Sum { pods: 1, weight, usage });
        }
        Ok(sums)
    }

    /// An event's reason and message.
    fn complaint(&self, metric: &Value, fault: &Fault) -> (&'static str, String) {
        let Some((field, source)) = resource_source(metric) else {
            let reason = match metric["type"].text() {
                "Pods" => "FailedGetPodsMetric",
                "Object" => "FailedGetObjectMetric",
                _ => "FailedGetExternalMetric",
            };
            return (reason, "custom and external metrics are not simulated in Rollout Lab".to_owned());
        };
        let resource = source["name"].text();
        let cause = match *fault {
            Fault::RequestUnset { pod, container, .. } => {
                let (container, pod) = (&self.pods[pod].spec.containers[container].name, self.store[pod].name.name());
                format!("missing request for {resource} in container {container} of Pod {pod}")
            }
            _ => "did not receive metrics for targeted pods (pods might be unready)".to_owned(),
        };
        let what = if source.at("target.averageUtilization").is_null() { "usage" } else { "utilization" };
        let reason = if field == "resource" { "FailedGetResourceMetric" } else { "FailedGetContainerResourceMetric" };
        (reason, format!("failed to get {resource} {what}: {cause}"))
    }
}

fn resource_source(metric: &Value) -> Option<(&'static str, &Value)> {
    ["resource", "containerResource"].into_iter().find_map(|field| Some((field, metric.get(field)?)))
}

fn metric_name(metric: &Value) -> String {
    let Some((field, source)) = resource_source(metric) else { return String::new() };
    let scope = if field == "resource" { "resource" } else { "container resource" };
    let measure =
        if source.at("target.averageUtilization").is_null() { "" } else { " utilization (percentage of request)" };
    format!("{} {scope}{measure}", source["name"].text())
}
