//! `kubectl help` and `--help`, written out from the table of verbs.

use super::prelude::*;
use super::verbs::{self, Route};
use super::{flags, text};

pub const VERBS: &[Verb] = &[Verb { name: "help", usage: "[VERB]", summary: "Explain a verb", flags: "", run }];

fn run(call: &mut Call) -> Outcome {
    call.io.print(&page(&verbs::route(&call.args.words)?));
    Ok(())
}

pub fn page(route: &Route) -> String {
    let mut page = String::new();
    if let Some(verb) = route.verb {
        page += &format!("{}\n\nUsage:\n  kubectl {} {}\n\nFlags:\n", verb.summary, route.path, verb.usage);
        for flag in flags::declared(verb.flags).iter().chain(&flags::declared("namespace,n=")) {
            let value = match flag.value {
                None => "",
                Some("#") => "=NUMBER",
                Some("~") => "=DURATION",
                Some(_) => "=VALUE",
            };
            if flag.is_simulated {
                page += &format!("  {}{}{value}\n", if flag.short.is_empty() { "    " } else { "" }, flag.spelling());
            }
        }
    }
    let prefix = if route.path.is_empty() { String::new() } else { format!("{} ", route.path) };
    let mut rows = String::new();
    for verb in verbs::all() {
        if let Some(name) = verb.path().strip_prefix(&prefix) {
            rows += &format!("  {name}\t{}\n", verb.summary);
        }
    }
    if !rows.is_empty() {
        let gap = if page.is_empty() { "" } else { "\n" };
        page += &format!("{gap}Verbs:\n{rows}\nUse \"kubectl {prefix}VERB --help\" for the flags of a verb.\n");
    }
    text::columns(&page)
}
