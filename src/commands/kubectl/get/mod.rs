//! `kubectl get`.

mod sorting;
mod tables;
mod watch;

use super::output::{Format, list_of};
use super::prelude::*;
use super::resolve::{Request, check_held, identity};
use super::text::table;
use crate::manifest::jsonpath::trimmed;
use sorting::Order;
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
const INERT: &str = "ReplicationController NetworkPolicy";

fn run(call: &mut Call) -> Outcome {
    if call.args.words.is_empty() && !call.has_files() {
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
    let exists = |request: &&Request| {
        request.name.as_ref().is_none_or(|name| call.cluster.version(request.kind, &request.namespace, name).is_some())
    };
    let shown: Vec<&Kind> = requests.iter().filter(exists).map(|request| request.kind).collect();
    let shows_kinds = shown.iter().any(|kind| *kind != shown[0]);
    let objects = collect(call, &requests, shows_kinds)?;
    call.warn_about_kinds(&objects);
    if call.format.is_default() {
        print_tables(call, &objects);
        if objects.is_empty() && !call.has_failed() && !call.args.is_on("ignore-not-found") {
            call.say_none_found(shown.iter().all(|kind| kind.namespaced));
        }
        return Ok(());
    }
    let is_single = is_single(&requests);
    match objects.as_slice() {
        [] if is_single || call.args.is_on("ignore-not-found") => Ok(()),
        [only] if is_single => call.print(&only.document),
        _ => call.print(&list_of(objects.into_iter().map(|object| object.document).collect())),
    }
}

/// Whether one object is printed by itself, and not in a list.
fn is_single(requests: &[Request]) -> bool {
    matches!(requests, [only] if only.name.is_some())
}

/// The objects in order, each cut down to what will be printed of it. For a table that is the text of its row.
fn collect(call: &mut Call, requests: &[Request], shows_kinds: bool) -> Outcome<Vec<Object>> {
    let tables: Vec<Table> = requests.iter().map(|request| Table::new(call, request.kind, shows_kinds)).collect();
    let (format, now) = (call.format, call.cluster.now());
    let mut order = Order::new(call.args.text("sort-by"))?;
    let reach = format.reach().filter(|_| !is_single(requests));
    let paths: Option<Vec<&[&str]>> = reach.as_ref().map(|paths| paths.iter().map(Vec::as_slice).collect());
    if !matches!(format, Format::Default | Format::Name) {
        call.check_count(requests)?;
    }
    let mut objects = Vec::new();
    call.visit_all(requests, &mut |index, document| {
        order.note(&document)?;
        let kept = match format {
            Format::Default => tables[index].row(&document, now).into(),
            Format::Name => identity(&document),
            _ => {
                check_held(objects.len())?;
                paths.as_ref().map(|paths| trimmed(&document, paths)).unwrap_or(document)
            }
        };
        objects.push(Object::new(requests[index].kind, kept));
        Ok(())
    })?;
    order.apply(objects)
}

fn print_tables(call: &mut Call, rows: &[Object]) {
    for (index, group) in rows.chunk_by(|left, right| left.kind == right.kind).enumerate() {
        let mut text = String::new();
        if !call.args.is_on("no-headers") {
            text = format!("{}{}", if index == 0 { "" } else { "\n" }, Table::new(call, group[0].kind, false).header);
        }
        for row in group {
            text += row.document.text();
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
