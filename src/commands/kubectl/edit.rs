//! `kubectl edit`. The editor is the page's: this writes a file for it, and waits for a line of input.

use super::patch::write_strategic;
use super::prelude::*;
use crate::api::conform::shape_of;
use crate::manifest::patch::three_way;
use crate::manifest::yaml;

/// The page opens files whose names start like this.
pub const EDIT_FILE_PREFIX: &str = "kubectl-edit-";

pub const VERBS: &[Verb] = &[Verb {
    name: "edit",
    usage: "TYPE NAME | TYPE/NAME | -f FILE",
    summary: "Change a live object in the editor",
    flags: "@files validate=? record field-manager= !output,o= !output-patch !save-config !subresource= \
        !windows-line-endings",
    run,
}];

fn run(call: &mut Call) -> Outcome {
    let requests = call.requests(&call.args.words, true)?;
    let object = match call.fetch_all(&requests)?.as_slice() {
        [] if call.has_failed() => return Ok(()),
        [] => return Err("edit cancelled, no objects found".into()),
        [only] => only.clone(),
        _ => return Err(not_simulated("editing several objects at once")),
    };
    if !call.io.is_input_open {
        return Err("there is no editor here: `kubectl edit` works when it is typed in the page's terminal".into());
    }
    let file = format!("{EDIT_FILE_PREFIX}{}.yaml", object.name());
    let text = "# Change the live object below, then apply. An empty file cancels the edit.\n".to_owned()
        + &yaml::print(&object.document);
    call.files.write(&file, text.as_bytes(), false)?;
    call.io.eprintln(&format!("Editing {file}. Apply it or press Enter here to save; Ctrl+C cancels."));
    call.then(Box::new(Editing { object, file }));
    Ok(())
}

#[derive(Clone)]
struct Editing {
    object: Object,
    file: String,
}

impl Wait for Editing {
    fn poll(&mut self, call: &mut Call) -> Outcome<Poll> {
        if std::mem::take(&mut call.io.input).contains(&b'\n') {
            match self.save(call) {
                Ok(()) => {
                    call.files.remove(&self.file);
                    return Ok(Poll::Done(0));
                }
                Err(failure) => {
                    call.io.eprintln(&format!("{}\nCorrect {} and save it again.", failure.line(true), self.file))
                }
            }
        }
        if !call.io.is_input_open {
            return Err("Edit cancelled, no valid changes were saved.".into());
        }
        Ok(Poll::Waiting { until: None, watching: false })
    }
}

impl Editing {
    /// Only the differences are sent, so what controllers wrote in the meantime stays.
    fn save(&self, call: &mut Call) -> Outcome {
        let Object { kind, document: original, .. } = &self.object;
        let stream = yaml::read(&call.files.read(&self.file).unwrap_or_default());
        if let Some(error) = stream.error {
            return Err(format!("error parsing {}: {}", self.file, error.message).into());
        }
        match stream.documents.first().map(|document| &document.value) {
            None => call.io.eprintln("Edit cancelled, saved file was empty."),
            Some(edited) if edited == original => call.io.eprintln("Edit cancelled, no changes made."),
            Some(edited) => {
                let patch = three_way(original, edited, original, shape_of(original))?;
                let live = call.cluster.get(kind, self.object.namespace(), self.object.name())?;
                let written = write_strategic(call, kind, live, &patch)?;
                call.report(kind, &written, "edited")?;
            }
        }
        Ok(())
    }
}
