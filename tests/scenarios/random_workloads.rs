//! Random sessions with StatefulSets, DaemonSets, Jobs, claims and a quota. `SESSIONS` sets how many, as in `random.rs`.

use rollout_lab::session::Session;

use crate::Story;
use crate::random::random_move;

const MANIFEST: &str = "kubectl apply -f - <<'END'
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {pods: '30', persistentvolumeclaims: '9'}}}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 3, selector: {matchLabels: {app: db}},
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: app, image: 'demo:v1'}]}},
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
---
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent}, spec: {selector: {matchLabels: {app: agent}},
  template: {metadata: {labels: {app: agent}}, spec: {containers: [{name: app, image: 'demo:v1'}]}}}}
---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: work}, spec: {schedule: '* * * * *', concurrencyPolicy: Replace,
  jobTemplate: {spec: {completions: 3, parallelism: 2, completionMode: Indexed, backoffLimit: 1,
    template: {spec: {restartPolicy: Never, containers: [{name: app, image: busybox, command: [sleep, '9']}]}}}}}}
END
";

const MOVES: &str = r#"kubectl set image $SET app=@ # demo:v2 demo:crash demo:stubborn demo:not-found
kubectl scale statefulset db --replicas=@ # 0 1 5
kubectl rollout @ $SET # undo restart history
kubectl patch $SET -p 'spec: {@}' # minReadySeconds:\t4 revisionHistoryLimit:\t0 ordinals:\t{start:\t2} updateStrategy:\t{type:\tOnDelete,rollingUpdate:\tnull} suspend:\ttrue parallelism:\t1
kubectl patch statefulset db -p 'spec: {@}' # updateStrategy:\t{rollingUpdate:\t{partition:\t1}} persistentVolumeClaimRetentionPolicy:\t{whenScaled:\tDelete,whenDeleted:\tDelete}
kubectl patch daemonset agent -p 'spec: {@}' # updateStrategy:\t{rollingUpdate:\t{maxSurge:\t2,maxUnavailable:\t0}} template:\t{spec:\t{hostNetwork:\ttrue}}
kubectl patch quota team -p 'spec: {hard: {pods: "@"}}' # 4 30
kubectl delete $POD --wait=false @ # --now --grace-period=50 --force
kubectl delete $SET --wait=false --cascade=@ # background foreground orphan
kubectl delete @ --all --wait=false # pvc pv controllerrevisions jobs
kubectl patch pvc data-db-1 -p 'metadata: {finalizers: @}' # null
kubectl label $POD @ --overwrite # app=db app=agent app- controller-revision-hash- batch.kubernetes.io/controller-uid-
kubectl @ # drain\tnode-1\t--ignore-daemonsets\t--force\t--timeout=5s uncordon\tnode-1 delete\tnode/node-2 describe\tall,pvc,pv,quota
lab node @ # add\t1 disconnect\tnode-3 reconnect\tnode-3
lab why @ # $POD $SET pvc/data-db-0
lab fault $POD @ # crash heal
kubectl create job extra --from=@ # cronjob/work
REAPPLY"#;

const MEND: &str = "lab node reconnect node-3; kubectl uncordon node-1
kubectl delete sts,ds,cj,jobs,controllerrevisions,quota,pods,pvc --all --wait=false; sleep 130";

fn count(session: &mut Session, list: &str) -> usize {
    session.ok(&format!("kubectl get {list} -o name")).lines().count()
}

fn play(seed: u64) {
    let (mut random, mut session) = (fastrand::Rng::with_seed(seed), Session::new(seed));
    session.ok(MANIFEST);
    for _ in 0..25 {
        session.run(&random_move(&mut random, MOVES, MANIFEST, "jobs,cj,ds,sts"));
        let scene = session.cluster().scene();
        for group in scene.workloads.iter().flat_map(|workload| &workload.groups) {
            let terminating = group.pods.iter().filter(|pod| pod.status == "Terminating");
            assert_eq!(group.terminating as usize, terminating.count(), "{}", group.name);
        }
    }
    session.ok("kubectl delete cronjobs,jobs --all --wait=false; sleep 60");
    let used =
        session.ok("kubectl get quota team -o jsonpath='{.status.used.pods} {.status.used.persistentvolumeclaims}'");
    let unfinished = "pods --field-selector status.phase!=Failed,status.phase!=Succeeded";
    assert_eq!(used, format!("{} {}", count(&mut session, unfinished), count(&mut session, "pvc")));

    session.ok(MEND);
    assert_eq!(count(&mut session, "pods,pvc,pv,controllerrevisions"), 0);
    session.ok(&format!("{MANIFEST}kubectl rollout status statefulset/db daemonset/agent --timeout=1m"));
    assert_eq!(count(&mut session, "pods -l app=agent"), count(&mut session, "nodes"));
}

#[test]
fn totals_stay_right_and_nothing_is_left_behind() {
    for seed in 0..std::env::var("SESSIONS").map_or(20, |count| count.parse().unwrap()) {
        println!("seed {seed}");
        play(seed);
    }
}
