//! `kubectl cp`, for one file.

use super::exec::unwrapped;
use super::pods;
use super::prelude::*;
use crate::cluster::ExecId;
use crate::shell::{Io, Stream};

pub const VERBS: &[Verb] = &[Verb {
    name: "cp",
    usage: "FILE POD:PATH | POD:PATH FILE",
    summary: "Copy a file to or from a container",
    flags: "container,c= no-preserve retries=#",
    run,
}];

/// Both take the path, and then the name of the file for when that is a folder.
const WRITE: &str = r#"if [ -d "$1" ]; then cat >"$1/$2"; else cat >"$1"; fi"#;
const READ: &str = r#"if [ -d "$1" ]; then exit 2; else cat "$1"; fi"#;
const IS_FOLDER: i32 = 2;

#[derive(Clone)]
struct Transfer {
    process: ExecId,
    io: Io,
    /// Where what the container prints is saved, if the file comes from there.
    destination: Option<String>,
}

fn run(call: &mut Call) -> Outcome {
    let [from, to] = call.args.words.as_slice() else { return Err("source and destination are required".into()) };
    let mut io = Io::default();
    let ((pod, path), script, destination) = match (from.split_once(':'), to.split_once(':')) {
        (None, None) => return Err("one of src or dest must be a remote file specification".into()),
        (Some(_), Some(_)) => return Err("one of src or dest must be a local file specification".into()),
        (Some(remote), None) => (remote, READ, Some(to.clone())),
        _ if call.files.list(from).is_some() => return Err(not_simulated("copying a folder")),
        (None, Some(remote)) => {
            io.input = call.files.read(from).ok_or_else(|| format!("{from} doesn't exist in local filesystem"))?;
            (remote, WRITE, None)
        }
    };
    let (namespace, pod) = pod.split_once('/').map_or((call.namespace(), pod), |(place, pod)| (place.to_owned(), pod));
    let container = pods::container(call, &call.cluster.get(kinds::POD, &namespace, pod)?);
    let argv = ["sh", "-c", script, "cp", path, from.rsplit('/').next().unwrap_or(from)].map(str::to_owned);
    let process = call.cluster.exec(&namespace, pod, &container, &argv).map_err(unwrapped)?;
    if destination.is_some() && path.starts_with('/') {
        call.io.println("tar: removing leading '/' from member names");
    }
    call.then(Box::new(Transfer { process, io, destination }));
    Ok(())
}

impl Wait for Transfer {
    fn poll(&mut self, call: &mut Call) -> Outcome<Poll> {
        let poll = call.cluster.poll_exec(self.process, &mut self.io);
        let Poll::Done(status) = poll else { return Ok(poll) };
        let mut content = Vec::new();
        for (stream, bytes) in self.io.output.drain(..) {
            if stream == Stream::Out { content.extend(bytes) } else { call.io.write(stream, &bytes) }
        }
        match (status, &self.destination) {
            (0, None) => {}
            (0, Some(path)) => call.files.write(path, &content, false).map_err(|why| format!("open {path}: {why}"))?,
            (IS_FOLDER, Some(_)) => return Err(not_simulated("copying a folder")),
            _ => return Err(Failure::Verbatim(format!("command terminated with exit code {status}"))),
        }
        Ok(poll)
    }

    fn cancel(&mut self, cluster: &mut Cluster) {
        cluster.cancel_exec(self.process);
    }
}
