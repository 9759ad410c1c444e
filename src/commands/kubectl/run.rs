//! `kubectl run`.

use super::exec::Connection;
use super::expose::{overridden, parse_labels, parse_port, service};
use super::logs::Stream;
use super::prelude::*;
use super::{delete, pods};
use crate::cluster::{DeleteOptions, Reference};
use crate::manifest::json::omit_empty;

pub const VERBS: &[Verb] = &[Verb {
    name: "run",
    usage: "NAME --image=IMAGE [-- ARGUMENT...]",
    summary: "Start one pod",
    flags: "image= env= port= labels,l= annotations= restart= command stdin,i tty,t attach rm quiet,q expose \
        image-pull-policy= privileged leave-stdin-open overrides= pod-running-timeout=~ @write !override-type= \
        !save-config !cascade=? !force !grace-period=# !timeout=~ !wait !filename,f= !kustomize,k= !recursive,R",
    run,
}];

fn run(call: &mut Call) -> Outcome {
    let args = call.args;
    let image = args.required("image")?;
    let is_attached = args.is_on("attach") || (args.is_on("stdin") && !args.is_off("attach"));
    let (restart, pull) = (args.value("restart").unwrap_or("Always"), args.text("image-pull-policy"));
    let mistake = if args.words.is_empty() {
        "NAME is required for run".to_owned()
    } else if args.is_on("tty") && !args.is_on("stdin") {
        "-i/--stdin is required for containers with -t/--tty=true".to_owned()
    } else if args.is_on("expose") && args.text("port").is_empty() {
        "--port must be set when exposing a service".to_owned()
    } else if !matches!(restart, "Always" | "OnFailure" | "Never") {
        format!("invalid restart policy: {restart}")
    } else if args.is_on("rm") && !is_attached {
        "--rm should only be used for attached containers".to_owned()
    } else if is_attached && call.dry_run != DryRun::None {
        "--dry-run=[server|client] can't be used with attached containers options (--attach, --stdin, or --tty)"
            .to_owned()
    } else if !matches!(pull, "" | "Always" | "IfNotPresent" | "Never") {
        format!("invalid image pull policy: {pull}")
    } else {
        String::new()
    };
    if !mistake.is_empty() {
        return Err(call.usage_error(&mistake));
    }
    if image.is_empty() {
        return Err("--image is required".into());
    } else if Reference::parse(image).is_err() {
        return Err(format!("Invalid image name {}: invalid reference format", quote(image)).into());
    }
    let pod = overridden(call, generate(call, restart)?)?;
    let pod = call.create(kinds::POD, pod)?;
    if args.is_on("expose") {
        let ports = [(parse_port(args.text("port"))?, "TCP")];
        let exposed = service(call, &args.words[0], Value::Null, pod.at("metadata.labels").clone(), &ports);
        let exposed = call.create(kinds::SERVICE, exposed)?;
        call.report(kinds::SERVICE, &exposed, "created")?;
    }
    if !is_attached {
        return call.report(kinds::POD, &pod, "created");
    }
    let deadline = call.cluster.now() + args.duration("pod-running-timeout").unwrap_or(60 * SECOND);
    let removal = args.is_on("rm").then_some(delete::options(call)?);
    call.then(Box::new(Attached { pod: Object::new(kinds::POD, pod), deadline, stage: Stage::Starting, removal }));
    Ok(())
}

fn generate(call: &Call, restart: &str) -> Outcome<Value> {
    let args = call.args;
    let name = args.words[0].as_str();
    let mut env = Vec::new();
    for pair in args.all("env") {
        let (name, value) =
            pair.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or_else(|| format!("invalid env: {pair}"))?;
        env.push(object! {"name": name, "value": omit_empty(value.into())});
    }
    let switch = |is_on: bool| omit_empty(is_on.into());
    let mut container = object! {
        "name": name,
        "image": args.text("image"),
        "env": omit_empty(env.into()),
        "imagePullPolicy": args.value("image-pull-policy"),
        "resources": object! {},
        "stdin": switch(args.is_on("stdin")),
        "stdinOnce": switch(args.is_on("stdin") && !args.is_on("leave-stdin-open")),
        "tty": switch(args.is_on("tty")),
        "securityContext": args.is_on("privileged").then(|| object! {"privileged": true}),
    };
    let words: Value = args.words[1..].iter().chain(args.after_dash()).cloned().collect();
    container.put(if args.is_on("command") { "command" } else { "args" }, omit_empty(words));
    if let Some(port) = args.value("port") {
        container.put("ports", vec![object! {"containerPort": parse_port(port)?}].into());
    }
    let mut annotations = Value::Null;
    for pair in args.all("annotations") {
        let (key, value) = pair.split_once('=').ok_or_else(|| format!("invalid annotations format: {pair}"))?;
        annotations.put(key, value.into());
    }
    let labels = args.value("labels").map_or(Ok(object! {"run": name}), parse_labels)?;
    Ok(object! {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": object! {"name": name, "namespace": args.value("namespace"), "labels": labels, "annotations": annotations},
        "spec": object! {"containers": vec![container], "dnsPolicy": "ClusterFirst", "restartPolicy": restart},
        "status": object! {},
    })
}

#[derive(Clone)]
struct Attached {
    /// As last seen.
    pod: Object,
    deadline: Time,
    stage: Stage,
    /// How to delete the pod, until that is done.
    removal: Option<DeleteOptions>,
}

#[derive(Clone)]
enum Stage {
    Starting,
    Connected(Connection),
    /// The process has ended, and the pod's status has yet to say how.
    Ending,
}

impl Wait for Attached {
    fn poll(&mut self, call: &mut Call) -> Outcome<Poll> {
        let waiting = |until| Ok(Poll::Waiting { until, watching: true });
        if let Stage::Starting = self.stage {
            self.refresh(call)?;
            let status = &self.pod.document.at("status.containerStatuses")[0];
            let container = status["name"].text().to_owned();
            let log = call.cluster.logs(self.pod.namespace(), self.pod.name(), &container, false, u64::MAX);
            if !status["containerID"].is_null() && log.is_ok_and(|log| !log.is_running || log.run > 0) {
                // It ended before there was anything to join.
                Stream::new(self.pod.name(), container, usize::MAX).print(call, 0)?;
                self.stage = Stage::Ending;
            } else if !status.at("state.running").is_null() {
                self.stage = Stage::Connected(Connection::attach(call, &self.pod, container)?);
            } else if call.cluster.now() < self.deadline {
                return waiting(Some(self.deadline));
            } else {
                self.remove(call)?;
                return Err("timed out waiting for the condition".into());
            }
        }
        if let Stage::Connected(connection) = &mut self.stage {
            if let poll @ Poll::Waiting { .. } = connection.poll(call)? {
                return Ok(poll);
            }
            self.stage = Stage::Ending;
        }
        self.refresh(call)?;
        let is_final = call.args.text("restart") == "Never" && !call.args.is_on("leave-stdin-open");
        if is_final && !pods::has_ended(&self.pod.document) {
            return waiting(None);
        }
        self.remove(call)?;
        let end = self.pod.document.at("status.containerStatuses")[0].at("state.terminated");
        let status = if is_final { end["exitCode"].int() as i32 } else { 0 };
        if status != 0 {
            let (namespace, name) = (self.pod.namespace(), self.pod.name());
            call.io.eprintln(&format!("pod {namespace}/{name} terminated ({})", end["reason"].text()));
        }
        Ok(Poll::Done(status))
    }

    fn cancel(&mut self, cluster: &mut Cluster) {
        if let Stage::Connected(connection) = &mut self.stage {
            connection.cancel(cluster);
        }
        // On a real terminal Ctrl+C goes to the container, whose end then removes the pod.
        if let Some(options) = self.removal.take() {
            cluster.delete(kinds::POD, self.pod.namespace(), self.pod.name(), options).ok();
        }
    }
}

impl Attached {
    fn refresh(&mut self, call: &Call) -> Outcome {
        self.pod.document = call.cluster.get(kinds::POD, self.pod.namespace(), self.pod.name())?;
        Ok(())
    }

    fn remove(&mut self, call: &mut Call) -> Outcome {
        if let Some(options) = self.removal.take() {
            delete::remove(call, &self.pod, options)?;
            if call.args.is_on("expose") {
                delete::remove(call, &Object { kind: kinds::SERVICE, ..self.pod.clone() }, options)?;
            }
            call.then(super::wait::until_gone(vec![self.pod.clone()], None));
        }
        Ok(())
    }
}
