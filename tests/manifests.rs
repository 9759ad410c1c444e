//! Manifests from public projects get the verdict that Kubernetes 1.34 gave them.
//!
//! The files have licences of their own, so they are not part of this project. `ROLLOUT_LAB_MANIFESTS` names their
//! folder, which holds `verdicts.tsv`: path, exit status, objects accepted and first error line.

use std::path::{Path, PathBuf};

use rollout_lab::advice::{Appraiser, Severity};
use rollout_lab::manifest::json::Json;
use rollout_lab::manifest::yaml;
use rollout_lab::session::Session;

fn folder() -> PathBuf {
    let beside_the_package = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/manifests");
    std::env::var_os("ROLLOUT_LAB_MANIFESTS").map_or_else(beside_the_package, PathBuf::from)
}

/// What a server dry run says of a file, in the columns of `verdicts.tsv`, and whether the editor sees an error in it.
fn verdict(name: &str, text: &str) -> (String, bool) {
    let mut session = Session::new(1);
    for document in yaml::read_text(text).documents {
        if let Some(namespace) = document.value.at("metadata.namespace").as_str() {
            session.run(&format!("kubectl create namespace {namespace}"));
        }
    }
    session.write_file(name, text);
    let outcome = session.run(&format!("kubectl apply --dry-run=server -f {name}"));
    let lines = outcome.output.lines().filter(|line| !line.starts_with("Warning: "));
    let (accepted, errors): (Vec<&str>, Vec<&str>) = lines.partition(|line| line.ends_with("(server dry run)"));
    let has_error = Appraiser::default()
        .appraise(text, session.cluster(), "default")
        .diagnostics
        .iter()
        .any(|found| found.severity == Severity::Error);
    (format!("{}\t{}\t{}", outcome.status, accepted.len(), errors.first().unwrap_or(&"")), has_error)
}

#[test]
fn real_manifests_get_the_real_verdict() {
    let Ok(verdicts) = std::fs::read_to_string(folder().join("verdicts.tsv")) else {
        // Written to the stream itself, which the test harness does not capture.
        let notice = format!("skipped: no verdicts.tsv in {}; set ROLLOUT_LAB_MANIFESTS\n", folder().display());
        return std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).unwrap();
    };
    assert_ne!(verdicts.lines().count(), 0);
    for (path, expected) in verdicts.lines().map(|line| line.split_once('\t').unwrap()) {
        let text = std::fs::read_to_string(folder().join(path)).unwrap();
        let name = path.rsplit('/').next().unwrap();
        assert_eq!(verdict(name, &text), (expected.to_owned(), expected.starts_with('1')), "{path}");
    }
}
