//! Runs a transcript's commands on the reference cluster, and writes down what they print.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::RwLock;
use std::{fs, thread};

use crate::compare::differences;
use crate::format::{Step, answered, parse, render, script};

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

/// Held for writing by a transcript that touches the nodes or fills them.
static NODES: RwLock<()> = RwLock::new(());

/// Runs the commands twice, keeps the first answers, and fails if the second differ.
pub fn record(path: &Path) -> Result<(), String> {
    let text = fs::read_to_string(path).unwrap();
    let steps = parse(&text);
    let (first, second) = if text.lines().any(|line| line == "## alone") {
        let _alone = NODES.write();
        (run(&steps), run(&steps))
    } else {
        let _shared = NODES.read();
        thread::scope(|scope| {
            let second = scope.spawn(|| run(&steps));
            (run(&steps), second.join().unwrap())
        })
    };
    if let Some(step) = first.iter().find(|step| step.status.is_none()) {
        return Err(format!("the script ended early, at `{}`:\n{}", step.command, step.output.join("\n")));
    }
    fs::write(path, render(&first)).unwrap();
    let unstable = differences(&first, &second);
    if unstable.is_empty() { Ok(()) } else { Err(format!("two real runs differ:\n{}", unstable.concat())) }
}

fn run(steps: &[Step]) -> Vec<Step> {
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
    answered(steps, &String::from_utf8_lossy(&[result.stdout, result.stderr].concat()).replace(&namespace, "default"))
}
