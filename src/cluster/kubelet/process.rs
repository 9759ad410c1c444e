//! Commands running in containers: the main one, probes, hooks and `kubectl exec`.

use std::rc::Rc;

use super::container::{ContainerId, Hook};
use super::probes::{Outcome, Trouble};
use super::runtime::{KILLED, RunTimer};
use crate::api::model::ProbeKind;
use crate::cluster::clock::Timer;
use crate::cluster::images::MysqlClient;
use crate::cluster::network::{CLIENTS, Reply};
use crate::cluster::store::Id;
use crate::cluster::{Cluster, delays};
use crate::manifest::json::Json;
use crate::manifest::time::Time;
use crate::shell::{Files, Host, Io, Poll, ProgramId, Shell};

/// The kubelet keeps this much of what a probe or a hook prints.
const OUTPUT_KEPT: usize = 10 * 1024;
/// An ordinary shell needs no more, and is let run even when the room is used up.
const FREE_SHELL_BYTES: u64 = 8 * 1024;

#[derive(Clone)]
pub struct Process {
    /// `None` on the user's own machine.
    pub place: Option<ContainerId>,
    pub run: u32,
    pub errand: Errand,
    pub shell: Shell,
    /// Input to come and output so far, for a process that the cluster drives.
    pub io: Io,
    clients: Clients,
    due: Option<Time>,
    /// A probe that has never waited, and has no way to tell the time or throw dice.
    is_steady: bool,
    /// The `Errand::Attached` that gets a copy of its output.
    pub attached: Option<Id>,
    /// The room that its shell has been given.
    pub room: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Errand {
    Main,
    Probe(ProbeKind),
    Hook(Hook),
    /// The user's command drives it, and it outlives its container long enough to say so.
    Exec,
    /// Runs nothing, but stands for a user's attachment to this main process.
    Attached(Id),
}

/// The network programs that a process has started.
#[derive(Clone, Default)]
struct Clients {
    running: Vec<(ProgramId, Vec<String>, Option<Reply>)>,
    mysql: Vec<(ProgramId, MysqlClient)>,
    started: ProgramId,
    /// Requests are answered at once, so that a typed one needs no clock; the next one pays for the time.
    free_at: Time,
}

pub struct ContainerHost<'a> {
    pub cluster: &'a mut Cluster,
    pub place: Option<ContainerId>,
    clients: &'a mut Clients,
    pub has_written: bool,
}

impl Cluster {
    pub(super) fn add_process(&mut self, place: Option<ContainerId>, errand: Errand, argv: &[String]) -> Id {
        let mut shell = Shell::new(place.map_or(Vec::new(), |place| self.environment(place)));
        if !argv.is_empty() {
            shell.exec(argv);
        }
        self.kubelets.last_process += 1;
        let (id, mut io, mut run) = (self.kubelets.last_process, Io::default(), 0);
        if let Some(container) = place.map(|place| self.run_mut(place)) {
            run = container.number;
            shell.start_in(container.spec.written["workingDir"].text());
            io.is_input_open = errand == Errand::Main && container.spec.written["stdin"].is_true();
            if !matches!(errand, Errand::Exec | Errand::Attached(_)) {
                container.processes.push(id);
            }
        }
        let is_steady = !argv.iter().any(|word| word.contains("date") || word.contains("RANDOM"));
        let process = Process {
            place,
            run,
            errand,
            shell,
            io,
            clients: Clients::default(),
            due: None,
            is_steady,
            attached: None,
            room: 0,
        };
        self.kubelets.processes.insert(id, process);
        id
    }

    pub(super) fn has_program(&self, place: Option<ContainerId>, name: &str) -> bool {
        let profile = place.and_then(|place| self.profile_of(&self.container_spec(place).image).ok());
        profile.map_or(CLIENTS.contains(&name), |profile| profile.has_program(name))
    }

    pub(super) fn spawn(&mut self, place: ContainerId, errand: Errand, argv: &[String]) -> Id {
        let id = self.add_process(Some(place), errand, argv);
        self.run_process_at(id, self.now());
        id
    }

    pub(super) fn end_process(&mut self, place: ContainerId, id: Id) {
        self.kubelets.processes.remove(id);
        self.run_mut(place).processes.retain(|&other| other != id);
    }

    fn run_process_at(&mut self, id: Id, time: Time) {
        if self.kubelets.processes[id].due.replace(time) != Some(time) {
            self.clock.at(time, Timer::Process(id));
        }
    }

    pub(in crate::cluster) fn run_process_if_due(&mut self, id: Id) {
        let now = self.now();
        if self.kubelets.processes.get_mut(id).is_some_and(|process| process.due.take_if(|due| *due == now).is_some()) {
            self.run_process(id);
        }
    }

    /// Lends a process's shell the container that it runs in.
    pub(super) fn poll_process(&mut self, id: Id, io: &mut Io) -> Poll {
        let Some(mut shared) = self.kubelets.processes.remove(id) else { return Poll::Done(0) };
        let process = Rc::make_mut(&mut shared);
        let mut host =
            ContainerHost { cluster: self, place: process.place, clients: &mut process.clients, has_written: false };
        let mut poll = process.shell.poll(&mut host, io);
        let has_written = host.has_written;
        if matches!(poll, Poll::Waiting { .. })
            && let Err(cause) = self.claim_room_for(process)
        {
            io.eprintln(&format!("Killed: {cause}"));
            poll = Poll::Done(KILLED);
        }
        process.is_steady &= !has_written && process.clients.started == 0;
        if let Some(place) = process.place.filter(|_| has_written) {
            self.wake_probes(place.pod);
            self.volume_sharers(place.pod).into_iter().for_each(|pod| self.wake_probes(pod));
        }
        self.kubelets.processes.insert(id, Rc::unwrap_or_clone(shared));
        poll
    }

    fn claim_room_for(&mut self, process: &mut Process) -> Result<(), &'static str> {
        let needed = process.shell.weigh().saturating_sub(FREE_SHELL_BYTES);
        self.claim_room(needed.saturating_sub(process.room))?;
        process.room = needed;
        Ok(())
    }

    /// Process 1 ignores SIGTERM unless it has asked for it.
    pub(super) fn terminate_process(&mut self, id: Id) {
        if let Some(process) = self.kubelets.processes.get_mut(id) {
            process.shell.terminate();
        }
        self.run_process_at(id, self.now() + delays::EXIT_ON_SIGTERM);
    }

    pub(super) fn run_process(&mut self, id: Id) {
        let mut io = std::mem::take(&mut self.kubelets.processes[id].io);
        let poll = self.poll_process(id, &mut io);
        let Process { place: Some(place), errand, attached, is_steady, .. } = self.kubelets.processes[id] else {
            return;
        };
        if errand == Errand::Main {
            for (stream, bytes) in io.output.drain(..) {
                self.write_log(place, &bytes);
                if let Some(attachment) = attached.and_then(|attachment| self.kubelets.processes.get_mut(attachment)) {
                    attachment.io.write(stream, &bytes);
                }
            }
        }
        let code = match poll {
            Poll::Done(code) => code,
            Poll::Waiting { until, .. } => {
                let process = &mut self.kubelets.processes[id];
                if io.output.iter().map(|written| written.1.len()).sum::<usize>() > OUTPUT_KEPT {
                    io.output.pop();
                }
                (process.io, process.is_steady) = (io, false);
                return until.into_iter().for_each(|time| self.run_process_at(id, time));
            }
        };
        self.end_process(place, id);
        let printed: Vec<u8> = io.output.into_iter().flat_map(|written| written.1).take(OUTPUT_KEPT).collect();
        let printed = String::from_utf8_lossy(&printed);
        match errand {
            Errand::Probe(kind) => {
                let outcome = if code == 0 { Outcome::Passed } else { Outcome::Failed(Trouble::Other, printed.into()) };
                self.conclude_probe(place, kind, outcome, is_steady);
            }
            Errand::Hook(hook) => self.end_hook_command(place, hook, code, &printed),
            _ => self.end_run(place, code, None),
        }
    }
}

impl Host for ContainerHost<'_> {
    fn now(&self) -> Time {
        self.cluster.now()
    }

    fn files(&mut self) -> &mut dyn Files {
        self
    }

    fn is_container(&self) -> bool {
        true
    }

    fn terminate_first_process(&mut self) {
        self.place.into_iter().for_each(|place| self.cluster.set_run_timer(place, 0, RunTimer::Sigterm));
    }

    fn start(&mut self, argv: &[String]) -> Option<ProgramId> {
        self.cluster.has_program(self.place, &argv[0]).then(|| {
            self.clients.started += 1;
            match argv[0] == "mysql" {
                true => self.clients.mysql.push((self.clients.started, MysqlClient::new(&argv[1..]))),
                false => self.clients.running.push((self.clients.started, argv.to_vec(), None)),
            }
            self.clients.started
        })
    }

    fn poll(&mut self, program: ProgramId, io: &mut Io) -> Poll {
        let now = self.now();
        if let Some(((_, client), place)) =
            self.clients.mysql.iter_mut().find(|client| client.0 == program).zip(self.place)
        {
            let poll = client.poll(self.cluster, place, io);
            if let Poll::Done(_) = poll {
                self.cancel(program);
            }
            return poll;
        }
        let Some(place) = self.clients.running.iter().position(|client| client.0 == program) else {
            return Poll::Done(1);
        };
        if self.clients.running[place].2.is_none() {
            if now < self.clients.free_at {
                return Poll::Waiting { until: Some(self.clients.free_at), watching: false };
            }
            self.clients.free_at = now + delays::REQUEST;
            let client = &mut self.clients.running[place];
            client.2 = Some(self.cluster.run_client(self.place.map(|place| place.pod), &client.1));
        }
        let Some(reply) = self.clients.running[place].2.take_if(|reply| reply.at <= now) else {
            return Poll::Waiting {
                until: self.clients.running[place].2.as_ref().map(|reply| reply.at),
                watching: false,
            };
        };
        self.cancel(program);
        Poll::Done(reply.deliver(self, io))
    }

    fn cancel(&mut self, program: ProgramId) {
        self.clients.running.retain(|client| client.0 != program);
        self.clients.mysql.retain(|client| client.0 != program);
    }
}
