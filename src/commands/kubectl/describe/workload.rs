//! Deployments, ReplicaSets, StatefulSets and DaemonSets.

use super::{CONTROLLER, LABELS, Page, pod};
use crate::commands::kubectl::fields::fill;
use crate::commands::kubectl::prelude::*;
use crate::commands::kubectl::text::or_none;
use crate::manifest::order::sort;

const CREATED: &str = "CreationTimestamp:\t{metadata.creationTimestamp|date}\n";
pub const SELECTOR: &str = "Selector:\t{spec.selector|selector}\n";

pub fn deployment(page: &mut Page, cluster: &Cluster, deployment: &Value) {
    page.add(0, CREATED, deployment);
    page.add(0, LABELS, deployment);
    page.add(0, SELECTOR, deployment);
    let counts = "Replicas:\t{spec.replicas} desired | {status.updatedReplicas?0} updated | {status.replicas?0} total | \
        {status.availableReplicas?0} available | {status.unavailableReplicas?0} unavailable\n\
        StrategyType:\t{spec.strategy.type}\nMinReadySeconds:\t{spec.minReadySeconds?0}\n";
    page.add(0, counts, deployment);
    let limits = "?RollingUpdateStrategy:\t{maxUnavailable} max unavailable, {maxSurge} max surge\n";
    page.add(0, limits, deployment.at("spec.strategy.rollingUpdate"));
    template_and_conditions(page, deployment);

    let mut sets: Vec<Value> = controlled_by(cluster, kinds::REPLICA_SET, deployment).collect();
    let created = |set: &Value| set.at("metadata.creationTimestamp").text().to_owned();
    sort(&mut sets, &|left, right| created(left).cmp(&created(right)));
    let (mut old, mut new) = (Vec::new(), String::new());
    for set in &mut sets {
        let line = fill("{metadata.name} ({status.replicas?0}/{spec.replicas} replicas created)", set, 0);
        set.unset("spec.template.metadata.labels.pod-template-hash");
        if new.is_empty() && set.at("spec.template") == deployment.at("spec.template") {
            new = line;
        } else {
            old.push(line);
        }
    }
    page.write(0, &format!("OldReplicaSets:\t{}\nNewReplicaSet:\t{}\n", or_none(old.join(", ")), or_none(new)));
}

pub fn replica_set(page: &mut Page, cluster: &Cluster, set: &Value) {
    for template in [SELECTOR, LABELS, CONTROLLER, "Replicas:\t{status.replicas?0} current / {spec.replicas} desired\n"]
    {
        page.add(0, template, set);
    }
    pods_and_template(page, cluster, set);
}

pub fn stateful_set(page: &mut Page, cluster: &Cluster, set: &Value) {
    let facts = "Replicas:\t{spec.replicas} desired | {status.replicas} total\n\
        Update Strategy:\t{spec.updateStrategy.type}\n?  Partition:\t{spec.updateStrategy.rollingUpdate.partition}\n";
    for template in [CREATED, SELECTOR, LABELS, facts] {
        page.add(0, template, set);
    }
    pods_and_template(page, cluster, set);
    let claims = set.at("spec.volumeClaimTemplates");
    page.heading(0, "Volume Claims", claims);
    let claim = "Name:\t{metadata.name}\nStorageClass:\t{|storage-class}\nLabels:\t{metadata.labels|pair-lines?<none>}\n\
        Annotations:\t{metadata.annotations|pair-lines?<none>}\nCapacity:\t{spec.resources.requests.storage}\n\
        Access Modes:\t{spec.accessModes}\n";
    page.add_each(1, claim, claims);
}

pub fn daemon_set(page: &mut Page, cluster: &Cluster, set: &Value) {
    for template in [SELECTOR, "Node-Selector:\t{spec.template.spec.nodeSelector|pairs?<none>}\n", LABELS] {
        page.add(0, template, set);
    }
    let counts = "Desired Number of Nodes Scheduled: {desiredNumberScheduled}\n\
        Current Number of Nodes Scheduled: {currentNumberScheduled}\n\
        Number of Nodes Scheduled with Up-to-date Pods: {updatedNumberScheduled?0}\n\
        Number of Nodes Scheduled with Available Pods: {numberAvailable?0}\n\
        Number of Nodes Misscheduled: {numberMisscheduled}\n";
    page.add(0, counts, &set["status"]);
    pods_and_template(page, cluster, set);
}

fn pods_and_template(page: &mut Page, cluster: &Cluster, set: &Value) {
    let (metadata, selector) = (&set["metadata"], Selector::from_label_selector(set.at("spec.selector")));
    let pods = cluster.glance_at_pods(metadata["namespace"].text(), &selector, metadata["uid"].as_str());
    let [running, waiting, succeeded, failed] =
        ["Running", "Pending", "Succeeded", "Failed"].map(|phase| pods.iter().filter(|pod| pod.phase == phase).count());
    let counts = format!("{running} Running / {waiting} Waiting / {succeeded} Succeeded / {failed} Failed");
    page.write(0, &format!("Pods Status:\t{counts}\n"));
    template_and_conditions(page, set);
}

fn template_and_conditions(page: &mut Page, workload: &Value) {
    pod::template(page, workload.at("spec.template"));
    let conditions = workload.at("status.conditions");
    if !conditions.items().is_empty() {
        page.heading(0, "Conditions", conditions);
        page.header(1, "Type\tStatus\tReason");
        page.add_each(1, "{type} \t{status}\t{reason}\n", conditions);
    }
}

pub fn controlled_by<'a>(
    cluster: &'a Cluster,
    kind: &'static Kind,
    owner: &'a Value,
) -> impl Iterator<Item = Value> + 'a {
    let selector = Selector::from_label_selector(owner.at("spec.selector"));
    cluster.list(kind, Some(owner.at("metadata.namespace").text()), &selector).into_iter().filter(|item| {
        item.at("metadata.ownerReferences").items().iter().any(|by| by["uid"] == *owner.at("metadata.uid"))
    })
}
