//! What a session starts with, and what may then be done to it.

use fastrand::Rng;
use rollout_lab::api::{Kind, kinds};
use rollout_lab::cluster::Cluster;
use serde_json::{Value, json};

use crate::mirror::names;

/// Each line is a command in which `@` stands for one of the choices after `#`. `$APP` is the workload, named web,
/// and each other variable is a random object of its kind.
const ANY: &str = r#"kubectl set image $APP web=@ # demo:v2|demo:v3|demo:slow|demo:graceful|demo:stubborn
kubectl set image $APP web=@ # demo:v2|demo:crash|demo:hang|demo:unready|demo:not-found|busybox
kubectl delete $POD --wait=false @ # --now|--grace-period=50|--force|--cascade=foreground
kubectl delete $APP --wait=false --cascade=@ # background|foreground|orphan
kubectl label $POD @ --overwrite # app=other|app=web|app-|pod-template-hash-|controller-revision-hash-|extra=1
kubectl @ # set image $POD web=demo:not-found|exec $POD -- touch /tmp/unready|exec $POD -- touch /tmp/unhealthy
lab fault $POD @ # unready|hang|crash|heal
lab node @ # disconnect $NODE|disconnect $NODE|reconnect $NODE|remove $NODE|add 1
kubectl @ # drain $NODE --ignore-daemonsets --force --timeout=20s|uncordon $NODE|taint $NODE a=b:NoExecute|create pdb web --selector=app=web --max-unavailable=1
kubectl @ # create quota team --hard=pods=3|create configmap settings|apply -f urgent.json
kubectl patch service web -p 'spec: {@}' # selector: {app: other}|publishNotReadyAddresses: true|ports: [{port: 80, targetPort: named}]
kubectl delete @ --wait=false # service/web|endpoints/web|$SLICE
lab @ # traffic service/web --rate 0|traffic service/web --rate 3 --duration 9s|why $APP|why $POD|why service/web
kubectl @ # apply -f web.json|apply -f service.json|describe $APP|describe $POD|get events"#;

const ROLLING: &str = r#"kubectl rollout @ $APP # undo|restart
kubectl set env $APP A=@ # 1|2
kubectl set resources $APP --requests=@ # cpu=400m|cpu=1500m|memory=3Gi
kubectl patch $APP -p 'spec: {@}' # minReadySeconds: 4|revisionHistoryLimit: 0
kubectl patch $APP -p 'spec: {template: {spec: {@}}}' # serviceAccountName: nobody|terminationGracePeriodSeconds: 0|nodeSelector: {a: b}|volumes: [{name: a, configMap: {name: settings}}]"#;

const DEPLOYMENT: &str = r#"kubectl scale $APP --replicas=@ # 0|1|2|5|7
kubectl scale $APP --replicas=@ # 3|4|6
kubectl rollout @ $APP # pause|resume|restart
kubectl patch $APP -p 'spec: {strategy: {@}}' # type: Recreate, rollingUpdate: null|rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}|rollingUpdate: {maxSurge: 60%, maxUnavailable: 0}|rollingUpdate: {maxSurge: 1, maxUnavailable: 2}
kubectl @ # scale $REPLICAS --replicas=0|scale $REPLICAS --replicas=5|patch $APP -p 'spec: {progressDeadlineSeconds: 9}'
kubectl delete $REPLICAS --wait=false --cascade=@ # background|foreground|orphan"#;

const STATEFUL_SET: &str = r#"kubectl scale $APP --replicas=@ # 0|1|2|4
kubectl patch $APP -p 'spec: {@}' # ordinals: {start: 2}|updateStrategy: {type: OnDelete, rollingUpdate: null}|updateStrategy: {rollingUpdate: {partition: 1}}
kubectl patch $APP -p 'spec: {persistentVolumeClaimRetentionPolicy: {@}}' # whenScaled: Delete|whenDeleted: Delete
kubectl delete @ --wait=false # $CLAIM|$VOLUME|$REVISION"#;

const DAEMON_SET: &str = r#"kubectl patch $APP -p 'spec: {updateStrategy: {@}}' # type: OnDelete, rollingUpdate: null|rollingUpdate: {maxSurge: 1, maxUnavailable: 0}|rollingUpdate: {maxSurge: 0, maxUnavailable: 50%}
kubectl @ # delete $REVISION|label $NODE a=b|patch $APP -p 'spec: {template: {spec: {hostNetwork: true}}}'"#;

const CRON_JOB: &str = r#"kubectl create job @ --from=$APP # extra|more
kubectl patch @ # $APP -p 'spec: {suspend: true}'|$JOB -p 'spec: {suspend: true}'|$JOB -p 'spec: {parallelism: 1}'
kubectl delete $JOB --wait=false --cascade=@ # background|foreground|orphan
kubectl label $POD @ # batch.kubernetes.io/controller-uid-"#;

const VARIABLES: [(&str, &Kind); 8] = [
    ("$POD", kinds::POD),
    ("$NODE", kinds::NODE),
    ("$SLICE", kinds::ENDPOINT_SLICE),
    ("$REPLICAS", kinds::REPLICA_SET),
    ("$CLAIM", kinds::PERSISTENT_VOLUME_CLAIM),
    ("$VOLUME", kinds::PERSISTENT_VOLUME),
    ("$REVISION", kinds::CONTROLLER_REVISION),
    ("$JOB", kinds::JOB),
];

pub const SERVICE: &str = r#"{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"},
  "spec": {"selector": {"app": "web"}, "ports": [{"port": 80, "targetPort": 8080}]}}"#;

/// A pod that needs most of a node, and may preempt others for it.
pub const URGENT: &str = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "urgent"},
  "spec": {"priorityClassName": "system-cluster-critical",
    "containers": [{"name": "web", "image": "demo:v1", "resources": {"requests": {"cpu": "1800m"}}}]}}"#;

pub fn random_kind(random: &mut Rng) -> &'static Kind {
    match random.u32(0..10) {
        0..5 => kinds::DEPLOYMENT,
        5..7 => kinds::STATEFUL_SET,
        7..9 => kinds::DAEMON_SET,
        _ => kinds::CRON_JOB,
    }
}

/// A healthy workload named web.
pub fn random_workload(random: &mut Rng, kind: &Kind) -> Value {
    let mut container = json!({"name": "web", "image": "demo:v1"});
    let probe = |path: &str| json!({"httpGet": {"path": path, "port": 8080}, "periodSeconds": 3});
    for (field, value) in [
        ("readinessProbe", probe("/ready")),
        ("livenessProbe", probe("/healthz")),
        ("lifecycle", json!({"preStop": {"sleep": {"seconds": 2}}})),
        ("resources", json!({"requests": {"cpu": "700m"}})),
    ] {
        if random.bool() {
            container[field] = value;
        }
    }
    let mut template = json!({"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container]}});
    let mut spec = json!({"selector": {"matchLabels": {"app": "web"}}, "template": template});
    match kind.kind {
        "Deployment" => spec["replicas"] = random.u32(1..5).into(),
        "StatefulSet" => {
            let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
            spec["volumeClaimTemplates"] = json!([{"metadata": {"name": "data"}, "spec": claim}]);
            spec["replicas"] = random.u32(1..4).into();
            spec["podManagementPolicy"] = random.choice(["OrderedReady", "Parallel"]).into();
        }
        "CronJob" => {
            let container = json!({"name": "web", "image": "busybox", "command": ["sleep", "9"]});
            template["spec"] = json!({"restartPolicy": "Never", "containers": [container]});
            let job = json!({"completions": 2, "parallelism": 2, "backoffLimit": 1, "template": template,
                "completionMode": random.choice(["Indexed", "NonIndexed"])});
            spec = json!({"schedule": "*/5 * * * *", "jobTemplate": {"spec": job},
                "concurrencyPolicy": random.choice(["Allow", "Forbid", "Replace"])});
        }
        _ => {}
    }
    json!({"apiVersion": kind.api_version(), "kind": kind.kind, "metadata": {"name": "web"}, "spec": spec})
}

pub fn random_move(random: &mut Rng, kind: &Kind, cluster: &Cluster) -> String {
    let tables: &[&str] = match kind.kind {
        "Deployment" => &[ANY, ROLLING, DEPLOYMENT],
        "StatefulSet" => &[ANY, ROLLING, STATEFUL_SET],
        "DaemonSet" => &[ANY, ROLLING, DAEMON_SET],
        _ => &[ANY, CRON_JOB],
    };
    let lines: Vec<&str> = tables.iter().flat_map(|table| table.lines()).collect();
    let (command, choices) = random.choice(lines).unwrap().split_once(" # ").unwrap();
    let choice = random.choice(choices.split('|').collect::<Vec<_>>()).unwrap();
    let mut command = command.replace('@', choice).replace("$APP", &format!("{}/web", kind.plural));
    for (variable, kind) in VARIABLES {
        if command.contains(variable) {
            let mut names = names(cluster, kind);
            names.retain(|name| name != "kubernetes");
            let name = random.choice(names).unwrap_or("missing".into());
            command = command.replace(variable, &format!("{}/{name}", kind.plural));
        }
    }
    command
}
