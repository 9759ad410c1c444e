//! Random sessions. Whatever is done to a cluster, its running counts stay right, and deleting leaves nothing behind.
//!
//! `SESSIONS=5000 cargo test --release --test scenarios random` runs more of them.

use rollout_lab::session::Session;

use crate::{PROBE, Story, web};

/// `$POD` and `$SET` are chosen afresh for each, and `@` stands for one word of the list after `#`.
const MOVES: &str = r#"kubectl set image deployment/web web=@ # demo:v2 demo:v3 demo:slow demo:crash demo:hang demo:unready demo:stubborn demo:graceful demo:not-found busybox
kubectl scale deployment web --replicas=@ # 0 1 2 5 9
kubectl rollout @ deployment/web # pause resume resume undo restart
kubectl patch deployment web -p 'spec: {@}' # minReadySeconds:\t4 revisionHistoryLimit:\t0 progressDeadlineSeconds:\t9 strategy:\t{type:\tRecreate,rollingUpdate:\tnull}
kubectl patch deployment web -p 'spec: {template: {spec: {@}}}' # serviceAccountName:\tnobody terminationGracePeriodSeconds:\t0 nodeSelector:\t{a:\tb} volumes:\t[{name:\ta,configMap:\t{name:\tc}}]
kubectl delete $POD --wait=false @ # --now --grace-period=50 --force --cascade=foreground
kubectl delete $SET --wait=false --cascade=@ # background foreground orphan
kubectl delete deployment web --wait=false --cascade=@ # background foreground orphan
kubectl scale $SET --replicas=@ # 0 7
kubectl label $POD @ --overwrite # app=other app=web app- pod-template-hash- extra=1
kubectl set image $POD web=@ # demo:v4 demo:not-found
kubectl exec $POD -- @ # touch\t/tmp/unready touch\t/tmp/unhealthy wget\t-T1\t-qO-\tweb
lab fault $POD @ # unready hang crash heal
lab traffic service/web --rate @ # 0 3
lab why @ # deployment/web service/web $POD $SET
kubectl delete @ --wait=false # service/web endpoints/web endpointslices\t-lkubernetes.io/service-name=web configmap/c node/node-2
kubectl patch service web -p 'spec: {@}' # selector:\t{app:\tother} selector:\tnull publishNotReadyAddresses:\ttrue ports:\t[{port:\t80,targetPort:\tnamed}]
kubectl @ # create\tconfigmap\tc describe\tall get\tall,events\t-oyaml logs\t$POD
REAPPLY"#;

const MEND: &str = "kubectl delete deployments,replicasets,services -l '!component' --wait=false; kubectl delete pods --all --wait=false; sleep 70";

/// A script for one of the moves. `sets` are the kinds that `$SET` is chosen from.
pub fn random_move(random: &mut fastrand::Rng, moves: &str, manifest: &str, sets: &str) -> String {
    let chosen = random.choice(moves.lines().collect::<Vec<_>>()).unwrap();
    let (command, words) = chosen.split_once(" # ").unwrap_or((manifest, ""));
    let word = random.choice(words.split(' ').collect::<Vec<_>>()).unwrap().replace("\\t", " ");
    let (place, pause) = (random.u32(1..9), random.choice([0, 0, 1, 3, 40]).unwrap());
    let pick = |kind: &str| format!("$(kubectl get {kind} -o name | head -{place} | tail -1)");
    let script = format!("POD={}; SET={}\n{}\nsleep {pause}", pick("pods"), pick(sets), command.replace('@', &word));
    println!("{script}");
    script
}

fn play(seed: u64) {
    let (mut random, mut session) = (fastrand::Rng::with_seed(seed), Session::new(seed));
    let liveness = "livenessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 3}";
    let manifest =
        web(3, "demo:v1", "", &format!("{PROBE}, {liveness}, lifecycle: {{preStop: {{sleep: {{seconds: 0}}}}}}"));
    session.ok(&manifest);
    for _ in 0..25 {
        session.run(&random_move(&mut random, MOVES, &manifest, "rs"));
        assert_counts_agree(&session);
    }
    session.ok(&format!("{MEND}\n{manifest}sleep 20"));
    let count = |session: &mut Session, what: &str| session.ok(&format!("kubectl get {what} -o name | wc -l"));
    let slices = "endpointslices -l kubernetes.io/service-name=web";
    assert_eq!(["pods", "replicasets", slices].map(|what| count(&mut session, what)), ["3\n", "1\n", "1\n"]);
    let scene = session.cluster().scene();
    assert_eq!((scene.services[0].ready, scene.services[0].total, scene.workloads[0].groups[0].available), (3, 3, 3));
}

/// The running counts equal what counting afresh gives.
fn assert_counts_agree(session: &Session) {
    let scene = session.cluster().scene();
    for group in scene.workloads.iter().flat_map(|workload| &workload.groups) {
        assert_eq!((group.current + group.terminating) as usize, group.pods.len(), "{}", group.name);
        let ready = group.pods.iter().filter(|pod| pod.is_ready && pod.status != "Terminating");
        assert_eq!(group.ready as usize, ready.count(), "{}", group.name);
    }
    for service in &scene.services {
        let ready = service.endpoints.iter().filter(|endpoint| endpoint.is_ready).count();
        assert_eq!((service.total as usize, service.ready as usize), (service.endpoints.len(), ready));
    }
}

#[test]
fn counts_stay_right_and_the_cluster_recovers() {
    for seed in 0..std::env::var("SESSIONS").map_or(30, |count| count.parse().unwrap()) {
        println!("seed {seed}");
        play(seed);
    }
}
