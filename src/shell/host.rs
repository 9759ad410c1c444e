//! What the shell needs from the place where it runs: the user's terminal or a container.

use crate::manifest::time::Time;

/// Whether a program has finished. Waiting programs are polled again; they never block.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Poll {
    Done(i32),
    /// Poll again at `until`, when input arrives and, if `watching`, after each change in the cluster.
    Waiting {
        until: Option<Time>,
        watching: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Stream {
    Out,
    Err,
}

/// A program's standard streams. Output keeps its order across both, as a terminal shows it.
#[derive(Clone, Default)]
pub struct Io {
    /// Bytes not yet read. A program drains what it consumes.
    pub input: Vec<u8>,
    /// More input may still come. Once false, the end of `input` is the end of the file.
    pub is_input_open: bool,
    pub output: Vec<(Stream, Vec<u8>)>,
}

impl Io {
    pub fn write(&mut self, stream: Stream, bytes: &[u8]) {
        match self.output.last_mut() {
            Some((last, written)) if *last == stream => written.extend_from_slice(bytes),
            _ if bytes.is_empty() => {}
            _ => self.output.push((stream, bytes.to_vec())),
        }
    }

    pub fn print(&mut self, text: &str) {
        self.write(Stream::Out, text.as_bytes());
    }

    pub fn println(&mut self, line: &str) {
        self.print(line);
        self.print("\n");
    }

    pub fn eprintln(&mut self, line: &str) {
        self.write(Stream::Err, line.as_bytes());
        self.write(Stream::Err, b"\n");
    }
}

pub trait Files {
    fn read(&self, path: &str) -> Option<Vec<u8>>;
    /// The error is the cause as `strerror` words it, such as "Read-only file system".
    fn write(&mut self, path: &str, bytes: &[u8], append: bool) -> Result<(), &'static str>;
    fn remove(&mut self, path: &str) -> bool;
    /// The sorted names in a folder, or `None` if there is no such folder.
    fn list(&self, folder: &str) -> Option<Vec<String>>;
}

/// Names a running program that the host provides.
pub type ProgramId = u32;

pub trait Host {
    fn now(&self) -> Time;
    fn files(&mut self) -> &mut dyn Files;
    /// Containers word their errors as BusyBox does; the terminal as bash and coreutils do.
    fn is_container(&self) -> bool;
    /// `kill 1` in a container.
    fn terminate_first_process(&mut self) {}
    /// Starts a program that the shell does not have itself, or gives `None` if the host has none by that name.
    fn start(&mut self, argv: &[String]) -> Option<ProgramId>;
    /// After `Poll::Done` the program is forgotten.
    fn poll(&mut self, program: ProgramId, io: &mut Io) -> Poll;
    fn cancel(&mut self, program: ProgramId);
}
