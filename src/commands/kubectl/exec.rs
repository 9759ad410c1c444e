//! `kubectl exec` and `kubectl attach`.

use super::logs::Stream;
use super::pods;
use super::prelude::*;
use crate::cluster::ExecId;
use crate::shell::Io;

pub const VERBS: &[Verb] = &[
    Verb {
        name: "exec",
        usage: "POD | TYPE/NAME -- COMMAND [ARGUMENT...]",
        summary: "Run a command in a container",
        flags: "container,c= stdin,i tty,t quiet,q pod-running-timeout=~ !filename,f=",
        run: exec,
    },
    Verb {
        name: "attach",
        usage: "POD | TYPE/NAME",
        summary: "Join the main process of a container",
        flags: "container,c= stdin,i tty,t quiet,q pod-running-timeout=~",
        run: attach,
    },
];

fn exec(call: &mut Call) -> Outcome {
    if call.args.words.len() > 1 && call.args.after_dash().is_empty() {
        return Err(
            call.usage_error("exec [POD] [COMMAND] is not supported anymore. Use exec [POD] -- [COMMAND] instead")
        );
    }
    if !call.args.words.is_empty() && call.args.after_dash().is_empty() {
        return Err("you must specify at least one command for the container".into());
    }
    let Some((pod, container)) = choose(call, "exec into")? else { return Ok(()) };
    warn_without_terminal(call);
    let id = call.cluster.exec(pod.namespace(), pod.name(), &container, call.args.after_dash()).map_err(unwrapped)?;
    call.then(Box::new(Connection::Process { id, has_prompted: false }));
    Ok(())
}

fn attach(call: &mut Call) -> Outcome {
    if let Some((pod, container)) = choose(call, "attach")? {
        let connection = Connection::attach(call, &pod, container)?;
        call.then(Box::new(connection));
    }
    Ok(())
}

/// Gives `None` while there is no pod to choose.
fn choose(call: &mut Call, action: &str) -> Outcome<Option<(Object, String)>> {
    let object = pods::target(call, call.args.words.first().ok_or("pod, type/name or --filename must be specified")?)?;
    let Some(pod) = pods::best_behind(call, &object)? else { return Ok(None) };
    if pods::has_ended(&pod.document) {
        let phase = pod.document.at("status.phase").text();
        return Err(format!("cannot {action} a container in a completed pod; current phase is {phase}").into());
    }
    let container = pods::container(call, &pod.document);
    Ok(Some((pod, container)))
}

/// What goes wrong on the node reaches kubectl as plain text, not as a status.
pub fn unwrapped(error: ApiError) -> Failure {
    if matches!(error.reason, "BadRequest" | "NotFound") { error.into() } else { error.message.into() }
}

fn warn_without_terminal(call: &mut Call) {
    if call.args.is_on("tty") && call.args.is_on("stdin") && !call.io.is_input_open && !call.args.is_on("quiet") {
        call.io.eprintln("Unable to use a TTY - input is not a terminal or the right kind of file");
    }
}

/// The user's streams, joined to a container.
#[derive(Clone)]
pub enum Connection {
    Process {
        id: ExecId,
        has_prompted: bool,
    },
    /// A main process that takes no input from the user.
    Output(Stream),
}

impl Connection {
    pub fn attach(call: &mut Call, pod: &Object, container: String) -> Outcome<Connection> {
        let has_input = pods::named(pod.document.at("spec.containers"), &container)["stdin"].is_true();
        warn_without_terminal(call);
        let connection = if has_input && call.args.is_on("stdin") {
            let id = call.cluster.attach(pod.namespace(), pod.name(), &container).map_err(unwrapped)?;
            Connection::Process { id, has_prompted: false }
        } else {
            Connection::Output(Stream::new(pod.name(), container, 0))
        };
        if !call.args.is_on("quiet") {
            call.io.eprintln(
                "All commands and output from this session will be recorded in container logs, including credentials \
                 and sensitive information passed through the command prompt.\nIf you don't see a command prompt, try \
                 pressing enter.",
            );
        }
        Ok(connection)
    }
}

impl Wait for Connection {
    fn poll(&mut self, call: &mut Call) -> Outcome<Poll> {
        let poll = match self {
            Connection::Output(stream) => match stream.print(call, 0)? {
                true => Poll::Waiting { until: None, watching: true },
                false => Poll::Done(0),
            },
            Connection::Process { id, has_prompted } if call.args.is_on("stdin") => {
                *has_prompted &= call.io.input.is_empty();
                let poll = call.cluster.poll_exec(*id, call.io);
                if !*has_prompted && call.args.is_on("tty") && call.io.is_input_open && call.cluster.is_at_prompt(*id) {
                    call.io.print("/ # ");
                    *has_prompted = true;
                }
                poll
            }
            Connection::Process { id, .. } => {
                let mut deaf = Io::default();
                let poll = call.cluster.poll_exec(*id, &mut deaf);
                call.io.output.append(&mut deaf.output);
                poll
            }
        };
        match poll {
            Poll::Done(_) if call.verb.name != "exec" => return Ok(Poll::Done(0)),
            Poll::Done(status @ 1..) => call.io.eprintln(&format!("command terminated with exit code {status}")),
            _ => {}
        }
        Ok(poll)
    }

    fn cancel(&mut self, cluster: &mut Cluster) {
        if let Connection::Process { id, .. } = self {
            cluster.cancel_exec(*id);
        }
    }
}
