//! Runs commands on the reference cluster.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::process::{Command, Stdio};

use crate::format::{Step, answered, script};

const CLUSTER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reference/cluster");

/// `lab node` as it acts on a real node, and a namespace to work in.
const SETUP: &str = r#"exec 2>&1
lab() {
  case $2 in disconnect) ip link set "$3" down;; reconnect) ip link set "$3" up;; *) return 2;; esac && echo "node/$3 $2ed"
}
kubectl config view --flatten >.kubeconfig; export KUBECONFIG=$PWD/.kubeconfig KUBECACHEDIR=$PWD/.cache TZ=UTC
kubectl create namespace NAMESPACE >/dev/null || exit
kubectl config set-context --current --namespace NAMESPACE >/dev/null
until kubectl get serviceaccount/default configmap/kube-root-ca.crt &>/dev/null; do sleep 0.3; done
"#;

const CLEANUP: &str = "{ kubectl delete namespace NAMESPACE --wait=false; sleep 6
kubectl -n NAMESPACE delete pods --all --grace-period=1; } &>/dev/null
";

/// The steps with what they printed, in a namespace of their own.
pub fn run(steps: &[Step]) -> Result<Vec<Step>, String> {
    // As long as "default", so that tables keep their widths.
    let vowel = |index: u8| char::from(b"aeiou"[(RandomState::new().hash_one(index) % 5) as usize]);
    let namespace: String = ['n'].into_iter().chain((0..6).map(vowel)).collect();
    let [setup, cleanup] = [SETUP, CLEANUP].map(|part| part.replace("NAMESPACE", &namespace));
    let body = script(steps).replace(".default.svc", &format!(".{namespace}.svc"));
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(".case"), [setup, body, cleanup].concat()).unwrap();
    let mut command = Command::new(CLUSTER);
    command.args(["run", "timeout", "900", "bash", ".case"]).current_dir(&folder).stdin(Stdio::null());
    let result = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[result.stdout, result.stderr].concat()).replace(&namespace, "default");
    let steps = answered(steps, &printed);
    match steps.iter().find(|step| step.status.is_none()) {
        Some(step) => Err(format!("the script ended early, at `{}`:\n{}", step.command, step.output.join("\n"))),
        None => Ok(steps),
    }
}
