//! `kubectl cordon`, `uncordon` and `drain`.

use super::pods::has_ended;
use super::prelude::*;
use super::wait::deadline;
use crate::api::bracketed;
use crate::cluster::DeleteOptions;
use crate::manifest::time::{go_duration, parse_timestamp, unix_seconds};

pub const VERBS: &[Verb] = &[
    Verb {
        name: "cordon",
        usage: "NODE...",
        summary: "Keep new pods off a node",
        flags: "selector,l= dry-run=?",
        run: |call| cordon(call, true).map(drop),
    },
    Verb {
        name: "uncordon",
        usage: "NODE...",
        summary: "Let new pods onto a node again",
        flags: "selector,l= dry-run=?",
        run: |call| cordon(call, false).map(drop),
    },
    Verb {
        name: "drain",
        usage: "NODE...",
        summary: "Cordon a node and evict its pods",
        flags: "selector,l= dry-run=? force ignore-daemonsets delete-emptydir-data disable-eviction grace-period=# \
            pod-selector= timeout=~ skip-wait-for-delete-timeout=# chunk-size=#",
        run: drain,
    },
];

const RETRY: Time = 5 * SECOND;

/// Gives the nodes' names.
fn cordon(call: &mut Call, is_closing: bool) -> Outcome<Vec<String>> {
    let mut words = call.args.words.clone();
    match (words.first(), call.args.value("selector")) {
        (None, None) => return Err(call.usage_error(&format!("USAGE: {} NODE [flags]", call.verb.name))),
        (Some(_), Some(_)) => return Err(call.usage_error("cannot specify both a node name and a --selector option")),
        (Some(word), _) if word.contains('/') => {}
        _ => words.insert(0, "nodes".to_owned()),
    }
    let requests = call.requests(&words, false)?;
    let (nodes, mut names) = (call.fetch_all(&requests)?, Vec::new());
    let done = if is_closing { "cordoned" } else { "uncordoned" };
    for Object { kind, mut document, .. } in if call.has_failed() { Vec::new() } else { nodes } {
        if kind != kinds::NODE {
            return Err(format!("expected resource of type node, got \"{}\"", kind.versioned_resource()).into());
        }
        names.push(document.at("metadata.name").text().to_owned());
        if document.at("spec.unschedulable").is_true() == is_closing {
            call.report(kind, &document, &format!("already {done}"))?;
        } else {
            document.slot("spec").put("unschedulable", is_closing.then_some(true).into());
            let node = call.patch(kind, document)?;
            call.report(kind, &node, done)?;
        }
    }
    Ok(names)
}

fn drain(call: &mut Call) -> Outcome {
    let selector = Selector::parse(call.args.text("pod-selector"));
    let selector = selector.map_err(|_| "--pod-selector=<pod_selector> must be a valid label selector")?;
    let mut nodes = cordon(call, true)?;
    nodes.reverse();
    call.then(Box::new(Drain {
        selector,
        nodes,
        began: None,
        pods: Vec::new(),
        errors: Vec::new(),
        undrained: Vec::new(),
    }));
    Ok(())
}

#[derive(Clone)]
struct Drain {
    selector: Selector,
    /// The last is the one in hand; the next three fields are about it.
    nodes: Vec<String>,
    began: Option<Time>,
    pods: Vec<Departure>,
    errors: Vec<String>,
    undrained: Vec<String>,
}

/// A pod that has still to go.
#[derive(Clone)]
struct Departure {
    namespace: String,
    name: String,
    uid: String,
    is_deleted: bool,
    /// When to ask again, or to look again. `None` once it has failed.
    next: Option<Time>,
}

impl Wait for Drain {
    fn poll(&mut self, call: &mut Call) -> Outcome<Poll> {
        while let Some(node) = self.nodes.last().cloned() {
            let began = self.began.unwrap_or(call.cluster.now());
            if self.began.replace(began).is_none() {
                self.choose_pods(call, &node);
            }
            let deadline = deadline(call, began);
            self.pods.retain_mut(|pod| !pod.advance(call, deadline, &mut self.errors));
            if let Some(next) = self.pods.iter().filter_map(|pod| pod.next).min() {
                return Ok(Poll::Waiting { until: Some(next), watching: false });
            }
            self.finish_node(call, &node);
        }
        if !self.undrained.is_empty() {
            call.io.eprintln(&format!("There are pending nodes to be drained:\n {}", self.undrained.join("\n ")));
        }
        Ok(Poll::Done(0))
    }
}

impl Drain {
    fn choose_pods(&mut self, call: &mut Call, node: &str) {
        let (mut refusals, mut warnings) = (Vec::new(), Vec::new());
        for pod in call.cluster.list_on_node(node, &self.selector) {
            let [namespace, name, uid] = ["namespace", "name", "uid"].map(|key| pod["metadata"][key].text().to_owned());
            let (goes, remark) = judge(call, &pod);
            let (list, words) = match remark {
                Err(words) => (&mut refusals, words),
                Ok(words) => (&mut warnings, words),
            };
            match list.iter_mut().find(|line: &&mut String| line.starts_with(words)) {
                _ if words.is_empty() => {}
                Some(line) => *line += &format!(", {namespace}/{name}"),
                None => list.push(format!("{words}: {namespace}/{name}")),
            }
            let next = Some(call.cluster.now());
            self.pods.extend(goes.then_some(Departure { namespace, name, uid, is_deleted: false, next }));
        }
        if !refusals.is_empty() {
            self.pods.clear();
            self.errors = refusals.iter().map(|refusal| format!("cannot delete {refusal}")).collect();
        } else if !warnings.is_empty() {
            call.io.eprintln(&format!("Warning: {}", warnings.join("; ")));
        }
    }

    fn finish_node(&mut self, call: &mut Call, node: &str) {
        let errors = bracketed(&self.errors);
        if !self.pods.is_empty() {
            call.io.eprintln(&format!("There are pending pods in node \"{node}\" when an error occurred: {errors}"));
            self.pods.drain(..).for_each(|pod| call.io.eprintln(&format!("pod/{}", pod.name)));
        }
        if self.errors.is_empty() {
            call.io.println(&format!("node/{node} drained{}", call.dry_run.suffix()));
        } else {
            call.io.eprintln(&format!(
                "error: unable to drain node \"{node}\" due to error: {errors}, continuing command..."
            ));
            self.errors.drain(..).for_each(|error| call.defer(Failure::Verbatim(error)));
            self.undrained.push(node.to_owned());
        }
        self.nodes.pop();
        self.began = None;
    }
}

/// Whether the pod is to go, and a warning about it or what stops the drain.
fn judge(call: &Call, pod: &Value) -> (bool, Result<&'static str, &'static str>) {
    let controller = pod.at("metadata.ownerReferences").items().iter().find(|owner| owner["controller"].is_true());
    let has_local_data = pod.at("spec.volumes").items().iter().any(|volume| !volume["emptyDir"].is_null());
    match controller.map(|owner| owner["kind"].text()) {
        _ if is_given_up(call, pod) => (false, Ok("")),
        _ if has_ended(pod) => (true, Ok("")),
        Some("DaemonSet") if call.args.is_on("ignore-daemonsets") => (false, Ok("ignoring DaemonSet-managed Pods")),
        Some("DaemonSet") => (false, Err("DaemonSet-managed Pods (use --ignore-daemonsets to ignore)")),
        _ if has_local_data && !call.args.is_on("delete-emptydir-data") => {
            (false, Err("Pods with local storage (use --delete-emptydir-data to override)"))
        }
        None if call.args.is_on("force") => (true, Ok("deleting Pods that declare no controller")),
        None => (false, Err("cannot delete Pods that declare no controller (use --force to override)")),
        Some(_) => (true, Ok("")),
    }
}

fn is_given_up(call: &Call, pod: &Value) -> bool {
    let patience = call.args.int("skip-wait-for-delete-timeout").filter(|seconds| *seconds > 0);
    let overdue =
        parse_timestamp(pod.at("metadata.deletionTimestamp").text()).map(|due| unix_seconds(call.cluster.now()) - due);
    patience.zip(overdue).is_some_and(|(patience, overdue)| overdue > patience)
}

impl Departure {
    /// Tells whether the pod is done with.
    fn advance(&mut self, call: &mut Call, deadline: Option<Time>, errors: &mut Vec<String>) -> bool {
        let now = call.cluster.now();
        if self.next.take_if(|next| *next <= now).is_none() {
            return false;
        }
        let is_late = deadline.is_some_and(|deadline| deadline <= now);
        if !self.is_deleted {
            errors.extend(self.ask(call, is_late).err());
            if !self.is_deleted || call.dry_run != DryRun::None {
                return self.is_deleted;
            }
        }
        let Departure { namespace, name, .. } = self;
        let pod = call.cluster.get(kinds::POD, namespace, name).unwrap_or_default();
        if pod.at("metadata.uid") != &*self.uid {
            call.io.println(&format!(
                "pod/{name} {}",
                if call.args.is_on("disable-eviction") { "deleted" } else { "evicted" }
            ));
            return true;
        } else if is_late {
            errors.push(format!(
                "error when waiting for pod \"{name}\" in namespace \"{namespace}\" to terminate: context deadline exceeded"
            ));
        } else {
            self.next = Some(deadline.unwrap_or(Time::MAX).min(now + SECOND));
        }
        is_given_up(call, &pod)
    }

    fn ask(&mut self, call: &mut Call, is_late: bool) -> Result<(), String> {
        let Departure { namespace, name, .. } = self;
        let grace_seconds = call.args.int("grace-period").and_then(|seconds| seconds.try_into().ok());
        let options = DeleteOptions { dry_run: call.dry_run != DryRun::None, grace_seconds, ..Default::default() };
        let (evicts, failed) =
            (!call.args.is_on("disable-eviction"), format!("error when evicting pods/\"{name}\" -n \"{namespace}\""));
        if evicts || options.dry_run {
            call.io.println(&format!("evicting pod {namespace}/{name}{}", call.dry_run.suffix()));
        }
        let outcome = match call.dry_run {
            _ if is_late => {
                return Err(format!(
                    "{failed}: global timeout reached: {}",
                    go_duration(call.args.duration("timeout").unwrap_or_default())
                ));
            }
            DryRun::Client => Ok(()),
            _ if evicts => call.cluster.evict(namespace, name, options),
            _ => call.cluster.delete(kinds::POD, namespace, name, options),
        };
        match outcome {
            Err(error) if error.reason == "TooManyRequests" => {
                call.io.eprintln(&format!("{failed} (will retry after 5s): {}", error.message));
                self.next = Some(call.cluster.now() + RETRY);
            }
            Err(error) if error.reason != "NotFound" => return Err(format!("{failed}: {}", error.message)),
            _ => self.is_deleted = true,
        }
        Ok(())
    }
}
