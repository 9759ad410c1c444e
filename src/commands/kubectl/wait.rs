//! `kubectl wait`, and the waiting that `delete` does.

use super::pods::condition;
use super::prelude::*;
use super::resolve::{Request, identity};
use crate::manifest::jsonpath::Template;

pub const VERBS: &[Verb] = &[Verb {
    name: "wait",
    usage: "TYPE/NAME --for=condition=NAME[=STATUS] | --for=jsonpath=PATH[=VALUE] | --for=create | --for=delete",
    summary: "Wait until objects meet a condition",
    flags: "for= timeout=~ selector,l= field-selector= all all-namespaces,A @files @output !local",
    run,
}];

#[derive(Clone)]
enum Goal {
    Created,
    Gone,
    /// A condition's type and status.
    Condition(String, String),
    /// A path and its value, if not just any.
    Value(Template, Option<String>),
}

fn run(call: &mut Call) -> Outcome {
    let goal = parse_goal(call.args.text("for"))?;
    let deadline = call.cluster.now() + call.args.duration("timeout").unwrap_or(30 * SECOND);
    let requests = call.requests(&call.args.words, false)?;
    if let Goal::Created = goal {
        call.then(Box::new(Creation { requests, deadline }));
        return Ok(());
    }
    let wants_gone = matches!(goal, Goal::Gone);
    let look_up = move |call: &mut Call, objects: &mut Vec<Object>, _: &Request, found: Result<Object, ApiError>| {
        match found {
            Ok(object) => objects.push(Object::new(object.kind, identity(&object.document))),
            Err(_) if wants_gone => {}
            Err(missing) => call.defer(missing.into()),
        }
        Ok(())
    };
    call.work_on(&requests, Vec::new(), look_up, move |call, objects| {
        if objects.is_empty() && !wants_gone && !call.has_failed() {
            return Err("no matching resources found".into());
        }
        call.warn_about_kinds(&objects);
        let (goal, deadline) = (goal.clone(), Some(deadline));
        call.then(Box::new(Waiting { objects, done: 0, seen: None, goal, deadline, reports: true }));
        Ok(())
    })
}

fn parse_goal(text: &str) -> Outcome<Goal> {
    if let Some(wanted) = text.strip_prefix("condition=") {
        let (name, status) = wanted.split_once('=').unwrap_or((wanted, "True"));
        return Ok(Goal::Condition(name.to_owned(), status.to_owned()));
    }
    if let Some(wanted) = text.strip_prefix("jsonpath=") {
        // A filter in the path has `=` of its own.
        let path_end = wanted.rfind(['}', ']']).unwrap_or(0);
        let (path, value) = match wanted[path_end..].find('=') {
            Some(at) => (&wanted[..path_end + at], Some(wanted[path_end + at + 1..].trim_matches(['\'', '"']))),
            None => (wanted, None),
        };
        if value == Some("") {
            return Err(
                "jsonpath wait has to have a value after equal sign, like --for=jsonpath='{.status.readyReplicas}'=3"
                    .into(),
            );
        }
        return Ok(Goal::Value(Template::parse_relaxed(path)?, value.map(str::to_owned)));
    }
    match text.to_ascii_lowercase().as_str() {
        "create" => Ok(Goal::Created),
        "delete" => Ok(Goal::Gone),
        _ => Err(format!("unrecognized condition: {}", quote(text)).into()),
    }
}

/// When `--timeout` ends, for the verbs that take none or 0 to mean never.
pub fn deadline(call: &Call, began: Time) -> Option<Time> {
    call.args.duration("timeout").filter(|timeout| *timeout > 0).map(|timeout| began + timeout)
}

/// Waits, without a word, until the objects are gone or replaced by others of their name.
pub fn until_gone(objects: Vec<Object>, deadline: Option<Time>) -> Box<dyn Wait> {
    Box::new(Waiting { objects, done: 0, seen: None, goal: Goal::Gone, deadline, reports: false })
}

/// Takes the objects in turn, so that a change in the cluster costs one look-up however many there are.
#[derive(Clone)]
struct Waiting {
    objects: Vec<Object>,
    done: usize,
    /// The version at which the next object last fell short.
    seen: Option<u64>,
    goal: Goal,
    deadline: Option<Time>,
    reports: bool,
}

impl Wait for Waiting {
    fn poll(&mut self, call: &mut Call) -> Outcome<Poll> {
        while let Some(object) = self.objects.get(self.done) {
            if let Some(pause) = call.pause_if_due(self.done, self.objects.len()) {
                return Ok(pause);
            }
            let (kind, namespace, name) = (object.kind, object.namespace(), object.name());
            let version = call.cluster.version(kind, namespace, name);
            let is_news = version.is_none() || version != std::mem::replace(&mut self.seen, version);
            let live = if is_news { call.cluster.get(kind, namespace, name).unwrap_or_default() } else { Value::Null };
            if is_news && self.goal.is_met(&live, &object.document)? {
                if self.reports {
                    call.report(kind, if live.is_null() { &object.document } else { &live }, "condition met")?;
                }
            } else if self.deadline.is_none_or(|deadline| call.cluster.now() < deadline) {
                return Ok(Poll::Waiting { until: self.deadline, watching: true });
            } else if call.args.duration("timeout") == Some(0) {
                call.defer(format!("condition not met for {}/{name}", kind.plural).into());
            } else {
                call.defer(format!("timed out waiting for the condition on {}/{name}", kind.plural).into());
            }
            self.done += 1;
            self.seen = None;
        }
        Ok(Poll::Done(0))
    }
}

impl Goal {
    /// `live` is null if the object is missing.
    fn is_met(&self, live: &Value, original: &Value) -> Outcome<bool> {
        Ok(match self {
            Goal::Created => !live.is_null(),
            Goal::Gone => live.at("metadata.uid") != original.at("metadata.uid"),
            Goal::Condition(name, status) => {
                let condition = condition(live, name);
                let observed =
                    condition["observedGeneration"].as_i64().or(live.at("status.observedGeneration").as_i64());
                let is_current = observed.is_none_or(|observed| observed >= live.at("metadata.generation").int());
                is_current && condition["status"].text().eq_ignore_ascii_case(status)
            }
            Goal::Value(path, wanted) => match (path.find(live, true)?.as_slice(), wanted) {
                ([], _) => false,
                ([_], None) => true,
                ([value], _) if value.is_object() || value.is_array() => {
                    return Err("jsonpath leads to a nested object or list which is not supported".into());
                }
                ([value], Some(wanted)) => go_value(value).trim() == wanted.trim(),
                _ => return Err("given jsonpath expression matches more than one value".into()),
            },
        })
    }
}

#[derive(Clone)]
struct Creation {
    requests: Vec<Request>,
    deadline: Time,
}

impl Wait for Creation {
    fn poll(&mut self, call: &mut Call) -> Outcome<Poll> {
        let mut objects = Vec::new();
        for request in &self.requests {
            match call.fetch(request) {
                Ok(mut found) if !found.is_empty() => objects.append(&mut found),
                Err(failure) if request.name.is_none() => return Err(failure),
                _ if call.cluster.now() >= self.deadline => return Err("timed out waiting for the condition".into()),
                _ => return Ok(Poll::Waiting { until: Some(self.deadline), watching: true }),
            }
        }
        call.then(Box::new(Waiting {
            objects,
            done: 0,
            seen: None,
            goal: Goal::Created,
            deadline: None,
            reports: true,
        }));
        Ok(Poll::Done(0))
    }
}
