//! A shell is a small table of processes and pipes, which take turns until all of them wait.

mod builtins;
mod control;
mod environment;
mod jobs;
mod process;
mod signals;
mod streams;
mod tasks;
mod weight;

use std::mem::{replace, swap, take};

pub use builtins::{BUILTINS, shell_script};
use process::{Frame, Id, Pipe, Process, ROOT, Task};

use super::limits::{BYTES_PER_STEP, CONTAINER_FUEL, MAX_BYTES, TERMINAL_FUEL, THROTTLED_FUEL, TOO_LARGE};
use super::syntax::clean;
use super::{Host, Io, Poll, ProgramId, utilities};
use crate::manifest::time::{SECOND, Time};

/// Steps that a process takes before the next has its turn.
const TURN: usize = 200;

#[derive(Clone)]
pub struct Shell {
    /// In the order they began. The first is the shell's own, which outlives its scripts.
    processes: Vec<Process>,
    pipes: Vec<Pipe>,
    last_id: Id,
    random: u32,
    fuel: usize,
    /// When the fuel was last filled, or will next be.
    fueled_at: Option<Time>,
    is_throttled: bool,
    /// How long a wait with no end in sight may last, where nobody can press Ctrl+C.
    pub patience: Option<Time>,
    /// What the background jobs wait for, once the script is done.
    wake: Wake,
    weighing: weight::Weighing,
}

#[derive(Clone, Copy, Default)]
struct Wake {
    until: Option<Time>,
    watching: bool,
}

/// One process at work. It is out of the table meanwhile.
struct Runner<'a> {
    shell: &'a mut Shell,
    process: Process,
    host: &'a mut dyn Host,
    io: &'a mut Io,
}

/// Why a process cannot take its next step.
enum Halt {
    Blocked,
    /// It ends, with this status.
    Exit(i32),
    /// It ends with a message. At a prompt, only the command does.
    Fatal(String),
    /// It and all that were started with it end, with a message.
    Abandon(String),
}

type Step = Result<(), Halt>;

impl From<String> for Halt {
    fn from(message: String) -> Self {
        Halt::Fatal(message)
    }
}

impl Shell {
    /// The variables are exported.
    pub fn new(variables: Vec<(String, String)>) -> Shell {
        let mut root = Process { id: ROOT, job: ROOT, ..Process::default() };
        let mut random = 0x9e37_79b9_u32;
        for (name, value) in variables {
            random = value.bytes().fold(random, |random, byte| random.wrapping_mul(31) ^ u32::from(byte));
            let variable = root.scope.entry(&name);
            (variable.value, variable.is_exported) = (Some(value.as_str().into()), true);
        }
        Shell {
            processes: vec![root],
            pipes: vec![Pipe { id: ROOT, ..Pipe::default() }],
            last_id: ROOT,
            random,
            fuel: 0,
            fueled_at: None,
            is_throttled: false,
            patience: None,
            wake: Wake::default(),
            weighing: Default::default(),
        }
    }

    /// An idle shell with the same variables and functions.
    pub fn fork(&self) -> Shell {
        let mut fork = Shell::new(Vec::new());
        fork.processes[0].scope = self.processes[0].scope.clone();
        fork
    }

    /// A script that gives another shell the variables of this one.
    pub fn assignments_for(&self, other: &Shell) -> String {
        let mut script = String::new();
        for variable in &self.processes[0].scope.variables {
            if let Some(value) = variable.value.as_deref()
                && other.processes[0].scope.get(&variable.name) != Some(value)
            {
                let export = if variable.is_exported { "export " } else { "" };
                script += &[export, &variable.name, "=", &super::quote(value), "\n"].concat();
            }
        }
        script
    }

    /// Queues a script. Variables and functions last from one to the next.
    pub fn run(&mut self, script: &str) {
        let refusal = || format!("echo 'error: the script is {TOO_LARGE}' >&2; exit 2");
        let text = if script.len() > MAX_BYTES { refusal() } else { clean(script) };
        self.processes[0]
            .frames
            .insert(0, Frame::Script { text: text.as_str().into(), position: 0, is_queued: true, code_weight: 0 });
    }

    /// Queues one command, with no parsing.
    pub fn exec(&mut self, argv: &[String]) {
        self.processes[0].frames.insert(0, Frame::Invoke(argv.to_vec()));
    }

    pub fn start_in(&mut self, folder: &str) {
        self.processes[0].scope.folder = crate::shell::normal_path(folder);
    }

    /// The names of the commands that the shell has itself.
    pub fn commands() -> impl Iterator<Item = &'static str> {
        BUILTINS.split(' ').chain(utilities::names())
    }

    /// Runs until the script is done or everything waits. In a container, background jobs end with the script.
    pub fn poll(&mut self, host: &mut dyn Host, io: &mut Io) -> Poll {
        self.refuel(host);
        self.pipes[0].writer = io.is_input_open.then_some(0);
        swap(&mut self.pipes[0].bytes, &mut io.input);
        self.wake = Wake::default();
        while self.fuel > 0 && self.take_turns(host, io) && !(host.is_container() && self.is_done()) {}
        io.input = self.pipes[0].take_all();
        if self.fuel == 0 && !replace(&mut self.is_throttled, true) {
            self.fueled_at = Some(host.now() + SECOND);
        }
        if self.is_throttled {
            self.wake = Wake { until: self.fueled_at, watching: false };
        }
        if !self.is_done() {
            return Poll::Waiting { until: self.wake.until, watching: self.wake.watching };
        }
        if host.is_container() {
            self.kill_all(host);
        }
        Poll::Done(self.processes[0].scope.status)
    }

    fn is_done(&self) -> bool {
        self.processes[0].frames.is_empty()
    }

    /// What to wait for before the next poll, if jobs are still running in the background.
    pub fn background(&self) -> Option<Poll> {
        (self.processes.len() > 1).then_some(Poll::Waiting { until: self.wake.until, watching: self.wake.watching })
    }

    fn refuel(&mut self, host: &dyn Host) {
        let now = host.now();
        if self.fueled_at.is_none_or(|time| if self.is_throttled { time <= now } else { time < now }) {
            self.fuel = match host.is_container() {
                true if self.is_throttled => THROTTLED_FUEL,
                true => CONTAINER_FUEL,
                false => TERMINAL_FUEL,
            };
            (self.fueled_at, self.is_throttled) = (Some(now), false);
        }
    }

    /// Gives each process a turn. True if any of them moved.
    fn take_turns(&mut self, host: &mut dyn Host, io: &mut Io) -> bool {
        self.wake = Wake::default();
        let (mut has_moved, mut last) = (false, 0);
        while let Some(process) = self.processes.iter_mut().find(|process| process.id > last) {
            last = process.id;
            let process = replace(process, Process { id: last, parent: process.parent, ..Process::default() });
            has_moved |= Runner { shell: self, process, host, io }.take_turn();
        }
        has_moved
    }

    /// Ctrl+C or SIGKILL: drops the script. A terminal's background jobs go on.
    pub fn interrupt(&mut self, host: &mut dyn Host) {
        self.kill(host, &|process| process.job == ROOT, 130);
        if host.is_container() {
            self.kill_all(host);
        }
    }

    /// Drops the script and every background job.
    pub fn kill_all(&mut self, host: &mut dyn Host) {
        let status = self.processes[0].scope.status;
        self.kill(host, &|_| true, status);
    }

    /// SIGTERM to process 1, which ignores it unless a trap takes it. The handler runs in a later poll.
    pub fn terminate(&mut self) -> bool {
        let root = &mut self.processes[0];
        root.due_trap = root.trap("TERM").filter(|handler| !handler.is_empty());
        root.due_trap.is_some()
    }

    /// Whether it is reading commands from its input, and has run all that it has read.
    pub fn is_at_prompt(&self) -> bool {
        self.processes
            .iter()
            .any(|process| process.task().is_none() && matches!(process.frames.last(), Some(Frame::Prompt(_))))
    }

    /// Whether a command is waiting for the shell's own input. `reads` tells that of the host's programs.
    pub fn wants_input(&self, reads: &dyn Fn(ProgramId) -> bool) -> bool {
        self.processes.iter().filter(|process| process.streams.input == ROOT).any(|process| match process.task() {
            Some(Task::Program(program)) => reads(program.id),
            Some(task) => matches!(task, Task::Filter(_) | Task::Read { .. }),
            None => matches!(process.frames.last(), Some(Frame::Prompt(_))),
        })
    }
}

impl Runner<'_> {
    /// Runs the process for a while and puts it back. True if it moved.
    fn take_turn(mut self) -> bool {
        let fuel = self.shell.fuel;
        let mut has_moved = false;
        let mut abandoned = None;
        for _ in 0..TURN {
            if self.process.frames.is_empty() || self.shell.fuel == 0 {
                break;
            }
            match self.step() {
                Ok(()) => {}
                Err(Halt::Blocked) => break,
                Err(Halt::Exit(status)) => self.exit(status),
                Err(Halt::Fatal(message)) => self.fail(&message),
                Err(Halt::Abandon(message)) => abandoned = Some(message),
            }
            has_moved = true;
            self.spend(1);
            if abandoned.is_some() {
                break;
            }
            if self.process.frames.is_empty() {
                self.run_exit_trap();
            }
        }
        // Passing text along costs fuel, and may let another process go on.
        has_moved |= self.shell.fuel != fuel;
        if self.shell.fuel == 0 && !self.host.is_container() {
            self.shell.fuel = TERMINAL_FUEL;
            abandoned =
                Some("stopped a command that ran on and on while the clock stood still; a loop needs a sleep".into());
        }
        let Runner { shell, mut process, host, io } = self;
        let (id, job, status, has_ended) = (process.id, process.job, process.scope.status, process.frames.is_empty());
        if let Some(slot) = shell.process(id) {
            *slot = take(&mut process);
        }
        if let Some(message) = abandoned.or_else(|| shell.check_growth().err()) {
            io.eprintln(&format!("error: {message}"));
            shell.abandon(host, job);
            shell.weighing = Default::default();
        } else if has_ended && id != ROOT {
            shell.kill(host, &|process| process.id == id, status);
            has_moved = true;
        }
        has_moved
    }

    fn spend(&mut self, steps: usize) {
        self.shell.fuel = self.shell.fuel.saturating_sub(steps);
        self.shell.weighing.handled += steps as u64 * BYTES_PER_STEP as u64;
    }

    /// Waits, at most until the given time.
    fn wait(&mut self, until: Option<Time>) -> Step {
        self.shell.wake.until = until.into_iter().chain(self.shell.wake.until).min();
        Err(Halt::Blocked)
    }
}
