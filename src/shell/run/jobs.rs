//! How processes begin and end.

use super::process::{Child, Frame, Id, NO_PIPE, Process, ROOT, Sink, Task};
use super::{Halt, Runner, Shell, Step};
use crate::manifest::time::Time;
use crate::shell::Host;
use crate::shell::limits::MAX_PROCESSES;
use crate::shell::syntax::Code;

impl Process {
    /// Leaves frames until `depth` remain, undoing what each had set up.
    pub(super) fn unwind(&mut self, depth: usize, host: &mut dyn Host) {
        while self.frames.len() > depth {
            match self.frames.pop() {
                Some(Frame::Restore { streams, variables, arguments }) => {
                    self.streams = streams;
                    for variable in variables.iter().rev() {
                        *self.scope.entry(&variable.name) = variable.clone();
                    }
                    if let Some(arguments) = arguments {
                        self.scope.arguments = arguments;
                    }
                }
                Some(Frame::Task { task: Task::Program(program), .. }) => host.cancel(program.id),
                _ => {}
            }
        }
        self.fields.clear();
        self.remembered.clear();
    }
}

impl Shell {
    pub(super) fn process(&mut self, id: Id) -> Option<&mut Process> {
        self.processes.iter_mut().find(|process| process.id == id)
    }

    /// Ends the chosen processes. The shell's own stays in the table, idle.
    pub(super) fn kill(&mut self, host: &mut dyn Host, is_chosen: &dyn Fn(&Process) -> bool, status: i32) {
        for index in (0..self.processes.len()).rev() {
            let process = &mut self.processes[index];
            if !is_chosen(process) {
                continue;
            }
            process.unwind(0, host);
            process.scope.status = status;
            let (id, parent) = (process.id, process.parent);
            self.pipes.retain(|pipe| pipe.reader != id);
            self.pipes.iter_mut().for_each(|pipe| pipe.writer = pipe.writer.filter(|writer| *writer != id));
            if id != ROOT {
                self.processes.remove(index);
            }
            let children = self.process(parent).map_or(&mut [][..], |parent| &mut parent.children);
            children.iter_mut().filter(|child| child.id == id).for_each(|child| child.status = Some(status));
        }
    }

    /// Ends a job. In the foreground, the script goes on with its next statement.
    pub(super) fn abandon(&mut self, host: &mut dyn Host, job: Id) {
        self.kill(host, &|process| process.job == job && process.id != ROOT, 1);
        if job == ROOT {
            self.processes[0].unwind(1, host);
            self.processes[0].scope.status = 1;
        }
    }
}

impl Runner<'_> {
    pub(super) fn next_id(&mut self) -> Id {
        self.shell.last_id += 1;
        self.shell.last_id
    }

    /// Starts a copy of this process that has nothing to do yet.
    pub(super) fn spawn(&mut self) -> Result<&mut Process, Halt> {
        if self.shell.processes.len() >= MAX_PROCESSES {
            return Err(Halt::Abandon(format!("more than {MAX_PROCESSES} processes at once")));
        }
        let id = self.next_id();
        self.spend(4 + self.process.scope.copying_steps());
        let parent = &mut self.process;
        if parent.children.len() > 2 * MAX_PROCESSES {
            parent.children.retain(|child| child.status.is_none());
        }
        parent.children.push(Child { id, status: None });
        let (scope, streams, is_tested) = (parent.scope.clone(), parent.streams.clone(), parent.is_in_test());
        let index = self.shell.processes.len();
        self.shell.processes.push(Process {
            id,
            parent: parent.id,
            job: parent.job,
            scope,
            streams,
            is_tested,
            ..Process::default()
        });
        Ok(&mut self.shell.processes[index])
    }

    /// Starts a child and waits for it.
    pub(super) fn spawn_joined(&mut self, deadline: Option<Time>) -> Result<&mut Process, Halt> {
        self.process.frames.push(Frame::Join { first: self.shell.last_id + 1, capture: NO_PIPE, deadline });
        self.spawn()
    }

    pub(super) fn start_pipeline(&mut self, stages: &[Code]) -> Step {
        self.process.frames.push(Frame::Join { first: self.shell.last_id + 1, capture: NO_PIPE, deadline: None });
        let mut input = self.process.streams.input;
        for (index, stage) in stages.iter().enumerate() {
            // The pipe's id falls between those of its writer and its reader.
            let (writer, pipe, is_last) = (self.shell.last_id + 1, self.shell.last_id + 2, index + 1 == stages.len());
            let child = self.spawn()?;
            child.push_code(stage);
            child.streams.input = input;
            if !is_last {
                child.streams.out = Sink::Pipe(pipe);
                input = self.open_pipe(pipe + 1, Some(writer), Vec::new());
            }
        }
        Ok(())
    }

    pub(super) fn start_substitution(&mut self, code: &Code) -> Step {
        let capture = self.open_pipe(self.process.id, None, Vec::new());
        self.process.frames.push(Frame::Join { first: capture, capture, deadline: None });
        let child = self.spawn()?;
        child.streams.out = Sink::Pipe(capture);
        child.scope.options.retain(|option| option != 'e');
        child.push_code(code);
        Ok(())
    }

    pub(super) fn start_background(&mut self, code: &Code) -> Step {
        let child = self.spawn()?;
        (child.job, child.streams.input) = (child.id, NO_PIPE);
        child.push_code(code);
        self.process.scope.last_background = child.id;
        self.process.scope.status = 0;
        Ok(())
    }

    pub(super) fn join(&mut self, first: Id, capture: Id, deadline: Option<Time>) -> Step {
        let start = self.process.children.iter().take_while(|child| child.id < first).count();
        let mut status = 0;
        if self.process.children[start..].iter().any(|child| child.status.is_none()) {
            if deadline.is_none_or(|deadline| self.host.now() < deadline) {
                return self.wait(deadline);
            }
            self.kill_tree(first);
            status = if self.host.is_container() { 143 } else { 124 };
        }
        let fails_with_any = self.process.scope.has_option('p');
        for ended in self.process.children.drain(start..).filter_map(|child| child.status) {
            status = if ended == 0 && fails_with_any { status } else { ended };
        }
        self.process.frames.pop();
        if capture == NO_PIPE {
            return self.finish(status);
        }
        let output = self.pipe(capture).map(|pipe| pipe.take_all()).unwrap_or_default();
        self.shell.pipes.retain(|pipe| pipe.id != capture);
        self.process.remembered.push(String::from_utf8_lossy(&output).trim_end_matches('\n').into());
        self.process.substitution_status = status;
        Ok(())
    }

    /// Ends a child and its descendants, which always come after it in the table.
    pub(super) fn kill_tree(&mut self, id: Id) {
        let mut doomed = vec![id];
        for process in &self.shell.processes {
            if doomed.contains(&process.parent) {
                doomed.push(process.id);
            }
        }
        self.shell.kill(self.host, &|process| doomed.contains(&process.id), 143);
    }

    pub(super) fn exit(&mut self, status: i32) {
        self.unwind(0);
        self.process.scope.status = status;
    }

    pub(super) fn run_exit_trap(&mut self) {
        if let Some(handler) = self.process.trap("EXIT") {
            self.process.traps.clear();
            self.run_trap(&handler);
        }
    }

    pub(super) fn run_trap(&mut self, handler: &str) {
        self.process.frames.push(Frame::Status(self.process.scope.status));
        self.process.push_script(handler);
    }

    /// Reports an error that ends a script. Where a person types the commands, it ends only one of them.
    pub(super) fn fail(&mut self, message: &str) {
        self.complain(message);
        let is_typed = self.process.id == ROOT && !self.host.is_container();
        let is_kept = is_typed || matches!(self.process.frames.first(), Some(Frame::Prompt(_)));
        self.unwind(usize::from(is_kept));
        self.process.scope.status = if self.host.is_container() { 2 } else { 1 };
    }

    /// Gives up on what began at `started`, if nobody is there to stop it. Otherwise, the time to look again.
    pub(super) fn check_patience(&mut self, started: Time) -> Result<Option<Time>, Halt> {
        let Some(patience) = self.shell.patience else { return Ok(None) };
        let mut foreground = self.shell.processes.iter().filter(|other| other.job == ROOT);
        let has_time_out =
            foreground.clone().any(|other| matches!(other.frames.last(), Some(Frame::Join { deadline: Some(_), .. })));
        let holds_up_script = !has_time_out
            && (self.process.job == ROOT || foreground.any(|other| matches!(other.task(), Some(Task::Wait(_)))));
        match holds_up_script.then_some(started + patience) {
            Some(limit) if limit <= self.host.now() => {
                Err(Halt::Abandon("gave up on a wait with no time-out after an hour of virtual time".into()))
            }
            limit => Ok(limit),
        }
    }
}
