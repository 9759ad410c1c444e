//! `kubectl edit`, which hands a file to the page's editor and waits.

use rollout_lab::session::{JobId, Printed, Session};
use rollout_lab::shell::Files;

use super::serving;

const FILE: &str = "kubectl-edit-web.yaml";

/// Changes the file and saves it, as the editor does. Gives what the command then printed.
fn save(session: &mut Session, job: JobId, from: &str, to: &str) -> String {
    let text = String::from_utf8(session.files().read(FILE).unwrap()).unwrap();
    session.take_output();
    session.write_file(FILE, &text.replacen(from, to, 1));
    session.input(job, "\n");
    let text_of = |(_, printed)| match printed {
        Printed::Out(text) | Printed::Err(text) => text,
        Printed::Replayed(_, script) => format!("$ {script}"),
        Printed::Exit(status) => format!("? {status}"),
    };
    session.take_output().into_iter().map(text_of).collect()
}

#[test]
fn an_edit_can_be_corrected_and_keeps_changes_made_meanwhile() {
    let mut session = serving();
    let job = session.start(0, "kubectl edit deployment web");
    session.start(1, "kubectl scale deployment web --replicas=1");
    let refusal = save(&mut session, job, "image: demo:v1", "imag: demo:v2");
    assert!(refusal.contains("unknown field") && session.is_running(job), "{refusal}");
    assert_eq!(save(&mut session, job, "imag:", "image:"), "deployment.apps/web edited\n? 0");
    assert_eq!(session.run("kubectl get deployment web -o jsonpath='{.spec.replicas} {..image}'").output, "1 demo:v2");
    assert_eq!(session.files().read(FILE), None);
}

#[test]
fn an_untouched_file_cancels_and_a_script_has_no_editor() {
    let mut session = serving();
    let job = session.start(0, "kubectl edit deployment/web");
    assert_eq!(save(&mut session, job, "", ""), "Edit cancelled, no changes made.\n? 0");
    let outcome = session.run("kubectl edit deployment/web");
    assert!(outcome.status == 1 && outcome.output.contains("no editor"), "{}", outcome.output);
}
