//! `kubectl events`.

use super::filter::Filter;
use super::get::{Table, watch};
use super::prelude::*;
use super::resolve::{Request, kind_and_name};
use super::text::table;
use super::views::sort_events;

pub const VERBS: &[Verb] = &[Verb {
    name: "events",
    usage: "[--for TYPE/NAME]",
    summary: "List events, oldest first",
    flags: "for= types= watch,w all-namespaces,A no-headers chunk-size=# @output",
    run,
}];

fn run(call: &mut Call) -> Outcome {
    let mut filter = call.filter(kinds::EVENT)?;
    if let Some(subject) = call.args.value("for") {
        if !subject.contains('/') {
            return Err("--for must be in resource/name form".into());
        }
        let (kind, name) = kind_and_name(subject)?;
        filter.require("involvedObject.kind", kind.kind);
        filter.require("involvedObject.name", name);
    }
    let types = call.args.list("types");
    let count = |wanted: &str| types.iter().filter(|given| given.eq_ignore_ascii_case(wanted)).count();
    match (count("Normal"), count("Warning")) {
        (normal, warning) if normal + warning < types.len() => return Err("valid --types are Normal or Warning".into()),
        (1.., 0) => filter.require("type", "Normal"),
        (0, 1..) => filter.require("type", "Warning"),
        _ => {}
    }
    let request = Request { kind: kinds::EVENT, namespace: call.namespace(), name: None, source: String::new() };
    let wanted = filter.clone();
    let keep = move |_: &mut Call, events: &mut Vec<Value>, _: &Request, event: Result<Object, ApiError>| {
        events.extend(Some(event?.document).filter(|event| wanted.has_fields_of(event)));
        Ok(())
    };
    call.work_on(&[request], Vec::new(), keep, move |call, events| print(call, events, &filter))
}

fn print(call: &mut Call, mut events: Vec<Value>, filter: &Filter) -> Outcome {
    sort_events(&mut events);
    let row = "{|times-seen}\t{type}\t{reason}\t{involvedObject.kind}/{involvedObject.name}\t{message|trimmed}";
    let (namespace, columns) = (call.scope(), Table::custom(call, "LAST SEEN\tTYPE\tREASON\tOBJECT\tMESSAGE", row));
    if call.args.is_on("watch") {
        watch(call, kinds::EVENT, namespace.as_deref(), filter.clone(), columns, events);
    } else if events.is_empty() {
        let place = namespace.map(|namespace| format!(" in {namespace} namespace")).unwrap_or_default();
        call.io.eprintln(&format!("No events found{place}."));
    } else if call.format.is_default() {
        let header = if call.args.is_on("no-headers") { String::new() } else { columns.header.clone() };
        let add_row = move |call: &mut Call, text: &mut String, event| {
            *text += &columns.row(&event, call.cluster.now());
            Ok(())
        };
        return call.work_through(events, header, add_row, |call, text| {
            call.io.print(&table(&text, &mut Vec::new()));
            Ok(())
        });
    } else {
        return call.print_list("EventList", events);
    }
    Ok(())
}
