//! `lab`: the things that no kubectl command can do to a cluster.

use super::command::{Command, Context};
use crate::api::{ApiError, Kind, kinds};
use crate::cluster::Fault;
use crate::manifest::text::quote;
use crate::shell::Poll;

const USAGE: &str = "Usage:
  lab node add COUNT                       Add nodes of 2 CPUs, 4Gi and 110 pods
  lab fault pod/NAME FAULT [-n NAMESPACE]  Break a pod's app, or mend it. FAULT is one of:
      unready  its readiness probe fails and requests get 503
      hang     it stops answering until it is restarted
      crash    it exits now, and at every start
      heal     it works again";

pub fn start(arguments: &[String]) -> Box<dyn Command> {
    Box::new(Lab(arguments.to_vec()))
}

/// The words that may come next. `pods` gives the pods' names.
pub fn complete(words: &[String], pods: &dyn Fn() -> Vec<String>) -> Vec<String> {
    let known: &[&str] = match (words.first().map(String::as_str), words.len()) {
        (_, 0 | 1) => &["fault", "node"],
        (Some("node"), 2) => &["add"],
        (Some("fault"), 2) => return pods().iter().map(|name| format!("pod/{name}")).collect(),
        (Some("fault"), 3) => &["unready", "hang", "crash", "heal"],
        _ => &[],
    };
    known.iter().map(|&word| word.to_owned()).collect()
}

#[derive(Clone)]
struct Lab(Vec<String>);

impl Command for Lab {
    fn poll(&mut self, context: &mut Context) -> Poll {
        let mut words: Vec<&str> = self.0.iter().flat_map(|word| word.splitn(2, '=')).collect();
        let mut namespace = context.settings.namespace.clone().unwrap_or_else(|| "default".to_owned());
        if let Some(place) = words.windows(2).position(|pair| matches!(pair[0], "-n" | "--namespace")) {
            namespace = words.drain(place..place + 2).next_back().unwrap_or_default().to_owned();
        }
        let outcome = match words[..] {
            [] | ["help"] | [.., "--help" | "-h"] => Ok(USAGE.to_owned()),
            ["node", "add", count] => add_nodes(context, count),
            ["fault", target, name] => {
                fault(context, &namespace, target.split_once('/').unwrap_or(("pod", target)), name)
            }
            ["fault", kind, pod, name] => fault(context, &namespace, (kind, pod), name),
            _ => Err(format!("error: lab has no command {}\n{USAGE}", quote(&self.0.join(" ")))),
        };
        match &outcome {
            Ok(report) => context.io.println(report),
            Err(complaint) => context.io.eprintln(complaint),
        }
        Poll::Done(outcome.is_err().into())
    }
}

fn add_nodes(context: &mut Context, count: &str) -> Result<String, String> {
    let parsed = count.parse::<u64>().ok().filter(|&count| count > 0);
    let count = parsed.ok_or_else(|| format!("error: COUNT must be a whole number above 0, not {}", quote(count)))?;
    let names = context.cluster.add_nodes(count.try_into().unwrap_or(u32::MAX)).map_err(complaint)?;
    Ok(names.iter().map(|name| format!("node/{name} added")).collect::<Vec<_>>().join("\n"))
}

fn fault(context: &mut Context, namespace: &str, (kind, pod): (&str, &str), name: &str) -> Result<String, String> {
    if Kind::named(kind) != Some(kinds::POD) {
        return Err(format!("error: only a pod can have a fault, not a {}", quote(kind)));
    }
    let fault = Fault::ALL.into_iter().find(|fault| fault.word() == name);
    if fault.is_none() && name != "heal" {
        return Err(format!("error: the fault must be unready, hang, crash or heal, not {}", quote(name)));
    }
    if !context.cluster.set_fault(namespace, pod, fault).map_err(complaint)? {
        context.io.eprintln(&format!("Warning: {pod} has no probe for this, so Kubernetes will not notice"));
    }
    let result = match fault {
        Some(Fault::Unready) => "now fails its readiness checks",
        Some(Fault::Hang) => "now hangs",
        Some(Fault::Crash) => "now crashes",
        None => "healed",
    };
    Ok(format!("pod/{pod} {result}"))
}

fn complaint(error: ApiError) -> String {
    format!("error: {}", error.message)
}
