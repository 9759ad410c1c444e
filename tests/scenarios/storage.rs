//! Volumes where the reference cluster cannot go: it attaches none, and its volumes and classes are shared.
//! Expected behaviour is that of https://kubernetes.io/docs/concepts/storage/persistent-volumes/.

use rollout_lab::api::kinds;
use rollout_lab::session::Session;

use crate::{Story, assert_has};

fn apply(documents: &[&str]) -> String {
    format!("kubectl apply -f - <<'EOF'\n---\n{}\nEOF\n", documents.join("\n---\n"))
}

/// `fields` are further fields of its spec.
fn claim(name: &str, mode: &str, size: &str, fields: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: {name}}},
          spec: {{accessModes: [{mode}], resources: {{requests: {{storage: {size}}}}}, {fields}}}}}"
    )
}

fn volume(name: &str, size: &str, fields: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: PersistentVolume, metadata: {{name: {name}}},
          spec: {{accessModes: [ReadWriteOnce], capacity: {{storage: {size}}}, storageClassName: manual, {fields}}}}}"
    )
}

const APP: &str =
    "{apiVersion: apps/v1, kind: Deployment, metadata: {name: app}, spec: {selector: {matchLabels: {app: app}},
  template: {metadata: {labels: {app: app}}, spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}],
    containers: [{name: app, image: 'demo:v1', volumeMounts: [{name: data, mountPath: /data}]}]}}}}";

fn app_on(mode: &str) -> Session {
    let mut session = Session::new(1);
    session.ok(&apply(&[&claim("data", mode, "1Gi", ""), APP]));
    session.ok("kubectl rollout status deployment/app && kubectl exec deployment/app -- sh -c 'echo kept >/data/note'");
    session.ok("kubectl cordon $(kubectl get pods -o jsonpath='{.items[0].spec.nodeName}')");
    session
}

#[test]
fn a_read_write_once_volume_blocks_a_surge_pod_on_another_node() {
    let mut session = app_on("ReadWriteOnce");
    session.fails("kubectl set image deployment/app app=demo:v2; kubectl rollout status deployment/app --timeout=5m");
    assert_has(&session.ok("kubectl get pods"), &["ContainerCreating", "Running"]);
    assert_has(
        &session.ok("kubectl describe pods"),
        &[
            "FailedAttachVolume",
            "attachdetach-controller",
            "Multi-Attach error for volume \"pvc-",
            "already used by pod(s) app-",
        ],
    );
    assert_has(
        &session.ok("lab why deployment/app"),
        &["is ReadWriteOnce", "Change spec.strategy.type in deployment/app"],
    );
    session.ok(r#"kubectl patch deployment app -p '{"spec":{"strategy":{"type":"Recreate","rollingUpdate":null}}}'"#);
    session.ok("kubectl rollout status deployment/app --timeout=1m");
    assert_eq!(session.ok("kubectl exec deployment/app -- cat /data/note"), "kept\n");
}

#[test]
fn a_read_write_many_volume_is_shared_between_nodes() {
    let mut session = app_on("ReadWriteMany");
    session.ok("kubectl scale deployment/app --replicas=3; kubectl rollout status deployment/app --timeout=1m");
    let notes = session.ok("for pod in $(kubectl get pods -o name); do kubectl exec $pod -- cat /data/note; done");
    assert_eq!(notes, "kept\n".repeat(3));
}

#[test]
fn a_read_write_once_pod_volume_keeps_a_second_pod_pending_until_the_first_is_gone() {
    let mut session = app_on("ReadWriteOncePod");
    session.ok("FIRST=$(kubectl get pods -o name); kubectl scale deployment/app --replicas=2; sleep 20");
    assert_has(&session.ok("kubectl get events"), &["ReadWriteOncePod access mode"]);
    assert_eq!(session.ok("kubectl delete $FIRST >/dev/null; sleep 20; kubectl get pods | grep -c Running"), "1\n");
}

#[test]
fn lab_why_offers_the_command_that_creates_a_missing_class() {
    let mut session = Session::new(1);
    session.ok(&apply(&[&claim("data", "ReadWriteOnce", "1Gi", "storageClassName: nfs-client"), APP]));
    let why = session.ok("sleep 30; lab why deployment/app");
    assert_has(&why, &["asks for the StorageClass nfs-client, which does not exist"]);
    let chain = session.cluster().why(kinds::DEPLOYMENT, "default", "app").unwrap();
    session.ok(&chain.remedy.unwrap().command().unwrap());
    session.ok("kubectl rollout status deployment/app --timeout=30s");
    assert_has(&session.ok("kubectl get pvc"), &["Bound", "nfs-client"]);
}

#[test]
fn a_claim_takes_the_smallest_volume_that_fits_and_a_retained_volume_keeps_its_data() {
    let mut session = Session::new(1);
    let volumes = [("small", "1Gi"), ("large", "10Gi"), ("medium", "5Gi")]
        .map(|(name, size)| volume(name, size, "hostPath: {path: /mnt}"));
    let data = claim("data", "ReadWriteOnce", "3Gi", "storageClassName: manual");
    session.ok(&apply(&[&volumes[0], &volumes[1], &volumes[2], &data, APP]));
    session.ok("kubectl rollout status deployment/app && kubectl exec deployment/app -- sh -c 'echo kept >/data/note'");
    let state = "kubectl get pv -o jsonpath='{range .items[*]}{.metadata.name}={.status.phase} {end}'";
    assert_eq!(session.ok(state), "large=Available medium=Bound small=Available ");
    assert_eq!(session.ok("kubectl get pvc data -o jsonpath='{.status.capacity.storage}'"), "5Gi");
    session.ok("kubectl delete deployment/app pvc/data; sleep 1");
    assert_eq!(session.ok(state), "large=Available medium=Released small=Available ");
    session.ok(r#"kubectl patch pv medium -p '{"spec":{"claimRef":null}}'"#);
    session.ok(&(apply(&[&data, APP]) + "kubectl rollout status deployment/app"));
    assert_eq!(session.ok("kubectl exec deployment/app -- cat /data/note"), "kept\n");
}

#[test]
fn a_provisioned_volume_goes_with_its_claim() {
    let mut session = app_on("ReadWriteOnce");
    session.ok("kubectl delete deployment/app pvc/data; sleep 1");
    assert_eq!(session.ok("kubectl get pv"), "No resources found\n");
}

#[test]
fn a_local_volume_binds_to_its_first_consumer_and_holds_it_to_its_node() {
    let mut session = Session::new(1);
    let class = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: manual},
        provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}";
    let local = "local: {path: /mnt}, nodeAffinity: {required: {nodeSelectorTerms: [
        {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}]}}";
    session.ok(&apply(&[class, &claim("data", "ReadWriteOnce", "1Gi", "storageClassName: manual"), APP]));
    assert_has(
        &session.ok("sleep 5; kubectl get events"),
        &["3 node(s) didn't find available persistent volumes to bind"],
    );
    session.ok(&(apply(&[&volume("disk", "1Gi", local)]) + "kubectl rollout status deployment/app --timeout=30s"));
    assert_has(&session.ok("kubectl get pods -o wide"), &["node-2"]);
    session.ok("kubectl drain node-2; sleep 5");
    assert_has(&session.ok("kubectl get events"), &["2 node(s) didn't match PersistentVolume's node affinity"]);
}
