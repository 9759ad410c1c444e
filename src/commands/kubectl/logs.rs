//! `kubectl logs`.

use std::collections::VecDeque;

use super::pods;
use super::prelude::*;
use crate::manifest::time::{read_timestamp, timestamp, unix_seconds};

pub const VERBS: &[Verb] = &[Verb {
    name: "logs",
    usage: "POD | TYPE/NAME [CONTAINER]",
    summary: "Print what a container wrote",
    flags: "container,c= follow,f previous,p tail=# selector,l= prefix timestamps since=~ since-time= all-containers \
        all-pods ignore-errors max-log-requests=# pod-running-timeout=~ insecure-skip-tls-verify-backend limit-bytes=#",
    run,
}];

fn run(call: &mut Call) -> Outcome {
    let has_selector = !call.args.text("selector").is_empty();
    let inline_container = match (call.args.words.as_slice(), has_selector) {
        ([], true) | ([_], false) => None,
        ([_, container], false) => Some(container),
        ([_], true) => return Err(call.usage_error("only a selector (-l) or a POD name is allowed")),
        _ => {
            return Err(call.usage_error(
                "expected 'logs [-f] [-p] (POD | TYPE/NAME) [-c CONTAINER]'.\nPOD or TYPE/NAME is a required argument \
                 for the logs command",
            ));
        }
    };
    if inline_container.is_some() && call.args.value("container").is_some() {
        return Err("only one of -c or an inline [CONTAINER] arg is allowed".into());
    }
    if let Some(container) = call.args.value("container").filter(|_| call.args.is_on("all-containers")) {
        return Err(format!("--all-containers=true should not be specified with container name {container}").into());
    }
    let tail = call.args.int("tail").unwrap_or(if has_selector { 10 } else { -1 });
    if tail < -1 {
        return Err("--tail must be greater than or equal to -1".into());
    }
    let tail = usize::try_from(tail).unwrap_or(usize::MAX);
    let (pods, inline_container) = (find_pods(call)?, inline_container.cloned());
    let open = move |call: &mut Call, streams: &mut VecDeque<Stream>, name: String| {
        let pod = &pods::target(call, &name)?.document;
        let known = pods::container_names(pod);
        let containers = match &inline_container {
            Some(container) => vec![container.clone()],
            None if call.args.is_on("all-containers") => known.iter().map(|name| name.to_string()).collect(),
            None => vec![pods::container(call, pod)],
        };
        for container in containers {
            if !known.contains(&container.as_str()) {
                return Err(format!("container {container} is not valid for pod {name}").into());
            }
            streams.push_back(Stream::new(&name, container, tail));
        }
        Ok(())
    };
    call.work_through(pods, VecDeque::new(), open, read)
}

fn read(call: &mut Call, streams: VecDeque<Stream>) -> Outcome {
    let limit = call.args.int("max-log-requests").unwrap_or(5);
    if call.args.is_on("follow") && streams.len() as i64 > limit {
        return Err(format!(
            "you are attempting to follow {} log streams, but maximum allowed concurrency is {limit}, use \
             --max-log-requests to increase the limit",
            streams.len()
        )
        .into());
    }
    if !streams.is_empty() {
        call.then(Box::new(Streams { due: streams, followed: VecDeque::new(), since: since(call)? }));
    }
    Ok(())
}

fn find_pods(call: &mut Call) -> Outcome<Vec<String>> {
    let Some(word) = call.args.words.first() else {
        let selected = call.cluster.names(kinds::POD, Some(&call.namespace()), &call.filter(kinds::POD)?.labels);
        if selected.is_empty() {
            call.say_none_found(true);
        }
        return Ok(selected.into_iter().map(|(_, name)| name).collect());
    };
    let object = pods::target(call, word).map_err(|failure| match failure {
        Failure::Server(error) => {
            format!("error from server (NotFound): {} in namespace {}", error.message, quote(&call.namespace())).into()
        }
        other => other,
    })?;
    let mut found = pods::behind(call, &object, 20 * SECOND)?;
    if found.len() > 1 && !call.args.is_on("all-pods") {
        call.io.eprintln(&format!("Found {} pods, using pod/{}", found.len(), found[0]));
        found.truncate(1);
    }
    Ok(found)
}

/// The Unix time of the earliest line to print.
fn since(call: &Call) -> Outcome<i64> {
    match (call.args.duration("since").filter(|since| *since > 0), call.args.value("since-time")) {
        (Some(_), Some(_)) => Err("at most one of `sinceTime` or `sinceSeconds` may be specified".into()),
        (Some(since), _) => Ok(unix_seconds(call.cluster.now().saturating_sub(since))),
        (_, Some(time)) => Ok(read_timestamp(time)?),
        _ => Ok(0),
    }
}

/// One run of one container, read as far as it has written.
#[derive(Clone)]
pub struct Stream {
    pod: String,
    container: String,
    /// How many of the lines that already exist to print.
    tail: usize,
    next: u64,
    run: Option<u32>,
    /// In bytes.
    printed: u64,
}

impl Stream {
    pub fn new(pod: &str, container: String, tail: usize) -> Stream {
        Stream { pod: pod.to_owned(), container, tail, next: 0, run: None, printed: 0 }
    }

    /// Prints the new lines, and tells whether more may follow.
    pub fn print(&mut self, call: &mut Call, since: i64) -> Result<bool, ApiError> {
        let read =
            |is_previous| call.cluster.logs(&call.namespace(), &self.pod, &self.container, is_previous, self.next);
        let mut log = read(call.args.is_on("previous"));
        if let Some(followed) = self.run {
            // After a restart, the end of the followed run is in the previous log. A deleted pod has no more.
            if log.as_ref().is_ok_and(|log| log.run != followed) {
                log = read(true);
            }
            if log.is_err() {
                return Ok(false);
            }
        }
        let log = log?;
        let skipped = log.lines.len().saturating_sub(std::mem::replace(&mut self.tail, usize::MAX));
        for (time, line) in log.lines[skipped..].iter().filter(|(time, _)| unix_seconds(*time) >= since) {
            if call.args.is_on("prefix") || call.args.is_on("all-pods") {
                call.io.print(&format!("[pod/{}/{}] ", self.pod, self.container));
            }
            let mut text = format!("{line}\n");
            if call.args.is_on("timestamps") {
                text = format!("{}.{:03}000000Z {text}", timestamp(*time).trim_end_matches('Z'), time % SECOND);
            }
            let allowed = call.args.int("limit-bytes").filter(|limit| *limit > 0);
            let left = allowed.map_or(u64::MAX, |limit| limit as u64 - self.printed);
            call.io.print(&String::from_utf8_lossy(&text.as_bytes()[..left.min(text.len() as u64) as usize]));
            if left <= text.len() as u64 {
                return Ok(false);
            }
            self.printed += text.len() as u64;
        }
        (self.next, self.run) = (log.next, Some(log.run));
        Ok(log.is_running)
    }
}

#[derive(Clone)]
struct Streams {
    /// Those that this round has yet to read, and those that the next will.
    due: VecDeque<Stream>,
    followed: VecDeque<Stream>,
    since: i64,
}

impl Wait for Streams {
    fn poll(&mut self, call: &mut Call) -> Outcome<Poll> {
        while let Some(mut stream) = self.due.pop_front() {
            if let Some(pause) = call.pause_if_due(0, self.due.len() + 1) {
                self.due.push_front(stream);
                return Ok(pause);
            }
            match stream.print(call, self.since) {
                Ok(true) if call.args.is_on("follow") => self.followed.push_back(stream),
                Ok(_) => {}
                Err(error) if call.args.is_on("ignore-errors") => call.io.println(&format!("error: {}", error.message)),
                Err(error) => return Err(error.into()),
            }
        }
        std::mem::swap(&mut self.due, &mut self.followed);
        Ok(if self.due.is_empty() { Poll::Done(0) } else { Poll::Waiting { until: None, watching: true } })
    }
}
