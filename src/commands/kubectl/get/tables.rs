//! The columns that the API server gives each kind, after NAME.

use crate::commands::kubectl::fields::fill;
use crate::commands::kubectl::prelude::*;
use crate::commands::kubectl::text::{or_none, pairs};

/// `HEADER=template` in the notation of `fields.rs`, or the name of a shared column. `+` marks those of `-o wide`.
const COLUMNS: &[(&Kind, &str)] = &[
    (
        kinds::POD,
        "READY\tSTATUS\tRESTARTS={|pod-summary};AGE;+IP={status.podIP?<none>};+NODE={spec.nodeName?<none>};\
         +NOMINATED NODE={status.nominatedNodeName?<none>};+READINESS GATES={|readiness-gates?<none>}",
    ),
    (
        kinds::DEPLOYMENT,
        "READY={status.readyReplicas?0}/{spec.replicas};UP-TO-DATE={status.updatedReplicas?0};\
         AVAILABLE={status.availableReplicas?0};AGE;+TEMPLATE;+SELECTOR",
    ),
    (kinds::REPLICA_SET, "REPLICAS;AGE;+TEMPLATE;+SELECTOR"),
    (kinds::REPLICATION_CONTROLLER, "REPLICAS;AGE;+TEMPLATE;+SELECTOR={spec.selector|pairs}"),
    (kinds::STATEFUL_SET, "READY={status.readyReplicas?0}/{spec.replicas};AGE;+TEMPLATE"),
    (
        kinds::DAEMON_SET,
        "DESIRED={status.desiredNumberScheduled?0};CURRENT={status.currentNumberScheduled?0};\
         READY={status.numberReady?0};UP-TO-DATE={status.updatedNumberScheduled?0};\
         AVAILABLE={status.numberAvailable?0};NODE SELECTOR={spec.template.spec.nodeSelector|pairs?<none>};AGE;\
         +TEMPLATE;+SELECTOR",
    ),
    (
        kinds::JOB,
        "STATUS={|job-status};COMPLETIONS={status.succeeded?0}/{spec|completions};DURATION={status|job-duration};AGE;\
         +TEMPLATE;+SELECTOR",
    ),
    (
        kinds::CRON_JOB,
        "SCHEDULE={spec.schedule};TIMEZONE={spec.timeZone?<none>};SUSPEND={spec.suspend|True?False};\
         ACTIVE={status.active|count};LAST SCHEDULE={status.lastScheduleTime|since?<none>};AGE;\
         +CONTAINERS={spec.jobTemplate.spec.template.spec.containers.*.name};\
         +IMAGES={spec.jobTemplate.spec.template.spec.containers.*.image};+SELECTOR",
    ),
    (
        kinds::CONTROLLER_REVISION,
        "CONTROLLER={metadata.ownerReferences.*|revision-owner?<none>};REVISION={revision};AGE",
    ),
    (
        kinds::SERVICE,
        "TYPE={spec.type};CLUSTER-IP={spec.clusterIP?<none>};EXTERNAL-IP={spec|external-ip?<none>};\
         PORT(S)={spec.ports.*|service-port?<none>};AGE;+SELECTOR={spec.selector|pairs?<none>}",
    ),
    (kinds::ENDPOINTS, "ENDPOINTS={|endpoints};AGE"),
    (
        kinds::ENDPOINT_SLICE,
        "ADDRESSTYPE={addressType};PORTS={ports|slice-ports?<unset>};ENDPOINTS={endpoints|slice-addresses?<unset>};AGE",
    ),
    (
        kinds::EVENT,
        "LAST SEEN={|last-seen};TYPE={type};REASON={reason};OBJECT={involvedObject.kind|lower}/{involvedObject.name};\
         +SUBOBJECT={involvedObject.fieldPath};+SOURCE={|event-source}{|event-host};MESSAGE={message|trimmed};\
         +FIRST SEEN={|first-seen};+COUNT={count?1};+NAME={metadata.name}",
    ),
    (
        kinds::NODE,
        "STATUS={|node-status};ROLES={metadata.labels|node-roles?<none>};AGE;VERSION={status.nodeInfo.kubeletVersion};\
         +INTERNAL-IP={status.addresses.*|internal-ip?<none>};+EXTERNAL-IP=<none>;\
         +OS-IMAGE={status.nodeInfo.osImage?<unknown>};+KERNEL-VERSION={status.nodeInfo.kernelVersion?<unknown>};\
         +CONTAINER-RUNTIME={status.nodeInfo.containerRuntimeVersion?<unknown>}",
    ),
    (kinds::NAMESPACE, "STATUS={status.phase};AGE"),
    (kinds::CONFIG_MAP, "DATA={|data-count};AGE"),
    (kinds::SECRET, "TYPE={type};DATA={data|count};AGE"),
    (kinds::SERVICE_ACCOUNT, "SECRETS={secrets|count};AGE"),
    (
        kinds::INGRESS,
        "CLASS={spec.ingressClassName?<none>};HOSTS={spec.rules.*.host?*};ADDRESS=;PORTS={spec|ingress-ports?80};AGE",
    ),
    (kinds::GATEWAY, "CLASS={spec.gatewayClassName};ADDRESS={status.addresses.*.value};PROGRAMMED=True;AGE"),
    (kinds::HTTP_ROUTE, "HOSTNAMES={spec.hostnames.*};AGE"),
    (kinds::NETWORK_POLICY, "POD-SELECTOR={spec.podSelector|selector?<none>};AGE"),
    (
        kinds::HORIZONTAL_POD_AUTOSCALER,
        "REFERENCE={spec.scaleTargetRef.kind}/{spec.scaleTargetRef.name};TARGETS={|autoscaler-targets};\
         MINPODS={spec.minReplicas};MAXPODS={spec.maxReplicas};REPLICAS={status.currentReplicas?0};AGE",
    ),
    (
        kinds::POD_DISRUPTION_BUDGET,
        "MIN AVAILABLE={spec.minAvailable?N/A};MAX UNAVAILABLE={spec.maxUnavailable?N/A};\
         ALLOWED DISRUPTIONS={status.disruptionsAllowed?0};AGE",
    ),
    (
        kinds::PRIORITY_CLASS,
        "VALUE={value};GLOBAL-DEFAULT={globalDefault?false};AGE;PREEMPTIONPOLICY={preemptionPolicy}",
    ),
    (
        kinds::PERSISTENT_VOLUME_CLAIM,
        "STATUS={|phase};VOLUME={spec.volumeName};CAPACITY={|claim-capacity};\
         ACCESS MODES={status.accessModes|access-modes};CLASSES;AGE;+VOLUMEMODE={spec.volumeMode}",
    ),
    (
        kinds::PERSISTENT_VOLUME,
        "CAPACITY={spec.capacity.storage};ACCESS MODES={spec.accessModes|access-modes};\
         RECLAIM POLICY={spec.persistentVolumeReclaimPolicy};STATUS={|phase};CLAIM={spec.claimRef|claim};CLASSES;\
         REASON={status.reason};AGE;+VOLUMEMODE={spec.volumeMode}",
    ),
    (
        kinds::STORAGE_CLASS,
        "PROVISIONER={provisioner};RECLAIMPOLICY={reclaimPolicy};VOLUMEBINDINGMODE={volumeBindingMode};\
         ALLOWVOLUMEEXPANSION={allowVolumeExpansion?false};AGE",
    ),
    (kinds::RESOURCE_QUOTA, "REQUEST={status|quota-requests};LIMIT={status|quota-limits};AGE"),
    (kinds::ROLE_BINDING, "ROLE;AGE;+SUBJECTS"),
    (kinds::CLUSTER_ROLE_BINDING, "ROLE;AGE;+SUBJECTS"),
    (kinds::ROLE, "CREATED"),
    (kinds::CLUSTER_ROLE, "CREATED"),
    (kinds::LIMIT_RANGE, "CREATED"),
];

fn shared(name: &'static str) -> &'static str {
    match name {
        "AGE" => "AGE={metadata.creationTimestamp|age}",
        "CLASSES" => "STORAGECLASS\tVOLUMEATTRIBUTESCLASS={|storage-class}\t{spec.volumeAttributesClassName?<unset>}",
        "CREATED" => "CREATED AT={metadata.creationTimestamp}",
        "REPLICAS" => "DESIRED\tCURRENT\tREADY={spec.replicas}\t{status.replicas?0}\t{status.readyReplicas?0}",
        "ROLE" => "ROLE={roleRef.kind}/{roleRef.name}",
        "SELECTOR" => "SELECTOR={spec.selector|selector?<none>}",
        "SUBJECTS" => "USERS\tGROUPS\tSERVICEACCOUNTS={subjects|subjects?\t\t}",
        "TEMPLATE" => {
            "CONTAINERS\tIMAGES={spec.template.spec.containers.*.name}\t{spec.template.spec.containers.*.image}"
        }
        _ => name,
    }
}

/// The header and rows of one kind's table, with tabs between the cells.
#[derive(Clone)]
pub struct Table {
    pub header: String,
    template: String,
    label_columns: Vec<String>,
    shows_labels: bool,
}

impl Table {
    pub fn new(call: &Call, kind: &Kind, shows_kind: bool) -> Table {
        let (mut headers, mut cells) = (Vec::new(), Vec::new());
        let prefix = if shows_kind || call.args.is_on("show-kind") { kind.singular() + "/" } else { String::new() };
        let mark = if kind == kinds::STORAGE_CLASS { "{|default-mark}" } else { "" };
        let name = format!("NAME={prefix}{{metadata.name}}{mark}");
        let mut columns = Vec::new();
        if kind.namespaced && call.scope().is_none() {
            columns.push("NAMESPACE={metadata.namespace}");
        }
        if kind != kinds::EVENT {
            columns.push(&name);
        }
        for column in COLUMNS.iter().find(|(owner, _)| *owner == kind).map_or("AGE", |(_, own)| own).split(';') {
            if call.args.text("output") == "wide" || !column.starts_with('+') {
                columns.push(shared(column.trim_start_matches('+')));
            }
        }
        for (header, cell) in columns.iter().filter_map(|column| column.split_once('=')) {
            headers.push(header.to_owned());
            cells.push(cell);
        }
        let label_columns: Vec<String> = call.args.list("label-columns").into_iter().map(str::to_owned).collect();
        headers.extend(label_columns.iter().map(|key| key.rsplit('/').next().unwrap_or(key).to_ascii_uppercase()));
        let shows_labels = call.args.is_on("show-labels");
        headers.extend(shows_labels.then(|| "LABELS".to_owned()));
        Table { header: headers.join("\t") + "\n", template: cells.join("\t"), label_columns, shows_labels }
    }

    /// A table of the given header and row template, after a namespace if all are listed.
    pub fn custom(call: &Call, header: &str, template: &str) -> Table {
        let (lead, cell) = if call.scope().is_none() { ("NAMESPACE\t", "{metadata.namespace}\t") } else { ("", "") };
        let (header, template) = (format!("{lead}{header}\n"), format!("{cell}{template}"));
        Table { header, template, label_columns: Vec::new(), shows_labels: false }
    }

    pub fn row(&self, document: &Value, now: Time) -> String {
        let mut row = fill(&self.template, document, now).replace('\n', " ");
        let labels = document.at("metadata.labels");
        for key in &self.label_columns {
            row = row + "\t" + labels[key].text();
        }
        if self.shows_labels {
            row = row + "\t" + &or_none(pairs(labels, "=", ","));
        }
        row + "\n"
    }
}
