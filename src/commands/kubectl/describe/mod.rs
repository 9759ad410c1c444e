//! `kubectl describe`.

pub mod autoscaler;
mod batch;
mod generic;
mod ingress;
mod network_policy;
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
use super::fetch::check_held;
use super::fields::fill;
use super::prelude::*;
use super::resolve::Request;
use super::slices::SLICE;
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
    let mut requests = call.requests(&call.args.words, true)?;
    call.warn_if_deprecated(&requests);
    if let ([only], 2) = (requests.as_slice(), call.args.words.len()) {
        requests = by_prefix(call, only)?;
    }
    call.check_count(&requests)?;
    call.work_on(&requests, Described::default(), print, |call, described| {
        if described.count == 0 && !call.has_failed() {
            call.say_none_found(true);
        }
        Ok(())
    })
}

#[derive(Clone, Default)]
struct Described {
    count: usize,
    last_kind: Option<&'static Kind>,
}

fn print(call: &mut Call, described: &mut Described, _: &Request, found: Result<Object, ApiError>) -> Outcome {
    let Ok(object) = found.map_err(|error| call.note_missing(error)) else { return Ok(()) };
    check_held(described.count)?;
    if described.last_kind.replace(object.kind) != Some(object.kind) {
        call.warn_about_kinds(std::slice::from_ref(&object));
    }
    let text = description(call, object.kind, &object.document);
    call.io.print(if described.count == 0 { "" } else { "\n\n" });
    call.io.print(&text);
    described.count += 1;
    // Other kinds look up their pods.
    call.exert(if object.kind == kinds::POD { 0 } else { SLICE / 4 });
    call.exert_fully();
    Ok(())
}

fn description(call: &Call, kind: &Kind, document: &Value) -> String {
    let mut page = Page { text: String::new(), now: call.cluster.now() };
    let is_rbac = kind.group == kinds::ROLE.group;
    match kind.kind {
        "Ingress" => {}
        _ if is_rbac => page.add(0, "Name:\t{metadata.name}\n", document),
        _ => page.add(0, NAME, document),
    }
    match kind.kind {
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
        "NetworkPolicy" => network_policy::policy(&mut page, document),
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
        && !matches!(kind.kind, "Secret" | "Namespace" | "ResourceQuota" | "LimitRange" | "NetworkPolicy")
    {
        page.events(call.cluster.events_about(document));
    }
    columns(&page.text)
}

/// A name that no object has stands for those that begin with it, if there are any.
fn by_prefix(call: &Call, request: &Request) -> Outcome<Vec<Request>> {
    let Request { kind, namespace, name, .. } = request;
    let mut found = Vec::new();
    if let Some(prefix) = name.as_ref().filter(|name| call.cluster.version(kind, namespace, name).is_none()) {
        let names = call.cluster.names(kind, Some(namespace), &Selector::default()).into_iter().map(|(_, name)| name);
        found.extend(
            names.filter(|name| name.starts_with(prefix)).map(|name| Request { name: Some(name), ..request.clone() }),
        );
    }
    check_held(found.len().saturating_sub(1))?;
    Ok(if found.is_empty() { vec![request.clone()] } else { found })
}
