//! `kubectl describe`.

pub mod autoscaler;
mod batch;
mod generic;
mod ingress;
mod node;
mod pod;
mod policy;
mod quota;
pub mod rbac;
mod service;
mod settings;
mod storage;
mod workload;

pub use self::workload::controlled_by;
use super::fields::fill;
use super::prelude::*;
use super::resolve::{Request, check_held, identity};
use super::text::columns;
use super::views::sort_events;

pub const VERBS: &[Verb] = &[Verb {
    name: "describe",
    usage: "TYPE [NAME_PREFIX] | TYPE/NAME",
    summary: "Show the details and events of objects",
    flags: "@files selector,l= all-namespaces,A show-events chunk-size=#",
    run,
}];

const NAME: &str = "Name:\t{metadata.name}\n?Namespace:\t{metadata.namespace}\n";
const LABELS: &str =
    "Labels:\t{metadata.labels|pair-lines?<none>}\nAnnotations:\t{metadata.annotations|annotations?<none>}\n";
const CONTROLLER: &str = "?Controlled By:\t{metadata.ownerReferences.*|controller}\n";

/// A description being written, with tabs where its columns will be.
struct Page {
    text: String,
    now: Time,
}

impl Page {
    /// Adds a template in the notation of `fields.rs`, indented by `level` steps.
    fn add(&mut self, level: usize, template: &str, value: &Value) {
        self.write(level, &fill(template, value, self.now));
    }

    fn add_each(&mut self, level: usize, template: &str, array: &Value) {
        for item in array.items() {
            self.add(level, template, item);
        }
    }

    fn write(&mut self, level: usize, lines: &str) {
        for line in lines.split_inclusive('\n') {
            self.text += &"  ".repeat(level);
            self.text += line;
        }
    }

    /// Adds `Title:`, and `<none>` if the array or map that follows it is empty.
    fn heading(&mut self, level: usize, title: &str, content: &Value) {
        let is_empty = content.items().is_empty() && content.entries().next().is_none();
        self.write(level, &format!("{title}:{}\n", if is_empty { "\t<none>" } else { "" }));
    }

    /// Adds the header of a table, underlined.
    fn header(&mut self, level: usize, header: &str) {
        let dashes: String = header.chars().map(|letter| if letter == '\t' { letter } else { '-' }).collect();
        self.write(level, &format!("{header}\n{dashes}\n"));
    }

    fn events(&mut self, mut events: Vec<Value>) {
        sort_events(&mut events);
        let events = Value::Array(events);
        self.heading(0, "Events", &events);
        if !events.items().is_empty() {
            self.write(1, "Type\tReason\tAge\tFrom\tMessage\n----\t------\t----\t----\t-------\n");
            self.add_each(1, "{type}\t{reason}\t{|times-seen}\t{|event-source}\t{message|trimmed}\n", &events);
        }
    }
}

/// A pod template as `rollout history` shows it: with its tabs, not aligned.
pub fn pod_template(template: &Value) -> String {
    let mut page = Page { text: String::new(), now: 0 };
    pod::template(&mut page, template);
    page.text
}

fn run(call: &mut Call) -> Outcome {
    if call.args.words.is_empty() && !call.has_files() {
        return Err("You must specify the type of resource to describe. Use \"kubectl api-resources\" for a complete \
                    list of supported resources."
            .into());
    }
    let requests = call.requests(&call.args.words, true)?;
    let objects = match requests.as_slice() {
        [only] if call.args.words.len() == 2 => {
            call.warn_if_deprecated(&requests);
            call.fetch(only).or_else(|missing| by_prefix(call, only, missing))?
        }
        _ => {
            call.check_count(&requests)?;
            let mut objects = Vec::new();
            call.visit_all(&requests, &mut |index, document| hold(&mut objects, requests[index].kind, document))?;
            objects
        }
    };
    call.warn_about_kinds(&objects);
    for (index, object) in objects.iter().enumerate() {
        let mut page = Page { text: if index == 0 { "" } else { "\n\n" }.to_owned(), now: call.cluster.now() };
        let pod = (object.kind == kinds::POD).then(|| call.cluster.get(object.kind, object.namespace(), object.name()));
        let pod = pod.transpose()?;
        let document = pod.as_ref().unwrap_or(&object.document);
        let is_rbac = object.kind.group == kinds::ROLE.group;
        match object.kind.kind {
            "Ingress" => {}
            _ if is_rbac => page.add(0, "Name:\t{metadata.name}\n", document),
            _ => page.add(0, NAME, document),
        }
        match object.kind.kind {
            "Pod" => pod::pod(&mut page, document),
            "Deployment" => workload::deployment(&mut page, call.cluster, document),
            "ReplicaSet" => workload::replica_set(&mut page, call.cluster, document),
            "StatefulSet" => workload::stateful_set(&mut page, call.cluster, document),
            "DaemonSet" => workload::daemon_set(&mut page, call.cluster, document),
            "Job" => batch::job(&mut page, document),
            "CronJob" => batch::cron_job(&mut page, document),
            "PersistentVolumeClaim" => storage::claim(&mut page, call.cluster, document),
            "PersistentVolume" => storage::volume(&mut page, document),
            "StorageClass" => storage::class(&mut page, document),
            "ResourceQuota" => quota::quota(&mut page, 0, document),
            "LimitRange" => quota::limit_ranges(&mut page, "", std::slice::from_ref(document)),
            "Service" => service::service(&mut page, call.cluster, document),
            "Endpoints" => service::endpoints(&mut page, document),
            "EndpointSlice" => service::endpoint_slice(&mut page, document),
            "Ingress" => ingress::ingress(&mut page, call.cluster, document),
            "Role" | "ClusterRole" => rbac::role(&mut page, document),
            "RoleBinding" | "ClusterRoleBinding" => rbac::binding(&mut page, document),
            "Node" => node::node(&mut page, call.cluster, document),
            "PodDisruptionBudget" => page.add(0, policy::BUDGET, document),
            "HorizontalPodAutoscaler" => autoscaler::autoscaler(&mut page, document),
            "PriorityClass" => page.add(0, policy::PRIORITY_CLASS, document),
            "Namespace" => settings::namespace(&mut page, call.cluster, document),
            "ConfigMap" => settings::config_map(&mut page, document),
            "Secret" => settings::secret(&mut page, document),
            "ServiceAccount" => settings::service_account(&mut page, call.cluster, document),
            _ => generic::object(&mut page, document),
        }
        if !call.args.is_off("show-events")
            && !is_rbac
            && !matches!(object.kind.kind, "Secret" | "Namespace" | "ResourceQuota" | "LimitRange")
        {
            page.events(call.cluster.events_about(document));
        }
        call.io.print(&columns(&page.text));
    }
    if objects.is_empty() && !call.has_failed() {
        call.say_none_found(true);
    }
    Ok(())
}

/// Pods are many and large, so each is fetched again when its turn comes.
fn hold(objects: &mut Vec<Object>, kind: &'static Kind, document: Value) -> Outcome {
    check_held(objects.len())?;
    objects.push(Object::new(kind, if kind == kinds::POD { identity(&document) } else { document }));
    Ok(())
}

fn by_prefix(call: &Call, request: &Request, missing: Failure) -> Outcome<Vec<Object>> {
    let Request { kind, namespace, name, .. } = request;
    let mut candidates = call.cluster.names(kind, Some(namespace), &Selector::default());
    candidates.retain(|candidate| name.as_ref().is_some_and(|prefix| candidate.1.starts_with(prefix)));
    check_held(candidates.len().saturating_sub(1))?;
    let mut objects = Vec::new();
    for (_, candidate) in candidates {
        hold(&mut objects, kind, call.cluster.get(kind, namespace, &candidate)?)?;
    }
    if objects.is_empty() { Err(missing) } else { Ok(objects) }
}
