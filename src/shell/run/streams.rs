//! Reading, writing and redirecting.

use super::process::{Frame, Id, NO_PIPE, Pipe, ROOT, Sink};
use super::{Halt, Runner, Step};
use crate::shell::limits::{BYTES_PER_STEP, MAX_BYTES, TOO_LARGE, not_simulated};
use crate::shell::syntax::Redirection;
use crate::shell::utilities::read_file;
use crate::shell::{Io, Stream};

/// The status of a process that SIGPIPE ended.
pub const BROKEN_PIPE: i32 = 141;

impl Runner<'_> {
    pub(super) fn pipe(&mut self, id: Id) -> Option<&mut Pipe> {
        self.shell.pipes.iter_mut().find(|pipe| pipe.id == id)
    }

    pub(super) fn open_pipe(&mut self, reader: Id, writer: Option<Id>, bytes: Vec<u8>) -> Id {
        let id = self.next_id();
        self.shell.pipes.push(Pipe { id, bytes, consumed: 0, reader, writer });
        id
    }

    /// Leaves frames until `depth` remain, and frees the input that they had redirected.
    pub(super) fn unwind(&mut self, depth: usize) {
        let input = self.process.streams.input;
        self.process.unwind(depth, self.host);
        if input != self.process.streams.input {
            let (id, kept) = (self.process.id, self.process.streams.input);
            let is_held = |pipe: &Pipe| {
                self.shell
                    .processes
                    .iter()
                    .any(|other| other.streams.input == pipe.id && other.id != id && pipe.id != ROOT)
            };
            let is_saved = |pipe: &Pipe| {
                self.process
                    .frames
                    .iter()
                    .any(|frame| matches!(frame, Frame::Restore { streams, .. } if streams.input == pipe.id))
            };
            self.shell.pipes.retain(|pipe| pipe.reader != id || pipe.id == kept || is_saved(pipe) || is_held(pipe));
        }
    }

    /// Takes as much input as `length` asks for, or all of it once it has ended, and tells whether it has.
    pub(super) fn read(&mut self, length: &dyn Fn(&[u8], bool) -> usize) -> (Vec<u8>, bool) {
        let Some(pipe) = self.pipe(self.process.streams.input) else { return (Vec::new(), true) };
        let is_closed = pipe.writer.is_none();
        let bytes = pipe.take(length(pipe.unread(), is_closed));
        let has_ended = is_closed && pipe.unread().is_empty();
        self.spend(bytes.len().div_ceil(BYTES_PER_STEP));
        (bytes, has_ended)
    }

    pub(super) fn write(&mut self, stream: Stream, bytes: &[u8]) -> Step {
        self.spend(bytes.len().div_ceil(BYTES_PER_STEP));
        let streams = &self.process.streams;
        match if stream == Stream::Out { &streams.out } else { &streams.err }.clone() {
            Sink::Shell(stream) => self.io.write(stream, bytes),
            Sink::Pipe(id) => {
                let pipe = self.pipe(id).ok_or(Halt::Exit(BROKEN_PIPE))?;
                if pipe.unread().len() + bytes.len() > MAX_BYTES {
                    return Err(Halt::Abandon(format!("a pipe holds {TOO_LARGE}")));
                }
                pipe.bytes.extend_from_slice(bytes);
            }
            Sink::File(path) => {
                self.host.files().write(&path, bytes, true).map_err(|cause| format!("{path}: write error: {cause}"))?;
            }
            Sink::Null => {}
        }
        Ok(())
    }

    pub(super) fn forward(&mut self, printed: Io) -> Step {
        printed.output.iter().try_for_each(|(stream, bytes)| self.write(*stream, bytes))
    }

    pub(super) fn warn(&mut self, line: &str) {
        // A message that cannot be written has nowhere else to go.
        let _ = self.write(Stream::Err, format!("{line}\n").as_bytes());
    }

    /// Prints a message in the shell's own name.
    pub(super) fn complain(&mut self, message: &str) {
        self.warn(&format!("{}: {message}", crate::shell::name(self.host)));
    }

    pub(super) fn redirect(&mut self, descriptor: u8, kind: Redirection, target: String) -> Result<(), String> {
        let path = self.process.scope.path(&target);
        let is_container = self.host.is_container();
        let failure = |verb, cause| {
            if is_container { format!("can't {verb} {target}: {cause}") } else { format!("{target}: {cause}") }
        };
        let sink = match (kind, target.as_str()) {
            (Redirection::Read, "/dev/null") => {
                self.process.streams.input = NO_PIPE;
                return Ok(());
            }
            (Redirection::Read | Redirection::Document, _) => {
                let bytes = match kind {
                    Redirection::Read => read_file(self.host.files(), &path)
                        .map_err(|cause| failure("open", if is_container { "no such file" } else { cause }))?,
                    _ => target.into_bytes(),
                };
                self.spend(bytes.len() / BYTES_PER_STEP);
                self.process.streams.input = self.open_pipe(self.process.id, None, bytes);
                return Ok(());
            }
            (Redirection::Duplicate, "1") | (_, "/dev/stdout") => self.process.streams.out.clone(),
            (Redirection::Duplicate, "2") | (_, "/dev/stderr") => self.process.streams.err.clone(),
            (Redirection::Duplicate, "-") | (_, "/dev/null") => Sink::Null,
            (Redirection::Duplicate, _) => return Err(not_simulated(&format!(">&{target}"))),
            _ => {
                let written = match self.host.files().list(&path) {
                    _ if target.is_empty() => Err("No such file or directory"),
                    Some(_) => Err("Is a directory"),
                    None => self.host.files().write(&path, b"", kind == Redirection::Append),
                };
                written.map_err(|cause| failure("create", cause))?;
                Sink::File(path.as_str().into())
            }
        };
        *if descriptor == 1 { &mut self.process.streams.out } else { &mut self.process.streams.err } = sink;
        Ok(())
    }
}

/// How many bytes make up whole lines. Once input has ended, so has its last line.
pub fn whole_lines(bytes: &[u8], is_closed: bool) -> usize {
    if is_closed { bytes.len() } else { bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1) }
}
