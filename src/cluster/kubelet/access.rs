//! The user's ways into a container: logs, exec and attach.

use super::container::{ContainerId, Program, State};
use super::process::Errand;
use super::runtime::KILLED;
use crate::api::{ApiError, kinds};
use crate::cluster::Cluster;
use crate::cluster::pods::Phase;
use crate::cluster::store::Id;
use crate::manifest::text::quote;
use crate::manifest::time::Time;
use crate::shell::{Io, Poll, Shell};

pub type ExecId = Id;

#[derive(Default)]
pub struct Log {
    pub lines: Vec<(Time, String)>,
    /// What to pass as `after` to get only later lines.
    pub next: u64,
    /// The restart count of the run that wrote them.
    pub run: u32,
    pub is_running: bool,
}

impl Cluster {
    fn find_container(&self, namespace: &str, pod: &str, container: &str) -> Result<ContainerId, ApiError> {
        let id = self.require(kinds::POD, namespace, pod)?;
        let index = self.pods[id].spec.containers.iter().position(|spec| *spec.name == *container);
        let index =
            index.ok_or_else(|| ApiError::bad_request(format!("container {container} is not valid for pod {pod}")))?;
        Ok(ContainerId { pod: id, index: index as u32 })
    }

    /// The API server's request to the container's kubelet, which fails if the node is cut off.
    fn reach_kubelet(&self, id: ContainerId, method: &str, endpoint: &str, query: &str) -> Result<(), String> {
        let Some(node) = self.pods[id.pod].node.filter(|_| self.is_cut_off(id.pod)) else { return Ok(()) };
        let (ip, pod, container) =
            (self.nodes[node].ip(), self.store[id.pod].name.key(), &self.container_spec(id).name);
        let url = format!("https://{ip}:10250/{endpoint}/{pod}/{container}{query}");
        Err(format!("{method} \"{url}\": dial tcp {ip}:10250: connect: no route to host"))
    }

    fn open_stream(&self, id: ContainerId, endpoint: &str, argv: &[String]) -> Result<(), ApiError> {
        let command: String = argv.iter().map(|word| format!("command={word}&")).collect();
        let outcome = self.reach_kubelet(id, "Post", endpoint, &format!("?{command}error=1&output=1"));
        outcome.map_err(|why| ApiError::new("", format!("Internal error occurred: error sending request: {why}")))
    }

    pub fn logs(&self, namespace: &str, pod: &str, name: &str, previous: bool, after: u64) -> Result<Log, ApiError> {
        let id = self.find_container(namespace, pod, name)?;
        self.reach_kubelet(id, "Get", "containerLogs", "").map_err(|why| ApiError::new("", why))?;
        let Some(container) = self.pods[id.pod].containers.get(id.index as usize) else { return Ok(Log::default()) };
        let (reported, subject) = (&container.reported, format!("container \"{name}\" in pod \"{pod}\""));
        let number = match (&reported.state, reported.last) {
            (_, Some(last)) if previous => last.run,
            _ if previous => return Err(ApiError::bad_request(format!("previous terminated {subject} not found"))),
            (State::Waiting(blocked), None) => {
                let cause = match blocked.reason {
                    "ErrImagePull" => "image can't be pulled",
                    "ImagePullBackOff" => "trying and failing to pull image",
                    reason => reason,
                };
                return Err(ApiError::bad_request(format!("{subject} is waiting to start: {cause}")));
            }
            _ => reported.restarts,
        };
        Ok(container.run_numbered(number).map_or(Log::default(), |run| Log {
            lines: run.log.after(after),
            next: run.log.count(),
            run: run.number,
            is_running: run.exit.is_none(),
        }))
    }

    /// An error with no reason holds all that kubectl prints after `error: `.
    fn find_running(&self, namespace: &str, pod: &str, name: &str) -> Result<ContainerId, ApiError> {
        let id = self.find_container(namespace, pod, name)?;
        let state = &self.pods[id.pod];
        if state.node.is_none() {
            return Err(ApiError::bad_request(format!("pod {pod} does not have a host assigned")));
        }
        if state.phase.is_final() {
            let phase = if state.phase == Phase::Failed { "Failed" } else { "Succeeded" };
            return Err(ApiError::new(
                "",
                format!("cannot exec into a container in a completed pod; current phase is {phase}"),
            ));
        }
        let missing =
            || format!("Internal error occurred: unable to upgrade connection: container not found (\"{name}\")");
        let live = state.containers.get(id.index as usize).and_then(|container| container.live());
        live.map(|_| id).ok_or_else(|| ApiError::new("", missing()))
    }

    pub fn exec(&mut self, namespace: &str, pod: &str, container: &str, argv: &[String]) -> Result<ExecId, ApiError> {
        let id = self.find_running(namespace, pod, container)?;
        self.open_stream(id, "exec", argv)?;
        let program = argv.first().map_or("", String::as_str);
        let name = program.trim_start_matches("/usr").trim_start_matches("/bin/");
        if !self.has_program(Some(id), name) && !Shell::commands().any(|known| known == name) {
            let message =
                format!("{} is not simulated in Rollout Lab: containers have only a small shell", quote(program));
            return Err(ApiError::new("", message));
        }
        Ok(self.add_process(Some(id), Errand::Exec, argv))
    }

    /// Runs `curl` or `wget` on the user's own machine.
    pub fn start_client(&mut self, argv: &[String]) -> Option<ExecId> {
        matches!(argv.first()?.as_str(), "curl" | "wget").then(|| self.add_process(None, Errand::Exec, argv))
    }

    pub fn attach(&mut self, namespace: &str, pod: &str, container: &str) -> Result<ExecId, ApiError> {
        let id = self.find_running(namespace, pod, container)?;
        self.open_stream(id, "attach", &[])?;
        let main = if let Program::Shell(main) = self.run_mut(id).program { main } else { 0 };
        let attachment = self.add_process(Some(id), Errand::Attached(main), &[]);
        if let Some(main) = self.kubelets.processes.get_mut(main) {
            main.attached = Some(attachment);
        }
        Ok(attachment)
    }

    pub fn poll_exec(&mut self, id: ExecId, io: &mut Io) -> Poll {
        let Some(process) = self.kubelets.processes.get(id) else { return Poll::Done(KILLED) };
        let (place, run) = (process.place, process.run);
        let poll = match process.errand {
            Errand::Attached(main) => self.poll_attachment(id, main, io),
            _ if place.is_some_and(|place| self.live_run(place, run).is_none()) => Poll::Done(KILLED),
            _ => self.poll_process(id, io),
        };
        match poll {
            // It must hear of its container's end.
            Poll::Waiting { until, .. } => return Poll::Waiting { until, watching: place.is_some() },
            Poll::Done(_) => self.cancel_exec(id),
        }
        poll
    }

    fn poll_attachment(&mut self, id: ExecId, main: Id, io: &mut Io) -> Poll {
        let is_news = |input: &Io| input.is_input_open && (!io.input.is_empty() || !io.is_input_open);
        if self.kubelets.processes.get(main).is_some_and(|main| is_news(&main.io)) {
            let input = &mut self.kubelets.processes[main].io;
            input.input.append(&mut io.input);
            input.is_input_open = io.is_input_open;
            self.run_process(main);
        }
        let attachment = &mut self.kubelets.processes[id];
        attachment.io.output.drain(..).for_each(|(stream, bytes)| io.write(stream, &bytes));
        let (place, number) = (attachment.place, attachment.run);
        let run =
            place.and_then(|place| self.pods.get(place.pod)?.containers[place.index as usize].run_numbered(number));
        match run.map(|run| run.exit) {
            Some(None) => Poll::Waiting { until: None, watching: true },
            ended => Poll::Done(ended.flatten().map_or(KILLED, |exit| exit.code)),
        }
    }

    /// Whether the shell behind an exec or an attachment is waiting for its next command.
    pub fn is_at_prompt(&self, id: ExecId) -> bool {
        self.kubelets.processes.get(id).is_some_and(|process| match process.errand {
            Errand::Attached(main) => self.is_at_prompt(main),
            _ => process.shell.is_at_prompt(),
        })
    }

    pub fn cancel_exec(&mut self, id: ExecId) {
        self.kubelets.processes.remove(id);
    }
}
