//! `kubectl get`.

mod sorting;
mod tables;
mod watch;

use super::fetch::check_held;
use super::output::Format;
use super::prelude::*;
use super::resolve::{Request, identity};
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
    let (are_namespaced, is_single) = (shown.iter().all(|kind| kind.namespaced), is_single(&requests));
    if !matches!(call.format, Format::Default | Format::Name) {
        call.check_count(&requests)?;
    }
    let order = Order::new(call.args.text("sort-by"))?;
    call.warn_if_deprecated(&requests);
    let listing = Listing { objects: Vec::new(), order, table: None, shows_kinds, is_single };
    call.work_on(&requests, listing, Listing::add, move |call, Listing { objects, order, .. }| {
        let objects = order.apply(objects)?;
        call.warn_about_kinds(&objects);
        if call.format.is_default() {
            print_tables(call, &objects);
            if objects.is_empty() && !call.has_failed() && !call.args.is_on("ignore-not-found") {
                call.say_none_found(are_namespaced);
            }
            return Ok(());
        }
        match objects.as_slice() {
            [] if is_single || call.args.is_on("ignore-not-found") => Ok(()),
            [only] if is_single => call.print(&only.document),
            _ => call.print_list("List", objects.into_iter().map(|object| object.document).collect()),
        }
    })
}

/// Whether one object is printed by itself, and not in a list.
fn is_single(requests: &[Request]) -> bool {
    matches!(requests, [only] if only.name.is_some())
}

/// The objects so far, each cut down to what will be printed of it. For a table that is the text of its row.
#[derive(Clone)]
struct Listing {
    objects: Vec<Object>,
    order: Order,
    /// That of the last object's kind.
    table: Option<Table>,
    shows_kinds: bool,
    is_single: bool,
}

impl Listing {
    fn add(call: &mut Call, listing: &mut Listing, _: &Request, found: Result<Object, ApiError>) -> Outcome {
        let Ok(Object { kind, document, .. }) = found.map_err(|error| call.note_missing(error)) else { return Ok(()) };
        listing.order.note(&document)?;
        let kept = match call.format {
            Format::Default => {
                listing.table.take_if(|_| listing.objects.last().is_some_and(|last| last.kind != kind));
                let table = listing.table.get_or_insert_with(|| Table::new(call, kind, listing.shows_kinds));
                table.row(&document, call.cluster.now()).into()
            }
            Format::Name => identity(&document),
            format => {
                check_held(listing.objects.len())?;
                match format.reach().filter(|_| !listing.is_single) {
                    Some(paths) => trimmed(&document, &paths.iter().map(Vec::as_slice).collect::<Vec<_>>()),
                    None => document,
                }
            }
        };
        listing.objects.push(Object::new(kind, kept));
        Ok(())
    }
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
    /// Prints the warnings that go with reading these objects.
    pub fn warn_about_kinds(&mut self, objects: &[Object]) {
        let is_inert = |kind: &&Kind| INERT.split(' ').any(|inert| inert == kind.kind);
        for kind in kinds::ALL.iter().filter(is_inert) {
            if self.format.is_default() && objects.iter().any(|object| object.kind == kind) {
                self.io.eprintln(&format!("Warning: {} is stored but not simulated in Rollout Lab", kind.kind));
            }
        }
    }
}
