//! `--watch`: a row or a document for each change.

use std::collections::VecDeque;

use super::Table;
use crate::cluster::WatchId;
use crate::commands::kubectl::fetch::check_held;
use crate::commands::kubectl::filter::Filter;
use crate::commands::kubectl::prelude::*;
use crate::commands::kubectl::resolve::Request;
use crate::commands::kubectl::text::table;
use crate::manifest::time::parse_duration;

pub fn start(call: &mut Call, requests: &[Request]) -> Outcome {
    let [request] = requests else {
        return Err(match requests.iter().all(|request| request.kind == requests[0].kind) {
            true => "watch is only supported on individual resources and resource collections - more than 1 resource was found",
            false => "you may only specify a single resource type",
        }
        .into());
    };
    call.warn_if_deprecated(requests);
    let mut filter = call.filter(request.kind)?;
    let mut namespace = call.scope();
    if let Some(name) = &request.name {
        filter.require("metadata.name", name);
        namespace = Some(request.namespace.clone());
    }
    let (kind, listed) = (request.kind, if call.args.is_on("watch-only") { &[] } else { requests });
    call.check_count(listed)?;
    let keep = |_: &mut Call, present: &mut Vec<Value>, _: &Request, found: Result<Object, ApiError>| {
        check_held(present.len())?;
        present.push(found?.document);
        Ok(())
    };
    call.work_on(listed, Vec::new(), keep, move |call, present| {
        watch(call, kind, namespace.as_deref(), filter.clone(), Table::new(call, kind, false), present);
        Ok(())
    })
}

/// Prints the `present` documents, and then each change that passes the filter.
pub fn watch(
    call: &mut Call,
    kind: &'static Kind,
    namespace: Option<&str>,
    filter: Filter,
    table: Table,
    present: Vec<Value>,
) {
    let id = call.cluster.watch(kind, namespace, filter.labels.clone());
    // A bare number is in seconds.
    let timeout = call.args.text("request-timeout");
    let timeout = parse_duration(timeout).or_else(|_| parse_duration(&format!("{timeout}s"))).unwrap_or(0);
    let deadline = (timeout > 0).then(|| call.cluster.now() + timeout as Time);
    let unprinted = present.into_iter().map(|document| ("ADDED", document)).collect();
    call.then(Box::new(Watch { id, filter, table, widths: Vec::new(), unprinted, rows: String::new(), deadline }));
}

#[derive(Clone)]
struct Watch {
    id: WatchId,
    filter: Filter,
    table: Table,
    /// Empty until the first row is printed.
    widths: Vec<usize>,
    unprinted: VecDeque<(&'static str, Value)>,
    /// Rows that wait for the rest of their batch, with which they are aligned.
    rows: String,
    deadline: Option<Time>,
}

impl Wait for Watch {
    fn poll(&mut self, call: &mut Call) -> Outcome<Poll> {
        let changes = call.cluster.take_changes(self.id).into_iter();
        self.unprinted.extend(changes.filter(|(_, document)| self.filter.has_fields_of(document)));
        let shows_events = call.args.is_on("output-watch-events");
        let lead = |cell: &str| if shows_events { format!("{cell}\t") } else { String::new() };
        while let Some((change, document)) = self.unprinted.pop_front() {
            if let Some(pause) = call.pause_if_due(0, self.unprinted.len() + 1) {
                self.unprinted.push_front((change, document));
                return Ok(pause);
            }
            if !call.format.is_default() {
                call.exert_fully();
                call.print(&if shows_events {
                    object! {"type": change, "object": document}
                } else {
                    document
                })?;
                continue;
            }
            if self.rows.is_empty() && self.widths.is_empty() && !call.args.is_on("no-headers") {
                self.rows = lead("EVENT") + &self.table.header;
            }
            // As wide as MODIFIED, so that later rows need no wider a column.
            self.rows += &(lead(&format!("{change:8}")) + &self.table.row(&document, call.cluster.now()));
        }
        call.io.print(&table(&std::mem::take(&mut self.rows), &mut self.widths));
        if self.deadline.is_some_and(|deadline| call.cluster.now() >= deadline) {
            return Ok(Poll::Done(0));
        }
        Ok(Poll::Waiting { until: self.deadline, watching: true })
    }

    fn cancel(&mut self, cluster: &mut Cluster) {
        cluster.unwatch(self.id);
    }
}
