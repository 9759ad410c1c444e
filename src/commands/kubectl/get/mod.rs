//! `kubectl get`.

mod sorting;
mod tables;
mod watch;

use super::output::list_of;
use super::prelude::*;
use super::text::table;
pub use tables::Table;
pub use watch::watch;

pub const VERBS: &[Verb] = &[Verb {
    name: "get",
    usage: "TYPE[,TYPE...] [NAME...] | TYPE/NAME...",
    summary: "List objects, or print them",
    flags: "@output @files selector,l= field-selector= all-namespaces,A watch,w watch-only output-watch-events \
        sort-by= label-columns,L= show-labels show-kind no-headers ignore-not-found chunk-size=# !raw= !subresource= \
        !server-print",
    run,
}];

/// Kinds that are only stored, though a user would expect to see them act.
const INERT: &str = "StatefulSet DaemonSet Job CronJob ReplicationController HorizontalPodAutoscaler \
    PodDisruptionBudget PersistentVolumeClaim ResourceQuota LimitRange Ingress NetworkPolicy";

fn run(call: &mut Call) -> Outcome {
    if call.args.words.is_empty() && call.args.value("filename").is_none() {
        call.io.eprintln(
            "You must specify the type of resource to get. Use \"kubectl api-resources\" for a complete list of \
             supported resources.\n",
        );
        return Err(call.usage_error(
            "Required resource not specified.\nUse \"kubectl explain <resource>\" for a detailed description of that \
             resource (e.g. kubectl explain pods).",
        ));
    }
    if call.args.is_on("show-labels") && !call.format.is_default() {
        return Err(format!("--show-labels option cannot be used with {} printer", call.args.text("output")).into());
    }
    let requests = call.requests(&call.args.words, true)?;
    if call.args.is_on("watch") || call.args.is_on("watch-only") {
        return watch::start(call, &requests);
    }
    let mut objects = call.fetch_all(&requests)?;
    call.warn_about_kinds(&objects);
    sorting::sort_by(&mut objects, call.args.text("sort-by"))?;
    if call.format.is_default() {
        let listed = requests.iter().filter(|request| request.name.is_none()).map(|request| request.kind);
        let shown: Vec<&Kind> = listed.chain(objects.iter().map(|object| object.kind)).collect();
        print_tables(call, &objects, shown.iter().any(|kind| *kind != shown[0]));
        if objects.is_empty() && !call.has_failed() && !call.args.is_on("ignore-not-found") {
            call.say_none_found(shown.iter().all(|kind| kind.namespaced));
        }
        return Ok(());
    }
    let is_single = matches!(requests.as_slice(), [only] if only.name.is_some());
    match objects.as_slice() {
        [] if is_single || call.args.is_on("ignore-not-found") => Ok(()),
        [only] if is_single => call.print(&only.document),
        _ => call.print(&list_of(objects.into_iter().map(|object| object.document).collect())),
    }
}

fn print_tables(call: &mut Call, objects: &[Object], shows_kinds: bool) {
    for (index, group) in objects.chunk_by(|left, right| left.kind == right.kind).enumerate() {
        let columns = Table::new(call, group[0].kind, shows_kinds);
        let mut text = String::new();
        if !call.args.is_on("no-headers") {
            text = format!("{}{}", if index == 0 { "" } else { "\n" }, columns.header);
        }
        for object in group {
            text += &columns.row(&object.document, call.cluster.now());
        }
        call.io.print(&table(&text, &mut Vec::new()));
    }
}

impl Call<'_> {
    /// Prints the warnings that go with reading objects of these kinds.
    pub fn warn_about_kinds(&mut self, objects: &[Object]) {
        let is_for_people = self.format.is_default();
        for kind in kinds::ALL.iter().filter(|kind| objects.iter().any(|object| object.kind == *kind)) {
            if is_for_people && !kind.simulated && INERT.split(' ').any(|inert| inert == kind.kind) {
                self.io.eprintln(&format!("Warning: {} is stored but not simulated in Rollout Lab", kind.kind));
            }
        }
    }
}
