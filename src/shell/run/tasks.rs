//! Commands that may have to wait: for the clock, for input, or for the host.

use super::process::{Frame, Program, Sink, Task};
use super::streams::{BROKEN_PIPE, whole_lines};
use super::{Halt, Runner, Step};
use crate::manifest::time::{SECOND, Time};
use crate::shell::limits::{BYTES_PER_STEP, PATIENT_ROUNDS};
use crate::shell::pattern::plain;
use crate::shell::utilities::{Call, Reads, read_file};
use crate::shell::{Io, Poll, Stream};

/// A task's status once it is done; until then, the time it waits for.
enum Progress {
    Done(i32),
    Until(Time),
    /// Waits for another process or for input.
    Idle,
    /// Shows no sign of ending. It may want another look at some time.
    Endless(Option<Time>),
}

impl Runner<'_> {
    pub(super) fn start_task(&mut self, task: Task) -> Step {
        self.process.frames.push(Frame::Task { task, started: self.host.now() });
        Ok(())
    }

    pub(super) fn poll_task(&mut self) -> Step {
        let Some(Frame::Task { mut task, started }) = self.process.frames.pop() else { return Ok(()) };
        let mut printed = Io::default();
        let progress = match &mut task {
            Task::Sleep(Some(until)) if *until <= self.host.now() => Progress::Done(0),
            Task::Sleep(until) => until.map_or(Progress::Endless(None), Progress::Until),
            Task::Program(program) => self.poll_program(program, &mut printed),
            Task::Filter(call) => self.poll_filter(call, &mut printed)?,
            Task::Follow { path, offset } => self.follow(path, offset, started, &mut printed),
            Task::Read { names, is_raw } => self.read_line(names, *is_raw)?,
            Task::Wait(id) => {
                let mut children = self.process.children.iter().filter(|child| id.is_none_or(|id| id == child.id));
                match children.try_fold(127, |_, child| child.status) {
                    Some(status) => Progress::Done(if id.is_some() { status } else { 0 }),
                    None => Progress::Idle,
                }
            }
        };
        if !matches!(progress, Progress::Done(_)) {
            self.process.frames.push(Frame::Task { task, started });
        }
        self.forward(printed)?;
        match progress {
            Progress::Done(status) => self.finish(status),
            Progress::Until(time) => self.wait(Some(time)),
            Progress::Idle => self.wait(None),
            Progress::Endless(until) => {
                self.check_reader()?;
                let limit = self.check_patience(started)?;
                self.wait(until.into_iter().chain(limit).min())
            }
        }
    }

    /// Ends a watch that nobody reads any more. A real one would hang on until its next line found the pipe closed.
    fn check_reader(&mut self) -> Step {
        let Sink::Pipe(pipe) = self.process.streams.out else { return Ok(()) };
        self.pipe(pipe).map(drop).ok_or(Halt::Exit(BROKEN_PIPE))
    }

    fn poll_program(&mut self, program: &mut Program, io: &mut Io) -> Progress {
        let input = self.process.streams.input;
        if let Some(pipe) = self.pipe(input) {
            (io.input, io.is_input_open) = (pipe.take_all(), pipe.writer.is_some());
        }
        let poll = self.host.poll(program.id, io);
        if let Some(pipe) = self.pipe(input) {
            pipe.bytes = std::mem::take(&mut io.input);
        }
        let (until, watching) = match poll {
            Poll::Done(status) => return Progress::Done(status),
            Poll::Waiting { until, watching } => (until, watching),
        };
        self.shell.wake.watching |= watching;
        // A time-out stays where it is. A program that keeps naming a later time may go on for ever.
        program.postponements += usize::from(std::mem::replace(&mut program.until, until) != until);
        match until {
            Some(until) if program.postponements <= PATIENT_ROUNDS => Progress::Until(until),
            None if !watching && io.is_input_open => Progress::Idle,
            _ => Progress::Endless(until),
        }
    }

    fn poll_filter(&mut self, call: &mut Call, printed: &mut Io) -> Result<Progress, Halt> {
        if call.reads == Reads::Lines {
            self.check_reader()?;
        }
        let (chunk, is_last) = self.read(&|bytes, is_closed| match call.reads {
            Reads::Bytes => bytes.len(),
            Reads::Lines => whole_lines(bytes, is_closed),
            _ if is_closed => bytes.len(),
            _ => 0,
        });
        if chunk.is_empty() && !is_last {
            return Ok(Progress::Idle);
        }
        let status = call.feed(&chunk, is_last, self.host, &self.process.scope, printed);
        self.spend(call.effort.steps());
        if !call.script.is_empty() {
            self.spawn_joined(None)?.push_script(&call.script);
        }
        Ok(status.map_or(Progress::Idle, Progress::Done))
    }

    /// `tail -f` looks once a second.
    fn follow(&mut self, path: &str, offset: &mut usize, started: Time, printed: &mut Io) -> Progress {
        if path == "/dev/null" {
            return Progress::Endless(None);
        }
        let late = (self.host.now() - started) % SECOND;
        if late == 0 {
            let bytes = read_file(self.host.files(), path).unwrap_or_default();
            printed.write(Stream::Out, bytes.get(*offset..).unwrap_or(&bytes));
            // Reading costs fuel, or a `tail -f` that writes to its own file would never stop.
            if std::mem::replace(offset, bytes.len()) != bytes.len() {
                self.spend(bytes.len() / BYTES_PER_STEP);
            }
        }
        Progress::Endless(Some(self.host.now() + SECOND - late))
    }

    fn read_line(&mut self, names: &[String], is_raw: bool) -> Result<Progress, Halt> {
        let (line, has_ended) = self.read(&|bytes, is_closed| {
            let mut is_active = unescaped(is_raw);
            let end = bytes.iter().position(|byte| is_active(char::from(*byte)) && *byte == b'\n');
            end.map_or(if is_closed { bytes.len() } else { 0 }, |end| end + 1)
        });
        if line.is_empty() && !has_ended {
            return Ok(Progress::Idle);
        }
        let text = String::from_utf8_lossy(&line);
        let is_whole = text.ends_with('\n');
        let text = text.strip_suffix('\n').unwrap_or(&text).replace("\\\n", "");
        let separators = self.process.scope.get("IFS").unwrap_or(" \t").to_owned();
        let is_blank = |character| matches!(character, ' ' | '\t') && separators.contains(character);
        let mut rest = text.trim_matches(is_blank);
        for (index, name) in names.iter().enumerate() {
            let mut is_active = unescaped(is_raw);
            let split = rest.split_once(|character| is_active(character) && separators.contains(character));
            let (value, after) = split.filter(|_| index + 1 < names.len()).unwrap_or((rest, ""));
            self.process.scope.set(name, &if is_raw { value.to_owned() } else { plain(value) })?;
            rest = after.trim_matches(is_blank);
        }
        Ok(Progress::Done(i32::from(!is_whole)))
    }
}

/// Tells of each character in turn whether no backslash guards it.
fn unescaped(is_raw: bool) -> impl FnMut(char) -> bool {
    let mut is_guarded = false;
    move |character| {
        let was_guarded = is_guarded;
        is_guarded = !is_raw && !was_guarded && character == '\\';
        !was_guarded
    }
}
