//! The native `rollout-lab` command.

use std::fs;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

fn spawn(folder: &Path, arguments: &[&str], input: &[u8]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rollout-lab"));
    command.args(arguments).current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child
}

/// Standard output, standard error and the status.
fn run(folder: &Path, arguments: &[&str], input: &[u8]) -> (String, String, i32) {
    let result = spawn(folder, arguments, input).wait_with_output().unwrap();
    (
        String::from_utf8(result.stdout).unwrap(),
        String::from_utf8(result.stderr).unwrap(),
        result.status.code().unwrap(),
    )
}

#[test]
fn output_keeps_its_order_and_the_status_is_the_scripts() {
    let result = run(Path::new("."), &["run", "-"], b"echo a; kubectl get pod nope; echo b; exit 3");
    assert_eq!(result, ("a\nError from server (NotFound): pods \"nope\" not found\nb\n".into(), String::new(), 3));
}

#[test]
fn reads_the_working_folder_and_never_writes_to_it() {
    let folder = tempfile::tempdir().unwrap();
    let manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n";
    let script = "kubectl apply -f k8s/; sed -i 's/: a}/: b}/' k8s/a.yaml; echo '#' >>k8s/a.yaml
        kubectl apply -f k8s/a.yaml; echo new >new; rm demo.sh; ls; cat demo.sh";
    fs::create_dir(folder.path().join("k8s")).unwrap();
    fs::write(folder.path().join("k8s/a.yaml"), manifest).unwrap();
    fs::write(folder.path().join("demo.sh"), script).unwrap();
    let expected = "configmap/a created\nconfigmap/b created\nk8s\nnew\ncat: demo.sh: No such file or directory\n";
    assert_eq!(run(folder.path(), &["run", "demo.sh"], b"").0, expected);
    assert_eq!(fs::read_to_string(folder.path().join("k8s/a.yaml")).unwrap(), manifest);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn the_seed_decides_the_output() {
    let script = b"kubectl create deployment web --image=demo:v1; sleep 5; kubectl get pods -o wide";
    let output = |arguments: &[&str]| run(Path::new("."), arguments, script).0;
    assert_eq!(output(&["run", "-"]), output(&["run", "--seed=1", "-"]));
    assert_ne!(output(&["run", "-"]), output(&["run", "-", "--seed", "2"]));
}

#[test]
fn a_downloaded_session_brings_its_seed() {
    let commands = "kubectl create deployment web --image=demo:v1; sleep 5; kubectl get pods";
    let session = |version| format!("# Rollout Lab session, version {version}, seed 2\n{commands}");
    let seeded = run(Path::new("."), &["run", "--seed=2", "-"], commands.as_bytes());
    assert_eq!(run(Path::new("."), &["run", "-"], session(1).as_bytes()), seeded);
    let (output, errors, status) = run(Path::new("."), &["run", "-"], session(2).as_bytes());
    assert!(output.is_empty() && errors.contains("comes from a newer Rollout Lab") && status == 2, "{errors}");
}

#[test]
fn reads_a_script_that_windows_saved() {
    let script: Vec<u8> = "\u{feff}echo é\r\necho b\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(run(Path::new("."), &["run", "-"], &script).0, "é\nb\n");
}

#[test]
fn an_endless_script_streams_and_stops_with_its_reader() {
    let mut child = spawn(Path::new("."), &["run", "-"], b"while true; do date +%T; sleep 0.001; done");
    let mut start = [0; 9];
    child.stdout.take().unwrap().read_exact(&mut start).unwrap();
    assert_eq!((&start, child.wait().unwrap().code()), (b"09:00:00\n", Some(130)));
}

#[test]
fn explains_itself_and_its_misuse() {
    assert!(run(Path::new("."), &["--help"], b"").0.contains("Usage: rollout-lab run"));
    assert_eq!(run(Path::new("."), &["--version"], b"").0, format!("rollout-lab {}\n", env!("CARGO_PKG_VERSION")));
    for (arguments, cause) in [
        (&[][..], "missing command"),
        (&["walk"], "unknown command 'walk'"),
        (&["run"], "run needs one script"),
        (&["run", "-", "--fast"], "unknown option '--fast'"),
        (&["run", "-", "--seed", "x"], "--seed needs a whole number"),
        (&["run", "missing.sh"], "missing.sh: No such file"),
        (&["run", "/dev/zero"], "at most 16 MiB"),
    ] {
        let (output, errors, status) = run(Path::new("."), arguments, b"");
        assert!(output.is_empty() && errors.contains(cause) && status == 2, "{arguments:?}: {errors}");
    }
}
