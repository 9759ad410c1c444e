//! `kubectl taint`.

use super::prelude::*;
use crate::api::model::Taint;
use crate::api::names;
use crate::manifest::json::omit_empty;

pub const VERBS: &[Verb] = &[Verb {
    name: "taint",
    usage: "node NAME... KEY[=VALUE]:EFFECT... KEY[:EFFECT]-...",
    summary: "Put taints on nodes, or take them off",
    flags: "overwrite all selector,l= validate=? @write",
    run,
}];

#[derive(Default)]
struct Changes {
    added: Vec<Taint>,
    /// An empty effect stands for any.
    removed: Vec<Taint>,
}

fn run(call: &mut Call) -> Outcome {
    let args = call.args;
    let is_change = |word: &String| word.contains(['=', ':']) || word.ends_with('-');
    let (targets, words) = args.words.split_at(args.words.iter().position(is_change).unwrap_or(args.words.len()));
    if let Some(word) = words.iter().find(|word| !is_change(word)) {
        return Err(format!("all resources must be specified before taint changes: {word}").into());
    }
    if targets.is_empty() {
        return Err("one or more resources must be specified as <resource> <name>".into());
    }
    if words.is_empty() {
        return Err("at least one taint update is required".into());
    }
    let changes = parse(words).map_err(|why| call.usage_error(&why))?;
    check(call, targets, &changes)?;
    for Object { kind, mut document, .. } in call.find(if args.is_on("all") { &targets[..1] } else { targets })? {
        let Some(done) = apply(call, &mut document, &changes) else { continue };
        match call.patch(kind, document) {
            Ok(document) if call.format.is_default() => {
                call.io.println(&format!("node/{} {done}", document.at("metadata.name").text()));
            }
            Ok(document) => call.print(&document)?,
            Err(error) => call.defer(error.into()),
        }
    }
    Ok(())
}

fn parse(words: &[String]) -> Result<Changes, String> {
    let mut changes = Changes::default();
    for word in words {
        let taint = parse_taint(word.strip_suffix('-').unwrap_or(word))?;
        if word.ends_with('-') {
            changes.removed.push(taint);
        } else if changes.added.iter().any(|other| covers(other, &taint)) {
            let Taint { key, value, effect } = taint;
            return Err(format!("duplicated taints with the same key and effect: {{{key} {value} {effect} <nil>}}"));
        } else {
            changes.added.push(taint);
        }
    }
    Ok(changes)
}

fn parse_taint(text: &str) -> Result<Taint, String> {
    let (key, value, effect) = match text.split(':').collect::<Vec<_>>()[..] {
        [key] => (key, "", ""),
        [pair, effect @ ("NoSchedule" | "PreferNoSchedule" | "NoExecute")] if pair.matches('=').count() < 2 => {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            (key, value, effect)
        }
        [pair, effect] if pair.matches('=').count() < 2 => {
            return Err(format!("invalid taint effect: {effect}, unsupported taint effect"));
        }
        _ => return Err(format!("invalid taint spec: {text}")),
    };
    match [names::label_value(value), names::qualified_name(key)].iter().find(|complaints| !complaints.is_empty()) {
        Some(complaints) => Err(format!("invalid taint spec: {text}, {}", complaints.join("; "))),
        None => Ok(Taint { key: key.to_owned(), value: value.to_owned(), effect: effect.to_owned() }),
    }
}

fn covers(pattern: &Taint, taint: &Taint) -> bool {
    pattern.key == taint.key && (pattern.effect.is_empty() || pattern.effect == taint.effect)
}

fn check(call: &Call, targets: &[String], changes: &Changes) -> Outcome {
    let kind = Kind::named(&targets[0]);
    let kind = kind
        .ok_or_else(|| Failure::Verbatim(format!("the server doesn't have a resource type {}", quote(&targets[0]))))?;
    let clashes = changes.removed.iter().filter(|removed| changes.added.iter().any(|added| covers(removed, added)));
    let clashes: Vec<String> = clashes.map(|taint| format!("{}={}", taint.key, taint.effect)).collect();
    let (selects, takes_all) = (!call.args.text("selector").is_empty(), call.args.is_on("all"));
    Err(match () {
        _ if kind != kinds::NODE => {
            format!("invalid resource type {}, only node types are supported", targets[0]).into()
        }
        _ if !clashes.is_empty() => {
            format!("can not both modify and remove the following taint(s) in the same command: {}", clashes.join(", "))
                .into()
        }
        _ if selects && takes_all => "setting 'all' parameter with a non empty selector is prohibited".into(),
        _ if !selects && !takes_all && targets.len() == 1 => {
            "at least one resource name must be specified since 'all' parameter is not set".into()
        }
        _ => return Ok(()),
    })
}

/// Gives the word for what was done, or `None` once it has deferred the reasons why nothing can be.
fn apply(call: &mut Call, node: &mut Value, changes: &Changes) -> Option<&'static str> {
    let (mut kept, overwrites) = (node.at("spec.taints").items().to_vec(), call.args.is_on("overwrite"));
    let mut take_off = |pattern: &Taint| kept.extract_if(.., |old| covers(pattern, &Taint::read(old))).count() > 0;
    let replaced: Vec<&str> = changes.added.iter().filter(|taint| take_off(taint)).map(|taint| &*taint.key).collect();
    let missing: Vec<&Taint> = changes.removed.iter().filter(|taint| !take_off(taint)).collect();
    if !replaced.is_empty() && !overwrites {
        let (name, keys) = (node.at("metadata.name").text(), replaced.join(","));
        call.defer(
            format!("node {name} already has {keys} taint(s) with same effect(s) and --overwrite is false").into(),
        );
        return None;
    }
    for taint in &missing {
        call.defer(
            format!("taint {} not found", quote(format!("{}:{}", taint.key, taint.effect).trim_end_matches(':')))
                .into(),
        );
    }
    let written = |taint: &Taint| object! {"key": &*taint.key, "value": omit_empty((&*taint.value).into()), "effect": &*taint.effect};
    node.slot("spec").put("taints", omit_empty(changes.added.iter().map(written).chain(kept).collect()));
    let done = match (changes.added.is_empty(), changes.removed.is_empty()) {
        (false, true) if !overwrites => "tainted",
        (true, false) if !overwrites => "untainted",
        _ => "modified",
    };
    missing.is_empty().then_some(done)
}
